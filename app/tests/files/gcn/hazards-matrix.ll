; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx908
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950

; HAS gfx942 gfx950: s_nop 1
define <4 x float> @chain_of_short_products(float %a, float %b, <4 x float> %c) {
  %first = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %a, float %b, <4 x float> %c, i32 0, i32 0, i32 0)
  %second = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %b, float %a, <4 x float> %first, i32 0, i32 0, i32 0)
  ret <4 x float> %second
}

; HAS gfx908: s_nop 1
; HAS: s_nop 7
define void @product_stored(float %a, float %b, <4 x float> %c, ptr addrspace(1) %p) {
  %d = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %a, float %b, <4 x float> %c, i32 0, i32 0, i32 0)
  store <4 x float> %d, ptr addrspace(1) %p
  ret void
}

; HAS gfx90a gfx942 gfx950: s_nop 2
; LACKS gfx908: s_nop
define i32 @dot_product_as_a_factor(i32 %a, i32 %b, i32 %c) {
  %first = call i32 @llvm.amdgcn.udot4(i32 %a, i32 %b, i32 %c, i1 false)
  %second = call i32 @llvm.amdgcn.udot4(i32 %first, i32 %b, i32 %c, i1 false)
  ret i32 %second
}

; The amount arrives in v7, the last register of the first block of eight.
; LACKS gfx90a: v[0:1], v7,
; HAS gfx942: v_lshlrev_b64 v[0:1], v7, v[0:1]
define i64 @shift_by_the_last_register(i64 %x, <5 x i32> %unused, i32 %amount) {
  %wide = zext i32 %amount to i64
  %r = shl i64 %x, %wide
  ret i64 %r
}
