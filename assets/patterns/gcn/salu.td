// The scalar unit: integer arithmetic on values that are the same in every lane.

//--- Moves. Every constant starts in an SGPR; operand folding then moves most into their users.

let isMoveImm = true, isReMaterializable = true, isAsCheapAsAMove = true in {
  def S_MOV_B32 : SOP1<"s_mov_b32", i32, i32>, Twin<"V_MOV_B32">;
  // Any 64 bits: a later pass splits what one instruction cannot encode.
  def S_MOV_B64 : SOP1<"s_mov_b64", i64, i64> { let HalfTwin = "S_MOV_B32"; }
}

foreach vt = [i16, i32] in
  def : Pat<(vt imm:$x), (S_MOV_B32 imm:$x)>;
foreach vt = [f16, bf16, f32] in
  def : Pat<(vt fpimm:$x), (S_MOV_B32 fpimm:$x)>;
def : Pat<(i64 imm:$x), (S_MOV_B64 imm:$x)>;
def : Pat<(f64 fpimm:$x), (S_MOV_B64 fpimm:$x)>;

//--- Addition. A 64-bit sum is a uaddo of the low halves and a uaddo_carry of the high ones.

class SOP2Carry<string mnemonic, dag carryIn = (ins)>
    : GCNInst<"SOP2", (outs SReg_32:$sdst, SCC_CLASS:$scc),
              !con((ins SSrc_b32:$src0, SSrc_b32:$src1), carryIn), mnemonic, "$sdst, $src0, $src1">;

let Defs = [SCC] in {
  def S_ADD_I32 : SOP2<"s_add_i32", i32, add>, Commutable, GFX12Name<"s_add_co_i32"> {
    let VALUTwins = ["V_ADD_U32", "V_ADD_CO_U32"];
  }
  def S_SUB_I32 : SOP2<"s_sub_i32", i32, sub>, GFX12Name<"s_sub_co_i32"> {
    let VALUTwins = ["V_SUB_U32", "V_SUB_CO_U32"];
  }
}

def S_ADD_U32 : SOP2Carry<"s_add_u32">, Commutable, GFX12Name<"s_add_co_u32">, Twin<"V_ADD_CO_U32">;
def S_SUB_U32 : SOP2Carry<"s_sub_u32">, GFX12Name<"s_sub_co_u32">, Twin<"V_SUB_CO_U32">;
def S_ADDC_U32 : SOP2Carry<"s_addc_u32", (ins SCC_CLASS:$src2)>, Commutable,
                 GFX12Name<"s_add_co_ci_u32">, Twin<"V_ADDC_U32">;
def S_SUBB_U32 : SOP2Carry<"s_subb_u32", (ins SCC_CLASS:$src2)>, GFX12Name<"s_sub_co_ci_u32">,
                 Twin<"V_SUBB_U32">;

// A carry that anything but the next link of a chain reads is wanted as a lane mask, which the
// vector instruction gives at once.
class ScalarCarryFrag<SDPatternOperator op>
    : PatFrag<(ops node:$a, node:$b), (op $a, $b),
              [{ return !N->isDivergent() && carryStaysInSCC(N); }]>;

def : Pat<(ScalarCarryFrag<uaddo> i32:$a, i32:$b), (S_ADD_U32 $a, $b)>;
def : Pat<(ScalarCarryFrag<usubo> i32:$a, i32:$b), (S_SUB_U32 $a, $b)>;
def : Pat<(UniformTernaryFrag<uaddo_carry> i32:$a, i32:$b, i1:$c), (S_ADDC_U32 $a, $b, $c)>;
def : Pat<(UniformTernaryFrag<usubo_carry> i32:$a, i32:$b, i1:$c), (S_SUBB_U32 $a, $b, $c)>;

let Predicates = [isGFX12Plus] in {
  def S_ADD_U64 : SOP2<"s_add_nc_u64", i64, add>, Commutable;
  def S_SUB_U64 : SOP2<"s_sub_nc_u64", i64, sub>;
  def S_MUL_U64 : SOP2<"s_mul_u64", i64, mul>, Commutable;
}

// (a << n) + b. The predicate must be on the sum: a uniform shift may be added to a divergent b.
let Predicates = [isGFX9Plus], Defs = [SCC],
    LintWaiver = "Of two shifts that are added, either may be folded." in
  foreach amount = 1...4 in
    def "S_LSHL"#amount#"_ADD_U32" : SOP2<"s_lshl"#amount#"_add_u32", i32> {
      let Pattern = [(set i32:$sdst, (UniformBinFrag<add>
                                       (OneUseBinFrag<shl> i32:$src0, (i32 amount)), i32:$src1))];
    }

//--- Multiplication, minimum and maximum

def S_MUL_I32 : SOP2<"s_mul_i32", i32, mul>, Commutable, Twin<"V_MUL_LO_U32">;
let Predicates = [isGFX9Plus] in {
  def S_MUL_HI_U32 : SOP2<"s_mul_hi_u32", i32, mulhu>, Commutable, Twin<"V_MUL_HI_U32">;
  def S_MUL_HI_I32 : SOP2<"s_mul_hi_i32", i32, mulhs>, Commutable, Twin<"V_MUL_HI_I32">;
}

let Defs = [SCC] in {
  def S_MIN_I32 : SOP2<"s_min_i32", i32, smin>, Commutable, Twin<"V_MIN_I32">;
  def S_MAX_I32 : SOP2<"s_max_i32", i32, smax>, Commutable, Twin<"V_MAX_I32">;
  def S_MIN_U32 : SOP2<"s_min_u32", i32, umin>, Commutable, Twin<"V_MIN_U32">;
  def S_MAX_U32 : SOP2<"s_max_u32", i32, umax>, Commutable, Twin<"V_MAX_U32">;
  def S_ABS_I32 : SOP1<"s_abs_i32", i32, i32>;
}

def : Pat<(i32 (UniformBinFrag<smax> i32:$x, (ineg i32:$x))), (S_ABS_I32 $x)>;

//--- Logic, at both widths

def nand : PatFrag<(ops node:$a, node:$b), (not (OneUseBinFrag<and> $a, $b))>;
def nor : PatFrag<(ops node:$a, node:$b), (not (OneUseBinFrag<or> $a, $b))>;
def xnor : PatFrag<(ops node:$a, node:$b), (not (OneUseBinFrag<xor> $a, $b))>;
def andn2 : PatFrag<(ops node:$a, node:$b), (and $a, (OneUseUnaryFrag<not> $b))>;
def orn2 : PatFrag<(ops node:$a, node:$b), (or $a, (OneUseUnaryFrag<not> $b))>;

multiclass ScalarLogic<string name, SDPatternOperator op, list<string> twins = [],
                       string gfx11 = name> {
  let Defs = [SCC] in {
    def _B32 : SOP2<name#"_b32", i32, op>, GFX11Name<gfx11#"_b32"> { let VALUTwins = twins; }
    def _B64 : SOP2<name#"_b64", i64, op>, GFX11Name<gfx11#"_b64"> { let HalfTwin = NAME#"_B32"; }
    // On lane masks, so as wide as the wave.
    def _MASK : GCNInst<"SOP2", (outs SReg_1:$sdst), (ins SSrc_mask:$src0, SSrc_mask:$src1),
                        name#"_b", "$sdst, $src0, $src1">, GFX11Name<gfx11#"_b"> {
      let WaveSuffix = true;
    }
  }
}

let isCommutable = true in {
  defm S_AND : ScalarLogic<"s_and", and, ["V_AND_B32"]>;
  defm S_OR : ScalarLogic<"s_or", or, ["V_OR_B32"]>;
  defm S_XOR : ScalarLogic<"s_xor", xor, ["V_XOR_B32"]>;
  defm S_NAND : ScalarLogic<"s_nand", nand>;
  defm S_NOR : ScalarLogic<"s_nor", nor>;
  defm S_XNOR : ScalarLogic<"s_xnor", xnor, ["V_XNOR_B32"]>;
}
defm S_ANDN2 : ScalarLogic<"s_andn2", andn2, [], "s_and_not1">;
defm S_ORN2 : ScalarLogic<"s_orn2", orn2, [], "s_or_not1">;

let Defs = [SCC] in {
  def S_NOT_B32 : SOP1<"s_not_b32", i32, i32, not>, Twin<"V_NOT_B32">;
  def S_NOT_B64 : SOP1<"s_not_b64", i64, i64, not> { let HalfTwin = "S_NOT_B32"; }
}

//--- Shifts and bit fields

let Defs = [SCC] in {
  def S_LSHL_B32 : SOP2<"s_lshl_b32", i32, cshl_32>, Twin<"V_LSHLREV_B32", true>;
  def S_LSHR_B32 : SOP2<"s_lshr_b32", i32, csrl_32>, Twin<"V_LSHRREV_B32", true>;
  def S_ASHR_I32 : SOP2<"s_ashr_i32", i32, csra_32>, Twin<"V_ASHRREV_I32", true>;
  def S_LSHL_B64 : SOP2<"s_lshl_b64", i64, cshl_64, i32>, Twin<"V_LSHLREV_B64", true>;
  def S_LSHR_B64 : SOP2<"s_lshr_b64", i64, csrl_64, i32>, Twin<"V_LSHRREV_B64", true>;
  def S_ASHR_I64 : SOP2<"s_ashr_i64", i64, csra_64, i32>, Twin<"V_ASHRREV_I64", true>;

  // src1 is always a constant, with the offset in its low half and the width in its high half.
  def S_BFE_U32 : SOP2<"s_bfe_u32", i32>;
  def S_BFE_I32 : SOP2<"s_bfe_i32", i32>;
  // The offset of this one is always 0, and its width at most 32.
  def S_BFE_I64 : SOP2<"s_bfe_i64", i64, null_frag, i32>;
}
def S_BFM_B32 : SOP2<"s_bfm_b32", i32>, Twin<"V_BFM_B32">;
def S_SEXT_I32_I8 : SOP1<"s_sext_i32_i8", i32, i32>;
def S_SEXT_I32_I16 : SOP1<"s_sext_i32_i16", i32, i32>;

//--- Counting and reversing bits

def S_BREV_B32 : SOP1<"s_brev_b32", i32, i32, bitreverse>, Twin<"V_BFREV_B32">;
def S_BREV_B64 : SOP1<"s_brev_b64", i64, i64, bitreverse>;
let Defs = [SCC] in {
  def S_BCNT1_I32_B32 : SOP1<"s_bcnt1_i32_b32", i32, i32, ctpop>;
  def S_BCNT1_I32_B64 : SOP1<"s_bcnt1_i32_b64", i32, i64>;
}
def S_FF1_I32_B32 : SOP1<"s_ff1_i32_b32", i32, i32, AMDGPUffbl_b32>, GFX11Name<"s_ctz_i32_b32">,
                    Twin<"V_FFBL_B32">;
def S_FF1_I32_B64 : SOP1<"s_ff1_i32_b64", i32, i64, AMDGPUffbl_b32>, GFX11Name<"s_ctz_i32_b64">;
def S_FLBIT_I32_B32 : SOP1<"s_flbit_i32_b32", i32, i32, AMDGPUffbh_u32>,
                      GFX11Name<"s_clz_i32_u32">, Twin<"V_FFBH_U32">;
def S_FLBIT_I32_B64 : SOP1<"s_flbit_i32_b64", i32, i64, AMDGPUffbh_u32>, GFX11Name<"s_clz_i32_u64">;
def S_FLBIT_I32 : SOP1<"s_flbit_i32", i32, i32, AMDGPUffbh_i32>, GFX11Name<"s_cls_i32">,
                  Twin<"V_FFBH_I32">;

def : Pat<(i64 (UniformUnaryFrag<ctpop> i64:$x)),
          (REG_SEQUENCE SReg_64, (i32 (S_BCNT1_I32_B64 $x)), sub0, (i32 (S_MOV_B32 (i32 0))), sub1)>;

//--- Packing the low (L) or high (H) halves of two registers into one

let Predicates = [isGFX9Plus] in {
  def S_PACK_LL_B32_B16 : SOP2<"s_pack_ll_b32_b16", i32>;
  def S_PACK_LH_B32_B16 : SOP2<"s_pack_lh_b32_b16", i32>;
  def S_PACK_HH_B32_B16 : SOP2<"s_pack_hh_b32_b16", i32>;
}
def S_PACK_HL_B32_B16 : SOP2<"s_pack_hl_b32_b16", i32>, Requires<[isGFX11Plus]>;
