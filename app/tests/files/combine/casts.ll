; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; Extensions and truncations.

; FIRES: extend-truncated
define i32 @extend_truncated(i32 %x) {
  %t = trunc i32 %x to i16
  %r = zext i16 %t to i32
  ret i32 %r
}

; FIRES: extend-masked
; LACKS: cvt.
define i32 @extend_masked(i32 %x) {
  %t = trunc i32 %x to i16
  %m = and i16 %t, 12
  %r = zext i16 %m to i32
  ret i32 %r
}

; FIRES: extend-non-negative
; HAS: cvt.u64.u32
define i64 @extend_non_negative(i32 %x) {
  %p = lshr i32 %x, 3
  %r = sext i32 %p to i64
  ret i64 %r
}

; FIRES: extend-select-of-constants
; HAS: selp.b64
define i64 @extend_select_of_constants(i1 %c) {
  %s = select i1 %c, i32 -7, i32 9
  %r = sext i32 %s to i64
  ret i64 %r
}

; FIRES: sign-extend-field
define i32 @sign_extend_field(i32 %x, i32 %y) {
  %m = mul i32 %x, %y
  %s = lshr i32 %m, 24
  %t = trunc i32 %s to i8
  %r = sext i8 %t to i32
  ret i32 %r
}

; FIRES: count-of-nonzero
define i32 @count_of_nonzero(i32 %x) {
  %o = or i32 %x, 256
  %r = call i32 @llvm.cttz.i32(i32 %o, i1 false)
  ret i32 %r
}

; FIRES: drop-freeze
define i32 @drop_freeze(i32 %x) {
  %r = freeze i32 %x
  ret i32 %r
}

; FIRES: pair-of-halves
define i64 @pair_of_halves(i64 %x, i64 %y) {
  %p = mul i64 %x, %y
  %v = bitcast i64 %p to <2 x i32>
  %s = select <2 x i1> <i1 true, i1 false>, <2 x i32> %v, <2 x i32> zeroinitializer
  %t = select <2 x i1> <i1 false, i1 true>, <2 x i32> %v, <2 x i32> %s
  %w = bitcast <2 x i32> %t to i64
  %r = mul i64 %w, %y
  ret i64 %r
}

; FIRES: truncate-pair
define i16 @truncate_pair(i128 %x) {
  %r = trunc i128 %x to i16
  ret i16 %r
}
