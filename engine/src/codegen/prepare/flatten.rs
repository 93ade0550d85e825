//! Conditions in a row, as `&&` and `||` give them, become one branch.

use rustc_hash::FxHashSet;

use super::Pass;
use super::effects::is_speculatable;
use crate::codegen::{Environment, guard, require};
use crate::dag::Rule;
use crate::ir::{BlockId, Cfg, Function, Op, Type, Uses, Value};

pub const FLATTEN_CONDITIONS: Pass = Pass {
    rule: Rule::new(
        "flatten-conditions",
        "A branch costs a wave more than a test that turns out needless, so all conditions of an \
         `if` are computed at once.",
    )
    .formula("if a { if b { x } } -> if a and b { x }")
    .llvm("FlattenCFG")
    .optional(),
    run: |function, env| Ok(function.layout.len() > 3 && flatten(function, env)),
};

/// Blocks that each go on to the next, or leave for `shared` by the edge numbered `side`.
struct Row {
    tests: Vec<BlockId>,
    shared: BlockId,
    side: usize,
}

fn flatten(function: &mut Function, env: &Environment) -> bool {
    let (cfg, uses) = (Cfg::new(function), Uses::new(function));
    let mut touched = FxHashSet::default();
    let mut merged = FxHashSet::default();
    for body in function.layout.clone() {
        let Some(row) = row_before(function, &cfg, body) else { continue };
        if row.tests.iter().any(|test| touched.contains(test)) {
            continue;
        }
        let branch = function.terminator(row.tests[0]);
        let decide = || require_flat(function, env, &cfg, &uses, &row, body);
        if guard::consider(function, branch, decide).is_some() {
            merge(function, &row);
            touched.extend(row.tests.iter().copied());
            merged.extend(row.tests[1..].iter().copied());
        }
    }
    function.layout.retain(|block| !merged.contains(block));
    !merged.is_empty()
}

/// The tests of an `if` without an `else`, the first one first, if it has several.
fn row_before(function: &Function, cfg: &Cfg, body: BlockId) -> Option<Row> {
    let &[join] = cfg.successors(body) else { return None };
    let last =
        *cfg.predecessors(body).iter().find(|&&from| cfg.successors(from) == [body, join])?;
    let (shared, side) = if cfg.predecessors(body).len() == 1 { (join, 1) } else { (body, 0) };
    let mut tests = vec![last];
    while let &[before] = cfg.predecessors(tests[tests.len() - 1])
        && let Op::CondBr(targets) = function[*function[before].insts.last()?].op
        && targets[side] == shared
        && before != last
    {
        tests.push(before);
    }
    tests.reverse();
    (tests.len() > 1).then_some(Row { tests, shared, side })
}

fn require_flat(
    function: &Function,
    env: &Environment,
    cfg: &Cfg,
    uses: &Uses,
    row: &Row,
    body: BlockId,
) -> Option<()> {
    let join = cfg.successors(body)[0];
    let has_phis = [body, join].iter().any(|&block| function.phis(block).next().is_some());
    require!(!has_phis, "[no|a] value depends on the way into {} or {}", body, join)?;
    let ways_in = row.tests.len() + usize::from(row.shared == join);
    require!(
        cfg.predecessors(row.shared).len() == ways_in,
        "[only this `if` leads|other branches lead] to {}",
        row.shared
    )?;
    for &test in &row.tests {
        let condition = &function[function.terminator(test)].operands[0];
        require!(uses.of(condition).len() == 1, "{} has [one use|several uses]", condition)?;
    }
    for &test in &row.tests[1..] {
        let (_, work) = function[test].insts.split_last()?;
        for &id in work {
            let may_run_early = !function[id].is_phi() && is_speculatable(&function[id], env);
            require!(may_run_early, "{} [may|may not] run before the test in front of it", id)?;
        }
    }
    Some(())
}

/// A `select` joins the conditions, since a later one may be poison where an earlier one decides.
fn merge(function: &mut Function, row: &Row) {
    let first = row.tests[0];
    for &test in &row.tests[1..] {
        let (earlier, later) = (function.terminator(first), function.terminator(test));
        let [so_far, next] = [earlier, later].map(|branch| function[branch].operands[0].clone());
        let decided = Value::int(Type::I1, (row.side == 0).into());
        let operands = match row.side {
            0 => [so_far, decided, next],
            _ => [so_far, next, decided],
        };
        let moved = std::mem::take(&mut function[test].insts);
        moved.iter().for_each(|&id| function[id].block = first);
        function[first].insts.pop();
        function[first].insts.extend(moved);
        let both = function[later].derive(Op::Select, Type::I1, operands);
        let both = function.insert_inst(first, function[first].insts.len() - 1, both);
        function[later].operands[0] = Value::Inst(both);
    }
}
