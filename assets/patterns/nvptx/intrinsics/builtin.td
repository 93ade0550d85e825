// Most NVVM intrinsics are one PTX instruction under another name. `Builtin` declares the
// intrinsic, the instruction and the pattern from one signature:
//
//   defm mul24_i : Builtin<"mul24.lo.s32", [I32], [I32, I32]>;
//
// gives llvm.nvvm.mul24.i, the instruction MUL24_I, and the pattern
//
//   (set i32:$d0, (int_nvvm_mul24_i (i32 RegOrImm:$a0), (i32 RegOrImm:$a1)))

// One result or parameter: its type in the IR, its operand, and what the pattern says for it.
class Slot<LLVMType type, DAGOperand operand, dag leaf> {
  LLVMType Type = type;
  DAGOperand Operand = operand;
  dag Leaf = leaf;
  bit IsImmediate = false;
}

class InRegister<LLVMType type, RegisterClass rc> : Slot<type, rc, (type.VT node:$x)>;
class InRegisterOrImmediate<LLVMType type, RegisterOperand operand>
    : Slot<type, operand, (type.VT RegOrImm:$x)>;

def Pred : InRegister<llvm_i1_ty, B1>;
def F16 : InRegister<llvm_half_ty, B16>;
def BF16 : InRegister<llvm_bfloat_ty, B16>;
def F16X2 : InRegister<llvm_v2f16_ty, B32>;
def BF16X2 : InRegister<llvm_v2bf16_ty, B32>;
def I16 : InRegisterOrImmediate<llvm_i16_ty, RI16>;
def I32 : InRegisterOrImmediate<llvm_i32_ty, RI32>;
def I64 : InRegisterOrImmediate<llvm_i64_ty, RI64>;
def F32 : InRegisterOrImmediate<llvm_float_ty, RI32>;
def F64 : InRegisterOrImmediate<llvm_double_ty, RI64>;

// For the places where PTX takes no immediate.
def R16 : InRegister<llvm_i16_ty, B16>;
def R32 : InRegister<llvm_i32_ty, B32>;
def R64 : InRegister<llvm_i64_ty, B64>;
def RF32 : InRegister<llvm_float_ty, B32>;
def RF64 : InRegister<llvm_double_ty, B64>;

// A parameter that must be a constant.
class Immediate<LLVMType type, Operand operand> : Slot<type, operand, (type.VT timm:$x)> {
  let IsImmediate = true;
}
def Imm16 : Immediate<llvm_i16_ty, i16imm>;
def Imm32 : Immediate<llvm_i32_ty, i32imm>;
def Imm64 : Immediate<llvm_i64_ty, i64imm>;

// An immediate of which ptxas takes only the values for which `test` holds.
class Allowed<LLVMType type, Operand operand, code test> : Immediate<type, operand> {
  let Leaf = (type.VT TImmLeaf<type.VT, test>:$x);
}
def LineBytes32 : Allowed<llvm_i32_ty, i32imm, [{ return Imm == 128; }]>;
def LineBytes64 : Allowed<llvm_i64_ty, i64imm, [{ return Imm == 128; }]>;
def RegisterCount : Allowed<llvm_i32_ty, i32imm, [{ return Imm >= 24 && Imm <= 256 && Imm % 8 == 0; }]>;

// A constant that chooses a part of the mnemonic.
class Flag<string whenSet, string whenClear = "">
    : Immediate<llvm_i1_ty, Modifier<[whenClear, whenSet], i1>>;

// A pointer that the instruction reads or writes through. It is printed in brackets.
class Address<int space> : Slot<LLVMQualPointerType<space>, ADDR, (iPTR addr:$x)>;
def GenericAddr : Address<0>;
def GlobalAddr : Address<1>;
def SharedAddr : Address<3>;
def ConstAddr : Address<4>;
def LocalAddr : Address<5>;
def TensorAddr : Address<6>;
def ClusterAddr : Address<7>;

// A pointer into any memory. `${a0:space}` prints which, as in `.shared`, and
// `${a0:full_space}` spells that `.shared::cta`.
let Summary = "An address, and the memory that it points into." in
def addr_in_space : ComplexPattern<iPTR, 3, "SelectADDRInSpace", [], [SDNPWantParent]>;
def ADDR_IN_SPACE : Operand<iPTR> {
  let PrintMethod = "printMemOperand";
  let MIOperandInfo = (ops unknown, i32imm, i32imm);
}
def AnyAddr : Slot<llvm_anyptr_ty, ADDR_IN_SPACE, (iPTR addr_in_space:$x)>;

defvar Pure = [IntrNoMem];
defvar Effects = [IntrHasSideEffects];
// The threads of a warp or block take part together, so no pass may move it under a condition.
defvar Collective = [IntrHasSideEffects, IntrConvergent];

class Numbered<string prefix, int count, int first = 0> {
  list<string> Names = !foreach(i, !range(first, !add(first, count)), prefix # i);
  string List = !interleave(!foreach(name, Names, "$" # name), ", ");
  string Braced = "{{" # List # "}}";
}

// The results are $d0, $d1 and so on, and the parameters $a0, $a1. They follow `asm` in that order
// unless it places them itself.
class IntrinsicInst<Intrinsic intrinsic, string asm, list<Slot> results, list<Slot> parameters>
    : NVPTXInst<(outs), (ins), ""> {
  defvar d = !foreach(i, !range(results), "d" # i);
  defvar a = !foreach(i, !range(parameters), "a" # i);
  defvar source = !dag(intrinsic,
                     !foreach(i, !range(parameters), !setdagname(parameters[i].Leaf, 0, a[i])), ?);
  defvar operands = !interleave(!foreach(name, !listconcat(d, a), "$" # name), ", ");

  let OutOperandList = !dag(outs, !foreach(slot, results, slot.Operand), d);
  let InOperandList = !dag(ins, !foreach(slot, parameters, slot.Operand), a);
  let AsmString = !cond(!ge(!find(asm, ";"), 0): asm,
                        !empty(operands): asm # ";",
                        true: asm # " \t" # operands # ";");
  let Pattern = [!if(!empty(results), source,
                     !con(!dag(set, !foreach(slot, results, slot.Type.VT), d), (set source)))];
  let isConvergent = !not(!empty(!filter(property, intrinsic.IntrProperties, !eq(property, IntrConvergent))));
}

// Each `_` of the name is a dot in the IR. Where one is not, `name` spells it out.
multiclass Builtin<string asm, list<Slot> results, list<Slot> parameters,
                   list<IntrinsicProperty> properties = Pure, list<Predicate> needs = [],
                   string name = ""> {
  defvar immediates = !filter(i, !range(parameters), parameters[i].IsImmediate);
  def int_nvvm_#NAME : Intrinsic<!foreach(slot, results, slot.Type), !foreach(slot, parameters, slot.Type),
                                 properties # !foreach(i, immediates, ImmArg<ArgIndex<i>>),
                                 !if(!empty(name), "", "llvm.nvvm." # name)>,
                       Requires<needs>;
  def !toupper(NAME) : IntrinsicInst<!cast<Intrinsic>("int_nvvm_" # NAME), asm, results, parameters>,
                       Requires<needs>;
}

// A modifier as it appears in a record's name: ".ftz" gives "_ftz".
class Id<string modifiers> {
  string Text = !subst(".", "_", modifiers);
}
