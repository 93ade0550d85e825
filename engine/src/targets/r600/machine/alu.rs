//! The operands of an ALU instruction: its result, its sources, and last its [`Control`].

use smallvec::SmallVec;

use super::{Clause, clause_of};
use crate::codegen::Environment;
use crate::codegen::machine::{MachineInst, MachineOp, Operand, Origin};
use crate::patterns::PatternSet;
use crate::patterns::contract::r600::Role;
use crate::targets::r600::registers::cached_word;

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Control: i64 {
        const NEG0 = 1;
        const NEG1 = 1 << 1;
        const NEG2 = 1 << 2;
        const ABS0 = 1 << 3;
        const ABS1 = 1 << 4;
        /// The result is not written.
        const MASKED = 1 << 5;
        /// The instruction ends its group.
        const LAST = 1 << 6;
    }
}

impl Control {
    pub fn of(inst: &MachineInst) -> Self {
        Self::from_bits_truncate(inst.operands.last().and_then(Operand::int).unwrap_or(0))
    }

    pub fn store(self, inst: &mut MachineInst) {
        if let Some(last) = inst.operands.last_mut() {
            *last = Operand::Int(self.bits());
        }
    }

    fn negates(index: usize) -> Self {
        Self::from_bits_truncate(Self::NEG0.bits() << index)
    }

    fn takes_magnitude(index: usize) -> Self {
        [Self::ABS0, Self::ABS1].get(index).copied().unwrap_or(Self::empty())
    }
}

/// A source with its modifiers. The magnitude is taken first.
#[derive(Clone)]
pub struct Source {
    pub operand: Operand,
    pub is_negated: bool,
    pub is_magnitude: bool,
}

impl Source {
    pub fn plain(operand: Operand) -> Self {
        Self { operand, is_negated: false, is_magnitude: false }
    }

    pub fn of(inst: &MachineInst, index: usize) -> Self {
        let control = Control::of(inst);
        Self {
            operand: inst.inputs()[index].clone(),
            is_negated: control.intersects(Control::negates(index)),
            is_magnitude: control.intersects(Control::takes_magnitude(index)),
        }
    }

    pub fn store(self, inst: &mut MachineInst, index: usize) {
        let mut control = Control::of(inst);
        control.set(Control::negates(index), self.is_negated);
        control.set(Control::takes_magnitude(index), self.is_magnitude);
        control.store(inst);
        inst.inputs_mut()[index] = self.operand;
    }

    pub fn is_plain(&self) -> bool {
        !self.is_negated && !self.is_magnitude
    }

    /// This source with `inner` in the place of its operand.
    pub fn around(&self, inner: &Source) -> Source {
        Source {
            operand: inner.operand.clone(),
            is_negated: self.is_negated != (inner.is_negated && !self.is_magnitude),
            is_magnitude: self.is_magnitude || inner.is_magnitude,
        }
    }
}

pub fn is_alu(set: &PatternSet, inst: &MachineInst) -> bool {
    inst.instruction().is_some() && clause_of(set, inst) == Clause::Alu
}

pub fn sources(inst: &MachineInst) -> &[Operand] {
    inst.inputs().split_last().map_or(&[], |(_, sources)| sources)
}

pub fn build(
    env: &Environment,
    role: Role,
    result: Option<Operand>,
    sources: impl IntoIterator<Item = Operand>,
    origin: Origin,
) -> MachineInst {
    let inputs = sources.into_iter().chain([Operand::Int(0)]);
    MachineInst::new(MachineOp::Instruction(env.role(role)), result, inputs, origin)
}

pub fn mov(env: &Environment, to: Operand, from: Source, origin: Origin) -> MachineInst {
    let mut inst = build(env, Role::MOVE, Some(to), [from.operand.clone()], origin);
    from.store(&mut inst, 0);
    inst
}

/// The bits of a number.
pub fn constant(operand: &Operand) -> Option<u32> {
    match *operand {
        Operand::Int(value) => Some(value as u32),
        Operand::Float(bits, _) => Some(bits as u32),
        _ => None,
    }
}

/// The spelling of a number that a source can name without a literal.
pub fn inline_constant(bits: u32) -> Option<&'static str> {
    match bits {
        0 => Some("0.0"),
        1 => Some("1"),
        0x3f00_0000 => Some("0.5"),
        0x3f80_0000 => Some("1.0"),
        _ => None,
    }
}

/// The different literals of a group, in the order in which they follow it.
pub fn literals(group: &[MachineInst]) -> SmallVec<[u32; 4]> {
    let numbers = group.iter().flat_map(sources).filter_map(constant);
    distinct(numbers.filter(|&bits| inline_constant(bits).is_none()))
}

/// A group reads the constant cache twice, each time the XY or the ZW of one line.
pub fn fits_constant_ports(group: &[MachineInst]) -> bool {
    distinct(group.iter().flat_map(sources).filter_map(cached_word).map(|word| word / 2)).len() <= 2
}

/// In 64-bit words: one for each instruction, and one for each two literals.
pub fn length(group: &[MachineInst]) -> usize {
    group.len() + literals(group).len().div_ceil(2)
}

/// The groups of an ALU clause.
pub fn groups(clause: &[MachineInst]) -> impl Iterator<Item = &[MachineInst]> {
    clause.split_inclusive(|inst| Control::of(inst).contains(Control::LAST))
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> SmallVec<[T; 4]> {
    let mut seen = SmallVec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}
