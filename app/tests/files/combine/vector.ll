; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; Building vectors and taking them apart.

; FIRES: insert-same-lane
define <2 x half> @insert_same_lane(<2 x half> %v) {
  %s = fmul <2 x half> %v, %v
  %e = extractelement <2 x half> %s, i32 1
  %r = insertelement <2 x half> %s, half %e, i32 1
  ret <2 x half> %r
}

; FIRES: lane-of-cast
define i32 @lane_of_cast(i64 %x, i64 %y) {
  %p = mul i64 %x, %y
  %v = bitcast i64 %p to <2 x i32>
  %r = extractelement <2 x i32> %v, i32 0
  ret i32 %r
}

; FIRES: lane-of-operation
; LACKS: f16x2
; FIRES: load-one-lane
define half @lane_of_operation(<2 x half> %v) {
  %s = fadd <2 x half> %v, <half 1.0, half 2.0>
  %r = extractelement <2 x half> %s, i32 1
  ret half %r
}

; FIRES: rebuild-from-pieces
define <2 x i16> @rebuild_from_pieces(i32 %x, i32 %y) {
  %p = mul i32 %x, %y
  %l = trunc i32 %p to i16
  %s = lshr i32 %p, 16
  %h = trunc i32 %s to i16
  %a = insertelement <2 x i16> poison, i16 %l, i32 0
  %r = insertelement <2 x i16> %a, i16 %h, i32 1
  ret <2 x i16> %r
}
