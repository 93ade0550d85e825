// From gfx12 the scalar unit has floats too, without modifiers. The complex patterns of their
// vector twins count for more than a predicate, so these need added complexity to be tried first.

class ScalarFloat<string name> : Twin<!toupper("v_"#name)>, Requires<[HasSALUFloatInsts]> {
  int AddedComplexity = 10;
}

foreach vt = [f16, f32] in {
  defvar f = "_f"#vt.Size;
  defvar F = !toupper(f);

  def S_ADD#F : SOP2<"s_add"#f, vt, fadd>, Commutable, ScalarFloat<"add"#f>;
  def S_SUB#F : SOP2<"s_sub"#f, vt, fsub>, ScalarFloat<"sub"#f>;
  def S_MUL#F : SOP2<"s_mul"#f, vt, fmul>, Commutable, ScalarFloat<"mul"#f>;
  def S_MIN#F : SOP2<"s_min_num"#f, vt, fminnum_like>, Commutable, ScalarFloat<"min"#f>;
  def S_MAX#F : SOP2<"s_max_num"#f, vt, fmaxnum_like>, Commutable, ScalarFloat<"max"#f>;
  def S_MINIMUM#F : SOP2<"s_minimum"#f, vt, fminimum>, Commutable, ScalarFloat<"minimum"#f>;
  def S_MAXIMUM#F : SOP2<"s_maximum"#f, vt, fmaximum>, Commutable, ScalarFloat<"maximum"#f>;

  def S_FLOOR#F : SOP1<"s_floor"#f, vt, vt, ffloor>, ScalarFloat<"floor"#f>;
  def S_CEIL#F : SOP1<"s_ceil"#f, vt, vt, fceil>, ScalarFloat<"ceil"#f>;
  def S_TRUNC#F : SOP1<"s_trunc"#f, vt, vt, ftrunc>, ScalarFloat<"trunc"#f>;
  def S_RNDNE#F : SOP1<"s_rndne"#f, vt, vt, froundeven>, ScalarFloat<"rndne"#f>;

  defvar source = SSrcFor<vt>.ret;
  def S_FMAC#F : GCNInst<"SOP2", (outs SReg_32:$sdst), (ins source:$src0, source:$src1, SReg_32:$src2),
                         "s_fmac"#f, "$sdst, $src0, $src1">, Commutable, ScalarFloat<"fma"#f> {
    let Pattern = [(set vt:$sdst, (UniformTernaryFrag<fma> vt:$src0, vt:$src1, vt:$src2))];
    let Constraints = "$sdst = $src2";
  }
}

def S_CVT_F32_I32 : SOP1<"s_cvt_f32_i32", f32, i32, sint_to_fp>, ScalarFloat<"cvt_f32_i32">;
def S_CVT_F32_U32 : SOP1<"s_cvt_f32_u32", f32, i32, uint_to_fp>, ScalarFloat<"cvt_f32_u32">;
def S_CVT_I32_F32 : SOP1<"s_cvt_i32_f32", i32, f32, fp_to_sint>, ScalarFloat<"cvt_i32_f32">;
def S_CVT_U32_F32 : SOP1<"s_cvt_u32_f32", i32, f32, fp_to_uint>, ScalarFloat<"cvt_u32_f32">;
def S_CVT_F16_F32 : SOP1<"s_cvt_f16_f32", f16, f32, fpround>, ScalarFloat<"cvt_f16_f32">;
def S_CVT_F32_F16 : SOP1<"s_cvt_f32_f16", f32, f16, fpextend>, ScalarFloat<"cvt_f32_f16">;

let AddedComplexity = 10, Predicates = [HasSALUFloatInsts] in {
  def S_CVT_HI_F32_F16 : SOP1<"s_cvt_hi_f32_f16", f32, i32>;
  def : Pat<(f32 (UniformUnaryFrag<fpextend> (f16 (bitconvert (i16 (trunc (srl i32:$x, (i32 16)))))))),
            (S_CVT_HI_F32_F16 $x)>;
  def S_CVT_PK_RTZ_F16_F32 : GCNInst<"SOP2", (outs SReg_32:$sdst), (ins SSrcFor<f32>.ret:$src0, SSrcFor<f32>.ret:$src1),
                                     "s_cvt_pk_rtz_f16_f32", "$sdst, $src0, $src1">, Twin<"V_CVT_PKRTZ_F16_F32">;
  def : Pat<(v2f16 (UniformBinFrag<int_amdgcn_cvt_pkrtz> f32:$x, f32:$y)), (S_CVT_PK_RTZ_F16_F32 $x, $y)>;
}

//--- These run on the vector unit, and so have modifiers, but read and write SGPRs.

multiclass ScalarTranscendental<string name, SDPatternOperator op> {
  foreach vt = [f16, f32] in {
    defvar f = name#"_f"#vt.Size;
    def _F#vt.Size
        : GCNInst<"VOP3", (outs SReg_32:$vdst),
                  (ins SrcMods:$src0_modifiers, SSrcFor<vt>.ret:$src0, Clamp:$clamp, OMod:$omod),
                  "v_s_"#f, "$vdst, $src0">, ScalarFloat<f>, Slow {
      let Pattern = [(set vt:$vdst, (UniformUnaryFrag<op> (vt (VOP3Mods vt:$src0, i32:$src0_modifiers))))];
    }
  }
}

defm V_S_EXP : ScalarTranscendental<"exp", AMDGPUexp>;
defm V_S_LOG : ScalarTranscendental<"log", AMDGPUlog>;
defm V_S_RCP : ScalarTranscendental<"rcp", AMDGPUrcp>;
defm V_S_RSQ : ScalarTranscendental<"rsq", AMDGPUrsq>;
defm V_S_SQRT : ScalarTranscendental<"sqrt", AMDGPUsqrt>;
