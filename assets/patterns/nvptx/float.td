// Floating-point arithmetic. The multiclasses take any float type; this file uses them for f32 and
// f64. Each instruction that can flush denormals exists twice, and doF32FTZ picks one.

multiclass FloatUnary<string stem, SDPatternOperator operator, RegTyInfo t, list<Predicate> needs = []> {
  foreach mode = t.DenormalModes in
    def NAME # mode.Suffix : Unary<stem # mode.Modifier # "." # t.PtxType, operator, t>,
                             Requires<needs # mode.Predicates>;
}

multiclass FloatBinary<string stem, SDPatternOperator operator, RegTyInfo t,
                       list<Predicate> needs = [], string nan = ""> {
  foreach mode = t.DenormalModes in
    defm NAME # mode.Suffix : Binary<stem # mode.Modifier # nan # "." # t.PtxType, operator, t>,
                              Requires<needs # mode.Predicates>;
}

//--- Add, subtract and multiply. Plain `add.f32` lets ptxas fuse it with a multiplication, which
// changes the rounding. Only the `contract` flag allows that; otherwise `.rn` forbids it.

class Contractable<SDNode operator> : PatFrag<(ops node:$a, node:$b), (operator node:$a, node:$b),
  [{ return N->getFlags().hasAllowContract(); }]>;
def fadd_contract : Contractable<fadd>;
def fsub_contract : Contractable<fsub>;
def fmul_contract : Contractable<fmul>;

multiclass FloatArithmetic<RegTyInfo t, list<Predicate> needs = []> {
  let Summary = "Float arithmetic that ptxas may fuse with its neighbours." in {
    defm FADD_#NAME : FloatBinary<"add", fadd_contract, t, needs>;
    defm FSUB_#NAME : FloatBinary<"sub", fsub_contract, t, needs>;
    defm FMUL_#NAME : FloatBinary<"mul", fmul_contract, t, needs>;
  }
  let Summary = "Float arithmetic, rounded to nearest. ptxas must not fuse it." in {
    defm FADD_RN_#NAME : FloatBinary<"add.rn", fadd, t, needs>;
    defm FSUB_RN_#NAME : FloatBinary<"sub.rn", fsub, t, needs>;
    defm FMUL_RN_#NAME : FloatBinary<"mul.rn", fmul, t, needs>;
  }
}

multiclass FusedMultiplyAdd<RegTyInfo t, list<Predicate> needs = []> {
  let Summary = "Multiplies and adds with a single rounding." in
  foreach mode = t.DenormalModes in
    defm NAME # mode.Suffix : MultiplyAdd<"fma.rn" # mode.Modifier # "." # t.PtxType, fma, t>,
                              Requires<needs # mode.Predicates>;
}

foreach t = [F32RT, F64RT] in {
  defm t.PtxType : FloatArithmetic<t>;
  defm FMA_ # t.PtxType : FusedMultiplyAdd<t>;
  defm FNEG_ # t.PtxType : FloatUnary<"neg", fneg, t>;
  defm FABS_ # t.PtxType : FloatUnary<"abs", fabs, t>;

  // PTX names the sign first.
  def COPYSIGN_ # t.PtxType
      : BasicNVPTXInst<(outs t.RC:$dst), (ins t.RC:$sign, t.RC:$a), "copysign." # t.PtxType,
                       [(set t.Ty:$dst, (fcopysign t.Ty:$a, t.Ty:$sign))]>;
}

//--- Minimum and maximum. A plain `min` passes over a NaN; `min.NaN` returns it.

def fmin_number : PatFrags<(ops node:$a, node:$b),
                           [(fminnum node:$a, node:$b), (fminimumnum node:$a, node:$b)]>;
def fmax_number : PatFrags<(ops node:$a, node:$b),
                           [(fmaxnum node:$a, node:$b), (fmaximumnum node:$a, node:$b)]>;

multiclass MinMax<RegTyInfo t, list<Predicate> needs = []> {
  let Summary = "The smaller or larger number. A NaN loses." in {
    defm FMIN_#NAME : FloatBinary<"min", fmin_number, t, needs>;
    defm FMAX_#NAME : FloatBinary<"max", fmax_number, t, needs>;
  }
  if !ne(t.Ty, f64) then
  let Summary = "The smaller or larger number. A NaN wins." in {
    defm FMIN_NAN_#NAME : FloatBinary<"min", fminimum, t, [hasSM<80>], ".NaN">;
    defm FMAX_NAN_#NAME : FloatBinary<"max", fmaximum, t, [hasSM<80>], ".NaN">;
  }
}

defm f32 : MinMax<F32RT>;
defm f64 : MinMax<F64RT>;

//--- Division and roots. `.rn` is exact to the last bit and slow. The `afn` flag allows `.approx`,
// which is one or two hardware instructions.

class Approximate<SDNode operator> : PatFrag<(ops node:$a), (operator node:$a),
  [{ return N->getFlags().hasApproximateFuncs(); }]>;
foreach operator = [fsqrt, fsin, fcos, flog2, ftanh] in
  def !cast<string>(operator) # _approx : Approximate<operator>;
def fdiv_approx : PatFrag<(ops node:$a, node:$b), (fdiv node:$a, node:$b),
  [{ return N->getFlags().hasApproximateFuncs(); }]>;

def fp_one : FPImmLeaf<fAny, [{ return Imm.isExactlyValue(1.0); }]>;
def fp_minus_one : FPImmLeaf<f64, [{ return Imm.isExactlyValue(-1.0); }]>;
def frcp : PatFrag<(ops node:$a), (fdiv fp_one, node:$a)>;
def frcp_approx : PatFrag<(ops node:$a), (fdiv_approx fp_one, node:$a)>;
def frsqrt_approx : PatFrag<(ops node:$a), (fdiv_approx fp_one, (fsqrt_approx node:$a))>;

let Summary = "Correctly rounded. ptxas makes a subroutine of it." in
foreach t = [F32RT, F64RT] in {
  defm FDIV_RN_ # t.PtxType : FloatBinary<"div.rn", fdiv, t>;
  defm FRCP_RN_ # t.PtxType : FloatUnary<"rcp.rn", frcp, t>;
  defm FSQRT_RN_ # t.PtxType : FloatUnary<"sqrt.rn", fsqrt, t>;
}

// A reciprocal and a negation are still cheaper than a division.
def : Pat<(fdiv fp_minus_one, f64:$a), (FNEG_f64 (FRCP_RN_f64 $a))>;

let Summary = "A fast approximation, wrong in the last bits." in {
  defm FDIV_APPROX_f32 : FloatBinary<"div.approx", fdiv_approx, F32RT>;
  defm FRCP_APPROX_f32 : FloatUnary<"rcp.approx", frcp_approx, F32RT>;
  defm FSQRT_APPROX_f32 : FloatUnary<"sqrt.approx", fsqrt_approx, F32RT>;
  defm FRSQRT_APPROX_f32 : FloatUnary<"rsqrt.approx", frsqrt_approx, F32RT>;

  // There is no exact form of these, and no library to call. Without `afn`, a sine cannot be
  // selected. `ex2` is close enough that LLVM takes it unasked.
  defm FSIN_f32 : FloatUnary<"sin.approx", fsin_approx, F32RT>;
  defm FCOS_f32 : FloatUnary<"cos.approx", fcos_approx, F32RT>;
  defm FLOG2_f32 : FloatUnary<"lg2.approx", flog2_approx, F32RT>;
  defm FEXP2_f32 : FloatUnary<"ex2.approx", fexp2, F32RT>;
  def FTANH_f32 : Unary<"tanh.approx.f32", ftanh_approx, F32RT>,
                  Requires<[hasSM<75>, hasPTX<70>]>;
}

// Only -nvptx-prec-divf32 asks for these two.
let AddedComplexity = 1 in {
  let Summary = "An approximation that, unlike div.approx, holds for large divisors too." in
  defm FDIV_FULL_f32 : FloatBinary<"div.full", fdiv_approx, F32RT, [DivisionLevel<1>]>;
  // The option overrides `afn`.
  let AddedComplexity = 2, Summary = "Correctly rounded, denormals included." in
  defm FDIV_UNFLUSHED_f32 : Binary<"div.rn.f32", fdiv, F32RT>, Requires<[DivisionLevel<3>]>;
}

// The lowering of frem asks this.
def is_infinite : NVPTXNode<"TESTP_INFINITE", SDTypeProfile<1, 1, [SDTCisVT<0, i1>, SDTCisFP<1>]>,
  "Whether a number is an infinity.">;
foreach t = [F32RT, F64RT] in
  def TESTP_INFINITE_ # t.PtxType
      : BasicNVPTXInst<(outs B1:$dst), (ins t.RC:$a), "testp.infinite." # t.PtxType,
                       [(set i1:$dst, (is_infinite t.Ty:$a))]>;
