; RUN: llc -mtriple=nvptx64 -mcpu=sm_90
; What ptxas would refuse, or would take to mean something else. What remains must still assemble.

; ERROR: nothing in PTX would run the functions of `@llvm.global_dtors`
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @WARP_SZ, ptr null }]
; ERROR: `@tile` has no address until the kernel runs
@tile = internal addrspace(3) global [13000 x i32] undef
@to_tile = addrspace(1) global ptr addrspace(3) @tile
; ERROR: holds its own address, a cycle
@ring = addrspace(1) global ptr addrspace(1) @ring
; ERROR: PTX has no sections
@placed = addrspace(1) global i32 1, section "table"
; ERROR: constant memory holds 80000 bytes
@large = addrspace(4) constant [20000 x i32] zeroinitializer
; ERROR: `@own` is in local memory
@own = addrspace(5) global i32 undef
; MODULE-HAS: = counts+-4;
@counts = addrspace(1) global [4 x i32] zeroinitializer
@before = addrspace(1) global ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @counts, i64 -1)

; MODULE-HAS: _$WARP_SZ
define void @WARP_SZ() {
  ret void
}

; ERROR: 52000 bytes of shared memory
define ptx_kernel void @too_much_shared() {
  store volatile i32 0, ptr addrspace(3) @tile
  ret void
}

; ERROR: the parameters take 5000 bytes
define ptx_kernel void @too_many_parameters(ptr byval([5000 x i8]) %p) {
  ret void
}

; MODULE-HAS: .reqntid 64
; MODULE-LACKS: .maxntid
define ptx_kernel void @both_bounds() "nvvm.reqntid"="64" "nvvm.maxntid"="128" {
  ret void
}

; ERROR: more threads than `nvvm.maxntid` allows
define ptx_kernel void @contrary_bounds() "nvvm.reqntid"="64,4" "nvvm.maxntid"="128" {
  ret void
}

; ERROR: `nvvm.blocksareclusters` needs
define ptx_kernel void @early_clusters() "nvvm.blocksareclusters" {
  ret void
}

; ERROR: no other calling convention
define amdgpu_ps void @shader() {
  ret void
}

; ERROR: only the barriers 0 to 15
define ptx_kernel void @barrier_16() {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 16)
  ret void
}

; ERROR: PTX has no denormal mode "ieee,preserve-sign"
define float @flushed_operands(float %x) "denormal-fp-math-f32"="ieee,preserve-sign" {
  %r = fmul float %x, %x
  ret float %r
}

; LACKS: .ftz
define float @flushed_results(float %x) "denormal-fp-math-f32"="preserve-sign,ieee" {
  %r = fmul float %x, %x
  ret float %r
}

; MODULE-HAS: .param .align 32 .b8 _[8]
define void @aligned_argument(ptr %f) {
  call void %f(i32 0, { i8, i32 } zeroinitializer), !callalign !0
  ret void
}

!0 = !{i32 131104}

; ERROR: a parameter of that name would hide `@hides_param_0`
@hides_param_0 = addrspace(1) global i32 0
define void @hides(i32 %x) {
  store i32 %x, ptr addrspace(1) @hides_param_0
  ret void
}

; ERROR: can be aligned to 128 bytes, but not to 256
define void @overaligned(ptr byval(i32) align 256 %p) {
  ret void
}

; ERROR: takes a generic pointer or one to shared memory
define i32 @matrix_from_global(ptr addrspace(1) %p) {
  %row = call i32 @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x1.b16.p1(ptr addrspace(1) %p)
  ret i32 %row
}
