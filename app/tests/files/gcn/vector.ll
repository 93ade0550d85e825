; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; Vectors in tuples of registers.

; FIRES gfx900: split-into-pairs
; HAS gfx900: v_pk_add_u16
define <4 x i16> @split_into_pairs(<4 x i16> %x, <4 x i16> %y) {
  %r = add <4 x i16> %x, %y
  ret <4 x i16> %r
}

; FIRES gfx803: pack-by-shift
define <2 x i16> @pack_by_shift(i16 %x, i16 %y) {
  %a = insertelement <2 x i16> poison, i16 %x, i32 0
  %r = insertelement <2 x i16> %a, i16 %y, i32 1
  ret <2 x i16> %r
}

; FIRES: extract-half
define i16 @extract_half(<4 x i16> %v) {
  %r = extractelement <4 x i16> %v, i32 3
  ret i16 %r
}

; FIRES: extract-register-pair
define i64 @extract_register_pair(<2 x i64> %v, i32 %n) {
  %w = bitcast <2 x i64> %v to <2 x double>
  %s = fneg <2 x double> %w
  %u = bitcast <2 x double> %s to <2 x i64>
  %i = and i32 %n, 1
  %r = extractelement <2 x i64> %u, i32 %i
  ret i64 %r
}

; FIRES gfx900: pair-is-constant
define <2 x i16> @pair_is_constant(<2 x i16> %v) {
  %r = add <2 x i16> %v, <i16 300, i16 -7>
  ret <2 x i16> %r
}
