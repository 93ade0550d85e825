//! The most common outcome of LLVM's LoopStrengthReduce: an address that grows by the same amount
//! in every round gets a phi of its own.

use rustc_hash::FxHashMap;

use super::Pass;
use super::address::{MAX_DEPTH, commutes_with, joined_extension};
use crate::codegen::{guard, require};
use crate::dag::Rule;
use crate::ir::{
    BinaryOp, BlockId, Builder, CastOp, Cfg, DataLayout, Function, InstId, LoopId, Loops, Op,
    Replacements, Type, Value,
};

pub const STEP_POINTERS: Pass = Pass {
    rule: Rule::new(
        "loop-reduce",
        "An address that depends on a loop's counter is advanced in each round instead of \
         being computed anew.",
    )
    .formula("p + 4 * i in each round -> q, advanced by 4 in each round")
    .llvm("LoopStrengthReduce")
    .optional(),
    run: |function, env| {
        Ok(function.layout.len() > 1 && step_pointers(function, &env.module.layout))
    },
};

/// Each takes registers throughout its loop.
const MAX_POINTERS_IN_A_LOOP: usize = 8;

/// An integer that changes by the same amount in every round.
enum Linear {
    /// A value from before the loop, and how it is widened.
    Fixed(Value, Option<CastOp>),
    /// The first value and the step, which are both fixed.
    Counter(Box<[Linear; 2]>),
    /// A sum or difference; or a product or shift, whose second operand is fixed.
    Binary(BinaryOp, Box<[Linear; 2]>),
}

impl Linear {
    fn varies(&self) -> bool {
        match self {
            Linear::Fixed(..) => false,
            Linear::Counter(_) => true,
            Linear::Binary(_, sides) => sides.iter().any(Linear::varies),
        }
    }

    fn first(&self, builder: &mut Builder, ty: &Type) -> Value {
        match self {
            Linear::Fixed(value, extension) => {
                builder.resize(extension.unwrap_or(CastOp::SExt), value, ty.clone())
            }
            Linear::Counter(parts) => parts[0].first(builder, ty),
            Linear::Binary(op, sides) => {
                let [left, right] = [0, 1].map(|side| sides[side].first(builder, ty));
                builder.binary(*op, &left, &right)
            }
        }
    }

    fn step(&self, builder: &mut Builder, ty: &Type) -> Value {
        match self {
            Linear::Fixed(..) => Value::int(ty.clone(), 0),
            Linear::Counter(parts) => parts[1].first(builder, ty),
            Linear::Binary(op, sides) => {
                let scales = matches!(op, BinaryOp::Mul | BinaryOp::Shl);
                let left = sides[0].step(builder, ty);
                let right =
                    if scales { sides[1].first(builder, ty) } else { sides[1].step(builder, ty) };
                builder.binary(*op, &left, &right)
            }
        }
    }
}

/// A loop with one way in and one way round.
#[derive(Clone, Copy)]
struct Shape<'a> {
    loops: &'a Loops,
    id: LoopId,
    before: BlockId,
    latch: BlockId,
}

impl Shape<'_> {
    fn is_fixed(&self, function: &Function, value: &Value) -> bool {
        function.definition(value).is_none_or(|inst| !self.loops.contains(self.id, inst.block))
    }

    fn linear(
        &self,
        function: &Function,
        value: &Value,
        extension: Option<CastOp>,
        depth: u32,
    ) -> Option<Linear> {
        if self.is_fixed(function, value) {
            return Some(Linear::Fixed(value.clone(), extension));
        }
        let inst = function.definition(value).filter(|_| depth < MAX_DEPTH)?;
        let operand =
            |index: usize| self.linear(function, &inst.operands[index], extension, depth + 1);
        match inst.op {
            Op::Cast(_) => self.linear(
                function,
                &inst.operands[0],
                Some(joined_extension(function, inst, extension)?),
                depth + 1,
            ),
            Op::Phi(_) if inst.block == self.loops[self.id].header => {
                let from = |block| {
                    inst.incoming().find(|(_, from)| *from == block).map(|(value, _)| value)
                };
                let next = function.definition(from(self.latch)?).filter(|next| {
                    next.op == Op::Binary(BinaryOp::Add) && commutes_with(next, extension)
                })?;
                let step =
                    &next.operands[1 - next.operands.iter().position(|side| side == value)?];
                let parts =
                    [from(self.before)?, step].map(|part| Linear::Fixed(part.clone(), extension));
                self.is_fixed(function, step).then(|| Linear::Counter(parts.into()))
            }
            // Stepping a narrow sum of variables in a wider type costs more than it saves.
            Op::Binary(_) if extension.is_some() && inst.operands[1].as_constant().is_none() => {
                None
            }
            Op::Binary(op) if commutes_with(inst, extension) => {
                let [left, right] = [operand(0)?, operand(1)?];
                let (op, sides) = match op {
                    BinaryOp::Add | BinaryOp::Or => (BinaryOp::Add, [left, right]),
                    BinaryOp::Sub => (op, [left, right]),
                    BinaryOp::Mul if !left.varies() => (op, [right, left]),
                    BinaryOp::Mul if !right.varies() => (op, [left, right]),
                    BinaryOp::Shl if inst.operands[1].as_u64()? < 32 => (op, [left, right]),
                    _ => return None,
                };
                Some(Linear::Binary(op, sides.into()))
            }
            _ => None,
        }
    }

    /// A fixed pointer, and what is added to it: each index with its stride.
    fn address(
        &self,
        function: &Function,
        layout: &DataLayout,
        id: InstId,
    ) -> Option<(Value, Vec<(Linear, u64)>)> {
        let (mut pointer, mut terms) = (Value::Inst(id), Vec::new());
        while !self.is_fixed(function, &pointer) {
            let inst =
                function.definition(&pointer).filter(|_| terms.len() < MAX_DEPTH as usize)?;
            let (Op::GetElementPtr(source), &Type::Ptr(space), indices @ [_, ..]) =
                (&inst.op, &inst.ty, inst.operands.get(1..)?)
            else {
                return None;
            };
            for (index, (field, stride)) in
                indices.iter().zip(layout.gep_steps(source, indices.iter().map(Value::as_u64)))
            {
                let is_narrow =
                    function.type_of(index).scalar_bits() < Some(layout.index_bits(space));
                terms.push(match stride {
                    0 => (Linear::Fixed(Value::int(Type::I32, 1), None), field),
                    _ => (
                        self.linear(function, index, is_narrow.then_some(CastOp::SExt), 0)?,
                        stride,
                    ),
                });
            }
            pointer = inst.operands[0].clone();
        }
        terms.iter().any(|(term, _)| term.varies()).then_some((pointer, terms))
    }
}

fn step_pointers(function: &mut Function, layout: &DataLayout) -> bool {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &cfg.dominators());
    let mut found: FxHashMap<InstId, Vec<_>> = FxHashMap::default();
    for id in loops.ids() {
        let &[a, b] = cfg.predecessors(loops[id].header) else { continue };
        let (before, latch) = if loops.contains(id, a) { (b, a) } else { (a, b) };
        let shape = Shape { loops: &loops, id, before, latch };
        let own_blocks =
            loops[id].blocks.iter().filter(|&&block| loops.around(block).next() == Some(id));
        let has_variable_index = |inst: &InstId| {
            function[*inst].operands.iter().skip(1).any(|index| index.as_constant().is_none())
        };
        let insts = own_blocks
            .flat_map(|&block| function[block].insts.iter().copied())
            .filter(has_variable_index);
        let is_address = |inst: &InstId| matches!(function[*inst].op, Op::GetElementPtr(_));
        let stepped = |inst| {
            let address = shape.address(function, layout, inst);
            require!(
                address,
                "{} [grows|is not known to grow] by the same amount in every round",
                inst
            )
        };
        let addresses: Vec<_> = (insts.filter(is_address))
            .filter_map(|inst| {
                Some((shape, inst, guard::screen(function, inst, || stepped(inst))?))
            })
            .collect();
        let fit = guard::consider(function, addresses.first().map(|&(_, inst, _)| inst), || {
            addresses.first()?;
            let most = MAX_POINTERS_IN_A_LOOP;
            require!(
                addresses.len() <= most,
                "the loop needs [at most|more than] {} pointers",
                most
            )
        });
        if fit.is_some() {
            found.entry(function.terminator(before)).or_default().extend(addresses);
        }
    }
    if found.is_empty() {
        return false;
    }
    let mut prepared = Vec::new();
    function.rewrite(|builder, terminator| {
        for (shape, id, (mut first, terms)) in found.remove(&terminator)? {
            builder.span = builder.function[id].span;
            let ty = Type::Int(layout.index_bits(builder.function[id].ty.address_space()?));
            let mut step = Value::int(ty.clone(), 0);
            for (term, stride) in terms {
                let (index, change) = (term.first(builder, &ty), term.step(builder, &ty));
                let [offset, change] = [index, change]
                    .map(|count| builder.binary_with(BinaryOp::Mul, &count, stride as i64));
                (first, step) =
                    (builder.offset(&first, offset), builder.binary(BinaryOp::Add, &step, &change));
            }
            prepared.push((shape, id, first, step));
        }
        None
    });
    let mut replacements = Replacements::default();
    for (shape, id, first, step) in prepared {
        let (header, ty) = (loops[shape.id].header, function[id].ty.clone());
        let phi = function[id].derive(Op::Phi(vec![shape.before]), ty.clone(), [first]);
        let phi = function.insert_inst(header, 0, phi);
        let next = function[id].derive(Op::GetElementPtr(Type::I8), ty, [Value::Inst(phi), step]);
        let next = function.insert_inst(shape.latch, function[shape.latch].insts.len() - 1, next);
        function.add_incoming(phi, Value::Inst(next), shape.latch);
        replacements.insert(id, Value::Inst(phi));
    }
    replacements.apply(function)
}
