//! Compares the ledgers of two revisions of an LLVM target: every field that a back end of
//! llvm-tblgen can read, and that the comparison of patterns and instructions leaves out.
//!
//! Each value has a *digest* that is the same in both revisions if it means the same. In it a
//! reference to a record stands for the record and its partner. A change is therefore reported once,
//! at the record that has it, and not at all that refer to that record.

mod fields;
mod report;
mod show;

use std::cell::Cell;

use super::pairing::{hash, pair_by};
use super::renames::Renames;
use super::witness::Side;
use super::{Both, Place, Subject};
use crate::dag::InstructionId;
use crate::patterns::PatternSet;
use crate::patterns::fragment::tokens;
use crate::patterns::ledger::{Entry, EntryId, Field, Ledger, Term, TermId};

/// How far the search for renames looks into anonymous records.
const OUTLINE_DEPTH: usize = 4;

/// Their strings reach the output as they are, so no rename accounts for a change.
const PRINTED_FIELDS: [&str; 7] =
    ["AsmString", "AsmName", "AltNames", "RegAsmNames", "FromMnemonic", "ToMnemonic", "LLVMName"];

/// Which record of one revision is which of the other.
pub struct Partners<'a> {
    sets: Both<&'a PatternSet>,
    ledgers: Both<&'a Ledger>,
    of: Both<Vec<Option<EntryId>>>,
}

impl<'a> Partners<'a> {
    /// Pairs the named records, but for instructions. `None` unless the sets are LLVM's.
    pub fn find(sets: Both<&'a PatternSet>, renames: &mut Renames) -> Option<Self> {
        let ledgers = Both { old: sets.old.ledger.get(0)?, new: sets.new.ledger.get(0)? };
        let mut partners =
            Self { sets, ledgers, of: ledgers.map(|it| vec![None; it.entries.len()]) };
        let mut left = ledgers.map(|ledger| {
            let is_named = |entry: &Entry| !entry.name.is_empty() && entry.kind != "Instruction";
            ledger.ids().filter(|&id| is_named(&ledger[id])).collect::<Vec<_>>()
        });
        let by_name = pair_by(&mut left, |side, id| {
            let entry = &side.of(ledgers)[id];
            let is_processor = entry.kind.starts_with("Processor");
            Some((&entry.name, is_processor, entry.is_passive.then_some(entry.kind)))
        });
        by_name.into_iter().for_each(|ids| partners.join(ids));

        let names = ledgers.zip(left.as_ref()).map(|(ledger, ids)| {
            ids.iter().map(|&id| &ledger[id].name).collect::<rustc_hash::FxHashSet<_>>()
        });
        let by_outline = pair_by(&mut left, |side, id| {
            let (ledger, entry) = (side.of(ledgers), &side.of(ledgers)[id]);
            let is_on_both_sides =
                names.old.contains(&entry.name) && names.new.contains(&entry.name);
            let flag = ledger.field(id, "Name").filter(|_| entry.kind == "SubtargetFeature");
            (entry.is_own && !is_on_both_sides).then(|| match flag {
                Some(flag) => hash(&ledger[flag.value]),
                None => partners.outline(side, id, &entry.name, OUTLINE_DEPTH),
            })
        });
        for ids in by_outline {
            partners.join(ids);
            let entries = ledgers.zip(ids).map(|(ledger, id)| &ledger[id]);
            let places = sets.zip(entries).map(|(set, entry)| place(set, entry));
            renames.add(subject(entries.new), entries.map(|it| it.name.as_str()), places);
        }
        Some(partners)
    }

    fn join(&mut self, ids: Both<EntryId>) {
        self.of.old[ids.old.index()] = Some(ids.new);
        self.of.new[ids.new.index()] = Some(ids.old);
    }

    fn pair(&self, side: Side, id: EntryId) -> Option<Both<EntryId>> {
        let other = side.of(self.of.as_ref())[id.index()]?;
        Some(match side {
            Side::Old => Both { old: id, new: other },
            Side::New => Both { old: other, new: id },
        })
    }

    /// A hash of a record without its name, and without the names that may have changed with it.
    /// It only guides the pairing.
    fn outline(&self, side: Side, id: EntryId, name: &str, depth: usize) -> u64 {
        let ledger = side.of(self.ledgers);
        let field = |&field: &Field| {
            hash((ledger.name_of(field), self.outline_of_term(side, field.value, name, depth)))
        };
        unordered(ledger[id].fields.iter().map(field))
    }

    fn outline_of_term(&self, side: Side, term: TermId, name: &str, depth: usize) -> u64 {
        let ledger = side.of(self.ledgers);
        let parts = ledger.parts(term).into_iter();
        let parts = parts.map(|part| self.outline_of_term(side, part, name, depth));
        match &ledger[term] {
            Term::Text(text) => hash(text.replace(name, "")),
            &Term::Record(id) => match self.pair(side, id) {
                Some(ids) => hash(ids.new),
                None if depth > 0 && ledger[id].kind != "Instruction" => {
                    self.outline(side, id, name, depth - 1)
                }
                None => 0,
            },
            Term::Set(_) => unordered(parts),
            Term::List(_) | Term::Dag(_) => hash(parts.collect::<Vec<_>>()),
            plain => hash(plain),
        }
    }
}

fn unordered(hashes: impl Iterator<Item = u64>) -> u64 {
    let mut hashes: Vec<u64> = hashes.collect();
    hashes.sort_unstable();
    hashes.dedup();
    hash(hashes)
}

fn subject(entry: &Entry) -> Subject {
    match entry.kind.as_str() {
        "RegisterClass" => Subject::RegisterClass,
        "Register" | "SubRegIndex" => Subject::Register,
        "Operand" | "RegisterOperand" => Subject::OperandClass,
        "Intrinsic" => Subject::Intrinsic,
        "SDNode" => Subject::Node,
        "Pattern" => Subject::Pattern,
        "Predicate" => Subject::Predicate,
        "SubtargetFeature" => Subject::Feature,
        "Processor" | "ProcessorAlias" => Subject::Cpu,
        _ => Subject::Record,
    }
}

fn place(set: &PatternSet, entry: &Entry) -> Place {
    match &entry.origin {
        Some(origin) => Place::of(set, origin, String::new()),
        None => Place::at(set, entry.span, String::new()),
    }
}

type Memo = Both<Vec<Cell<Option<u64>>>>;

pub struct Records<'r, 'a> {
    partners: Partners<'a>,
    ledgers: Both<&'a Ledger>,
    renames: &'r Renames,
    term_digests: Memo,
    entry_digests: Memo,
}

impl<'r, 'a> Records<'r, 'a> {
    pub fn new(
        mut partners: Partners<'a>,
        instructions: &[Both<InstructionId>],
        renames: &'r Renames,
    ) -> Self {
        let ledgers = partners.ledgers;
        for &ids in instructions {
            partners.join(ledgers.zip(ids).map(|(ledger, id)| ledger.instructions[id.index()]));
        }
        let term_digests = ledgers.map(|it| vec![Cell::new(None); it.terms.len()]);
        let entry_digests = ledgers.map(|it| vec![Cell::new(None); it.entries.len()]);
        Self { partners, ledgers, renames, term_digests, entry_digests }
    }

    fn are_equal(&self, ids: Both<EntryId>) -> bool {
        self.entry_digest(Side::Old, ids.old) == self.entry_digest(Side::New, ids.new)
    }

    /// Of all its fields.
    fn entry_digest(&self, side: Side, id: EntryId) -> u64 {
        let (memo, ledger) =
            (&side.of(self.entry_digests.as_ref())[id.index()], side.of(self.ledgers));
        memo.get().unwrap_or_else(|| {
            // This is what a record that refers to itself finds.
            memo.set(Some(0));
            let field = |&it: &Field| hash((ledger.name_of(it), self.field_digest(side, id, it)));
            let digest = unordered(ledger[id].fields.iter().map(field));
            memo.set(Some(digest));
            digest
        })
    }

    fn field_digest(&self, side: Side, owner: EntryId, field: Field) -> u64 {
        let ledger = side.of(self.ledgers);
        let name = ledger.name_of(field);
        let is_printed = PRINTED_FIELDS.contains(&name.as_str())
            || name == "Name" && ledger[owner].kind == "SubtargetFeature"
            || name.contains('.') && matches!(ledger[field.value], Term::Text(_));
        match &ledger[field.value] {
            Term::List(items) if is_printed => {
                hash(Vec::from_iter(items.iter().map(|&it| &ledger[it])))
            }
            text @ Term::Text(_) if is_printed => hash(text),
            _ => self.digest(side, field.value),
        }
    }

    fn digest(&self, side: Side, term: TermId) -> u64 {
        let (memo, ledger) =
            (&side.of(self.term_digests.as_ref())[term.index()], side.of(self.ledgers));
        memo.get().unwrap_or_else(|| {
            let of = |&part: &TermId| self.digest(side, part);
            let digest = match &ledger[term] {
                Term::Text(code) if code.contains('\n') => {
                    hash(self.renames.blanked(&tokens(code).join(" ")))
                }
                Term::Text(text) => hash(self.renames.blanked(text)),
                &Term::Record(id) => self.identity(side, id),
                Term::List(items) => hash(("list", Vec::from_iter(items.iter().map(of)))),
                Term::Set(items) => unordered(items.iter().map(of)),
                Term::Dag(items) => {
                    hash(Vec::from_iter(items.iter().map(|(it, name)| (of(it), name))))
                }
                plain => hash(plain),
            };
            memo.set(Some(digest));
            digest
        })
    }

    /// What a reference to the record stands for.
    fn identity(&self, side: Side, id: EntryId) -> u64 {
        let entry = &side.of(self.ledgers)[id];
        match self.partners.pair(side, id) {
            Some(ids) if !entry.is_passive || !self.are_equal(ids) => hash(("partners", ids.new)),
            _ if entry.is_passive || entry.name.is_empty() => self.entry_digest(side, id),
            _ => hash((side == Side::Old, &entry.name)),
        }
    }
}
