; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; Integers whose width is not a power of two.

; The whole amount counts, not only its low 32 bits.
define i40 @rotate_by_a_wide_amount(i40 %x, i8 %high) {
  %wide = zext i8 %high to i40
  %n = shl i40 %wide, 32
  %r = call i40 @llvm.fshl.i40(i40 %x, i40 %x, i40 %n)
  ret i40 %r
}

define i72 @rotate_beyond_64_bits(i72 %x, i72 %n) {
  %r = call i72 @llvm.fshr.i72(i72 %x, i72 %x, i72 %n)
  ret i72 %r
}

define i80 @variable_lane(i32 %i) {
  %k = and i32 %i, 1
  %r = extractelement <2 x i80> <i80 3, i80 -9>, i32 %k
  ret i80 %r
}

define i48 @variable_lane_written(i48 %x, i32 %i) {
  %k = and i32 %i, 1
  %v = insertelement <2 x i48> <i48 3, i48 -9>, i48 %x, i32 %k
  %j = lshr i32 %i, 31
  %r = extractelement <2 x i48> %v, i32 %j
  ret i48 %r
}

; The operand is a signalling NaN, which widening a bfloat does not quiet.
define bfloat @least_number(i16 %payload) {
  %low = and i16 %payload, 62
  %bits = or i16 %low, 32641
  %nan = bitcast i16 %bits to bfloat
  %r = call bfloat @llvm.minimumnum.bf16(bfloat %nan, bfloat 2.0)
  ret bfloat %r
}

define i1 @shift_of_one_bit(i1 %x, i1 %n) {
  %r = call i1 @llvm.sshl.sat.i1(i1 %x, i1 %n)
  ret i1 %r
}
