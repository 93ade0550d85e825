//! Files as each release saved them, from `../saved/VERSION`. Those files never change.

use std::fs;

use crate::support::{assert_has, run};

const XOR_ADD: &str = "define i32 @f(i32 %a, i32 %b, i32 %c) {
  %x = xor i32 %a, %b
  %s = add i32 %x, %c
  ret i32 %s
}";

fn saved(name: &str) -> String {
    format!("{}/tests/saved/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn an_exploration_gives_its_ir_target_edits_and_notes() {
    let file = saved("1/exploration.ron");
    let assembly = run(&["compile", &file], "").output();
    assert_has(&assembly, &[".target sm_75", ".version 7.0", "sub.s32"]);
    assert!(!assembly.contains("neg.s32"));
    assert_has(&run(&["export", &file], "").output(), &["This should be a subtraction now."]);
    assert_has(&run(&["verify", &file], "").output(), &["1 passed"]);
    assert_has(&run(&["explain", &file], "").output(), &["sub.s32"]);
    assert_has(&run(&["run", &file, "--function=negate", "--arg=5"], "").output(), &["-5"]);
    run(&["sweep", &file], "").output();
}

#[test]
fn flags_override_an_exploration() {
    let file = saved("1/exploration.ron");
    assert_has(&run(&["compile", &file, "--cpu=sm_90"], "").output(), &["sm_90", "sub.s32"]);
    assert_has(&run(&["compile", &file, "--triple=amdgcn"], "").output(), &["v_sub"]);
}

#[test]
fn a_revision_edits_the_files_of_its_release() {
    let revision = saved("1/revision.ron");
    let compile = |set: &str| run(&["compile", "-", "--cpu=gfx900", "--patterns", set], XOR_ADD);
    assert_has(&compile("gcn").output(), &["v_xad_u32"]);
    assert_has(&compile(&revision).output(), &["v_xor_b32", "v_add_u32"]);

    let review = run(&["diff", "gcn", &revision, "--cpus=gfx900"], "");
    assert_eq!(review.status, 1);
    assert_has(&review.stdout, &["release-1/gcn", "V_XAD_U32"]);
}

#[test]
fn a_revision_is_not_taken_for_ir() {
    run(&["compile", &saved("1/revision.ron")], "").assert_fails(2, &["after --patterns"]);
}

/// The samples use only what the first release could compile.
#[test]
fn a_copy_of_each_released_set_compiles_the_samples_rightly() {
    let folder = tempfile::tempdir().unwrap();
    isel_assets::RELEASED.extract(&folder).unwrap();
    for release in fs::read_dir(&folder).unwrap() {
        let release = release.unwrap().path();
        for sample in isel_samples::all() {
            let set = release.join(format!("{}.ron", sample.family));
            let arguments = ["verify", "-", "--launches=1", "--patterns", set.to_str().unwrap()];
            let run = run(&arguments, sample.text);
            assert!(matches!(run.status, 0 | 3), "{}: {}{}", sample.name, run.stdout, run.stderr);
        }
    }
}
