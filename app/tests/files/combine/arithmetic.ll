; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; Sums, differences, products, minima and maxima.

; FIRES: constant-on-the-right
define i32 @constant_on_the_right(i32 %x, i32 %y) {
  %s = add i32 %x, 5
  %c = sub i32 %s, %x
  %r = mul i32 %c, %y
  ret i32 %r
}

; FIRES: one-bit-arithmetic
define i1 @one_bit_arithmetic(i1 %x, i1 %y) {
  %r = add i1 %x, %y
  ret i1 %r
}

; FIRES: subtract-constant
; HAS: -9
define i32 @subtract_constant(i32 %x) {
  %r = sub i32 %x, 9
  ret i32 %r
}

; FIRES: gather-constants
; HAS: 21
define i32 @gather_constants(i32 %x) {
  %a = mul i32 %x, 3
  %r = mul i32 %a, 7
  ret i32 %r
}

; FIRES: constant-outermost
define i32 @constant_outermost(i32 %x, i32 %y) {
  %a = xor i32 %x, 3
  %r = xor i32 %a, %y
  ret i32 %r
}

; FIRES: cancel-in-sum
; LACKS: sub.
define i32 @cancel_in_sum(i32 %x, i32 %y) {
  %d = sub i32 %x, %y
  %r = add i32 %d, %y
  ret i32 %r
}

; FIRES: cancel-in-difference
; HAS: neg.s32
define i32 @cancel_in_difference(i32 %x, i32 %y) {
  %s = add i32 %x, %y
  %r = sub i32 %x, %s
  ret i32 %r
}

; FIRES: constant-out-of-difference
define i32 @constant_out_of_difference(i32 %x, i32 %y) {
  %s = add i32 %x, 4
  %r = sub i32 %s, %y
  ret i32 %r
}

; FIRES: add-to-complement
; HAS: neg.s32
define i32 @add_to_complement(i32 %x) {
  %n = xor i32 %x, -1
  %r = add i32 %n, 1
  ret i32 %r
}

; FIRES: add-shifted-negation
; HAS: sub.s32
define i32 @add_shifted_negation(i32 %x, i32 %y, i32 %n) {
  %m = sub i32 0, %y
  %s = shl i32 %m, %n
  %r = add i32 %x, %s
  ret i32 %r
}

; FIRES: add-without-carries
; HAS: or.b32
define i32 @add_without_carries(i32 %x, i32 %y) {
  %high = shl i32 %x, 8
  %low = and i32 %y, 15
  %r = add i32 %high, %low
  ret i32 %r
}

; FIRES: multiply-by-shift
; LACKS: mul.
define i32 @multiply_by_shift(i32 %x) {
  %r = mul i32 %x, -16
  ret i32 %r
}

; FIRES: multiply-shifted
define i32 @multiply_shifted(i32 %x, i32 %y) {
  %s = shl i32 %x, 3
  %r = mul i32 %s, %y
  ret i32 %r
}

; FIRES: distribute-constant-factor
; HAS: 5, 10
define i32 @distribute_constant_factor(i32 %x) {
  %s = add i32 %x, 2
  %r = mul i32 %s, 5
  ret i32 %r
}

; FIRES: drop-unused-result
; LACKS: mul.hi
define i32 @drop_unused_result(i32 %x, i32 %y) {
  %p = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %x, i32 %y)
  %r = extractvalue { i32, i1 } %p, 0
  ret i32 %r
}

; FIRES: never-overflows
; LACKS: add.
define i1 @never_overflows(i32 %x, i32 %y) {
  %a = lshr i32 %x, 1
  %b = lshr i32 %y, 1
  %p = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %a, i32 %b)
  %r = extractvalue { i32, i1 } %p, 1
  ret i1 %r
}

; FIRES: magnitude-from-sign
; HAS: abs.s32
define i32 @magnitude_from_sign(i32 %x) {
  %s = ashr i32 %x, 31
  %f = xor i32 %x, %s
  %r = sub i32 %f, %s
  ret i32 %r
}

; FIRES: magnitude-of-non-negative
; LACKS: abs.
define i32 @magnitude_of_non_negative(i32 %x) {
  %p = lshr i32 %x, 2
  %r = call i32 @llvm.abs.i32(i32 %p, i1 false)
  ret i32 %r
}

; FIRES: bound-already-holds
; LACKS: min.
define i32 @bound_already_holds(i32 %x) {
  %p = and i32 %x, 15
  %r = call i32 @llvm.umin.i32(i32 %p, i32 100)
  ret i32 %r
}
