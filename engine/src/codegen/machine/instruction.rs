use std::sync::Arc;

use smallvec::SmallVec;

use crate::dag::{
    FrameId, InlineAsm, InstructionId, MachineBlockId, MemoryAccess, NodeId, Register, SubRegister,
    Symbol, VReg, ValueType,
};
use crate::ir;
use crate::patterns::{InstructionFlags, PatternSet};
use crate::source::index_type;

index_type! {
    /// An instruction of one machine function. It stays the same while passes edit or move it.
    pub struct MachineInstId;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MachineOp {
    /// The operands are those of the instruction's record, then any variadic ones.
    Instruction(InstructionId),
    /// Destination, source.
    Copy,
    /// Destination, then pairs of a value and the block that it comes from.
    Phi,
    ImplicitDef,
    /// Destination, then pairs of a value and the [`Operand::Part`] that it fills.
    RegSequence,
    /// Destination, the old tuple, the new value, and the [`Operand::Part`] that it fills.
    InsertSubreg,
    /// Outputs, then inputs.
    InlineAsm(Arc<InlineAsm>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A register, or a part of one.
    Register(Register, Option<SubRegister>),
    /// Sign-extended from its type, except that a true `i1` is 1.
    Int(i64),
    /// The encoding of a float of this type.
    Float(u64, ValueType),
    Block(MachineBlockId),
    Symbol(Arc<Symbol>),
    Frame(FrameId),
    Part(SubRegister),
}

impl Operand {
    pub fn register(&self) -> Option<Register> {
        if let Operand::Register(register, _) = *self { Some(register) } else { None }
    }

    pub fn vreg(&self) -> Option<VReg> {
        if let Some(Register::Virtual(vreg)) = self.register() { Some(vreg) } else { None }
    }

    pub fn int(&self) -> Option<i64> {
        if let Operand::Int(value) = *self { Some(value) } else { None }
    }

    pub fn block(&self) -> Option<MachineBlockId> {
        if let Operand::Block(block) = *self { Some(block) } else { None }
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Operand::Register(register, None)
    }
}

impl From<VReg> for Operand {
    fn from(vreg: VReg) -> Self {
        Register::Virtual(vreg).into()
    }
}

/// Where an instruction comes from. One that a pass adds for another takes the other's origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// The selected node, in the DAG of this block. The step that made it names the pattern.
    pub node: Option<(MachineBlockId, NodeId)>,
    pub ir: Option<ir::InstId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MachineInst {
    /// Given out after each pass to instructions that are new or are copies of another.
    pub id: Option<MachineInstId>,
    pub op: MachineOp,
    /// The first `def_count` are written; all other registers are read.
    pub operands: SmallVec<[Operand; 4]>,
    pub def_count: usize,
    pub memory: Option<Arc<MemoryAccess>>,
    pub origin: Origin,
}

impl MachineInst {
    pub fn new(
        op: MachineOp,
        defs: impl IntoIterator<Item = Operand>,
        inputs: impl IntoIterator<Item = Operand>,
        origin: Origin,
    ) -> Self {
        let mut operands: SmallVec<[Operand; 4]> = defs.into_iter().collect();
        let def_count = operands.len();
        operands.extend(inputs);
        Self { id: None, op, operands, def_count, memory: None, origin }
    }

    pub fn copy(to: impl Into<Operand>, from: impl Into<Operand>, origin: Origin) -> Self {
        Self::new(MachineOp::Copy, [to.into()], [from.into()], origin)
    }

    pub fn defs(&self) -> &[Operand] {
        &self.operands[..self.def_count]
    }

    pub fn inputs(&self) -> &[Operand] {
        &self.operands[self.def_count..]
    }

    pub fn inputs_mut(&mut self) -> &mut [Operand] {
        &mut self.operands[self.def_count..]
    }

    pub fn instruction(&self) -> Option<InstructionId> {
        if let MachineOp::Instruction(id) = self.op { Some(id) } else { None }
    }

    /// Whether it has any of `flags`. Inline assembly counts as having side effects.
    pub fn has(&self, set: &PatternSet, flags: InstructionFlags) -> bool {
        match self.op {
            MachineOp::Instruction(id) => set[id].has(flags),
            MachineOp::InlineAsm(_) => flags.contains(InstructionFlags::SIDE_EFFECTS),
            _ => false,
        }
    }
}
