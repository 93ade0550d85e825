; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; Loads, stores and their chains.

; FIRES: extend-in-load
; HAS: ld.s8
define i32 @extend_in_load(ptr %p) {
  %v = load i8, ptr %p
  %r = sext i8 %v to i32
  ret i32 %r
}

; FIRES: narrow-load
; HAS: +2]
define i32 @narrow_load(ptr %p) {
  %v = load i32, ptr %p
  %r = lshr i32 %v, 16
  ret i32 %r
}

; HAS: ld.volatile.b32
define i32 @volatile_load_stays_whole(ptr %p) {
  %v = load volatile i32, ptr %p
  %r = lshr i32 %v, 16
  ret i32 %r
}

; NVPTX keeps the whole load, which costs it no more.
; HAS: ld.v4
define float @load_one_lane(ptr %p) {
  %v = load <4 x float>, ptr %p
  %r = extractelement <4 x float> %v, i32 2
  ret float %r
}

; FIRES: drop-undefined-store
; LACKS: st.
define void @drop_undefined_store(ptr %p) {
  store i32 undef, ptr %p
  ret void
}

; FIRES: drop-overwritten-store
; LACKS: 1234
define void @drop_overwritten_store(ptr %p) {
  store i16 1234, ptr %p
  store i32 77, ptr %p
  ret void
}

; FIRES: store-before-bitcast
define void @store_before_bitcast(ptr %p, float %x) {
  %s = fadd float %x, 1.0
  %b = bitcast float %s to i32
  store i32 %b, ptr %p
  ret void
}

; FIRES: store-float-as-bits
; HAS: 1065353216
define void @store_float_as_bits(ptr %p) {
  store float 1.0, ptr %p
  ret void
}

; FIRES: truncate-in-store
; LACKS: cvt.
define void @truncate_in_store(ptr %p, i32 %x, i32 %y) {
  %s = mul i32 %x, %y
  %t = trunc i32 %s to i16
  store i16 %t, ptr %p
  ret void
}

; FIRES: store-needs-low-bits
define void @store_needs_low_bits(ptr %p, i32 %x, i32 %y) {
  %h = shl i32 %y, 16
  %s = xor i32 %x, %h
  %t = trunc i32 %s to i8
  store i8 %t, ptr %p
  ret void
}

; FIRES: flatten-token-factor
define void @flatten_token_factor(ptr %p, ptr %q, ptr %r) {
  %a = load <8 x i64>, ptr %p
  %b = load i32, ptr %q
  store <8 x i64> %a, ptr %r
  store i32 %b, ptr %p
  ret void
}
