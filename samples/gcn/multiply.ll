; Multiplying and dividing: what the known bits
; buy
; RUN: llc -mtriple=amdgcn -mcpu=gfx900
; RUN: llc -mtriple=amdgcn -mcpu=gfx803
;
; Step through the combines of @short_factors:
; the masks prove that 24 bits are enough, and
; then vanish because the instruction never
; reads the top byte. There is no divider at
; all, so compare the last three functions. On
; gfx803 every addition writes a carry.

define i32 @short_factors(i32 %a, i32 %b, i32 %c) {
  %x = and i32 %a, 16777215
  %y = and i32 %b, 16777215
  %product = mul i32 %x, %y
  %sum = add i32 %product, %c
  ret i32 %sum
}

define i64 @full_product(i32 %a, i32 %b, i64 %c) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %product = mul i64 %x, %y
  %sum = add i64 %product, %c
  ret i64 %sum
}

define i32 @by_seven(i32 %a) {
  %quotient = udiv i32 %a, 7
  ret i32 %quotient
}

define i16 @short_division(i16 %a, i16 %b) {
  %quotient = udiv i16 %a, %b
  ret i16 %quotient
}

define i32 @any_division(i32 %a, i32 %b) {
  %quotient = udiv i32 %a, %b
  ret i32 %quotient
}
