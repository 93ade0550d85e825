//! The contract between a pattern set and its back end: all that Rust may know of a set.
//!
//! Rust never reads the name of an instruction. It asks for the one that has a *role*, and learns
//! the rest from *fields* of the records. The only names that it knows are those of a few registers,
//! operands, printers and subtarget queries. Each family's file lists its part of the contract as
//! enums, and [`bind`] resolves them once, so that the tables are cached with the set.
//!
//! What a set says wrongly, such as an unknown format or a twin that does not exist, is an error at
//! the record. What it lacks altogether, such as a role, fails the functions that need it.

mod entry;
pub mod gcn;
pub mod nvptx;
pub mod r600;
mod terms;
#[cfg(test)]
mod tests;
mod upgrade;

use serde::{Deserialize, Serialize};

use super::cpus::unknown;
use super::{Family, FieldValue, Instruction, Name, PatternSet};
use crate::dag::{InstructionId, RegisterId};
use crate::source::{Diagnostic, Span};
use crate::tablegen::Records;
use entry::{Reader, Stated};
pub use terms::{QueryTerm, RegisterTerm, RoleTerm, Term};
use terms::{Shape, Vocabulary};
pub(super) use upgrade::Upgrade;

type Result<T> = std::result::Result<T, Diagnostic>;

/// The tables of one set. Those of the other families are empty.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Contract {
    roles: Vec<Option<InstructionId>>,
    registers: Vec<Option<RegisterId>>,
    pub gcn: gcn::Tables,
    pub nvptx: nvptx::Tables,
    pub r600: r600::Tables,
}

impl Contract {
    pub fn role(&self, role: impl RoleTerm) -> Option<InstructionId> {
        *self.roles.get(role.index())?
    }

    pub fn register(&self, register: impl RegisterTerm) -> Option<RegisterId> {
        *self.registers.get(register.index())?
    }

    /// For the set's records once `skipped` instructions of another stand before them.
    pub(super) fn relocated(
        mut self,
        skipped: usize,
        instruction: impl Fn(InstructionId) -> InstructionId,
        register: impl Fn(RegisterId) -> RegisterId,
    ) -> Contract {
        self.roles.iter_mut().flatten().for_each(|id| *id = instruction(*id));
        self.registers.iter_mut().flatten().for_each(|id| *id = register(*id));
        self.nvptx.skip(skipped);
        self.gcn.skip(skipped);
        self.r600.skip(skipped);
        self
    }
}

fn vocabulary(family: Family) -> Vocabulary {
    match family {
        Family::Nvptx => Vocabulary::of::<nvptx::Role, nvptx::Reg, nvptx::Query>(),
        Family::Gcn => Vocabulary::of::<gcn::Role, gcn::Reg, gcn::Query>(),
        Family::R600 => Vocabulary::of::<r600::Role, r600::Reg, r600::Query>(),
    }
}

/// The queries that the family's back end makes, in the order of its `Query`.
pub(super) fn queries(family: Family) -> &'static [&'static str] {
    vocabulary(family).queries
}

/// A role as sets and messages spell it: `s-mov-b32`. Case and punctuation do not matter.
pub fn role_spelling(name: &str) -> String {
    name.to_ascii_lowercase().replace(['_', '.'], "-")
}

/// Fills in [`PatternSet::contract`]. `upgrade` supplies what a set of an earlier version lacks.
pub(super) fn bind(
    set: &mut PatternSet,
    records: &Records,
    upgrade: Option<&Upgrade>,
) -> Result<()> {
    let roles = bind_roles(set, records, upgrade.is_none())?;
    if let Some(upgrade) = upgrade {
        upgrade.guard_patterns(set);
    }
    let stated = |record: Name, field: &str| FieldValue::of(records.get(&record)?.get(field)?);
    resolve(set, roles, &stated, upgrade)
}

/// Reads again what the contract says of `instructions`, which keep their roles.
pub(super) fn rebind(
    set: &mut PatternSet,
    records: &Records,
    instructions: &[InstructionId],
) -> Result<()> {
    let Vocabulary { roles, shapes, .. } = vocabulary(set.family());
    let stated = |record: Name, field: &str| FieldValue::of(records.get(&record)?.get(field)?);
    let mut contract = set.contract.clone();
    let mut reader = Reader::new(set, &stated, None);
    for &id in instructions {
        if let Some(role) = contract.roles.iter().position(|&player| player == Some(id)) {
            check_shape(&set[id], &role_spelling(roles[role]), shapes[role])
                .map_err(|why| Diagnostic::error(None, why))?;
        }
        match set.family() {
            Family::Nvptx => contract.nvptx.read_again(&mut reader, id)?,
            Family::Gcn => contract.gcn.read_again(&mut reader, id)?,
            Family::R600 => contract.r600.read_again(&mut reader, id)?,
        }
    }
    reader.into_log().keep_in(set);
    set.contract = contract;
    Ok(())
}

/// Reads the fields and finds the registers.
fn resolve(
    set: &mut PatternSet,
    roles: Vec<Option<InstructionId>>,
    stated: Stated,
    upgrade: Option<&Upgrade>,
) -> Result<()> {
    let registers = vocabulary(set.family()).registers.iter().map(|name| set.register(name));
    let mut contract = Contract { roles, registers: registers.collect(), ..Contract::default() };
    let mut reader = Reader::new(set, stated, upgrade);
    match set.family() {
        Family::Nvptx => contract.nvptx = nvptx::Tables::read(&mut reader)?,
        Family::Gcn => contract.gcn = gcn::Tables::read(&mut reader, &contract)?,
        Family::R600 => contract.r600 = r600::Tables::read(&mut reader)?,
    }
    reader.into_log().keep_in(set);
    set.contract = contract;
    Ok(())
}

/// An instruction gets a role from its own `Roles`, or from a `Role` record, which can give one to
/// a record that it cannot edit.
fn bind_roles(
    set: &mut PatternSet,
    records: &Records,
    is_checked: bool,
) -> Result<Vec<Option<InstructionId>>> {
    let mut claims: Vec<(&str, InstructionId, Span)> = Vec::new();
    for index in 0..set.instructions.len() {
        let instruction = &mut set.instructions[index];
        for role in std::mem::take(&mut instruction.roles) {
            claims.push((role.as_str(), InstructionId::new(index), instruction.origin.span));
        }
    }
    for record in records.derived_from("InstructionRole") {
        let id = set.instruction(record.record("Player")?.name());
        let id = id.ok_or_else(|| record.error("only an instruction can have a role"))?;
        claims.push((record.string("Name")?, id, record.span()));
    }

    let Vocabulary { roles, shapes, .. } = vocabulary(set.family());
    let known: Vec<String> = roles.iter().map(|role| role_spelling(role)).collect();
    let mut players = vec![None; known.len()];
    for (name, id, span) in claims {
        let role = role_spelling(name);
        let Some(index) = known.iter().position(|known| *known == role) else {
            if !is_checked {
                continue;
            }
            let message = unknown("role", &role, known.iter().map(String::as_str));
            return Err(Diagnostic::error(span, message));
        };
        if let Some(other) = players[index].replace(id).filter(|&other| other != id) {
            let error = Diagnostic::error(span, format!("two instructions have the role `{role}`"));
            let other = &set[other];
            return Err(
                error.with_note(other.origin.span, format!("`{}` is the other", other.name))
            );
        }
        if is_checked {
            if let Some(first) = set[id].roles.first() {
                let message = format!("`{}` already has the role `{first}`", set[id].name);
                return Err(Diagnostic::error(span, message));
            }
            check_shape(&set[id], &role, shapes[index])
                .map_err(|why| Diagnostic::error(span, why))?;
        }
        set.instructions[id.index()].roles.push(Name::new(&role));
    }
    Ok(players)
}

/// Rust builds and takes apart an instruction with a role by the positions of its operands.
fn check_shape(
    instruction: &Instruction,
    role: &str,
    wanted: Shape,
) -> std::result::Result<(), String> {
    let name = instruction.name;

    let inputs = instruction.ins().iter().filter(|input| input.default.is_none()).count();
    let found = Shape { outputs: instruction.output_count, inputs };
    if found != wanted {
        return Err(format!("the role `{role}` needs {wanted}, but `{name}` has {found}"));
    }
    Ok(())
}
