; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803

; MODULE-HAS: .amdhsa_code_object_version 4
; MODULE-HAS: .offset: 8, .size: 8, .value_kind: hidden_global_offset_x
; The apertures are in the queue.
; HAS: 0x40
define amdgpu_kernel void @shared_or_not(ptr %p) {
  %is_shared = call i1 @llvm.amdgcn.is.shared(ptr %p)
  %byte = zext i1 %is_shared to i8
  store i8 %byte, ptr %p
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 400}
