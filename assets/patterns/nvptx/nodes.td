// NVPTX's own nodes. No IR instruction means these; Rust rules make them while lowering and
// combining, and patterns select them like any other.

class NVPTXNode<string name, SDTypeProfile profile, string summary,
                list<SDNodeProperty> properties = []>
    : SDNode<"NVPTXISD::" # name, profile, properties> {
  let Summary = summary;
}

// Results and operands with the given types.
class Signature<list<ValueType> results, list<ValueType> operands>
    : SDTypeProfile<!size(results), !size(operands), []> {
  defvar types = results # operands;
  let Constraints = !foreach(i, !range(types), SDTCisVT<i, types[i]>);
}

def SDTMulWide : SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisInt<1>, SDTCisSameAs<1, 2>]>;
def smul_wide : NVPTXNode<"MUL_WIDE_SIGNED", SDTMulWide,
  "The whole product of two signed integers, twice as wide as they are.">;
def umul_wide : NVPTXNode<"MUL_WIDE_UNSIGNED", SDTMulWide,
  "The whole product of two unsigned integers, twice as wide as they are.">;

def prmt : NVPTXNode<"PRMT", Signature<[i32], [i32, i32, i32]>,
  "Picks four of the eight bytes of two values. Each hex digit of the third names one; adding 8 "
  "gives copies of that byte's sign.">;
def bfi : NVPTXNode<"BFI", Signature<[i32], [i32, i32, i32, i32]>,
  "Puts the low bits of the first value into the second, at a position and with a length.">;

def unpack : NVPTXNode<"UNPACK_VECTOR", Signature<[i32, i32], [i64]>,
  "The low and the high word of a 64-bit value.">;

def setp_packed : NVPTXNode<"SETP_F16X2",
  SDTypeProfile<2, 3, [SDTCisVT<0, i1>, SDTCisVT<1, i1>, SDTCisSameAs<2, 3>, SDTCisVT<4, OtherVT>]>,
  "Compares two pairs of 16-bit floats, and gives one predicate for each lane.">;

//--- Memory. No register holds four floats, so a vector access has one value for each register.

foreach n = [2, 4, 8] in {
  defvar constraints = !foreach(i, !range(1, n), SDTCisSameAs<0, i>) # [SDTCisPtrTy<n>];
  def "load_v" # n : NVPTXNode<"LoadV" # n, SDTypeProfile<n, 1, constraints>,
    "Reads " # n # " neighbouring values with one instruction.", ReadsMemory>;
  def "store_v" # n : NVPTXNode<"StoreV" # n, SDTypeProfile<0, !add(n, 1), constraints>,
    "Writes " # n # " neighbouring values with one instruction.", WritesMemory>;
}

def swap_128 : NVPTXNode<"ATOMIC_SWAP_B128", Signature<[i64, i64], [iPTR, i64, i64]>,
  "Replaces 128 bits in memory, and returns the old ones. Each value is two halves.", UpdatesMemory>;
def cmp_swap_128 : NVPTXNode<"ATOMIC_CMP_SWAP_B128", Signature<[i64, i64], [iPTR, i64, i64, i64, i64]>,
  "Replaces 128 bits in memory if they are the expected ones. Each value is two halves.", UpdatesMemory>;

def move_param : NVPTXNode<"MoveParam", SDTIntUnaryOp,
  "The address of a function's parameter. Asking for it makes ptxas copy the parameter to the stack.">;
def local_alloca : NVPTXNode<"DYNAMIC_STACKALLOC",
  SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisVT<2, i32>]>,
  "Reserves stack space, and gives its address in local memory.", HasEffects>;
def local_stacksave : NVPTXNode<"STACKSAVE", SDTIntLeaf,
  "The stack pointer, as an address in local memory.", HasEffects>;
def local_stackrestore : NVPTXNode<"STACKRESTORE", SDTypeProfile<0, 1, [SDTCisInt<0>]>,
  "Sets the stack pointer to an address in local memory.", HasEffects>;

//--- Jump tables

def table_start : NVPTXNode<"BrxStart", Signature<[], [i32]>, "Opens a list of branch targets.", HasEffects>;
def table_entry : NVPTXNode<"BrxItem", Signature<[], [OtherVT]>, "Adds a target to the list.", HasEffects>;
def table_end : NVPTXNode<"BrxEnd", Signature<[], [OtherVT, i32, i32]>,
  "Adds the last target, and jumps to the one with the given index.", HasEffects>;

//--- Calls

def callseq_start : NVPTXNode<"CALLSEQ_START", Signature<[], []>,
  "Opens the scope in which one call's parameters exist.", HasEffects>;
def callseq_end : NVPTXNode<"CALLSEQ_END", Signature<[], []>,
  "Closes the scope of one call's parameters.", HasEffects>;
def declare_scalar_param : NVPTXNode<"DeclareScalarParam", Signature<[], [i32, i32]>,
  "Declares a parameter of so many bits.", HasEffects>;
def declare_array_param : NVPTXNode<"DeclareArrayParam", Signature<[], [i32, i32, i32]>,
  "Declares a parameter that is an array of bytes, with its alignment and size.", HasEffects>;
def call_prototype : NVPTXNode<"CallPrototype", Signature<[], [i32]>,
  "Tells ptxas the signature of the function behind a pointer.", HasEffects>;
def call : NVPTXNode<"CALL", SDTypeProfile<0, 3, [SDTCisInt<0>, SDTCisVT<1, i32>, SDTCisVT<2, i32>]>,
  "Calls a function. The numbers count its results and its parameters.", HasEffects>;
def ret : NVPTXNode<"RET_GLUE", SDTNone, "Leaves the function.", [SDNPHasChain]>;
