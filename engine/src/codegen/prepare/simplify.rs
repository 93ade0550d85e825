//! LLVM's EarlyCSE: one walk down the dominator tree that folds, and reuses what is at hand.
//!
//! In a preorder walk, a remembered value that does not dominate the present block dominates no
//! later one either, so the tables need no scopes.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Pass;
use super::address::rank;
use super::effects::{Effect, effect};
use crate::codegen::build::{binary_opcode, integer_code};
use crate::codegen::initializer::displacement;
use crate::codegen::{Environment, guard, refuse, require};
use crate::dag::{self, Rule, ValueType};
use crate::ir::{
    BlockId, CastOp, Cfg, Constant, ConstantKind, DataLayout, Dominators, Function, Inst, InstId,
    Linkage, Op, Replacements, Type, Value,
};

pub const SIMPLIFY: Pass = Pass {
    rule: Rule::new(
        "early-cse",
        "A value that is already at hand, from an equal instruction or from the last access \
         to the same address, is not computed or loaded again.",
    )
    .formula("x + y, and later x + y -> the first one")
    .llvm("EarlyCSE")
    .optional(),
    run: |function, env| Ok(simplify(function, env)),
};

/// How many `insertvalue`s an `extractvalue` looks through.
const MAX_INSERTS: usize = 256;

/// What an address held at one time.
struct Contents {
    value: Value,
    block: BlockId,
    /// Changes whenever memory may have been written.
    generation: usize,
}

/// What two instructions that compute the same have in common.
#[derive(PartialEq, Hash)]
struct Expression<'a> {
    op: &'a Op,
    ty: &'a Type,
    /// The operands, in an order that does not depend on how a commutative pair was written.
    first: &'a [Value],
    rest: &'a [Value],
}

impl Expression<'_> {
    fn of(inst: &Inst) -> Expression<'_> {
        let (mut first, mut rest) = inst.operands.split_at(inst.operands.len().min(1));
        if matches!(inst.op, Op::Binary(op) if op.is_commutative())
            && rank(&rest[0]) < rank(&first[0])
        {
            std::mem::swap(&mut first, &mut rest);
        }
        Expression { op: &inst.op, ty: &inst.ty, first, rest }
    }
}

struct Simplifier<'a> {
    env: &'a Environment<'a>,
    dominators: Dominators,
    replacements: Replacements,
    /// By the hash of their [`Expression`]. Of two that only share a hash, the later is kept.
    expressions: FxHashMap<u64, InstId>,
    memory: FxHashMap<(Value, Type), Contents>,
    dead_stores: FxHashSet<InstId>,
    /// The write that began each generation. The others begin where paths meet.
    generations: Vec<Option<InstId>>,
}

fn simplify(function: &mut Function, env: &Environment) -> bool {
    let cfg = Cfg::new(function);
    let mut pass = Simplifier {
        env,
        dominators: cfg.dominators(),
        replacements: Replacements::default(),
        expressions: FxHashMap::with_capacity_and_hasher(function.inst_capacity(), FxBuildHasher),
        memory: FxHashMap::default(),
        dead_stores: FxHashSet::default(),
        generations: vec![None],
    };
    let mut pending = vec![(function.entry(), 0)];
    while let Some((block, inherited)) = pending.pop() {
        let generation =
            if cfg.predecessors(block).len() == 1 { inherited } else { pass.next_generation(None) };
        let generation = pass.visit(function, block, generation);
        pending
            .extend(pass.dominators.children(block).iter().rev().map(|&child| (child, generation)));
    }
    function.retain_insts(|id| !pass.dead_stores.contains(&id));
    pass.replacements.apply(function) | !pass.dead_stores.is_empty()
}

impl Simplifier<'_> {
    fn next_generation(&mut self, writer: Option<InstId>) -> usize {
        self.generations.push(writer);
        self.generations.len() - 1
    }

    /// What the access `id` is sure to find at `place`, when memory is in `generation`.
    fn contents(
        &self,
        function: &Function,
        id: InstId,
        place: &(Value, Type),
        generation: usize,
    ) -> Option<&Contents> {
        let (inst, known) = (&function[id], self.memory.get(place)?);
        require!(
            self.dominators.dominates(known.block, inst.block),
            "[every|not every] path to {} passes the earlier access to {}",
            id,
            place.0
        )?;
        let is_fresh = known.generation == generation || inst.metadata.has("invariant.load");
        match self.generations[generation] {
            Some(writer) if !is_fresh => refuse!(
                "{} comes between {} and the earlier access to {}, and this pass takes it to write anywhere",
                writer,
                id,
                place.0
            ),
            _ => require!(
                is_fresh.then_some(known),
                "{} [still holds|held] {}[|, but paths meet before {}, and this pass does not ask what they write]",
                place.0,
                known.value,
                id
            ),
        }
    }

    /// Returns the generation of memory at the end of the block.
    fn visit(&mut self, function: &mut Function, block: BlockId, mut generation: usize) -> usize {
        let mut unread_store: Option<(InstId, (Value, Type))> = None;
        for id in function[block].insts.clone() {
            self.replacements.apply_to(&mut function[id]);
            let inst = &function[id];
            if let Some(value) = fold(function, id).or_else(|| fold_load(function, self.env, id)) {
                self.replacements.insert(id, value);
                continue;
            }
            let Some(pointer) = inst.pointer().filter(
                |_| matches!(&inst.op, Op::Load(access) | Op::Store(access) if access.is_simple()),
            ) else {
                if matches!(inst.op, Op::Load(_) | Op::Store(_)) {
                    guard::consider(function, id, || -> Option<()> {
                        refuse!("{} is volatile or atomic", id)
                    });
                }
                match effect(inst, self.env) {
                    Effect::None => self.reuse(function, id),
                    Effect::Placed => {}
                    Effect::Reads => unread_store = None,
                    Effect::Writes => {
                        (unread_store, generation) = (None, self.next_generation(Some(id)))
                    }
                }
                continue;
            };
            let place = (pointer.clone(), function.access_type(inst).clone());
            let contents = || {
                self.contents(function, id, &place, generation)
                    .map(|it| (it.value.clone(), it.generation))
            };
            let known = match inst.op {
                Op::Load(_) => guard::consider(function, id, contents),
                _ => guard::quietly(contents),
            };
            let value = match (&inst.op, known) {
                (Op::Load(_), Some((held, _))) => {
                    self.replacements.insert(id, held);
                    continue;
                }
                (Op::Load(_), None) => {
                    unread_store = None;
                    Value::Inst(id)
                }
                (_, Some((held, since))) if held == inst.operands[0] && since == generation => {
                    self.dead_stores.insert(id);
                    continue;
                }
                _ => {
                    let earlier = unread_store.replace((id, place.clone()));
                    self.dead_stores.extend(
                        earlier
                            .filter(|(_, overwritten)| *overwritten == place)
                            .map(|(store, _)| store),
                    );
                    generation = self.next_generation(Some(id));
                    inst.operands[0].clone()
                }
            };
            self.memory.insert(place, Contents { value, block, generation });
        }
        generation
    }

    fn reuse(&mut self, function: &mut Function, id: InstId) {
        let inst = &function[id];
        let expression = Expression::of(inst);
        let earlier = self.expressions.entry(FxBuildHasher.hash_one(&expression)).or_insert(id);
        let first = *earlier;
        let is_at_hand = first != id
            && Expression::of(&function[first]) == expression
            && guard::consider(function, id, || {
                let dominates = self.dominators.dominates(function[first].block, inst.block);
                require!(
                    dominates,
                    "[every|not every] path to {} passes {}, which computes the same",
                    id,
                    first
                )
            })
            .is_some();
        if is_at_hand {
            let (flags, metadata) = (inst.flags, inst.metadata.clone());
            let kept = &mut function[*earlier];
            kept.flags &= flags;
            kept.metadata.0.retain(|attachment| metadata.0.contains(attachment));
            self.replacements.insert(id, Value::Inst(*earlier));
        } else {
            *earlier = id;
        }
    }
}

/// Only what decides branches and addresses is folded here. The DAG does the rest, in plain view.
fn fold(function: &Function, id: InstId) -> Option<Value> {
    let inst = &function[id];
    match (&inst.op, &inst.operands[..]) {
        (Op::Phi(_), operands) => {
            let mut others = operands.iter().filter(|value| **value != Value::Inst(id));
            others.next().filter(|first| others.all(|other| other == *first)).cloned()
        }
        (Op::Select, [condition, yes, no]) => {
            condition.as_u64().map(|bit| if bit == 1 { yes } else { no }).cloned()
        }
        (Op::Cast(CastOp::Bitcast), [source]) if *function.type_of(source) == inst.ty => {
            Some(source.clone())
        }
        (Op::GetElementPtr(_), [base, indices @ ..]) => {
            let stays = indices.iter().all(|index| index.as_u64() == Some(0));
            stays.then(|| base.clone())
        }
        (Op::ExtractValue(path), [aggregate]) => {
            let inserts = std::iter::successors(function.definition(aggregate), |insert| {
                function.definition(insert.operands.first()?)
            });
            for insert in inserts.take(MAX_INSERTS) {
                match &insert.op {
                    Op::InsertValue(written) if written == path => {
                        return Some(insert.operands[1].clone());
                    }
                    Op::InsertValue(written) if written.iter().zip(path).any(|(a, b)| a != b) => {}
                    _ => break,
                }
            }
            None
        }
        _ if inst.intrinsic().is_some_and(Inst::returns_first_argument) => {
            inst.args().first().filter(|first| *function.type_of(first) == inst.ty).cloned()
        }
        _ => fold_integers(inst).map(|bits| Constant::int(inst.ty.clone(), bits).into()),
    }
}

/// The number that a load finds in a constant whose initializer no other module can replace.
fn fold_load(function: &Function, env: &Environment, id: InstId) -> Option<Value> {
    let (inst, layout) = (&function[id], &env.module.layout);
    let Op::Load(access) = &inst.op else { return None };
    let (mut pointer, mut offset) = (inst.operands[0].as_constant()?, 0i64);
    while let ConstantKind::Expr { op, operands, .. } = &pointer.kind {
        if *op != Op::Cast(CastOp::AddrSpaceCast) {
            offset = offset.checked_add(displacement(layout, op, operands)?)?;
        }
        pointer = &operands[0];
    }
    let ConstantKind::Global(name) = &pointer.kind else { return None };
    let global = env.module.global(name)?;
    let may_change = global.externally_initialized
        || matches!(global.linkage, Linkage::Weak | Linkage::LinkOnce | Linkage::Common);
    if !access.is_simple() || !global.is_constant || may_change {
        return None;
    }
    let found = scalar_at(layout, global.initializer.as_ref()?, offset.try_into().ok()?)?;
    (found.ty == inst.ty).then(|| found.into())
}

/// The integer or float that begins `offset` bytes into `whole`.
fn scalar_at(layout: &DataLayout, whole: &Constant, offset: u64) -> Option<Constant> {
    let (index, start) = match &whole.ty {
        Type::Array(length, element) => {
            let stride = layout.alloc_size(element);
            let index = offset.checked_div(stride).filter(|index| index < length)?;
            (index, index * stride)
        }
        Type::Struct(body) => {
            let starts = layout.struct_layout(body).offsets;
            let index = starts.iter().rposition(|&start| start <= offset)?;
            (index as u64, starts[index])
        }
        _ => {
            let is_number = matches!(whole.kind, ConstantKind::Int(_) | ConstantKind::Float(_));
            return (is_number && offset == 0).then(|| whole.clone());
        }
    };
    match &whole.kind {
        ConstantKind::Aggregate(members) => {
            scalar_at(layout, members.get(index as usize)?, offset - start)
        }
        _ => scalar_at(layout, &whole.member(index)?, offset - start),
    }
}

fn fold_integers(inst: &Inst) -> Option<u128> {
    let Type::Int(bits @ ..=128) = inst.ty else { return None };
    let constant = |index: usize| {
        let constant = inst.operands.get(index)?.as_constant()?;
        let ty = ValueType::int(constant.ty.scalar_bits().filter(|&bits| bits <= 128)?);
        Some(dag::Constant { bits: constant.as_u128()?, ty })
    };
    match inst.op {
        Op::Binary(op) => {
            dag::evaluate(binary_opcode(op), ValueType::int(bits), &[constant(0)?, constant(1)?])
        }
        Op::ICmp(predicate) => {
            Some(constant(0)?.compare(constant(1)?, integer_code(predicate)).into())
        }
        Op::Cast(CastOp::Trunc | CastOp::ZExt) => Some(constant(0)?.bits),
        Op::Cast(CastOp::SExt) => Some(constant(0)?.signed() as u128),
        _ => None,
    }
}
