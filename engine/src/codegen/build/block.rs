//! One block: its values, its chains, and how it ends.

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::operations::flags;
use super::{Plan, Result, Values, leaf_types, unsupported_type, value_type};
use crate::codegen::Context;
use crate::codegen::legalize::TypeAction;
use crate::codegen::machine::Operand;
use crate::codegen::prepare::SETTLED_SENSE;
use crate::dag::{Flags, Opcode, Payload, Register, Symbol, VReg, Value, ValueType};
use crate::ir::{self, ConstantKind, Op};

pub struct BlockBuilder<'b, 'a> {
    pub cx: &'b mut Context<'a>,
    plan: &'b mut Plan,
    block: ir::BlockId,
    values: FxHashMap<ir::Value, Values>,
    /// The last node with a side effect.
    pub root: Value,
    /// The chains of the loads since then.
    pub pending_loads: Vec<Value>,
    /// The chains of the copies for other blocks.
    exports: Vec<Value>,
}

impl<'b, 'a> BlockBuilder<'b, 'a> {
    pub fn new(cx: &'b mut Context<'a>, plan: &'b mut Plan, block: ir::BlockId) -> Self {
        let (root, size) = (cx.entry(), cx.function[block].insts.len());
        Self {
            cx,
            plan,
            block,
            values: FxHashMap::with_capacity_and_hasher(size, Default::default()),
            root,
            pending_loads: Vec::new(),
            exports: Vec::new(),
        }
    }

    pub fn build(mut self) -> Result<()> {
        let function = self.cx.function;
        if self.block == function.entry() {
            self.cx.work_on_instruction(None, 0, Flags::empty());
            let arguments = self.cx.env.target.lower_arguments(self.cx)?;
            self.root = arguments.chain;
            for (index, values) in arguments.values.into_iter().enumerate() {
                self.note_parameter(index, &values);
                let values =
                    self.within(values.into(), [function.params[index].attributes.range()]);
                self.define(ir::Value::Param(index), values);
            }
        }
        let promises = [
            ("no-nans-fp-math", Flags::NNAN),
            ("no-infs-fp-math", Flags::NINF),
            ("no-signed-zeros-fp-math", Flags::NSZ),
        ];
        let promised = promises.into_iter().filter(|(name, _)| function.attributes.is_true(name));
        let everywhere: Flags = promised.map(|(_, flag)| flag).collect();
        for (order, &id) in (1..).zip(&function[self.block].insts) {
            let inst = &function[id];
            self.cx.work_on_instruction(
                Some(id),
                order,
                flags(inst.flags) & Flags::FAST_MATH | everywhere,
            );
            if inst.op.is_terminator() {
                self.feed_phis()?;
                let root = self.terminator(inst)?;
                self.cx.set_root(root);
            } else if inst.is_phi() {
                self.export_phi(id)?;
            } else if !self.plan.frames.contains_key(&id) {
                let values = self.instruction(id, inst)?;
                self.define(ir::Value::Inst(id), values);
            }
        }
        self.cx.built = self.values;
        Ok(())
    }

    fn instruction(&mut self, id: ir::InstId, inst: &'a ir::Inst) -> Result<Values> {
        match &inst.op {
            Op::Call(call) => self.call(id, inst, call),
            Op::Load(access) => self.load(inst, access),
            Op::Store(access) => self.store(inst, access).map(|()| Values::new()),
            Op::AtomicRmw(operation, access) => self.atomic_update(inst, *operation, access),
            Op::CmpXchg { access, failure, .. } => self.compare_exchange(inst, access, *failure),
            Op::Fence { ordering, scope } => {
                self.fence(*ordering, scope.clone()).map(|()| Values::new())
            }
            Op::Alloca { allocated, .. } => self.dynamic_alloca(inst, allocated),
            op => self.operation(op, inst.flags, &inst.ty, &inst.operands),
        }
    }

    pub fn value_type(&self, ty: &ir::Type) -> Result<ValueType> {
        value_type(&self.cx.env, ty).ok_or_else(|| self.unsupported(ty))
    }

    pub fn leaf_types(&self, ty: &ir::Type) -> Result<Vec<ValueType>> {
        leaf_types(&self.cx.env, ty).ok_or_else(|| self.unsupported(ty))
    }

    /// Follows each value up to the load or the register that it comes from.
    fn note_parameter(&mut self, index: usize, values: &[Value]) {
        let mut waiting = values.to_vec();
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(value) = waiting.pop() {
            let node = &self.cx[value];
            if node.operands.is_empty() || !seen.insert(node.id) {
                continue;
            }
            self.plan.parameters.push((node.id, index));
            if node.chain_in().is_none() {
                waiting.extend(&node.operands);
            }
        }
    }

    fn unsupported(&self, ty: &ir::Type) -> crate::source::Diagnostic {
        unsupported_type(ty, |why| self.cx.error(why))
    }

    /// A chain that comes after everything so far, as a write needs.
    pub fn flush(&mut self) -> Value {
        if !self.pending_loads.is_empty() {
            let loads = std::mem::take(&mut self.pending_loads);
            self.root = self.cx.token_factor(&loads);
        }
        self.root
    }

    /// The DAG value of a scalar or vector.
    pub fn value(&mut self, value: &ir::Value) -> Result<Value> {
        match self.values(value)?[..] {
            [only] => Ok(only),
            _ => Err(self.unsupported(self.cx.function.type_of(value))),
        }
    }

    pub fn values(&mut self, value: &ir::Value) -> Result<Values> {
        if let ir::Value::Const(constant) = value {
            return self.constant(constant);
        }
        if let Some(values) = self.values.get(value) {
            return Ok(Values::from_slice(values));
        }
        let ty = self.cx.function.type_of(value);
        let values = match value.as_inst().and_then(|id| self.plan.frames.get(&id).copied()) {
            Some(frame) => {
                let pointer = self.value_type(ty)?;
                smallvec![self.cx.leaf(Opcode::FrameIndex, pointer, Payload::Frame(frame))]
            }
            None => self.import(value, ty)?,
        };
        self.values.insert(value.clone(), values.clone());
        Ok(values)
    }

    fn constant(&mut self, constant: &ir::Constant) -> Result<Values> {
        if let ConstantKind::Expr { op, flags, operands } = &constant.kind {
            let operands: Vec<ir::Value> = operands.iter().cloned().map(Into::into).collect();
            return self.operation(op, *flags, &constant.ty, &operands);
        }
        match &constant.kind {
            ConstantKind::Metadata(_) => return Ok(Values::new()),
            _ if constant.ty.leaf_count() == 0 || constant.ty == ir::Type::Token => {
                return Ok(Values::new());
            }
            _ if constant.ty.is_aggregate() => return self.constant_members(constant),
            _ => {}
        }
        let ty = self.value_type(&constant.ty)?;
        Ok(smallvec![match &constant.kind {
            ConstantKind::Int(value) => match constant.as_u128() {
                Some(bits) => self.cx.constant(bits, ty),
                None => self.wide_constant(&value.to_u64_digits(), ty),
            },
            ConstantKind::Float(bits) => self.cx.constant(*bits, ty),
            ConstantKind::Zero => self.cx.constant(0, ty),
            ConstantKind::Undef | ConstantKind::Poison => self.cx.undef(ty),
            ConstantKind::Global(name) =>
                self.cx.symbol(Opcode::GlobalAddress, Symbol::new(name.clone()), ty),
            ConstantKind::Unsupported(keyword) =>
                return Err(self.cx.error(format!("`{keyword}` is not supported on GPUs"))),
            _ => {
                let lanes = self.constant_members(constant)?;
                self.cx.build_vector(ty, &lanes)
            }
        }])
    }

    fn constant_members(&mut self, constant: &ir::Constant) -> Result<Values> {
        let mut values = Values::new();
        for member in (0..constant.ty.member_count()).filter_map(|index| constant.member(index)) {
            values.extend(self.constant(&member)?);
        }
        Ok(values)
    }

    /// A constant node holds 128 bits, so a wider one is put together from halves.
    fn wide_constant(&mut self, words: &[u64], ty: ValueType) -> Value {
        if words.len() <= 2 {
            return self
                .cx
                .constant(words.iter().rfold(0, |bits, &word| bits << 64 | u128::from(word)), ty);
        }
        let half = words.len().next_power_of_two() / 2;
        let [low, high] = [&words[..half], &words[half..]]
            .map(|part| self.wide_constant(part, ValueType::int(64 * half as u32)));
        let pair = self.cx.pair(low, high);
        self.cx.zext_or_trunc(pair, ty)
    }

    /// Records what an IR value became, and copies it to the registers that other blocks read.
    fn define(&mut self, value: ir::Value, values: Values) {
        for divergent in [false, true] {
            self.export(&(value.clone(), divergent), &values);
        }
        self.values.insert(value, values);
    }

    /// A phi defines its own registers, but not the second set that a uniform value may have.
    fn export_phi(&mut self, id: ir::InstId) -> Result<()> {
        let key = (ir::Value::Inst(id), true);
        if !self.cx.uniformity.is_divergent(&key.0) && self.plan.registers.contains_key(&key) {
            let values = self.values(&key.0)?;
            self.export(&key, &values);
        }
        Ok(())
    }

    fn export(&mut self, key: &(ir::Value, bool), values: &[Value]) {
        let Some(registers) = self.plan.registers.get(key).cloned() else { return };
        let values: Values =
            values.iter().map(|&value| self.extended_for_export(&key.0, value)).collect();
        for (register, part) in registers.into_iter().zip(self.parts(&values)) {
            self.copy_out(register, part);
            if part.ty.is_scalar_integer() && (2..=64).contains(&part.ty.bits()) {
                let (zeros, signs) =
                    (self.cx.known_bits(part).leading_zeros(), self.cx.sign_bits(part));
                let (assertion, spare) = if zeros > 0 {
                    (Opcode::AssertZext, zeros)
                } else {
                    (Opcode::AssertSext, signs - 1)
                };
                if spare > 0 {
                    self.plan
                        .extensions
                        .insert(register, (assertion, (part.ty.bits() - spare).max(1)));
                }
            }
        }
    }

    /// A narrow integer fills its register in the way that is free, or that most comparisons want.
    fn extended_for_export(&mut self, source: &ir::Value, value: Value) -> Value {
        let Some(TypeAction::Promote(wide)) =
            self.cx.env.type_action(value.ty).filter(|_| value.ty.is_scalar_integer())
        else {
            return value;
        };
        let extension = match () {
            _ if source.as_inst().and_then(|id| self.plan.signed_compares.get(&id)) > Some(&0) => {
                Opcode::SignExtend
            }
            _ if self.cx.opcode(value) == Opcode::Load
                && self.cx.env.target.loads_fill_with_zeros() =>
            {
                Opcode::ZeroExtend
            }
            _ => return value,
        };
        self.cx.node(extension, wide, &[value])
    }

    fn parts(&mut self, values: &[Value]) -> Vec<Value> {
        values.iter().flat_map(|&value| self.cx.split_into_parts(value)).collect()
    }

    fn copy_out(&mut self, register: VReg, part: Value) {
        let entry = self.cx.entry();
        self.exports.push(self.cx.copy_to(entry, Register::Virtual(register), part));
    }

    fn import(&mut self, value: &ir::Value, ty: &ir::Type) -> Result<Values> {
        let key = (value.clone(), self.cx.uniformity.is_divergent_in(value, self.block));
        let mut registers = &self.plan.registers[&key].clone()[..];
        let mut values = Values::new();
        for leaf in if registers.is_empty() { Vec::new() } else { self.leaf_types(ty)? } {
            let count = self.cx.env.register_parts(leaf).map_or(1, |(_, count)| count as usize);
            let parts: Vec<Value> =
                registers[..count].iter().map(|&part| self.read(part)).collect();
            values.push(self.cx.join_parts(&parts, leaf));
            registers = &registers[count..];
        }
        Ok(values)
    }

    fn read(&mut self, register: VReg) -> Value {
        let value = self.cx.read_register(register);
        match self.plan.extensions.get(&register) {
            Some(&(assertion, bits)) => self.assert_extended(assertion, value, bits),
            None => value,
        }
    }

    pub fn assert_extended(&mut self, assertion: Opcode, value: Value, bits: u32) -> Value {
        let narrow = self.cx.type_leaf(ValueType::int(bits));
        self.cx.binary(assertion, value, narrow)
    }

    fn feed_phis(&mut self) -> Result<()> {
        let mut made: FxHashMap<ir::Value, Vec<VReg>> = FxHashMap::default();
        for input in self.plan.phi_inputs.remove(&self.block).unwrap_or_default() {
            let key = (
                input.value.clone(),
                self.cx.uniformity.is_divergent_in(&input.value, input.block),
            );
            if self.plan.is_rebuilt(&input.value) && !made.contains_key(&input.value) {
                let (values, mut registers) = (self.values(&input.value)?, Vec::new());
                for part in self.parts(&values) {
                    let register = self.cx.new_register(part.ty, false)?;
                    self.copy_out(register, part);
                    registers.push(register);
                }
                made.insert(input.value.clone(), registers);
            }
            let registers = made.get(&input.value).unwrap_or_else(|| &self.plan.registers[&key]);
            let from = Operand::Block(self.cx.block);
            let phis =
                &mut self.cx.machine[self.plan.machine_blocks[&input.block]].insts[input.first..];
            for (phi, &register) in phis.iter_mut().zip(registers) {
                phi.operands.extend([register.into(), from.clone()]);
            }
        }
        Ok(())
    }

    /// Returns the root of the block.
    fn terminator(&mut self, inst: &ir::Inst) -> Result<Value> {
        self.exports.push(self.root);
        let chain = self.cx.token_factor(&self.exports);
        match inst.op {
            Op::Ret => {
                let values = inst.operands.first().map(|value| self.values(value)).transpose()?;
                self.cx.env.target.lower_return(self.cx, chain, &values.unwrap_or_default())
            }
            Op::Br(target) => Ok(self.branch(Opcode::Br, &[chain], target)),
            Op::CondBr([yes, no]) if yes == no => Ok(self.branch(Opcode::Br, &[chain], yes)),
            Op::CondBr([mut taken, mut other]) => {
                let mut condition = self.value(&inst.operands[0])?;
                // The jump to the next block can be dropped later, so that one must be unconditional.
                // A divergent branch is no jump, and wants its condition as it is.
                let is_jump = !self.cx.uniformity.is_divergent_branch(self.block);
                if is_jump
                    && !inst.metadata.has(SETTLED_SENSE)
                    && self.plan.next_blocks.get(&self.block) == Some(&taken)
                {
                    (taken, other) = (other, taken);
                    condition = self.cx.not(condition);
                }
                let chain = self.branch(Opcode::BrCond, &[chain, condition], taken);
                Ok(self.branch(Opcode::Br, &[chain], other))
            }
            Op::Switch(ref targets) => {
                let index = self.value(&inst.operands[0])?;
                let targets: Vec<Value> =
                    targets[1..].iter().map(|&target| self.label(target)).collect();
                let root = self.cx.env.target.lower_jump_table(self.cx, chain, index, &targets);
                root.ok_or_else(|| self.cx.error("this target has no jump tables"))
            }
            Op::Unreachable => Ok(chain),
            _ => Err(self
                .cx
                .error(format!("`{}` is not supported on this target", inst.op.keyword()))),
        }
    }

    fn label(&mut self, target: ir::BlockId) -> Value {
        let target = Payload::Block(self.plan.machine_blocks[&target]);
        self.cx.leaf(Opcode::BasicBlock, ValueType::CHAIN, target)
    }

    fn branch(&mut self, opcode: Opcode, operands: &[Value], target: ir::BlockId) -> Value {
        let target = self.label(target);
        self.cx.multi(opcode, &[ValueType::CHAIN], &[operands, &[target]].concat())
    }
}
