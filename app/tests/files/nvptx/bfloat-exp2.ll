; RUN: llc -mtriple=nvptx64 -mcpu=sm_90
; 2^-127.5 is a denormal bfloat, which ex2.approx.ftz.bf16 would flush.

; HAS: ex2.approx.f32
; LACKS: .ftz
define <2 x bfloat> @power_of_two(<2 x bfloat> %x) {
  %r = call <2 x bfloat> @llvm.exp2.v2bf16(<2 x bfloat> %x)
  ret <2 x bfloat> %r
}
