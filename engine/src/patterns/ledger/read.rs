//! From records to a [`Ledger`].

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::tables::{self, Cell};
use super::{
    ASSEMBLER_PREDICATES, CLASSES, Entry, EntryId, Field, Ledger, Term, TermId, is_modelled,
};
use crate::patterns::checkout::Checkout;
use crate::patterns::compile::origin;
use crate::patterns::fragment::Fragment;
use crate::patterns::{Family, Name};
use crate::source::{SourceMap, Span};
use crate::tablegen::{Bits, Class, Record, RecordId, Records, StepKind, Value};

/// Fields that back ends look for on any record, whichever class declares them.
const CUSTOMARY_FIELDS: &str = "Inst SoftFail Objects DecoderMethod EncoderMethod PrintMethod \
    OperandType OperandNamespace ParserMatchClass MCOperandPredicate hasCompleteDecoder";

/// Classes that back ends look for by name, and that some targets have declared themselves.
const CUSTOMARY_CLASSES: [&str; 3] = ["ProcessorAlias", "RegClassByHwMode", "RegisterByHwMode"];

const PASSIVE_CLASSES: &str = "PatFrags SDNodeXForm ComplexPattern SDNode SDTypeProfile \
    SDTypeConstraint Predicate RegisterOperand Operand AsmOperandClass LLVMType";

/// A record with one of these classes is of that kind; any other is of its last class.
const MAIN_CLASSES: &str = "Instruction Intrinsic Pattern Processor SubtargetFeature Register \
    RegisterClass GIComplexPatternEquiv GISDNodeXFormEquiv";

const UNORDERED_FIELDS: [&str; 2] = ["Properties", "SuperClasses"];

/// What records with the same classes and declarations have in common.
struct Layout {
    kind: Name,
    classes: Vec<Name>,
    is_passive: bool,
    /// The position and the name of each field that a back end can read.
    fields: Vec<(usize, Name)>,
}

struct Reader<'a> {
    records: &'a Records,
    sources: &'a SourceMap,
    checkout: &'a Checkout,
    unread: &'a FxHashSet<RecordId>,
    cells: FxHashMap<RecordId, Vec<Cell<'a>>>,
    layouts: FxHashMap<usize, Rc<Layout>>,
    /// Each record that has an entry, in the order of the entries.
    queue: IndexSet<Record<'a>, FxBuildHasher>,
    entries: Vec<Entry>,
    used: FxHashSet<RecordId>,
    terms: IndexSet<Term, FxBuildHasher>,
    known_values: FxHashMap<usize, TermId>,
    names: IndexSet<Name, FxBuildHasher>,
    spans: IndexSet<Span, FxBuildHasher>,
}

/// `unread` has the records that the typed model could not take in.
pub fn read(
    records: &Records,
    sources: &SourceMap,
    checkout: &Checkout,
    family: Family,
    unread: &FxHashSet<RecordId>,
) -> Ledger {
    let mut reader = Reader {
        records,
        sources,
        checkout,
        unread,
        cells: tables::cells(records),
        layouts: FxHashMap::default(),
        queue: IndexSet::default(),
        entries: Vec::new(),
        used: FxHashSet::default(),
        terms: IndexSet::default(),
        known_values: FxHashMap::default(),
        names: IndexSet::default(),
        spans: IndexSet::default(),
    };
    let instructions = records.derived_from("Instruction").map(|it| reader.entry(it)).collect();
    let mut passive = Vec::new();
    for record in records.iter() {
        let layout = reader.layout(record);
        let is_in_table = reader.cells.contains_key(&record.id());
        let is_mere_value = record.is_anonymous() && record.chain()[0].kind == StepKind::Instance;
        match layout.kind.as_str() {
            _ if is_in_table || unread.contains(&record.id()) => _ = reader.entry(record),
            "Pattern" => record.fields().for_each(|(_, value)| reader.mark_uses(value)),
            "Intrinsic" if is_of_another_target(record, family) => {}
            _ if layout.classes.is_empty() || is_mere_value => {}
            _ if layout.is_passive => passive.push(record),
            _ => _ = reader.entry(record),
        }
    }
    reader.fill_entries();
    let used = std::mem::take(&mut reader.used);
    passive.into_iter().for_each(|record| _ = reader.entry(record));
    reader.fill_entries();
    for (entry, record) in reader.entries.iter_mut().zip(&reader.queue) {
        entry.is_used = used.contains(&record.id());
    }
    let ids = |classes: &[&str]| {
        let members = classes.iter().flat_map(|class| records.derived_from(class));
        members.filter_map(|it| reader.queue.get_index_of(&it)).map(EntryId::new).collect()
    };
    let mut ledger = Ledger {
        processors: ids(&["Processor"]),
        tables: ids(&["GenericTable", "InstrMapping"]),
        has_assembler: records.derived_from("AsmParser").any(|it| reader.is_in_target(it.span())),
        has_global_isel: records.derived_from("RegisterBank").len() > 0,
        entries: reader.entries,
        instructions,
        terms: reader.terms.into_iter().collect(),
        names: reader.names.into_iter().collect(),
        spans: reader.spans.into_iter().collect(),
    };
    spread_uncovered(&mut ledger);
    ledger
}

fn is_of_another_target(intrinsic: Record, family: Family) -> bool {
    let own = if family == Family::Nvptx { &["", "nvvm"][..] } else { &["", "amdgcn", "r600"] };
    !own.contains(&intrinsic.string("TargetPrefix").unwrap_or(""))
}

/// The model covers a fragment or a predicate only where a pattern that it has read uses it.
fn spread_uncovered(ledger: &mut Ledger) {
    let seeds = ledger.entries.iter().filter(|entry| entry.is_uncovered);
    let mut pending: Vec<TermId> = seeds.flat_map(|it| &it.fields).map(|it| it.value).collect();
    let mut seen = FxHashSet::default();
    while let Some(term) = pending.pop() {
        match ledger[term] {
            _ if !seen.insert(term) => {}
            Term::Record(id) if ledger[id].is_passive => {
                ledger.entries[id.index()].is_uncovered = true;
                pending.extend(ledger[id].fields.iter().map(|field| field.value));
            }
            _ => pending.extend(ledger.parts(term)),
        }
    }
}

impl<'a> Reader<'a> {
    fn is_in_target(&self, span: Span) -> bool {
        let path = self.sources.file(span.file).path();
        let name = path.rsplit('/').next().unwrap_or(path);
        let declares_intrinsics = name.starts_with("Intrinsics") && name != "Intrinsics.td";
        declares_intrinsics || !path.contains("include/llvm/")
    }

    fn layout(&mut self, record: Record<'a>) -> Rc<Layout> {
        if let Some(layout) = self.layouts.get(&record.layout_key()) {
            return layout.clone();
        }
        let is_llvms = |class: &Class| {
            !self.is_in_target(class.span()) || CUSTOMARY_CLASSES.contains(&class.name())
        };
        let classes: Vec<Class> = record.classes().filter(is_llvms).collect();
        let among = |list: &'static str| {
            list.split(' ').find(|&name| classes.iter().any(|class| class.name() == name))
        };
        let (main, passive) = (among(MAIN_CLASSES), among(PASSIVE_CLASSES));
        let last = classes.last().copied().or(record.classes().next_back()).map(Class::name);
        let is_readable = |name: &str| {
            classes.iter().any(|class| class.declares(name))
                || CUSTOMARY_FIELDS.split(' ').any(|known| known == name)
                || name.starts_with("TypeOf_")
        };
        let fields = record.fields().enumerate().filter(|(_, (name, _))| is_readable(name));
        let mut layout = Layout {
            kind: Name::new(main.or(passive).or(last).unwrap_or("def")),
            classes: classes.iter().map(|class| Name::new(class.name())).collect(),
            is_passive: main.is_none() && passive.is_some(),
            fields: fields.map(|(at, (name, _))| (at, Name::new(name))).collect(),
        };
        if layout.is_passive {
            // Those such as `PatLeaf` only fill in the fields of the one that counts.
            layout.classes = vec![layout.kind];
        }
        layout.fields.sort_by_key(|&(_, name)| name);
        self.layouts.entry(record.layout_key()).or_insert(Rc::new(layout)).clone()
    }

    fn entry(&mut self, record: Record<'a>) -> EntryId {
        EntryId::new(self.queue.insert_full(record).0)
    }

    fn fill_entries(&mut self) {
        while let Some(&record) = self.queue.get_index(self.entries.len()) {
            let entry = self.read_entry(record);
            self.entries.push(entry);
        }
    }

    /// Notes the records in a value that the ledger does not keep.
    fn mark_uses(&mut self, value: Value<'a>) {
        match value {
            Value::Record(record) => _ = self.reference(record),
            Value::List(items) => items.iter().for_each(|item| self.mark_uses(item)),
            Value::Dag(dag) => {
                self.mark_uses(dag.operator());
                dag.args().for_each(|argument| self.mark_uses(argument.value));
            }
            _ => {}
        }
    }

    fn read_entry(&mut self, record: Record<'a>) -> Entry {
        let layout = self.layout(record);
        let (kind, span) = (layout.kind, record.span());
        let is_unread = self.unread.contains(&record.id());
        let mut fields = Vec::new();
        for &(at, name) in &layout.fields {
            let (value, span) = record.field_at(at);
            if is_blank(value) && !is_tristate(kind, name) && name != "IntrProperties" {
                continue;
            }
            if !layout.is_passive && !is_unread && is_modelled(&kind, &name) {
                self.mark_uses(value);
            } else if let Some((name, term)) = self.field(record, kind, name, value) {
                fields.push((name, term, span));
            }
        }
        if kind == "Instruction" {
            fields.extend(self.operand_fields(record));
        }
        let cells = self.cells.remove(&record.id()).unwrap_or_default();
        for (name, value, span) in cells.iter().copied().filter(|&(_, value, _)| !is_blank(value)) {
            fields.push((name, self.term(value), span));
        }
        let classes = layout.classes.iter().map(|it| self.intern(Term::Printed(it.to_string())));
        let classes = Term::Set(classes.collect());
        fields.push((Name::new(CLASSES), self.intern(classes), span));

        let name = match kind.as_str() {
            "Processor" | "ProcessorAlias" => record.string("Name").unwrap_or(""),
            _ if record.name().contains("anonymous_") => "",
            _ => record.name(),
        };
        let field = |(name, value, span)| Field {
            name: self.names.insert_full(name).0 as u32,
            value,
            span: self.spans.insert_full(span).0 as u32,
        };
        Entry {
            name: name.to_owned(),
            kind,
            fields: fields.into_iter().map(field).collect(),
            span,
            origin: (kind != "Instruction").then(|| origin(record)),
            is_passive: layout.is_passive && cells.is_empty(),
            is_used: false,
            is_own: self.is_in_target(span) && !["Intrinsic", "Processor"].contains(&&*kind),
            is_uncovered: is_unread || ["HwMode", "GICombineRule"].contains(&&*kind),
        }
    }

    /// A field in the form in which a back end sees it, or nothing if none does.
    fn field(
        &mut self,
        record: Record<'a>,
        kind: Name,
        name: Name,
        value: Value<'a>,
    ) -> Option<(Name, TermId)> {
        let is_on = |record: Record, field| record.get(field).and_then(Value::as_bit) == Some(true);
        let term = match (kind.as_str(), name.as_str()) {
            ("Instruction", "Inst" | "SoftFail") if is_on(record, "isPseudo") => return None,
            ("Instruction" | "InstAlias" | "MnemonicAlias", "Predicates")
                if !self.unread.contains(&record.id()) =>
            {
                self.mark_uses(value);
                let tests = self.assembler_tests(record);
                let name = Name::new(ASSEMBLER_PREDICATES);
                return (!tests.is_empty()).then(|| (name, self.intern(Term::Set(tests))));
            }
            // The model compares the names of operands.
            ("Instruction", "InOperandList" | "OutOperandList") => {
                let operands = value.as_dag()?.args().map(|operand| self.term(operand.value));
                Term::List(operands.collect())
            }
            ("RegisterClass", "MemberList") => {
                let list = value.as_dag()?;
                let members = list.args().map(|member| member.value);
                Term::Dag(
                    [list.operator()]
                        .into_iter()
                        .chain(members)
                        .map(|it| (self.term(it), None))
                        .collect(),
                )
            }
            ("Intrinsic", "DisableDefaultAttributes") => return None,
            ("Intrinsic", "IntrProperties") => {
                let defaults = self.records.derived_from("IntrinsicProperty").filter(|&it| {
                    !is_on(record, "DisableDefaultAttributes") && is_on(it, "IsDefault")
                });
                self.set(record.records(&name).ok()?.into_iter().chain(defaults))
            }
            ("Processor", "Features" | "TuneFeatures") | ("SubtargetFeature", "Implies") => {
                self.set(with_implied(record.records(&name).ok()?))
            }
            ("Predicate", "CondString") => {
                let mut condition = Fragment::parse(value.as_str()?, None);
                self.checkout.link_condition(&mut condition);
                Term::Text(condition.linked().tokens().to_owned())
            }
            (_, name) if UNORDERED_FIELDS.contains(&name) && record.records(name).is_ok() => {
                self.set(record.records(name).ok()?)
            }
            _ => return Some((name, self.term(value))),
        };
        Some((name, self.intern(term)))
    }

    /// The disassembler takes an operand's fixed bits from the field of its name.
    fn operand_fields(&mut self, instruction: Record<'a>) -> Vec<(Name, TermId, Span)> {
        let lists = ["OutOperandList", "InOperandList"].map(|list| instruction.get(list)?.as_dag());
        let names = lists.into_iter().flatten().flat_map(|list| list.args());
        let fixed = names.filter(|_| instruction.get("Inst").is_some()).filter_map(|operand| {
            let name = operand.name?;
            let value = instruction.get(name)?.as_int().filter(|&value| value != 0)?;
            Some((Name::new(name), self.intern(Term::Number(value)), instruction.field_span(name)?))
        });
        fixed.collect()
    }

    /// The parts of the conjunction that the record's assembler predicates make.
    fn assembler_tests(&mut self, record: Record<'a>) -> Vec<TermId> {
        let predicates = record.records("Predicates").unwrap_or_default().into_iter();
        let for_assembler =
            predicates.filter(|it| it.int("AssemblerMatcherPredicate").ok() == Some(1));
        let mut pending: Vec<Value> =
            for_assembler.filter_map(|it| it.get("AssemblerCondDag")).collect();
        let mut tests = Vec::new();
        while let Some(test) = pending.pop() {
            match test.as_dag().filter(|dag| dag.operator().to_string() == "all_of") {
                Some(all) => pending.extend(all.args().map(|argument| argument.value)),
                None => tests.push(self.term(test)),
            }
        }
        tests
    }

    fn intern(&mut self, term: Term) -> TermId {
        TermId::new(self.terms.insert_full(term).0)
    }

    fn set(&mut self, records: impl IntoIterator<Item = Record<'a>>) -> Term {
        Term::Set(records.into_iter().map(|record| self.term(Value::Record(record))).collect())
    }

    fn reference(&mut self, record: Record<'a>) -> EntryId {
        self.used.insert(record.id());
        self.entry(record)
    }

    fn term(&mut self, value: Value<'a>) -> TermId {
        if let Some(&known) = value.key().and_then(|key| self.known_values.get(&key)) {
            return known;
        }
        let term = match value {
            Value::Str(text) => Term::Text(without_serial_numbers(text)),
            Value::Record(record) => Term::Record(self.reference(record)),
            Value::List(items) => Term::List(items.iter().map(|item| self.term(item)).collect()),
            Value::Dag(dag) => {
                let arguments = dag.args().map(|argument| (argument.value, argument.name));
                let parts = std::iter::once((dag.operator(), dag.name())).chain(arguments);
                Term::Dag(
                    parts.map(|(value, name)| (self.term(value), name.map(Name::new))).collect(),
                )
            }
            Value::Bits(bits) if bits.width() > 64 || bits.as_int().is_none() => {
                Term::Printed(encoding(bits))
            }
            _ => value.as_int().map_or_else(|| Term::Printed(value.to_string()), Term::Number),
        };
        let id = self.intern(term);
        self.known_values.extend(value.key().map(|key| (key, id)));
        id
    }
}

fn is_blank(value: Value) -> bool {
    match value {
        Value::Unset | Value::Str("") => true,
        Value::List(items) => items.iter().len() == 0,
        Value::Bits(bits) if bits.width() > 64 => false,
        _ => value.as_int() == Some(0),
    }
}

/// Whether `?` means something else than 0 or the empty list.
fn is_tristate(kind: Name, field: Name) -> bool {
    match kind.as_str() {
        "PatFrags" => field == "IsTruncStore" || field.ends_with("OrStronger"),
        _ => ["SchedRW", "Inst"].contains(&field.as_str()),
    }
}

fn with_implied(features: Vec<Record>) -> IndexSet<Record> {
    let mut all = IndexSet::from_iter(features);
    let mut next = 0;
    while let Some(&feature) = all.get_index(next) {
        all.extend(feature.records("Implies").unwrap_or_default());
        next += 1;
    }
    all
}

/// Any edit above an anonymous record changes its number.
fn without_serial_numbers(text: &str) -> String {
    let mut parts = text.split("anonymous_");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + "anonymous" + part.trim_start_matches(char::is_numeric))
}

/// From the highest bit down, with runs joined: `0111 vdst{7-0} ?? 1`.
fn encoding(bits: Bits) -> String {
    let mut runs: Vec<(String, Option<(u32, u32)>)> = Vec::new();
    for bit in bits.iter().rev() {
        let source = bit.as_bit_of();
        match (runs.last_mut(), source) {
            (Some((name, Some((_, low)))), Some((other, at)))
                if name == other && *low == at + 1 =>
            {
                *low = at
            }
            (_, Some((name, at))) => runs.push((name.to_owned(), Some((at, at)))),
            (Some((digits, None)), None) => *digits += &bit.to_string(),
            (_, None) => runs.push((bit.to_string(), None)),
        }
    }
    let spell = |(text, range): (String, Option<(u32, u32)>)| match range {
        Some((high, low)) if high == low => format!("{text}{{{high}}}"),
        Some((high, low)) => format!("{text}{{{high}-{low}}}"),
        None => text,
    };
    runs.into_iter().map(spell).collect::<Vec<_>>().join(" ")
}
