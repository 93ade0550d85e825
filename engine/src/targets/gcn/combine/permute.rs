//! Shifts, masks and ors that only move whole bytes, as one `v_perm`.

use crate::codegen::{Context, Rewrite, refuse, require};
use crate::dag::{Extension, Node, Opcode::*, Rule, Value};
use crate::targets::gcn::nodes::PERM;
use crate::targets::gcn::values::{I32, word};

const MAX_DEPTH: u32 = 6;

/// What one byte of a value is.
#[derive(Clone, Copy, PartialEq)]
pub enum Byte {
    Zeros,
    Ones,
    /// A byte of a value of at most 32 bits, by its index.
    Of(Value, u32),
}

pub const RULES: &[Rewrite] = &[Rewrite {
    rule: Rule::new(
        "permute-bytes",
        "Each byte of the result is a byte of one of two words, or a constant, which one \
             instruction can pick.",
    )
    .formula("(or (shl x, 8), (and y, 0xff)) -> (PERM x, y, selector)")
    .llvm("SITargetLowering::performOrCombine"),
    on: &[Or, And],
    apply: permute_bytes,
}];

fn permute_bytes(cx: &mut Context, node: &Node) -> Option<Value> {
    cx.require_type(node.value(), I32)?;
    cx.require_divergent(node.value())?;
    cx.require_operations_legalized()?;
    cx.require_one_use(node[0])?;
    cx.require_one_use(node[1])?;
    let bytes = match [node[0], node[1]].map(|operand| after_one_step(cx, operand)) {
        [Some(left), Some(right)] => merge_steps(node, left, right)?,
        _ if node.opcode == Or => trace_all(cx, node)?,
        _ => return refuse!("the operands do not just move bytes"),
    };
    require!(sources_of(&bytes).len() <= 2, "the bytes come from [at most|more than] two words")?;
    Some(gather(cx, bytes))
}

pub fn sources_of(bytes: &[Byte]) -> Vec<Value> {
    let mut sources = Vec::new();
    for byte in bytes {
        if let Byte::Of(source, _) = byte
            && !sources.contains(source)
        {
            sources.push(*source);
        }
    }
    sources
}

/// A word of these bytes, which come from at most two values.
pub fn gather(cx: &mut Context, bytes: [Byte; 4]) -> Value {
    let sources = sources_of(&bytes);
    let selector = bytes.map(|byte| match byte {
        Byte::Of(source, index) => index as u8 + if source == sources[0] { 4 } else { 0 },
        Byte::Zeros => 0x0c,
        Byte::Ones => 0xff,
    });
    let [high, low] = [sources.first(), sources.last()].map(|source| match source {
        Some(&source) => {
            let bits = cx.as_bits(source);
            cx.node(AnyExtend, I32, &[bits])
        }
        None => word(cx, 0),
    });
    if selector == [4, 5, 6, 7] {
        return high;
    }
    let selector = word(cx, u32::from_le_bytes(selector).into());
    cx.node(PERM, I32, &[high, low, selector])
}

/// The bytes of a mask or a shift by whole bytes, in terms of its operand.
fn after_one_step(cx: &Context, value: Value) -> Option<[Byte; 4]> {
    let opcode = cx.opcode(value);
    let (x, constant) = cx.as_op_imm(value, opcode)?;
    let byte = |index: u32| match (opcode, constant >> (8 * index) & 0xff) {
        (And, 0) => Some(Byte::Zeros),
        (Or, 0xff) => Some(Byte::Ones),
        (And, 0xff) | (Or, 0) => Some(Byte::Of(x, index)),
        (Shl | Srl, _) if constant.is_multiple_of(8) => {
            let steps = constant as i32 / 8;
            let from = index.checked_add_signed(if opcode == Shl { -steps } else { steps });
            Some(from.filter(|&from| from < 4).map_or(Byte::Zeros, |from| Byte::Of(x, from)))
        }
        _ => None,
    };
    Some([byte(0)?, byte(1)?, byte(2)?, byte(3)?])
}

fn merge_steps(node: &Node, left: [Byte; 4], right: [Byte; 4]) -> Option<[Byte; 4]> {
    let places = [left, right].map(|bytes| bytes.map(|byte| matches!(byte, Byte::Of(..))));
    let overlap = (0..4).any(|index| places[0][index] && places[1][index]);
    require!(!overlap, "[no|a] byte comes from both operands")?;
    let are_halves = places.contains(&[true, true, false, false])
        && places.contains(&[false, false, true, true]);
    require!(!are_halves, "it [does more than join|only joins] two halves, as SDWA can")?;
    let neutral = if node.opcode == And { Byte::Ones } else { Byte::Zeros };
    Some([0, 1, 2, 3].map(|index| match (left[index], right[index]) {
        (byte, other) | (other, byte) if other == neutral => byte,
        (Byte::Of(..), constant) | (constant, _) => constant,
    }))
}

fn trace_all(cx: &Context, node: &Node) -> Option<[Byte; 4]> {
    let traced = |index| {
        let byte = trace(cx, node.value(), index, 0).filter(|byte| matches!(byte, Byte::Of(..)));
        require!(byte, "byte {} of {} [is|is not] a byte of another value", index, node)
    };
    let bytes = [traced(0)?, traced(1)?, traced(2)?, traced(3)?];
    let is_half = |pair: &[Byte]| match *pair {
        [Byte::Of(low, 0), Byte::Of(high, 1)] => low == high && is_16_bits(cx, low),
        _ => false,
    };
    require!(
        !bytes.chunks(2).all(is_half),
        "it [does more than pack|only packs] two 16-bit values"
    )?;
    Some(bytes)
}

fn is_16_bits(cx: &Context, value: Value) -> bool {
    value.ty.bits() == 16 || cx[value].memory().is_some_and(|access| access.ty.bits() == 16)
}

/// Where a byte comes from, if only moves and zeros lie between it and a load, a register or a mask.
fn trace(cx: &Context, value: Value, index: u32, depth: u32) -> Option<Byte> {
    let (node, size) = (&cx[value], value.ty.bits() / 8);
    if depth >= MAX_DEPTH || !matches!(size, 2 | 4) || value.ty.is_vector() {
        return None;
    }
    let inner = |operand: usize, index: u32| trace(cx, node[operand], index, depth + 1);
    let steps =
        || cx.as_shift(value, node.opcode).filter(|(_, n)| n.is_multiple_of(8)).map(|(_, n)| n / 8);
    match node.opcode {
        Or => match (inner(0, index)?, inner(1, index)?) {
            (Byte::Zeros, byte) | (byte, Byte::Zeros) => Some(byte),
            _ => None,
        },
        And => match cx.as_uint(node[1])? >> (8 * index) & 0xff {
            0 => Some(Byte::Zeros),
            0xff => Some(origin(cx, node[0], index)),
            _ => None,
        },
        Shl => index.checked_sub(steps()?).map_or(Some(Byte::Zeros), |from| inner(0, from)),
        Srl | Sra if index + steps()? < size => Some(origin(cx, node[0], index + steps()?)),
        Srl => Some(Byte::Zeros),
        ZeroExtend if 8 * index >= node[0].ty.bits() => Some(Byte::Zeros),
        ZeroExtend | SignExtend | AnyExtend if 8 * index < node[0].ty.bits() => inner(0, index),
        Truncate | AssertZext | AssertSext => inner(0, index),
        Bswap => inner(0, size - 1 - index),
        Load if index < node.memory()?.ty.bytes() => Some(Byte::Of(value, index)),
        Load => (node.memory()?.extension == Extension::Zero).then_some(Byte::Zeros),
        CopyFromReg | ExtractVectorElt => Some(Byte::Of(value, index)),
        PERM => match cx.as_uint(node[2])? as u32 >> (8 * index) & 0xff {
            choice @ 0..8 => Some(origin(cx, node[usize::from(choice < 4)], choice % 4)),
            choice => (choice == 0x0c).then_some(Byte::Zeros),
        },
        _ => None,
    }
}

/// The same byte before the casts and right shifts that it has come through.
fn origin(cx: &Context, value: Value, index: u32) -> Byte {
    let node = &cx[value];
    let earlier = match node.opcode {
        Truncate | ZeroExtend | SignExtend | AnyExtend => Some(index),
        Srl | Sra => cx
            .as_shift(value, node.opcode)
            .filter(|(_, n)| n.is_multiple_of(8))
            .map(|(_, n)| index + n / 8),
        _ => None,
    };
    match earlier.filter(|&from| node[0].ty.bits() <= 32 && from < node[0].ty.bits() / 8) {
        Some(from) => origin(cx, node[0], from),
        None => Byte::Of(value, index),
    }
}
