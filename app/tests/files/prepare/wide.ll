; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

; app/tests/cli/wide.rs checks the values, which are too wide for `verify`.

; FIRES: expand-wide-arithmetic
define i32 @word_of_shift(i32 %x, i32 %amount) {
  %wide = sext i32 %x to i1056
  %by = zext i32 %amount to i1056
  %shifted = lshr i1056 %wide, %by
  %low = trunc i1056 %shifted to i32
  ret i32 %low
}

; FIRES: expand-wide-arithmetic
define i32 @word_of_rotation(i32 %x, i32 %amount) {
  %wide = sext i32 %x to i2048
  %by = zext i32 %amount to i2048
  %turned = call i2048 @llvm.fshl(i2048 %wide, i2048 %wide, i2048 %by)
  %low = trunc i2048 %turned to i32
  ret i32 %low
}
