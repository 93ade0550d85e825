//! How often each branch is taken. Without a profile, these are LLVM's static guesses.

use crate::codegen::FunctionContext;
use crate::dag::MachineBlockId;
use crate::ir::{BinaryOp, FloatPredicate, Function, Inst, IntPredicate, Op, Value};

/// A loop is taken to run this many times.
pub const ROUNDS: f32 = 32.0;

const EVEN: f32 = 0.5;
/// That two pointers or two floats are equal, or that an integer is zero or negative.
const UNLIKELY: f32 = 0.375;
const LIKELY: f32 = 1.0 - UNLIKELY;
/// That a float is a NaN.
const NEVER: f32 = 1e-6;

/// The share of the runs of a two-way branch that go on to `to`, where neither way leaves a loop.
pub fn likelihood(fx: &FunctionContext, from: MachineBlockId, to: MachineBlockId) -> f32 {
    let (code, function) = (&fx.machine, fx.function);
    let source = code[from].ir_block.filter(|&it| !fx.uniformity.is_divergent_branch(it));
    let Some(branch) = source.map(|block| &function[function.terminator(block)]) else {
        return EVEN;
    };
    let Op::CondBr([yes, no]) = branch.op else { return EVEN };
    let holds = how_often_true(function, &branch.operands[0]);
    // A pass may have put a block of its own on one of the edges.
    let mut others = code[from].successors.iter().filter(|&&it| it != to);
    let other = others.next().and_then(|&other| code[other].ir_block);
    if code[to].ir_block == Some(yes) || other == Some(no) { holds } else { 1.0 - holds }
}

fn how_often_true(function: &Function, condition: &Value) -> f32 {
    let Some(inst) = function.definition(condition) else { return EVEN };
    let is_not = inst.op == Op::Binary(BinaryOp::Xor) && inst.operands[1].as_u64() == Some(1);
    let test = if is_not { function.definition(&inst.operands[0]) } else { Some(inst) };
    let guess = test.map_or(EVEN, |test| guess(function, test, is_not));
    if is_not { 1.0 - guess } else { guess }
}

/// LLVM has a guess for `x < 0`, but none for `x >= 0`, which is what its inverse becomes.
fn guess(function: &Function, test: &Inst, is_inverted: bool) -> f32 {
    use {FloatPredicate as Float, IntPredicate::*};
    let predicate = match test.op {
        Op::FCmp(Float::Oeq | Float::Ueq) => return UNLIKELY,
        Op::FCmp(Float::One | Float::Une) => return LIKELY,
        Op::FCmp(Float::Uno) => return NEVER,
        Op::FCmp(Float::Ord) => return 1.0 - NEVER,
        Op::ICmp(predicate) => predicate,
        _ => return EVEN,
    };
    let is_one_bit = |and: &Inst| {
        and.op == Op::Binary(BinaryOp::And)
            && and.operands[1].as_u64().is_some_and(u64::is_power_of_two)
    };
    let is_pointer = function.type_of(&test.operands[0]).is_pointer();
    let bound = if is_pointer { Some(0) } else { test.operands[1].as_i64() };
    match (predicate, bound) {
        _ if function.definition(&test.operands[0]).is_some_and(is_one_bit) => EVEN,
        (Eq, Some(0 | -1)) => UNLIKELY,
        (Ne, Some(0 | -1)) => LIKELY,
        _ if is_pointer || is_inverted => EVEN,
        (Slt, Some(0 | 1)) => UNLIKELY,
        (Sgt, Some(0 | -1)) => LIKELY,
        _ => EVEN,
    }
}
