//! Floats that no register class holds. They can be moved as integers, and halves can be computed
//! in `f32`; there is no software arithmetic for wider ones.

use super::wrap;
use crate::codegen::Context;
use crate::dag::{Extension, Node, Opcode::*, Value, ValueType};

pub(super) fn rewrite(cx: &mut Context, node: &Node) -> Option<Value> {
    let ty = node.ty();
    let is_soft = |cx: &Context, ty: ValueType| ty.is_float() && !cx.env.is_type_legal(ty);
    let bits = match node.opcode {
        Load if node.memory()?.extension == Extension::None => {
            let integer = ty.as_integer();
            let bits = cx.load(integer, node[0], node[1], node.memory()?.part(0, integer));
            let (chain, value) = (cx.chain_of(bits), wrap(cx, Bitcast, ty, &[bits]));
            return Some(cx.merge(&[value, chain]));
        }
        Store if node.memory()?.ty == node[1].ty => {
            let bits = cx.as_bits(node[1]);
            return Some(cx.store(node[0], bits, node[2], node.memory()?.part(0, bits.ty)));
        }
        Select => {
            let [x, y] = [node[1], node[2]].map(|arm| cx.as_bits(arm));
            cx.select(node[0], x, y)
        }
        Freeze => cx.as_bits(node[0]),
        // These have expansions in integer operations.
        FNeg | FAbs | FCopySign => return None,
        FpExtend if node[0].ty == ValueType::F16 => {
            let bits = cx.as_bits(node[0]);
            let single = cx.node(Fp16ToFp, ValueType::F32, &[bits]);
            return Some(cx.node(FpExtend, ty, &[single]));
        }
        FpRound if ty == ValueType::F16 && node[0].ty == ValueType::F32 => {
            let bits = cx.node(FpToFp16, ValueType::I32, &[node[0]]);
            cx.node(Truncate, ValueType::I16, &[bits])
        }
        FpExtend | FpRound => return None,
        opcode if opcode.is_lanewise() => {
            let values =
                node.types.iter().copied().chain(node.operands.iter().map(|operand| operand.ty));
            if values.filter(|&ty| is_soft(cx, ty)).any(|ty| ty.bits() > 16) {
                return None;
            }
            let widen = |&x: &Value| {
                if is_soft(cx, x.ty) { cx.node(FpExtend, ValueType::F32, &[x]) } else { x }
            };
            let operands: Vec<Value> = node.operands.iter().map(widen).collect();
            if !is_soft(cx, ty) {
                return Some(cx.rebuild(node, &node.types, &operands));
            }
            let single =
                (node.types.len() == 1).then(|| cx.rebuild(node, &[ValueType::F32], &operands))?;
            return Some(cx.node(FpRound, ty, &[single]));
        }
        _ => return None,
    };
    Some(wrap(cx, Bitcast, ty, &[bits]))
}
