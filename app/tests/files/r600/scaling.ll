; RUN: llc -mtriple=r600 -mcpu=cypress

; FIRES: expand-intrinsics
define amdgpu_kernel void @exponent(ptr addrspace(1) %out, float %x) {
  %r = call { float, i32 } @llvm.frexp.f32.i32(float %x)
  %e = extractvalue { float, i32 } %r, 1
  store i32 %e, ptr addrspace(1) %out
  ret void
}
