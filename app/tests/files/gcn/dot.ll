; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx906
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

; FIRES gfx906: sum-is-dot-product
; HAS gfx906 gfx1100: v_dot4_u32_u8 v0, v0, v1, v2
; LACKS gfx900: v_dot
define i32 @bytes_of_two_words(i32 %x, i32 %y, i32 %z) {
  %xs = bitcast i32 %x to <4 x i8>
  %ys = bitcast i32 %y to <4 x i8>
  %x0 = extractelement <4 x i8> %xs, i32 0
  %wx0 = zext i8 %x0 to i32
  %y0 = extractelement <4 x i8> %ys, i32 0
  %wy0 = zext i8 %y0 to i32
  %p0 = mul i32 %wx0, %wy0
  %s0 = add i32 %p0, %z
  %x1 = extractelement <4 x i8> %xs, i32 1
  %wx1 = zext i8 %x1 to i32
  %y1 = extractelement <4 x i8> %ys, i32 1
  %wy1 = zext i8 %y1 to i32
  %p1 = mul i32 %wx1, %wy1
  %s1 = add i32 %p1, %s0
  %x2 = extractelement <4 x i8> %xs, i32 2
  %wx2 = zext i8 %x2 to i32
  %y2 = extractelement <4 x i8> %ys, i32 2
  %wy2 = zext i8 %y2 to i32
  %p2 = mul i32 %wx2, %wy2
  %s2 = add i32 %p2, %s1
  %x3 = extractelement <4 x i8> %xs, i32 3
  %wx3 = zext i8 %x3 to i32
  %y3 = extractelement <4 x i8> %ys, i32 3
  %wy3 = zext i8 %y3 to i32
  %p3 = mul i32 %wx3, %wy3
  %s3 = add i32 %p3, %s2
  ret i32 %s3
}

; HAS gfx906: v_dot2_i32_i16
define i32 @signed_halves(i32 %x, i32 %y) {
  %x0 = trunc i32 %x to i16
  %y0 = trunc i32 %y to i16
  %wx0 = sext i16 %x0 to i32
  %wy0 = sext i16 %y0 to i32
  %wx1 = ashr i32 %x, 16
  %wy1 = ashr i32 %y, 16
  %p0 = mul i32 %wx0, %wy0
  %p1 = mul i32 %wy1, %wx1
  %r = add i32 %p0, %p1
  ret i32 %r
}

; LACKS: v_dot
define i32 @halves_of_mixed_signs(i32 %x, i32 %y) {
  %wx0 = and i32 %x, 65535
  %wy0 = and i32 %y, 65535
  %wx1 = ashr i32 %x, 16
  %wy1 = ashr i32 %y, 16
  %p0 = mul i32 %wx0, %wy0
  %p1 = mul i32 %wy1, %wx1
  %r = add i32 %p0, %p1
  ret i32 %r
}
