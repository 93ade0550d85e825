; Each paragraph is a module of its own. docs/testing.md has the form.

; ASK: gfx1030 v_fmac_f32_e32
; CAUSE: %s lacks `contract`
; CURE: add `contract` to %s
define float @with_suffix(float %c, float %a, float %b) {
  %p = fmul contract float %a, %b
  %s = fadd float %c, %p
  ret float %s
}

; ASK: gfx1100 fma
; CAUSE: neither %p nor %s has `contract`
; CURE: add `contract` to %p and %s
define double @plain_word(double %a, double %b, double %c) {
  %p = fmul double %a, %b
  %s = fadd double %p, %c
  ret double %s
}

; ASK: gfx900 v_mac_f32
; CAUSE: denormals
; CURE: set `"denormal-fp-math-f32"="preserve-sign,preserve-sign"` on @keeps_denormals
define float @keeps_denormals(float %c, float %a, float %b) {
  %p = fmul float %a, %b
  %s = fadd float %p, %c
  ret float %s
}

; ASK: gfx900 v_rsq_f16
; CAUSE: `contract`
; CURE: add `contract` to %root and %r
define half @inverse_root(half %x) {
  %root = call half @llvm.sqrt.f16(half %x)
  %r = fdiv half 1.0, %root
  ret half %r
}

; ASK: gfx900 v_mul_u32_u24
; CAUSE: nothing bounds %b
; CURE: add `!range !{i32 0, i32 16777216}` to %b
define i32 @short_factors(i32 %x, ptr addrspace(1) %p) {
  %a = and i32 %x, 255
  %b = load i32, ptr addrspace(1) %p
  %r = mul i32 %a, %b
  ret i32 %r
}

; ASK: gfx900 s_mul_i32
; CAUSE: it depends on %id
; CURE: none
define amdgpu_kernel void @divergent(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %i = xor i32 %id, %n
  %r = mul i32 %i, %n
  store i32 %r, ptr addrspace(1) %out
  ret void
}

; ASK: gfx900 s_xor_b32
; CAUSE: each lane passes its own argument
; CURE: add `inreg` to %a and %b
define i32 @arguments(i32 %a, i32 %b, i32 %c) {
  %r = xor i32 %a, %b
  %s = mul i32 %r, %c
  ret i32 %s
}

; ASK: gfx90a s_load_dword %x
; CAUSE: the store on line 5 may write what the load on line 6 reads
; CURE: add `noalias` to %out
define amdgpu_kernel void @clobbered(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  store i32 0, ptr addrspace(1) %out
  %x = load i32, ptr addrspace(1) %in
  %next = getelementptr i32, ptr addrspace(1) %out, i64 9
  store i32 %x, ptr addrspace(1) %next
  ret void
}

; ASK: gfx1100 s_load_b256
; CAUSE: the store on line 5 may write what the load on line 6 reads
; CURE: add `noalias` to %out
define amdgpu_kernel void @clobbered_and_split(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  store i32 0, ptr addrspace(1) %out
  %x = load <4 x i64>, ptr addrspace(1) %in
  %next = getelementptr i32, ptr addrspace(1) %out, i64 16
  store <4 x i64> %x, ptr addrspace(1) %next
  ret void
}

; ASK: gfx1100 global_store_b64
; CAUSE: the load on line 7 may read what the store on line 6 writes
; CURE: add `noalias` to %out
define void @stores(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %x) {
  %next = getelementptr inbounds i32, ptr addrspace(1) %out, i64 1
  store i32 %x, ptr addrspace(1) %out, align 8
  %y = load i32, ptr addrspace(1) %in
  store i32 %y, ptr addrspace(1) %next
  ret void
}

; ASK: gfx900 ds_read_b128
; CAUSE: aligned to 8 bytes
; CURE: set `align 16` on %x
define <4 x i32> @lds(ptr addrspace(3) %p) {
  %x = load <4 x i32>, ptr addrspace(3) %p, align 8
  ret <4 x i32> %x
}

; ASK: gfx900 global_load_dword
; CAUSE: nothing tells which memory %p points into
; CURE: none
define i32 @flat(ptr %p) {
  %x = load i32, ptr %p
  ret i32 %x
}

; ASK: gfx1100 global_atomic_add_f32
; CAUSE: `!amdgpu.no.fine.grained.memory`
; CURE: add `!amdgpu.no.fine.grained.memory` to %old
define float @float_atomic(ptr addrspace(1) %p, float %x) {
  %old = atomicrmw fadd ptr addrspace(1) %p, float %x syncscope("workgroup") monotonic, align 4
  ret float %old
}

; ASK: gfx803 v_add3_u32
; CAUSE: needs gfx900; this is gfx803
; CURE: compile with `--triple amdgcn-amd-amdhsa --cpu gfx900`
define i32 @three(i32 %a, i32 %b, i32 %c) {
  %ab = add i32 %a, %b
  %s = add i32 %ab, %c
  ret i32 %s
}

; ASK: redwood MULADD_IEEE
; CAUSE: %p has 2 uses
; CURE: none
define amdgpu_kernel void @shared(ptr addrspace(1) %out, float %a, float %b) {
  %p = fmul float %a, %b
  %s = fadd float %p, %a
  %t = fmul float %s, %p
  store float %t, ptr addrspace(1) %out
  ret void
}

; ASK: gfx900 s_load_dword
; CAUSE: the address of %x differs between lanes: it depends on %id
; CURE: none
define amdgpu_kernel void @beside_a_parameter(ptr addrspace(1) %p, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr inbounds i32, ptr addrspace(1) %p, i32 %id
  %x = load i32, ptr addrspace(1) %at
  %y = add i32 %x, %n
  store i32 %y, ptr addrspace(1) %at
  ret void
}

; ASK: gfx900 ds_read2_b32
; CAUSE: do not fit one instruction
; CURE: none
define i32 @far_apart(ptr addrspace(3) %p) {
  %q = getelementptr inbounds i32, ptr addrspace(3) %p, i32 300
  %a = load i32, ptr addrspace(3) %p
  %b = load i32, ptr addrspace(3) %q
  %s = add i32 %a, %b
  ret i32 %s
}

; ASK: gfx1100 global_load_b64
; CAUSE: %j lacks `disjoint`
; CURE: add `disjoint` to %j
define i32 @index_by_or(ptr addrspace(1) %p, i32 %i) {
  %j = or i32 %i, 1
  %at.i = getelementptr inbounds i32, ptr addrspace(1) %p, i32 %i
  %at.j = getelementptr inbounds i32, ptr addrspace(1) %p, i32 %j
  %a = load i32, ptr addrspace(1) %at.i
  %b = load i32, ptr addrspace(1) %at.j
  %s = add i32 %a, %b
  ret i32 %s
}

; ASK: gfx900 v_max_f32
; CAUSE: %larger lacks `nnan` and `nsz`
; CURE: add `nsz` and `nnan` to %larger
define float @two_promises(float %a, float %b) {
  %is_above = fcmp ogt float %a, %b
  %larger = select i1 %is_above, float %a, float %b
  ret float %larger
}

; ASK: gfx90a s_add_i32 %sum
; CAUSE: is the same in all lanes, but comes from the vector unit
; CURE: compile with `--triple amdgcn-amd-amdhsa --cpu gfx1150`
define amdgpu_kernel void @uniform_in_a_vgpr(ptr addrspace(1) %out, float %x, i32 %n) {
  %whole = fptosi float %x to i32
  %sum = add i32 %whole, %n
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
