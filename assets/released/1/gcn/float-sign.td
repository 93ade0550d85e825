// fneg and fabs where no user took them as a modifier: logic on the sign bit.

def fneg_fabs : PatFrag<(ops node:$x), (fneg (fabs $x))>;

multiclass SignOp<SDPatternOperator op, ValueType vt, Instruction scalar, Instruction vector,
                  int mask> {
  defvar constant = (Constant32 (i32 mask));
  if !eq(vt, f64) then {
    def : Pat<(UniformUnaryFrag<op> f64:$x), (ScalarPair (Lo32 $x), (scalar (Hi32 $x), constant))>;
    def : Pat<(DivergentUnaryFrag<op> f64:$x), (VectorPair (Lo32 $x), (vector constant, (Hi32 $x)))>;
  } else if !eq(vt, v2f32) then {
    def : Pat<(UniformUnaryFrag<op> v2f32:$x),
              (ScalarPair (scalar (Lo32 $x), constant), (scalar (Hi32 $x), constant))>;
    def : Pat<(DivergentUnaryFrag<op> v2f32:$x),
              (VectorPair (vector constant, (Lo32 $x)), (vector constant, (Hi32 $x)))>;
  } else {
    def : Pat<(UniformUnaryFrag<op> vt:$x), (scalar $x, constant)>;
    def : Pat<(DivergentUnaryFrag<op> vt:$x), (vector constant, $x)>;
  }
}

multiclass SignOps<ValueType vt, int signs, int others, string vectorWidth = "B32"> {
  defm : SignOp<fneg, vt, S_XOR_B32, !cast<Instruction>("V_XOR_"#vectorWidth), signs>;
  defm : SignOp<fabs, vt, S_AND_B32, !cast<Instruction>("V_AND_"#vectorWidth), others>;
  defm : SignOp<fneg_fabs, vt, S_OR_B32, !cast<Instruction>("V_OR_"#vectorWidth), signs>;
}

defm : SignOps<f16, 0x8000, 0x7fff, "B16">, Requires<[UseRealTrue16Insts]>;
foreach vt = [f16, bf16] in
  defm : SignOps<vt, 0x8000, 0x7fff>;
foreach vt = [v2f16, v2bf16] in
  defm : SignOps<vt, 0x80008000, 0x7fff7fff>;
foreach vt = [f32, f64, v2f32] in
  defm : SignOps<vt, 0x80000000, 0x7fffffff>;

//--- copysign with a 16-bit float on either side: a shift lines the sign bits up.

def CopySign16 : OutPatFrag<(ops node:$magnitude, node:$sign),
                            (V_BFI_B32 (Constant32 (i32 0x7fff)), $magnitude, $sign)>;
def Raised : OutPatFrag<(ops node:$x), (i32 (V_LSHLREV_B32 (i32 16), $x))>;
def Lowered : OutPatFrag<(ops node:$x), (i32 (V_LSHRREV_B32 (i32 16), $x))>;

foreach half = [f16, bf16] in {
  foreach other = [f16, bf16] in
    def : Pat<(fcopysign half:$x, other:$s), (CopySign16 $x, $s)>;
  def : Pat<(fcopysign half:$x, f32:$s), (CopySign16 $x, (Lowered $s))>;
  def : Pat<(fcopysign half:$x, f64:$s), (CopySign16 $x, (Lowered (Hi32 $s)))>;
  def : Pat<(fcopysign f32:$x, half:$s), (CopySign32 $x, (Raised $s))>;
  def : Pat<(fcopysign f64:$x, half:$s), (VectorPair (Lo32 $x), (CopySign32 (Hi32 $x), (Raised $s)))>;
}
foreach vt = [v2f16, v2bf16] in
  def : Pat<(fcopysign vt:$x, vt:$s), (V_BFI_B32 (Constant32 (i32 0x7fff7fff)), $x, $s)>;
