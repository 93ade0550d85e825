; RUN: llc -mtriple=r600 -mcpu=cypress
; A target with no multiply-add.

; LEGALITY: (ops: "fmad", types: "f32", action: Expand)

; FIRES: separate-multiply-add
; LACKS: MULADD
define amdgpu_kernel void @separate_multiply_add(ptr addrspace(1) %p, float %x) {
  %s = call afn float @llvm.sin.f32(float %x)
  store float %s, ptr addrspace(1) %p
  ret void
}
