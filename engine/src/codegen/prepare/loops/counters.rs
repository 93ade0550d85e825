//! LLVM's LoopStrengthReduce: what grows by the same amount in every round is stepped, not computed.
//!
//! The pass finds the values of an innermost loop that are linear in its round and that something else
//! uses, lets [`formulas`] choose counters for them all at once, and computes each from its counter.

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::Pass;
use super::super::evolution::{Evolution, Expander, Shape, Sum};
use super::formulas::{self, Formula, Kind, Need};
use super::way_in;
use crate::codegen::prepare::poison::{self, Promises};
use crate::codegen::{Environment, guard, require};
use crate::dag::{Rule, ValueType};
use crate::ir::{
    BlockId, Cfg, Dominators, Flags, Function, InstId, IntPredicate, LoopId, Loops, Op,
    Replacements, Uses, Value,
};

pub const REDUCE_LOOP_STRENGTH: Pass = Pass {
    rule: Rule::new(
        "loop-reduce",
        "A value that depends on a loop's counter is advanced in each round instead of being \
         computed anew, with as few registers as possible.",
    )
    .formula("loop { &a[i], i + 1 == n } -> loop { p += 4, left -= 1, left == 0 }")
    .llvm("LoopStrengthReduce")
    .optional(),
    run: |function, env| Ok(function.layout.len() > 1 && reduce(function, env)),
};

const MAX_NEEDS: usize = 64;

/// How a value is handed to those who want it.
#[derive(Clone, Copy, PartialEq)]
enum Delivery {
    /// In the place of the instruction that computed it.
    Replace,
    /// To users after the loop, from counters that are stepped already.
    Afterwards,
    /// As this operand of the comparison that ends a round, from counters that are stepped already.
    ExitOperand(usize),
    /// The value is the difference of the sides of an equality.
    Equality { ends_round: bool },
}

struct Wanted {
    inst: InstId,
    delivery: Delivery,
    need: usize,
    offset: i64,
    /// Those that take the new value, where others must keep the old one.
    users: Vec<InstId>,
}

#[derive(Default)]
struct Survey {
    wanted: Vec<Wanted>,
    needs: Vec<Need>,
    phis: Vec<Sum>,
    known_needs: FxHashMap<(Kind, Sum, Option<i64>), usize>,
    known_offsets: FxHashSet<(usize, i64)>,
}

fn reduce(function: &mut Function, env: &Environment) -> bool {
    let cfg = Cfg::new(function);
    let dominators = cfg.dominators();
    let loops = Loops::new(&cfg, &dominators);
    let shape = |id: LoopId| {
        let (header, before) = (loops[id].header, way_in(&cfg, &loops, id)?);
        let &[a, b] = cfg.predecessors(header) else { return None };
        let latch = if a == before { b } else { a };
        let has_plain_edges = [before, latch]
            .iter()
            .all(|&it| function.successors(it).iter().filter(|&&to| to == header).count() == 1);
        has_plain_edges.then_some(Shape { id, before, header, latch })
    };
    let is_innermost =
        |&id: &LoopId| loops[id].blocks.iter().all(|&it| loops.around(it).next() == Some(id));
    let nest_of = |id: LoopId| loops.around(loops[id].header).map_while(shape).collect::<Vec<_>>();
    let nests: Vec<_> =
        loops.ids().filter(is_innermost).map(nest_of).filter(|it| !it.is_empty()).collect();
    if nests.is_empty() {
        return false;
    }
    let (uses, mut replacements) = (Uses::new(function), Replacements::default());
    let (size, promises) = (function.inst_capacity(), Promises::new(function, env));
    let mut reused = Vec::new();
    for nest in &nests {
        reused.extend(
            reduce_loop(function, env, (&loops, nest), &dominators, &uses, &mut replacements)
                .unwrap_or_default(),
        );
    }
    for id in reused {
        let doubtful = promises.doubtful(function, &Value::Inst(id));
        poison::take_back(function, &doubtful.unwrap_or_default());
    }
    replacements.apply(function) | (function.inst_capacity() != size)
}

/// Gives the values from before the loop that the new counters start from.
fn reduce_loop(
    function: &mut Function,
    env: &Environment,
    (loops, nest): (&Loops, &[Shape]),
    dominators: &Dominators,
    uses: &Uses,
    replacements: &mut Replacements,
) -> Option<Vec<InstId>> {
    let (shape, mut evolution) = (nest[0], Evolution::new(&env.module.layout, Some((loops, nest))));
    let mut insts: Vec<InstId> =
        loops[shape.id].blocks.iter().flat_map(|&block| function[block].insts.clone()).collect();
    let exit_test = exit_test(function, uses, shape);
    let is_after =
        |block| !loops.contains(shape.id, block) && dominators.dominates(shape.latch, block);
    add_followers(function, uses, &mut insts, is_after, |block| {
        dominators.dominates(block, shape.before)
    });
    let reads_after = |user: InstId, value: &Value| match function[user].is_phi() {
        true => {
            !loops.contains(shape.id, function[user].block)
                && function[user]
                    .incoming()
                    .all(|(it, from)| it != value || from == shape.latch || is_after(from))
        }
        false => is_after(function[user].block),
    };
    let survey = Survey::of(function, &mut evolution, uses, &insts, shape, exit_test, reads_after);
    let formulas = guard::consider(function, function.terminator(shape.latch), || {
        let count = survey.needs.len();
        require!(
            count > 0,
            "[a|no] value of the loop at {} changes by a fixed step",
            shape.header
        )?;
        require!(count <= MAX_NEEDS, "the loop has {} such values[|, which is too many]", count)?;
        let is_free =
            |from, to| env.target.is_truncate_free(ValueType::int(from), ValueType::int(to));
        formulas::choose(&mut evolution, &survey.needs, &survey.phis, is_free)
    })?;
    if let Some(test) = exit_test {
        function[shape.latch].insts.retain(|&id| id != test);
        function.append_before_terminator(shape.latch, test);
    }
    let mut expander = Expander::new(function, &evolution, dominators, insts[0]);
    for wanted in &survey.wanted {
        expander.origin = wanted.inst;
        expander.phi(&formulas[wanted.need].counter, 0);
    }
    let counters: Vec<InstId> = formulas.iter().map(|it| expander.phi(&it.counter, 0)).collect();
    for wanted in &survey.wanted {
        // A counter that stays, and its step, are wanted just as they are.
        let is_kept = |&phi: &InstId| {
            phi == wanted.inst
                || expander.function[phi].operands.contains(&Value::Inst(wanted.inst))
        };
        if counters.iter().any(is_kept) {
            continue;
        }
        expander.origin = wanted.inst;
        let kind = survey.needs[wanted.need].kind;
        let Some(value) = deliver(&mut expander, shape, wanted, kind, &formulas[wanted.need])
        else {
            continue;
        };
        if wanted.delivery == Delivery::Replace {
            replacements.insert(wanted.inst, value);
            continue;
        }
        for &user in &wanted.users {
            let operands = expander.function[user].operands.iter_mut();
            operands
                .filter(|it| it.as_inst() == Some(wanted.inst))
                .for_each(|it| *it = value.clone());
        }
    }
    Some(expander.reused)
}

/// Adds the arithmetic after the loop that needs only its values and those from before it.
fn add_followers(
    function: &Function,
    uses: &Uses,
    insts: &mut Vec<InstId>,
    is_after: impl Fn(BlockId) -> bool,
    is_before: impl Fn(BlockId) -> bool,
) {
    let (mut known, mut next): (FxHashSet<InstId>, _) = (insts.iter().copied().collect(), 0);
    while let Some(&id) = insts.get(next) {
        for &user in uses.of(&Value::Inst(id)) {
            let inst = &function[user];
            let mut sources = inst.operands.iter().filter_map(Value::as_inst);
            let follows = is_after(inst.block)
                && poison::is_transparent(inst)
                && sources.all(|it| known.contains(&it) || is_before(function[it].block));
            if follows && known.insert(user) {
                insts.push(user);
            }
        }
        next += 1;
    }
}

/// The comparison that decides whether there is another round, and serves nothing else.
fn exit_test(function: &Function, uses: &Uses, shape: Shape) -> Option<InstId> {
    let branch = &function[function.terminator(shape.latch)];
    let condition = branch.operands.first().filter(|_| matches!(branch.op, Op::CondBr(_)))?;
    let test = function.definition(condition)?;
    let is_own = matches!(test.op, Op::ICmp(_))
        && test.block == shape.latch
        && uses.of(condition).len() == 1;
    condition.as_inst().filter(|_| is_own)
}

impl Survey {
    fn of(
        function: &Function,
        evolution: &mut Evolution,
        uses: &Uses,
        insts: &[InstId],
        shape: Shape,
        exit_test: Option<InstId>,
        reads_after: impl Fn(InstId, &Value) -> bool,
    ) -> Survey {
        let mut survey = Survey::default();
        let mut linear = FxHashMap::default();
        for &id in insts {
            let sum = evolution.sum(function, &Value::Inst(id));
            let is_counted =
                |sum: &Sum| evolution.is_linear(sum) && matches!(sum.bits, 16 | 32 | 64);
            linear.extend(sum.filter(is_counted).map(|sum| (id, sum)));
        }
        // The tests that are rewritten, and so do not keep their operands.
        let mut tests = Vec::new();
        for &id in insts {
            let Op::ICmp(predicate) = function[id].op else { continue };
            let operands = &function[id].operands;
            let sum_of = |side: usize| linear.get(&operands[side].as_inst()?);
            let Some(side) = (0..2).find(|&side| sum_of(side).is_some()) else { continue };
            let bound =
                evolution.sum(function, &operands[1 - side]).filter(|it| evolution.level(it) > 0);
            let Some(sum) = sum_of(side).filter(|_| sum_of(1 - side).is_none()) else { continue };
            let ends_round = exit_test == Some(id);
            let one_round_earlier = |sum: &Sum| sum.plus(&sum.step(0), -i64::from(ends_round));
            let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
            if let Some(bound) =
                bound.filter(|_| is_equality && function.type_of(&operands[0]).is_integer())
            {
                let distance = one_round_earlier(&bound.plus(sum, -1));
                let leaves_at_zero = || {
                    let again = function.successors(shape.latch)
                        [usize::from(predicate == IntPredicate::Eq)];
                    again == shape.header && counts_down_to_zero(&distance)
                };
                let kind = Kind::Zero { may_scale: ends_round && leaves_at_zero() };
                survey.add(id, Delivery::Equality { ends_round }, kind, &distance);
            } else if ends_round {
                survey.add(id, Delivery::ExitOperand(side), Kind::Plain, &one_round_earlier(sum));
            } else {
                continue;
            }
            tests.push(id);
        }
        for &id in insts {
            let (value, Some(sum)) = (Value::Inst(id), linear.get(&id)) else { continue };
            if function[id].is_phi() {
                survey.phis.push(sum.clone());
            }
            let stays = |user: &&InstId| !linear.contains_key(*user) && !tests.contains(*user);
            let users: Vec<InstId> = uses.of(&value).iter().filter(stays).copied().collect();
            let is_access = |&user: &InstId| function[user].pointer() == Some(&value);
            if !users.is_empty() {
                let kind = if users.iter().all(is_access) { Kind::Address } else { Kind::Plain };
                match users.iter().all(|&user| reads_after(user, &value)) {
                    true => survey.add(id, Delivery::Afterwards, kind, &sum.plus(&sum.step(0), -1)),
                    false => survey.add(id, Delivery::Replace, kind, sum),
                }
                survey.wanted.last_mut().expect("it was just added").users = users;
            }
        }
        survey
    }

    fn add(&mut self, inst: InstId, delivery: Delivery, kind: Kind, sum: &Sum) {
        let (offset, sum) = (sum.offset(), sum.without_offset());
        // Addresses that differ only in their offsets share a need.
        let key = (kind, sum.clone(), (kind != Kind::Address).then_some(offset));
        let need = *self.known_needs.entry(key).or_insert(self.needs.len());
        if need == self.needs.len() {
            self.needs.push(Need { kind, sum, offsets: Vec::new() });
        }
        if self.known_offsets.insert((need, offset)) {
            self.needs[need].offsets.push(offset);
        }
        self.wanted.push(Wanted { inst, delivery, need, offset, users: Vec::new() });
    }
}

/// Whether it starts at a small number and arrives at zero exactly, so that no multiple of it wraps.
fn counts_down_to_zero(distance: &Sum) -> bool {
    let numbers = distance.start(0).as_constant().zip(distance.step(0).as_constant());
    numbers.is_some_and(|(start, step)| {
        let is_small = start.unsigned_abs() < 1 << (distance.bits - 14);
        is_small && start.signum() == -step.signum() && start.checked_rem(step) == Some(0)
    })
}

/// Computes the value. Gives it back if it is to replace the wanted instruction.
fn deliver(
    expander: &mut Expander,
    shape: Shape,
    wanted: &Wanted,
    kind: Kind,
    formula: &Formula,
) -> Option<Value> {
    let phi = expander.phi(&formula.counter, 0);
    let function = &*expander.function;
    let counter = match wanted.delivery {
        Delivery::Replace | Delivery::Equality { ends_round: false } => Value::Inst(phi),
        _ => function[phi].incoming().find(|(_, from)| *from == shape.latch)?.0.clone(),
    };
    let is_after_phis = |id: &&InstId| !function[**id].is_phi();
    let place = match wanted.delivery {
        Delivery::Afterwards => function.terminator(shape.latch),
        _ if function[wanted.inst].is_phi() => {
            *function[shape.header].insts.iter().find(is_after_phis)?
        }
        _ => wanted.inst,
    };
    let rest = formula.rest.plus_constant(wanted.offset.wrapping_mul(formula.scale));
    let counter = expander.truncate(place, counter, rest.bits);
    if let Delivery::Equality { .. } = wanted.delivery {
        let bound = expander.before(&rest.scaled(-1), 0);
        expander.function[place].operands = [counter, bound].into();
        expander.function[place].flags = Flags::empty();
        return None;
    }
    // An access takes the constant as its immediate, so that is added last.
    let parts = match kind {
        Kind::Address => vec![rest.without_offset(), Sum::constant(rest.offset(), rest.bits)],
        _ => vec![rest],
    };
    let value = parts.iter().fold(counter, |value, part| {
        let part = expander.before(part, 0);
        expander.add(place, value, part)
    });
    if let Delivery::ExitOperand(side) = wanted.delivery {
        expander.function[place].operands[side] = value;
        return None;
    }
    Some(value)
}
