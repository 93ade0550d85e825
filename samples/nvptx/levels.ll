; One function, many levels
; RUN: llc -mtriple=nvptx64 -mcpu=sm_50
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; RUN: llc -mtriple=nvptx64 -mcpu=sm_100
;
; On sm_50, @larger takes many instructions to
; pass a NaN on and to put -0 below +0. Switch
; to sm_80: hasSM<80> now holds, and it is one
; max.NaN.f32. Switch to sm_100: <2 x float>
; becomes a legal type, and @add_pairs one
; add.f32x2.

define float @larger(float %a, float %b) {
  %larger = call float @llvm.maximum.f32(float %a, float %b)
  ret float %larger
}

define <2 x float> @add_pairs(<2 x float> %a, <2 x float> %b) {
  %sum = fadd <2 x float> %a, %b
  ret <2 x float> %sum
}
