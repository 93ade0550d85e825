//! How two records differ, field by field.

use std::collections::{BTreeMap, BTreeSet};

use super::Records;
use crate::patterns::Name;
use crate::patterns::ledger::{
    ASSEMBLER_PREDICATES, EntryId, Field, Ledger, Term, TermId, is_modelled,
};
use crate::review::instructions::without_common;
use crate::review::witness::Side;
use crate::review::{Aspect, Both, Detail, Impact, bits, some_of};

/// Fields that go as they are into tables that the compiler or the assembler acts on. A change to
/// any other field is undecided.
const DECISIVE_FIELDS: &str = "mayRaiseFPException isIndirectBranch isBitcast isSelect isAdd isTrap \
    canFoldAsLoad isConvertibleToThreeAddress isPredicable hasDelaySlot isMeta isRegSequence \
    isExtractSubreg isInsertSubreg hasExtraSrcRegAllocReq hasExtraDefRegAllocReq Size Inst SchedRW \
    Uses Defs OperandType PrintMethod isAllocatable CopyCost AllocationPriority Alignment \
    HWEncoding isConstant IntrProperties RetTypes ParamTypes ClangBuiltinName \
    SchedModel Latency";

impl Records<'_, '_> {
    /// The fields of the two that differ. One that is blank is `None`.
    fn differing_fields(&self, ids: Both<EntryId>) -> Vec<(Name, Both<Option<Field>>)> {
        let mut fields: BTreeMap<Name, Both<Option<Field>>> = BTreeMap::new();
        for &field in &self.ledgers.old[ids.old].fields {
            fields.entry(self.ledgers.old.name_of(field)).or_default().old = Some(field);
        }
        for &field in &self.ledgers.new[ids.new].fields {
            fields.entry(self.ledgers.new.name_of(field)).or_default().new = Some(field);
        }
        let differs = |(_, both): &(Name, Both<Option<Field>>)| {
            let sides = Side::BOTH.zip(ids).zip(*both);
            sides.map(|((side, id), field)| Some(self.field_digest(side, id, field?))).differ()
        };
        fields.into_iter().filter(differs).collect()
    }

    /// A detail for each field that differs, that the model leaves out, and that `is_wanted`.
    pub(super) fn details(
        &self,
        ids: Both<EntryId>,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Vec<Detail> {
        if self.are_equal(ids) {
            return Vec::new();
        }
        let entries = self.ledgers.zip(ids).map(|(ledger, id)| &ledger[id]);
        let is_covered = |name: &str| {
            let is_with_patterns = name.starts_with("GISel") && entries.new.kind == "PatFrags";
            let is_uncovered = entries.old.is_uncovered || entries.new.is_uncovered;
            !is_uncovered && (is_with_patterns || is_modelled(&entries.new.kind, name))
        };
        let fields = self.differing_fields(ids).into_iter();
        let fields = fields.filter(|(name, _)| !is_covered(name) && is_wanted(name));
        let detail = |(name, fields): (Name, Both<Option<Field>>)| {
            let (impact, text) =
                self.describe(ids, name, fields.map(|field| Some(field?.value)))?;
            let spans =
                self.ledgers.zip(fields).map(|(ledger, it)| it.map(|it| ledger.span_of(it)));
            let detail = Aspect::Fields.with(impact, format!("`{name}`: {text}"));
            Some(detail.caused_by(spans.map(Vec::from_iter)))
        };
        fields.filter_map(detail).collect()
    }

    /// `None` if the values differ and mean the same.
    fn describe(
        &self,
        ids: Both<EntryId>,
        name: Name,
        values: Both<Option<TermId>>,
    ) -> Option<(Impact, String)> {
        let is_decisive = DECISIVE_FIELDS.split(' ').any(|it| name == it) || self.is_column(&name);
        let impact = if is_decisive { Impact::Differs } else { Impact::Undecided };
        let becomes = |texts| Some(Aspect::Fields.compare(impact, texts)?.text);
        let text = match name.as_str() {
            "TSFlags" => {
                let sets = self.partners.sets;
                let names = sets.zip(self.ledgers).zip(values).map(|((set, ledger), value)| {
                    match value.map(|it| &ledger[it]) {
                        Some(&Term::Number(flags)) => bits::target_flags(flags, &set.platform),
                        _ => Vec::new(),
                    }
                });
                // Only C++ knows what a bit means that has no name in both revisions.
                let all = sets.map(|set| bits::target_flags(-1, &set.platform));
                let is_known = |it: &&String| {
                    !it.starts_with("bit ") && all.old.contains(it) && all.new.contains(it)
                };
                let known =
                    names.as_ref().map(|it| BTreeSet::from_iter(it.iter().filter(is_known)));
                let impact = if known.differ() { Impact::Differs } else { Impact::Undecided };
                return Some((impact, becomes(without_common(names))?));
            }
            "Features" | "Implies" => {
                // A new feature may only give a name to what the processor had anyway.
                let shared =
                    Side::BOTH.zip(self.ledgers).zip(values).map(|((side, ledger), set)| {
                        let items = set.into_iter().flat_map(|set| ledger.parts(set));
                        let pairs = items.filter_map(|item| match ledger[item] {
                            Term::Record(id) => self.partners.pair(side, id),
                            _ => None,
                        });
                        BTreeSet::from_iter(pairs.map(|pair| pair.new))
                    });
                let impact = if shared.differ() { Impact::Differs } else { Impact::Undecided };
                return Some((impact, becomes(self.show_difference(values))?));
            }
            "InOperandList" | "OutOperandList" => return Some(self.operands(values)),
            ASSEMBLER_PREDICATES => return Some(self.assembler_predicates(ids, values)),
            _ => becomes(self.show_difference(values)),
        };
        Some((impact, text.unwrap_or_else(|| "what it refers to changes".to_owned())))
    }

    /// Whether `name` is a column of a table or a mapping that both revisions define alike.
    fn is_column(&self, name: &str) -> bool {
        let table = name.split_once('.').and_then(|(table, _)| self.table(table));
        table.and_then(|id| self.partners.pair(Side::New, id)).is_some_and(|it| self.are_equal(it))
    }

    /// Names the first operand whose class has other fields.
    fn operands(&self, lists: Both<Option<TermId>>) -> (Impact, String) {
        let items = self
            .ledgers
            .zip(lists)
            .map(|(it, list)| list.map_or(Vec::new(), |list| it.parts(list)));
        let pairs = items.old.iter().zip(&items.new).map(|(&old, &new)| Both { old, new });
        let differs =
            |it: &Both<TermId>| self.digest(Side::Old, it.old) != self.digest(Side::New, it.new);
        let Some(operands) = pairs.into_iter().find(differs) else {
            return (Impact::Undecided, "its length changes".to_owned());
        };
        let Both { old, new } = self.show_difference(operands.map(Some));
        let details = match self.ledgers.zip(operands).map(|(ledger, term)| &ledger[term]) {
            Both { old: &Term::Record(old), new: &Term::Record(new) } => {
                self.details(Both { old, new }, |_| true)
            }
            _ => Vec::new(),
        };
        match details.into_iter().max_by_key(|detail| detail.impact) {
            Some(it) => (it.impact, format!("`{old}` becomes `{new}`, with another {}", it.text)),
            None => (Impact::Undecided, format!("`{old}` becomes `{new}`")),
        }
    }

    fn assembler_predicates(
        &self,
        ids: Both<EntryId>,
        tests: Both<Option<TermId>>,
    ) -> (Impact, String) {
        let cpus = self.ledgers.zip(tests).zip(Side::BOTH).map(|((ledger, tests), side)| {
            let shared = self.processors(side).filter(|&id| self.partners.pair(side, id).is_some());
            let passing = shared.filter(|&cpu| tests.is_none_or(|test| holds(ledger, cpu, test)));
            passing.map(|id| ledger[id].name.as_str()).collect::<BTreeSet<_>>()
        });
        let shown = Aspect::Fields.compare(Impact::Undecided, self.show_difference(tests));
        let mut text = shown.map_or("they change".to_owned(), |detail| detail.text);
        for (verb, has, lacks) in [("gained", &cpus.new, &cpus.old), ("lost", &cpus.old, &cpus.new)]
        {
            let names: Vec<&&str> = has.difference(lacks).collect();
            text.extend((!names.is_empty()).then(|| format!("; {verb} on {}", some_of(&names))));
        }
        let is_assembled = self.is_assembled(Side::New, ids.new);
        (if cpus.differ() && is_assembled { Impact::Differs } else { Impact::Undecided }, text)
    }

    /// Whether the target has an assembler, and that knows this instruction or alias.
    pub(super) fn is_assembled(&self, side: Side, id: EntryId) -> bool {
        let ledger = side.of(self.ledgers);
        let is_internal =
            ["isPseudo", "isCodeGenOnly"].iter().any(|it| ledger.field(id, it).is_some());
        !is_internal && ledger.has_assembler
    }
}

/// Whether the processor's features pass an `AssemblerCondDag`, or each of a set of them.
fn holds(ledger: &Ledger, cpu: EntryId, test: TermId) -> bool {
    let parts = ledger.parts(test);
    let of = |&part: &TermId| holds(ledger, cpu, part);
    match (&ledger[test], parts.first().map(|&operator| &ledger[operator])) {
        (Term::Dag(_), Some(&Term::Record(operator))) => match ledger[operator].name.as_str() {
            "any_of" => parts[1..].iter().any(of),
            "not" => !parts[1..].iter().all(of),
            _ => parts[1..].iter().all(of),
        },
        (Term::Record(_), _) => {
            ledger.field(cpu, "Features").is_some_and(|it| ledger.parts(it.value).contains(&test))
        }
        _ => parts.iter().all(of),
    }
}
