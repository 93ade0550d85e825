; RUN: llc -mtriple=nvptx64 -mcpu=sm_100a -mattr=+ptx88
; One intrinsic from each family whose operands are not printed in their order.

; HAS: mma.sp::ordered_metadata.sync.aligned.m16n8k32.row.col.satfinite.s32.u8.s8.s32
; HAS: %r3, 1;
define i32 @sparse(i32 %a, i32 %b, i32 %where) {
  %d = call { i32, i32, i32, i32 } @llvm.nvvm.mma.sp.ordered.metadata.m16n8k32.row.col.satfinite.u8.s8(i32 %a, i32 %a, i32 %b, i32 %b, i32 %a, i32 %a, i32 %a, i32 %a, i32 %where, i32 1)
  %r = extractvalue { i32, i32, i32, i32 } %d, 2
  ret i32 %r
}

; HAS: wmma.load.b.sync.aligned.col.m32n8k16.global.s8
define i32 @narrow_fragment(ptr addrspace(1) %p) {
  %b = call i32 @llvm.nvvm.wmma.m32n8k16.load.b.col.s8.p1(ptr addrspace(1) %p)
  ret i32 %b
}

; HAS: tcgen05.mma.sp.cta_group::2.kind::tf32.ashift.collector::a::lastuse
define void @tensor_product(ptr addrspace(6) %d, ptr addrspace(6) %a, i64 %b, i32 %shape, i1 %adds, ptr addrspace(6) %where, <8 x i32> %mask) {
  call void @llvm.nvvm.tcgen05.mma.sp.tensor.disable_output_lane.cg2.ashift(ptr addrspace(6) %d, ptr addrspace(6) %a, i64 %b, i32 %shape, i1 %adds, ptr addrspace(6) %where, <8 x i32> %mask, i32 1, i32 1)
  ret void
}

; HAS: tensormap.replace.tile.box_dim.shared::cta.b1024.b32
; HAS: mbarrier.arrive.expect_tx.relaxed.cta.shared::cluster.b64 _,
define void @descriptor(ptr addrspace(3) %map, i32 %size, ptr addrspace(7) %barrier) {
  call void @llvm.nvvm.tensormap.replace.box.dim.p3(ptr addrspace(3) %map, i32 1, i32 %size)
  call void @llvm.nvvm.mbarrier.arrive.expect.tx.relaxed.scope.cta.space.cluster(ptr addrspace(7) %barrier, i32 %size)
  ret void
}
