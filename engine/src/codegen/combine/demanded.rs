//! Simplifying a value of which only some bits are needed.
//!
//! A value with other users must stay as it is, so it can only be *bypassed*: the asker gets an
//! existing value that agrees on the demanded bits. A value with one user may be *rebuilt*.

use crate::codegen::{Context, Rewrite, require};
use crate::dag::{KnownBits, Node, Opcode::*, Rule, Value, ValueType, low_mask, sign_bit};

const MAX_DEPTH: u32 = 5;

pub(super) const RULES: &[Rewrite] = &[Rewrite {
    rule: Rule::new(
        "demanded-bits",
        "Some bits cannot affect the result, or are known, so the work on them is dropped.",
    )
    .formula("(and (or x, 256), 255) -> (and x, 255)")
    .llvm("TargetLowering::SimplifyDemandedBits"),
    on: &[
        And,
        Or,
        Xor,
        Shl,
        Srl,
        Sra,
        Truncate,
        SignExtendInReg,
        ZeroExtend,
        Add,
        Sub,
        Mul,
        Rotl,
        Rotr,
        Fshl,
        Fshr,
        BuildVector,
    ],
    apply: |cx, node| {
        let simpler = visit(cx, node.value(), u128::MAX, 0, true);
        require!(simpler, "[some|none] of the work for {} is on bits that do not matter", node)
    },
}];

/// A simpler value that agrees with `value` on the `demanded` bits of each lane, if there is one.
/// It is for one user of `value`; the others keep the old one.
pub fn simplify_demanded(cx: &mut Context, value: Value, demanded: u128) -> Option<Value> {
    let is_sole = cx.has_one_use(value);
    let simpler = visit(cx, value, demanded, 0, is_sole);
    require!(simpler, "[some|none] of the work for {} is on bits that are not used", value)
}

fn visit(
    cx: &mut Context,
    value: Value,
    demanded: u128,
    depth: u32,
    may_rebuild: bool,
) -> Option<Value> {
    let bits = value.ty.element_bits();
    if !value.ty.is_integer()
        || bits > 128
        || value.result != 0
        || depth > MAX_DEPTH
        || cx.is_constant(value)
        || cx.is_undef(value)
    {
        return None;
    }
    let demanded = demanded & low_mask(bits);
    let known = cx.known_bits_at(value, depth);
    if demanded & !(known.zero | known.one) == 0 {
        return Some(cx.constant(known.one & demanded, value.ty));
    }
    let node = cx[value].clone();
    if let Some(other) = bypass(cx, &node, demanded, depth) {
        return Some(other);
    }
    let mut asker = Asker { cx, node: &node, demanded, depth };
    may_rebuild.then(|| asker.cheaper_form().or_else(|| asker.simplify_operands()))?
}

fn bypass(cx: &mut Context, node: &Node, demanded: u128, depth: u32) -> Option<Value> {
    let known = |index: usize| cx.known_bits_at(node[index], depth + 1);
    let covers = |bits: u128| demanded & !bits == 0;
    match node.opcode {
        And | Or | Xor => {
            let sides = [known(0), known(1)];
            let is_neutral = |kept: KnownBits, other: KnownBits| match node.opcode {
                And => covers(other.one | kept.zero),
                Or => covers(other.zero | kept.one),
                _ => covers(other.zero),
            };
            (0..2).find(|&side| is_neutral(sides[side], sides[1 - side])).map(|side| node[side])
        }
        Add | Sub => {
            let is_zero = |side| known(side).trailing_zeros() >= 128 - demanded.leading_zeros();
            is_zero(1).then_some(node[0]).or((node.opcode == Add && is_zero(0)).then_some(node[1]))
        }
        SignExtendInReg => covers(low_mask(cx.as_type(node[1])?.element_bits())).then_some(node[0]),
        Sra => (demanded == sign_bit(node.ty().element_bits())).then_some(node[0]),
        ZeroExtend | SignExtend | AnyExtend => {
            let [source] =
                cx.as_op(node[0], Truncate).filter(|&[source]| source.ty == node.ty())?;
            covers(low_mask(node[0].ty.element_bits())).then_some(source)
        }
        _ => None,
    }
}

struct Asker<'c, 'a> {
    cx: &'c mut Context<'a>,
    node: &'c Node,
    demanded: u128,
    depth: u32,
}

impl Asker<'_, '_> {
    /// Another operation that agrees with this one on the demanded bits.
    fn cheaper_form(&mut self) -> Option<Value> {
        let (cx, node, demanded) = (&mut *self.cx, self.node, self.demanded);
        let (ty, bits) = (node.ty(), node.ty().element_bits());
        let shift = cx.as_shift(node.value(), node.opcode).map(|(_, amount)| amount);
        match node.opcode {
            And | Or | Xor => self.trim_constant(),
            // -1 is a cheap constant everywhere, and carries go only upwards.
            Add if !cx.is_all_ones(node[1])
                && cx
                    .as_uint(node[1])
                    .is_some_and(|it| !it & low_mask(128 - demanded.leading_zeros()) == 0) =>
            {
                Some(cx.binary_imm(Add, node[0], -1))
            }

            ZeroExtend | SignExtend if demanded <= low_mask(node[0].ty.element_bits()) => {
                Some(cx.node(AnyExtend, ty, &[node[0]]))
            }
            Sra if demanded <= low_mask(bits - shift?) => Some(cx.binary(Srl, node[0], node[1])),
            Shl if cx.as_op(node[0], AnyExtend).zip(shift).is_some_and(|([x], amount)| {
                demanded <= low_mask(x.ty.bits())
                    && amount < x.ty.bits()
                    && !ty.is_vector()
                    && cx.env.is_legal(Shl, x.ty)
                    && cx.env.target.is_narrowing_profitable(node, x.ty)
            }) =>
            {
                let x = cx[node[0]][0];
                let narrow = cx.shl(x, shift?);
                Some(cx.node(AnyExtend, ty, &[narrow]))
            }
            // The bits that the two shifts clear are not wanted, so they are one shift.
            Shl | Srl => {
                let (opposite, second) = (if node.opcode == Shl { Srl } else { Shl }, shift?);
                let (x, first) = cx.as_shift(node[0], opposite)?;
                let kept =
                    if node.opcode == Shl { !low_mask(second) } else { low_mask(bits - second) };
                let direction = if first > second { opposite } else { node.opcode };
                (demanded & !kept == 0)
                    .then(|| cx.binary_imm(direction, x, first.abs_diff(second).into()))
            }
            _ => None,
        }
        .or_else(|| self.narrow())
    }

    fn trim_constant(&mut self) -> Option<Value> {
        let (cx, node, demanded) = (&mut *self.cx, self.node, self.demanded);
        let (constant, all) = (cx.as_uint(node[1])?, low_mask(node.ty().element_bits()));
        let trimmed = match node.opcode {
            Xor if demanded & !constant == 0 => all,
            And => constant & demanded & !cx.known_bits_at(node[0], self.depth + 1).zero,
            _ => constant & demanded,
        };
        (trimmed != constant).then(|| cx.binary_imm(node.opcode, node[0], trimmed as i128))
    }

    /// The same operation in the narrowest type that the target converts to and from for free.
    fn narrow(&mut self) -> Option<Value> {
        let (cx, node) = (&mut *self.cx, self.node);
        let (ty, needed, target) = (node.ty(), 128 - self.demanded.leading_zeros(), cx.env.target);
        let widths =
            std::iter::successors(Some(needed.max(8).next_power_of_two()), |width| Some(2 * width));
        let mut types = widths.take_while(|&width| width < ty.bits()).map(ValueType::int);
        if !matches!(node.opcode, Add | Sub | Mul | And | Or | Xor) || ty.is_vector() {
            return None;
        }
        let narrow = types.find(|&narrow| {
            target.is_truncate_free(ty, narrow)
                && target.is_zero_extend_free(narrow, ty)
                && cx.env.is_legal(node.opcode, narrow)
        })?;
        let [x, y] = [node[0], node[1]].map(|operand| cx.node(Truncate, narrow, &[operand]));
        let result = cx.binary(node.opcode, x, y);
        Some(cx.node(AnyExtend, ty, &[result]))
    }

    /// The same operation on one simplified operand. It loses its flags, which spoke of all bits.
    fn simplify_operands(&mut self) -> Option<Value> {
        (0..self.node.operands.len()).rev().find_map(|index| {
            let (operand, wanted) = (self.node[index], self.demand_on(index)?);
            // With nothing to spare, the operand's own turn in the combiner finds all there is.
            if !wanted & low_mask(operand.ty.element_bits()) == 0 {
                return None;
            }
            let is_sole = self.cx.has_one_use(operand);
            let mut operands = self.node.operands.clone();
            operands[index] = visit(self.cx, operand, wanted, self.depth + 1, is_sole)
                .filter(|&new| new != operand)?;
            Some(self.cx.node(self.node.opcode, self.node.ty(), &operands))
        })
    }

    fn demand_on(&self, index: usize) -> Option<u128> {
        let (cx, node, demanded) = (&*self.cx, self.node, self.demanded);
        let bits = node.ty().element_bits();
        let up_to_highest = low_mask(128 - demanded.leading_zeros());
        let other = || cx.known_bits_at(node[1 - index], self.depth + 1);
        let shift = || cx.as_shift(node.value(), node.opcode).map(|(_, amount)| amount);
        let with_sign = |from: u32| {
            demanded & low_mask(from) | if demanded > low_mask(from) { sign_bit(from) } else { 0 }
        };
        Some(match (node.opcode, index) {
            (And, 0) => demanded & !other().zero,
            (Or, 0) => demanded & !other().one,
            (And | Or | Xor | Truncate | AnyExtend | ZeroExtend | BuildVector, _)
            | (Select | VSelect, 1 | 2) => demanded,
            (Add | Sub | Mul, _) => up_to_highest,
            (Shl, 0) => shift().map_or(up_to_highest, |amount| demanded >> amount),
            (Srl, 0) => demanded << shift()?,
            (Sra, 0) => with_sign(bits - shift()?) << shift()?,
            (SignExtend, 0) => with_sign(node[0].ty.element_bits()),
            (SignExtendInReg, 0) => with_sign(cx.as_type(node[1])?.element_bits()),
            (Rotl | Rotr, 1) | (Fshl | Fshr, 2) if bits.is_power_of_two() => (bits - 1).into(),
            _ => return None,
        })
    }
}
