; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

; FIRES: use-allowed-error
; HAS: v_frexp_mant_f32
; LACKS: v_div_scale
define <2 x float> @quotient(<2 x float> %x, <2 x float> %y) {
  %r = fdiv <2 x float> %x, %y, !fpmath !0
  ret <2 x float> %r
}

; LACKS: v_frexp
; LACKS: v_div_scale
define float @quotient_without_denormals(float %x, float %y) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %r = fdiv float %x, %y, !fpmath !0
  ret float %r
}

; LACKS: v_mul_f32
define float @negative_reciprocal(float %x) {
  %r = fdiv float -1.0, %x, !fpmath !1
  ret float %r
}

; The product of a reciprocal can be two units off.
; HAS: v_div_fixup_f32
define float @quotient_within_one_unit(float %x, float %y) {
  %r = fdiv float %x, %y, !fpmath !1
  ret float %r
}

; HAS: v_sqrt_f32
; LACKS: v_fma_f32
define float @root(float %x) {
  %r = call float @llvm.sqrt.f32(float %x), !fpmath !0
  ret float %r
}

; HAS: v_rsq_f32
; LACKS: v_sqrt_f32
define float @inverse_root(float %x) {
  %root = call contract float @llvm.sqrt.f32(float %x), !fpmath !0
  %r = fdiv contract float 1.0, %root, !fpmath !0
  ret float %r
}

; FIRES: constant-when-false
; HAS: v_cmp_nlt_f32
define float @constant_if_less(float %x, float %y) {
  %less = fcmp olt float %x, %y
  %r = select i1 %less, float 2.0, float %x
  ret float %r
}

; FIRES: infinity-by-class
; HAS: v_cmp_class_f32
define i1 @is_finite(float %x) {
  %size = call float @llvm.fabs.f32(float %x)
  %r = fcmp one float %size, 0x7FF0000000000000
  ret i1 %r
}

; FIRES: scale-by-chosen-exponent
; HAS: v_ldexp_f32 v0, -v0,
define float @times_one_of_two_powers(float %x, i1 %c) {
  %factor = select i1 %c, float -64.0, float -1.0
  %r = fmul float %x, %factor
  ret float %r
}

; FIRES: scale-double-by-exponent
; HAS: v_ldexp_f64 v[0:1], v[0:1], 10
define double @times_1024(double %x) {
  %r = fmul double %x, 1024.0
  ret double %r
}

!0 = !{float 2.5}
!1 = !{float 1.0}
