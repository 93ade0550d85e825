; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; Bytes and halves of registers.

; FIRES: permute-bytes
define i32 @shift_in_byte(i32 %x, i32 %y) {
  %raised = shl i32 %x, 8
  %byte = and i32 %y, 255
  %r = or i32 %raised, %byte
  ret i32 %r
}

; FIRES: permute-bytes
define i32 @interleave(i32 %x, i32 %y) {
  %even = and i32 %x, 16711935
  %second = and i32 %y, 255
  %b1 = shl i32 %second, 8
  %b3 = and i32 %y, -16777216
  %odd = or i32 %b1, %b3
  %r = or i32 %even, %odd
  ret i32 %r
}

; FIRES: permute-bytes
define i32 @merge_by_and(i32 %x, i32 %y) {
  %a = or i32 %x, 16711935
  %b = or i32 %y, -16711936
  %r = and i32 %a, %b
  ret i32 %r
}

; FIRES gfx1100: sum-is-dot-product
; HAS gfx1100: v_perm_b32
define i32 @crossed_bytes(i32 %x, i32 %y, i32 %sum) {
  %x0 = and i32 %x, 255
  %x3 = lshr i32 %x, 24
  %y0 = and i32 %y, 255
  %y3 = lshr i32 %y, 24
  %p = mul i32 %x0, %y3
  %q = mul i32 %x3, %y0
  %s = add i32 %p, %sum
  %r = add i32 %s, %q
  ret i32 %r
}

; Both readers select the high half, so nothing shifts it down.
; LACKS gfx803: v_lshrrev_b32
define <2 x i16> @magnitudes(<2 x i16> %v) {
  %r = call <2 x i16> @llvm.abs.v2i16(<2 x i16> %v, i1 false)
  ret <2 x i16> %r
}

; HAS gfx803 gfx900: v_cndmask_b32_sdwa
define i32 @choose_high_half(i32 %n, i32 %x, i32 %y) {
  %c = icmp ult i32 %n, 100000
  %high = lshr i32 %x, 16
  %r = select i1 %c, i32 %y, i32 %high
  ret i32 %r
}

; FIRES gfx900 gfx1100: load-into-half
; HAS gfx900: global_load_short_d16_hi
define <2 x i16> @load_high(ptr addrspace(1) %p, i16 %low) {
  %high = load i16, ptr addrspace(1) %p
  %one = insertelement <2 x i16> poison, i16 %low, i32 0
  %r = insertelement <2 x i16> %one, i16 %high, i32 1
  ret <2 x i16> %r
}

; HAS gfx900: ds_read_i8_d16
define <2 x i16> @load_low(ptr addrspace(3) %p, <2 x i16> %v) {
  %byte = load i8, ptr addrspace(3) %p
  %low = sext i8 %byte to i16
  %r = insertelement <2 x i16> %v, i16 %low, i32 0
  ret <2 x i16> %r
}

; HAS gfx900: buffer_load_short_d16_hi
define <2 x half> @load_high_from_stack(half %x, half %low) {
  %slot = alloca half, addrspace(5)
  store volatile half %x, ptr addrspace(5) %slot
  %high = load volatile half, ptr addrspace(5) %slot
  %one = insertelement <2 x half> poison, half %low, i32 0
  %r = insertelement <2 x half> %one, half %high, i32 1
  ret <2 x half> %r
}

; FIRES gfx1100: share-register-between-halves name-high-half
; HAS gfx1100: global_load_d16_hi_b16
define half @subtract_loaded(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %x = load half, ptr addrspace(1) %p
  %y = load half, ptr addrspace(1) %q
  %r = fsub half %x, %y
  ret half %r
}

; HAS gfx1100: v0.h
define float @widen_high(<2 x half> %v) {
  %high = extractelement <2 x half> %v, i32 1
  %size = call half @llvm.fabs.f16(half %high)
  %r = fpext half %size to float
  ret float %r
}

; FIRES: find-first-bit-of-part
define i8 @highest_one(i8 %x) {
  %count = call i8 @llvm.ctlz.i8(i8 %x, i1 false)
  %none = icmp eq i8 %x, 0
  %r = select i1 %none, i8 -1, i8 %count
  ret i8 %r
}

; FIRES: count-leading-zeros-in-word
define i8 @leading_zeros(i8 %x) {
  %r = call i8 @llvm.ctlz.i8(i8 %x, i1 false)
  ret i8 %r
}

; LACKS: store
define void @store_no_lanes(ptr addrspace(1) %p, <2 x i32> %v) {
  %none = shufflevector <2 x i32> %v, <2 x i32> poison, <2 x i32> <i32 2, i32 poison>
  store <2 x i32> %none, ptr addrspace(1) %p
  ret void
}

; FIRES: byte-of-word
define i16 @second_byte(i32 %x) {
  %bytes = bitcast i32 %x to <4 x i8>
  %byte = extractelement <4 x i8> %bytes, i32 1
  %r = sext i8 %byte to i16
  ret i16 %r
}

; FIRES: funnel-in-word
define i24 @funnel_24(i24 %x, i24 %y, i24 %n) {
  %r = call i24 @llvm.fshr.i24(i24 %x, i24 %y, i24 %n)
  ret i24 %r
}

; FIRES: rotate-each-lane
define <2 x i32> @rotate_pair(<2 x i32> %v, <2 x i32> %n) {
  %r = call <2 x i32> @llvm.fshr.v2i32(<2 x i32> %v, <2 x i32> %v, <2 x i32> %n)
  ret <2 x i32> %r
}

; FIRES: extend-sign-in-buffer-load
define amdgpu_kernel void @signed_from_buffer(ptr addrspace(1) %p, ptr addrspace(1) %out) {
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %p, i16 0, i64 64, i32 822243328)
  %byte = call i8 @llvm.amdgcn.raw.ptr.buffer.load.i8(ptr addrspace(8) %buffer, i32 3, i32 0, i32 0)
  %r = sext i8 %byte to i32
  store i32 %r, ptr addrspace(1) %out
  ret void
}
