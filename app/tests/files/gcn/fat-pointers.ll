; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200

; FIRES: split-fat-pointers
; HAS: offen offset:8
; HAS: buffer_atomic_add
define i32 @through_select(ptr addrspace(8) inreg %buffer, i32 %i, i1 %first) {
  %base = addrspacecast ptr addrspace(8) %buffer to ptr addrspace(7)
  %element = getelementptr i32, ptr addrspace(7) %base, i32 %i
  %p = select i1 %first, ptr addrspace(7) %base, ptr addrspace(7) %element
  %field = getelementptr i8, ptr addrspace(7) %p, i32 8
  %x = load i32, ptr addrspace(7) %field
  %r = atomicrmw add ptr addrspace(7) %element, i32 %x syncscope("agent") monotonic
  ret i32 %r
}

; gfx12 has no constants for the wave's offset.
; HAS gfx942: 4 offen
; LACKS gfx1200: , 4 offen
define i32 @wave_offset(<4 x i32> inreg %buffer, i32 %offset) {
  %r = call i32 @llvm.amdgcn.raw.buffer.load(<4 x i32> %buffer, i32 %offset, i32 4, i32 0)
  ret i32 %r
}
