; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; Buffer accesses.

; FIRES: buffer-load
; HAS: buffer_load_dword
define float @buffer_load(<4 x i32> inreg %b, i32 %at) {
  %o = add i32 %at, 16
  %r = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %b, i32 %o, i32 0, i32 0)
  ret float %r
}

; FIRES: constant-buffer-load
define i32 @constant_buffer_load(<4 x i32> inreg %b) {
  %r = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %b, i32 8, i32 0)
  ret i32 %r
}

; FIRES: buffer-store make-descriptor
; HAS: buffer_store_dword
define amdgpu_kernel void @buffer_store(ptr addrspace(1) %p, i32 %x) {
  %b = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %p, i16 0, i64 64, i32 131072)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %x, ptr addrspace(8) %b, i32 4, i32 0, i32 0)
  ret void
}

; FIRES: buffer-update
; HAS: buffer_atomic_add
define i32 @buffer_update(<4 x i32> inreg %b, i32 %x) {
  %r = call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 %x, <4 x i32> %b, i32 0, i32 0, i32 0)
  ret i32 %r
}

; HAS: v_readfirstlane_b32
define i32 @descriptor_in_each_lane(<4 x i32> %b) {
  %r = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %b, i32 0, i32 0, i32 0)
  ret i32 %r
}
