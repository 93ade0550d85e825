// Changing the width of an integer.

class Pair64<RegisterClass registers>
    : OutPatFrag<(ops node:$lo, node:$hi),
                 (REG_SEQUENCE registers, (i32 $lo), sub0, (i32 $hi), sub1)>;
def ScalarPair : Pair64<SReg_64>;
def VectorPair : Pair64<VReg_64>;

def Constant32 : OutPatFrag<(ops node:$bits), (i32 (S_MOV_B32 $bits))>;

//--- Truncation takes no instruction, except to a condition.

def : Pat<(i32 (trunc i64:$x)), (EXTRACT_SUBREG $x, sub0)>;
def : Pat<(i16 (trunc i64:$x)), (EXTRACT_SUBREG $x, sub0)>;
def : Pat<(i16 (trunc i32:$x)), (COPY $x)>;

multiclass TruncateToCondition<ValueType vt, dag word> {
  def : Pat<(i1 (UniformUnaryFrag<trunc> vt:$x)),
            (S_CMP_EQ_U32 (i32 (S_AND_B32 word, (i32 1))), (i32 1))>;
  def : Pat<(i1 (DivergentUnaryFrag<trunc> vt:$x)),
            (V_CMP_EQ_U32 (i32 (V_AND_B32 (i32 1), word)), (i32 1))>;
}
defm : TruncateToCondition<i16, (i16 $x)>;
defm : TruncateToCondition<i32, (i32 $x)>;
defm : TruncateToCondition<i64, (Lo32 $x)>;

//--- From a condition

foreach vt = [i16, i32] in {
  def : Pat<(vt (zanyext i1:$c)), (Choose $c, (i32 1), (i32 0))>;
  def : Pat<(vt (sext i1:$c)), (Choose $c, (i32 -1), (i32 0))>;
}
def : Pat<(i64 (zanyext i1:$c)), (VectorPair (Choose $c, (i32 1), (i32 0)), (Constant32 (i32 0)))>;
def : Pat<(i64 (sext i1:$c)),
          (VectorPair (Choose $c, (i32 -1), (i32 0)), (Choose $c, (i32 -1), (i32 0)))>;

//--- From 16 bits. Lowering takes an i16 to an i64 by way of an i32.

def : Pat<(i32 (anyext i16:$x)), (COPY $x)>;
def : Pat<(i32 (UniformUnaryFrag<zext> i16:$x)), (S_AND_B32 $x, (Constant32 (i32 0xffff)))>;
def : Pat<(i32 (DivergentUnaryFrag<zext> i16:$x)), (V_AND_B32 (Constant32 (i32 0xffff)), $x)>;
def : Pat<(i32 (UniformUnaryFrag<sext> i16:$x)), (S_SEXT_I32_I16 $x)>;
def : Pat<(i32 (DivergentUnaryFrag<sext> i16:$x)), (V_BFE_I32 $x, (i32 0), (i32 16))>;

// Before gfx10, most 16-bit instructions clear the high half of their result anyway.
def HighHalfCleared : PatLeaf<(i16 srcvalue), [{ return clearsHighHalf(N); }]>;
let AddedComplexity = 1 in
def : Pat<(i32 (zext HighHalfCleared:$x)), (COPY $x)>;

//--- From 32 bits

def : Pat<(i64 (anyext i32:$x)), (ScalarPair $x, (IMPLICIT_DEF))>;
def : Pat<(i64 (zext i32:$x)), (ScalarPair $x, (Constant32 (i32 0)))>;
def : Pat<(i64 (UniformUnaryFrag<sext> i32:$x)), (ScalarPair $x, (S_ASHR_I32 $x, (i32 31)))>;
def : Pat<(i64 (DivergentUnaryFrag<sext> i32:$x)), (VectorPair $x, (V_ASHRREV_I32 (i32 31), $x))>;

//--- Within a register: a signed bit field at offset 0.

defvar ScalarSextInReg = UniformBinFrag<sext_inreg>;
defvar VectorSextInReg = DivergentBinFrag<sext_inreg>;

foreach vt = [i16, i32] in {
  def : Pat<(ScalarSextInReg vt:$x, i1), (S_BFE_I32 $x, (Constant32 (i32 0x10000)))>;
  foreach from = [i1, i8] in
    def : Pat<(VectorSextInReg vt:$x, from), (V_BFE_I32 $x, (i32 0), (i32 from.Size))>;
}
def : Pat<(ScalarSextInReg i16:$x, i8), (S_BFE_I32 $x, (Constant32 (i32 0x80000)))>;
def : Pat<(ScalarSextInReg i32:$x, i8), (S_SEXT_I32_I8 $x)>;
def : Pat<(ScalarSextInReg i32:$x, i16), (S_SEXT_I32_I16 $x)>;
def : Pat<(VectorSextInReg i32:$x, i16), (V_BFE_I32 $x, (i32 0), (i32 16))>;

foreach from = [i1, i8, i16, i32] in {
  def : Pat<(ScalarSextInReg i64:$x, from), (S_BFE_I64 $x, (Constant32 (i32 !shl(from.Size, 16))))>;
  defvar low = !if(!eq(from, i32), (Lo32 $x), (i32 (V_BFE_I32 (Lo32 $x), (i32 0), (i32 from.Size))));
  def : Pat<(VectorSextInReg i64:$x, from), (VectorPair low, (V_ASHRREV_I32 (i32 31), low))>;
}
