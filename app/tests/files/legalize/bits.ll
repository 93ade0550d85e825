; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; Rotates, counts and reversals.

define i32 @rotate_left_32(i32 %x, i32 %n) {
  %r = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 %n)
  ret i32 %r
}

define i16 @rotate_left_16(i16 %x, i16 %n) {
  %r = call i16 @llvm.fshl.i16(i16 %x, i16 %x, i16 %n)
  ret i16 %r
}

define i64 @rotate_left_64(i64 %x, i64 %n) {
  %r = call i64 @llvm.fshl.i64(i64 %x, i64 %x, i64 %n)
  ret i64 %r
}

define i64 @rotate_right_by_constant(i64 %x) {
  %r = call i64 @llvm.fshr.i64(i64 %x, i64 %x, i64 41)
  ret i64 %r
}

define i32 @funnel_left_32(i32 %x, i32 %y, i32 %n) {
  %r = call i32 @llvm.fshl.i32(i32 %x, i32 %y, i32 %n)
  ret i32 %r
}

define i16 @funnel_right_16(i16 %x, i16 %y, i16 %n) {
  %r = call i16 @llvm.fshr.i16(i16 %x, i16 %y, i16 %n)
  ret i16 %r
}

define i32 @trailing_zeros(i32 %x) {
  %r = call i32 @llvm.cttz.i32(i32 %x, i1 false)
  ret i32 %r
}

define i32 @leading_zeros_of_nonzero(i32 %x) {
  %r = call i32 @llvm.ctlz.i32(i32 %x, i1 true)
  ret i32 %r
}

define i64 @leading_zeros_64(i64 %x) {
  %r = call i64 @llvm.ctlz.i64(i64 %x, i1 false)
  ret i64 %r
}

define i32 @swap_bytes(i32 %x) {
  %r = call i32 @llvm.bswap.i32(i32 %x)
  ret i32 %r
}

define i16 @reverse_16(i16 %x) {
  %r = call i16 @llvm.bitreverse.i16(i16 %x)
  ret i16 %r
}

define i64 @extend_field(i64 %x, i64 %y) {
  %p = xor i64 %x, %y
  %t = trunc i64 %p to i1
  %r = sext i1 %t to i64
  ret i64 %r
}

define i1 @choose_flag(i1 %c, i1 %x, i1 %y) {
  %r = select i1 %c, i1 %x, i1 %y
  ret i1 %r
}

define i1 @compare_flags(i1 %x, i1 %y) {
  %r = icmp slt i1 %x, %y
  ret i1 %r
}

define i64 @magnitude_64(i64 %x) {
  %r = call i64 @llvm.abs.i64(i64 %x, i1 false)
  ret i64 %r
}

define i16 @magnitude_16(i16 %x) {
  %r = call i16 @llvm.abs.i16(i16 %x, i1 false)
  ret i16 %r
}

define i64 @high_product_64(i64 %x) {
  %r = udiv i64 %x, 11
  ret i64 %r
}
