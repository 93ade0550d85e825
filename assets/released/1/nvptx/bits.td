// Logic, shifts, bit fields and bit counts.

multiclass Logic<string stem, SDNode operator> {
  defm NAME : IntegerOp<stem # ".b", operator>;
  def _PRED : BasicNVPTXInst<(outs B1:$dst), (ins B1:$a, B1:$b), stem # ".pred",
                             [(set i1:$dst, (operator i1:$a, i1:$b))]>;
}

let Summary = "Bitwise logic." in {
  defm AND : Logic<"and", and>;
  defm OR : Logic<"or", or>;
  defm XOR : Logic<"xor", xor>;
}

// `not` is (xor x, -1). A literal counts for more than `imm`, so this beats XOR's `ri` form.
let Summary = "Flips every bit." in {
  def NOT_PRED : BasicNVPTXInst<(outs B1:$dst), (ins B1:$a), "not.pred", [(set i1:$dst, (not i1:$a))]>;
  foreach t = IntegerTypes in
    def NOT # t.Size : Unary<"not.b" # t.Size, not, t>;
}

//--- Shifts. The amount has 32 bits, whatever is shifted.

multiclass Shift<string stem, SDNode operator> {
  foreach t = IntegerTypes in {
    def NAME # t.Size # rr : BasicNVPTXInst<(outs t.RC:$dst), (ins t.RC:$a, B32:$b), stem # t.Size,
                                     [(set t.Ty:$dst, (operator t.Ty:$a, i32:$b))]>;
    def NAME # t.Size # ri : BasicNVPTXInst<(outs t.RC:$dst), (ins t.RC:$a, i32imm:$b), stem # t.Size,
                                     [(set t.Ty:$dst, (operator t.Ty:$a, (i32 imm:$b)))]>;
  }
}

let Summary = "Shifts left." in
defm SHL : Shift<"shl.b", shl>;
let Summary = "Shifts right, filling with zeros." in
defm SRL : Shift<"shr.u", srl>;
let Summary = "Shifts right, filling with the sign." in
defm SRA : Shift<"shr.s", sra>;

// LLVM names the high word first and PTX the low one. A rotation gives the same word twice.
multiclass FunnelShift<string mnemonic, SDPatternOperator operator> {
  def r : BasicNVPTXInst<(outs B32:$dst), (ins B32:$lo, B32:$hi, B32:$n), mnemonic,
                         [(set i32:$dst, (operator i32:$hi, i32:$lo, i32:$n))]>;
  def i : BasicNVPTXInst<(outs B32:$dst), (ins B32:$lo, B32:$hi, i32imm:$n), mnemonic,
                         [(set i32:$dst, (operator i32:$hi, i32:$lo, (i32 imm:$n)))]>;
}

let Predicates = [hasSM<32>], Summary = "Shifts two joined words and keeps one." in {
  defm SHF_L : FunnelShift<"shf.l.wrap.b32", fshl>;
  defm SHF_R : FunnelShift<"shf.r.wrap.b32", fshr>;
}

//--- Bit fields. The position and the length depend on two constants together, which a transform
// cannot see, so a selector works them out.

let Summary = "A shift and a mask, or two shifts, that keep some neighbouring bits." in {
  def UnsignedField : ComplexPattern<untyped, 3, "SelectUnsignedField", [and, srl]>;
  def SignedField : ComplexPattern<untyped, 3, "SelectSignedField", [sra]>;
}

multiclass ExtractField<string mnemonic, ComplexPattern kind, RegTyInfo t> {
  let hasSideEffects = false, Summary = "Takes some neighbouring bits and extends them." in
  def NAME : BasicNVPTXInst<(outs t.RC:$dst), (ins t.RC:$a, i32imm:$start, i32imm:$length), mnemonic>;
  def : Pat<(t.Ty (kind t.Ty:$a, i32:$start, i32:$length)),
            (!cast<Instruction>(NAME) $a, $start, $length)>;
}

foreach t = [I32RT, I64RT] in {
  defm BFE_U # t.Size : ExtractField<"bfe.u" # t.Size, UnsignedField, t>;
  defm BFE_S # t.Size : ExtractField<"bfe.s" # t.Size, SignedField, t>;
}

let Summary = "Replaces a field of a word." in
def BFI_B32 : BasicNVPTXInst<(outs B32:$dst), (ins RI32:$value, RI32:$a, RI32:$start, RI32:$length),
  "bfi.b32", [(set i32:$dst, (bfi RegOrImm:$value, RegOrImm:$a, RegOrImm:$start, RegOrImm:$length))]>;

def ByteSelector : RegisterOperand<B32, "printHex">;
let Summary = "Builds a word from any four bytes of two others." in
def PRMT_B32 : BasicNVPTXInst<(outs B32:$dst), (ins RI32:$a, RI32:$b, ByteSelector:$bytes),
  "prmt.b32", [(set i32:$dst, (prmt RegOrImm:$a, RegOrImm:$b, RegOrImm:$bytes))]>;

//--- Counting. The count has 32 bits even for a 64-bit value; convert.td widens it.

multiclass BitCount<string stem, SDNode operator> {
  def NAME # 32 : Unary<stem # ".b32", operator, I32RT>;
  // Where the IR wants only 32 bits of the count, nothing needs widening.
  def NAME # 64 : BasicNVPTXInst<(outs B32:$dst), (ins B64:$a), stem # ".b64",
                          [(set i32:$dst, (trunc (i64 (operator i64:$a))))]>;
}

let Summary = "Counts the one bits." in
defm POPC : BitCount<"popc", ctpop>;
let Summary = "Counts the zeros above the highest one bit." in
defm CLZ : BitCount<"clz", ctlz>;

let Summary = "Reverses the order of the bits." in
foreach t = [I32RT, I64RT] in
  def BREV # t.Size : Unary<"brev.b" # t.Size, bitreverse, t>;
