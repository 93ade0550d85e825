; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; Joined conditions, and conditions as numbers.

; FIRES: join-select-conditions
define i32 @both_hold(i32 %a, i32 %b, i32 %x, i32 %y) {
  %c = icmp ult i32 %a, 1000
  %d = icmp sgt i32 %b, %a
  %inner = select i1 %d, i32 %x, i32 %y
  %r = select i1 %c, i32 %inner, i32 %y
  ret i32 %r
}

; FIRES: join-select-conditions
define i32 @either_holds(i32 %a, i32 %b, i32 %x, i32 %y) {
  %c = icmp ult i32 %a, 1000
  %d = icmp sgt i32 %b, %a
  %inner = select i1 %d, i32 %x, i32 %y
  %r = select i1 %c, i32 %x, i32 %inner
  ret i32 %r
}

; FIRES: join-class-tests
; LACKS: v_cmp_o_f32
define i1 @is_finite(float %x) {
  %number = fcmp ord float %x, 0.0
  %size = call float @llvm.fabs.f32(float %x)
  %bounded = fcmp une float %size, 0x7FF0000000000000
  %r = and i1 %number, %bounded
  ret i1 %r
}

; FIRES: class-test-decided
define i1 @is_anything(float %x) {
  %r = call i1 @llvm.is.fpclass.f32(float %x, i32 1023)
  ret i1 %r
}

; FIRES: compare-float-extreme
; HAS: v_min_f32
define i1 @one_is_below(float %x, float %y, float %bound) {
  %c = fcmp olt float %x, %bound
  %d = fcmp olt float %y, %bound
  %r = or i1 %c, %d
  ret i1 %r
}

; A NaN makes the answer false, but a maximum would pass over it.
; LACKS: v_max_f32
define i1 @both_are_below(float %x, float %y, float %bound) {
  %c = fcmp olt float %x, %bound
  %d = fcmp olt float %y, %bound
  %r = and i1 %c, %d
  ret i1 %r
}

; FIRES: low-bit-is-condition
define i32 @if_odd(i32 %n, i32 %x, i32 %y) {
  %bit = and i32 %n, 1
  %odd = icmp ne i32 %bit, 0
  %r = select i1 %odd, i32 %x, i32 %y
  ret i32 %r
}

; FIRES: flip-sign-in-select
; LACKS: v_xor
define i32 @flip_chosen(i32 %n, i32 %x, i32 %y) {
  %c = icmp slt i32 %n, 7
  %chosen = select i1 %c, i32 %x, i32 %y
  %r = xor i32 %chosen, -2147483648
  ret i32 %r
}

; FIRES: flag-to-half-through-f32
define half @flag_as_half(i1 %c) {
  %r = sitofp i1 %c to half
  ret half %r
}

; FIRES: load-flag-as-word
define i32 @by_stored_flag(ptr addrspace(1) %p, i32 %x, i32 %y) {
  store i1 true, ptr addrspace(1) %p
  %c = load volatile i1, ptr addrspace(1) %p
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

; Both halves of the select read one test of the mask.
define amdgpu_kernel void @smaller_long(ptr addrspace(1) %out, i64 %x, i64 %y) {
  %c = icmp ult i64 %x, %y
  %r = select i1 %c, i64 %x, i64 %y
  store i64 %r, ptr addrspace(1) %out
  ret void
}

; LACKS: v_cndmask
define amdgpu_kernel void @uniform_ballots(ptr addrspace(1) %out, i32 %n) {
  %c = icmp ugt i32 %n, 5
  %some = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  %all = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %r = xor i64 %some, %all
  store i64 %r, ptr addrspace(1) %out
  ret void
}

; FIRES gfx1100: fit-lane-mask
define i32 @from_mask(i32 %x) {
  %c = call i1 @llvm.amdgcn.inverse.ballot.i64(i64 -6148914691236517206)
  %r = select i1 %c, i32 %x, i32 9
  ret i32 %r
}
