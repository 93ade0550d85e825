; RUN: llc -mtriple=nvptx64 -mcpu=sm_50

; A negative denormal compares equal to +0 here, and must still win.
; HAS: and.b16
define bfloat @least(bfloat %x) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %r = call bfloat @llvm.minimum.bf16(bfloat %x, bfloat 0.0)
  ret bfloat %r
}
