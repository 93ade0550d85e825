use crate::codegen::{Context, Rewrite, legalize};
use crate::dag::Opcode::*;
use crate::dag::{Node, Rule, Value, ValueType};
use crate::targets::nvptx::nodes::{UNPACK, permute};

const I32: ValueType = ValueType::I32;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new("swap-bytes-with-prmt", "prmt puts the bytes of a word in any order.")
            .formula("(bswap x) -> (PRMT x, 0, 0x0123)")
            .llvm("none"),
        on: &[Bswap],
        apply: swap_bytes,
    },
    Rewrite {
        rule: Rule::new(
            "rotate-with-shf",
            "A rotation is a funnel shift with the same word on both sides.",
        )
        .formula("(rotl x, n) -> (fshl x, x, n); (rotr x, n) -> (fshr x, x, n)")
        .llvm("lowerROT"),
        on: &[Rotl, Rotr],
        apply: |cx, node| {
            let funnel = if node.opcode == Rotl { Fshl } else { Fshr };
            cx.require_type(node.value(), I32)?;
            Some(cx.node(funnel, I32, &[node[0], node[0], node[1]]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "funnel-shift-by-words",
            "A constant amount tells which three of the four words matter; two shf then make the \
             result.",
        )
        .formula("(fshl i64 x, y, c) -> (build_pair (fshl i32 ...), (fshl i32 ...)), likewise fshr")
        .llvm("expandFSH64"),
        on: &[Rotl, Rotr, Fshl, Fshr],
        apply: funnel_shift_by_words,
    },
    Rewrite {
        rule: Rule::new(
            "funnel-shift-in-full",
            "shf has only 32 bits, so a variable amount takes two plain shifts and an or.",
        )
        .formula("(fshl i64 x, y, n) -> (or (shl x, n), (srl (srl y, 1), 63 - n))")
        .llvm("TargetLowering::expandFunnelShift"),
        on: &[Rotl, Rotr, Fshl, Fshr],
        apply: funnel_shift_in_full,
    },
];

fn funnel_shift_in_full(cx: &mut Context, node: &Node) -> Option<Value> {
    let &[high, low, amount] = &node.operands[..] else { return legalize::expand(cx, node) };
    let amount = cx.zext_or_trunc(amount, I32);
    let complement = cx.not(amount);
    let (amount, complement) = (cx.mask(amount, 63), cx.mask(complement, 63));
    // The other side moves by 64 - n. That may be 64, so it is done as 1 and 63 - n.
    let (main, toward, other, away) =
        if node.opcode == Fshl { (high, Shl, low, Srl) } else { (low, Srl, high, Shl) };
    let (main, other) = (cx.binary(toward, main, amount), cx.binary_imm(away, other, 1));
    let other = cx.binary(away, other, complement);
    Some(cx.binary(Or, main, other))
}

fn swap_bytes(cx: &mut Context, node: &Node) -> Option<Value> {
    let (ty, zero) = (node.ty(), cx.constant(0, I32));
    if ty == ValueType::I64 {
        let [low, high] = words(cx, node[0]).map(|word| permute(cx, word, zero, 0x0123));
        return Some(cx.pair(high, low));
    }
    let selector = match ty {
        ValueType::I16 => 0x7701,
        I32 => 0x0123,
        _ => 0x2301,
    };
    let bits = cx.as_bits(node[0]);
    let word = cx.anyext_or_trunc(bits, I32);
    let swapped = permute(cx, word, zero, selector);
    let swapped = cx.anyext_or_trunc(swapped, bits.ty);
    Some(cx.bitcast(swapped, ty))
}

/// The low and the high word of an i64.
fn words(cx: &mut Context, value: Value) -> [Value; 2] {
    let split = cx.multi(UNPACK, &[I32, I32], &[value]);
    [split, cx.result(split, 1)]
}

fn funnel_shift_by_words(cx: &mut Context, node: &Node) -> Option<Value> {
    let amount = cx.require_uint(*node.operands.last()?)? % 64;
    let (high, low) = (node[0], node[node.operands.len() - 2]);
    let is_left = matches!(node.opcode, Rotl | Fshl);
    let all = [words(cx, low), words(cx, high)].concat();
    let first = usize::from(is_left == (amount < 32));
    let (opcode, within) = (if is_left { Fshl } else { Fshr }, cx.constant(amount % 32, I32));
    let [low, high] = [first, first + 1].map(|index| match amount % 32 {
        0 => all[index + usize::from(is_left)],
        _ => cx.node(opcode, I32, &[all[index + 1], all[index], within]),
    });
    Some(cx.pair(low, high))
}
