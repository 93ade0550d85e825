; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; Two operations in one instruction, which gfx9 brought.

; HAS gfx90a gfx1100: v_add3_u32
; LACKS gfx803: v_add3
define i32 @add3(i32 %a, i32 %b, i32 %c) {
  %s = add i32 %a, %b
  %r = add i32 %s, %c
  ret i32 %r
}

; HAS gfx90a gfx1100: v_xad_u32
define i32 @xor_add(i32 %a, i32 %b, i32 %c) {
  %s = xor i32 %a, %b
  %r = add i32 %s, %c
  ret i32 %r
}

; HAS gfx90a gfx1100: v_or3_b32
define i32 @or3(i32 %a, i32 %b, i32 %c) {
  %s = or i32 %a, %b
  %r = or i32 %s, %c
  ret i32 %r
}

; HAS gfx1100: v_xor3_b32
define i32 @xor3(i32 %a, i32 %b, i32 %c) {
  %s = xor i32 %a, %b
  %r = xor i32 %s, %c
  ret i32 %r
}

; HAS gfx90a gfx1100: v_and_or_b32
define i32 @and_or(i32 %a, i32 %b, i32 %c) {
  %s = and i32 %a, %b
  %r = or i32 %s, %c
  ret i32 %r
}

; HAS gfx90a gfx1100: v_lshl_add_u32
define i32 @shift_add(i32 %a, i32 %c) {
  %s = shl i32 %a, 3
  %r = add i32 %s, %c
  ret i32 %r
}

; HAS gfx90a gfx1100: v_add_lshl_u32
define i32 @add_shift(i32 %a, i32 %b) {
  %s = add i32 %a, %b
  %r = shl i32 %s, 2
  ret i32 %r
}

; HAS gfx90a gfx1100: v_lshl_or_b32
define i32 @shift_or(i32 %a, i32 %c) {
  %s = shl i32 %a, 8
  %r = or i32 %s, %c
  ret i32 %r
}
