//! Fixed-point arithmetic, and multiplication without carries.

use super::Call;
use crate::ir::{BinaryOp::*, Builder, CastOp, Constant, IntPredicate, Type, Value};

pub(super) fn expand(builder: &mut Builder, call: &Call) -> Option<Value> {
    let bits = call.ty.scalar_bits().filter(|&bits| call.ty.is_integer() && bits <= 128)?;
    let (x, y) = match (call.args, call.types) {
        ([x, y, ..], [left, right, ..]) if left == call.ty && right == call.ty => (x, y),
        _ => return None,
    };
    if call.name == "clmul" {
        return Some(
            builder.by_lanes(x, y, |builder, x, y| carryless_product(builder, x, y, bits)),
        );
    }
    let (operation, kind) = call.name.split_once(".fix")?;
    let fixed = FixedPoint {
        bits,
        scale: call.args.get(2)?.as_i64().filter(|scale| (0..=bits.into()).contains(scale))?,
        is_signed: operation.starts_with('s'),
        divides: operation.ends_with("div"),
        saturates: kind == ".sat",
    };
    let is_known = matches!(operation, "smul" | "umul" | "sdiv" | "udiv");
    is_known.then(|| builder.by_lanes(x, y, |builder, x, y| fixed.compute(builder, x, y)))
}

fn carryless_product(builder: &mut Builder, x: &Value, y: &Value, bits: u32) -> Value {
    let ty = builder.type_of(x);
    (0..bits).fold(Value::int(ty.clone(), 0), |total, bit| {
        let digit = builder.binary(And, y, &Constant::int(ty.clone(), 1u128 << bit).into());
        let term = builder.binary(Mul, x, &digit);
        builder.binary(Xor, &total, &term)
    })
}

struct FixedPoint {
    bits: u32,
    /// How many of the bits lie after the point.
    scale: i64,
    is_signed: bool,
    divides: bool,
    saturates: bool,
}

impl FixedPoint {
    /// Twice the width holds every result exactly. Like LLVM, round down.
    fn compute(&self, builder: &mut Builder, x: &Value, y: &Value) -> Value {
        let (ty, wide) = (builder.type_of(x), Type::Int(2 * self.bits));
        let extension = if self.is_signed { CastOp::SExt } else { CastOp::ZExt };
        let [x, y] = [x, y].map(|side| builder.cast(extension, side, wide.clone()));
        let mut result = if self.divides {
            let dividend = builder.binary_with(Shl, &x, self.scale);
            self.quotient(builder, &dividend, &y)
        } else {
            let product = builder.binary(Mul, &x, &y);
            builder.binary_with(if self.is_signed { AShr } else { LShr }, &product, self.scale)
        };
        if self.saturates {
            let largest = u128::MAX >> (128 - self.bits) >> u32::from(self.is_signed);
            let largest = Value::from(Constant::int(wide.clone(), largest));
            let least = if self.is_signed { "llvm.smin" } else { "llvm.umin" };
            result = builder.intrinsic(least, wide.clone(), &[result, largest.clone()]);
            if self.is_signed {
                let smallest = builder.binary_with(Xor, &largest, -1);
                result = builder.intrinsic("llvm.smax", wide, &[result, smallest]);
            }
        }
        builder.cast(CastOp::Trunc, &result, ty)
    }

    fn quotient(&self, builder: &mut Builder, x: &Value, y: &Value) -> Value {
        if !self.is_signed {
            return builder.binary(UDiv, x, y);
        }
        let zero = Value::int(builder.type_of(x), 0);
        let (quotient, signs) = (builder.binary(SDiv, x, y), builder.binary(Xor, x, y));
        let covered = builder.binary(Mul, &quotient, y);
        let is_inexact = builder.compare(IntPredicate::Ne, &covered, x);
        let is_negative = builder.compare(IntPredicate::Slt, &signs, &zero);
        let was_rounded_up = builder.binary(And, &is_inexact, &is_negative);
        let lower = builder.binary_with(Sub, &quotient, 1);
        builder.select(&was_rounded_up, &lower, &quotient)
    }
}
