//! The commands around "why not": cures, causes, the pipeline and experiments.

use crate::support::{ADD, PatternCopy, assert_has, run};

const AXPY: &str = "; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
define float @axpy(float %a, float %x, float %y) {
  %product = fmul float %a, %x ; stays
  %sum = fadd float %product, %y
  ret float %sum
}
";

fn contracted() -> String {
    AXPY.replace("fmul", "fmul contract").replace("fadd", "fadd contract")
}

#[test]
fn a_cure_changes_only_what_it_must() {
    let cured = run(&["explain", "-", "--why-not=fma", "--cure"], AXPY);
    assert_has(&cured.stderr, &["You promise", "In CUDA", "In HIP", "In OpenCL"]);
    assert_eq!(cured.output(), contracted());
    let hopeless = run(&["explain", "-", "--why-not=popc", "--cure"], AXPY);
    hopeless.assert_fails(1, &["No `popc`"]);
    assert_eq!(hopeless.stdout, "");
}

#[test]
fn a_cure_that_needs_another_cpu_says_so_in_the_file() {
    let halves = contracted().replace("float", "half").replace("sm_80", "sm_50");
    let cured = run(&["explain", "-", "--why-not=fma.rn.f16", "--cure"], halves).output();
    assert_has(&run(&["compile", "-"], cured).output(), &[".target sm_53", "fma.rn.f16"]);
}

#[test]
fn an_unknown_instruction_gets_suggestions() {
    let ask = |instruction| run(&["explain", "-", "--why-not", instruction], AXPY);
    ask("ld.no.such.thing").assert_fails(2, &["unknown instruction", "did you mean `ld."]);
    ask("fma.rn.f23").assert_fails(2, &["did you mean `fma.rn.f32`"]);
    ask("v_fma_f32").assert_fails(2, &["did you mean `fma`?"]);
    ask(" ").assert_fails(2, &["name an instruction"]);
}

#[test]
fn why_leads_with_the_rule_that_made_the_node() {
    let text = run(&["explain", "-", "--value=%sum"], contracted()).output();
    let (cause, candidates) = text.split_once("  won ").unwrap();
    assert_has(cause, &["`fuse-multiply-add` acted", "have `contract`", "visitFADDForFMACombine"]);
    assert_has(candidates, &["FMA"]);
}

#[test]
fn a_vector_register_has_a_path_from_the_source_of_divergence() {
    let ir = "define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %i = xor i32 %id, %n
      %square = mul i32 %i, %i
      store i32 %square, ptr addrspace(1) %out
      ret void
    }";
    let text = run(&["explain", "-", "--cpu=gfx900", "--value=square"], ir).output();
    let path = text.split_once("differs between lanes").unwrap().1;
    let places = ["line 2: %id", "line 3: %i", "line 4: %square"].map(|it| path.find(it).unwrap());
    assert!(places.is_sorted(), "{text}");
}

#[test]
fn a_pass_that_declines_names_what_stopped_it() {
    let ir = "define i32 @f(ptr %p, ptr %q, i1 %c) {
    entry:
      %first = load i32, ptr %p
      br i1 %c, label %then, label %join
    then:
      store i32 %first, ptr %q
      %second = load i32, ptr %p
      br label %join
    join:
      %result = phi i32 [ %first, %entry ], [ %second, %then ]
      ret i32 %result
    }";
    let ask = |pass| run(&["explain", "-", "--cpu=sm_80", "--why-not", pass], ir).output();
    assert_has(&ask("early-cse"), &["the store on line 6 comes between the load on line 7"]);
    assert_has(&ask("merge-blocks"), &["block %entry does not always lead to %then"]);
}

#[test]
fn a_local_copy_names_what_needs_it() {
    let ir = "define ptx_kernel void @k(ptr byval([4 x i32]) %table) {
      call void @use(ptr %table)
      ret void
    }
    declare void @use(ptr)";
    for extra in [&[][..], &["--value=%table"], &["--why-not=st.local"]] {
        let text = run(&[&["explain", "-", "--cpu=sm_80"], extra].concat(), ir).output();
        let start: String = text.lines().take(4).collect();
        assert_has(&start, &["the call to @use on line 2", "%table needs a local copy"]);
    }
}

#[test]
fn optional_rules_can_be_switched_off() {
    let without = |rules| run(&["compile", "-", "--disable", rules], contracted());
    assert!(!without("fuse-multiply-add,early-cse").output().contains("fma"));
    without("fuse-multiply-ad").assert_fails(2, &["did you mean `fuse-multiply-add`"]);
    without("expand-atomics").assert_fails(2, &["cannot be switched off"]);
    assert_has(&run(&["rules"], "").output(), &["fuse-multiply-add", "optional", "structurize"]);
    assert_has(&run(&["rules", "gcn", "fuse-mul"], "").output(), &["combine/fusion.rs:"]);
}

#[test]
fn the_ir_and_the_pipeline_show_what_a_pass_did() {
    let ir = "define i32 @f(ptr %p, i32 %x) {\n  %old = atomicrmw nand ptr %p, i32 %x monotonic\n  ret i32 %old\n}";
    let emit = |extra: &[&str]| run(&[&["compile", "-", "--cpu=sm_80"], extra].concat(), ir);
    assert_has(&emit(&["--emit=ir"]).output(), &["cmpxchg"]);
    assert_has(&emit(&["--emit=ir", "--after=early-cse"]).output(), &["atomicrmw nand"]);
    assert_has(&emit(&["--emit=ir", "--after=early-cse,2"]).output(), &["cmpxchg"]);
    emit(&["--emit=ir", "--after=nothing"]).assert_fails(2, &["expand-atomics"]);
    let pipeline = emit(&["--emit=pipeline"]).output();
    assert_has(
        &pipeline,
        &["== loop-reduce (IR pass): no change", "-  %old = atomicrmw", "== select"],
    );
}

#[test]
fn a_mismatch_is_traced_to_its_pattern() {
    let copy = PatternCopy::new();
    copy.edit("nvptx", |text| text.replace("\"mul.lo", "\"mul.hi"));
    let ir =
        ADD.replace("ret i32 %sum", "%x = xor i32 %sum, %a\n  %y = mul i32 %x, %b\n  ret i32 %y");
    let checked = run(&["verify", "-", "--cpu=sm_80", "--patterns", &copy.path("nvptx.ron")], ir);
    assert_eq!(checked.status, 1, "{}", checked.stderr);
    assert_has(&checked.stdout, &["changes the result is the pattern MUL", "line 4: %y = mul"]);
}

#[test]
fn a_missing_intrinsic_is_a_slip_another_gpu_or_our_gap() {
    let cases = [
        ("nvvm.read.ptx.sreg.tidx", "did you mean `llvm.nvvm.read.ptx.sreg.tid.x`"),
        ("amdgcn.workitem.id.x", "is an intrinsic for AMD's GCN and RDNA, and the target is sm_80"),
        ("get.fpenv.i32", "Isel Explorer does not implement it"),
        ("nvvm.read.ptx.sreg.clusterid.x", "sm_80 with these features does not have it"),
    ];
    for (name, words) in cases {
        let ir = format!("define i32 @f() {{\n  %x = call i32 @llvm.{name}()\n  ret i32 %x\n}}");
        run(&["compile", "-", "--cpu=sm_80"], ir).assert_fails(1, &[words]);
    }
    let math = |name: &str, cpu: &str| {
        let call = format!("%y = call float @llvm.{name}.f32(float %x)");
        let ir = format!("define float @f(float %x) {{\n  {call}\n  ret float %y\n}}");
        run(&["compile", "-", "--cpu", cpu], ir)
    };
    math("sin", "sm_80").assert_fails(1, &["`__nv_sinf` and link libdevice", "add `afn` to %y"]);
    math("atan", "gfx900").assert_fails(1, &["`__ocml_atan_f32`"]);
}
