//! Loads, stores, atomics and stack allocation.

use smallvec::smallvec;

use super::block::BlockBuilder;
use super::{Result, Values};
use crate::dag::{
    AccessFlags, Atomicity, CondCode, Flags, MemoryAccess, Opcode, Payload, Value, ValueType,
};
use crate::ir::{self, AtomicOp, Ordering};

/// The stack pointer stays a multiple of this many bytes.
const STACK_ALIGN: i128 = 8;

fn atomic_opcode(operation: AtomicOp) -> Option<Opcode> {
    Some(match operation {
        AtomicOp::Xchg => Opcode::AtomicSwap,
        AtomicOp::Add => Opcode::AtomicLoadAdd,
        AtomicOp::Sub => Opcode::AtomicLoadSub,
        AtomicOp::And => Opcode::AtomicLoadAnd,
        AtomicOp::Nand => Opcode::AtomicLoadNand,
        AtomicOp::Or => Opcode::AtomicLoadOr,
        AtomicOp::Xor => Opcode::AtomicLoadXor,
        AtomicOp::Max => Opcode::AtomicLoadMax,
        AtomicOp::Min => Opcode::AtomicLoadMin,
        AtomicOp::UMax => Opcode::AtomicLoadUMax,
        AtomicOp::UMin => Opcode::AtomicLoadUMin,
        AtomicOp::UIncWrap => Opcode::AtomicLoadUIncWrap,
        AtomicOp::UDecWrap => Opcode::AtomicLoadUDecWrap,
        AtomicOp::FAdd => Opcode::AtomicLoadFAdd,
        AtomicOp::FSub => Opcode::AtomicLoadFSub,
        AtomicOp::FMax => Opcode::AtomicLoadFMax,
        AtomicOp::FMin => Opcode::AtomicLoadFMin,
        AtomicOp::USubCond | AtomicOp::USubSat | AtomicOp::FMaximum | AtomicOp::FMinimum => {
            return None;
        }
    })
}

/// LLVM's number for an ordering, which patterns for fences spell out.
fn ordering_number(ordering: Ordering) -> i128 {
    ordering as i128 + if ordering < Ordering::Acquire { 1 } else { 2 }
}

pub fn dag_align(bytes: u64) -> u32 {
    bytes.min(1 << 31) as u32
}

impl BlockBuilder<'_, '_> {
    /// The address of a load, store or atomic, and how it touches a `ty` there.
    fn access(
        &mut self,
        inst: &ir::Inst,
        access: &ir::Access,
        ty: ValueType,
    ) -> Result<(Value, MemoryAccess)> {
        let (function, module) = (self.cx.function, self.cx.env.module);
        let pointer = inst.pointer().expect("an access has an address");
        let space = function.type_of(pointer).address_space().unwrap_or(0);
        let mut memory =
            MemoryAccess::new(ty, space, dag_align(function.access_align(inst, &module.layout)));
        let is_plain_load = matches!(inst.op, ir::Op::Load(_)) && access.is_simple();
        memory.flags.set(AccessFlags::VOLATILE, access.volatile);
        memory
            .flags
            .set(AccessFlags::INVARIANT, is_plain_load && inst.metadata.has("invariant.load"));
        memory.flags.set(AccessFlags::NO_CLOBBER, is_plain_load && inst.metadata.has("noclobber"));
        memory.flags.set(AccessFlags::NON_TEMPORAL, inst.metadata.has("nontemporal"));
        let scope = access.scope.clone().unwrap_or_default();
        memory.atomic = access.ordering.map(|ordering| Atomicity { ordering, scope });
        Ok((self.value(pointer)?, memory))
    }

    /// The address and the access for each scalar or vector that a load or store moves.
    fn leaf_accesses(
        &mut self,
        inst: &ir::Inst,
        access: &ir::Access,
    ) -> Result<Vec<(Value, MemoryAccess)>> {
        let (ty, layout) = (self.cx.function.access_type(inst), &self.cx.env.module.layout);
        if ty.is_aggregate() && access.ordering.is_some() {
            return Err(self.cx.error("an aggregate cannot be accessed atomically"));
        }
        let (base, whole) = self.access(inst, access, ValueType::I8)?;
        let locate = |(leaf, offset): &(ir::Type, u64)| {
            let part = whole.part(*offset as u32, self.value_type(leaf)?);
            Ok((self.cx.offset(base, *offset as u32), part))
        };
        layout.leaves(ty).iter().map(locate).collect()
    }

    pub fn load(&mut self, inst: &ir::Inst, access: &ir::Access) -> Result<Values> {
        let leaves = self.leaf_accesses(inst, access)?;
        let is_invariant =
            leaves.iter().all(|(_, memory)| memory.flags.contains(AccessFlags::INVARIANT));
        let chain = match access.is_simple() {
            true if is_invariant => self.cx.entry(),
            true => self.root,
            false => self.flush(),
        };
        let opcode = if access.ordering.is_some() { Opcode::AtomicLoad } else { Opcode::Load };
        let load = |(address, memory): (Value, MemoryAccess)| {
            self.cx.memory_node(opcode, &[memory.ty, ValueType::CHAIN], &[chain, address], memory)
        };
        let values: Values = leaves.into_iter().map(load).collect();
        if !is_invariant {
            self.pending_loads.extend(values.iter().map(|&value| self.cx.chain_of(value)));
        }
        if !access.is_simple() {
            self.flush();
        }
        // A narrow load gains more from being joined with its extension, which this would prevent.
        let is_wide = inst.ty.scalar_bits() >= Some(32);
        Ok(self.within(values, [super::calls::attached_range(inst).filter(|_| is_wide)]))
    }

    pub fn store(&mut self, inst: &ir::Inst, access: &ir::Access) -> Result<()> {
        let (values, leaves) = (self.values(&inst.operands[0])?, self.leaf_accesses(inst, access)?);
        let chain = self.flush();
        let opcode = if access.ordering.is_some() { Opcode::AtomicStore } else { Opcode::Store };
        let store = |(value, (address, memory))| {
            self.cx.memory_node(opcode, &[ValueType::CHAIN], &[chain, value, address], memory)
        };
        let stores: Values = values.into_iter().zip(leaves).map(store).collect();
        if !stores.is_empty() {
            self.root = self.cx.token_factor(&stores);
        }
        Ok(())
    }

    /// Returns the old value, which differs between lanes because they take turns.
    fn atomic(&mut self, opcode: Opcode, operands: &[Value], memory: MemoryAccess) -> Value {
        let (types, operands) =
            ([memory.ty, ValueType::CHAIN], [&[self.flush()], operands].concat());
        let old = self.cx.create(
            opcode,
            &types,
            &operands,
            Payload::Memory(memory.into()),
            Flags::DIVERGENT,
        );
        self.root = self.cx.chain_of(old);
        old
    }

    pub fn atomic_update(
        &mut self,
        inst: &ir::Inst,
        operation: AtomicOp,
        access: &ir::Access,
    ) -> Result<Values> {
        let unsupported = || {
            self.cx.error(format!(
                "`atomicrmw {}` is not supported on this target",
                operation.keyword()
            ))
        };
        let opcode = atomic_opcode(operation).ok_or_else(unsupported)?;
        let mut value = self.value(&inst.operands[1])?;
        let ty = value.ty;
        if operation == AtomicOp::Xchg {
            value = self.cx.as_bits(value);
        }
        let (address, memory) = self.access(inst, access, value.ty)?;
        let old = self.atomic(opcode, &[address, value], memory);
        Ok(smallvec![self.cx.bitcast(old, ty)])
    }

    pub fn compare_exchange(
        &mut self,
        inst: &ir::Inst,
        access: &ir::Access,
        failure: Ordering,
    ) -> Result<Values> {
        let (expected, new) = (self.value(&inst.operands[1])?, self.value(&inst.operands[2])?);
        let access = ir::Access {
            ordering: access.ordering.map(|success| success.with(failure)),
            ..access.clone()
        };
        let (address, memory) = self.access(inst, &access, new.ty)?;
        let old = self.atomic(Opcode::AtomicCmpSwap, &[address, expected, new], memory);
        Ok(smallvec![old, self.cx.setcc(old, expected, CondCode::Eq)])
    }

    pub fn fence(&mut self, ordering: Ordering, scope: Option<ir::Name>) -> Result<()> {
        let scope = scope.unwrap_or_default();
        let scope_number = match &*scope {
            "singlethread" => Some(0),
            "" => Some(1),
            name => self.cx.env.target.sync_scope_id(name),
        };
        let scope_number = scope_number
            .ok_or_else(|| self.cx.error(format!("this target has no syncscope \"{scope}\"")))?;
        let [first, second] = [ordering_number(ordering), scope_number.into()]
            .map(|number| self.cx.target_constant(number, ValueType::I32));
        let memory = MemoryAccess {
            atomic: Some(Atomicity { ordering, scope }),
            ..MemoryAccess::new(ValueType::I8, 0, 1)
        };
        let chain = self.flush();
        self.root = self.cx.memory_node(
            Opcode::AtomicFence,
            &[ValueType::CHAIN],
            &[chain, first, second],
            memory,
        );
        Ok(())
    }

    pub fn dynamic_alloca(&mut self, inst: &ir::Inst, allocated: &ir::Type) -> Result<Values> {
        let (layout, ty) = (&self.cx.env.module.layout, self.value_type(&inst.ty)?);
        let (count, chain) = (self.value(&inst.operands[0])?, self.flush());
        let cx = &mut *self.cx;
        let count = cx.zext_or_trunc(count, ty);
        let size = cx.binary_imm(Opcode::Mul, count, layout.alloc_size(allocated).into());
        let padded = cx.binary_imm(Opcode::Add, size, STACK_ALIGN - 1);
        let size = cx.binary_imm(Opcode::And, padded, -STACK_ALIGN);
        let align = cx.function.access_align(inst, layout);
        let align = cx.constant(align.into(), ty);
        let address =
            cx.multi(Opcode::DynamicStackAlloc, &[ty, ValueType::CHAIN], &[chain, size, align]);
        self.root = self.cx.chain_of(address);
        Ok(smallvec![address])
    }
}
