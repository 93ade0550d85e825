; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; Long products, and what stands in for a product.

; FIRES: long-multiplication shift-for-each-half
define i64 @tenth(i64 %x) {
  %r = udiv i64 %x, 10
  ret i64 %r
}

; FIRES: long-multiplication
define i64 @signed_seventh(i64 %x) {
  %r = sdiv i64 %x, -7
  ret i64 %r
}

; FIRES: long-multiplication
define i128 @wide_product(i128 %x, i128 %y) {
  %r = mul i128 %x, %y
  ret i128 %r
}

; FIRES: overflow-of-shift
define { i64, i1 } @checked_size(i64 %count) {
  %r = call { i64, i1 } @llvm.smul.with.overflow.i64(i64 %count, i64 8)
  ret { i64, i1 } %r
}

; HAS gfx900 gfx1100: v_lshl_add_u32
define i32 @times_17(i32 %x) {
  %r = mul i32 %x, 17
  ret i32 %r
}

; A pattern as it is written wins a tie with another's commuted form.
; HAS gfx900 gfx1100: v_add3_u32
define i32 @sum_then_shifted(i32 %x, i32 %y, i32 %z) {
  %sum = add i32 %x, %y
  %shifted = shl i32 %z, 9
  %r = add i32 %sum, %shifted
  ret i32 %r
}

; FIRES: round-trip-is-truncation
define float @whole_part(float %x) {
  %n = fptoui float %x to i32
  %r = uitofp i32 %n to float
  ret float %r
}

; FIRES: undefined-argument
define float @fraction_of_nothing(float %x, i1 %c) {
  %f = call float @llvm.amdgcn.fract.f32(float poison)
  %r = select i1 %c, float %x, float %f
  ret float %r
}

; FIRES: share-reciprocal
define <2 x float> @normalize(float %x, float %y, float %length) {
  %a = fdiv arcp float %x, %length
  %b = fdiv arcp float %y, %length
  %one = insertelement <2 x float> poison, float %a, i32 0
  %r = insertelement <2 x float> %one, float %b, i32 1
  ret <2 x float> %r
}

; FIRES gfx900 gfx1100: distribute-over-one
define float @fade(float %t, float %x) {
  %rest = fsub fast float 1.0, %t
  %r = fmul fast float %rest, %x
  ret float %r
}

; FIRES gfx900 gfx1100: add-into-fused-chain
; LACKS gfx900 gfx1100: v_add_f32
define float @dot_plus(float %a, float %b, float %c, float %d, float %e) {
  %p = fmul fast float %a, %b
  %q = fmul fast float %c, %d
  %dot = fadd fast float %p, %q
  %r = fadd fast float %dot, %e
  ret float %r
}

; LACKS: v_fma
define float @fenced(float %a, float %b, float %c) {
  %p = fmul fast float %a, %b
  %kept = call float @llvm.arithmetic.fence.f32(float %p)
  %r = fadd fast float %kept, %c
  ret float %r
}

; FIRES: fold-high-half-back
define i64 @reduce_modulo(i64 %x) {
  %high = lshr i64 %x, 32
  %multiple = mul i64 %high, -4294967291
  %r = add i64 %multiple, %x
  ret i64 %r
}

; FIRES gfx900 gfx1100: doubling-is-product
define float @three_less_twice(float %x) {
  %twice = fadd contract float %x, %x
  %r = fsub contract float 3.0, %twice
  ret float %r
}

; FIRES: full-product-by-words
define i64 @checked_product(i64 %x, i64 %y) {
  %both = call { i64, i1 } @llvm.umul.with.overflow.i64(i64 %x, i64 %y)
  %product = extractvalue { i64, i1 } %both, 0
  %wrapped = extractvalue { i64, i1 } %both, 1
  %r = select i1 %wrapped, i64 -1, i64 %product
  ret i64 %r
}

; HAS: v_mad_i64_i32
define { i64, i1 } @checked_signed_product(i64 %x, i64 %y) {
  %r = call { i64, i1 } @llvm.smul.with.overflow.i64(i64 %x, i64 %y)
  ret { i64, i1 } %r
}

; FIRES: high-product
define { i16, i1 } @checked_short_product(i16 %x, i16 %y) {
  %r = call { i16, i1 } @llvm.smul.with.overflow.i16(i16 %x, i16 %y)
  ret { i16, i1 } %r
}

; FIRES: divide-in-words
define i8 @byte_quotient(i8 %x, i8 %y) {
  %r = sdiv i8 %x, %y
  ret i8 %r
}

; FIRES: distance-by-one-compare
define i64 @distance(i64 %x, i64 %y) {
  %larger = call i64 @llvm.umax.i64(i64 %x, i64 %y)
  %smaller = call i64 @llvm.umin.i64(i64 %y, i64 %x)
  %r = sub i64 %larger, %smaller
  ret i64 %r
}

; FIRES: drop-idle-logic
define i64 @shift_in_three_bits(i64 %x, i64 %y) {
  %r = call i64 @llvm.fshl.i64(i64 %x, i64 %y, i64 3)
  ret i64 %r
}

; FIRES: extend-field-once
define amdgpu_kernel void @uniform_byte_shift(ptr addrspace(1) %out, i8 %x, i8 %count) {
  %r = ashr i8 %x, %count
  store i8 %r, ptr addrspace(1) %out
  ret void
}

; The divisor is shifted so that quotients of every length come up.
; FIRES: divide-by-newton-raphson
define i64 @long_udiv(i64 %x, i64 %y, i64 %count) {
  %amount = and i64 %count, 63
  %shifted = lshr i64 %y, %amount
  %r = udiv i64 %x, %shifted
  ret i64 %r
}

; FIRES: divide-by-newton-raphson
define i64 @long_urem(i64 %x, i64 %y, i64 %count) {
  %amount = and i64 %count, 63
  %shifted = lshr i64 %y, %amount
  %r = urem i64 %x, %shifted
  ret i64 %r
}

; FIRES: divide-by-newton-raphson
define i64 @long_sdiv(i64 %x, i64 %y, i64 %count) {
  %amount = and i64 %count, 63
  %shifted = ashr i64 %y, %amount
  %r = sdiv i64 %x, %shifted
  ret i64 %r
}

; FIRES: divide-by-newton-raphson
define i64 @long_srem(i64 %x, i64 %y, i64 %count) {
  %amount = and i64 %count, 63
  %shifted = ashr i64 %y, %amount
  %r = srem i64 %x, %shifted
  ret i64 %r
}
