; Case study: the float register classes go
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
;
; Compare nvptx@untyped-regs-before with
; nvptx@untyped-regs-after. The instructions
; stay, but what was in %f and %fd registers
; moves to %r and %rd.

define double @widen_product(float %x, float %y, double %z) {
  %product = fmul float %x, %y
  %wide = fpext float %product to double
  %sum = fadd double %wide, %z
  ret double %sum
}
