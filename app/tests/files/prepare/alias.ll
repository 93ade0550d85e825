; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; A load may use the scalar cache after a store that is known to lie elsewhere.

@sink = internal addrspace(3) global i32 poison

; LACKS: global_load
define amdgpu_kernel void @other_type(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store float 1.0, ptr addrspace(1) %p, !tbaa !4
  %v = load i32, ptr addrspace(1) %q, !tbaa !5
  store volatile i32 %v, ptr addrspace(3) @sink
  ret void
}

; HAS: global_load
define amdgpu_kernel void @through_char(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store float 1.0, ptr addrspace(1) %p, !tbaa !4
  %v = load i32, ptr addrspace(1) %q, !tbaa !6
  store volatile i32 %v, ptr addrspace(3) @sink
  ret void
}

; LACKS: global_load
define amdgpu_kernel void @other_member(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store float 1.0, ptr addrspace(1) %p, !tbaa !8
  %v = load i32, ptr addrspace(1) %q, !tbaa !9
  store volatile i32 %v, ptr addrspace(3) @sink
  ret void
}

; HAS: global_load
define amdgpu_kernel void @member_and_scalar(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store float 1.0, ptr addrspace(1) %p, !tbaa !9
  %v = load i32, ptr addrspace(1) %q, !tbaa !5
  store volatile i32 %v, ptr addrspace(3) @sink
  ret void
}

; LACKS: global_load
define amdgpu_kernel void @excluded_scope(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store float 1.0, ptr addrspace(1) %p, !alias.scope !13
  %v = load i32, ptr addrspace(1) %q, !noalias !13
  store volatile i32 %v, ptr addrspace(3) @sink
  ret void
}

; HAS: global_load
define amdgpu_kernel void @partly_excluded(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store float 1.0, ptr addrspace(1) %p, !alias.scope !14
  %v = load i32, ptr addrspace(1) %q, !noalias !13
  store volatile i32 %v, ptr addrspace(3) @sink
  ret void
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"float", !1, i64 0}
!3 = !{!"int", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!1, !1, i64 0}
!7 = !{!"pair", !3, i64 0, !3, i64 4}
!8 = !{!7, !3, i64 0}
!9 = !{!7, !3, i64 4}
!10 = distinct !{!10}
!11 = distinct !{!11, !10}
!12 = distinct !{!12, !10}
!13 = !{!11}
!14 = !{!11, !12}
