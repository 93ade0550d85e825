//! `diff`, `lint`, `coverage` and `patterns`.

use std::fs;

use crate::support::{ADD, PatternCopy, Run, assert_has, run};

/// A copy of the NVPTX set with `from` replaced.
fn edited(from: &str, to: &str) -> PatternCopy {
    let copy = PatternCopy::new();
    copy.edit("nvptx", |text| text.replace(from, to));
    copy
}

fn diff(copy: &PatternCopy) -> Run {
    run(&["diff", "nvptx", &copy.path("nvptx.ron"), "--cpus", "sm_80"], "")
}

#[test]
fn the_exit_status_is_the_verdict() {
    assert_has(&diff(&edited("IntegerOp<", "EachWidth<")).output(), &["no functional change"]);

    let differs = diff(&edited("\"popc\"", "\"pop\""));
    assert_eq!(differs.status, 1, "{}", differs.stderr);
    assert_has(&differs.stdout, &["assembly string", "@llvm.ctpop.i32", "+   pop.b32"]);

    let undecided =
        diff(&edited("return N->hasOneUse();", "return N->hasOneUse() || isCheap(N, 1);"));
    assert_eq!(undecided.status, 3, "{}", undecided.stdout);
    assert_has(&undecided.stdout, &["`isCheap` is not a known call"]);

    run(&["diff", "nvptx", "gcn"], "").assert_fails(2, &["cannot compare"]);
}

#[test]
fn a_slip_is_pointed_at_and_its_bits_are_named() {
    let sets = ["gcn@vop3p-xform-before", "gcn@vop3p-xform-slip"];
    let diff = run(&["diff", sets[0], sets[1], "--cpus", "gfx1250"], "");
    let file = isel_assets::PATTERNS.get_file("gcn/vop3p-modifiers.td").unwrap();
    let mut lines = file.contents_utf8().unwrap().lines();
    let line = 1 + lines.position(|it| it.contains("SISrcMods::NEG_HI")).unwrap();
    let bits = "`NEG | ABS/NEG_HI | OP_SEL_1` becomes `NEG | OP_SEL_1`";
    assert_has(&diff.stdout, &[&format!("vop3p-modifiers.td:{line}:"), bits]);
}

#[test]
fn lint_says_how_many_patterns_it_tested() {
    assert_has(&run(&["lint", "r600"], "").output(), &["No findings", "patterns were tested on"]);
}

#[test]
fn lint_counts_a_type_contradiction_as_a_finding() {
    let copy = edited("(outs B1:$dst), (ins i1imm:$src)", "(outs B32:$dst), (ins i1imm:$src)");
    let lint = run(&["lint", &copy.path("nvptx.ron")], "");
    assert_eq!(lint.status, 1, "{}", lint.stderr);
    assert_has(&lint.stdout, &["type contradiction", "moves.td"]);
}

#[test]
fn coverage_lists_what_is_never_selected() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = ["coverage", "nvptx", folder.path().to_str().unwrap(), "--cpus", "sm_80"];
    run(&arguments, "").assert_fails(2, &["no .ll file"]);
    fs::write(folder.path().join("add.ll"), ADD).unwrap();
    let unused = run(&arguments, "").output();
    assert!(unused.contains("(SUB32rr ") && !unused.contains("(ADD32rr "), "{unused}");
}

#[test]
fn patterns_are_listed_as_llvm_tblgen_spells_them() {
    let json = run(&["patterns", "nvptx", "--format", "json"], "").output();
    let json: serde_json::Value = json.parse().unwrap();
    let is_add = |entry: &&serde_json::Value| entry["result"] == "(ADD32ri i32:$a, (imm):$b)";
    let add = json["patterns"].as_array().unwrap().iter().find(is_add).unwrap();
    assert_eq!(add["source"], "(add i32:$a, (imm):$b)");
    assert_eq!(add["complexity"], 6);
}

#[test]
fn a_consistent_rename_in_a_bundled_set_is_no_change() {
    let renames = [
        ("nvptx", "sm_80", "BRKPT", "BREAKPOINT"),
        ("nvptx", "sm_80", "B128", "Wide"),
        ("gcn", "gfx90a", "V_PK_", "PACKED_"),
        ("gcn", "gfx90a", "S_MOV_B32", "SCALAR_MOVE"),
        ("r600", "cypress", "CONST_COPY", "FROM_CONSTANT"),
    ];
    for (set, cpu, from, to) in renames {
        let copy = PatternCopy::new();
        // The names of two nodes end like the class's, and a node is no record.
        copy.edit(set, |text| text.replace(from, to).replace("SWAP_Wide", "SWAP_B128"));
        let diff = run(&["diff", set, &copy.path(&format!("{set}.ron")), "--cpus", cpu], "");
        assert_eq!(diff.status, 0, "{from}: {}{}", diff.stdout, diff.stderr);
        assert_has(&diff.stdout, &[" renamed", to]);
    }
}
