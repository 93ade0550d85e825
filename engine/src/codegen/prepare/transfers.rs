//! `memcpy`, `memmove` and `memset` as loops. A GPU has no library to call.

use super::address::align_at;
use super::{Pass, space};
use crate::codegen::build::MAX_INLINE_COPY;
use crate::codegen::{Environment, guard, require};
use crate::dag::{MemoryAccess, Rule, ValueType};
use crate::ir::{
    Access, BinaryOp, Builder, CastOp, Constant, InstId, IntPredicate, Op, Transfer, Type, Value,
};

pub const EXPAND_MEMORY_INTRINSICS: Pass = Pass {
    rule: Rule::new(
        "expand-memory-intrinsics",
        "A copy or fill that is long, or of unknown length, becomes a loop.",
    )
    .formula("memcpy p, q, n -> a loop that copies a piece in each round")
    .llvm("PreISelIntrinsicLowering, NVPTXLowerAggrCopies"),
    run: |function, env| Ok(function.rewrite(|builder, id| expand(builder, env, id))),
};

fn expand(builder: &mut Builder, env: &Environment, id: InstId) -> Option<Value> {
    let transfer = builder.function.transfer(&builder.function[id])?;
    guard::consider(builder.function, id, || {
        guard::unless(|| {
            let bytes =
                require!(transfer.length.as_u64(), "the length of {} [is|is not] a constant", id)?;
            let must_inline = builder.function[id].calls("llvm.memcpy.inline");
            let most = if must_inline {
                MAX_INLINE_COPY
            } else {
                env.target.longest_inline_copy().min(MAX_INLINE_COPY)
            };
            require!(bytes <= most, "{} moves [at most|more than] {} bytes", id, most)
        })
    })?;
    let ty = builder.type_of(&transfer.length);
    // Indices are signed, so a narrow length must be widened before it counts as one.
    let is_narrow =
        ty.scalar_bits() < Some(64) && transfer.length.as_i64().is_none_or(|bytes| bytes < 0);
    let length =
        builder.cast(CastOp::ZExt, &transfer.length, if is_narrow { Type::I64 } else { ty });
    let zero = Value::from(Constant::zero(builder.type_of(&length)));
    let space_of = |pointer| builder.type_of(pointer).address_space().unwrap_or(space::GENERIC);
    let is_apart =
        super::address::are_apart(space_of(&transfer.source), space_of(&transfer.destination));
    if transfer.may_overlap && !is_apart {
        let [upward, downward, done] =
            ["memmove.up", "memmove.down", "memmove.end"].map(|name| builder.new_block(name));
        let [mut source, mut destination] =
            [&transfer.source, &transfer.destination].map(Value::clone);
        if builder.type_of(&source) != builder.type_of(&destination) {
            [source, destination] = [source, destination].map(|pointer| {
                builder.cast(CastOp::AddrSpaceCast, &pointer, Type::Ptr(space::GENERIC))
            });
        }
        let moves_up = builder.compare(IntPredicate::Ult, &source, &destination);
        builder.branch(&moves_up, downward, upward);
        for block in [upward, downward] {
            builder.continue_in(block);
            let last = builder.binary_with(BinaryOp::Sub, &length, 1);
            repeat(builder, &zero, &length, 1, |builder, count| {
                let offset = if block == downward {
                    builder.binary(BinaryOp::Sub, &last, count)
                } else {
                    count.clone()
                };
                copy(builder, &transfer, &offset, ValueType::I8);
            });
            builder.jump(done);
        }
        builder.continue_in(done);
        return Some(zero);
    }
    let align = if transfer.fills {
        transfer.destination_align
    } else {
        transfer.destination_align.min(transfer.source_align)
    };
    let takes_words = |pointer| {
        let access = MemoryAccess::new(ValueType::I32, space_of(pointer), align.min(4) as u32);
        env.target.allows_misaligned(env, &access)
    };
    let is_lenient =
        takes_words(&transfer.destination) && (transfer.fills || takes_words(&transfer.source));
    let most = if env.target.copies_bytes_in_loops() { 1 } else { 16 };
    let piece = env.target.copy_type(most, align.clamp(if is_lenient { 4 } else { 1 }, 16) as u32);
    let step = i64::from(piece.bytes());
    let bulk = match length.as_i64() {
        _ if step == 1 => length.clone(),
        Some(bytes) => Value::int(builder.type_of(&length), bytes & -step),
        None => builder.binary_with(BinaryOp::And, &length, -step),
    };
    repeat(builder, &zero, &bulk, step, |builder, offset| copy(builder, &transfer, offset, piece));
    repeat(builder, &bulk, &length, 1, |builder, offset| {
        copy(builder, &transfer, offset, ValueType::I8)
    });
    Some(zero)
}

/// Runs `body` for each `step`th number from `start` up to `end`, which may be no greater.
fn repeat(
    builder: &mut Builder,
    start: &Value,
    end: &Value,
    step: i64,
    body: impl FnOnce(&mut Builder, &Value),
) {
    if start == end {
        return;
    }
    let (before, again, done) =
        (builder.block(), builder.new_block("copy.loop"), builder.new_block("copy.end"));
    if start.as_u64().zip(end.as_u64()).is_some() {
        builder.jump(again);
    } else {
        let is_empty = builder.compare(IntPredicate::Eq, end, start);
        builder.branch(&is_empty, done, again);
    }
    builder.continue_in(again);
    let phi = builder.phi(builder.type_of(start));
    body(builder, &Value::Inst(phi));
    let next = builder.binary_with(BinaryOp::Add, &Value::Inst(phi), step);
    let goes_on = builder.compare(IntPredicate::Ult, &next, end);
    builder.function.set_incoming(phi, [(start.clone(), before), (next, again)]);
    builder.branch(&goes_on, again, done);
    builder.continue_in(done);
}

/// Moves one `piece`, at an offset that is a multiple of its size.
fn copy(builder: &mut Builder, transfer: &Transfer, offset: &Value, piece: ValueType) {
    let access = |align| Access {
        volatile: transfer.volatile,
        ..Access::aligned(align_at(align, piece.bytes().into()))
    };
    let lane = Type::Int(piece.element_bits());
    let ty = if piece.is_vector() { Type::vector(piece.lanes(), lane) } else { lane };
    let value = if transfer.fills {
        let lane = builder.repeat_byte(&transfer.source, piece.element_bits());
        let insert = |vector, index: u32| {
            builder.emit(
                Op::InsertElement,
                ty.clone(),
                [vector, lane.clone(), Value::int(Type::I32, index.into())],
            )
        };
        if piece.is_vector() {
            (0..piece.lanes()).fold(Constant::poison(ty.clone()).into(), insert)
        } else {
            lane
        }
    } else {
        let address = builder.offset(&transfer.source, offset.clone());
        builder.load(ty, &address, access(transfer.source_align))
    };
    let address = builder.offset(&transfer.destination, offset.clone());
    builder.store(&value, &address, access(transfer.destination_align));
}
