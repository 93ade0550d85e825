; Atomics and orderings
; RUN: llc -mtriple=nvptx64 -mcpu=sm_70 -mattr=+ptx63
; RUN: llc -mtriple=nvptx64 -mcpu=sm_50
;
; @count is one atom.add. So is @add_double,
; from sm_60; on sm_50 it is a loop around
; atom.cas. No level can update a single byte,
; so @add_byte always loops on the word around
; it. @publish names its ordering and scope from
; sm_70. Switch to sm_50, which has only
; volatile and membar.

define i32 @count(ptr addrspace(1) %counter) {
  %before = atomicrmw add ptr addrspace(1) %counter, i32 1 monotonic
  ret i32 %before
}

define double @add_double(ptr addrspace(1) %sum, double %x) {
  %before = atomicrmw fadd ptr addrspace(1) %sum, double %x monotonic
  ret double %before
}

define i8 @add_byte(ptr addrspace(1) %byte, i8 %x) {
  %before = atomicrmw add ptr addrspace(1) %byte, i8 %x monotonic
  ret i8 %before
}

define void @publish(ptr addrspace(1) %flag) {
  fence syncscope("device") release
  store atomic i32 1, ptr addrspace(1) %flag syncscope("device") monotonic, align 4
  ret void
}
