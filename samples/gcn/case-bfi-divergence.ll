; Case study: bit-field insert only for
; divergent values
; RUN: llc -mtriple=amdgcn -mcpu=gfx900
;
; Compare gcn@bfi-divergence-before with
; gcn@bfi-divergence-after. @per_lane keeps its
; v_bfi_b32. A kernel's arguments are uniform,
; so @per_wave now stays on the scalar unit.

define i32 @per_lane(i32 %e, i32 %f, i32 %g) {
  %differ = xor i32 %f, %g
  %masked = and i32 %e, %differ
  %chosen = xor i32 %g, %masked
  ret i32 %chosen
}

define amdgpu_kernel void @per_wave(ptr addrspace(1) %out, i32 %mask, i32 %a, i32 %b) {
  %inverse = xor i32 %mask, -1
  %from_a = and i32 %a, %mask
  %from_b = and i32 %b, %inverse
  %blend = or i32 %from_a, %from_b
  store i32 %blend, ptr addrspace(1) %out
  ret void
}
