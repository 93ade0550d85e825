; WMMA: a matrix product across a wave
; RUN: llc -mtriple=amdgcn -mcpu=gfx1250
;
; Each operand is a tuple of eight VGPRs. The
; first argument negates A, and the i16 takes
; the magnitude of C: follow them through
; VOP3PModsNegs and VOP3PModsNegAbs to neg_lo
; and neg_hi.

define <8 x float> @tile(<16 x half> %a, <16 x half> %b, <8 x float> %c) {
  %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x32.f16.v8f32.v16f16(i1 true, <16 x half> %a, i1 false, <16 x half> %b, i16 2, <8 x float> %c, i1 false, i1 false)
  ret <8 x float> %d
}
