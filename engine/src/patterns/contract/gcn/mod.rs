//! What the GCN back end knows of a set: its words, and the tables that are read from its fields.
//! gcn/formats.td and gcn/operands.td explain each field.

mod read;
mod words;

use serde::{Deserialize, Serialize};
pub use words::*;

use super::terms;
use crate::dag::{InstructionId, RegClassId};
use crate::patterns::subtarget::Subtarget;
use crate::patterns::{Name, Table};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tables {
    instructions: Table<Facts>,
    /// How many instructions of LLVM's stand before those.
    skipped: usize,
    banks: Vec<Bank>,
}

impl Tables {
    pub fn instruction(&self, id: InstructionId) -> &Facts {
        id.index().checked_sub(self.skipped).map_or(Facts::NONE, |index| &self.instructions[index])
    }

    /// The twins keep their ids, as only machine passes read them, and those do not run on such a set.
    pub(super) fn skip(&mut self, instructions: usize) {
        self.skipped = instructions;
    }

    /// The classes that have a bank. LLVM's own follow them.
    pub fn class_count(&self) -> usize {
        self.banks.len()
    }

    pub fn bank(&self, class: RegClassId) -> Bank {
        self.banks[class.index()]
    }
}

/// What the fields say of one instruction.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Facts {
    pub role: Option<Role>,
    /// `None` for a copy and the like.
    pub format: Option<Format>,
    pub kind: Option<Kind>,
    pub operands: Vec<OperandFacts>,

    /// The mnemonics that later levels have for it, the latest first.
    pub later_names: Vec<(Level, Name)>,
    pub has_wave_suffix: bool,
    /// The generation that dropped the 32-bit encoding.
    pub long_only_since: Option<i64>,
    pub has_16_bit_operand: bool,
    pub is_transcendental: bool,
    pub passes: i64,
    pub image_operation: Option<Name>,

    pub valu_twins: Vec<InstructionId>,
    pub twin_swaps_sources: bool,
    pub half_twin: Option<InstructionId>,
    /// Gives the same result with the first two sources exchanged. It may be the instruction itself.
    pub commuted: Option<InstructionId>,
    pub accumulating: Option<InstructionId>,
    pub offset_form: Option<InstructionId>,
    pub merges_into: Option<InstructionId>,
    pub merges_into_stride_64: Option<InstructionId>,
}

impl Default for Facts {
    fn default() -> Self {
        Self::NONE.clone()
    }
}

impl Facts {
    /// Of a copy and the like.
    pub const NONE: &Facts = &Facts {
        role: None,
        format: None,
        kind: None,
        operands: Vec::new(),
        later_names: Vec::new(),
        has_wave_suffix: false,
        long_only_since: None,
        has_16_bit_operand: false,
        is_transcendental: false,
        passes: 0,
        image_operation: None,
        valu_twins: Vec::new(),
        twin_swaps_sources: false,
        half_twin: None,
        commuted: None,
        accumulating: None,
        offset_form: None,
        merges_into: None,
        merges_into_stride_64: None,
    };

    /// The mnemonic on a subtarget with waves of `lanes` lanes, where the first was `original`.
    pub fn mnemonic(&self, original: &str, subtarget: &Subtarget, lanes: u32) -> String {
        let has = |query| subtarget.answer(query).is_some_and(|answer| answer != 0);
        let generation = subtarget.answer(Query::getGeneration).unwrap_or(0);
        let has_reached = |level| match level {
            Level::Gfx1250 => generation >= 12 && has(Query::hasGFX1250Insts),
            Level::Gfx12 => generation >= 12,
            Level::Gfx11 => generation >= 11,
            Level::Gfx10 => generation >= 10,
            Level::Gfx940 => generation == 9 && has(Query::hasGFX940Insts),
            Level::Gfx9 => generation >= 9,
        };
        let latest = self.later_names.iter().find(|&&(level, _)| has_reached(level));
        let name = latest.map_or(original, |(_, name)| name.as_str());
        if self.has_wave_suffix { format!("{name}{lanes}") } else { name.to_owned() }
    }

    pub fn position(&self, name: OpName) -> Option<usize> {
        self.operands.iter().position(|operand| operand.name == Some(name))
    }

    /// The modifiers of a source stand just before it.
    pub fn modifiers_of(&self, source: usize) -> Option<(usize, Modifiers)> {
        let before = source.checked_sub(1)?;
        Some((before, self.operands.get(before)?.modifiers?))
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct OperandFacts {
    pub name: Option<OpName>,
    /// `None` if it takes only a register of its class, or is no register at all.
    pub source: Option<Source>,
    /// Set if it holds the modifiers of the next operand.
    pub modifiers: Option<Modifiers>,
    pub printer: Option<Printer>,
    /// It has a default or holds modifiers, so passes that make the instruction leave it neutral.
    pub is_optional: bool,
}

/// An operand that may be a constant.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Source {
    pub accepts: Accepts,
    pub constant: ConstantType,
}
