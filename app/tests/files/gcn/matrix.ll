; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; Matrix products.

; FIRES: widen-sparsity-index
; HAS: v_swmmac_f32_16x16x32_f16
define <8 x float> @widen_sparsity_index(<8 x half> %a, <16 x half> %b, <8 x float> %c, i16 %index) {
  %r = call <8 x float> @llvm.amdgcn.swmmac.f32.16x16x32.f16.v8f32.v8f16.v16f16.i16(<8 x half> %a, <16 x half> %b, <8 x float> %c, i16 %index)
  ret <8 x float> %r
}
