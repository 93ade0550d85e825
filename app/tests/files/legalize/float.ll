; RUN: llc -mtriple=nvptx64 -mcpu=sm_52
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; Float operations that a target lacks.

define bfloat @negate_bfloat(bfloat %x) {
  %r = fneg bfloat %x
  ret bfloat %r
}

define <2 x half> @negate_pair(<2 x half> %x) {
  %r = fneg <2 x half> %x
  ret <2 x half> %r
}

define half @copy_sign_half(half %x, half %y) {
  %r = call half @llvm.copysign.f16(half %x, half %y)
  ret half %r
}

define double @subtract_double(double %x, double %y) {
  %r = fsub double %x, %y
  ret double %r
}

define float @canonicalize(float %x) {
  %r = call float @llvm.canonicalize.f32(float %x)
  ret float %r
}

define double @maximum(double %x, double %y) {
  %r = call double @llvm.maximum.f64(double %x, double %y)
  ret double %r
}

define float @minimum_number(float %x, float %y) {
  %r = call float @llvm.minimumnum.f32(float %x, float %y)
  ret float %r
}

define float @round_away(float %x) {
  %r = call float @llvm.round.f32(float %x)
  ret float %r
}

define float @round_nearby(float %x) {
  %r = call float @llvm.nearbyint.f32(float %x)
  ret float %r
}

define float @quick_remainder(float %x, float %y) {
  %r = frem afn float %x, %y
  ret float %r
}

define i1 @is_subnormal(float %x) {
  %r = call i1 @llvm.is.fpclass.f32(float %x, i32 144)
  ret i1 %r
}

define half @add_halves(half %x, half %y) {
  %r = fadd half %x, %y
  ret half %r
}

define i1 @ordered_unequal(float %x, float %y) {
  %r = fcmp one float %x, %y
  ret i1 %r
}
