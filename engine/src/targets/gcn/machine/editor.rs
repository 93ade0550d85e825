//! Rewriting a block by writing it anew.

use super::isa::{Bank, Isa, part, slice};
use crate::codegen::machine::{MachineFunction, MachineInst, MachineOp, Operand, Origin};
use crate::codegen::{FunctionContext, Lack};
use crate::dag::{InstructionId, MachineBlockId, ValueType};
use crate::patterns::DefaultOperand;
use crate::patterns::contract::Term;
use crate::patterns::contract::gcn::{Modifiers, Role};

/// The packed-source modifiers that change nothing: the high lane comes from the high half.
const PLAIN_PACKED: i64 = 8;

pub struct Editor<'c, 'a> {
    pub isa: Isa<'a>,
    pub code: &'c mut MachineFunction,
    pub block: MachineBlockId,
    /// The block's new instructions so far.
    pub out: Vec<MachineInst>,
    /// Given to every new instruction.
    pub origin: Origin,
}

/// Hands each instruction to `edit`, which writes what takes its place.
pub fn rewrite(fx: &mut FunctionContext, mut edit: impl FnMut(&mut Editor, MachineInst)) {
    for block in fx.machine.layout.clone() {
        edit_block(fx, block, |editor, insts| {
            for inst in insts {
                editor.origin = inst.origin;
                edit(editor, inst);
            }
        });
    }
}

pub fn edit_block<T>(
    fx: &mut FunctionContext,
    block: MachineBlockId,
    edit: impl FnOnce(&mut Editor, Vec<MachineInst>) -> T,
) -> T {
    let insts = std::mem::take(&mut fx.machine[block].insts);
    let out = Vec::with_capacity(insts.len());
    let mut editor = Editor {
        isa: Isa::new(fx.env),
        code: &mut fx.machine,
        block,
        out,
        origin: Origin::default(),
    };
    let result = edit(&mut editor, insts);
    fx.machine[block].insts = editor.out;
    result
}

/// Adds instructions at `position`, which they take their origin from.
pub fn insert<T>(
    fx: &mut FunctionContext,
    block: MachineBlockId,
    position: usize,
    write: impl FnOnce(&mut Editor) -> T,
) -> T {
    edit_block(fx, block, |editor, mut insts| {
        let rest = insts.split_off(position);
        editor.origin = rest.first().map(|inst| inst.origin).unwrap_or_default();
        editor.out = insts;
        let result = write(editor);
        editor.out.extend(rest);
        result
    })
}

/// Adds instructions before a block's branches.
pub fn append<T>(
    fx: &mut FunctionContext,
    block: MachineBlockId,
    write: impl FnOnce(&mut Editor) -> T,
) -> T {
    insert(fx, block, fx.machine[block].first_terminator(fx.env.set), write)
}

pub fn phi_count(code: &MachineFunction, block: MachineBlockId) -> usize {
    code[block].insts.iter().take_while(|inst| inst.op == MachineOp::Phi).count()
}

impl Editor<'_, '_> {
    pub fn push(&mut self, inst: MachineInst) {
        self.out.push(inst);
    }

    pub fn bank(&self, operand: &Operand) -> Option<Bank> {
        self.isa.bank(self.code, operand)
    }

    pub fn dwords(&self, operand: &Operand) -> u16 {
        self.isa.dwords(self.code, operand)
    }

    pub fn fresh(&mut self, bank: Bank, dwords: u16) -> Operand {
        let class = self.isa.class(bank, dwords).unwrap_or_else(|| {
            Lack::raise(
                format!("class of {dwords} registers in the bank {}", bank.name()),
                self.origin.ir,
            )
        });
        let ty = match dwords {
            _ if bank.is_condition() => ValueType::I1,
            1 | 2 => ValueType::int(32 * u32::from(dwords)),
            _ => ValueType::I32.vector(dwords.into()),
        };
        self.code.new_register(class, ty, false).into()
    }

    /// Writes an instruction with fresh results, and returns the first.
    pub fn emit(&mut self, role: Role, sources: &[Operand]) -> Operand {
        self.emit_to(role, &[], sources).operands.first().cloned().unwrap_or(Operand::Int(0))
    }

    /// Writes an instruction. Missing results are fresh, and modifiers are left neutral.
    pub fn emit_to(
        &mut self,
        role: Role,
        defs: &[Operand],
        sources: &[Operand],
    ) -> &mut MachineInst {
        let id = self.isa.env.set.contract.role(role);
        self.emit_instruction(
            id.unwrap_or_else(|| Lack::of_role(role, self.origin.ir)),
            defs,
            sources,
        )
    }

    pub fn emit_instruction(
        &mut self,
        id: InstructionId,
        defs: &[Operand],
        sources: &[Operand],
    ) -> &mut MachineInst {
        let (isa, mut sources) = (self.isa, sources.iter().cloned());
        let info = &isa.env.set[id];
        let mut defs = defs.to_vec();
        defs.truncate(info.output_count);
        for class in info.outs()[defs.len()..].iter().filter_map(|output| output.class()) {
            defs.push(self.fresh(isa.class_bank(class), isa.class_dwords(class)));
        }
        let known = &isa.facts_of(id).operands[info.output_count..];
        let inputs = info.ins().iter().zip(known).map(|(input, known)| match input.default {
            Some(DefaultOperand::Int(value)) => Operand::Int(value),
            _ if known.modifiers == Some(Modifiers::Packed) => Operand::Int(PLAIN_PACKED),
            _ if known.is_optional => Operand::Int(0),
            _ => sources.next().unwrap_or_else(|| {
                let what = format!("form of `{}` without the operand `${}`", info.name, input.name);
                Lack::raise(what, self.origin.ir)
            }),
        });
        self.out.push_mut(MachineInst::new(MachineOp::Instruction(id), defs, inputs, self.origin))
    }

    pub fn copy(&mut self, to: &Operand, from: &Operand) {
        self.push(MachineInst::copy(to.clone(), from.clone(), self.origin));
    }

    /// `from`, which may be a constant, in fresh registers of `bank`.
    pub fn copied(&mut self, bank: Bank, dwords: u16, from: &Operand) -> Operand {
        let to = self.fresh(bank, dwords);
        self.copy(&to, from);
        to
    }

    /// Makes `tuple` of single registers.
    pub fn join(&mut self, tuple: &Operand, pieces: impl IntoIterator<Item = Operand>) {
        let inputs =
            (0..).zip(pieces).flat_map(|(index, piece)| [piece, Operand::Part(part(index, 1))]);
        self.push(MachineInst::new(MachineOp::RegSequence, [tuple.clone()], inputs, self.origin));
    }

    /// A value that is the same in all lanes of its VGPRs, in SGPRs.
    pub fn first_lane(&mut self, vector: &Operand) -> Operand {
        let dwords = self.dwords(vector);
        let vector = match self.bank(vector) {
            Some(Bank::Accumulator) => self.copied(Bank::Vector, dwords, vector),
            _ => vector.clone(),
        };
        if dwords == 1 {
            return self.emit(Role::V_READFIRSTLANE_B32, &[vector]);
        }
        let read = |index| self.emit(Role::V_READFIRSTLANE_B32, &[slice(&vector, index, 1)]);
        let pieces: Vec<Operand> = (0..dwords).map(read).collect();
        let tuple = self.fresh(Bank::Scalar, dwords);
        self.join(&tuple, pieces);
        tuple
    }
}
