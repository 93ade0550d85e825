; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

; ERROR: nothing initializes the LDS
@counter = addrspace(3) global i32 1
@huge = addrspace(3) global [65537 x i8] poison

; ERROR: needs 65537 bytes of LDS, but gfx900 has 65536
define amdgpu_kernel void @too_much_lds() {
  store i8 1, ptr addrspace(3) @huge
  ret void
}

; ERROR: the HSA runtime starts only kernels
define amdgpu_ps void @shader() {
  ret void
}

; ERROR: belongs to another architecture
define x86_stdcallcc void @foreign() {
  ret void
}

; ERROR: cannot be a jump, since an argument or the result goes on the stack
define void @must_jump(<32 x i32> %v) {
  musttail call void @elsewhere(<32 x i32> %v)
  ret void
}
declare void @elsewhere(<32 x i32>)
