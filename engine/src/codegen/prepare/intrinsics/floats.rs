//! Taking a float apart, and scaling it by a power of two.

use super::Call;
use crate::codegen::Environment;
use crate::dag::{Opcode, ValueType};
use crate::ir::{
    BinaryOp::*, Builder, CastOp, Constant, Flags, FloatKind, FloatPredicate, IntPredicate::*, Op,
    Type, Value,
};
use crate::patterns::legality::Action;

pub(super) fn expand(builder: &mut Builder, env: &Environment, call: &Call) -> Option<Value> {
    let float = call.types.first()?;
    if call.name == "arithmetic.fence" && call.ty == float {
        // Fusing and regrouping need the consent of both operations, so the inner one withdraws it.
        if let Some(inner) = call.args[0].as_inst() {
            builder.function[inner].flags -= Flags::CONTRACT | Flags::REASSOC;
        }
        return Some(call.args[0].clone());
    }
    let format = Format::holding(float.scalar())?;
    let is_lacking = |opcode| env.legality.action(opcode, ValueType::F32) == Action::Expand;
    let is_exponent = |ty: &Type| ty.is_integer() && ty.lanes() == float.lanes();
    let (x, second) = (&call.args[0], call.ty.member(1));
    let gives_pair =
        call.ty.is_aggregate() && call.ty.member_count() == 2 && call.ty.member(0) == Some(float);
    let pair = match (call.name.trim_start_matches("constrained."), call.types) {
        ("ldexp", [_, exponent, ..])
            if is_lacking(Opcode::FLdexp) && call.ty == float && is_exponent(exponent) =>
        {
            let scale = |builder: &mut Builder, x: &Value, n: &Value| format.ldexp(builder, x, n);
            return Some(builder.by_lanes(x, &call.args[1], scale));
        }
        ("frexp", [_]) if is_lacking(Opcode::FFrexp) && gives_pair && is_exponent(second?) => {
            let exponents = Value::from(Constant::poison(second?.clone()));
            let fractions = builder.by_lanes(x, x, |builder, x, _| {
                let wide = builder.cast(CastOp::FpExt, x, format.float.clone());
                let [fraction, _] = format.frexp(builder, &wide);
                builder.cast(CastOp::FpTrunc, &fraction, builder.type_of(x))
            });
            let exponents = builder.by_lanes(&exponents, x, |builder, like, x| {
                let wide = builder.cast(CastOp::FpExt, x, format.float.clone());
                let [_, exponent] = format.frexp(builder, &wide);
                builder.resize(CastOp::SExt, &exponent, builder.type_of(like))
            });
            [fractions, exponents]
        }
        ("modf", [_]) if gives_pair && second == Some(float) => modf(builder, x),
        _ => return None,
    };
    let insert = |whole, (index, part): (u32, Value)| {
        builder.emit(Op::InsertValue([index].into_iter().collect()), call.ty.clone(), [whole, part])
    };
    Some((0..).zip(pair).fold(Constant::poison(call.ty.clone()).into(), insert))
}

/// The fraction and the whole part, both with the sign of `x`.
fn modf(builder: &mut Builder, x: &Value) -> [Value; 2] {
    let ty = builder.type_of(x);
    let whole = builder.intrinsic("llvm.trunc", ty.clone(), std::slice::from_ref(x));
    // An infinity has no fraction, but the difference would be a NaN.
    let equal = Op::FCmp(FloatPredicate::Oeq);
    let is_whole = builder.emit(equal, ty.with_scalar(Type::I1), [x.clone(), whole.clone()]);
    let difference = builder.binary(FSub, x, &whole);
    let size = builder.select(&is_whole, &Constant::zero(ty.clone()).into(), &difference);
    [builder.intrinsic("llvm.copysign", ty, &[size, x.clone()]), whole]
}

/// The float that the work is done in.
struct Format {
    float: Type,
    word: Type,
    fraction_bits: i64,
    bias: i64,
}

impl Format {
    /// A 16-bit float is widened. Where the wider result is rounded, the narrow one is zero.
    fn holding(ty: &Type) -> Option<Format> {
        match ty {
            Type::Float(FloatKind::Half | FloatKind::BFloat | FloatKind::Float) => {
                Some(Format { float: Type::F32, word: Type::I32, fraction_bits: 23, bias: 127 })
            }
            Type::Float(FloatKind::Double) => {
                Some(Format { float: Type::F64, word: Type::I64, fraction_bits: 52, bias: 1023 })
            }
            _ => None,
        }
    }

    /// `2^exponent`, for an `i32` that makes it a normal number.
    fn power(&self, builder: &mut Builder, exponent: &Value) -> Value {
        let field = builder.binary_with(Add, exponent, self.bias);
        let field = builder.cast(CastOp::ZExt, &field, self.word.clone());
        let bits = builder.binary_with(Shl, &field, self.fraction_bits);
        builder.cast(CastOp::Bitcast, &bits, self.float.clone())
    }

    /// A fraction from 0.5 to below 1 and an `i32` exponent. Zeros, infinities and NaNs have exponent 0.
    fn frexp(&self, builder: &mut Builder, x: &Value) -> [Value; 2] {
        let number = |value| Value::int(Type::I32, value);
        let all_ones = 2 * self.bias + 1;
        let field_of = |builder: &mut Builder, x: &Value| {
            let bits = builder.cast(CastOp::Bitcast, x, self.word.clone());
            let field = builder.binary_with(LShr, &bits, self.fraction_bits);
            let field = builder.cast(CastOp::Trunc, &field, Type::I32);
            builder.binary_with(And, &field, all_ones)
        };
        // A denormal is first made normal, or made zero where the function flushes it.
        let (field, boost) =
            (field_of(builder, x), self.power(builder, &number(self.fraction_bits)));
        let (is_tiny, boosted) =
            (builder.compare(Eq, &field, &number(0)), builder.binary(FMul, x, &boost));
        let x = builder.select(&is_tiny, &boosted, x);
        let excess = builder.select(
            &is_tiny,
            &number(self.bias - 1 + self.fraction_bits),
            &number(self.bias - 1),
        );

        let field = field_of(builder, &x);
        let (exponent, below) =
            (builder.binary(Sub, &field, &excess), builder.binary_with(Sub, &field, 1));
        let is_ordinary = builder.compare(Ult, &below, &number(all_ones - 1));
        let bits = builder.cast(CastOp::Bitcast, &x, self.word.clone());
        let rest = builder.binary_with(And, &bits, !(all_ones << self.fraction_bits));
        let bits = builder.binary_with(Or, &rest, (self.bias - 1) << self.fraction_bits);
        let fraction = builder.cast(CastOp::Bitcast, &bits, self.float.clone());
        [
            builder.select(&is_ordinary, &fraction, &x),
            builder.select(&is_ordinary, &exponent, &number(0)),
        ]
    }

    fn ldexp(&self, builder: &mut Builder, x: &Value, n: &Value) -> Value {
        let wide = builder.cast(CastOp::FpExt, x, self.float.clone());
        let result = match n.as_i64().filter(|n| (1 - self.bias..=self.bias).contains(n)) {
            Some(n) => {
                let factor = self.power(builder, &Value::int(Type::I32, n));
                builder.binary(FMul, &wide, &factor)
            }
            None => self.scale(builder, &wide, n),
        };
        builder.cast(CastOp::FpTrunc, &result, builder.type_of(x))
    }

    /// The fraction is scaled in two halves. The first leaves it normal, so only the second rounds.
    fn scale(&self, builder: &mut Builder, x: &Value, n: &Value) -> Value {
        let clamp = |builder: &mut Builder, value: Value, limit: i64| {
            let ty = builder.type_of(&value);
            let capped =
                builder.intrinsic("llvm.smin", ty.clone(), &[value, Value::int(ty.clone(), limit)]);
            builder.intrinsic("llvm.smax", ty.clone(), &[capped, Value::int(ty, -limit)])
        };
        let bits = builder.type_of(n).scalar_bits().unwrap_or(0).max(32);
        let n = builder.cast(CastOp::SExt, n, Type::Int(bits));
        let n = clamp(builder, n, 4 * self.bias);
        let n = builder.cast(CastOp::Trunc, &n, Type::I32);
        let [fraction, exponent] = self.frexp(builder, x);
        let total = builder.binary(Add, &exponent, &n);
        let total = clamp(builder, total, self.bias + self.fraction_bits + 2);
        let first = builder.binary_with(AShr, &total, 1);
        let second = builder.binary(Sub, &total, &first);
        [first, second].iter().fold(fraction, |product, exponent| {
            let factor = self.power(builder, exponent);
            builder.binary(FMul, &product, &factor)
        })
    }
}
