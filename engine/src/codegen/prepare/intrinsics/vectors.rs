//! What the loop vectorizer makes, lane by lane.

use super::Call;
use crate::ir::{BinaryOp, Builder, CastOp, Constant, IntPredicate, Op, Type, Value};

pub(super) fn expand(builder: &mut Builder, call: &Call) -> Option<Value> {
    let (ty, args, types) = (call.ty, call.args, call.types);
    let is_mask_for = |mask: &Type, ty: &Type| ty.is_vector() && *mask == ty.with_scalar(Type::I1);
    let name = call.name.trim_start_matches("vector.");
    if let Some(Ok(ways)) = name.strip_prefix("interleave").map(str::parse) {
        return interleave(builder, call, ways);
    }
    if let Some(Ok(ways)) = name.strip_prefix("deinterleave").map(str::parse) {
        return deinterleave(builder, call, ways);
    }
    Some(match (name, types) {
        ("stepvector", []) if ty.is_vector() && ty.is_integer() => {
            build(builder, ty, |_, lane| Value::int(ty.scalar().clone(), lane.into()))
        }
        ("get.active.lane.mask", [Type::Int(bits), limit])
            if is_mask_for(ty, ty) && *limit == types[0] =>
        {
            let left = builder.intrinsic(
                "llvm.usub.sat",
                limit.clone(),
                &[args[1].clone(), args[0].clone()],
            );
            let left = builder.cast(CastOp::ZExt, &left, Type::Int((*bits).max(32)));
            build(builder, ty, |builder, lane| {
                let lane = Value::int(builder.type_of(&left), lane.into());
                builder.compare(IntPredicate::Ugt, &left, &lane)
            })
        }
        ("cttz.elts", [vector, _]) if vector.is_integer() && matches!(ty, Type::Int(_)) => {
            let (count, zero) = (vector.lanes()?, Value::int(vector.scalar().clone(), 0));
            (0..count).rev().fold(Value::int(ty.clone(), count.into()), |later, lane| {
                let value = builder.lane(&args[0], lane);
                let is_set = builder.compare(IntPredicate::Ne, &value, &zero);
                builder.select(&is_set, &Value::int(ty.clone(), lane.into()), &later)
            })
        }
        ("extract.last.active", [vector, mask, otherwise])
            if is_mask_for(mask, vector) && vector.scalar() == ty && otherwise == ty =>
        {
            (0..vector.lanes()?).fold(args[2].clone(), |earlier, lane| {
                let (value, is_active) =
                    (builder.lane(&args[0], lane), builder.lane(&args[1], lane));
                builder.select(&is_active, &value, &earlier)
            })
        }
        ("compress", [vector, mask, rest])
            if is_mask_for(mask, ty) && vector == ty && rest == ty =>
        {
            let (mut packed, mut count) = (args[2].clone(), Value::int(Type::I32, 0));
            for lane in 0..ty.lanes()? {
                let (value, is_active) =
                    (builder.lane(&args[0], lane), builder.lane(&args[1], lane));
                let operands = [packed.clone(), value, count.clone()];
                let longer = builder.emit(Op::InsertElement, ty.clone(), operands);
                packed = builder.select(&is_active, &longer, &packed);
                let step = builder.cast(CastOp::ZExt, &is_active, Type::I32);
                count = builder.binary(BinaryOp::Add, &count, &step);
            }
            packed
        }
        ("splice" | "splice.left" | "splice.right", [low, high, _]) if low == ty && high == ty => {
            let (count, distance) = (i64::from(ty.lanes()?), args[2].as_i64()?);
            let first = match name {
                "splice.right" => count - distance,
                _ if distance < 0 => count + distance,
                _ => distance,
            };
            let first = u32::try_from(first).ok().filter(|&first| i64::from(first) <= count)?;
            let picks = (0..count as u32).map(|lane| Some(first + lane)).collect();
            builder.emit(Op::ShuffleVector(picks), ty.clone(), args[..2].to_vec())
        }
        ("partial.reduce.add" | "partial.reduce.fadd", [sums, terms])
            if sums == ty && terms.scalar() == ty.scalar() && !ty.is_pointer() =>
        {
            let (count, all) = (ty.lanes()?, terms.lanes()?);
            let add = if ty.is_float() { BinaryOp::FAdd } else { BinaryOp::Add };
            build(builder, ty, |builder, lane| {
                let start = builder.lane(&args[0], lane);
                (lane..all).step_by(count as usize).fold(start, |sum, lane| {
                    let term = builder.lane(&args[1], lane);
                    builder.binary(add, &sum, &term)
                })
            })
        }
        _ => return None,
    })
}

fn build(
    builder: &mut Builder,
    ty: &Type,
    mut make: impl FnMut(&mut Builder, u32) -> Value,
) -> Value {
    (0..ty.lanes().unwrap_or(0)).fold(Constant::poison(ty.clone()).into(), |vector, lane| {
        let value = make(builder, lane);
        builder.with_lane(&vector, lane, value)
    })
}

/// One of `ways` equal parts of a vector.
fn part_of(whole: &Type, ways: u32) -> Option<Type> {
    let lanes = whole.lanes().filter(|lanes| ways > 0 && lanes.is_multiple_of(ways))?;
    Some(Type::vector(lanes / ways, whole.scalar().clone()))
}

fn interleave(builder: &mut Builder, call: &Call, ways: u32) -> Option<Value> {
    let fits = call.types == vec![part_of(call.ty, ways)?; ways as usize];
    let pick = |builder: &mut Builder, lane: u32| {
        builder.lane(&call.args[(lane % ways) as usize], lane / ways)
    };
    fits.then(|| build(builder, call.ty, pick))
}

fn deinterleave(builder: &mut Builder, call: &Call, ways: u32) -> Option<Value> {
    let part = part_of(call.types.first()?, ways)?;
    let fits = *call.ty == Type::structure(vec![part.clone(); ways as usize]);
    fits.then(|| {
        (0..ways).fold(Constant::poison(call.ty.clone()).into(), |parts, way| {
            let pick =
                |builder: &mut Builder, lane: u32| builder.lane(&call.args[0], lane * ways + way);
            let vector = build(builder, &part, pick);
            builder.emit(
                Op::InsertValue([way].into_iter().collect()),
                call.ty.clone(),
                [parts, vector],
            )
        })
    })
}
