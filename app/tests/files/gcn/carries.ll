; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a

; FIRES: compare-is-carry chain-carries
; HAS: v_addc_co_u32
; LACKS: v_cmp_lt_u32
define <3 x i32> @three_words(i32 %a, i32 %b, i16 %c, i32 %d, i32 %e) {
  %low = add i32 %a, %b
  %wrapped = icmp ult i32 %low, %a
  %carry = zext i1 %wrapped to i32
  %small = zext i16 %c to i32
  %raised = add i32 %small, %carry
  %middle = add i32 %raised, %d
  %again = icmp ult i32 %middle, %raised
  %second = zext i1 %again to i32
  %high = add i32 %e, %second
  %one = insertelement <3 x i32> poison, i32 %low, i32 0
  %two = insertelement <3 x i32> %one, i32 %middle, i32 1
  %all = insertelement <3 x i32> %two, i32 %high, i32 2
  ret <3 x i32> %all
}

; FIRES: add-to-high-half
; LACKS: v_addc_co_u32
define i64 @next_four_gigabytes(i64 %x) {
  %sum = add i64 %x, 4294967296
  ret i64 %sum
}

; FIRES: only-high-product
; LACKS: v_mad_u64_u32
define <2 x i32> @high_products(<2 x i32> %x) {
  %wide = zext <2 x i32> %x to <2 x i64>
  %product = mul <2 x i64> %wide, splat (i64 1000000007)
  %high = lshr <2 x i64> %product, splat (i64 32)
  %narrow = trunc <2 x i64> %high to <2 x i32>
  ret <2 x i32> %narrow
}

; FIRES: multiply-out-increment
; HAS: v_mad_u64_u32
define i32 @next_row(i32 %row, i32 %width) {
  %next = add i32 %row, 1
  %start = mul i32 %next, %width
  ret i32 %start
}

; FIRES: compute-one-lane
; LACKS: v_pk_add_f32
define float @first_of_sum(<2 x float> %x, <2 x float> %y) {
  %sum = fadd <2 x float> %x, %y
  %first = extractelement <2 x float> %sum, i32 0
  ret float %first
}

; HAS: v_pk_mov_b32
define double @second_double(double %x, double %y, ptr addrspace(1) %p, i32 %n) {
entry:
  %none = icmp eq i32 %n, 0
  br i1 %none, label %done, label %read
read:
  %v = load double, ptr addrspace(1) %p
  br label %done
done:
  %r = phi double [ 0.0, %entry ], [ %v, %read ]
  ret double %r
}

; FIRES: mask-each-amount
; LACKS: v_and_b32
define <2 x i32> @masked_amounts(<2 x i32> %x, <2 x i32> %n) {
  %amount = and <2 x i32> %n, splat (i32 31)
  %shifted = shl <2 x i32> %x, %amount
  ret <2 x i32> %shifted
}

; HAS: v_bfi_b32
define <2 x float> @two_signs(<2 x float> %x, <2 x float> %y) {
  %signed = call <2 x float> @llvm.copysign.v2f32(<2 x float> %x, <2 x float> %y)
  ret <2 x float> %signed
}

; FIRES: interleave-halves
; HAS: v_perm_b32
; LACKS: v_lshl_or_b32
define <2 x i32> @joined_halves(<2 x i16> %high, <2 x i16> %low) {
  %upper = zext <2 x i16> %high to <2 x i32>
  %lower = zext <2 x i16> %low to <2 x i32>
  %raised = shl <2 x i32> %upper, splat (i32 16)
  %words = or <2 x i32> %raised, %lower
  ret <2 x i32> %words
}

; FIRES: leading-zeros-by-population round-before-copysign
; HAS: v_pk_mul_lo_u16
define <2 x i16> @packed_zeros(<2 x i16> %x, float %y, half %sign, ptr addrspace(1) %out) {
  %wide = fpext half %sign to float
  %signed = call float @llvm.copysign.f32(float %y, float %wide)
  %narrow = fptrunc float %signed to half
  store half %narrow, ptr addrspace(1) %out
  %zeros = call <2 x i16> @llvm.ctlz.v2i16(<2 x i16> %x, i1 false)
  ret <2 x i16> %zeros
}

; HAS: v_pk_fma_f32
; LACKS: v_pk_mov_b32
define <2 x float> @two_constant_pairs(<2 x float> %x) {
  %r = call <2 x float> @llvm.fma.v2f32(<2 x float> %x, <2 x float> splat (float 3.0), <2 x float> splat (float 0.5))
  ret <2 x float> %r
}
