; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950

; FIRES: buffer-load-to-lds
; HAS: offen lds
define i32 @from_buffer(ptr addrspace(8) inreg %buffer, ptr addrspace(3) inreg %lds, i32 %offset) {
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %buffer, ptr addrspace(3) %lds, i32 4, i32 %offset, i32 0, i32 0, i32 0)
  %r = load i32, ptr addrspace(3) %lds
  ret i32 %r
}

; FIRES: global-load-to-lds
; HAS: global_load_lds_dwordx4
define void @from_global(ptr addrspace(1) %p, ptr addrspace(3) inreg %lds) {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %p, ptr addrspace(3) %lds, i32 16, i32 0, i32 0)
  ret void
}

; FIRES: transposed-load-of-words
; HAS: ds_read_b64_tr_b16
define <4 x half> @transposed(ptr addrspace(3) %p) {
  %r = call <4 x half> @llvm.amdgcn.ds.read.tr16.b64(ptr addrspace(3) %p)
  ret <4 x half> %r
}

; HAS: v_cvt_scalef32_pk_f32_fp4
define <2 x float> @scaled(i32 %nibbles, float %scale) {
  %r = call <2 x float> @llvm.amdgcn.cvt.scalef32.pk.f32.fp4(i32 %nibbles, float %scale, i32 1)
  ret <2 x float> %r
}

; HAS: v_smfmac_f32_16x16x32_f16
define <4 x float> @sparse(<4 x half> %a, <8 x half> %b, <4 x float> %c, i32 %index) {
  %r = call <4 x float> @llvm.amdgcn.smfmac.f32.16x16x32.f16(<4 x half> %a, <8 x half> %b, <4 x float> %c, i32 %index, i32 0, i32 0)
  ret <4 x float> %r
}

; FIRES: cast-without-null
; LACKS: v_cndmask
define ptr @not_null(ptr addrspace(3) %p) {
  %r = call ptr @llvm.amdgcn.addrspacecast.nonnull(ptr addrspace(3) %p)
  ret ptr %r
}
