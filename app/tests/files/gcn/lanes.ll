; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; Values from other lanes, and operands that differ between lanes though they may not.

; FIRES: merge-dpp-move
; LACKS: v_mov_b32_dpp
define amdgpu_kernel void @sum_with_neighbours(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %x = load i32, ptr addrspace(1) %own
  %left = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 273, i32 15, i32 15, i1 false)
  %pair = sub i32 %x, %left
  %across = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %pair, i32 78, i32 15, i32 15, i1 true)
  %r = xor i32 %pair, %across
  store i32 %r, ptr addrspace(1) %own
  ret void
}

; The rows that the move leaves out must still add their 7.
; HAS: v_mov_b32_dpp
define amdgpu_kernel void @some_rows(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %x = load i32, ptr addrspace(1) %own
  %left = call i32 @llvm.amdgcn.update.dpp.i32(i32 7, i32 %x, i32 273, i32 10, i32 15, i1 false)
  %r = add i32 %x, %left
  store i32 %r, ptr addrspace(1) %own
  ret void
}

; FIRES: waterfall-access
define amdgpu_kernel void @one_of_two_buffers(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  %base = select i1 %odd, ptr addrspace(1) %p, ptr addrspace(1) %q
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %base, i16 0, i64 64, i32 822243328)
  %offset = and i32 %id, 4
  %x = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 8, i32 %offset, i32 0)
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %x, ptr addrspace(1) %own
  ret void
}

; FIRES: waterfall
define i32 @one_of_two_callees(ptr %callee, i32 %x) {
  %r = call i32 %callee(i32 %x)
  ret i32 %r
}
