use serde::{Deserialize, Serialize};

use super::{Fields, Name, Origin, PatternType, PredicateId};
use crate::dag::{RegClassId, RegisterId};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Instruction {
    pub name: Name,
    /// Set on the instructions that every target has, such as `COPY`.
    pub pseudo: Option<Pseudo>,
    /// `AsmString` as written.
    pub asm: String,
    /// `AsmString` with its escapes and operand names resolved.
    pub syntax: Vec<AsmPiece>,
    /// The machine operands, outputs first. An `Operand` with `MIOperandInfo` gives several.
    pub operands: Vec<MachineOperand>,
    pub output_count: usize,
    pub implicit_defs: Vec<RegisterId>,
    pub implicit_uses: Vec<RegisterId>,
    pub flags: InstructionFlags,
    pub predicates: Vec<PredicateId>,
    /// The roles of the contract that it has.
    pub roles: Vec<Name>,
    pub fields: Fields,
    pub summary: Option<String>,
    pub origin: Origin,
}

impl Instruction {
    pub fn outs(&self) -> &[MachineOperand] {
        &self.operands[..self.output_count]
    }

    pub fn ins(&self) -> &[MachineOperand] {
        &self.operands[self.output_count..]
    }

    /// The position in [`Instruction::operands`] of `$name`, or of its first part.
    pub fn operand_index(&self, name: &str) -> Option<usize> {
        let named = |operand: &MachineOperand| {
            operand.name == name || operand.part_name.is_some_and(|part| part == name)
        };
        self.operands.iter().position(named)
    }

    /// Its name, or its mnemonic if TableGen only numbered it.
    pub fn label(&self) -> &str {
        let mnemonic = match self.syntax.first() {
            Some(AsmPiece::Text(text)) => text.split_whitespace().find(|word| word.len() > 2),
            _ => None,
        };
        let mnemonic = mnemonic.filter(|_| self.name.contains("anonymous_"));
        mnemonic.map_or(&self.name, |word| word.trim_end_matches(';'))
    }

    pub fn has(&self, flags: InstructionFlags) -> bool {
        self.flags.intersects(flags)
    }
}

/// The instructions that belong to no target. Their operands in a result tree are LLVM's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Pseudo {
    Phi,
    InlineAsm,
    /// `(COPY value)`
    Copy,
    /// `(COPY_TO_REGCLASS value, Class)`
    CopyToRegClass,
    ImplicitDef,
    /// `(REG_SEQUENCE Class, value, index, value, index, ...)`
    RegSequence,
    /// `(EXTRACT_SUBREG whole, index)`
    ExtractSubreg,
    /// `(INSERT_SUBREG whole, part, index)`
    InsertSubreg,
}

impl Pseudo {
    pub const NAMES: [(&str, Pseudo); 8] = [
        ("PHI", Pseudo::Phi),
        ("INLINEASM", Pseudo::InlineAsm),
        ("COPY", Pseudo::Copy),
        ("COPY_TO_REGCLASS", Pseudo::CopyToRegClass),
        ("IMPLICIT_DEF", Pseudo::ImplicitDef),
        ("REG_SEQUENCE", Pseudo::RegSequence),
        ("EXTRACT_SUBREG", Pseudo::ExtractSubreg),
        ("INSERT_SUBREG", Pseudo::InsertSubreg),
    ];

    pub fn from_name(name: &str) -> Option<Pseudo> {
        Self::NAMES.iter().find(|(known, _)| *known == name).map(|&(_, pseudo)| pseudo)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AsmPiece {
    Text(String),
    /// `$name` or `${name:modifier}`. The index is into [`Instruction::operands`]; for an operand
    /// of several parts it is that of the first.
    Operand {
        index: usize,
        modifier: Option<Name>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MachineOperand {
    /// Without the `$`. All parts of one operand share it.
    pub name: Name,
    /// The record in `outs` or `ins`: a register class, or an `Operand` such as `i32imm`.
    pub record: Name,
    /// `None` asks for the target's usual way to print an operand.
    pub print_method: Option<Name>,
    /// Which part of its operand this is, from 0, and how many there are.
    pub part: u8,
    pub parts: u8,
    /// The name that `MIOperandInfo` gives to this part.
    pub part_name: Option<Name>,
    pub kind: OperandKind,
    /// What an `OperandWithDefaultOps` supplies. Result trees already hold it.
    pub default: Option<DefaultOperand>,
    /// The operand that must get the same register. Set on both.
    pub tied_to: Option<usize>,
    /// Written before all inputs are read, so it shares a register with none.
    pub early_clobber: bool,
}

impl MachineOperand {
    pub fn class(&self) -> Option<RegClassId> {
        if let OperandKind::Register(class) = self.kind { Some(class) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OperandKind {
    /// A `RegisterClass` or a `RegisterOperand`. A target may let the latter take an immediate.
    Register(RegClassId),
    /// An `Operand`: a number, a symbol or a block. `None` if its type is `iAny` or the like.
    Immediate(Option<PatternType>),
    /// `unknown`, which takes anything.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DefaultOperand {
    Int(i64),
    Register(RegisterId),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct InstructionFlags: u32 {
        const TERMINATOR = 1;
        const BRANCH = 1 << 1;
        const RETURN = 1 << 2;
        const CALL = 1 << 3;
        /// Control never falls through it.
        const BARRIER = 1 << 4;
        const MAY_LOAD = 1 << 5;
        const MAY_STORE = 1 << 6;
        const SIDE_EFFECTS = 1 << 7;
        const COMMUTABLE = 1 << 8;
        const CONVERGENT = 1 << 9;
        const MOVE_IMMEDIATE = 1 << 10;
        const MOVE_REGISTER = 1 << 11;
        const COMPARE = 1 << 12;
        const REMATERIALIZABLE = 1 << 13;
        const CHEAP_AS_A_MOVE = 1 << 14;
        const NOT_DUPLICABLE = 1 << 15;
        const PSEUDO = 1 << 16;
        const CUSTOM_INSERTER = 1 << 17;
        const POST_ISEL_HOOK = 1 << 18;
        /// `variable_ops` ends its operand list.
        const VARIADIC = 1 << 19;
    }
}
