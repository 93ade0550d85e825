use std::sync::{Arc, LazyLock};

use insta::assert_snapshot;

use crate::patterns::testing::bundled_file;
use crate::patterns::{LoadOptions, PatternSet, load};
use crate::report::{Document, Job, TargetFlags};
use crate::source::Cancel;

static SET: LazyLock<Arc<PatternSet>> = LazyLock::new(|| {
    let set = load(&bundled_file, "nvptx.ron", &LoadOptions::default());
    Arc::new(set.unwrap_or_else(|error| panic!("{error}")))
});

/// The PTX for `ir`, or its first error. `level` is a CPU, then any features: `sm_80,+ptx71`.
fn module(level: &str, ir: &str) -> String {
    let (cpu, features) = level.split_once(',').unwrap_or((level, ""));
    let mut flags = TargetFlags::for_cpu(cpu);
    flags.add_features(features);
    let job = Job::with_set(Document::parse("test.ll", ir), &flags, SET.clone());
    let compilation =
        job.unwrap_or_else(|error| panic!("{error}")).compile_output(&Cancel::default());
    match compilation.diagnostics().into_iter().find(|diagnostic| diagnostic.is_error()) {
        Some(error) => format!("error: {}", error.message),
        None => compilation.assembly().to_owned(),
    }
}

/// The mnemonics for a function of `%a` and `%b` that returns `%r`, all of type `ty`, without
/// those that only pass them.
fn mnemonics(level: &str, ty: &str, body: &str) -> String {
    let ptx =
        module(level, &format!("define {ty} @f({ty} %a, {ty} %b) {{\n{body}\nret {ty} %r\n}}"));
    if ptx.starts_with("error") {
        return ptx;
    }
    let words =
        ptx.lines().filter_map(|line| line.strip_prefix('\t')?.split([' ', '\t', ';']).next());
    let passes =
        |word: &&str| ["ld.param", "st.param", "ret", "."].iter().any(|it| word.starts_with(it));
    words.filter(|word| !passes(word)).collect::<Vec<_>>().join(" ")
}

/// The lines that hold `needle`, with single spaces.
fn lines_with(ptx: &str, needle: &str) -> String {
    let tidy = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    ptx.lines().filter(|line| line.contains(needle)).map(tidy).collect::<Vec<_>>().join("\n")
}

#[test]
fn packed_halves_follow_the_level() {
    let add = |level| mnemonics(level, "<2 x half>", "%r = fadd <2 x half> %a, %b");
    assert_snapshot!(add("sm_53"), @"add.rn.f16x2");
    assert_eq!(add("sm_50").matches("add.rn.f32").count(), 2);
}

#[test]
fn an_overloaded_intrinsic_takes_any_type_suffix_but_no_other_word() {
    let call = |name: &str| {
        mnemonics("sm_80", "float", &format!("%r = call float @llvm.nvvm.{name}(float %a)"))
    };
    for name in ["ex2.approx", "ex2.approx.f32", "ex2.approx.f64", "ex2.approx.f"] {
        assert_eq!(call(name), "ex2.approx.f32", "{name}");
    }
    assert_eq!(call("fabs.ftz.f"), "abs.ftz.f32");
    assert!(call("fabs.sat").starts_with("error"));
}

#[test]
fn bfloat_addition_follows_the_level() {
    let add = |level| mnemonics(level, "bfloat", "%r = fadd bfloat %a, %b");
    assert_snapshot!(
        add("sm_70"),
        @"shl.b32 shl.b32 add.rn.f32 or.b32 bfe.u32 add.s32 add.s32 setp.nan.f32 selp.b32 shr.u32"
    );
    assert_snapshot!(add("sm_80"), @"mov.b16 fma.rn.bf16");
    assert_snapshot!(add("sm_90"), @"add.rn.bf16");
}

#[test]
fn flags_and_attributes_choose_the_division() {
    assert_snapshot!(mnemonics("sm_80", "float", "%r = fdiv float %a, %b"), @"div.rn.f32");
    assert_snapshot!(mnemonics("sm_80", "float", "%r = fdiv afn float %a, %b"), @"div.approx.f32");
    let flushing = r#"define float @f(float %a) "denormal-fp-math-f32"="preserve-sign" {
        %r = fdiv float 1.0, %a
        ret float %r
    }"#;
    assert_snapshot!(lines_with(&module("sm_80", flushing), "rcp"), @"rcp.rn.ftz.f32 %r2, %r1;");
}

#[test]
fn only_a_product_with_one_use_becomes_mad() {
    let fused = "%p = mul i32 %a, %b\n%r = add i32 %p, %a";
    assert_snapshot!(mnemonics("sm_80", "i32", fused), @"mad.lo.s32");
    let shared = "%p = mul i32 %a, %b\n%s = add i32 %p, %a\n%r = xor i32 %s, %p";
    assert_snapshot!(mnemonics("sm_80", "i32", shared), @"mul.lo.s32 add.s32 xor.b32");
}

#[test]
fn a_bitcast_costs_nothing() {
    let body = "%f = bitcast i32 %a to float\n%s = fmul float %f, %f\n%r = bitcast float %s to i32";
    assert_snapshot!(mnemonics("sm_80", "i32", body), @"mul.rn.f32");
}

#[test]
fn wide_integers_carry() {
    assert_snapshot!(mnemonics("sm_80", "i128", "%r = add i128 %a, %b"), @"add.cc.s64 addc.cc.s64");
}

#[test]
fn a_true_flag_is_minus_one_as_a_signed_bfloat() {
    let ir = "define bfloat @f(i1 %flag) {\n%r = sitofp i1 %flag to bfloat\nret bfloat %r\n}";
    let ptx = module("sm_90", ir);
    assert_snapshot!(lines_with(&ptx, "selp"), @"selp.b32 %r1, -1, 0, %p1;");
    assert_snapshot!(lines_with(&ptx, "cvt"), @"cvt.rn.bf16.s32 %rs3, %r1;");
}

#[test]
fn an_intrinsic_needs_its_ptx_version() {
    let body = "%r = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %a, i32 8, i32 31)";
    assert!(mnemonics("sm_60", "i32", body).starts_with("error: cannot select"));
    assert_snapshot!(mnemonics("sm_60,+ptx60", "i32", body), @"shfl.sync.bfly.b32");
}

#[test]
fn a_kernel_reads_what_nothing_writes_through_the_texture_cache() {
    let ir = "define ptx_kernel void @k(ptr noalias readonly %in, ptr %out) {
        %second = getelementptr <4 x float>, ptr %in, i64 1
        %v = load <4 x float>, ptr %second
        store <4 x float> %v, ptr %out
        ret void
    }";
    let load =
        |level| lines_with(&module(level, ir), "ld.global").split(' ').next().map(String::from);
    assert_eq!(load("sm_80").as_deref(), Some("ld.global.nc.v4.b32"));
    assert_eq!(load("sm_30").as_deref(), Some("ld.global.v4.b32"));
}

#[test]
fn an_ordered_load_needs_the_memory_model() {
    let load = r#"%r = load atomic ptr, ptr %a syncscope("block") seq_cst, align 8"#;
    assert_snapshot!(mnemonics("sm_70", "ptr", load), @"fence.sc.cta ld.acquire.cta.b64");
    assert_snapshot!(mnemonics("sm_60", "ptr", load), @"error: a load or store with this ordering needs sm_70");
}

#[test]
fn phis_that_swap_keep_both_values() {
    let body = "br label %loop
        loop:
        %x = phi i32 [ %a, %0 ], [ %r, %loop ]
        %r = phi i32 [ %b, %0 ], [ %x, %loop ]
        %again = icmp ult i32 %x, %r
        br i1 %again, label %loop, label %done
        done:";
    let ptx = module("sm_80", &format!("define i32 @f(i32 %a, i32 %b) {{\n{body}\nret i32 %r\n}}"));
    assert_snapshot!(lines_with(&ptx, "mov."), @"
    mov.b32 %r3, %r1;
    mov.b32 %r4, %r2;
    mov.b32 %r1, %r4;
    mov.b32 %r2, %r3;
    ");
}

#[test]
fn a_callee_is_declared_before_its_call() {
    let ir = "define void @first() {\ncall void @second(i8 1)\nret void\n}
        define void @second(i8 %x) {\nret void\n}";
    assert_snapshot!(lines_with(&module("sm_80", ir), "second"), @"
    .visible .func second(
    .param .b32 second_param_0
    call.uni second, (param0);
    .visible .func second(
    .param .b32 second_param_0
    ");
}

#[test]
fn variables_come_after_those_they_point_to() {
    let ir = r#"@pointer = addrspace(1) global ptr @.text
        @.text = private constant [3 x i8] c"ok\00""#;
    assert_snapshot!(lines_with(&module("sm_80", ir), ".global"), @"
    .global .align 1 .b8 _$_text[3] = {111, 107};
    .visible .global .align 8 .u64 pointer = generic(_$_text);
    ");
}
