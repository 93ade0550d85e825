; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030

; Nothing but the feature makes a kernel wait for its last store.
; HAS: s_waitcnt_vscnt
define amdgpu_kernel void @each_access_waits(ptr addrspace(1) %p) "target-features"="+precise-memory" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %cell = getelementptr i32, ptr addrspace(1) %p, i32 %lane
  %old = load i32, ptr addrspace(1) %cell
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) %cell
  ret void
}
