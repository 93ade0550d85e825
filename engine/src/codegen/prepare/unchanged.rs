//! Finding loads that may go through a cache which does not see this kernel's own stores.

use rustc_hash::FxHashSet;

use super::address::{Region, underlying_object};
use super::effects::{Effect, effect};
use super::{Pass, space};
use crate::codegen::Environment;
use crate::dag::Rule;
use crate::ir::{Cfg, ConstantKind, Function, Inst, InstId, Metadata, Module, Op, Value};

pub const MARK_UNCHANGED_MEMORY: Pass = Pass {
    rule: Rule::new(
        "mark-unchanged-memory",
        "Global memory that the kernel never writes, or has not written yet, may be read \
         through a read-only cache.",
    ),
    run: |function, env| Ok(mark(function, env)),
};

/// How many objects a pointer may come from and still be followed.
const MAX_OBJECTS: usize = 64;

/// A set of places in the list of written regions. The last stands for all of memory.
type Written = u64;
const EVERYTHING: Written = 1 << (Written::BITS - 1);

fn mark(function: &mut Function, env: &Environment) -> bool {
    let is_global_load = |inst: &Inst| {
        matches!(&inst.op, Op::Load(access) if access.is_simple())
            && function.type_of(&inst.operands[0]).address_space() == Some(space::GLOBAL)
    };
    let mut marks: Vec<(InstId, &str)> = Vec::new();
    for id in function.inst_ids().filter(|&id| is_global_load(&function[id])) {
        if !function[id].metadata.has("invariant.load")
            && is_read_only(function, env.module, &function[id].operands[0])
        {
            marks.push((id, "invariant.load"));
        }
    }
    if function.calling_conv.is_kernel() || function.calling_conv.is_shader() {
        let (regions, before) = writes_before(function, env);
        for id in function.inst_ids().filter(|&id| is_global_load(&function[id])) {
            let (read, written) =
                (Region::of(function, env.module, &function[id].operands[0]), before[id.index()]);
            let clobbers = |(bit, region): (usize, &Region)| {
                written >> bit & 1 != 0 && region.may_overlap(&read)
            };
            if written & EVERYTHING == 0 && !regions.iter().enumerate().any(clobbers) {
                marks.push((id, "noclobber"));
            }
        }
    }
    for &(id, name) in &marks {
        function[id].metadata.0.push((name.into(), Metadata::Omitted));
    }
    !marks.is_empty()
}

/// Whether `pointer` can only point into constants, or into what a kernel alone sees and only reads.
fn is_read_only(function: &Function, module: &Module, pointer: &Value) -> bool {
    let (mut pending, mut seen) = (vec![pointer.clone()], FxHashSet::default());
    while let Some(pointer) = pending.pop() {
        let object = underlying_object(function, &pointer);
        if !seen.insert(object.clone()) {
            continue;
        }
        let holds = match &object {
            Value::Param(index) => {
                let attributes = &function.params[*index].attributes;
                function.calling_conv.is_kernel()
                    && attributes.has("noalias")
                    && attributes.has("readonly")
            }
            Value::Const(constant) => {
                matches!(&constant.kind, ConstantKind::Global(name) if module.global(name).is_some_and(|global| global.is_constant))
            }
            Value::Inst(id) => {
                let inst = &function[*id];
                pending
                    .extend(inst.operands.iter().skip(usize::from(inst.op == Op::Select)).cloned());
                inst.is_phi() || inst.op == Op::Select
            }
        };
        if !holds || seen.len() > MAX_OBJECTS {
            return false;
        }
    }
    true
}

/// The regions that the function writes, and for each instruction those that may be written by then.
fn writes_before(function: &Function, env: &Environment) -> (Vec<Region>, Vec<Written>) {
    let mut regions: Vec<Region> = Vec::new();
    let mut writes = vec![0; function.inst_capacity()];
    for id in function.inst_ids().filter(|&id| effect(&function[id], env) == Effect::Writes) {
        let inst = &function[id];
        let has_pointer =
            inst.args().iter().any(|argument| function.type_of(argument).is_pointer());
        let target = match (&inst.op, function.transfer(inst)) {
            (_, Some(transfer)) => Some(transfer.destination),
            // What other waves write, this code writes too, and that is counted where it happens.
            (Op::Fence { .. }, _) => continue,
            _ if inst.intrinsic().is_some_and(|name| name.contains("barrier")) && !has_pointer => {
                continue;
            }
            _ => inst.pointer().cloned(),
        };
        let region = target.map(|pointer| Region::of(function, env.module, &pointer));
        let bit = region.and_then(|region| {
            regions.iter().position(|known| *known == region).or_else(|| {
                (regions.len() + 1 < Written::BITS as usize).then(|| {
                    regions.push(region);
                    regions.len() - 1
                })
            })
        });
        writes[id.index()] = bit.map_or(EVERYTHING, |bit| 1 << bit);
    }

    let cfg = Cfg::new(function);
    let (mut before, mut at_end) =
        (vec![0; function.inst_capacity()], vec![0; function.block_capacity()]);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in cfg.reverse_post_order() {
            let mut written =
                cfg.predecessors(block).iter().fold(0, |all, from| all | at_end[from.index()]);
            for id in &function[block].insts {
                before[id.index()] = written;
                written |= writes[id.index()];
            }
            changed |= std::mem::replace(&mut at_end[block.index()], written) != written;
        }
    }
    (regions, before)
}
