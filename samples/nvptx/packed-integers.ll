; Packed bytes and shorts
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; RUN: llc -mtriple=nvptx64 -mcpu=sm_90 -mattr=+ptx80
;
; Four bytes share one register, and prmt moves
; them: each hex digit of its selector names a
; byte. @bgra_to_rgba is one prmt. @brighten
; takes the bytes apart, adds each, and packs
; them again. @add_shorts needs two adds here.
; Switch to sm_90 with ptx80 for add.s16x2.

define <4 x i8> @bgra_to_rgba(<4 x i8> %pixel) {
  %swapped = shufflevector <4 x i8> %pixel, <4 x i8> poison, <4 x i32> <i32 2, i32 1, i32 0, i32 3>
  ret <4 x i8> %swapped
}

define <4 x i8> @brighten(<4 x i8> %pixel) {
  %brighter = add <4 x i8> %pixel, <i8 16, i8 16, i8 16, i8 0>
  ret <4 x i8> %brighter
}

define <2 x i16> @add_shorts(<2 x i16> %a, <2 x i16> %b) {
  %sum = add <2 x i16> %a, %b
  ret <2 x i16> %sum
}
