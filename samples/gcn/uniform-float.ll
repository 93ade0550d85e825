; Uniform, but not scalar: moving code to the
; vector unit
; RUN: llc -mtriple=amdgcn -mcpu=gfx1100
; RUN: llc -mtriple=amdgcn -mcpu=gfx1200
;
; Every value here is uniform, so the integer
; operations are selected as scalar
; instructions. But before gfx12 only the vector
; unit has floats, and what depends on its
; result must follow it there: compare the
; machine IR before and after that pass. On
; gfx1200 all of it stays in SGPRs.

define amdgpu_kernel void @scaled(ptr addrspace(1) %out, float %x, i32 %bias) {
  %scaled = fmul float %x, 3.0
  %whole = fptosi float %scaled to i32
  %biased = add i32 %whole, %bias
  %even = and i32 %biased, -2
  store i32 %even, ptr addrspace(1) %out
  ret void
}
