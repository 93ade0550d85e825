//! The buffer intrinsics, brought to a few nodes on whole words.

use crate::codegen::{Context, Rewrite, require};
use crate::dag::{AccessFlags, MemoryAccess, Node, Opcode, Opcode::*, Rule, Value, ValueType};
use crate::patterns::Name;
use crate::patterns::contract::gcn::Query;
use crate::targets::gcn::nodes::*;
use crate::targets::gcn::space;
use crate::targets::gcn::values::{
    I16, I32, I64, from_words, halves, immediate, word, words, words_type,
};

const LARGEST_OFFSET: i128 = 4095;
/// A bit of the last argument. Its lowest are the cache policy.
const VOLATILE: u128 = 1 << 31;

/// Each with a descriptor as a vector or as a pointer, and without or with an index.
macro_rules! spellings {
    ($($name:literal)*) => { &[$(
        Opcode::Intrinsic(concat!("llvm.amdgcn.raw.", $name)),
        Opcode::Intrinsic(concat!("llvm.amdgcn.raw.ptr.", $name)),
        Opcode::Intrinsic(concat!("llvm.amdgcn.struct.", $name)),
        Opcode::Intrinsic(concat!("llvm.amdgcn.struct.ptr.", $name)),
    )*] };
}

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "buffer-load",
            "Every kind of buffer load becomes one node on whole words, with the constant part of \
             its offset set apart.",
        )
        .formula(
            "(raw.buffer.load d, (add x, c)) -> (BUFFER_LOAD d, x, c); (raw.buffer.load) -> \
             (BUFFER_LOAD_TFE)",
        )
        .llvm("SITargetLowering::lowerIntrinsicLoad"),
        on: spellings!("buffer.load" "atomic.buffer.load"),
        apply: |cx, node| {
            let address = address(cx, node, &node.operands[1..]);
            let opcode = if has_status(node) { BUFFER_LOAD_TFE } else { BUFFER_LOAD };
            load(cx, node, opcode, &address)
        },
    },
    Rewrite {
        rule: Rule::new(
            "constant-buffer-load",
            "A load from a buffer that never changes needs no place in the chain, and the scalar \
             unit does it if its offset is uniform.",
        )
        .formula(
            "(s.buffer.load d, x) -> (SBUFFER_LOAD d, x); (s.buffer.load d, x) -> (BUFFER_LOAD d, \
             x)",
        )
        .llvm("SITargetLowering::lowerSBuffer"),
        on: &[amdgcn!("s.buffer.load")],
        apply: constant_load,
    },
    Rewrite {
        rule: Rule::new(
            "buffer-store",
            "Every kind of buffer store becomes one node on whole words, with the constant part of \
             its offset set apart.",
        )
        .formula("(raw.buffer.store v, d, (add x, c)) -> (BUFFER_STORE v, d, x, c)")
        .llvm("SITargetLowering::LowerINTRINSIC_VOID"),
        on: spellings!("buffer.store"),
        apply: |cx, node| {
            let (ty, access) = shape(cx, node, node[1].ty)?;
            let bits = cx.bitcast(node[1], access.ty);
            let data = cx.node(AnyExtend, ty, &[bits]);
            let operands = [&[node[0], data], &address(cx, node, &node.operands[2..])[..]].concat();
            Some(cx.memory_node(BUFFER_STORE, &node.types, &operands, access))
        },
    },
    Rewrite {
        rule: Rule::new(
            "formatted-buffer-access",
            "The instruction converts each component between a register, or half of one, and its \
             format in memory.",
        )
        .formula(
            "(raw.buffer.load.format) -> (BUFFER_LOAD_FORMAT), likewise BUFFER_STORE_FORMAT, \
             TBUFFER_LOAD_FORMAT, TBUFFER_STORE_FORMAT",
        )
        .llvm("SITargetLowering::handleD16VData"),
        on: spellings!("buffer.load.format" "buffer.store.format" "tbuffer.load" "tbuffer.store"),
        apply: formatted_access,
    },
    Rewrite {
        rule: Rule::new(
            "buffer-update",
            "Every spelling of an atomic update becomes one node, with the constant part of its \
             offset set apart.",
        )
        .formula("(raw.buffer.atomic.add v, d, (add x, c)) -> (BUFFER_ATOMIC_add v, d, x, c)")
        .llvm("SITargetLowering::lowerRawBufferAtomicIntrin"),
        on: spellings!(
            "buffer.atomic.add" "buffer.atomic.sub" "buffer.atomic.smin" "buffer.atomic.umin"
            "buffer.atomic.smax" "buffer.atomic.umax" "buffer.atomic.and" "buffer.atomic.or"
            "buffer.atomic.xor" "buffer.atomic.inc" "buffer.atomic.dec" "buffer.atomic.swap"
            "buffer.atomic.cmpswap" "buffer.atomic.fadd" "buffer.atomic.fmin" "buffer.atomic.fmax"
        ),
        apply: update,
    },
    Rewrite {
        rule: Rule::new(
            "buffer-load-to-lds",
            "The instruction's offset moves the place in the LDS too, so nothing is folded into \
             it.",
        )
        .formula("(raw.buffer.load.lds d, p, x) -> (BUFFER_LOAD_LDS d, x, p)")
        .llvm("SITargetLowering::LowerINTRINSIC_VOID"),
        on: spellings!("buffer.load.lds" "buffer.load.async.lds"),
        apply: |cx, node| {
            let (index, rest) = split_index(cx, node, &node.operands[4..]);
            let descriptor = cx.bitcast(node[1], I32.vector(4));
            let (policy, [bytes, place]) = (cache_policy(cx, node), lds_block(cx, node)?);
            let operands =
                [node[0], descriptor, index, rest[0], rest[1], rest[2], policy, bytes, place];
            let access = access(cx, node, I32);
            Some(cx.memory_node(BUFFER_LOAD_LDS, &node.types, &operands, access))
        },
    },
    Rewrite {
        rule: Rule::new(
            "global-load-to-lds",
            "Every spelling of a copy from global memory to the LDS becomes one node.",
        )
        .formula("(load.to.lds q, p) -> (GLOBAL_LOAD_LDS q, p)")
        .llvm("SITargetLowering::LowerINTRINSIC_VOID"),
        on: &[
            amdgcn!("load.to.lds"),
            amdgcn!("load.async.to.lds"),
            amdgcn!("global.load.lds"),
            amdgcn!("global.load.async.lds"),
        ],
        apply: |cx, node| {
            cx.require_type(node[1], I64)?;
            let (policy, [bytes, place]) = (cache_policy(cx, node), lds_block(cx, node)?);
            let operands = [node[0], node[1], node[4], policy, bytes, place];
            let access = access(cx, node, I32);
            Some(cx.memory_node(GLOBAL_LOAD_LDS, &node.types, &operands, access))
        },
    },
    Rewrite {
        rule: Rule::new(
            "make-descriptor",
            "A descriptor is an address, a stride, a size and some flags in four words.",
        )
        .formula(
            "(make.buffer.rsrc p, stride, size, flags) -> (BUILD_VECTOR p, (or p, stride), size, \
             flags)",
        )
        .llvm("SITargetLowering::lowerPointerAsRsrcIntrin"),
        on: &[amdgcn!("make.buffer.rsrc")],
        apply: make_descriptor,
    },
];

/// Whether a load has a second result, which says if it worked.
fn has_status(load: &Node) -> bool {
    load.types.len() > 2
}

fn access(cx: &Context, call: &Node, ty: ValueType) -> MemoryAccess {
    let policy = cx.as_uint(call[call.operands.len() - 1]).unwrap_or(0);
    let mut access = MemoryAccess::new(ty, space::GLOBAL, 1);
    access.flags.set(AccessFlags::VOLATILE, policy & VOLATILE != 0);
    access
}

/// The bits of the last argument that this CPU has a place for.
fn cache_policy(cx: &mut Context, call: &Node) -> Value {
    let policy = cx.as_uint(call[call.operands.len() - 1]).unwrap_or(0) as i64;
    let known = cx.env.query(Query::getCachePolicyBits);
    immediate(cx, policy & known)
}

/// The bytes for each lane, and where the first lane's go.
fn lds_block(cx: &mut Context, call: &Node) -> Option<[Value; 2]> {
    let bytes = cx.require_int(call[3])?;
    Some([word(cx, bytes as i64), call[2]])
}

/// The type in registers, and the access.
fn shape(cx: &mut Context, call: &Node, ty: ValueType) -> Option<(ValueType, MemoryAccess)> {
    let (in_registers, in_memory) = match ty.bits() {
        8 | 16 => (I32, ValueType::int(ty.bits())),
        32 | 64 | 96 | 128 => (words_type(ty.bits() / 32), words_type(ty.bits() / 32)),
        _ => return cx.fail(format!("no buffer instruction moves a {ty}")),
    };
    Some((in_registers, access(cx, call, in_memory)))
}

fn load(cx: &mut Context, call: &Node, opcode: Opcode, address: &[Value]) -> Option<Value> {
    let (data_type, access) = shape(cx, call, call.ty())?;
    let (in_memory, count) = (access.ty, data_type.bits() / 32);
    let types = [words_type(count + u32::from(has_status(call))), ValueType::CHAIN];
    let loaded = cx.memory_node(opcode, &types, &[&[call[0]], address].concat(), access);
    let (mut data, mut status) = (loaded, None);
    if has_status(call) {
        let mut all = words(cx, loaded);
        status = all.pop();
        data = from_words(cx, &all, data_type);
    }
    let bits = cx.node(Truncate, in_memory, &[data]);
    let results = [Some(cx.bitcast(bits, call.ty())), status, Some(cx.chain_of(loaded))];
    Some(cx.merge(&results.into_iter().flatten().collect::<Vec<_>>()))
}

fn constant_load(cx: &mut Context, node: &Node) -> Option<Value> {
    let (ty, count) = (node.ty(), node.ty().bits().div_ceil(32));
    let is_scalar = !cx[node[1]].divergent && cx.env.has(Query::hasScalarBufferLoads);
    let is_whole_words = ty.bits().is_multiple_of(32);
    let mut loaded = Vec::new();
    if is_scalar && is_whole_words && count <= 16 {
        // Beyond the buffer's end a load gives zeros, so a word more does no harm.
        let operands = [node[0], node[1], cache_policy(cx, node)];
        let tuple = cx.node(SBUFFER_LOAD, words_type(count.next_power_of_two()), &operands);
        loaded = words(cx, tuple);
    } else {
        for first in (0..count).step_by(4) {
            let piece = if is_whole_words { words_type((count - first).min(4)) } else { ty };
            let (in_registers, access) = shape(cx, node, piece)?;
            let arguments = [node[0], cx.binary_imm(Add, node[1], (4 * first).into()), word(cx, 0)];
            let operands = [&[cx.entry()], &address(cx, node, &arguments)[..]].concat();
            let tuple =
                cx.memory_node(BUFFER_LOAD, &[in_registers, ValueType::CHAIN], &operands, access);
            loaded.extend(words(cx, tuple));
        }
    }
    if is_whole_words {
        return Some(from_words(cx, &loaded[..count as usize], ty));
    }
    let bits = cx.node(Truncate, ValueType::int(ty.bits()), &loaded[..1]);
    Some(cx.bitcast(bits, ty))
}

fn formatted_access(cx: &mut Context, node: &Node) -> Option<Value> {
    let name = node.opcode.name();
    let (is_typed, is_store) = (name.contains("tbuffer"), name.contains("store"));
    let ty = if is_store { node[1].ty } else { node.ty() };
    let is_d16 = ty.element_bits() == 16;
    if ty.lanes() > 4 || !(ty.element_bits() == 32 || (is_d16 && !has_status(node))) {
        return cx.fail(format!("no buffer instruction converts a {ty}"));
    }
    let mut operands = address(cx, node, &node.operands[1 + usize::from(is_store)..]).to_vec();
    if has_status(node) {
        require!(!is_typed, "the format is [the descriptor's|an immediate]")?;
        return load(cx, node, BUFFER_LOAD_FORMAT_TFE, &operands);
    }
    operands.push(word(cx, ty.lanes().into()));
    operands.extend(is_typed.then(|| node[node.operands.len() - 2]));
    let opcode = target_node(&format!(
        "{}BUFFER_{}_FORMAT{}",
        if is_typed { "T" } else { "" },
        if is_store { "STORE" } else { "LOAD" },
        if is_d16 { "_D16" } else { "" }
    ));
    let shares_words = is_d16 && !cx.env.has(Query::hasUnpackedD16VMem);
    let in_registers = words_type(ty.lanes().div_ceil(1 + u32::from(shares_words)));
    let access = access(cx, node, in_registers);
    if is_store {
        let data = pack_components(cx, node[1], in_registers);
        let operands = [&[node[0], data], &operands[..]].concat();
        return Some(cx.memory_node(opcode, &node.types, &operands, access));
    }
    operands.insert(0, node[0]);
    let loaded = cx.memory_node(opcode, &[in_registers, ValueType::CHAIN], &operands, access);
    let results = [unpack_components(cx, loaded, ty), cx.chain_of(loaded)];
    Some(cx.merge(&results))
}

fn pack_components(cx: &mut Context, value: Value, in_registers: ValueType) -> Value {
    if value.ty.bits() == in_registers.bits() {
        return cx.bitcast(value, in_registers);
    }
    let bits = cx.bitcast(value, value.ty.as_integer());
    let halves = if bits.ty.is_vector() { cx.lanes(bits) } else { vec![bits] };
    let per_word = halves.len().div_ceil(in_registers.lanes() as usize);
    let pack = |halves: &[Value]| match *halves {
        [low, high] => {
            let pair = cx.build_vector(I16.vector(2), &[low, high]);
            cx.bitcast(pair, I32)
        }
        _ if per_word == 1 && value.ty.is_vector() => cx.node(ZeroExtend, I32, halves),
        _ => cx.node(AnyExtend, I32, halves),
    };
    let packed: Vec<Value> = halves.chunks(per_word).map(pack).collect();
    from_words(cx, &packed, in_registers)
}

fn unpack_components(cx: &mut Context, loaded: Value, ty: ValueType) -> Value {
    if loaded.ty.bits() == ty.bits() {
        return cx.bitcast(loaded, ty);
    }
    let per_word = ty.lanes().div_ceil(loaded.ty.lanes());
    let mut halves = Vec::new();
    for word in words(cx, loaded) {
        let pair = cx.bitcast(word, ty.element().vector(2));
        halves.extend((0..per_word).map(|index| cx.lane(pair, index)));
    }
    if ty.is_vector() { cx.build_vector(ty, &halves[..ty.lanes() as usize]) } else { halves[0] }
}

fn update(cx: &mut Context, node: &Node) -> Option<Value> {
    let operation = node.opcode.name().rsplit('.').next().unwrap_or_default();
    let (ty, integer) = (node.ty(), ValueType::int(node.ty().bits()));
    // A compare-and-swap takes the new and the expected value in one tuple, and returns in that.
    let (data, rest) = match operation {
        "cmpswap" => (cx.build_vector(ty.vector(2), &[node[1], node[2]]), 3),
        "fadd" | "fmin" | "fmax" => (node[1], 2),
        _ => (cx.bitcast(node[1], integer), 2),
    };
    let operands = [&[node[0], data], &address(cx, node, &node.operands[rest..])[..]].concat();
    let (opcode, access) =
        (target_node(&format!("BUFFER_ATOMIC_{operation}")), access(cx, node, ty));
    let old = cx.memory_node(opcode, &[data.ty, ValueType::CHAIN], &operands, access);
    let value = if operation == "cmpswap" { cx.lane(old, 0) } else { cx.bitcast(old, ty) };
    let results = [value, cx.chain_of(old)];
    Some(cx.merge(&results))
}

fn target_node(name: &str) -> Opcode {
    Opcode::Target(Name::new(&format!("AMDGPUISD::{name}")).as_str())
}

/// The index, which is `undef` for a call that has none, and the arguments after it.
fn split_index<'v>(cx: &mut Context, call: &Node, arguments: &'v [Value]) -> (Value, &'v [Value]) {
    match arguments {
        _ if !call.opcode.name().contains(".struct.") => (cx.undef(I32), arguments),
        [index, rest @ ..] if !cx.is_undef(*index) => (*index, rest),
        _ => (word(cx, 0), &arguments[1..]),
    }
}

/// From an intrinsic's descriptor, index if it has one, and two offsets.
fn address(cx: &mut Context, call: &Node, arguments: &[Value]) -> [Value; 6] {
    let (index, offsets) = split_index(cx, call, &arguments[1..]);
    let (base, constant) = match cx.as_int(offsets[0]) {
        Some(constant) => (word(cx, 0), constant),
        None => cx.as_base_offset(offsets[0]).unwrap_or((offsets[0], 0)),
    };
    let folded = if constant < 0 { 0 } else { constant & LARGEST_OFFSET };
    let lane_offset = cx.binary_imm(Add, base, constant - folded);
    let (offset, policy) = (immediate(cx, folded as i64), cache_policy(cx, call));
    [cx.bitcast(arguments[0], I32.vector(4)), index, lane_offset, offsets[1], offset, policy]
}

fn make_descriptor(cx: &mut Context, node: &Node) -> Option<Value> {
    if node.ty().bits() != 128 || node[0].ty != I64 {
        return cx.fail("this kind of buffer descriptor is not supported");
    }
    let ([low, high], stride) = (halves(cx, node[0]), cx.node(ZeroExtend, I32, &[node[1]]));
    if !cx.env.has(Query::hasGFX1250Insts) {
        let (high, stride) = (cx.mask(high, 0xffff), cx.shl(stride, 16));
        let words = [low, cx.binary(Or, high, stride), cx.zext_or_trunc(node[2], I32), node[3]];
        return Some(from_words(cx, &words, node.ty()));
    }
    // Here the size has 45 bits from bit 57, the stride starts at bit 108, and the flags at 124.
    let size = cx.zext_or_trunc(node[2], I64);
    let (size_low, size_rest) = (cx.zext_or_trunc(size, I32), cx.srl(size, 7));
    let (size_low, [third, size_high]) = (cx.shl(size_low, 25), halves(cx, size_rest));
    let (stride, flags) = (cx.shl(stride, 12), cx.shl(node[3], 28));
    let fields = cx.binary(Or, stride, flags);
    let words = [low, cx.binary(Or, high, size_low), third, cx.binary(Or, size_high, fields)];
    Some(from_words(cx, &words, node.ty()))
}
