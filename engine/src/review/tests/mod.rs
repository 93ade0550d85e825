mod bundled;
mod mutations;

use std::sync::Arc;

use super::{Format, Review, Verdict, compare, lint};
use crate::patterns::testing::set;
use crate::source::Cancel;

use Verdict::{Differs, NoFunctionalChange, Undecided};

fn review(old: &str, new: &str) -> Review {
    compare(&Arc::new(set(old)), &Arc::new(set(new)), &Cancel::default()).unwrap()
}

/// Replaces `from` with `to` in `text`, and expects the verdict in both directions.
#[track_caller]
fn check(text: &str, from: &str, to: &str, verdict: Verdict, says: &str) {
    assert!(text.contains(from), "nothing to edit");
    let edited = text.replace(from, to);
    let forward = review(text, &edited);
    let report = forward.render(Format::Text, "old", "new", true);
    assert!(forward.verdict == verdict && report.contains(says), "{report}");
    assert_eq!(review(&edited, text).verdict, verdict, "in reverse");
}

const PLAIN: &str = r#"
def P : Predicate<"Subtarget->getLevel() >= 2">;
def X : I<(outs B32:$d), (ins B32:$a), "x $d, $a">;
def : Pat<(sub i32:$a, i32:$b), (TWO $a, $b)>, Requires<[P]>;
"#;

#[test]
fn spelling_is_no_change() {
    check(PLAIN, "i32:$a, i32:$b", "(i32 B32:$a), B32:$b", NoFunctionalChange, "no constant");
    check(PLAIN, "$a", "$left", NoFunctionalChange, "respelled");
    check(PLAIN, "def X", "def Y", NoFunctionalChange, "renamed");
    check(PLAIN, "x $d", "x ${d}", NoFunctionalChange, "assembly string");
    check(PLAIN, ">= 2", "> 1", NoFunctionalChange, "the same subtargets");
}

#[test]
fn results_and_instructions_count() {
    check(PLAIN, "TWO $a, $b", "TWO $b, $a", Differs, "`(TWO $a, $b)` becomes `(TWO $b, $a)`");
    check(PLAIN, "x $d", "y $d", Differs, "`x $d, $a` becomes `y $d, $a`");
    check(PLAIN, "def X", "let Defs = [R0] in def X", Differs, "writes R0");
    check(PLAIN, "def X", "let Constraints = \"$a = $d\" in def X", Differs, "tied");
    check(PLAIN, "def X", "let isConvergent = 1 in def X", Differs, "convergent");
    check(PLAIN, "i32:$b), (TWO $a, $b)", "i32:$a), (TWO $a, $a)", Differs, "");
}

#[test]
fn predicates_are_judged_on_every_subtarget() {
    check(PLAIN, ">= 2", ">= 1", Differs, "gained on old");
    check(PLAIN, ">= 2", ">= 2 && !hasFast()", Differs, "lost on mid, new with +fast");
    check(PLAIN, ">= 2", ">= 2 && getVersion() != 3", Differs, "with +v3");
    check(PLAIN, ">= 2", ">= 2 && flushes()", Differs, "`flushes` is 0");
    check(PLAIN, ">= 2", ">= 2 && getLevel() < 9", NoFunctionalChange, "");
}

const CODE: &str = r#"
def small : ImmLeaf<i32, [{ return Imm >= 0 && Imm < 16; }]>;
def twice : SDNodeXForm<imm, [{ return CurDAG->getTargetConstant(N->getZExtValue() * 2, SDLoc(N), MVT::i32); }]>;
def once : PatFrag<(ops node:$x), (abs node:$x), [{ return N->hasOneUse(); }]>;
def : Pat<(sub i32:$a, small:$b), (IMM $a, imm:$b)>;
def : Pat<(shl i32:$a, (i16 imm:$b)), (IMM $a, (twice imm:$b))>;
def : Pat<(once i32:$a), (ONE $a)>;
"#;

#[test]
fn code_is_run_over_its_domain() {
    check(CODE, "Imm >= 0 && Imm < 16", "isUInt<4>(Imm)", NoFunctionalChange, "accept the same");
    check(CODE, "Imm < 16", "Imm <= 16", Differs, "the constant is i32 16");
    check(CODE, "Imm < 16", "Imm < 16 || Imm == 70001", Differs, "i32 70001");
    check(CODE, "() * 2", "() << 1", NoFunctionalChange, "agree on every i16");
    check(CODE, "() * 2", "() * 2 + (N->getZExtValue() * 7 == 91 * 77)", Differs, "i16 1001");
    check(CODE, "N->hasOneUse()", "N->use_size() == 1", NoFunctionalChange, "");
    check(CODE, "N->hasOneUse()", "N->hasOneUse() && !N->isDivergent()", Differs, "Divergent");
}

#[test]
fn code_that_cannot_be_exhausted_is_undecided() {
    check(CODE, "Imm < 16", "(Imm < 16 || Imm * 7 == 1234567 * 77)", Undecided, "too many values");
    check(CODE, "N->hasOneUse()", "isCheap(N, 1)", Undecided, "`once` is opaque");
}

#[test]
fn order_matters_only_where_patterns_overlap() {
    let left = "def : Pat<(sub (abs i32:$a), i32:$b), (TWO $a, $b)>;\n";
    let others = [
        ("def : Pat<(sub i32:$a, (abs i32:$b)), (TWO $b, $a)>;\n", Differs),
        ("def : Pat<(sub (bswap i32:$a), i32:$b), (TWO $b, $a)>;\n", NoFunctionalChange),
    ];
    for (other, verdict) in others {
        let text = [left, other].concat();
        check(&text, &text, &[other, left].concat(), verdict, "");
        check(&text, other, &format!("let AddedComplexity = 1 in {other}"), verdict, "priority");
    }
}

#[test]
fn a_pattern_that_never_wins_may_go() {
    let text = format!("{PLAIN}def : Pat<(sub i32:$x, i32:$y), (TWO $y, $x)>, Requires<[P]>;");
    check(&text, &text, PLAIN, NoFunctionalChange, "can never win");
}

#[test]
fn one_edit_is_one_group() {
    let text = r#"class Unary<SDNode node> : Pat<(node i32:$a), (ONE $a)>;
        multiclass Both<SDNode a, SDNode b> { def : Unary<a>; def : Unary<b>; }
        defm : Both<abs, bswap>;"#;
    let far_below = format!("{}def : Pat<(fneg f32:$a), (ONE $a)>;", "\n".repeat(20));
    let edited = text.replace("(ONE $a)", "(TWO $a, $a)") + &far_below;
    let review = review(&format!("{text}{}", "\n".repeat(20)), &edited);
    let rows: Vec<_> =
        review.groups.iter().map(|it| format!("{}: {}", it.location, it.summary)).collect();
    assert_eq!(rows, ["test.td:1: 2 patterns changed (result)", "test.td:23: 1 pattern added"]);
}

#[test]
fn reports_keep_text_as_text() {
    let review = review(PLAIN, &PLAIN.replace("x $d", "<script>` <b> $d"));
    let html = review.render(Format::Html, "<i>", "new", true);
    assert_eq!(html.matches("<script>").count(), 1, "only the page's own");
    assert!(html.contains("&lt;script&gt;") && !html.contains("<i>"));
    let markdown = review.render(Format::Markdown, "old", "new", true);
    let outside_code = markdown.lines().flat_map(|line| line.split('`').step_by(2));
    assert!(
        outside_code.into_iter().all(|text| !text.replace("\\<", "").contains('<')),
        "{markdown}"
    );
    let json: serde_json::Value = review.render(Format::Json, "old", "new", true).parse().unwrap();
    assert_eq!(json["verdict"], "differs");
}

#[track_caller]
fn check_lint(text: &str, expected: &[&str]) {
    let findings = lint(&set(text), &Cancel::default()).findings;
    let messages: Vec<&str> = findings.iter().map(|finding| &*finding.message).collect();
    let agree = messages.len() == expected.len()
        && messages.iter().zip(expected).all(|(a, b)| a.contains(b));
    assert!(agree, "{messages:#?}");
}

#[test]
fn lint_finds_useless_patterns() {
    let general = "def : Pat<(sub i32:$a, i32:$b), (TWO $a, $b)>;";
    check_lint(&general.repeat(2), &["duplicates"]);
    check_lint(&format!("{general}{PLAIN}"), &["can never win"]);
    check_lint(&format!("{PLAIN}{}", general.replace("TWO $a, $b", "TWO $b, $a")), &[]);
    check_lint(&PLAIN.replace(">= 2", ">= 4"), &["no CPU satisfies"]);
    check_lint("def : Pat<(add 1, i32:$a), (ONE $a)>;", &["can never match"]);
}

#[test]
fn lint_finds_ties_unless_they_are_waived() {
    let tie = "def : Pat<(sub (abs i32:$a), i32:$b), (TWO $a, $b)>;
        def : Pat<(sub i32:$a, (abs i32:$b)), (TWO $b, $a)>;";
    check_lint(tie, &["only source order"]);
    check_lint(&format!("let LintWaiver = \"Either is as good.\" in {tie}"), &[]);
}
