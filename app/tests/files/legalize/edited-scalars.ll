; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; Expansions that no bundled set needs, but an edited one may.

; LEGALITY: (ops: "ctlz ctpop", types: "i32", action: Expand)
; LEGALITY: (ops: "rotl rotr", types: "i32", action: Expand)
; LEGALITY: (ops: "select build_pair sdiv", types: "i64", action: Expand)
; LEGALITY: (ops: "udiv", types: "i16", action: Expand)
; LEGALITY: (ops: "udivrem", types: "i16", action: Legal)
; LEGALITY: (ops: "select", types: "f64", action: Expand)
; LEGALITY: (ops: "select_cc", types: "f64", action: Legal)
; LEGALITY: (ops: "urem", types: "i64", action: Expand)
; LEGALITY: (ops: "fp_extend", types: "f32", action: Expand)
; RECORDS: def DIVREM : NVPTXInst<(outs B16:$q, B16:$r), (ins B16:$a, B16:$b), "div.u16 $q, $a, $b; rem.u16 $r, $a, $b;",
; RECORDS:                        [(set i16:$q, i16:$r, (udivrem i16:$a, i16:$b))]>;
; RECORDS: def : Pat<(selectcc i32:$a, i32:$b, f64:$x, f64:$y, cond:$cc), (SELP_f64rr $x, $y, (SETP_i32rr $a, $b, $cc))>;

; FIRES: leading-zeros-by-population population-by-halving
; LACKS: clz.
define i32 @leading_zeros_by_population(i32 %x) {
  %r = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
  ret i32 %r
}

; FIRES: select-by-halves pair-by-shift
; LACKS: selp.b64
define i64 @select_by_halves(i1 %c, i64 %x, i64 %y) {
  %r = select i1 %c, i64 %x, i64 %y
  ret i64 %r
}

; FIRES: signed-division-by-magnitudes
; HAS: div.u64
define i64 @signed_division_by_magnitudes(i64 %x, i64 %y) {
  %d = or i64 %y, -4294967296
  %r = sdiv i64 %x, %d
  ret i64 %r
}

; FIRES: rotate-by-funnel-shift
define i32 @rotate_by_funnel_shift(i32 %x, i32 %n) {
  %r = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 %n)
  ret i32 %r
}

; FIRES: division-with-remainder
define i16 @division_with_remainder(i16 %x, i16 %y) {
  %r = udiv i16 %x, %y
  ret i16 %r
}

; FIRES: select-with-compare
define double @select_with_compare(i32 %a, double %x, double %y) {
  %c = icmp slt i32 %a, 9
  %r = select i1 %c, double %x, double %y
  ret double %r
}

; FIRES: remainder-by-division
define i64 @remainder_by_division(i64 %x, i64 %y) optsize {
  %r = urem i64 %x, %y
  ret i64 %r
}

; FIRES: widen-bfloat
define float @widen_bfloat(bfloat %x) {
  %r = fpext bfloat %x to float
  ret float %r
}
