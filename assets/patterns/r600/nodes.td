// The nodes that R600's lowerings and combines make.

class R600Node<string name, SDTypeProfile profile, string summary,
               list<SDNodeProperty> properties = []>
    : SDNode<"AMDGPUISD::"#name, profile, properties> {
  let Summary = summary;
}

def AMDGPUconst_address : R600Node<"CONST_ADDRESS",
  SDTypeProfile<1, 1, [SDTCisVT<0, i32>, SDTCisVT<1, i32>]>,
  "The word with this index in the constant buffer that holds the kernel's arguments.">;

def AMDGPUcarry : R600Node<"CARRY", SDTIntBinOp, "1 if the sum overflows, else 0.">;
def AMDGPUborrow : R600Node<"BORROW", SDTIntBinOp, "1 if the difference is negative, else 0.">;
def AMDGPUurecip : R600Node<"URECIP", SDTIntUnaryOp, "2^32 / x, or a little less.">;
def AMDGPUffbl_b32 : R600Node<"FFBL_B32", SDTIntUnaryOp, "The trailing zeros, or -1 for zero.">;
def AMDGPUmulhi_u24 : R600Node<"MULHI_U24", SDTIntBinOp,
  "The high word of the product of the operands' low 24 bits.">;
def AMDGPUmulhi_i24 : R600Node<"MULHI_I24", SDTIntBinOp,
  "The high word of the product of the operands' low 24 bits, taken as signed.">;

def AMDGPUexp : R600Node<"EXP", SDTFPUnaryOp, "2 to a power, as the hardware computes it.">;
def AMDGPUlog : R600Node<"LOG", SDTFPUnaryOp, "The logarithm to base 2 of a normal number.">;
def AMDGPUfract : R600Node<"FRACT", SDTFPUnaryOp, "x - floor(x).">;
def AMDGPUsin : R600Node<"SIN_HW", SDTFPUnaryOp, "The sine of an angle given in turns.">;
def AMDGPUcos : R600Node<"COS_HW", SDTFPUnaryOp, "The cosine of an angle given in turns.">;

def f16_to_fp : SDNode<"ISD::FP16_TO_FP", SDTypeProfile<1, 1, [SDTCisFP<0>, SDTCisInt<1>]>>;
def fp_to_f16 : SDNode<"ISD::FP_TO_FP16", SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisFP<1>]>>;

// The last operand of each of these is an index of words, not of bytes.
def SDTStoreAtWord : SDTypeProfile<0, 2, [SDTCisVT<1, i32>]>;
def AMDGPUstore_dwords : R600Node<"STORE_DWORDS", SDTStoreAtWord,
  "Stores whole words in global memory.", [SDNPHasChain, SDNPMayStore, SDNPMemOperand]>;
def AMDGPUstore_mskor : R600Node<"STORE_MSKOR", SDTStoreAtWord,
  "In a word of global memory, clears the bits of lane 3 and sets those of lane 0.",
  [SDNPHasChain, SDNPMayStore, SDNPMemOperand]>;
def AMDGPUregister_load : R600Node<"REGISTER_LOAD", SDTIntUnaryOp,
  "Reads a word of private memory, which is a register chosen at run time.",
  [SDNPHasChain, SDNPMayLoad, SDNPMemOperand]>;
def AMDGPUregister_store : R600Node<"REGISTER_STORE", SDTStoreAtWord,
  "Writes a word of private memory, which is a register chosen at run time.",
  [SDNPHasChain, SDNPMayStore, SDNPMemOperand]>;
def AMDGPUregister_insert : R600Node<"REGISTER_INSERT", SDTypeProfile<0, 3, [SDTCisVT<2, i32>]>,
  "Writes the bits that a mask names in a word of private memory.",
  [SDNPHasChain, SDNPMayStore, SDNPMemOperand]>;

def AMDGPUendpgm : R600Node<"ENDPGM", SDTNone, "Ends the program.", [SDNPHasChain]>;
