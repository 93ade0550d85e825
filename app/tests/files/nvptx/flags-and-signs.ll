; RUN: llc -mtriple=nvptx64 -mcpu=sm_80

; FIRES: select-in-sequence
define i32 @both(i32 %x, i32 %y) {
  %a = icmp sgt i32 %x, 3
  %b = icmp ne i32 %y, 9
  %f = and i1 %a, %b
  %r = select i1 %f, i32 %x, i32 %y
  ret i32 %r
}

; FIRES: bit-is-flag
define i32 @if_even(i32 %x, i32 %y) {
  %bit = and i32 %x, 1
  %even = icmp eq i32 %bit, 0
  %r = select i1 %even, i32 %x, i32 %y
  ret i32 %r
}

; FIRES: compare-untruncated
define i1 @large(i64 %x) {
  %top = lshr i64 %x, 52
  %narrow = trunc nuw nsw i64 %top to i32
  %r = icmp ugt i32 %narrow, 1021
  ret i1 %r
}

; FIRES: compare-float-extreme
define i1 @either_below(float %x, float %y, float %z) {
  %a = fcmp olt float %x, %z
  %b = fcmp olt float %y, %z
  %r = or i1 %a, %b
  ret i1 %r
}

; FIRES: sign-in-integer
define i32 @magnitude_bits(float %x) {
  %size = call float @llvm.fabs.f32(float %x)
  %bits = bitcast float %size to i32
  %r = add i32 %bits, 1
  ret i32 %r
}

; FIRES: subtract-by-negated-constant
define float @less_triple(float %x, float %y) {
  %triple = fmul float %y, 3.0
  %r = fsub float %x, %triple
  ret float %r
}

; FIRES: change-to-base-two
; HAS: 0f3FB8AA3B
; HAS: ex2.approx
define float @rough_exp(float %x) {
  %r = call afn float @llvm.exp.f32(float %x)
  ret float %r
}

; FIRES: index-through-stack
define i32 @variable_lanes(<4 x i32> %v, i32 %i) {
  %j = and i32 %i, 3
  %w = insertelement <4 x i32> %v, i32 %i, i32 %j
  %k = lshr i32 %i, 30
  %r = extractelement <4 x i32> %w, i32 %k
  ret i32 %r
}
