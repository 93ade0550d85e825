; Working as a warp
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
;
; Each intrinsic here is one pattern, which the
; multiclass Builtin made. The IR gives the mask
; first and PTX last; the constants become
; immediates. Switch to sm_75: @warp_sum cannot
; be selected, and Why shows the hasSM<80> that
; failed. Switch to sm_60: @pair_sum needs only
; a newer PTX version, so add the feature ptx60.

define i32 @pair_sum(i32 %mine) {
  %other = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %mine, i32 1, i32 31)
  %sum = add i32 %mine, %other
  ret i32 %sum
}

define i32 @count_positive(i32 %mine) {
  %positive = icmp sgt i32 %mine, 0
  %votes = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %positive)
  %count = call i32 @llvm.ctpop.i32(i32 %votes)
  ret i32 %count
}

define i32 @warp_sum(i32 %mine) {
  %sum = call i32 @llvm.nvvm.redux.sync.add(i32 %mine, i32 -1)
  ret i32 %sum
}
