; RUN: llc -mtriple=r600 -mcpu=cypress
; R600 has no calls.

define internal i32 @twice(i32 %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}

; FIRES: inline
define amdgpu_kernel void @inline(ptr addrspace(1) %p, i32 %x) {
  %r = call i32 @twice(i32 %x)
  store i32 %r, ptr addrspace(1) %p
  ret void
}
