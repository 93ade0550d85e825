use std::sync::{Arc, LazyLock};

use crate::patterns::testing::bundled_file;
use crate::patterns::{LoadOptions, PatternSet, load};
use crate::report::{Compilation, Document, Job, TargetFlags};
use crate::sim::{Checker, Machine, Verdict, VerifyOptions};
use crate::source::{Cancel, SourceMap};

static SET: LazyLock<Arc<PatternSet>> = LazyLock::new(|| {
    load(&bundled_file, "r600.ron", &LoadOptions::default()).expect("the set loads").into()
});

fn compile(text: &str, cpu: &str) -> Compilation {
    let flags = TargetFlags { cpu: Some(cpu.to_owned()), ..TargetFlags::default() };
    let job = Job::with_set(Document::parse("test.ll", text), &flags, SET.clone());
    job.expect("the CPU is known").compile_output(&Cancel::default())
}

fn samples() -> impl Iterator<Item = isel_samples::Sample> {
    isel_samples::all().filter(|sample| sample.family == "r600")
}

/// A sample's listing without its directives.
fn listing(name: &str, cpu: &str) -> String {
    let sample = samples().find(|sample| sample.name == name).expect("the sample exists");
    let compilation = compile(sample.text, cpu);
    let lines = compilation.assembly().lines().filter(|line| !line.starts_with("\t."));
    lines.collect::<Vec<_>>().join("\n")
}

fn assert_agrees_with_ir(text: &str, cpu: &str) {
    let compilation = compile(text, cpu);
    assert!(compilation.diagnostics().is_empty(), "{:?}", compilation.diagnostics());
    let mut sources = SourceMap::default();
    let (ir, assembly) = (sources.add("ir", text), sources.add("out", compilation.assembly()));
    let machine = Machine::new("r600", cpu, "");
    let checker = Checker::new(&sources, ir, assembly, &machine).expect("both texts parse");
    let options = VerifyOptions { launches: 2, ..VerifyOptions::default() };
    for function in checker.functions() {
        let verdict = checker.verify(function, &options);
        assert!(matches!(verdict, Verdict::Passed { .. }), "@{function} on {cpu}: {verdict:?}");
    }
}

#[test]
fn every_form_of_bit_selection_is_bfi() {
    insta::assert_snapshot!(listing("bfi", "redwood"));
}

#[test]
fn cayman_spreads_a_transcendental_over_four_slots() {
    insta::assert_snapshot!(listing("groups", "cayman"));
}

#[test]
fn branches_become_masks() {
    insta::assert_snapshot!(listing("control-flow", "redwood"));
}

#[test]
fn the_samples_compute_what_their_ir_does() {
    for sample in samples() {
        assert_agrees_with_ir(sample.text, "redwood");
        assert_agrees_with_ir(sample.text, "cayman");
    }
}

#[test]
fn lanes_that_swap_in_a_loop_keep_their_values() {
    let text = "
        define amdgpu_kernel void @f(ptr addrspace(1) %out, <2 x i32> %start) {
        entry:
          br label %again
        again:
          %pair = phi <2 x i32> [ %start, %entry ], [ %next, %again ]
          %round = phi i32 [ 0, %entry ], [ %later, %again ]
          %swapped = shufflevector <2 x i32> %pair, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
          %next = add <2 x i32> %swapped, <i32 3, i32 5>
          %later = add i32 %round, 1
          %goes_on = icmp ult i32 %later, 5
          br i1 %goes_on, label %again, label %done
        done:
          store <2 x i32> %next, ptr addrspace(1) %out
          ret void
        }";
    assert_agrees_with_ir(text, "redwood");
}

#[test]
fn a_product_of_sign_extended_words_takes_two_multiplies() {
    let text = "
        define amdgpu_kernel void @f(ptr addrspace(1) %out, i32 %a, i32 %b) {
          %wide_a = sext i32 %a to i64
          %wide_b = sext i32 %b to i64
          %product = mul i64 %wide_a, %wide_b
          store i64 %product, ptr addrspace(1) %out
          ret void
        }";
    assert_eq!(compile(text, "redwood").assembly().matches("MUL").count(), 2);
    assert_agrees_with_ir(text, "redwood");
}

#[test]
fn an_array_too_large_for_the_registers_is_an_error() {
    let text = "
        define amdgpu_kernel void @f(i32 %index) {
          %array = alloca [200 x i32], addrspace(5)
          %slot = getelementptr i32, ptr addrspace(5) %array, i32 %index
          store volatile i32 1, ptr addrspace(5) %slot
          ret void
        }";
    let compilation = compile(text, "redwood");
    let failure = compilation.failure(0).expect("the function does not compile");
    assert!(failure.message.contains("private memory is kept in registers"));
}
