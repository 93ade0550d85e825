; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; Selects.

; FIRES: select-on-inverse
define i32 @select_on_inverse(i1 %c, i32 %x, i32 %y) {
  %n = xor i1 %c, true
  %r = select i1 %n, i32 %x, i32 %y
  ret i32 %r
}

; FIRES: select-flags
define i1 @select_flags(i1 %c, i1 %d) {
  %r = select i1 %c, i1 %d, i1 false
  ret i1 %r
}

; FIRES: select-is-extension
define i32 @select_is_extension(i1 %c) {
  %r = select i1 %c, i32 -1, i32 0
  ret i32 %r
}

; FIRES: select-twice
define i32 @select_twice(i1 %c, i32 %x, i32 %y, i32 %z) {
  %a = select i1 %c, i32 %x, i32 %y
  %r = select i1 %c, i32 %a, i32 %z
  ret i32 %r
}

; FIRES: select-is-min-max
; HAS: min.u32
define i32 @select_is_min_max(i32 %x, i32 %y) {
  %c = icmp ugt i32 %x, %y
  %r = select i1 %c, i32 %y, i32 %x
  ret i32 %r
}

; FIRES: select-is-magnitude
; HAS: abs.s32
define i32 @select_is_magnitude(i32 %x) {
  %c = icmp slt i32 %x, 0
  %n = sub i32 0, %x
  %r = select i1 %c, i32 %n, i32 %x
  ret i32 %r
}

; FIRES: select-among-equals
; LACKS: selp
define i32 @select_among_equals(i32 %x, i32 %y) {
  %c = icmp eq i32 %x, %y
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

; FIRES: select-guards-count
; LACKS: selp
define i32 @select_guards_count(i32 %x) {
  %c = icmp eq i32 %x, 0
  %n = call i32 @llvm.ctlz.i32(i32 %x, i1 true)
  %r = select i1 %c, i32 32, i32 %n
  ret i32 %r
}

; FIRES: compute-in-arms
; HAS: 21, 35
define i32 @compute_in_arms(i1 %c) {
  %s = select i1 %c, i32 3, i32 5
  %r = mul i32 %s, 7
  ret i32 %r
}
