// Operands. One that is a bare register class takes only a register of that class.

//--- Sources. ConstantType says how the hardware reads a constant there.

class SourceOperand<RegisterClass registers, string accepts, string constant>
    : RegisterOperand<registers> {
  string Accepts = accepts;
  string ConstantType = constant;
}

// An SGPR or a constant.
foreach kind = ["b32", "f32", "f16"] in
  def "SSrc_"#kind : SourceOperand<SReg_32, "Constant", kind>;
def SSrc_b64 : SourceOperand<SReg_64, "Constant", "b64">;
def SSrc_mask : SourceOperand<SReg_1, "Constant", "mask">;

// A VGPR, or an SGPR or a constant as far as the constant bus allows.
foreach kind = ["b16", "f16", "bf16", "b32", "f32", "v2b16", "v2f16", "v2bf16"] in
  def "VSrc_"#kind : SourceOperand<VGPR_32, "Any", kind>;
// An f16 or an f32, as its modifier says. Zero is the only constant that reads the same as both.
def VSrc_mix : SourceOperand<VGPR_32, "Any", "mix">;
foreach kind = ["b64", "f64", "v2f32", "v2b32"] in
  def "VSrc_"#kind : SourceOperand<VReg_64, "Any", kind>;

// A matrix accumulator: a tuple, or one inline constant that stands for all its elements.
foreach kind = ["b32", "f32", "f64", "b16", "f16"] in
  foreach size = [64, 128, 256, 512, 1024] in {
    def "VISrc_"#size#"_"#kind : SourceOperand<!cast<RegisterClass>("VReg_"#size), "Splat", kind>;
    def "AISrc_"#size#"_"#kind : SourceOperand<!cast<RegisterClass>("AReg_"#size), "Splat", kind>;
  }

// "f32", "b16", "v2f16" and so on.
class ConstantKind<ValueType vt> {
  defvar name = !cast<string>(vt);
  string ret = !subst("i", "b", name);
}
class SSrcFor<ValueType vt> {
  DAGOperand ret = !cast<DAGOperand>("SSrc_"#ConstantKind<vt>.ret);
}
class VSrcFor<ValueType vt> {
  DAGOperand ret = !if(!eq(vt, i1), SReg_1, !cast<DAGOperand>("VSrc_"#ConstantKind<vt>.ret));
}

//--- Modifiers

// It stands just before the source that it modifies.
class SourceModifiers<string layout> : Operand<i32> { string ModifierLayout = layout; }

// The bits of SISrcMods. On one value: 1 negates, 2 takes the magnitude first, and 4 reads the high
// half of the register.
def SrcMods : SourceModifiers<"Plain">;
// On a packed pair: 1 and 2 negate the low and the high lane, and 4 and 8 feed that lane from the
// high half of the register. So 8 changes nothing.
def PackedMods : SourceModifiers<"Packed">;
// On a source of a mixed-precision multiply-add: as SrcMods, and 8 says that it is an f16.
def MixMods : SourceModifiers<"Mix">;

defvar NoMods = 0;
defvar NegMod = 1;
defvar AbsMod = 2;
defvar HighHalfMod = 4;
defvar NoPackedMods = 8;

// Limits a float result to [0, 1], and makes an integer result saturate.
def Clamp : OperandWithDefaultOps<i1, (ops (i1 0))>;
// Multiplies a float result: 1 by 2, 2 by 4, and 3 by 0.5.
def OMod : OperandWithDefaultOps<i32, (ops (i32 0))>;

// Printed as ` name:value`, or not at all when it is zero. The name is that of the operand.
let PrintMethod = "printNamedInt" in {
  def NamedInt : Operand<i32>;
  def OptionalInt : OperandWithDefaultOps<i32, (ops (i32 0))>;
}
// Printed as ` name` when it is set.
def NamedBit : Operand<i1> { let PrintMethod = "printNamedBit"; }
// A field of a hardware register: its number, and 6 and 11 bits up the offset and the width less one.
def HwReg : Operand<i32> { let PrintMethod = "printHwreg"; }
def HexImm : Operand<i32> { let PrintMethod = "printHex"; }

// How an access uses the caches, in the bits of the hardware. The lowest makes an atomic return the
// old value. The memory model sets the others after selection.
let PrintMethod = "printCPol" in {
  def CPol : OperandWithDefaultOps<i32, (ops (i32 0))>;
  def CPolReturns : OperandWithDefaultOps<i32, (ops (i32 1))>;
  // For an instruction that has operands after it.
  def CPolGiven : Operand<i32>;
}

// A constant of any width, as an immediate operand.
def AsWord : SDNodeXForm<timm, [{
  return CurDAG->getTargetConstant(N->getZExtValue(), SDLoc(N), MVT::i32);
}]>;
