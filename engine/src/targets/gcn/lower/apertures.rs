//! The LDS and the stack as windows, or *apertures*, in the flat address space.

use super::addresses::load_constant;
use crate::codegen::{Context, Rewrite, refuse};
use crate::dag::{CondCode, Flags, Node, Opcode::*, Payload, Rule, Value};
use crate::patterns::contract::gcn::{Query, Reg, Role};
use crate::targets::gcn::convention::{Runtime, numbers, read_input};
use crate::targets::gcn::inputs::Input;
use crate::targets::gcn::nodes::amdgcn;
use crate::targets::gcn::space;
use crate::targets::gcn::values::{I32, I64, generation, halves, join, word};

/// Where gfx8 finds the high words of the LDS's window and of the stack's.
const IN_HIDDEN_ARGUMENTS: [u32; 2] = [196, 192];
const IN_QUEUE: [u32; 2] = [64, 68];

/// Where each lane's stack has flat addresses of its own, the lane's number starts at this bit of
/// their high word, and the bits from the second on are those of the window.
const LANE_SHIFT: u32 = 20;
const WINDOW_SHIFT: u32 = 26;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "cast-without-null",
            "A pointer that is not null needs no test on its way into or out of a window.",
        )
        .formula("(addrspacecast.nonnull p) -> (BUILD_VECTOR p, aperture)")
        .llvm("SITargetLowering::lowerADDRSPACECAST"),
        on: &[amdgcn!("addrspacecast.nonnull")],
        apply: |cx, node| {
            let call = &cx.function[cx.current_origin()?];
            let spaces =
                [cx.function.type_of(&call.operands[0]), &call.ty].map(|ty| ty.address_space());
            match spaces {
                [Some(from @ (space::LOCAL | space::PRIVATE)), Some(space::FLAT)] => {
                    into_window(cx, node[0], from)
                }
                [Some(space::FLAT), Some(to @ (space::LOCAL | space::PRIVATE))] => {
                    out_of_window(cx, node[0], to)
                }
                _ => refuse!("the cast is neither into nor out of a window"),
            }
        },
    },
    Rewrite {
        rule: Rule::new(
            "cast-address-space",
            "The LDS and the stack are windows in the flat address space, so a cast adds or drops \
             the window's start. Their null pointer is -1.",
        )
        .formula("(addrspacecast p) -> (select p is null, null, p with or without its aperture)")
        .llvm("SITargetLowering::lowerADDRSPACECAST"),
        on: &[AddrSpaceCast],
        apply: cast,
    },
    Rewrite {
        rule: Rule::new(
            "compare-with-aperture",
            "A flat pointer is in the LDS or the stack if its high word is that of the window.",
        )
        .formula("(is.shared p) -> (seteq high p, aperture)")
        .llvm("SITargetLowering::LowerINTRINSIC_WO_CHAIN"),
        on: &[amdgcn!("is.shared"), amdgcn!("is.private")],
        apply: |cx, node| {
            let window =
                if node.opcode == amdgcn!("is.shared") { space::LOCAL } else { space::PRIVATE };
            let [_, high] = halves(cx, node[0]);
            if !has_address_for_each_lane(cx, window) {
                let base = aperture(cx, window)?;
                return Some(cx.setcc(high, base, CondCode::Eq));
            }
            let start = read_base(cx, Reg::SRC_FLAT_SCRATCH_BASE);
            let [_, base] = halves(cx, start);
            let difference = cx.binary(Xor, high, base);
            Some(cx.setcc_imm(difference, 1 << WINDOW_SHIFT, CondCode::Ult))
        },
    },
];

fn has_address_for_each_lane(cx: &Context, window: u32) -> bool {
    window == space::PRIVATE && cx.env.has(Query::hasGloballyAddressableScratch)
}

/// These registers give their high word only when they are read whole.
fn read_base(cx: &mut Context, name: Reg) -> Value {
    let register = cx.env.register(name);
    let register = cx.register(register, I64);
    cx.instruction(Role::S_MOV_B64, &[I64], &[register])
}

/// The high word of the flat addresses that lead to the LDS or to the stack.
fn aperture(cx: &mut Context, window: u32) -> Option<Value> {
    let is_stack = window == space::PRIVATE;
    if generation(cx) >= 9 {
        let base =
            read_base(cx, if is_stack { Reg::SRC_PRIVATE_BASE } else { Reg::SRC_SHARED_BASE });
        return Some(halves(cx, base)[1]);
    }
    let (input, offsets, waiver) = match Runtime::of(&cx.env).hides_queue_in_arguments() {
        true => (Input::ImplicitArgumentPointer, IN_HIDDEN_ARGUMENTS, "hidden kernel arguments"),
        false => (Input::QueuePointer, IN_QUEUE, "queue"),
    };
    let Some(table) = read_input(cx, input) else {
        return cx
            .fail(format!("on gfx8 this needs the {waiver}, which the function does not get"));
    };
    let address = cx.offset(table, offsets[usize::from(is_stack)]);
    Some(load_constant(cx, address, I32))
}

fn into_window(cx: &mut Context, pointer: Value, window: u32) -> Option<Value> {
    if !has_address_for_each_lane(cx, window) {
        let base = aperture(cx, window)?;
        return Some(join(cx, pointer, base));
    }
    let all_lanes_from_zero = [word(cx, -1), word(cx, 0)];
    let lane = cx.node_with(amdgcn!("mbcnt.lo"), I32, &all_lanes_from_zero, Flags::DIVERGENT);
    let high = cx.shl(lane, LANE_SHIFT);
    let (offset, start) = (join(cx, pointer, high), read_base(cx, Reg::SRC_FLAT_SCRATCH_BASE));
    Some(cx.binary(Add, offset, start))
}

fn out_of_window(cx: &mut Context, pointer: Value, window: u32) -> Option<Value> {
    let low = cx.node(Truncate, I32, &[pointer]);
    if !has_address_for_each_lane(cx, window) {
        return Some(low);
    }
    let start = read_base(cx, Reg::SRC_FLAT_SCRATCH_BASE);
    let [start, _] = halves(cx, start);
    Some(cx.binary(Sub, low, start))
}

fn cast(cx: &mut Context, node: &Node) -> Option<Value> {
    let (Payload::AddressSpaces { from, to }, pointer) = (node.payload.clone(), node[0]) else {
        return None;
    };
    let (resized, null) = match (from, to) {
        (space::LOCAL | space::PRIVATE, space::FLAT) => {
            let flat = into_window(cx, pointer, from)?;
            let object = cx.as_base_offset(pointer).map_or(pointer, |(object, _)| object);
            if matches!(cx.opcode(object), FrameIndex | GlobalAddress)
                || cx.known_bits(pointer).zero != 0
            {
                return Some(flat);
            }
            (flat, [-1, 0])
        }
        (space::FLAT, space::LOCAL | space::PRIVATE) => (out_of_window(cx, pointer, to)?, [0, -1]),
        (space::CONSTANT_32BIT, _) if node.ty() == I64 => {
            let high = numbers(&cx.function.attributes, "amdgpu-32bit-address-high-bits");
            let high = word(cx, high.first().map_or(0, |&high| high.into()));
            return Some(join(cx, pointer, high));
        }
        (_, space::CONSTANT_32BIT) => return Some(cx.zext_or_trunc(pointer, node.ty())),
        _ if pointer.ty == I64 && node.ty() == I64 => return Some(pointer),
        // The two spaces share no location.
        _ => return Some(cx.undef(node.ty())),
    };
    let (is_valid, null) =
        (cx.setcc_imm(pointer, null[0], CondCode::Ne), cx.int(null[1], node.ty()));
    Some(cx.select(is_valid, resized, null))
}
