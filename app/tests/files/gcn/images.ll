; RUN: llc -mtriple=amdgcn -mcpu=gfx900
; RUN: llc -mtriple=amdgcn -mcpu=gfx1030
; RUN: llc -mtriple=amdgcn -mcpu=gfx1200

; FIRES: pack-image-arguments image-instruction helper-lanes
; HAS: s_wqm_b
; HAS gfx1200: s_wait_samplecnt 0x0
; HAS gfx900: image_sample v[0:3], v[0:1], s[0:7], s[8:11] dmask:15
; HAS gfx1200: image_sample v[0:3], [v0, v1], s[0:7], s[8:11] dmask:15 dim:SQ_RSRC_IMG_2D
define amdgpu_ps <4 x float> @sample(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %s, float %t) {
  %r = call <4 x float> @llvm.amdgcn.image.sample.2d(i32 15, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret <4 x float> %r
}

; A given level of detail needs no helpers, and halves share a word.
; LACKS: s_wqm_b
; HAS: a16
; HAS: d16
define amdgpu_ps <2 x half> @halves(<8 x i32> inreg %image, <4 x i32> inreg %sampler, half %s, half %t) {
  %r = call <2 x half> @llvm.amdgcn.image.sample.lz.2d(i32 3, half %s, half %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret <2 x half> %r
}

; HAS: tfe
define amdgpu_ps float @resident(<8 x i32> inreg %image, i32 %s) {
  %both = call {float, i32} @llvm.amdgcn.image.load.1d(i32 1, i32 %s, <8 x i32> %image, i32 1, i32 0)
  %texel = extractvalue {float, i32} %both, 0
  %status = extractvalue {float, i32} %both, 1
  %failed = icmp ne i32 %status, 0
  %r = select i1 %failed, float 1.0, float %texel
  ret float %r
}

; HAS: image_atomic_cmpswap
; HAS: image_store
define amdgpu_cs void @update(<8 x i32> inreg %image, i32 %new, i32 %expected, i32 %s) {
  %old = call i32 @llvm.amdgcn.image.atomic.cmpswap.1d(i32 %new, i32 %expected, i32 %s, <8 x i32> %image, i32 0, i32 0)
  %texel = bitcast i32 %old to float
  call void @llvm.amdgcn.image.store.2d(float %texel, i32 1, i32 %s, i32 %new, <8 x i32> %image, i32 0, i32 0)
  ret void
}
