; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1010
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -mattr=+wavefrontsize64
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250

; HAS gfx900: s_nop 3
; HAS gfx942: s_nop 3
define i32 @lane_chosen_by_the_vector_unit(i32 %x, i32 %y) {
  %lane = call i32 @llvm.amdgcn.readfirstlane(i32 %y)
  %r = call i32 @llvm.amdgcn.readlane(i32 %x, i32 %lane)
  ret i32 %r
}

; HAS gfx900 gfx942: s_nop 1
; LACKS gfx1010: s_nop
define i32 @neighbour_of_a_fresh_sum(i32 %x, i32 %y) {
  %sum = add i32 %x, %y
  %r = call i32 @llvm.amdgcn.update.dpp.i32(i32 %y, i32 %sum, i32 177, i32 15, i32 15, i1 false)
  ret i32 %r
}

; HAS gfx942: s_nop 0
; HAS gfx1100: s_waitcnt_depctr 0xf9f
; HAS gfx1250: v_nop
; LACKS gfx900: s_nop
define float @transcendental_result(float %x, float %y) {
  %root = call float @llvm.amdgcn.rsq.f32(float %x)
  %r = fadd float %root, %y
  ret float %r
}

; HAS gfx1010: s_waitcnt_depctr 0xff83
define void @exec_restored_behind_a_store(ptr addrspace(1) %p, i32 %x) {
  %odd = icmp ugt i32 %x, 9
  br i1 %odd, label %write, label %done
write:
  store i32 %x, ptr addrspace(1) %p
  br label %done
done:
  ret void
}

; HAS gfx1010: s_waitcnt_vscnt null, 0x0
define void @lds_then_memory_across_a_branch(ptr addrspace(3) %l, ptr addrspace(1) %p, i32 %x) {
  store i32 %x, ptr addrspace(3) %l
  %large = icmp ugt i32 %x, 9
  br i1 %large, label %write, label %done
write:
  store i32 %x, ptr addrspace(1) %p
  br label %done
done:
  ret void
}

; The caller cannot know that the write of VCC is still under way.
; FIRES gfx1200: wait-for-sgprs
; HAS gfx1200: s_wait_alu 0xff9d
; LACKS gfx1250: s_wait_alu
define i32 @sgpr_written_before_a_return(i32 %x, i32 %y, i32 %z) {
  %less = icmp ult i32 %x, %y
  %r = select i1 %less, i32 %z, i32 %y
  ret i32 %r
}

; HAS wavefrontsize64: s_waitcnt_depctr 0xff9d
define i32 @mask_overwritten(i32 %x, i32 %y, i32 %z) {
  %less = icmp ult i32 %x, %y
  %first = select i1 %less, i32 %z, i32 %y
  %equal = icmp eq i32 %first, %x
  %r = select i1 %equal, i32 %y, i32 %z
  ret i32 %r
}

; The first load overwrites nothing, and the store must not be replayed with it.
; HAS gfx900: s_nop 0
; HAS gfx1250: s_wait_xcnt 0x0
define i32 @load_then_atomic(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %x) {
  %old = load i32, ptr addrspace(1) %p
  store atomic i32 %x, ptr addrspace(1) %q syncscope("wavefront") monotonic, align 4
  ret i32 %old
}

; HAS gfx1250: s_setreg_imm32_b32 hwreg(HW_REG_MODE, 25, 1), 1
define amdgpu_kernel void @entry_point() {
  ret void
}
