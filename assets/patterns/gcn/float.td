// Floating-point arithmetic in the vector unit.

// A product by 2, 4 or 0.5 as the output modifier. It ignores the sign of zero and denormals, so
// the selector accepts it only in a mode that does not care about them.
def VOP3OMod : ComplexPattern<untyped, 1, "SelectVOP3OMod", [], [], 0>;

// An instruction with three patterns: the operation alone, clamped, and scaled.
multiclass FloatOp<string format, string mnemonic, VOPProfile P, SDPatternOperator op> {
  def NAME : VOP<format, mnemonic, P, op>;

  defvar inst = !cast<Instruction>(NAME);
  defvar operation = (P.DstVT !setdagop(P.Match, OneUseFrag<op, P.Names>));
  defvar sources = !setdagop(P.Emit, inst);
  def : Pat<(AMDGPUclamp operation), !con(sources, (inst (i1 1)))>;
  if !eq(P.DstVT, f32) then
    def : Pat<(fmul operation, (f32 (VOP3OMod i32:$omod))), !con(sources, (inst (i1 0), $omod))>;
}

class Slow { bit Transcendental = true; }
class AccumulatesAs<string twin> { string Accumulating = twin; }

// The hardware's minimum follows the function's mode, which lowering has taken into account.
def fminnum_like : PatFrags<(ops node:$a, node:$b), [(fminnum_ieee $a, $b), (fminnum $a, $b)]>;
def fmaxnum_like : PatFrags<(ops node:$a, node:$b), [(fmaxnum_ieee $a, $b), (fmaxnum $a, $b)]>;
def fmad_like : PatFrags<(ops node:$a, node:$b, node:$c),
                         [(fmad $a, $b, $c), (AMDGPUfmad_ftz $a, $b, $c)]>;

//--- At all three widths. The binary f64 operations have only the long encoding.

foreach vt = [f16, f32, f64] in {
  defvar f = "_f"#vt.Size;
  defvar F = !toupper(f);
  defvar Unary = !cast<VOPProfile>("VOP"#F#F);
  defvar Binary = !cast<VOPProfile>("VOP"#F#F#F);
  defvar Ternary = !cast<VOPProfile>("VOP"#F#F#F#F);
  defvar format = !if(!eq(vt, f64), "VOP3", "VOP2");

  defm V_ADD#F : FloatOp<format, "v_add"#f, Binary, fadd>, Commutable;
  defm V_MUL#F : FloatOp<format, "v_mul"#f, Binary, fmul>, Commutable;
  defm V_MIN#F : FloatOp<format, "v_min"#f, Binary, fminnum_like>, Commutable,
                 GFX12Name<"v_min_num"#f>;
  defm V_MAX#F : FloatOp<format, "v_max"#f, Binary, fmaxnum_like>, Commutable,
                 GFX12Name<"v_max_num"#f>;
  defm V_FMA#F : FloatOp<"VOP3", "v_fma"#f, Ternary, fma>, Commutable, AccumulatesAs<"V_FMAC"#F>;
  def V_DIV_FIXUP#F : VOP<"VOP3", "v_div_fixup"#f, Ternary, AMDGPUdiv_fixup>;

  defm V_FLOOR#F : FloatOp<"VOP1", "v_floor"#f, Unary, ffloor>;
  defm V_CEIL#F : FloatOp<"VOP1", "v_ceil"#f, Unary, fceil>;
  defm V_TRUNC#F : FloatOp<"VOP1", "v_trunc"#f, Unary, ftrunc>;
  defm V_RNDNE#F : FloatOp<"VOP1", "v_rndne"#f, Unary, froundeven>;
  def V_FRACT#F : VOP<"VOP1", "v_fract"#f, Unary, AMDGPUfract>;
  def V_FREXP_MANT#F : VOP<"VOP1", "v_frexp_mant"#f, Unary, int_amdgcn_frexp_mant>;

  defm V_RCP#F : FloatOp<"VOP1", "v_rcp"#f, Unary, AMDGPUrcp>, Slow;
  defm V_RSQ#F : FloatOp<"VOP1", "v_rsq"#f, Unary, AMDGPUrsq>, Slow;
  defm V_SQRT#F : FloatOp<"VOP1", "v_sqrt"#f, Unary, AMDGPUsqrt>, Slow;

  if !ne(vt, f64) then {
    defm V_SUB#F : FloatOp<"VOP2", "v_sub"#f, Binary, fsub>, CommutesTo<"V_SUBREV"#F>;
    def V_SUBREV#F : VOPInst<"VOP2", "v_subrev"#f, Binary>, CommutesTo<"V_SUB"#F>;

    defm V_EXP#F : FloatOp<"VOP1", "v_exp"#f, Unary, AMDGPUexp>, Slow;
    defm V_LOG#F : FloatOp<"VOP1", "v_log"#f, Unary, AMDGPUlog>, Slow;
    def V_SIN#F : VOP<"VOP1", "v_sin"#f, Unary, AMDGPUsin>, Slow;
    def V_COS#F : VOP<"VOP1", "v_cos"#f, Unary, AMDGPUcos>, Slow;
  }

  // The maximum of a number and itself is that number, after the modifiers have had their say.
  defvar max = !cast<Instruction>("V_MAX"#F);
  def : Pat<(vt (AMDGPUclamp (VOP3Mods vt:$x, i32:$mods))), (max $mods, $x, $mods, $x, (i1 1))>;
  def : Pat<(vt (fcanonicalize (VOP3Mods vt:$x, i32:$mods))), (max $mods, $x, $mods, $x)>,
        Requires<!if(!eq(vt, f32), [isGFX9Plus], []<Predicate>)>;
}

// gfx8's maximum does not flush denormals, so it multiplies by 1.0 instead.
def : Pat<(f32 (fcanonicalize (VOP3Mods f32:$x, i32:$mods))),
          (V_MUL_F32 (i32 NoMods), (Constant32 (i32 0x3f800000)), $mods, $x)>,
      Requires<[isBeforeGFX9]>;

//--- v_mad rounds after the product and flushes denormals; v_fma does neither.

defm V_MAD_F32 : FloatOp<"VOP3", "v_mad_f32", VOP_F32_F32_F32_F32, fmad_like>, Commutable,
                 AccumulatesAs<"V_MAC_F32">, Requires<[HasMadMacF32Insts]>;
defm V_MAD_F16 : FloatOp<"VOP3", "v_mad_f16", VOP_F16_F16_F16_F16, fmad_like>, Commutable,
                 GFX9Name<"v_mad_legacy_f16">, AccumulatesAs<"V_MAC_F16">, Requires<[isBeforeGFX10]>;

// The short forms add to their destination. No pattern selects them; shrinking does.
class VOPAccumulate<string mnemonic, VOPProfile P, Predicate available>
    : GCNInst<"VOP2", P.Outs, P.Ins, mnemonic, "$vdst, $src0, $src1">, Commutable,
      Requires<[available]> {
  let Constraints = "$vdst = $src2";
  let Has16BitOperand = P.Has16Bits;
}
def V_MAC_F16 : VOPAccumulate<"v_mac_f16", VOP_F16_F16_F16_F16, isBeforeGFX10>;
def V_MAC_F32 : VOPAccumulate<"v_mac_f32", VOP_F32_F32_F32_F32, HasMadMacF32Insts>;
def V_FMAC_F16 : VOPAccumulate<"v_fmac_f16", VOP_F16_F16_F16_F16, isGFX10Plus>;
def V_FMAC_F32 : VOPAccumulate<"v_fmac_f32", VOP_F32_F32_F32_F32, HasDLInsts>;
def V_FMAC_F64 : VOPAccumulate<"v_fmac_f64", VOP_F64_F64_F64_F64, isGFX90APlus>;

//--- Exponents

def V_LDEXP_F16 : VOP<"VOP2", "v_ldexp_f16", VOP_F16_F16_I16, fldexp>;
def V_LDEXP_F32 : VOP<"VOP3", "v_ldexp_f32", VOP_F32_F32_I32, fldexp>;
def V_LDEXP_F64 : VOP<"VOP3", "v_ldexp_f64", VOP_F64_F64_I32, fldexp>;
def V_FREXP_EXP_I16_F16 : VOP<"VOP1", "v_frexp_exp_i16_f16", VOP_I16_F16, int_amdgcn_frexp_exp>;
def V_FREXP_EXP_I32_F32 : VOP<"VOP1", "v_frexp_exp_i32_f32", VOP_I32_F32, int_amdgcn_frexp_exp>;
def V_FREXP_EXP_I32_F64 : VOP<"VOP1", "v_frexp_exp_i32_f64", VOP_I32_F64, int_amdgcn_frexp_exp>;
def V_TRIG_PREOP_F64 : VOP<"VOP3", "v_trig_preop_f64", VOP_F64_F64_I32, int_amdgcn_trig_preop>;

//--- The steps of a division

def V_RCP_IFLAG_F32 : VOP<"VOP1", "v_rcp_iflag_f32", VOP_F32_F32, AMDGPUrcp_iflag>, Slow;

// These run between two changes of the denormal mode, so no pass may move them or share them.
let hasSideEffects = true in {
  def V_MUL_F32_STRICT : VOPInst<"VOP2", "v_mul_f32", VOP_F32_F32_F32>;
  def V_FMA_F32_STRICT : VOPInst<"VOP3", "v_fma_f32", VOP_F32_F32_F32_F32>;
}

foreach vt = [f32, f64] in {
  defvar f = "_f"#vt.Size;
  defvar P = VOPProfile<[vt, vt, vt, vt]>;

  // Its second output takes the place of the abs bits in the encoding, so nothing is folded.
  def V_DIV_SCALE#!toupper(f)
      : GCNInst<"VOP3", !con(P.Outs, (outs SReg_1:$sdst)), P.Sources, "v_div_scale"#f,
                "$vdst, $sdst, $src0, $src1, $src2">;
  def : Pat<(AMDGPUdiv_scale vt:$x, vt:$denominator, vt:$numerator),
            (!cast<Instruction>("V_DIV_SCALE"#!toupper(f))
               (i32 NoMods), $x, (i32 NoMods), $denominator, (i32 NoMods), $numerator)>;

  // It reads src3 from VCC.
  def V_DIV_FMAS#!toupper(f)
      : GCNInst<"VOP3", P.Outs, !con(P.Sources, (ins SReg_1:$src3)), "v_div_fmas"#f,
                "$vdst, $src0, $src1, $src2">, Special<"DivFmas"> {
    let Pattern = [(set vt:$vdst, !setdagop(!con(P.Match, (ins i1:$src3)), AMDGPUdiv_fmas))];
  }
}

//--- For graphics

def V_MUL_LEGACY_F32 : VOP<"VOP3", "v_mul_legacy_f32", VOP_F32_F32_F32, int_amdgcn_fmul_legacy>,
                       GFX11Name<"v_mul_dx9_zero_f32">;
foreach name = ["cubeid", "cubema", "cubesc", "cubetc"] in
  def !toupper("v_"#name#"_f32")
      : VOP<"VOP3", "v_"#name#"_f32", VOP_F32_F32_F32_F32, !cast<Intrinsic>("int_amdgcn_"#name)>;
def V_FMA_LEGACY_F32 : VOP<"VOP3", "v_fma_legacy_f32", VOP_F32_F32_F32_F32, int_amdgcn_fma_legacy>,
                       GFX11Name<"v_fma_dx9_zero_f32">, Requires<[HasGFX10_3Insts]>;
