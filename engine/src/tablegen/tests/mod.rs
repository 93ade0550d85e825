mod errors;
mod newer;
mod reference;

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;

const LANGUAGE: &str = include_str!("language.td");

/// Loads `main.td` from among `files`.
fn load_files(
    files: &[(&str, &str)],
    options: &Options,
) -> (Result<Records, Diagnostic>, SourceMap) {
    let provider = |path: &str| {
        let file = files.iter().find(|file| file.0 == path);
        file.map(|file| file.1.to_owned()).ok_or(io::ErrorKind::NotFound.into())
    };
    let mut sources = SourceMap::default();
    (load(&provider, &["main.td"], options, &mut sources), sources)
}

fn load_text(text: &str) -> (Records, SourceMap) {
    let (records, sources) = load_files(&[("main.td", text)], &Options::default());
    (records.unwrap_or_else(|error| panic!("{}", error.render(&sources))), sources)
}

fn printed(records: &Records) -> String {
    let mut text = Vec::new();
    records.write_text(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn names<'a>(records: impl Iterator<Item = Record<'a>>) -> Vec<&'a str> {
    records.map(Record::name).collect()
}

#[test]
fn the_whole_language() {
    let (records, _) = load_text(LANGUAGE);
    insta::assert_snapshot!(printed(&records));
    assert_eq!(records.notes()[0].message, "speed is 2");
}

#[test]
fn how_a_file_was_saved_does_not_matter() {
    let saved = format!("\u{feff}// é\n{}", LANGUAGE.trim_end()).replace('\n', "\r\n");
    assert_eq!(printed(&load_text(&saved).0), printed(&load_text(LANGUAGE).0));
}

#[test]
fn records_come_in_source_order() {
    let (records, _) = load_text(
        "class C<int n = 0> { int N = n; }  class D : C;  class E : C;
         multiclass M { def z : C; def : C; def a : C; }
         def y : C<C<1>.N>;  defm m : M;  foreach i = [2, 1] in def f#i : D, E;",
    );
    let order = ["y", "anonymous_1", "mz", "anonymous_0", "ma", "f2", "f1"];
    assert_eq!(names(records.derived_from("C")), order);
    assert_eq!(records.derived_from("Absent").len(), 0);
}

#[test]
fn a_record_knows_what_made_it_and_where_its_values_are_written() {
    let (records, sources) = load_text(
        "class Leaf<code c> { code Code = c; }
         class Base<dag d, int n = 7> { dag Tree = d; int N = n; int Other = 0; }
         class Derived<dag d> : Base<d>;
         def op;
         multiclass M<code c> { foreach i = [1] in def _#i : Derived<(op Leaf<c>)>; }
         let Other = 3 in defm X : M<[{ go(); }]>;",
    );
    let chain = |record: Record| -> Vec<(StepKind, &str)> {
        record.chain().iter().map(|step| (step.kind, sources.text(step.span))).collect()
    };
    let written = |record: Record, field| sources.text(record.field_span(field).unwrap());
    let record = records.get("X_1").unwrap();
    let steps = [
        (StepKind::Def, "def _#i : Derived<(op Leaf<c>)>;"),
        (StepKind::Foreach, "foreach i = [1]"),
        (StepKind::Defm, "defm X : M<[{ go(); }]>;"),
    ];
    assert_eq!(chain(record), steps);
    assert_eq!(["Tree", "N", "Other"].map(|f| written(record, f)), ["(op Leaf<c>)", "7", "3"]);

    let leaf = record.dag("Tree").unwrap().arg(0).unwrap().value.as_record().unwrap();
    assert_eq!(chain(leaf)[0], (StepKind::Instance, "Leaf<c>"));
    assert_eq!(chain(leaf)[1..], steps);
    assert_eq!(written(leaf, "Code"), "[{ go(); }]");
    let class = records.class("Derived").unwrap();
    assert_eq!(sources.text(class.span()), "class Derived<dag d> : Base<d>;");
}

#[test]
fn getters_name_the_field_that_is_wrong() {
    let (records, _) = load_text("def X { bits<3> B = 5; string S; list<int> L = [1, 2]; }");
    let record = records.get("X").unwrap();
    assert_eq!((record.int("B"), record.ints("L")), (Ok(5), Ok(vec![1, 2])));
    let message = |field| record.string(field).unwrap_err().message;
    assert_eq!(message("S"), "the field `S` of `X` must be a string, not `?`");
    assert_eq!(message("T"), "`X` has no field `T`");
}

#[test]
fn includes_are_searched_for_and_guarded() {
    let files = [
        ("main.td", "include \"lib.td\"\ninclude \"sub/a.td\"\n#ifdef EXTRA\ndef extra;\n#endif"),
        ("first/lib.td", "#ifndef LIB\n#define LIB\ndef first;\n#endif\n"),
        ("second/lib.td", "def second;"),
        ("sub/a.td", "include \"./b.td\" include \"../first/lib.td\""),
        ("sub/b.td", "def beside;"),
    ];
    let include_dirs = vec!["absent".into(), "first/".into(), "second".into()];
    let options = Options { include_dirs, defines: vec!["EXTRA".into()], ..Options::default() };
    let (records, sources) = load_files(&files, &options);
    assert_eq!(names(records.unwrap().iter()), ["first", "beside", "extra"]);
    assert_eq!(sources.files().count(), 4);
}

#[test]
fn later_roots_see_earlier_ones() {
    let provider = |path: &str| Ok(if path == "a" { "class C;" } else { "def d : C;" }.to_owned());
    let records = load(&provider, &["a", "b"], &Options::default(), &mut SourceMap::default());
    assert_eq!(names(records.unwrap().derived_from("C")), ["d"]);
}

#[test]
fn a_load_reports_progress_and_can_be_cancelled() {
    let (cancel, seen) = (Cancel::default(), AtomicUsize::new(0));
    let progress = |progress: Progress<'_>| {
        assert_eq!(progress.path, "main.td");
        seen.store(progress.records, Ordering::Relaxed);
        if progress.records > 0 {
            cancel.cancel();
        }
    };
    let options =
        Options { cancel: cancel.clone(), progress: Some(&progress), ..Options::default() };
    let (records, _) = load_files(&[("main.td", "foreach i = 1...50000 in def;")], &options);
    assert_eq!(records.unwrap_err().message, "cancelled");
    assert!((1..50_000).contains(&seen.into_inner()));
}

#[test]
fn mutated_text_gives_records_or_a_located_error() {
    let is_word = |c: char| c.is_alphanumeric() || c == '!';
    let mut pieces = Vec::new();
    let mut rest = LANGUAGE;
    while let Some(first) = rest.chars().next() {
        let end = rest.find(|c| !is_word(c)).unwrap_or(rest.len()).max(first.len_utf8());
        pieces.push(&rest[..end]);
        rest = &rest[end..];
    }
    let odd = ["?", "-1", "[]", "\"\"", "\"é\"", "é", "{}", "64", "9223372036854775807", "\0"];
    let places: Vec<usize> =
        (0..pieces.len()).filter(|&at| !pieces[at].trim().is_empty()).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let mut mutant = pieces.clone();
        let at = places[random.usize(..places.len())];
        // A word in place of a word often still parses, and so reaches the evaluator.
        let alike =
            pieces.iter().filter(|p| p.starts_with(is_word) == pieces[at].starts_with(is_word));
        match random.u8(..8) {
            0 => mutant.truncate(at),
            1 => mutant[at] = "",
            2..5 => mutant[at] = odd[random.usize(..odd.len())],
            _ => mutant[at] = random.choice(alike.collect::<Vec<_>>()).unwrap(),
        }
        let text = mutant.concat();
        match load_files(&[("main.td", &text)], &Options::default()) {
            (Ok(records), sources) => records.write_json(&sources, &mut io::sink()).unwrap(),
            (Err(error), sources) => assert!(error.render(&sources).contains("main.td:"), "{text}"),
        }
    }
}
