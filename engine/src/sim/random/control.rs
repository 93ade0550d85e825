//! Random control flow: branches, loops, and graphs of any shape.

use petgraph::algo::dominators;
use petgraph::graph::DiGraph;

use super::Line;
use super::generator::{Generator, Variable};
use super::types::{Type, list};

/// The phis of one block, whose text is written once all edges into it are known.
struct Phis {
    first_line: usize,
    names: Vec<String>,
}

/// What one edge brings to the phis of its target, and the block that it comes from.
type Incoming = (Vec<String>, String);

impl Generator {
    /// Runs a few statements, and gives a value of each of `types` from among their results.
    fn run_body(&mut self, depth: u32, most: u32, types: &[Type]) -> Vec<String> {
        let (start, count) = (self.body.scope.len(), self.dice.roll(..=most));
        self.statements(count, depth);
        let stores = self.dice.roll(..2);
        self.store_latest(start, stores as usize);
        self.operands(types)
    }

    fn operands(&mut self, types: &[Type]) -> Vec<String> {
        types.iter().map(|&ty| self.operand(ty)).collect()
    }

    fn carried_types(&mut self) -> Vec<Type> {
        (0..self.dice.roll(1..3))
            .map(|_| if self.dice.one_in(6) { Type::I1 } else { self.any_type() })
            .collect()
    }

    fn open_phis(&mut self, types: &[Type]) -> Phis {
        let first_line = self.body.lines.len();
        let names: Vec<_> = types.iter().map(|_| self.name("%p")).collect();
        for (name, &ty) in names.iter().zip(types) {
            self.fixed("");
            self.bring_into_scope(name, ty);
        }
        Phis { first_line, names }
    }

    fn close_phis(&mut self, phis: &Phis, types: &[Type], incoming: &[Incoming]) {
        for (index, (name, ty)) in phis.names.iter().zip(types).enumerate() {
            let sources =
                incoming.iter().map(|(values, block)| format!("[{}, %{block}]", values[index]));
            self.body.lines[phis.first_line + index] =
                Line::fixed(format!("  {name} = phi {ty} {}", list(sources)));
        }
    }

    /// Ends the block with a jump to any of `targets`.
    fn jump(&mut self, targets: &[&str]) {
        let terminator = match targets {
            [only] => format!("br label %{only}"),
            [yes, no] => format!("br i1 {}, label %{yes}, label %{no}", self.comparison(1)),
            [default, cases @ ..] => {
                let selector = self.below(Type::I32, 4);
                let cases =
                    [0, 1, 3].iter().zip(cases).map(|(n, to)| format!(" i32 {n}, label %{to}"));
                format!("switch i32 {selector}, label %{default} [{} ]", cases.collect::<String>())
            }
            [] => "unreachable".to_owned(),
        };
        self.fixed(format!("  {terminator}"));
    }

    /// An `if`, an `if` with an `else`, or a `switch`.
    pub fn branch(&mut self, depth: u32) {
        let (types, join) = (self.carried_types(), self.name("join"));
        let arms: Vec<_> =
            (0..self.dice.pick(&[1, 1, 2, 2, 3])).map(|_| self.name("arm")).collect();
        let (mut incoming, mut targets) =
            (Vec::new(), Vec::from_iter(arms.iter().map(|arm| &**arm)));
        if arms.len() != 2 {
            incoming.push((self.operands(&types), self.body.block.clone()));
            targets.insert(self.dice.roll(..2) as usize, &join);
        }
        self.jump(&targets);
        let outer = self.body.scope.len();
        for arm in &arms {
            self.begin(arm);
            incoming.push((self.run_body(depth, 4, &types), self.body.block.clone()));
            self.jump(&[&join]);
            self.body.scope.truncate(outer);
        }
        self.begin(&join);
        let phis = self.open_phis(&types);
        self.close_phis(&phis, &types, &incoming);
    }

    /// A counted loop, which may also leave early. What it computes stays in scope after it.
    pub fn repeat(&mut self, depth: u32) {
        let carried = self.carried_types();
        let (mut initial, last) = (self.operands(&carried), self.below(Type::I32, 4));
        let [header, exit] = ["loop", "exit"].map(|prefix| self.name(prefix));
        let (before, types) = (self.body.block.clone(), [&carried[..], &[Type::I32]].concat());
        initial.push("0".to_owned());
        self.jump(&[&header]);
        self.begin(&header);
        let phis = self.open_phis(&types);
        let (mut next, mut visible) = (self.run_body(depth, 4, &carried), None);
        for _ in 0..self.dice.pick(&[0, 0, 0, 1, 1, 2, 4]) {
            let rest = self.name("rest");
            self.jump(&[&exit, &rest]);
            visible.get_or_insert(self.body.scope.len());
            self.begin(&rest);
            next = self.run_body(depth + 1, 2, &carried);
        }
        let counter = &phis.names[carried.len()];
        next.push(self.helper(format!("add i32 {counter}, 1")));
        let goes_on = self.helper(format!("icmp ult i32 {counter}, {last}"));
        self.fixed(format!("  br i1 {goes_on}, label %{header}, label %{exit}"));
        self.close_phis(&phis, &types, &[(initial, before), (next, self.body.block.clone())]);
        self.body.scope.truncate(visible.unwrap_or(usize::MAX));
        self.begin(&exit);
    }

    /// The successors of each of `count` blocks. The first is the way in and the last the way out.
    ///
    /// Every block has an edge from an earlier one, so its dominators come before it. Its first
    /// successor is a later block, and only the second can be an earlier one.
    fn tangled_edges(&mut self, count: u32) -> Vec<Vec<u32>> {
        let last = count - 1;
        let mut successors = vec![Vec::new(); count as usize];
        for block in 1..count {
            let open: Vec<_> =
                (0..block).filter(|&from| successors[from as usize].len() < 2).collect();
            successors[self.dice.pick(&open) as usize].push(block);
        }
        for (block, own) in (0..last).zip(&mut successors) {
            let later = self.dice.roll(block + 1..count);
            let is_last_inside = block == last - 1;
            let goes_back = block > 0 && (is_last_inside || !self.dice.one_in(3));
            if own.is_empty() || !goes_back && !own.contains(&later) {
                own.push(later);
            }
            if goes_back {
                own.insert(1, self.dice.roll(1..=block));
            }
        }
        successors
    }

    /// Blocks with edges at random, so cycles have several entries and exits. A count of the
    /// blocks passed so far closes the backward edges in the end.
    pub fn tangle(&mut self, depth: u32) {
        let count = self.dice.pick(&[4, 4, 5, 5, 6, 7, 9, 12]);
        let successors = self.tangled_edges(count);
        let edges =
            (0..).zip(&successors).flat_map(|(from, own)| own.iter().map(move |&to| (from, to)));
        let dominators = dominators::simple_fast(&DiGraph::<(), ()>::from_edges(edges), 0.into());
        let labels: Vec<_> = (0..count).map(|_| self.name("node")).collect();
        let carried = self.carried_types();
        let types = [&carried[..], &[Type::I32]].concat();
        let (limit, uniform_share) = (self.dice.roll(3..10), self.dice.pick(&[0, 2, 2, 4]));
        let mut incoming = vec![Vec::new(); count as usize];
        let (mut scopes, mut all_phis) = (Vec::<Vec<Variable>>::new(), Vec::new());
        for (block, targets) in (0..count).zip(&successors) {
            let mut passed = "0".to_owned();
            if let Some(above) = dominators.immediate_dominator(block.into()) {
                self.body.scope.clone_from(&scopes[above.index()]);
                self.begin(&labels[block as usize]);
                self.wants_uniform = self.dice.roll(..4) < uniform_share;
                let phis = self.open_phis(&types);
                passed = self.helper(format!("add i32 {}, 1", phis.names[carried.len()]));
                all_phis.push(phis);
            }
            if targets.is_empty() {
                break;
            }
            let mut values = self.run_body(depth, 2, &carried);
            values.push(passed.clone());
            self.wants_uniform = self.dice.roll(..4) < uniform_share;
            self.maybe_leave();
            let names: Vec<_> = targets.iter().map(|&to| &*labels[to as usize]).collect();
            if targets.get(1).is_some_and(|&second| second <= block) {
                let may_go_back = self.helper(format!("icmp ult i32 {passed}, {limit}"));
                self.jump_while(&may_go_back, &names);
            } else {
                self.jump(&names);
            }
            for &to in targets {
                incoming[to as usize].push((values.clone(), self.body.block.clone()));
            }
            scopes.push(self.body.scope.clone());
        }
        for (phis, incoming) in all_phis.iter().zip(&incoming[1..]) {
            self.close_phis(phis, &types, incoming);
        }
    }

    /// Jumps to any of `targets`, but only to the first once `is_open` is false.
    fn jump_while(&mut self, is_open: &str, targets: &[&str]) {
        if let [onward, back] = targets {
            let wants = self.comparison(1);
            let goes_back = self.helper(format!("and i1 {wants}, {is_open}"));
            return self.fixed(format!("  br i1 {goes_back}, label %{back}, label %{onward}"));
        }
        let wanted = self.below(Type::I32, 4);
        let selector = self.helper(format!("select i1 {is_open}, i32 {wanted}, i32 3"));
        let cases = (0..).zip(&targets[1..]).map(|(n, to)| format!(" i32 {n}, label %{to}"));
        let cases: String = cases.collect();
        self.fixed(format!("  switch i32 {selector}, label %{} [{cases} ]", targets[0]));
    }

    /// Now and then a way out of the whole function, or one that is never taken.
    fn maybe_leave(&mut self) {
        if self.body.has_barriers || !self.dice.one_in(8) {
            return;
        }
        let ([out, rest], outer) =
            (["out", "rest"].map(|prefix| self.name(prefix)), self.body.scope.len());
        if self.dice.one_in(3) {
            let small = self.below(Type::I32, 4);
            let never = self.helper(format!("icmp eq i32 {small}, 4"));
            self.fixed(format!("  br i1 {never}, label %{out}, label %{rest}"));
            self.begin(&out);
            self.jump(&[]);
        } else {
            self.jump(&[&out, &rest]);
            self.begin(&out);
            self.leave();
        }
        self.body.scope.truncate(outer);
        self.begin(&rest);
    }

    /// Keeps more values alive across some statements than there are registers for.
    pub fn crowd(&mut self, depth: u32) {
        let (ty, is_uniform) = (self.any_type().as_integer(), self.wants_uniform);
        let words = self.dice.pick(&[24, 40, 40, 70, 120, 140, 270]);
        let count = (words / ty.bits().div_ceil(32).max(ty.lanes)).max(2);
        let (seed, mut last, mut held) = (self.value(ty), self.value(ty), Vec::new());
        for _ in 0..count {
            last = match self.dice.roll(..8) {
                0 => self.load(ty),
                1..=4 => self.helper(format!("add {ty} {last}, {seed}")),
                _ => {
                    let constant = self.constant(ty);
                    self.helper(format!("xor {ty} {last}, {constant}"))
                }
            };
            held.push(last.clone());
        }
        match self.dice.roll(..4) {
            0 => self.repeat(depth + 2),
            1 => self.tangle(depth + 2),
            2 => self.call(),
            _ => self.statements(3, depth + 1),
        }
        self.wants_uniform = is_uniform;
        self.dice.0.shuffle(&mut held);
        let mut total = self.value(ty);
        for value in held {
            let operation = self.dice.word("add sub xor");
            total = self.define(ty, format!("{operation} {ty} {value}, {total}"));
            self.body.scope.pop();
        }
        self.store(ty, &total);
    }
}
