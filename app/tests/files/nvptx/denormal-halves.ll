; RUN: llc -mtriple=nvptx64 -mcpu=sm_80

; HAS: add.rn.f16
; HAS: mul.rn.ftz.f32
define float @only_floats_flush(half %x) "denormal-fp-math-f32"="preserve-sign" {
  %sum = fadd half %x, %x
  %wide = fpext half %sum to float
  %r = fmul float %wide, %wide
  ret float %r
}

; HAS: add.rn.ftz.f16x2
define <2 x half> @all_flush(<2 x half> %x, <2 x half> %y) "denormal-fp-math"="preserve-sign" {
  %sum = fadd <2 x half> %x, %y
  ret <2 x half> %sum
}
