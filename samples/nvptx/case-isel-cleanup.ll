; Case study: the clean-up after the float
; classes went
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
;
; Compare nvptx@isel-cleanup-before with
; nvptx@isel-cleanup-after. Much of the edit
; only respells assembly strings, and the float
; twins of loads and stores printed what the
; others do. But a bitcast was still a `mov`
; within one class, and those two copies vanish.

define float @next_after_sum(float %x, float %y) {
  %sum = fadd float %x, %y
  %bits = bitcast float %sum to i32
  %next = add i32 %bits, 1
  %float = bitcast i32 %next to float
  %scaled = fmul float %float, %y
  ret float %scaled
}
