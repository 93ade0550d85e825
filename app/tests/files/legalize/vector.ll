; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; Vectors, and accesses of odd size or alignment.

define <3 x i16> @three_lanes(<3 x i16> %x, <3 x i16> %y) {
  %r = mul <3 x i16> %x, %y
  ret <3 x i16> %r
}

define <1 x float> @one_lane(<1 x float> %x) {
  %r = fmul <1 x float> %x, %x
  ret <1 x float> %r
}

define i32 @variable_lane(<4 x i32> %v, i32 %n) {
  %i = and i32 %n, 3
  %r = extractelement <4 x i32> %v, i32 %i
  ret i32 %r
}

define i16 @variable_half(<4 x i16> %v, i32 %n) {
  %i = and i32 %n, 3
  %r = extractelement <4 x i16> %v, i32 %i
  ret i16 %r
}

define <2 x i16> @insert_variable_half(<2 x i16> %v, i16 %x, i32 %n) {
  %i = and i32 %n, 1
  %r = insertelement <2 x i16> %v, i16 %x, i32 %i
  ret <2 x i16> %r
}

define <2 x half> @swap_halves(<2 x half> %v, <2 x half> %w) {
  %r = shufflevector <2 x half> %v, <2 x half> %w, <2 x i32> <i32 1, i32 2>
  ret <2 x half> %r
}

define i32 @three_bytes(ptr addrspace(1) %p) {
  %v = load i24, ptr addrspace(1) %p, align 4
  %r = zext i24 %v to i32
  ret i32 %r
}

define void @misaligned(ptr addrspace(3) %p, i64 %x) {
  store i64 %x, ptr addrspace(3) %p, align 2
  ret void
}

define float @half_in_memory(ptr addrspace(1) %p) {
  %v = load half, ptr addrspace(1) %p
  %r = fpext half %v to float
  ret float %r
}

define void @flags_in_memory(ptr addrspace(1) %p) {
  %v = load i1, ptr addrspace(1) %p
  %n = xor i1 %v, true
  store i1 %n, ptr addrspace(1) %p
  ret void
}

define void @halve_each(ptr addrspace(1) %p) {
  %v = load <8 x i32>, ptr addrspace(1) %p
  %h = lshr <8 x i32> %v, splat (i32 1)
  store <8 x i32> %h, ptr addrspace(1) %p
  ret void
}
