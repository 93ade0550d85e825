; RUN: llc -mtriple=amdgcn-mesa-mesa3d -mcpu=gfx900
; RUN: llc -mtriple=amdgcn-mesa-mesa3d -mcpu=gfx1200

; MODULE-HAS: float_mode = 240
; MODULE-HAS gfx900: enable_sgpr_workgroup_id_y = 1
define amdgpu_kernel void @row(ptr addrspace(1) %out) {
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  store i32 %y, ptr addrspace(1) %out
  ret void
}
