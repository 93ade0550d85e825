; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1031 -mattr=+cumode
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250

; HAS gfx900: buffer_wbinvl1_vol
; HAS gfx90a: buffer_invl2
; HAS gfx942: buffer_inv sc0 sc1
; HAS gfx1030: glc dlc
; HAS gfx1200 gfx1250: global_inv scope:SCOPE_SYS
define i32 @acquire_from_the_system(ptr addrspace(1) %p) {
  %r = load atomic i32, ptr addrspace(1) %p acquire, align 4
  ret i32 %r
}

; HAS gfx942: buffer_wbl2 sc1
; HAS gfx1250: global_wb scope:SCOPE_DEV
; LACKS gfx1200: global_wb
define void @release_to_the_agent(ptr addrspace(1) %p, i32 %x) {
  store atomic i32 %x, ptr addrspace(1) %p syncscope("agent") release, align 4
  ret void
}

; A workgroup has two first caches unless it stays on one compute unit.
; HAS gfx1030 gfx1100: buffer_gl0_inv
; HAS gfx1200: global_inv scope:SCOPE_SE
; LACKS gfx900 gfx942 gfx1031 gfx1250: _inv
define void @acquire_in_the_workgroup() {
  fence syncscope("workgroup") acquire
  ret void
}

; HAS gfx1250: global_inv scope:SCOPE_SE
; HAS gfx1200: global_inv scope:SCOPE_DEV
define void @acquire_in_the_cluster() {
  fence syncscope("cluster") acquire
  ret void
}

; LACKS: _inv
define void @fence_for_the_lds_alone(ptr addrspace(3) %l, i32 %x) {
  store i32 %x, ptr addrspace(3) %l
  fence syncscope("workgroup") acq_rel, !mmra !0
  store i32 0, ptr addrspace(3) %l
  ret void
}

; HAS gfx1200: s_wait_storecnt 0x0
; HAS gfx1100: off dlc
define void @volatile_store_after_a_plain_one(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %x) {
  store i32 %x, ptr addrspace(1) %p
  store volatile i32 %x, ptr addrspace(1) %q
  ret void
}

; HAS gfx900: glc slc
; HAS gfx942: off nt
; HAS gfx1100: off slc dlc
; HAS gfx1200: th:TH_LOAD_NT
define i32 @streamed(ptr addrspace(1) %p) {
  %r = load i32, ptr addrspace(1) %p, !nontemporal !1
  ret i32 %r
}

; HAS gfx1200 gfx1250: th:TH_LOAD_LU
define i32 @read_for_the_last_time(ptr addrspace(1) %p) {
  %r = load i32, ptr addrspace(1) %p, !amdgpu.last.use !{}
  ret i32 %r
}

!0 = !{!"amdgpu-synchronize-as", !"local"}
!1 = !{i32 1}
