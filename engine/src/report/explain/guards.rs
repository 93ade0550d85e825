//! Compiling a function again with a listener, and what a rule's guards said.

use std::collections::BTreeSet;
use std::fmt;

use crate::codegen::guard::{self, Check, Heard, Hearing, Role};
use crate::codegen::{FunctionTrace, Recording};
use crate::dag::PatternId;
use crate::ir;
use crate::report::compilation::compile_guarded;
use crate::report::{CodePlace, Compilation, IrLine, Job, RuleSummary};
use crate::source::{Cancel, Span};

/// One condition of a rule, in the words of its outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Guard {
    pub text: String,
    /// It stopped the rule, or ruled out something better and so made the rule act.
    pub is_obstacle: bool,
    pub source: CodePlace,
}

impl From<&Check> for Guard {
    fn from(check: &Check) -> Self {
        let (text, source) = (check.text.clone(), CodePlace(check.guard));
        Guard { text, is_obstacle: check.role != Role::Held, source }
    }
}

/// What one rule or pass decided at one place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ruling {
    pub rule: RuleSummary,
    pub acted: bool,
    pub guards: Vec<Guard>,
    pub ir: Option<IrLine>,
}

impl Ruling {
    pub(super) fn new(job: &Job, hearing: &Hearing) -> Self {
        Ruling {
            rule: RuleSummary::of(job.family(), &hearing.rule),
            acted: hearing.acted,
            guards: hearing.checks.iter().map(Guard::from).collect(),
            ir: hearing.span.map(|span| job.ir_line(span)),
        }
    }

    pub fn obstacle(&self) -> Option<&Guard> {
        self.guards.iter().rfind(|guard| guard.is_obstacle)
    }

    /// The rule, the guards that held, and where to read more.
    pub(super) fn write_details(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for guard in self.guards.iter().filter(|guard| !guard.is_obstacle) {
            writeln!(f, "        given    {}", guard.text)?;
        }
        writeln!(f, "        formula  {}", self.rule.formula)?;
        writeln!(f, "        in LLVM  {}", self.rule.llvm)?;
        writeln!(f, "        source   {}", self.rule.source)
    }
}

impl fmt::Display for Ruling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.rule.name;
        match (self.acted, self.obstacle()) {
            (true, Some(guard)) => writeln!(f, "  cause `{name}` acted, as {}.", guard.text)?,
            (false, Some(guard)) => writeln!(f, "  cause `{name}` declined, as {}.", guard.text)?,
            (_, None) => writeln!(f, "  cause `{name}` acted.")?,
        }
        writeln!(f, "        {}", self.rule.why)?;
        self.ir.iter().try_for_each(|line| writeln!(f, "        at       {line}"))?;
        self.write_details(f)
    }
}

/// One function, compiled again. Its nodes have the ids that they had the first time.
pub(super) struct Replay {
    pub job: Job,
    pub trace: FunctionTrace,
    pub heard: Heard,
}

impl Job {
    pub(super) fn replay(
        &self,
        function: &ir::Function,
        watched: BTreeSet<PatternId>,
        cancel: &Cancel,
    ) -> Replay {
        let compile = || compile_guarded(&self.compiler(cancel), function, Recording::Everything);
        let (trace, heard) = guard::listen(self.document.subject(), watched, compile);
        Replay { job: self.clone(), trace, heard }
    }
}

impl Compilation {
    pub(super) fn heard(&self, function: usize) -> &Heard {
        self.heard[function].get_or_init(|| {
            self.job.replay(self.input(function), BTreeSet::new(), &Cancel::default()).heard
        })
    }

    /// Where an IR pass had to take the costly way, such as a loop for an atomic or a copy of a
    /// `byval` argument, and why.
    pub fn remarks(&self, function: usize) -> Vec<Ruling> {
        let cancel = Cancel::default();
        let (compiler, mut ir) = (self.job.compiler(&cancel), self.input(function).clone());
        let prepare = || compiler.prepare(&mut ir, |_, _, _| ());
        // A function that a pass failed on, perhaps by a panic, is not worth a remark.
        if self.traces[function].uniformity.is_none() {
            return Vec::new();
        }
        let (_, heard) = guard::listen(self.job.document.subject(), BTreeSet::new(), prepare);
        self.rulings(heard.hearings.iter().filter(|it| it.acted && it.obstacle().is_some()))
    }

    /// What the IR passes decided about the instruction or parameter `name`. It answers for values
    /// that have no node.
    pub fn rulings_on(&self, function: usize, name: &str) -> Vec<Ruling> {
        let Some(place) = self.place_of_value(function, name) else { return Vec::new() };
        let hearings = self.heard(function).hearings.iter();
        self.rulings(
            hearings.filter(|it| {
                it.node.is_none() && it.acted && !it.is_screening && it.concerns(place)
            }),
        )
    }

    /// For each pass and place, its last word.
    pub(super) fn rulings<'a>(&self, hearings: impl Iterator<Item = &'a Hearing>) -> Vec<Ruling> {
        let last: indexmap::IndexMap<_, _> = hearings
            .map(|it| ((it.rule.name, it.span, it.obstacle().map(|it| &it.text)), it))
            .collect();
        last.values().map(|hearing| Ruling::new(&self.job, hearing)).collect()
    }

    /// Of the instruction or parameter with this name, in the text as the user wrote it.
    pub(super) fn place_of_value(&self, function: usize, name: &str) -> Option<Span> {
        let bare = name.strip_prefix('%').unwrap_or(name).trim_matches('"');
        let input = self.input(function);
        let mut insts = input.inst_ids().map(|id| &input[id]);
        let param = input.params.iter().find(|param| &*param.name == bare).map(|param| param.span);
        param.or_else(|| Some(insts.find(|inst| inst.name.as_deref() == Some(bare))?.span))
    }
}
