//! An allocated instruction, with the questions that the rows of the tables ask about it.

use std::ops::Range;

use smallvec::SmallVec;

use super::AluCounters;
use crate::codegen::machine::{MachineInst, MachineOp, Operand};
use crate::dag::Register;
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::{Bank, Facts, Format, Kind, OpName, Reg, Role};
use crate::targets::gcn::machine::dpp;
use crate::targets::gcn::machine::isa::{Isa, VCC, span};
use crate::targets::gcn::machine::sdwa::Selections;

// All registers in one row of numbers.
pub const SGPRS: Range<u16> = 0..VCC + 2;
pub const VCC_PAIR: Range<u16> = VCC..VCC + 2;
pub const M0: Range<u16> = 124..125;
pub const EXEC: Range<u16> = 126..128;
pub const SCRATCH_BASE: Range<u16> = 230..232;
pub const VGPRS: Range<u16> = 1024..2048;
pub const AGPRS: Range<u16> = 2048..3072;

/// In the modifiers of the first source: the result goes to the high half of its register.
const DST_OP_SEL: i64 = 8;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Registers(SmallVec<[Range<u16>; 4]>);

impl Registers {
    /// Leaves out the named registers that have no hazards, such as SCC.
    fn of<'o>(isa: &Isa, operands: impl IntoIterator<Item = &'o Operand>) -> Self {
        let contract = &isa.env.set.contract;
        let numbers = |operand: &Operand| {
            if let Some(Register::Named(id)) = operand.register() {
                let mut known =
                    [(Reg::EXEC, EXEC), (Reg::M0, M0), (Reg::SRC_FLAT_SCRATCH_BASE, SCRATCH_BASE)]
                        .into_iter();
                return Some(known.find(|&(name, _)| contract.register(name) == Some(id))?.1);
            }
            let (start, numbers) = match span(operand)? {
                ('v', numbers) => (VGPRS.start, numbers),
                ('a', numbers) => (AGPRS.start, numbers),
                (_, numbers) => (SGPRS.start, numbers),
            };
            Some(start + numbers.start..start + numbers.end)
        };
        Self(operands.into_iter().filter_map(numbers).collect())
    }

    pub fn ranges(&self) -> &[Range<u16>] {
        &self.0
    }

    pub fn within(&self, file: Range<u16>) -> Self {
        Self(self.0.iter().filter(|range| file.contains(&range.start)).cloned().collect())
    }

    pub fn has_any_of(&self, wanted: Range<u16>) -> bool {
        self.0.iter().any(|range| range.start < wanted.end && wanted.start < range.end)
    }

    pub fn meets(&self, other: &Registers) -> bool {
        self.0.iter().any(|range| other.has_any_of(range.clone()))
    }

    pub fn covers(&self, other: &Registers) -> bool {
        other.0.iter().cloned().flatten().all(|number| self.has_any_of(number..number + 1))
    }
}

#[derive(Clone)]
pub struct Step<'a> {
    pub inst: MachineInst,
    pub facts: &'a Facts,
    pub reads: Registers,
    pub writes: Registers,
    /// What it reads as a lane mask.
    pub masks: Registers,
    /// What it reads as `src2`, and as any other source.
    pub addend: Registers,
    pub factors: Registers,
    /// Its result goes to a part of a register.
    pub writes_part: bool,
    /// It takes its first source from another lane.
    pub has_dpp: bool,
    flags: InstructionFlags,
}

impl<'a> Step<'a> {
    pub fn new(isa: &Isa<'a>, inst: MachineInst) -> Self {
        let (facts, info) = (isa.facts(&inst), isa.info(&inst));
        let inputs = |wanted: &dyn Fn(usize) -> bool| {
            let chosen = (inst.def_count..inst.operands.len()).filter(|&index| wanted(index));
            Registers::of(isa, chosen.map(|index| &inst.operands[index]))
        };
        let is_mask = |index: usize| {
            let class = info.and_then(|info| info.operands.get(index)?.class());
            class.is_some_and(|class| isa.class_bank(class) == Bank::Mask)
        };
        let implicit = info.iter().flat_map(|info| &info.implicit_defs);
        let implicit: Vec<Operand> = implicit.map(|&id| Register::Named(id).into()).collect();
        let addend = facts.position(OpName::src2);
        Self {
            facts,
            reads: inputs(&|_| true),
            writes: Registers::of(isa, inst.defs().iter().chain(&implicit)),
            masks: inputs(&is_mask),
            addend: inputs(&|index| Some(index) == addend),
            factors: inputs(&|index| Some(index) != addend),
            writes_part: writes_part(isa, &inst),
            has_dpp: dpp::control(isa, &inst).is_some(),
            flags: info.map(|info| info.flags).unwrap_or_default(),
            inst,
        }
    }

    pub fn is(&self, format: Format) -> bool {
        self.facts.format == Some(format)
    }

    pub fn is_kind(&self, kind: Kind) -> bool {
        self.facts.kind == Some(kind)
    }

    pub fn has_role(&self, role: Role) -> bool {
        self.facts.role == Some(role)
    }

    pub fn has(&self, flags: InstructionFlags) -> bool {
        self.flags.intersects(flags)
    }

    fn is_inline_asm(&self) -> bool {
        matches!(self.inst.op, MachineOp::InlineAsm(_))
    }

    /// Whether it may be one, as inline assembly may.
    pub fn is_valu(&self) -> bool {
        self.facts.format.is_some_and(Format::is_valu) || self.is_inline_asm()
    }

    /// Whether it is sure to take a turn of the vector unit.
    pub fn is_vector_instruction(&self) -> bool {
        self.facts.format.is_some_and(Format::is_valu) || self.has_role(Role::V_NOP)
    }

    /// Without branches, waits and the other instructions of the format SOPP.
    pub fn is_salu(&self) -> bool {
        self.facts.format.is_some_and(Format::is_salu) || self.has_role(Role::SI_PC_ADD_REL_OFFSET)
    }

    pub fn is_vmem(&self) -> bool {
        self.facts.format.is_some_and(Format::is_vector_memory) || self.is(Format::Cache)
    }

    /// Whether it goes to memory or the LDS for each lane.
    pub fn is_access(&self) -> bool {
        self.is_vmem() || self.is(Format::DS)
    }

    pub fn operand(&self, name: OpName) -> Option<&Operand> {
        self.inst.operands.get(self.facts.position(name)?)
    }

    /// The last input that the record has, which is a wait's count or the field of `s_getreg`.
    pub fn immediate(&self) -> Option<i64> {
        self.inst.operands.get(self.facts.operands.len().checked_sub(1)?)?.int()
    }

    pub fn wait_states(&self) -> u8 {
        match self.immediate() {
            Some(more) if self.has_role(Role::S_NOP) => 1 + (more & 7) as u8,
            // Inline assembly may be empty.
            _ => u8::from(!self.is_inline_asm()),
        }
    }

    pub fn waits_for(&self, counters: AluCounters) -> bool {
        self.has_role(Role::S_WAITCNT_DEPCTR)
            && self.immediate().is_some_and(|fields| fields as u16 & counters.bits() == 0)
    }

    /// The counter that its write of an SGPR is under way in.
    pub fn sgpr_write_counter(&self) -> AluCounters {
        match self.is_valu() {
            false => AluCounters::SCALAR_WRITES,
            true if self.writes.has_any_of(VCC_PAIR) => AluCounters::VCC_WRITES,
            true => AluCounters::SGPR_WRITES,
        }
    }

    /// Whether `later` reads one of its results that is in `file`.
    pub fn feeds(&self, later: &Step, file: Range<u16>) -> bool {
        self.writes.within(file).meets(&later.reads)
    }

    /// Whether `later` reads or overwrites one of its results.
    pub fn is_touched_by(&self, later: &Step) -> bool {
        self.writes.meets(&later.reads) || self.writes.meets(&later.writes)
    }
}

fn writes_part(isa: &Isa, inst: &MachineInst) -> bool {
    let Some(info) = isa.info(inst) else { return true };
    let facts = isa.facts(inst);
    let selects_part = Selections::of(isa, inst).is_some_and(|it| it.name(0) != "DWORD");
    // A packed instruction has this bit too, and LLVM treats it alike.
    let modifiers = facts.operands.iter().position(|known| known.modifiers.is_some());
    let selects_half =
        modifiers.and_then(|at| inst.operands[at].int()).is_some_and(|bits| bits & DST_OP_SEL != 0);
    // An input that is tied to the result and is no source holds the bits that stay.
    let mut inputs = info.operands.iter().zip(&facts.operands).skip(inst.def_count);
    let keeps_rest = inputs.any(|(input, known)| input.tied_to.is_some() && known.name.is_none());
    let keeps_lanes = facts.format == Some(Format::VOPLanes) || facts.kind == Some(Kind::WriteLane);
    selects_part
        || selects_half
        || facts.kind == Some(Kind::WritesPart)
        || (keeps_rest && !keeps_lanes)
}
