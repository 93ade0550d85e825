//! The checker on assembly written by hand: it must accept what is right, and catch each kind of fault.

use super::*;

const PTX: (&str, &str) = ("nvptx64", "sm_80");
const GFX9: (&str, &str) = ("amdgcn", "gfx900");

pub(super) fn checker((triple, cpu): (&str, &str), ir: &str, assembly: &str) -> Checker {
    let mut sources = SourceMap::default();
    let (ir, assembly) = (sources.add("a.ll", ir), sources.add("a.s", assembly));
    assert_eq!(ir::parse(&sources, ir).diagnostics, []);
    Checker::new(&sources, ir, assembly, &Machine::new(triple, cpu, "")).unwrap()
}

pub(super) fn summary(verdict: Verdict) -> String {
    match verdict {
        Verdict::Passed { .. } => "passed".to_owned(),
        Verdict::Undecided(reason) => format!("undecided: {}", reason.message),
        Verdict::Mismatch(found) => {
            let notes = found.notes.iter().map(|note| format!("; {}", note.message));
            format!("mismatch: {}{}", found.message, notes.collect::<String>())
        }
    }
}

#[track_caller]
fn check(target: (&str, &str), ir: &str, assembly: &str, expected: &str) {
    let options = VerifyOptions { launches: 8, ..VerifyOptions::default() };
    let actual = summary(checker(target, ir, assembly).verify("f", &options));
    assert!(actual.starts_with(expected), "{actual}");
}

/// A PTX function whose three words of arguments are in `%r1` to `%r3`, and which returns `%r0`.
fn ptx(body: &str) -> String {
    let loads: String = (1..=3).map(|n| format!("ld.param.b32 %r{n}, [p{n}];\n")).collect();
    format!(
        ".version 8.0\n.target sm_80\n.address_size 64\n\
         .visible .func (.param .b32 out) f(.param .b32 p1, .param .b32 p2, .param .b32 p3) {{\n\
         .reg .b32 %r<9>; .reg .b16 %h<2>; .reg .pred %p;\n{loads}{body}\nst.param.b32 [out], %r0;\nret;\n}}"
    )
}

fn gcn(body: &str) -> String {
    format!("f:\n{}\ns_setpc_b64 s[30:31]\n", body.replace(" / ", "\n"))
}

fn function(ty: &str, body: &str) -> String {
    format!(
        "define {ty} @f({ty} %a, {ty} %b, {ty} %c) {{\n{}\nret {ty} %r\n}}",
        body.replace(" / ", "\n")
    )
}

#[test]
fn a_true_flag_converts_to_minus_one() {
    let ir = "define bfloat @f(i1 %flag) {\n%r = sitofp i1 %flag to bfloat\nret bfloat %r\n}";
    let convert = |one| {
        ptx(&format!(
            "and.b32 %r4, %r1, 1; mul.lo.s32 %r4, %r4, {one}; cvt.rn.bf16.s32 %h0, %r4; cvt.u32.u16 %r0, %h0;"
        ))
    };
    check(PTX, ir, &convert(-1), "passed");
    let wrong = "mismatch: for the result the IR gives 0xbf80 (-1.0) but the assembly gives 0x3f80 (1.0); %flag = 0x1";
    check(PTX, ir, &convert(1), wrong);
}

#[test]
fn bfloats_passed_as_integers_are_still_bfloats() {
    let abs = function("i32", "%r = call i32 @llvm.nvvm.abs.bf16x2(i32 %a)");
    check(PTX, &abs, &ptx("and.b32 %r0, %r1, 2147450879;"), "passed");
    check(PTX, &abs, &ptx("abs.s32 %r0, %r1;"), "mismatch");
    let min = function("i32", "%r = call i32 @llvm.nvvm.fmin.bf16x2(i32 %a, i32 %b)");
    check(PTX, &min, &ptx("min.bf16x2 %r0, %r1, %r2;"), "passed");
    check(PTX, &min, &ptx("min.s32 %r0, %r1, %r2;"), "mismatch");
}

#[test]
fn swapped_operands_give_a_small_counterexample() {
    let ir = function("i32", "%x = xor i32 %b, %c / %y = and i32 %a, %x / %r = xor i32 %c, %y");
    check(GFX9, &ir, &gcn("v_bfi_b32 v0, v0, v1, v2"), "passed");
    let wrong = "mismatch: for the result the IR gives 0x1 but the assembly gives 0x0; %a = 0x0; %b = 0x0; %c = 0x1";
    check(GFX9, &ir, &gcn("v_bfi_b32 v0, v0, v2, v1"), wrong);
}

#[test]
fn fusion_needs_the_contract_flag() {
    let ir = |flag| {
        function("float", &format!("%p = fmul {flag} float %a, %b / %r = fadd {flag} float %p, %c"))
    };
    let fused = ptx("fma.rn.f32 %r0, %r1, %r2, %r3;");
    check(PTX, &ir("contract"), &fused, "passed");
    check(
        PTX,
        &ir("contract"),
        &ptx("mul.rn.f32 %r4, %r1, %r2; add.rn.f32 %r0, %r4, %r3;"),
        "passed",
    );
    check(PTX, &ir("contract"), &ptx("fma.rz.f32 %r0, %r1, %r2, %r3;"), "mismatch");
    check(PTX, &ir(""), &fused, "mismatch");
}

#[test]
fn approximation_and_flushing_need_permission() {
    let ir = |flag| function("float", &format!("%r = fdiv {flag} float %a, %b"));
    let reciprocal = gcn("v_rcp_f32_e32 v1, v1 / v_mul_f32_e32 v0, v0, v1");
    check(GFX9, &ir("afn"), &reciprocal, "passed");
    check(GFX9, &ir(""), &reciprocal, "mismatch");
    let (sum, flushing) =
        (function("float", "%r = fadd float %a, %b"), ptx("add.rn.ftz.f32 %r0, %r1, %r2;"));
    check(PTX, &sum, &flushing, "mismatch");
    check(
        PTX,
        &sum.replace(") {", ") \"denormal-fp-math-f32\"=\"preserve-sign\" {"),
        &flushing,
        "passed",
    );
}

#[test]
fn undefined_inputs_say_nothing() {
    check(PTX, &function("i32", "%r = shl i32 %a, %b"), &ptx("shl.b32 %r0, %r1, %r2;"), "passed");
    check(
        GFX9,
        &function("i32", "%r = shl i32 %a, %b"),
        &gcn("v_lshlrev_b32_e32 v0, v1, v0"),
        "passed",
    );
    check(PTX, &function("i32", "%r = sdiv i32 %a, %b"), &ptx("div.s32 %r0, %r1, %r2;"), "passed");
    let anything = ptx("mov.b32 %r0, 0;");
    check(
        PTX,
        &function("i32", "%r = udiv i32 %a, 0"),
        &anything,
        "undecided: no input was usable; on the last, the IR divides by zero",
    );
    check(
        PTX,
        &function("i32", "%r = shl i32 %a, 32"),
        &anything,
        "undecided: no input was usable",
    );
    check(
        PTX,
        &function("i32", "br label %l / l: / br label %l / e: / %r = add i32 0, 0"),
        &anything,
        "undecided: no input was usable; on the last, the IR does not finish",
    );
}

#[test]
fn inline_ptx_runs_on_both_sides() {
    let text = "mov.u32 $0, 7; @$3 sub.s32 $0, $1, $2;";
    let ir = function(
        "i32",
        &format!(
            "%p = icmp eq i32 %c, 0 / %r = call i32 asm \"{text}\", \"=r,r,r,b\"(i32 %a, i32 %b, i1 %p)"
        ),
    );
    let guarded = |guard| {
        ptx(&format!("setp.eq.s32 %p, %r3, 0; mov.u32 %r0, 7; {guard} sub.s32 %r0, %r1, %r2;"))
    };
    check(PTX, &ir, &guarded("@%p"), "passed");
    check(PTX, &ir, &guarded("@!%p"), "mismatch");
}

#[test]
fn what_is_not_modelled_is_named() {
    let ir = function("i32", "%r = add i32 %a, %b");
    check(
        PTX,
        &ir,
        &ptx("movmatrix.sync.aligned.m8n8.trans.b16 %r0, %r1;"),
        "undecided: `movmatrix.sync",
    );
    check(
        GFX9,
        &ir,
        &gcn("image_load v0, v1, s[0:7] dmask:0x1"),
        "undecided: `image_load` is not modelled",
    );
}

#[test]
fn a_loaded_register_needs_its_wait() {
    let ir =
        "define i32 @f(ptr addrspace(1) %p) {\n%r = load i32, ptr addrspace(1) %p\nret i32 %r\n}";
    let after = |count| {
        gcn(&format!(
            "global_load_dword v2, v[0:1], off / global_load_dword v3, v[0:1], off / s_waitcnt vmcnt({count}) / v_mov_b32_e32 v0, v2"
        ))
    };
    check(GFX9, ir, &after(1), "passed");
    check(
        GFX9,
        ir,
        &after(2),
        "mismatch: the assembly uses v2 without waiting for the load on line 2",
    );
}

#[test]
fn a_callee_restores_what_it_must() {
    let ir = function("i32", "%r = add i32 %a, 0");
    check(GFX9, &ir, &gcn("v_mov_b32_e32 v39, 0"), "passed");
    check(
        GFX9,
        &ir,
        &gcn("v_mov_b32_e32 v40, 0"),
        "mismatch: the assembly returns without restoring v40",
    );
    check(
        GFX9,
        &ir,
        &gcn("s_mov_b64 exec, 0"),
        "mismatch: the assembly returns without restoring exec_lo",
    );
}

#[test]
fn a_missing_barrier_shows_and_a_race_is_discarded() {
    let ir = |barrier| {
        format!(
            "@s = addrspace(3) global [64 x i32] undef
             define ptx_kernel void @f(ptr addrspace(1) %out) \"nvvm.reqntid\"=\"32\" {{
               %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
               %own = getelementptr i32, ptr addrspace(3) @s, i32 %t
               store i32 %t, ptr addrspace(3) %own
               {barrier}
               %n = xor i32 %t, 1
               %other = getelementptr i32, ptr addrspace(3) @s, i32 %n
               %v = load i32, ptr addrspace(3) %other
               %to = getelementptr i32, ptr addrspace(1) %out, i32 %t
               store i32 %v, ptr addrspace(1) %to
               ret void
             }}"
        )
    };
    let assembly = |barrier| {
        format!(
            ".address_size 64\n.shared .align 4 .b8 s[256];\n.entry f(.param .u64 out) {{ .reg .b32 %r<2>; .reg .b64 %d<4>;
             mov.u32 %r0, %tid.x; mul.wide.u32 %d0, %r0, 4; mov.b64 %d1, s; add.s64 %d2, %d1, %d0;
             st.shared.b32 [%d2], %r0; {barrier} xor.b64 %d2, %d2, 4; ld.shared.b32 %r1, [%d2];
             ld.param.u64 %d3, [out]; add.s64 %d3, %d3, %d0; st.global.b32 [%d3], %r1; ret; }}"
        )
    };
    let synchronized = ir("call void @llvm.nvvm.barrier0()");
    check(PTX, &synchronized, &assembly("bar.sync 0;"), "passed");
    check(
        PTX,
        &synchronized,
        &assembly(""),
        "mismatch: for the 4 bytes at %out+0 the IR gives 0x1",
    );
    check(PTX, &ir(""), &assembly(""), "undecided: no input was usable; on the last, the IR races");
}

#[test]
fn an_r600_group_reads_before_it_writes() {
    let ir = "define amdgpu_kernel void @f(ptr addrspace(1) %out, i32 %a) {\nstore i32 %a, ptr addrspace(1) %out\nret void\n}";
    let listing = |end_of_group| {
        format!(
            "f:\nALU 3, @4, KC0[CB0:0-32], KC1[]\nMEM_RAT_CACHELESS STORE_RAW T1.Y, T0.X, 1\nCF_END\nPAD\n\
             ALU clause starting at 4:\nMOV * T0.X, KC0[2].Z,\nLSHR {end_of_group} T0.X, KC0[2].Y, literal.x,\n\
             MOV * T1.Y, T0.X,\n2(2.8e-45), 0(0.0)\n"
        )
    };
    check(("r600", "redwood"), ir, &listing(""), "passed");
    check(("r600", "redwood"), ir, &listing("*"), "mismatch");
}

#[test]
fn run_keeps_the_values_of_each_lane() {
    let checker =
        checker(GFX9, &function("i32", "%r = sub i32 %a, %b"), &gcn("v_sub_u32_e32 v0, v0, v1"));
    let run = checker.run("f", &["lane", "-0x2", "0"]).unwrap();
    assert_eq!(summary(run.verdict), "passed");
    assert_eq!(run.ir_results[3].as_ref().unwrap().bits, "0x5");
    assert_eq!(run.ir_results, run.machine_results);
    let in_lane_3 =
        |traced: &Traced| format!("{} = {}", traced.name, traced.lanes[3].as_ref().unwrap());
    let values: Vec<_> = run.values.iter().chain(&run.registers).map(in_lane_3).collect();
    assert_eq!(values, ["%a = 0x3", "%b = 0xfffffffe (-2)", "%c = 0x0", "%r = 0x5", "v0 = 0x5"]);
    assert_eq!(checker.run("f", &["1"]).unwrap_err().message, "`@f` takes 3 arguments, not 1");
    assert!(checker.run("f", &["4294967296", "0", "0"]).unwrap_err().message.contains("fits i32"));
}

#[test]
fn damaged_assembly_never_panics() {
    let ir = function("i32", "%r = add i32 %a, %b");
    let originals = [
        (
            PTX,
            ptx(
                "setp.lt.s32 %p, %r1, 0; @%p bra L; mov.b32 {%h0, %h1}, %r1; L: shfl.sync.idx.b32 %r0|%p, %r1, 0, 31, -1; bfe.s32 %r0, %r1, 8, 4;",
            ),
        ),
        (
            GFX9,
            gcn(
                "v_add_u16_sdwa v3, sext(v0), v1 dst_sel:WORD_1 src0_sel:BYTE_1 / v_pk_add_f16 v4, v0, 1.0 op_sel_hi:[1,0] / ds_read2_b32 v[4:5], v3 offset1:2 / s_bfe_u32 s4, s5, 0x80008 / v_addc_co_u32_e32 v0, vcc, v0, v1, vcc",
            ),
        ),
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for ((triple, cpu), original) in originals {
        let words: Vec<_> = original.split_inclusive([' ', '\n', '.', '_', ',']).collect();
        let mut failures = 0;
        for _ in 0..150 {
            let mut damaged = words.clone();
            damaged[random.usize(..words.len())] =
                if random.bool() { "" } else { words[random.usize(..words.len())] };
            let mut sources = SourceMap::default();
            let (ir, assembly) = (sources.add("a.ll", &ir), sources.add("a.s", &damaged.concat()));
            let options = VerifyOptions { launches: 1, ..VerifyOptions::default() };
            let verdict = Checker::new(&sources, ir, assembly, &Machine::new(triple, cpu, ""))
                .map(|c| c.verify("f", &options));
            failures += usize::from(!matches!(verdict, Ok(Verdict::Passed { .. })));
        }
        assert!(failures > 100, "{failures}");
    }
}

#[test]
fn reduction_keeps_a_program_valid_and_failing() {
    let fails = |text: &str| text.contains("  store ");
    for seed in 0..12 {
        let mut program = RandomProgram::new(["nvptx64", "amdgcn", "r600"][seed % 3], seed as u64);
        let original = program.text();
        program.reduce(&|text| {
            ir::parse_valid(text);
            fails(text)
        });
        assert!(program.text().len() < original.len());
        // A store that passes a structure by value goes only with its call.
        let stores = |text: &str| text.matches("  store ").count();
        assert!((1..stores(&original)).contains(&stores(&program.text())), "{seed}");
    }
}
