; RUN: llc -mtriple=r600 -mcpu=cypress
; RUN: llc -mtriple=r600 -mcpu=cayman
; R600's combines and lowerings.

@tile = internal addrspace(3) global [16 x i32] poison, align 4

; FIRES: move-as-words
define amdgpu_kernel void @move_as_words(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %v = load <4 x i8>, ptr addrspace(1) %p
  store <4 x i8> %v, ptr addrspace(1) %q
  ret void
}

; FIRES: store-words-first
define amdgpu_kernel void @store_words_first(ptr addrspace(1) %p, i16 %x) {
  %v = insertelement <3 x i16> zeroinitializer, i16 %x, i32 1
  store <3 x i16> %v, ptr addrspace(1) %p
  ret void
}

; FIRES: carry-separately carry-is-a-number
; HAS: ADDC_UINT
define amdgpu_kernel void @carry_separately(ptr addrspace(1) %p, i64 %x, i64 %y) {
  %s = add i64 %x, %y
  store i64 %s, ptr addrspace(1) %p
  ret void
}

; FIRES: multiply-24-bits ignore-top-byte
; HAS: MULHI_UINT24
define amdgpu_kernel void @multiply_24_bits(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %a = and i32 %x, 16777215
  %b = and i32 %y, 16777215
  %c = zext i32 %a to i64
  %d = zext i32 %b to i64
  %m = mul i64 %c, %d
  store i64 %m, ptr addrspace(1) %p
  ret void
}

; FIRES: divide-magnitudes divide-by-estimate
define amdgpu_kernel void @divide_magnitudes(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %q = srem i32 %x, %y
  store i32 %q, ptr addrspace(1) %p
  ret void
}

; FIRES: angle-in-turns
define amdgpu_kernel void @angle_in_turns(ptr addrspace(1) %p, float %x) {
  %s = call afn float @llvm.cos.f32(float %x)
  store float %s, ptr addrspace(1) %p
  ret void
}

; FIRES: scale-tiny-power
define amdgpu_kernel void @scale_tiny_power(ptr addrspace(1) %p, float %x) {
  %s = call float @llvm.exp2.f32(float %x)
  store float %s, ptr addrspace(1) %p
  ret void
}

; FIRES: logarithm-by-base-two
define amdgpu_kernel void @logarithm_by_base_two(ptr addrspace(1) %p, float %x) {
  %s = call afn float @llvm.log10.f32(float %x)
  store float %s, ptr addrspace(1) %p
  ret void
}

; FIRES: power-by-base-two
define amdgpu_kernel void @power_by_base_two(ptr addrspace(1) %p, float %x) {
  %s = call afn float @llvm.exp.f32(float %x)
  store float %s, ptr addrspace(1) %p
  ret void
}

; FIRES: shift-by-funnel
define amdgpu_kernel void @shift_by_funnel(ptr addrspace(1) %p, i64 %x, i64 %n) {
  %m = and i64 %n, 63
  %s = ashr i64 %x, %m
  store i64 %s, ptr addrspace(1) %p
  ret void
}

; FIRES: access-lane-by-lane place-local-variable
define amdgpu_kernel void @access_lane_by_lane(ptr addrspace(1) %p, <2 x i32> %v) {
  store volatile <2 x i32> %v, ptr addrspace(3) @tile, align 4
  %w = load volatile <2 x i32>, ptr addrspace(3) @tile, align 4
  store <2 x i32> %w, ptr addrspace(1) %p
  ret void
}

; FIRES: store-under-mask
; HAS: MSKOR
define amdgpu_kernel void @store_under_mask(ptr addrspace(1) %p, i8 %x) {
  store i8 %x, ptr addrspace(1) %p
  ret void
}

; FIRES: load-from-register place-private-object
define amdgpu_kernel void @load_from_register(ptr addrspace(1) %p, i32 %x, i32 %n) {
  %a = alloca [2 x i32], addrspace(5)
  %i = and i32 %n, 1
  %at = getelementptr i32, ptr addrspace(5) %a, i32 %i
  store volatile i32 %x, ptr addrspace(5) %at
  %v = load volatile i32, ptr addrspace(5) %at
  store i32 %v, ptr addrspace(1) %p
  ret void
}

; FIRES: read-index-register store-at-word-index
define amdgpu_kernel void @read_index_register(ptr addrspace(1) %p) {
  %i = call i32 @llvm.r600.read.tidig.x()
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %i
  store i32 %i, ptr addrspace(1) %at
  ret void
}

; FIRES: choose-lane-by-selects
define amdgpu_kernel void @choose_lane_by_selects(ptr addrspace(1) %p, <4 x i32> %v, i32 %n) {
  %i = and i32 %n, 3
  %e = extractelement <4 x i32> %v, i32 %i
  store i32 %e, ptr addrspace(1) %p
  ret void
}

; FIRES: scale-tiny-logarithm
define amdgpu_kernel void @scale_tiny_logarithm(ptr addrspace(1) %p, float %x) {
  %s = call float @llvm.log2.f32(float %x)
  store float %s, ptr addrspace(1) %p
  ret void
}

; FIRES: no-carry-from-zero
define amdgpu_kernel void @no_carry_from_zero(ptr addrspace(1) %p, i32 %x) {
  %base = ptrtoint ptr addrspace(3) @tile to i32
  %pair = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %x, i32 %base)
  %c = extractvalue { i32, i1 } %pair, 1
  %w = zext i1 %c to i32
  store i32 %w, ptr addrspace(1) %p
  ret void
}

; FIRES: wide-extreme
define amdgpu_kernel void @wide_extreme(ptr addrspace(1) %p, i64 %x, i64 %y) {
  %first = icmp uge i64 %x, %y
  %r = select i1 %first, i64 %x, i64 %y
  store i64 %r, ptr addrspace(1) %p
  ret void
}

; FIRES: spread-carry
define amdgpu_kernel void @spread_carry(ptr addrspace(1) %p) {
  %x = load i64, ptr addrspace(1) %p
  %r = srem i64 %x, 8
  store i64 %r, ptr addrspace(1) %p
  ret void
}

; FIRES: half-is-clean
define amdgpu_kernel void @half_is_clean(ptr addrspace(1) %p, float %x) {
  %r = fptrunc float %x to half
  store half %r, ptr addrspace(1) %p
  ret void
}

; FIRES: count-gives-minus-one
define amdgpu_kernel void @count_gives_minus_one(ptr addrspace(1) %p, i8 %x) {
  %count = call i8 @llvm.cttz.i8(i8 %x, i1 true)
  %none = icmp eq i8 %x, 0
  %r = select i1 %none, i8 -1, i8 %count
  store i8 %r, ptr addrspace(1) %p
  ret void
}

; FIRES: divide-as-floats
define amdgpu_kernel void @divide_as_floats(ptr addrspace(1) %p, i22 %x, i22 %y) {
  %quotient = udiv i22 %x, %y
  %rest = srem i22 %x, %y
  %both = xor i22 %quotient, %rest
  %r = zext i22 %both to i32
  store i32 %r, ptr addrspace(1) %p
  ret void
}

; LACKS: AND_INT
define amdgpu_kernel void @positive_part(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %byte = load i8, ptr addrspace(1) %in
  %x = sext i8 %byte to i32
  %m = call i32 @llvm.smax.i32(i32 %x, i32 0)
  %r = and i32 %m, 127
  store i32 %r, ptr addrspace(1) %out
  ret void
}
