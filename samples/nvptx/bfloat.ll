; bfloat, from software to hardware
; RUN: llc -mtriple=nvptx64 -mcpu=sm_70
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80 -mattr=+ptx71
; RUN: llc -mtriple=nvptx64 -mcpu=sm_90
;
; sm_70 knows nothing of bfloats: it shifts them
; into floats, adds, and rounds with integer
; code. Switch to sm_80, which has only an fma
; for them: the sum becomes a * 1 + b. Switch to
; sm_90 for a real add. From sm_80, @narrow
; rounds and packs both lanes in one cvt.

define bfloat @add(bfloat %a, bfloat %b) {
  %sum = fadd bfloat %a, %b
  ret bfloat %sum
}

define <2 x bfloat> @narrow(<2 x float> %wide) {
  %narrow = fptrunc <2 x float> %wide to <2 x bfloat>
  ret <2 x bfloat> %narrow
}
