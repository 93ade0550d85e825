//! The changes that the ledgers show.

use rustc_hash::FxHashMap;

use super::show::label;
use super::{Records, place, subject};
use crate::dag::InstructionId;
use crate::patterns::Name;
use crate::patterns::ledger::{EntryId, Term};
use crate::review::pairing::pair_by;
use crate::review::witness::Side;
use crate::review::{Aspect, Both, Change, Detail, Impact};

/// Kinds whose coming or going the typed model reports.
const MODELLED_KINDS: [&str; 4] = ["Instruction", "RegisterClass", "Register", "SubRegIndex"];

/// Kinds that users of the compiler or the assembler can name.
const NAMED_BY_USERS: [&str; 5] =
    ["Intrinsic", "Processor", "ProcessorAlias", "InstAlias", "MnemonicAlias"];

impl Records<'_, '_> {
    /// What `found`, the details from the typed model, does not already say of an instruction.
    pub fn instruction_details(&self, ids: Both<InstructionId>, found: &[Detail]) -> Vec<Detail> {
        let has = |aspects: &[Aspect]| found.iter().any(|it| aspects.contains(&it.aspect));
        let ids = self.ledgers.zip(ids).map(|(ledger, id)| ledger.instructions[id.index()]);
        self.details(ids, |field| match field {
            "InOperandList" | "OutOperandList" => {
                !has(&[Aspect::Operands, Aspect::RegisterClasses])
            }
            "Uses" | "Defs" => !has(&[Aspect::ImplicitRegisters]),
            _ => true,
        })
    }

    /// Whether an instruction of the old revision is in no pattern, table or mapping, and is unknown
    /// to the assembler.
    pub fn is_unused(&self, id: InstructionId) -> bool {
        let ledger = self.ledgers.old;
        let id = ledger.instructions[id.index()];
        !ledger[id].is_used && !self.is_assembled(Side::Old, id)
    }

    pub(super) fn processors(&self, side: Side) -> impl Iterator<Item = EntryId> {
        side.of(self.ledgers).processors.iter().copied()
    }

    pub(super) fn table(&self, name: &str) -> Option<EntryId> {
        self.ledgers.new.tables.iter().copied().find(|&id| self.ledgers.new[id].name == name)
    }

    /// Adds the changes to all records but instructions.
    pub fn compare(&self, changes: &mut Vec<Change>) {
        let ledgers = self.ledgers;
        let mut left = Side::BOTH.zip(ledgers).map(|(side, ledger)| {
            let is_left = |&id: &EntryId| {
                let entry = &ledger[id];
                // Such a record is compared as a part of those that refer to it.
                let is_a_value = entry.name.is_empty() && (entry.is_used || entry.is_passive);
                !is_a_value && entry.kind != "Instruction" && self.partners.pair(side, id).is_none()
            };
            ledger.ids().filter(is_left).collect::<Vec<_>>()
        });
        let is_anonymous = |side: Side, id: EntryId| side.of(ledgers)[id].name.is_empty();
        pair_by(&mut left, |side, id| is_anonymous(side, id).then(|| self.entry_digest(side, id)));
        let mut tally: FxHashMap<Name, i32> = FxHashMap::default();
        for (side, step) in [(Side::Old, 1), (Side::New, -1)] {
            for &id in side.of(left.as_ref()).iter().filter(|&&id| is_anonymous(side, id)) {
                *tally.entry(side.of(ledgers)[id].kind).or_insert(0) += step;
            }
        }
        // As many of a kind on both sides are most likely the same ones, changed.
        let guessed = pair_by(&mut left, |side, id| {
            let kind = side.of(ledgers)[id].kind;
            (is_anonymous(side, id) && tally[&kind] == 0).then_some(kind)
        });

        let others = ledgers.new.ids().filter(|&id| ledgers.new[id].kind != "Instruction");
        for ids in others.filter_map(|id| self.partners.pair(Side::New, id)).chain(guessed) {
            let mut details = self.details(ids, |_| true);
            let entries = ledgers.zip(ids).map(|(ledger, id)| &ledger[id]);
            let is_dead = entries.map(|it| it.is_passive && !it.is_used);
            if !details.is_empty() && is_dead.old && is_dead.new {
                details = vec![unused()];
            }
            if !details.is_empty() {
                self.add(ids.map(Some), details, changes);
            }
        }
        for side in [Side::Old, Side::New] {
            for &id in side.of(left.as_ref()) {
                if let Some(detail) = self.without_partner(side, id) {
                    self.add(side.only(id), vec![detail], changes);
                }
            }
        }
    }

    /// `None` if the rest of the report covers it.
    fn without_partner(&self, side: Side, id: EntryId) -> Option<Detail> {
        let ledger = side.of(self.ledgers);
        let (entry, kind) = (&ledger[id], ledger[id].kind.as_str());
        let counterpart =
            ledger.field(id, "SelDAGEquivalent").and_then(|it| match ledger[it.value] {
                Term::Record(other) if self.partners.pair(side, other).is_none() => {
                    Some(&ledger[other])
                }
                _ => None,
            });
        Some(match counterpart {
            Some(other) if kind != "GINodeEquiv" && !other.name.is_empty() => {
                let text = format!("not judged: it comes and goes with `{}`", other.name);
                Aspect::GlobalIsel.with(Impact::Harmless, text)
            }
            _ if MODELLED_KINDS.contains(&kind) || entry.is_passive && entry.is_used => {
                return None;
            }
            _ if entry.is_passive => unused(),
            _ if kind == "SubtargetFeature" => {
                Aspect::Meaning.with(Impact::Undecided, "`-mattr` can name it, and C++ may read it")
            }
            _ if NAMED_BY_USERS.contains(&kind) => Aspect::Meaning.with(Impact::Differs, ""),
            _ => Aspect::Meaning
                .with(Impact::Undecided, format!("what this `{kind}` does is not modelled")),
        })
    }

    /// Joins the change that the typed model has for the same record, if there is one.
    fn add(&self, ids: Both<Option<EntryId>>, mut details: Vec<Detail>, changes: &mut Vec<Change>) {
        let sides = self.partners.sets.zip(self.ledgers).zip(ids);
        let named =
            sides.map(|((_, ledger), id)| Some((subject(&ledger[id?]), label(ledger, id?))));
        let Some((subject, name)) = named.new.or(named.old) else { return };
        let is_modelled =
            ids.new.is_some_and(|id| MODELLED_KINDS.contains(&&*self.ledgers.new[id].kind));
        let is_same =
            |it: &Change| it.subject == subject && it.name == name && it.impact != Impact::Harmless;
        if let Some(at) = is_modelled.then(|| changes.iter().position(is_same)).flatten() {
            details.splice(..0, changes.remove(at).details);
        }
        let places = sides.map(|((set, ledger), id)| Some(place(set, &ledger[id?])));
        let mut change = Change::new(subject, name, places, details);
        change.details.retain(|detail| !detail.text.is_empty());
        changes.push(change);
    }
}

fn unused() -> Detail {
    Aspect::Unused.with(Impact::Harmless, "no pattern, instruction or table refers to it")
}
