; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; An acquire does not invalidate the scalar cache, so no later load may use that.

; HAS: global_load_dword
define amdgpu_kernel void @after_a_fence(ptr addrspace(1) noalias %data, ptr addrspace(1) noalias %out) {
  fence syncscope("agent") acquire
  %v = load i32, ptr addrspace(1) %data
  store i32 %v, ptr addrspace(1) %out
  ret void
}

; HAS: global_load_dword
define amdgpu_kernel void @after_a_failed_exchange(ptr addrspace(1) noalias %data, ptr addrspace(3) %lock) {
  %old = cmpxchg ptr addrspace(3) %lock, i32 0, i32 1 syncscope("workgroup") monotonic acquire
  %v = load i32, ptr addrspace(1) %data
  store i32 %v, ptr addrspace(3) %lock
  ret void
}

; LACKS: global_load_dword
define amdgpu_kernel void @after_a_release(ptr addrspace(1) noalias %data, ptr addrspace(1) noalias %out) {
  fence syncscope("agent") release
  %v = load i32, ptr addrspace(1) %data
  store i32 %v, ptr addrspace(1) %out
  ret void
}
