; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a

; MODULE-HAS: .init_array.7
; MODULE-HAS: .kind: init
; MODULE-HAS: .weak optional
; MODULE-HAS: .section table,"a",@progbits
; MODULE-LACKS: borrowed:
; MODULE-HAS: .set launch.kd, tiles.kd
@llvm.global_ctors = appending addrspace(1) global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 7, ptr @prepare, ptr null }]
@optional = extern_weak addrspace(1) global i8
@entry = addrspace(1) constant i16 3, section "table"
@borrowed = available_externally addrspace(1) global i8 1
@launch = alias void (ptr addrspace(1)), ptr @tiles
@pinned = addrspace(3) global i32 poison, !absolute_symbol !1
@rest = external addrspace(3) global [0 x i8], align 32

define internal void @prepare() {
  ret void
}

; The array of open size starts after the pinned variable, at its own alignment.
; HAS: 64
; MODULE-HAS: .amdhsa_group_segment_fixed_size 64
; MODULE-HAS: .amdhsa_float_denorm_mode_32 2
; MODULE-HAS: .reqd_workgroup_size: [8, 4, 1]
; MODULE-HAS gfx803: hidden_shared_base
define amdgpu_kernel void @tiles(ptr addrspace(1) %out) "denormal-fp-math-f32"="ieee,preserve-sign" !reqd_work_group_size !0 {
  store volatile i32 0, ptr addrspace(3) @pinned
  store volatile i8 0, ptr addrspace(3) @rest
  ret void
}

!0 = !{i32 8, i32 4, i32 1}
!1 = !{i32 40, i32 41}
