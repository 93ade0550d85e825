//! Memory is best moved in whole words, whatever they hold.

use crate::codegen::{Context, Rewrite, refuse, require};
use crate::dag::{Extension, MemoryAccess, Node, Opcode::*, Rule, ValueType};
use crate::targets::gcn::lower::{allows_misaligned, require_uniform_load};
use crate::targets::gcn::nodes::{BUFFER_LOAD, BUFFER_LOAD_SIGNED};
use crate::targets::gcn::space;
use crate::targets::gcn::values::{I16, I32, join, require_pattern, words_type};

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "load-as-words",
            "No register has this type. Loaded as words, it is taken apart in registers, not \
             loaded piece by piece.",
        )
        .formula("(load v4i8 p) -> (bitcast (load i32 p))")
        .llvm("AMDGPUTargetLowering::performLoadCombine"),
        on: &[Load],
        apply: |cx, node| {
            let access = as_words(cx, node, node.ty())?;
            let loaded = cx.load(access.ty, node[0], node[1], access);
            let results = [cx.bitcast(loaded, node.ty()), cx.chain_of(loaded)];
            Some(cx.merge(&results))
        },
    },
    Rewrite {
        rule: Rule::new(
            "store-as-words",
            "No register has this type. It is put together in registers and stored as words, not \
             piece by piece.",
        )
        .formula("(store v4i8 x, p) -> (store (bitcast i32 x), p)")
        .llvm("AMDGPUTargetLowering::performStoreCombine"),
        on: &[Store],
        apply: |cx, node| {
            let access = as_words(cx, node, node[1].ty)?;
            let value = cx.bitcast(node[1], access.ty);
            Some(cx.store(node[0], value, node[2], access))
        },
    },
    Rewrite {
        rule: Rule::new(
            "widen-to-scalar-load",
            "The scalar unit loads only whole words. This one is aligned and constant, so reading \
             all of it is safe.",
        )
        .formula("(load i8 p) -> (and (load i32 p), 255)")
        .llvm("SITargetLowering::widenLoad"),
        on: &[Load],
        apply: |cx, node| {
            let access = node.require_simple()?;
            let is_narrow = access.ty.is_scalar_integer() && access.ty.bits() < 32;
            require!(is_narrow, "{} [is|is not] an integer of less than a word", access.ty)?;
            cx.require_types_legalized()?;
            node.require_space(space::CONSTANT)?;
            node.require_align(4)?;
            require_uniform_load(node)?;
            let loaded = cx.load(I32, node[0], node[1], access.part(0, I32));
            let value = match access.extension {
                Extension::Sign => cx.sext_in_reg(loaded, access.ty.bits()),
                _ => cx.zext_in_reg(loaded, access.ty.bits()),
            };
            let extension =
                if access.extension == Extension::Sign { SignExtend } else { ZeroExtend };
            let results = [cx.resize(extension, value, node.ty()), cx.chain_of(loaded)];
            Some(cx.merge(&results))
        },
    },
    Rewrite {
        rule: Rule::new(
            "load-padded",
            "The alignment keeps the missing lanes on the same page, so one load of whole words \
             is safe.",
        )
        .formula("(load v3i16 p) -> the first three lanes of (load v4i16 p)")
        .llvm("DAGTypeLegalizer::GenWidenVectorLoads"),
        on: &[Load],
        apply: |cx, node| {
            let (ty, bytes) = (node.ty(), node.ty().bytes().next_power_of_two());
            let has_short_lanes = ty.is_vector() && matches!(ty.element_bits(), 8 | 16);
            require!(has_short_lanes, "{} [is|is not] a vector of bytes or halves", ty)?;
            require!(
                bytes != ty.bytes() && bytes <= 16,
                "{} [falls|does not fall] short of 4, 8 or 16 bytes",
                ty
            )?;
            node.require_whole(ty)?;
            let access = node.require_simple()?;
            node.require_align(bytes)?;
            let words = words_type(bytes / 4);
            let loaded = cx.load(words, node[0], node[1], access.part(0, words));
            let padded = cx.bitcast(loaded, ty.vector(8 * bytes / ty.element_bits()));
            let lanes = cx.lanes(padded);
            let results = [cx.build_vector(ty, &lanes[..ty.lanes() as usize]), cx.chain_of(loaded)];
            Some(cx.merge(&results))
        },
    },
    Rewrite {
        rule: Rule::new(
            "extend-32-bit-address",
            "A 32-bit pointer to constant memory leaves out a high word that the function's \
             attributes give.",
        )
        .formula("(load p) -> (load (build_pair p, high bits))")
        .llvm("AMDGPUDAGToDAGISel::Expand32BitAddress"),
        on: &[Load],
        apply: |cx, node| {
            node.require_space(space::CONSTANT_32BIT)?;
            let access = node.memory()?;
            let high = cx.function.attributes.text("amdgpu-32bit-address-high-bits").unwrap_or("0");
            let high = match high.strip_prefix("0x") {
                Some(digits) => u128::from_str_radix(digits, 16),
                None => high.parse(),
            };
            let high =
                require!(high.ok(), "the attribute with the high bits [is|is not] a number")?;
            let high = cx.constant(high, I32);
            let access = MemoryAccess { address_space: space::CONSTANT, ..access.clone() };
            let address = join(cx, node[1], high);
            Some(cx.load(node.ty(), node[0], address, access))
        },
    },
    Rewrite {
        rule: Rule::new(
            "load-flag-as-word",
            "A condition is made from a whole register, so its byte is loaded into one.",
        )
        .formula("(load i1 p) -> (truncate (extload i32 of i8 p))")
        .llvm("SITargetLowering::LowerLOAD"),
        on: &[Load],
        apply: |cx, node| {
            cx.require_type(node.value(), ValueType::I1)?;
            let is_extended = cx.users(node.value()).any(|user| user.opcode.is_extension());
            require!(!is_extended, "{} [is not|is] about to be extended by the load itself", node)?;
            let loaded = cx.load(I32, node[0], node[1], node.memory()?.part(0, ValueType::I8));
            let results = [cx.node(Truncate, node.ty(), &[loaded]), cx.chain_of(loaded)];
            Some(cx.merge(&results))
        },
    },
    Rewrite {
        rule: Rule::new(
            "extend-sign-in-buffer-load",
            "A buffer load of a byte or a half can extend its sign itself.",
        )
        .formula("(sign_extend_inreg (BUFFER_LOAD d, x)) -> (BUFFER_LOAD_SIGNED d, x)")
        .llvm("SITargetLowering::performSignExtendInRegCombine"),
        on: &[SignExtendInReg],
        apply: |cx, node| {
            cx.require_sole::<0>(node[0], BUFFER_LOAD)?;
            require_pattern(cx, BUFFER_LOAD_SIGNED)?;
            let load = cx[node[0]].clone();
            let access = load.memory()?.clone();
            require!(
                cx.as_type(node[1]) == Some(access.ty),
                "the field [is|is not] all that {} reads",
                load
            )?;
            let signed = cx.memory_node(BUFFER_LOAD_SIGNED, &load.types, &load.operands, access);
            let chain = cx.chain_of(signed);
            cx.also_replace(load.result(1), chain);
            Some(signed)
        },
    },
];

fn as_words(cx: &Context, node: &Node, ty: ValueType) -> Option<MemoryAccess> {
    require!(!cx.env.is_type_legal(ty), "[no|a] register holds {}", ty)?;
    node.require_whole(ty)?;
    let access = node.require_simple()?;
    let words = match ty.bits() {
        16 => I16,
        bits if bits.is_multiple_of(32) => words_type(bits / 32),
        _ => return refuse!("{} does not fill whole words", ty),
    };
    cx.require_legal_type(words)?;
    if !allows_misaligned(&cx.env, access) {
        node.require_align(ty.bytes().min(4))?;
    }
    Some(access.part(0, words))
}

/// A load of less than a word costs as much as one of a word, and the scalar unit has none.
pub fn would_load_less_than_a_word(cx: &Context, node: &Node) -> bool {
    let source = cx.as_shift(node[0], Srl).map_or(node[0], |(source, _)| source);
    let Some(loaded) = cx[source].memory().map(|access| access.ty.bits()) else { return false };
    let kept = match node.opcode {
        And => cx.as_uint(node[1]).map(u128::count_ones),
        SignExtendInReg => cx.as_type(node[1]).map(ValueType::bits),
        Srl => cx.as_uint(node[1]).map(|amount| loaded.saturating_sub(amount as u32)),
        ExtractVectorElt => Some(source.ty.element_bits()),
        _ => Some(node.ty().bits()),
    };
    loaded >= 32 && kept.is_some_and(|kept| kept < 32)
}
