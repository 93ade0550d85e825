; Each paragraph is a module of its own. docs/testing.md has the form.

; ASK: sm_80 fma
; CAUSE: %p lacks `contract`
; CURE: add `contract` to %p
define double @one_flag(double %a, double %b, double %c) {
  %p = fmul double %a, %b
  %s = fsub contract double %p, %c
  ret double %s
}

; ASK: sm_80 fma.rn.f32
; CAUSE: %p, the fmul on line 6, is in block %entry
; CURE: none
define float @apart(float %a, float %b, i1 %c, ptr %out) {
entry:
  %p = fmul contract float %a, %b
  store float %p, ptr %out
  br i1 %c, label %more, label %done
more:
  %s = fadd contract float %a, %p
  ret float %s
done:
  ret float %b
}

; ASK: sm_80 fma.rn.f32 %second
; CAUSE: neither %q nor %second has `contract`
; CURE: add `contract` to %q and %second
define float @the_selected_value(float %a, float %b, float %c) {
  %p = fmul float %a, %b
  %first = fadd float %p, %c
  %q = fmul float %first, %b
  %second = fadd float %q, %a
  ret float %second
}

; ASK: sm_80 sqrt.approx.f32
; CAUSE: %r lacks `afn`
; CURE: add `afn` to %r
define float @root(float %a) {
  %r = tail call float @llvm.sqrt.f32(float %a)
  ret float %r
}

; ASK: sm_80 add.rn.ftz.f32
; CAUSE: doF32FTZ
; CURE: set `"denormal-fp-math-f32"="preserve-sign,preserve-sign"` on @flushing
define float @flushing(float %a, float %b) #0 {
  %s = fadd float %a, %b
  ret float %s
}
attributes #0 = { nounwind "denormal-fp-math-f32"="ieee,ieee" }

; ASK: sm_50 add.rn.f16x2
; CAUSE: needs sm_53; this is sm_50
; CURE: compile with `--cpu sm_53`
define <2 x half> @halves(<2 x half> %a, <2 x half> %b) {
  %s = fadd <2 x half> %a, %b
  ret <2 x half> %s
}

; ASK: sm_80 mul.wide.s32
; CAUSE: lacks `nsw`
; CURE: add `nsw` to %p
define i64 @widened(i32 %a, i32 %b) {
  %p = mul i32 %a, %b
  %w = sext i32 %p to i64
  ret i64 %w
}

; ASK: sm_80 mad.lo.s32
; CAUSE: %p has two uses
; CURE: none
define i32 @shared_product(i32 %a, i32 %b, ptr %out) {
  %p = mul i32 %a, %b
  store i32 %p, ptr %out
  %s = add i32 %p, %b
  ret i32 %s
}

; ASK: sm_80 st.global.v2
; CAUSE: the store on line 6 is aligned to 8 bytes, and one access of <2 x double> needs 16
; CURE: set `align 16` on the store on line 6
define void @pair(ptr addrspace(1) %p, double %x, double %y) {
  %q = getelementptr inbounds double, ptr addrspace(1) %p, i64 1
  store double %x, ptr addrspace(1) %p
  store double %y, ptr addrspace(1) %q
  ret void
}

; ASK: sm_80 ld.shared.v2
; CAUSE: aligned to 4 bytes
; CURE: set `align 8` on %a
@tile = addrspace(3) global [8 x i32] poison, align 4
define i32 @variable() {
  %a = load i32, ptr addrspace(3) @tile, align 4
  %b = load i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @tile, i32 1), align 4
  %s = add i32 %a, %b
  ret i32 %s
}

; ASK: sm_80 ld.global.v2
; CAUSE: 4 bytes lie between
; CURE: none
define i32 @gap(ptr addrspace(1) %p) {
  %q = getelementptr inbounds i32, ptr addrspace(1) %p, i64 2
  %a = load i32, ptr addrspace(1) %p, align 8
  %b = load i32, ptr addrspace(1) %q, align 8
  %s = add i32 %a, %b
  ret i32 %s
}

; ASK: sm_80 ld.global.v2
; CAUSE: %j lacks `nsw`
; CURE: add `nsw` to %j
define i32 @wrapping_index(ptr addrspace(1) %p, i32 %i) {
  %j = add i32 %i, 1
  %wide.i = sext i32 %i to i64
  %wide.j = sext i32 %j to i64
  %at.i = getelementptr inbounds i32, ptr addrspace(1) %p, i64 %wide.i
  %at.j = getelementptr inbounds i32, ptr addrspace(1) %p, i64 %wide.j
  %a = load i32, ptr addrspace(1) %at.i, align 8
  %b = load i32, ptr addrspace(1) %at.j, align 4
  %s = add i32 %a, %b
  ret i32 %s
}

; ASK: sm_80 ld.global.v2
; CAUSE: volatile
; CURE: take `volatile` from %b
define i32 @volatile(ptr addrspace(1) %p) {
  %q = getelementptr inbounds i32, ptr addrspace(1) %p, i64 1
  %a = load i32, ptr addrspace(1) %p, align 8
  %b = load volatile i32, ptr addrspace(1) %q, align 4
  %s = add i32 %a, %b
  ret i32 %s
}

; ASK: sm_80 ld.global.nc
; CAUSE: it is not `readonly`
; CURE: add `readonly` to %in
define ptx_kernel void @restricted(ptr noalias %out, ptr noalias %in) {
  %x = load float, ptr %in
  store float %x, ptr %out
  ret void
}

; ASK: sm_80 ld.global
; CAUSE: nothing tells which memory %p points into
; CURE: none
define i32 @generic(ptr %p) {
  %x = load i32, ptr %p
  ret i32 %x
}

; ASK: sm_50 atom.global.add.f64
; CAUSE: needs sm_60
; CURE: compile with `--cpu sm_60`
define double @old_atomic(ptr addrspace(1) %p, double %x) {
  %old = atomicrmw fadd ptr addrspace(1) %p, double %x monotonic
  ret double %old
}

; ASK: sm_80 promote-allocas
; CAUSE: the getelementptr on line 6 indexes %table by a variable
; CURE: none
define i32 @indexed(i32 %i) {
  %table = alloca [4 x i32]
  %at = getelementptr i32, ptr %table, i32 %i
  store i32 %i, ptr %table
  %x = load i32, ptr %at
  ret i32 %x
}

; ASK: sm_80 mul.wide.s32 %product
; CAUSE: are extended one with its sign and one with zeros
; CURE: none
define i64 @mixed_signs(i32 %a, i32 %b) {
  %signed = sext i32 %a to i64
  %unsigned = zext i32 %b to i64
  %product = mul i64 %signed, %unsigned
  ret i64 %product
}
