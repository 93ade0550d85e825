; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; Division by constants.

; FIRES: divide-non-negatives
; HAS: div.u32
define i32 @divide_non_negatives(i32 %x, i32 %y) {
  %a = lshr i32 %x, 1
  %b = and i32 %y, 255
  %r = sdiv i32 %a, %b
  ret i32 %r
}

; FIRES: divide-by-shift
; LACKS: rem.
define i32 @divide_by_shift(i32 %x) {
  %r = urem i32 %x, 64
  ret i32 %r
}

; FIRES: divide-exactly
; LACKS: div.
define i32 @divide_exactly(i32 %x) {
  %m = mul nsw i32 %x, 12
  %f = freeze i32 %m
  %r = sdiv exact i32 %f, 12
  ret i32 %r
}

; FIRES: divide-signed-by-shift
; LACKS: div.
define i32 @divide_signed_by_shift(i32 %x) {
  %r = sdiv i32 %x, -8
  ret i32 %r
}

; FIRES: divide-by-multiplying
; HAS: mul.hi.u32
define i32 @divide_by_multiplying(i32 %x) {
  %r = udiv i32 %x, 7
  ret i32 %r
}

; FIRES: divide-by-multiplying
; HAS: mul.hi.s32
define i32 @divide_by_multiplying_2(i32 %x) {
  %r = sdiv i32 %x, -7
  ret i32 %r
}

; FIRES: remainder-by-constant
; LACKS: rem.
define i32 @remainder_by_constant(i32 %x) {
  %r = srem i32 %x, 10
  ret i32 %r
}

; FIRES: divide-lanes-singly
; LACKS: div.
define <2 x i32> @divide_lanes_singly(<2 x i32> %x) {
  %r = udiv <2 x i32> %x, <i32 3, i32 16>
  ret <2 x i32> %r
}
