//! The bundled sets and their case studies.

use std::sync::Arc;

use crate::patterns::testing::bundled_file;
use crate::patterns::{Family, LoadOptions, PatternSet, load};
use crate::report::Document;
use crate::review::{Format, Verdict, compare, lint};
use crate::source::Cancel;

pub fn bundled(path: &str) -> Arc<PatternSet> {
    let set = load(&bundled_file, path, &LoadOptions::default());
    Arc::new(set.unwrap_or_else(|error| panic!("{path}: {error}")))
}

/// Reviews a case study with its sample, and expects the verdict and some phrases of the report.
#[track_caller]
fn check(study: &str, after: &str, verdict: Verdict, phrases: &[&str]) {
    let cancel = Cancel::default();
    let [old, new] =
        ["before", after].map(|side| bundled(&format!("revisions/{study}-{side}.ron")));
    let (family, name) = study.split_once('@').unwrap();
    let sample =
        isel_samples::all().find(|it| it.family == family && it.name == format!("case-{name}"));
    let document = Document::parse(name, sample.unwrap().text);
    let cpu = document.run_lines().remove(0).cpu.unwrap();

    let mut review = compare(&old, &new, &cancel).unwrap();
    assert_eq!(review.verdict, verdict, "{}", review.render(Format::Text, "old", "new", false));
    review.find_witnesses(&cancel);
    review.measure_effects(&[document], &[cpu], &cancel).unwrap();
    let report = review.render(Format::Text, "old", "new", false);
    let has_witness = review.groups.iter().any(|group| group.witness.is_some());
    assert!(review.verdict == verdict && has_witness == (verdict == Verdict::Differs), "{report}");
    for phrase in phrases {
        assert!(report.contains(phrase), "no `{phrase}` in\n{report}");
    }
}

#[test]
fn packed_halves_become_legal() {
    let phrases = ["it was illegal and is legal in B32", "f16x2", "changes for 1 of 1"];
    check("nvptx@f16x2", "after", Verdict::Differs, &phrases);
}

#[test]
fn value_types_change_nothing() {
    check(
        "nvptx@value-types",
        "after",
        Verdict::NoFunctionalChange,
        &["no constant matches differently"],
    );
}

#[test]
fn float_registers_go() {
    check("nvptx@untyped-regs", "after", Verdict::Differs, &["`Float32Regs` removed", "%fd"]);
}

#[test]
fn the_clean_up_respells_much_and_drops_copies() {
    check("nvptx@isel-cleanup", "after", Verdict::Differs, &["only respelled", "-   mov.b32"]);
}

#[test]
fn splitting_the_multiclass_changes_nothing() {
    check("gcn@bfi-split", "after", Verdict::NoFunctionalChange, &[]);
    check("r600@bfi-split", "after", Verdict::NoFunctionalChange, &[]);
}

#[test]
fn uniform_values_lose_their_bit_field_insert() {
    check(
        "gcn@bfi-divergence",
        "after",
        Verdict::Differs,
        &["-   v_bfi_b32", "changes for 1 of 2"],
    );
}

#[test]
fn transforms_agree_with_the_selectors() {
    check("gcn@vop3p-xform", "after", Verdict::NoFunctionalChange, &["agree on every i1"]);
}

#[test]
fn the_slip_is_caught_with_a_witness() {
    let phrases = ["becomes `NEG | OP_SEL_1`", "gfx1250", "neg_hi", "changes for 0 of 1"];
    check("gcn@vop3p-xform", "slip", Verdict::Differs, &phrases);
}

#[test]
fn the_bundled_sets_lint_clean() {
    for family in Family::ALL {
        let set = bundled(&format!("{}.ron", family.name()));
        let findings = lint(&set, &Cancel::default()).findings;
        let texts: Vec<_> = findings.iter().map(|finding| finding.render(&set.sources)).collect();
        assert!(texts.is_empty(), "{}", texts.join("\n\n"));
    }
}
