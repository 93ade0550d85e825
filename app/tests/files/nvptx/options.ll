; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80 -fp-contract=fast -nvptx-prec-divf32=1
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80 -fp-contract=off -denormal-fp-math-f32=preserve-sign -nvptx-prec-divf32=3
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80 -O0 -nvptx-fma-level=1 -nvptx-prec-sqrtf32=0
; llc's options that change selection.

; HAS contract=fast fma-level: fma.rn.f32
; HAS preserve-sign: add.rn.ftz.f32
define float @pair(float %x, float %y) {
  %product = fmul float %x, %y
  %r = fadd float %product, %y
  ret float %r
}

; LACKS contract=off: fma
define float @may_fuse(float %x, float %y) {
  %r = call float @llvm.fmuladd.f32(float %x, float %y, float %y)
  ret float %r
}

; HAS divf32=1: div.full.f32
; HAS divf32=3: div.rn.f32
define float @quotient(float %x, float %y) {
  %r = fdiv float %x, %y
  ret float %r
}

; HAS sqrtf32=0: sqrt.approx.f32
define float @root(float %x) {
  %r = call float @llvm.sqrt.f32(float %x)
  ret float %r
}

; HAS -O0: %SP
define i32 @slot(i32 %x) {
  %p = alloca i32
  store i32 %x, ptr %p
  %r = add i32 %x, 1
  ret i32 %r
}
