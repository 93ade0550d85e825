//! Reading the fields of a record as the types that the contract gives them.

use super::upgrade::{Supplied, Upgrade};
use super::{Result, Term};
use crate::dag::{InstructionId, RegClassId};
use crate::patterns::{FieldValue, Fields, Instruction, MachineOperand, Name, PatternSet};
use crate::source::{Diagnostic, Span};

/// The value of a field, given the name of its record.
pub type Stated<'a> = &'a dyn Fn(Name, &str) -> Option<FieldValue>;

pub struct Reader<'a> {
    pub set: &'a PatternSet,
    stated: Stated<'a>,
    upgrade: Option<&'a Upgrade>,
    log: Log,
}

/// What has been read of each record. The set keeps it, so that `diff` compares all that the back
/// end can see.
#[derive(Default)]
pub struct Log {
    instructions: Vec<(InstructionId, Fields)>,
    classes: Vec<Fields>,
}

/// One record, being read.
pub struct Entry<'a> {
    set: &'a PatternSet,
    stated: Stated<'a>,
    upgrade: Option<&'a Upgrade>,
    record: Name,
    span: Span,
    supplied: Supplied<'a>,
    read: Fields,
}

impl<'a> Reader<'a> {
    pub fn new(set: &'a PatternSet, stated: Stated<'a>, upgrade: Option<&'a Upgrade>) -> Self {
        Self { set, stated, upgrade, log: Log::default() }
    }

    fn entry(&self, record: Name, span: Span, supplied: Option<Supplied<'a>>) -> Entry<'a> {
        let Self { set, stated, upgrade, .. } = *self;
        let supplied = supplied.unwrap_or_default();
        Entry { set, stated, upgrade, record, span, supplied, read: Fields::default() }
    }

    /// By `InstructionId`.
    pub fn instructions<T: Default>(
        &mut self,
        read: impl Fn(&mut Entry<'a>, InstructionId) -> Result<T>,
    ) -> Result<Vec<T>> {
        (0..self.set.instructions.len())
            .map(|index| self.instruction(InstructionId::new(index), &read))
            .collect()
    }

    /// `COPY` and its like belong to no target, and get the default.
    pub fn instruction<T: Default>(
        &mut self,
        id: InstructionId,
        read: impl Fn(&mut Entry<'a>, InstructionId) -> Result<T>,
    ) -> Result<T> {
        let instruction = &self.set[id];
        if instruction.pseudo.is_some() {
            return Ok(T::default());
        }
        let supplied = self.upgrade.map(|upgrade| upgrade.for_instruction(instruction));
        let mut entry = self.entry(instruction.name, instruction.origin.span, supplied);
        let facts = read(&mut entry, id)?;
        self.log.instructions.push((id, entry.read));
        Ok(facts)
    }

    /// By `RegClassId`.
    pub fn classes<T>(&mut self, read: impl Fn(&mut Entry<'a>) -> Result<T>) -> Result<Vec<T>> {
        let mut all = Vec::new();
        for class in &self.set.register_classes {
            let supplied = self.upgrade.map(|upgrade| upgrade.for_class(class));
            let mut entry = self.entry(class.name, class.origin.span, supplied);
            all.push(read(&mut entry)?);
            self.log.classes.push(entry.read);
        }
        Ok(all)
    }

    pub fn into_log(self) -> Log {
        self.log
    }
}

impl Log {
    pub fn keep_in(self, set: &mut PatternSet) {
        for (id, read) in self.instructions {
            set.instructions[id.index()].fields.include(read);
        }
        for (index, read) in self.classes.into_iter().enumerate() {
            set.register_classes[index].fields.include(read);
        }
    }
}

impl<'a> Entry<'a> {
    pub fn described(&self, id: InstructionId) -> &'a Instruction {
        &self.set[id]
    }

    pub fn class_name(&self, class: RegClassId) -> Name {
        self.set[class].name
    }

    /// Reads the record of an operand of this instruction.
    pub fn operand<T>(
        &mut self,
        position: usize,
        operand: &MachineOperand,
        read: impl FnOnce(&mut Entry<'a>) -> Result<T>,
    ) -> Result<T> {
        let supplied = self.upgrade.map(|upgrade| upgrade.for_operand(operand)).unwrap_or_default();
        let mut entry =
            Entry { record: operand.record, supplied, read: Fields::default(), ..*self };
        let facts = read(&mut entry)?;
        let own = |(field, value)| (Name::new(&format!("{field} of operand {position}")), value);
        self.read.0.extend(entry.read.0.into_iter().map(own));
        Ok(facts)
    }

    /// Refuses the record unless `holds`. Sets of an earlier version were never held to such rules.
    pub fn check(&self, holds: bool, otherwise: impl FnOnce() -> String) -> Result<()> {
        if holds || self.upgrade.is_some() {
            return Ok(());
        }
        Err(self.error(otherwise()))
    }

    fn error(&self, problem: String) -> Diagnostic {
        Diagnostic::error(self.span, format!("`{}` {problem}", self.record))
    }

    pub fn has(&self, field: &str) -> bool {
        (self.stated)(self.record, field).is_some() || self.supplied.get(field).is_some()
    }

    fn value(&mut self, field: &str) -> Result<FieldValue> {
        let value = (self.stated)(self.record, field).or_else(|| self.supplied.get(field));
        let missing = || self.error(format!("has no field `{field}`, which the back end reads"));
        let value = value.ok_or_else(missing)?;
        if !value.is_blank() {
            self.read.0.push((Name::new(field), value.clone()));
        }
        Ok(value)
    }

    fn mistyped(&self, field: &str, wanted: &str) -> Diagnostic {
        self.error(format!("must have {wanted} as its `{field}`"))
    }

    pub fn int(&mut self, field: &str) -> Result<i64> {
        self.value(field)?.int().ok_or_else(|| self.mistyped(field, "a number"))
    }

    pub fn bit(&mut self, field: &str) -> Result<bool> {
        Ok(self.int(field)? != 0)
    }

    pub fn text(&mut self, field: &str) -> Result<Name> {
        self.value(field)?.text().ok_or_else(|| self.mistyped(field, "a string"))
    }

    /// `None` for an empty string.
    pub fn optional_text(&mut self, field: &str) -> Result<Option<Name>> {
        Ok(Some(self.text(field)?).filter(|text| !text.is_empty()))
    }

    pub fn choice<T: Term>(&mut self, field: &str) -> Result<T> {
        let text = self.text(field)?;
        T::from_name(&text).ok_or_else(|| self.error(not_among::<T>(field, &text)))
    }

    /// `None` for an empty string.
    pub fn optional_choice<T: Term>(&mut self, field: &str) -> Result<Option<T>> {
        let Some(text) = self.optional_text(field)? else { return Ok(None) };
        T::from_name(&text).map(Some).ok_or_else(|| self.error(not_among::<T>(field, &text)))
    }

    /// The instruction that a field names, unless it is empty.
    pub fn instruction(&mut self, field: &str) -> Result<Option<InstructionId>> {
        self.optional_text(field)?.map_or(Ok(None), |name| self.find(field, name))
    }

    pub fn instructions(&mut self, field: &str) -> Result<Vec<InstructionId>> {
        let mistyped = |entry: &Self| entry.mistyped(field, "a list of instructions");
        let FieldValue::List(items) = self.value(field)? else { return Err(mistyped(self)) };
        let mut found = Vec::new();
        for item in items {
            found.extend(self.find(field, item.text().ok_or_else(|| mistyped(self))?)?);
        }
        Ok(found)
    }

    pub fn find(&self, field: &str, name: Name) -> Result<Option<InstructionId>> {
        let found = self.set.instruction(&name);
        self.check(found.is_some(), || {
            format!("has `{name}` as its `{field}`, but there is no such instruction")
        })?;
        Ok(found)
    }
}

pub fn not_among<T: Term>(field: &str, text: &str) -> String {
    format!("has \"{text}\" as its `{field}`, which must be one of {}", T::NAMES.join(", "))
}
