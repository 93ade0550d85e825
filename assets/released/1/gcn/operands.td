// Operands. One that is a bare register class takes only a register of that class.

//--- Sources. The suffix says how the hardware reads a constant there.

// An SGPR or a constant.
foreach kind = ["b32", "f32", "f16"] in
  def "SSrc_"#kind : RegisterOperand<SReg_32>;
def SSrc_b64 : RegisterOperand<SReg_64>;
def SSrc_mask : RegisterOperand<SReg_1>;

// A VGPR, or an SGPR or a constant as far as the constant bus allows.
foreach kind = ["b16", "f16", "bf16", "b32", "f32", "v2b16", "v2f16", "v2bf16"] in
  def "VSrc_"#kind : RegisterOperand<VGPR_32>;
// An f16 or an f32, as its modifier says. Zero is the only constant that reads the same as both.
def VSrc_mix : RegisterOperand<VGPR_32>;
foreach kind = ["b64", "f64", "v2f32", "v2b32"] in
  def "VSrc_"#kind : RegisterOperand<VReg_64>;

// A matrix accumulator: a tuple, or one inline constant that stands for all its elements.
foreach kind = ["b32", "f32", "f64", "b16", "f16"] in
  foreach size = [64, 128, 256, 512, 1024] in {
    def "VISrc_"#size#"_"#kind : RegisterOperand<!cast<RegisterClass>("VReg_"#size)>;
    def "AISrc_"#size#"_"#kind : RegisterOperand<!cast<RegisterClass>("AReg_"#size)>;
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

// The bits of SISrcMods. On one value: 1 negates, 2 takes the magnitude first, and 4 reads the high
// half of the register.
def SrcMods : Operand<i32>;
// On a packed pair: 1 and 2 negate the low and the high lane, and 4 and 8 feed that lane from the
// high half of the register. So 8 changes nothing.
def PackedMods : Operand<i32>;
// On a source of a mixed-precision multiply-add: as SrcMods, and 8 says that it is an f16.
def MixMods : Operand<i32>;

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
}
