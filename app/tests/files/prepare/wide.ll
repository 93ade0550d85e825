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
