; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; Intrinsics that LLVM has replaced by atomicrmw.

; FIRES: upgrade-atomics
; HAS: ds_dec_rtn_u32
define i32 @count_down(ptr addrspace(3) %p) {
  %r = call i32 @llvm.amdgcn.atomic.dec.i32.p3(ptr addrspace(3) %p, i32 42, i32 0, i32 0, i1 false)
  ret i32 %r
}

; HAS: flat_atomic_inc
; LACKS: s_cbranch
define i64 @count_up(ptr %p) {
  %r = call i64 @llvm.amdgcn.atomic.inc.i64.p0(ptr %p, i64 42, i32 2, i32 0, i1 false)
  ret i64 %r
}

; FIRES: upgrade-atomics
define i32 @take(ptr addrspace(1) %p, i32 %n) {
  %r = call i32 @llvm.amdgcn.global.atomic.csub.i32.p1(ptr addrspace(1) %p, i32 %n)
  ret i32 %r
}
