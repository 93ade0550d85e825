; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; And, or, xor and demanded bits.

; FIRES: absorb
; LACKS: or.b32
define i32 @absorb(i32 %x, i32 %y) {
  %o = or i32 %x, %y
  %r = and i32 %o, %x
  ret i32 %r
}

; FIRES: invert-compare
; HAS: setp.geu
define i1 @invert_compare(float %x, float %y) {
  %c = fcmp olt float %x, %y
  %r = xor i1 %c, true
  ret i1 %r
}

; FIRES: push-not-inward
define i32 @push_not_inward(i32 %x) {
  %m = and i32 %x, 12
  %r = xor i32 %m, -1
  ret i32 %r
}

; FIRES: complement-of-sum
; HAS: neg.s32
define i32 @complement_of_sum(i32 %x) {
  %s = add i32 %x, -1
  %r = xor i32 %s, -1
  ret i32 %r
}

; FIRES: merge-compares
; HAS: or.b32
define i1 @merge_compares(i32 %x, i32 %y) {
  %a = icmp eq i32 %x, 0
  %b = icmp eq i32 %y, 0
  %r = and i1 %a, %b
  ret i1 %r
}

; FIRES: logic-first
define i32 @logic_first(i32 %x, i32 %y) {
  %a = lshr i32 %x, 5
  %b = lshr i32 %y, 5
  %r = xor i32 %a, %b
  ret i32 %r
}

; FIRES: merge-masks
define i32 @merge_masks(i32 %x, i32 %m, i32 %n) {
  %a = and i32 %x, %m
  %b = and i32 %x, %n
  %r = or i32 %a, %b
  ret i32 %r
}

; FIRES: mask-is-zero-extension
; HAS: cvt.u64.u32
define i64 @mask_is_zero_extension(i32 %x, i32 %y) {
  %s = mul i32 %x, %y
  %w = sext i32 %s to i64
  %r = and i64 %w, 4294967295
  ret i64 %r
}

; FIRES: rotate
; HAS: shf.l.wrap
define i32 @rotate(i32 %x) {
  %h = shl i32 %x, 7
  %l = lshr i32 %x, 25
  %r = or i32 %h, %l
  ret i32 %r
}

; FIRES: demanded-bits
; LACKS: shl.
define i32 @demanded_bits(i32 %x, i32 %y) {
  %h = shl i32 %y, 8
  %o = or i32 %x, %h
  %r = and i32 %o, 15
  ret i32 %r
}
