// Register classes. They know a width and nothing else: the instruction says whether 32 bits are an
// integer, a float or two halves. No register is ever allocated; ptxas does that.

class NVPTXRegClass<list<ValueType> types, int width, string prefix, string ptxType>
    : RegisterClass<"NVPTX", types, width, (add)> {
  string Prefix = prefix;   // %r1, %r2 and so on.
  string PtxType = ptxType; // For the `.reg` line that declares them.
}

let Summary = "One bit: the result of a comparison, and the condition of a branch or select." in
def B1 : NVPTXRegClass<[i1], 8, "%p", ".pred">;
let Summary = "16 untyped bits. An i8 is held here too, as there is no narrower register." in
def B16 : NVPTXRegClass<[i16, f16, bf16], 16, "%rs", ".b16">;
let Summary = "32 untyped bits: an integer, a float, two 16-bit lanes or four bytes." in
def B32 : NVPTXRegClass<[i32, f32, v2i16, v4i8, v2f16, v2bf16], 32, "%r", ".b32">;
let Summary = "64 untyped bits: an integer, a pointer, a double or, from sm_100, two 32-bit lanes." in
def B64 : NVPTXRegClass<[i64, f64, v2f32, v2i32], 64, "%rd", ".b64">;
let Summary = "128 untyped bits, for inline assembly. It has no arithmetic, so i128 is not legal." in
def B128 : NVPTXRegClass<[i128], 128, "%rq", ".b128">;

// The function's stack frame, as a generic and as a local address.
def VRFrame : Register<"%SP">;
def VRFrameLocal : Register<"%SPL">;

def f16imm : Operand<f16>;
def bf16imm : Operand<bf16>;

// All that a multiclass needs to know to make an instruction for one type.
class RegTyInfo<ValueType type, NVPTXRegClass registers, string ptxType, Operand immediate = i32imm> {
  ValueType Ty = type;
  NVPTXRegClass RC = registers;
  int Size = type.Size;
  string PtxType = ptxType;
  Operand Imm = immediate;
  SDNode ImmNode = !if(type.isFP, fpimm, imm);

  // Arithmetic on 16-bit floats and on packed types takes only registers.
  bit SupportsImm = !and(!not(type.isVector), !or(type.isInteger, !gt(Size, 16)));
  list<DenormalMode> DenormalModes = [NeverFlushes];
}

def I16RT : RegTyInfo<i16, B16, "b16", i16imm>;
def I32RT : RegTyInfo<i32, B32, "b32", i32imm>;
def I64RT : RegTyInfo<i64, B64, "b64", i64imm>;
def F64RT : RegTyInfo<f64, B64, "f64", f64imm>;
def BF16RT : RegTyInfo<bf16, B16, "bf16", bf16imm>;
def BF16X2RT : RegTyInfo<v2bf16, B32, "bf16x2">;
let DenormalModes = [FlushHalves, KeepHalves] in {
  def F16RT : RegTyInfo<f16, B16, "f16", f16imm>;
  def F16X2RT : RegTyInfo<v2f16, B32, "f16x2">;
}
let DenormalModes = [FlushDenormals, KeepDenormals] in {
  def F32RT : RegTyInfo<f32, B32, "f32", f32imm>;
  def F32X2RT : RegTyInfo<v2f32, B64, "f32x2">;
}
