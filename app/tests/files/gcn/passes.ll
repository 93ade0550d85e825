; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; GCN's IR passes and machine passes.

; FIRES: promote-alloca-to-lds
define amdgpu_kernel void @promote_alloca_to_lds(ptr addrspace(1) %p, i32 %x) {
  %a = alloca i32, addrspace(5)
  store i32 %x, ptr addrspace(5) %a
  %v = load i32, ptr addrspace(5) %a
  store i32 %v, ptr addrspace(1) %p
  ret void
}

; FIRES: move-to-valu
; HAS: v_mul_lo_u32
define amdgpu_kernel void @move_to_valu(ptr addrspace(1) %p, float %x) {
  %s = fmul float %x, %x
  %b = bitcast float %s to i32
  %n = mul i32 %b, 77
  store i32 %n, ptr addrspace(1) %p
  ret void
}

; FIRES: convert-conditions
; HAS: s_cselect_b64
define i32 @convert_conditions(i32 inreg %a, i32 %x, i32 %y) {
  %c = icmp sgt i32 %a, 5
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

; FIRES: named-registers
; HAS: v_mov_b32_e32 v9, v0
define i32 @named_registers(i32 %x) {
  %r = call i32 asm "v_not_b32 $0, $1", "={v7},{v9}"(i32 %x)
  ret i32 %r
}

; ERROR: must be in address space 5
define void @stack_in_the_wrong_space() {
  %a = alloca i32
  store volatile i32 0, ptr %a
  ret void
}
