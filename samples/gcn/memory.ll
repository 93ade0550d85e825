; Address spaces: one load, four kinds of
; instruction
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
;
; The uniform load from constant memory is
; scalar. The global accesses add a lane's
; offset to a base in SGPRs by themselves; ask
; why the plain global pattern lost. The waits
; before each use are added after selection.
; gfx1100 renames nearly every one of these.

@tile = internal addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @reverse(ptr addrspace(1) %data, ptr addrspace(4) %bias, ptr addrspace(1) %total) "amdgpu-flat-work-group-size"="64,64" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %data.at = getelementptr i32, ptr addrspace(1) %data, i32 %lane
  %mine = load i32, ptr addrspace(1) %data.at
  %slot = getelementptr i32, ptr addrspace(3) @tile, i32 %lane
  store i32 %mine, ptr addrspace(3) %slot

  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire

  %mirror = xor i32 %lane, 63
  %other = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %theirs = load i32, ptr addrspace(3) %other
  %offset = load i32, ptr addrspace(4) %bias
  %biased = add i32 %theirs, %offset
  store i32 %biased, ptr addrspace(1) %data.at
  %before = atomicrmw add ptr addrspace(1) %total, i32 %biased syncscope("agent") monotonic
  ret void
}
