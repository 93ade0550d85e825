; Source and output modifiers: fneg, fabs and
; clamping for free
; RUN: llc -mtriple=amdgcn -mcpu=gfx900
; RUN: llc -mtriple=amdgcn -mcpu=gfx803
;
; No instruction is selected for the fneg or the
; fabs: the complex pattern VOP3Mods takes them
; into a source. Look at the decoded modifiers
; in the machine IR. gfx803 has no packed or
; mixed-precision instructions, so the last two
; functions grow there.

define float @saturated_distance(float %a, float %b) {
  %size = call float @llvm.fabs.f32(float %a)
  %opposite = fneg float %b
  %product = fmul float %size, %opposite
  %above = call float @llvm.maxnum.f32(float %product, float 0.0)
  %within = call float @llvm.minnum.f32(float %above, float 1.0)
  ret float %within
}

; The exchange of the two lanes becomes op_sel,
; and the negation neg_lo and neg_hi.
define <2 x half> @crossed(<2 x half> %a, <2 x half> %b) {
  %swapped = shufflevector <2 x half> %b, <2 x half> poison, <2 x i32> <i32 1, i32 0>
  %opposite = fneg <2 x half> %a
  %product = fmul <2 x half> %opposite, %swapped
  ret <2 x half> %product
}

; With denormals flushed, v_mad_mix reads the
; two halves of one register as f16s.
define float @mixed(<2 x half> %pair, float %sum) "denormal-fp-math-f32"="preserve-sign" {
  %low = extractelement <2 x half> %pair, i32 0
  %high = extractelement <2 x half> %pair, i32 1
  %x = fpext half %low to float
  %y = fpext half %high to float
  %product = fmul float %x, %y
  %total = fadd float %product, %sum
  ret float %total
}
