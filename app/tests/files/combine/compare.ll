; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; Comparisons.

; FIRES: compare-decided
; LACKS: setp
define i1 @compare_decided(i32 %x) {
  %m = and i32 %x, 7
  %r = icmp ult i32 %m, 8
  ret i1 %r
}

; FIRES: compare-flag
; HAS: setp.ge.s32
define i1 @compare_flag(i32 %x, i32 %y) {
  %c = icmp slt i32 %x, %y
  %z = zext i1 %c to i32
  %r = icmp eq i32 %z, 0
  ret i1 %r
}

; FIRES: compare-strictly
; HAS: setp.gt.s32
define i1 @compare_strictly(i32 %x) {
  %r = icmp sge i32 %x, 10
  ret i1 %r
}

; FIRES: compare-unextended
; HAS: setp.lt.u32
define i1 @compare_unextended(i32 %x) {
  %w = zext i32 %x to i64
  %r = icmp ult i64 %w, 1000
  ret i1 %r
}

; FIRES: solve-equality
; HAS: , 7;
define i1 @solve_equality(i32 %x) {
  %s = add i32 %x, 3
  %r = icmp eq i32 %s, 10
  ret i1 %r
}

; FIRES: test-for-nan
; HAS: setp.nan
define i1 @test_for_nan(float %x) {
  %r = fcmp uno float %x, 1.0
  ret i1 %r
}

; FIRES: compare-with-itself
; HAS: setp.num
define i1 @compare_with_itself(float %x) {
  %r = fcmp oeq float %x, %x
  ret i1 %r
}

; FIRES: compare-negated
; LACKS: neg.
define i1 @compare_negated(float %x) {
  %n = fneg float %x
  %r = fcmp olt float %n, 2.0
  ret i1 %r
}
