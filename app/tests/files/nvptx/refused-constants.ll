; RUN: llc -mtriple=nvptx64 -mcpu=sm_90a
; Constants that ptxas would refuse.

; ERROR: cannot select
define void @odd_register_count() {
  call void @llvm.nvvm.setmaxnreg.inc.sync.aligned.u32(i32 30)
  ret void
}

; HAS: discard.global.L2 [%rd1], 128;
define void @whole_line(ptr addrspace(1) %p) {
  call void @llvm.nvvm.discard.global.L2(ptr addrspace(1) %p, i64 128)
  ret void
}
