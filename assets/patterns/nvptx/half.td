// Single 16-bit floats. Every level can hold them and convert f16. Arithmetic came later, a few
// instructions at a time; where a level lacks one, legality.ron has it done in f32.

// max(fma(a, b, c), 0) is one instruction. That turns a NaN into a NaN and not into 0, and may give
// either zero, so the IR has to say that it cares about neither.
def fma_for_relu : PatFrag<(ops node:$a, node:$b, node:$c), (fma node:$a, node:$b, node:$c),
  [{ return N->hasOneUse() && N->getFlags().hasNoNaNs(); }]>;
def fmax_nsz : PatFrag<(ops node:$a, node:$b), (fmax_number node:$a, node:$b),
  [{ return N->getFlags().hasNoSignedZeros(); }]>;
def fp_zero : FPImmLeaf<fAny, [{ return Imm.isZero(); }]>;

multiclass FmaRelu<RegTyInfo t, dag zero> {
  let Summary = "Multiplies, adds, and clamps a negative result to zero." in
  foreach mode = t.DenormalModes in
    def NAME # mode.Suffix
        : BasicNVPTXInst<(outs t.RC:$dst), (ins t.RC:$a, t.RC:$b, t.RC:$c),
                         "fma.rn" # mode.Modifier # ".relu." # t.PtxType,
                         [(set t.Ty:$dst, (fmax_nsz (fma_for_relu t.Ty:$a, t.Ty:$b, t.Ty:$c), zero))]>,
          Requires<[hasSM<80>] # mode.Predicates>;
}

// What f16 has. packed-half.td uses it again for two lanes.
multiclass HalfMath<RegTyInfo t, dag zero> {
  defm NAME : FloatArithmetic<t, [hasSM<53>]>;
  defm FMA_#NAME : FusedMultiplyAdd<t, [hasSM<53>]>;
  defm FNEG_#NAME : FloatUnary<"neg", fneg, t, [hasSM<53>, hasPTX<60>]>;
  defm FABS_#NAME : FloatUnary<"abs", fabs, t, [hasSM<53>, hasPTX<65>]>;
  def FEXP2_#NAME : Unary<"ex2.approx." # t.PtxType, fexp2, t>, Requires<[hasSM<75>, hasPTX<70>]>;
  defm NAME : MinMax<t, [hasSM<80>]>;
  defm FMA_RELU_#NAME : FmaRelu<t, zero>;
}

// bf16 is the top half of an f32. sm_80 has its fma but no add: a rule writes a + b as a * 1 + b.
multiclass BFloatMath<RegTyInfo t, dag zero> {
  defm FMA_#NAME : FusedMultiplyAdd<t, [hasSM<80>]>;
  defm FNEG_#NAME : FloatUnary<"neg", fneg, t, [hasSM<80>]>;
  defm FABS_#NAME : FloatUnary<"abs", fabs, t, [hasSM<80>]>;
  defm NAME : MinMax<t, [hasSM<80>]>;
  defm FMA_RELU_#NAME : FmaRelu<t, zero>;
  defm NAME : FloatArithmetic<t, [hasSM<90>]>;
  // There is no fexp2: ex2 on bfloat always flushes denormals, so it is done on a float.
}

defm f16 : HalfMath<F16RT, (f16 fp_zero)>;
defm SETP_f16 : FloatCompare<F16RT, [hasSM<53>]>;
defm SELP_f16 : Select<"selp.b16", F16RT>;
defm f16 : FloatConversions<F16RT>;
defm f32_f16 : Widen<F16RT, F32RT, flushes = true>;
defm f64_f16 : Widen<F16RT, F64RT>;
defm f16_f32 : Narrow<F32RT, F16RT>;
defm f16_f64 : Narrow<F64RT, F16RT>;

defm bf16 : BFloatMath<BF16RT, (bf16 fp_zero)>;
defm SETP_bf16 : FloatCompare<BF16RT, [hasSM<90>]>;
defm SELP_bf16 : Select<"selp.b16", BF16RT>;
defm bf16 : FloatConversions<BF16RT, [hasSM<90>]>;
defm bf16_f32 : Narrow<F32RT, BF16RT, needs = [hasSM<80>]>;
defm f32_bf16 : Widen<BF16RT, F32RT, needs = [hasSM<80>, hasPTX<71>]>;
defm bf16_f64 : Narrow<F64RT, BF16RT, needs = [hasSM<90>]>;
defm f64_bf16 : Widen<BF16RT, F64RT, needs = [hasSM<90>]>;
