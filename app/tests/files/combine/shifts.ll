; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; Shifts and rotates.

; FIRES: merge-shifts
; HAS: , 31;
define i32 @merge_shifts(i32 %x) {
  %a = ashr i32 %x, 20
  %r = ashr i32 %a, 21
  ret i32 %r
}

; FIRES: shifts-to-mask
; HAS: -16
define i32 @shifts_to_mask(i32 %x) {
  %a = lshr i32 %x, 4
  %r = shl i32 %a, 4
  ret i32 %r
}

; FIRES: shifts-to-sign-extension
; HAS: cvt.s32.s8
define i32 @shifts_to_sign_extension(i32 %x, i32 %y) {
  %s = mul i32 %x, %y
  %a = shl i32 %s, 24
  %r = ashr i32 %a, 24
  ret i32 %r
}

; FIRES: shift-in-zeros
; HAS: shr.u32
define i32 @shift_in_zeros(i32 %x, i32 %n) {
  %a = and i32 %x, 4000
  %r = ashr i32 %a, %n
  ret i32 %r
}

; FIRES: shift-of-sign-copies
define i32 @shift_of_sign_copies(i32 %x, i32 %n) {
  %a = ashr i32 %x, 31
  %m = and i32 %n, 31
  %r = ashr i32 %a, %m
  ret i32 %r
}

; FIRES: sign-bit-of-shift
; LACKS: shr.s32
define i32 @sign_bit_of_shift(i32 %x, i32 %n) {
  %m = and i32 %n, 31
  %a = ashr i32 %x, %m
  %r = lshr i32 %a, 31
  ret i32 %r
}

; FIRES: distribute-shift
; HAS: , 12;
define i32 @distribute_shift(i32 %x) {
  %a = add i32 %x, 3
  %r = shl i32 %a, 2
  ret i32 %r
}

; FIRES: shift-into-factor
; HAS: , 12;
define i32 @shift_into_factor(i32 %x) {
  %a = mul i32 %x, 3
  %r = shl i32 %a, 2
  ret i32 %r
}

; FIRES: shift-through-mask
define i32 @shift_through_mask(i32 %x) {
  %a = lshr i32 %x, 3
  %m = xor i32 %a, 85
  %r = lshr i32 %m, 2
  ret i32 %r
}

; FIRES: merge-shifts-across-truncate
; HAS: , 35;
define i32 @merge_shifts_across_truncate(i64 %x, i64 %y) {
  %p = mul i64 %x, %y
  %h = lshr i64 %p, 32
  %t = trunc i64 %h to i32
  %r = lshr i32 %t, 3
  ret i32 %r
}

; FIRES: high-half-of-wide-product
; HAS: mul.hi.s32
define i32 @high_half_of_wide_product(i32 %x, i32 %y) {
  %a = sext i32 %x to i64
  %b = sext i32 %y to i64
  %p = mul i64 %a, %b
  %h = lshr i64 %p, 32
  %r = trunc i64 %h to i32
  ret i32 %r
}

; FIRES: reduce-rotation
; HAS: , 5;
define i32 @reduce_rotation(i32 %x, i32 %y) {
  %r = call i32 @llvm.fshl.i32(i32 %x, i32 %y, i32 37)
  ret i32 %r
}

; FIRES: funnel-with-zero
; HAS: shl.b32
define i32 @funnel_with_zero(i32 %x) {
  %r = call i32 @llvm.fshl.i32(i32 %x, i32 0, i32 5)
  ret i32 %r
}
