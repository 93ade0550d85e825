//! What is selected for small functions. The samples and `verify` cover the passes after that.

use std::sync::{Arc, LazyLock};

use insta::assert_snapshot;

use crate::patterns::testing::bundled_file;
use crate::patterns::{LoadOptions, PatternSet, load};
use crate::report::{Compilation, Document, Job, TargetFlags};
use crate::source::Cancel;

static SET: LazyLock<Arc<PatternSet>> =
    LazyLock::new(|| Arc::new(load(&bundled_file, "gcn.ron", &LoadOptions::default()).unwrap()));

fn compile(cpu: &str, ir: &str) -> Compilation {
    let document = Document::parse("test.ll", ir);
    let job = Job::with_set(document, &TargetFlags::for_cpu(cpu), SET.clone()).unwrap();
    job.compile(&Cancel::default())
}

/// The selected instructions without their results, and without those that only rename registers.
fn selected(cpu: &str, ir: &str) -> String {
    let code = compile(cpu, ir).machine_ir(Some("schedule"));
    let lines = code.lines().filter(|line| line.starts_with(' '));
    let instructions = lines.filter_map(|line| line.trim().rsplit(" = ").next());
    let renames = ["COPY", "REG_SEQUENCE", "SI_RETURN", "S_ENDPGM"];
    let work = instructions.filter(|text| !renames.iter().any(|name| text.starts_with(name)));
    work.collect::<Vec<_>>().join("\n")
}

#[test]
fn divergence_chooses_the_unit() {
    let ir = "define i32 @f(i32 %a, i32 %b) {
        %r = add i32 %a, %b
        ret i32 %r
    }";
    assert_snapshot!(selected("gfx900", ir), @"V_ADD_U32 %0, %1, 0");
    let ir = "define amdgpu_cs i32 @f(i32 inreg %a, i32 inreg %b) {
        %r = add i32 %a, %b
        ret i32 %r
    }";
    assert_snapshot!(selected("gfx900", ir), @"S_ADD_I32 %0, %1");
    let ir = "define i32 @f(i32 %a, i32 %b) {
        %r = add i32 %a, %b
        ret i32 %r
    }";
    assert_snapshot!(selected("gfx803", ir), @"V_ADD_CO_U32 %0, %1, 0");
}

#[test]
fn a_wide_sum_carries_between_its_halves() {
    let ir = "define i64 @f(i64 %a, i64 %b) {
        %r = add i64 %a, %b
        ret i64 %r
    }";
    assert_snapshot!(selected("gfx900", ir), @r"
    V_ADD_CO_U32 %0, %2, 0
    V_ADDC_U32 %1, %3, %5
    ");
    assert_snapshot!(selected("gfx942", ir), @"V_LSHL_ADD_U64 %5, 0, %7, 0");
}

#[test]
fn only_a_divergent_merge_is_a_bit_field_insert() {
    let ir = "define i32 @f(i32 %m, i32 %a, i32 %b) {
        %d = xor i32 %a, %b
        %k = and i32 %d, %m
        %r = xor i32 %k, %b
        ret i32 %r
    }";
    assert_snapshot!(selected("gfx900", ir), @"V_BFI_B32 %0, %1, %2, 0");
    let ir = "define amdgpu_cs i32 @f(i32 inreg %m, i32 inreg %a, i32 inreg %b) {
        %d = xor i32 %a, %b
        %k = and i32 %d, %m
        %r = xor i32 %k, %b
        ret i32 %r
    }";
    assert_snapshot!(selected("gfx900", ir), @r"
    S_XOR_B32 %1, %2
    S_AND_B32 %3, %0
    S_XOR_B32 %4, %2
    ");
}

#[test]
fn a_width_that_may_be_32_is_no_bit_field_extract() {
    let ir = "define i32 @f(i32 %x, i32 %n) {
        %s = sub i32 32, %n
        %m = lshr i32 -1, %s
        %r = and i32 %x, %m
        ret i32 %r
    }";
    assert_snapshot!(selected("gfx900", ir), @r"
    S_MOV_B32 32
    V_SUB_U32 %2, %1, 0
    S_MOV_B32 -1
    V_LSHRREV_B32 %3, %4, 0
    V_AND_B32 %0, %5, 0
    ");
    let ir = "define i32 @f(i32 %x, i32 %n) {
        %w = and i32 %n, 31
        %s = sub i32 32, %w
        %m = lshr i32 -1, %s
        %r = and i32 %x, %m
        ret i32 %r
    }";
    assert_snapshot!(selected("gfx900", ir), @r"
    S_MOV_B32 31
    V_AND_B32 %1, %2, 0
    V_BFE_U32 %0, 0, %3, 0
    ");
}

#[test]
fn signs_and_clamping_become_modifiers() {
    let ir = "define float @f(float %a, float %b) {
        %n = fneg float %a
        %p = fmul float %n, %b
        %l = call float @llvm.maxnum.f32(float %p, float 0.0)
        %r = call float @llvm.minnum.f32(float %l, float 1.0)
        ret float %r
    }";
    assert_snapshot!(selected("gfx900", ir), @"V_MUL_F32 1 /* neg */, %0, 0, %1, clamp, 0");
}

#[test]
fn exchanged_lanes_become_op_sel() {
    let ir = "define <2 x half> @f(<2 x half> %a, <2 x half> %b) {
        %s = shufflevector <2 x half> %b, <2 x half> poison, <2 x i32> <i32 1, i32 0>
        %r = fadd <2 x half> %a, %s
        ret <2 x half> %r
    }";
    assert_snapshot!(selected("gfx900", ir), @"V_PK_ADD_F16 8 /* op_sel_hi */, %0, 4 /* op_sel */, %1, 0");
}

#[test]
fn a_transform_makes_the_sign_of_a_dot_product() {
    let ir = "define i32 @f(i32 %a, i32 %b, i32 %c) {
        %r = call i32 @llvm.amdgcn.sudot4(i1 1, i32 %a, i1 0, i32 %b, i32 %c, i1 0)
        ret i32 %r
    }";
    assert_snapshot!(selected("gfx1100", ir), @"V_DOT4_I32_IU8 9 /* neg_lo | op_sel_hi */, %0, 8 /* op_sel_hi */, %1, 8 /* op_sel_hi */, %2, 0");
}

#[test]
fn short_factors_need_no_masks() {
    let ir = "define i32 @f(i32 %a, i32 %b) {
        %x = and i32 %a, 16777215
        %y = and i32 %b, 16777215
        %r = mul i32 %x, %y
        ret i32 %r
    }";
    assert_snapshot!(selected("gfx900", ir), @"V_MUL_U32_U24 %0, %1, 0");
}

#[test]
fn an_address_takes_its_offset_where_the_level_has_one() {
    let ir = "define i32 @f(ptr addrspace(1) %p) {
        %q = getelementptr i32, ptr addrspace(1) %p, i64 4
        %r = load i32, ptr addrspace(1) %q
        ret i32 %r
    }";
    assert_snapshot!(selected("gfx900", ir), @"GLOBAL_LOAD_DWORD %3, 16, 0");
    assert_snapshot!(selected("gfx803", ir), @r"
    S_MOV_B32 16
    V_ADD_CO_U32 %0, %2, 0
    S_MOV_B32 0
    V_ADDC_U32 %1, %5, %4
    FLAT_LOAD_DWORD %9, 0, 0
    ");
}

#[test]
fn a_narrow_kernel_argument_is_cut_from_a_word() {
    let ir = "define amdgpu_kernel void @f(i8 %a, i8 %b, ptr addrspace(3) %p) {
        %w = zext i8 %b to i32
        store i32 %w, ptr addrspace(3) %p
        ret void
    }";
    assert_snapshot!(selected("gfx900", ir), @r"
    S_LOAD_DWORD %0, 40, 0
    S_LOAD_DWORD %0, 36, 0
    S_MOV_B32 524296
    S_BFE_U32 %2, %3
    DS_WRITE_B32 %1, %4, 0
    ");
}

#[test]
fn uniform_floats_are_scalar_from_gfx12() {
    let ir = "define amdgpu_cs float @f(float inreg %a) {
        %r = fmul float %a, %a
        ret float %r
    }";
    assert_snapshot!(selected("gfx1100", ir), @"V_MUL_F32 0, %0, 0, %0, 0, 0");
    assert_snapshot!(selected("gfx1200", ir), @"S_MUL_F32 %0, %0");
}

#[test]
fn an_unused_atomic_result_is_not_returned() {
    let ir = "define void @f(ptr addrspace(3) %p, i32 %x) {
        %r = atomicrmw add ptr addrspace(3) %p, i32 %x monotonic
        ret void
    }";
    assert_snapshot!(selected("gfx900", ir), @"DS_ADD_U32 %0, %1, 0");
}

#[test]
fn an_alloca_off_the_stack_is_named_in_the_error() {
    let ir = "define void @f() {
        %slot = alloca i32, addrspace(0)
        store volatile i32 1, ptr %slot
        ret void
    }";
    let compilation = compile("gfx900", ir);
    assert!(format!("{:?}", compilation.failure(0)).contains("%slot must be in address space 5"));
}

#[test]
fn a_longer_name_is_not_an_overload_of_a_shorter_one() {
    let ir = "define float @f(float %x) {
        %r = call float @llvm.amdgcn.rcp.legacy(float %x)
        ret float %r
    }";
    assert!(format!("{:?}", compile("gfx900", ir).failure(0)).contains("intrinsic"));
}

#[test]
fn a_constant_addend_of_a_mixed_product_is_not_read_as_a_half() {
    let ir = "define float @f(half %a, float %b) {
        %wide = fpext half %a to float
        %r = call float @llvm.fma.f32(float %wide, float %b, float 1.0)
        ret float %r
    }";
    let compilation = compile("gfx906", ir);
    assert!(compilation.assembly().contains("s_mov_b32 s4, 1.0"), "{}", compilation.assembly());
}

#[test]
fn a_buffer_atomic_returns_in_its_operand() {
    let ir = "define amdgpu_ps i32 @f(ptr addrspace(8) inreg %buffer, i32 %x, i32 %at) {
        %next = add i32 %at, 16
        %r = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add.i32(i32 %x, ptr addrspace(8) %buffer, i32 %next, i32 0, i32 0)
        ret i32 %r
    }";
    let wanted = "buffer_atomic_add v0, v1, s[0:3], 0 offen offset:16 glc";
    assert!(compile("gfx900", ir).assembly().contains(wanted));
}
