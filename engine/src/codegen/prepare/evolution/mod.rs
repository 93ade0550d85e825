//! Integers and pointers in a closed form: LLVM's ScalarEvolution.
//!
//! A value becomes a [`Sum`] of products of *leaves*, which are values that cannot be taken apart, and
//! of the numbers of rounds that the loops around it have gone. `&a[2 * i + 1]` is
//! `a + 8 * round + 4`. Two values with one sum are equal, however they were computed.
//!
//! Arithmetic wraps, so all of this is exact. Only an extension needs a promise: `sext (x + y)` is
//! `sext x + sext y` if the addition is `nsw`.

mod expand;
mod sum;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use self::expand::Expander;
pub use self::sum::{Factor, Sum};
use super::address::{commutes_with, extended_constant, joined_extension};
use crate::ir::{
    BinaryOp::*, BlockId, CastOp, DataLayout, Flags, Function, Inst, InstId, LoopId, Loops, Op,
    Type, Value,
};

const MAX_DEPTH: u32 = 24;
const MAX_TERMS: usize = 16;
/// How many additions may lead from a phi to its next value. Unrolling makes such chains.
const MAX_LINKS: usize = 16;

/// A loop with one way in and one way round.
#[derive(Clone, Copy)]
pub struct Shape {
    pub id: LoopId,
    pub before: BlockId,
    pub header: BlockId,
    pub latch: BlockId,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Leaf {
    /// Truncated, if the sum that it stands in is narrower.
    Value(Value),
    /// To the width of the sum that it stands in.
    Extended(CastOp, Sum),
    /// A factor that is not worth multiplying out.
    Group(Sum),
}

pub struct Evolution<'a> {
    layout: &'a DataLayout,
    /// The loops whose rounds are counted, from the innermost outwards.
    nest: Option<(&'a Loops, &'a [Shape])>,
    leaves: IndexSet<Leaf, FxBuildHasher>,
    /// By leaf: the innermost loop of the nest in which it changes.
    levels: Vec<usize>,
    sums: FxHashMap<InstId, Sum>,
    extended: FxHashMap<(InstId, CastOp, u32), Sum>,
    depth: u32,
    /// Whether every extension goes through the operations whose flags allow it.
    trusts_flags: bool,
}

impl<'a> Evolution<'a> {
    pub fn new(layout: &'a DataLayout, nest: Option<(&'a Loops, &'a [Shape])>) -> Self {
        let (leaves, sums, extended) = Default::default();
        Self {
            layout,
            nest,
            leaves,
            levels: Vec::new(),
            sums,
            extended,
            depth: 0,
            trusts_flags: false,
        }
    }

    /// Its sums hold only where no flag behind them is broken, which the caller must see to.
    pub fn trusting_flags(self) -> Self {
        Self { trusts_flags: true, ..self }
    }

    /// The integer that `sum` is, if that takes no instruction.
    pub fn as_value(&self, function: &Function, sum: &Sum) -> Option<Value> {
        let ty = Type::Int(sum.bits);
        if let Some(number) = sum.as_constant() {
            return Some(Value::int(ty, number));
        }
        let factor @ Factor::Leaf(number) = sum.factors().next()? else { return None };
        let Leaf::Value(value) = &self.leaves[number] else { return None };
        let is_whole = *sum == Sum::of(factor, sum.bits) && *function.type_of(value) == ty;
        is_whole.then(|| value.clone())
    }

    fn shapes(&self) -> &'a [Shape] {
        self.nest.map_or(&[], |(_, shapes)| shapes)
    }

    pub fn bits_of(&self, ty: &Type) -> Option<u32> {
        match *ty {
            Type::Int(bits @ 8..=64) => Some(bits),
            Type::Ptr(space) => Some(self.layout.index_bits(space)).filter(|&bits| bits <= 64),
            _ => None,
        }
    }

    /// `None` for anything but a pointer or an integer of a usual width.
    pub fn sum(&mut self, function: &Function, value: &Value) -> Option<Sum> {
        let bits = self.bits_of(function.type_of(value))?;
        if let Some(number) = value.as_i64().filter(|_| function.type_of(value).is_integer()) {
            return Some(Sum::constant(number, bits));
        }
        let Some(id) = value.as_inst() else { return Some(self.opaque(function, value, bits)) };
        if let Some(sum) = self.sums.get(&id) {
            return Some(sum.clone());
        }
        let sum = self.take_apart(function, id, None, bits);
        let sum = sum.unwrap_or_else(|| self.opaque(function, value, bits));
        self.sums.insert(id, sum.clone());
        Some(sum)
    }

    /// `value` at another width. `extension` is for a narrower one.
    pub fn resized(
        &mut self,
        function: &Function,
        value: &Value,
        extension: CastOp,
        bits: u32,
    ) -> Option<Sum> {
        let own = self.sum(function, value)?;
        if own.bits >= bits {
            return Some(self.truncated(&own, bits));
        }
        if let Some(number) = extended_constant(value, Some(extension)) {
            return Some(Sum::constant(number, bits));
        }
        // Only what changes in the loop is worth computing in the wider type.
        let id = value.as_inst().filter(|&id| {
            self.trusts_flags || own.counts(0) || matches!(function[id].op, Op::Cast(_))
        });
        if let Some(sum) = id.and_then(|id| self.extended.get(&(id, extension, bits))) {
            return Some(sum.clone());
        }
        let sum = id.and_then(|id| self.take_apart(function, id, Some(extension), bits));
        let level = self.level(&own);
        let sum = sum.unwrap_or_else(|| self.leaf(Leaf::Extended(extension, own), level, bits));
        self.extended.extend(id.map(|id| ((id, extension, bits), sum.clone())));
        Some(sum)
    }

    /// The innermost loop of the nest in which `sum` changes. One past the outermost if there is none.
    pub fn level(&self, sum: &Sum) -> usize {
        sum.factors().map(|factor| self.level_of(factor)).min().unwrap_or(self.shapes().len())
    }

    fn level_of(&self, factor: Factor) -> usize {
        match factor {
            Factor::Leaf(number) => self.levels[number],
            Factor::Round(level) => level,
        }
    }

    /// Whether `sum` changes in the innermost loop, and by the same amount in every round.
    pub fn is_linear(&self, sum: &Sum) -> bool {
        sum.counts(0) && sum.factors().all(|it| it == Factor::Round(0) || self.level_of(it) > 0)
    }

    pub fn truncated(&mut self, sum: &Sum, bits: u32) -> Sum {
        if sum.bits == bits {
            return sum.clone();
        }
        let mut total = Sum::constant(0, bits);
        for (product, &coefficient) in sum.terms.iter() {
            let mut term = Sum::constant(coefficient, bits);
            for &factor in product {
                let leaf = match factor {
                    Factor::Leaf(number) => Some(self.leaves[number].clone()),
                    Factor::Round(_) => None,
                };
                let narrow = match leaf {
                    Some(Leaf::Extended(_, inner) | Leaf::Group(inner)) if inner.bits >= bits => {
                        let inner = self.truncated(&inner, bits);
                        if product.len() == 1 { inner } else { self.group(&inner) }
                    }
                    _ => Sum::of(factor, bits),
                };
                term = term.product(&narrow);
            }
            total = total.plus(&term, 1);
        }
        total
    }

    fn leaf(&mut self, leaf: Leaf, level: usize, bits: u32) -> Sum {
        let (number, is_new) = self.leaves.insert_full(leaf);
        self.levels.extend(is_new.then_some(level));
        Sum::of(Factor::Leaf(number), bits)
    }

    fn level_of_value(&self, function: &Function, value: &Value) -> usize {
        let home = function.definition(value).zip(self.nest).and_then(|(inst, (loops, shapes))| {
            shapes.iter().position(|shape| loops.contains(shape.id, inst.block))
        });
        home.unwrap_or(self.shapes().len())
    }

    fn opaque(&mut self, function: &Function, value: &Value, bits: u32) -> Sum {
        self.leaf(Leaf::Value(value.clone()), self.level_of_value(function, value), bits)
    }

    fn group(&mut self, sum: &Sum) -> Sum {
        match sum.terms.len() {
            0 | 1 => sum.clone(),
            _ => self.leaf(Leaf::Group(sum.clone()), self.level(sum), sum.bits),
        }
    }

    /// The result of an instruction from its operands, extended if `extension` says so.
    fn take_apart(
        &mut self,
        function: &Function,
        id: InstId,
        extension: Option<CastOp>,
        bits: u32,
    ) -> Option<Sum> {
        if self.depth >= MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let sum = self.operation(function, id, extension, bits);
        self.depth -= 1;
        sum.filter(|sum| sum.terms.len() <= MAX_TERMS && sum.factors().count() <= 4 * MAX_TERMS)
    }

    fn operation(
        &mut self,
        function: &Function,
        id: InstId,
        extension: Option<CastOp>,
        bits: u32,
    ) -> Option<Sum> {
        let inst = &function[id];
        let mut operand = |index: usize| {
            self.resized(function, &inst.operands[index], extension.unwrap_or(CastOp::SExt), bits)
        };
        match inst.op {
            Op::Cast(CastOp::Trunc) if extension.is_none() => operand(0),
            Op::Cast(own) => {
                let joined = joined_extension(function, inst, extension)?;
                // A broken `nneg` must not make a value equal to a `sext`, which might then reuse it.
                let narrow = self.sum(function, &inst.operands[0])?;
                let sum = self.resized(function, &inst.operands[0], own, bits)?;
                let counts_up = narrow.counts(0)
                    && [narrow.start(0), narrow.step(0)]
                        .iter()
                        .all(|it| it.as_constant() >= Some(0));
                match self.trusts_flags || counts_up && !self.is_linear(&sum) {
                    true => self.resized(function, &inst.operands[0], joined, bits),
                    false => Some(sum),
                }
            }
            Op::Phi(_) => self.recurrence(function, id, extension, bits),
            Op::GetElementPtr(_) => {
                let base = operand(0)?;
                Some(base.plus(&self.offset(function, inst, bits)?, 1))
            }
            Op::Binary(op) if commutes_with(inst, extension) => {
                let constant = inst.operands[1].as_i64();
                let sum = match (op, constant) {
                    (Add | Or, _) => operand(0)?.plus(&operand(1)?, 1),
                    (Sub, _) => operand(0)?.plus(&operand(1)?, -1),
                    (Xor, Some(-1)) if extension.is_none() => {
                        operand(0)?.scaled(-1).plus_constant(-1)
                    }
                    (Shl, Some(count @ 0..63)) => operand(0)?.scaled(1 << count),
                    (Mul, _) => {
                        let (x, y) = (operand(0)?, operand(1)?);
                        self.times(&x, &y)?
                    }
                    _ => return None,
                };
                (extension.is_none() || self.trusts_flags || self.keeps_promise(function, inst)?)
                    .then_some(sum)
            }
            _ => None,
        }
    }

    /// Whether the promise not to wrap carries over from an instruction to the counter that it
    /// forms. LLVM is wary here, and what it cannot widen stays a narrow counter.
    fn keeps_promise(&mut self, function: &Function, inst: &Inst) -> Option<bool> {
        let (x, y) =
            (self.sum(function, &inst.operands[0])?, self.sum(function, &inst.operands[1])?);
        let (moving, fixed) = if y.counts(0) { (y, x) } else { (x, y) };
        let is_constant = fixed.as_constant().is_some();
        let runs_always = self.shapes().first().is_some_and(|it| it.header == inst.block);
        let survives = if matches!(inst.op, Op::Binary(Mul | Shl)) {
            // The start and the step are each multiplied, which may wrap though no product did.
            let numbers = [moving.start(0), moving.step(0)].map(|it| it.as_constant());
            let is_harmless =
                |number: &Option<i64>| number.is_some_and(|it| is_constant || matches!(it, 0 | 1));
            inst.flags.contains(Flags::NUW) || numbers.iter().all(is_harmless)
        } else {
            // A sum of sums is regrouped, and the promise was about one grouping.
            let is_outer_counter = (1..self.shapes().len()).any(|level| fixed.counts(level));
            !fixed.counts(0) && (fixed.terms.len() <= 1 || is_outer_counter)
        };
        Some(survives && (is_constant || runs_always))
    }

    /// The bytes that a `getelementptr` adds.
    fn offset(&mut self, function: &Function, inst: &Inst, bits: u32) -> Option<Sum> {
        let (Op::GetElementPtr(source), indices) = (&inst.op, &inst.operands[1..]) else {
            return None;
        };
        let steps = self.layout.gep_steps(source, indices.iter().map(Value::as_u64));
        let mut total = Sum::constant(0, bits);
        for (index, (field, stride)) in indices.iter().zip(steps) {
            let count = self.resized(function, index, CastOp::SExt, bits)?;
            total = total.plus(&count, stride as i64).plus_constant(field as i64);
        }
        Some(total)
    }

    /// A product is linear in a loop only if one factor stays the same in it.
    pub fn times(&mut self, x: &Sum, y: &Sum) -> Option<Sum> {
        if let Some((sum, constant)) =
            y.as_constant().map(|it| (x, it)).or(x.as_constant().map(|it| (y, it)))
        {
            return Some(sum.scaled(constant));
        }
        // Without loops no sum is computed again, so multiplying out only finds more that are equal.
        if self.nest.is_none() && x.terms.len() * y.terms.len() <= MAX_TERMS / 2 {
            return Some(x.product(y));
        }
        let Some(level) = (0..self.shapes().len()).find(|&it| x.counts(it) || y.counts(it)) else {
            return Some(self.group(x).product(&self.group(y)));
        };
        let (moving, fixed) = if x.counts(level) { (x, y) } else { (y, x) };
        if self.level(fixed) <= level {
            return Some(self.group(x).product(&self.group(y)));
        }
        let (start, step) =
            (self.times(&moving.start(level), fixed)?, self.times(&moving.step(level), fixed)?);
        Some(Sum::recurrence(&start, &step, level))
    }

    /// A phi whose next value is the phi plus things from before the loop.
    fn recurrence(
        &mut self,
        function: &Function,
        phi: InstId,
        extension: Option<CastOp>,
        bits: u32,
    ) -> Option<Sum> {
        let level = self.shapes().iter().position(|shape| shape.header == function[phi].block)?;
        let shape = self.shapes()[level];
        let from = |block| function[phi].incoming().find(|(_, from)| *from == block).map(|it| it.0);
        let (mut link, mut step) = (from(shape.latch)?, Sum::constant(0, bits));
        let widening = extension.unwrap_or(CastOp::SExt);
        for _ in 0..MAX_LINKS {
            if *link == Value::Inst(phi) {
                let start = self.resized(function, from(shape.before)?, widening, bits)?;
                return Some(Sum::recurrence(&start, &step, level));
            }
            let inst = function.definition(link).filter(|inst| commutes_with(inst, extension))?;
            let is_fixed = |value: &Value| self.level_of_value(function, value) > level;
            let (earlier, gain) = match (&inst.op, &inst.operands[..]) {
                (Op::Binary(Add), [x, y]) if is_fixed(x) => {
                    (y, self.resized(function, x, widening, bits)?)
                }
                (Op::Binary(Add), [x, y]) if is_fixed(y) => {
                    (x, self.resized(function, y, widening, bits)?)
                }
                (Op::Binary(Sub), [x, y]) if is_fixed(y) => {
                    (x, self.resized(function, y, widening, bits)?.scaled(-1))
                }
                (Op::GetElementPtr(_), [base, indices @ ..]) if indices.iter().all(is_fixed) => {
                    (base, self.offset(function, inst, bits)?)
                }
                _ => return None,
            };
            (link, step) = (earlier, step.plus(&gain, 1));
        }
        None
    }
}
