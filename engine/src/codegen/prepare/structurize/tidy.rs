//! What comes before and after the laying of the blocks.

use crate::codegen::prepare::cleanup::bypass_empty_blocks;
use crate::ir::{
    BinaryOp, BlockId, Constant, Function, Inst, InstId, Op, Replacements, Type, Value,
};

/// Makes one block that all ways out of the function lead to.
pub fn unify_exits(function: &mut Function) -> BlockId {
    let (span, result) = (function.name_span, function.result.clone());
    let exit = function.add_block("exit".into(), span);
    let mut incoming = Vec::new();
    let mut last_span = span;
    for block in function.layout.clone() {
        let last = function.terminator(block);
        if matches!(function[last].op, Op::Ret | Op::Unreachable) {
            let value = function[last].operands.pop();
            incoming
                .push((value.unwrap_or_else(|| Constant::poison(result.clone()).into()), block));
            (function[last].op, last_span) = (Op::Br(exit), function[last].span);
        }
    }
    let has_several = incoming.len() > 1;
    let mut returned = Vec::new();
    if !result.is_void() {
        let phi = function.append(exit, Op::Phi(Vec::new()), result, Vec::new(), last_span);
        function.set_incoming(phi, incoming);
        returned.push(Value::Inst(phi));
    }
    function.append(exit, Op::Ret, Type::Void, returned, last_span);
    function.layout.push(exit);
    if has_several {
        bypass_empty_blocks(function);
    }
    exit
}

/// Where the guarded code of an `if` leaves a phi undefined, the phi takes the value of the threads
/// that skipped it. Such a phi counts as uniform, so all threads share its register, and a wave runs
/// the guarded code *and* keeps the skipped value: that has to stay alive through it.
pub fn keep_skipped_values(function: &mut Function) {
    let mut replacements = Replacements::default();
    let mut is_passed = vec![false; function.block_capacity()];
    for &block in &function.layout {
        for phi in function.phis(block) {
            let [(skipped, _), (guarded, end)] = function[phi].incoming().collect::<Vec<_>>()[..]
            else {
                continue;
            };
            let is_join = is_passed[end.index()];
            let guarded = replacements.resolve(guarded).as_constant();
            if is_join && guarded.is_some_and(Constant::is_undef_or_poison) {
                replacements.insert(phi, skipped.clone());
            }
        }
        is_passed[block.index()] = true;
    }
    replacements.apply(function);
}

/// Most records are never read.
pub fn remove_unused_records(function: &mut Function) {
    let is_record = |inst: &Inst| inst.is_phi() || inst.op == Op::Binary(BinaryOp::Xor);
    let mut waiting: Vec<InstId> =
        function.inst_ids().filter(|&id| !is_record(&function[id])).collect();
    let mut is_used = vec![false; function.inst_capacity()];
    while let Some(id) = waiting.pop() {
        if !std::mem::replace(&mut is_used[id.index()], true) {
            waiting.extend(function[id].operands.iter().filter_map(Value::as_inst));
        }
    }
    function.retain_insts(|id| is_used[id.index()]);
}
