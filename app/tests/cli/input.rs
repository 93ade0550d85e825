use std::process::Stdio;

use crate::support::{ADD, assert_has, program, run};

/// The flags that an export records for this input.
fn chosen(flags: &[&str], header: &str) -> String {
    let listing = run(&[&["export", "-"], flags].concat(), format!("{header}\n{ADD}")).output();
    listing.lines().next().unwrap().split_once("--format=text ").unwrap().1.to_owned()
}

#[test]
fn flags_come_before_run_lines_and_those_before_the_file() {
    let header = "; RUN: llc -mtriple=x86_64 < %s\n\
                  ; RUN: llc < %s -march=nvptx64 \\\n; RUN:   -mcpu sm_70 -mattr=+ptx63,+nonsense | FileCheck %s\n\
                  ; RUN: llc -mtriple=amdgcn -mcpu=fiji\n\
                  target triple = \"nvptx64-nvidia-cuda\"";
    assert_eq!(chosen(&[], header), "-mtriple=nvptx64-nvidia-cuda -mcpu=sm_70 -mattr=+ptx63");
    assert_eq!(chosen(&["--cpu", "SM_80"], header), "-mtriple=nvptx64-nvidia-cuda -mcpu=sm_80");
    assert_eq!(chosen(&["-mtriple=AMDGCN"], header), "-mtriple=amdgcn -mcpu=gfx803");
    assert_eq!(chosen(&["-mcpu", "gfx900"], header), "-mtriple=amdgcn -mcpu=gfx900");
}

#[test]
fn options_of_llc_are_honoured_or_named() {
    let body = "define float @f(float %a, float %b) {\n  %p = fmul float %a, %b\n  \
                %s = fadd float %p, %a\n  ret float %s\n}";
    let compile = |flags: &[&str], header: &str| {
        run(&[&["compile", "-"], flags].concat(), format!("{header}\n{body}"))
    };
    assert_has(&compile(&["-mcpu=sm_80"], "").output(), &["mul.rn.f32"]);
    assert_has(&compile(&["-mcpu=sm_80", "-fp-contract=fast"], "").output(), &["fma.rn.f32"]);
    let header = "; RUN: llc -mcpu=sm_80 -fp-contract=fast";
    assert_has(&compile(&[], header).output(), &["fma.rn.f32"]);
    assert_has(&compile(&["-fp-contract=off"], header).output(), &["mul.rn.f32"]);
    assert_eq!(chosen(&[], header), "-mtriple=nvptx64 -mcpu=sm_80 -fp-contract=fast");
    compile(&[], "; RUN: llc -mcpu=sm_80 -nvptx-sched4reg")
        .assert_fails(0, &["ignored", "-nvptx-sched4reg"]);
}

#[test]
fn bfloats_that_llvm_16_passed_as_integers_lose_their_signs() {
    let text = "define i32 @f(i32 %x) {\n  %r = call i32 @llvm.nvvm.abs.bf16x2(i32 %x)\n  \
                ret i32 %r\n}";
    assert_has(&run(&["compile", "-", "-mcpu=sm_80"], text).output(), &["and.b32", "2147450879"]);
}

#[test]
fn attributes_fill_in_and_a_default_is_stated() {
    let function = "define void @f() \"target-cpu\"=\"sm_60\" \"target-features\"=\"+ptx78,+sm_60\" { ret void }";
    assert_eq!(chosen(&[], function), "-mtriple=nvptx64 -mcpu=sm_60 -mattr=+ptx78");
    assert_eq!(chosen(&["--cpu=sm_70"], function), "-mtriple=nvptx64 -mcpu=sm_70");
    run(&["compile", "-"], ADD).assert_fails(0, &["note: no CPU is named"]);
}

#[test]
fn how_a_file_was_saved_makes_no_difference() {
    let clean = format!("; RUN: llc -mcpu=sm_70\n; grüße\n{ADD}");
    let saved = format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n").replace("  ", "\t"));
    assert_eq!(run(&["compile", "-"], saved).output(), run(&["compile", "-"], clean).output());
}

#[test]
fn other_input_is_named_for_what_it_is() {
    let x86 = format!("target triple = \"x86_64-pc-linux-gnu\"\n{ADD}");
    for (input, cause) in [
        (&b"BC\xc0\xde\x35\x14"[..], "llvm-dis"),
        (b"; ok\n; caf\xe9\n", "line 2 is not UTF-8"),
        (b"#include <stdio.h>\nint main() { return 0; }\n", "C or C++ source"),
        (b".version 7.0\n.target sm_80\n", "this is PTX"),
        (x86.as_bytes(), "this IR is for x86_64"),
        (b"define i32 @f() {\n  ret i32 %nowhere\n}\n", "<stdin>:2"),
    ] {
        run(&["compile", "-"], input).assert_fails(2, &[cause]);
    }
    run(&["compil", "a.ll"], "").assert_fails(2, &["neither a file nor one of the commands"]);
    run(&["compile", "no such file.ll"], "").assert_fails(2, &["cannot read no such file.ll"]);
}

#[test]
fn unknown_names_get_the_nearest() {
    for (flags, message) in [
        (&["--cpu=sm80"][..], "did you mean `sm_80`"),
        (&["--cpu=gfx1100", "--features", "+wavefrontsize46"], "`wavefrontsize64`"),
        (&["--cpu=sm_80", "--function=ad"], "did you mean `add`"),
        (&["--cpu=sm_80", "--triple=amdgcn"], "sm_80 is a CPU of NVPTX"),
        (&["--patterns=nvptz"], "The bundled sets are nvptx"),
    ] {
        run(&[&["compile", "-"], flags].concat(), ADD).assert_fails(2, &[message]);
    }
}

#[test]
fn a_broken_function_costs_only_itself() {
    let module = format!("define i32 @broken() {{\n  %x = frobnicate\n}}\n{ADD}");
    assert_eq!(run(&["compile", "-", "--cpu=sm_80"], &module).stdout, "");
    let kept = run(&["compile", "-", "--cpu=sm_80", "--keep-going"], &module);
    kept.assert_fails(2, &["frobnicate"]);
    assert_has(&kept.stdout, &["add.s32"]);
    assert_has(
        &run(&["compile", "-", "--cpu=sm_80", "--function=@add"], &module).output(),
        &["add.s32"],
    );
}

#[test]
fn each_kind_of_output_goes_to_a_file_too() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    for (kind, part) in [("asm", "add.s32"), ("mir", "bb.0"), ("dag", ": i32 = add t")] {
        let arguments =
            ["compile", "-", "--cpu=sm_80", "--emit", kind, "-o", path.to_str().unwrap()];
        assert_eq!(run(&arguments, ADD).output(), "");
        assert_has(&std::fs::read_to_string(&path).unwrap(), &[part]);
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = program()
        .args(["completions", "bash"])
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn targets_lists_every_family() {
    assert_has(
        &run(&["targets"], "").output(),
        &["sm_80", "+ptx70", "gfx90a", "+wavefrontsize64", "redwood"],
    );
}

#[test]
fn input_past_a_limit_is_refused_with_status_2() {
    let wide = "define void @f(ptr %p) {\n  store i40000 1, ptr %p\n  ret void\n}";
    run(&["compile", "-"], wide).assert_fails(2, &["limit of 32768 bits"]);

    let mut loops = String::from("define void @f(i1 %again) {\n  br label %top0\n");
    for depth in 0..101 {
        loops += &format!("top{depth}:\n  br label %top{}\n", depth + 1);
        let outer = depth + 1;
        loops += &format!("end{outer}:\n  br i1 %again, label %top{depth}, label %end{depth}\n");
    }
    loops += "top101:\n  br label %end101\nend0:\n  ret void\n}";
    run(&["compile", "-"], &loops).assert_fails(2, &["loops nest deeper than the limit of 100"]);

    let endless = "define i32 @f() {\n  br label %again\nagain:\n  br label %again\n}";
    run(&["run", "-"], endless).assert_fails(2, &["does not finish within 1000000 steps"]);
}

#[test]
fn loops_in_a_row_are_not_taken_for_nested_branches() {
    let mut ir = String::from("define void @f(ptr addrspace(1) %p) {\n  br label %b0\n");
    for (at, next) in (0..2_001).zip(1..) {
        ir += &format!("b{at}:\n  br label %loop{at}\nloop{at}:\n");
        ir += &format!("  %x{at} = load volatile i32, ptr addrspace(1) %p\n");
        ir += &format!("  %c{at} = icmp eq i32 %x{at}, 0\n");
        ir += &format!("  br i1 %c{at}, label %loop{at}, label %b{next}\n");
    }
    ir += "b2001:\n  ret void\n}";
    let assembly = run(&["compile", "-", "--cpu=gfx90a"], &ir).output();
    assert_eq!(assembly.matches("global_load_dword").count(), 2_001);
}

#[test]
fn an_input_is_never_overwritten_and_an_output_is_replaced_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let (ir, assembly) = (path("a.ll"), path("a.ptx"));
    std::fs::write(&ir, ADD).unwrap();
    for command in ["compile", "explain", "export"] {
        run(&[command, &ir, "-o", &path("./a.ll")], "").assert_fails(2, &["is an input"]);
    }
    assert_eq!(std::fs::read_to_string(&ir).unwrap(), ADD);

    std::fs::write(&assembly, "old").unwrap();
    std::fs::hard_link(&assembly, path("reader")).unwrap();
    run(&["compile", &ir, "-o", &assembly], "").output();
    assert_eq!(std::fs::read_to_string(path("reader")).unwrap(), "old");
    run(&["verify", &ir, "--asm", &assembly, "-o", &assembly], "")
        .assert_fails(2, &["is an input"]);
    assert!(std::fs::read_to_string(&assembly).unwrap().contains("add.s32"));
}
