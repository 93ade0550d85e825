//! Wide integers as a low and a high half.

use super::{vector, wrap};
use crate::codegen::Context;
use crate::codegen::legalize::memory;
use crate::dag::{CondCode, Extension, Node, Opcode, Opcode::*, Value, ValueType};

type Halves = [Value; 2];

pub(super) fn result(cx: &mut Context, node: &Node, half: ValueType) -> Option<Value> {
    if node.opcode == Load {
        return load(cx, node, half);
    }
    let halves = match node.opcode {
        And | Or | Xor | Freeze => {
            let operands: Vec<Halves> =
                node.operands.iter().map(|&operand| cx.halves(operand)).collect();
            [0, 1].map(|side| {
                let sides: Vec<Value> = operands.iter().map(|halves| halves[side]).collect();
                cx.node(node.opcode, half, &sides)
            })
        }
        Select => {
            let (x, y) = (cx.halves(node[1]), cx.halves(node[2]));
            select(cx, node[0], x, y)
        }
        Add | Sub => add_or_subtract(cx, node, half),
        Mul => multiply(cx, node),
        Shl | Srl | Sra => shift(cx, node, half),
        SignExtend | ZeroExtend | AnyExtend => return Some(extend(cx, node, half)),
        Truncate => {
            let high = cx.srl(node[0], half.bits());
            [node[0], high].map(|part| cx.node(Truncate, half, &[part]))
        }
        SignExtendInReg => {
            let ([low, high], from) = (cx.halves(node[0]), cx.as_type(node[1])?.bits());
            if from > half.bits() {
                [low, cx.sext_in_reg(high, from - half.bits())]
            } else {
                let low = cx.sext_in_reg(low, from);
                [low, cx.sra(low, half.bits() - 1)]
            }
        }
        AssertSext | AssertZext => return Some(node[0]),
        Ctpop | Ctlz | CtlzZeroUndef | Cttz | CttzZeroUndef => {
            [count(cx, node, half), cx.constant(0, half)]
        }
        Bswap | BitReverse => {
            let [low, high] = cx.halves(node[0]);
            [high, low].map(|part| cx.unary(node.opcode, part))
        }
        // A lane of an odd width has been promoted, but still lies unpadded in its vector.
        ExtractVectorElt if node[0].ty.element() != node.ty() => return vector::by_lanes(cx, node),
        ExtractVectorElt => {
            let vector = cx.bitcast(node[0], half.vector(2 * node[0].ty.lanes()));
            let even = cx.binary(Add, node[1], node[1]);
            let odd = cx.binary_imm(Add, even, 1);
            [even, odd].map(|index| cx.node(ExtractVectorElt, half, &[vector, index]))
        }
        _ => return None,
    };
    Some(wrap(cx, BuildPair, node.ty(), &halves))
}

/// A node whose result is legal and that has an operand to be cut into two `half`s.
pub(super) fn operand(cx: &mut Context, node: &Node, half: ValueType) -> Option<Value> {
    let ty = node.ty();
    Some(match node.opcode {
        Truncate => {
            let [low, _] = cx.halves(node[0]);
            cx.node(Truncate, ty, &[low])
        }
        SetCc => {
            let code = cx.as_cond_code(node[2])?;
            compare(cx, node[0], node[1], code)
        }
        Store => {
            let (access, [low, _]) = (node.memory()?, cx.halves(node[1]));
            if access.ty.bits() <= half.bits() {
                return Some(cx.with_operand(node, 1, low));
            }
            let halves = cx.halves(node[1]);
            let rest = ValueType::int(access.ty.bits() - half.bits());
            memory::store_parts(cx, node, &[(halves[0], half), (halves[1], rest)])?
        }
        BuildVector => {
            let lanes: Vec<Value> =
                node.operands.iter().flat_map(|&lane| cx.halves(lane)).collect();
            let vector = cx.build_vector(half.vector(2 * ty.lanes()), &lanes);
            cx.bitcast(vector, ty)
        }
        _ => return None,
    })
}

fn select(cx: &mut Context, condition: Value, if_true: Halves, if_false: Halves) -> Halves {
    [0, 1].map(|side| cx.select(condition, if_true[side], if_false[side]))
}

fn load(cx: &mut Context, node: &Node, half: ValueType) -> Option<Value> {
    let access = node.memory()?;
    let (halves, chain) = if access.ty.bits() <= half.bits() {
        let low = cx.load(half, node[0], node[1], access.clone());
        let extension = match access.extension {
            Extension::Sign => SignExtend,
            Extension::Zero => ZeroExtend,
            _ => AnyExtend,
        };
        ([low, high_half(cx, low, extension)], cx.chain_of(low))
    } else {
        let rest = ValueType::int(access.ty.bits() - half.bits());
        let (parts, chain) =
            memory::load_parts(cx, node, &[(half, half), (half, rest)], access.extension)?;
        ([parts[0], parts[1]], chain)
    };
    let value = wrap(cx, BuildPair, node.ty(), &halves);
    Some(cx.merge(&[value, chain]))
}

fn high_half(cx: &mut Context, low: Value, extension: Opcode) -> Value {
    match extension {
        SignExtend => cx.sra(low, low.ty.bits() - 1),
        ZeroExtend => cx.constant(0, low.ty),
        _ => cx.undef(low.ty),
    }
}

fn extend(cx: &mut Context, node: &Node, half: ValueType) -> Value {
    let (x, bits) = (node[0], node[0].ty.bits());
    if bits <= half.bits() {
        let low = cx.node(node.opcode, half, &[x]);
        let high = high_half(cx, low, node.opcode);
        return wrap(cx, BuildPair, node.ty(), &[low, high]);
    }
    // The operand has an odd width, and has been promoted to this very type.
    let whole = cx.node(AnyExtend, node.ty(), &[x]);
    if node.opcode == SignExtend {
        cx.sext_in_reg(whole, bits)
    } else {
        cx.zext_in_reg(whole, bits)
    }
}

fn add_or_subtract(cx: &mut Context, node: &Node, half: ValueType) -> Halves {
    let ([x_low, x_high], [y_low, y_high]) = (cx.halves(node[0]), cx.halves(node[1]));
    let adds = node.opcode == Add;
    let by_value = if adds { (UAddO, UAddOCarry) } else { (USubO, USubOCarry) };
    let by_flag = if adds { (AddC, AddE) } else { (SubC, SubE) };
    let ways = [(by_value, ValueType::I1), (by_flag, ValueType::GLUE)];
    if let Some(((first, second), carry_type)) =
        ways.into_iter().find(|((_, second), _)| cx.env.is_legal_or_custom(*second, half))
    {
        let low = cx.multi(first, &[half, carry_type], &[x_low, y_low]);
        let carry = cx.result(low, 1);
        return [low, cx.multi(second, &[half, carry_type], &[x_high, y_high, carry])];
    }
    let (low, carry) = if cx.env.is_legal_or_custom(by_value.0, half) {
        let low = cx.multi(by_value.0, &[half, ValueType::I1], &[x_low, y_low]);
        (low, cx.result(low, 1))
    } else {
        let low = cx.binary(node.opcode, x_low, y_low);
        (
            low,
            if adds {
                cx.setcc(low, x_low, CondCode::Ult)
            } else {
                cx.setcc(x_low, y_low, CondCode::Ult)
            },
        )
    };
    let (high, carry) =
        (cx.binary(node.opcode, x_high, y_high), cx.node(ZeroExtend, half, &[carry]));
    [low, cx.binary(node.opcode, high, carry)]
}

fn multiply(cx: &mut Context, node: &Node) -> Halves {
    let ([x_low, x_high], [y_low, y_high]) = (cx.halves(node[0]), cx.halves(node[1]));
    let low = cx.binary(Mul, x_low, y_low);
    if node.operands.iter().all(|&x| cx.significant_bits(x) <= low.ty.bits()) && !cx.is_zero(x_high)
    {
        return [low, cx.binary(MulHs, x_low, y_low)];
    }
    let carried = cx.binary(MulHu, x_low, y_low);
    let crosses = [cx.binary(Mul, x_low, y_high), cx.binary(Mul, x_high, y_low)];
    [low, crosses.into_iter().fold(carried, |sum, cross| cx.binary(Add, sum, cross))]
}

/// Written for a right shift, with `near` the half that bits leave by; a left shift is its mirror.
fn shift(cx: &mut Context, node: &Node, half: ValueType) -> Halves {
    let (bits, amount) = (half.bits(), node[1]);
    let is_left = node.opcode == Shl;
    let mirror = |[first, second]: Halves| if is_left { [second, first] } else { [first, second] };
    let [near, far] = mirror(cx.halves(node[0]));
    let (logical, back) = if is_left { (Shl, Srl) } else { (Srl, Shl) };
    let fill = if node.opcode == Sra { cx.sra(far, bits - 1) } else { cx.constant(0, half) };

    let excess = cx.binary_imm(Sub, amount, bits.into());
    let long = [cx.binary(node.opcode, far, excess), fill];
    let known = cx.known_bits(amount);
    if known.one >= bits.into() {
        return mirror(long);
    }
    let crossing = if cx.is_constant(amount) {
        let rest = cx.negate(excess);
        cx.binary(back, far, rest)
    } else {
        // In two shifts, so that an amount of zero does not become one of the whole width.
        let (once, rest) =
            (cx.binary_imm(back, far, 1), cx.binary_imm(Xor, amount, (bits - 1).into()));
        cx.binary(back, once, rest)
    };
    let kept = cx.binary(logical, near, amount);
    let short = [cx.binary(Or, kept, crossing), cx.binary(node.opcode, far, amount)];
    if known.max() < bits.into() {
        return mirror(short);
    }
    let is_short = cx.setcc_imm(amount, bits.into(), CondCode::Ult);
    mirror(select(cx, is_short, short, long))
}

fn count(cx: &mut Context, node: &Node, half: ValueType) -> Value {
    let [low, high] = cx.halves(node[0]);
    let (first, second, in_first) = match node.opcode {
        Ctlz | CtlzZeroUndef => (high, low, CtlzZeroUndef),
        Cttz | CttzZeroUndef => (low, high, CttzZeroUndef),
        _ => {
            let [low, high] = [low, high].map(|part| cx.unary(Ctpop, part));
            return cx.binary(Add, low, high);
        }
    };
    let stops_in_first = cx.setcc_imm(first, 0, CondCode::Ne);
    let (early, late) = (cx.unary(in_first, first), cx.unary(node.opcode, second));
    let late = cx.binary_imm(Add, late, half.bits().into());
    cx.select(stops_in_first, early, late)
}

fn compare(cx: &mut Context, x: Value, y: Value, code: CondCode) -> Value {
    let ([x_low, x_high], [y_low, y_high]) = (cx.halves(x), cx.halves(y));
    if code.is_equality() {
        let (low, high) = (cx.binary(Xor, x_low, y_low), cx.binary(Xor, x_high, y_high));
        let difference = cx.binary(Or, low, high);
        return cx.setcc_imm(difference, 0, code);
    }
    let by_high = cx.setcc(x_high, y_high, code);
    let tests_sign =
        (code == CondCode::Lt && cx.is_zero(y)) || (code == CondCode::Gt && cx.is_all_ones(y));
    if tests_sign {
        return by_high;
    }
    let (is_tied, by_low) =
        (cx.setcc(x_high, y_high, CondCode::Eq), cx.setcc(x_low, y_low, code.unsigned()));
    cx.select(is_tied, by_low, by_high)
}
