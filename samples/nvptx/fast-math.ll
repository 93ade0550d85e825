; Fast math and flush-to-zero
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
;
; The same division three times. @exact gets
; div.rn, `afn` allows div.approx, and the
; attribute of @flushed adds .ftz. Select each
; and ask why the other patterns lost: a
; fragment tests the flag, and the predicate
; doF32FTZ tests the attribute. @unfused keeps
; mul.rn and add.rn, which ptxas may not fuse.
; Add `contract` to both for an fma.

define float @exact(float %a, float %b) {
  %quotient = fdiv float %a, %b
  ret float %quotient
}

define float @approximate(float %a, float %b) {
  %quotient = fdiv afn float %a, %b
  ret float %quotient
}

define float @flushed(float %a, float %b) "denormal-fp-math-f32"="preserve-sign" {
  %quotient = fdiv float %a, %b
  ret float %quotient
}

define float @unfused(float %a, float %b, float %c) {
  %product = fmul float %a, %b
  %sum = fadd float %product, %c
  ret float %sum
}
