//! From a selected DAG to machine instructions on virtual registers.

use rustc_hash::FxHashMap;

use super::Context;
use super::machine::{MachineFunction, MachineInst, MachineOp, Operand, Origin};
use super::schedule::schedule;
use crate::dag::{
    InstructionId, Node, Opcode, Payload, RegClassId, Register, Value, ValueType, sign_extend,
};
use crate::source::Diagnostic;

pub fn emit_block(cx: &mut Context) -> Result<(), Diagnostic> {
    let mut order = schedule(&cx.dag, cx.env.set);
    order.retain(|&id| !cx[id].opcode.is_operand_leaf() && cx[id].opcode != Opcode::TokenFactor);
    cx.machine[cx.block].insts.reserve(order.len());
    let operands = FxHashMap::with_capacity_and_hasher(order.len(), Default::default());
    let mut emitter = Emitter { cx, operands, origin: Origin::default() };
    order.into_iter().try_for_each(|id| {
        let node = emitter.cx[id].clone();
        emitter.cx.work_on(id);
        let ir = emitter.cx.current_origin();
        emitter.origin = Origin { node: Some((emitter.cx.block, id)), ir };
        emitter.emit(&node)
    })
}

pub fn copy_live_ins(code: &mut MachineFunction) {
    let copy = |&(physical, vreg): &(Register, _)| {
        MachineInst::copy(Register::Virtual(vreg), physical, Origin::default())
    };
    let copies: Vec<MachineInst> = code.live_ins.iter().map(copy).collect();
    let entry = code.layout[0];
    code[entry].insts.splice(..0, copies);
}

struct Emitter<'c, 'a> {
    cx: &'c mut Context<'a>,
    /// The register that holds each value emitted so far.
    operands: FxHashMap<Value, Operand>,
    origin: Origin,
}

impl Emitter<'_, '_> {
    fn emit(&mut self, node: &Node) -> Result<(), Diagnostic> {
        let mut inputs = Vec::with_capacity(node.operands.len());
        for &value in node.data_operands() {
            inputs.push(self.operand(value)?);
        }
        let (op, class) = match (node.opcode, &node.payload) {
            (Opcode::Machine(id), _) => return self.emit_instruction(node, id, inputs),
            (Opcode::CopyToReg, _) => {
                if inputs[0] != inputs[1] {
                    self.push(MachineInst::copy(inputs[0].clone(), inputs[1].clone(), self.origin));
                }
                return Ok(());
            }
            (Opcode::CopyFromReg, _) if inputs[0].vreg().is_some() => {
                self.operands.insert(node.value(), inputs[0].clone());
                return Ok(());
            }
            (Opcode::InlineAsm, Payload::Asm(asm)) => {
                let outputs = node.results().zip(&asm.output_classes);
                let defs = outputs.map(|(value, &class)| self.define(value, Some(class)));
                let defs = defs.collect::<Result<Vec<_>, _>>()?;
                self.push(MachineInst::new(
                    MachineOp::InlineAsm(asm.clone()),
                    defs,
                    inputs,
                    self.origin,
                ));
                return Ok(());
            }
            (Opcode::CopyFromReg, _) => (MachineOp::Copy, None),
            (Opcode::ImplicitDef, _) => (MachineOp::ImplicitDef, None),
            (Opcode::CopyToRegClass, &Payload::Class(class)) => (MachineOp::Copy, Some(class)),
            (Opcode::CopyToRegClass, _) => (MachineOp::Copy, None),
            (Opcode::ExtractSubreg, &Payload::SubRegister(part)) => {
                let Some(whole) = inputs[0].vreg() else {
                    return Err(self.cx.error("EXTRACT_SUBREG needs a value in a register"));
                };
                inputs[0] = Operand::Register(Register::Virtual(whole), Some(part));
                let env = self.cx.env;
                (
                    MachineOp::Copy,
                    env.target.class_of_part(&env, self.cx.machine[whole].class, part),
                )
            }
            (Opcode::InsertSubreg, &Payload::SubRegister(part)) => {
                inputs.push(Operand::Part(part));
                (MachineOp::InsertSubreg, None)
            }
            (Opcode::RegSequence, Payload::Tuple(class, parts)) => {
                let pairs = inputs.into_iter().zip(parts.iter());
                inputs = pairs.flat_map(|(input, &part)| [input, Operand::Part(part)]).collect();
                (MachineOp::RegSequence, Some(*class))
            }
            _ => return Ok(()),
        };
        let def = self.define(node.value(), class)?;
        self.push(MachineInst::new(op, [def], inputs, self.origin));
        Ok(())
    }

    fn emit_instruction(
        &mut self,
        node: &Node,
        id: InstructionId,
        inputs: Vec<Operand>,
    ) -> Result<(), Diagnostic> {
        let instruction = &self.cx.env.set[id];
        if inputs.len() < instruction.ins().len() {
            let (name, wanted, given) = (instruction.name, instruction.ins().len(), inputs.len());
            return Err(self
                .cx
                .error(format!("{name} has {wanted} inputs, but its rule gave it {given}")));
        }
        let mut results =
            node.results().filter(|result| result.ty.is_data() || result.ty == ValueType::UNTYPED);
        let mut defs: smallvec::SmallVec<[Operand; 2]> = Default::default();
        for output in instruction.outs() {
            defs.push(match (results.next(), output.class()) {
                (Some(value), class) => self.define(value, class)?,
                (None, Some(class)) => {
                    self.cx.machine.new_register(class, ValueType::UNTYPED, node.divergent).into()
                }
                (None, None) => {
                    return Err(self
                        .cx
                        .error(format!("an output of {} has no type", instruction.name)));
                }
            });
        }
        let mut inst = MachineInst::new(MachineOp::Instruction(id), defs, inputs, self.origin);
        if let Payload::Memory(access) = &node.payload {
            inst.memory = Some(access.clone());
        }
        self.push(inst);
        // Further results are what the instruction leaves in fixed registers.
        for (value, &register) in results.zip(&instruction.implicit_defs) {
            if self.cx.is_used(value) {
                let def = self.define(value, None)?;
                self.push(MachineInst::copy(def, Register::Named(register), self.origin));
            }
        }
        Ok(())
    }

    /// A register for `value`: the one that it is to be left in for other blocks, or a fresh one.
    fn define(&mut self, value: Value, class: Option<RegClassId>) -> Result<Operand, Diagnostic> {
        let cx = &mut *self.cx;
        let divergent = cx[value].divergent;
        let class = class.map_or_else(|| cx.class_for(value.ty, divergent), Ok)?;
        let copies = cx.users(value).filter(|user| user.opcode == Opcode::CopyToReg);
        let mut destinations = copies.filter_map(|copy| match cx[copy[1]].payload {
            Payload::Register(Register::Virtual(vreg)) => Some(vreg),
            _ => None,
        });
        let destination = destinations.find(|&vreg| cx.machine[vreg].class == class);
        drop(destinations);
        let vreg =
            destination.unwrap_or_else(|| cx.machine.new_register(class, value.ty, divergent));
        self.operands.insert(value, vreg.into());
        Ok(vreg.into())
    }

    fn operand(&self, value: Value) -> Result<Operand, Diagnostic> {
        let node = &self.cx[value];
        Ok(match node.payload {
            _ if !node.opcode.is_operand_leaf() => match self.operands.get(&value) {
                Some(operand) => operand.clone(),
                None => {
                    return Err(self
                        .cx
                        .error("a pattern uses a result that its instruction does not have"));
                }
            },
            Payload::Bits(bits) if value.ty.is_float() => Operand::Float(bits as u64, value.ty),
            Payload::Bits(bits) if value.ty == ValueType::I1 => Operand::Int(bits as i64),
            Payload::Bits(bits) => Operand::Int(sign_extend(bits, value.ty.bits()) as i64),
            Payload::CondCode(code) => Operand::Int(code as i64),
            Payload::Register(register) => register.into(),
            Payload::Block(block) => Operand::Block(block),
            Payload::Frame(object) => Operand::Frame(object),
            Payload::Symbol(ref symbol) => Operand::Symbol(symbol.clone()),
            _ => return Err(self.cx.error("a type cannot be an operand of an instruction")),
        })
    }

    fn push(&mut self, inst: MachineInst) {
        self.cx.machine[self.cx.block].insts.push(inst);
    }
}
