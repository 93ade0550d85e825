//! 64-bit operations that come down to work on one half.

use crate::codegen::{Context, Rewrite};
use crate::dag::{Node, Opcode::*, Value};
use crate::targets::gcn::values::{I32, I64, halves, is_inline, join, known_halves};

pub const RULES: &[Rewrite] = &[
    Rewrite::new(
        "shift-before-extending",
        &[Shl],
        "No set bit leaves the low half, so a 32-bit shift will do.",
        |cx, node| {
            let (wide, amount) = cx.as_shift(node.value(), Shl).filter(|_| node.ty() == I64)?;
            let is_extended = cx.opcode(wide).is_extension() || cx.opcode(wide) == Load;
            let fits = is_extended && cx.known_bits(wide).active_bits() + amount <= 32;
            let narrow = fits.then(|| cx.node(Truncate, I32, &[wide]))?;
            let shifted = cx.shl(narrow, amount);
            Some(cx.node(ZeroExtend, I64, &[shifted]))
        },
    ),
    Rewrite::new(
        "shift-one-half",
        &[Shl, Srl, Sra],
        "A shift by 32 or more moves one half into the other, which a 32-bit shift does faster.",
        shift_one_half,
    ),
    Rewrite::new(
        "shift-low-half",
        &[Truncate],
        "The bits that are kept all come from the low half, so a 32-bit shift will do.",
        |cx, node| {
            let shift = Some(cx[node[0]].clone())
                .filter(|shift| shift.opcode.is_shift() && shift.ty() == I64)?;
            let most =
                if shift.opcode == Shl { 31 } else { 32u32.checked_sub(node.ty().bits())? };
            let stays_low = node.ty().bits() < 32 && cx.known_bits(shift[1]).max() <= most.into();
            let low = stays_low.then(|| cx.node(Truncate, I32, &[shift[0]]))?;
            let shifted = cx.binary(shift.opcode, low, shift[1]);
            Some(cx.node(Truncate, node.ty(), &[shifted]))
        },
    ),
    Rewrite::new(
        "logic-on-each-half",
        &[And, Or, Xor],
        "Done by halves, one of them needs no instruction, or at least no 64-bit constant must \
         be built.",
        logic_on_each_half,
    ),
    Rewrite::new(
        "half-of-pair",
        &[ExtractVectorElt, Truncate],
        "The 64-bit value was just made of two words, and this is one of them.",
        |cx, node| {
            let index = if node.opcode == Truncate { 0 } else { cx.as_lane(node.value())?.1 };
            let is_word =
                node[0].ty.bits() == 64 && node.ty().bits() == 32 && !node.ty().is_vector();
            let half = is_word.then(|| known_halves(cx, node[0]))??[index as usize];
            Some(cx.bitcast(half, node.ty()))
        },
    ),
];

fn shift_one_half(cx: &mut Context, node: &Node) -> Option<Value> {
    // Before that, the target-independent rules make more of the whole shift.
    if node.ty() != I64 || cx.known_bits(node[1]).one < 32 || !cx.types_are_legal() {
        return None;
    }
    let ([low, high], amount, zero) =
        (halves(cx, node[0]), cx.mask(node[1], 31), cx.constant(0, I32));
    let moved = cx.binary(node.opcode, if node.opcode == Shl { low } else { high }, amount);
    Some(match node.opcode {
        Shl => join(cx, zero, moved),
        Srl => join(cx, moved, zero),
        _ => {
            let sign = cx.sra(high, 31);
            join(cx, moved, sign)
        }
    })
}

fn logic_on_each_half(cx: &mut Context, node: &Node) -> Option<Value> {
    if node.ty() != I64 || !cx.types_are_legal() {
        return None;
    }
    let is_worthwhile = match cx.as_uint(node[1]) {
        Some(constant) => {
            let is_trivial = |half: u32| half == 0 || (half == u32::MAX && node.opcode != Xor);
            is_trivial(constant as u32)
                || is_trivial((constant >> 32) as u32)
                || (cx.has_one_use(node[1]) && !is_inline(cx, node[1]))
        }
        None => {
            node.opcode == Or
                && node
                    .operands
                    .iter()
                    .any(|&x| cx.as_op(x, ZeroExtend).is_some_and(|[x]| x.ty == I32))
        }
    };
    let [x, y] = is_worthwhile.then(|| [node[0], node[1]].map(|operand| halves(cx, operand)))?;
    let [low, high] = [0, 1].map(|half| cx.binary(node.opcode, x[half], y[half]));
    Some(join(cx, low, high))
}
