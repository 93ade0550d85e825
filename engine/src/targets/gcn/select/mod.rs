//! What is selected in Rust, as it is in C++ in LLVM: operations whose instructions depend on more
//! than a pattern can say, and those that only rename registers.

mod addressing;
mod bitop3;
mod immediate_modifiers;
mod machine_state;
mod matrix;
mod modifiers;
mod stack;

use super::combine::is_canonical;
use super::nodes::{BFE_I32, BFE_U32};
use super::values::{I1, I16, I32, I64, halves, immediate, join, word};
use crate::codegen::select::Selector;
use crate::codegen::{Context, Rewrite, RuleGroups};
use crate::dag::{Flags, Node, Opcode::*, Payload, SubRegister, Value};
use crate::patterns::contract::gcn::{Query, Role};

pub const SELECTORS: &[Selector] = &[
    Selector::new("SelectFlatOffset", addressing::flat),
    Selector::new("SelectGlobalOffset", addressing::global),
    Selector::new("SelectGlobalSAddr", addressing::global_with_scalar_base),
    Selector::new("SelectScratchOffset", addressing::scratch),
    Selector::new("SelectScratchSAddr", addressing::scratch_with_scalar_base),
    Selector::new("SelectMUBUFScratchOffen", addressing::stack_buffer),
    Selector::new("SelectBUFSOffset", addressing::wave_offset),
    Selector::new("SelectSMRDImm", addressing::scalar),
    Selector::new("SelectDS1Addr1Offset", addressing::lds),
    Selector::new("SelectDS64Bit4ByteAligned", addressing::lds_pair::<4>),
    Selector::new("SelectDS128Bit8ByteAligned", addressing::lds_pair::<8>),
    Selector::new("SelectVOP3Mods", modifiers::source),
    Selector::new("SelectVOP3OMod", modifiers::output),
    Selector::new("SelectVOP3PMods", modifiers::packed),
    Selector::new("SelectVOP3PMadMixMods", modifiers::mixed::<false>),
    Selector::new("SelectVOP3PMadMixModsExt", modifiers::mixed::<true>),
    Selector::on_immediate("SelectVOP3PModsNeg", immediate_modifiers::negate_low),
    Selector::on_immediate("SelectVOP3PModsNegs", immediate_modifiers::negate_both),
    Selector::on_immediate("SelectVOP3PModsNegAbs", immediate_modifiers::negate_or_magnitude),
    Selector::new("SelectWMMAModsNeg", matrix::negated),
    Selector::new("SelectWMMAModsNegAbs", matrix::negated_magnitude),
    Selector::new("SelectSplatConstant", matrix::splat_constant),
    Selector::new("SelectSWMMACIndex8", matrix::index::<8>),
    Selector::new("SelectSWMMACIndex16", matrix::index::<16>),
    Selector::new("SelectBITOP3", bitop3::select),
];

pub const RULES: RuleGroups = &[
    machine_state::RULES,
    stack::RULES,
    &[
        Rewrite::new(
            "bitcast-is-free",
            &[Bitcast],
            "Registers have no types, so the same bits serve.",
            |cx, node| Some(cx.multi(CopyToRegClass, &node.types, &[node[0]])),
        ),
        Rewrite::new(
            "frame-address",
            &[FrameIndex],
            "A stack object's address is a constant once the frame is laid out.",
            |cx, node| {
                let object = cx.leaf(TargetFrameIndex, I32, node.payload.clone());
                Some(cx.instruction(Role::S_MOV_B32, &[I32], &[object]))
            },
        ),
        Rewrite::new(
            "lane-is-subregister",
            &[ExtractVectorElt],
            "A 32-bit lane is one of the registers of the tuple.",
            |cx, node| {
                let (vector, index) = cx.as_lane(node.value())?;
                let part = Payload::SubRegister(register_at(index));
                Some(cx.create(ExtractSubreg, &node.types, &[vector], part, Flags::empty()))
            },
        ),
        Rewrite::new(
            "vector-is-tuple",
            &[BuildVector],
            "A vector of 32-bit lanes is its lanes in neighbouring registers.",
            |cx, node| {
                let class = (node.ty().element_bits() == 32)
                    .then(|| cx.class_for(node.ty(), node.divergent))?
                    .ok()?;
                let tuple =
                    Payload::Tuple(class, (0..node.ty().lanes()).map(register_at).collect());
                Some(cx.create(RegSequence, &node.types, &node.operands, tuple, Flags::empty()))
            },
        ),
        Rewrite::new(
            "pair-is-constant",
            &[BuildVector],
            "Two 16-bit constants are one 32-bit constant.",
            |cx, node| {
                let half = |index: usize| cx[node[index]].bits().unwrap_or(0) & 0xffff;
                let bits = cx.is_constant(node.value()).then(|| half(1) << 16 | half(0))?;
                let bits = cx.target_constant(bits as i128, I32);
                Some(cx.instruction(Role::S_MOV_B32, &node.types, &[bits]))
            },
        ),
        Rewrite::new(
            "constant-bit-field",
            &[And, Srl, Sra, SignExtendInReg],
            "A shift and a mask, or two shifts, by constants pick one bit field.",
            constant_bit_field,
        ),
        Rewrite::new(
            "scalar-bit-field",
            &[BFE_U32, BFE_I32],
            "The scalar instruction takes the offset and the width in one operand, which is worth \
         it if both are constants.",
            |cx, node| {
                let [offset, width] = [cx.as_uint(node[1])? & 31, cx.as_uint(node[2])? & 31];
                let field = (!node.divergent).then(|| word(cx, (width << 16 | offset) as i64))?;
                Some(cx.instruction(
                    if node.opcode == BFE_U32 { Role::S_BFE_U32 } else { Role::S_BFE_I32 },
                    &[I32],
                    &[node[0], field],
                ))
            },
        ),
    ],
];

pub const FALLBACKS: &[Rewrite] = &[
    Rewrite::new(
        "pack-as-integers",
        &[BuildVector],
        "Packing only moves bits, so the integer patterns serve floats too.",
        pack_as_integers,
    ),
    Rewrite::new(
        "add-with-carry",
        &[Add, Sub],
        "The adders are 32 bits wide, so the low halves' carry goes into the high ones.",
        add_with_carry,
    ),
];

fn register_at(index: u32) -> SubRegister {
    SubRegister { offset: 32 * index as u16, size: 32 }
}

/// A constant in a VGPR.
fn vector_constant(cx: &mut Context, value: i64) -> Value {
    let value = immediate(cx, value);
    cx.instruction(Role::V_MOV_B32, &[I32], &[value])
}

fn pack_as_integers(cx: &mut Context, node: &Node) -> Option<Value> {
    if node.ty().is_integer() || node.ty().bits() != 32 {
        return None;
    }
    let lanes = [node[0], node[1]].map(|lane| cx.bitcast(lane, I16));
    // Even uniform floats are mostly in VGPRs, where gfx11 packs them by a move.
    let is_moved = cx.env.has(Query::useRealTrue16Insts)
        && node.operands.iter().any(|&lane| !cx.is_constant(lane) && is_canonical(cx, lane));
    let flags = if is_moved { Flags::DIVERGENT } else { Flags::empty() };
    let packed = cx.create(BuildVector, &[I16.vector(2)], &lanes, Payload::None, flags);
    Some(cx.multi(CopyToRegClass, &node.types, &[packed]))
}

fn add_with_carry(cx: &mut Context, node: &Node) -> Option<Value> {
    if node.ty() != I64 {
        return None;
    }
    let (first, second) =
        if node.opcode == Add { (UAddO, UAddOCarry) } else { (USubO, USubOCarry) };
    let [x, y] = [node[0], node[1]].map(|operand| halves(cx, operand));
    // Both halves go to the same unit, even if one alone is uniform.
    let flags = if node.divergent { Flags::DIVERGENT } else { Flags::empty() };
    let low = cx.create(first, &[I32, I1], &[x[0], y[0]], Payload::None, flags);
    let carry = cx.result(low, 1);
    let high = cx.multi(second, &[I32, I1], &[x[1], y[1], carry]);
    Some(join(cx, low, high))
}

fn constant_bit_field(cx: &mut Context, node: &Node) -> Option<Value> {
    let width_of = |mask: u128| (mask != 0 && mask & (mask + 1) == 0).then(|| mask.count_ones());
    let outer = || cx.as_shift(node.value(), node.opcode).map(|(_, amount)| amount);
    let (x, offset, width) = match node.opcode {
        _ if node.ty() != I32 => return None,
        And => {
            let (x, offset) = cx.as_shift(node[0], Srl)?;
            (x, offset, width_of(cx.as_uint(node[1])?)?)
        }
        SignExtendInReg => {
            let (x, offset) = cx.as_shift(node[0], Srl)?;
            let width = cx.as_type(node[1])?.bits();
            (offset + width <= 32).then_some((x, offset, width))?
        }
        Srl if cx.opcode(node[0]) == And => {
            let (x, mask) = cx.as_op_imm(node[0], And)?;
            (x, outer()?, width_of(mask >> outer()?)?)
        }
        _ => {
            let (x, raised) = cx.as_shift(node[0], Shl)?;
            (x, outer()?.checked_sub(raised)?, 32 - outer()?)
        }
    };
    let opcode = if matches!(node.opcode, Sra | SignExtendInReg) { BFE_I32 } else { BFE_U32 };
    let [offset, width] =
        (width < 32).then(|| [offset, width].map(|bits| word(cx, bits.into())))?;
    Some(cx.node(opcode, I32, &[x, offset, width]))
}
