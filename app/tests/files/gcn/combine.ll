; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; GCN's own combines.

; FIRES: convert-byte
; HAS: v_cvt_f32_ubyte2
define float @convert_byte(i32 %x) {
  %s = lshr i32 %x, 16
  %b = and i32 %s, 255
  %r = uitofp i32 %b to float
  ret float %r
}

; FIRES: field-of-whole-word
define i32 @field_of_whole_word(i32 %x) {
  %t = trunc i32 %x to i16
  %s = ashr i16 %t, 8
  %r = sext i16 %s to i32
  ret i32 %r
}

; FIRES: clamp-or-median
; HAS: clamp
define float @clamp_or_median(float %x, float %y) {
  %s = fadd nnan float %x, %y
  %l = call nnan float @llvm.maxnum.f32(float %s, float 0.0)
  %r = call nnan float @llvm.minnum.f32(float %l, float 1.0)
  ret float %r
}

; FIRES: median-is-clamp
; HAS: clamp
define float @median_is_clamp(float %x) {
  %r = call float @llvm.amdgcn.fmed3.f32(float 0.0, float 1.0, float %x)
  ret float %r
}

; FIRES: already-canonical
; LACKS: v_max
define float @already_canonical(float %x, float %y) {
  %p = fmul float %x, %y
  %r = call float @llvm.canonicalize.f32(float %p)
  ret float %r
}

; FIRES: negate-sources
; LACKS: v_xor
define float @negate_sources(float %x, float %y) {
  %p = fmul float %x, %y
  %r = fneg float %p
  ret float %r
}

; FIRES: sign-of-lane
; LACKS: v_xor
define half @sign_of_lane(<2 x half> %v, half %y) {
  %n = fneg <2 x half> %v
  %e = extractelement <2 x half> %n, i32 0
  %r = fmul half %e, %y
  ret half %r
}

; FIRES: sign-outside-select
define float @sign_outside_select(i1 %c, float %x, float %y) {
  %a = call float @llvm.fabs.f32(float %x)
  %b = call float @llvm.fabs.f32(float %y)
  %s = select i1 %c, float %a, float %b
  %r = fmul float %s, %x
  ret float %r
}

; FIRES: reciprocal-square-root
; HAS: v_rsq_f16
define half @reciprocal_square_root(half %x) {
  %s = call contract half @llvm.sqrt.f16(half %x)
  %r = fdiv contract half 1.0, %s
  ret half %r
}

; FIRES: sign-onto-constant
define float @sign_onto_constant(float %x) {
  %r = call float @llvm.copysign.f32(float 0.0, float %x)
  ret float %r
}

; FIRES: condition-as-carry
; HAS: v_addc_co_u32
define i32 @condition_as_carry(i32 %x, i32 %y) {
  %c = icmp ugt i32 %x, %y
  %z = zext i1 %c to i32
  %r = add i32 %x, %z
  ret i32 %r
}

; FIRES: add-into-carry
; HAS: v_addc_co_u32
define i32 @add_into_carry(i32 %x, i32 %y, i32 %w) {
  %c = icmp ugt i32 %x, %y
  %z = zext i1 %c to i32
  %s = add i32 %x, %z
  %r = add i32 %s, %w
  ret i32 %r
}

; FIRES: find-first-bit
; LACKS: v_cndmask
define i32 @find_first_bit(i32 %x) {
  %n = call i32 @llvm.ctlz.i32(i32 %x, i1 true)
  %c = icmp eq i32 %x, 0
  %r = select i1 %c, i32 -1, i32 %n
  ret i32 %r
}

; FIRES: simplify-bit-field
; HAS: v_lshrrev_b32
define i32 @simplify_bit_field(i32 %x) {
  %r = call i32 @llvm.amdgcn.ubfe.i32(i32 %x, i32 24, i32 8)
  ret i32 %r
}

; FIRES: test-for-clear-bit
define i32 @test_for_clear_bit(i32 %x, i32 %y) {
  %t = trunc i32 %x to i1
  %n = xor i1 %t, true
  %r = zext i1 %n to i32
  ret i32 %r
}

; FIRES: load-as-words store-as-words
define void @load_as_words(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %v = load <8 x i8>, ptr addrspace(1) %p
  %r = shufflevector <8 x i8> %v, <8 x i8> poison, <8 x i32> <i32 1, i32 0, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  store <8 x i8> %r, ptr addrspace(1) %q
  ret void
}

; FIRES: widen-to-scalar-load
; HAS: s_sext_i32_i16
define amdgpu_kernel void @widen_to_scalar_load(ptr addrspace(4) %p, ptr addrspace(1) %q) {
  %v = load i16, ptr addrspace(4) %p, align 4
  %w = sext i16 %v to i32
  store i32 %w, ptr addrspace(1) %q
  ret void
}

; FIRES: load-padded
; HAS: global_load_dwordx2
define <3 x i16> @load_padded(ptr addrspace(1) %p) {
  %r = load <3 x i16>, ptr addrspace(1) %p, align 8
  ret <3 x i16> %r
}

; FIRES: extend-32-bit-address
; HAS: s_load_dword
define i32 @extend_32_bit_address(ptr addrspace(6) inreg %p) {
  %r = load i32, ptr addrspace(6) %p
  ret i32 %r
}

; FIRES: multiply-24-bits ignore-top-byte
; HAS: v_mul_u32_u24
; LACKS: v_and
define i32 @multiply_24_bits(i32 %x, i32 %y) {
  %a = and i32 %x, 16777215
  %b = and i32 %y, 16777215
  %r = mul i32 %a, %b
  ret i32 %r
}

; FIRES: high-product-24-bits
; HAS: v_mul_hi_u32_u24
define i32 @high_product_24_bits(i32 %x, i32 %y) {
  %a = and i32 %x, 16777215
  %b = lshr i32 %y, 8
  %c = zext i32 %a to i64
  %d = zext i32 %b to i64
  %p = mul i64 %c, %d
  %h = lshr i64 %p, 32
  %r = trunc i64 %h to i32
  ret i32 %r
}

; FIRES: multiply-add-64
; HAS: v_mad_i64_i32
define i64 @multiply_add_64(i32 %x, i32 %y, i64 %z) {
  %a = sext i32 %x to i64
  %b = sext i32 %y to i64
  %p = mul i64 %a, %b
  %r = add i64 %p, %z
  ret i64 %r
}

; FIRES: widen-uniform-i16
; HAS: s_mul_i32
define i16 @widen_uniform_i16(i16 inreg %x, i16 inreg %y) {
  %r = mul i16 %x, %y
  ret i16 %r
}

; FIRES: group-uniform-operands
; HAS: s_xor_b32
define i32 @group_uniform_operands(i32 %x, i32 inreg %a, i32 inreg %b) {
  %s = xor i32 %x, %a
  %r = xor i32 %s, %b
  ret i32 %r
}

; FIRES: merge-by-xor
define i32 @merge_by_xor(i32 inreg %x, i32 inreg %y, i32 inreg %m) {
  %n = xor i32 %m, -1
  %a = and i32 %x, %m
  %b = and i32 %y, %n
  %r = or i32 %a, %b
  ret i32 %r
}

; FIRES: read-uniform-lane
; LACKS: v_readfirstlane
define i32 @read_uniform_lane(i32 inreg %x) {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  ret i32 %r
}

; FIRES: shift-before-extending
; LACKS: v_lshlrev_b64
define i64 @shift_before_extending(i32 %x) {
  %m = and i32 %x, 4095
  %w = zext i32 %m to i64
  %r = shl i64 %w, 3
  ret i64 %r
}

; FIRES: shift-one-half
; LACKS: v_ashrrev_i64
define i64 @shift_one_half(i64 %x) {
  %r = ashr i64 %x, 40
  ret i64 %r
}

; FIRES: shift-low-half
; LACKS: v_lshrrev_b64
define i16 @shift_low_half(i64 %x, i64 %n) {
  %m = and i64 %n, 15
  %s = lshr i64 %x, %m
  %r = trunc i64 %s to i16
  ret i16 %r
}

; FIRES: logic-on-each-half
define i64 @logic_on_each_half(i64 %x) {
  %r = or i64 %x, 4294967296
  ret i64 %r
}

; FIRES: saturating-difference
; HAS: clamp
define i32 @saturating_difference(i32 %x, i32 %y) {
  %m = call i32 @llvm.umax.i32(i32 %x, i32 %y)
  %r = sub i32 %m, %y
  ret i32 %r
}
