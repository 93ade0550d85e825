; RUN: llc -mtriple=nvptx64 -mcpu=sm_80 -mattr=+ptx73
; NVPTX's lowerings and selection rules.

; FIRES: bfloat-by-fma
; HAS: fma.rn.bf16
define bfloat @bfloat_by_fma(bfloat %x, bfloat %y) {
  %r = fmul bfloat %x, %y
  ret bfloat %r
}

; FIRES: copysign-across-types
define double @copysign_across_types(double %x, float %y) {
  %w = fpext float %y to double
  %r = call double @llvm.copysign.f64(double %x, double %w)
  ret double %r
}

; FIRES: atomic-subtraction
; HAS: neg.s32
define i32 @atomic_subtraction(ptr addrspace(1) %p, i32 %x) {
  %r = atomicrmw sub ptr addrspace(1) %p, i32 %x monotonic
  ret i32 %r
}

; FIRES: drop-fence-for-one-thread
; LACKS: fence.
define void @drop_fence_for_one_thread() {
  fence syncscope("singlethread") acq_rel
  ret void
}

; FIRES: cast-through-generic
define ptr addrspace(1) @cast_through_generic(ptr addrspace(3) %p) {
  %r = addrspacecast ptr addrspace(3) %p to ptr addrspace(1)
  ret ptr addrspace(1) %r
}

; FIRES: stack-is-local
; HAS: alloca.u64
define i32 @stack_is_local(i32 %n, i32 %x) {
  %m = and i32 %n, 7
  %count = add i32 %m, 1
  %a = alloca i32, i32 %count
  store volatile i32 %x, ptr %a
  %r = load volatile i32, ptr %a
  ret i32 %r
}

; FIRES: extract-byte
; HAS: prmt
define i8 @extract_byte(<4 x i8> %v, i32 %n) {
  %i = and i32 %n, 3
  %r = extractelement <4 x i8> %v, i32 %i
  ret i8 %r
}

; FIRES: insert-byte
; HAS: bfi.b32
define <4 x i8> @insert_byte(<4 x i8> %v, i8 %x) {
  %r = insertelement <4 x i8> %v, i8 %x, i32 2
  ret <4 x i8> %r
}

; FIRES: shuffle-bytes
; HAS: 0x5207
define <4 x i8> @shuffle_bytes(<4 x i8> %v, <4 x i8> %w) {
  %r = shufflevector <4 x i8> %v, <4 x i8> %w, <4 x i32> <i32 7, i32 0, i32 2, i32 5>
  ret <4 x i8> %r
}

; FIRES: extract-either-lane
define half @extract_either_lane(<2 x half> %v, i32 %n) {
  %i = and i32 %n, 1
  %r = extractelement <2 x half> %v, i32 %i
  ret half %r
}

; FIRES: insert-by-rebuilding
define <2 x half> @insert_by_rebuilding(<2 x half> %v, half %x) {
  %r = insertelement <2 x half> %v, half %x, i32 0
  ret <2 x half> %r
}

; FIRES: split-register
define half @split_register(<2 x half> %v) {
  %s = fmul <2 x half> %v, %v
  %a = extractelement <2 x half> %s, i32 0
  %b = extractelement <2 x half> %s, i32 1
  %r = fsub half %a, %b
  ret half %r
}

; FIRES: select-undef
define i32 @select_undef(i1 %c, i32 %x) {
  br i1 %c, label %then, label %join
then:
  store volatile i32 undef, ptr addrspace(3) null
  br label %join
join:
  ret i32 %x
}
