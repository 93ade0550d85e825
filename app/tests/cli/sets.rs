use std::fs;
use std::process::Command;

use crate::support::{PatternCopy, Run, assert_has, finish, run};

const COUNT: &str =
    "define i32 @count(i32 %x) {\n  %n = call i32 @llvm.ctpop.i32(i32 %x)\n  ret i32 %n\n}\n";

fn compile_with(set: &str) -> Run {
    run(&["compile", "-", "--cpu=sm_80", "--patterns", set], COUNT)
}

#[test]
fn an_edit_changes_the_output_although_the_set_was_cached() {
    let copy = PatternCopy::new();
    copy.edit("", |text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(compile_with(&copy.path("nvptx.ron")).output(), compile_with("nvptx").output());
    copy.edit("nvptx", |text| text.replace("\"popc", "\"ones"));
    assert_has(&compile_with(&copy.path("nvptx.ron")).output(), &["ones.b32"]);
}

#[test]
fn a_revision_adds_to_a_bundled_base() {
    let folder = tempfile::tempdir().unwrap();
    let manifest = folder.path().join("mine.ron");
    let write = |fields: &str| {
        fs::write(&manifest, format!("(version: 2, base: \"bundled:/nvptx.ron\", {fields})"))
            .unwrap()
    };
    let compile = || compile_with(manifest.to_str().unwrap());
    let instruction = "let AddedComplexity = 99 in def ONES : Instruction {
        let OutOperandList = (outs B32:$d); let InOperandList = (ins B32:$a);
        let AsmString = \"ones $d, $a;\"; let Pattern = [(set i32:$d, (ctpop i32:$a))]; }";
    fs::write(folder.path().join("mine.td"), instruction).unwrap();
    write("roots: [\"mine.td\"]");
    assert_has(&compile().output(), &["ones %r"]);
    write("edits: [(file: \"nvptx/legality.ron\", old: \"no such text\", new: \"\")]");
    compile().assert_fails(2, &["does not contain `no such text`", "mine.ron:1"]);
    fs::write(&manifest, "(version: 1, base: \"mine.ron\")").unwrap();
    compile().assert_fails(2, &["bases form a cycle"]);
    fs::write(&manifest, "(version: 9, novel: 1)").unwrap();
    compile().assert_fails(2, &["this file has version 9"]);
}

#[test]
#[ignore = "needs git"]
fn a_git_revision_is_read_without_the_work_tree() {
    let copy = PatternCopy::new();
    let git = |arguments: &[&str]| {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
        finish(Command::new("git").current_dir(copy.folder()).args(identity).args(arguments), "")
            .output()
    };
    git(&["init"]);
    git(&["add", "."]);
    git(&["commit", "-m", "first"]);
    fs::remove_dir_all(copy.path("nvptx")).unwrap();
    assert_has(&compile_with(&copy.path("nvptx.ron@HEAD")).output(), &["popc.b32"]);
    assert!(!fs::exists(copy.path("nvptx")).unwrap());
    compile_with(&copy.path("nvptx.ron@nowhere")).assert_fails(2, &["`nowhere` is not a revision"]);
}

#[test]
fn a_folder_that_is_no_llvm_tree_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("NVPTX.td");
    fs::write(&root, "").unwrap();
    compile_with(root.to_str().unwrap()).assert_fails(2, &["is not in an LLVM tree"]);
    compile_with("X86.td").assert_fails(2, &["is not the root of an LLVM target"]);
}
