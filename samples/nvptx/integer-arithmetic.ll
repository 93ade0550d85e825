; Integer idioms
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; RUN: llc -mtriple=nvptx64 -mcpu=sm_30
;
; Step through the combines. @by_seven never
; divides: it multiplies by a fixed-point
; seventh. The two extensions of @whole_product
; vanish into mul.wide. In @shared_product the
; product has a second use, so the mad pattern
; loses. @rotate is one shf; switch to sm_30,
; which has none.

define i32 @by_seven(i32 %x) {
  %quotient = udiv i32 %x, 7
  ret i32 %quotient
}

define i64 @whole_product(i32 %a, i32 %b) {
  %wide_a = sext i32 %a to i64
  %wide_b = sext i32 %b to i64
  %product = mul i64 %wide_a, %wide_b
  ret i64 %product
}

define i32 @shared_product(i32 %a, i32 %b, i32 %c) {
  %product = mul i32 %a, %b
  %sum = add i32 %product, %c
  %mixed = xor i32 %sum, %product
  ret i32 %mixed
}

define i32 @rotate(i32 %x) {
  %high = shl i32 %x, 5
  %low = lshr i32 %x, 27
  %rotated = or i32 %high, %low
  ret i32 %rotated
}

define i32 @ones(i32 %x) {
  %count = call i32 @llvm.ctpop.i32(i32 %x)
  ret i32 %count
}
