; RUN: llc -mcpu=gfx803 -mtriple=amdgcn
; Accesses that must be taken apart.

; FIRES: split-misaligned
define <2 x half> @split_misaligned(ptr addrspace(1) %p) {
  %r = load <2 x half>, ptr addrspace(1) %p, align 2
  ret <2 x half> %r
}

; FIRES: separate-conversion
define void @separate_conversion(ptr addrspace(1) %p) {
  %flag = load i1, ptr addrspace(1) %p
  %r = sext i1 %flag to i64
  store i64 %r, ptr addrspace(1) %p
  ret void
}
