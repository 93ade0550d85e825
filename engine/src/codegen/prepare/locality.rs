//! From LLVM's CodeGenPrepare. Selection sees one block at a time, so what could be selected together
//! is brought into one block.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Pass;
use crate::codegen::build::value_type;
use crate::codegen::{Environment, guard, require};
use crate::dag::Rule;
use crate::ir::{
    BinaryOp, BlockId, CastOp, Function, Inst, InstId, IntPredicate, Op, Type, Uses, Value,
};
use crate::patterns::legality::Action;

pub const SINK_COMPARES: Pass = Pass {
    rule: Rule::new(
        "sink-compares",
        "A comparison is repeated in each block that uses it, where a branch can invert it.",
    )
    .formula("c = icmp a, b, used in another block -> icmp a, b in that block")
    .llvm("sinkCmpExpression")
    .optional(),
    run: |function, _| Ok(function.layout.len() > 1 && sink_compares(function)),
};

pub const ORDER_COMPARES: Pass = Pass {
    rule: Rule::new(
        "order-compares",
        "A comparison takes its operands in the order in which they are subtracted elsewhere, as \
         some chips get both from one instruction.",
    )
    .formula("y - x, icmp slt x, y -> y - x, icmp sgt y, x")
    .llvm("swapICmpOperandsToExposeCSEOpportunities")
    .optional(),
    run: |function, _| Ok(order_compares(function)),
};

pub const PLACE_EXTENSIONS: Pass = Pass {
    rule: Rule::new(
        "place-extensions",
        "An extension moves to its load, which can do it, and a value leaves its block in \
         one width only.",
    )
    .formula(
        "x = load p, and elsewhere sext x -> both in one block; y = zext x, and elsewhere x \
         -> trunc y",
    )
    .llvm("CodeGenPrepare::optimizeExt, CodeGenPrepare::optimizeExtUses")
    .optional(),
    run: |function, env| {
        Ok(function.layout.len() > 1
            && move_to_loads(function, env) | share_wide_values(function, env))
    },
};

fn sink_compares(function: &mut Function) -> bool {
    repeat_in_users(function, |function, id| {
        matches!(function[id].op, Op::ICmp(_) | Op::FCmp(_)).then(|| function[id].clone())
    })
}

fn order_compares(function: &mut Function) -> bool {
    use IntPredicate::*;
    let mut differences: FxHashMap<SmallVec<[Value; 2]>, usize> = FxHashMap::default();
    for id in function.inst_ids().filter(|&id| function[id].op == Op::Binary(BinaryOp::Sub)) {
        *differences.entry(function[id].operands.clone()).or_default() += 1;
    }
    let mut changed = false;
    for id in function.inst_ids().filter(|_| !differences.is_empty()).collect::<Vec<_>>() {
        let Op::ICmp(predicate) = function[id].op else { continue };
        let operands = &function[id].operands;
        let swapped: SmallVec<[Value; 2]> = operands.iter().rev().cloned().collect();
        let pays = guard::consider(function, id, || {
            require!(
                operands.iter().all(|it| it.as_constant().is_none()),
                "{} compares [two variables|with a constant]",
                id
            )?;
            require!(
                differences.get(&swapped) > differences.get(operands),
                "the operands of {} [are|are not] subtracted the other way round",
                id
            )
        });
        if pays.is_some() {
            let mirrored = match predicate {
                Eq | Ne => predicate,
                Ugt => Ult,
                Uge => Ule,
                Ult => Ugt,
                Ule => Uge,
                Sgt => Slt,
                Sge => Sle,
                Slt => Sgt,
                Sle => Sge,
            };
            (function[id].op, function[id].operands, changed) = (Op::ICmp(mirrored), swapped, true);
        }
    }
    changed
}

/// Gives each other block that uses an instruction its own `stand_in` for it, if there is one.
pub fn repeat_in_users(
    function: &mut Function,
    stand_in: impl Fn(&Function, InstId) -> Option<Inst>,
) -> bool {
    let mut copies: FxHashMap<(InstId, BlockId), InstId> = FxHashMap::default();
    function.rewrite(|builder, user| {
        for index in 0..builder.function[user].operands.len() {
            let (function, block) = (&*builder.function, builder.block());
            let used = function[user].operands[index].as_inst();
            let Some(id) = used.filter(|&id| function[id].block != block) else { continue };
            let Some(inst) = stand_in(function, id) else { continue };
            let has_room = guard::screen(function, user, || {
                require!(
                    !function[user].is_phi(),
                    "the user of {} [is not a phi|is a phi, before which nothing can stand]",
                    id
                )
            });
            if has_room.is_none() {
                continue;
            }
            let copy = *copies.entry((id, block)).or_insert_with(|| {
                let copy = builder.function.add_inst(inst);
                builder.place(copy);
                copy
            });
            builder.function[user].operands[index] = Value::Inst(copy);
        }
        None
    });
    !copies.is_empty()
}

/// Each extension of a scalar, with the instruction that it extends.
fn extensions(function: &Function) -> Vec<(InstId, InstId)> {
    let extends = |&id: &InstId| {
        matches!(function[id].op, Op::Cast(CastOp::SExt | CastOp::ZExt))
            && !function[id].ty.is_vector()
    };
    function
        .inst_ids()
        .filter(extends)
        .filter_map(|id| Some((id, function[id].operands[0].as_inst()?)))
        .collect()
}

fn is_truncate_free(env: &Environment, from: &Type, to: &Type) -> bool {
    let types = value_type(env, from).zip(value_type(env, to));
    types.is_some_and(|(from, to)| env.target.is_truncate_free(from, to))
}

fn move_to_loads(function: &mut Function, env: &Environment) -> bool {
    let (uses, mut changed) = (Uses::new(function), false);
    for (id, load) in extensions(function) {
        let (home, narrow, wide) = (function[load].block, &function[load].ty, &function[id].ty);
        if !matches!(function[load].op, Op::Load(_)) || function[id].block == home {
            continue;
        }
        let pays = guard::consider(function, id, || {
            let exists =
                value_type(env, narrow).zip(value_type(env, wide)).is_some_and(|(narrow, wide)| {
                    narrow.bits() >= 8
                        && env.is_type_legal(wide)
                        && env.legality.load_action(wide, narrow) == Action::Legal
                });
            require!(exists, "[a|no] load extends {} to {}", narrow, wide)?;
            let is_promoted = value_type(env, narrow).is_some_and(|ty| !env.is_type_legal(ty));
            let is_free = uses.of(&Value::Inst(load)).len() == 1
                || is_promoted
                || is_truncate_free(env, wide, narrow);
            require!(is_free, "other users of {} [need no|need an] instruction to narrow it", load)
        });
        if pays.is_some() {
            let old = function[id].block;
            function[old].insts.retain(|&other| other != id);
            function.append_before_terminator(home, id);
            // It now runs where its flags were not promised.
            function[id].flags = Default::default();
            changed = true;
        }
    }
    changed
}

fn share_wide_values(function: &mut Function, env: &Environment) -> bool {
    let (uses, mut wide_forms) = (Uses::new(function), FxHashMap::default());
    for (id, source) in extensions(function) {
        let home = function[id].block;
        let is_elsewhere = |user: &&InstId| function[**user].block != home;
        let is_plain =
            |&user: &InstId| !matches!(function[user].op, Op::Phi(_) | Op::Load(_) | Op::Store(_));
        if function[source].block != home
            || !uses.of(&Value::Inst(id)).iter().any(|user| is_elsewhere(&user))
        {
            continue;
        }
        let pays = guard::screen(function, id, || {
            let (wide, narrow) = (&function[id].ty, &function[source].ty);
            require!(
                is_truncate_free(env, wide, narrow),
                "narrowing {} to {} takes [no|an] instruction",
                wide,
                narrow
            )?;
            let are_plain = uses.of(&Value::Inst(source)).iter().filter(is_elsewhere).all(is_plain);
            require!(are_plain, "[no|a] phi, load or store in another block uses {}", source)
        });
        if pays.is_some() {
            wide_forms.entry(source).or_insert(id);
        }
    }
    !wide_forms.is_empty()
        && repeat_in_users(function, |function, id| {
            let wide = Value::Inst(*wide_forms.get(&id)?);
            Some(function[id].derive(Op::Cast(CastOp::Trunc), function[id].ty.clone(), [wide]))
        })
}
