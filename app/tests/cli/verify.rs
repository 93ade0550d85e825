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

/// Verifies our own output after `edit`, and gives the exit status and the report.
fn verify_edited(cpu: &str, ir: &str, edit: impl Fn(String) -> String) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("edited.s");
    std::fs::write(&path, edit(run(&["compile", "-", "--cpu", cpu], ir).output())).unwrap();
    let run =
        run(&["verify", "-", "--cpu", cpu, "--launches=4", "--asm", path.to_str().unwrap()], ir);
    (run.status, run.stdout)
}

#[test]
fn right_code_is_not_blamed() {
    let ir = r#"
        @table = addrspace(4) constant [4 x i32] [i32 3, i32 1, i32 4, i32 1]
        define i32 @look_up(i32 %i) {
          %k = and i32 %i, 3
          %p = getelementptr [4 x i32], ptr addrspace(4) @table, i32 0, i32 %k
          %v = load i32, ptr addrspace(4) %p
          ret i32 %v
        }
        define i32 @by_reference(ptr addrspace(5) byref([4 x i32]) align 4 %p) {
          %v = load i32, ptr addrspace(5) %p
          ret i32 %v
        }
        define private amdgpu_kernel void @hidden(ptr addrspace(1) %p) {
          store i32 7, ptr addrspace(1) %p
          ret void
        }
        define double @negated(double %a, double %b, double %c) {
          %p = fmul contract double %a, %b
          %n = fsub contract double -0.0, %p
          %r = fadd contract double %n, %c
          ret double %r
        }
        define i32 @high(ptr addrspace(6) inreg %p) "amdgpu-32bit-address-high-bits"="0xffff8000" {
          %v = load i32, ptr addrspace(6) %p
          ret i32 %v
        }"#;
    assert_has(&run(&["verify", "-", "--cpu=gfx900", "--launches=4"], ir).output(), &["5 passed"]);
}

#[test]
fn a_flushed_power_of_two_is_a_mismatch() {
    let ir = "define float @f(float %x) {
                %small = fsub float %x, 130.0
                %r = call float @llvm.exp2.f32(float %small)
                ret float %r
              }";
    let bare = "f:\nv_add_f32 v0, 0xc3020000, v0\nv_exp_f32 v0, v0\ns_setpc_b64 s[30:31]\n";
    assert_eq!(verify_edited("gfx900", ir, |own| own).0, 0);
    assert_eq!(verify_edited("gfx900", ir, |_| bare.to_owned()).0, 1);
}

#[test]
fn a_store_may_not_sink_past_a_release() {
    let ir = r#"define void @f(ptr addrspace(3) %box, ptr addrspace(1) %flag, i32 %x) {
                  store i32 %x, ptr addrspace(3) %box
                  store atomic i32 %x, ptr addrspace(1) %flag syncscope("workgroup") release, align 4
                  ret void
                }"#;
    let [data, flag] = ["ds_write_b32 v0, v3", "global_store_dword v[1:2], v3, off"];
    let in_order = |first: &str, second: &str| {
        let wait = "s_waitcnt vmcnt(0) lgkmcnt(0)";
        verify_edited("gfx900", ir, |_| {
            format!("f:\n{first}\n{wait}\n{second}\n{wait}\ns_setpc_b64 s[30:31]\n")
        })
    };
    assert_eq!(in_order(data, flag).0, 0);
    assert_has(&in_order(flag, data).1, &["mismatch", "release"]);
}

#[test]
fn a_matrix_product_is_checked_by_its_operands() {
    let ir = "define amdgpu_ps void @f(<8 x half> %a, <8 x half> %b, ptr addrspace(1) %out) {
                %r = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v8f16(<8 x half> %a, <8 x half> %b, <8 x float> splat (float 1.0))
                store <8 x float> %r, ptr addrspace(1) %out
                ret void
              }";
    assert_has(&verify_edited("gfx1200", ir, |own| own).1, &["@f: passed", "opaque"]);
    assert_eq!(verify_edited("gfx1200", ir, |own| own.replace(", 1.0", ", 2.0")).0, 1);
}

#[test]
fn lanes_exchange_values() {
    let ir = "define i32 @f(i32 %old, i32 %x) {
                %r = call i32 @llvm.amdgcn.update.dpp.i32(i32 %old, i32 %x, i32 273, i32 15, i32 15, i1 false)
                ret i32 %r
              }";
    assert_eq!(verify_edited("gfx900", ir, |own| own).0, 0);
    assert_eq!(verify_edited("gfx900", ir, |own| own.replace("row_shr:1", "row_shl:1")).0, 1);
}

#[test]
fn a_poison_lane_leaves_its_neighbours_alone() {
    let ir = "define void @f(ptr addrspace(1) %p, <4 x i8> %x) {
                %n = call <4 x i8> @llvm.ctlz.v4i8(<4 x i8> %x, i1 true)
                store <4 x i8> %n, ptr addrspace(1) %p
                ret void
              }";
    assert_has(&run(&["verify", "-", "--cpu=gfx900"], ir).output(), &["1 passed", "not compared"]);
}

#[test]
fn code_that_needs_a_refused_variable_is_undecided() {
    let ir = "@tile = addrspace(3) global i32 poison
        @place = addrspace(1) constant ptr addrspacecast (ptr addrspace(3) @tile to ptr)
        define i32 @through(i32 %v) {
          %p = load volatile ptr, ptr addrspace(1) @place
          store volatile i32 %v, ptr %p
          ret i32 %v
        }";
    let run = run(&["verify", "-", "--cpu=sm_80", "--launches=2"], ir);
    assert_eq!(run.status, 1, "{}{}", run.stdout, run.stderr);
    assert_has(&run.stdout, &["@through: undecided", "0 passed, 1 undecided"]);
}

#[test]
fn a_list_of_constructors_is_no_part_of_the_variable_before_it() {
    let ir = "target triple = \"amdgcn-amd-amdhsa\"
@flag = addrspace(1) global i8 0
@llvm.global_dtors = appending addrspace(1) global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @clear, ptr null }]
define void @clear() {\n  store i8 2, ptr addrspace(1) @flag\n  ret void\n}\n";
    assert_has(&run(&["verify", "-", "--cpu=gfx900"], ir).output(), &["1 passed"]);
}

#[test]
fn a_product_that_is_denormal_before_rounding_may_be_flushed() {
    // The exact product lies just below the smallest normal bfloat.
    let ir = r#"define bfloat @f() "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %p = fmul bfloat 0xR2001, 0xR1FFE
  ret bfloat %p
}"#;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("f.s");
    for (bits, status) in [(0, 0), (0x80, 0), (0x81, 1)] {
        std::fs::write(&path, format!("f:\nv_mov_b32 v0, {bits}\ns_setpc_b64 s[30:31]\n")).unwrap();
        let run = run(&["verify", "-", "--cpu=gfx900", "--asm", path.to_str().unwrap()], ir);
        assert_eq!(run.status, status, "{bits}: {}", run.stdout);
    }
}

#[test]
fn a_dead_load_after_an_acquire_is_not_missed() {
    let ir = "@table = addrspace(4) constant [2 x i32] [i32 3, i32 5]
define ptx_kernel void @f(ptr addrspace(1) %flag, ptr addrspace(1) %p, i32 %i) {
  %seen = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  %bit = and i32 %i, 1
  %at = getelementptr i32, ptr addrspace(4) @table, i32 %bit
  %entry = load i32, ptr addrspace(4) %at
  %dead = load i32, ptr addrspace(1) %p
  store i32 %entry, ptr addrspace(1) %flag
  ret void
}";
    assert_has(&run(&["verify", "-", "--cpu=sm_80"], ir).output(), &["1 passed"]);
}

#[test]
fn the_padding_of_a_wide_load_is_not_a_load_that_has_sunk() {
    let ir = "define ptx_kernel void @f(ptr addrspace(1) align 16 %p, ptr addrspace(1) %out) {
  %fourth = getelementptr i32, ptr addrspace(1) %p, i32 3
  %dead = load i32, ptr addrspace(1) %fourth
  call void @llvm.nvvm.barrier0()
  %three = load <3 x i32>, ptr addrspace(1) %p, align 16
  store <3 x i32> %three, ptr addrspace(1) %out
  ret void
}";
    assert_has(&run(&["verify", "-", "--cpu=sm_80"], ir).output(), &["1 passed"]);
}

#[test]
fn a_workgroup_id_is_checked_where_it_may_come_from_a_cluster() {
    let ir = "define amdgpu_kernel void @f(ptr addrspace(1) %p) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %group
  store i32 %group, ptr addrspace(1) %at
  ret void
}";
    assert_has(&run(&["verify", "-", "--cpu=gfx1250"], ir).output(), &["1 passed"]);
}
