; Bit-field insert: one instruction for
; divergent values, three for uniform ones
; RUN: llc -mtriple=amdgcn -mcpu=gfx900
; RUN: llc -mtriple=amdgcn -mcpu=gfx950
;
; The first two functions compute the same
; thing. In @per_lane the inputs are in VGPRs,
; and one v_bfi_b32 covers four nodes. In
; @per_wave they are `inreg`, so uniform: ask
; why the BFI pattern lost there. On gfx950,
; v_bitop3 takes @majority in one instruction.

define i32 @per_lane(i32 %mask, i32 %new, i32 %old) {
  %taken = and i32 %new, %mask
  %others = xor i32 %mask, -1
  %kept = and i32 %old, %others
  %merged = or i32 %taken, %kept
  ret i32 %merged
}

define amdgpu_cs i32 @per_wave(i32 inreg %mask, i32 inreg %new, i32 inreg %old) {
  %taken = and i32 %new, %mask
  %others = xor i32 %mask, -1
  %kept = and i32 %old, %others
  %merged = or i32 %taken, %kept
  ret i32 %merged
}

; SHA-512's Ch. The pattern splits each pair of
; registers with EXTRACT_SUBREG, and joins the
; two results with REG_SEQUENCE.
define i64 @choose(i64 %e, i64 %f, i64 %g) {
  %differ = xor i64 %f, %g
  %flips = and i64 %e, %differ
  %chosen = xor i64 %g, %flips
  ret i64 %chosen
}

; SHA-256's Ma.
define i32 @majority(i32 %a, i32 %b, i32 %c) {
  %both = and i32 %a, %c
  %either = or i32 %a, %c
  %with_b = and i32 %b, %either
  %most = or i32 %both, %with_b
  ret i32 %most
}

; copysign is a bit-field insert too, on the
; high word alone.
define double @with_sign_of(double %magnitude, float %sign) {
  %wide = fpext float %sign to double
  %signed = call double @llvm.copysign.f64(double %magnitude, double %wide)
  ret double %signed
}
