; Case study: packed halves become legal
; RUN: llc -mtriple=nvptx64 -mcpu=sm_60
;
; Compare nvptx@f16x2-before with
; nvptx@f16x2-after. Before, no register holds
; two halves, so the type legalizer splits
; @scale_and_add into lanes. After, each
; operation is one f16x2 instruction.

define void @scale_and_add(ptr addrspace(1) %y, ptr addrspace(1) %x, ptr addrspace(1) %a) {
  %xs = load <2 x half>, ptr addrspace(1) %x
  %ys = load <2 x half>, ptr addrspace(1) %y
  %as = load <2 x half>, ptr addrspace(1) %a
  %scaled = fmul <2 x half> %xs, %as
  %sum = fadd <2 x half> %scaled, %ys
  store <2 x half> %sum, ptr addrspace(1) %y
  ret void
}
