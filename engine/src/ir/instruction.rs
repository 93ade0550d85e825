use std::sync::Arc;

use smallvec::SmallVec;

use super::{
    Attachments, Attributes, BlockId, CallingConv, FunctionType, Name, Type, Value, keyword_enum,
};
use crate::source::Span;

keyword_enum! {
    BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem",
        SRem = "srem", Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or",
        Xor = "xor", FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
    }
}

impl BinaryOp {
    pub fn is_float(self) -> bool {
        self >= Self::FAdd
    }

    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | And | Or | Xor | FAdd | FMul)
    }
}

keyword_enum! {
    CastOp {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", FpTrunc = "fptrunc", FpExt = "fpext",
        FpToUi = "fptoui", FpToSi = "fptosi", UiToFp = "uitofp", SiToFp = "sitofp",
        PtrToInt = "ptrtoint", PtrToAddr = "ptrtoaddr", IntToPtr = "inttoptr", Bitcast = "bitcast",
        AddrSpaceCast = "addrspacecast",
    }
}

keyword_enum! {
    IntPredicate {
        Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Sgt = "sgt",
        Sge = "sge", Slt = "slt", Sle = "sle",
    }
}

keyword_enum! {
    /// As a number, the outcomes on which it holds: equal (1), greater (2), less (4), unordered (8).
    FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole",
        One = "one", Ord = "ord", Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult",
        Ule = "ule", Une = "une", True = "true",
    }
}

keyword_enum! {
    #[derive(serde::Serialize, serde::Deserialize)]
    Ordering {
        Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire", Release = "release",
        AcqRel = "acq_rel", SeqCst = "seq_cst",
    }
}

impl Ordering {
    /// The weakest ordering that gives all that this one and `other` give.
    pub fn with(self, other: Ordering) -> Ordering {
        match (self.min(other), self.max(other)) {
            (Ordering::Acquire, Ordering::Release) => Ordering::AcqRel,
            (_, stronger) => stronger,
        }
    }
}

keyword_enum! {
    AtomicOp {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
        Max = "max", Min = "min", UMax = "umax", UMin = "umin", UIncWrap = "uinc_wrap",
        UDecWrap = "udec_wrap", USubCond = "usub_cond", USubSat = "usub_sat", FAdd = "fadd",
        FSub = "fsub", FMax = "fmax", FMin = "fmin", FMaximum = "fmaximum", FMinimum = "fminimum",
    }
}

impl AtomicOp {
    pub fn is_float(self) -> bool {
        self >= Self::FAdd
    }
}

bitflags::bitflags! {
    /// What an instruction promises about its operands and result.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        const INBOUNDS = 1 << 6;
        const NUSW = 1 << 7;
        const NNAN = 1 << 8;
        const NINF = 1 << 9;
        const NSZ = 1 << 10;
        const ARCP = 1 << 11;
        const CONTRACT = 1 << 12;
        const AFN = 1 << 13;
        const REASSOC = 1 << 14;
        const FAST = 0x7f << 8;
    }
}

/// How an instruction touches memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// In bytes. `None` where the text gives none: see [`super::Function::access_align`].
    pub align: Option<u64>,
    pub volatile: bool,
    /// `None` unless the access is atomic.
    pub ordering: Option<Ordering>,
    /// The name in `syncscope(…)`; `None` is the whole system.
    pub scope: Option<Name>,
}

impl Access {
    pub fn aligned(bytes: u64) -> Access {
        Access { align: Some(bytes), ..Access::default() }
    }

    /// Neither volatile nor atomic.
    pub fn is_simple(&self) -> bool {
        !self.volatile && self.ordering.is_none()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub text: String,
    pub constraints: String,
    pub side_effects: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// A function or alias of the module, or an intrinsic, which needs no declaration.
    Direct(Name),
    /// Through the pointer that is the call's last operand.
    Indirect,
    Asm(InlineAsm),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub callee: Callee,
    pub signature: Arc<FunctionType>,
    pub calling_conv: CallingConv,
    pub tail: bool,
    /// `musttail`: the caller's frame has to be gone when the callee runs.
    pub must_tail: bool,
    /// Those written on the call; the callee's declaration may have more.
    pub attributes: Attributes,
    pub result_attributes: Attributes,
    /// One entry for each argument.
    pub arg_attributes: Vec<Attributes>,
    /// The tags of the operand bundles, such as `convergencectrl`.
    pub bundles: Vec<Name>,
}

/// What an instruction does. The comments list its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Binary(BinaryOp),
    FNeg,
    Cast(CastOp),
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    /// Condition, value if true, value if false.
    Select,
    Freeze,
    /// Pointer, then indices over this type.
    GetElementPtr(Type),
    /// Vector, index.
    ExtractElement,
    /// Vector, element, index.
    InsertElement,
    /// Two vectors. `None` in the mask is a poison lane.
    ShuffleVector(Arc<[Option<u32>]>),
    /// Aggregate.
    ExtractValue(SmallVec<[u32; 4]>),
    /// Aggregate, member.
    InsertValue(SmallVec<[u32; 4]>),
    /// Count, which is `i32 1` where the text gives none.
    Alloca {
        allocated: Type,
        align: Option<u64>,
    },
    /// Pointer.
    Load(Access),
    /// Value, pointer.
    Store(Access),
    /// Pointer, value.
    AtomicRmw(AtomicOp, Access),
    /// Pointer, expected value, new value. The result is `{ old value, i1 success }`.
    CmpXchg {
        access: Access,
        failure: Ordering,
        weak: bool,
    },
    Fence {
        ordering: Ordering,
        scope: Option<Name>,
    },
    /// Arguments, then the pointer if the call is indirect.
    Call(Arc<Call>),
    /// Pointer to the argument list.
    VaArg,
    /// One value for each of these blocks.
    Phi(Vec<BlockId>),
    /// The value, unless the function returns `void`.
    Ret,
    Br(BlockId),
    /// Condition. The blocks are for true and for false.
    CondBr([BlockId; 2]),
    /// Condition, then the constant of each case. The blocks are the default, then one for each
    /// case, so block `i` goes with operand `i`.
    Switch(Vec<BlockId>),
    Unreachable,
    /// Exception handling, `indirectbr` and `callbr`, which no GPU supports.
    Unsupported {
        keyword: &'static str,
        is_terminator: bool,
        successors: Vec<BlockId>,
    },
}

impl Op {
    pub fn keyword(&self) -> &'static str {
        match self {
            Op::Binary(op) => op.keyword(),
            Op::FNeg => "fneg",
            Op::Cast(op) => op.keyword(),
            Op::ICmp(_) => "icmp",
            Op::FCmp(_) => "fcmp",
            Op::Select => "select",
            Op::Freeze => "freeze",
            Op::GetElementPtr(_) => "getelementptr",
            Op::ExtractElement => "extractelement",
            Op::InsertElement => "insertelement",
            Op::ShuffleVector(_) => "shufflevector",
            Op::ExtractValue(_) => "extractvalue",
            Op::InsertValue(_) => "insertvalue",
            Op::Alloca { .. } => "alloca",
            Op::Load(_) => "load",
            Op::Store(_) => "store",
            Op::AtomicRmw(..) => "atomicrmw",
            Op::CmpXchg { .. } => "cmpxchg",
            Op::Fence { .. } => "fence",
            Op::Call(_) => "call",
            Op::VaArg => "va_arg",
            Op::Phi(_) => "phi",
            Op::Ret => "ret",
            Op::Br(_) | Op::CondBr(_) => "br",
            Op::Switch(_) => "switch",
            Op::Unreachable => "unreachable",
            Op::Unsupported { keyword, .. } => keyword,
        }
    }

    pub fn is_terminator(&self) -> bool {
        match self {
            Op::Ret | Op::Br(_) | Op::CondBr(_) | Op::Switch(_) | Op::Unreachable => true,
            Op::Unsupported { is_terminator, .. } => *is_terminator,
            _ => false,
        }
    }

    /// A block appears once for each edge to it.
    pub fn successors(&self) -> &[BlockId] {
        match self {
            Op::Br(target) => std::slice::from_ref(target),
            Op::CondBr(targets) => targets,
            Op::Switch(targets) | Op::Unsupported { successors: targets, .. } => targets,
            _ => &[],
        }
    }

    /// The successors of a terminator, or the incoming blocks of a phi.
    pub fn blocks_mut(&mut self) -> &mut [BlockId] {
        match self {
            Op::Br(target) => std::slice::from_mut(target),
            Op::CondBr(targets) => targets,
            Op::Phi(blocks) | Op::Switch(blocks) | Op::Unsupported { successors: blocks, .. } => {
                blocks
            }
            _ => &mut [],
        }
    }

    pub fn access(&self) -> Option<&Access> {
        match self {
            Op::Load(access)
            | Op::Store(access)
            | Op::AtomicRmw(_, access)
            | Op::CmpXchg { access, .. } => Some(access),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inst {
    pub op: Op,
    /// Of the result.
    pub ty: Type,
    pub operands: SmallVec<[Value; 2]>,
    pub flags: Flags,
    pub name: Option<Name>,
    /// The whole instruction. One that a pass made has the span of the one it came from.
    pub span: Span,
    pub block: BlockId,
    pub metadata: Attachments,
}

impl Inst {
    /// A new instruction in the same block and from the same text.
    pub fn derive(&self, op: Op, ty: Type, operands: impl IntoIterator<Item = Value>) -> Inst {
        let (flags, metadata) = (Flags::empty(), Attachments::default());
        Inst {
            op,
            ty,
            operands: operands.into_iter().collect(),
            flags,
            name: None,
            metadata,
            ..*self
        }
    }

    pub fn is_phi(&self) -> bool {
        matches!(self.op, Op::Phi(_))
    }

    pub fn call(&self) -> Option<&Call> {
        match &self.op {
            Op::Call(call) => Some(call),
            _ => None,
        }
    }

    /// The name that a direct call calls.
    pub fn callee(&self) -> Option<&str> {
        match &self.call()?.callee {
            Callee::Direct(name) => Some(name),
            _ => None,
        }
    }

    /// Whether this calls the intrinsic `base`, such as `llvm.memcpy`, with or without type suffixes.
    pub fn calls(&self, base: &str) -> bool {
        let suffix = self.callee().and_then(|name| name.strip_prefix(base));
        suffix.is_some_and(|suffix| suffix.is_empty() || suffix.starts_with('.'))
    }

    /// The arguments of a call.
    pub fn args(&self) -> &[Value] {
        &self.operands[..self.call().map_or(0, |call| call.arg_attributes.len())]
    }

    /// The values of a phi, each with the block that it comes from.
    pub fn incoming(&self) -> impl Iterator<Item = (&Value, BlockId)> {
        let blocks: &[BlockId] = if let Op::Phi(blocks) = &self.op { blocks } else { &[] };
        self.operands.iter().zip(blocks.iter().copied())
    }

    /// Which operand of a load, store or atomic is the address.
    pub fn pointer_index(&self) -> Option<usize> {
        self.op.access().map(|_| usize::from(matches!(self.op, Op::Store(_))))
    }

    /// The address of a load, store or atomic.
    pub fn pointer(&self) -> Option<&Value> {
        self.pointer_index().map(|index| &self.operands[index])
    }
}
