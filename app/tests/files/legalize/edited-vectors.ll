; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; Expansions of vector operations that no bundled set needs, but an edited one may.

; LEGALITY: (ops: "extract_vector_elt BUILD_VECTOR", types: "v4i8", action: Expand)
; LEGALITY: (ops: "load store", types: "v2i16", action: Expand)

; FIRES: extract-by-shift
; LACKS: prmt
define i8 @extract_by_shift(<4 x i8> %v, i32 %n) {
  %i = and i32 %n, 3
  %r = extractelement <4 x i8> %v, i32 %i
  ret i8 %r
}

; FIRES: build-by-shifts
; LACKS: prmt
define <4 x i8> @build_by_shifts(i8 %x, i8 %y) {
  %a = insertelement <4 x i8> zeroinitializer, i8 %x, i32 0
  %r = insertelement <4 x i8> %a, i8 %y, i32 3
  ret <4 x i8> %r
}

; FIRES: access-by-halves
define void @access_by_halves(ptr %p) {
  %v = load <2 x i16>, ptr %p
  %n = xor <2 x i16> %v, <i16 1, i16 2>
  store <2 x i16> %n, ptr %p
  ret void
}
