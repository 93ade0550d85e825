; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; Lowerings of float operations.

; FIRES: quiet-before-min-max
define float @quiet_before_min_max(float %x, float %y) {
  %r = call float @llvm.minnum.f32(float %x, float %y)
  ret float %r
}

; FIRES: fit-exponent
define half @fit_exponent(half %x, i32 %n) {
  %r = call half @llvm.ldexp.f16.i32(half %x, i32 %n)
  ret half %r
}

; FIRES: split-frexp
; HAS: v_frexp_mant_f32
define float @split_frexp(float %x) {
  %p = call { float, i32 } @llvm.frexp.f32.i32(float %x)
  %r = extractvalue { float, i32 } %p, 0
  ret float %r
}

; FIRES: test-class
; HAS: v_cmp_class_f32
define i1 @test_class(float %x) {
  %r = call i1 @llvm.is.fpclass.f32(float %x, i32 519)
  ret i1 %r
}

; FIRES: sign-of-each-lane
define <2 x float> @sign_of_each_lane(<2 x float> %x) {
  %r = call <2 x float> @llvm.fabs.v2f32(<2 x float> %x)
  ret <2 x float> %r
}

; FIRES: exp2-around-denormals
define float @exp2_around_denormals(float %x) {
  %r = call float @llvm.exp2.f32(float %x)
  ret float %r
}

; FIRES: logarithm-around-denormals
define float @logarithm_around_denormals(float %x) {
  %r = call float @llvm.log2.f32(float %x)
  ret float %r
}

; FIRES: exponential-by-exp2
define float @exponential_by_exp2(float %x) {
  %r = call float @llvm.exp.f32(float %x)
  ret float %r
}

; FIRES: power-by-logarithm
define float @power_by_logarithm(float %x, float %y) {
  %r = call afn float @llvm.pow.f32(float %x, float %y)
  ret float %r
}

; FIRES: angle-in-turns
; HAS: v_sin_f32
define float @angle_in_turns(float %x) {
  %r = call afn float @llvm.sin.f32(float %x)
  ret float %r
}
