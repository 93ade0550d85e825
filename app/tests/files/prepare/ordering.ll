; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; No access moves or merges across an acquire or a release.

; LACKS amdgcn: ds_write2
; LACKS nvptx: .v2
define void @stores_around_a_release(ptr addrspace(3) align 8 %box, ptr addrspace(1) %flag, i32 %x) {
  store i32 %x, ptr addrspace(3) %box, align 8
  %old = atomicrmw xchg ptr addrspace(1) %flag, i32 1 release
  %next = getelementptr inbounds i32, ptr addrspace(3) %box, i32 1
  store i32 %x, ptr addrspace(3) %next
  ret void
}

; Only the two later loads may merge.
; HAS amdgcn: ds_read_b32
; HAS nvptx: ld.shared.b32
define i32 @loads_around_an_acquire(ptr addrspace(3) %box, ptr addrspace(1) %flag) {
  %early = load i32, ptr addrspace(3) %box, align 8
  %seen = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  %next = getelementptr inbounds i32, ptr addrspace(3) %box, i32 1
  %late = load i32, ptr addrspace(3) %next
  %again = load i32, ptr addrspace(3) %box, align 8
  %sum = add i32 %early, %late
  %all = sub i32 %sum, %again
  ret i32 %all
}
