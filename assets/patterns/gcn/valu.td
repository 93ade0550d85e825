// The vector unit: integer arithmetic, once for each lane.

let isMoveImm = true, isReMaterializable = true, isAsCheapAsAMove = true in
def V_MOV_B32 : GCNInst<"VOP1", (outs VGPR_32:$vdst), (ins VSrc_b32:$src0), "v_mov_b32",
                        "$vdst, $src0">;

// A binary operation that the scalar unit has too, so only divergent nodes come here.
class VOPBinary<string format, string mnemonic, VOPProfile P, SDPatternOperator op>
    : VOP<format, mnemonic, P, DivergentBinFrag<op>>;

//--- Addition. gfx8 always writes a carry, one bit for each lane; gfx9 added forms that do not.

let Predicates = [HasAddNoCarry] in {
  def V_ADD_U32 : VOPBinary<"VOP2", "v_add_u32", VOP_I32_I32_I32, add>, Commutable,
                 GFX10Name<"v_add_nc_u32">;
  def V_SUB_U32 : VOPBinary<"VOP2", "v_sub_u32", VOP_I32_I32_I32, sub>,
                 CommutesTo<"V_SUBREV_U32">, GFX10Name<"v_sub_nc_u32">;
  def V_SUBREV_U32 : VOPInst<"VOP2", "v_subrev_u32", VOP_I32_I32_I32>, CommutesTo<"V_SUB_U32">,
                     GFX10Name<"v_subrev_nc_u32">;
  def V_ADD_I32 : VOPInst<"VOP3", "v_add_i32", VOP_I32_I32_I32>, GFX10Name<"v_add_nc_i32">;
  def V_SUB_I32 : VOPInst<"VOP3", "v_sub_i32", VOP_I32_I32_I32>, GFX10Name<"v_sub_nc_i32">;
}

class VOPCarryOut<string name, string commuted>
    : GCNInst<"VOP2", (outs VGPR_32:$vdst, SReg_1:$sdst),
              (ins VSrc_b32:$src0, VSrc_b32:$src1, Clamp:$clamp), name#"_u32",
              "$vdst, $sdst, $src0, $src1">, CommutesTo<commuted>, GFX9Name<name#"_co_u32"> {
  let LongOnlySince = 10;
}
class VOPCarryInOut<string name, string gfx10, string commuted>
    : GCNInst<"VOP2", (outs VGPR_32:$vdst, SReg_1:$sdst),
              (ins VSrc_b32:$src0, VSrc_b32:$src1, SReg_1:$src2), name#"_u32",
              "$vdst, $sdst, $src0, $src1, $src2">,
      CommutesTo<commuted>, GFX9Name<name#"_co_u32">, GFX10Name<gfx10#"_co_ci_u32">;

def V_ADD_CO_U32 : VOPCarryOut<"v_add", "V_ADD_CO_U32">;
def V_SUB_CO_U32 : VOPCarryOut<"v_sub", "V_SUBREV_CO_U32">;
def V_SUBREV_CO_U32 : VOPCarryOut<"v_subrev", "V_SUB_CO_U32">;
def V_ADDC_U32 : VOPCarryInOut<"v_addc", "v_add", "V_ADDC_U32">;
def V_SUBB_U32 : VOPCarryInOut<"v_subb", "v_sub", "V_SUBBREV_U32">;
def V_SUBBREV_U32 : VOPCarryInOut<"v_subbrev", "v_subrev", "V_SUBB_U32">;

let Predicates = [NotHasAddNoCarry] in {
  def : Pat<(DivergentBinFrag<add> i32:$a, i32:$b), (V_ADD_CO_U32 $a, $b)>;
  def : Pat<(DivergentBinFrag<sub> i32:$a, i32:$b), (V_SUB_CO_U32 $a, $b)>;
}
def : Pat<(uaddo i32:$a, i32:$b), (V_ADD_CO_U32 $a, $b)>;
def : Pat<(usubo i32:$a, i32:$b), (V_SUB_CO_U32 $a, $b)>;
def : Pat<(DivergentTernaryFrag<uaddo_carry> i32:$a, i32:$b, i1:$c), (V_ADDC_U32 $a, $b, $c)>;
def : Pat<(DivergentTernaryFrag<usubo_carry> i32:$a, i32:$b, i1:$c), (V_SUBB_U32 $a, $b, $c)>;

// Inline constants run from -16 to 64, so adding -17 to -64 is better done by subtracting.
def NegatesToInline : ImmLeaf<i32, [{ return Imm >= -64 && Imm < -16; }]>;
def Negate : SDNodeXForm<imm, [{
  return CurDAG->getTargetConstant(-N->getSExtValue(), SDLoc(N), MVT::i32);
}]>;

def : Pat<(UniformBinFrag<add> i32:$a, NegatesToInline:$k), (S_SUB_I32 $a, (Negate $k))>;
def : Pat<(DivergentBinFrag<add> i32:$a, NegatesToInline:$k), (V_SUB_U32 $a, (Negate $k))>,
      Requires<[HasAddNoCarry]>;
def : Pat<(DivergentBinFrag<add> i32:$a, NegatesToInline:$k), (V_SUB_CO_U32 $a, (Negate $k))>,
      Requires<[NotHasAddNoCarry]>;

let Predicates = [isGFX1250] in {
  def V_ADD_U64 : VOPBinary<"VOP3", "v_add_nc_u64", VOP_I64_I64_I64, add>, Commutable;
  def V_SUB_U64 : VOPBinary<"VOP3", "v_sub_nc_u64", VOP_I64_I64_I64, sub>;
}

// Saturation is the clamp bit.
class SaturatingPat<SDPatternOperator op, Instruction inst, ValueType vt>
    : Pat<(op vt:$a, vt:$b), (inst $a, $b, (i1 1))>;

let Predicates = [HasAddNoCarry] in {
  def : SaturatingPat<uaddsat, V_ADD_U32, i32>;
  def : SaturatingPat<usubsat, V_SUB_U32, i32>;
  def : SaturatingPat<saddsat, V_ADD_I32, i32>;
  def : SaturatingPat<ssubsat, V_SUB_I32, i32>;
}
let Predicates = [NotHasAddNoCarry] in {
  def : SaturatingPat<uaddsat, V_ADD_CO_U32, i32>;
  def : SaturatingPat<usubsat, V_SUB_CO_U32, i32>;
}

//--- Multiplication. The 24-bit forms run four times as fast as the 32-bit ones.

let isCommutable = true in {
  def V_MUL_LO_U32 : VOPBinary<"VOP3", "v_mul_lo_u32", VOP_I32_I32_I32, mul>;
  // Before gfx9 the scalar unit has no high product, so these take uniform nodes too.
  def V_MUL_HI_U32 : VOP<"VOP3", "v_mul_hi_u32", VOP_I32_I32_I32, mulhu>;
  def V_MUL_HI_I32 : VOP<"VOP3", "v_mul_hi_i32", VOP_I32_I32_I32, mulhs>;

  def V_MUL_U32_U24 : VOP<"VOP2", "v_mul_u32_u24", VOP_I32_I32_I32, AMDGPUmul_u24>;
  def V_MUL_I32_I24 : VOP<"VOP2", "v_mul_i32_i24", VOP_I32_I32_I32, AMDGPUmul_i24>;
  def V_MUL_HI_U32_U24 : VOP<"VOP2", "v_mul_hi_u32_u24", VOP_I32_I32_I32, AMDGPUmulhi_u24>;
  def V_MUL_HI_I32_I24 : VOP<"VOP2", "v_mul_hi_i32_i24", VOP_I32_I32_I32, AMDGPUmulhi_i24>;
}

// The carry out is never used. The result must not overlap a source.
class VOPMad64<string kind>
    : GCNInst<"VOP3", (outs VReg_64:$vdst, SReg_1:$sdst),
              (ins VSrc_b32:$src0, VSrc_b32:$src1, VSrc_b64:$src2), "v_mad_"#kind,
              "$vdst, $sdst, $src0, $src1, $src2">, GFX12Name<"v_mad_co_"#kind>;

// Some gfx11 chips write the low half before they have read all sources.
def HasMADIntraFwdBug : Predicate<"Subtarget->hasMADIntraFwdBug()">;
def NoMADIntraFwdBug : Predicate<"!Subtarget->hasMADIntraFwdBug()">;

foreach kind = ["u64_u32", "i64_i32"] in {
  defvar name = "V_MAD_"#!toupper(kind);
  defvar source = !setdagop((ins i32:$a, i32:$b, i64:$c), !cast<SDNode>("AMDGPUmad_"#kind));
  let Predicates = [NoMADIntraFwdBug] in {
    def ""#name : VOPMad64<kind>;
    def : Pat<source, (!cast<Instruction>(name) $a, $b, $c)>;
  }
  let Predicates = [HasMADIntraFwdBug] in {
    let Constraints = "@earlyclobber $vdst" in
    def ""#name#"_gfx11" : VOPMad64<kind>;
    def : Pat<source, (!cast<Instruction>(name#"_gfx11") $a, $b, $c)>;
  }
}

//--- Minimum, maximum and logic

let isCommutable = true in {
  def V_MIN_I32 : VOPBinary<"VOP2", "v_min_i32", VOP_I32_I32_I32, smin>;
  def V_MAX_I32 : VOPBinary<"VOP2", "v_max_i32", VOP_I32_I32_I32, smax>;
  def V_MIN_U32 : VOPBinary<"VOP2", "v_min_u32", VOP_I32_I32_I32, umin>;
  def V_MAX_U32 : VOPBinary<"VOP2", "v_max_u32", VOP_I32_I32_I32, umax>;

  def V_AND_B32 : VOPBinary<"VOP2", "v_and_b32", VOP_I32_I32_I32, and>;
  def V_OR_B32 : VOPBinary<"VOP2", "v_or_b32", VOP_I32_I32_I32, or>;
  def V_XOR_B32 : VOPBinary<"VOP2", "v_xor_b32", VOP_I32_I32_I32, xor>;
  def V_XNOR_B32 : VOPBinary<"VOP2", "v_xnor_b32", VOP_I32_I32_I32, xnor>, Requires<[HasDLInsts]>;
}
def V_NOT_B32 : VOP<"VOP1", "v_not_b32", VOP_I32_I32, DivergentUnaryFrag<not>>;

// The vector unit has no 64-bit logic, so each half gets an instruction.
class EachHalfPat<SDPatternOperator op, Instruction inst, ValueType vt = i64>
    : Pat<(DivergentBinFrag<op> vt:$a, vt:$b),
          (REG_SEQUENCE VReg_64, (i32 (inst (Lo32 $a), (Lo32 $b))), sub0,
                                 (i32 (inst (Hi32 $a), (Hi32 $b))), sub1)>;
def : EachHalfPat<and, V_AND_B32>;
def : EachHalfPat<or, V_OR_B32>;
def : EachHalfPat<xor, V_XOR_B32>;
def : Pat<(DivergentUnaryFrag<not> i64:$a),
          (REG_SEQUENCE VReg_64, (i32 (V_NOT_B32 (Lo32 $a))), sub0, (i32 (V_NOT_B32 (Hi32 $a))), sub1)>;
def : EachHalfPat<xnor, V_XNOR_B32>, Requires<[HasDLInsts]>;

// Two words are one 64-bit operation for the scalar unit.
foreach op = ["and", "or", "xor"] in {
  defvar generic = !cast<SDNode>(op);
  def : EachHalfPat<generic, !cast<Instruction>("V_"#!toupper(op)#"_B32"), v2i32>;
  def : Pat<(UniformBinFrag<generic> v2i32:$a, v2i32:$b),
            (!cast<Instruction>("S_"#!toupper(op)#"_B64") $a, $b)>;
}
def : Pat<(UniformBinFrag<and> v2i32:$a, (OneUseBinFrag<xor> v2i32:$b, immAllOnesV)), (S_ANDN2_B64 $a, $b)>;
def : Pat<(UniformBinFrag<or> v2i32:$a, (OneUseBinFrag<xor> v2i32:$b, immAllOnesV)), (S_ORN2_B64 $a, $b)>;

//--- Shifts. "rev" means that the amount comes first, where the short encoding allows a constant.

class VOPShift<string format, string mnemonic, VOPProfile P, SDPatternOperator op,
               ValueType amount = i32> : VOPInst<format, mnemonic, P> {
  let Pattern = [(set P.DstVT:$vdst, (DivergentBinFrag<op> P.DstVT:$src1, amount:$src0))];
  let SpecialKind = !if(!eq(P.DstVT, i64), "Shift64", "");
}

def V_LSHLREV_B32 : VOPShift<"VOP2", "v_lshlrev_b32", VOP_I32_I32_I32, cshl_32>;
def V_LSHRREV_B32 : VOPShift<"VOP2", "v_lshrrev_b32", VOP_I32_I32_I32, csrl_32>;
def V_ASHRREV_I32 : VOPShift<"VOP2", "v_ashrrev_i32", VOP_I32_I32_I32, csra_32>;
def V_LSHLREV_B64 : VOPShift<"VOP3", "v_lshlrev_b64", VOP_I64_I32_I64, cshl_64>;
def V_LSHRREV_B64 : VOPShift<"VOP3", "v_lshrrev_b64", VOP_I64_I32_I64, csrl_64>;
def V_ASHRREV_I64 : VOPShift<"VOP3", "v_ashrrev_i64", VOP_I64_I32_I64, csra_64>;

//--- Bits. bfi.td and bit-fields.td have the patterns for the first six.

def V_BFI_B32 : VOPInst<"VOP3", "v_bfi_b32", VOP_I32_I32_I32_I32> {
  let Summary = "Takes src1's bits where the mask src0 has ones, and src2's where it has zeros.";
}
def V_BFE_U32 : VOPInst<"VOP3", "v_bfe_u32", VOP_I32_I32_I32_I32>;
def V_BFE_I32 : VOPInst<"VOP3", "v_bfe_i32", VOP_I32_I32_I32_I32>;
def V_BFM_B32 : VOPInst<"VOP3", "v_bfm_b32", VOP_I32_I32_I32>;
def V_ALIGNBIT_B32 : VOPInst<"VOP3", "v_alignbit_b32", VOP_I32_I32_I32_I32>;
def V_PERM_B32 : VOPInst<"VOP3", "v_perm_b32", VOP_I32_I32_I32_I32>;

def V_BFREV_B32 : VOP<"VOP1", "v_bfrev_b32", VOP_I32_I32, DivergentUnaryFrag<bitreverse>>;
def V_FFBH_U32 : VOP<"VOP1", "v_ffbh_u32", VOP_I32_I32, DivergentUnaryFrag<AMDGPUffbh_u32>>,
                 GFX11Name<"v_clz_i32_u32">;
def V_FFBH_I32 : VOP<"VOP1", "v_ffbh_i32", VOP_I32_I32, DivergentUnaryFrag<AMDGPUffbh_i32>>,
                 GFX11Name<"v_cls_i32">;
def V_FFBL_B32 : VOP<"VOP1", "v_ffbl_b32", VOP_I32_I32, DivergentUnaryFrag<AMDGPUffbl_b32>>,
                 GFX11Name<"v_ctz_i32_b32">;

def : Pat<(i64 (DivergentUnaryFrag<bitreverse> i64:$x)),
          (REG_SEQUENCE VReg_64, (i32 (V_BFREV_B32 (Hi32 $x))), sub0,
                                 (i32 (V_BFREV_B32 (Lo32 $x))), sub1)>;

// Counts the ones in src0 and adds src1.
def V_BCNT_U32_B32 : VOPInst<"VOP3", "v_bcnt_u32_b32", VOP_I32_I32_I32>;

def : Pat<(i32 (DivergentUnaryFrag<ctpop> i32:$x)), (V_BCNT_U32_B32 $x, (i32 0))>;
def : Pat<(DivergentBinFrag<add> (i32 (ctpop i32:$x)), i32:$y), (V_BCNT_U32_B32 $x, $y)>;
def : Pat<(i64 (DivergentUnaryFrag<ctpop> i64:$x)),
          (REG_SEQUENCE VReg_64,
             (i32 (V_BCNT_U32_B32 (Hi32 $x), (i32 (V_BCNT_U32_B32 (Lo32 $x), (i32 0))))), sub0,
             (i32 (V_MOV_B32 (i32 0))), sub1)>;
