use crate::support::{ADD, assert_has, run};

#[test]
fn run_prints_the_bits_of_both_results() {
    let arguments = ["run", "-", "--cpu=sm_80", "--arg", "-1", "--arg=0xC", "--format=json"];
    assert_eq!(run(&arguments, ADD).output(), "{\"ir\":\"0xb\",\"machine\":\"0xb\"}\n");
    run(&["run", "-", "--cpu=sm_80", "--arg=1"], ADD).assert_fails(2, &["takes 2 arguments"]);
}

#[test]
fn the_exit_status_gives_the_verdict_on_other_assembly() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("add.s");
    let cases =
        [("v_add_u32", 0, "passed"), ("v_or_b32", 1, "mismatch"), ("v_new_u32", 3, "`v_new_u32`")];
    for (mnemonic, status, words) in cases {
        std::fs::write(&path, format!("add:\n{mnemonic} v0, v0, v1\ns_setpc_b64 s[30:31]\n"))
            .unwrap();
        let run = run(&["verify", "-", "--cpu=gfx900", "--asm", path.to_str().unwrap()], ADD);
        assert_eq!(run.status, status, "{}{}", run.stdout, run.stderr);
        assert_has(&run.stdout, &[words]);
    }
}

#[test]
fn random_programs_compile_correctly() {
    for cpu in ["sm_80", "gfx900", "redwood"] {
        let run = run(&["fuzz", "--cpu", cpu, "--programs=8", "--reduce=0"], "");
        assert_eq!(run.status, 0, "{cpu}: {}{}", run.stdout, run.stderr);
    }
}
