; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; Which unit and which operand does the work on floats.

; HAS gfx1200: v_s_exp_f32
define amdgpu_kernel void @uniform_power(ptr addrspace(1) %out, float %x) {
  %r = call float @llvm.exp2.f32(float %x)
  store float %r, ptr addrspace(1) %out
  ret void
}

; HAS gfx1200: v_s_log_f32
define amdgpu_kernel void @uniform_logarithm(ptr addrspace(1) %out, float %x) {
  %r = call float @llvm.log2.f32(float %x)
  store float %r, ptr addrspace(1) %out
  ret void
}

; The fraction is uniform, but in a VGPR.
; HAS: v_rcp_f32
define amdgpu_kernel void @reciprocal_of_fraction(ptr addrspace(1) %out, float %x) {
  %fraction = call float @llvm.amdgcn.fract.f32(float %x)
  %negated = fneg float %fraction
  %r = call float @llvm.amdgcn.rcp.f32(float %negated)
  store float %r, ptr addrspace(1) %out
  ret void
}

; HAS gfx1200: s_cvt_hi_f32_f16
define amdgpu_kernel void @widen_high_half(ptr addrspace(1) %out, <2 x half> %pair) {
  %high = extractelement <2 x half> %pair, i32 1
  %r = fpext half %high to float
  store float %r, ptr addrspace(1) %out
  ret void
}

; FIRES: min-max-by-lanes
; HAS gfx900: v_min3_f32
define <2 x float> @least_of_three(<2 x float> %x, <2 x float> %y, <2 x float> %z) {
  %first = call <2 x float> @llvm.minnum.v2f32(<2 x float> %x, <2 x float> %y)
  %r = call <2 x float> @llvm.minnum.v2f32(<2 x float> %first, <2 x float> %z)
  ret <2 x float> %r
}

; HAS gfx900: v_max3_f32
define float @greatest_lane(<4 x float> %x) {
  %r = call float @llvm.vector.reduce.fmax.v4f32(<4 x float> %x)
  ret float %r
}

; FIRES: min-max-of-bfloats
define bfloat @least_bfloat(bfloat %x, bfloat %y) {
  %r = call bfloat @llvm.minnum.bf16(bfloat %x, bfloat %y)
  ret bfloat %r
}

; LACKS: v_xor_b32
; LACKS: v_and_b32
define i32 @top_bit_in_select(i32 %key, i32 %x, i32 %y) {
  %is_zero = icmp eq i32 %key, 0
  %flipped = xor i32 %x, -2147483648
  %cleared = and i32 %y, 2147483647
  %r = select i1 %is_zero, i32 %flipped, i32 %cleared
  ret i32 %r
}
