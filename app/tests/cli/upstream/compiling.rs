//! Compiling with a tree's own patterns.

use std::fs;
use std::process::Command;

use super::{DIFFERS, Edits, TARGET, expect, write_tree};
use crate::support::{Run, assert_has, finish, program, run};

const IR: &str = "\
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
define i32 @mirror(i32 %x) {
  %r = call i32 @llvm.bitreverse.i32(i32 %x)
  ret i32 %r
}
define i32 @sum(i32 %x, i32 %y) {
  %r = add i32 %x, %y
  ret i32 %r
}
";

const AS_PTX: [(&str, &str); 2] = [
    ("\"reverse $d, $a\"", "\"brev.b32 $d, $a;\""),
    ("\"add $d, $a, $b\"", "\"add.u32 $d, $a, $b;\""),
];

fn with_tree(edits: Edits, command: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    write_tree(folder.path(), &[&AS_PTX, edits].concat());
    let root = format!("{}/{TARGET}/NVPTX.td", folder.path().display());
    run(&[command, &["-", "--patterns", &root]].concat(), IR)
}

#[test]
fn the_tree_selects_and_each_line_says_who_made_it() {
    let text = with_tree(&[], &["compile"]).output();
    assert_has(&text, &["add.u32 %r3, %r1, %r2;\t// LLVM", "[sum_param_0];\t// stand-in"]);
    assert_has(&with_tree(&[], &["explain", "--value=%r"]).output(), &["ADD", "NVPTX.td"]);
}

#[test]
fn a_wrong_mnemonic_in_the_tree_fails_verify() {
    assert_eq!(with_tree(&[], &["verify"]).status, 0);
    assert_eq!(with_tree(&[("brev.b32", "not.b32")], &["verify"]).status, 1);
}

#[test]
fn a_pattern_that_the_tree_lacks_is_not_made_up_for() {
    let run = with_tree(&[("(bitreverse i32:$a)", "(ctlz i32:$a)")], &["compile"]);
    run.assert_fails(1, &["cannot select", "bitreverse"]);
}

#[test]
fn what_is_not_bound_fails_only_the_functions_that_need_it() {
    let causes = [
        ("(bitreverse Address:$a)", "(POP $a)>", "no selector is bound to `SelectAddress`"),
        ("(bitreverse i32:$a)", "(POP $a)>, Requires<[Predicate<\"odd()\">]>", "`odd`"),
        ("(bitreverse i32:$a)", "(DOT 1, $a)>", "DOT needs the printer `print"),
    ];
    for (source, result, cause) in causes {
        let pattern = format!("let AddedComplexity = 9 in def : Pat<{source}, {result}; def Toy");
        let run = with_tree(&[("def Toy", &pattern)], &["compile", "--keep-going"]);
        assert_eq!(run.status, 1);
        assert_has(&run.stderr, &[cause]);
        assert_has(&run.stdout, &["add.u32"]);
    }
}

#[test]
fn review_runs_the_lit_tests_and_names_what_they_miss() {
    let folder = tempfile::tempdir().unwrap();
    let tests = folder.path().join("llvm/test/CodeGen/NVPTX");
    fs::create_dir_all(&tests).unwrap();
    fs::write(tests.join("bits.ll"), IR).unwrap();
    write_tree(folder.path(), &AS_PTX);
    for arguments in ["init -b main", "add .", "commit -m base"] {
        let mut git = Command::new("git");
        git.current_dir(&folder).args(["-c", "user.name=t", "-c", "user.email=t@example.org"]);
        finish(git.args(arguments.split(' ')), "").output();
    }
    let edits = [("brev.b32", "not.b32"), ("\"pop ", "\"popc ")];
    write_tree(folder.path(), &[AS_PTX, edits].concat());
    let review = finish(program().current_dir(&folder).arg("review"), "");
    let says = ["1 of 2 functions", "@mirror", "NVPTX/bits.ll", "No test selects 1", "witness"];
    expect(review, DIFFERS, &says);
}

#[test]
fn an_amd_tree_selects_up_to_machine_ir() {
    let folder = tempfile::tempdir().unwrap();
    write_tree(
        folder.path(),
        &[("\"first\"", "\"gfx900\""), ("(bitreverse i32:$a)", "(ctlz i32:$a)")],
    );
    let target = folder.path().join("llvm/lib/Target/AMDGPU");
    fs::rename(folder.path().join(TARGET), &target).unwrap();
    fs::rename(target.join("NVPTX.td"), target.join("AMDGPU.td")).unwrap();
    let root = target.join("AMDGPU.td");
    let arguments = ["compile", "-", "--cpu=gfx900", "--patterns", root.to_str().unwrap()];
    let ir = IR.split_once('\n').unwrap().1;
    run(&arguments, ir).assert_fails(2, &["machine IR"]);

    let code = run(&[&arguments[..], &["--emit=mir"]].concat(), ir).output();
    let maker = |name: &str| {
        code.lines().find(|it| it.contains(name)).and_then(|it| it.rsplit("; ").next())
    };
    assert_eq!([maker(" ADD "), maker("V_BFREV")], [Some("LLVM"), Some("stand-in")], "{code}");
}

#[test]
fn the_body_of_a_query_decides_even_if_we_have_one_of_that_name() {
    let guarded = (
        "(bitreverse i32:$a))]>;",
        "(bitreverse i32:$a))]>, Requires<[Predicate<\"Subtarget->hasFP16Math()\">]>;",
    );
    let query = |answer| format!("bool hasFP16Math() const {{ return {answer}; }} bool isModern");
    assert_eq!(with_tree(&[guarded, ("bool isModern", &query("true"))], &["compile"]).status, 0);
    with_tree(&[guarded, ("bool isModern", &query("false"))], &["compile"])
        .assert_fails(1, &["cannot select"]);
}

#[test]
fn a_name_that_two_selectors_bind_is_one_value() {
    let twice = "def Sum : ComplexPattern<i32, 2, \"SelectADDR\">;
        let AddedComplexity = 9 in def : Pat<(add (Sum i32:$p, i32:$o), (Sum i32:$p, i32:$o)), (POP $p)>; def Toy";
    assert!(!with_tree(&[("def Toy", twice)], &["compile"]).output().contains("pop"));
}
