; RUN: llc -mtriple=amdgcn-mesa-mesa3d -mcpu=gfx900
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030

; MODULE-HAS mesa3d: .AMDGPU.config
; MODULE-HAS amdpal: .amdgpu_pal_metadata
@factor = external addrspace(4) constant float

; FIRES: absolute-address
; HAS: factor@abs32@lo
define amdgpu_vs float @scale() {
  %k = load volatile float, ptr addrspace(4) @factor
  ret float %k
}
