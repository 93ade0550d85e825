; RUN: llc -mtriple=amdgcn -mcpu=gfx900
; RUN: llc -mtriple=amdgcn -mcpu=gfx1100

; ERROR gfx1100: gfx1100 has no export target 32
; HAS gfx900: exp param0
define amdgpu_vs void @parameter(float %x) {
  call void @llvm.amdgcn.exp.f32(i32 32, i32 15, float %x, float %x, float %x, float %x, i1 false, i1 false)
  ret void
}

; ERROR gfx900: gfx900 has no export target 16
; HAS gfx1100: exp pos4
define amdgpu_vs void @fifth_position(float %x) {
  call void @llvm.amdgcn.exp.f32(i32 16, i32 15, float %x, float %x, float %x, float %x, i1 true, i1 false)
  ret void
}

; ERROR: the message 256 does not fit in 8 bits
define i32 @wide_question() {
  %answer = call i32 @llvm.amdgcn.s.sendmsg.rtn.i32(i32 256)
  ret i32 %answer
}

; ERROR: the message 65536 does not fit in 16 bits
define void @wide_message() {
  call void @llvm.amdgcn.s.sendmsg(i32 65536, i32 0)
  ret void
}
