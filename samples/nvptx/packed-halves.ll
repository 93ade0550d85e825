; Packed halves
; RUN: llc -mtriple=nvptx64 -mcpu=sm_53
; RUN: llc -mtriple=nvptx64 -mcpu=sm_50
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
;
; Two halves share one 32-bit register. From
; sm_53, @add is a single add.rn.f16x2. Switch
; to sm_50: the legalizer takes the lanes apart
; and adds each as a float. No level divides
; halves, so @divide always goes that way. In
; @smaller, one setp.f16x2 writes two
; predicates. On sm_80, @relu is one
; instruction.

define <2 x half> @add(<2 x half> %a, <2 x half> %b) {
  %sum = fadd <2 x half> %a, %b
  ret <2 x half> %sum
}

define <2 x half> @divide(<2 x half> %a, <2 x half> %b) {
  %quotient = fdiv <2 x half> %a, %b
  ret <2 x half> %quotient
}

define <2 x half> @smaller(<2 x half> %a, <2 x half> %b) {
  %less = fcmp olt <2 x half> %a, %b
  %chosen = select <2 x i1> %less, <2 x half> %a, <2 x half> %b
  ret <2 x half> %chosen
}

define <2 x half> @relu(<2 x half> %a, <2 x half> %b, <2 x half> %c) {
  %sum = call nnan <2 x half> @llvm.fma.v2f16(<2 x half> %a, <2 x half> %b, <2 x half> %c)
  %clamped = call nsz <2 x half> @llvm.maxnum.v2f16(<2 x half> %sum, <2 x half> zeroinitializer)
  ret <2 x half> %clamped
}

define half @lane(<2 x half> %a, i32 %index) {
  %lane = extractelement <2 x half> %a, i32 %index
  ret half %lane
}
