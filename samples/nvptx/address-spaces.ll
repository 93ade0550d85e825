; Which memory is it?
; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80
;
; All the pointers here are generic, yet
; @reverse uses ld.global and st.shared: an IR
; pass follows each pointer back to a kernel
; parameter or to the cast of @tile. @copy is no
; kernel, so its pointers may point anywhere and
; the accesses stay generic. Its constant offset
; is folded into the address. Lower `align 16`
; to 4 to see the vector load fall apart. These
; hold on every level.

@tile = internal addrspace(3) global [32 x float] undef, align 4

define ptx_kernel void @reverse(ptr %data) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %tile = addrspacecast ptr addrspace(3) @tile to ptr
  %mine = getelementptr float, ptr %data, i32 %thread
  %value = load float, ptr %mine, align 4
  %slot = getelementptr float, ptr %tile, i32 %thread
  store float %value, ptr %slot, align 4
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %mirror = xor i32 %thread, 31
  %other = getelementptr float, ptr %tile, i32 %mirror
  %reversed = load float, ptr %other, align 4
  store float %reversed, ptr %mine, align 4
  ret void
}

define void @copy(ptr %to, ptr %from) {
  %second = getelementptr <4 x float>, ptr %from, i64 1
  %values = load <4 x float>, ptr %second, align 16
  store <4 x float> %values, ptr %to, align 16
  ret void
}
