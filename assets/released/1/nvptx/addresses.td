// Addresses. Each kind of memory has its own, counted from 0: global (1), shared (3), constant (4),
// local (5), a cluster's shared memory (7) and parameters (101). A generic address (0) can point
// into any of them, but then the hardware has to find out which on every access.

// PTX has one addressing mode: a register or a symbol, plus a constant.
let Summary = "Splits an address into a register or symbol and a constant offset." in
def addr : ComplexPattern<iPTR, 2, "SelectADDR">;
def ADDR : Operand<iPTR> {
  let PrintMethod = "printMemOperand";
  let MIOperandInfo = (ops unknown, i32imm);
}

let Summary = "A global, a function or a parameter, as the name that the assembler resolves." in
def Symbol : ComplexPattern<untyped, 1, "SelectSymbol", [globaladdr, externalsym]>;
let Summary = "An object in the stack frame." in
def StackObject : ComplexPattern<untyped, 2, "SelectFrameIndex", [frameindex]>;

class AddrSpaceCast<int from, int to> : PatFrag<(ops node:$a), (addrspacecast node:$a),
  "return N->getSrcAddressSpace() == " # from # " && N->getDestAddressSpace() == " # to # ";">;

multiclass ConvertAddress<string space, int number, RegTyInfo t, list<Predicate> needs = []> {
  let Predicates = needs in {
    let Summary = "Makes a generic address of one in " # space # " memory." in
    def CVTA_#NAME : Unary<"cvta." # space # ".u" # t.Size, AddrSpaceCast<number, 0>, t>;
    let Summary = "Makes an address in " # space # " memory of a generic one." in
    def CVTA_TO_#NAME : Unary<"cvta.to." # space # ".u" # t.Size, AddrSpaceCast<0, number>, t>;
  }
}

// Pointers have 32 bits on nvptx and 64 on nvptx64.
foreach t = [I32RT, I64RT] in {
  defm global # t.Size : ConvertAddress<"global", 1, t>;
  defm shared # t.Size : ConvertAddress<"shared", 3, t>;
  defm const # t.Size : ConvertAddress<"const", 4, t>;
  defm local # t.Size : ConvertAddress<"local", 5, t>;
  defm cluster # t.Size : ConvertAddress<"shared::cluster", 7, t, [hasSM<90>]>;
  defm param # t.Size : ConvertAddress<"param", 101, t, [hasSM<70>, hasPTX<77>]>;

  let hasSideEffects = false in {
    let isAsCheapAsAMove = true, Summary = "Puts the address of a symbol in a register." in
    def MOV_SYMBOL # t.Size : BasicNVPTXInst<(outs t.RC:$dst), (ins unknown:$symbol), "mov.b" # t.Size>;

    // Once the frame is laid out, the object becomes the register in Uses and an offset.
    let Summary = "The address of a stack object." in {
      let Uses = [VRFrame] in
      def LEA # t.Size : BasicNVPTXInst<(outs t.RC:$dst), (ins unknown:$object, i32imm:$offset),
                                        "add.u" # t.Size>;
      let Uses = [VRFrameLocal] in
      def LEA_LOCAL # t.Size : BasicNVPTXInst<(outs t.RC:$dst), (ins unknown:$object, i32imm:$offset),
                                              "add.u" # t.Size>;
    }
  }

  defvar mov = !cast<Instruction>("MOV_SYMBOL" # t.Size);
  def : Pat<(t.Ty Symbol:$symbol), (mov $symbol)>;
  def : Pat<(t.Ty (move_param Symbol:$symbol)), (mov $symbol)>;
  def : Pat<(t.Ty (StackObject t.Ty:$object, i32:$offset)),
            (!cast<Instruction>("LEA" # t.Size) $object, $offset)>;
  // The frame is in local memory to begin with, so this needs no cvta.
  def : Pat<(t.Ty (AddrSpaceCast<0, 5> (t.Ty (StackObject t.Ty:$object, i32:$offset)))),
            (!cast<Instruction>("LEA_LOCAL" # t.Size) $object, $offset)>;

  // The frame is an array in local memory. These two set up %SPL and %SP.
  let hasSideEffects = true, Summary = "Sets up a pointer to the stack frame." in {
    def MOV_DEPOT_ADDR # t.Size
        : BasicNVPTXInst<(outs t.RC:$dst), (ins unknown:$depot), "mov.b" # t.Size> {
      let Roles = ["frame.local" # t.Size];
    }
    def CVTA_DEPOT_ADDR # t.Size
        : BasicNVPTXInst<(outs t.RC:$dst), (ins t.RC:$local), "cvta.local.u" # t.Size> {
      let Roles = ["frame.generic" # t.Size];
    }
  }

  let Predicates = [hasSM<52>, hasPTX<73>], Summary = "Works on the part of the stack that grows." in {
    def ALLOCA # t.Size
        : BasicNVPTXInst<(outs t.RC:$dst), (ins t.RC:$size, i32imm:$align), "alloca.u" # t.Size,
                         [(set t.Ty:$dst, (local_alloca t.Ty:$size, timm:$align))]>;
    def STACKSAVE # t.Size : BasicNVPTXInst<(outs t.RC:$dst), (ins), "stacksave.u" # t.Size,
                                            [(set t.Ty:$dst, (local_stacksave))]>;
    def STACKRESTORE # t.Size : BasicNVPTXInst<(outs), (ins t.RC:$top), "stackrestore.u" # t.Size,
                                               [(local_stackrestore t.Ty:$top)]>;
  }
}
