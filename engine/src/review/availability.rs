//! On which subtargets a list of predicates holds.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::code::{Body, Case, Code, Domain, Finding, Search};
use super::native::FORMER;
use super::{Aspect, Both, Detail, Impact, some_of};
use crate::patterns::fragment::{Fragment, Host, Opaque, Subject};
use crate::patterns::platform::Platform;
use crate::patterns::subtarget::Subtarget;
use crate::patterns::{CodeSubject, Family, PatternSet, PredicateId};

/// The choices of features and versions that are tried on each CPU.
const MAX_CHOICES: usize = 1024;

/// The predicates `ids` of `set`, in an order that does not depend on how they were listed.
pub fn conditions<'a>(set: &'a PatternSet, ids: &[PredicateId]) -> Vec<Code<'a>> {
    let code = |&id: &PredicateId| Code {
        name: set[id].name,
        body: Body::Fragment(set[id].condition.linked(), CodeSubject::Node),
        platform: &set.platform,
        uses: set[id].condition.uses(),
    };
    let mut codes: Vec<Code> = ids.iter().map(code).collect();
    codes.retain(|code| !fragment(code).is_some_and(Fragment::is_empty));
    codes.sort_by_key(Code::key);
    codes.dedup();
    codes
}

fn fragment<'a>(code: &Code<'a>) -> Option<&'a Fragment> {
    if let Body::Fragment(fragment, _) = code.body { Some(fragment) } else { None }
}

fn holds(codes: &[Code], known: &dyn Host, case: &Case) -> Result<bool, Opaque> {
    let mut answer = Ok(true);
    for condition in codes.iter().filter_map(fragment) {
        match condition.test(&case.host(known), &Subject::default()) {
            Ok(true) => {}
            Ok(false) => return Ok(false),
            Err(Opaque(why)) => {
                answer = Err(Opaque(format!("`{}` is opaque: {why}", condition.text())))
            }
        }
    }
    answer
}

fn spelled(codes: &[Code]) -> String {
    let mut texts: Vec<&str> = codes.iter().filter_map(fragment).map(Fragment::text).collect();
    texts.sort_unstable();
    let enclosed = |&text: &&str| match texts.len() > 1 && text.contains("||") {
        true => format!("({text})"),
        false => text.to_owned(),
    };
    texts.iter().map(enclosed).collect::<Vec<_>>().join(" && ")
}

/// How two lists of predicates differ, and subtargets on which they do.
#[derive(Clone, Default)]
pub struct Difference {
    pub detail: Option<Detail>,
    pub subtargets: Vec<Subtarget>,
}

type Lists<'a> = (Vec<Code<'a>>, Vec<Code<'a>>);
/// A triple and flags.
type Choice = (&'static str, Vec<String>);

/// Every subtarget of a platform, made as needed.
pub struct Subtargets<'a> {
    platform: &'a Platform,
    /// That of the old revision, which answers for the data members that have changed.
    former: &'a Platform,
    by_choice: RefCell<FxHashMap<Choice, Rc<[Subtarget]>>>,
    differences: RefCell<FxHashMap<Lists<'a>, Difference>>,
    /// Whether the first list can hold while the second does not; an empty second never holds.
    answers: RefCell<FxHashMap<Lists<'a>, Option<bool>>>,
}

impl<'a> Subtargets<'a> {
    pub fn new(platform: &'a Platform) -> Self {
        Self::between(Both { old: platform, new: platform })
    }

    pub fn between(platforms: Both<&'a Platform>) -> Self {
        let (by_choice, differences, answers) = Default::default();
        Self { platform: platforms.new, former: platforms.old, by_choice, differences, answers }
    }

    /// Calls `visit` until it returns true, with each CPU under each choice of the triple and of the
    /// features that `code` can tell apart. CPUs without flags come first. Returns false if there
    /// were too many choices to try all.
    pub fn each<'f>(
        &'f self,
        code: impl Iterator<Item = &'f Fragment>,
        mut visit: impl FnMut(&Subtarget) -> bool,
    ) -> bool {
        let mut words: BTreeSet<&str> = code.flat_map(|code| code.tokens().split(' ')).collect();
        let (choices, is_complete) = self.choices(&mut words);
        for choice in choices {
            if self.platform.is_upstream {
                let cpus = self.platform.checkout.processors.cpus.iter();
                if cpus
                    .filter_map(|cpu| self.of_checkout(&choice, &cpu.name, &words))
                    .any(|it| visit(&it))
                {
                    break;
                }
                continue;
            }
            let made = self
                .by_choice
                .borrow_mut()
                .entry(choice)
                .or_insert_with_key(|(triple, flags)| {
                    let cpus = self.platform.cpus.cpus.iter();
                    cpus.filter_map(|cpu| {
                        Subtarget::new(self.platform, triple, &cpu.name, flags).ok()
                    })
                    .collect()
                })
                .clone();
            if made.iter().any(&mut visit) {
                break;
            }
        }
        is_complete
    }

    /// `None` if fewer flags give the same. It knows only the data members among `words`.
    fn of_checkout(
        &self,
        (triple, flags): &Choice,
        cpu: &str,
        words: &BTreeSet<&str>,
    ) -> Option<Subtarget> {
        let configure =
            |it: &'a Platform| it.checkout.processors.configure(triple, cpu, flags).ok();
        let reads_former = words.iter().any(|word| word.starts_with(FORMER));
        let new = configure(self.platform)?;
        let old = if reads_former { Some(configure(self.former)?) } else { None };
        let answer = |&word: &&str| match word.strip_prefix(FORMER) {
            Some(member) => Some((word.to_owned(), old.as_ref()?.query(member)?)),
            None => Some((word.to_owned(), new.query(word)?)),
        };
        (new.needs_all_flags || reads_former).then(|| {
            let answers = words.iter().filter_map(answer);
            Subtarget::with_answers(self.platform.family, triple, cpu, flags, answers)
        })
    }

    /// For each setting that can change what `words` read, the flags that choose it.
    fn settings<'f>(&'f self, words: &mut BTreeSet<&'f str>) -> Vec<Vec<String>> {
        if self.platform.is_upstream {
            let mut former = words.iter().filter_map(|it| it.strip_prefix(FORMER)).collect();
            let mut settings = self.platform.checkout.processors.flags_that_bear_on(words);
            settings.extend(self.former.checkout.processors.flags_that_bear_on(&mut former));
            settings.sort();
            settings.dedup();
            return settings;
        }
        let table = &self.platform.cpus;
        for (name, definition) in table.derived.iter().rev() {
            if words.contains(name.as_str()) {
                words.extend(definition.tokens().split(' '));
            }
        }
        let features = table.features.iter().filter(|it| words.contains(it.query.as_str()));
        let features = features.map(|it| vec![format!("+{}", it.name), format!("-{}", it.name)]);
        let versions = table.versions.iter().filter(|it| words.contains(it.query.as_str()));
        let versions =
            versions.map(|it| it.numbers.iter().map(|n| format!("+{}{n}", it.prefix)).collect());
        features.chain(versions).collect()
    }

    fn choices<'f>(&'f self, words: &mut BTreeSet<&'f str>) -> (Vec<Choice>, bool) {
        let settings = self.settings(words);
        let mut choices = vec![(self.platform.family.default_triple(), Vec::new())];
        let triples = [
            ("is64Bit", Family::Nvptx, "nvptx"),
            ("isAmdHsaOS", Family::Gcn, "amdgcn-amd-amdhsa"),
            ("isAmdPalOS", Family::Gcn, "amdgcn-amd-amdpal"),
            ("isMesa3DOS", Family::Gcn, "amdgcn-mesa-mesa3d"),
        ];
        for (query, family, triple) in triples {
            if family == self.platform.family && words.contains(query) {
                choices.push((triple, Vec::new()));
            }
        }
        let mut is_complete = true;
        for flags in settings {
            let fits = choices.len() * (flags.len() + 1) <= MAX_CHOICES;
            is_complete &= fits;
            for at in 0..if fits { choices.len() } else { 1 } {
                for flag in &flags {
                    let mut choice = choices[at].clone();
                    choice.1.push(flag.clone());
                    choices.push(choice);
                }
            }
        }
        choices.sort_by_key(|(_, flags)| flags.len());
        (choices, is_complete)
    }

    /// Whether some subtarget satisfies all of `codes`. `None` if that cannot be told.
    pub fn can_hold(&self, codes: &[Code<'a>]) -> Option<bool> {
        if codes.is_empty() { Some(true) } else { self.can_hold_without(codes, &[]) }
    }

    /// Whether `second` certainly holds wherever `first` does.
    pub fn implies(&self, first: &[Code<'a>], second: &[Code<'a>]) -> bool {
        let rest: Vec<Code> = second.iter().filter(|code| !first.contains(code)).copied().collect();
        rest.is_empty() || self.can_hold_without(first, &rest) == Some(false)
    }

    fn can_hold_without(&self, first: &[Code<'a>], second: &[Code<'a>]) -> Option<bool> {
        let mut answers = self.answers.borrow_mut();
        *answers.entry((first.to_vec(), second.to_vec())).or_insert_with(|| {
            let search = Search::new(first.iter().chain(second).copied());
            let find = |known: &dyn Host| {
                search.find(Domain::NOTHING, false, |case| {
                    Ok(holds(first, known, case)?
                        && (second.is_empty() || !holds(second, known, case)?))
                })
            };
            // Most of LLVM's predicates exclude each other whatever the features, and trying each
            // choice of those takes long.
            if self.platform.is_upstream && matches!(find(self.platform), Finding::Never) {
                return Some(false);
            }
            let mut answer = Some(false);
            let is_complete =
                self.each(first.iter().chain(second).filter_map(fragment), |subtarget| {
                    match find(subtarget) {
                        Finding::Found(_) => answer = Some(true),
                        Finding::Open(_) => answer = None,
                        Finding::Never => {}
                    }
                    answer != Some(false)
                });
            answer.filter(|&found| found || is_complete)
        })
    }

    pub fn compare(&self, lists: Both<&[Code<'a>]>) -> Difference {
        if !lists.differ() {
            return Difference::default();
        }
        let mut differences = self.differences.borrow_mut();
        let entry = differences.entry((lists.old.to_vec(), lists.new.to_vec()));
        let work_out = || {
            // If the parts that differ agree, so do the wholes, and the parts read fewer features.
            let is_shared = |code: &&Code<'a>| lists.old.contains(code) && lists.new.contains(code);
            let own = lists
                .map(|codes| Vec::from_iter(codes.iter().filter(|it| !is_shared(it)).copied()));
            let mut finding = self.work_out(own.as_ref().map(Vec::as_slice));
            if finding.0 != Impact::Harmless && own.old.len() < lists.old.len() {
                finding = self.work_out(lists);
            }
            let (impact, why, subtargets) = finding;
            let texts = own.as_ref().map(|it| spelled(it));
            let behind = || {
                let text = spelled(&own.new);
                Aspect::Predicates.with(impact, format!("what `{text}` stands for changes"))
            };
            let detail = Aspect::Predicates.compare(impact, texts).unwrap_or_else(behind);
            let detail = detail.because(&why).caused_by(own.as_ref().map(|it| Code::spans(it)));
            Difference { detail: Some(detail), subtargets }
        };
        entry.or_insert_with(work_out).clone()
    }

    fn work_out(&self, written: Both<&[Code<'a>]>) -> (Impact, String, Vec<Subtarget>) {
        // Opaque code that both have cannot make them differ, but would stop every search.
        let is_opaque = |code: &Code<'a>| {
            let run = |case: &Case| holds(&[*code], self.platform, case).map(|_| true);
            matches!(Search::new([*code]).find(Domain::NOTHING, false, run), Finding::Open(_))
        };
        let is_shared = |code: &Code<'a>| written.old.contains(code) && written.new.contains(code);
        let lists = written.map(|codes| {
            codes
                .iter()
                .filter(|code| !(is_shared(code) && is_opaque(code)))
                .copied()
                .collect::<Vec<_>>()
        });
        let search = Search::new(lists.old.iter().chain(&lists.new).copied());
        let only = |has: &[Code], lacks: &[Code], known: &dyn Host| {
            search.find(Domain::NOTHING, false, |case| {
                Ok(holds(has, known, case)? && !holds(lacks, known, case)?)
            })
        };

        let mut tallies = [Tally::default(), Tally::default()];
        let mut open = None;
        let code = lists.old.iter().chain(&lists.new).filter_map(fragment);
        let is_complete = self.each(code, |subtarget| {
            let directions = [(&lists.new, &lists.old), (&lists.old, &lists.new)];
            for (tally, (has, lacks)) in tallies.iter_mut().zip(directions) {
                if tally.subtargets.iter().all(|seen| seen.cpu != subtarget.cpu) {
                    match only(has, lacks, subtarget) {
                        Finding::Found(example) => tally.add(subtarget, example),
                        Finding::Open(why) => open = Some(why),
                        Finding::Never => {}
                    }
                }
            }
            false
        });
        let [gained, lost] = tallies;
        let unknown: Vec<&String> = gained.unknown.iter().chain(&lost.unknown).collect();
        let is_subset = written.old.iter().all(is_shared) || written.new.iter().all(is_shared);
        let where_ =
            [("gained", &gained), ("lost", &lost)].map(|(verb, tally)| tally.describe(verb));
        let where_: Vec<String> = where_.into_iter().flatten().collect();
        let mentions = |codes: &[Code], name: &str| {
            let (last, quoted) = (name.rsplit("::").next().unwrap_or(name), format!("\"{name}\""));
            codes.iter().filter_map(fragment).any(|it| it.mentions(last) || it.mentions(&quoted))
        };
        let one_sided =
            unknown.iter().find(|name| !mentions(&lists.old, name) || !mentions(&lists.new, name));

        let (impact, why) = match (open, one_sided) {
            (_, Some(name)) if self.platform.is_upstream && !is_subset => {
                (Impact::Undecided, format!("only one of them reads `{name}`, which cannot be run"))
            }
            _ if !where_.is_empty() && self.are_all_forced(&gained, &lost) => {
                let where_ = where_.join("; ");
                (
                    Impact::Undecided,
                    format!("they differ only if `-mattr` overrides the CPU: {where_}"),
                )
            }
            _ if !where_.is_empty() => (Impact::Differs, where_.join("; ")),
            (Some(_), _) if is_subset => {
                (Impact::Differs, "an opaque condition comes or goes".into())
            }
            (Some(why), _) => (Impact::Undecided, why),
            _ if !is_complete => {
                (Impact::Undecided, "they read too many features to try all".into())
            }
            _ => match self.doubt(lists.as_ref().map(Vec::as_slice)) {
                Some(why) => (Impact::Undecided, why),
                None => (Impact::Harmless, "they hold on the same subtargets".into()),
            },
        };
        (impact, why, gained.subtargets.into_iter().chain(lost.subtargets).collect())
    }

    /// Whether each of the subtargets is one of LLVM's with a feature that its hardware lacks, or
    /// without one that it has.
    fn are_all_forced(&self, gained: &Tally, lost: &Tally) -> bool {
        let lists = gained.subtargets.iter().chain(&lost.subtargets).map(|it| &it.flags);
        let is_forced = |flag: &String| {
            [self.platform, self.former]
                .iter()
                .any(|it| it.checkout.processors.forces_hardware(flag))
        };
        BTreeSet::from_iter(lists).iter().all(|flags| flags.iter().any(is_forced))
    }

    /// Why lists that agree on every known subtarget may still differ.
    fn doubt(&self, lists: Both<&[Code<'a>]>) -> Option<String> {
        if self.platform.is_upstream {
            let cpus = &self.platform.checkout.processors.cpus;
            return cpus.is_empty().then(|| "the target defines no processor".to_owned());
        }
        // A name that only one side reads may be one that the target does not know.
        let level = Subtarget::levels(self.platform).next()?;
        let unknown = lists.map(|codes| {
            let words = codes.iter().filter_map(fragment).flat_map(|code| code.tokens().split(' '));
            let is_name = |word: &&str| word.starts_with(char::is_alphabetic);
            let is_known = |word: &str| {
                ["Subtarget", "true", "false", "return"].contains(&word)
                    || level.query(word).is_some()
            };
            words.filter(is_name).filter(|word| !is_known(word)).collect::<BTreeSet<_>>()
        });
        let name = unknown.old.symmetric_difference(&unknown.new).next()?;
        Some(format!("only one of them reads `{name}`, which the CPU file does not define"))
    }
}

/// The CPUs on which one list holds and the other does not, each under its fewest flags.
#[derive(Default)]
struct Tally {
    subtargets: Vec<Subtarget>,
    /// The CPUs for each wording of the circumstances.
    by_condition: indexmap::IndexMap<String, Vec<String>>,
    unknown: BTreeSet<String>,
}

impl Tally {
    fn add(&mut self, subtarget: &Subtarget, example: super::code::Example) {
        let mut condition = circumstances(subtarget);
        if !example.unknown_names.is_empty() {
            condition += &format!(" {example}");
        }
        self.by_condition.entry(condition).or_default().push(subtarget.cpu.clone());
        self.unknown.extend(example.unknown_names);
        self.subtargets.push(subtarget.clone());
    }

    fn describe(&self, verb: &str) -> Option<String> {
        let parts = self.by_condition.iter().take(3);
        let parts: Vec<_> = parts.map(|(condition, cpus)| some_of(cpus) + condition).collect();
        let more =
            if self.by_condition.len() > parts.len() { ", and with other flags" } else { "" };
        (!parts.is_empty()).then(|| format!("{verb} on {}{more}", parts.join(", and on ")))
    }
}

/// What sets `subtarget` apart from its plain CPU: " with +ptx70", or nothing.
pub fn circumstances(subtarget: &Subtarget) -> String {
    let triple = Some(&subtarget.triple).filter(|it| *it != subtarget.family.default_triple());
    let flags: Vec<&str> = triple.into_iter().chain(&subtarget.flags).map(String::as_str).collect();
    if flags.is_empty() { String::new() } else { format!(" with {}", flags.join(",")) }
}
