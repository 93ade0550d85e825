; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; Choices of form that ordinary kernels depend on.

; FIRES: sink-products
; HAS: fma.rn.f32
define float @product_from_above(float %a, float %b, i1 %c, ptr %cell) {
entry:
  %p = fmul contract float %a, %b
  br i1 %c, label %more, label %done
more:
  %seen = load volatile float, ptr %cell
  %s = fadd contract float %seen, %p
  store volatile float %s, ptr %cell
  br label %done
done:
  ret float %a
}

; FIRES: branch-around-count
define i32 @trailing_zeros(i32 %x) {
  %r = call i32 @llvm.cttz.i32(i32 %x, i1 false)
  ret i32 %r
}

; FIRES: distance-while-narrow
; LACKS: abs.s32
define i32 @distance(i8 %x, i8 %y) {
  %a = sext i8 %x to i32
  %b = sext i8 %y to i32
  %d = sub i32 %a, %b
  %r = call i32 @llvm.abs.i32(i32 %d, i1 false)
  ret i32 %r
}

; FIRES: carry-by-first-term
define i32 @sum_with_carry(i32 %x, i32 %y) {
  %sum = add i32 %x, %y
  %wrapped = icmp ult i32 %sum, %y
  %carry = zext i1 %wrapped to i32
  %r = xor i32 %sum, %carry
  ret i32 %r
}

; FIRES: not-finite-by-bits
define i1 @is_not_finite(float %x) {
  %magnitude = call float @llvm.fabs.f32(float %x)
  %r = fcmp ueq float %magnitude, 0x7FF0000000000000
  ret i1 %r
}

; FIRES: class-by-magnitude
define i1 @is_finite(double %x) {
  %r = call i1 @llvm.is.fpclass.f64(double %x, i32 504)
  ret i1 %r
}

; FIRES: round-before-copysign copysign-by-select
define half @signed_half(float %x, float %y) {
  %signed = call float @llvm.copysign.f32(float %x, float %y)
  %r = fptrunc float %signed to half
  ret half %r
}

; FIRES: select-the-address
; HAS: selp.b64
define i32 @either_cell(ptr addrspace(1) %p, ptr addrspace(1) %q, i1 %c) {
  %x = load i32, ptr addrspace(1) %p
  %y = load i32, ptr addrspace(1) %q
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

; FIRES: select-the-address
define ptx_kernel void @either_argument(ptr addrspace(1) %out, i32 %x, i32 %y, i32 %c) {
  %first = icmp slt i32 %c, 0
  %r = select i1 %first, i32 %x, i32 %y
  store i32 %r, ptr addrspace(1) %out
  ret void
}

; The address of a function's parameter would be a local one, which `ld.param` cannot read.
; LACKS: selp.b64
define i32 @either_parameter(i32 %x, i32 %y, i1 %c) {
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

; HAS: ld.global.v4.b32
define i32 @over_a_gap(ptr addrspace(1) %p) {
  %q = getelementptr inbounds i32, ptr addrspace(1) %p, i64 2
  %a = load i32, ptr addrspace(1) %p, align 16
  %b = load i32, ptr addrspace(1) %q, align 8
  %r = sub i32 %a, %b
  ret i32 %r
}

; LACKS: st.b32
define float @lane_in_memory(ptr addrspace(1) %p, i32 %x) {
  %v = load <4 x float>, ptr addrspace(1) %p
  %i = and i32 %x, 3
  %r = extractelement <4 x float> %v, i32 %i
  ret float %r
}

; FIRES: order-compares
; HAS: setp.gt.s32
define i32 @length_or_zero(i32 %from, i32 %to) {
  %some = icmp slt i32 %from, %to
  %length = sub i32 %to, %from
  %r = select i1 %some, i32 %length, i32 7
  ret i32 %r
}

; The case whose block comes next is tested last.
; HAS: setp.ne.b32
define i32 @falls_into_case(i32 %x) {
entry:
  %mode = and i32 %x, 7
  switch i32 %mode, label %other [ i32 0, label %zero  i32 4, label %four ]
zero:
  ret i32 10
four:
  ret i32 20
other:
  ret i32 %x
}

; FIRES: odd-vector-in-integers
; HAS: ld.b64
define void @three_floats(ptr %p) {
  %v = load <3 x float>, ptr %p, align 16
  %w = fadd <3 x float> %v, <float 1.0, float 2.0, float 3.0>
  store <3 x float> %w, ptr %p, align 16
  ret void
}

; FIRES: odd-vector-in-integers
define void @eleven_bytes(ptr %p, ptr %q) {
  %v = load <11 x i8>, ptr %p, align 16
  store <11 x i8> %v, ptr %q, align 4
  ret void
}

; FIRES: lowest-byte-by-mask
define i32 @red_and_green(<4 x i8> %pixel) {
  %r = extractelement <4 x i8> %pixel, i32 0
  %g = extractelement <4 x i8> %pixel, i32 1
  %a = zext i8 %r to i32
  %b = zext i8 %g to i32
  %s = add i32 %a, %b
  ret i32 %s
}

; FIRES: store-lowest-byte
define void @two_planes(<4 x i8> %pixel, ptr %p, ptr %q) {
  %r = extractelement <4 x i8> %pixel, i32 0
  %g = extractelement <4 x i8> %pixel, i32 1
  store i8 %r, ptr %p
  store i8 %g, ptr %q
  ret void
}

; FIRES: use-byte-as-word
; LACKS: cvt.u16.u32
define <4 x float> @pixel_as_floats(<4 x i8> %pixel) {
  %r = uitofp <4 x i8> %pixel to <4 x float>
  ret <4 x float> %r
}

; HAS: prmt.b32.f4e
define i32 @word_at_byte(i32 %low, i32 %high, i32 %byte) {
  %bits = shl i32 %byte, 3
  %r = call i32 @llvm.fshr.i32(i32 %high, i32 %low, i32 %bits)
  ret i32 %r
}

@limits = internal addrspace(1) constant { i8, [2 x i32] } { i8 1, [2 x i32] [i32 20, i32 300] }

; HAS: 300
; LACKS: ld.global
define i32 @known_entry() {
  %r = load i32, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @limits, i64 8)
  ret i32 %r
}

; HAS: ld.global.nc
define void @copy_of_constant(ptr %p) {
  call void @llvm.memcpy.p0.p1.i64(ptr align 4 %p, ptr addrspace(1) align 4 @limits, i64 12, i1 false)
  ret void
}

; LACKS: bra
define void @nothing_either_way(i1 %c, ptr %p) {
  br i1 %c, label %left, label %right
left:
  br label %done
right:
  br label %done
done:
  store i32 1, ptr %p
  ret void
}

; FIRES: pair-of-halves
; LACKS: shl.b64
define void @copy_three_floats(ptr %p, ptr %q) {
  %v = load <3 x float>, ptr %p, align 16
  store <3 x float> %v, ptr %q, align 16
  ret void
}

; FIRES: load-as-wanted-type
; HAS: ld.v2.b32
; HAS: st.v2.b32
define void @pair_in_an_integer(ptr %p) {
  %bits = load i64, ptr %p
  %v = bitcast i64 %bits to <2 x float>
  %w = fadd <2 x float> %v, <float 1.0, float 2.0>
  %r = bitcast <2 x float> %w to i64
  store i64 %r, ptr %p
  ret void
}

; HAS: st.b8
define void @clear_in_a_loop(ptr %p) {
  call void @llvm.memset.p0.i64(ptr align 8 %p, i8 0, i64 72, i1 false)
  ret void
}
