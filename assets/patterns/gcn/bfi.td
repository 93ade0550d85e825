// Bit-field insert: v_bfi_b32 mask, a, b is (a & mask) | (b & ~mask).
//
// Only the vector unit has it. A uniform expression is better left to three scalar instructions
// than moved to VGPRs for one, so these patterns ask that the root be divergent.

// The same on each half of 64-bit values.
def BFI64 : OutPatFrag<(ops node:$mask, node:$a, node:$b),
  (REG_SEQUENCE VReg_64,
     (i32 (V_BFI_B32 (i32 (EXTRACT_SUBREG $mask, sub0)), (i32 (EXTRACT_SUBREG $a, sub0)),
                     (i32 (EXTRACT_SUBREG $b, sub0)))), sub0,
     (i32 (V_BFI_B32 (i32 (EXTRACT_SUBREG $mask, sub1)), (i32 (EXTRACT_SUBREG $a, sub1)),
                     (i32 (EXTRACT_SUBREG $b, sub1)))), sub1)>;

multiclass BFIPatterns<ValueType vt, SDPatternOperator bfi> {
  // The definition.
  def _Plain : Pat<(DivergentBinFrag<or> (and vt:$a, vt:$mask), (and vt:$b, (not vt:$mask))),
                   (bfi $mask, $a, $b)>;

  // SHA-256's Ch, "choose": where the mask is set, b ^ (a ^ b) leaves a.
  def _Ch : Pat<(DivergentBinFrag<xor> vt:$b, (and vt:$mask, (xor vt:$a, vt:$b))),
                (bfi $mask, $a, $b)>;
}

def BFI32 : OutPatFrag<(ops node:$mask, node:$a, node:$b), (V_BFI_B32 $mask, $a, $b)>;

let AddedComplexity = 1 in {
  defm BFI_I32 : BFIPatterns<i32, BFI32>;
  defm BFI_I64 : BFIPatterns<i64, BFI64>;

  // SHA-256's Ma, "majority": where x and y differ z decides, and elsewhere either of them does.
  def BFI_I32_Ma
      : Pat<(DivergentBinFrag<or> (and i32:$x, i32:$z), (and i32:$y, (or i32:$x, i32:$z))),
            (V_BFI_B32 (i32 (V_XOR_B32 $x, $y)), $z, $y)>;
  def BFI_I64_Ma
      : Pat<(DivergentBinFrag<or> (and i64:$x, i64:$z), (and i64:$y, (or i64:$x, i64:$z))),
            (REG_SEQUENCE VReg_64,
               (i32 (V_BFI_B32 (i32 (V_XOR_B32 (Lo32 $x), (Lo32 $y))), (Lo32 $z), (Lo32 $y))), sub0,
               (i32 (V_BFI_B32 (i32 (V_XOR_B32 (Hi32 $x), (Hi32 $y))), (Hi32 $z), (Hi32 $y))), sub1)>;
}

//--- copysign takes all bits but the top one from its first operand. In an f64 that bit is in the
// high word, and the low word passes through.

def CopySign32 : OutPatFrag<(ops node:$magnitude, node:$sign),
                            (V_BFI_B32 (i32 (S_MOV_B32 (i32 0x7fffffff))), $magnitude, $sign)>;

def CopySign_F32_F32 : Pat<(fcopysign f32:$x, f32:$s), (CopySign32 $x, $s)>;
def CopySign_F32_F64 : Pat<(fcopysign f32:$x, f64:$s), (CopySign32 $x, (Hi32 $s))>;
def CopySign_F64_F32 : Pat<(fcopysign f64:$x, f32:$s),
  (REG_SEQUENCE VReg_64, (Lo32 $x), sub0, (i32 (CopySign32 (Hi32 $x), $s)), sub1)>;
def CopySign_F64_F64 : Pat<(fcopysign f64:$x, f64:$s),
  (REG_SEQUENCE VReg_64, (Lo32 $x), sub0, (i32 (CopySign32 (Hi32 $x), (Hi32 $s))), sub1)>;
