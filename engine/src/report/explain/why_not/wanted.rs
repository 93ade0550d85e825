//! From what a user types to the instructions, patterns and lines of output that it stands for.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::codegen::FunctionTrace;
use crate::codegen::machine::MachineInst;
use crate::dag::{InstructionId, PatternId, Rule};
use crate::patterns::{PatternSet, ResultKind};
use crate::source::{Span, nearest_names};
use crate::targets::spellings::{Spellings, mnemonics, spellings, without_encoding};

/// Plain words, each with what the targets write for it.
const SYNONYMS: [(&str, &[&str]); 9] = [
    ("fma", &["fmac", "fmaak", "fmamk"]),
    ("mad", &["mac", "madak", "madmk", "muladd"]),
    ("load", &["ld", "read", "read2"]),
    ("store", &["st", "write", "write2"]),
    ("atomic", &["atom"]),
    ("cas", &["cmpswap", "cmpst", "cmpstore"]),
    ("cmpxchg", &["cas", "cmpswap", "cmpst", "cmpstore"]),
    ("rcp", &["recip"]),
    ("rsqrt", &["rsq", "recipsqrt"]),
];
const MAX_SUGGESTIONS: usize = 4;

/// How a query is read. The first that finds an instruction is taken.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Record,
    /// `ld.global` for `ld.global.v4.b32`, but not `s_load_dword` for `s_load_dwordx2`.
    FirstWords,
    /// `fma` for `v_fmac_f32`, and `ld.v4` for `ld.global.v4.b32`.
    AnyWords,
    Start,
    RecordStart,
}

impl Reading {
    const ALL: [Reading; 5] =
        [Self::Record, Self::FirstWords, Self::AnyWords, Self::Start, Self::RecordStart];

    fn fits(self, query: &str, mnemonic: &str) -> bool {
        match self {
            Reading::Record | Reading::RecordStart => false,
            Reading::FirstWords => starts_with_words(mnemonic, query),
            Reading::AnyWords => words(query).all(|typed| {
                let others = SYNONYMS.iter().filter(|(word, _)| *word == typed);
                words(mnemonic)
                    .any(|own| own == typed || others.clone().any(|(_, it)| it.contains(&own)))
            }),
            Reading::Start => mnemonic.starts_with(query),
        }
    }
}

fn words(mnemonic: &str) -> impl Iterator<Item = &str> {
    mnemonic.split(['.', '_']).filter(|word| !word.is_empty())
}

fn starts_with_words(mnemonic: &str, start: &str) -> bool {
    mnemonic.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '_']))
}

/// A line of the output that has the wanted instruction.
pub struct Sighting {
    pub text: String,
    /// The IR that it comes from.
    pub places: Vec<Span>,
}

pub struct Wanted {
    /// As typed, without any operands.
    pub name: String,
    reading: Reading,
    /// Each with the spelling that fits.
    pub instructions: BTreeMap<InstructionId, String>,
    /// Those that count whatever they are printed as, which covers a new name on a later CPU.
    certain: BTreeSet<InstructionId>,
    /// Those that give one of the instructions, or one that a machine pass makes it from.
    pub patterns: BTreeSet<PatternId>,
    /// The machine passes whose formula names it.
    pub passes: Vec<Rule>,
}

impl Wanted {
    /// The error is a message with suggestions.
    pub fn new(set: &PatternSet, passes: &[Rule], typed: &str) -> Result<Wanted, String> {
        let name = typed.split([' ', '\t', ';']).find(|it| !it.is_empty() && !it.starts_with('@'));
        let name = name.filter(|name| words(name).next().is_some());
        let name = name.ok_or("name an instruction, such as `fma`")?;
        let (query, bare) = (name.to_lowercase(), without_encoding(&name.to_lowercase()));
        let ids = (0..set.instructions.len()).map(InstructionId::new);
        let all: Vec<Spellings> = ids.map(|id| spellings(set, id)).collect();
        let find = |reading: Reading, bare: &str| -> BTreeMap<InstructionId, String> {
            let fitting = set.instructions.iter().zip(&all).enumerate();
            let fitting = fitting.filter_map(|(index, (instruction, spelled))| {
                let is_record = match reading {
                    // R600's records are spelled like their mnemonics, and several may share one.
                    Reading::Record => {
                        instruction.name == name && !spelled.all.iter().any(|it| it == bare)
                    }
                    Reading::RecordStart => instruction.name.to_lowercase().starts_with(&query),
                    _ => false,
                };
                let spelling = spelled.all.iter().find(|it| reading.fits(bare, it)).cloned();
                let first = || spelled.all.first().cloned().unwrap_or_default();
                Some((InstructionId::new(index), spelling.or_else(|| is_record.then(first))?))
            });
            fitting.collect()
        };
        let mut readings = Reading::ALL.into_iter().map(|reading| (reading, find(reading, &bare)));
        let (reading, instructions) =
            readings.find(|(_, found)| !found.is_empty()).ok_or_else(|| unknown(name, &all))?;
        let is_certain = |id: &InstructionId| match reading {
            Reading::Record | Reading::RecordStart => true,
            _ => query == bare && !all[id.index()].depend_on_operands,
        };
        let certain = instructions.keys().copied().filter(is_certain).collect();

        // `v_fma -> v_fmac` in a formula says that `v_fmac_f32` is selected as `v_fma_f32`.
        let (mut selected, mut makers) =
            (BTreeSet::from_iter(instructions.keys().copied()), vec![]);
        for (pass, (from, to)) in
            passes.iter().flat_map(|it| it.cases().map(move |case| (it, case)))
        {
            let stems = |word: &&str| word.contains('_');
            for (spelling, stem) in instructions.values().flat_map(|spelling| {
                let made =
                    to.words().filter(stems).filter(|stem| starts_with_words(spelling, stem));
                made.map(move |stem| (spelling, stem))
            }) {
                makers.push(*pass);
                for earlier in from.words().filter(stems).map(|it| spelling.replacen(stem, it, 1)) {
                    let same = all.iter().enumerate().filter(|(_, it)| it.all.contains(&earlier));
                    selected.extend(same.map(|(index, _)| InstructionId::new(index)));
                }
            }
        }
        let gives = |kind: &ResultKind| match kind {
            ResultKind::Instruction(id) => selected.contains(id),
            _ => false,
        };
        let patterns =
            set.pattern_ids().filter(|&id| set[id].result.walk().any(|it| gives(&it.kind)));
        let (name, patterns) = (name.to_owned(), patterns.collect());
        Ok(Wanted { name, reading, instructions, certain, patterns, passes: makers })
    }

    pub fn sightings(&self, trace: &FunctionTrace) -> Vec<Sighting> {
        let query = self.name.to_lowercase();
        let is_wanted = |inst: &MachineInst, text: &str| {
            inst.instruction().is_some_and(|id| self.certain.contains(&id))
                || mnemonics(text).any(|mnemonic| self.reading.fits(&query, &mnemonic))
        };
        let lines = printed(trace).into_iter().filter(|(inst, text)| is_wanted(inst, text));
        lines.map(|(inst, text)| Sighting::new(trace, inst, text)).collect()
    }
}

/// The lines of a function's output that show an instruction.
pub fn printed(trace: &FunctionTrace) -> Vec<(&MachineInst, &str)> {
    let Ok(compiled) = &trace.outcome else { return Vec::new() };
    let by_id: FxHashMap<_, _> = compiled.machine.instructions().map(|it| (it.id, it)).collect();
    let lines = compiled.listing.lines.iter().filter(|line| line.inst.is_some());
    lines.filter_map(|line| Some((*by_id.get(&line.inst)?, &*line.text))).collect()
}

impl Sighting {
    pub fn new(trace: &FunctionTrace, inst: &MachineInst, text: &str) -> Self {
        let origins = inst
            .origin
            .node
            .and_then(|(block, node)| Some(trace.block(block)?.journal.origins(node)));
        let origins = origins.into_iter().flatten().chain(&inst.origin.ir);
        Sighting {
            text: text.split_whitespace().collect::<Vec<_>>().join(" "),
            places: origins.map(|&id| trace.function[id].span).collect(),
        }
    }
}

/// Suggests near spellings, or else the shortest of those that start most like `typed`.
fn unknown(typed: &str, all: &[Spellings]) -> String {
    let query = without_encoding(&typed.to_lowercase());
    let known: BTreeSet<&str> = all.iter().flat_map(|it| &it.all).map(String::as_str).collect();
    let shared = |name: &str| name.bytes().zip(query.bytes()).take_while(|(a, b)| a == b).count();
    // A query may be only the start of a mnemonic, so it is compared with starts too.
    let count = words(&query).count();
    let start = |name: &&'_ str| name.match_indices(['.', '_']).nth(count - 1).map(|(at, _)| at);
    let starts = known.iter().map(|name| &name[..start(name).unwrap_or(name.len())]);
    let plain =
        known.iter().flat_map(|name| words(name)).filter(|word| count == 1 && word.len() > 2);
    let mut near: Vec<&str> = starts.chain(plain).collect::<BTreeSet<_>>().into_iter().collect();
    near.sort_by_key(|name| (std::cmp::Reverse(shared(name)), name.len()));
    let mut suggested = nearest_names(&query, near.iter().copied());
    let first = words(&query).next().unwrap_or_default();
    if suggested.is_empty() && !known.iter().any(|name| starts_with_words(name, first)) {
        // Another family's mnemonic may still have the word for the operation, as `v_fma_f32` has.
        let is_known = |word: &str| known.iter().any(|name| words(name).any(|own| own == word));
        suggested.extend(words(&query).find(|word| word.len() > 2 && is_known(word)));
    }
    if suggested.is_empty() {
        // Not every choice of PTX's modifiers is an instruction, but those for global memory are.
        near.sort_by_key(|name| !starts_with_words(name, &format!("{first}.global")));
        suggested = near.into_iter().take(MAX_SUGGESTIONS).collect();
    }
    format!("unknown instruction `{typed}`; did you mean `{}`?", suggested.join("`, `"))
}
