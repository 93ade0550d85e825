; Case study: value types in place of register
; classes
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
;
; Compare nvptx@value-types-before with
; nvptx@value-types-after. `B32:$b` looks as if
; it asks for a register and `i32:$b` as if it
; takes a constant too. Both take any i32. In
; either revision the constants here go to the
; forms with `imm`, which are more complex and
; so are tried first.

define i32 @constants(i32 %x, i32 %y) {
  %in_registers = sub i32 %x, %y
  %on_the_right = xor i32 %in_registers, 85
  %on_the_left = sub i32 1000, %on_the_right
  ret i32 %on_the_left
}

define float @float_constant(float %x) {
  %sum = fadd float %x, 2.5
  ret float %sum
}
