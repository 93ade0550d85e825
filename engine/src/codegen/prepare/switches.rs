//! `switch` as comparisons and branches.

use std::cmp::Reverse;

use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Pass;
use crate::dag::Rule;
use crate::ir::{
    BinaryOp, BlockId, Builder, CastOp, Constant, ConstantKind, Function, Inst, IntPredicate, Op,
    Type, Value,
};

pub const LOWER_SWITCHES: Pass = Pass {
    rule: Rule::new(
        "lower-switches",
        "A switch becomes a jump table where its cases lie close together, and else a \
         binary search that ends in up to three tests in a row.",
    )
    .formula("switch x -> comparisons and branches")
    .llvm("LowerSwitch, SelectionDAGBuilder::visitSwitch"),
    run: |function, env| Ok(lower_switches(function, 3, env.target.has_jump_tables(env))),
};

pub const LOWER_SWITCHES_TO_TREES: Pass = Pass {
    rule: Rule::new(
        "lower-switches",
        "A switch becomes a binary search, since lanes can only part two ways at a time.",
    )
    .formula("switch x -> comparisons and branches")
    .llvm("LowerSwitch, SelectionDAGBuilder::visitSwitch"),
    run: |function, _| Ok(lower_switches(function, 1, false)),
};

/// As in llc, a table needs this many runs of cases, and may have this many entries for each case.
const MIN_TABLE_CASES: usize = 4;
const MAX_TABLE_SPREAD: usize = 10;
const MAX_TABLE_ENTRIES: usize = 1 << 16;

/// Neighbouring values, as signed numbers, that lead to one block.
#[derive(Clone)]
struct Case {
    low: BigInt,
    high: BigInt,
    target: BlockId,
}

struct Search {
    value: Value,
    /// `None` if the cases cover every value that can occur.
    default: Option<BlockId>,
    tests_in_a_row: usize,
    has_tables: bool,
    blocks: Vec<BlockId>,
    /// The block after the switch, which the last test can fall into.
    next: Option<BlockId>,
}

fn lower_switches(function: &mut Function, tests_in_a_row: usize, has_tables: bool) -> bool {
    let is_dead_end = |block: &BlockId| function[function[*block].insts[0]].op == Op::Unreachable;
    let dead_ends: FxHashSet<BlockId> =
        function.layout.iter().copied().filter(is_dead_end).collect();
    let next_blocks: FxHashMap<BlockId, BlockId> =
        function.layout.windows(2).map(|pair| (pair[0], pair[1])).collect();
    let mut lowered = Vec::new();
    function.rewrite(|builder, id| {
        let Op::Switch(targets) = &builder.function[id].op else { return None };
        let mut targets = targets.clone();
        let (value, cases) =
            (builder.function[id].operands[0].clone(), cases(&builder.function[id]));
        let default =
            Some(targets[0]).filter(|default| cases.is_empty() || !dead_ends.contains(default));
        let mut search = Search {
            value: value.clone(),
            default,
            tests_in_a_row,
            has_tables,
            blocks: vec![builder.block()],
            next: next_blocks.get(&builder.block()).copied(),
        };
        let range = range_of(builder.function, &value, &cases).filter(|_| tests_in_a_row == 1);
        let (floor, ceiling) = range.unzip();
        search.emit(builder, &cases, floor.as_ref(), ceiling.as_ref());
        targets.sort();
        targets.dedup();
        lowered.push((search.blocks, targets));
        Some(value)
    });
    for (blocks, targets) in &lowered {
        let mut sources: FxHashMap<BlockId, Vec<BlockId>> = FxHashMap::default();
        for &block in blocks {
            function
                .successors(block)
                .iter()
                .for_each(|&to| sources.entry(to).or_default().push(block));
        }
        for target in targets {
            for phi in function.phis(*target).collect::<Vec<_>>() {
                let is_switch =
                    |from: &BlockId| [blocks.first(), blocks.last()].contains(&Some(from));
                let (old, mut kept): (Vec<_>, Vec<_>) =
                    function.incoming(phi).into_iter().partition(|(_, from)| is_switch(from));
                kept.extend(
                    sources.get(target).into_iter().flatten().map(|&from| (old[0].0.clone(), from)),
                );
                function.set_incoming(phi, kept);
            }
        }
    }
    !lowered.is_empty()
}

/// The least that `value` can be and the first that it cannot, if it is one of several constants.
fn range_of(function: &Function, value: &Value, cases: &[Case]) -> Option<(BigInt, BigInt)> {
    let phi = function.definition(value).filter(|it| it.is_phi())?;
    let mut numbers: Vec<BigInt> = phi.operands.iter().map(signed).collect::<Option<_>>()?;
    numbers.extend([cases.first()?.low.clone(), cases.last()?.high.clone()]);
    Some((numbers.iter().min()?.clone(), numbers.iter().max()? + 1))
}

fn signed(constant: &Value) -> Option<BigInt> {
    let Constant { ty, kind: ConstantKind::Int(bits) } = constant.as_constant()? else {
        return None;
    };
    let width = u64::from(ty.scalar_bits()?);
    Some(BigInt::from(bits.clone()) - (BigInt::from(u8::from(bits.bit(width - 1))) << width))
}

/// In rising order, without those that lead to the default.
fn cases(switch: &Inst) -> Vec<Case> {
    let targets = switch.op.successors();
    let pairs =
        switch.operands.iter().zip(targets).skip(1).filter(|(_, target)| **target != targets[0]);
    let mut cases: Vec<Case> = pairs
        .filter_map(|(case, &target)| {
            signed(case).map(|low| Case { high: low.clone(), low, target })
        })
        .collect();
    cases.sort_by(|a, b| a.low.cmp(&b.low));
    cases.dedup_by(|next, run| {
        let continues = next.target == run.target && next.low == &run.high + 1;
        if continues {
            run.high = next.high.clone();
        }
        continues
    });
    cases
}

impl Search {
    /// Ends the present block, where the value is known to be from `floor` to below `ceiling`.
    fn emit(
        &mut self,
        builder: &mut Builder,
        cases: &[Case],
        floor: Option<&BigInt>,
        ceiling: Option<&BigInt>,
    ) {
        let ty = builder.type_of(&self.value);
        let constant = |value: &BigInt| Value::from(Constant::int(ty.clone(), value.clone()));
        if let Some(target) = self.outcome(cases, floor, ceiling) {
            builder.jump(target);
            return;
        }
        if let Some(entries) = self.table(cases) {
            return self.emit_table(builder, &cases[0].low, entries);
        }
        let ordered = self.in_order_of_tests(cases, ceiling.is_none());
        let cases = &ordered[..];
        let (condition, sides) = if cases.len() > self.tests_in_a_row {
            let (below, above) = cases.split_at(cases.len() / 2);
            let pivot = &above[0].low;
            (
                builder.compare(IntPredicate::Slt, &self.value, &constant(pivot)),
                [Err((below, floor, Some(pivot))), Err((above, Some(pivot), ceiling))],
            )
        } else {
            let Case { low, high, target } = &cases[0];
            let condition = if low == high {
                builder.compare(IntPredicate::Eq, &self.value, &constant(low))
            } else if self.tests_in_a_row == 1 && floor == Some(low) {
                builder.compare(IntPredicate::Sle, &self.value, &constant(high))
            } else if self.tests_in_a_row == 1 && ceiling == Some(&(high + 1)) {
                builder.compare(IntPredicate::Sge, &self.value, &constant(low))
            } else {
                let distance = builder.binary(BinaryOp::Sub, &self.value, &constant(low));
                builder.compare(IntPredicate::Ule, &distance, &constant(&(high - low)))
            };
            (condition, [Ok(*target), Err((&cases[1..], None, None))])
        };
        // A side is settled, or else has cases left to tell apart.
        let sides =
            sides.map(|side| side.or_else(|rest| self.outcome(rest.0, rest.1, rest.2).ok_or(rest)));
        let blocks = sides.map(|side| side.unwrap_or_else(|_| builder.new_block("switch")));
        builder.branch(&condition, blocks[0], blocks[1]);
        let mut rest: Vec<_> = sides.into_iter().zip(blocks).collect();
        // In a tree, the upper half comes first, as the structurizer will lay it.
        if self.tests_in_a_row == 1 {
            rest.reverse();
        }
        for (side, block) in rest {
            if let Err((cases, floor, ceiling)) = side {
                builder.continue_in(block);
                self.blocks.push(block);
                self.emit(builder, cases, floor, ceiling);
            }
        }
    }

    /// Of tests in a row, that for the most values comes first. Among the least likely, one whose
    /// target follows comes last, so that it can fall through.
    fn in_order_of_tests(&self, cases: &[Case], ends_switch: bool) -> Vec<Case> {
        let mut cases = cases.to_vec();
        if cases.len() <= self.tests_in_a_row {
            let size = |case: &Case| &case.high - &case.low;
            cases.sort_by_key(|case| Reverse(size(case)));
            let last = cases.len() - 1;
            let falls =
                |case: &Case| Some(case.target) == self.next && size(case) == size(&cases[last]);
            if let Some(place) = cases.iter().rposition(falls).filter(|_| ends_switch) {
                cases.swap(place, last);
            }
        }
        cases
    }

    /// The target for each value from the first case to the last, if a table of those pays.
    fn table(&self, cases: &[Case]) -> Option<Vec<BlockId>> {
        let first = cases.first().filter(|_| self.has_tables && cases.len() >= MIN_TABLE_CASES)?;
        let place = |value: &BigInt| {
            usize::try_from(value - &first.low).ok().filter(|&it| it < MAX_TABLE_ENTRIES)
        };
        let mut entries =
            vec![self.default.unwrap_or(first.target); place(&cases.last()?.high)? + 1];
        let mut filled = 0;
        for case in cases {
            let run = &mut entries[place(&case.low)?..=place(&case.high)?];
            run.fill(case.target);
            filled += run.len();
        }
        (entries.len() <= MAX_TABLE_SPREAD * filled).then_some(entries)
    }

    /// A table is a `switch` on an `i32` with the cases 0, 1, 2 and so on, that never takes its default.
    fn emit_table(&mut self, builder: &mut Builder, first: &BigInt, entries: Vec<BlockId>) {
        let ty = builder.type_of(&self.value);
        let index = builder.binary(
            BinaryOp::Sub,
            &self.value,
            &Constant::int(ty.clone(), first.clone()).into(),
        );
        if let Some(default) = self.default {
            let is_outside = builder.compare(
                IntPredicate::Ugt,
                &index,
                &Value::int(ty, entries.len() as i64 - 1),
            );
            let block = builder.new_block("table");
            builder.branch(&is_outside, default, block);
            builder.continue_in(block);
            self.blocks.push(block);
        }
        let index = builder.resize(CastOp::ZExt, &index, Type::I32);
        let numbers = (0..entries.len()).map(|number| Value::int(Type::I32, number as i64));
        let targets = [&entries[..1], &entries].concat();
        builder.emit(Op::Switch(targets), Type::Void, [index].into_iter().chain(numbers));
    }

    /// Where the value leads, if that needs no further test.
    fn outcome(
        &self,
        cases: &[Case],
        floor: Option<&BigInt>,
        ceiling: Option<&BigInt>,
    ) -> Option<BlockId> {
        match cases {
            [] => self.default,
            [only] => {
                let fills_range = floor == Some(&only.low) && ceiling == Some(&(&only.high + 1));
                (self.default.is_none() || fills_range).then_some(only.target)
            }
            _ => None,
        }
    }
}
