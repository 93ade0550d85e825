; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250

; HAS: ttmp6
define i32 @group_in_cluster() "amdgpu-cluster-dims"="4,1,1" {
  %id = call i32 @llvm.amdgcn.workgroup.id.x()
  ret i32 %id
}

; FIRES: read-cluster-input
define i32 @place_in_cluster() {
  %id = call i32 @llvm.amdgcn.cluster.workgroup.id.y()
  ret i32 %id
}

; FIRES: read-wave-id
; HAS: ttmp8
define i32 @wave() {
  %r = call i32 @llvm.amdgcn.wave.id()
  ret i32 %r
}
