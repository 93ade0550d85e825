; Calls and parameters
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
;
; Look at the chain in @caller: it opens a
; scope, declares a variable for each parameter,
; stores to them, calls, and loads the result.
; @length is internal, so its struct is aligned
; for one vector access; delete `internal` to
; see two. A call through a pointer needs a
; prototype. The inline assembly passes through
; with only its operands filled in. These hold
; on every level.

%point = type { float, float }

define internal float @length(%point %p) {
  %x = extractvalue %point %p, 0
  %y = extractvalue %point %p, 1
  %xx = fmul float %x, %x
  %sum = call float @llvm.fma.f32(float %y, float %y, float %xx)
  %length = call float @llvm.sqrt.f32(float %sum)
  ret float %length
}

define float @caller(float %x) {
  %p = insertvalue %point { float poison, float 1.0 }, float %x, 0
  %length = call float @length(%point %p)
  ret float %length
}

define i32 @through_pointer(ptr %function, i32 %x) {
  %result = call i32 %function(i32 %x)
  ret i32 %result
}

define i32 @by_hand(i32 %a, i32 %b) {
  %result = call i32 asm "min.u32 $0, $1, $2;", "=r,r,r"(i32 %a, i32 %b)
  ret i32 %result
}
