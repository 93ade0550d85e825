use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    CondCode, FrameId, MachineBlockId, MemoryAccess, NodeId, Opcode, RegClassId, RegisterId, VReg,
    ValueType,
};

/// One result of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value {
    pub node: NodeId,
    pub result: u16,
    pub ty: ValueType,
}

bitflags::bitflags! {
    /// Promises about a node. When CSE merges two nodes, only what both promise is kept.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const NNAN = 1 << 5;
        const NINF = 1 << 6;
        const NSZ = 1 << 7;
        const ARCP = 1 << 8;
        const CONTRACT = 1 << 9;
        const AFN = 1 << 10;
        const REASSOC = 1 << 11;
        /// Differs between lanes of a wave even if its operands do not.
        const DIVERGENT = 1 << 12;
        /// The same in all lanes of a wave even if its operands are not.
        const UNIFORM = 1 << 13;
        /// An address and the sum are in the same object.
        const INBOUNDS = 1 << 14;
    }
}

impl Flags {
    pub const FAST_MATH: Flags = Flags::from_bits_retain(0x7f * Flags::NNAN.bits());
    pub const DIVERGENCE: Flags = Flags::DIVERGENT.union(Flags::UNIFORM);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Register {
    Virtual(VReg),
    /// A physical register that the pattern set defines, such as `VCC`.
    Named(RegisterId),
    /// `count` neighbouring registers of the file with this prefix: `v[2:3]` is `('v', 2, 2)`.
    Numbered {
        file: char,
        first: u16,
        count: u16,
    },
}

/// A part of a register or tuple, in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SubRegister {
    pub offset: u16,
    pub size: u16,
}

/// A global or external symbol with a constant offset.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub name: Arc<str>,
    pub offset: i64,
    /// What the assembler is to make of the address, such as `rel32@lo`; usually empty.
    pub relocation: &'static str,
}

impl Symbol {
    pub fn new(name: impl Into<Arc<str>>) -> Self {
        Self { name: name.into(), offset: 0, relocation: "" }
    }
}

/// What `$N` in an inline assembly string stands for. The index counts data results or operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AsmOperand {
    Output(u16),
    Input(u16),
}

/// The node's operands are a chain and the inputs; its results are the outputs and a chain.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub text: String,
    /// The constraint string as the IR gives it.
    pub constraints: String,
    pub numbered: Vec<AsmOperand>,
    pub output_classes: Vec<RegClassId>,
    /// `None` for an immediate.
    pub input_classes: Vec<Option<RegClassId>>,
    /// Pairs of an output and the input that must share its register.
    pub ties: Vec<(u16, u16)>,
}

/// What a node holds besides its operands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Payload {
    #[default]
    None,
    /// An integer, zero-extended, or the encoding of a float.
    Bits(u128),
    CondCode(CondCode),
    Type(ValueType),
    Block(MachineBlockId),
    Register(Register),
    Frame(FrameId),
    Symbol(Arc<Symbol>),
    Memory(Arc<MemoryAccess>),
    /// For each lane, a lane of the two operands joined, or `None` if it does not matter.
    Shuffle(Arc<[Option<u16>]>),
    AddressSpaces {
        from: u32,
        to: u32,
    },
    Asm(Arc<InlineAsm>),
    Class(RegClassId),
    SubRegister(SubRegister),
    /// Of a `REG_SEQUENCE`: the tuple's class, and where each operand goes.
    Tuple(RegClassId, Arc<[SubRegister]>),
}

#[derive(Debug)]
pub struct Node {
    pub id: NodeId,
    pub opcode: Opcode,
    pub types: SmallVec<[ValueType; 2]>,
    pub operands: SmallVec<[Value; 3]>,
    pub payload: Payload,
    pub flags: Flags,
    /// Whether the lanes of a wave may hold different values. Never on a target without a scalar
    /// unit.
    pub divergent: bool,
}

/// Every driver copies the node that it works on, and `SmallVec` would clone item by item.
impl Clone for Node {
    fn clone(&self) -> Self {
        Self {
            types: SmallVec::from_slice(&self.types),
            operands: SmallVec::from_slice(&self.operands),
            payload: self.payload.clone(),
            ..*self
        }
    }
}

impl Node {
    /// The type of the first result.
    pub fn ty(&self) -> ValueType {
        self.types[0]
    }

    /// The first result.
    pub fn value(&self) -> Value {
        self.result(0)
    }

    pub fn result(&self, index: usize) -> Value {
        Value { node: self.id, result: index as u16, ty: self.types[index] }
    }

    pub fn results(&self) -> impl Iterator<Item = Value> {
        (0..self.types.len()).map(|index| self.result(index))
    }

    pub fn chain_in(&self) -> Option<Value> {
        let first = *self.operands.first()?;
        (first.ty == ValueType::CHAIN && self.types.contains(&ValueType::CHAIN)).then_some(first)
    }

    pub fn chain_out(&self) -> Option<Value> {
        self.results()
            .find(|result| result.ty == ValueType::CHAIN && !self.opcode.is_operand_leaf())
    }

    /// The operands that patterns see: all but the chain and glue.
    pub fn data_operands(&self) -> &[Value] {
        let glue = self.operands.last().is_some_and(|last| last.ty == ValueType::GLUE);
        let chain = self.chain_in().is_some();
        &self.operands[usize::from(chain)..self.operands.len() - usize::from(glue)]
    }

    pub fn memory(&self) -> Option<&MemoryAccess> {
        match &self.payload {
            Payload::Memory(access) => Some(access),
            _ => None,
        }
    }

    pub fn symbol(&self) -> Option<&Symbol> {
        match &self.payload {
            Payload::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }

    pub fn bits(&self) -> Option<u128> {
        match self.payload {
            Payload::Bits(bits) => Some(bits),
            _ => None,
        }
    }
}

/// `node[1]` is the second operand.
impl std::ops::Index<usize> for Node {
    type Output = Value;

    fn index(&self, index: usize) -> &Value {
        &self.operands[index]
    }
}
