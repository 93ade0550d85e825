; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; Division and roots, for which there is only an estimate.

; FIRES: divide-in-float
define i16 @divide_in_float(i16 %x, i16 %y) {
  %r = udiv i16 %x, %y
  ret i16 %r
}

; FIRES: divide-magnitudes divide-by-newton-raphson
define i32 @divide_magnitudes(i32 %x, i32 %y) {
  %r = sdiv i32 %x, %y
  ret i32 %r
}

; FIRES: divide-by-approximate-reciprocal
; LACKS: v_div_scale
define float @divide_by_approximate_reciprocal(float %x, float %y) {
  %r = fdiv afn float %x, %y
  ret float %r
}

; FIRES: divide-f16-in-f32
define half @divide_f16_in_f32(half %x, half %y) {
  %r = fdiv half %x, %y
  ret half %r
}

; FIRES: divide-precisely
; HAS: v_div_fixup_f32
define float @divide_precisely(float %x, float %y) {
  %r = fdiv float %x, %y
  ret float %r
}

; FIRES: approximate-square-root
define float @approximate_square_root(float %x) {
  %r = call afn float @llvm.sqrt.f32(float %x)
  ret float %r
}

; FIRES: precise-square-root
define float @precise_square_root(float %x) {
  %r = call float @llvm.sqrt.f32(float %x)
  ret float %r
}

; FIRES: divide-low-halves
define <1 x i64> @divide_low_halves(<1 x i32> %x, <1 x i32> %y) {
  %a = zext <1 x i32> %x to <1 x i64>
  %b = zext <1 x i32> %y to <1 x i64>
  %r = udiv <1 x i64> %a, %b
  ret <1 x i64> %r
}
