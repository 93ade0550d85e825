; Registers without types
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
;
; Look at the Registers pane. A float and an i32
; both live in B32, so the bitcast in @exponent
; costs nothing. The i8 of @next_byte is not
; legal and travels in B16. The i128 of
; @add_wide is split in two, and the halves are
; added with a carry. The i1 of @flag is a
; predicate, which only selp can turn into a
; number. These hold on every level.

define i32 @exponent(float %x) {
  %bits = bitcast float %x to i32
  %shifted = lshr i32 %bits, 23
  %exponent = and i32 %shifted, 255
  ret i32 %exponent
}

define i8 @next_byte(i8 %x) {
  %next = add i8 %x, 1
  ret i8 %next
}

define i128 @add_wide(i128 %a, i128 %b) {
  %sum = add i128 %a, %b
  ret i128 %sum
}

define i32 @flag(i32 %a, i32 %b) {
  %less = icmp slt i32 %a, %b
  %number = zext i1 %less to i32
  ret i32 %number
}
