; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; Intrinsics that become something else before selection.

; FIRES: read-input-register
define amdgpu_kernel void @read_input_register(ptr addrspace(1) %p) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %i
  store i32 %i, ptr addrspace(1) %at
  ret void
}

; FIRES: known-size
; HAS gfx900: v0, 64
; HAS gfx1200: v0, 32
define i32 @known_size() {
  %r = call i32 @llvm.amdgcn.wavefrontsize()
  ret i32 %r
}

; FIRES: intrinsic-is-node
; HAS: v_rcp_f32
define float @intrinsic_is_node(float %x) {
  %r = call float @llvm.amdgcn.rcp.f32(float %x)
  ret float %r
}

; FIRES: clamp-reciprocal-root
define float @clamp_reciprocal_root(float %x) {
  %r = call float @llvm.amdgcn.rsq.clamp.f32(float %x)
  ret float %r
}

; FIRES: ballot
define i64 @ballot(i32 %x) {
  %c = icmp sgt i32 %x, 0
  %r = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  ret i64 %r
}

; FIRES: cross-lanes-by-words
; HAS: v_readfirstlane_b32
define i64 @cross_lanes_by_words(i64 %x) {
  %r = call i64 @llvm.amdgcn.readfirstlane.i64(i64 %x)
  ret i64 %r
}

; FIRES gfx1200: split-barrier
; HAS gfx1200: s_barrier_signal
define amdgpu_kernel void @split_barrier() {
  call void @llvm.amdgcn.s.barrier()
  ret void
}

; FIRES: drop-scheduling-hint
define void @drop_scheduling_hint() {
  call void @llvm.amdgcn.wave.barrier()
  ret void
}
