; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; `frem` is exact unless `afn` allows less.

; FIRES: expand-frem
define float @exact(float %x, float %y) {
  %r = frem float %x, %y
  ret float %r
}

; FIRES: expand-frem
define half @exact_half(half %x, half %y) {
  %r = frem nnan ninf half %x, %y
  ret half %r
}

; FIRES: expand-frem
define double @by_constant(double %x) {
  %r = frem double %x, 3.0
  ret double %r
}

; HAS nvptx: cvt.rzi
; HAS amdgcn: v_trunc
define float @approximate(float %x, float %y) {
  %r = frem afn float %x, %y
  ret float %r
}

; 1e10 is 1 more than a multiple of 3.
; HAS nvptx: 1065353216
; HAS amdgcn: v0, 1.0
define float @folded() {
  %r = frem float 1.0e10, 3.0
  ret float %r
}
