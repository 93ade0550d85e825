//! All that a back end of llvm-tblgen can read of an LLVM target's records, as plain data, so that a
//! review can name any change that the typed model does not cover.
//!
//! A back end finds records by LLVM's own classes, and reads the fields that those classes declare.
//! It reads a field of the target's classes only if a table or a mapping names it, or under one of a
//! few customary names. The ledger goes by that rule and not by a list of fields, so what a later
//! LLVM adds to its classes is in it. The target's other fields and records only serve to compute
//! these.

mod read;
mod tables;

use serde::{Deserialize, Serialize};

pub(super) use read::read;

use super::{Name, Origin};
use crate::source::{Span, index_type};

index_type! {
    pub struct EntryId;
}

index_type! {
    pub struct TermId;
}

/// A value. Equal ones have the same [`TermId`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Term {
    Number(i64),
    /// An encoding, `?`, or anything else that holds no record, as it is printed.
    Printed(String),
    Text(String),
    Record(EntryId),
    List(Vec<TermId>),
    /// A list whose order and repeats mean nothing.
    Set(Vec<TermId>),
    /// The operator and the arguments, each with its name.
    Dag(Vec<(TermId, Option<Name>)>),
}

/// Its name and span are positions in the ledger's lists, since there are a million fields.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Field {
    name: u32,
    pub value: TermId,
    span: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// Empty for an anonymous record. A processor goes by its `Name`.
    pub name: String,
    /// The class of LLVM's that says most about it.
    pub kind: Name,
    /// Those that are zero or empty are left out. `A.b` is the column `b` of the table `A`.
    pub fields: Vec<Field>,
    pub span: Span,
    /// `None` for an instruction, whose origin the set has.
    pub origin: Option<Origin>,
    /// Whether it counts only through its users, and only by its fields.
    pub is_passive: bool,
    /// Whether a pattern or a record that is not passive refers to it.
    pub is_used: bool,
    /// Whether the target defines it, and so chooses its name.
    pub is_own: bool,
    /// Whether the typed model fails to cover it or one of its uses.
    pub is_uncovered: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    pub entries: Vec<Entry>,
    /// The entry of each instruction of the set.
    pub instructions: Vec<EntryId>,
    pub processors: Vec<EntryId>,
    /// The searchable tables and the instruction mappings.
    pub tables: Vec<EntryId>,
    pub has_assembler: bool,
    pub has_global_isel: bool,
    pub terms: Vec<Term>,
    names: Vec<Name>,
    spans: Vec<Span>,
}

/// The field that lists the record's classes.
pub const CLASSES: &str = "its classes";
/// The conditions under which the assembler and the disassembler accept an instruction or an alias.
pub const ASSEMBLER_PREDICATES: &str = "assembler predicates";

impl Ledger {
    pub fn ids(&self) -> impl Iterator<Item = EntryId> + use<> {
        (0..self.entries.len()).map(EntryId::new)
    }

    pub fn name_of(&self, field: Field) -> Name {
        self.names[field.name as usize]
    }

    /// The expression that gave the field its value.
    pub fn span_of(&self, field: Field) -> Span {
        self.spans[field.span as usize]
    }

    pub fn field(&self, id: EntryId, name: &str) -> Option<Field> {
        self[id].fields.iter().copied().find(|&field| self.name_of(field) == name)
    }

    /// The terms directly within `term`.
    pub fn parts(&self, term: TermId) -> Vec<TermId> {
        match &self[term] {
            Term::List(items) | Term::Set(items) => items.clone(),
            Term::Dag(items) => items.iter().map(|&(item, _)| item).collect(),
            _ => Vec::new(),
        }
    }
}

impl std::ops::Index<EntryId> for Ledger {
    type Output = Entry;

    fn index(&self, id: EntryId) -> &Entry {
        &self.entries[id.index()]
    }
}

impl std::ops::Index<TermId> for Ledger {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.terms[id.index()]
    }
}

/// Whether the comparison of patterns and instructions covers all that this field does.
pub fn is_modelled(kind: &str, field: &str) -> bool {
    let fields = match kind {
        "Instruction" if super::compile::is_instruction_flag(field) => return true,
        "PatFrags" if field.starts_with("IsAtomicOrdering") => return true,
        "Instruction" => "Pattern AsmString Constraints CodeSize AddedComplexity",
        "Pattern" => "PatternToMatch ResultInstrs Predicates AddedComplexity",
        "PatFrags" => {
            "Operands Fragments PredicateCode ImmediateCode OperandTransform IsAPInt IsAPFloat \
             PredicateCodeUsesOperands IsNonExtLoad IsAnyExtLoad IsSignExtLoad IsZeroExtLoad \
             IsTruncStore HasOneUse HasNoUse MemoryVT ScalarMemoryVT AddressSpaces MinAlignment"
        }
        "SDNodeXForm" => "XFormFunction",
        "ComplexPattern" => "SelectFunc RootNodes Complexity NumOperands WantsRoot WantsParent",
        "SDNode" => "Opcode",
        "Predicate" => "CondString AssemblerCondDag",
        // It is computed from the types.
        "Intrinsic" => "TypeInfo",
        _ => return false,
    };
    fields.split(' ').any(|known| known == field)
}
