; A first look
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
;
; Click a line, a node or an instruction.
; Edit anything: the other panes follow.
; The Lessons menu has guided tours.

define i32 @update(ptr addrspace(1) %p, i32 %x) {
entry:
  %slot = getelementptr i32, ptr addrspace(1) %p, i64 2
  %old = load i32, ptr addrspace(1) %slot
  %product = mul i32 %old, %x
  %sum = add i32 %product, 7
  %half = udiv i32 %old, 2
  %mixed = xor i32 %sum, %half
  ret i32 %mixed
}
