; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; Floating-point identities, and the flags that they need.

; FIRES: add-zero
; LACKS: add.
define float @add_zero(float %x) {
  %r = fadd float %x, -0.0
  ret float %r
}

; HAS: add.
define float @positive_zero_is_added(float %x) {
  %r = fadd float %x, 0.0
  ret float %r
}

; FIRES: subtract-from-zero
; HAS: neg.f32
define float @subtract_from_zero(float %x) {
  %r = fsub nsz float 0.0, %x
  ret float %r
}

; FIRES: add-negated
; HAS: sub.
define float @add_negated(float %x, float %y) {
  %n = fneg float %y
  %r = fadd float %x, %n
  ret float %r
}

; FIRES: subtract-negated
; HAS: add.
define float @subtract_negated(float %x, float %y) {
  %n = fneg float %y
  %r = fsub float %x, %n
  ret float %r
}

; FIRES: multiply-by-simple-constant
; HAS: add.
define float @multiply_by_simple_constant(float %x) {
  %r = fmul float %x, 2.0
  ret float %r
}

; FIRES: cancel-negations
; LACKS: neg.
define float @cancel_negations(float %x, float %y) {
  %a = fneg float %x
  %b = fneg float %y
  %r = fmul float %a, %b
  ret float %r
}

; FIRES: regroup-constants
; HAS: 0f42000000
define float @regroup_constants(float %x) {
  %a = fmul reassoc float %x, 4.0
  %r = fmul reassoc float %a, 8.0
  ret float %r
}

; FIRES: divide-by-reciprocal
; HAS: mul.
define float @divide_by_reciprocal(float %x) {
  %r = fdiv float %x, 4.0
  ret float %r
}

; HAS: div.
define float @inexact_reciprocal(float %x) {
  %r = fdiv float %x, 3.0
  ret float %r
}

; FIRES: simplify-fma
; HAS: sub.
define float @simplify_fma(float %x, float %y) {
  %r = call float @llvm.fma.f32(float %x, float -1.0, float %y)
  ret float %r
}

; FIRES: negate-difference
; LACKS: neg.
define float @negate_difference(float %x, float %y) {
  %d = fsub nsz float %x, %y
  %r = fneg float %d
  ret float %r
}

; FIRES: negate-factor
; LACKS: neg.
define float @negate_factor(float %x) {
  %p = fmul float %x, 3.0
  %r = fneg float %p
  ret float %r
}

; FIRES: simplify-copysign
; LACKS: copysign.
define float @simplify_copysign(float %x) {
  %r = call float @llvm.copysign.f32(float %x, float -2.0)
  ret float %r
}

; FIRES: magnitude-of-copysign
; LACKS: copysign.
define float @magnitude_of_copysign(float %x, float %y) {
  %c = call float @llvm.copysign.f32(float %x, float %y)
  %r = call float @llvm.fabs.f32(float %c)
  ret float %r
}

; FIRES: merge-float-conversions
; LACKS: f64
define half @merge_float_conversions(float %x) {
  %w = fpext float %x to double
  %r = fptrunc double %w to half
  ret half %r
}

; FIRES: convert-flag
; HAS: selp.f32
define float @convert_flag(i32 %x, i32 %y) {
  %c = icmp ult i32 %x, %y
  %r = sitofp i1 %c to float
  ret float %r
}

; FIRES: round-whole-number
; LACKS: cvt.rzi
define float @round_whole_number(float %x) {
  %f = call float @llvm.floor.f32(float %x)
  %r = call float @llvm.trunc.f32(float %f)
  ret float %r
}

; FIRES: fuse-multiply-add
; HAS: fma.rn.f32
define float @fuse_multiply_add(float %x, float %y, float %z) {
  %p = fmul contract float %x, %y
  %r = fsub contract float %z, %p
  ret float %r
}

; LACKS: fma.
define float @no_fusion_without_contract(float %x, float %y, float %z) {
  %p = fmul float %x, %y
  %r = fadd contract float %p, %z
  ret float %r
}
