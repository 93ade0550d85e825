; Case study: a shared multiclass becomes
; patterns of GCN's own
; RUN: llc -mtriple=amdgcn -mcpu=gfx900
;
; Compare gcn@bfi-split-before with
; gcn@bfi-split-after. The patterns move to
; another file and get other names, and each
; still matches and emits the same.

define i32 @blend(i32 %mask, i32 %a, i32 %b) {
  %inverse = xor i32 %mask, -1
  %from_a = and i32 %a, %mask
  %from_b = and i32 %b, %inverse
  %blend = or i32 %from_a, %from_b
  ret i32 %blend
}
