; Case study: a shared multiclass becomes
; patterns of R600's own
; RUN: llc -mtriple=r600 -mcpu=redwood
;
; Compare r600@bfi-split-before with
; r600@bfi-split-after. The multiclass is
; written out, and each pattern still matches
; and emits the same.

define amdgpu_kernel void @choose(ptr addrspace(1) %out, i32 %e, i32 %f, i32 %g) {
  %differ = xor i32 %f, %g
  %masked = and i32 %e, %differ
  %chosen = xor i32 %g, %masked
  store i32 %chosen, ptr addrspace(1) %out
  ret void
}
