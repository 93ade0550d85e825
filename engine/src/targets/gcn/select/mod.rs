//! What is selected in Rust, as it is in C++ in LLVM: operations whose instructions depend on more
//! than a pattern can say, and those that only rename registers.

mod addressing;
mod bitop3;
mod images;
mod immediate_modifiers;
mod machine_state;
mod matrix;
mod modifiers;
mod stack;

use super::nodes::{BFE_I32, BFE_U32};
use super::values::{I1, I16, I32, I64, halves, immediate, join, word};
use crate::codegen::select::Selector;
use crate::codegen::{Context, Rewrite, RuleGroups, require};
use crate::dag::{Flags, Node, Opcode::*, Payload, Rule, SubRegister, Value};
use crate::patterns::contract::gcn::Role;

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
    Selector::new("SelectVOP3NoMods", modifiers::bare),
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

pub const RULES: RuleGroups = &[machine_state::RULES, stack::RULES, images::RULES, OTHERS];

const OTHERS: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new("bitcast-is-free", "Registers have no types, so the same bits serve.")
            .formula("(bitcast x) -> (COPY_TO_REGCLASS x)")
            .llvm("the BitConvert patterns of SIInstructions.td"),
        on: &[Bitcast],
        apply: |cx, node| Some(cx.multi(CopyToRegClass, &node.types, &[node[0]])),
    },
    Rewrite {
        rule: Rule::new(
            "frame-address",
            "A stack object's address is a constant once the frame is laid out.",
        )
        .formula("FrameIndex -> a move of the object's offset")
        .llvm("the frameindex pattern of SIInstructions.td"),
        on: &[FrameIndex],
        apply: |cx, node| {
            let object = cx.leaf(TargetFrameIndex, I32, node.payload.clone());
            Some(cx.instruction(Role::S_MOV_B32, &[I32], &[object]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "lane-is-subregister",
            "A 32-bit lane is one of the registers of the tuple.",
        )
        .formula("(extract_vector_elt v, 1) -> (EXTRACT_SUBREG v, sub1)")
        .llvm("the Extract_Element patterns of SIInstructions.td"),
        on: &[ExtractVectorElt],
        apply: |cx, node| {
            let (vector, index) = cx.require_lane(node.value())?;
            let part = Payload::SubRegister(register_at(index));
            Some(cx.create(ExtractSubreg, &node.types, &[vector], part, Flags::empty()))
        },
    },
    Rewrite {
        rule: Rule::new(
            "vector-is-tuple",
            "A vector of 32-bit lanes is its lanes in neighbouring registers.",
        )
        .formula("(BUILD_VECTOR x, y) -> (REG_SEQUENCE x, sub0, y, sub1)")
        .llvm("AMDGPUDAGToDAGISel::SelectBuildVector"),
        on: &[BuildVector],
        apply: |cx, node| {
            require!(node.ty().element_bits() == 32, "the lanes [have|do not have] 32 bits")?;
            cx.require_legal_type(node.ty())?;
            let class = cx.class_for(node.ty(), node.divergent).ok()?;
            let tuple = Payload::Tuple(class, (0..node.ty().lanes()).map(register_at).collect());
            Some(cx.create(RegSequence, &node.types, &node.operands, tuple, Flags::empty()))
        },
    },
    Rewrite {
        rule: Rule::new("pair-is-constant", "Two 16-bit constants are one 32-bit constant.")
            .formula("(BUILD_VECTOR c, d) -> a move of d << 16 + c")
            .llvm("AMDGPUDAGToDAGISel::packConstantV2I16"),
        on: &[BuildVector],
        apply: |cx, node| {
            let half = |index: usize| cx[node[index]].bits().unwrap_or(0) & 0xffff;
            cx.require_constant(node.value())?;
            let bits = half(1) << 16 | half(0);
            let bits = cx.target_constant(bits as i128, I32);
            Some(cx.instruction(Role::S_MOV_B32, &node.types, &[bits]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "constant-bit-field",
            "A shift and a mask, or two shifts, by constants pick one bit field.",
        )
        .formula(
            "(and (srl x, n), mask) -> (BFE_U32 x, n, width); (sra (shl x, m), n) -> \
             (BFE_I32 x, n - m, 32 - n)",
        )
        .llvm("AMDGPUDAGToDAGISel::SelectS_BFE"),
        on: &[And, Srl, Sra, SignExtendInReg],
        apply: constant_bit_field,
    },
    Rewrite {
        rule: Rule::new(
            "scalar-bit-field",
            "The scalar instruction takes the offset and the width in one operand, which is \
             worth it if both are constants.",
        )
        .formula(
            "(BFE_U32 x, n, width) -> (S_BFE_U32 x, width << 16 + n); (BFE_I32 x, n, width) \
             -> (S_BFE_I32 likewise)",
        )
        .llvm("AMDGPUDAGToDAGISel::getBFE32"),
        on: &[BFE_U32, BFE_I32],
        apply: |cx, node| {
            let [offset, width] = [cx.require_uint(node[1])? & 31, cx.require_uint(node[2])? & 31];
            cx.require_uniform(node.value())?;
            let field = word(cx, (width << 16 | offset) as i64);
            Some(cx.instruction(
                if node.opcode == BFE_U32 { Role::S_BFE_U32 } else { Role::S_BFE_I32 },
                &[I32],
                &[node[0], field],
            ))
        },
    },
];

pub const FALLBACKS: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "pack-as-integers",
            "Packing only moves bits, so the integer patterns serve floats too.",
        )
        .formula("(BUILD_VECTOR f16 x, y) -> (BUILD_VECTOR i16 x, y)")
        .llvm("the build_vector patterns of SIInstructions.td"),
        on: &[BuildVector],
        apply: pack_as_integers,
    },
    Rewrite {
        rule: Rule::new(
            "add-with-carry",
            "The adders are 32 bits wide, so the low halves' carry goes into the high ones.",
        )
        .formula(
            "(add i64 x, y) -> (uaddo low x, low y), (uaddo_carry high x, high y, carry); \
             (sub i64 x, y) -> (usubo …), (usubo_carry …)",
        )
        .llvm("AMDGPUDAGToDAGISel::SelectADD_SUB_I64"),
        on: &[Add, Sub],
        apply: add_with_carry,
    },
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
    let is_pair = !node.ty().is_integer() && node.ty().bits() == 32;
    require!(is_pair, "{} [is|is not] a pair of 16-bit floats", node)?;
    let is_blank = |&lane: &Value| cx.is_undef(lane) || cx[lane].bits() == Some(0);
    // Only for integers does LLVM look for lanes that are the high halves of registers.
    if !node.divergent && !node.operands.iter().any(is_blank) {
        return Some(cx.instruction(Role::S_PACK_LL_B32_B16, &node.types, &node.operands));
    }
    let lanes = [node[0], node[1]].map(|lane| cx.bitcast(lane, I16));
    let packed = cx.create(BuildVector, &[I16.vector(2)], &lanes, Payload::None, Flags::empty());
    Some(cx.multi(CopyToRegClass, &node.types, &[packed]))
}

fn add_with_carry(cx: &mut Context, node: &Node) -> Option<Value> {
    cx.require_type(node.value(), I64)?;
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
    cx.require_type(node.value(), I32)?;
    let width_of = |mask: u128| {
        require!(
            mask != 0 && mask & (mask + 1) == 0,
            "the mask [keeps|does not keep] one run of low bits"
        )?;
        Some(mask.count_ones())
    };
    let outer = || cx.require_shift(node.value(), node.opcode).map(|(_, amount)| amount);
    let (x, offset, width) = match node.opcode {
        And => {
            let (x, offset) = cx.require_shift(node[0], Srl)?;
            (x, offset, width_of(cx.require_uint(node[1])?)?)
        }
        SignExtendInReg => {
            let (x, offset) = cx.require_shift(node[0], Srl)?;
            let width = cx.as_type(node[1])?.bits();
            require!(offset + width <= 32, "the field [ends within|reaches past] the word")?;
            (x, offset, width)
        }
        Srl if cx.opcode(node[0]) == And => {
            let ((x, mask), offset) = (cx.require_op_imm(node[0], And)?, outer()?);
            (x, offset, width_of(mask >> offset)?)
        }
        _ => {
            let ((x, raised), lowered) = (cx.require_shift(node[0], Shl)?, outer()?);
            require!(
                lowered >= raised,
                "the shift right is [at least as long as|shorter than] the shift left"
            )?;
            (x, lowered - raised, 32 - lowered)
        }
    };
    require!(width < 32, "the field is [less than|all of] the word")?;
    let opcode = if matches!(node.opcode, Sra | SignExtendInReg) { BFE_I32 } else { BFE_U32 };
    let [offset, width] = [offset, width].map(|bits| word(cx, bits.into()));
    Some(cx.node(opcode, I32, &[x, offset, width]))
}
