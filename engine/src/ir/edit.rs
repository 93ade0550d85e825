//! Rewriting a function in linear time.
//!
//! Instructions keep no lists of their uses. A pass refills each block through a [`Builder`], notes
//! in [`Replacements`] what now stands for what, and applies them all at its end.

use std::sync::Arc;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::{
    Access, Attachments, Attribute, AttributeValue, Attributes, BinaryOp, Block, BlockId, Call,
    Callee, CallingConv, CastOp, Constant, DataLayout, Flags, Function, FunctionType, Inst, InstId,
    IntPredicate, Name, Op, Type, Value,
};
use crate::source::Span;

impl Function {
    /// Gives `inst` an id. The caller lists it in its block.
    pub fn add_inst(&mut self, inst: Inst) -> InstId {
        self.insts.push(inst);
        InstId::new(self.insts.len() - 1)
    }

    /// For a few instructions; [`Function::rewrite`] inserts many in linear time.
    pub fn insert_inst(&mut self, block: BlockId, position: usize, inst: Inst) -> InstId {
        let id = self.add_inst(Inst { block, ..inst });
        self[block].insts.insert(position, id);
        id
    }

    /// Adds an instruction without name or flags at the very end of `block`.
    pub fn append(
        &mut self,
        block: BlockId,
        op: Op,
        ty: Type,
        operands: Vec<Value>,
        span: Span,
    ) -> InstId {
        let (flags, metadata, operands) =
            (Flags::default(), Attachments::default(), operands.into());
        let id = self.add_inst(Inst { op, ty, operands, flags, name: None, span, block, metadata });
        self[block].insts.push(id);
        id
    }

    /// Puts an instruction, which the caller takes out of its old block, at the end of `block`.
    pub fn append_before_terminator(&mut self, block: BlockId, id: InstId) {
        self[id].block = block;
        let insts = &mut self[block].insts;
        insts.insert(insts.len() - 1, id);
    }

    /// Makes an empty block. The caller lists it in `layout`.
    pub fn add_block(&mut self, name: Name, span: Span) -> BlockId {
        self.blocks.push(Block { name, span, insts: Vec::new() });
        BlockId::new(self.blocks.len() - 1)
    }

    /// Removes the instructions for which `keep` is false.
    pub fn retain_insts(&mut self, mut keep: impl FnMut(InstId) -> bool) {
        for block in &self.layout {
            self.blocks[block.index()].insts.retain(|&id| keep(id));
        }
    }

    /// Makes the phis of `block` expect from `new` what they expected from `old`.
    pub fn rename_predecessor(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        for phi in self.phis(block).collect::<Vec<_>>() {
            let incoming = self[phi].op.blocks_mut().iter_mut();
            incoming.filter(|from| **from == old).for_each(|from| *from = new);
        }
    }

    /// Puts instructions that are in no block at the start of the function.
    pub fn add_to_entry(&mut self, insts: &[InstId]) {
        let entry = self.entry();
        insts.iter().for_each(|&id| self[id].block = entry);
        self[entry].insts.splice(..0, insts.iter().copied());
    }

    /// A copy of the values of a phi, to be edited for [`Function::set_incoming`].
    pub fn incoming(&self, phi: InstId) -> Vec<(Value, BlockId)> {
        self[phi].incoming().map(|(value, from)| (value.clone(), from)).collect()
    }

    pub fn add_incoming(&mut self, phi: InstId, value: Value, from: BlockId) {
        if let Inst { op: Op::Phi(blocks), operands, .. } = &mut self[phi] {
            blocks.push(from);
            operands.push(value);
        }
    }

    /// Replaces the values of a phi.
    pub fn set_incoming(
        &mut self,
        phi: InstId,
        incoming: impl IntoIterator<Item = (Value, BlockId)>,
    ) {
        let (values, blocks) = incoming.into_iter().unzip();
        self[phi].operands = values;
        self[phi].op = Op::Phi(blocks);
    }

    /// Offers each instruction in turn to `visit`, with a builder placed just before it. `visit`
    /// may emit instructions and whole blocks; it returns the value that replaces the instruction
    /// (any value, if it has no result), or `None` to keep it. Uses are redirected as the walk goes,
    /// and the result says whether anything was replaced.
    pub fn rewrite(
        &mut self,
        mut visit: impl FnMut(&mut Builder<'_>, InstId) -> Option<Value>,
    ) -> bool {
        let mut replacements = Replacements::default();
        let mut layout = Vec::with_capacity(self.layout.len());
        let mut moved_ends = Vec::new();
        for block in self.layout.clone() {
            let room = Vec::with_capacity(self[block].insts.len());
            let insts = std::mem::replace(&mut self[block].insts, room);
            let span = self[block].span;
            let mut builder = Builder { function: self, block, span, new_blocks: Vec::new() };
            for id in insts {
                builder.span = builder.function[id].span;
                replacements.apply_to(&mut builder.function[id]);
                match visit(&mut builder, id) {
                    Some(value) => replacements.insert(id, value),
                    None => builder.place(id),
                }
            }
            let last = builder.block;
            layout.push(block);
            layout.append(&mut builder.new_blocks);
            if last != block {
                moved_ends.push((block, last));
            }
        }
        self.move_ends(&moved_ends);
        self.layout = layout;
        replacements.apply(self)
    }

    /// Tells the phis that each first block now ends as the second. A phi is visited only once,
    /// however many of its predecessors have moved.
    fn move_ends(&mut self, moved: &[(BlockId, BlockId)]) {
        let mut ends: FxHashMap<BlockId, FxHashMap<BlockId, BlockId>> = FxHashMap::default();
        for &(block, last) in moved {
            for &successor in self.successors(last) {
                ends.entry(successor).or_default().insert(block, last);
            }
        }
        for (successor, ends) in ends {
            for phi in self.phis(successor).collect::<Vec<_>>() {
                for from in self[phi].op.blocks_mut() {
                    *from = *ends.get(from).unwrap_or(from);
                }
            }
        }
    }
}

/// Appends instructions to a block.
pub struct Builder<'a> {
    pub function: &'a mut Function,
    /// Given to every instruction that is made.
    pub span: Span,
    block: BlockId,
    new_blocks: Vec<BlockId>,
}

impl Builder<'_> {
    pub fn block(&self) -> BlockId {
        self.block
    }

    /// A block that is laid out when [`Builder::continue_in`] reaches it.
    pub fn new_block(&mut self, name: &str) -> BlockId {
        let name = format!("{name}.{}", self.function.block_capacity());
        self.function.add_block(name.into(), self.span)
    }

    /// Goes on in a new block, after the present one has got its terminator. The rest of the
    /// original block follows in whichever block is the last.
    pub fn continue_in(&mut self, block: BlockId) {
        self.block = block;
        self.new_blocks.push(block);
    }

    /// Appends an instruction that is in no block.
    pub fn place(&mut self, id: InstId) {
        self.function[id].block = self.block;
        self.function[self.block].insts.push(id);
    }

    pub fn type_of(&self, value: &Value) -> Type {
        self.function.type_of(value).clone()
    }

    pub fn emit_id(
        &mut self,
        op: Op,
        ty: Type,
        operands: impl IntoIterator<Item = Value>,
    ) -> InstId {
        let id = self.function.add_inst(Inst {
            op,
            ty,
            operands: operands.into_iter().collect(),
            flags: Flags::empty(),
            name: None,
            span: self.span,
            block: self.block,
            metadata: Attachments::default(),
        });
        self.place(id);
        id
    }

    pub fn emit(&mut self, op: Op, ty: Type, operands: impl IntoIterator<Item = Value>) -> Value {
        Value::Inst(self.emit_id(op, ty, operands))
    }

    pub fn binary(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Value {
        self.emit(Op::Binary(op), self.type_of(left), [left.clone(), right.clone()])
    }

    pub fn binary_with(&mut self, op: BinaryOp, left: &Value, right: i64) -> Value {
        self.binary(op, left, &Value::int(self.type_of(left), right))
    }

    pub fn compare(&mut self, predicate: IntPredicate, left: &Value, right: &Value) -> Value {
        let ty = self.type_of(left).with_scalar(Type::I1);
        self.emit(Op::ICmp(predicate), ty, [left.clone(), right.clone()])
    }

    pub fn select(&mut self, condition: &Value, yes: &Value, no: &Value) -> Value {
        self.emit(Op::Select, self.type_of(yes), [condition.clone(), yes.clone(), no.clone()])
    }

    pub fn lane(&mut self, vector: &Value, lane: u32) -> Value {
        let ty = self.type_of(vector).scalar().clone();
        self.emit(Op::ExtractElement, ty, [vector.clone(), Value::int(Type::I32, lane.into())])
    }

    pub fn with_lane(&mut self, vector: &Value, lane: u32, value: Value) -> Value {
        let operands = [vector.clone(), value, Value::int(Type::I32, lane.into())];
        self.emit(Op::InsertElement, self.type_of(vector), operands)
    }

    /// Does an operation on two scalars, or on each pair of lanes of two vectors.
    pub fn by_lanes(
        &mut self,
        left: &Value,
        right: &Value,
        mut operation: impl FnMut(&mut Self, &Value, &Value) -> Value,
    ) -> Value {
        let ty = self.type_of(left);
        let Some(lanes) = ty.lanes() else { return operation(self, left, right) };
        (0..lanes).fold(Constant::poison(ty).into(), |vector, lane| {
            let (left, right) = (self.lane(left, lane), self.lane(right, lane));
            let result = operation(self, &left, &right);
            self.with_lane(&vector, lane, result)
        })
    }

    /// Emits nothing if `value` has that type already.
    pub fn cast(&mut self, op: CastOp, value: &Value, ty: Type) -> Value {
        if self.type_of(value) == ty {
            value.clone()
        } else {
            self.emit(Op::Cast(op), ty, [value.clone()])
        }
    }

    /// Truncates an integer, or extends it with `extension`.
    pub fn resize(&mut self, extension: CastOp, value: &Value, ty: Type) -> Value {
        let narrows = ty.scalar_bits() < self.type_of(value).scalar_bits();
        self.cast(if narrows { CastOp::Trunc } else { extension }, value, ty)
    }

    /// `pointer` plus a number of bytes.
    pub fn offset(&mut self, pointer: &Value, bytes: Value) -> Value {
        if bytes.as_u64() == Some(0) {
            return pointer.clone();
        }
        self.emit(Op::GetElementPtr(Type::I8), self.type_of(pointer), [pointer.clone(), bytes])
    }

    pub fn offset_by(&mut self, pointer: &Value, bytes: i64) -> Value {
        self.offset(pointer, Value::int(Type::I64, bytes))
    }

    pub fn load(&mut self, ty: Type, address: &Value, access: Access) -> Value {
        self.emit(Op::Load(access), ty, [address.clone()])
    }

    pub fn store(&mut self, value: &Value, address: &Value, access: Access) -> Value {
        self.emit(Op::Store(access), Type::Void, [value.clone(), address.clone()])
    }

    /// A `memcpy` between two addresses that both have the given alignment.
    pub fn copy_memory(&mut self, to: &Value, from: &Value, bytes: u64, align: u64) -> Value {
        let arguments = [
            to.clone(),
            from.clone(),
            Value::int(Type::I64, bytes as i64),
            Value::int(Type::I1, 0),
        ];
        let copy = self.intrinsic("llvm.memcpy", Type::Void, &arguments);
        if let Some(Op::Call(call)) = copy.as_inst().map(|id| &mut self.function[id].op) {
            let aligned = Attribute { name: "align".into(), value: AttributeValue::Int(align) };
            Arc::make_mut(call).arg_attributes[..2].fill([aligned].into_iter().collect());
        }
        copy
    }

    /// The same bits as another scalar or vector type of the same size.
    pub fn reinterpret(&mut self, layout: &DataLayout, value: &Value, ty: &Type) -> Value {
        let own = self.type_of(value);
        if own == *ty {
            return value.clone();
        }
        let without_pointers = |ty: &Type| match ty.address_space() {
            Some(space) => ty.with_scalar(Type::Int(layout.pointer_bits(space))),
            None => ty.clone(),
        };
        let bits = self.cast(CastOp::PtrToInt, value, without_pointers(&own));
        let bits = self.cast(CastOp::Bitcast, &bits, without_pointers(ty));
        self.cast(CastOp::IntToPtr, &bits, ty.clone())
    }

    /// An integer of `bits` with the `i8` in each of its bytes.
    pub fn repeat_byte(&mut self, byte: &Value, bits: u32) -> Value {
        let repeated = |byte: u8| {
            let bytes = vec![byte; bits as usize / 8];
            Value::from(Constant::int(Type::Int(bits), BigUint::from_bytes_le(&bytes)))
        };
        if let Some(byte) = byte.as_u64() {
            return repeated(byte as u8);
        }
        let wide = self.cast(CastOp::ZExt, byte, Type::Int(bits));
        self.binary(BinaryOp::Mul, &wide, &repeated(1))
    }

    /// Calls an intrinsic, whose name needs no type suffixes.
    pub fn intrinsic(&mut self, name: &str, result: Type, args: &[Value]) -> Value {
        let params = args.iter().map(|arg| self.type_of(arg)).collect();
        let call = Call {
            callee: Callee::Direct(name.into()),
            signature: Arc::new(FunctionType { result: result.clone(), params, variadic: false }),
            calling_conv: CallingConv::C,
            tail: false,
            must_tail: false,
            bundles: Vec::new(),
            attributes: Attributes::default(),
            result_attributes: Attributes::default(),
            arg_attributes: vec![Attributes::default(); args.len()],
        };
        self.emit(Op::Call(Arc::new(call)), result, args.iter().cloned())
    }

    /// A phi that gets its values from [`Function::set_incoming`].
    pub fn phi(&mut self, ty: Type) -> InstId {
        self.emit_id(Op::Phi(Vec::new()), ty, [])
    }

    pub fn jump(&mut self, target: BlockId) -> Value {
        self.emit(Op::Br(target), Type::Void, [])
    }

    pub fn branch(&mut self, condition: &Value, yes: BlockId, no: BlockId) -> Value {
        self.emit(Op::CondBr([yes, no]), Type::Void, [condition.clone()])
    }
}

/// Values that stand for instructions which are to go.
#[derive(Default)]
pub struct Replacements(FxHashMap<InstId, Value>);

impl Replacements {
    pub fn insert(&mut self, id: InstId, value: Value) {
        let value = self.resolve(&value).clone();
        if value != Value::Inst(id) {
            self.0.insert(id, value);
        }
    }

    pub fn resolve<'a>(&'a self, mut value: &'a Value) -> &'a Value {
        while let Some(next) = value.as_inst().and_then(|id| self.0.get(&id)) {
            value = next;
        }
        value
    }

    pub fn apply_to(&self, inst: &mut Inst) {
        if self.0.is_empty() {
            return;
        }
        for operand in &mut inst.operands {
            if let Some(next) = operand.as_inst().and_then(|id| self.0.get(&id)) {
                *operand = self.resolve(next).clone();
            }
        }
    }

    /// Redirects all uses and removes the replaced instructions. False if there were none.
    pub fn apply(self, function: &mut Function) -> bool {
        if self.0.is_empty() {
            return false;
        }
        function.retain_insts(|id| !self.0.contains_key(&id));
        for id in function.inst_ids().collect::<Vec<_>>() {
            self.apply_to(&mut function[id]);
        }
        true
    }
}

/// The users of each instruction and parameter at one moment, once for each use, in order.
pub struct Uses {
    insts: Vec<smallvec::SmallVec<[InstId; 4]>>,
    params: Vec<Vec<InstId>>,
}

impl Uses {
    pub fn new(function: &Function) -> Uses {
        let mut uses = Uses {
            insts: std::iter::repeat_with(Default::default)
                .take(function.inst_capacity())
                .collect(),
            params: vec![Vec::new(); function.params.len()],
        };
        for user in function.inst_ids() {
            for operand in &function[user].operands {
                match operand {
                    Value::Inst(id) => uses.insts[id.index()].push(user),
                    Value::Param(index) => uses.params[*index].push(user),
                    Value::Const(_) => {}
                }
            }
        }
        uses
    }

    /// Empty for a constant, and for an instruction made later.
    pub fn of(&self, value: &Value) -> &[InstId] {
        match value {
            Value::Inst(id) => self.insts.get(id.index()).map_or(&[], |users| users),
            Value::Param(index) => &self.params[*index],
            Value::Const(_) => &[],
        }
    }
}
