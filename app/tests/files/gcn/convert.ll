; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; Conversions that take more than one instruction.

; FIRES: convert-from-word
define float @convert_from_word(i16 %x) {
  %r = sitofp i16 %x to float
  ret float %r
}

; FIRES: convert-each-half
define double @convert_each_half(i64 %x) {
  %r = sitofp i64 %x to double
  ret double %r
}

; FIRES: convert-normalized
define float @convert_normalized(i64 %x) {
  %r = uitofp i64 %x to float
  ret float %r
}

; FIRES: convert-to-condition
define i1 @convert_to_condition(float %x) {
  %r = fptoui float %x to i1
  ret i1 %r
}

; FIRES: convert-to-word
define i16 @convert_to_word(float %x) {
  %r = fptosi float %x to i16
  ret i16 %r
}

; FIRES: convert-to-halves
define i64 @convert_to_halves(double %x) {
  %r = fptoui double %x to i64
  ret i64 %r
}

; FIRES: extend-through-f32
define double @extend_through_f32(half %x) {
  %r = fpext half %x to double
  ret double %r
}

; FIRES: round-through-f32
define half @round_through_f32(double %x) {
  %r = fptrunc double %x to half
  ret half %r
}
