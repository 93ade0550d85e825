//! LLVM's SROA. A stack object whose address goes nowhere, and which is accessed only at constant
//! offsets, is cut into one slot for each group of overlapping accesses. The slots become values.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::address::{align_at, constant_offset};
use super::cleanup::remove_dead_code;
use super::{Pass, ssa};
use crate::codegen::{Environment, fact, guard, refuse, require};
use crate::dag::Rule;
use crate::ir::{
    Access, BinaryOp, Builder, CastOp, Constant, DataLayout, Function, InstId, Op, Transfer, Type,
    Uses, Value,
};

pub const PROMOTE_ALLOCAS: Pass = Pass {
    rule: Rule::new(
        "promote-allocas",
        "A stack object that is only read and written at known places lives in registers.",
    )
    .formula("x written to an alloca and read back -> x")
    .llvm("SROA")
    .optional(),
    run: |function, env| Ok(promote_allocas(function, env)),
};

/// Promoting one object can free another whose address it held.
const MAX_ROUNDS: usize = 8;
/// Larger objects stay in memory if they are copied whole, and so do larger slots.
const MAX_COPIED_BYTES: u64 = 256;

/// The loads and stores of one object, each with its bytes.
struct Object {
    alloca: InstId,
    accesses: Vec<(InstId, Range<u64>)>,
    /// Copies, and accesses to aggregates, with the offset at which they start.
    compound: Vec<(InstId, u64)>,
}

fn promote_allocas(function: &mut Function, env: &Environment) -> bool {
    let layout = &env.module.layout;
    let mut changed = false;
    for _ in 0..MAX_ROUNDS {
        let mut objects = promotable_objects(function, layout);
        if objects.is_empty() {
            break;
        }
        if split_compound_accesses(function, layout, &objects) {
            objects = promotable_objects(function, layout);
            objects.retain(|object| object.compound.is_empty());
        }
        let slots = cut_into_slots(function, layout, objects);
        ssa::promote(function, &slots);
        remove_dead_code(function, env);
        changed = true;
    }
    changed
}

fn promotable_objects(function: &Function, layout: &DataLayout) -> Vec<Object> {
    let entry = function[function.entry()].insts.iter().copied();
    let allocas: Vec<InstId> =
        entry.filter(|&id| matches!(function[id].op, Op::Alloca { .. })).collect();
    if allocas.is_empty() {
        return Vec::new();
    }
    let uses = Uses::new(function);
    let promotable =
        |alloca| guard::consider(function, alloca, || survey(function, layout, &uses, alloca));
    allocas.into_iter().filter_map(promotable).collect()
}

fn survey(function: &Function, layout: &DataLayout, uses: &Uses, alloca: InstId) -> Option<Object> {
    let Op::Alloca { allocated, .. } = &function[alloca].op else { return None };
    let (name, count) = (Value::Inst(alloca), function[alloca].operands[0].as_u64());
    let size = count.and_then(|count| layout.alloc_size(allocated).checked_mul(count));
    let size = require!(size, "the size of {} [is|is not] a constant", name)?;
    let mut object = Object { alloca, accesses: Vec::new(), compound: Vec::new() };
    let mut pending = vec![(Value::Inst(alloca), 0i64)];
    while let Some((pointer, offset)) = pending.pop() {
        let bytes = |length: u64| {
            let start = u64::try_from(offset).ok();
            let bytes = start.and_then(|start| Some(start..start.checked_add(length)?));
            match bytes.filter(|bytes| bytes.end <= size) {
                None => refuse!("an access through {} lies outside {}", pointer, name),
                _ if length > MAX_COPIED_BYTES => {
                    refuse!("more than {} bytes of {} are moved at once", MAX_COPIED_BYTES, name)
                }
                bytes => bytes,
            }
        };
        for &id in uses.of(&pointer) {
            let inst = &function[id];
            match &inst.op {
                Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) if !inst.ty.is_vector() => {
                    pending.push((Value::Inst(id), offset))
                }
                Op::GetElementPtr(source) => {
                    let added = constant_offset(layout, source, &inst.operands[1..]);
                    let Some(offset) = added.and_then(|added| offset.checked_add(added)) else {
                        return refuse!("{} indexes {} by a variable", id, name);
                    };
                    pending.push((Value::Inst(id), offset));
                }
                Op::Store(_) if inst.operands[0] == pointer => {
                    return refuse!("{} saves the address of {}", id, name);
                }
                Op::Load(access) | Op::Store(access) if access.is_simple() => {
                    let ty = function.access_type(inst);
                    let bytes = bytes(layout.store_size(ty))?;
                    if ty.is_aggregate() {
                        object.compound.push((id, bytes.start))
                    } else {
                        object.accesses.push((id, bytes))
                    }
                }
                _ if inst.is_hint() => {}
                _ => {
                    let transfer = function.transfer(inst).filter(|transfer| !transfer.volatile);
                    let Some(length) = transfer.and_then(|it| it.length.as_u64()) else {
                        return refuse!("{} needs {} to be in memory", id, name);
                    };
                    object.compound.push((id, bytes(length)?.start));
                }
            }
        }
    }
    fact!("{} is only read and written, at constant offsets", name);
    Some(object)
}

fn split_compound_accesses(
    function: &mut Function,
    layout: &DataLayout,
    objects: &[Object],
) -> bool {
    let of_object = |object: &Object| {
        object
            .compound
            .iter()
            .map(|&(id, offset)| (id, (object.alloca, offset)))
            .collect::<Vec<_>>()
    };
    let compound: FxHashMap<InstId, (InstId, u64)> = objects.iter().flat_map(of_object).collect();
    !compound.is_empty()
        && function.rewrite(|builder, id| {
            let &(alloca, start) = compound.get(&id)?;
            let inst = builder.function[id].clone();
            if let (Some(transfer), Op::Alloca { allocated, .. }) =
                (builder.function.transfer(&inst), &builder.function[alloca].op)
            {
                let pieces = pieces(layout, allocated, start, transfer.length.as_u64()?);
                copy_in_pieces(builder, layout, &transfer, &pieces);
                return Some(Value::Inst(alloca));
            }
            let (ty, align) = (
                builder.function.access_type(&inst).clone(),
                builder.function.access_align(&inst, layout),
            );
            let stored = matches!(inst.op, Op::Store(_)).then(|| &inst.operands[0]);
            Some(access_members(builder, layout, &ty, (inst.pointer()?, 0, align), stored))
        })
}

/// Loads an aggregate, or stores `stored`, one scalar or vector at a time.
fn access_members(
    builder: &mut Builder,
    layout: &DataLayout,
    ty: &Type,
    (base, offset, align): (&Value, u64, u64),
    stored: Option<&Value>,
) -> Value {
    if !ty.is_aggregate() {
        let (address, align) =
            (builder.offset_by(base, offset as i64), align_at(align, offset as i64));
        return match stored {
            Some(value) => builder.store(value, &address, Access::aligned(align)),
            None => builder.load(ty.clone(), &address, Access::aligned(align)),
        };
    }
    let mut whole = Value::from(Constant::poison(ty.clone()));
    for index in 0..if ty.leaf_count() == 0 { 0 } else { ty.member_count() } {
        let (Some(member), path) = (ty.member(index), [index as u32].into_iter().collect()) else {
            break;
        };
        let place = (base, offset + layout.member_offset(ty, index), align);
        whole = match stored {
            Some(value) => {
                let part = builder.emit(Op::ExtractValue(path), member.clone(), [value.clone()]);
                access_members(builder, layout, member, place, Some(&part))
            }
            None => {
                let part = access_members(builder, layout, member, place, None);
                builder.emit(Op::InsertValue(path), ty.clone(), [whole, part])
            }
        };
    }
    whole
}

/// Cuts `length` bytes from `start` on along the fields of `allocated`. Padding goes byte by byte.
fn pieces(layout: &DataLayout, allocated: &Type, start: u64, length: u64) -> Vec<(Type, u64)> {
    let fields = if allocated.leaf_count() <= MAX_COPIED_BYTES {
        layout.leaves(allocated)
    } else {
        Vec::new()
    };
    let (mut pieces, mut done) = (Vec::new(), 0);
    while done < length {
        let fits = |(ty, offset): &&(Type, u64)| {
            *offset == start + done
                && done + layout.store_size(ty) <= length
                && layout.bits(ty).is_multiple_of(8)
        };
        let ty = fields.iter().find(fits).map_or(Type::I8, |(ty, _)| ty.clone());
        let size = layout.store_size(&ty);
        pieces.push((ty, done));
        done += size;
    }
    pieces
}

fn copy_in_pieces(
    builder: &mut Builder,
    layout: &DataLayout,
    transfer: &Transfer,
    pieces: &[(Type, u64)],
) {
    let read = |(ty, offset): &(Type, u64)| {
        if !transfer.fills {
            return access_members(
                builder,
                layout,
                ty,
                (&transfer.source, *offset, transfer.source_align),
                None,
            );
        }
        let repeated = builder.repeat_byte(&transfer.source, layout.bits(ty) as u32);
        builder.reinterpret(layout, &repeated, ty)
    };
    let values: Vec<Value> = pieces.iter().map(read).collect();
    for ((ty, offset), value) in pieces.iter().zip(&values) {
        access_members(
            builder,
            layout,
            ty,
            (&transfer.destination, *offset, transfer.destination_align),
            Some(value),
        );
    }
}

/// Redirects every access to a new `alloca` that is only loaded and stored whole.
fn cut_into_slots(
    function: &mut Function,
    layout: &DataLayout,
    objects: Vec<Object>,
) -> Vec<(InstId, Type)> {
    let (mut slots, mut places) = (Vec::new(), FxHashMap::default());
    for Object { alloca, mut accesses, .. } in objects {
        accesses.sort_by_key(|(_, bytes)| bytes.start);
        let mut rest = &accesses[..];
        while let Some((_, first)) = rest.first() {
            let mut whole = first.clone();
            let overlaps = |(_, bytes): &&(InstId, Range<u64>)| {
                let joins = bytes.start < whole.end;
                whole.end = if joins { whole.end.max(bytes.end) } else { whole.end };
                joins
            };
            let group;
            (group, rest) = rest.split_at(rest.iter().take_while(overlaps).count());
            let bits = 8 * (whole.end - whole.start);
            let types = || group.iter().map(|(id, _)| function.access_type(&function[*id]));
            let common = types().next().filter(|first| {
                types().all(|ty| ty == *first) && group.iter().all(|(_, bytes)| *bytes == whole)
            });
            let covering =
                types().filter(|ty| layout.bits(ty) == bits).min_by_key(|ty| !ty.is_vector());
            let ty = common.or(covering).cloned().unwrap_or(Type::Int(bits as u32));
            let slot = function[alloca].derive(
                Op::Alloca { allocated: ty.clone(), align: None },
                function[alloca].ty.clone(),
                [Value::int(Type::I32, 1)],
            );
            let slot = function.add_inst(slot);
            places.extend(
                group.iter().map(|(id, bytes)| (*id, (slots.len(), bytes.start - whole.start))),
            );
            slots.push((slot, ty));
        }
    }
    function.rewrite(|builder, id| {
        let &(number, offset) = places.get(&id)?;
        let (slot, ty) = (Value::Inst(slots[number].0), &slots[number].1);
        let inst = builder.function[id].clone();
        let accessed = builder.function.access_type(&inst).clone();
        let is_whole = accessed == *ty || layout.bits(&accessed) == layout.bits(ty);
        let is_store = matches!(inst.op, Op::Store(_));
        if is_store && is_whole {
            let value = builder.reinterpret(layout, &inst.operands[0], ty);
            return Some(builder.store(&value, &slot, Access::default()));
        }
        let old = builder.load(ty.clone(), &slot, Access::default());
        Some(if is_store {
            let new = insert_bytes(builder, layout, &old, offset, &inst.operands[0]);
            builder.store(&new, &slot, Access::default())
        } else if is_whole {
            builder.reinterpret(layout, &old, &accessed)
        } else {
            extract_bytes(builder, layout, &old, offset, &accessed)
        })
    });
    slots
}

/// The lane of a vector `whole` that a `part` at `offset` is, if it is one.
fn lane_at(layout: &DataLayout, whole: &Type, offset: u64, part: &Type) -> Option<Value> {
    let bits = layout.bits(whole.scalar());
    let is_lane =
        whole.is_vector() && layout.bits(part) == bits && (8 * offset).is_multiple_of(bits);
    is_lane.then(|| Value::int(Type::I32, (8 * offset / bits) as i64))
}

fn extract_bytes(
    builder: &mut Builder,
    layout: &DataLayout,
    whole: &Value,
    offset: u64,
    ty: &Type,
) -> Value {
    let outer = builder.type_of(whole);
    let part = match lane_at(layout, &outer, offset, ty) {
        Some(lane) => {
            builder.emit(Op::ExtractElement, outer.scalar().clone(), [whole.clone(), lane])
        }
        None => {
            let bits = builder.reinterpret(layout, whole, &Type::Int(layout.bits(&outer) as u32));
            let lowered = builder.binary_with(BinaryOp::LShr, &bits, 8 * offset as i64);
            builder.cast(CastOp::Trunc, &lowered, Type::Int(layout.bits(ty) as u32))
        }
    };
    builder.reinterpret(layout, &part, ty)
}

fn insert_bytes(
    builder: &mut Builder,
    layout: &DataLayout,
    whole: &Value,
    offset: u64,
    part: &Value,
) -> Value {
    let (outer, inner) = (builder.type_of(whole), builder.type_of(part));
    if let Some(lane) = lane_at(layout, &outer, offset, &inner) {
        let part = builder.reinterpret(layout, part, outer.scalar());
        return builder.emit(Op::InsertElement, outer, [whole.clone(), part, lane]);
    }
    let integer = Type::Int(layout.bits(&outer) as u32);
    let old = builder.reinterpret(layout, whole, &integer);
    let bits = builder.reinterpret(layout, part, &Type::Int(layout.bits(&inner) as u32));
    let wide = builder.cast(CastOp::ZExt, &bits, integer.clone());
    let raised = builder.binary_with(BinaryOp::Shl, &wide, 8 * offset as i64);
    let hole =
        ((num_bigint::BigInt::from(1) << (8 * layout.store_size(&inner))) - 1) << (8 * offset);
    let kept = builder.binary(BinaryOp::And, &old, &Constant::int(integer, -1 - hole).into());
    let merged = builder.binary(BinaryOp::Or, &kept, &raised);
    builder.reinterpret(layout, &merged, &outer)
}
