; RUN: llc -mtriple=nvptx64 -mcpu=sm_52
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; Conversions.

define float @flag_to_float(i1 %c) {
  %r = sitofp i1 %c to float
  ret float %r
}

; FIRES: wide-integer-to-float
define float @wide_integer_to_float(i128 %x) {
  %r = uitofp i128 %x to float
  ret float %r
}

; FIRES: float-to-wide-integer
define i128 @float_to_wide_integer(float %x) {
  %r = fptosi float %x to i128
  ret i128 %r
}

; FIRES: saturate-by-selects
define i16 @saturate_by_selects(float %x) {
  %r = call i16 @llvm.fptosi.sat.i16.f32(float %x)
  ret i16 %r
}

define float @widen_bfloat(bfloat %x) {
  %r = fpext bfloat %x to float
  ret float %r
}

define bfloat @round_to_bfloat(float %x) {
  %r = fptrunc float %x to bfloat
  ret bfloat %r
}

define bfloat @double_to_bfloat(double %x) {
  %r = fptrunc double %x to bfloat
  ret bfloat %r
}

define bfloat @integer_to_bfloat(i32 %x) {
  %r = sitofp i32 %x to bfloat
  ret bfloat %r
}

define i32 @bfloat_to_integer(bfloat %x) {
  %r = fptosi bfloat %x to i32
  ret i32 %r
}
