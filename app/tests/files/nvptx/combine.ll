; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; NVPTX's own combines.

; FIRES: load-lanes-apart
; HAS: ld.v2.b16
define half @load_lanes_apart(ptr %p) {
  %v = load <2 x half>, ptr %p
  %a = extractelement <2 x half> %v, i32 0
  %b = extractelement <2 x half> %v, i32 1
  %r = fadd half %a, %b
  ret half %r
}

; FIRES: store-lanes-apart
; HAS: st.v2.b16
define void @store_lanes_apart(ptr %p, half %x, half %y) {
  %a = insertelement <2 x half> poison, half %x, i32 0
  %b = insertelement <2 x half> %a, half %y, i32 1
  store <2 x half> %b, ptr %p
  ret void
}

; FIRES: cancel-address-casts
; LACKS: cvta
define ptr addrspace(1) @cancel_address_casts(ptr addrspace(1) %p) {
  %g = addrspacecast ptr addrspace(1) %p to ptr
  %f = freeze ptr %g
  %r = addrspacecast ptr %f to ptr addrspace(1)
  ret ptr addrspace(1) %r
}

; FIRES: fence-for-seq-cst
; HAS: fence.sc
define i32 @fence_for_seq_cst(ptr addrspace(1) %p) {
  %r = load atomic i32, ptr addrspace(1) %p seq_cst, align 4
  ret i32 %r
}

; FIRES: widening-multiply
; HAS: mul.wide.u32
define i64 @widening_multiply(i32 %x, i32 %y) {
  %a = zext i32 %x to i64
  %b = zext i32 %y to i64
  %r = mul i64 %a, %b
  ret i64 %r
}

; FIRES: extend-product
; HAS: mul.wide.s32
define i64 @extend_product(i32 %x, i32 %y) {
  %p = mul nsw i32 %x, %y
  %r = sext i32 %p to i64
  ret i64 %r
}

; FIRES: multiply-by-successor
; HAS: mad.lo.s32
define i32 @multiply_by_successor(i32 %x, i32 %y) {
  %s = add i32 %y, 1
  %r = mul i32 %x, %s
  ret i32 %r
}

; FIRES: add-chosen-product
; HAS: mad.lo.s32
define i32 @add_chosen_product(i1 %c, i32 %x, i32 %y, i32 %z) {
  %p = mul i32 %x, %y
  %s = select i1 %c, i32 %p, i32 0
  %r = add i32 %s, %z
  ret i32 %r
}

; FIRES: remainder-from-quotient
; LACKS: rem.
define i32 @remainder_from_quotient(i32 %x, i32 %y) {
  %q = udiv i32 %x, %y
  %m = urem i32 %x, %y
  %r = xor i32 %q, %m
  ret i32 %r
}

; FIRES: compare-both-halves
; HAS: setp.lt.f16x2
define <2 x i16> @compare_both_halves(<2 x half> %x, <2 x half> %y) {
  %c = fcmp olt <2 x half> %x, %y
  %r = sext <2 x i1> %c to <2 x i16>
  ret <2 x i16> %r
}

; FIRES: compare-bytes-as-words select-bytes-as-words
define <4 x i8> @compare_bytes_as_words(<4 x i8> %x, <4 x i8> %y, <4 x i8> %z) {
  %c = icmp slt <4 x i8> %x, %y
  %r = select <4 x i1> %c, <4 x i8> %z, <4 x i8> %y
  ret <4 x i8> %r
}

; FIRES: sign-extend-in-prmt
define i32 @sign_extend_in_prmt(<4 x i8> %x, <4 x i8> %y) {
  %v = xor <4 x i8> %x, %y
  %b = extractelement <4 x i8> %v, i32 2
  %r = sext i8 %b to i32
  ret i32 %r
}

; FIRES: pack-halves-of-words
; HAS: prmt
define <2 x i16> @pack_halves_of_words(i32 %x, i32 %y) {
  %p = mul i32 %x, %y
  %q = xor i32 %x, %y
  %s = lshr i32 %q, 16
  %l = trunc i32 %p to i16
  %h = trunc i32 %s to i16
  %a = insertelement <2 x i16> poison, i16 %l, i32 0
  %r = insertelement <2 x i16> %a, i16 %h, i32 1
  ret <2 x i16> %r
}

; FIRES: clamp-is-min-max
; HAS: max.f32
define float @clamp_is_min_max(float %x) {
  %c = fcmp ogt float %x, 1.0
  %r = select i1 %c, float %x, float 1.0
  ret float %r
}

; FIRES: merge-by-xor
; LACKS: not.
define i32 @merge_by_xor(i32 %x, i32 %y, i32 %m) {
  %n = xor i32 %m, -1
  %a = and i32 %x, %m
  %b = and i32 %y, %n
  %r = or i32 %a, %b
  ret i32 %r
}

; FIRES: shift-back-one-side
define i32 @shift_back_one_side(i32 %x, i32 %y, i32 %z) {
  %w = lshr i32 %x, %z
  %m = call i32 @llvm.ctpop.i32(i32 %w)
  %h = shl i32 %m, 16
  %o = xor i32 %h, %y
  %r = lshr i32 %o, 16
  ret i32 %r
}

; FIRES: prmt-reads-few-bytes
define i32 @prmt_reads_few_bytes(i32 %x, i32 %y) {
  %h = shl i32 %y, 24
  %m = xor i32 %x, %h
  %v = bitcast i32 %m to <4 x i8>
  %s = shufflevector <4 x i8> %v, <4 x i8> poison, <4 x i32> <i32 1, i32 0, i32 2, i32 2>
  %r = bitcast <4 x i8> %s to i32
  ret i32 %r
}

; LACKS: and.b
define <2 x i32> @load_fills_with_zeros(ptr %p) {
  %v = load <2 x i8>, ptr %p
  %r = zext <2 x i8> %v to <2 x i32>
  ret <2 x i32> %r
}
