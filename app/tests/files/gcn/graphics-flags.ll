; RUN: llc -mtriple=amdgcn -mcpu=gfx900

; This convention has no register for an i1, so the integer after it gets the first VGPR.
; HAS: off, s[0:3], s32
define amdgpu_gfx i32 @choose(i1 %flag, i32 %x) {
  %r = select i1 %flag, i32 %x, i32 7
  ret i32 %r
}

define amdgpu_gfx i32 @caller(i32 %x) {
  %is.small = icmp ult i32 %x, 100
  %r = call amdgpu_gfx i32 @choose(i1 %is.small, i32 %x)
  ret i32 %r
}
