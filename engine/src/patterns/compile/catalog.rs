//! What each record means in a pattern, and the tables that need no patterns.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::types::{Mode, TypeSet, Universe, chosen_in};
use super::{Result, instructions, intrinsics, registers};
use crate::dag::{InstructionId, Opcode, RegClassId, RegisterId};
use crate::patterns::fragment::Fragment;
use crate::patterns::platform::KeptFields;
use crate::patterns::{
    ComplexPattern, ComplexPatternId, FieldValue, Fields, Name, NodeInfo, NodeProperties, Origin,
    PatternSet, Predicate, PredicateId, SubRegIndexId,
};
use crate::source::{Diagnostic, Span};
use crate::tablegen::{Record, RecordId, Records, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Other,
    ValueType,
    CondCode,
    /// An index into [`PatternSet::nodes`].
    Node(usize),
    /// An index into [`PatternSet::intrinsics`].
    Intrinsic(usize),
    Fragment,
    Complex(ComplexPatternId),
    Transform,
    Instruction(InstructionId),
    Register(RegisterId),
    /// A `RegisterClass`, or a `RegisterOperand` of it.
    Class(RegClassId),
    SubRegIndex(SubRegIndexId),
    Operand,
    Predicate(PredicateId),
}

pub struct Catalog<'a> {
    pub records: &'a Records,
    /// The default mode, then every `HwMode`.
    pub modes: Vec<Mode<'a>>,
    /// By [`RegClassId`].
    pub class_types: Vec<Vec<Record<'a>>>,
    pub meanings: Meanings,
    /// In the default mode. Nearly every leaf of every pattern asks for them.
    operand_types: FxHashMap<RecordId, TypeSet>,
}

/// The part of a [`Catalog`] that is kept from one revision of the records to the next.
pub struct Meanings {
    pub universe: Universe,
    /// The types that some register class holds.
    pub legal: TypeSet,
    /// The classes that hold each register, by [`RegisterId`].
    pub register_classes: Vec<Vec<RegClassId>>,
    /// The numbers that llvm-tblgen would give to the intrinsics.
    pub intrinsic_numbers: Vec<usize>,
    /// The records of an LLVM target that cannot be read, each with the reason.
    pub unread: Vec<(RecordId, Diagnostic)>,
    kinds: Vec<Kind>,
}

impl std::ops::Deref for Catalog<'_> {
    type Target = Meanings;

    fn deref(&self) -> &Meanings {
        &self.meanings
    }
}

impl std::ops::DerefMut for Catalog<'_> {
    fn deref_mut(&mut self) -> &mut Meanings {
        &mut self.meanings
    }
}

impl<'a> Catalog<'a> {
    pub fn read(records: &'a Records, kept: &KeptFields, set: &mut PatternSet) -> Result<Self> {
        let meanings = Meanings {
            universe: Universe::read(records)?,
            legal: TypeSet::default(),
            register_classes: Vec::new(),
            intrinsic_numbers: Vec::new(),
            unread: Vec::new(),
            kinds: vec![Kind::Other; records.iter().len()],
        };
        let mut catalog = Catalog::with(records, meanings);
        catalog.classify();
        catalog.note_operand_types();
        registers::read(&mut catalog, &kept.register_classes, set)?;
        set.predicates = each(records, "Predicate", read_predicate)?;
        set.nodes = catalog.each_readable("SDNode", Kind::Node, |_, it| read_node(it))?;
        let complex = |index| Kind::Complex(ComplexPatternId::new(index));
        set.complex_patterns =
            catalog.each_readable("ComplexPattern", complex, |_, it| read_complex_pattern(it))?;
        intrinsics::read(&mut catalog, set)?;
        instructions::read(&mut catalog, &kept.instructions, set)?;
        Ok(catalog)
    }

    pub fn with(records: &'a Records, meanings: Meanings) -> Self {
        let named_modes =
            records.derived_from("HwMode").filter(|mode| mode.name() != "DefaultMode");
        let modes = std::iter::once(None).chain(named_modes.map(Some)).collect();
        // A class without types is refused where the classes are read.
        let types = |class: Record<'a>| class.records("RegTypes").unwrap_or_default();
        let class_types = records.derived_from("RegisterClass").map(types).collect();
        Catalog { records, modes, class_types, meanings, operand_types: FxHashMap::default() }
    }

    /// In an LLVM target, notes an error and goes on without the record.
    pub fn tolerate<T>(&mut self, record: Record<'_>, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(error) if self.is_llvm_target() => {
                self.unread.push((record.id(), error));
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    /// Makes each pattern that names `record` one that cannot be read.
    pub fn forget(&mut self, record: Record<'_>) {
        self.kinds[record.id().index()] = Kind::Other;
    }

    /// Reads the records of a class, and gives those that can be read their `kind`, by position.
    pub fn each_readable<T: Send>(
        &mut self,
        class: &str,
        kind: fn(usize) -> Kind,
        read: impl Fn(&Self, Record<'a>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let records: Vec<Record> = self.records.derived_from(class).collect();
        let outcomes: Vec<_> =
            records.par_iter().with_min_len(64).map(|&record| read(self, record)).collect();
        let mut items = Vec::new();
        for (record, outcome) in records.into_iter().zip(outcomes) {
            if let Some(item) = self.tolerate(record, outcome)? {
                self.kinds[record.id().index()] = kind(items.len());
                items.push(item);
            }
        }
        Ok(items)
    }

    fn classify(&mut self) {
        let mut mark = |class: &str, kind: fn(usize) -> Kind| {
            for (index, record) in self.records.derived_from(class).enumerate() {
                self.meanings.kinds[record.id().index()] = kind(index);
            }
        };
        mark("ValueType", |_| Kind::ValueType);
        mark("CondCode", |_| Kind::CondCode);
        mark("Operand", |_| Kind::Operand);
        mark("PatFrags", |_| Kind::Fragment);
        mark("SDNodeXForm", |_| Kind::Transform);
        mark("Instruction", |index| Kind::Instruction(InstructionId::new(index)));
        mark("Register", |index| Kind::Register(RegisterId::new(index)));
        mark("RegisterClass", |index| Kind::Class(RegClassId::new(index)));
        mark("SubRegIndex", |index| Kind::SubRegIndex(SubRegIndexId::new(index)));
        mark("Predicate", |index| Kind::Predicate(PredicateId::new(index)));
        // What depends on the hardware mode is listed as in the default one.
        let records = self.records;
        for record in
            records.derived_from("RegisterOperand").chain(records.derived_from("HwModeSelect"))
        {
            if let kind @ (Kind::Class(_) | Kind::Register(_)) = self.kind(in_mode(record, None)) {
                self.kinds[record.id().index()] = kind;
            }
        }
    }

    /// Our own vocabulary has no `Target`: a manifest takes its place.
    pub fn is_llvm_target(&self) -> bool {
        self.records.class("Target").is_some()
    }

    pub fn kind(&self, record: Record<'_>) -> Kind {
        self.kinds[record.id().index()]
    }

    pub fn types_of_class(&self, class: RegClassId, mode: Mode<'_>) -> TypeSet {
        let types = self.class_types[class.index()].iter();
        types.fold(TypeSet::default(), |set, &ty| set | self.universe.of(ty, mode))
    }

    pub fn types_of_register(&self, register: RegisterId, mode: Mode<'_>) -> TypeSet {
        let classes = self.register_classes[register.index()].iter();
        classes.fold(TypeSet::default(), |set, &class| set | self.types_of_class(class, mode))
    }

    /// The types that an entry of `outs` or `ins` takes.
    pub fn types_of_operand(&self, operand: Record<'_>, mode: Mode<'_>) -> Result<TypeSet> {
        match self.operand_types.get(&operand.id()).filter(|_| mode.is_none()) {
            Some(&types) => Ok(types),
            None => self.read_operand_types(operand, mode),
        }
    }

    fn note_operand_types(&mut self) {
        let classes = ["RegisterClass", "RegisterOperand", "Operand"];
        let operands = classes.iter().flat_map(|class| self.records.derived_from(class));
        let types = |it: Record| Some((it.id(), self.read_operand_types(it, None).ok()?));
        self.operand_types = operands.filter_map(types).collect();
    }

    fn read_operand_types(&self, operand: Record<'_>, mode: Mode<'_>) -> Result<TypeSet> {
        Ok(match self.kind(in_mode(operand, mode)) {
            Kind::Class(class) => self.types_of_class(class, mode),
            _ if operand.get("Type").is_some() => self.universe.of(operand.record("Type")?, mode),
            _ if operand.is_a("PointerLikeRegClass") => TypeSet::POINTER,
            _ => self.universe.all,
        })
    }

    pub fn registers(&self, record: Record<'_>, field: &str) -> Result<Vec<RegisterId>> {
        let id = |item| if let Kind::Register(id) = self.kind(item) { Some(id) } else { None };
        Ok(optional_records(record, field)?.into_iter().filter_map(id).collect())
    }

    pub fn predicates(&self, record: Record<'_>) -> Result<Vec<PredicateId>> {
        let id = |item| if let Kind::Predicate(id) = self.kind(item) { Some(id) } else { None };
        Ok(optional_records(record, "Predicates")?.into_iter().filter_map(id).collect())
    }
}

/// What a `RegisterOperand`, a `RegClassByHwMode` or a `RegisterByHwMode` stands for in `mode`.
fn in_mode<'a>(record: Record<'a>, mode: Mode<'_>) -> Record<'a> {
    let first = || record.get("Objects")?.as_list()?.iter().next()?.as_record();
    let class = record.get("RegClass").and_then(Value::as_record);
    let operand_class = || class.filter(|&class| class != record && record.is_a("RegisterOperand"));
    let chosen = chosen_in(record, mode).or_else(first);
    chosen.or_else(|| Some(in_mode(operand_class()?, mode))).unwrap_or(record)
}

pub fn each<'a, T>(
    records: &'a Records,
    class: &str,
    read: impl FnMut(Record<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    records.derived_from(class).map(read).collect()
}

// LLVM's versions and our own vocabulary differ in which fields they declare, so most fields are
// read as optional.

pub fn optional_bit(record: Record<'_>, field: &str) -> Option<bool> {
    record.get(field)?.as_bit()
}

pub fn flag(record: Record<'_>, field: &str) -> bool {
    optional_bit(record, field) == Some(true)
}

pub fn number(record: Record<'_>, field: &str) -> i64 {
    record.get(field).and_then(Value::as_int).unwrap_or(0)
}

pub fn text<'a>(record: Record<'a>, field: &str) -> &'a str {
    record.get(field).and_then(Value::as_str).unwrap_or("")
}

pub fn optional_text(record: Record<'_>, field: &str) -> Option<String> {
    Some(text(record, field)).filter(|text| !text.is_empty()).map(str::to_owned)
}

pub fn optional_records<'a>(record: Record<'a>, field: &str) -> Result<Vec<Record<'a>>> {
    if record.is_set(field) { record.records(field) } else { Ok(Vec::new()) }
}

pub fn code(record: Record<'_>, field: &str) -> Fragment {
    Fragment::parse(text(record, field), record.field_span(field))
}

pub fn origin(record: Record<'_>) -> Origin {
    let mut instantiations = record.chain();
    let span = instantiations.remove(0).span;
    let fields = ["Predicates", "AddedComplexity", "AsmString", "Defs", "Uses", "Constraints"];
    let assigned = fields.into_iter().filter_map(|field| record.field_span(field));
    let mut influences: Vec<Span> = record.classes().rev().map(|class| class.span()).collect();
    for found in assigned {
        let holds = |it: &Span| it.file == found.file && it.range().contains(&found.range().start);
        if !holds(&span) && !influences.iter().any(holds) {
            influences.push(found);
        }
    }
    Origin { span, instantiations, influences }
}

pub fn kept_fields(record: Record<'_>, names: &[Name]) -> Fields {
    fn convert(value: Value<'_>) -> Option<FieldValue> {
        Some(match value {
            Value::Str(text) => FieldValue::Text(Name::new(text)),
            Value::Record(record) => FieldValue::Text(Name::new(record.name())),
            Value::List(items) => FieldValue::List(items.iter().filter_map(convert).collect()),
            _ => FieldValue::Int(value.as_int()?),
        })
    }
    let says_something = |value: &FieldValue| match value {
        FieldValue::Int(int) => *int != 0,
        FieldValue::Text(text) => !text.is_empty(),
        FieldValue::List(items) => !items.is_empty(),
    };
    let field = |&name: &Name| Some((name, convert(record.get(&name)?).filter(says_something)?));
    Fields(names.iter().filter_map(field).collect())
}

pub fn properties(record: Record<'_>) -> Result<NodeProperties> {
    let property = |property: Record| match property.name() {
        "SDNPCommutative" => NodeProperties::COMMUTATIVE,
        "SDNPAssociative" => NodeProperties::ASSOCIATIVE,
        "SDNPHasChain" => NodeProperties::HAS_CHAIN,
        "SDNPOutGlue" => NodeProperties::OUT_GLUE,
        "SDNPInGlue" => NodeProperties::IN_GLUE,
        "SDNPOptInGlue" => NodeProperties::OPTIONAL_IN_GLUE,
        "SDNPMayLoad" => NodeProperties::MAY_LOAD,
        "SDNPMayStore" => NodeProperties::MAY_STORE,
        "SDNPSideEffect" => NodeProperties::SIDE_EFFECT,
        "SDNPMemOperand" => NodeProperties::MEM_OPERAND,
        "SDNPVariadic" => NodeProperties::VARIADIC,
        "SDNPWantRoot" => NodeProperties::WANT_ROOT,
        "SDNPWantParent" => NodeProperties::WANT_PARENT,
        _ => NodeProperties::empty(),
    };
    Ok(optional_records(record, "Properties")?.into_iter().map(property).collect())
}

pub fn read_predicate(record: Record<'_>) -> Result<Predicate> {
    let condition = code(record, "CondString");
    Ok(Predicate { name: Name::new(record.name()), condition, span: record.span() })
}

fn opcode(node: Record<'_>) -> Result<Opcode> {
    node.string("Opcode").map(Opcode::from_qualified_name)
}

fn read_node(record: Record<'_>) -> Result<NodeInfo> {
    Ok(NodeInfo {
        name: Name::new(record.name()),
        opcode: opcode(record)?,
        properties: properties(record)?,
        summary: optional_text(record, "Summary"),
        span: record.span(),
    })
}

fn read_complex_pattern(record: Record<'_>) -> Result<ComplexPattern> {
    let operand_count = u8::try_from(record.int("NumOperands")?)
        .map_err(|_| record.error("a ComplexPattern gives from 0 to 255 operands"))?;
    let mut properties = properties(record)?;
    if flag(record, "WantsRoot") {
        properties |= NodeProperties::WANT_ROOT;
    }
    if flag(record, "WantsParent") {
        properties |= NodeProperties::WANT_PARENT;
    }
    Ok(ComplexPattern {
        name: Name::new(record.name()),
        selector: Name::new(record.string("SelectFunc")?),
        operand_count: operand_count.into(),
        on_immediate: None,
        roots: record.records("RootNodes")?.into_iter().map(opcode).collect::<Result<_>>()?,
        properties,
        complexity: match record.int("Complexity")? {
            -1 => 3 * i32::from(operand_count),
            given => given as i32,
        },
        summary: optional_text(record, "Summary"),
        span: record.span(),
    })
}
