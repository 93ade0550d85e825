; RUN: llc -mtriple=r600 -mcpu=cypress
; Division of 64-bit integers.

; FIRES: divide-bit-by-bit
define amdgpu_kernel void @divide_bit_by_bit(ptr addrspace(1) %p, i64 %x, i64 %y) {
  %q = udiv i64 %x, %y
  store i64 %q, ptr addrspace(1) %p
  ret void
}
