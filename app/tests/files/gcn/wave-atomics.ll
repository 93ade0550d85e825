; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

; FIRES: one-atomic-for-the-wave
; HAS: s_bcnt1_i32
define amdgpu_kernel void @take_a_ticket(ptr addrspace(1) %counter, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %ticket = atomicrmw add ptr addrspace(1) %counter, i32 3 syncscope("agent") monotonic
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %ticket, ptr addrspace(1) %slot
  ret void
}

; HAS: v_readlane_b32
; HAS: v_writelane_b32
define amdgpu_kernel void @take_different_amounts(ptr addrspace(1) %counter, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %left = atomicrmw sub ptr addrspace(1) %counter, i32 %id syncscope("agent") monotonic
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %left, ptr addrspace(1) %slot
  ret void
}

; LACKS: v_writelane_b32
define amdgpu_kernel void @largest_of_all(ptr addrspace(1) %largest, ptr addrspace(1) %in) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %slot
  %old = atomicrmw max ptr addrspace(1) %largest, i32 %x syncscope("agent") monotonic
  ret void
}

; LACKS: v_mbcnt
define amdgpu_kernel void @one_counter_for_each_lane(ptr addrspace(1) %counters) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %counters, i32 %id
  %old = atomicrmw add ptr addrspace(1) %slot, i32 1 syncscope("agent") monotonic
  ret void
}
