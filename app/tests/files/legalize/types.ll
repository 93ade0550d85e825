; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; RUN: llc -mtriple=r600 -mcpu=cypress
; Types that no register holds.

; FIRES: promote-type
define amdgpu_kernel void @promote_type(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %x = load i32, ptr addrspace(1) %p
  %y = load i32, ptr addrspace(1) %q
  %a = trunc i32 %x to i11
  %b = trunc i32 %y to i11
  %m = call i11 @llvm.smax.i11(i11 %a, i11 %b)
  %r = zext i11 %m to i32
  store i32 %r, ptr addrspace(1) %p
  ret void
}

; FIRES: expand-type
define amdgpu_kernel void @expand_type(ptr addrspace(1) %p) {
  %x = load i128, ptr addrspace(1) %p
  %s = sub i128 7, %x
  store i128 %s, ptr addrspace(1) %p
  ret void
}
