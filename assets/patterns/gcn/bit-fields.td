// Masks, fields, funnel shifts and bytes.

//--- With a constant, v_bfi is also the vector unit's and-not and or-not.

def : Pat<(DivergentBinFrag<and> i32:$a, (OneUseUnaryFrag<not> i32:$b)),
          (V_BFI_B32 $b, (i32 0), $a)>;
def : Pat<(DivergentBinFrag<or> i32:$a, (OneUseUnaryFrag<not> i32:$b)),
          (V_BFI_B32 $b, $a, (i32 -1))>;
def : Pat<(DivergentBinFrag<and> i64:$a, (OneUseUnaryFrag<not> i64:$b)),
          (VectorPair (V_BFI_B32 (Lo32 $b), (i32 0), (Lo32 $a)),
                      (V_BFI_B32 (Hi32 $b), (i32 0), (Hi32 $a)))>;
def : Pat<(DivergentBinFrag<or> i64:$a, (OneUseUnaryFrag<not> i64:$b)),
          (VectorPair (V_BFI_B32 (Lo32 $b), (Lo32 $a), (i32 -1)),
                      (V_BFI_B32 (Hi32 $b), (Hi32 $a), (i32 -1)))>;

//--- Bit-field mask: `width` ones, shifted left by `offset`.

def low_ones : PatFrags<(ops node:$width),
  [(add (shl 1, $width), -1), (not (shl -1, $width))]>;

def : Pat<(i32 (UniformBinFrag<shl> (low_ones i32:$width), i32:$offset)),
          (S_BFM_B32 $width, $offset)>;
def : Pat<(i32 (DivergentBinFrag<shl> (low_ones i32:$width), i32:$offset)),
          (V_BFM_B32 $width, $offset)>;
def : Pat<(i32 (UniformBinFrag<add> (shl 1, i32:$width), -1)), (S_BFM_B32 $width, (i32 0))>;
def : Pat<(i32 (DivergentBinFrag<add> (shl 1, i32:$width), -1)), (V_BFM_B32 $width, (i32 0))>;

//--- Bit-field extract. A Rust rule finds the fields whose offset and width are both constants.

def : Pat<(AMDGPUbfe_u32 i32:$x, i32:$offset, i32:$width), (V_BFE_U32 $x, $offset, $width)>;
def : Pat<(AMDGPUbfe_i32 i32:$x, i32:$offset, i32:$width), (V_BFE_I32 $x, $offset, $width)>;

// The field for the width has five bits, so it cannot say 32.
def LowMask : ImmLeaf<i32, [{ return isMask_32(Imm) && Imm != -1; }]>;
def MaskWidth : SDNodeXForm<imm, [{
  return CurDAG->getTargetConstant(popcount(N->getZExtValue()), SDLoc(N), MVT::i32);
}]>;

def : Pat<(DivergentBinFrag<and> (srl i32:$x, i32:$offset), LowMask:$mask),
          (V_BFE_U32 $x, $offset, (MaskWidth $mask))>;
// Only where the shift goes away with the mask.
def unshared_low_ones : PatFrags<(ops node:$width),
  [(add (OneUseBinFrag<shl> 1, $width), -1), (not (OneUseBinFrag<shl> -1, $width))]>;

let AddedComplexity = 1 in
def : Pat<(DivergentBinFrag<and> i32:$x, (OneUseUnaryFrag<unshared_low_ones> i32:$width)),
          (V_BFE_U32 $x, (i32 0), $width)>;

// The next three keep the low `width` bits by shifting the others out. That is fine for a width of
// 32, but v_bfe reads its width modulo 32 and would give 0. So the width must be provably smaller.
def Below32 : PatLeaf<(i32 srcvalue), [{
  return CurDAG->computeKnownBits(SDValue(N, 0)).countMaxActiveBits() <= 5;
}]>;

def : Pat<(DivergentBinFrag<and> i32:$x, (OneUseBinFrag<srl> -1, (sub 32, Below32:$width))),
          (V_BFE_U32 $x, (i32 0), $width)>;
def : Pat<(DivergentBinFrag<srl> (OneUseBinFrag<shl> i32:$x, (sub 32, Below32:$width)),
                                 (sub 32, i32:$width)),
          (V_BFE_U32 $x, (i32 0), $width)>;
def : Pat<(DivergentBinFrag<sra> (OneUseBinFrag<shl> i32:$x, (sub 32, Below32:$width)),
                                 (sub 32, i32:$width)),
          (V_BFE_I32 $x, (i32 0), $width)>;

//--- Funnel shifts. v_alignbit shifts two joined words right; the scalar unit uses a 64-bit shift.

def : Pat<(DivergentTernaryFrag<fshr> i32:$hi, i32:$lo, i32:$n), (V_ALIGNBIT_B32 $hi, $lo, $n)>;
def : Pat<(DivergentBinFrag<rotr> i32:$x, i32:$n), (V_ALIGNBIT_B32 $x, $x, $n)>;

def Modulo32 : SDNodeXForm<imm, [{
  return CurDAG->getTargetConstant(N->getZExtValue() & 31, SDLoc(N), MVT::i32);
}]>;
def ScalarFunnel : OutPatFrag<(ops node:$hi, node:$lo, node:$n),
                              (EXTRACT_SUBREG (i64 (S_LSHR_B64 (i64 (ScalarPair $lo, $hi)), $n)), sub0)>;

def : Pat<(UniformTernaryFrag<fshr> i32:$hi, i32:$lo, i32:$n),
          (ScalarFunnel $hi, $lo, (i32 (S_AND_B32 $n, (i32 31))))>;
def : Pat<(UniformTernaryFrag<fshr> i32:$hi, i32:$lo, (i32 imm:$n)),
          (ScalarFunnel $hi, $lo, (Modulo32 $n))>;
def : Pat<(UniformBinFrag<rotr> i32:$x, i32:$n),
          (ScalarFunnel $x, $x, (i32 (S_AND_B32 $n, (i32 31))))>;
def : Pat<(UniformBinFrag<rotr> i32:$x, (i32 imm:$n)), (ScalarFunnel $x, $x, (Modulo32 $n))>;

// The low word of a 64-bit shift by less than 32.
def : Pat<(i32 (DivergentUnaryFrag<trunc> (srl i64:$x, Below32:$n))),
          (V_ALIGNBIT_B32 (Hi32 $x), (Lo32 $x), $n)>;

//--- Bytes. Each byte of v_perm's selector picks one: 0 to 3 from src1, 4 to 7 from src0, 12 zero.

def Permute : OutPatFrag<(ops node:$hi, node:$lo, node:$selector),
                         (V_PERM_B32 $hi, $lo, (Constant32 $selector))>;

def : Pat<(AMDGPUperm i32:$hi, i32:$lo, i32:$selector), (V_PERM_B32 $hi, $lo, $selector)>;
def : Pat<(bswap i16:$x), (Permute (i32 0), $x, (i32 0x0c0c0001))>;
def : Pat<(i32 (zext (bswap i16:$x))), (Permute (i32 0), $x, (i32 0x0c0c0001))>;
def : Pat<(bswap v2i16:$x), (Permute (i32 0), $x, (i32 0x02030001))>;
def : Pat<(bswap i32:$x), (Permute (i32 0), $x, (i32 0x00010203))>;
def : Pat<(bswap i64:$x), (VectorPair (Permute (i32 0), (Hi32 $x), (i32 0x00010203)),
                                      (Permute (i32 0), (Lo32 $x), (i32 0x00010203)))>;

foreach name = ["alignbyte_b32", "lerp_u8", "sad_u8", "sad_hi_u8", "sad_u16", "msad_u8"] in {
  defvar intrinsic = "int_amdgcn_"#!subst("_b32", "", !subst("lerp_u8", "lerp", name));
  def !toupper("v_"#name) : VOP<"VOP3", "v_"#name, VOP_I32_I32_I32_I32, !cast<Intrinsic>(intrinsic)>;
}

//--- A pair of words merged by a mask, as in bfi.td. Its complement is a `vnot`.

let AddedComplexity = 1 in {
  def : Pat<(DivergentBinFrag<or> (and v2i32:$a, v2i32:$mask), (and v2i32:$b, (vnot v2i32:$mask))),
            (BFI64 $mask, $a, $b)>;
  def : Pat<(DivergentBinFrag<xor> v2i32:$b, (and v2i32:$mask, (xor v2i32:$a, v2i32:$b))),
            (BFI64 $mask, $a, $b)>;
}
