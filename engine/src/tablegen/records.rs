//! The result of reading TableGen, and the handles through which it is read.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::Changes;
use super::store::{ClassId, Def, RecordId, Slot, Step, Store};
use super::value::{Dag, Value};
use crate::source::{Diagnostic, Span};

/// Every record and class of a finished load.
#[derive(Clone)]
pub struct Records {
    pub(super) store: Store,
    /// For each class, the records that derive from it, in source order.
    members: Vec<Vec<RecordId>>,
    notes: Vec<Diagnostic>,
}

impl Records {
    pub(super) fn new(store: Store, notes: Vec<Diagnostic>) -> Self {
        let mut records = Self { store, members: Vec::new(), notes };
        records.regroup();
        records
    }

    pub(super) fn regroup(&mut self) {
        self.members = vec![Vec::new(); self.store.classes.len()];
        for (index, def) in self.store.defs.iter().enumerate() {
            for class in &def.layout.classes {
                let (members, id) = (&mut self.members[class.index()], RecordId::new(index));
                if members.last() != Some(&id) {
                    members.push(id);
                }
            }
        }
    }

    /// Whether a revision has made a record join or leave `class`.
    pub(crate) fn has_other_members(&self, class: &str, changes: &Changes) -> bool {
        find_class(&self.store, class).is_some_and(|class| changes.regrouped.contains(&class))
    }

    /// All records, in source order.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = Record<'_>> + Clone {
        (0..self.store.defs.len()).map(|index| self.record(RecordId::new(index)))
    }

    pub(crate) fn record(&self, id: RecordId) -> Record<'_> {
        Record { store: &self.store, id }
    }

    pub(crate) fn get(&self, name: &str) -> Option<Record<'_>> {
        let id = self.store.def_names.get(&self.store.terms.find_symbol(name)?)?;
        Some(self.record(*id))
    }

    /// The records that derive from `class`, in source order; none if there is no such class.
    pub(crate) fn derived_from<'a>(
        &'a self,
        class: &str,
    ) -> impl ExactSizeIterator<Item = Record<'a>> + Clone + use<'a> {
        let ids = self.class(class).map_or(&[][..], |class| &self.members[class.id.index()]);
        ids.iter().map(|&id| self.record(id))
    }

    pub(crate) fn class(&self, name: &str) -> Option<Class<'_>> {
        find_class(&self.store, name).map(|id| Class { store: &self.store, id })
    }

    /// What the source's `dump` statements said.
    pub fn notes(&self) -> &[Diagnostic] {
        &self.notes
    }
}

impl fmt::Debug for Records {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} records", self.store.defs.len())
    }
}

fn find_class(store: &Store, name: &str) -> Option<ClassId> {
    store.class_names.get(&store.terms.find_symbol(name)?).copied()
}

#[derive(Clone, Copy)]
pub struct Class<'a> {
    store: &'a Store,
    id: ClassId,
}

impl<'a> Class<'a> {
    pub fn name(self) -> &'a str {
        self.store.class_name(self.id)
    }

    /// Its fields, those of its superclasses included.
    pub fn field_names(self) -> impl Iterator<Item = &'a str> {
        let fields = self.store.classes[self.id.index()].layout.fields.keys();
        fields.map(move |&name| self.store.terms.text(name))
    }

    pub fn declares(self, field: &str) -> bool {
        let fields = &self.store.classes[self.id.index()].layout.fields;
        self.store.terms.find_symbol(field).is_some_and(|name| fields.contains_key(&name))
    }

    /// The whole definition.
    pub fn span(self) -> Span {
        self.store.classes[self.id.index()].span
    }
}

/// One record of a [`Records`]. Handles of the same load are equal when they name the same record.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub(super) store: &'a Store,
    pub(super) id: RecordId,
}

impl<'a> Record<'a> {
    pub fn id(self) -> RecordId {
        self.id
    }

    /// The name, which is `anonymous_N` where the source gives none.
    pub fn name(self) -> &'a str {
        self.store.def_name(self.id)
    }

    pub fn is_anonymous(self) -> bool {
        self.def().anonymous
    }

    /// The `def` statement, or the use of a class as a value.
    pub fn span(self) -> Span {
        self.chain()[0].span
    }

    /// What made the record: its own statement, then each that encloses it, innermost first.
    pub fn chain(self) -> Vec<Step> {
        self.store.steps(self.def().chain)
    }

    /// Whether the record derives from `class`, directly or not.
    pub fn is_a(self, class: &str) -> bool {
        find_class(self.store, class).is_some_and(|id| self.def().layout.classes.contains(&id))
    }

    /// Every superclass, each after its own.
    pub fn classes(self) -> impl DoubleEndedIterator<Item = Class<'a>> {
        self.def().layout.classes.iter().map(move |&id| Class { store: self.store, id })
    }

    /// The classes that the source names for this record.
    pub fn direct_classes(self) -> impl DoubleEndedIterator<Item = Class<'a>> {
        self.def().layout.direct.iter().map(move |&id| Class { store: self.store, id })
    }

    /// Every field, in order of declaration.
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        let (store, def) = (self.store, self.def());
        let fields = def.layout.fields.keys().zip(def.slots.iter());
        fields.map(move |(&name, slot)| (store.terms.text(name), Value::new(store, slot.value)))
    }

    /// The same for records that have the same classes, and the same fields in the same order.
    pub fn layout_key(self) -> usize {
        std::sync::Arc::as_ptr(&self.def().layout).addr()
    }

    /// The value and the span of a field, by its position in [`Record::fields`].
    pub fn field_at(self, position: usize) -> (Value<'a>, Span) {
        let slot = self.def().slots[position];
        (Value::new(self.store, slot.value), self.store.span(slot.origin))
    }

    pub fn get(self, field: &str) -> Option<Value<'a>> {
        self.slot(field).map(|slot| Value::new(self.store, slot.value))
    }

    /// Whether the field exists and is not `?`.
    pub fn is_set(self, field: &str) -> bool {
        !matches!(self.get(field), None | Some(Value::Unset))
    }

    /// The expression that gave `field` its value. Where that is just a template argument, this is
    /// the expression passed for it, so a pattern or a code fragment is found where it is written.
    pub fn field_span(self, field: &str) -> Option<Span> {
        self.slot(field).map(|slot| self.store.span(slot.origin))
    }

    /// An `int`, a `bit`, or `bits` that are all known.
    pub fn int(self, field: &str) -> Result<i64, Diagnostic> {
        self.typed(field, "an integer", Value::as_int)
    }

    /// A `string` or `code`.
    pub fn string(self, field: &str) -> Result<&'a str, Diagnostic> {
        self.typed(field, "a string", Value::as_str)
    }

    pub fn dag(self, field: &str) -> Result<Dag<'a>, Diagnostic> {
        self.typed(field, "a dag", Value::as_dag)
    }

    pub fn record(self, field: &str) -> Result<Record<'a>, Diagnostic> {
        self.typed(field, "a record", Value::as_record)
    }

    pub fn ints(self, field: &str) -> Result<Vec<i64>, Diagnostic> {
        self.typed_list(field, "a list of integers", Value::as_int)
    }

    pub fn strings(self, field: &str) -> Result<Vec<&'a str>, Diagnostic> {
        self.typed_list(field, "a list of strings", Value::as_str)
    }

    pub fn dags(self, field: &str) -> Result<Vec<Dag<'a>>, Diagnostic> {
        self.typed_list(field, "a list of dags", Value::as_dag)
    }

    pub fn records(self, field: &str) -> Result<Vec<Record<'a>>, Diagnostic> {
        self.typed_list(field, "a list of records", Value::as_record)
    }

    /// An error at this record, with a note for each `defm` or `foreach` that made it.
    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        let chain = self.chain();
        let error = Diagnostic::error(chain[0].span, message);
        chain[1..].iter().fold(error, |error, step| error.with_note(step.span, "instantiated here"))
    }

    fn typed<T>(
        self,
        field: &str,
        wanted: &str,
        read: impl FnOnce(Value<'a>) -> Option<T>,
    ) -> Result<T, Diagnostic> {
        let name = self.name();
        let value = self
            .get(field)
            .ok_or_else(|| self.error(format!("`{name}` has no field `{field}`")))?;
        read(value).ok_or_else(|| {
            self.error(format!("the field `{field}` of `{name}` must be {wanted}, not `{value}`"))
        })
    }

    fn typed_list<T>(
        self,
        field: &str,
        wanted: &str,
        read: impl Fn(Value<'a>) -> Option<T>,
    ) -> Result<Vec<T>, Diagnostic> {
        self.typed(field, wanted, |value| {
            let list = value.as_list()?.iter();
            let mut items = Vec::with_capacity(list.len());
            for item in list {
                items.push(read(item)?);
            }
            Some(items)
        })
    }

    fn def(self) -> &'a Def {
        &self.store.defs[self.id.index()]
    }

    fn slot(self, field: &str) -> Option<&'a Slot> {
        let def = self.def();
        let index = def.layout.fields.get_index_of(&self.store.terms.find_symbol(field)?)?;
        def.slots.get(index)
    }
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Record<'_> {}

impl Hash for Record<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
