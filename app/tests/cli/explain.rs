use std::fs;

use crate::support::{ADD, assert_has, run};

const HALVES: &str = "define <2 x half> @f(<2 x half> %a, <2 x half> %b) {
  %sum = fadd <2 x half> %a, %b
  ret <2 x half> %sum
}";

#[test]
fn each_instruction_names_its_ir_its_pattern_and_its_classes() {
    let text = run(&["explain", "-", "--cpu=sm_80"], ADD).output();
    assert_has(&text, &["add.s32", "line 2: %sum = add i32 %a, %b", ".td:", "B32 <- B32, B32"]);
}

#[test]
fn a_value_lists_its_winner_and_its_losers() {
    let text = run(&["explain", "-", "--cpu=sm_80", "--value=%sum"], ADD).output();
    assert_has(
        &text,
        &["  won ", "complexity  3 for nodes", "binds", "  lost ", ", not a constant"],
    );
    run(&["explain", "-", "--cpu=sm_80", "--value=summ"], ADD)
        .assert_fails(2, &["did you mean `sum`"]);
}

#[test]
fn an_instruction_can_be_asked_about() {
    let times_eight = "define i32 @f(i32 %a) {\n  %p = mul i32 %a, 8\n  ret i32 %p\n}";
    let text = run(&["explain", "-", "--cpu=sm_80", "--why-not=mul.lo.s32"], times_eight).output();
    assert_has(&text, &["line 2: %p = mul", "It had the shape, but before selection"]);
    assert!(!text.contains("Its pattern needs"), "{text}");

    let text = run(&["explain", "-", "--cpu=sm_50", "--why-not=add.rn.f16x2"], HALVES).output();
    assert_has(&text, &["`unroll` rewrote", "Its pattern needs sm_53; this is sm_50"]);
}

#[test]
fn a_failure_comes_with_a_cure_that_works() {
    let vote = "define i32 @f(i1 %p) {\n  %v = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %p)\n  ret i32 %v\n}";
    let failed = run(&["compile", "-", "--cpu=sm_50"], vote);
    failed.assert_fails(
        1,
        &["cannot select", "<stdin>:2", "needs +ptx60", "it compiles with --features=+ptx60"],
    );
    run(&["compile", "-", "--cpu=sm_50", "--features=+ptx60"], vote).output();

    let reduce = "define i32 @f(i32 %x) {\n  %v = call i32 @llvm.nvvm.redux.sync.add(i32 %x, i32 -1)\n  ret i32 %v\n}";
    let failed = run(&["compile", "-", "--cpu=sm_70", "--features=+ptx70"], reduce);
    failed.assert_fails(1, &["needs sm_80; this is sm_70", "it compiles with --cpu sm_80"]);
}

#[test]
fn a_sweep_merges_equal_outputs_and_names_the_rule_between_them() {
    let text = run(&["sweep", "-", "--cpus=sm_50,sm_52,sm_53,sm_80"], HALVES).output();
    assert_has(
        &text,
        &[
            "== sm_50 sm_52:",
            "== sm_53 sm_80:",
            "why: fadd on v2f16 is now legal",
            "legality.ron:",
            "f16x2",
        ],
    );
}

#[test]
#[ignore = "needs llvm-22"]
fn the_output_is_aligned_with_llc() {
    let text = run(&["compare", "-", "--cpu=sm_80", "--llc=llc-22"], ADD).stdout;
    assert!(
        text.lines().any(|line| line.matches("add.s32").count() == 2 && !line.contains('|')),
        "{text}"
    );
}

#[test]
fn a_second_use_is_named_as_what_keeps_a_product_apart() {
    let text = "define i32 @f(i32 %a, i32 %b, ptr %p) {
      %m = mul i32 %a, %b
      store i32 %m, ptr %p
      %s = add i32 %m, %b
      ret i32 %s
    }";
    let answer = run(&["explain", "-", "--cpu=sm_80", "--why-not=mad.lo.s32"], text).output();
    assert_has(&answer, &["MAD32rrr", "has two uses", "won   ADD32rr"]);
    assert_has(
        &run(&["explain", "-", "--cpu=sm_80", "--why-not=st.global.b32"], text).output(),
        &["%m, ptr %p"],
    );
}

#[test]
fn upstream_patterns_for_amd_explain_their_own_selection() {
    let llvm = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| {
        let path = llvm.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    };
    write("include/llvm/Target/Target.td", "include \"common/common.td\"");
    isel_assets::PATTERNS.extract(llvm.path().join("include")).unwrap();
    let root = write(
        "lib/Target/AMDGPU/AMDGPU.td",
        r#"include "llvm/Target/Target.td"
        def Words : RegisterClass<"AMDGPU", [i32], 32, (add)>;
        class Sum<string condition> : Instruction {
          let OutOperandList = (outs Words:$d);
          let InOperandList = (ins Words:$a, Words:$b);
          let Pattern = [(set i32:$d, (add i32:$a, i32:$b))];
          let Predicates = [Predicate<condition>];
        }
        def NEWER : Sum<"Subtarget->getGeneration() > 11">;
        class Processor { string Name = "gfx900"; }
        def : Processor;
        def PLAIN : Sum<"true">;"#,
    );
    let text =
        run(&["explain", "-", "--cpu=gfx900", "--patterns", root.to_str().unwrap()], ADD).output();
    assert_has(&text, &["PLAIN %0, %1 ; LLVM", "AMDGPU.td:12"]);
    assert!(!text.contains("NEWER"), "{text}");
}
