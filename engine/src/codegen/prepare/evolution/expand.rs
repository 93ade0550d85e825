//! From a sum back to instructions: LLVM's SCEVExpander.

use rustc_hash::FxHashMap;

use super::{Evolution, Factor, Leaf, Sum};
use crate::ir::{BinaryOp, BlockId, CastOp, Dominators, Function, InstId, Op, Type, Value};

/// Computes sums that do not change in the innermost loop, and gives the others a phi.
pub struct Expander<'a> {
    pub function: &'a mut Function,
    evolution: &'a Evolution<'a>,
    dominators: &'a Dominators,
    /// Values that hold a sum, each from the end of its block on.
    known: FxHashMap<Sum, Vec<InstId>>,
    /// New instructions take their place in the source from this one.
    pub origin: InstId,
    /// The values from before the loop that new code relies on.
    pub reused: Vec<InstId>,
}

impl<'a> Expander<'a> {
    pub fn new(
        function: &'a mut Function,
        evolution: &'a Evolution<'a>,
        dominators: &'a Dominators,
        origin: InstId,
    ) -> Self {
        let mut known: FxHashMap<Sum, Vec<InstId>> = FxHashMap::default();
        // What the innermost loop computes is being replaced, but for its phis.
        for (&id, sum) in
            evolution.sums.iter().filter(|&(&id, sum)| !sum.counts(0) || function[id].is_phi())
        {
            known.entry(sum.clone()).or_default().push(id);
        }
        known.values_mut().for_each(|holders| holders.sort_unstable());
        Self { function, evolution, dominators, known, origin, reused: Vec::new() }
    }

    /// The value of `sum` before the loop at `level`.
    pub fn before(&mut self, sum: &Sum, level: usize) -> Value {
        if let Some(number) = sum.as_constant() {
            return Value::int(Type::Int(sum.bits), number);
        }
        // Like LLVM, compute it outside as many loops as possible.
        let shapes = self.evolution.shapes();
        let level = level.max(self.evolution.level(sum).saturating_sub(1));
        let block = shapes[level].before;
        if let Some(id) = self.holder(sum, |home| self.dominators.dominates(home, block)) {
            self.reused.push(id);
            return Value::Inst(id);
        }
        let outer = level + 1;
        let is_recurring = |product: &super::sum::Product| {
            product
                .iter()
                .all(|&it| it == Factor::Round(outer) || self.evolution.level_of(it) > outer)
        };
        let recurring = sum.filter(is_recurring);
        let value = if recurring.counts(outer) {
            let (phi, rest) = (Value::Inst(self.phi(&recurring, outer)), sum.plus(&recurring, -1));
            let rest = self.before(&rest, level);
            self.add(self.function.terminator(block), phi, rest)
        } else {
            self.polynomial(sum, level)
        };
        self.known.entry(sum.clone()).or_default().extend(value.as_inst());
        value
    }

    fn holder(&self, sum: &Sum, is_in_reach: impl Fn(BlockId) -> bool) -> Option<InstId> {
        self.known.get(sum)?.iter().copied().find(|&id| is_in_reach(self.function[id].block))
    }

    /// The phi that holds a sum which is linear in the loop at `level`.
    pub fn phi(&mut self, sum: &Sum, level: usize) -> InstId {
        let shape = self.evolution.shapes()[level];
        let is_phi_here =
            |&id: &InstId| self.function[id].is_phi() && self.function[id].block == shape.header;
        if let Some(phi) = self.known.get(sum).and_then(|all| all.iter().copied().find(is_phi_here))
        {
            return phi;
        }
        let (start, step) = (self.before(&sum.start(level), level), sum.step(level));
        let ty = self.function.type_of(&start).clone();
        let subtracts = ty.is_integer()
            && step.as_constant().is_none()
            && step.terms.values().all(|&coefficient| coefficient < 0);
        let step = self.before(&step.scaled(if subtracts { -1 } else { 1 }), level);
        let phi =
            self.function[self.origin].derive(Op::Phi(vec![shape.before]), ty.clone(), [start]);
        let phi = self.function.insert_inst(shape.header, 0, phi);
        let end = self.end_of_round(shape.latch);
        let next = match subtracts {
            true => self.emit(end, Op::Binary(BinaryOp::Sub), ty, vec![Value::Inst(phi), step]),
            false => self.add(end, Value::Inst(phi), step),
        };
        self.function.add_incoming(phi, next, shape.latch);
        self.known.entry(sum.clone()).or_default().push(phi);
        phi
    }

    /// The branch that ends a latch, or the comparison right before it.
    fn end_of_round(&self, latch: BlockId) -> InstId {
        match self.function[latch].insts[..] {
            [.., test, _] if matches!(self.function[test].op, Op::ICmp(_)) => test,
            _ => self.function.terminator(latch),
        }
    }

    pub fn emit(&mut self, before: InstId, op: Op, ty: Type, operands: Vec<Value>) -> Value {
        let (block, inst) =
            (self.function[before].block, self.function[self.origin].derive(op, ty, operands));
        let position = self.function[block].insts.iter().rposition(|&id| id == before);
        Value::Inst(self.function.insert_inst(block, position.expect("it is in its block"), inst))
    }

    /// Either may be a pointer.
    pub fn add(&mut self, before: InstId, x: Value, y: Value) -> Value {
        let (x, y) = if self.function.type_of(&y).is_pointer() { (y, x) } else { (x, y) };
        let ty = self.function.type_of(&x).clone();
        let op =
            if ty.is_pointer() { Op::GetElementPtr(Type::I8) } else { Op::Binary(BinaryOp::Add) };
        match (x.as_u64(), y.as_u64()) {
            (_, Some(0)) => x,
            (Some(0), _) => y,
            _ => self.emit(before, op, ty, vec![x, y]),
        }
    }

    pub fn truncate(&mut self, before: InstId, value: Value, bits: u32) -> Value {
        match *self.function.type_of(&value) {
            Type::Int(own) if own > bits => {
                self.emit(before, Op::Cast(CastOp::Trunc), Type::Int(bits), vec![value])
            }
            _ => value,
        }
    }

    fn pointer_in(&self, product: &[Factor]) -> Option<Value> {
        let &[Factor::Leaf(number)] = product else { return None };
        let Leaf::Value(value) = &self.evolution.leaves[number] else { return None };
        self.function.type_of(value).is_pointer().then(|| value.clone())
    }

    fn polynomial(&mut self, sum: &Sum, level: usize) -> Value {
        let (end, ty) =
            (self.function.terminator(self.evolution.shapes()[level].before), Type::Int(sum.bits));
        if let Some(pointer) = sum.terms.keys().find_map(|product| self.pointer_in(product)) {
            let rest = sum.without_offset().filter(|product| self.pointer_in(product).is_none());
            let rest = self.before(&rest, level);
            let base = self.add(end, pointer, rest);
            return self.add(end, base, Value::int(ty, sum.offset()));
        }
        // Terms with one coefficient are added first, and then multiplied together.
        let variable = sum.without_offset();
        let shared = variable.terms.values().copied().max().unwrap_or(1);
        let mut alike = variable.clone();
        alike.terms.retain(|_, coefficient| std::mem::replace(coefficient, 1) == shared);
        let (op, left, right) = if sum.offset() != 0 && shared != -1 {
            (BinaryOp::Add, variable, Sum::constant(sum.offset(), sum.bits))
        } else if shared == -1 {
            (BinaryOp::Sub, sum.plus(&alike, 1), alike)
        } else if alike.terms.len() < variable.terms.len() {
            let rest = sum.plus(&alike, shared.wrapping_neg());
            let is_subtracted = rest.terms.values().all(|&coefficient| coefficient == -1);
            match is_subtracted {
                true => (BinaryOp::Sub, alike.scaled(shared), rest.scaled(-1)),
                false => (BinaryOp::Add, alike.scaled(shared), rest),
            }
        } else if shared != 1 {
            (BinaryOp::Mul, alike, Sum::constant(shared, sum.bits))
        } else {
            // The term that changes most often goes last, so that the rest can be computed further out.
            let level_of = |product: &&super::sum::Product| {
                product.iter().map(|&it| self.evolution.level_of(it)).min()
            };
            let last =
                sum.terms.keys().rev().min_by_key(level_of).expect("it is no constant").clone();
            let term = Sum::term(last.clone(), 1, sum.bits);
            match &last[..] {
                _ if sum.terms.len() > 1 => (BinaryOp::Add, sum.plus(&term, -1), term),
                [rest @ .., _, _] => {
                    let (rest, factor) = last.split_at(rest.len() + 1);
                    (
                        BinaryOp::Mul,
                        Sum::term(rest.into(), 1, sum.bits),
                        Sum::of(factor[0], sum.bits),
                    )
                }
                _ => return self.factor(last[0], sum.bits, level, end),
            }
        };
        let operands = vec![self.before(&left, level), self.before(&right, level)];
        self.emit(end, Op::Binary(op), ty, operands)
    }

    fn factor(&mut self, factor: Factor, bits: u32, level: usize, end: InstId) -> Value {
        match factor {
            Factor::Round(outer) => Value::Inst(self.phi(&Sum::of(factor, bits), outer)),
            Factor::Leaf(number) => match self.evolution.leaves[number].clone() {
                Leaf::Value(value) => self.truncate(end, value, bits),
                Leaf::Group(inner) => self.before(&inner, level),
                Leaf::Extended(extension, inner) => {
                    let narrow = self.before(&inner, level);
                    self.emit(end, Op::Cast(extension), Type::Int(bits), vec![narrow])
                }
            },
        }
    }
}
