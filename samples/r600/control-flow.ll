; Control flow without branches
; RUN: llc -mtriple=r600 -mcpu=redwood
;
; Each thread counts the one bits of its own
; word, so threads leave the loop at different
; times. Look at the control-flow program above
; the clauses. PRED_SET turns threads off, JUMP
; skips code only if none is left, and POP turns
; them on again. LOOP_BREAK keeps a thread off
; until END_LOOP finds that all have left.

define amdgpu_kernel void @count_ones(ptr addrspace(1) %words) {
entry:
  %thread = call i32 @llvm.r600.read.tidig.x()
  %address = getelementptr i32, ptr addrspace(1) %words, i32 %thread
  %word = load i32, ptr addrspace(1) %address
  %is_empty = icmp eq i32 %word, 0
  br i1 %is_empty, label %done, label %clear_lowest

clear_lowest:
  %left = phi i32 [ %word, %entry ], [ %fewer, %clear_lowest ]
  %so_far = phi i32 [ 0, %entry ], [ %more, %clear_lowest ]
  %below = add i32 %left, -1
  %fewer = and i32 %left, %below
  %more = add i32 %so_far, 1
  %has_ones = icmp ne i32 %fewer, 0
  br i1 %has_ones, label %clear_lowest, label %done

done:
  %count = phi i32 [ 0, %entry ], [ %more, %clear_lowest ]
  store i32 %count, ptr addrspace(1) %address
  ret void
}

declare i32 @llvm.r600.read.tidig.x()
