// Minimum and maximum of three values, and the median.

// outer(inner(a, b), c)
class Nested<SDPatternOperator outer, SDPatternOperator inner>
    : PatFrag<(ops node:$a, node:$b, node:$c), (outer (OneUseBinFrag<inner> $a, $b), $c)>;

// The median of three is the smaller of: the larger of a and b, and of the other one and c.
class Median<SDPatternOperator min, SDPatternOperator max>
    : PatFrags<(ops node:$a, node:$b, node:$c), [
  (min (OneUseBinFrag<max> $a, $b), (OneUseBinFrag<max> (OneUseBinFrag<min> $a, $b), $c)),
  (max (OneUseBinFrag<min> $a, $b), (OneUseBinFrag<min> (OneUseBinFrag<max> $a, $b), $c))]>;

// Limiting x to a range is the median of x and the range's ends, if they are in order.
class Limited<SDPatternOperator outer, SDPatternOperator inner, string inOrder>
    : PatFrag<(ops node:$x, node:$first, node:$second),
              (outer (OneUseBinFrag<inner> $x, $first), $second),
              "return Operands[1]->getAPIntValue()."#inOrder#"(Operands[2]->getAPIntValue());"> {
  let PredicateCodeUsesOperands = true;
}

multiclass IntegerMinMax<string suffix, ValueType vt, SDPatternOperator min, SDPatternOperator max,
                         string sign> {
  defvar P = VOPProfile<[vt, vt, vt, vt]>;
  let AddedComplexity = 1 in {
    def V_MIN3_#NAME : VOP<"VOP3", "v_min3_"#suffix, P, Nested<min, min>>;
    def V_MAX3_#NAME : VOP<"VOP3", "v_max3_"#suffix, P, Nested<max, max>>;
  }
  def V_MED3_#NAME : VOP<"VOP3", "v_med3_"#suffix, P, Median<min, max>>;

  defvar median = (!cast<Instruction>("V_MED3_"#NAME) $x, $first, $second);
  def : Pat<(Limited<min, max, sign#"lt"> vt:$x, (vt imm:$first), (vt imm:$second)), median>;
  def : Pat<(Limited<max, min, sign#"gt"> vt:$x, (vt imm:$first), (vt imm:$second)), median>;
}

defm I32 : IntegerMinMax<"i32", i32, smin, smax, "s">;
defm U32 : IntegerMinMax<"u32", i32, umin, umax, "u">;
let Predicates = [isGFX9Plus] in {
  defm I16 : IntegerMinMax<"i16", i16, smin, smax, "s">;
  defm U16 : IntegerMinMax<"u16", i16, umin, umax, "u">;
}

// gfx11 also does one of each. The mnemonic names them in the order that they happen.
class DivergentNested<SDPatternOperator outer, SDPatternOperator inner>
    : DivergentTernaryFrag<Nested<outer, inner>>;
let Predicates = [isGFX11Plus],
    LintWaiver = "Where both operands could be folded, either choice saves one instruction." in {
  def V_MINMAX_I32 : VOP<"VOP3", "v_minmax_i32", VOP_I32_I32_I32_I32, DivergentNested<smax, smin>>;
  def V_MAXMIN_I32 : VOP<"VOP3", "v_maxmin_i32", VOP_I32_I32_I32_I32, DivergentNested<smin, smax>>;
  def V_MINMAX_U32 : VOP<"VOP3", "v_minmax_u32", VOP_I32_I32_I32_I32, DivergentNested<umax, umin>>;
  def V_MAXMIN_U32 : VOP<"VOP3", "v_maxmin_u32", VOP_I32_I32_I32_I32, DivergentNested<umin, umax>>;
}

//--- Floats. gfx12 says "num" for the kind that ignores a NaN, and adds the kind that does not.

class FloatOfThree<string name, ValueType vt, SDPatternOperator op, list<Predicate> predicates>
    : VOP<"VOP3", "v_"#name#"_f"#vt.Size, VOPProfile<[vt, vt, vt, vt]>, op>,
      GFX12Name<"v_"#name#"_num_f"#vt.Size>, Requires<predicates>;

// With a NaN among the inputs, v_med3 and the nested form would disagree.
class WithoutNaNs<SDPatternOperator op>
    : PatFrag<(ops node:$a, node:$b, node:$c), (op $a, $b, $c),
              [{ return CurDAG->isKnownNeverNaN(SDValue(N, 0)); }]>;

foreach vt = [f16, f32] in {
  defvar F = "_F"#vt.Size;
  defvar P = VOPProfile<[vt, vt, vt, vt]>;
  defvar available = !if(!eq(vt, f16), [isGFX9Plus], []<Predicate>);

  def V_MIN3#F : FloatOfThree<"min3", vt, Nested<fminnum_like, fminnum_like>, available>;
  def V_MAX3#F : FloatOfThree<"max3", vt, Nested<fmaxnum_like, fmaxnum_like>, available>;
  def V_MED3#F : FloatOfThree<"med3", vt, AMDGPUfmed3, available>;
  def V_MINMAX#F : FloatOfThree<"minmax", vt, Nested<fmaxnum_like, fminnum_like>, [isGFX11Plus]>;
  def V_MAXMIN#F : FloatOfThree<"maxmin", vt, Nested<fminnum_like, fmaxnum_like>, [isGFX11Plus]>;

  defvar med3 = (!cast<Instruction>("V_MED3"#F) (i32 NoMods), $a, (i32 NoMods), $b, (i32 NoMods), $c);
  let Predicates = available, AddedComplexity = 10 in {
    def : Pat<(WithoutNaNs<Median<fminnum, fmaxnum>> vt:$a, vt:$b, vt:$c), med3>;
    def : Pat<(WithoutNaNs<Median<fminnum_ieee, fmaxnum_ieee>> vt:$a, vt:$b, vt:$c), med3>;
  }

  let Predicates = [isGFX12Plus], AddedComplexity = 10 in {
    def V_MINIMUM3#F : VOP<"VOP3", !tolower("v_minimum3"#F), P, Nested<fminimum, fminimum>>;
    def V_MAXIMUM3#F : VOP<"VOP3", !tolower("v_maximum3"#F), P, Nested<fmaximum, fmaximum>>;
  }
}

let Predicates = [isGFX12Plus] in
  foreach vt = [f16, f32, f64] in {
    defvar P = VOPProfile<[vt, vt, vt]>;
    def V_MINIMUM_F#vt.Size : VOP<"VOP3", "v_minimum_f"#vt.Size, P, fminimum>, Commutable;
    def V_MAXIMUM_F#vt.Size : VOP<"VOP3", "v_maximum_f"#vt.Size, P, fmaximum>, Commutable;
  }
