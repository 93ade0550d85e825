//! Divisions that need control flow, which a DAG cannot express.

use rustc_hash::FxHashMap;

use super::Pass;
use crate::codegen::{guard, require};
use crate::dag::Rule;
use crate::ir::{
    BinaryOp, BinaryOp::*, BlockId, Builder, CastOp, Constant, ConstantKind, Function, InstId,
    IntPredicate, Op, Type, Value,
};

pub const EXPAND_WIDE_DIVISION: Pass = Pass {
    rule: Rule::new(
        "expand-wide-division",
        "A division of more than 64 bits becomes a loop that finds one bit in each round.",
    )
    .formula("udiv i128 x, y -> a loop of shifts and subtractions")
    .llvm("ExpandLargeDivRem"),
    run: |function, _| Ok(function.rewrite(expand_wide)),
};

pub const BYPASS_SLOW_DIVISION: Pass = Pass {
    rule: Rule::new(
        "bypass-slow-division",
        "A 64-bit division is slow, so a 32-bit one is used whenever both operands fit.",
    )
    .formula("udiv i64 x, y -> if both fit in 32 bits, udiv i32 x, y, else udiv i64 x, y")
    .llvm("bypassSlowDivision, in CodeGenPrepare")
    .optional(),
    run: |function, _| Ok(bypass(function)),
};

fn division(function: &Function, id: InstId) -> Option<(BinaryOp, Value, Value)> {
    match (&function[id].op, &function[id].operands[..]) {
        (&Op::Binary(op @ (UDiv | SDiv | URem | SRem)), [left, right]) => {
            Some((op, left.clone(), right.clone()))
        }
        _ => None,
    }
}

fn expand_wide(builder: &mut Builder, id: InstId) -> Option<Value> {
    let (op, left, right) = division(builder.function, id)?;
    let ty = builder.type_of(&left);
    let divisor = right.as_constant().and_then(Constant::splat_value);
    let is_shift = divisor.is_some_and(|divisor| matches!(divisor.kind, ConstantKind::Int(value) if value.count_ones() == 1 && value.bits() < 128));
    let bits = ty.scalar_bits()?;
    guard::consider(builder.function, id, || {
        require!(bits > 64, "{} has [more than|at most] 64 bits", id)?;
        require!(!is_shift || bits > 128, "a shift [cannot|can] do it")
    })?;
    Some(builder.by_lanes(&left, &right, |builder, left, right| divide(builder, op, left, right)))
}

fn divide(builder: &mut Builder, op: BinaryOp, left: &Value, right: &Value) -> Value {
    let wants = usize::from(matches!(op, URem | SRem));
    if matches!(op, UDiv | URem) {
        return long_division(builder, left, right)[wants].clone();
    }
    let top = i64::from(builder.type_of(left).scalar_bits().unwrap_or(1)) - 1;
    let negate_if = |builder: &mut Builder, value: &Value, sign: &Value| {
        let flipped = builder.binary(Xor, value, sign);
        builder.binary(Sub, &flipped, sign)
    };
    let [left_sign, right_sign] = [left, right].map(|side| builder.binary_with(AShr, side, top));
    let (left, right) =
        (negate_if(builder, left, &left_sign), negate_if(builder, right, &right_sign));
    let magnitude = &long_division(builder, &left, &right)[wants];
    let sign = if op == SDiv { builder.binary(Xor, &left_sign, &right_sign) } else { left_sign };
    negate_if(builder, magnitude, &sign)
}

/// The unsigned quotient and remainder. The dividend is shifted out at the top into the remainder
/// while the quotient is shifted in at the bottom.
fn long_division(builder: &mut Builder, dividend: &Value, divisor: &Value) -> [Value; 2] {
    let ty = builder.type_of(dividend);
    let bits = i64::from(ty.scalar_bits().unwrap_or(1));
    let (before, again, done) =
        (builder.block(), builder.new_block("divide.loop"), builder.new_block("divide.end"));
    builder.jump(again);
    builder.continue_in(again);
    let phis = [ty.clone(), ty.clone(), Type::I32].map(|ty| builder.phi(ty));
    let [shifting, remainder, rounds] = phis.map(Value::Inst);
    let (next_bit, doubled) =
        (builder.binary_with(LShr, &shifting, bits - 1), builder.binary_with(Shl, &remainder, 1));
    // The remainder never exceeds the part of the dividend read so far, so doubling loses no bit.
    let partial = builder.binary(Or, &doubled, &next_bit);
    let (fits, reduced) = (
        builder.compare(IntPredicate::Uge, &partial, divisor),
        builder.binary(Sub, &partial, divisor),
    );
    let remainder = builder.select(&fits, &reduced, &partial);
    let (raised, digit) =
        (builder.binary_with(Shl, &shifting, 1), builder.cast(CastOp::ZExt, &fits, ty.clone()));
    let (quotient, rounds) =
        (builder.binary(Or, &raised, &digit), builder.binary_with(Sub, &rounds, 1));
    let goes_on = builder.compare(IntPredicate::Ne, &rounds, &Value::int(Type::I32, 0));
    let first = [dividend.clone(), Value::int(ty, 0), Value::int(Type::I32, bits)];
    for ((phi, first), next) in phis.into_iter().zip(first).zip([&quotient, &remainder, &rounds]) {
        builder.function.set_incoming(phi, [(first, before), (next.clone(), again)]);
    }
    builder.branch(&goes_on, again, done);
    builder.continue_in(done);
    [quotient, remainder]
}

fn bypass(function: &mut Function) -> bool {
    // A quotient and a remainder of the same operands share one test.
    let mut known: FxHashMap<(BlockId, bool, Value, Value), [Value; 2]> = FxHashMap::default();
    function.rewrite(|builder, id| {
        let (op, left, right) =
            division(builder.function, id).filter(|_| builder.function[id].ty == Type::I64)?;
        let is_signed = matches!(op, SDiv | SRem);
        let [left_fits, right_fits] =
            [&left, &right].map(|side| fits_in_32_bits(builder.function, side));
        guard::consider(builder.function, id, || {
            require!(
                right.as_constant().is_none(),
                "the divisor [varies|is a constant, so a multiplication will do]"
            )?;
            require!(left_fits != Some(false), "{} [may fit|hardly ever fits] in 32 bits", left)?;
            require!(right_fits != Some(false), "{} [may fit|hardly ever fits] in 32 bits", right)
        })?;
        let doubtful = [(&left, left_fits), (&right, right_fits)]
            .into_iter()
            .filter(|(_, fits)| fits.is_none());
        let doubtful: Vec<Value> = doubtful.map(|(side, _)| side.clone()).collect();
        let key = (builder.function[id].block, is_signed, left.clone(), right.clone());
        let results = known
            .entry(key)
            .or_insert_with(|| choose_width(builder, is_signed, [&left, &right], doubtful));
        Some(results[usize::from(matches!(op, URem | SRem))].clone())
    })
}

/// `Some(false)` also for what looks like a hash, which hardly ever fits.
fn fits_in_32_bits(function: &Function, value: &Value) -> Option<bool> {
    let is_small = |value: &Value| value.as_u64().map(|bits| bits >> 32 == 0);
    let Some(inst) = function.definition(value) else { return is_small(value) };
    match inst.op {
        Op::Cast(CastOp::ZExt) => {
            (function.type_of(&inst.operands[0]).scalar_bits()? <= 32).then_some(true)
        }
        Op::Binary(And) => is_small(&inst.operands[1]).filter(|&small| small),
        Op::Binary(LShr) => (inst.operands[1].as_u64()? >= 32).then_some(true),
        Op::Binary(Mul | Or) => is_small(&inst.operands[1]).filter(|&small| !small),
        Op::Binary(Xor) => Some(false),
        _ => None,
    }
}

fn choose_width(
    builder: &mut Builder,
    is_signed: bool,
    [left, right]: [&Value; 2],
    doubtful: Vec<Value>,
) -> [Value; 2] {
    let narrow = |builder: &mut Builder| {
        let [left, right] = [left, right].map(|side| builder.cast(CastOp::Trunc, side, Type::I32));
        [UDiv, URem].map(|op| {
            let result = builder.binary(op, &left, &right);
            builder.cast(CastOp::ZExt, &result, Type::I64)
        })
    };
    let Some(either) = doubtful.into_iter().reduce(|a, b| builder.binary(Or, &a, &b)) else {
        return narrow(builder);
    };
    let high_bits = builder.binary_with(And, &either, -1 << 32);
    let fits = builder.compare(IntPredicate::Eq, &high_bits, &Value::int(Type::I64, 0));
    let [fast, slow, done] =
        ["divide.fast", "divide.slow", "divide.end"].map(|name| builder.new_block(name));
    builder.branch(&fits, fast, slow);
    builder.continue_in(fast);
    let quick = narrow(builder);
    builder.jump(done);
    builder.continue_in(slow);
    let full = if is_signed { [SDiv, SRem] } else { [UDiv, URem] }
        .map(|op| builder.binary(op, left, right));
    builder.jump(done);
    builder.continue_in(done);
    [0, 1].map(|index| {
        let phi = builder.phi(Type::I64);
        builder
            .function
            .set_incoming(phi, [(quick[index].clone(), fast), (full[index].clone(), slow)]);
        Value::Inst(phi)
    })
}
