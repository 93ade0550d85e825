// Vectors that fit one register, other than pairs of halves.

foreach vector = [v2i16, v4i8, v2f32, v2i32] in {
  def : PackedConstant<vector>;
  def : PackedSelect<vector>;
}

// The lanes of a v4i8 are moved with prmt and bfi, which rules make of its builds and extractions.
foreach vector = [v2i16, v2f32, v2i32] in
  defm : TwoLanes<vector>;

// Logic does not care where one lane ends.
multiclass PackedLogic<SDNode operator, string name> {
  foreach vector = [v2i16, v4i8] in {
    def : Pat<(operator vector:$a, vector:$b), (!cast<Instruction>(name # "32rr") $a, $b)>;
    def : Pat<(operator vector:$a, PackedImm:$b), (!cast<Instruction>(name # "_packed_ri") $a, $b)>;
  }
}

let hasSideEffects = false, Summary = "Bitwise logic on all lanes, with a constant vector." in
foreach stem = ["and", "or", "xor"] in
  def !toupper(stem) # _packed_ri
      : BasicNVPTXInst<(outs B32:$dst), (ins B32:$a, unknown:$b), stem # ".b32">;

defm : PackedLogic<and, "AND">;
defm : PackedLogic<or, "OR">;
defm : PackedLogic<xor, "XOR">;

// There is no packed subtraction or multiplication.
def I16X2RT : RegTyInfo<v2i16, B32, "s16x2">;
let Predicates = [hasSM<90>, hasPTX<80>], Summary = "Works on two 16-bit integers at once." in {
  defm ADD16x2 : Binary<"add.s16x2", add, I16X2RT>;
  defm SMIN16x2 : Binary<"min.s16x2", smin, I16X2RT>;
  defm SMAX16x2 : Binary<"max.s16x2", smax, I16X2RT>;
  defm UMIN16x2 : Binary<"min.u16x2", umin, I16X2RT>;
  defm UMAX16x2 : Binary<"max.u16x2", umax, I16X2RT>;
}

defm f32x2 : FloatArithmetic<F32X2RT, [hasSM<100>]>;
defm FMA_f32x2 : FusedMultiplyAdd<F32X2RT, [hasSM<100>]>;
