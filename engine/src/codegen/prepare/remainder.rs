//! An exact `frem`, which no GPU has an instruction for.
//!
//! With `x = m · 2^e` and `y = n · 2^f` for integers `m` and `n`, the remainder is
//! `(m · 2^(e − f) mod n) · 2^f`. A loop works off `e − f`, each round by as many bits as the integer
//! type has to spare. The result is below `y` and a multiple of `2^f`, so nothing is ever rounded.

use super::Pass;
use crate::codegen::{guard, require};
use crate::dag::Rule;
use crate::ir::{
    BinaryOp::*, Builder, CastOp, Constant, ConstantKind, Flags, FloatKind, FloatPredicate, InstId,
    IntPredicate::*, Op, Type, Value,
};

pub const EXPAND_FLOAT_REMAINDER: Pass = Pass {
    rule: Rule::new(
        "expand-frem",
        "Without `afn` a remainder must be exact, and x - trunc(x / y) * y is not, so a loop \
         divides the significands as integers.",
    )
    .formula("frem x, y -> a loop of shl and urem on the significands")
    .llvm("ExpandFp"),
    run: |function, _| Ok(function.rewrite(guard::considering(expand))),
};

fn expand(builder: &mut Builder, id: InstId) -> Option<Value> {
    let inst = &builder.function[id];
    if inst.op != Op::Binary(FRem) && !inst.calls("llvm.experimental.constrained.frem") {
        return None;
    }
    let (Type::Float(kind), [x, y, ..]) = (inst.ty.scalar(), &inst.operands[..]) else {
        return None;
    };
    let is_number = |value: &Value| {
        value.as_constant().is_some_and(|it| matches!(it.kind, ConstantKind::Float(_)))
    };
    let is_well_typed = [x, y].iter().all(|side| *builder.function.type_of(side) == inst.ty);
    require!(is_well_typed, "the operands [have|lack] the type of the result")?;
    require!(!inst.flags.contains(Flags::AFN), "{} [lacks|has] `afn`", id)?;
    require!(!(is_number(x) && is_number(y)), "the operands [are not|are] two numbers to fold")?;
    let (format, x, y) = (Format::of(*kind)?, x.clone(), y.clone());
    Some(builder.by_lanes(&x, &y, |builder, x, y| remainder(builder, &format, x, y)))
}

struct Format {
    bits: u32,
    fraction_bits: u32,
    /// The integers that the work is done in.
    word: Type,
    word_bits: u32,
}

impl Format {
    fn of(kind: FloatKind) -> Option<Format> {
        let fraction_bits = match kind {
            FloatKind::Half => 10,
            FloatKind::BFloat => 7,
            FloatKind::Float => 23,
            FloatKind::Double => 52,
            FloatKind::Fp128 | FloatKind::X86Fp80 | FloatKind::PpcFp128 => return None,
        };
        let word_bits = kind.bits().max(32);
        Some(Format { bits: kind.bits(), fraction_bits, word: Type::Int(word_bits), word_bits })
    }

    fn number(&self, value: i64) -> Value {
        Value::int(self.word.clone(), value)
    }

    fn sign(&self) -> i64 {
        1 << (self.bits - 1)
    }

    fn infinity(&self) -> i64 {
        self.sign().wrapping_sub(1 << self.fraction_bits)
    }

    /// The bits above a significand.
    fn spare_bits(&self) -> i64 {
        i64::from(self.word_bits - self.fraction_bits - 1)
    }
}

fn remainder(builder: &mut Builder, format: &Format, x: &Value, y: &Value) -> Value {
    let (ty, encoding) = (builder.type_of(x), Type::Int(format.bits));
    let [x_bits, y_bits] = [x, y].map(|side| {
        let bits = builder.cast(CastOp::Bitcast, side, encoding.clone());
        builder.cast(CastOp::ZExt, &bits, format.word.clone())
    });
    let [x_size, y_size] = [&x_bits, &y_bits]
        .map(|bits| builder.binary_with(And, bits, format.sign().wrapping_sub(1)));
    let [(dividend, x_exponent), (divisor, y_exponent)] =
        [&x_size, &y_size].map(|size| unpack(builder, format, size));
    // These two limits matter only where the loop's result is not used.
    let divisor = combine(builder, "llvm.umax", &divisor, &format.number(1));
    let distance = builder.binary(Sub, &x_exponent, &y_exponent);
    let distance = combine(builder, "llvm.smax", &distance, &Value::int(Type::I32, 0));
    let rest = shifted_remainder(builder, format, &dividend, &distance, &divisor);
    let size = pack(builder, format, &rest, &y_exponent);

    let is_smaller = builder.compare(Ult, &x_size, &y_size);
    let size = builder.select(&is_smaller, &x_size, &size);
    // Comparing as floats takes a denormal for zero exactly where the function's mode does.
    let [is_zero, lacks_divisor] =
        [(x, FloatPredicate::Oeq), (y, FloatPredicate::Ueq)].map(|(side, predicate)| {
            let zero = Constant::zero(ty.clone()).into();
            builder.emit(Op::FCmp(predicate), Type::I1, [side.clone(), zero])
        });
    let size = builder.select(&is_zero, &format.number(0), &size);
    let sign = builder.binary_with(And, &x_bits, format.sign());
    let signed = builder.binary(Or, &size, &sign);
    let is_not_finite = builder.compare(Uge, &x_size, &format.number(format.infinity()));
    let is_nan = builder.binary(Or, &is_not_finite, &lacks_divisor);
    let nan = format.number(format.infinity() | 1 << (format.fraction_bits - 1));
    let bits = builder.select(&is_nan, &nan, &signed);
    let bits = builder.cast(CastOp::Trunc, &bits, encoding);
    builder.cast(CastOp::Bitcast, &bits, ty)
}

/// The significand, and the biased exponent less one as an `i32`. Adding that exponent back into its
/// field restores the float, since the significand's leading one carries into it.
fn unpack(builder: &mut Builder, format: &Format, size: &Value) -> (Value, Value) {
    let field = builder.binary_with(LShr, size, format.fraction_bits.into());
    let field = builder.cast(CastOp::Trunc, &field, Type::I32);
    // A denormal has the exponent of the smallest normal number.
    let exponent = combine(builder, "llvm.usub.sat", &field, &Value::int(Type::I32, 1));
    let placed = place_exponent(builder, format, &exponent);
    (builder.binary(Sub, size, &placed), exponent)
}

/// The inverse of [`unpack`], for a significand that may have lost its leading one.
fn pack(builder: &mut Builder, format: &Format, significand: &Value, exponent: &Value) -> Value {
    let arguments = [significand.clone(), Value::int(Type::I1, 0)];
    let zeros = builder.intrinsic("llvm.ctlz", format.word.clone(), &arguments);
    let zeros = builder.cast(CastOp::Trunc, &zeros, Type::I32);
    let missing = builder.binary_with(Sub, &zeros, format.spare_bits());
    let shift = combine(builder, "llvm.umin", &missing, exponent);
    let exponent = builder.binary(Sub, exponent, &shift);
    let (raised, placed) =
        (shift_left(builder, significand, &shift), place_exponent(builder, format, &exponent));
    let size = builder.binary(Add, &raised, &placed);
    let is_zero = builder.compare(Eq, significand, &format.number(0));
    builder.select(&is_zero, significand, &size)
}

/// `dividend · 2^distance mod divisor`.
fn shifted_remainder(
    builder: &mut Builder,
    format: &Format,
    dividend: &Value,
    distance: &Value,
    divisor: &Value,
) -> Value {
    let (before, again, done) =
        (builder.block(), builder.new_block("frem.loop"), builder.new_block("frem.end"));
    builder.jump(again);
    builder.continue_in(again);
    let phis = [format.word.clone(), Type::I32].map(|ty| builder.phi(ty));
    let [rest, left] = phis.map(Value::Inst);
    let step = combine(builder, "llvm.umin", &left, &Value::int(Type::I32, format.spare_bits()));
    let raised = shift_left(builder, &rest, &step);
    let (rest, left) = (builder.binary(URem, &raised, divisor), builder.binary(Sub, &left, &step));
    for (phi, (first, next)) in phis.into_iter().zip([(dividend, &rest), (distance, &left)]) {
        builder.function.set_incoming(phi, [(first.clone(), before), (next.clone(), again)]);
    }
    let goes_on = builder.compare(Ne, &left, &Value::int(Type::I32, 0));
    builder.branch(&goes_on, again, done);
    builder.continue_in(done);
    rest
}

fn place_exponent(builder: &mut Builder, format: &Format, exponent: &Value) -> Value {
    let wide = builder.cast(CastOp::ZExt, exponent, format.word.clone());
    builder.binary_with(Shl, &wide, format.fraction_bits.into())
}

fn shift_left(builder: &mut Builder, value: &Value, amount: &Value) -> Value {
    let amount = builder.cast(CastOp::ZExt, amount, builder.type_of(value));
    builder.binary(Shl, value, &amount)
}

fn combine(builder: &mut Builder, intrinsic: &str, left: &Value, right: &Value) -> Value {
    builder.intrinsic(intrinsic, builder.type_of(left), &[left.clone(), right.clone()])
}
