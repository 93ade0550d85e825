; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200

; PCIe carries only add, swap and compare-and-swap.
; HAS: cmpswap
define void @system_xor(ptr addrspace(1) %p, i32 %x) {
  %old = atomicrmw xor ptr addrspace(1) %p, i32 %x monotonic
  ret void
}

; HAS: global_atomic_xor
define void @system_xor_on_device(ptr addrspace(1) %p, i32 %x) {
  %old = atomicrmw xor ptr addrspace(1) %p, i32 %x monotonic, !amdgpu.no.remote.memory !0
  ret void
}

; HAS gfx90a: cmpswap
; LACKS gfx942 gfx1200: cmpswap
define void @agent_min(ptr addrspace(1) %p, i32 %x) {
  %old = atomicrmw min ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic
  ret void
}

; gfx90a's adder flushes denormals.
; HAS gfx90a: cmpswap
; HAS gfx942 gfx1200: global_atomic_add_f32
define void @sum_keeping_denormals(ptr addrspace(1) %p, float %x) {
  %old = atomicrmw fadd ptr addrspace(1) %p, float %x syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !0
  ret void
}

; FIRES: split-atomics-by-memory
; HAS: src_private_base
define i64 @wide_swap_anywhere(ptr %p, i64 %x) {
  %old = atomicrmw xchg ptr %p, i64 %x syncscope("agent") monotonic
  ret i64 %old
}

; LACKS: src_private_base
define i64 @wide_swap_off_the_stack(ptr %p, i64 %x) {
  %old = atomicrmw xchg ptr %p, i64 %x syncscope("agent") monotonic, !noalias.addrspace !1
  ret i64 %old
}

!0 = !{}
!1 = !{i32 5, i32 6}
