//! LLVM's NaryReassociate.

use super::{AtHand, rewrite_downwards, variable_indices};
use crate::codegen::prepare::Pass;
use crate::codegen::prepare::address::{commutes_with, joined_extension};
use crate::codegen::prepare::cleanup::remove_dead_code;
use crate::codegen::prepare::evolution::{Evolution, Sum};
use crate::codegen::prepare::poison::{self, Promises};
use crate::codegen::{Environment, first_of, guard, require};
use crate::dag::Rule;
use crate::ir::{BinaryOp::*, Builder, CastOp, Cfg, Function, InstId, Op, Type, Uses, Value};

pub const REASSOCIATE: Pass = Pass {
    rule: Rule::new(
        "nary-reassociate",
        "A part of this sum or product has been computed before, so it is regrouped to use that.",
    )
    .formula("t = a + c, (a + b) + c -> t + b; t = &p[a], &p[a + b] -> &t[b]")
    .llvm("NaryReassociate")
    .optional(),
    run: |function, env| {
        let rounds = (0..MAX_ROUNDS).take_while(|_| reassociate(function, env));
        Ok(rounds.count() > 0)
    },
};

/// One regrouping can make way for another.
const MAX_ROUNDS: usize = 4;

/// A value as `rest` and a term that is applied last. In an address, that counts `size` bytes.
struct Split {
    rest: Sum,
    term: Value,
    size: i64,
}

fn reassociate(function: &mut Function, env: &Environment) -> bool {
    let (cfg, uses, promises) =
        (Cfg::new(function), Uses::new(function), Promises::new(function, env));
    let (dominators, mut evolution) = (cfg.dominators(), Evolution::new(&env.module.layout, None));
    let mut at_hand: AtHand<Sum, ()> = AtHand::new(function, &dominators);
    let regroup = |builder: &mut Builder, id: InstId| {
        let (function, inst) = (&*builder.function, builder.function[id].clone());
        let splits = match inst.op {
            Op::Binary(Add | Mul) => splits_of_operation(function, &mut evolution, &uses, id),
            Op::GetElementPtr(_) => splits_of_address(function, env, &mut evolution, id),
            _ => return None,
        };
        let whole = evolution.sum(function, &Value::Inst(id))?;
        let found = first_of(splits.unwrap_or_default(), |Split { rest, term, size }| {
            let usable = |(earlier, ()): (InstId, ())| {
                let earlier = Value::Inst(earlier);
                let is_new =
                    *function.type_of(&earlier) == inst.ty && !inst.operands.contains(&earlier);
                Some((promises.doubtful(function, &earlier).filter(|_| is_new)?, earlier))
            };
            let earlier = at_hand.find(function, &rest, id).into_iter().find_map(usable);
            let earlier = require!(earlier, "{} without {} [is|is not] at hand", id, term)?;
            Some((earlier, term, size))
        });
        let result = found.map(|((doubtful, earlier), term, size)| {
            poison::take_back(builder.function, &doubtful);
            if let Op::Binary(op) = inst.op {
                return builder.binary(op, &earlier, &term);
            }
            let count = builder.resize(CastOp::SExt, &term, Type::Int(whole.bits));
            let bytes = if size == 1 { count } else { builder.binary_with(Mul, &count, size) };
            builder.offset(&earlier, bytes)
        });
        at_hand.add(whole, result.as_ref().and_then(Value::as_inst).unwrap_or(id), ());
        result
    };
    let changed = rewrite_downwards(function, &cfg, guard::considering(regroup));
    if changed {
        remove_dead_code(function, env);
    }
    changed
}

/// `(a op b) op c` is `(a op c) op b` and `(b op c) op a`.
fn splits_of_operation(
    function: &Function,
    evolution: &mut Evolution,
    uses: &Uses,
    id: InstId,
) -> Option<Vec<Split>> {
    let (inst, mut splits) = (&function[id], Vec::new());
    for [inner, outer] in [[0, 1], [1, 0]].map(|sides| sides.map(|side| &inst.operands[side])) {
        // With other users, it would have to be computed all the same.
        let inner =
            function.definition(inner).filter(|it| it.op == inst.op && uses.of(inner).len() == 1);
        let Some(inner) = inner else { continue };
        for [kept, term] in [[0, 1], [1, 0]].map(|sides| sides.map(|side| &inner.operands[side])) {
            let (kept, outer) = (evolution.sum(function, kept)?, evolution.sum(function, outer)?);
            let rest = match inst.op {
                Op::Binary(Add) => kept.plus(&outer, 1),
                _ => evolution.times(&kept, &outer)?,
            };
            splits.push(Split { rest, term: term.clone(), size: 1 });
        }
    }
    Some(splits)
}

/// `&p[a + b]` is `&(&p[a])[b]` and `&(&p[b])[a]`, if a narrow `a + b` cannot wrap.
fn splits_of_address(
    function: &Function,
    env: &Environment,
    evolution: &mut Evolution,
    id: InstId,
) -> Option<Vec<Split>> {
    let (whole, mut splits) = (evolution.sum(function, &Value::Inst(id))?, Vec::new());
    for (index, size) in variable_indices(env, &function[id]) {
        let cast = function.definition(index);
        let cast = cast.filter(|it| joined_extension(function, it, None) == Some(CastOp::SExt));
        let narrow = cast.map_or(index, |cast| &cast.operands[0]);
        let is_extended = function.type_of(narrow).scalar_bits() < Some(whole.bits);
        let Some(sum) = function.definition(narrow).filter(|it| it.op == Op::Binary(Add)) else {
            continue;
        };
        if !commutes_with(sum, is_extended.then_some(CastOp::SExt)) {
            continue;
        }
        // If the sum is not negative and wraps neither way, neither term is negative.
        let is_unsigned = cast.is_some_and(|it| it.op == Op::Cast(CastOp::ZExt))
            && commutes_with(sum, Some(CastOp::ZExt));
        let count = evolution.resized(function, index, CastOp::SExt, whole.bits)?;
        let base = whole.plus(&count, size.wrapping_neg());
        for [kept, term] in [[0, 1], [1, 0]].map(|sides| sides.map(|side| &sum.operands[side])) {
            for extension in is_unsigned.then_some(CastOp::ZExt).into_iter().chain([CastOp::SExt]) {
                let kept = evolution.resized(function, kept, extension, whole.bits)?;
                splits.push(Split { rest: base.plus(&kept, size), term: term.clone(), size });
            }
        }
    }
    Some(splits)
}
