// How a target declares its intrinsics. `def int_nvvm_fmax_f` declares `llvm.nvvm.fmax.f`, and
// may head a list in a pattern.

class LLVMType<ValueType vt> {
  ValueType VT = vt;
}

class LLVMQualPointerType<int addressSpace> : LLVMType<iPTR> {
  int AddrSpace = addressSpace;
}

// An overload: a call names the type in a suffix, as in `llvm.amdgcn.rcp.f32`.
class LLVMAnyType<ValueType vt> : LLVMType<vt>;

// The same type as an overload. They are numbered from 0, through results and then parameters.
class LLVMMatchType<int number> : LLVMType<OtherVT> {
  int Number = number;
}

foreach type = [i1, i8, i16, i32, i64, i128, v4i8, v2i16, v4i16, v2i32, v3i32, v4i32, v8i32, v2i64,
                v2f16, v4f16, v8f16, v2bf16, v4bf16, v2f32, v4f32, v2f64] in
  def "llvm_"#type#"_ty" : LLVMType<type>;
def llvm_half_ty : LLVMType<f16>;
def llvm_bfloat_ty : LLVMType<bf16>;
def llvm_float_ty : LLVMType<f32>;
def llvm_double_ty : LLVMType<f64>;
def llvm_ptr_ty : LLVMQualPointerType<0>;

def llvm_anyint_ty : LLVMAnyType<iAny>;
def llvm_anyfloat_ty : LLVMAnyType<fAny>;
def llvm_anyvector_ty : LLVMAnyType<vAny>;
def llvm_anyptr_ty : LLVMAnyType<pAny>;
def llvm_any_ty : LLVMAnyType<Any>;

class IntrinsicProperty;

// Without one of the first three, an intrinsic may read and write memory. Its node has a chain
// unless it is IntrNoMem and has no side effects.
def IntrNoMem : IntrinsicProperty;
def IntrReadMem : IntrinsicProperty;
def IntrWriteMem : IntrinsicProperty;
def IntrArgMemOnly : IntrinsicProperty;
def IntrInaccessibleMemOnly : IntrinsicProperty;
def IntrHasSideEffects : IntrinsicProperty;
def IntrConvergent : IntrinsicProperty; // The threads that run it together must stay together.
def IntrNoReturn : IntrinsicProperty;
def IntrSpeculatable : IntrinsicProperty;
def Commutative : IntrinsicProperty; // In its first two arguments.

class AttrIndex<int value> {
  int Value = value;
}
class ArgIndex<int argument> : AttrIndex<!add(argument, 1)>;
def RetIndex : AttrIndex<0>;

// The argument must be a constant. A pattern matches it with `timm`, not `imm`.
class ImmArg<AttrIndex index> : IntrinsicProperty {
  int ArgNo = index.Value;
}

// `Range<RetIndex, 0, 1024>`: the result is from 0 to 1023.
class Range<AttrIndex index, int lower, int upper> : IntrinsicProperty {
  int ArgNo = index.Value;
  int Lower = lower;
  int Upper = upper;
}

// `name` is needed only where the intrinsic's name has an underscore of its own.
class Intrinsic<list<LLVMType> results, list<LLVMType> parameters = [],
                list<IntrinsicProperty> properties = [], string name = ""> : SDPatternOperator {
  string LLVMName = name;
  list<LLVMType> RetTypes = results;
  list<LLVMType> ParamTypes = parameters;
  list<IntrinsicProperty> IntrProperties = properties;
  string Summary = "";
}

// A result differs between threads if an argument does, unless one of these says otherwise.
class SourceOfDivergence<Intrinsic intrinsic> {
  Intrinsic Intr = intrinsic;
}
class AlwaysUniform<Intrinsic intrinsic> {
  Intrinsic Intr = intrinsic;
}
