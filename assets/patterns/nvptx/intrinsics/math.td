// Arithmetic with the rounding, flushing and saturation spelled out. Here the name alone decides;
// the function's attributes and the fast-math flags do not.

defvar Roundings = [".rn", ".rz", ".rm", ".rp"];
defvar Flushings = ["", ".ftz"];

// `operation` on n values of one type.
multiclass Math<string operation, Slot type, int n, list<Predicate> needs = []> {
  defm NAME : Builtin<operation, [type], !listsplat(type, n), Pure, needs>;
}

// NAME.f, NAME.ftz.f and, with `hasDouble`, NAME.d.
multiclass FloatMath<string stem, int n, bit hasDouble = true> {
  foreach ftz = Flushings in
    defm NAME # Id<ftz>.Text # _f : Math<stem # ftz # ".f32", F32, n>;
  if hasDouble then
    defm NAME # _d : Math<stem # ".f64", F64, n>;
}

foreach rounding = Roundings in {
  defvar r = Id<rounding>.Text;
  defm add#r : FloatMath<"add" # rounding, 2>;
  defm mul#r : FloatMath<"mul" # rounding, 2>;
  defm div#r : FloatMath<"div" # rounding, 2>;
  defm fma#r : FloatMath<"fma" # rounding, 3>;
  defm rcp#r : FloatMath<"rcp" # rounding, 1>;
  defm sqrt#r : FloatMath<"sqrt" # rounding, 1>;
}

defm div_approx : FloatMath<"div.approx", 2, false>;
defm rsqrt_approx : FloatMath<"rsqrt.approx", 1>;
foreach function = ["sqrt", "sin", "cos", "lg2"] in
  defm function#_approx : FloatMath<function # ".approx", 1, false>;
defm div_full : Math<"div.full.f32", F32, 2>;
defm div_full_ftz : Math<"div.full.ftz.f32", F32, 2>;
defm rcp_approx_ftz_f : Math<"rcp.approx.ftz.f32", F32, 1>;
defm rcp_approx_ftz_d : Math<"rcp.approx.ftz.f64", F64, 1>;
defm rsqrt_approx_ftz_d : Math<"rsqrt.approx.ftz.f64", F64, 1, [hasPTX<40>]>;

// 1 / sqrt(x) is one instruction where the root may be approximate anyway.
def : Pat<(fdiv fp_one, (int_nvvm_sqrt_approx_f f32:$a)), (RSQRT_APPROX_F $a)>;
def : Pat<(fdiv fp_one, (int_nvvm_sqrt_approx_ftz_f f32:$a)), (RSQRT_APPROX_FTZ_F $a)>;

// A cvt from a type to itself rounds to a whole number, or clamps to the range from 0 to 1.
multiclass SelfConversion<string mode, string saturation = ""> {
  foreach ftz = Flushings in
    defm NAME # Id<ftz>.Text # _f : Math<"cvt" # mode # ftz # saturation # ".f32.f32", F32, 1>;
  defm NAME # _d : Math<"cvt" # mode # saturation # ".f64.f64", F64, 1>;
}

defm floor : SelfConversion<".rmi">;
defm ceil : SelfConversion<".rpi">;
defm trunc : SelfConversion<".rzi">;
defm round : SelfConversion<".rni">;
defm saturate : SelfConversion<"", ".sat">;

//--- Overloaded: one intrinsic takes several types, and type inference tells the patterns apart.

class FloatOverload : Intrinsic<[llvm_anyfloat_ty], [LLVMMatchType<0>], Pure>;
def int_nvvm_ex2_approx : FloatOverload;
def int_nvvm_ex2_approx_ftz : FloatOverload;
def int_nvvm_fabs : FloatOverload;
def int_nvvm_fabs_ftz : FloatOverload;

multiclass Overload<string stem, Intrinsic intrinsic, list<RegTyInfo> types, list<Predicate> needs = []> {
  foreach t = types in
    def NAME # _ # t.PtxType : Unary<stem # "." # t.PtxType, intrinsic, t>, Requires<needs>;
}

defm EX2_APPROX : Overload<"ex2.approx", int_nvvm_ex2_approx, [F32RT]>;
defm EX2_APPROX : Overload<"ex2.approx", int_nvvm_ex2_approx, [F16RT, F16X2RT], [hasSM<75>, hasPTX<70>]>;
defm EX2_APPROX_FTZ : Overload<"ex2.approx.ftz", int_nvvm_ex2_approx_ftz, [F32RT]>;
defm EX2_APPROX_FTZ : Overload<"ex2.approx.ftz", int_nvvm_ex2_approx_ftz, [BF16RT, BF16X2RT], [hasSM<90>]>;
defm ABS : Overload<"abs", int_nvvm_fabs, [F32RT, F64RT]>;
defm ABS : Overload<"abs", int_nvvm_fabs, [F16RT, F16X2RT], [hasSM<53>, hasPTX<65>]>;
defm ABS : Overload<"abs", int_nvvm_fabs, [BF16RT, BF16X2RT], [hasSM<80>]>;
defm ABS_FTZ : Overload<"abs.ftz", int_nvvm_fabs_ftz, [F32RT]>;
defm ABS_FTZ : Overload<"abs.ftz", int_nvvm_fabs_ftz, [F16RT, F16X2RT], [hasSM<53>, hasPTX<65>]>;

//--- Minimum and maximum. `.xorsign.abs` compares magnitudes and multiplies the signs.

multiclass Extremes<string ptxType, Slot type, list<string> flushings> {
  foreach extreme = ["min", "max"] in
    foreach ftz = flushings in
      foreach nan = ["", ".NaN"] in
        foreach xorsign = ["", ".xorsign.abs"] in {
          defvar modifiers = ftz # nan # xorsign;
          defvar needs = !cond(!not(!empty(xorsign)): [hasSM<86>, hasPTX<72>],
                               !or(!not(!empty(nan)), !ne(ptxType, "f32")): [hasSM<80>],
                               true: []<Predicate>);
          defm f # extreme # !tolower(Id<modifiers>.Text) # _ # NAME
              : Math<extreme # modifiers # "." # ptxType, type, 2, needs>;
        }
}

defm f : Extremes<"f32", F32, Flushings>;
defm fmin_d : Math<"min.f64", F64, 2>;
defm fmax_d : Math<"max.f64", F64, 2>;

//--- 16-bit floats

multiclass HalfBuiltins<Slot type> {
  defm NAME : Extremes<NAME, type, Flushings>;
  foreach modifiers = ["", ".ftz", ".sat", ".ftz.sat"] in
    defm fma_rn # Id<modifiers>.Text # _ # NAME : Math<"fma.rn" # modifiers # "." # NAME, type, 3, [hasSM<53>]>;
  foreach modifiers = [".relu", ".ftz.relu"] in
    defm fma_rn # Id<modifiers>.Text # _ # NAME : Math<"fma.rn" # modifiers # "." # NAME, type, 3, [hasSM<80>]>;
}

multiclass BFloatBuiltins<Slot type> {
  defm NAME : Extremes<NAME, type, [""]>;
  defm neg_#NAME : Math<"neg." # NAME, type, 1, [hasSM<80>]>;
  defm fma_rn_#NAME : Math<"fma.rn." # NAME, type, 3, [hasSM<80>]>;
  defm fma_rn_relu_#NAME : Math<"fma.rn.relu." # NAME, type, 3, [hasSM<80>]>;
}

defm f16 : HalfBuiltins<F16>;
defm f16x2 : HalfBuiltins<F16X2>;
defm bf16 : BFloatBuiltins<BF16>;
defm bf16x2 : BFloatBuiltins<BF16X2>;

//--- Integers. The names end as C's types do: s for short, i for int, ll for long long.

multiclass IntegerMath<string c, Slot type> {
  foreach u = ["", "u"] in {
    defvar ptxType = !if(!empty(u), ".s", ".u") # type.Type.VT.Size;
    defm mulhi_#u#c : Math<"mul.hi" # ptxType, type, 2>;
    // The sum of an absolute difference: |a - b| + c.
    defm sad_#u#c : Math<"sad" # ptxType, type, 3>;
  }
}

defm "" : IntegerMath<"s", I16>;
defm "" : IntegerMath<"i", I32>;
defm "" : IntegerMath<"ll", I64>;
defm mul24_i : Math<"mul24.lo.s32", I32, 2>;
defm mul24_ui : Math<"mul24.lo.u32", I32, 2>;

let Summary = "A dot product of bytes or 16-bit lanes, added to a sum." in
foreach a = ["s", "u"] in
  foreach b = ["s", "u"] in {
    defvar types = "." # a # "32." # b # "32";
    defm idp4a_#a#_#b : Math<"dp4a" # types, R32, 3, [hasSM<61>]>;
    defm idp2a_#a#_#b : Builtin<"dp2a${a2}" # types # " \t$d0, $a0, $a1, $a3;", [R32],
                                [R32, R32, Flag<".hi", ".lo">, R32], Pure, [hasSM<61>]>;
  }

//--- Bits

defm prmt : Math<"prmt.b32", I32, 3>;
foreach mode = ["f4e", "b4e"] in
  defm prmt_#mode : Math<"prmt.b32." # mode, I32, 3>;
// A funnel shift by whole bytes is the forward extraction.
def : Pat<(i32 (fshr i32:$hi, i32:$lo, (shl i32:$bytes, (i32 3)))), (PRMT_F4E $lo, $hi, $bytes)>;
// These modes read only the first word.
foreach mode = ["rc8", "ecl", "ecr", "rc16"] in
  defm prmt_#mode : Math<"prmt.b32." # mode # " \t$d0, $a0, 0, $a1;", I32, 2>;

defm fns : Math<"fns.b32", I32, 3, [hasSM<30>, hasPTX<60>]>;

// A count that is too large is either taken modulo 32 or cut to 32.
foreach mode = ["wrap", "clamp"] in {
  defvar needs = [hasSM<70>, hasPTX<76>];
  defm bmsk_#mode : Math<"bmsk." # mode # ".b32", I32, 2, needs>;
  defm sext_#mode : Math<"szext." # mode # ".s32", I32, 2, needs>;
  defm zext_#mode : Math<"szext." # mode # ".u32", I32, 2, needs>;
}

foreach side = ["l", "r"] in {
  def int_nvvm_fsh#side#_clamp
      : Intrinsic<[llvm_anyint_ty], !listsplat(LLVMMatchType<0>, 3), Pure>;
  defm SHF_CLAMP_ # !toupper(side)
      : FunnelShift<"shf." # side # ".clamp.b32", !cast<Intrinsic>("int_nvvm_fsh" # side # "_clamp")>,
        Requires<[hasSM<32>]>;
}

// Finds the highest bit that differs from the sign: its position, or the shift that brings it up.
foreach sign = ["s", "u"] in {
  def int_nvvm_flo_#sign : Intrinsic<[llvm_i32_ty], [llvm_anyint_ty, llvm_i1_ty], [IntrNoMem, ImmArg<ArgIndex<1>>]>;
  foreach t = [I32RT, I64RT] in
    def BFIND_ # sign # t.Size
        : NVPTXInst<(outs B32:$dst), (ins t.RC:$a, Modifier<["", ".shiftamt"], i1>:$shift),
                    "bfind${shift}." # sign # t.Size # " \t$dst, $a;",
                    [(set i32:$dst, (!cast<Intrinsic>("int_nvvm_flo_" # sign) t.Ty:$a, timm:$shift))]>;
}

// `.sat` clamps the result to the range from 0 to 1.
foreach rounding = Roundings in
  foreach ftz = Flushings in {
    defvar m = Id<rounding # ftz>.Text # "_sat_f";
    defm add#m : Math<"add" # rounding # ".sat" # ftz # ".f32", F32, 2>;
    defm fma#m : Math<"fma" # rounding # ftz # ".sat.f32", F32, 3>;
  }

// A copy that no pass looks through.
defm move_i16 : Math<"mov.b16", R16, 1>;
defm move_i32 : Math<"mov.b32", R32, 1>;
defm move_i64 : Math<"mov.b64", R64, 1>;
defm move_float : Math<"mov.f32", RF32, 1>;
defm move_double : Math<"mov.f64", RF64, 1>;
