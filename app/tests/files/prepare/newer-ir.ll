; RUN: llc -mtriple=amdgpu9.0a-amd-amdhsa
; What LLVM writes from version 23.

; MODULE-HAS: gfx90a

; HAS: v_mul_hi_u32
; ERROR: the attribute `from_the_future` is unknown
define i32 @byte_types(ptr addrspace(3) %p, b32 %raw) #0 {
  %bits = bitcast ptr addrspace(3) %p to b32
  %x = bitcast b32 %bits to i32
  %y = bitcast b32 %raw to i32
  %r = call i32 @llvm.umulh.i32(i32 %y, i32 %y)
  ret i32 %r
}

attributes #0 = { noipa from_the_future(1) nounwind }
