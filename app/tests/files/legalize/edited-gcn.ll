; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; More expansions that no bundled set needs, but an edited one may.

; LEGALITY: (ops: "fminnum", types: "f32", action: Expand)
; LEGALITY: (ops: "select", types: "i64", action: Expand)
; LEGALITY: (ops: "extract_vector_elt", types: "v4i32", action: Expand)
; LEGALITY: (ops: "uaddo_carry umul_lohi", types: "i32", action: Expand)

; FIRES: min-max-with-quiet-inputs
define float @min_max_with_quiet_inputs(float %x, float %y) {
  %r = call float @llvm.minnum.f32(float %x, float %y)
  ret float %r
}

; FIRES: extract-by-selects
define i32 @extract_by_selects(<4 x i32> %v, i32 %n) {
  %i = and i32 %n, 3
  %r = extractelement <4 x i32> %v, i32 %i
  ret i32 %r
}

; FIRES: separate-product-halves
define i64 @separate_product_halves(i64 %x, i64 %y) {
  %r = mul i64 %x, %y
  ret i64 %r
}

; FIRES: carry-in-two-steps
define i128 @carry_in_two_steps(i128 %x, i128 %y) {
  %r = add i128 %x, %y
  ret i128 %r
}

; FIRES: halves-are-registers
define i64 @halves_are_registers(i1 %c, i64 %x, i64 %y) {
  %r = select i1 %c, i64 %x, i64 %y
  ret i64 %r
}
