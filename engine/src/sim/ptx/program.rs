//! A PTX module, decoded for execution.

use indexmap::IndexMap;
use isel_solver::Word;

use super::alu::Computation;
use super::opcode::{Flag, Opcode, Type};
use super::warp::{Collective, SpecialRegister};
use crate::sim::atomic::Atomic;
use crate::sim::memory::Space;

pub(crate) struct Program<W> {
    pub(super) pointer_bits: u32,
    /// Everything at module scope that has been declared or mentioned.
    pub(super) symbols: IndexMap<String, Symbol<W>>,
}

pub(super) enum Symbol<W> {
    External,
    Function(Function<W>),
    Alias(usize),
    Variable(Variable),
}

pub(super) struct Variable {
    pub space: Space,
    pub size: u64,
    pub align: u64,
    pub element_size: usize,
    pub initializer: Vec<Datum>,
}

/// One element of an initializer.
pub(super) struct Datum {
    pub symbol: Option<usize>,
    pub addend: u64,
    /// `0xff00(name)` takes the second byte of an address.
    pub shift: u32,
}

pub(super) struct Function<W> {
    pub parameters: Vec<Slot>,
    pub results: Vec<Slot>,
    pub registers: Vec<Register>,
    /// The bytes of parameters and local variables.
    pub frame_size: u64,
    pub code: Vec<Instruction<W>>,
}

impl<W> Default for Function<W> {
    fn default() -> Self {
        Self {
            parameters: Vec::new(),
            results: Vec::new(),
            registers: Vec::new(),
            frame_size: 0,
            code: Vec::new(),
        }
    }
}

/// Smaller variables are padded, because LLVM writes past the end of a vector of `i1`.
pub(super) const MIN_SLOT_SIZE: u64 = 16;

/// A variable in the frame.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub offset: u64,
    pub size: u64,
}

pub(super) struct Register {
    pub name: String,
    pub bits: u32,
}

#[derive(Clone)]
pub(super) enum Operand {
    Register(usize),
    /// `!%p`
    Negated(usize),
    Immediate(u64),
    Special(SpecialRegister),
    Slot(Slot),
    Symbol(usize),
    Label(usize),
    /// `_`
    Sink,
    /// `[base+offset]`, or `name+offset`.
    Sum(Box<Operand>, u64),
    /// `{a, b}`, `(a, b)`, `a|b`, or the targets of an indexed branch.
    List(Vec<Operand>),
}

impl Operand {
    /// The members of a list, or else the operand itself.
    pub fn members(&self) -> &[Operand] {
        match self {
            Self::List(members) => members,
            single => std::slice::from_ref(single),
        }
    }
}

pub(super) struct Instruction<W> {
    pub line: u32,
    pub guard: Option<Operand>,
    pub action: Action<W>,
    pub operands: Vec<Operand>,
}

#[derive(Clone)]
pub(super) enum Action<W> {
    Compute(Computation<W>),
    /// `setp`, with one or two destinations.
    Compare(Computation<W>),
    /// The instructions that read or write the carry flag.
    Carry(Computation<W>),
    Move(Type),
    Load(Type, Option<Space>),
    Store(Type, Option<Space>),
    Atomic {
        operation: Atomic,
        ty: Type,
        space: Option<Space>,
        returns: bool,
    },
    ToGeneric(Space),
    FromGeneric(Space),
    IsInSpace(Space),
    Branch,
    BranchIndexed,
    Call,
    Return,
    Exit,
    Trap,
    /// `bar.sync`, or `bar.red` with its operation.
    Barrier(Option<Flag>),
    Collective(Collective),
    Allocate,
    SaveStack,
    RestoreStack,
    Nothing,
    NotModelled(String),
}

impl<W: Word> Action<W> {
    /// `None` if the instruction is not modelled with so many operands.
    pub fn decode(text: &str, operand_count: usize) -> Option<Self> {
        let name = text.split('.').next()?;
        if let "fence" | "membar" | "prefetch" | "prefetchu" | "nanosleep" | "griddepcontrol" = name
        {
            return Some(Self::Nothing);
        }
        let opcode = Opcode::parse(text)?;
        let ty = opcode.types.first().copied();
        let atomic = |returns| {
            let space = opcode.space;
            Some(Self::Atomic { operation: opcode.atomic()?, ty: ty?, space, returns })
        };
        let compute = || Computation::new(&opcode, operand_count.checked_sub(1)?);
        let (action, operands) = match name {
            "mov" => (Self::Move(ty?), 2..=2),
            "ld" | "ldu" => (Self::Load(ty?, opcode.space), 2..=3),
            "st" => (Self::Store(ty?, opcode.space), 2..=3),
            "atom" => (atomic(true)?, 3..=5),
            "red" => (atomic(false)?, 2..=3),
            "cvta" if opcode.has(Flag::TO) => (Self::FromGeneric(opcode.space?), 2..=2),
            "cvta" => (Self::ToGeneric(opcode.space?), 2..=2),
            "isspacep" => (Self::IsInSpace(opcode.space?), 2..=2),
            "bra" => (Self::Branch, 1..=1),
            "brx" => (Self::BranchIndexed, 2..=2),
            "call" => (Self::Call, 1..=4),
            "ret" => (Self::Return, 0..=0),
            "exit" => (Self::Exit, 0..=0),
            "trap" => (Self::Trap, 0..=0),
            "alloca" => (Self::Allocate, 2..=3),
            "stacksave" => (Self::SaveStack, 1..=1),
            "stackrestore" => (Self::RestoreStack, 1..=1),
            "bar" | "barrier" if opcode.has(Flag::RED) => {
                (Self::Barrier(Some(opcode.flags)), 3..=3)
            }
            "bar" | "barrier" if !opcode.has(Flag::WARP) => (Self::Barrier(None), 1..=1),
            "setp" => (Self::Compare(compute()?), 3..=4),
            "addc" | "subc" | "madc" => (Self::Carry(compute()?), 3..=4),
            _ if opcode.has(Flag::CC) => (Self::Carry(compute()?), 3..=4),
            _ => match Collective::new(&opcode) {
                Some(collective) => (Self::Collective(collective), 1..=5),
                None => (Self::Compute(compute()?), 2..=5),
            },
        };
        operands.contains(&operand_count).then_some(action)
    }
}
