; RUN: llc -mtriple=amdgcn -mcpu=gfx9-4-generic
; RUN: llc -mtriple=amdgcn -mcpu=gfx11-generic
; Code for a whole family is verified like any other.

; HAS: v_bfi_b32
define i32 @choose(i32 %mask, i32 %a, i32 %b) {
  %others = xor i32 %mask, -1
  %from_a = and i32 %mask, %a
  %from_b = and i32 %others, %b
  %result = or i32 %from_a, %from_b
  ret i32 %result
}
