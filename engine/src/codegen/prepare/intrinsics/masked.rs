//! Accesses that leave out some lanes. Those must not touch memory at all, so each needs a branch.

use super::super::address::align_at;
use super::Call;
use crate::codegen::Environment;
use crate::ir::{Access, BinaryOp, Builder, CastOp, Constant, Function, Op, Type, Value};

/// Where a lane lies.
#[derive(Clone, Copy, PartialEq)]
enum Addressing {
    /// At its own place in one vector.
    InPlace,
    /// Behind its own pointer.
    Scattered,
    /// Right after the last lane that takes part.
    Packed,
}

struct Masked {
    addressing: Addressing,
    is_store: bool,
    /// What is stored, or what a load gives for the lanes that it leaves out.
    data: Value,
    pointer: Value,
    mask: Value,
    align: u64,
}

pub(super) fn expand(builder: &mut Builder, env: &Environment, call: &Call) -> Option<Value> {
    let masked = Masked::read(builder.function, env, call)?;
    let ty = builder.type_of(&masked.data);
    let flag = shared_flag(builder.function, &masked.mask);
    if let Some(flag) = flag.filter(|_| masked.addressing != Addressing::Scattered) {
        let access = Access::aligned(masked.align);
        return Some(guarded(builder, &flag, masked.kept(&masked.data), |builder| {
            match masked.is_store {
                true => builder.store(&masked.data, &masked.pointer, access),
                false => builder.load(ty, &masked.pointer, access),
            }
        }));
    }
    let size = env.module.layout.store_size(ty.scalar()) as i64;
    let (mut result, mut next) = (masked.data.clone(), masked.pointer.clone());
    for lane in 0..ty.lanes()? {
        let known = masked.mask.as_constant().and_then(|mask| mask.member(lane.into()));
        let flag = known.map_or_else(|| builder.lane(&masked.mask, lane), Value::from);
        let before = result.clone();
        result = guarded(builder, &flag, masked.kept(&before), |builder| {
            let offset = size * i64::from(lane);
            let (address, align) = match masked.addressing {
                Addressing::InPlace => {
                    (builder.offset_by(&masked.pointer, offset), align_at(masked.align, offset))
                }
                Addressing::Scattered => (builder.lane(&masked.pointer, lane), masked.align),
                Addressing::Packed => (next.clone(), align_at(masked.align, size)),
            };
            if masked.is_store {
                let value = builder.lane(&masked.data, lane);
                return builder.store(&value, &address, Access::aligned(align));
            }
            let value = builder.load(ty.scalar().clone(), &address, Access::aligned(align));
            builder.with_lane(&before, lane, value)
        });
        if masked.addressing == Addressing::Packed {
            let count = builder.cast(CastOp::ZExt, &flag, Type::I32);
            let bytes = builder.binary_with(BinaryOp::Mul, &count, size);
            next = builder.offset(&next, bytes);
        }
    }
    Some(result)
}

impl Masked {
    fn read(function: &Function, env: &Environment, call: &Call) -> Option<Masked> {
        let (addressing, is_store) = match call.name.strip_prefix("masked.")? {
            "load" => (Addressing::InPlace, false),
            "store" => (Addressing::InPlace, true),
            "gather" => (Addressing::Scattered, false),
            "scatter" => (Addressing::Scattered, true),
            "expandload" => (Addressing::Packed, false),
            "compressstore" => (Addressing::Packed, true),
            _ => return None,
        };
        // Up to LLVM 21 the alignment was an argument.
        let (data, pointer, align, mask) = match (is_store, call.args) {
            (false, [pointer, mask, data]) | (true, [data, pointer, mask]) => {
                (data, pointer, None, mask)
            }
            (false, [pointer, align, mask, data]) | (true, [data, pointer, align, mask]) => {
                (data, pointer, Some(align.as_u64()?), mask)
            }
            _ => return None,
        };
        let (ty, pointers) = (function.type_of(data), function.type_of(pointer));
        let is_well_formed = ty.is_vector()
            && env.module.layout.bits(ty.scalar()).is_multiple_of(8)
            && *function.type_of(mask) == ty.with_scalar(Type::I1)
            && pointers.is_pointer()
            && pointers.lanes() == ty.lanes().filter(|_| addressing == Addressing::Scattered)
            && call.ty == if is_store { &Type::Void } else { ty };
        let stated = call.inst.call()?.arg_attributes[usize::from(is_store)].int("align");
        let align = align.or(stated).filter(|align| align.is_power_of_two()).unwrap_or(1);
        let [data, pointer, mask] = [data, pointer, mask].map(Value::clone);
        is_well_formed.then_some(Masked { addressing, is_store, data, pointer, mask, align })
    }

    fn kept<'a>(&self, vector: &'a Value) -> Option<&'a Value> {
        Some(vector).filter(|_| !self.is_store)
    }
}

/// The flag that all lanes of a mask hold.
fn shared_flag(function: &Function, mask: &Value) -> Option<Value> {
    if let Some(constant) = mask.as_constant() {
        return constant.splat_value().map(Value::from);
    }
    let shuffle = function.definition(mask)?;
    let Op::ShuffleVector(picks) = &shuffle.op else { return None };
    let insert = function.definition(&shuffle.operands[0])?;
    let is_splat = picks.iter().all(|&pick| pick == Some(0))
        && insert.op == Op::InsertElement
        && insert.operands[2].as_u64() == Some(0);
    is_splat.then(|| insert.operands[1].clone())
}

/// Runs `body` only if `flag` is set. Gives its result or else `otherwise`, if there is one.
fn guarded(
    builder: &mut Builder,
    flag: &Value,
    otherwise: Option<&Value>,
    body: impl FnOnce(&mut Builder) -> Value,
) -> Value {
    if let Some(constant) = flag.as_constant() {
        return match constant.as_u64() {
            Some(1) => body(builder),
            _ => otherwise.cloned().unwrap_or_else(|| Constant::poison(Type::I1).into()),
        };
    }
    let (before, taken, done) =
        (builder.block(), builder.new_block("masked.lane"), builder.new_block("masked.end"));
    builder.branch(flag, taken, done);
    builder.continue_in(taken);
    let result = body(builder);
    builder.jump(done);
    builder.continue_in(done);
    let Some(otherwise) = otherwise else { return result };
    let phi = builder.phi(builder.type_of(otherwise));
    builder.function.set_incoming(phi, [(result, taken), (otherwise.clone(), before)]);
    Value::Inst(phi)
}
