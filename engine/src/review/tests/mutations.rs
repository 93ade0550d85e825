//! Random edits to the text of the bundled sets. Whether an edit did harm is judged without the
//! review's code: by a plain listing of facts about the set.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use regex_lite::Regex;

use super::bundled::bundled;
use crate::patterns::fragment::Subject;
use crate::patterns::subtarget::Subtarget;
use crate::patterns::testing::bundled_file;
use crate::patterns::{Family, LoadOptions, PatternSet, load};
use crate::review::{Format, Verdict, compare};
use crate::source::Cancel;

/// Each replaces one match. None renames anything, so any change to the facts is harm.
const HARMFUL: [(&str, &str); 12] = [
    (r#"<"([a-zA-Z][\w.]+)""#, r#"<"${1}x""#),
    (r"(\([A-Z]\w+ )(\$\w+), (\$\w+)", "$1$3, $2"),
    (r"\(i32 (\d+)\)", "(i32 1$1)"),
    (r"(?m)^ *def \w* ?: Pat<.*>;$", ""),
    (r"hasSM<\d+>", "hasSM<89>"),
    (r",\s*Requires<\[\w+(<\d+>)?\]>", ""),
    (r"let Predicates = \[\w+\]", "let Predicates = []"),
    (r"\b(hasSideEffects|mayLoad|mayStore|isConvergent|isMoveImm) = (true|1)", "$1 = false"),
    (r"\((add|and|shl|smin) ", "(sub "),
    (r"\[\{ return ([^;]+); \}\]", "[{ return !($1); }]"),
    (r"action: (Expand|Custom)", "action: Legal"),
    (r"\bSET(LT|ULT|OLT|EQ)\b", "SETGE"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Harmless,
    Harmful,
    /// The edit does not load, or reaches nothing.
    Void,
}

type Edits = BTreeMap<String, String>;

fn files(set: &PatternSet) -> Vec<(&str, &str)> {
    let files = set.sources.files().map(|(_, file)| (file.path(), &**file.text()));
    files.filter(|(path, _)| path.starts_with(&format!("{}/", set.family().name()))).collect()
}

/// Rewrites one of the matches of `regex` in the set's own files.
fn edit_one(
    set: &PatternSet,
    regex: &str,
    random: &mut fastrand::Rng,
    rewrite: impl Fn(&regex_lite::Captures) -> String,
) -> Option<Edits> {
    let regex = Regex::new(regex).unwrap();
    let matches = files(set)
        .into_iter()
        .flat_map(|file| regex.captures_iter(file.1).map(move |it| (file, it)));
    let ((path, text), found) = random.choice(matches.collect::<Vec<_>>())?;
    let mut text = text.to_owned();
    text.replace_range(found.get(0)?.range(), &rewrite(&found));
    Some([(path.to_owned(), text)].into())
}

fn harmful_edit(set: &PatternSet, random: &mut fastrand::Rng) -> Option<Edits> {
    let (regex, replacement) = random.choice(HARMFUL)?;
    edit_one(set, regex, random, |found| {
        let mut text = String::new();
        found.expand(replacement, &mut text);
        text
    })
}

fn harmless_edit(set: &PatternSet, random: &mut fastrand::Rng) -> Option<Edits> {
    match random.u8(..4) {
        0 => edit_one(set, r"(?m)^def ", random, |_| "// A remark.\n\ndef ".to_owned()),
        1 => edit_one(set, r#"Summary = ""#, random, |it| format!("{}Note: ", &it[0])),
        2 => edit_one(set, r"(?m)^def \w* ?: Pat<[^.\n]*>;$", random, |it| {
            it[0].replace('$', "$new_")
        }),
        _ => {
            let definition = Regex::new(r"multiclass (\w+)<").unwrap();
            let names = files(set).into_iter().flat_map(|(_, text)| definition.captures_iter(text));
            let name = random.choice(names.map(|it| it[1].to_owned()).collect::<Vec<_>>())?;
            let uses = Regex::new(&format!(r"\b{name}<")).unwrap();
            let rename = |(path, text): (&str, &str)| {
                (path.to_owned(), uses.replace_all(text, format!("Other{name}<")).into_owned())
            };
            Some(files(set).into_iter().map(rename).collect())
        }
    }
}

fn facts(set: &PatternSet) -> BTreeSet<String> {
    let levels: Vec<Subtarget> = Subtarget::levels(&set.platform).collect();
    let answers = |code: &crate::patterns::fragment::Fragment| {
        levels.iter().map(|level| code.test(level, &Subject::default()) != Ok(false)).collect()
    };
    let holds: Vec<Vec<bool>> = set.predicates.iter().map(|it| answers(&it.condition)).collect();
    let mut facts = BTreeSet::new();
    for pattern in set.patterns.iter().filter(|pattern| pattern.variant_of.is_none()) {
        let available = (0..levels.len())
            .filter(|&at| pattern.predicates.iter().all(|id| holds[id.index()][at]));
        let calls = pattern.source.walk().flat_map(|node| &node.predicates);
        let code: Vec<_> = calls
            .filter_map(|it| Some(set[it.predicate].code.as_ref()?.fragment.tokens()))
            .collect();
        let text = set.show(pattern);
        let text: String =
            text.split("anonymous_").map(|it| it.trim_start_matches(char::is_numeric)).collect();
        facts.insert(format!("{text} {code:?} {:?}", available.collect::<Vec<_>>()));
    }
    facts.extend(set.instructions.iter().map(|it| format!("{:?} {:?}", it.syntax, it.flags)));
    facts
}

fn is_harmed(old: &PatternSet, new: &PatternSet) -> bool {
    let legality_differs = |level: Subtarget| {
        let [old, new] = [old, new].map(|set| set.platform.legality.resolve(&level));
        !old.differences(&new).is_empty()
    };
    facts(old) != facts(new) || Subtarget::levels(&old.platform).any(legality_differs)
}

fn trial(old: &Arc<PatternSet>, seed: u64) -> Outcome {
    let mut random = fastrand::Rng::with_seed(seed);
    let means_harm = random.u8(..4) > 0;
    let edit = if means_harm { harmful_edit } else { harmless_edit };
    let Some(edits) = edit(old, &mut random) else { return Outcome::Void };
    let manifest = format!("{}.ron", old.family().name());
    let Ok(new) = load(&bundled_file, &manifest, &LoadOptions { edits, ..LoadOptions::default() })
    else {
        return Outcome::Void;
    };
    if means_harm && !is_harmed(old, &new) {
        return Outcome::Void;
    }
    let review = compare(old, &Arc::new(new), &Cancel::default()).unwrap();
    assert!(
        (review.verdict == Verdict::NoFunctionalChange) != means_harm,
        "seed {seed}: {}",
        review.render(Format::Text, &manifest, "the edit", false)
    );
    if means_harm { Outcome::Harmful } else { Outcome::Harmless }
}

fn run(seeds_per_family: u64) {
    let mut tally = BTreeMap::new();
    for family in Family::ALL {
        let set = bundled(&format!("{}.ron", family.name()));
        let outcomes: Vec<_> =
            (0..seeds_per_family).into_par_iter().map(|seed| trial(&set, seed)).collect();
        outcomes.into_iter().for_each(|outcome| *tally.entry(outcome).or_insert(0) += 1);
    }
    println!("{tally:?}");
    assert!(tally.get(&Outcome::Harmful) >= Some(&seeds_per_family), "too few did harm: {tally:?}");
}

#[test]
fn a_few_random_edits_are_judged_rightly() {
    run(4);
}

#[test]
#[ignore = "loads a bundled set 450 times"]
fn hundreds_of_random_edits_are_judged_rightly() {
    run(150);
}
