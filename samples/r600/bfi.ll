; Bit-field insert
; RUN: llc -mtriple=r600 -mcpu=redwood
; RUN: llc -mtriple=r600 -mcpu=cayman
;
; Three ways to pick bits from two words, and
; each is one BFI_INT. Select it to see the
; nodes that its pattern covers. @majority needs
; an XOR_INT first, and @copy_sign uses a
; literal as the mask. R600 has no i64, so step
; through @blend_wide: the type legalizer makes
; two 32-bit copies of the expression, and the
; same pattern then matches twice.

define amdgpu_kernel void @blend(ptr addrspace(1) %out, i32 %mask, i32 %ones, i32 %zeros) {
  %inverse = xor i32 %mask, -1
  %from_zeros = and i32 %zeros, %inverse
  %from_ones = and i32 %ones, %mask
  %blended = or i32 %from_ones, %from_zeros
  store i32 %blended, ptr addrspace(1) %out
  ret void
}

; Ch of SHA-256.
define amdgpu_kernel void @choose(ptr addrspace(1) %out, i32 %e, i32 %f, i32 %g) {
  %differences = xor i32 %f, %g
  %wanted = and i32 %e, %differences
  %chosen = xor i32 %g, %wanted
  store i32 %chosen, ptr addrspace(1) %out
  ret void
}

; Ma of SHA-256.
define amdgpu_kernel void @majority(ptr addrspace(1) %out, i32 %a, i32 %b, i32 %c) {
  %both = and i32 %a, %c
  %either = or i32 %a, %c
  %seconded = and i32 %b, %either
  %votes = or i32 %both, %seconded
  store i32 %votes, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @copy_sign(ptr addrspace(1) %out, float %magnitude, float %sign) {
  %signed = call float @llvm.copysign.f32(float %magnitude, float %sign)
  store float %signed, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @blend_wide(ptr addrspace(1) %out, i64 %mask, i64 %ones, i64 %zeros) {
  %inverse = xor i64 %mask, -1
  %from_zeros = and i64 %zeros, %inverse
  %from_ones = and i64 %ones, %mask
  %blended = or i64 %from_ones, %from_zeros
  store i64 %blended, ptr addrspace(1) %out
  ret void
}

declare float @llvm.copysign.f32(float, float)
