// The nodes that patterns can match, and what each says about its types.

//--- Type constraints. Results and operands are numbered together from 0, results first. Chains
// are not counted.

class SDTypeConstraint<int number> { int OperandNum = number; }
class SDTCisVT<int n, ValueType vt> : SDTypeConstraint<n> { ValueType VT = vt; }
class SDTCisPtrTy<int n> : SDTypeConstraint<n>;
class SDTCisInt<int n> : SDTypeConstraint<n>;
class SDTCisFP<int n> : SDTypeConstraint<n>;
class SDTCisVec<int n> : SDTypeConstraint<n>;
class SDTCisSameAs<int n, int other> : SDTypeConstraint<n> { int OtherOperandNum = other; }
class SDTCisSameSizeAs<int n, int other> : SDTypeConstraint<n> { int OtherOperandNum = other; }
class SDTCisSameNumEltsAs<int n, int other> : SDTypeConstraint<n> { int OtherOperandNum = other; }
class SDTCisOpSmallerThanOp<int small, int big> : SDTypeConstraint<small> {
  int BigOperandNum = big;
}
// Operand n is a type, as the i8 in `(sext_inreg $x, i8)`.
class SDTCisVTSmallerThanOp<int n, int other> : SDTypeConstraint<n> { int OtherOperandNum = other; }
class SDTCisEltOfVec<int n, int vector> : SDTypeConstraint<n> { int OtherOpNum = vector; }
class SDTCisSubVecOfVec<int n, int vector> : SDTypeConstraint<n> { int OtherOpNum = vector; }
class SDTCVecEltisVT<int n, ValueType vt> : SDTypeConstraint<n> { ValueType VT = vt; }

// An operand count of -1 allows any number.
class SDTypeProfile<int results, int operands, list<SDTypeConstraint> constraints> {
  int NumResults = results;
  int NumOperands = operands;
  list<SDTypeConstraint> Constraints = constraints;
}

def SDTNone : SDTypeProfile<0, 0, []>;
def SDTOther : SDTypeProfile<1, 0, [SDTCisVT<0, OtherVT>]>;
def SDTUNDEF : SDTypeProfile<1, 0, []>;
def SDTIntLeaf : SDTypeProfile<1, 0, [SDTCisInt<0>]>;
def SDTFPLeaf : SDTypeProfile<1, 0, [SDTCisFP<0>]>;
def SDTPtrLeaf : SDTypeProfile<1, 0, [SDTCisPtrTy<0>]>;
def SDTUnaryOp : SDTypeProfile<1, 1, []>;

def SDTIntUnaryOp : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisSameAs<0, 1>]>;
def SDTIntBitCountUnaryOp : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisInt<1>]>;
def SDTIntBinOp : SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>]>;
def SDTIntShiftOp : SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisInt<2>]>;
def SDTIntShiftDOp : SDTypeProfile<1, 3,
  [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisInt<3>]>;
def SDTIntBinHiLoOp : SDTypeProfile<2, 2,
  [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>;
def SDTIntOverflowOp : SDTypeProfile<2, 2,
  [SDTCisInt<0>, SDTCisInt<1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>;
def SDTIntCarryOp : SDTypeProfile<2, 3,
  [SDTCisInt<0>, SDTCisInt<1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>, SDTCisSameAs<1, 4>]>;
def SDTIntExtendOp : SDTypeProfile<1, 1,
  [SDTCisInt<0>, SDTCisInt<1>, SDTCisOpSmallerThanOp<1, 0>, SDTCisSameNumEltsAs<0, 1>]>;
def SDTIntTruncOp : SDTypeProfile<1, 1,
  [SDTCisInt<0>, SDTCisInt<1>, SDTCisOpSmallerThanOp<0, 1>, SDTCisSameNumEltsAs<0, 1>]>;
def SDTExtInreg : SDTypeProfile<1, 2,
  [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisVT<2, OtherVT>, SDTCisVTSmallerThanOp<2, 1>]>;

def SDTFPUnaryOp : SDTypeProfile<1, 1, [SDTCisFP<0>, SDTCisSameAs<0, 1>]>;
def SDTFPBinOp : SDTypeProfile<1, 2, [SDTCisFP<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>]>;
def SDTFPTernaryOp : SDTypeProfile<1, 3,
  [SDTCisFP<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>;
def SDTFPSignOp : SDTypeProfile<1, 2, [SDTCisFP<0>, SDTCisSameAs<0, 1>, SDTCisFP<2>]>;
def SDTFPExpOp : SDTypeProfile<1, 2, [SDTCisFP<0>, SDTCisSameAs<0, 1>, SDTCisInt<2>]>;
def SDTFPExtendOp : SDTypeProfile<1, 1,
  [SDTCisFP<0>, SDTCisFP<1>, SDTCisOpSmallerThanOp<1, 0>, SDTCisSameNumEltsAs<0, 1>]>;
def SDTFPRoundOp : SDTypeProfile<1, 1,
  [SDTCisFP<0>, SDTCisFP<1>, SDTCisOpSmallerThanOp<0, 1>, SDTCisSameNumEltsAs<0, 1>]>;
def SDTIntToFPOp : SDTypeProfile<1, 1, [SDTCisFP<0>, SDTCisInt<1>, SDTCisSameNumEltsAs<0, 1>]>;
def SDTFPToIntOp : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisFP<1>, SDTCisSameNumEltsAs<0, 1>]>;
def SDTFPToIntSatOp : SDTypeProfile<1, 2,
  [SDTCisInt<0>, SDTCisFP<1>, SDTCisSameNumEltsAs<0, 1>, SDTCisVT<2, OtherVT>]>;
def SDTFPClassOp : SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisFP<1>, SDTCisInt<2>]>;

def SDTSetCC : SDTypeProfile<1, 3, [SDTCisInt<0>, SDTCisSameAs<1, 2>, SDTCisVT<3, OtherVT>]>;
def SDTSelect : SDTypeProfile<1, 3, [SDTCisInt<1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>;
def SDTVSelect : SDTypeProfile<1, 3,
  [SDTCisVec<0>, SDTCisInt<1>, SDTCisSameNumEltsAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>;
def SDTSelectCC : SDTypeProfile<1, 5,
  [SDTCisSameAs<1, 2>, SDTCisSameAs<0, 3>, SDTCisSameAs<0, 4>, SDTCisVT<5, OtherVT>]>;

def SDTVecBuild : SDTypeProfile<1, -1, []>;
def SDTVecExtract : SDTypeProfile<1, 2, [SDTCisEltOfVec<0, 1>, SDTCisPtrTy<2>]>;
def SDTVecInsert : SDTypeProfile<1, 3, [SDTCisSameAs<0, 1>, SDTCisEltOfVec<2, 1>, SDTCisPtrTy<3>]>;
def SDTVecConcat : SDTypeProfile<1, 2, [SDTCisSubVecOfVec<1, 0>, SDTCisSameAs<1, 2>]>;
def SDTSubVecExtract : SDTypeProfile<1, 2, [SDTCisSubVecOfVec<0, 1>, SDTCisInt<2>]>;
def SDTVecShuffle : SDTypeProfile<1, 2, [SDTCisVec<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>]>;

def SDTLoad : SDTypeProfile<1, 1, [SDTCisPtrTy<1>]>;
def SDTStore : SDTypeProfile<0, 2, [SDTCisPtrTy<1>]>;
def SDTAtomicFence : SDTypeProfile<0, 2, [SDTCisPtrTy<0>, SDTCisSameAs<0, 1>]>;
def SDTAtomic2 : SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisPtrTy<1>, SDTCisSameAs<0, 2>]>;
def SDTFPAtomic2 : SDTypeProfile<1, 2, [SDTCisFP<0>, SDTCisPtrTy<1>, SDTCisSameAs<0, 2>]>;
def SDTAtomic3 : SDTypeProfile<1, 3,
  [SDTCisInt<0>, SDTCisPtrTy<1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>;
def SDTBr : SDTypeProfile<0, 1, [SDTCisVT<0, OtherVT>]>;
def SDTBrcond : SDTypeProfile<0, 2, [SDTCisInt<0>, SDTCisVT<1, OtherVT>]>;

//--- Nodes

class SDNodeProperty;
def SDNPCommutative : SDNodeProperty; // Patterns also match with the first two operands exchanged.
def SDNPAssociative : SDNodeProperty; // (op a, (op b, c)) also matches its other groupings.
def SDNPHasChain : SDNodeProperty;
def SDNPOutGlue : SDNodeProperty;
def SDNPInGlue : SDNodeProperty;
def SDNPOptInGlue : SDNodeProperty;
def SDNPMayLoad : SDNodeProperty;
def SDNPMayStore : SDNodeProperty;
def SDNPSideEffect : SDNodeProperty;
def SDNPMemOperand : SDNodeProperty;
def SDNPVariadic : SDNodeProperty;
def SDNPWantRoot : SDNodeProperty;
def SDNPWantParent : SDNodeProperty;

// A target's own node has an opcode such as "NVPTXISD::PRMT".
class SDNode<string opcode, SDTypeProfile profile, list<SDNodeProperty> properties = []>
    : SDPatternOperator {
  string Opcode = opcode;
  SDTypeProfile TypeProfile = profile;
  list<SDNodeProperty> Properties = properties;
  string Summary = "";
}

defvar Commutes = [SDNPCommutative];
defvar Regroups = [SDNPCommutative, SDNPAssociative];
defvar ReadsMemory = [SDNPHasChain, SDNPMayLoad, SDNPMemOperand];
defvar WritesMemory = [SDNPHasChain, SDNPMayStore, SDNPMemOperand];
defvar UpdatesMemory = [SDNPHasChain, SDNPMayLoad, SDNPMayStore, SDNPMemOperand];
defvar HasEffects = [SDNPHasChain, SDNPSideEffect];

// Leaves. Those that start with `t` are already operands of an instruction, and are not selected.
def imm : SDNode<"ISD::Constant", SDTIntLeaf>;
def timm : SDNode<"ISD::TargetConstant", SDTIntLeaf>;
def fpimm : SDNode<"ISD::ConstantFP", SDTFPLeaf>;
def tfpimm : SDNode<"ISD::TargetConstantFP", SDTFPLeaf>;
def bb : SDNode<"ISD::BasicBlock", SDTOther>;
def cond : SDNode<"ISD::CONDCODE", SDTOther>;
def vt : SDNode<"ISD::VALUETYPE", SDTOther>;
def undef : SDNode<"ISD::UNDEF", SDTUNDEF>;
def globaladdr : SDNode<"ISD::GlobalAddress", SDTPtrLeaf>;
def tglobaladdr : SDNode<"ISD::TargetGlobalAddress", SDTPtrLeaf>;
def externalsym : SDNode<"ISD::ExternalSymbol", SDTPtrLeaf>;
def texternalsym : SDNode<"ISD::TargetExternalSymbol", SDTPtrLeaf>;
def frameindex : SDNode<"ISD::FrameIndex", SDTPtrLeaf>;
def tframeindex : SDNode<"ISD::TargetFrameIndex", SDTPtrLeaf>;

// Integer arithmetic
def add : SDNode<"ISD::ADD", SDTIntBinOp, Regroups>;
def mul : SDNode<"ISD::MUL", SDTIntBinOp, Regroups>;
def smin : SDNode<"ISD::SMIN", SDTIntBinOp, Regroups>;
def smax : SDNode<"ISD::SMAX", SDTIntBinOp, Regroups>;
def umin : SDNode<"ISD::UMIN", SDTIntBinOp, Regroups>;
def umax : SDNode<"ISD::UMAX", SDTIntBinOp, Regroups>;
def mulhs : SDNode<"ISD::MULHS", SDTIntBinOp, Commutes>;
def mulhu : SDNode<"ISD::MULHU", SDTIntBinOp, Commutes>;
def saddsat : SDNode<"ISD::SADDSAT", SDTIntBinOp, Commutes>;
def uaddsat : SDNode<"ISD::UADDSAT", SDTIntBinOp, Commutes>;
def sub : SDNode<"ISD::SUB", SDTIntBinOp>;
def sdiv : SDNode<"ISD::SDIV", SDTIntBinOp>;
def udiv : SDNode<"ISD::UDIV", SDTIntBinOp>;
def srem : SDNode<"ISD::SREM", SDTIntBinOp>;
def urem : SDNode<"ISD::UREM", SDTIntBinOp>;
def ssubsat : SDNode<"ISD::SSUBSAT", SDTIntBinOp>;
def usubsat : SDNode<"ISD::USUBSAT", SDTIntBinOp>;
def abs : SDNode<"ISD::ABS", SDTIntUnaryOp>;
def smullohi : SDNode<"ISD::SMUL_LOHI", SDTIntBinHiLoOp, Commutes>;
def umullohi : SDNode<"ISD::UMUL_LOHI", SDTIntBinHiLoOp, Commutes>;
def sdivrem : SDNode<"ISD::SDIVREM", SDTIntBinHiLoOp>;
def udivrem : SDNode<"ISD::UDIVREM", SDTIntBinHiLoOp>;

// Carries, as a second result or in a flag that glue keeps alive
def uaddo : SDNode<"ISD::UADDO", SDTIntOverflowOp, Commutes>;
def saddo : SDNode<"ISD::SADDO", SDTIntOverflowOp, Commutes>;
def usubo : SDNode<"ISD::USUBO", SDTIntOverflowOp>;
def ssubo : SDNode<"ISD::SSUBO", SDTIntOverflowOp>;
def uaddo_carry : SDNode<"ISD::UADDO_CARRY", SDTIntCarryOp>;
def usubo_carry : SDNode<"ISD::USUBO_CARRY", SDTIntCarryOp>;
def addc : SDNode<"ISD::ADDC", SDTIntBinOp, [SDNPCommutative, SDNPOutGlue]>;
def adde : SDNode<"ISD::ADDE", SDTIntBinOp, [SDNPCommutative, SDNPOutGlue, SDNPInGlue]>;
def subc : SDNode<"ISD::SUBC", SDTIntBinOp, [SDNPOutGlue]>;
def sube : SDNode<"ISD::SUBE", SDTIntBinOp, [SDNPOutGlue, SDNPInGlue]>;

// Bits. The type of a shift amount or of a count is free, so a pattern must state it.
def and : SDNode<"ISD::AND", SDTIntBinOp, Regroups>;
def or : SDNode<"ISD::OR", SDTIntBinOp, Regroups>;
def xor : SDNode<"ISD::XOR", SDTIntBinOp, Regroups>;
def shl : SDNode<"ISD::SHL", SDTIntShiftOp>;
def srl : SDNode<"ISD::SRL", SDTIntShiftOp>;
def sra : SDNode<"ISD::SRA", SDTIntShiftOp>;
def rotl : SDNode<"ISD::ROTL", SDTIntShiftOp>;
def rotr : SDNode<"ISD::ROTR", SDTIntShiftOp>;
def fshl : SDNode<"ISD::FSHL", SDTIntShiftDOp>;
def fshr : SDNode<"ISD::FSHR", SDTIntShiftDOp>;
def ctpop : SDNode<"ISD::CTPOP", SDTIntBitCountUnaryOp>;
def ctlz : SDNode<"ISD::CTLZ", SDTIntBitCountUnaryOp>;
def cttz : SDNode<"ISD::CTTZ", SDTIntBitCountUnaryOp>;
def ctlz_zero_undef : SDNode<"ISD::CTLZ_ZERO_UNDEF", SDTIntBitCountUnaryOp>;
def cttz_zero_undef : SDNode<"ISD::CTTZ_ZERO_UNDEF", SDTIntBitCountUnaryOp>;
def bswap : SDNode<"ISD::BSWAP", SDTIntUnaryOp>;
def bitreverse : SDNode<"ISD::BITREVERSE", SDTIntUnaryOp>;

// Floating point
def fadd : SDNode<"ISD::FADD", SDTFPBinOp, Commutes>;
def fmul : SDNode<"ISD::FMUL", SDTFPBinOp, Commutes>;
def fminnum_ieee : SDNode<"ISD::FMINNUM_IEEE", SDTFPBinOp, Commutes>;
def fmaxnum_ieee : SDNode<"ISD::FMAXNUM_IEEE", SDTFPBinOp, Commutes>;
def fminnum : SDNode<"ISD::FMINNUM", SDTFPBinOp, Regroups>;
def fmaxnum : SDNode<"ISD::FMAXNUM", SDTFPBinOp, Regroups>;
def fminimum : SDNode<"ISD::FMINIMUM", SDTFPBinOp, Regroups>;
def fmaximum : SDNode<"ISD::FMAXIMUM", SDTFPBinOp, Regroups>;
def fminimumnum : SDNode<"ISD::FMINIMUMNUM", SDTFPBinOp, Regroups>;
def fmaximumnum : SDNode<"ISD::FMAXIMUMNUM", SDTFPBinOp, Regroups>;
def fsub : SDNode<"ISD::FSUB", SDTFPBinOp>;
def fdiv : SDNode<"ISD::FDIV", SDTFPBinOp>;
def frem : SDNode<"ISD::FREM", SDTFPBinOp>;
def fpow : SDNode<"ISD::FPOW", SDTFPBinOp>;
def fma : SDNode<"ISD::FMA", SDTFPTernaryOp, Commutes>;
def fmad : SDNode<"ISD::FMAD", SDTFPTernaryOp, Commutes>;
def fneg : SDNode<"ISD::FNEG", SDTFPUnaryOp>;
def fabs : SDNode<"ISD::FABS", SDTFPUnaryOp>;
def fcanonicalize : SDNode<"ISD::FCANONICALIZE", SDTFPUnaryOp>;
def fsqrt : SDNode<"ISD::FSQRT", SDTFPUnaryOp>;
def fsin : SDNode<"ISD::FSIN", SDTFPUnaryOp>;
def fcos : SDNode<"ISD::FCOS", SDTFPUnaryOp>;
def ftanh : SDNode<"ISD::FTANH", SDTFPUnaryOp>;
def fexp2 : SDNode<"ISD::FEXP2", SDTFPUnaryOp>;
def flog2 : SDNode<"ISD::FLOG2", SDTFPUnaryOp>;
def fceil : SDNode<"ISD::FCEIL", SDTFPUnaryOp>;
def ffloor : SDNode<"ISD::FFLOOR", SDTFPUnaryOp>;
def ftrunc : SDNode<"ISD::FTRUNC", SDTFPUnaryOp>;
def frint : SDNode<"ISD::FRINT", SDTFPUnaryOp>;
def fnearbyint : SDNode<"ISD::FNEARBYINT", SDTFPUnaryOp>;
def fround : SDNode<"ISD::FROUND", SDTFPUnaryOp>;
def froundeven : SDNode<"ISD::FROUNDEVEN", SDTFPUnaryOp>;
def fcopysign : SDNode<"ISD::FCOPYSIGN", SDTFPSignOp>;
def fldexp : SDNode<"ISD::FLDEXP", SDTFPExpOp>;
def is_fpclass : SDNode<"ISD::IS_FPCLASS", SDTFPClassOp>;

// Comparison
def setcc : SDNode<"ISD::SETCC", SDTSetCC>;
def select : SDNode<"ISD::SELECT", SDTSelect>;
def vselect : SDNode<"ISD::VSELECT", SDTVSelect>;
def selectcc : SDNode<"ISD::SELECT_CC", SDTSelectCC>;

// Conversion
def sext : SDNode<"ISD::SIGN_EXTEND", SDTIntExtendOp>;
def zext : SDNode<"ISD::ZERO_EXTEND", SDTIntExtendOp>;
def anyext : SDNode<"ISD::ANY_EXTEND", SDTIntExtendOp>;
def trunc : SDNode<"ISD::TRUNCATE", SDTIntTruncOp>;
def sext_inreg : SDNode<"ISD::SIGN_EXTEND_INREG", SDTExtInreg>;
def fpextend : SDNode<"ISD::FP_EXTEND", SDTFPExtendOp>;
def fpround : SDNode<"ISD::FP_ROUND", SDTFPRoundOp>;
def sint_to_fp : SDNode<"ISD::SINT_TO_FP", SDTIntToFPOp>;
def uint_to_fp : SDNode<"ISD::UINT_TO_FP", SDTIntToFPOp>;
def fp_to_sint : SDNode<"ISD::FP_TO_SINT", SDTFPToIntOp>;
def fp_to_uint : SDNode<"ISD::FP_TO_UINT", SDTFPToIntOp>;
def fp_to_sint_sat : SDNode<"ISD::FP_TO_SINT_SAT", SDTFPToIntSatOp>;
def fp_to_uint_sat : SDNode<"ISD::FP_TO_UINT_SAT", SDTFPToIntSatOp>;
def bitconvert : SDNode<"ISD::BITCAST", SDTUnaryOp>;
def addrspacecast : SDNode<"ISD::ADDRSPACECAST", SDTUnaryOp>;
def freeze : SDNode<"ISD::FREEZE", SDTypeProfile<1, 1, [SDTCisSameAs<0, 1>]>>;
def build_pair : SDNode<"ISD::BUILD_PAIR",
  SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisSameAs<1, 2>, SDTCisOpSmallerThanOp<1, 0>]>>;

// Vectors. Unlike extractelt and insertelt, the last two let a lane travel in a wider type.
def build_vector : SDNode<"ISD::BUILD_VECTOR", SDTVecBuild>;
def extractelt : SDNode<"ISD::EXTRACT_VECTOR_ELT", SDTVecExtract>;
def insertelt : SDNode<"ISD::INSERT_VECTOR_ELT", SDTVecInsert>;
def concat_vectors : SDNode<"ISD::CONCAT_VECTORS", SDTVecConcat>;
def extract_subvector : SDNode<"ISD::EXTRACT_SUBVECTOR", SDTSubVecExtract>;
def vector_shuffle : SDNode<"ISD::VECTOR_SHUFFLE", SDTVecShuffle>;
def vector_extract : SDNode<"ISD::EXTRACT_VECTOR_ELT", SDTypeProfile<1, 2, [SDTCisPtrTy<2>]>>;
def vector_insert : SDNode<"ISD::INSERT_VECTOR_ELT",
  SDTypeProfile<1, 3, [SDTCisSameAs<0, 1>, SDTCisPtrTy<3>]>>;

// Memory. `ld` and `st` match every kind of access; fragments.td tells the kinds apart.
def ld : SDNode<"ISD::LOAD", SDTLoad, ReadsMemory>;
def atomic_load : SDNode<"ISD::ATOMIC_LOAD", SDTLoad, ReadsMemory>;
def st : SDNode<"ISD::STORE", SDTStore, WritesMemory>;
def atomic_store : SDNode<"ISD::ATOMIC_STORE", SDTStore, WritesMemory>;
def atomic_fence : SDNode<"ISD::ATOMIC_FENCE", SDTAtomicFence, HasEffects>;
def atomic_cmp_swap : SDNode<"ISD::ATOMIC_CMP_SWAP", SDTAtomic3, UpdatesMemory>;
def atomic_swap : SDNode<"ISD::ATOMIC_SWAP", SDTAtomic2, UpdatesMemory>;
def atomic_load_add : SDNode<"ISD::ATOMIC_LOAD_ADD", SDTAtomic2, UpdatesMemory>;
def atomic_load_sub : SDNode<"ISD::ATOMIC_LOAD_SUB", SDTAtomic2, UpdatesMemory>;
def atomic_load_and : SDNode<"ISD::ATOMIC_LOAD_AND", SDTAtomic2, UpdatesMemory>;
def atomic_load_or : SDNode<"ISD::ATOMIC_LOAD_OR", SDTAtomic2, UpdatesMemory>;
def atomic_load_xor : SDNode<"ISD::ATOMIC_LOAD_XOR", SDTAtomic2, UpdatesMemory>;
def atomic_load_nand : SDNode<"ISD::ATOMIC_LOAD_NAND", SDTAtomic2, UpdatesMemory>;
def atomic_load_min : SDNode<"ISD::ATOMIC_LOAD_MIN", SDTAtomic2, UpdatesMemory>;
def atomic_load_max : SDNode<"ISD::ATOMIC_LOAD_MAX", SDTAtomic2, UpdatesMemory>;
def atomic_load_umin : SDNode<"ISD::ATOMIC_LOAD_UMIN", SDTAtomic2, UpdatesMemory>;
def atomic_load_umax : SDNode<"ISD::ATOMIC_LOAD_UMAX", SDTAtomic2, UpdatesMemory>;
def atomic_load_uinc_wrap : SDNode<"ISD::ATOMIC_LOAD_UINC_WRAP", SDTAtomic2, UpdatesMemory>;
def atomic_load_udec_wrap : SDNode<"ISD::ATOMIC_LOAD_UDEC_WRAP", SDTAtomic2, UpdatesMemory>;
def atomic_load_fadd : SDNode<"ISD::ATOMIC_LOAD_FADD", SDTFPAtomic2, UpdatesMemory>;
def atomic_load_fsub : SDNode<"ISD::ATOMIC_LOAD_FSUB", SDTFPAtomic2, UpdatesMemory>;
def atomic_load_fmin : SDNode<"ISD::ATOMIC_LOAD_FMIN", SDTFPAtomic2, UpdatesMemory>;
def atomic_load_fmax : SDNode<"ISD::ATOMIC_LOAD_FMAX", SDTFPAtomic2, UpdatesMemory>;

// Control
def br : SDNode<"ISD::BR", SDTBr, [SDNPHasChain]>;
def brcond : SDNode<"ISD::BRCOND", SDTBrcond, [SDNPHasChain]>;
def trap : SDNode<"ISD::TRAP", SDTNone, HasEffects>;
def debugtrap : SDNode<"ISD::DEBUGTRAP", SDTNone, HasEffects>;
def readcyclecounter : SDNode<"ISD::READCYCLECOUNTER", SDTIntLeaf, HasEffects>;
def readsteadycounter : SDNode<"ISD::READSTEADYCOUNTER", SDTIntLeaf, HasEffects>;

//--- Condition codes. On integers, U means unsigned. On floats, O is false for a NaN, U is true for
// a NaN, and a code with neither leaves the answer open.

class CondCode;
foreach relation = ["EQ", "NE", "GT", "GE", "LT", "LE"] in
  foreach kind = ["", "O", "U"] in
    def "SET"#kind#relation : CondCode;
def SETO : CondCode;  // Neither is a NaN.
def SETUO : CondCode; // One is a NaN.
