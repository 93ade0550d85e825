; RUN: llc -mtriple=amdgcn -mcpu=gfx900
; RUN: llc -mtriple=amdgcn -mcpu=gfx1100

; FIRES: formatted-buffer-access
; HAS: buffer_load_format_xyz
; HAS: exp pos0 v0, v1, v2, off done
define amdgpu_vs void @fetch(<4 x i32> inreg %vertices, i32 %index) {
  %v = call <3 x float> @llvm.amdgcn.struct.buffer.load.format(<4 x i32> %vertices, i32 %index, i32 0, i32 0, i32 0)
  %x = extractelement <3 x float> %v, i32 0
  %y = extractelement <3 x float> %v, i32 1
  %z = extractelement <3 x float> %v, i32 2
  call void @llvm.amdgcn.exp.f32(i32 12, i32 7, float %x, float %y, float %z, float poison, i1 true, i1 false)
  ret void
}

; HAS: tbuffer_store_
; HAS: tfe
define amdgpu_cs void @typed(<4 x i32> inreg %buffer, i32 %offset) {
  %both = call {i32, i32} @llvm.amdgcn.struct.buffer.load(<4 x i32> %buffer, i32 %offset, i32 0, i32 0, i32 0)
  %status = extractvalue {i32, i32} %both, 1
  call void @llvm.amdgcn.raw.tbuffer.store(i32 %status, <4 x i32> %buffer, i32 %offset, i32 0, i32 20, i32 0)
  ret void
}

; The last lane to go must still export.
; HAS gfx900: exp null off, off, off, off done vm
; HAS gfx1100: exp mrt0 off, off, off, off done
define amdgpu_ps void @discard(float %alpha) {
  %stays = fcmp ogt float %alpha, 0.5
  call void @llvm.amdgcn.kill(i1 %stays)
  call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %alpha, float poison, float poison, float poison, i1 true, i1 true)
  ret void
}

; FIRES: vote-in-quads
define amdgpu_ps float @vote(i32 %x) {
  %own = icmp eq i32 %x, 0
  %any = call i1 @llvm.amdgcn.wqm.vote(i1 %own)
  %r = select i1 %any, float 1.0, float 0.0
  ret float %r
}

; FIRES: whole-wave-mode
; HAS: s_or_saveexec_b
define amdgpu_cs void @neighbour(ptr addrspace(1) %p, i32 %x) {
  %all = call i32 @llvm.amdgcn.set.inactive(i32 %x, i32 7)
  %left = call i32 @llvm.amdgcn.update.dpp(i32 0, i32 %all, i32 273, i32 15, i32 15, i1 false)
  %r = call i32 @llvm.amdgcn.strict.wwm(i32 %left)
  store i32 %r, ptr addrspace(1) %p
  ret void
}

; HAS: v_readfirstlane_b32 s1
define amdgpu_ps double @double_in_sgprs(double %x) {
  %twice = fadd double %x, %x
  ret double %twice
}
