; Groups and clauses
; RUN: llc -mtriple=r600 -mcpu=redwood
; RUN: llc -mtriple=r600 -mcpu=cayman
;
; An instruction marked * ends a group, and all
; of a group run at once. In @scale, the vector
; is taken apart, and its four MULADD_IEEE meet
; again in one group, one to a channel. In
; @normalize, RECIPSQRT_IEEE runs in the fifth
; slot and the next group reads it as PS. Switch
; to cayman, which has no fifth slot: there it
; fills a group, with three results masked.

define amdgpu_kernel void @scale(ptr addrspace(1) %points, float %factor) {
  %thread = call i32 @llvm.r600.read.tidig.x()
  %address = getelementptr <4 x float>, ptr addrspace(1) %points, i32 %thread
  %point = load <4 x float>, ptr addrspace(1) %address
  %first = insertelement <4 x float> poison, float %factor, i32 0
  %factors = shufflevector <4 x float> %first, <4 x float> poison, <4 x i32> zeroinitializer
  %scaled = fmul <4 x float> %point, %factors
  %moved = fadd <4 x float> %scaled, splat (float 0.5)
  store <4 x float> %moved, ptr addrspace(1) %address
  ret void
}

define amdgpu_kernel void @normalize(ptr addrspace(1) %out, float %x, float %y) {
  %xx = fmul float %x, %x
  %yy = fmul float %y, %y
  %square = fadd float %xx, %yy
  %length = call float @llvm.sqrt.f32(float %square)
  %inverse = fdiv float 1.0, %length
  %cosine = fmul float %x, %inverse
  store float %cosine, ptr addrspace(1) %out
  ret void
}

declare i32 @llvm.r600.read.tidig.x()
declare float @llvm.sqrt.f32(float)
