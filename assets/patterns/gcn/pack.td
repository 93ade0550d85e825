// Two 16-bit values into one register. On gfx8 lowering does it with a shift and an or.

def V_PACK_B32_F16 : VOPInst<"VOP3", "v_pack_b32_f16", VOP_V2F16_F16_F16>, Requires<[isGFX9Plus]>;

// If the shift stays for another user anyway, its result may as well be packed.
def SoleHighHalf : PatFrag<(ops node:$x), (i16 (trunc (OneUseBinFrag<srl> (i32 $x), (i32 16))))>;

defvar ScalarBuild = UniformBinFrag<build_vector>;
defvar VectorBuild = DivergentBinFrag<build_vector>;

// A pair of floats that no pattern takes comes back here as a v2i16.
let Predicates = [isGFX9Plus] in {
  def : Pat<(v2i16 (build_vector i16:$lo, (i16 undef))), (COPY $lo)>;

  foreach empty = [(i16 undef), (i16 0)] in {
    def : Pat<(v2i16 (ScalarBuild empty, i16:$hi)), (S_LSHL_B32 $hi, (i32 16))>;
    def : Pat<(v2i16 (VectorBuild empty, i16:$hi)), (V_LSHLREV_B32 (i32 16), $hi)>;
  }
  def : Pat<(v2i16 (ScalarBuild i16:$lo, (i16 0))), (S_AND_B32 $lo, (Constant32 (i32 0xffff)))>;
  def : Pat<(v2i16 (VectorBuild i16:$lo, (i16 0))), (V_AND_B32 (Constant32 (i32 0xffff)), $lo)>;

  def : Pat<(v2i16 (ScalarBuild i16:$a, i16:$b)), (S_PACK_LL_B32_B16 $a, $b)>;
  def : Pat<(v2i16 (ScalarBuild i16:$a, (SoleHighHalf i32:$b))), (S_PACK_LH_B32_B16 $a, $b)>;
  def : Pat<(v2i16 (ScalarBuild (SoleHighHalf i32:$a), (SoleHighHalf i32:$b))),
            (S_PACK_HH_B32_B16 $a, $b)>;

  def : Pat<(v2i16 (VectorBuild i16:$a, i16:$b)), (Permute $b, $a, (i32 0x05040100))>;
  def : Pat<(v2i16 (VectorBuild i16:$a, (HighHalf i32:$b))),
            (V_BFI_B32 (Constant32 (i32 0xffff)), $a, $b)>;
  def : Pat<(v2i16 (VectorBuild (HighHalf i32:$a), i16:$b)), (V_ALIGNBIT_B32 $b, $a, (i32 16))>;
  def : Pat<(v2i16 (VectorBuild (HighHalf i32:$a), (HighHalf i32:$b))),
            (Permute $b, $a, (i32 0x07060302))>;
}
def : Pat<(v2i16 (ScalarBuild (SoleHighHalf i32:$a), i16:$b)), (S_PACK_HL_B32_B16 $a, $b)>,
      Requires<[isGFX11Plus]>;

// v_pack is arithmetic, and would quiet a NaN or flush a denormal that came from elsewhere.
def CanonicalBuild : PatFrag<(ops node:$a, node:$b), (build_vector $a, $b),
                             [{ return hasCanonicalLanes(N); }]>;
let LintWaiver = "`pack-as-integers` takes only the lanes that are not canonical." in
def : VOPPat<CanonicalBuild, V_PACK_B32_F16, VOP_V2F16_F16_F16>,
      Requires<[isGFX9Plus, NotUseRealTrue16Insts]>;
