//! Drops the registers of a tuple that nothing reads, so that a long vector of which one lane
//! matters is not carried whole through its phis.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::groups::start_of;
use crate::codegen::machine::{MachineFunction, MachineInst, MachineOp, Operand};
use crate::codegen::{FunctionContext, guard, require};
use crate::dag::VReg;
use crate::source::Diagnostic;
use crate::targets::gcn::machine::editor::rewrite;
use crate::targets::gcn::machine::isa::{Isa, slice};

/// One register of a virtual tuple.
type Word = (VReg, u16);

pub fn drop_unused_words(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let (isa, needed) = (Isa::new(fx.env), needed_words(fx));
    rewrite(fx, |editor, inst| {
        let written = inst.defs().iter().flat_map(|def| words(&isa, editor.code, def));
        let is_needed: SmallVec<[bool; 16]> = written.map(|word| needed.contains(&word)).collect();
        let has_unused_words = guard::consider_machine(inst.origin, || {
            require!(
                inst.only_defines(isa.env.set),
                "{} [only computes a value|has an effect]",
                inst
            )?;
            require!(
                is_needed.contains(&false),
                "[not all|all] registers of the result of {} are read",
                inst
            )
        });
        if has_unused_words.is_none() {
            editor.push(inst);
        } else if is_copy_by_words(&isa, editor.code, &inst) {
            let mut first = 0;
            for run in is_needed.chunk_by(|one, next| one == next) {
                let count = run.len() as u16;
                if run[0] {
                    let [to, from] = [0, 1].map(|side| slice(&inst.operands[side], first, count));
                    editor.out.push_mut(MachineInst::copy(to, from, inst.origin)).id = inst.id;
                }
                first += count;
            }
        } else if is_needed.contains(&true) {
            editor.push(inst);
        }
    });
    Ok(())
}

fn words(
    isa: &Isa,
    code: &MachineFunction,
    operand: &Operand,
) -> impl Iterator<Item = Word> + use<> {
    let (start, count) = (start_of(operand), isa.dwords(code, operand));
    start
        .into_iter()
        .flat_map(move |(vreg, first)| (first..first + count).map(move |at| (vreg, at)))
}

/// Whether each word of the result comes from the same word of a virtual register.
fn is_copy_by_words(isa: &Isa, code: &MachineFunction, inst: &MachineInst) -> bool {
    inst.op == MachineOp::Copy
        && inst.operands[1].vreg().is_some()
        && isa.dwords(code, &inst.operands[0]) <= isa.dwords(code, &inst.operands[1])
}

fn needed_words(fx: &FunctionContext) -> FxHashSet<Word> {
    let (isa, code) = (Isa::new(fx.env), &fx.machine);
    let mut writers: FxHashMap<Word, SmallVec<[(&MachineInst, usize); 1]>> =
        FxHashMap::with_capacity_and_hasher(code.register_limit(), FxBuildHasher);
    let read = |inst: &MachineInst, into: &mut Vec<Word>| {
        inst.inputs().iter().for_each(|input| into.extend(words(&isa, code, input)));
    };
    let mut waiting = Vec::new();
    for inst in code.instructions() {
        if !inst.only_defines(fx.env.set) {
            read(inst, &mut waiting);
            continue;
        }
        let written = inst.defs().iter().flat_map(|def| words(&isa, code, def));
        for (position, word) in written.enumerate() {
            writers.entry(word).or_default().push((inst, position));
        }
    }
    let mut needed = FxHashSet::with_capacity_and_hasher(writers.len(), FxBuildHasher);
    while let Some(word) = waiting.pop() {
        needed.insert(word);
        for (inst, position) in writers.remove(&word).unwrap_or_default() {
            match is_copy_by_words(&isa, code, inst) {
                true => waiting.extend(words(&isa, code, &inst.operands[1]).nth(position)),
                false => read(inst, &mut waiting),
            }
        }
    }
    needed
}
