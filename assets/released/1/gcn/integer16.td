// 16-bit integers. Only the vector unit has them; a combine widens uniform ones to 32 bits first.

let LongOnlySince = 10 in {
  let isCommutable = true in {
    def V_ADD_U16 : VOP<"VOP2", "v_add_u16", VOP_I16_I16_I16, add>, GFX10Name<"v_add_nc_u16">;
    def V_MUL_LO_U16 : VOP<"VOP2", "v_mul_lo_u16", VOP_I16_I16_I16, mul>;
    def V_MIN_I16 : VOP<"VOP2", "v_min_i16", VOP_I16_I16_I16, smin>;
    def V_MAX_I16 : VOP<"VOP2", "v_max_i16", VOP_I16_I16_I16, smax>;
    def V_MIN_U16 : VOP<"VOP2", "v_min_u16", VOP_I16_I16_I16, umin>;
    def V_MAX_U16 : VOP<"VOP2", "v_max_u16", VOP_I16_I16_I16, umax>;
  }
  def V_SUB_U16 : VOP<"VOP2", "v_sub_u16", VOP_I16_I16_I16, sub>, CommutesTo<"V_SUBREV_U16">,
                  GFX10Name<"v_sub_nc_u16">;
  def V_SUBREV_U16 : VOPInst<"VOP2", "v_subrev_u16", VOP_I16_I16_I16>, CommutesTo<"V_SUB_U16">,
                     Requires<[isBeforeGFX10]>;

  def V_LSHLREV_B16 : VOPInst<"VOP2", "v_lshlrev_b16", VOP_I16_I16_I16>;
  def V_LSHRREV_B16 : VOPInst<"VOP2", "v_lshrrev_b16", VOP_I16_I16_I16>;
  def V_ASHRREV_I16 : VOPInst<"VOP2", "v_ashrrev_i16", VOP_I16_I16_I16>;
}

def : Pat<(cshl_16 i16:$x, i16:$n), (V_LSHLREV_B16 $n, $x)>;
def : Pat<(csrl_16 i16:$x, i16:$n), (V_LSHRREV_B16 $n, $x)>;
def : Pat<(csra_16 i16:$x, i16:$n), (V_ASHRREV_I16 $n, $x)>;

def NegatesToInline16 : ImmLeaf<i16, [{ return Imm >= -64 && Imm < -16; }]>;
def : Pat<(add i16:$a, NegatesToInline16:$k), (V_SUB_U16 $a, (Negate $k))>;

def : SaturatingPat<uaddsat, V_ADD_U16, i16>;
def : SaturatingPat<usubsat, V_SUB_U16, i16>;
let Predicates = [isGFX9Plus] in {
  def V_ADD_I16 : VOPInst<"VOP3", "v_add_i16", VOP_I16_I16_I16>, GFX10Name<"v_add_nc_i16">;
  def V_SUB_I16 : VOPInst<"VOP3", "v_sub_i16", VOP_I16_I16_I16>, GFX10Name<"v_sub_nc_i16">;
  def : SaturatingPat<saddsat, V_ADD_I16, i16>;
  def : SaturatingPat<ssubsat, V_SUB_I16, i16>;
}

// On gfx9 "legacy" is the one that clears the high half of its result, as gfx8's does.
def mad16 : PatFrag<(ops node:$a, node:$b, node:$c), (add (OneUseBinFrag<mul> $a, $b), $c)>;
let AddedComplexity = 1 in
def V_MAD_U16 : VOP<"VOP3", "v_mad_u16", VOP_I16_I16_I16_I16, mad16>, GFX9Name<"v_mad_legacy_u16">,
                GFX10Name<"v_mad_u16">;

// Logic does not care how wide it is, so the 32-bit instructions serve. gfx11 has 16-bit ones too.
multiclass Logic16<string name, SDPatternOperator op, Instruction scalar, Instruction vector> {
  def : Pat<(UniformBinFrag<op> i16:$a, i16:$b), (scalar $a, $b)>;
  def NAME : VOPBinary<"VOP3", name, VOP_I16_I16_I16, op>, Commutable,
             Requires<[UseRealTrue16Insts]>;
  def : Pat<(op i16:$a, i16:$b), (vector $a, $b)>;
}
defm V_AND_B16 : Logic16<"v_and_b16", and, S_AND_B32, V_AND_B32>;
defm V_OR_B16 : Logic16<"v_or_b16", or, S_OR_B32, V_OR_B32>;
defm V_XOR_B16 : Logic16<"v_xor_b16", xor, S_XOR_B32, V_XOR_B32>;
