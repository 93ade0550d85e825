//! Brings a set up to date with records that have changed in place.

use rustc_hash::FxHashSet;

use super::catalog::{Catalog, Kind, read_predicate};
use super::places::read_transform;
use super::{Compiled, instructions, node_checks};
use crate::dag::InstructionId;
use crate::patterns::Name;
use crate::source::Splice;
use crate::tablegen::{Changes, Record, RecordId, Records};

/// The classes whose records make tables that everything else rests on.
const FOUNDATIONS: &str = "ValueType CondCode Register RegisterClass RegisterOperand SubRegIndex \
    HwMode HwModeSelect SDNode ComplexPattern Intrinsic SourceOfDivergence AlwaysUniform \
    InstructionRole";
/// Those whose records may change, but not come and go.
const NUMBERED: &str = "Instruction Predicate PatFrags SDNodeXForm Operand";

impl Compiled {
    /// Whether [`Compiled::revise`] can follow `changes`, which reach the records `reached`.
    pub fn can_follow(&self, records: &Records, changes: &Changes, reached: &[RecordId]) -> bool {
        let is_foundation =
            |record: Record| FOUNDATIONS.split_whitespace().any(|class| record.is_a(class));
        // A role only names its instruction.
        let mut read =
            reached.iter().map(|&id| records.record(id)).filter(|it| !it.is_a("InstructionRole"));
        let mut changed = changes.records.iter().map(|&id| records.record(id));
        let mut classes = FOUNDATIONS.split_whitespace().chain(NUMBERED.split_whitespace());
        let was_unread =
            |id: &RecordId| self.meanings.iter().flat_map(|it| &it.unread).any(|it| it.0 == *id);
        !read.any(is_foundation)
            && !changed.any(is_foundation)
            && !classes.any(|class| records.has_other_members(class, changes))
            && !reached.iter().any(was_unread)
    }

    pub fn move_spans(&mut self, splice: Splice) {
        let set = &mut self.set;
        set.visit_small_spans(|span| splice.apply(span));
        for index in 0..set.instructions.len() {
            if set.instructions[index].origin.is_moved_by(splice) {
                set.instructions[index].origin.visit_spans(|span| splice.apply(span));
            }
        }
        for index in 0..set.intrinsics.len() {
            if set.intrinsics[index].origin.is_moved_by(splice) {
                set.intrinsics[index].origin.visit_spans(|span| splice.apply(span));
            }
        }
        let unread = self.meanings.iter_mut().flat_map(|it| &mut it.unread);
        unread.for_each(|(_, error)| splice.apply_to_diagnostic(error));
        self.forms.move_spans(splice);
    }

    /// Reads the `stale` records again, and gives the instructions among them. With `None` they are
    /// still stale, and a fresh load will say what is wrong.
    pub fn revise(
        &mut self,
        records: &Records,
        stale: &FxHashSet<RecordId>,
    ) -> Option<Vec<InstructionId>> {
        let catalog = Catalog::with(records, self.meanings.take()?);
        let instructions = self.read_tables(&catalog, stale);
        let instructions = instructions
            .filter(|_| self.read_patterns(&catalog, &|id| stale.contains(&id)).is_ok());
        self.meanings = Some(catalog.meanings);
        instructions
    }

    fn read_tables(
        &mut self,
        catalog: &Catalog<'_>,
        stale: &FxHashSet<RecordId>,
    ) -> Option<Vec<InstructionId>> {
        let kept: Vec<Name> = self.kept.instructions.iter().map(|name| Name::new(name)).collect();
        let (set, places) = (&mut self.set, &self.forms.places);
        let mut instructions = Vec::new();
        for record in stale.iter().map(|&id| catalog.records.record(id)) {
            if let Some(id) = places.node_predicates.get(&record.id()) {
                set.node_predicates[id.index()] = node_checks::read(catalog, record).ok()?;
            }
            if let Some(id) = places.transforms.get(&record.id()) {
                set.transforms[id.index()] = read_transform(record);
            }
            match catalog.kind(record) {
                Kind::Predicate(id) => set.predicates[id.index()] = read_predicate(record).ok()?,
                Kind::Instruction(id) => {
                    let mut instruction =
                        instructions::read_instruction(catalog, record, &kept).ok()?;
                    if instruction.roles != self.stated_roles[id.index()] {
                        return None;
                    }
                    instruction.roles.clone_from(&set[id].roles);
                    set.instructions[id.index()] = instruction;
                    instructions.push(id);
                }
                _ => {}
            }
        }
        Some(instructions)
    }
}
