// VOP3P: one instruction works on both halves of a register, or on both registers of a pair.

class Packed<list<ValueType> types> : VOPProfile<types, true>;

class VOP3P<string mnemonic, VOPProfile P, SDPatternOperator op = null_frag>
    : VOP<"VOP3P", mnemonic, P, op>, Special<"PackedMath">;

// The same sources with the clamp bit set.
class ClampedPat<dag source, Instruction inst, VOPProfile P>
    : Pat<(P.DstVT source), !con(!setdagop(P.Emit, inst), (inst (i1 1)))>;

multiclass PackedFloatOp<string mnemonic, VOPProfile P, SDPatternOperator op> {
  def NAME : VOP3P<mnemonic, P, op>;
  def : ClampedPat<(AMDGPUclamp !setdagop(P.Match, OneUseFrag<op, P.Names>)),
                   !cast<Instruction>(NAME), P>;
}

defvar TwoI16 = Packed<[v2i16, v2i16, v2i16]>;
defvar TwoF16 = Packed<[v2f16, v2f16, v2f16]>;
defvar TwoF32 = Packed<[v2f32, v2f32, v2f32]>;

class Reversed<SDPatternOperator shift> : PatFrag<(ops node:$n, node:$x), (shift $x, $n)>;

let Predicates = [HasVOP3PInsts] in {
  def V_PK_ADD_U16 : VOP3P<"v_pk_add_u16", TwoI16, add>;
  def V_PK_ADD_I16 : VOP3P<"v_pk_add_i16", TwoI16>;
  def V_PK_SUB_U16 : VOP3P<"v_pk_sub_u16", TwoI16>;
  def V_PK_SUB_I16 : VOP3P<"v_pk_sub_i16", TwoI16, sub>;
  def V_PK_MUL_LO_U16 : VOP3P<"v_pk_mul_lo_u16", TwoI16, mul>;
  def V_PK_MAD_U16 : VOP3P<"v_pk_mad_u16", Packed<[v2i16, v2i16, v2i16, v2i16]>, mad16>;
  def V_PK_MIN_I16 : VOP3P<"v_pk_min_i16", TwoI16, smin>;
  def V_PK_MAX_I16 : VOP3P<"v_pk_max_i16", TwoI16, smax>;
  def V_PK_MIN_U16 : VOP3P<"v_pk_min_u16", TwoI16, umin>;
  def V_PK_MAX_U16 : VOP3P<"v_pk_max_u16", TwoI16, umax>;
  def V_PK_LSHLREV_B16 : VOP3P<"v_pk_lshlrev_b16", TwoI16, Reversed<shl>>;
  def V_PK_LSHRREV_B16 : VOP3P<"v_pk_lshrrev_b16", TwoI16, Reversed<srl>>;
  def V_PK_ASHRREV_I16 : VOP3P<"v_pk_ashrrev_i16", TwoI16, Reversed<sra>>;

  def : ClampedPat<!setdagop(TwoI16.Match, uaddsat), V_PK_ADD_U16, TwoI16>;
  def : ClampedPat<!setdagop(TwoI16.Match, saddsat), V_PK_ADD_I16, TwoI16>;
  def : ClampedPat<!setdagop(TwoI16.Match, usubsat), V_PK_SUB_U16, TwoI16>;
  def : ClampedPat<!setdagop(TwoI16.Match, ssubsat), V_PK_SUB_I16, TwoI16>;

  defm V_PK_ADD_F16 : PackedFloatOp<"v_pk_add_f16", TwoF16, fadd>;
  defm V_PK_MUL_F16 : PackedFloatOp<"v_pk_mul_f16", TwoF16, fmul>;
  defm V_PK_FMA_F16 : PackedFloatOp<"v_pk_fma_f16", Packed<[v2f16, v2f16, v2f16, v2f16]>, fma>;
  def V_PK_MIN_F16 : VOP3P<"v_pk_min_f16", TwoF16, fminnum_like>, GFX12Name<"v_pk_min_num_f16">;
  def V_PK_MAX_F16 : VOP3P<"v_pk_max_f16", TwoF16, fmaxnum_like>, GFX12Name<"v_pk_max_num_f16">;

  def : Pat<(v2f16 (fcanonicalize (VOP3PMods v2f16:$x, i32:$mods))),
            (V_PK_MAX_F16 $mods, $x, $mods, $x)>;
  def : Pat<(v2f16 (AMDGPUclamp (VOP3PMods v2f16:$x, i32:$mods))),
            (V_PK_MAX_F16 $mods, $x, $mods, $x, (i1 1))>;
}

let Predicates = [isGFX12Plus] in {
  def V_PK_MINIMUM_F16 : VOP3P<"v_pk_minimum_f16", TwoF16, fminimum>;
  def V_PK_MAXIMUM_F16 : VOP3P<"v_pk_maximum_f16", TwoF16, fmaximum>;
}

let Predicates = [HasPackedFP32Ops] in {
  // Each source gives one word of the result, so the same pair twice is a 64-bit move.
  def V_PK_MOV_B32 : VOP3P<"v_pk_mov_b32", Packed<[v2i32, v2i32, v2i32]>>;
  def V_PK_ADD_F32 : VOP3P<"v_pk_add_f32", TwoF32, fadd>;
  def V_PK_MUL_F32 : VOP3P<"v_pk_mul_f32", TwoF32, fmul>;
  def V_PK_FMA_F32 : VOP3P<"v_pk_fma_f32", Packed<[v2f32, v2f32, v2f32, v2f32]>, fma>;
}
