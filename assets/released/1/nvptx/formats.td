// The shapes of instructions and operands that the other files use.

class NVPTXInst<dag outputs, dag inputs, string asm, list<dag> pattern = []> : Instruction {
  let Namespace = "NVPTX";
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = asm;
  let Pattern = pattern;
}

class OperandNames<dag operands> {
  list<string> List = !foreach(i, !range(!size(operands)), "$" # !getdagname(operands, i));
}

// Most instructions are a mnemonic and then every operand in order.
class BasicNVPTXInst<dag outputs, dag inputs, string mnemonic, list<dag> pattern = []>
    : NVPTXInst<outputs, inputs, "", pattern> {
  defvar operands = OperandNames<outputs>.List # OperandNames<inputs>.List;
  let AsmString = mnemonic # !if(!empty(operands), "", " \t") # !interleave(operands, ", ") # ";";
}

// A number that is printed as a part of the mnemonic: 0 as the first spelling, 1 as the second.
// One instruction with such an operand stands for a whole family.
class Modifier<list<string> spellings, ValueType type = i32> : Operand<type> {
  let PrintMethod = "printModifier(" # !interleave(spellings, "|") # ")";
}

// An operand that takes a register or a number. With it, a store of four lanes needs one
// instruction and not sixteen.
let Summary = "A constant becomes an immediate; anything else stays in its register." in
def RegOrImm : ComplexPattern<untyped, 1, "SelectRegOrImm", [], [], 0>;
def RI16 : RegisterOperand<B16>;
def RI32 : RegisterOperand<B32>;
def RI64 : RegisterOperand<B64>;

// A node that nothing else reads. Folding any other into its user would compute it twice.
class OneUse2<SDPatternOperator operator>
    : PatFrag<(ops node:$a, node:$b), (operator node:$a, node:$b), [{ return N->hasOneUse(); }]>;

// An operation on two values of one type. Its forms are named for where the operands are: r in a
// register, i in the instruction. A constant is moved to the right of an operation that commutes,
// so only the others need `ir`.
multiclass Binary<string mnemonic, SDPatternOperator operator, RegTyInfo t, bit immediateLeft = false> {
  def rr : BasicNVPTXInst<(outs t.RC:$dst), (ins t.RC:$a, t.RC:$b), mnemonic,
                          [(set t.Ty:$dst, (operator t.Ty:$a, t.Ty:$b))]>;
  if t.SupportsImm then
    def ri : BasicNVPTXInst<(outs t.RC:$dst), (ins t.RC:$a, t.Imm:$b), mnemonic,
                            [(set t.Ty:$dst, (operator t.Ty:$a, t.ImmNode:$b))]>;
  if immediateLeft then
    def ir : BasicNVPTXInst<(outs t.RC:$dst), (ins t.Imm:$a, t.RC:$b), mnemonic,
                            [(set t.Ty:$dst, (operator t.ImmNode:$a, t.Ty:$b))]>;
}

// The same for a * b + c.
multiclass MultiplyAdd<string mnemonic, SDPatternOperator operator, RegTyInfo t> {
  def rrr : BasicNVPTXInst<(outs t.RC:$dst), (ins t.RC:$a, t.RC:$b, t.RC:$c), mnemonic,
                           [(set t.Ty:$dst, (operator t.Ty:$a, t.Ty:$b, t.Ty:$c))]>;
  if t.SupportsImm then {
    def rri : BasicNVPTXInst<(outs t.RC:$dst), (ins t.RC:$a, t.RC:$b, t.Imm:$c), mnemonic,
                             [(set t.Ty:$dst, (operator t.Ty:$a, t.Ty:$b, t.ImmNode:$c))]>;
    def rir : BasicNVPTXInst<(outs t.RC:$dst), (ins t.RC:$a, t.Imm:$b, t.RC:$c), mnemonic,
                             [(set t.Ty:$dst, (operator t.Ty:$a, t.ImmNode:$b, t.Ty:$c))]>;
    def rii : BasicNVPTXInst<(outs t.RC:$dst), (ins t.RC:$a, t.Imm:$b, t.Imm:$c), mnemonic,
                             [(set t.Ty:$dst, (operator t.Ty:$a, t.ImmNode:$b, t.ImmNode:$c))]>;
  }
}

class Unary<string mnemonic, SDPatternOperator operator, RegTyInfo t>
    : BasicNVPTXInst<(outs t.RC:$dst), (ins t.RC:$a), mnemonic,
                     [(set t.Ty:$dst, (operator t.Ty:$a))]>;
