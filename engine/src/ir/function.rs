use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use super::{
    Attachments, Attributes, CallingConv, Constant, DataLayout, Inst, Linkage, Name, Op, Type,
    Visibility,
};
use crate::source::{Diagnostic, Span, index_type};

index_type! {
    /// An instruction of one function. Never reused, even after the instruction is removed.
    pub struct InstId;
}

index_type! {
    /// A block of one function. Never reused.
    pub struct BlockId;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Inst(InstId),
    /// The parameter at this position.
    Param(usize),
    Const(Arc<Constant>),
}

impl Value {
    pub fn int(ty: Type, value: i64) -> Value {
        Constant::int(ty, value).into()
    }

    pub fn as_inst(&self) -> Option<InstId> {
        match self {
            Value::Inst(id) => Some(*id),
            _ => None,
        }
    }

    pub fn as_constant(&self) -> Option<&Constant> {
        match self {
            Value::Const(constant) => Some(constant),
            _ => None,
        }
    }

    /// A constant scalar integer, zero-extended.
    pub fn as_u64(&self) -> Option<u64> {
        self.as_constant()?.as_u64()
    }

    /// A constant scalar integer, sign-extended.
    pub fn as_i64(&self) -> Option<i64> {
        self.as_constant()?.as_i64()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Param {
    pub ty: Type,
    pub name: Name,
    pub attributes: Attributes,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub name: Name,
    /// Of the label, or of the first instruction where there is none.
    pub span: Span,
    /// Phis first, one terminator last.
    pub insts: Vec<InstId>,
}

/// A definition or, without blocks, a declaration. Index it by [`InstId`] or [`BlockId`].
#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub name_span: Span,
    /// From `define` to the closing brace.
    pub span: Span,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub dso_local: bool,
    pub calling_conv: CallingConv,
    pub result: Type,
    pub result_attributes: Attributes,
    pub params: Vec<Param>,
    pub variadic: bool,
    /// Also holds `align`, `section`, `gc`, `comdat` with the name of the group, and `prefix`,
    /// `prologue` and `personality` without their values.
    pub attributes: Attributes,
    pub metadata: Attachments,
    /// The first thing wrong with the body. Nothing may be assumed of a body that has an error.
    pub error: Option<Diagnostic>,
    /// The blocks that are part of the function, in order. The first is the entry.
    pub layout: Vec<BlockId>,
    pub(super) blocks: Vec<Block>,
    pub(super) insts: Vec<Inst>,
}

impl Function {
    pub fn is_declaration(&self) -> bool {
        self.layout.is_empty() && self.error.is_none()
    }

    pub fn entry(&self) -> BlockId {
        self.layout[0]
    }

    /// The length of a table indexed by [`InstId`].
    pub fn inst_capacity(&self) -> usize {
        self.insts.len()
    }

    /// The length of a table indexed by [`BlockId`].
    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }

    /// The instructions of all blocks, in order.
    pub fn inst_ids(&self) -> impl Iterator<Item = InstId> {
        self.layout.iter().flat_map(|&block| self[block].insts.iter().copied())
    }

    /// Each symbol that the body names, with whether that is to call it.
    pub fn mentions(&self) -> BTreeSet<(Name, bool)> {
        let mut found = BTreeSet::new();
        for inst in &self.insts {
            found.extend(inst.callee().map(|name| (name.into(), true)));
            for constant in inst.operands.iter().filter_map(Value::as_constant) {
                constant.for_each_global(&mut |name| _ = found.insert((name.clone(), false)));
            }
        }
        found
    }

    pub fn terminator(&self, block: BlockId) -> InstId {
        *self[block].insts.last().expect("a verified block ends in a terminator")
    }

    /// A block appears once for each edge to it.
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self[self.terminator(block)].op.successors()
    }

    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        self[block].insts.iter().copied().take_while(|&id| self[id].is_phi())
    }

    pub fn type_of<'a>(&'a self, value: &'a Value) -> &'a Type {
        match value {
            Value::Inst(id) => &self[*id].ty,
            Value::Param(index) => &self.params[*index].ty,
            Value::Const(constant) => &constant.ty,
        }
    }

    /// The instruction that computes `value`, if one does.
    pub fn definition(&self, value: &Value) -> Option<&Inst> {
        value.as_inst().map(|id| &self[id])
    }

    /// The type that a load, store or atomic moves.
    pub fn access_type<'a>(&'a self, inst: &'a Inst) -> &'a Type {
        match inst.op {
            Op::Store(_) => self.type_of(&inst.operands[0]),
            Op::CmpXchg { .. } => self.type_of(&inst.operands[1]),
            _ => &inst.ty,
        }
    }

    /// The alignment of a load, store, atomic or `alloca`, whether written or implied.
    pub fn access_align(&self, inst: &Inst, layout: &DataLayout) -> u64 {
        let ty = self.access_type(inst);
        match &inst.op {
            Op::Alloca { allocated, align } => align.unwrap_or_else(|| layout.align(allocated)),
            Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. } => {
                access.align.unwrap_or_else(|| layout.store_size(ty).next_power_of_two())
            }
            op => op.access().and_then(|access| access.align).unwrap_or_else(|| layout.align(ty)),
        }
    }
}

impl Index<InstId> for Function {
    type Output = Inst;

    fn index(&self, id: InstId) -> &Inst {
        &self.insts[id.index()]
    }
}

impl IndexMut<InstId> for Function {
    fn index_mut(&mut self, id: InstId) -> &mut Inst {
        &mut self.insts[id.index()]
    }
}

impl Index<BlockId> for Function {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }
}

impl IndexMut<BlockId> for Function {
    fn index_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.blocks[id.index()]
    }
}
