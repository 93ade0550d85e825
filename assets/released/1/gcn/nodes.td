// Nodes that only this target has. Lowerings and combines make them.

class GCNNode<string name, SDTypeProfile profile, string summary,
              list<SDNodeProperty> properties = []>
    : SDNode<"AMDGPUISD::"#name, profile, properties> {
  let Summary = summary;
}

def SDTSameTernary : SDTypeProfile<1, 3,
  [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>;

//--- Integers

def AMDGPUmul_u24 : GCNNode<"MUL_U24", SDTIntBinOp,
  "Multiplies the low 24 bits of two unsigned numbers.", Commutes>;
def AMDGPUmul_i24 : GCNNode<"MUL_I24", SDTIntBinOp,
  "Multiplies the low 24 bits of two signed numbers.", Commutes>;
def AMDGPUmulhi_u24 : GCNNode<"MULHI_U24", SDTIntBinOp,
  "Bits 32 to 47 of an unsigned 24-bit product.", Commutes>;
def AMDGPUmulhi_i24 : GCNNode<"MULHI_I24", SDTIntBinOp,
  "Bits 32 to 63 of a signed 24-bit product.", Commutes>;

def SDTMad64 : SDTypeProfile<1, 3,
  [SDTCisVT<0, i64>, SDTCisVT<1, i32>, SDTCisVT<2, i32>, SDTCisVT<3, i64>]>;
def AMDGPUmad_u64_u32 : GCNNode<"MAD_U64_U32", SDTMad64,
  "Adds the full product of two unsigned 32-bit numbers to a 64-bit one.">;
def AMDGPUmad_i64_i32 : GCNNode<"MAD_I64_I32", SDTMad64,
  "Adds the full product of two signed 32-bit numbers to a 64-bit one.">;

def AMDGPUbfe_u32 : GCNNode<"BFE_U32", SDTSameTernary,
  "A bit field, by offset and width, zero-extended.">;
def AMDGPUbfe_i32 : GCNNode<"BFE_I32", SDTSameTernary,
  "A bit field, by offset and width, sign-extended.">;
def AMDGPUperm : GCNNode<"PERM", SDTSameTernary,
  "Builds a word from the eight bytes of two others; each byte of the third operand picks one.">;

def AMDGPUffbh_u32 : GCNNode<"FFBH_U32", SDTIntBitCountUnaryOp,
  "Counts leading zeros, and gives -1 for zero.">;
def AMDGPUffbh_i32 : GCNNode<"FFBH_I32", SDTIntBitCountUnaryOp,
  "Counts the leading bits that equal the sign, and gives -1 if all do.">;
def AMDGPUffbl_b32 : GCNNode<"FFBL_B32", SDTIntBitCountUnaryOp,
  "Counts trailing zeros, and gives -1 for zero.">;

//--- Floats

def AMDGPUfmed3 : GCNNode<"FMED3", SDTFPTernaryOp, "The median of three numbers.">;
def AMDGPUclamp : GCNNode<"CLAMP", SDTFPUnaryOp, "Limits a number to [0, 1]; a NaN gives 0.">;
def AMDGPUrcp : GCNNode<"RCP", SDTFPUnaryOp, "Approximately 1 / x.">;
def AMDGPUrcp_iflag : GCNNode<"RCP_IFLAG", SDTFPUnaryOp,
  "Approximately 1 / x, as the first step of an integer division.">;
def AMDGPUrsq : GCNNode<"RSQ", SDTFPUnaryOp, "Approximately 1 / sqrt(x).">;
def AMDGPUsqrt : GCNNode<"SQRT", SDTFPUnaryOp, "Approximately sqrt(x).">;
def AMDGPUexp : GCNNode<"EXP", SDTFPUnaryOp, "Approximately 2^x, never a denormal f32.">;
def AMDGPUlog : GCNNode<"LOG", SDTFPUnaryOp, "Approximately log2(x); a denormal f32 counts as 0.">;
def AMDGPUsin : GCNNode<"SIN_HW", SDTFPUnaryOp, "The sine of an angle given in turns.">;
def AMDGPUcos : GCNNode<"COS_HW", SDTFPUnaryOp, "The cosine of an angle given in turns.">;
def AMDGPUfract : GCNNode<"FRACT", SDTFPUnaryOp, "x - floor(x), always below 1.">;
def AMDGPUfmad_ftz : GCNNode<"FMAD_FTZ", SDTFPTernaryOp,
  "Multiply and add, flushing denormals whatever the mode.">;

def AMDGPUdiv_scale : GCNNode<"DIV_SCALE", SDTypeProfile<2, 3,
  [SDTCisFP<0>, SDTCisVT<1, i1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>, SDTCisSameAs<0, 4>]>,
  "Scales a numerator or denominator away from the denormals, and says whether to scale back.">;
def AMDGPUdiv_fmas : GCNNode<"DIV_FMAS", SDTypeProfile<1, 4,
  [SDTCisFP<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>, SDTCisVT<4, i1>]>,
  "A fused multiply-add that undoes the scaling of DIV_SCALE.">;
def AMDGPUdiv_fixup : GCNNode<"DIV_FIXUP", SDTFPTernaryOp,
  "Corrects a quotient for zeros, infinities and NaNs.">;

foreach byte = 0...3 in
  def "AMDGPUcvt_f32_ubyte"#byte : GCNNode<"CVT_F32_UBYTE"#byte, SDTIntToFPOp,
    "Converts one byte of a word to a float.">;

//--- Waves and addresses

def AMDGPUballot : GCNNode<"BALLOT", SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisVT<1, i1>]>,
  "A condition of all running lanes, as the bits of one integer.">;
def AMDGPUpc_add_rel_offset : GCNNode<"PC_ADD_REL_OFFSET",
  SDTypeProfile<1, 1, [SDTCisVT<0, i64>, SDTCisVT<1, i64>]>,
  "The address of a symbol, as a distance from the program counter.">;
