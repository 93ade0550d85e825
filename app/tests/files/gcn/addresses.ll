; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; The addresses of variables, and casts between memories.

@tile = internal addrspace(3) global [16 x i32] poison, align 4
@counter = addrspace(1) global i32 0, align 4

; FIRES: lds-address
; HAS: offset:12
define amdgpu_kernel void @lds_address(ptr addrspace(1) %out, i32 %x) {
  %slot = getelementptr i32, ptr addrspace(3) @tile, i32 3
  store volatile i32 %x, ptr addrspace(3) %slot
  %v = load volatile i32, ptr addrspace(3) %slot
  store i32 %v, ptr addrspace(1) %out
  ret void
}

; FIRES: pc-relative-address
; HAS: s_getpc_b64
define i32 @pc_relative_address() {
  %r = load i32, ptr addrspace(1) @counter
  ret i32 %r
}

; FIRES: cast-address-space
define ptr @cast_address_space(ptr addrspace(3) %p) {
  %r = addrspacecast ptr addrspace(3) %p to ptr
  ret ptr %r
}

; FIRES: compare-with-aperture
; HAS: src_shared_base
define i1 @compare_with_aperture(ptr %p) {
  %r = call i1 @llvm.amdgcn.is.shared(ptr %p)
  ret i1 %r
}

; FIRES: frame-address
define i32 @frame_address(i32 %x) {
  %a = alloca i32, addrspace(5)
  store volatile i32 %x, ptr addrspace(5) %a
  %i = ptrtoint ptr addrspace(5) %a to i32
  store volatile i32 %i, ptr addrspace(5) %a
  ret i32 %x
}
