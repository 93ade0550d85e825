; RUN: llc -mtriple=r600 -mcpu=redwood

; ERROR: nothing on R600 runs global constructors
@llvm.global_ctors = appending addrspace(1) global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @replaceable, ptr null }]

; MODULE-HAS: .weak replaceable
; MODULE-HAS: .section kernels,"ax",@progbits
define weak amdgpu_kernel void @replaceable() section "kernels" {
  ret void
}
