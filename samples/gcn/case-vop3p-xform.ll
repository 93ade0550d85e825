; Case study: three complex patterns become
; transforms
; RUN: llc -mtriple=amdgcn -mcpu=gfx1100
;
; Compare gcn@vop3p-xform-before with
; gcn@vop3p-xform-after. The i1 arguments say
; which inputs are signed. Old and new code make
; the same modifier bits of every such
; immediate.
;
; Then compare it with gcn@vop3p-xform-slip,
; where one transform forgets neg_hi. This file
; cannot show that, as only matrix instructions
; of gfx1250 use that transform. The witness
; does.

define i32 @signed_by_unsigned(i32 %a, i32 %b, i32 %sum) {
  %dot = call i32 @llvm.amdgcn.sudot4(i1 true, i32 %a, i1 false, i32 %b, i32 %sum, i1 false)
  ret i32 %dot
}
