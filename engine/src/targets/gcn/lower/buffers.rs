//! The buffer intrinsics, brought to two nodes on whole words.

use crate::codegen::{Context, Rewrite};
use crate::dag::{AccessFlags, MemoryAccess, Node, Opcode, Opcode::*, Rule, Value, ValueType};
use crate::patterns::contract::gcn::Query;
use crate::targets::gcn::nodes::{BUFFER_LOAD, BUFFER_STORE, amdgcn};
use crate::targets::gcn::space;
use crate::targets::gcn::values::{I32, from_words, halves, immediate, word, words_type};

const LARGEST_OFFSET: i128 = 4095;
/// A bit of the last argument. Its lowest are the cache policy.
const VOLATILE: u128 = 1 << 31;

/// Each update, as its node and in the four spellings of its intrinsic.
macro_rules! updates {
    ($($name:literal)*) => {
        const UPDATE_NODES: &[Opcode] =
            &[$(Opcode::Target(concat!("AMDGPUISD::BUFFER_ATOMIC_", $name))),*];
        const UPDATES: &[Opcode] = &[$(
            Opcode::Intrinsic(concat!("llvm.amdgcn.raw.buffer.atomic.", $name)),
            Opcode::Intrinsic(concat!("llvm.amdgcn.raw.ptr.buffer.atomic.", $name)),
            Opcode::Intrinsic(concat!("llvm.amdgcn.struct.buffer.atomic.", $name)),
            Opcode::Intrinsic(concat!("llvm.amdgcn.struct.ptr.buffer.atomic.", $name)),
        )*];
    };
}
updates!("add" "sub" "smin" "umin" "smax" "umax" "and" "or" "xor" "inc" "dec" "swap" "fadd");

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "buffer-load",
            "Every kind of buffer load becomes one node on whole words, with the constant part of \
             its offset set apart.",
        )
        .formula(
            "(raw.buffer.load r, offset) -> (BUFFER_LOAD r, index, variable offset, constant \
             offset)",
        )
        .llvm("SITargetLowering::lowerIntrinsicLoad"),
        on: &[
            amdgcn!("raw.buffer.load"),
            amdgcn!("raw.ptr.buffer.load"),
            amdgcn!("struct.buffer.load"),
            amdgcn!("struct.ptr.buffer.load"),
        ],
        apply: |cx, node| {
            let address = address(cx, &node.operands[1..]);
            let loaded = load(cx, node, node[0], &address)?;
            Some(cx.merge(&loaded))
        },
    },
    Rewrite {
        rule: Rule::new(
            "constant-buffer-load",
            "A load from a buffer that never changes needs no place in the chain.",
        )
        .formula("(s.buffer.load r, offset) -> (BUFFER_LOAD r, offset), outside the chain")
        .llvm("SITargetLowering::lowerSBuffer"),
        on: &[amdgcn!("s.buffer.load")],
        apply: |cx, node| {
            let operands = [node[0], node[1], word(cx, 0), immediate(cx, 0)];
            let (entry, address) = (cx.entry(), address(cx, &operands));
            Some(load(cx, node, entry, &address)?[0])
        },
    },
    Rewrite {
        rule: Rule::new(
            "buffer-store",
            "Every kind of buffer store becomes one node on whole words, with the constant part \
             of its offset set apart.",
        )
        .formula(
            "(raw.buffer.store x, r, offset) -> (BUFFER_STORE x, r, index, variable offset, \
             constant offset)",
        )
        .llvm("SITargetLowering::LowerINTRINSIC_VOID"),
        on: &[
            amdgcn!("raw.buffer.store"),
            amdgcn!("raw.ptr.buffer.store"),
            amdgcn!("struct.buffer.store"),
            amdgcn!("struct.ptr.buffer.store"),
        ],
        apply: |cx, node| {
            let (ty, access) = shape(cx, node, node[1].ty)?;
            let bits = cx.bitcast(node[1], access.ty);
            let data = cx.node(AnyExtend, ty, &[bits]);
            let operands = [&[node[0], data], &address(cx, &node.operands[2..])[..]].concat();
            Some(cx.memory_node(BUFFER_STORE, &node.types, &operands, access))
        },
    },
    Rewrite {
        rule: Rule::new(
            "buffer-update",
            "Every spelling of an atomic update becomes one node, with the constant part of its \
             offset set apart.",
        )
        .formula(
            "(raw.buffer.atomic.add x, r, offset) -> (BUFFER_ATOMIC_ADD x, r, index, variable \
             offset, constant offset)",
        )
        .llvm("SITargetLowering::lowerRawBufferAtomicIntrin"),
        on: UPDATES,
        apply: |cx, node| {
            let opcode = UPDATE_NODES[UPDATES.iter().position(|&it| it == node.opcode)? / 4];
            let operands = [&node.operands[..2], &address(cx, &node.operands[2..])[..]].concat();
            let access = MemoryAccess::new(node.ty(), space::GLOBAL, 1);
            Some(cx.memory_node(opcode, &node.types, &operands, access))
        },
    },
    Rewrite {
        rule: Rule::new(
            "make-descriptor",
            "A descriptor is a 48-bit address, a stride, a size and a word of flags.",
        )
        .formula(
            "(make.buffer.rsrc p, stride, size, flags) -> (BUILD_VECTOR low p, high p with the \
             stride, size, flags)",
        )
        .llvm("SITargetLowering::lowerPointerAsRsrcIntrin"),
        on: &[amdgcn!("make.buffer.rsrc")],
        apply: make_descriptor,
    },
];

/// The type in registers, and the access.
fn shape(cx: &mut Context, call: &Node, ty: ValueType) -> Option<(ValueType, MemoryAccess)> {
    let (in_registers, in_memory) = match ty.bits() {
        8 | 16 => (I32, ValueType::int(ty.bits())),
        32 | 64 | 96 | 128 => (words_type(ty.bits() / 32), words_type(ty.bits() / 32)),
        _ => return cx.fail(format!("no buffer instruction moves a {ty}")),
    };
    let mut access = MemoryAccess::new(in_memory, space::GLOBAL, 1);
    let policy = cx.as_uint(*call.operands.last()?).unwrap_or(0);
    access.flags.set(AccessFlags::VOLATILE, policy & VOLATILE != 0);
    Some((in_registers, access))
}

fn load(cx: &mut Context, call: &Node, chain: Value, address: &[Value]) -> Option<[Value; 2]> {
    let ty = call.ty();
    let (in_registers, access) = shape(cx, call, ty)?;
    let (in_memory, operands) = (access.ty, [&[chain], address].concat());
    let loaded = cx.memory_node(BUFFER_LOAD, &[in_registers, ValueType::CHAIN], &operands, access);
    let bits = cx.node(Truncate, in_memory, &[loaded]);
    Some([cx.bitcast(bits, ty), cx.chain_of(loaded)])
}

/// From an intrinsic's descriptor, index if it has one, two offsets and policy.
fn address(cx: &mut Context, arguments: &[Value]) -> [Value; 6] {
    let &[.., lane_offset, wave_offset, policy] = arguments else {
        unreachable!("the table gives these")
    };
    let index = if arguments.len() == 5 { arguments[1] } else { cx.undef(I32) };
    let (base, constant) = match cx.as_int(lane_offset) {
        Some(constant) => (word(cx, 0), constant),
        None => cx.as_base_offset(lane_offset).unwrap_or((lane_offset, 0)),
    };
    let folded = if constant < 0 { 0 } else { constant & LARGEST_OFFSET };
    let (lane_offset, policy) =
        (cx.binary_imm(Opcode::Add, base, constant - folded), cx.as_uint(policy).unwrap_or(0));
    let [offset, policy] =
        [folded as i64, (policy & cx.env.query(Query::getCachePolicyBits) as u128) as i64]
            .map(|value| immediate(cx, value));
    [cx.bitcast(arguments[0], I32.vector(4)), index, lane_offset, wave_offset, offset, policy]
}

fn make_descriptor(cx: &mut Context, node: &Node) -> Option<Value> {
    if cx.env.has(Query::hasGFX1250Insts) || node.ty().bits() != 128 {
        return cx.fail("this kind of buffer descriptor is not supported");
    }
    let ([low, high], stride) = (halves(cx, node[0]), cx.node(ZeroExtend, I32, &[node[1]]));
    let (high, stride) = (cx.mask(high, 0xffff), cx.shl(stride, 16));
    let words = [low, cx.binary(Or, high, stride), cx.zext_or_trunc(node[2], I32), node[3]];
    Some(from_words(cx, &words, node.ty()))
}
