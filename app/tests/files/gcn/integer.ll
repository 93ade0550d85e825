; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; Integers wider than a register, and bit fields.

; FIRES: select-each-half
define i64 @select_each_half(i1 %c, i64 %x, i64 %y) {
  %r = select i1 %c, i64 %x, i64 %y
  ret i64 %r
}

; FIRES: carry-through-halves
define i128 @carry_through_halves(i128 %x, i128 %y) {
  %r = add i128 %x, %y
  ret i128 %r
}

; FIRES: multiply-by-halves full-product
define i64 @multiply_by_halves(i64 %x, i64 %y) {
  %r = mul i64 %x, %y
  ret i64 %r
}

; FIRES: count-by-find-first-bit
; HAS: v_ffbl_b32
define i32 @count_by_find_first_bit(i32 %x) {
  %r = call i32 @llvm.cttz.i32(i32 %x, i1 false)
  ret i32 %r
}

; FIRES: overflow-by-saturation
define i1 @overflow_by_saturation(i32 %x, i32 %y) {
  %p = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %x, i32 %y)
  %r = extractvalue { i32, i1 } %p, 1
  ret i1 %r
}

; FIRES: add-with-carry
; HAS: v_subb_co_u32
define i64 @add_with_carry(i64 %x, i64 %y) {
  %r = sub i64 %x, %y
  ret i64 %r
}

; FIRES: constant-bit-field
; HAS: v_bfe_u32 v0, v0, 5, 7
define i32 @constant_bit_field(i32 %x) {
  %s = lshr i32 %x, 5
  %r = and i32 %s, 127
  ret i32 %r
}

; FIRES: scalar-bit-field
; HAS: s_bfe_i32
define i32 @scalar_bit_field(i32 inreg %x) {
  %r = call i32 @llvm.amdgcn.sbfe.i32(i32 %x, i32 3, i32 9)
  ret i32 %r
}

; FIRES: extend-through-word
define void @extend_through_word(ptr addrspace(1) %p, i16 %x, i16 %y) {
  %m = mul i16 %x, %y
  %w = zext i16 %m to i64
  store i64 %w, ptr addrspace(1) %p
  ret void
}

define i1 @count_in_one_bit(i32 %x) {
  %bit = icmp ne i32 %x, 3
  %low = call i1 @llvm.cttz.i1(i1 %bit, i1 true)
  %high = call i1 @llvm.ctlz.i1(i1 %bit, i1 true)
  %both = xor i1 %low, %high
  ret i1 %both
}
