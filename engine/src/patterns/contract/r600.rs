//! What the R600 back end knows of a set.

use serde::{Deserialize, Serialize};

use super::entry::{Entry, Reader};
use super::terms::{roles, terms};
use super::{Result, Term};
use crate::dag::{InstructionId, RegClassId, RegisterId};
use crate::patterns::{InstructionFlags, PatternSet};

roles! {
    MOVE(1, 1),
    // What becomes a source of its users.
    LITERAL(1, 1), CONSTANT(1, 1), NEGATE(1, 1), MAGNITUDE(1, 1),
    // Private memory, which is made of registers.
    LOAD_PRIVATE(1, 1), STORE_PRIVATE(0, 2), INSERT_PRIVATE(0, 3), SET_INDEX(1, 1),
    INSERT_BITS(1, 3),
    // Branches as selected, and the instructions on the stack of masks that replace them.
    BRANCH(0, 1), BRANCH_IF(0, 2), END(0, 0), KEEP_IF_SET(0, 2), KEEP_IF_CLEAR(0, 2), PUSH(0, 1),
    IF(0, 1), END_IF(0, 1), LOOP(0, 1), BREAK(0, 1), END_LOOP(0, 1),
    // Running clauses.
    ALU_CLAUSE(0, 3), PUSH_ALU_CLAUSE(0, 3), FETCH_CLAUSE(0, 2), PAD(0, 0),
}

terms! {
    /// Besides these, the general registers are `T0_X` to `T123_XYZW`.
    pub enum Reg: RegisterTerm { PV_X, PV_Y, PV_Z, PV_W, PS, OQAP, AR_X, INDEXED }
}

terms! {
    pub enum Query: QueryTerm { hasCaymanISA }
}

terms! {
    /// The numbers that `form-clauses` fills into the control-flow program.
    pub enum OpName { address, count, cache, eop }
}

terms! {
    /// Which part of the machine runs an instruction.
    pub enum Clause {
        Alu as "ALU",
        Fetch,
        /// It stands in the control-flow program itself.
        None as "",
    }
}

terms! {
    /// Where in a group an ALU instruction may run. formats.td explains each.
    pub enum Slots { Any as "any", Vector as "vector", Transcendental as "trans", Alone as "alone" }
}

/// T124 to T127 lose their contents between clauses.
pub const REGISTER_COUNT: usize = 124;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Facts {
    pub clause: Clause,
    pub slots: Slots,
    pub fills_group_on_cayman: bool,
    pub takes_modifiers: bool,
    /// By [`OpName`].
    operands: [Option<u8>; OpName::ALL.len()],
}

impl Default for Facts {
    fn default() -> Self {
        Self {
            clause: Clause::None,
            slots: Slots::Alone,
            fills_group_on_cayman: false,
            takes_modifiers: false,
            operands: Default::default(),
        }
    }
}

impl Facts {
    pub fn operand(&self, name: OpName) -> Option<usize> {
        self.operands[name.index()].map(usize::from)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tables {
    instructions: Vec<Facts>,
    /// How many instructions of LLVM's stand before those.
    skipped: usize,
    /// By class: whether it holds only channel X.
    only_x: Vec<bool>,
    /// For each general register: its four channels, its XY and its XYZW.
    general: Vec<[RegisterId; 6]>,
    /// The first of those that the set does not define.
    missing_register: Option<String>,
}

impl Tables {
    pub fn instruction(&self, id: InstructionId) -> &Facts {
        &self.instructions[id.index() - self.skipped]
    }

    pub(super) fn skip(&mut self, instructions: usize) {
        self.skipped = instructions;
    }

    pub fn holds_only_x(&self, class: RegClassId) -> bool {
        self.only_x[class.index()]
    }

    /// The error is the name of one that is missing.
    pub fn general_registers(&self) -> std::result::Result<&[[RegisterId; 6]], &str> {
        self.missing_register.as_deref().map_or(Ok(&self.general), Err)
    }

    pub(super) fn read_again(&mut self, reader: &mut Reader, id: InstructionId) -> Result<()> {
        self.instructions[id.index()] = reader.instruction(id, read_instruction)?;
        Ok(())
    }

    pub(super) fn read(reader: &mut Reader) -> Result<Self> {
        let general = (0..REGISTER_COUNT).map(|number| general_register(reader.set, number));
        let general: std::result::Result<Vec<_>, String> = general.collect();
        Ok(Self {
            instructions: reader.instructions(read_instruction)?,
            skipped: 0,
            only_x: reader.classes(|class| class.bit("OnlyX"))?,
            missing_register: general.as_ref().err().cloned(),
            general: general.unwrap_or_default(),
        })
    }
}

fn general_register(
    set: &PatternSet,
    number: usize,
) -> std::result::Result<[RegisterId; 6], String> {
    let [x, y, z, w, xy, xyzw] = ["X", "Y", "Z", "W", "XY", "XYZW"].map(|part| {
        let name = format!("T{number}_{part}");
        set.register(&name).ok_or(name)
    });
    Ok([x?, y?, z?, w?, xy?, xyzw?])
}

fn read_instruction(entry: &mut Entry, id: InstructionId) -> Result<Facts> {
    let (instruction, clause) = (entry.described(id), entry.choice("Clause")?);
    if clause == Clause::None && !instruction.has(InstructionFlags::PSEUDO) {
        // No pattern can give these numbers, so one that no pass finds would stay 0.
        let is_left_to_passes = !instruction.roles.is_empty();
        for input in instruction.ins().iter().filter(|it| is_left_to_passes || it.default.is_some())
        {
            entry.check(OpName::from_name(&input.name).is_some(), || {
                let known = OpName::NAMES.join(", $");
                format!(
                    "has an operand `${}` that no pass fills in; they know ${known}",
                    input.name
                )
            })?;
        }
    }
    let position = |index| instruction.operand_index(OpName::NAMES[index]).map(|at| at as u8);
    Ok(Facts {
        clause,
        slots: entry.choice("Slots")?,
        fills_group_on_cayman: entry.bit("FillsGroupOnCayman")?,
        takes_modifiers: entry.bit("TakesModifiers")?,
        operands: std::array::from_fn(position),
    })
}
