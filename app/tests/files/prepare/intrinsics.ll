; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; Intrinsics that become plain IR.

; FIRES: expand-intrinsics
define <2 x i32> @masked_load(ptr addrspace(1) %p, i1 %a, i1 %b) {
  %low = insertelement <2 x i1> poison, i1 %a, i32 0
  %mask = insertelement <2 x i1> %low, i1 %b, i32 1
  %v = call <2 x i32> @llvm.masked.load.v2i32.p1(ptr addrspace(1) align 8 %p, <2 x i1> %mask, <2 x i32> <i32 7, i32 9>)
  ret <2 x i32> %v
}

; HAS nvptx: st.global.v4
; HAS amdgcn: global_store_dwordx4
define void @one_flag_for_all(ptr addrspace(1) %p, <4 x i32> %v, i1 %a) {
  %low = insertelement <4 x i1> poison, i1 %a, i32 0
  %mask = shufflevector <4 x i1> %low, <4 x i1> poison, <4 x i32> zeroinitializer
  call void @llvm.masked.store.v4i32.p1(<4 x i32> %v, ptr addrspace(1) %p, i32 16, <4 x i1> %mask)
  ret void
}

define void @packed_store(ptr addrspace(1) %p, <2 x i32> %v) {
  %mask = icmp sgt <2 x i32> %v, zeroinitializer
  call void @llvm.masked.compressstore.v2i32(<2 x i32> %v, ptr addrspace(1) align 4 %p, <2 x i1> %mask)
  ret void
}

; HAS nvptx: [func_retval0], 2;
define i32 @first_set_lane() {
  %r = call i32 @llvm.experimental.cttz.elts.i32.v4i1(<4 x i1> <i1 0, i1 0, i1 1, i1 1>, i1 false)
  ret i32 %r
}

; HAS nvptx: [func_retval0], 6;
define i32 @interleaved(<2 x i32> %a) {
  %both = call <4 x i32> @llvm.vector.interleave2.v4i32(<2 x i32> %a, <2 x i32> <i32 5, i32 6>)
  %r = extractelement <4 x i32> %both, i32 3
  ret i32 %r
}

; -1.5 / 4 is -0.375, which rounds down to -0.5 with one bit after the point.
; HAS nvptx: [func_retval0], 1;
define i8 @fixed_quotient() {
  %r = call i8 @llvm.sdiv.fix.i8(i8 -3, i8 8, i32 1)
  %wide = sub i8 0, %r
  ret i8 %wide
}

; HAS nvptx: [func_retval0], 9;
define i8 @carryless() {
  %r = call i8 @llvm.clmul.i8(i8 7, i8 3)
  ret i8 %r
}

define float @scaled(float %x, i32 %n) {
  %small = ashr i32 %n, 23
  %r = call float @llvm.ldexp.f32.i32(float %x, i32 %small)
  ret float %r
}

define half @scaled_half(half %x, i16 %n) {
  %r = call half @llvm.ldexp.f16.i16(half %x, i16 %n)
  ret half %r
}

define double @fraction(double %x) {
  %r = call { double, i32 } @llvm.frexp.f64.i32(double %x)
  %fraction = extractvalue { double, i32 } %r, 0
  ret double %fraction
}

define float @fractional_part(float %x) {
  %r = call { float, float } @llvm.modf.f32(float %x)
  %fraction = extractvalue { float, float } %r, 0
  ret float %fraction
}
