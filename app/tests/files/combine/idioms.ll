; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; Longer expressions that stand for something simple.

; FIRES: select-by-one-bit
define i32 @if_bit(i32 %x, i32 %y) {
  %bit = and i32 %x, 16
  %clear = icmp eq i32 %bit, 0
  %r = select i1 %clear, i32 0, i32 %y
  ret i32 %r
}

; FIRES: select-by-one-bit
define i32 @if_negative(i32 %x) {
  %negative = icmp slt i32 %x, 0
  %r = select i1 %negative, i32 8, i32 0
  ret i32 %r
}

; FIRES: select-is-distance
define i8 @distance(i8 %x, i8 %y) {
  %less = icmp slt i8 %x, %y
  %up = sub i8 %y, %x
  %down = sub i8 %x, %y
  %r = select i1 %less, i8 %up, i8 %down
  ret i8 %r
}

; FIRES: test-two-for-nan
define i1 @either_nan(float %x, float %y) {
  %a = fcmp uno float %x, 0.0
  %b = fcmp uno float %y, 0.0
  %r = or i1 %a, %b
  ret i1 %r
}

; FIRES: compare-extreme
define i1 @both_below(i32 %x, i32 %y, i32 %z) {
  %a = icmp ult i32 %x, %z
  %b = icmp ugt i32 %z, %y
  %r = and i1 %a, %b
  ret i1 %r
}

; FIRES: constant-out-of-or
define i32 @tagged_sum(i32 %x, i32 %y) {
  %low = and i32 %x, 15
  %tagged = or i32 %low, 32
  %r = add i32 %tagged, %y
  ret i32 %r
}

; FIRES: add-complement-and-one
define i32 @difference(i32 %x, i32 %y) {
  %not = xor i32 %y, -1
  %sum = add i32 %x, %not
  %r = add i32 %sum, 1
  ret i32 %r
}

; FIRES: average-by-logic
define i32 @average(i32 %x, i32 %y) {
  %a = ashr i32 %x, 1
  %b = ashr i32 %y, 1
  %halves = add i32 %a, %b
  %both = and i32 %x, %y
  %carry = and i32 %both, 1
  %r = add i32 %halves, %carry
  ret i32 %r
}
