; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; RUN: llc -mtriple=amdgcn -mcpu=gfx900

; FIRES gfx803: trap-with-queue
; FIRES gfx1100: trap-by-message
; HAS gfx1100: s_sethalt 5
; HAS amdhsa: s_trap 2
; LACKS gfx900: s_trap
define amdgpu_kernel void @abort() {
  call void @llvm.trap()
  unreachable
}

; FIRES gfx1200: cycle-counter-in-halves
define i64 @cycles() {
  %now = call i64 @llvm.readcyclecounter()
  ret i64 %now
}

; The caller's mode is read, and put back.
; HAS: s_getreg_b32
define float @dynamic_quotient(float %x, float %y) "denormal-fp-math-f32"="dynamic" {
  %r = fdiv float %x, %y
  ret float %r
}

; With a NaN the median is a minimum, so the negation stays outside.
; HAS: v_xor_b32
define float @negated_median(float %x, float %y, float %z) {
  %m = call float @llvm.amdgcn.fmed3.f32(float %x, float %y, float %z)
  %r = fneg float %m
  ret float %r
}

; The base may lie outside the aperture, so the sum is made first.
; LACKS: offset:
define i8 @flat_without_inbounds(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 12
  %r = load i8, ptr %q
  ret i8 %r
}

; LACKS gfx803 gfx900: dlc
; HAS gfx803 gfx900 gfx1100: glc
define i32 @volatile_buffer(<4 x i32> inreg %buffer) {
  %r = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %buffer, i32 0, i32 0, i32 -2147483644)
  ret i32 %r
}
