; A loop that lanes leave one by one
; RUN: llc -mtriple=amdgcn -mcpu=gfx900
; RUN: llc -mtriple=amdgcn -mcpu=gfx1030
;
; %steps is the same in all lanes that are still
; looping, so it lives in an SGPR. But lanes
; leave at different times, so the count that is
; returned is divergent. The loop collects the
; finished lanes in a mask and ends when EXEC is
; empty. On gfx1030 that mask is one SGPR, not
; two.

define i32 @halvings(i32 %start) {
entry:
  br label %loop

loop:
  %value = phi i32 [ %start, %entry ], [ %half, %loop ]
  %steps = phi i32 [ 0, %entry ], [ %next, %loop ]
  %half = lshr i32 %value, 1
  %next = add i32 %steps, 1
  %done = icmp eq i32 %half, 0
  br i1 %done, label %exit, label %loop

exit:
  ret i32 %next
}
