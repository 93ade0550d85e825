// Comparisons and selects. `setp` writes a predicate register, which `selp` or a branch reads.

// These spell a condition code. The lists follow LLVM's numbering: eight codes that are false for a
// NaN, eight that are true for one (or unsigned), and eight that do not care (or are signed).
def FloatCondition : Modifier<["", "eq", "gt", "ge", "lt", "le", "ne", "num",
                               "nan", "equ", "gtu", "geu", "ltu", "leu", "neu", "",
                               "", "eq", "gt", "ge", "lt", "le", "ne"], OtherVT>;
def IntegerCondition : Modifier<["", "", "", "", "", "", "", "",
                                 "", "", "gt.u", "ge.u", "lt.u", "le.u", "", "",
                                 "", "eq.b", "gt.s", "ge.s", "lt.s", "le.s", "ne.b"], OtherVT>;

multiclass Compare<string mnemonic, Operand condition, RegTyInfo t> {
  defvar asm = mnemonic # " \t$dst, $a, $b;";
  let isCompare = true, Summary = "Compares two values and sets a predicate." in {
    def rr : NVPTXInst<(outs B1:$dst), (ins t.RC:$a, t.RC:$b, condition:$cc), asm,
                       [(set i1:$dst, (setcc t.Ty:$a, t.Ty:$b, cond:$cc))]>;
    if t.SupportsImm then
      def ri : NVPTXInst<(outs B1:$dst), (ins t.RC:$a, t.Imm:$b, condition:$cc), asm,
                         [(set i1:$dst, (setcc t.Ty:$a, t.ImmNode:$b, cond:$cc))]>;
  }
}

foreach t = IntegerTypes in
  defm SETP_i # t.Size : Compare<"setp.${cc}" # t.Size, IntegerCondition, t>;

multiclass FloatCompare<RegTyInfo t, list<Predicate> needs = []> {
  foreach mode = t.DenormalModes in
    defm NAME # mode.Suffix : Compare<"setp.${cc}" # mode.Modifier # "." # t.PtxType, FloatCondition, t>,
                              Requires<needs # mode.Predicates>;
}

defm SETP_f32 : FloatCompare<F32RT>;
defm SETP_f64 : FloatCompare<F64RT>;

//--- Selects. Both values are computed, and no thread leaves its warp's path.

multiclass Select<string mnemonic, RegTyInfo t> {
  let Summary = "The first value where the predicate is true, else the second." in {
    def rr : BasicNVPTXInst<(outs t.RC:$dst), (ins t.RC:$a, t.RC:$b, B1:$p), mnemonic,
                            [(set t.Ty:$dst, (select i1:$p, t.Ty:$a, t.Ty:$b))]>;
    def ri : BasicNVPTXInst<(outs t.RC:$dst), (ins t.RC:$a, t.Imm:$b, B1:$p), mnemonic,
                            [(set t.Ty:$dst, (select i1:$p, t.Ty:$a, t.ImmNode:$b))]>;
    def ir : BasicNVPTXInst<(outs t.RC:$dst), (ins t.Imm:$a, t.RC:$b, B1:$p), mnemonic,
                            [(set t.Ty:$dst, (select i1:$p, t.ImmNode:$a, t.Ty:$b))]>;
    def ii : BasicNVPTXInst<(outs t.RC:$dst), (ins t.Imm:$a, t.Imm:$b, B1:$p), mnemonic,
                            [(set t.Ty:$dst, (select i1:$p, t.ImmNode:$a, t.ImmNode:$b))]>;
  }
}

foreach t = [I16RT, I32RT, I64RT, F32RT, F64RT] in
  defm SELP_ # t.PtxType : Select<"selp." # t.PtxType, t>;

// A packed vector is chosen as a whole.
class PackedSelect<ValueType vector>
    : Pat<(vector (select i1:$p, vector:$a, vector:$b)),
          (!cast<Instruction>("SELP_b" # vector.Size # "rr") $a, $b, $p)>;

//--- A predicate is not a number, so getting one into or out of an integer takes real work.

foreach t = IntegerTypes in {
  defvar choose = !cast<Instruction>("SELP_b" # t.Size # "ii");
  def : Pat<(t.Ty (zext i1:$p)), (choose 1, 0, $p)>;
  def : Pat<(t.Ty (sext i1:$p)), (choose -1, 0, $p)>;
  def : Pat<(t.Ty (anyext i1:$p)), (choose -1, 0, $p)>;

  let hasSideEffects = false, Summary = "Tests whether an integer is other than zero." in
  def SETP_NONZERO # t.Size : NVPTXInst<(outs B1:$dst), (ins t.RC:$a),
                                        "setp.ne.b" # t.Size # " \t$dst, $a, 0;">;
  def : Pat<(i1 (trunc t.Ty:$a)),
            (!cast<Instruction>("SETP_NONZERO" # t.Size) (!cast<Instruction>("AND" # t.Size # "ri") $a, 1))>;
}
