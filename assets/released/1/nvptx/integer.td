// Integer arithmetic. The type in the mnemonic says how to read the bits: `s` signed, `u` unsigned,
// `b` either. Where it makes no difference, as for `add`, LLVM writes `s`.

defvar IntegerTypes = [I16RT, I32RT, I64RT];

// Makes NAME16rr, NAME16ri, NAME32rr and so on.
multiclass IntegerOp<string stem, SDPatternOperator operator, bit immediateLeft = false> {
  foreach t = IntegerTypes in
    defm NAME # t.Size : Binary<stem # t.Size, operator, t, immediateLeft>;
}

let Summary = "Adds two integers." in
defm ADD : IntegerOp<"add.s", add>;
let Summary = "Subtracts an integer from another." in
defm SUB : IntegerOp<"sub.s", sub, immediateLeft = true>;
let Summary = "The low half of a product." in
defm MUL : IntegerOp<"mul.lo.s", mul>;

let Summary = "The high half of a product. Division by a constant is built on it." in {
  defm MULHS : IntegerOp<"mul.hi.s", mulhs>;
  defm MULHU : IntegerOp<"mul.hi.u", mulhu>;
}

let Summary = "Integer division. No chip has it, so ptxas makes a long sequence of it." in {
  defm SDIV : IntegerOp<"div.s", sdiv, immediateLeft = true>;
  defm UDIV : IntegerOp<"div.u", udiv, immediateLeft = true>;
  defm SREM : IntegerOp<"rem.s", srem, immediateLeft = true>;
  defm UREM : IntegerOp<"rem.u", urem, immediateLeft = true>;
}

let Summary = "The smaller or the larger of two integers." in {
  defm SMIN : IntegerOp<"min.s", smin>;
  defm SMAX : IntegerOp<"max.s", smax>;
  defm UMIN : IntegerOp<"min.u", umin>;
  defm UMAX : IntegerOp<"max.u", umax>;
}

foreach t = IntegerTypes in {
  // `ineg` is (sub 0, x). It covers a literal 0, so it beats SUB's `ir` form, which takes any.
  def NEG # t.Size : Unary<"neg.s" # t.Size, ineg, t>;
  def ABS # t.Size : Unary<"abs.s" # t.Size, abs, t>;
}

//--- Multiply and add. Integers wrap, so fusing never changes the result.

def mul_oneuse : OneUse2<mul>;
def mad : PatFrag<(ops node:$a, node:$b, node:$c), (add (mul_oneuse node:$a, node:$b), node:$c)>;

let Summary = "Multiplies and adds in one instruction." in
foreach t = IntegerTypes in
  defm MAD # t.Size : MultiplyAdd<"mad.lo.s" # t.Size, mad, t>, Requires<[hasOptEnabled]>;

//--- Widening multiplication. `base + 4 * i` with a 32-bit `i` is the usual customer: it saves both
// the extension and a 64-bit multiplication.

multiclass MulWide<string mnemonic, SDNode operator, RegTyInfo wide, RegTyInfo t> {
  def rr : BasicNVPTXInst<(outs wide.RC:$dst), (ins t.RC:$a, t.RC:$b), mnemonic,
                          [(set wide.Ty:$dst, (operator t.Ty:$a, t.Ty:$b))]>;
  def ri : BasicNVPTXInst<(outs wide.RC:$dst), (ins t.RC:$a, t.Imm:$b), mnemonic,
                          [(set wide.Ty:$dst, (operator t.Ty:$a, imm:$b))]>;
}

let Summary = "Multiplies two integers and keeps all the bits of the product." in {
  defm MUL_WIDE_S16 : MulWide<"mul.wide.s16", smul_wide, I32RT, I16RT>;
  defm MUL_WIDE_U16 : MulWide<"mul.wide.u16", umul_wide, I32RT, I16RT>;
  defm MUL_WIDE_S32 : MulWide<"mul.wide.s32", smul_wide, I64RT, I32RT>;
  defm MUL_WIDE_U32 : MulWide<"mul.wide.u32", umul_wide, I64RT, I32RT>;
}

//--- Carry chains, which an i128 is added with. `.cc` writes the carry flag, and `addc` reads it.

multiclass WithCarry<string stem, SDNode operator> {
  defm NAME # 32 : Binary<stem # ".s32", operator, I32RT>;
  defm NAME # 64 : Binary<stem # ".s64", operator, I64RT>, Requires<[hasPTX<43>]>;
}

// The flag is no operand, so only a side effect keeps later passes from parting a chain.
let hasSideEffects = true, Summary = "One link of an addition or subtraction with a carry." in {
  defm ADDCC : WithCarry<"add.cc", addc>;
  defm ADDCCC : WithCarry<"addc.cc", adde>;
  defm SUBCC : WithCarry<"sub.cc", subc>;
  defm SUBCCC : WithCarry<"subc.cc", sube>;
}
