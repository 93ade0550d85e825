//! Why an instruction was not chosen, and what would give it.

mod absence;
mod leads;
mod obstacle;
mod rule;
mod shape;
mod wanted;

use std::fmt;

pub use absence::Absence;
pub use obstacle::Obstacle;

use super::cure::{Fix, Hope, Search};
use super::guards::Replay;
use super::reason::Alternatives;
use super::{PatternSummary, Ruling};
use crate::codegen::{FunctionTrace, Recording};
use crate::dag::{Opcode, PatternId};
use crate::patterns::InstructionFlags;
use crate::patterns::cpus::unknown;
use crate::patterns::fragment::Subject;
use crate::patterns::subtarget::Subtarget;
use crate::patterns::{PatternSet, PredicateId, ResultKind};
use crate::report::{Compilation, Job, RuleSummary, rules};
use crate::source::{Cancel, Span};
use crate::targets;
use leads::{Detective, Evidence, Lead, weight};
use wanted::{Sighting, Wanted};

const MAX_OBSTACLES: usize = 5;
/// Putting a lead into words rebuilds its DAG, and many leads repeat an earlier one.
const MAX_WORDED: usize = 40;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Question {
    /// A mnemonic as printed, a start of one, a plain word such as `fma`, a record's name, or the
    /// name of a rule or pass.
    pub instruction: String,
    /// The line of the IR to answer for first.
    pub line: Option<usize>,
}

impl Question {
    pub fn new(instruction: &str, line: Option<usize>) -> Self {
        Question { instruction: instruction.to_owned(), line }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    pub instruction: String,
    /// Whether that is the name of a rule or pass. `present` then tells where it acted.
    pub is_rule: bool,
    /// Where the output has it after all: each line, with the line of the IR that it comes from.
    pub present: Vec<(String, Option<usize>)>,
    /// Why a pass had to put it there.
    pub present_because: Vec<Ruling>,
    /// Whether `present` answers the question, and the obstacles are only about other places.
    pub is_present: bool,
    /// The likeliest first.
    pub obstacles: Vec<Obstacle>,
    pub fix: Option<Fix>,
    /// Of the first obstacle, for comparing the answers for several functions.
    pub weight: u32,
}

impl Compilation {
    /// The line of an instruction or parameter such as `%sum`, or that of a node such as `t7`.
    pub fn line_of_value(&self, function: usize, name: &str) -> Option<usize> {
        let of_node = || {
            let (&(block, node), trace) =
                (&self.nodes_of_value(function, name).into_iter().next()?, &self.traces[function]);
            Some(trace.function[*trace.block(block)?.journal.origins(node).first()?].span)
        };
        Some(self.job.document.line_of(self.place_of_value(function, name).or_else(of_node)?))
    }

    /// It compiles the function many times. The error, for an unknown instruction, is a message.
    pub fn ask_why_not(
        &self,
        function: usize,
        question: &Question,
        cancel: &Cancel,
    ) -> Result<Answer, String> {
        if let Some(rule) = self.job.rule_named(&question.instruction) {
            return Ok(self.why_not_rule(function, &rule, question, cancel));
        }
        let wanted = self.job.wanted(&question.instruction)?;
        let replay = self.job.replay(self.input(function), wanted.patterns.clone(), cancel);
        let sightings = wanted.sightings(&replay.trace);
        let inquiry =
            Inquiry { wanted: &wanted, replay: &replay, line: question.line, source_line: None };
        let present = inquiry.count(&self.job, &sightings);
        let is_settled = present > 0 && question.line.is_some();
        let cure = (!is_settled && replay.trace.function.error.is_none())
            .then(|| {
                let cure = inquiry.find_cure(present, cancel);
                cure.or_else(|| inquiry.widened(&sightings)?.find_cure(present, cancel))
            })
            .flatten();
        let (weight, obstacles) = inquiry.obstacles(&sightings, cure.as_ref().map(|(_, it)| it));
        let line = |it: &Sighting| it.places.first().map(|&span| self.job.document.line_of(span));
        let has_put_it = |hearing: &&crate::codegen::guard::Hearing| {
            let mut places = sightings.iter().flat_map(|sighting| &sighting.places);
            hearing.acted && hearing.obstacle().is_some() && places.any(|&it| hearing.concerns(it))
        };
        Ok(Answer {
            instruction: wanted.name.clone(),
            is_rule: false,
            present: sightings.iter().map(|it| (it.text.clone(), line(it))).collect(),
            present_because: self.rulings(replay.heard.hearings.iter().filter(has_put_it)),
            is_present: is_settled || (present > 0 && cure.is_none() && weight < weight::CONDITION),
            obstacles,
            fix: cure.map(|(fix, _)| fix),
            weight,
        })
    }
}

impl Job {
    /// A word such as `ballot` is an instruction first. No mnemonic has a hyphen.
    fn rule_named(&self, name: &str) -> Option<RuleSummary> {
        let rule = rules(self.family()).into_iter().find(|rule| rule.name == name.trim())?;
        (name.contains('-') || self.wanted(name).is_err()).then_some(rule)
    }

    fn wanted(&self, instruction: &str) -> Result<Wanted, String> {
        let passes = targets::for_family(self.family()).machine_passes();
        let passes: Vec<_> = passes.iter().map(|pass| pass.rule).collect();
        Wanted::new(&self.set, &passes, instruction).map_err(|message| {
            match instruction.contains('-') {
                true => {
                    unknown("rule", instruction, rules(self.family()).iter().map(|rule| rule.name))
                }
                false => message,
            }
        })
    }
}

struct Inquiry<'a> {
    wanted: &'a Wanted,
    replay: &'a Replay,
    line: Option<usize>,
    /// All the IR that comes from it is in focus too.
    source_line: Option<usize>,
}

impl Inquiry<'_> {
    fn is_in_focus(&self, job: &Job, places: &[Span]) -> bool {
        let shares_source = |line: usize| {
            self.source_line.is_some() && self.source_line_of(line) == self.source_line
        };
        let mut lines = places.iter().map(|&place| job.document.line_of(place));
        lines.any(|line| Some(line) == self.line || shares_source(line))
    }

    fn source_line_of(&self, line: usize) -> Option<usize> {
        self.replay.job.document.debug_info().source_line(line)
    }

    /// The same question about the whole line of the source, unless that has the instruction
    /// already. Who points at `b[i] = a[i]` gets the store, and may well be asking about the load.
    fn widened(&self, sightings: &[Sighting]) -> Option<Self> {
        let source_line = self.source_line_of(self.line?)?;
        let wider = Inquiry { source_line: Some(source_line), ..*self };
        (wider.count(&self.replay.job, sightings) == 0).then_some(wider)
    }

    /// The places whose sightings would answer the question. One more in the expansion of a square
    /// root that has several already is no gain.
    fn count(&self, job: &Job, sightings: &[Sighting]) -> usize {
        let counts = |it: &&Sighting| self.line.is_none() || self.is_in_focus(job, &it.places);
        let places = sightings.iter().filter(counts).map(|it| it.places.first());
        places.collect::<std::collections::BTreeSet<_>>().len()
    }

    /// The first condition that rules out each way to the instruction, if all are ruled out.
    fn unmet(&self, subtarget: &Subtarget) -> Option<PredicateId> {
        let set: &PatternSet = &self.replay.job.set;
        let is_false =
            |&id: &PredicateId| set[id].condition.test(subtarget, &Subject::default()) == Ok(false);
        let mut unmet = Vec::new();
        for &id in self.wanted.instructions.keys() {
            let gives =
                |tree: &crate::patterns::ResultNode| tree.kind == ResultKind::Instruction(id);
            let own = self.wanted.patterns.iter().filter(|&&it| set[it].result.walk().any(gives));
            let of_patterns: Option<Vec<_>> =
                own.map(|&it| set.unmet_predicate(it, subtarget)).collect();
            let of_record = set[id].predicates.iter().copied().find(is_false);
            unmet.push(of_record.or_else(|| of_patterns?.first().copied())?);
        }
        unmet.first().copied()
    }

    /// With the cured function.
    fn find_cure(&self, present: usize, cancel: &Cancel) -> Option<(Fix, Replay)> {
        let (Replay { job, trace, .. }, wanted) = (self.replay, self.wanted);
        let set = &*job.set;
        let accesses = InstructionFlags::MAY_LOAD | InstructionFlags::MAY_STORE;
        let mut roots = wanted.patterns.iter().flat_map(|&id| set.root_opcodes(&set[id]));
        let is_access = wanted.instructions.keys().any(|&id| set[id].has(accesses))
            || roots.any(|root| matches!(root, Opcode::Load | Opcode::Store));
        let search = Search {
            job,
            function: &trace.function.name,
            hope: if is_access { Hope::Access } else { Hope::Arithmetic },
            recording: if self.line.is_some() {
                Recording::Everything
            } else {
                Recording::OutputOnly
            },
            goal: &|job: &Job, trace: &FunctionTrace| {
                self.count(job, &wanted.sightings(trace)) > present
            },
            // Where the instruction is in use already, the CPU is not what is missing.
            is_able: &|subtarget| {
                self.unmet(subtarget).is_none() && (present == 0 || *subtarget == *job.subtarget)
            },
            cancel,
        };
        let (mut fix, cured) = search.run()?;
        let cured = cured.replay(
            cured.document.module().function(search.function)?,
            wanted.patterns.clone(),
            cancel,
        );
        let line = |job: &Job, it: &Sighting| it.places.first().map(|&at| job.document.line_of(at));
        let old: Vec<_> = wanted.sightings(trace).iter().map(|it| line(job, it)).collect();
        let new = wanted.sightings(&cured.trace);
        let gained = new.iter().find(|it| !old.contains(&line(&cured.job, it))).or(new.last());
        fix.gives = gained.map(|sighting| sighting.text.clone());
        Some((fix, cured))
    }

    /// With the weight of the first.
    fn obstacles(&self, sightings: &[Sighting], cured: Option<&Replay>) -> (u32, Vec<Obstacle>) {
        let (replay, wanted) = (self.replay, self.wanted);
        let gained = cured.map(|cured| wanted.sightings(&cured.trace)).unwrap_or_default();
        let mut leads = Detective::new(replay, wanted).leads(cured.map(|it| (it, &gained[..])));
        let has_it = |place: &Span| sightings.iter().any(|it| it.places.contains(place));
        leads.retain(|lead| lead.places.is_empty() || !lead.places.iter().all(has_it));
        let is_in_focus = |lead: &Lead| {
            let named = match lead.evidence {
                Evidence::Hearing(hearing) => &hearing.checks[..],
                _ => &[],
            };
            self.is_in_focus(&replay.job, &lead.places)
                || named.iter().any(|check| self.is_in_focus(&replay.job, &check.mentions))
        };
        leads.sort_by_key(|lead| !is_in_focus(lead));
        let top = leads.first().map_or(0, |lead| lead.weight);
        // Where the cure gives the instruction, the first lead has said it all.
        let gained_lines = cured.into_iter().flat_map(|cured| {
            gained.iter().flat_map(|it| &it.places).map(|&at| cured.job.document.line_of(at))
        });
        let gained_lines: Vec<usize> = gained_lines.collect();
        let is_cured = |at: &Span| gained_lines.contains(&replay.job.document.line_of(*at));
        let mut is_first = true;
        leads.retain(|lead| std::mem::take(&mut is_first) || !lead.places.iter().any(is_cured));
        // Beside a good lead, the remote ones are noise.
        leads.retain(|lead| lead.weight >= top.min(2 * weight::CONDITION) / 2);

        let mut obstacles: Vec<Obstacle> = Vec::new();
        let need = self
            .unmet(&replay.job.subtarget)
            .filter(|_| sightings.is_empty())
            .map(|id| Alternatives::default().needs(&replay.job, &replay.job.set[id].condition));
        for obstacle in leads.iter().take(MAX_WORDED).filter_map(|it| replay.obstacle(it, wanted)) {
            let is_repeat = |known: &Obstacle| {
                known.cause == obstacle.cause
                    || (known.ir == obstacle.ir && known.rule() == obstacle.rule())
            };
            if obstacles.len() < MAX_OBSTACLES && !obstacles.iter().any(is_repeat) {
                obstacles.push(obstacle);
            }
        }
        if let Some(cause) = need.as_ref().map(|need| format!("it {need}")) {
            let known = obstacles.iter().position(|it| it.cause.starts_with("it needs"));
            let first = known.map(|index| obstacles.remove(index));
            obstacles.insert(0, first.unwrap_or(Obstacle { cause, ..Obstacle::default() }));
            return (top.max(weight::NOT_ON_THIS_CPU), obstacles);
        }
        if obstacles.is_empty() && sightings.is_empty() {
            obstacles.push(Obstacle { cause: self.lack_of_shape(), ..Obstacle::default() });
        }
        (top, obstacles)
    }

    fn lack_of_shape(&self) -> String {
        let set = &*self.replay.job.set;
        let is_call = |id: PatternId| matches!(set.root_opcodes(&set[id]), [Opcode::Intrinsic(_)]);
        let simplest = self
            .wanted
            .patterns
            .iter()
            .min_by_key(|&&id| (is_call(id), set[id].complexity.total()));
        match (&self.replay.trace.outcome, simplest) {
            (Err(failure), _) => format!("the function fails: {}", failure.diagnostic.message),
            (_, Some(&id)) => {
                if let [Opcode::Intrinsic(name)] = set.root_opcodes(&set[id]) {
                    return format!(
                        "it comes from the intrinsic `{name}`, which is not called here"
                    );
                }
                let shape = PatternSummary::new(set, id).source;
                format!("nothing here has the shape of one of its patterns, such as `{shape}`")
            }
            (_, None) => {
                "no pattern gives it, and no built-in rule or pass called for it".to_owned()
            }
        }
    }
}

impl Obstacle {
    fn rule(&self) -> Option<&'static str> {
        self.ruling.as_ref().map(|ruling| ruling.rule.name)
    }
}

impl Answer {
    /// One sentence with the cause.
    pub fn headline(&self) -> String {
        let name = &self.instruction;
        match self.obstacles.first().filter(|_| !self.is_present) {
            Some(first) if self.is_rule => format!("`{name}` declined: {}.", first.cause),
            None if self.is_rule => format!("`{name}` acted."),
            Some(first) if self.present.is_empty() => format!("No `{name}`: {}.", first.cause),
            Some(first) => format!("No further `{name}`: {}.", first.cause),
            None if self.is_present || self.fix.is_none() => format!("The output has `{name}`."),
            None => format!("The output has `{name}`, and could have more."),
        }
    }

    /// The obstacles that the headline does not give.
    pub fn others(&self) -> &[Obstacle] {
        self.obstacles.get(usize::from(!self.is_present)..).unwrap_or_default()
    }

    fn write_present(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.present_because.iter().try_for_each(|ruling| write!(f, "{ruling}"))?;
        for (text, line) in self.present.iter().take(MAX_OBSTACLES) {
            let from = line.map(|line| format!("  (from line {line})")).unwrap_or_default();
            writeln!(f, "  has   {text}{from}")?;
        }
        match self.present.len().saturating_sub(MAX_OBSTACLES) {
            0 => Ok(()),
            more => writeln!(f, "        and {more} more"),
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        match self.obstacles.first().filter(|_| !self.is_present) {
            None => self.write_present(f)?,
            Some(first) => write!(f, "{first}")?,
        }
        match &self.fix {
            Some(fix) => write!(f, "\n{fix}")?,
            None if self.is_present || self.is_rule => {}
            None => writeln!(f, "\nNo flag, attribute, alignment or CPU was found that gives it.")?,
        }
        if !self.is_present && !self.present.is_empty() && !self.obstacles.is_empty() {
            writeln!(f, "\nElsewhere it is there.")?;
            self.write_present(f)?;
        }
        let opening = if self.is_present { "Not everywhere:" } else { "Also," };
        self.others().iter().try_for_each(|it| write!(f, "\n{opening} {}.\n{it}", it.cause))
    }
}
