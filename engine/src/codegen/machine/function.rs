use std::ops::{Index, IndexMut};

use super::{MachineInst, MachineInstId, MachineOp, Operand};
use crate::dag::{FrameId, MachineBlockId, RegClassId, Register, VReg, ValueType};
use crate::ir;
use crate::patterns::{InstructionFlags, PatternSet};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MachineBlock {
    /// `None` for a block that a machine pass added.
    pub ir_block: Option<ir::BlockId>,
    /// Phis first, terminators last. As scheduled, every edge has its own branch: no block falls
    /// through until a pass removes the jump.
    pub insts: Vec<MachineInst>,
    pub successors: Vec<MachineBlockId>,
}

impl MachineBlock {
    /// The index of the first of the terminators that end the block.
    pub fn first_terminator(&self, set: &PatternSet) -> usize {
        let body = self.insts.iter().rposition(|inst| !inst.has(set, InstructionFlags::TERMINATOR));
        body.map_or(0, |last| last + 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VRegInfo {
    pub class: RegClassId,
    pub ty: ValueType,
    pub divergent: bool,
    /// Where register allocation put it, for the Registers view.
    pub assigned: Option<Register>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameObject {
    pub size: u64,
    pub align: u64,
}

/// What may be assumed of registers. The code goes through these in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// Each virtual register is written once, before all its reads.
    #[default]
    Ssa,
    /// There are no phis, and a virtual register may be written several times.
    Virtual,
    /// There are no virtual registers.
    Allocated,
}

/// Index it by [`MachineBlockId`], [`VReg`] or [`FrameId`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MachineFunction {
    /// The blocks that are part of the function, in the order to print them; the entry first.
    pub layout: Vec<MachineBlockId>,
    /// Each physical register that holds something on entry, with the virtual register that
    /// stands for it. Scheduling copies them at the start of the entry block.
    pub live_ins: Vec<(Register, VReg)>,
    pub frame: Vec<FrameObject>,
    /// Each instruction that has taken over another's work, with that other, for the views.
    pub absorbed: Vec<(MachineInstId, MachineInstId)>,
    /// The pass that changes the form sets it, and the verifier holds all later ones to it.
    pub form: Form,
    blocks: Vec<MachineBlock>,
    registers: Vec<VRegInfo>,
    numbered: usize,
}

impl MachineFunction {
    /// The block is not in the layout yet.
    pub fn new_block(&mut self, ir_block: Option<ir::BlockId>) -> MachineBlockId {
        self.blocks.push(MachineBlock { ir_block, ..MachineBlock::default() });
        MachineBlockId::new(self.blocks.len() - 1)
    }

    pub fn new_register(&mut self, class: RegClassId, ty: ValueType, divergent: bool) -> VReg {
        self.registers.push(VRegInfo { class, ty, divergent, assigned: None });
        VReg::new(self.registers.len() - 1)
    }

    pub fn new_frame_object(&mut self, size: u64, align: u64) -> FrameId {
        self.frame.push(FrameObject { size, align });
        FrameId::new(self.frame.len() - 1)
    }

    /// The length of a table indexed by [`MachineBlockId`].
    pub fn block_limit(&self) -> usize {
        self.blocks.len()
    }

    /// The length of a table indexed by [`VReg`].
    pub fn register_limit(&self) -> usize {
        self.registers.len()
    }

    /// The length of a table indexed by [`MachineInstId`].
    pub fn instruction_limit(&self) -> usize {
        self.numbered
    }

    /// In layout order.
    pub fn instructions(&self) -> impl Iterator<Item = &MachineInst> {
        self.layout.iter().flat_map(|&block| &self[block].insts)
    }

    /// In no particular order.
    pub fn instructions_mut(&mut self) -> impl Iterator<Item = &mut MachineInst> {
        self.blocks.iter_mut().flat_map(|block| &mut block.insts)
    }

    /// By [`MachineBlockId`], the place of each block in the layout.
    pub fn positions(&self) -> Vec<usize> {
        let mut positions = vec![0; self.blocks.len()];
        self.layout.iter().enumerate().for_each(|(index, block)| positions[block.index()] = index);
        positions
    }

    /// Sends the branches of `block` that go to `old` to `new` instead.
    pub fn redirect(&mut self, block: MachineBlockId, old: MachineBlockId, new: MachineBlockId) {
        let block = &mut self[block];
        block.successors.iter_mut().filter(|it| **it == old).for_each(|it| *it = new);
        let branches = block.insts.iter_mut().filter(|inst| inst.op != MachineOp::Phi);
        let operands = branches.flat_map(|inst| &mut inst.operands);
        operands.filter(|it| it.block() == Some(old)).for_each(|it| *it = Operand::Block(new));
    }

    /// By [`MachineBlockId`].
    pub fn predecessors(&self) -> Vec<Vec<MachineBlockId>> {
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        for &block in &self.layout {
            for successor in &self[block].successors {
                predecessors[successor.index()].push(block);
            }
        }
        predecessors
    }

    /// Gives an identity to each instruction that has none, or that shares one with another.
    pub(in crate::codegen) fn number_instructions(&mut self) {
        let mut taken = vec![false; self.numbered];
        for block in &self.layout {
            for inst in &mut self.blocks[block.index()].insts {
                if inst.id.is_none_or(|id| std::mem::replace(&mut taken[id.index()], true)) {
                    inst.id = Some(MachineInstId::new(self.numbered));
                    self.numbered += 1;
                }
            }
        }
    }
}

macro_rules! indexed_by {
    ($($id:ty => $table:ident: $item:ty,)*) => {$(
        impl Index<$id> for MachineFunction {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id.index()]
            }
        }

        impl IndexMut<$id> for MachineFunction {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$table[id.index()]
            }
        }
    )*};
}

indexed_by! {
    MachineBlockId => blocks: MachineBlock,
    VReg => registers: VRegInfo,
    FrameId => frame: FrameObject,
}
