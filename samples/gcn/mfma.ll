; MFMA: accumulating in AGPRs
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
;
; Registers shows the accumulator in the third
; register file. Look for the no-ops that the
; hazard pass puts between the product and the
; first read of it. gfx942 spells the
; instruction differently.

define amdgpu_kernel void @tile(ptr addrspace(1) %inputs, ptr addrspace(1) %sums) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %input.at = getelementptr <4 x half>, ptr addrspace(1) %inputs, i32 %lane
  %sum.at = getelementptr <4 x float>, ptr addrspace(1) %sums, i32 %lane
  %a = load <4 x half>, ptr addrspace(1) %input.at
  %c = load <4 x float>, ptr addrspace(1) %sum.at
  %d = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %a, <4 x float> %c, i32 0, i32 0, i32 0)
  store <4 x float> %d, ptr addrspace(1) %sum.at
  ret void
}
