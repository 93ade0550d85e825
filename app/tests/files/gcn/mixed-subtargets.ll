; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030

; HAS: v_mov_b32_e32 v0, 32
define i32 @narrow() "target-cpu"="gfx1030" "target-features"="+wavefrontsize32" {
  %lanes = call i32 @llvm.amdgcn.wavefrontsize()
  ret i32 %lanes
}

; ERROR: asks for `+wavefrontsize64`
define void @wide() "target-features"="+wavefrontsize64" {
  ret void
}

; ERROR: this function is for gfx900
define void @older() "target-cpu"="gfx900" {
  ret void
}

; ERROR: `+tgsplit` is not supported
define void @split() "target-features"="+tgsplit" {
  ret void
}
