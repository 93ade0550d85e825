// Conversions. The mnemonic names the result first.

class Convert<string to, string from, ValueType dst, ValueType src, SDPatternOperator op>
    : VOP<"VOP1", "v_cvt_"#to#"_"#from, VOPProfile<[dst, src]>, op>;

defm V_CVT_F32_F16 : FloatOp<"VOP1", "v_cvt_f32_f16", VOP_F32_F16, fpextend>;
defm V_CVT_F16_F32 : FloatOp<"VOP1", "v_cvt_f16_f32", VOP_F16_F32, fpround>;
def V_CVT_F64_F32 : Convert<"f64", "f32", f64, f32, fpextend>;
def V_CVT_F32_F64 : Convert<"f32", "f64", f32, f64, fpround>;

// Between floats and integers.
foreach vt = [f16, f32, f64] in {
  defvar integer = !if(!eq(vt, f16), i16, i32);
  defvar f = "f"#vt.Size;
  defvar i = "i"#integer.Size;
  defvar u = "u"#integer.Size;
  def !toupper("v_cvt_"#f#"_"#i) : Convert<f, i, vt, integer, sint_to_fp>;
  def !toupper("v_cvt_"#f#"_"#u) : Convert<f, u, vt, integer, uint_to_fp>;
  def !toupper("v_cvt_"#i#"_"#f) : Convert<i, f, integer, vt, fp_to_sint>;
  def !toupper("v_cvt_"#u#"_"#f) : Convert<u, f, integer, vt, fp_to_uint>;
}

foreach byte = 0...3 in
  def V_CVT_F32_UBYTE#byte
      : Convert<"f32", "ubyte"#byte, f32, i32, !cast<SDNode>("AMDGPUcvt_f32_ubyte"#byte)>;

def V_CVT_OFF_F32_I4 : VOP<"VOP1", "v_cvt_off_f32_i4", VOP_F32_I32, int_amdgcn_cvt_off_f32_i4>;
def V_CVT_PK_U8_F32 : VOP<"VOP3", "v_cvt_pk_u8_f32", VOPProfile<[i32, f32, i32, i32]>,
                          int_amdgcn_cvt_pk_u8_f32>;

//--- Two at a time

def V_CVT_PKRTZ_F16_F32 : VOPInst<"VOP3", "v_cvt_pkrtz_f16_f32", VOP_V2F16_F32_F32>,
                          GFX11Name<"v_cvt_pk_rtz_f16_f32">;
def : VOPPat<int_amdgcn_cvt_pkrtz, V_CVT_PKRTZ_F16_F32, VOP_V2F16_F32_F32>;
def : Pat<(v2f16 (AMDGPUclamp (OneUseBinFrag<int_amdgcn_cvt_pkrtz> (f32 (VOP3Mods f32:$lo, i32:$lo_mods)),
                                                                  (f32 (VOP3Mods f32:$hi, i32:$hi_mods))))),
          (V_CVT_PKRTZ_F16_F32 $lo_mods, $lo, $hi_mods, $hi, (i1 1))>;

foreach kind = ["i", "u"] in {
  def !toupper("v_cvt_pknorm_"#kind#"16_f32")
      : VOP<"VOP3", "v_cvt_pknorm_"#kind#"16_f32", VOP_V2I16_F32_F32,
            !cast<Intrinsic>("int_amdgcn_cvt_pknorm_"#kind#"16")>,
        GFX11Name<"v_cvt_pk_norm_"#kind#"16_f32">;
  def !toupper("v_cvt_pk_"#kind#"16_"#kind#"32")
      : VOP<"VOP3", "v_cvt_pk_"#kind#"16_"#kind#"32", VOP_V2I16_I32_I32,
            !cast<Intrinsic>("int_amdgcn_cvt_pk_"#kind#"16")>;
}

// Elsewhere, rounding to bf16 is expanded into integer arithmetic.
let Predicates = [HasBF16ConversionInsts] in {
  def V_CVT_PK_BF16_F32 : VOPInst<"VOP3", "v_cvt_pk_bf16_f32", VOP_V2BF16_F32_F32>;
  def : Pat<(bf16 (fpround (f32 (VOP3Mods f32:$x, i32:$mods)))),
            (V_CVT_PK_BF16_F32 $mods, $x, (i32 NoMods), (i32 0))>;
  def : Pat<(v2bf16 (build_vector (bf16 (fpround (f32 (VOP3Mods f32:$lo, i32:$lo_mods)))),
                                  (bf16 (fpround (f32 (VOP3Mods f32:$hi, i32:$hi_mods)))))),
            (V_CVT_PK_BF16_F32 $lo_mods, $lo, $hi_mods, $hi)>;
}
