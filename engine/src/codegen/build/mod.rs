//! From a block of IR to its DAG.
//!
//! An IR value becomes one DAG value for each scalar or vector in its type, legal or not. Only
//! where it crosses into another block is it cut into the legal parts that registers hold.
//!
//! Chains are as loose as LLVM's. Plain loads all hang off the last write and are joined by a
//! `TokenFactor` before the next one; copies for other blocks are joined before the terminator.

mod asm;
mod block;
mod calls;
mod copies;
mod intrinsics;
mod memory;
mod operations;
mod reductions;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::block::BlockBuilder;
use super::machine::{MachineInst, MachineOp, Origin};
use super::{Context, Environment, FunctionContext};
use crate::dag::{FrameId, MachineBlockId, Opcode, Scalar, VReg, Value, ValueType};
use crate::ir;
use crate::source::Diagnostic;

pub use copies::MAX_INLINE_COPY;
pub use operations::{binary_opcode, integer_code};

const MAX_VALUE_BITS: u32 = 1 << 15;
const MAX_STACK_OBJECT: u64 = u32::MAX as u64;

type Result<T> = std::result::Result<T, Diagnostic>;
/// The DAG values of one IR value.
type Values = SmallVec<[Value; 2]>;

/// The DAG's type for a scalar or vector, if it has one.
pub fn value_type(env: &Environment, ty: &ir::Type) -> Option<ValueType> {
    let element = match ty.scalar() {
        ir::Type::Int(bits) => ValueType::int(*bits),
        ir::Type::Ptr(space) => env.pointer_type(*space),
        ir::Type::Float(ir::FloatKind::Half) => ValueType::F16,
        ir::Type::Float(ir::FloatKind::BFloat) => ValueType::BF16,
        ir::Type::Float(ir::FloatKind::Float) => ValueType::F32,
        ir::Type::Float(ir::FloatKind::Double) => ValueType::F64,
        ir::Type::Float(ir::FloatKind::Fp128) => ValueType::of(Scalar::F128),
        _ => return None,
    };
    let whole = ty.lanes().map_or(element, |lanes| element.vector(lanes));
    // A vector may be bitcast to one integer, and may first be padded to a power of two.
    (whole.bits() <= MAX_VALUE_BITS).then_some(whole)
}

/// The DAG's types for the scalars and vectors that a value of `ty` is made of.
pub fn leaf_types(env: &Environment, ty: &ir::Type) -> Option<Vec<ValueType>> {
    env.module.layout.leaves(ty).iter().map(|(leaf, _)| value_type(env, leaf)).collect()
}

fn unsupported_type(ty: &ir::Type, error: impl FnOnce(String) -> Diagnostic) -> Diagnostic {
    match ty.scalar() {
        ir::Type::Int(_) | ir::Type::Ptr(_) | ir::Type::Float(_)
            if ty.lanes().is_some() || matches!(ty, ir::Type::Int(_)) =>
        {
            error(format!("`{ty}` exceeds the limit of {MAX_VALUE_BITS} bits in one value"))
                .past_limit()
        }
        _ => error(format!("values of type `{ty}` are not supported")),
    }
}

/// What the blocks of one function must agree on: the registers of values that cross blocks, and
/// the stack objects.
pub struct Plan {
    /// For [`super::BlockTrace::parameters`].
    pub parameters: Vec<(crate::dag::NodeId, usize)>,
    order: Vec<(MachineBlockId, ir::BlockId)>,
    machine_blocks: FxHashMap<ir::BlockId, MachineBlockId>,
    /// The block that follows each in the layout.
    next_blocks: FxHashMap<ir::BlockId, ir::BlockId>,
    frames: FxHashMap<ir::InstId, FrameId>,
    /// By value and by whether its readers see it as divergent. A uniform value has both kinds if
    /// lanes that leave a loop at different times read it afterwards.
    registers: FxHashMap<(ir::Value, bool), Vec<VReg>>,
    /// For each block, what it hands to the phis of its successors.
    phi_inputs: FxHashMap<ir::BlockId, Vec<PhiInput>>,
    /// For a register whose high bits are known, the assertion and the width that it extends.
    extensions: FxHashMap<VReg, (Opcode, u32)>,
    /// How many more comparisons take a value as signed than as unsigned.
    signed_compares: FxHashMap<ir::InstId, i32>,
}

fn count_signed_compares(function: &ir::Function) -> FxHashMap<ir::InstId, i32> {
    let mut counts = FxHashMap::default();
    for inst in function.inst_ids().map(|id| &function[id]) {
        let ir::Op::ICmp(predicate) = inst.op else { continue };
        let code = integer_code(predicate);
        let vote = if code.is_signed() { 1 } else { -i32::from(!code.is_equality()) };
        for id in inst.operands.iter().filter_map(ir::Value::as_inst) {
            *counts.entry(id).or_default() += vote;
        }
    }
    counts
}

struct PhiInput {
    value: ir::Value,
    block: ir::BlockId,
    /// The place in the machine block of the phi for the value's first register.
    first: usize,
}

impl Plan {
    /// Makes one machine block for each IR block, with its place in the layout, its successors and
    /// its phis, which get their operands as the predecessors are built.
    pub fn new(fx: &mut FunctionContext) -> Result<Plan> {
        let (function, cfg) = (fx.function, ir::Cfg::new(fx.function));
        let dominators = cfg.dominators();
        let layout: Vec<_> =
            function.layout.iter().copied().filter(|&block| dominators.reaches(block)).collect();
        fx.machine.layout = layout.iter().map(|&block| fx.machine.new_block(Some(block))).collect();
        let machine_blocks: FxHashMap<_, _> =
            layout.iter().copied().zip(fx.machine.layout.clone()).collect();
        for block in &layout {
            let successors = cfg.successors(*block).iter().map(|next| machine_blocks[next]);
            fx.machine[machine_blocks[block]].successors = successors.collect();
        }
        let mut plan = Plan {
            parameters: Vec::new(),
            order: cfg
                .reverse_post_order()
                .iter()
                .map(|block| (machine_blocks[block], *block))
                .collect(),
            machine_blocks,
            next_blocks: layout.windows(2).map(|pair| (pair[0], pair[1])).collect(),
            frames: FxHashMap::default(),
            registers: FxHashMap::default(),
            phi_inputs: FxHashMap::default(),
            extensions: FxHashMap::default(),
            signed_compares: count_signed_compares(function),
        };
        plan.add_stack_objects(fx)?;
        for &block in &layout {
            for &id in &function[block].insts {
                if function[id].is_phi() {
                    plan.add_phi(fx, id)?;
                    continue;
                }
                for operand in &function[id].operands {
                    if function.definition(operand).map_or(function.entry(), |inst| inst.block)
                        != block
                    {
                        plan.reserve(fx, operand, block, id)?;
                    }
                }
            }
        }
        Ok(plan)
    }

    /// In the order to build them: a block after those that dominate it.
    pub fn blocks(&self) -> Vec<(MachineBlockId, ir::BlockId)> {
        self.order.clone()
    }

    /// Fills the empty DAG and sets its root. Also adds this block's operands to the phis of its
    /// successors.
    pub fn build_block(&mut self, cx: &mut Context, block: ir::BlockId) -> Result<()> {
        BlockBuilder::new(cx, self, block).build()
    }

    /// An `alloca` of a fixed size in the entry block runs once, so it can have a fixed place.
    fn add_stack_objects(&mut self, fx: &mut FunctionContext) -> Result<()> {
        let (function, layout) = (fx.function, &fx.env.module.layout);
        for &id in &function[function.entry()].insts {
            let inst = &function[id];
            let ir::Op::Alloca { allocated, .. } = &inst.op else { continue };
            let Some(count) = inst.operands[0].as_u64() else { continue };
            let size = layout.alloc_size(allocated).saturating_mul(count);
            if size > MAX_STACK_OBJECT {
                let message = "a stack object is larger than the limit of 4 GiB";
                return Err(fx.error(Some(id), message).past_limit());
            }
            let frame =
                fx.machine.new_frame_object(size.max(1), function.access_align(inst, layout));
            self.frames.insert(id, frame);
        }
        Ok(())
    }

    fn add_phi(&mut self, fx: &mut FunctionContext, id: ir::InstId) -> Result<()> {
        let (phi, result) = (&fx.function[id], ir::Value::Inst(id));
        self.reserve(fx, &result, phi.block, id)?;
        let key = (result.clone(), fx.uniformity.is_divergent(&result));
        let insts = &mut fx.machine[self.machine_blocks[&phi.block]].insts;
        let (first, origin) = (insts.len(), Origin { node: None, ir: Some(id) });
        insts.extend(
            self.registers[&key]
                .iter()
                .map(|&part| MachineInst::new(MachineOp::Phi, [part.into()], [], origin)),
        );
        for (value, from) in phi.incoming() {
            let inputs = self.phi_inputs.entry(from).or_default();
            let is_repeat =
                inputs.last().is_some_and(|last| (last.block, last.first) == (phi.block, first));
            if !is_repeat && first < fx.machine[self.machine_blocks[&phi.block]].insts.len() {
                inputs.push(PhiInput { value: value.clone(), block: phi.block, first });
                self.reserve(fx, value, phi.block, id)?;
            }
        }
        Ok(())
    }

    /// Whether each block makes `value` anew instead of reading it from registers.
    fn is_rebuilt(&self, value: &ir::Value) -> bool {
        value.as_constant().is_some()
            || value.as_inst().is_some_and(|id| self.frames.contains_key(&id))
    }

    /// Sees to it that there are registers from which `reader` can take `value`.
    fn reserve(
        &mut self,
        fx: &mut FunctionContext,
        value: &ir::Value,
        reader: ir::BlockId,
        user: ir::InstId,
    ) -> Result<()> {
        let key = (value.clone(), fx.uniformity.is_divergent_in(value, reader));
        if self.is_rebuilt(value) || self.registers.contains_key(&key) {
            return Ok(());
        }
        let (env, ty) = (fx.env, fx.function.type_of(value));
        let mut allocate = || {
            let mut registers = Vec::new();
            for leaf in leaf_types(&env, ty)? {
                let (part, count) = env.register_parts(leaf)?;
                let class = env.legality.register_class(part, key.1)?;
                registers.extend((0..count).map(|_| fx.machine.new_register(class, part, key.1)));
            }
            Some(registers)
        };
        // A convergence token has no bits.
        let registers = if *ty == ir::Type::Token { Some(Vec::new()) } else { allocate() };
        let registers =
            registers.ok_or_else(|| unsupported_type(ty, |why| fx.error(Some(user), why)))?;
        self.registers.insert(key, registers);
        Ok(())
    }
}
