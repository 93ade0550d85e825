; SAXPY: a first kernel
; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80
;
;   __global__ void saxpy(int n, float a, const float *__restrict__ x, float *y) {
;     int i = blockIdx.x * blockDim.x + threadIdx.x;
;     if (i < n) y[i] = a * x[i] + y[i];
;   }
;
; Click %index: one pattern covers the mul and
; the add, and gives mad.lo.s32. In the block
; %body, %product and %sum become one fma.
; Delete a `contract` and they part again. %x is
; read-only and unaliased, so its load is
; ld.global.nc. Switch to sm_30, which has no
; .nc.

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @saxpy(i32 noundef %n, float noundef %a, ptr noalias noundef readonly %x, ptr noundef %y) {
entry:
  %block = tail call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %width = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %first = mul i32 %block, %width
  %thread = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %index = add i32 %first, %thread
  %inside = icmp slt i32 %index, %n
  br i1 %inside, label %body, label %done

body:
  %wide = sext i32 %index to i64
  %px = getelementptr inbounds float, ptr %x, i64 %wide
  %xi = load float, ptr %px, align 4
  %product = fmul contract float %a, %xi
  %py = getelementptr inbounds float, ptr %y, i64 %wide
  %yi = load float, ptr %py, align 4
  %sum = fadd contract float %product, %yi
  store float %sum, ptr %py, align 4
  br label %done

done:
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
