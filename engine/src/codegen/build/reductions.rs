//! The `llvm.vector.*` intrinsics, which no GPU has as such.

use super::block::BlockBuilder;
use crate::dag::{Flags, Opcode, Opcode::*, Value, ValueType};

fn reduction_opcode(name: &str, ty: ValueType) -> Option<Opcode> {
    Some(match (name, ty.is_float()) {
        ("add", false) => Add,
        ("mul", false) => Mul,
        ("and", false) => And,
        ("or", false) => Or,
        ("xor", false) => Xor,
        ("smin", false) => SMin,
        ("smax", false) => SMax,
        ("umin", false) => UMin,
        ("umax", false) => UMax,
        ("fadd", true) => FAdd,
        ("fmul", true) => FMul,
        ("fmin", true) => FMinNum,
        ("fmax", true) => FMaxNum,
        ("fminimum", true) => FMinimum,
        ("fmaximum", true) => FMaximum,
        ("fminimumnum", true) => FMinimumNum,
        ("fmaximumnum", true) => FMaximumNum,
        _ => return None,
    })
}

impl BlockBuilder<'_, '_> {
    pub fn vector_operation(
        &mut self,
        name: &str,
        ty: ValueType,
        inputs: &[Value],
    ) -> Option<Value> {
        let holds_lanes =
            |vector: Value| vector.ty.is_vector() && vector.ty.element() == ty.element();
        if let Some(name) = name.strip_prefix("reduce.").filter(|_| !ty.is_vector()) {
            return match (reduction_opcode(name, ty)?, inputs) {
                (opcode @ (FAdd | FMul), &[start, vector])
                    if start.ty == ty && holds_lanes(vector) =>
                {
                    Some(self.accumulate(opcode, start, vector))
                }
                (FAdd | FMul, _) => None,
                (opcode, &[vector]) if holds_lanes(vector) => Some(self.reduce(opcode, vector)),
                _ => None,
            };
        }
        let cx = &mut *self.cx;
        let whole =
            inputs.first().copied().filter(|&whole| holds_lanes(whole) && ty.is_vector())?;
        let mut lanes = cx.lanes(whole);
        let range = |first: Option<u128>, part: ValueType| {
            let first = usize::from(u16::try_from(first?).ok()?);
            Some(first..first + part.lanes() as usize)
        };
        match (name, inputs) {
            ("reverse", [_]) => lanes.reverse(),
            ("extract", &[_, first]) => lanes = lanes.get(range(cx.as_uint(first), ty)?)?.to_vec(),
            ("insert", &[_, part, first]) if holds_lanes(part) => {
                lanes.get_mut(range(cx.as_uint(first), part.ty)?)?.copy_from_slice(&cx.lanes(part));
            }
            _ => return None,
        }
        (lanes.len() == ty.lanes() as usize).then(|| cx.build_vector(ty, &lanes))
    }

    /// Rounding makes the order matter, unless the call allows reassociation.
    fn accumulate(&mut self, opcode: Opcode, start: Value, vector: Value) -> Value {
        let reassociates = self.cx.fast_math().contains(Flags::REASSOC);
        let terms =
            if reassociates { vec![self.reduce(opcode, vector)] } else { self.cx.lanes(vector) };
        terms.into_iter().fold(start, |total, term| self.cx.binary(opcode, total, term))
    }

    /// Combines halves while packed instructions can, and then neighbouring lanes in a tree.
    fn reduce(&mut self, opcode: Opcode, mut vector: Value) -> Value {
        let cx = &mut *self.cx;
        let pair = vector.ty.vector(2);
        let is_on_bits =
            matches!(opcode, And | Or | Xor) && pair.bits() == 32 && cx.env.is_type_legal(pair);
        let is_extreme = matches!(opcode, FMinNum | FMaxNum | FMinimum | FMaximum);
        let is_packed = is_on_bits
            || cx.env.is_legal(opcode, pair)
            || (is_extreme && cx.env.is_legal_or_custom(opcode, pair));
        while is_packed && vector.ty.lanes().is_multiple_of(4) {
            let half = vector.ty.lanes() / 2;
            let (low, high) = (cx.subvector(vector, 0, half), cx.subvector(vector, half, half));
            vector = cx.binary(opcode, low, high);
        }
        if is_packed && vector.ty.lanes() > 2 {
            let mut lanes = cx.lanes(vector);
            if let Some(&last) = lanes.last().filter(|_| !lanes.len().is_multiple_of(2)) {
                lanes.push(match opcode {
                    Add | Xor => cx.constant(0, last.ty),
                    Mul => cx.constant(1, last.ty),
                    FAdd => cx.float(-0.0, last.ty),
                    FMul => cx.float(1.0, last.ty),
                    // A minimum, a maximum, `and` and `or` do not mind seeing a lane twice.
                    _ => last,
                });
            }
            let pairs: Vec<Value> =
                lanes.chunks(2).map(|pair| cx.build_vector(vector.ty.vector(2), pair)).collect();
            vector =
                pairs[1..].iter().fold(pairs[0], |total, &pair| cx.binary(opcode, total, pair));
        }
        let mut terms = cx.lanes(vector);
        // Where each step has to see to NaNs, a chain has fewer operands that may be one.
        if is_extreme && !cx.env.is_legal(opcode, terms[0].ty) {
            return terms[1..].iter().fold(terms[0], |total, &term| cx.binary(opcode, total, term));
        }
        while terms.len() > 1 {
            let combine =
                |pair: &[Value]| if let &[x, y] = pair { cx.binary(opcode, x, y) } else { pair[0] };
            terms = terms.chunks(2).map(combine).collect();
        }
        terms[0]
    }
}
