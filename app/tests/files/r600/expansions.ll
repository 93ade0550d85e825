; RUN: llc -mtriple=r600 -mcpu=cypress
; Operations that R600 leaves to the general expansions.

define amdgpu_kernel void @halves(ptr addrspace(1) %p, half %x) {
  %n = fneg half %x
  store half %n, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @swap_bytes(ptr addrspace(1) %p, i32 %x) {
  %r = call i32 @llvm.bswap.i32(i32 %x)
  store i32 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @rotate(ptr addrspace(1) %p, i32 %x, i32 %n) {
  %r = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 %n)
  store i32 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @magnitude(ptr addrspace(1) %p, i32 %x) {
  %r = call i32 @llvm.abs.i32(i32 %x, i1 false)
  store i32 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @ordered(ptr addrspace(1) %p, float %x, float %y) {
  %c = fcmp ord float %x, %y
  %r = select i1 %c, i32 3, i32 9
  store i32 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @copy_sign(ptr addrspace(1) %p, float %x, float %y) {
  %r = call float @llvm.copysign.f32(float %x, float %y)
  store float %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @round_away(ptr addrspace(1) %p, float %x) {
  %r = call float @llvm.round.f32(float %x)
  store float %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @wide_sum(ptr addrspace(1) %p, i128 %x, i128 %y) {
  %r = add i128 %x, %y
  store i128 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @branch(ptr addrspace(1) %p, i32 %x) {
  %c = icmp sgt i32 %x, 4
  br i1 %c, label %then, label %done
then:
  store i32 %x, ptr addrspace(1) %p
  br label %done
done:
  ret void
}
