//! What the passes ask about registers and instructions. The answers come from the contract.

use std::ops::Range;

use crate::codegen::Environment;
use crate::codegen::machine::{MachineFunction, MachineInst, Operand};
use crate::dag::{InstructionId, RegClassId, Register, SubRegister};
pub use crate::patterns::contract::gcn::Bank;
use crate::patterns::contract::gcn::{Facts, Format, Kind, OpName, Query, Reg, Role};
use crate::patterns::fragment::Subject;
use crate::patterns::{Instruction, InstructionFlags, PredicateId};

/// VCC is the pair of SGPRs with this number, so the allocator can hand it out like the others.
pub const VCC: u16 = 106;

impl Bank {
    /// The prefix of the registers that hold it.
    pub fn file(self) -> char {
        match self {
            Bank::Vector => 'v',
            Bank::Accumulator => 'a',
            _ => 's',
        }
    }

    pub fn has_lanes(self) -> bool {
        matches!(self, Bank::Vector | Bank::Accumulator)
    }

    pub fn is_condition(self) -> bool {
        matches!(self, Bank::Mask | Bank::Scc)
    }
}

#[derive(Clone, Copy)]
pub struct Isa<'a> {
    pub env: Environment<'a>,
    pub generation: i64,
    pub lanes: u16,
    aligns_vgprs: bool,
}

impl<'a> Isa<'a> {
    pub fn new(env: Environment<'a>) -> Self {
        let (generation, lanes) =
            (env.query(Query::getGeneration), env.query(Query::getWavefrontSize) as u16);
        Self { env, generation, lanes, aligns_vgprs: env.has(Query::needsAlignedVGPRs) }
    }

    pub fn class_bank(&self, class: RegClassId) -> Bank {
        self.env.set.contract.gcn.bank(class)
    }

    pub fn class_dwords(&self, class: RegClassId) -> u16 {
        match self.class_bank(class) {
            Bank::Mask => self.lanes / 32,
            Bank::Scc => 0,
            _ => self.env.set[class].bits.div_ceil(32) as u16,
        }
    }

    /// The smallest class of `bank` that holds `dwords` registers.
    pub fn class(&self, bank: Bank, dwords: u16) -> Option<RegClassId> {
        let classes = (0..self.env.set.contract.gcn.class_count()).map(RegClassId::new);
        let fits = |&class: &RegClassId| {
            (bank.is_condition() || self.env.set[class].bits >= 32 * u32::from(dwords))
                && self.class_bank(class) == bank
        };
        classes.filter(fits).min_by_key(|&class| self.env.set[class].bits)
    }

    /// `None` for what is not a register.
    pub fn bank(&self, code: &MachineFunction, operand: &Operand) -> Option<Bank> {
        Some(match operand.register()? {
            Register::Virtual(vreg) => self.class_bank(code[vreg].class),
            Register::Numbered { file: 'v', .. } => Bank::Vector,
            Register::Numbered { file: 'a', .. } => Bank::Accumulator,
            named @ Register::Named(_) if named == self.env.register(Reg::SCC) => Bank::Scc,
            _ => Bank::Scalar,
        })
    }

    /// How many registers an operand covers; one for a constant.
    pub fn dwords(&self, code: &MachineFunction, operand: &Operand) -> u16 {
        match *operand {
            Operand::Register(_, Some(part)) => part.size.div_ceil(32),
            Operand::Register(Register::Virtual(vreg), _) => self.class_dwords(code[vreg].class),
            Operand::Register(Register::Numbered { count, .. }, _) => count,
            _ if *operand == self.exec() => self.lanes / 32,
            _ => 1,
        }
    }

    /// What the number of a tuple's first register must be a multiple of.
    pub fn alignment(&self, bank: Bank, dwords: u16) -> u16 {
        match dwords {
            0 | 1 => 1,
            _ if bank.has_lanes() => 1 + u16::from(self.aligns_vgprs),
            2 => 2,
            _ => 4,
        }
    }

    pub fn named(&self, register: Reg) -> Operand {
        self.env.register(register).into()
    }

    pub fn exec(&self) -> Operand {
        self.named(Reg::EXEC)
    }

    pub fn vcc(&self) -> Operand {
        numbered('s', VCC, self.lanes / 32)
    }

    pub fn is_vcc(&self, operand: &Operand) -> bool {
        *operand == self.vcc()
    }

    pub fn info(&self, inst: &MachineInst) -> Option<&'a Instruction> {
        inst.instruction().map(|id| &self.env.set[id])
    }

    /// For a copy and the like, they say nothing.
    pub fn facts(&self, inst: &MachineInst) -> &'a Facts {
        inst.instruction().map_or(Facts::NONE, |id| self.facts_of(id))
    }

    pub fn facts_of(&self, id: InstructionId) -> &'a Facts {
        self.env.set.contract.gcn.instruction(id)
    }

    /// A set may leave a role unfilled, so this serves to recognize a pseudo, an instruction that a
    /// pass has made, or a chance to do better. What must never be overlooked is a [`Kind`].
    pub fn role(&self, inst: &MachineInst) -> Option<Role> {
        self.facts(inst).role
    }

    pub fn format(&self, inst: &MachineInst) -> Option<Format> {
        self.facts(inst).format
    }

    pub fn kind(&self, inst: &MachineInst) -> Option<Kind> {
        self.facts(inst).kind
    }

    pub fn has(&self, inst: &MachineInst, flags: InstructionFlags) -> bool {
        inst.has(self.env.set, flags)
    }

    pub fn is_salu(&self, inst: &MachineInst) -> bool {
        self.format(inst).is_some_and(Format::is_salu)
    }

    pub fn is_valu(&self, inst: &MachineInst) -> bool {
        self.format(inst).is_some_and(Format::is_valu)
    }

    pub fn is_vector_memory(&self, inst: &MachineInst) -> bool {
        self.format(inst).is_some_and(Format::is_vector_memory)
    }

    /// Whether its format has a 32-bit encoding, and this level has kept it for this instruction.
    pub fn has_short_encoding(&self, inst: &MachineInst) -> bool {
        let facts = self.facts(inst);
        facts.format.is_some_and(Format::has_short_encoding)
            && facts.long_only_since.is_none_or(|since| self.generation < since)
    }

    /// Whether this level has the instruction.
    pub fn offers(&self, id: InstructionId) -> bool {
        let (set, subtarget) = (self.env.set, self.env.subtarget);
        let holds = |&predicate: &PredicateId| {
            set[predicate].condition.test(subtarget, &Subject::default()) == Ok(true)
        };
        set[id].predicates.iter().all(holds)
    }

    pub fn index(&self, inst: &MachineInst, name: OpName) -> Option<usize> {
        self.facts(inst).position(name)
    }

    pub fn operand<'i>(&self, inst: &'i MachineInst, name: OpName) -> Option<&'i Operand> {
        inst.operands.get(self.index(inst, name)?)
    }

    /// An immediate that does nothing when it is 0, so that an instruction without it has 0. Loading
    /// has made sure that none has it under another name.
    pub fn int(&self, inst: &MachineInst, name: OpName) -> i64 {
        self.operand(inst, name).and_then(Operand::int).unwrap_or(0)
    }

    pub fn set(&self, inst: &mut MachineInst, name: OpName, operand: Operand) {
        if let Some(index) = self.index(inst, name) {
            inst.operands[index] = operand;
        }
    }

    /// The inputs that are neither modifiers nor optional.
    pub fn sources(&self, inst: &MachineInst) -> Vec<Operand> {
        let inputs = self.facts(inst).operands.iter().zip(&inst.operands).skip(inst.def_count);
        inputs.filter(|(known, _)| !known.is_optional).map(|(_, input)| input.clone()).collect()
    }

    /// Whether any modifier, clamp or output modifier is set.
    pub fn has_modifiers(&self, inst: &MachineInst) -> bool {
        let mut operands = self.facts(inst).operands.iter().zip(&inst.operands);
        operands.any(|(known, operand)| known.is_optional && operand.int() != Some(0))
    }
}

pub fn numbered(file: char, first: u16, count: u16) -> Operand {
    Register::Numbered { file, first, count }.into()
}

/// The file and the numbers of an allocated operand.
pub fn span(operand: &Operand) -> Option<(char, Range<u16>)> {
    match operand.register()? {
        Register::Numbered { file, first, count } => Some((file, first..first + count)),
        _ => None,
    }
}

/// Each single register of some allocated operands.
pub fn units(operands: &[Operand]) -> impl Iterator<Item = (char, u16)> {
    operands
        .iter()
        .filter_map(span)
        .flat_map(|(file, numbers)| numbers.map(move |number| (file, number)))
}

pub fn overlap(these: &[Operand], those: &[Operand]) -> bool {
    these.iter().filter_map(span).any(|(file, numbers)| {
        let mut others = those.iter().filter_map(span);
        others.any(|(other, range)| {
            other == file && range.start < numbers.end && numbers.start < range.end
        })
    })
}

pub fn part(first: u16, dwords: u16) -> SubRegister {
    SubRegister { offset: 32 * first, size: 32 * dwords }
}

/// `dwords` registers of an operand from its `first`, or those bits of a constant.
pub fn slice(operand: &Operand, first: u16, dwords: u16) -> Operand {
    match *operand {
        Operand::Register(Register::Numbered { file, first: start, .. }, _) => {
            numbered(file, start + first, dwords)
        }
        Operand::Register(register, old) => Operand::Register(
            register,
            Some(part(old.map_or(0, |old| old.offset / 32) + first, dwords)),
        ),
        Operand::Int(_) | Operand::Float(..) if dwords == 1 => {
            let bits = super::constants::bits_of(operand).unwrap_or(0);
            Operand::Int((bits.unbounded_shr(32 * u32::from(first)) as i32).into())
        }
        _ => operand.clone(),
    }
}
