//! The kinds of node, under LLVM's names.

use serde::{Deserialize, Serialize};

use super::InstructionId;
use crate::source::intern;

macro_rules! opcodes {
    ($($variant:ident $isd:literal $dump:literal $meaning:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Opcode {
            $(#[doc = $meaning] $variant,)*
            /// An intrinsic, by its name without type suffixes: `llvm.nvvm.ex2.approx`. Unlike in
            /// LLVM, the name is not an operand.
            Intrinsic(&'static str),
            /// A node of one target, by its qualified name: `NVPTXISD::PRMT`. An `ISD::` name that
            /// this engine lacks is kept this way too, so that LLVM's own patterns load.
            Target(&'static str),
            /// A selected instruction.
            Machine(InstructionId),
        }

        impl Opcode {
            /// Every target-independent opcode.
            pub const GENERIC: &[Opcode] = &[$(Opcode::$variant,)*];

            /// The place of a target-independent opcode in [`Opcode::GENERIC`].
            pub(crate) fn generic_index(self) -> Option<usize> {
                enum Place { $($variant,)* }
                match self {
                    $(Opcode::$variant => Some(Place::$variant as usize),)*
                    _ => None,
                }
            }

            /// From the `Opcode` field of an `SDNode` record, or an intrinsic's name.
            pub fn from_qualified_name(name: &str) -> Opcode {
                match name.strip_prefix("ISD::") {
                    $(Some($isd) => Opcode::$variant,)*
                    _ if name.starts_with("llvm.") => Opcode::Intrinsic(intern(name)),
                    _ => Opcode::Target(intern(name)),
                }
            }

            /// The inverse of [`Opcode::from_qualified_name`].
            pub fn qualified_name(self) -> &'static str {
                match self {
                    $(Opcode::$variant => concat!("ISD::", $isd),)*
                    _ => self.name(),
                }
            }

            /// The name in LLVM's DAG dumps. Only the pattern set knows an instruction's name.
            pub fn name(self) -> &'static str {
                match self {
                    $(Opcode::$variant => $dump,)*
                    Opcode::Intrinsic(name) | Opcode::Target(name) => name,
                    Opcode::Machine(_) => "instruction",
                }
            }

            /// One sentence on what a target-independent node computes.
            pub fn meaning(self) -> Option<&'static str> {
                match self {
                    $(Opcode::$variant => Some($meaning),)*
                    _ => None,
                }
            }
        }
    };
}

opcodes! {
    // Leaves
    EntryToken "EntryToken" "EntryToken" "The start of the block. Every chain leads back to it."
    Undef "UNDEF" "undef" "A value whose bits do not matter."
    Constant "Constant" "Constant" "An integer. If no pattern folds it into an instruction, it is moved into a register."
    ConstantFp "ConstantFP" "ConstantFP" "A floating-point number."
    TargetConstant "TargetConstant" "TargetConstant" "An integer that must stay an immediate of its instruction."
    TargetConstantFp "TargetConstantFP" "TargetConstantFP" "A floating-point number that must stay an immediate of its instruction."
    GlobalAddress "GlobalAddress" "GlobalAddress" "The address of a global variable or function."
    TargetGlobalAddress "TargetGlobalAddress" "TargetGlobalAddress" "A global's name as an operand of an instruction."
    ExternalSymbol "ExternalSymbol" "ExternalSymbol" "The address of a symbol that the IR does not declare."
    TargetExternalSymbol "TargetExternalSymbol" "TargetExternalSymbol" "A symbol as an operand of an instruction."
    FrameIndex "FrameIndex" "FrameIndex" "The address of a stack object."
    TargetFrameIndex "TargetFrameIndex" "TargetFrameIndex" "A stack object as an operand of an instruction."
    BasicBlock "BasicBlock" "BasicBlock" "The destination of a branch."
    Register "Register" "Register" "A virtual or physical register."
    CondCode "CONDCODE" "CondCode" "The relation that a comparison tests."
    TypeOperand "VALUETYPE" "ValueType" "A type given as an operand."

    // Structure
    TokenFactor "TokenFactor" "TokenFactor" "Joins chains: what follows waits for all of them, in any order."
    MergeValues "MERGE_VALUES" "merge_values" "Presents its operands as the results of one node."
    CopyFromReg "CopyFromReg" "CopyFromReg" "Reads a register that an argument or another block defined."
    CopyToReg "CopyToReg" "CopyToReg" "Leaves a value in a register for another block."
    AssertSext "AssertSext" "AssertSext" "Records that a value is already sign-extended from a narrower type."
    AssertZext "AssertZext" "AssertZext" "Records that a value is already zero-extended from a narrower type."
    Freeze "FREEZE" "freeze" "Turns poison into some fixed value."
    InlineAsm "INLINEASM" "inlineasm" "Assembly text from the IR, with its operands."

    // Integer arithmetic
    Add "ADD" "add" "Wrapping integer addition."
    Sub "SUB" "sub" "Wrapping integer subtraction."
    Mul "MUL" "mul" "The low half of an integer product."
    MulHs "MULHS" "mulhs" "The high half of a signed product."
    MulHu "MULHU" "mulhu" "The high half of an unsigned product."
    SMulLoHi "SMUL_LOHI" "smul_lohi" "Both halves of a signed product."
    UMulLoHi "UMUL_LOHI" "umul_lohi" "Both halves of an unsigned product."
    SDiv "SDIV" "sdiv" "Signed division, rounded toward zero."
    UDiv "UDIV" "udiv" "Unsigned division."
    SRem "SREM" "srem" "The remainder of a signed division."
    URem "UREM" "urem" "The remainder of an unsigned division."
    SDivRem "SDIVREM" "sdivrem" "Signed quotient and remainder together."
    UDivRem "UDIVREM" "udivrem" "Unsigned quotient and remainder together."
    SMin "SMIN" "smin" "The smaller of two signed integers."
    SMax "SMAX" "smax" "The larger of two signed integers."
    UMin "UMIN" "umin" "The smaller of two unsigned integers."
    UMax "UMAX" "umax" "The larger of two unsigned integers."
    Abs "ABS" "abs" "The magnitude of a signed integer."
    SCmp "SCMP" "scmp" "-1, 0 or 1 by signed order."
    UCmp "UCMP" "ucmp" "-1, 0 or 1 by unsigned order."
    SAddSat "SADDSAT" "saddsat" "Signed addition that stops at the type's limits."
    UAddSat "UADDSAT" "uaddsat" "Unsigned addition that stops at the largest value."
    SSubSat "SSUBSAT" "ssubsat" "Signed subtraction that stops at the type's limits."
    USubSat "USUBSAT" "usubsat" "Unsigned subtraction that stops at zero."
    SShlSat "SSHLSAT" "sshlsat" "A signed left shift that stops at the type's limits."
    UShlSat "USHLSAT" "ushlsat" "An unsigned left shift that stops at the largest value."
    SAddO "SADDO" "saddo" "A sum, and whether it overflowed as signed."
    UAddO "UADDO" "uaddo" "A sum, and its carry."
    SSubO "SSUBO" "ssubo" "A difference, and whether it overflowed as signed."
    USubO "USUBO" "usubo" "A difference, and its borrow."
    SMulO "SMULO" "smulo" "A product, and whether it overflowed as signed."
    UMulO "UMULO" "umulo" "A product, and whether it overflowed as unsigned."
    UAddOCarry "UADDO_CARRY" "uaddo_carry" "Addition with a carry in and a carry out."
    USubOCarry "USUBO_CARRY" "usubo_carry" "Subtraction with a borrow in and a borrow out."
    AddC "ADDC" "addc" "Addition that leaves its carry in a flag."
    AddE "ADDE" "adde" "Addition that reads and sets the carry flag."
    SubC "SUBC" "subc" "Subtraction that leaves its borrow in a flag."
    SubE "SUBE" "sube" "Subtraction that reads and sets the borrow flag."

    // Bits
    And "AND" "and" "Bitwise and."
    Or "OR" "or" "Bitwise or."
    Xor "XOR" "xor" "Bitwise exclusive or. With all ones it is a not."
    Shl "SHL" "shl" "Shift left."
    Srl "SRL" "srl" "Shift right, filling with zeros."
    Sra "SRA" "sra" "Shift right, filling with the sign bit."
    Rotl "ROTL" "rotl" "Rotate left."
    Rotr "ROTR" "rotr" "Rotate right."
    Fshl "FSHL" "fshl" "Shifts two joined values left and keeps the high half."
    Fshr "FSHR" "fshr" "Shifts two joined values right and keeps the low half."
    Ctpop "CTPOP" "ctpop" "The number of one bits."
    Ctlz "CTLZ" "ctlz" "The number of leading zero bits."
    Cttz "CTTZ" "cttz" "The number of trailing zero bits."
    CtlzZeroUndef "CTLZ_ZERO_UNDEF" "ctlz_zero_undef" "The number of leading zero bits of a value that is not zero."
    CttzZeroUndef "CTTZ_ZERO_UNDEF" "cttz_zero_undef" "The number of trailing zero bits of a value that is not zero."
    Bswap "BSWAP" "bswap" "Reverses the bytes."
    BitReverse "BITREVERSE" "bitreverse" "Reverses the bits."

    // Floating point
    FAdd "FADD" "fadd" "Floating-point addition."
    FSub "FSUB" "fsub" "Floating-point subtraction."
    FMul "FMUL" "fmul" "Floating-point multiplication."
    FDiv "FDIV" "fdiv" "Floating-point division."
    FRem "FREM" "frem" "The remainder of a floating-point division, as C's fmod."
    Fma "FMA" "fma" "Multiply and add with one rounding."
    FMad "FMAD" "fmad" "Multiply and add, rounding after each."
    FNeg "FNEG" "fneg" "Flips the sign bit."
    FAbs "FABS" "fabs" "Clears the sign bit."
    FCopySign "FCOPYSIGN" "fcopysign" "The first operand's magnitude with the second's sign."
    FCanonicalize "FCANONICALIZE" "fcanonicalize" "Quiets a NaN, and flushes a denormal where the mode does."
    FSqrt "FSQRT" "fsqrt" "Square root."
    FSin "FSIN" "fsin" "Sine."
    FCos "FCOS" "fcos" "Cosine."
    FTanh "FTANH" "ftanh" "Hyperbolic tangent."
    FPow "FPOW" "fpow" "A power with a floating-point exponent."
    FPowI "FPOWI" "fpowi" "A power with an integer exponent."
    FExp "FEXP" "fexp" "e to a power."
    FExp2 "FEXP2" "fexp2" "2 to a power."
    FExp10 "FEXP10" "fexp10" "10 to a power."
    FLog "FLOG" "flog" "Natural logarithm."
    FLog2 "FLOG2" "flog2" "Logarithm to base 2."
    FLog10 "FLOG10" "flog10" "Logarithm to base 10."
    FLdexp "FLDEXP" "fldexp" "Multiplies by an integer power of 2."
    FFrexp "FFREXP" "ffrexp" "Splits a number into fraction and exponent."
    FCeil "FCEIL" "fceil" "Rounds up to a whole number."
    FFloor "FFLOOR" "ffloor" "Rounds down to a whole number."
    FTrunc "FTRUNC" "ftrunc" "Rounds toward zero to a whole number."
    FRint "FRINT" "frint" "Rounds to a whole number in the current mode."
    FNearbyInt "FNEARBYINT" "fnearbyint" "Rounds to a whole number in the current mode, raising no exception."
    FRound "FROUND" "fround" "Rounds to a whole number, halves away from zero."
    FRoundEven "FROUNDEVEN" "froundeven" "Rounds to a whole number, halves to even."
    FMinNum "FMINNUM" "fminnum" "The smaller number; a quiet NaN loses."
    FMaxNum "FMAXNUM" "fmaxnum" "The larger number; a quiet NaN loses."
    FMinNumIeee "FMINNUM_IEEE" "fminnum_ieee" "The smaller number; a quiet NaN loses and a signalling one wins."
    FMaxNumIeee "FMAXNUM_IEEE" "fmaxnum_ieee" "The larger number; a quiet NaN loses and a signalling one wins."
    FMinimum "FMINIMUM" "fminimum" "The smaller number; a NaN wins, and -0 is below +0."
    FMaximum "FMAXIMUM" "fmaximum" "The larger number; a NaN wins, and +0 is above -0."
    FMinimumNum "FMINIMUMNUM" "fminimumnum" "The smaller number; any NaN loses, and -0 is below +0."
    FMaximumNum "FMAXIMUMNUM" "fmaximumnum" "The larger number; any NaN loses, and +0 is above -0."
    IsFpClass "IS_FPCLASS" "is_fpclass" "Whether a number is in one of the classes that a mask names."

    // Comparison
    SetCc "SETCC" "setcc" "Compares two values by a condition code."
    Select "SELECT" "select" "One of two values, by one condition."
    VSelect "VSELECT" "vselect" "One of two values in each lane, by a vector of conditions."
    SelectCc "SELECT_CC" "select_cc" "A comparison and a select in one node."

    // Conversion
    SignExtend "SIGN_EXTEND" "sign_extend" "Widens an integer with copies of its sign bit."
    ZeroExtend "ZERO_EXTEND" "zero_extend" "Widens an integer with zeros."
    AnyExtend "ANY_EXTEND" "any_extend" "Widens an integer; the new bits do not matter."
    Truncate "TRUNCATE" "truncate" "Keeps an integer's low bits."
    SignExtendInReg "SIGN_EXTEND_INREG" "sign_extend_inreg" "Sign-extends the low bits of a value over the rest of it."
    FpExtend "FP_EXTEND" "fp_extend" "Converts to a wider floating-point type, exactly."
    FpRound "FP_ROUND" "fp_round" "Rounds to a narrower floating-point type."
    Fp16ToFp "FP16_TO_FP" "fp16_to_fp" "Widens the half whose bits are in the low 16 of an integer."
    FpToFp16 "FP_TO_FP16" "fp_to_fp16" "Rounds to a half, and gives its bits in an integer."
    SIntToFp "SINT_TO_FP" "sint_to_fp" "Converts a signed integer to floating point."
    UIntToFp "UINT_TO_FP" "uint_to_fp" "Converts an unsigned integer to floating point."
    FpToSInt "FP_TO_SINT" "fp_to_sint" "Converts to a signed integer, toward zero."
    FpToUInt "FP_TO_UINT" "fp_to_uint" "Converts to an unsigned integer, toward zero."
    FpToSIntSat "FP_TO_SINT_SAT" "fp_to_sint_sat" "Converts to a signed integer, stopping at the limits; NaN gives 0."
    FpToUIntSat "FP_TO_UINT_SAT" "fp_to_uint_sat" "Converts to an unsigned integer, stopping at the limits; NaN gives 0."
    Bitcast "BITCAST" "bitcast" "The same bits as another type."
    AddrSpaceCast "ADDRSPACECAST" "addrspacecast" "The same location as a pointer into another address space."
    BuildPair "BUILD_PAIR" "build_pair" "Joins a low and a high half into one integer."
    ExtractElement "EXTRACT_ELEMENT" "extract_element" "The low (0) or high (1) half of an integer."

    // Vectors
    BuildVector "BUILD_VECTOR" "BUILD_VECTOR" "A vector from its lanes."
    ExtractVectorElt "EXTRACT_VECTOR_ELT" "extract_vector_elt" "One lane of a vector."
    InsertVectorElt "INSERT_VECTOR_ELT" "insert_vector_elt" "A vector with one lane replaced."
    ConcatVectors "CONCAT_VECTORS" "concat_vectors" "Joins vectors end to end."
    ExtractSubvector "EXTRACT_SUBVECTOR" "extract_subvector" "Neighbouring lanes of a vector, from a given lane on."
    VectorShuffle "VECTOR_SHUFFLE" "vector_shuffle" "Picks lanes of two vectors by a constant mask."

    // Memory
    Load "LOAD" "load" "Reads memory, and may extend what it read."
    Store "STORE" "store" "Writes memory, and may truncate first."
    AtomicLoad "ATOMIC_LOAD" "AtomicLoad" "Reads memory with an ordering."
    AtomicStore "ATOMIC_STORE" "AtomicStore" "Writes memory with an ordering."
    AtomicFence "ATOMIC_FENCE" "AtomicFence" "Orders the memory accesses around it."
    AtomicCmpSwap "ATOMIC_CMP_SWAP" "AtomicCmpSwap" "Replaces a value in memory if it is the expected one, and returns the old value."
    AtomicSwap "ATOMIC_SWAP" "AtomicSwap" "Replaces a value in memory and returns the old one."
    AtomicLoadAdd "ATOMIC_LOAD_ADD" "AtomicLoadAdd" "Adds to memory and returns the old value."
    AtomicLoadSub "ATOMIC_LOAD_SUB" "AtomicLoadSub" "Subtracts from memory and returns the old value."
    AtomicLoadAnd "ATOMIC_LOAD_AND" "AtomicLoadAnd" "Ands into memory and returns the old value."
    AtomicLoadOr "ATOMIC_LOAD_OR" "AtomicLoadOr" "Ors into memory and returns the old value."
    AtomicLoadXor "ATOMIC_LOAD_XOR" "AtomicLoadXor" "Xors into memory and returns the old value."
    AtomicLoadNand "ATOMIC_LOAD_NAND" "AtomicLoadNand" "Nands into memory and returns the old value."
    AtomicLoadMin "ATOMIC_LOAD_MIN" "AtomicLoadMin" "Keeps the signed minimum in memory and returns the old value."
    AtomicLoadMax "ATOMIC_LOAD_MAX" "AtomicLoadMax" "Keeps the signed maximum in memory and returns the old value."
    AtomicLoadUMin "ATOMIC_LOAD_UMIN" "AtomicLoadUMin" "Keeps the unsigned minimum in memory and returns the old value."
    AtomicLoadUMax "ATOMIC_LOAD_UMAX" "AtomicLoadUMax" "Keeps the unsigned maximum in memory and returns the old value."
    AtomicLoadFAdd "ATOMIC_LOAD_FADD" "AtomicLoadFAdd" "Adds a float to memory and returns the old value."
    AtomicLoadFSub "ATOMIC_LOAD_FSUB" "AtomicLoadFSub" "Subtracts a float from memory and returns the old value."
    AtomicLoadFMin "ATOMIC_LOAD_FMIN" "AtomicLoadFMin" "Keeps the smaller float in memory and returns the old value."
    AtomicLoadFMax "ATOMIC_LOAD_FMAX" "AtomicLoadFMax" "Keeps the larger float in memory and returns the old value."
    AtomicLoadUIncWrap "ATOMIC_LOAD_UINC_WRAP" "AtomicLoadUIncWrap" "Counts up in memory, wrapping to zero at a bound, and returns the old value."
    AtomicLoadUDecWrap "ATOMIC_LOAD_UDEC_WRAP" "AtomicLoadUDecWrap" "Counts down in memory, wrapping from zero to a bound, and returns the old value."
    DynamicStackAlloc "DYNAMIC_STACKALLOC" "dynamic_stackalloc" "Reserves stack space whose size is known only at run time."
    StackSave "STACKSAVE" "stacksave" "Reads the stack pointer."
    StackRestore "STACKRESTORE" "stackrestore" "Sets the stack pointer back to a saved value."

    // Control
    Br "BR" "br" "Jumps to a block."
    BrCond "BRCOND" "brcond" "Jumps to a block if a condition holds."
    Trap "TRAP" "trap" "Stops the program with an error."
    DebugTrap "DEBUGTRAP" "debugtrap" "Stops in the debugger."
    ReadCycleCounter "READCYCLECOUNTER" "ReadCycleCounter" "Reads the cycle counter."
    ReadSteadyCounter "READSTEADYCOUNTER" "ReadSteadyCounter" "Reads a clock that ticks at a fixed rate."

    // What selection leaves to the register allocator
    ImplicitDef "IMPLICIT_DEF" "IMPLICIT_DEF" "A register whose contents do not matter."
    CopyToRegClass "COPY_TO_REGCLASS" "COPY_TO_REGCLASS" "The same bits in a register of a given class."
    RegSequence "REG_SEQUENCE" "REG_SEQUENCE" "Gathers values in neighbouring registers, as one tuple."
    ExtractSubreg "EXTRACT_SUBREG" "EXTRACT_SUBREG" "Some of the registers of a tuple."
    InsertSubreg "INSERT_SUBREG" "INSERT_SUBREG" "A tuple with some of its registers replaced."
}

impl Opcode {
    pub fn is_commutative(self) -> bool {
        use Opcode::*;
        matches!(self, Add | Mul | MulHs | MulHu | SMulLoHi | UMulLoHi | And | Or | Xor)
            || matches!(self, SMin | SMax | UMin | UMax | SAddSat | UAddSat)
            || matches!(self, SAddO | UAddO | SMulO | UMulO | AddC | FAdd | FMul)
            || self.is_float_min_max()
    }

    pub fn is_float_min_max(self) -> bool {
        use Opcode::*;
        matches!(self, FMinNum | FMaxNum | FMinNumIeee | FMaxNumIeee)
            || matches!(self, FMinimum | FMaximum | FMinimumNum | FMaximumNum)
    }

    pub fn is_extension(self) -> bool {
        matches!(self, Opcode::SignExtend | Opcode::ZeroExtend | Opcode::AnyExtend)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Opcode::Shl | Opcode::Srl | Opcode::Sra)
    }

    /// Whether each lane of the result depends only on the same lane of the vector operands.
    pub fn is_lanewise(self) -> bool {
        // The table above lists these together.
        (Opcode::Add..=Opcode::FpToUIntSat).contains(&self)
            || matches!(self, Opcode::Freeze | Opcode::AddrSpaceCast)
    }

    /// A leaf that becomes an operand of its user's instruction, not an instruction of its own.
    pub fn is_operand_leaf(self) -> bool {
        use Opcode::*;
        matches!(self, TargetConstant | TargetConstantFp | TargetGlobalAddress | TargetFrameIndex)
            || matches!(self, TargetExternalSymbol | BasicBlock | Register | CondCode | TypeOperand)
    }

    /// Whether instruction selection has nothing left to do for this kind of node.
    pub fn is_selected(self) -> bool {
        use Opcode::*;
        self.is_operand_leaf()
            || matches!(self, Machine(_) | EntryToken | TokenFactor | CopyFromReg | CopyToReg)
            || matches!(self, InlineAsm | ImplicitDef | CopyToRegClass | RegSequence)
            || matches!(self, ExtractSubreg | InsertSubreg)
    }
}

impl Serialize for Opcode {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.qualified_name())
    }
}

impl<'de> Deserialize<'de> for Opcode {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.is_human_readable() {
            true => {
                String::deserialize(deserializer).map(|name| Opcode::from_qualified_name(&name))
            }
            false => <&str>::deserialize(deserializer).map(Opcode::from_qualified_name),
        }
    }
}
