// 32-bit floats. The hardware flushes denormals, and has no division or exact square root. The
// instructions without _IEEE or _DX10 keep Direct3D 9's rules for NaNs and for zero times infinity.

let TakesModifiers = true in {
  def ADD : Binary<"ADD", fadd, f32, "Adds floats.">;
  def MUL_IEEE : Binary<"MUL_IEEE", fmul, f32, "Multiplies floats.">;
  def MUL : ALU2<"MUL", "Multiplies floats; zero times anything is zero.">;
  def MULADD_IEEE : Ternary<"MULADD_IEEE", fmad, f32, "Multiplies, rounds and adds.">;
  def FMA : Ternary<"FMA", fma, f32, "Multiplies and adds with one rounding.">, Requires<[HasFMA]>;

  def MIN_DX10 : Binary<"MIN_DX10", fminnum, f32, "The smaller float; a NaN loses.">;
  def MAX_DX10 : Binary<"MAX_DX10", fmaxnum, f32, "The larger float; a NaN loses.">;
  def MIN : ALU2<"MIN", "src0 < src1 ? src0 : src1.">;
  def MAX : ALU2<"MAX", "src0 >= src1 ? src0 : src1.">;

  def FLOOR : Unary<"FLOOR", ffloor, f32, "Rounds down.">;
  def CEIL : Unary<"CEIL", fceil, f32, "Rounds up.">;
  def TRUNC : Unary<"TRUNC", ftrunc, f32, "Rounds toward zero.">;
  def RNDNE : Unary<"RNDNE", frint, f32, "Rounds to the nearest whole number, halves to even.">;
  def FRACT : Unary<"FRACT", AMDGPUfract, f32, "x - floor(x).">;
}

def : Pat<(fsub f32:$a, f32:$b), (ADD $a, (f32 (FNEG_R600 $b)))>;
def : Pat<(fnearbyint f32:$x), (RNDNE $x)>;
def : Pat<(froundeven f32:$x), (RNDNE $x)>;

//--- The transcendental unit

let TakesModifiers = true, Slots = "trans", FillsGroupOnCayman = true in {
  def RECIP_IEEE : ALU1<"RECIP_IEEE", "1 / x.">;
  def RECIPSQRT_IEEE : ALU1<"RECIPSQRT_IEEE", "1 / sqrt(x).">;
  def EXP_IEEE : Unary<"EXP_IEEE", AMDGPUexp, f32, "2 to a power.">;
  def LOG_IEEE : Unary<"LOG_IEEE", AMDGPUlog, f32, "The logarithm to base 2.">;
  def SIN : Unary<"SIN", AMDGPUsin, f32, "The sine of an angle in turns.">;
  def COS : Unary<"COS", AMDGPUcos, f32, "The cosine of an angle in turns.">;
}

def FPOne : FPImmLeaf<f32, [{ return Imm.isExactlyValue(1.0); }]>;
def FPZero : FPImmLeaf<f32, [{ return Imm.isPosZero(); }]>;

def : Pat<(fdiv f32:$a, f32:$b), (MUL_IEEE $a, (f32 (RECIP_IEEE $b)))>;
def : Pat<(fdiv FPOne, f32:$x), (RECIP_IEEE $x)>;
def : Pat<(fdiv FPOne, (fsqrt f32:$x)), (RECIPSQRT_IEEE $x)>;
def : Pat<(fsqrt f32:$x), (RECIP_IEEE (f32 (RECIPSQRT_IEEE $x)))>;

// MUL, so that 0 to the power of 0 is 1.
def : Pat<(fpow f32:$x, f32:$y), (EXP_IEEE (f32 (MUL $y, (f32 (LOG_IEEE $x)))))>;

//--- Conversions

let Slots = "trans" in {
  def INT_TO_FLT : ALU1<"INT_TO_FLT", "Converts a signed integer to a float.">;
  def UINT_TO_FLT : ALU1<"UINT_TO_FLT", "Converts an unsigned integer to a float.">;
  let TakesModifiers = true in
  def FLT_TO_UINT : ALU1<"FLT_TO_UINT", "Converts a float to an unsigned integer.">;
}

let Slots = "vector" in {
  def FLT16_TO_FLT32 : ALU1<"FLT16_TO_FLT32", "Widens the half in the low 16 bits.">;
  let TakesModifiers = true in {
    def FLT32_TO_FLT16 : ALU1<"FLT32_TO_FLT16", "Rounds a float to a half.">;
    def FLT_TO_INT : ALU1<"FLT_TO_INT", "Converts a float to a signed integer.">;
  }
}

def : Pat<(f32 (sint_to_fp i32:$x)), (INT_TO_FLT $x)>;
def : Pat<(f32 (uint_to_fp i32:$x)), (UINT_TO_FLT $x)>;
def : Pat<(f32 (f16_to_fp i32:$x)), (FLT16_TO_FLT32 $x)>;
def : Pat<(i32 (fp_to_f16 f32:$x)), (FLT32_TO_FLT16 $x)>;

// The conversions round as the mode says, and IR wants them to round toward zero.
def : Pat<(i32 (fp_to_sint f32:$x)), (FLT_TO_INT (f32 (TRUNC $x)))>;
def : Pat<(i32 (fp_to_uint f32:$x)), (FLT_TO_UINT (f32 (TRUNC $x)))>;

// Cayman lacks RECIP_UINT. The factor is a float just under 2^32, so that rounding cannot make the
// estimate too large.
def : Pat<(AMDGPUurecip i32:$x),
          (FLT_TO_UINT (f32 (MUL_IEEE (f32 (RECIP_IEEE (f32 (UINT_TO_FLT $x)))),
                                      (Imm (i32 0x4f7ffffe)))))>, Requires<[IsCayman]>;
