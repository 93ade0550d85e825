//! Finding loads that may go through a cache which does not see this kernel's own stores.

use rustc_hash::FxHashSet;

use super::address::{Region, underlying_object};
use super::effects::{Effect, effect};
use super::{Pass, space};
use crate::codegen::{Environment, guard, refuse, require};
use crate::dag::Rule;
use crate::ir::{Access, Cfg, ConstantKind, Function, InstId, Metadata, Op, Value};

pub const MARK_UNCHANGED_MEMORY: Pass = Pass {
    rule: Rule::new(
        "mark-unchanged-memory",
        "Global memory that the kernel never writes, or has not written yet, may be read \
         through a read-only cache.",
    )
    .formula("load p -> the same, marked as invariant or as not clobbered")
    .llvm("NVPTXTagInvariantLoads, AMDGPUAnnotateUniformValues")
    .optional(),
    run: |function, env| Ok(mark(function, env)),
};

/// How many objects a pointer may come from and still be followed.
const MAX_OBJECTS: usize = 64;

/// A set of places in the list of written regions. The last stands for all of memory.
type Written = u64;
const EVERYTHING: Written = 1 << (Written::BITS - 1);

fn mark(function: &mut Function, env: &Environment) -> bool {
    let is_load = |&id: &InstId| matches!(function[id].op, Op::Load(_));
    let mut marks: Vec<(InstId, &str)> = Vec::new();
    for id in function.inst_ids().filter(is_load) {
        if !function[id].metadata.has("invariant.load")
            && guard::consider(function, id, || require_read_only(function, env, id)).is_some()
        {
            marks.push((id, "invariant.load"));
        }
    }
    if is_entry(function) {
        let (regions, before) = writes_before(function, env);
        for id in function.inst_ids().filter(is_load) {
            if require_plain_global_load(function, id).is_none() {
                continue;
            }
            let (read, written) = (
                Region::of(function, env.module, &function[id], &function[id].operands[0]),
                before[id.index()],
            );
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

fn is_entry(function: &Function) -> bool {
    function.calling_conv.is_kernel() || function.calling_conv.is_shader()
}

pub type LoadQuestion = fn(&Function, &Environment, InstId) -> Option<()>;

fn require_plain_global_load(function: &Function, load: InstId) -> Option<()> {
    let inst = &function[load];
    let is_simple = inst.op.access().is_some_and(Access::is_simple);
    require!(is_simple, "{} is [neither volatile nor|volatile or] atomic", load)?;
    let is_global = function.type_of(&inst.operands[0]).address_space() == Some(space::GLOBAL);
    require!(is_global, "{} [reads|is not known to read] global memory", load)
}

/// The load reads a constant, or what a kernel alone sees and only reads.
pub fn require_read_only(function: &Function, env: &Environment, load: InstId) -> Option<()> {
    require_plain_global_load(function, load)?;
    let (mut pending, mut seen) = (vec![function[load].operands[0].clone()], FxHashSet::default());
    while let Some(pointer) = pending.pop() {
        let object = underlying_object(function, &pointer);
        if !seen.insert(object.clone()) {
            continue;
        }
        if seen.len() > MAX_OBJECTS {
            return refuse!("{} may read more than {} objects", load, MAX_OBJECTS);
        }
        match &object {
            Value::Param(index) => {
                let has = |attribute| function.params[*index].attributes.has(attribute);
                let lacked = match (has("noalias"), has("readonly")) {
                    (true, _) => "readonly",
                    (_, true) => "noalias",
                    _ => "noalias readonly",
                };
                let is_kernel = function.calling_conv.is_kernel();
                require!(
                    is_kernel,
                    "this [is|is not] a kernel[|, so other threads may write {}]",
                    object
                )?;
                require!(
                    has("noalias") && has("readonly"),
                    "[{} is `noalias readonly`|nothing says that the kernel leaves {} \
                     unchanged: it is not `{}`]",
                    object,
                    object,
                    lacked
                )?;
            }
            Value::Const(constant) => {
                let is_constant = matches!(&constant.kind, ConstantKind::Global(name) if env.module.global(name).is_some_and(|global| global.is_constant));
                require!(is_constant, "{} [is|is not] declared `constant`", object)?;
            }
            Value::Inst(id) => {
                let inst = &function[*id];
                let is_choice = inst.is_phi() || inst.op == Op::Select;
                require!(
                    is_choice,
                    "[{} chooses among pointers|nothing tells where {} points]",
                    object,
                    object
                )?;
                pending
                    .extend(inst.operands.iter().skip(usize::from(inst.op == Op::Select)).cloned());
            }
        }
    }
    Some(())
}

/// Nothing can have written what the load reads since the kernel began. The pass answers that for
/// all loads at once; this searches back from one, to name the write.
pub fn require_unwritten(function: &Function, env: &Environment, load: InstId) -> Option<()> {
    require_plain_global_load(function, load)?;
    require!(
        is_entry(function),
        "this [is|is not] a kernel[|, so its caller may have written what {} reads]",
        load
    )?;
    let read = Region::of(function, env.module, &function[load], &function[load].operands[0]);
    let (cfg, own) = (Cfg::new(function), function[load].block);
    let position = function[own].insts.iter().position(|&id| id == load)?;
    let (mut pending, mut seen) = (vec![(own, position)], FxHashSet::default());
    while let Some((block, end)) = pending.pop() {
        for &id in function[block].insts[..end].iter().rev() {
            match write_of(function, env, id) {
                Some(None) if function[id].acquires() => {
                    return refuse!(
                        "{} is an acquire, so {} must see what other threads wrote",
                        id,
                        load
                    );
                }
                Some(None) => {
                    return refuse!("{} may write any memory, and so what {} reads", id, load);
                }
                Some(Some(region)) if region.may_overlap(&read) => {
                    return refuse!(
                        "{} may write what {} reads: {}",
                        id,
                        load,
                        region.why_overlap(&read)
                    );
                }
                _ => {}
            }
        }
        let earlier = cfg.predecessors(block).iter().filter(|&&from| seen.insert(from));
        pending.extend(earlier.map(|&from| (from, function[from].insts.len())));
    }
    Some(())
}

/// If the instruction writes: the region, if that can be told.
fn write_of(function: &Function, env: &Environment, id: InstId) -> Option<Option<Region>> {
    let inst = &function[id];
    if effect(inst, env) != Effect::Writes {
        return None;
    }
    let has_pointer = inst.args().iter().any(|argument| function.type_of(argument).is_pointer());
    let target = match (&inst.op, function.transfer(inst)) {
        (_, Some(transfer)) => Some(transfer.destination),
        _ if inst.acquires() => None,
        // Without an acquire, nothing that other waves write has to be seen.
        (Op::Fence { .. }, _) => return None,
        _ if inst.intrinsic().is_some_and(|name| name.contains("barrier")) && !has_pointer => {
            return None;
        }
        _ => inst.pointer().cloned(),
    };
    Some(target.map(|pointer| Region::of(function, env.module, inst, &pointer)))
}

/// The regions that the function writes, and for each instruction those that may be written by then.
fn writes_before(function: &Function, env: &Environment) -> (Vec<Region>, Vec<Written>) {
    let mut regions: Vec<Region> = Vec::new();
    let mut writes = vec![0; function.inst_capacity()];
    for id in function.inst_ids() {
        let Some(region) = write_of(function, env, id) else { continue };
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
