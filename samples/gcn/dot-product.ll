; Dot products: an immediate argument becomes a
; modifier
; RUN: llc -mtriple=amdgcn -mcpu=gfx1100
;
; The i1 before each packed argument says
; whether its bytes are signed. The transform
; VOP3PModsNeg turns it into the neg_lo bit of
; that source. Switch to gfx1030: the mixed-sign
; instruction is not there, and the error names
; the levels that have it.

define i32 @signed_by_unsigned(i32 %weights, i32 %pixels, i32 %sum) {
  %total = call i32 @llvm.amdgcn.sudot4(i1 true, i32 %weights, i1 false, i32 %pixels, i32 %sum, i1 false)
  ret i32 %total
}

define i32 @signed_saturating(i32 %a, i32 %b, i32 %sum) {
  %total = call i32 @llvm.amdgcn.sdot4(i32 %a, i32 %b, i32 %sum, i1 true)
  ret i32 %total
}
