; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; Variable indices into vectors and short arrays.

; FIRES: read-indexed-register
; HAS gfx803 gfx1100: v_movrels_b32
; HAS gfx900: s_set_gpr_idx_on
define i32 @read_word(<16 x i32> %v, i32 inreg %n) {
  %i = and i32 %n, 15
  %r = extractelement <16 x i32> %v, i32 %i
  ret i32 %r
}

; FIRES: write-indexed-register
; HAS gfx803 gfx1100: v_movreld_b32
define <8 x double> @write_double(<8 x double> %v, double %x, i32 inreg %n) {
  %i = and i32 %n, 7
  %r = insertelement <8 x double> %v, double %x, i32 %i
  ret <8 x double> %r
}

; An index past the end gives poison, which must leave %other alone.
define i32 @write_past_the_end(<16 x i32> %v, i32 %other, i32 inreg %n) {
  %i = and i32 %n, 31
  %w = insertelement <16 x i32> %v, i32 7, i32 %i
  %lane = extractelement <16 x i32> %w, i32 3
  %inside = icmp ult i32 %i, 16
  %r = select i1 %inside, i32 %lane, i32 %other
  ret i32 %r
}

; FIRES: promote-alloca-to-vector
; LACKS: _store_
define i32 @table(i32 %x, i32 %m, i32 %n) {
  %t = alloca [2 x [2 x i32]], addrspace(5)
  store <4 x i32> <i32 3, i32 5, i32 7, i32 11>, ptr addrspace(5) %t, align 4
  %row = and i32 %m, 1
  %column = and i32 %n, 1
  %p = getelementptr [2 x [2 x i32]], ptr addrspace(5) %t, i32 0, i32 %row, i32 %column
  store i32 %x, ptr addrspace(5) %p
  %q = getelementptr [2 x i32], ptr addrspace(5) %t, i32 %column
  %pair = load <2 x i32>, ptr addrspace(5) %q, align 4
  %a = extractelement <2 x i32> %pair, i32 0
  %b = extractelement <2 x i32> %pair, i32 1
  %r = sub i32 %a, %b
  ret i32 %r
}
