; Bit fields and carries
; RUN: llc -mtriple=r600 -mcpu=redwood
;
; A shift and a mask make one BFE_UINT in
; @green, and a run of ones is one BFM_INT in
; @field_mask. In @add_wide there is no carry
; flag: ADDC_UINT computes the carry as a number
; of its own.

define amdgpu_kernel void @green(ptr addrspace(1) %out, i32 %rgb565) {
  %lowered = lshr i32 %rgb565, 5
  %green = and i32 %lowered, 63
  store i32 %green, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @field_mask(ptr addrspace(1) %out, i32 %width, i32 %offset) {
  %power = shl i32 1, %width
  %ones = add i32 %power, -1
  %mask = shl i32 %ones, %offset
  store i32 %mask, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @add_wide(ptr addrspace(1) %out, i64 %a, i64 %b) {
  %sum = add i64 %a, %b
  store i64 %sum, ptr addrspace(1) %out
  ret void
}
