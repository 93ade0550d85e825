//! Computing a value from a similar one that is at hand.
//!
//! Both passes walk down the dominator tree, so what they have seen and what dominates the present
//! block is at hand. They compare values by their [`Sum`], however those were computed.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Pass;
use super::address::{commutes_with, joined_extension};
use super::evolution::{Evolution, Sum};
use crate::codegen::{Environment, guard, require};
use crate::dag::Rule;
use crate::ir::{
    BinaryOp::*, Builder, CastOp, Cfg, Dominators, Flags, Function, Inst, InstId, Op, Type, Uses,
    Value,
};

pub const REDUCE_STRAIGHT_LINE: Pass = Pass {
    rule: Rule::new(
        "slsr",
        "An earlier value differs from this one by a multiple of their stride, so an addition \
         replaces the multiplication.",
    )
    .formula("x = b * s, y = (b + 1) * s -> y = x + s; x = &p[s], y = &p[2 * s] -> y = &x[s]")
    .llvm("StraightLineStrengthReduce")
    .optional(),
    run: |function, env| Ok(reduce(function, env)),
};

pub const REASSOCIATE: Pass = Pass {
    rule: Rule::new(
        "nary-reassociate",
        "A part of this sum has been computed before, so the terms are regrouped to use it.",
    )
    .formula("t = a + c, (a + b) + c -> t + b; t = &p[a], &p[a + b] -> &t[b]")
    .llvm("NaryReassociate")
    .optional(),
    run: |function, env| Ok(reassociate(function, env)),
};

/// How many earlier values with one key are asked whether they dominate.
const MAX_CANDIDATES: usize = 50;

struct AtHand<K, T> {
    dominators: Dominators,
    seen: FxHashMap<K, Vec<(InstId, T)>>,
}

impl<K: Hash + Eq, T: Copy> AtHand<K, T> {
    fn new(function: &Function) -> Self {
        Self { dominators: Cfg::new(function).dominators(), seen: FxHashMap::default() }
    }

    /// The latest one that is computed on every way to `user`.
    fn find(&self, function: &Function, key: &K, user: InstId) -> Option<(InstId, T)> {
        let mut latest = self.seen.get(key)?.iter().rev().take(MAX_CANDIDATES).copied();
        latest.find(|&(id, _)| {
            function[id].ty == function[user].ty
                && self.dominators.dominates(function[id].block, function[user].block)
        })
    }

    fn add(&mut self, key: K, id: InstId, note: T) {
        self.seen.entry(key).or_default().push((id, note));
    }
}

/// [`Function::rewrite`], with each block after those that dominate it.
fn rewrite_downwards(
    function: &mut Function,
    visit: impl FnMut(&mut Builder, InstId) -> Option<Value>,
) -> bool {
    let order = Cfg::new(function).reverse_post_order().to_vec();
    let layout = std::mem::replace(&mut function.layout, order);
    let changed = function.rewrite(guard::considering(visit));
    function.layout = layout;
    changed
}

/// A value as `base + index * stride`, or as `(base + index) * stride`.
struct Form {
    base: Sum,
    index: i64,
    stride: Value,
    /// No addition could be cheaper than what computes it now.
    is_simplest: bool,
}

fn reduce(function: &mut Function, env: &Environment) -> bool {
    let mut evolution = Evolution::new(&env.module.layout, None);
    let mut at_hand: AtHand<(bool, Sum, Value), i64> = AtHand::new(function);
    rewrite_downwards(function, |builder, id| {
        let forms = forms_of(builder.function, env, &mut evolution, id)?;
        let is_product = builder.function[id].op == Op::Binary(Mul);
        let key = |form: &Form| (is_product, form.base.clone(), form.stride.clone());
        let found = forms.iter().rev().filter(|form| !form.is_simplest).find_map(|form| {
            let basis = at_hand.find(builder.function, &key(form), id);
            let (basis, index) = require!(
                basis,
                "[an|no] earlier value has the base of {} and the stride {}",
                id,
                form.stride
            )?;
            // An extended index may have wrapped in the earlier value, unless that is the smaller multiple.
            let is_extended =
                builder.function.type_of(&form.stride).scalar_bits() < Some(form.base.bits);
            let is_exact = !is_extended || index.unsigned_abs() <= form.index.unsigned_abs();
            require!(is_exact, "the index of {} [cannot|may] have wrapped", basis)?;
            Some((basis, form.index.wrapping_sub(index), form))
        });
        let result = found.map(|(basis, steps, form)| step_from(builder, basis, steps, form));
        let holder = result.as_ref().and_then(Value::as_inst).unwrap_or(id);
        forms.iter().for_each(|form| at_hand.add(key(form), holder, form.index));
        result
    })
}

/// `value` as a constant times something else.
fn as_multiple<'a>(
    function: &'a Function,
    value: &'a Value,
    promise: Flags,
) -> Option<(i64, &'a Value)> {
    let inst = function.definition(value).filter(|inst| inst.flags.contains(promise))?;
    match (&inst.op, inst.operands.get(1)?.as_i64()?) {
        (Op::Binary(Mul), factor) => Some((factor, &inst.operands[0])),
        (Op::Binary(Shl), count @ 0..31) => Some((1 << count, &inst.operands[0])),
        _ => None,
    }
}

fn forms_of(
    function: &Function,
    env: &Environment,
    evolution: &mut Evolution,
    id: InstId,
) -> Option<Vec<Form>> {
    let (inst, mut forms) = (&function[id], Vec::new());
    let bits = evolution.bits_of(&inst.ty)?;
    match (&inst.op, &inst.operands[..]) {
        (Op::Binary(Add), [x, y]) => {
            for (base, term) in [(x, y), (y, x)] {
                let (index, stride) =
                    as_multiple(function, term, Flags::empty()).unwrap_or((1, term));
                let (base, stride) = (evolution.sum(function, base)?, stride.clone());
                forms.push(Form { base, index, stride, is_simplest: matches!(index, 1 | -1) });
            }
        }
        (Op::Binary(Mul), [x, y]) => {
            for (factor, stride) in [(x, y), (y, x)] {
                let adds =
                    |it: &&Inst| matches!(it.op, Op::Binary(Add | Or)) && commutes_with(it, None);
                let parts = function
                    .definition(factor)
                    .filter(adds)
                    .and_then(|it| Some((&it.operands[0], it.operands[1].as_i64()?)));
                let (base, index) = parts.unwrap_or((factor, 0));
                let (base, stride) = (evolution.sum(function, base)?, stride.clone());
                forms.push(Form { base, index, stride, is_simplest: index == 0 });
            }
        }
        (Op::GetElementPtr(_), [_, indices @ ..]) => {
            let whole = evolution.sum(function, &Value::Inst(id))?;
            let is_alone = indices.iter().filter(|it| it.as_u64() != Some(0)).count() == 1;
            for (index, size) in variable_indices(env, inst) {
                let base = whole.plus(
                    &evolution.resized(function, index, CastOp::SExt, bits)?,
                    size.wrapping_neg(),
                );
                let narrow =
                    function.definition(index).filter(|it| it.op == Op::Cast(CastOp::SExt));
                for count in [Some(index), narrow.map(|it| &it.operands[0])].into_iter().flatten() {
                    for (times, stride) in
                        [Some((1, count)), as_multiple(function, count, Flags::NSW)]
                            .into_iter()
                            .flatten()
                    {
                        let (base, index, stride) =
                            (base.clone(), times.wrapping_mul(size), stride.clone());
                        forms.push(Form {
                            base,
                            index,
                            stride,
                            is_simplest: is_alone && matches!(times, 1 | -1),
                        });
                    }
                }
            }
        }
        _ => return None,
    }
    Some(forms)
}

/// Each index of a `getelementptr` that is no constant, with the bytes that it counts.
fn variable_indices<'a>(env: &Environment, inst: &'a Inst) -> Vec<(&'a Value, i64)> {
    let (Op::GetElementPtr(source), indices) = (&inst.op, &inst.operands[1..]) else {
        return Vec::new();
    };
    let steps = env.module.layout.gep_steps(source, indices.iter().map(Value::as_u64));
    let sized = indices.iter().zip(steps).map(|(index, (_, stride))| (index, stride as i64));
    sized.filter(|(index, _)| index.as_constant().is_none()).collect()
}

fn step_from(builder: &mut Builder, basis: InstId, steps: i64, form: &Form) -> Value {
    let basis = Value::Inst(basis);
    if steps == 0 {
        return basis;
    }
    let stride = builder.resize(CastOp::SExt, &form.stride, Type::Int(form.base.bits));
    let is_pointer = builder.type_of(&basis).is_pointer();
    let (op, steps) =
        if steps < 0 && !is_pointer { (Sub, steps.wrapping_neg()) } else { (Add, steps) };
    let bump = if steps == 1 { stride } else { builder.binary_with(Mul, &stride, steps) };
    if is_pointer { builder.offset(&basis, bump) } else { builder.binary(op, &basis, &bump) }
}

fn reassociate(function: &mut Function, env: &Environment) -> bool {
    let (uses, mut evolution) = (Uses::new(function), Evolution::new(&env.module.layout, None));
    let mut at_hand: AtHand<Sum, ()> = AtHand::new(function);
    rewrite_downwards(function, |builder, id| {
        let inst = builder.function[id].clone();
        if !matches!(inst.op, Op::Binary(Add) | Op::GetElementPtr(_)) {
            return None;
        }
        let whole = evolution.sum(builder.function, &Value::Inst(id))?;
        let found = last_terms(builder.function, env, &uses, &inst).into_iter().find_map(
            |(term, extension, size, without)| {
                let part = evolution.resized(builder.function, &term, extension, whole.bits)?;
                let rest = match without {
                    None => whole.plus(&part, -1),
                    Some((index, other)) => {
                        let index = evolution.resized(
                            builder.function,
                            &index,
                            CastOp::SExt,
                            whole.bits,
                        )?;
                        let other =
                            evolution.resized(builder.function, &other, extension, whole.bits)?;
                        whole.plus(&other.plus(&index, -1), size)
                    }
                };
                let earlier = at_hand
                    .find(builder.function, &rest, id)
                    .filter(|it| !inst.operands.contains(&Value::Inst(it.0)));
                let (earlier, ()) =
                    require!(earlier, "{} without {} [is|is not] at hand", id, term)?;
                Some((Value::Inst(earlier), term, extension, size))
            },
        );
        let result = found.map(|(earlier, term, extension, size)| {
            if inst.ty.is_integer() {
                return builder.binary(Add, &earlier, &term);
            }
            let count = builder.resize(extension, &term, Type::Int(whole.bits));
            let bytes = if size == 1 { count } else { builder.binary_with(Mul, &count, size) };
            builder.offset(&earlier, bytes)
        });
        at_hand.add(whole, result.as_ref().and_then(Value::as_inst).unwrap_or(id), ());
        result
    })
}

/// A term that could be added last, how it is extended, and the bytes that it counts. For an address,
/// also the index that it is a part of, and the rest of that.
type LastTerm = (Value, CastOp, i64, Option<(Value, Value)>);

fn last_terms(function: &Function, env: &Environment, uses: &Uses, inst: &Inst) -> Vec<LastTerm> {
    let as_sum = |value: &Value| function.definition(value).filter(|it| it.op == Op::Binary(Add));
    let mut terms = Vec::new();
    if inst.op == Op::Binary(Add) {
        // An inner sum with other users would have to be computed all the same.
        for inner in inst.operands.iter().filter(|it| uses.of(it).len() == 1).filter_map(as_sum) {
            terms.extend(
                inner.operands.iter().rev().map(|term| (term.clone(), CastOp::SExt, 1, None)),
            );
        }
    }
    for (index, size) in variable_indices(env, inst) {
        let index_bits = inst.ty.address_space().map(|space| env.module.layout.index_bits(space));
        let is_narrow = function.type_of(index).scalar_bits() < index_bits;
        let (narrow, extensions) = match function.definition(index).map(|it| (it, &it.op)) {
            _ if is_narrow => (index, vec![Some(CastOp::SExt)]),
            Some((cast, &Op::Cast(own @ (CastOp::SExt | CastOp::ZExt)))) => {
                (&cast.operands[0], vec![Some(own), joined_extension(function, cast, None)])
            }
            _ => (index, vec![None]),
        };
        let Some(sum) = as_sum(narrow) else { continue };
        for extension in extensions.into_iter().filter(|&extension| commutes_with(sum, extension)) {
            for [term, other] in
                [[1, 0], [0, 1]].map(|sides| sides.map(|side| sum.operands[side].clone()))
            {
                terms.push((
                    term,
                    extension.unwrap_or(CastOp::SExt),
                    size,
                    Some((index.clone(), other)),
                ));
            }
        }
    }
    terms
}
