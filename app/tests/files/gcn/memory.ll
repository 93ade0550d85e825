; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; Loads, stores and atomics.

; FIRES: widen-scalar-load
; HAS: s_load_dwordx4
define amdgpu_kernel void @widen_scalar_load(ptr addrspace(4) %p, ptr addrspace(1) %q) {
  %v = load <3 x i32>, ptr addrspace(4) %p, align 16
  store <3 x i32> %v, ptr addrspace(1) %q
  ret void
}

; FIRES: split-wide-access
; HAS: offset:16
define void @split_wide_access(ptr addrspace(1) %p, <8 x i32> %v) {
  store <8 x i32> %v, ptr addrspace(1) %p
  ret void
}

; FIRES: atomic-access-is-plain
; HAS: buffer_wbinvl1
define i32 @atomic_access_is_plain(ptr addrspace(1) %p) {
  %r = load atomic i32, ptr addrspace(1) %p syncscope("agent") acquire, align 4
  ret i32 %r
}

; FIRES: pair-compare-and-swap
; HAS: global_atomic_cmpswap
define i32 @pair_compare_and_swap(ptr addrspace(1) %p, i32 %old, i32 %new) {
  %pair = cmpxchg ptr addrspace(1) %p, i32 %old, i32 %new syncscope("agent") monotonic monotonic
  %r = extractvalue { i32, i1 } %pair, 0
  ret i32 %r
}
