; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; The lowest bit of each lane, extended, in a vector of an odd length.

; FIRES: extend-lanes-by-shifts
define <7 x i32> @signs_of_seven(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %bytes = load <7 x i8>, ptr addrspace(1) %p, align 8
  %bits = trunc <7 x i8> %bytes to <7 x i1>
  %wide = sext <7 x i1> %bits to <7 x i32>
  %narrow = sext <7 x i1> %bits to <7 x i8>
  store <7 x i8> %narrow, ptr addrspace(1) %q, align 8
  ret <7 x i32> %wide
}
