; Tensor cores and asynchronous copies
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
;
; The steps of a fast matrix multiplication:
; cp.async brings a tile into shared memory
; without a register, ldmatrix deals it out to
; the threads, and mma.sync multiplies. The last
; two are nodes with four results. Switch to
; sm_75, which lacks cp.async and this shape of
; mma.

define void @stage(ptr addrspace(3) %tile, ptr addrspace(1) %source) {
  call void @llvm.nvvm.cp.async.cg.shared.global.16(ptr addrspace(3) %tile, ptr addrspace(1) %source)
  call void @llvm.nvvm.cp.async.wait.all()
  ret void
}

define { float, float, float, float } @multiply(ptr addrspace(3) %tile, i32 %b0, i32 %b1) {
  %a = call { i32, i32, i32, i32 } @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x4.b16.p3(ptr addrspace(3) %tile)
  %a0 = extractvalue { i32, i32, i32, i32 } %a, 0
  %a1 = extractvalue { i32, i32, i32, i32 } %a, 1
  %a2 = extractvalue { i32, i32, i32, i32 } %a, 2
  %a3 = extractvalue { i32, i32, i32, i32 } %a, 3
  %d = call { float, float, float, float } @llvm.nvvm.mma.m16n8k16.row.col.bf16(
      i32 %a0, i32 %a1, i32 %a2, i32 %a3, i32 %b0, i32 %b1, float 0.0, float 0.0, float 0.0, float 0.0)
  ret { float, float, float, float } %d
}
