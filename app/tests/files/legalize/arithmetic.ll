; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; Integer operations that a target lacks.

; FIRES: three-way-by-selects
define i32 @three_way_by_selects(i32 %x, i32 %y) {
  %r = call i32 @llvm.scmp.i32.i32(i32 %x, i32 %y)
  ret i32 %r
}

; FIRES: overflow-by-compare
define i1 @overflow_by_compare(i32 %x, i32 %y) {
  %p = call { i32, i1 } @llvm.ssub.with.overflow.i32(i32 %x, i32 %y)
  %r = extractvalue { i32, i1 } %p, 1
  ret i1 %r
}

; FIRES: unsigned-saturation-by-min-max
define i32 @unsigned_saturation_by_min_max(i32 %x, i32 %y) {
  %r = call i32 @llvm.uadd.sat.i32(i32 %x, i32 %y)
  ret i32 %r
}

; FIRES: saturation-by-overflow
define i32 @saturation_by_overflow(i32 %x, i32 %y) {
  %r = call i32 @llvm.sadd.sat.i32(i32 %x, i32 %y)
  ret i32 %r
}

; FIRES: saturating-shift
define i32 @saturating_shift(i32 %x, i32 %n) {
  %m = and i32 %n, 31
  %r = call i32 @llvm.sshl.sat.i32(i32 %x, i32 %m)
  ret i32 %r
}

; FIRES: min-max-by-select
define i128 @min_max_by_select(i128 %x, i128 %y) {
  %r = call i128 @llvm.umin.i128(i128 %x, i128 %y)
  ret i128 %r
}

define i128 @magnitude_128(i128 %x) {
  %r = call i128 @llvm.abs.i128(i128 %x, i1 false)
  ret i128 %r
}

define i256 @sum_256(i256 %x, i256 %y) {
  %r = add i256 %x, %y
  ret i256 %r
}

define i128 @wide_division(i128 %x, i128 %y) {
  %d = or i128 %y, 1
  %r = urem i128 %x, %d
  ret i128 %r
}

define i64 @long_division(i64 %x, i64 %y) {
  %d = or i64 %y, 1
  %r = udiv i64 %x, %d
  ret i64 %r
}
