// Two 16-bit floats in one 32-bit register. One instruction does both lanes, which doubles the
// rate of half-precision arithmetic.

foreach vector = [v2f16, v2bf16] in {
  defm : TwoLanes<vector>;
  def : PackedConstant<vector>;
  def : PackedSelect<vector>;
}

defm f16x2 : HalfMath<F16X2RT, (build_vector (f16 fp_zero), (f16 fp_zero))>;
defm bf16x2 : BFloatMath<BF16X2RT, (build_vector (bf16 fp_zero), (bf16 fp_zero))>;

// No register holds a pair of predicates, so the comparison has two results.
multiclass PackedCompare<RegTyInfo t, list<Predicate> needs> {
  let isCompare = true, Summary = "Compares both lanes, and sets one predicate for each." in
  foreach mode = t.DenormalModes in
    def NAME # mode.Suffix
        : NVPTXInst<(outs B1:$p, B1:$q), (ins B32:$a, B32:$b, FloatCondition:$cc),
                    "setp.${cc}" # mode.Modifier # "." # t.PtxType # " \t$p|$q, $a, $b;",
                    [(set i1:$p, i1:$q, (setp_packed t.Ty:$a, t.Ty:$b, cond:$cc))]>,
          Requires<needs # mode.Predicates>;
}

defm SETP_f16x2 : PackedCompare<F16X2RT, [hasSM<53>]>;
defm SETP_bf16x2 : PackedCompare<BF16X2RT, [hasSM<90>]>;

// Rounds two floats and packs them. The instruction names the high lane first.
def fpround_oneuse : PatFrag<(ops node:$a), (fpround node:$a), [{ return N->hasOneUse(); }]>;

let Summary = "Rounds two floats to 16 bits and packs them." in
foreach t = [F16X2RT, BF16X2RT] in {
  defvar lane = t.Ty.ElementType;
  def CVT_ # t.PtxType # _f32
      : BasicNVPTXInst<(outs B32:$dst), (ins B32:$hi, B32:$lo), "cvt.rn." # t.PtxType # ".f32",
                       [(set t.Ty:$dst, (build_vector (lane (fpround_oneuse f32:$lo)),
                                                      (lane (fpround_oneuse f32:$hi))))]>,
        Requires<[hasSM<80>]>;
}
