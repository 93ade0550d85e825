; RUN: llc -mtriple=r600 -mcpu=cayman

; R600 has no generic pointers in which to compare the two addresses, and needs none.
define amdgpu_kernel void @from_global(ptr addrspace(1) %p, i32 %n) {
  %slot = alloca [4 x i32], addrspace(5)
  store i32 0, ptr addrspace(5) %slot
  %length = and i32 %n, 7
  call void @llvm.memmove.p5.p1.i32(ptr addrspace(5) %slot, ptr addrspace(1) %p, i32 %length, i1 false)
  %first = load i32, ptr addrspace(5) %slot
  %out = getelementptr i32, ptr addrspace(1) %p, i32 4
  store i32 %first, ptr addrspace(1) %out
  ret void
}
