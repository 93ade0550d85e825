; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; Short sequences and their cheaper spellings.

; FIRES: subtract-without-borrow
define i32 @never_borrows(i32 %x) {
  %low = and i32 %x, 7
  %r = sub i32 31, %low
  ret i32 %r
}

; FIRES: flip-before-masking
define i32 @flipped_field(i32 %x) {
  %low = and i32 %x, 31
  %r = xor i32 %low, 31
  ret i32 %r
}

; FIRES: select-by-sign
define i32 @sign_or_one(i32 %x) {
  %positive = icmp sgt i32 %x, -1
  %r = select i1 %positive, i32 1, i32 -1
  ret i32 %r
}

; FIRES: shift-back-while-narrow
define i64 @word_of_byte(i32 %x, i32 %y) {
  %byte = mul i32 %x, %y
  %word = lshr i32 %byte, 2
  %wide = zext i32 %word to i64
  %r = shl i64 %wide, 2
  ret i64 %r
}

; FIRES: root-is-nan-anyway
define float @guarded_root(float %x) {
  %root = call float @llvm.sqrt.f32(float %x)
  %negative = fcmp olt float %x, 0.0
  %r = select i1 %negative, float 0x7FF8000000000000, float %root
  ret float %r
}

; FIRES: reuse-partial-result
define i32 @regrouped(i32 %x, i32 %y, i32 %z) {
  %known = xor i32 %x, %z
  %inner = xor i32 %x, %y
  %all = xor i32 %inner, %z
  %r = mul i32 %known, %all
  ret i32 %r
}
