; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; Combines that need what an earlier step leaves, or a target with free truncations.

; FIRES: no-carry-in
define i128 @no_carry_in(i128 %x, i64 %y) {
  %w = zext i64 %y to i128
  %h = shl i128 %w, 64
  %r = add i128 %x, %h
  ret i128 %r
}

; FIRES: funnel-of-one-value
define i32 @funnel_of_one_value(i32 %x, i32 %n) {
  %f = freeze i32 %x
  %r = call i32 @llvm.fshr.i32(i32 %x, i32 %f, i32 %n)
  ret i32 %r
}

; FIRES: truncate-extended-field
define i32 @truncate_extended_field(i64 %x, i64 %y) {
  %s = mul i64 %x, %y
  %u = shl i64 %s, 50
  %e = ashr i64 %u, 50
  %f = freeze i64 %e
  %r = trunc i64 %f to i32
  ret i32 %r
}

; FIRES: forward-store
; LACKS: global_load
define float @forward_store(ptr addrspace(1) %p, i32 %x) {
  %q = freeze ptr addrspace(1) %p
  store i32 %x, ptr addrspace(1) %p
  %r = load float, ptr addrspace(1) %q
  ret float %r
}

; FIRES: drop-store-of-same drop-unused-load
; LACKS: global_store
define void @drop_store_of_same(ptr addrspace(1) %p) {
  %q = freeze ptr addrspace(1) %p
  %v = load i32, ptr addrspace(1) %p
  store i32 %v, ptr addrspace(1) %q
  ret void
}

; FIRES: high-product-by-shift
define i128 @high_product_by_shift(i128 %x) {
  %r = mul i128 %x, 55340232221128654864
  ret i128 %r
}

; FIRES: join-built-vectors
define void @join_built_vectors(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %a = insertelement <2 x i32> <i32 1, i32 2>, i32 %x, i32 0
  %b = insertelement <2 x i32> <i32 3, i32 4>, i32 %y, i32 1
  %v = shufflevector <2 x i32> %a, <2 x i32> %b, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  store <4 x i32> %v, ptr addrspace(1) %p
  ret void
}

; FIRES: shuffle-built-vectors
define void @shuffle_built_vectors(ptr addrspace(1) %p, i32 %x) {
  %a = insertelement <2 x i32> <i32 1, i32 2>, i32 %x, i32 0
  %v = shufflevector <2 x i32> %a, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  store <2 x i32> %v, ptr addrspace(1) %p
  ret void
}

; FIRES: cast-lanes
define <2 x float> @cast_lanes(float %x, float %y) {
  %l = bitcast float %x to i32
  %h = bitcast float %y to i32
  %a = insertelement <2 x i32> poison, i32 %l, i32 0
  %b = insertelement <2 x i32> %a, i32 %h, i32 1
  %v = bitcast <2 x i32> %b to <2 x float>
  %r = fmul <2 x float> %v, %v
  ret <2 x float> %r
}
