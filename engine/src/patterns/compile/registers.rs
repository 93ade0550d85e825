//! Registers, their classes, and the set language in which a class lists its members.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Result;
use super::catalog::{Catalog, Kind, each, kept_fields, number, optional_text, origin, text};
use crate::dag::{RegClassId, RegisterId};
use crate::patterns::{Name, PatternSet, Register, RegisterClass, SubRegIndex};
use crate::tablegen::{Dag, Record, RecordId, Value};

/// Classes that list classes that list classes.
const MAX_NESTING: usize = 100;

pub fn read(catalog: &mut Catalog<'_>, kept: &[String], set: &mut PatternSet) -> Result<()> {
    let records = catalog.records;
    set.registers = each(records, "Register", |record| {
        let asm_name = Name::new(text(record, "AsmName"));
        Ok(Register { name: Name::new(record.name()), asm_name, span: record.span() })
    })?;
    set.sub_reg_indices = each(records, "SubRegIndex", |record| {
        let [offset, bits] = ["Offset", "Size"].map(|field| number(record, field).max(0) as u32);
        Ok(SubRegIndex { name: Name::new(record.name()), offset, bits, span: record.span() })
    })?;

    let kept: Vec<Name> = kept.iter().map(|name| Name::new(name)).collect();
    let mut lists = MemberLists { catalog, done: FxHashMap::default(), depth: 0 };
    let members = records.derived_from("RegisterClass").map(|class| lists.of_class(class));
    let mut members = members.collect::<Vec<_>>().into_iter();
    set.register_classes = each(records, "RegisterClass", |record| {
        let members = members.next().expect("there is one for each class");
        let members = catalog.tolerate(record, members)?.unwrap_or_default();
        let universe = &catalog.universe;
        let types = record.records("RegTypes")?.into_iter();
        let types: Vec<_> = types.flat_map(|ty| universe.members(universe.of(ty, None))).collect();
        let bits = match number(record, "Size") {
            ..=0 => types.first().map_or(0, |ty| ty.bits()),
            size => size as u32,
        };
        Ok(RegisterClass {
            name: Name::new(record.name()),
            types,
            bits,
            members: members.into_iter().collect(),
            fields: kept_fields(record, &kept),
            summary: optional_text(record, "Summary"),
            origin: origin(record),
        })
    })?;

    catalog.register_classes = vec![Vec::new(); set.registers.len()];
    for (index, class) in set.register_classes.iter().enumerate() {
        let id = RegClassId::new(index);
        for member in &class.members {
            catalog.register_classes[member.index()].push(id);
        }
        let types = catalog.modes.iter().map(|&mode| catalog.types_of_class(id, mode));
        let legal = types.fold(catalog.legal, |legal, types| legal | types);
        catalog.legal = legal;
    }
    Ok(())
}

type Members = IndexSet<RegisterId, FxBuildHasher>;

struct MemberLists<'c, 'a> {
    catalog: &'c Catalog<'a>,
    done: FxHashMap<RecordId, Members>,
    depth: usize,
}

impl MemberLists<'_, '_> {
    fn of_class(&mut self, class: Record<'_>) -> Result<Members> {
        if let Some(members) = self.done.get(&class.id()) {
            return Ok(members.clone());
        }
        let members = self.evaluate(class, Value::Dag(class.dag("MemberList")?))?;
        self.done.insert(class.id(), members.clone());
        Ok(members)
    }

    fn evaluate(&mut self, class: Record<'_>, value: Value<'_>) -> Result<Members> {
        if self.depth == MAX_NESTING {
            return Err(class.error(format!("the members nest more than {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let members = self.members(class, value);
        self.depth -= 1;
        members
    }

    fn members(&mut self, class: Record<'_>, value: Value<'_>) -> Result<Members> {
        Ok(match value {
            Value::Record(record) => match self.catalog.kind(record) {
                Kind::Register(id) => Members::from_iter([id]),
                Kind::Class(_) => self.of_class(record)?,
                // The registers of a `RegisterTuples` have no records, so no pattern names them.
                _ if record.is_a("RegisterTuples") => Members::default(),
                _ => return Err(class.error(format!("`{value}` is not a register or a class"))),
            },
            Value::List(items) => self.union(class, items.iter())?,
            Value::Dag(dag) => self.operate(class, dag)?,
            _ => return Err(class.error(format!("`{value}` is not a list of registers"))),
        })
    }

    fn union<'v>(
        &mut self,
        class: Record<'_>,
        values: impl Iterator<Item = Value<'v>>,
    ) -> Result<Members> {
        let mut members = Members::default();
        for value in values {
            members.extend(self.evaluate(class, value)?);
        }
        Ok(members)
    }

    fn operate(&mut self, class: Record<'_>, dag: Dag<'_>) -> Result<Members> {
        let malformed = || class.error(format!("`{dag}` is not a list of registers"));
        let operator = dag.operator().as_record().ok_or_else(malformed)?.name();
        let mut values = dag.args().map(|arg| arg.value);
        match operator {
            "add" => return self.union(class, values),
            "sequence" => return self.sequence(class, dag),
            "interleave" => {
                let mut ranked = Vec::new();
                for value in values {
                    ranked.extend(self.evaluate(class, value)?.into_iter().enumerate());
                }
                ranked.sort_by_key(|&(rank, _)| rank);
                return Ok(ranked.into_iter().map(|(_, member)| member).collect());
            }
            _ => {}
        }
        let first = self.evaluate(class, values.next().ok_or_else(malformed)?)?;
        if let "sub" | "and" = operator {
            let rest = self.union(class, values)?;
            let kept = |member: &RegisterId| rest.contains(member) == (operator == "and");
            return Ok(first.into_iter().filter(kept).collect());
        }
        let count = values.next().and_then(Value::as_int).and_then(|n| usize::try_from(n).ok());
        let count = count.ok_or_else(malformed)?;
        let (len, members) = (first.len(), first.iter().copied());
        Ok(match operator {
            "shl" => members.skip(count).collect(),
            "trunc" => members.take(count).collect(),
            "decimate" if count > 0 => members.step_by(count).collect(),
            "rotl" => members.cycle().skip(count % len.max(1)).take(len).collect(),
            "rotr" => members.cycle().skip(len - count % len.max(1)).take(len).collect(),
            _ => return Err(malformed()),
        })
    }

    /// `(sequence "R%u", first, last)`, with an optional step.
    fn sequence(&mut self, class: Record<'_>, dag: Dag<'_>) -> Result<Members> {
        let int = |index| dag.arg(index).and_then(|arg| arg.value.as_int());
        let format = dag.arg(0).and_then(|arg| arg.value.as_str());
        let step = int(3).unwrap_or(1).unsigned_abs().max(1) as usize;
        let (Some(format), Some(first @ 0..), Some(last @ 0..)) = (format, int(1), int(2)) else {
            return Err(class.error("write a sequence as `(sequence \"R%u\", 0, 3)`"));
        };
        let mut members = Members::default();
        let format = format.replace("%d", "%u");
        if !format.contains("%u") {
            return Err(class.error("the name in a sequence needs a `%u` for the number"));
        }
        for offset in (0..=(last - first).abs()).step_by(step) {
            let name =
                format.replace("%u", &(first + offset * (last - first).signum()).to_string());
            let register = self.catalog.records.get(&name);
            let register =
                register.ok_or_else(|| class.error(format!("`{name}` is not defined")))?;
            members.extend(self.evaluate(class, Value::Record(register))?);
        }
        Ok(members)
    }
}
