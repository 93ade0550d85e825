//! Instructions: their operands, constraints and flags.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::catalog::{Catalog, Kind, flag, kept_fields, optional_bit, optional_text, origin, text};
use super::{Result, asm};
use crate::patterns::{
    DefaultOperand, Fields, Instruction, InstructionFlags as Flags, MachineOperand, Name,
    NodeProperties, OperandKind, PatternSet, Pseudo, ResultKind, SourceKind,
};
use crate::source::Diagnostic;
use crate::tablegen::{Dag, Record, Value};

const FLAG_FIELDS: [(&str, Flags); 19] = [
    ("isTerminator", Flags::TERMINATOR),
    ("isBranch", Flags::BRANCH),
    ("isReturn", Flags::RETURN),
    ("isCall", Flags::CALL),
    ("isBarrier", Flags::BARRIER),
    ("mayLoad", Flags::MAY_LOAD),
    ("mayStore", Flags::MAY_STORE),
    ("hasSideEffects", Flags::SIDE_EFFECTS),
    ("isCommutable", Flags::COMMUTABLE),
    ("isConvergent", Flags::CONVERGENT),
    ("isMoveImm", Flags::MOVE_IMMEDIATE),
    ("isMoveReg", Flags::MOVE_REGISTER),
    ("isCompare", Flags::COMPARE),
    ("isReMaterializable", Flags::REMATERIALIZABLE),
    ("isAsCheapAsAMove", Flags::CHEAP_AS_A_MOVE),
    ("isNotDuplicable", Flags::NOT_DUPLICABLE),
    ("isPseudo", Flags::PSEUDO),
    ("usesCustomInserter", Flags::CUSTOM_INSERTER),
    ("hasPostISelHook", Flags::POST_ISEL_HOOK),
];

pub fn is_instruction_flag(field: &str) -> bool {
    FLAG_FIELDS.iter().any(|&(known, _)| known == field)
}

/// An entry of `outs` or `ins`.
pub struct Slot<'a> {
    pub name: &'a str,
    pub record: Record<'a>,
    /// From `MIOperandInfo`, with their names. Empty for most operands.
    pub parts: Vec<(Record<'a>, Option<&'a str>)>,
    pub defaults: Option<Dag<'a>>,
}

/// The entries of the operand list in `field`, without `variable_ops`.
pub fn slots<'a>(instruction: Record<'a>, field: &str) -> Result<Vec<Slot<'a>>> {
    let list = instruction.dag(field)?;
    let mut slots = Vec::with_capacity(list.arg_count());
    for arg in list.args() {
        // `(Address $base, $offset):$address` names the parts in place.
        let renamed = arg.value.as_dag();
        let record = renamed.map_or(arg.value, Dag::operator).as_record();
        let record = record
            .ok_or_else(|| instruction.error(format!("`{}` is not an operand", arg.value)))?;
        if record.name() == "variable_ops" {
            continue;
        }
        let dag = |field| record.get(field).and_then(Value::as_dag);
        let info = dag("MIOperandInfo").into_iter().flat_map(Dag::args).enumerate();
        let parts = info.filter_map(|(index, part)| {
            let name = renamed.and_then(|names| names.arg(index)?.name).or(part.name);
            Some((part.value.as_record()?, name))
        });
        let name = arg.name.unwrap_or_default();
        slots.push(Slot { name, record, parts: parts.collect(), defaults: dag("DefaultOps") });
    }
    Ok(slots)
}

pub fn read(catalog: &mut Catalog<'_>, kept: &[String], set: &mut PatternSet) -> Result<()> {
    let kept: Vec<Name> = kept.iter().map(|name| Name::new(name)).collect();
    let records: Vec<_> = catalog.records.derived_from("Instruction").collect();
    // Errors are kept in order, so that the same one is reported on every run.
    let read = |&record: &Record| read_instruction(catalog, record, &kept).map(Arc::new);
    let read: Vec<_> = records.par_iter().map(read).collect();
    let mut instructions = Vec::new();
    for (&record, outcome) in records.iter().zip(read) {
        let instruction = catalog.tolerate(record, outcome)?;
        if instruction.is_none() {
            catalog.forget(record);
        }
        instructions.push(instruction.unwrap_or_else(|| bare_instruction(record).into()));
    }
    let mut roles = FxHashMap::default();
    for (instruction, &record) in instructions.iter().zip(&records) {
        for &role in &instruction.roles {
            if let Some(first) = roles.insert(role, record) {
                let error = record.error(format!("two instructions have the role `{role}`"));
                return Err(error.with_note(first.span(), format!("`{first:?}` is the other")));
            }
        }
    }
    set.instructions = instructions.into_iter().collect();
    let is_instruction =
        |name: &str| catalog.records.get(name).is_some_and(|it| it.is_a("Instruction"));
    match Pseudo::NAMES.iter().find(|(name, _)| !is_instruction(name)) {
        Some((name, _)) => Err(Diagnostic::error(
            None,
            format!("the set does not define `{name}`; it must start with common/common.td"),
        )),
        None => Ok(()),
    }
}

/// With what can be said of any record.
fn bare_instruction(record: Record<'_>) -> Instruction {
    let set_flags = FLAG_FIELDS.iter().filter(|(field, _)| flag(record, field));
    Instruction {
        name: Name::new(record.name()),
        pseudo: Pseudo::from_name(record.name()),
        asm: text(record, "AsmString").to_owned(),
        syntax: Vec::new(),
        operands: Vec::new(),
        output_count: 0,
        implicit_defs: Vec::new(),
        implicit_uses: Vec::new(),
        flags: set_flags.map(|&(_, flag)| flag).collect(),
        predicates: Vec::new(),
        roles: Vec::new(),
        fields: Fields::default(),
        summary: optional_text(record, "Summary"),
        origin: origin(record),
    }
}

pub fn read_instruction(
    catalog: &Catalog<'_>,
    record: Record<'_>,
    kept: &[Name],
) -> Result<Instruction> {
    let count = |field| record.dag(field).map_or(0, Dag::arg_count);
    let mut operands = Vec::with_capacity(count("OutOperandList") + count("InOperandList"));
    for slot in slots(record, "OutOperandList")? {
        flatten(catalog, record, &slot, &mut operands)?;
    }
    let output_count = operands.len();
    for slot in slots(record, "InOperandList")? {
        flatten(catalog, record, &slot, &mut operands)?;
    }
    let last = record.dag("InOperandList")?.args().next_back();
    let last = last.and_then(|arg| arg.value.as_record());
    let is_variadic = last.is_some_and(|last| last.name() == "variable_ops");
    let roles = if record.is_set("Roles") { record.strings("Roles")? } else { Vec::new() };

    let mut instruction = Instruction {
        operands,
        output_count,
        implicit_defs: catalog.registers(record, "Defs")?,
        implicit_uses: catalog.registers(record, "Uses")?,
        predicates: catalog.predicates(record)?,
        roles: roles.into_iter().map(Name::new).collect(),
        fields: kept_fields(record, kept),
        ..bare_instruction(record)
    };
    instruction.flags.set(Flags::VARIADIC, is_variadic);
    let error_in = |field: &str, why: String| {
        let error = record.error(format!("in the {field} of `{record:?}`: {why}"));
        error.with_note(record.field_span(field), format!("it is \"{}\"", text(record, field)))
    };
    apply_constraints(&mut instruction, text(record, "Constraints"))
        .map_err(|why| error_in("Constraints", why))?;
    match asm::parse(&instruction.asm, |name| instruction.operand_index(name)) {
        Ok(syntax) => instruction.syntax = syntax,
        // LLVM never prints these, and so never checks their strings.
        Err(_) if flag(record, "isCodeGenOnly") => {}
        Err(why) => return Err(error_in("AsmString", why)),
    }
    Ok(instruction)
}

fn flatten(
    catalog: &Catalog<'_>,
    instruction: Record<'_>,
    slot: &Slot<'_>,
    operands: &mut Vec<MachineOperand>,
) -> Result<()> {
    if !slot.name.is_empty() && operands.iter().any(|operand| operand.name == slot.name) {
        return Err(instruction.error(format!("two operands are named `${}`", slot.name)));
    }
    let whole = [(slot.record, None)];
    let parts = if slot.parts.is_empty() { &whole[..] } else { &slot.parts };
    let printer = text(slot.record, "PrintMethod");
    for (index, &(part, part_name)) in parts.iter().enumerate() {
        let kind = match catalog.kind(part) {
            Kind::Class(class) => OperandKind::Register(class),
            _ if part.is_a("Operand") => {
                let types = catalog.types_of_operand(part, None)?;
                OperandKind::Immediate(catalog.universe.resolve(types))
            }
            _ if part.is_a("unknown_class") || part.is_a("PointerLikeRegClass") => {
                OperandKind::Unknown
            }
            _ if !slot.parts.is_empty() => OperandKind::Unknown,
            _ => {
                let why = format!("`{part:?}` is neither a register class nor an Operand");
                return Err(instruction.error(why));
            }
        };
        let default = slot.defaults.and_then(|defaults| defaults.arg(index));
        operands.push(MachineOperand {
            name: Name::new(slot.name),
            record: Name::new(slot.record.name()),
            print_method: (!matches!(printer, "" | "printOperand")).then(|| Name::new(printer)),
            part: index as u8,
            parts: parts.len() as u8,
            part_name: part_name.map(Name::new),
            kind,
            default: default.and_then(|arg| default_operand(catalog, arg.value)),
            tied_to: None,
            early_clobber: false,
        });
    }
    Ok(())
}

fn default_operand(catalog: &Catalog<'_>, value: Value<'_>) -> Option<DefaultOperand> {
    let value = value.as_dag().and_then(|cast| cast.arg(0)).map_or(value, |arg| arg.value);
    match value.as_record().map(|record| catalog.kind(record)) {
        Some(Kind::Register(register)) => Some(DefaultOperand::Register(register)),
        _ => value.as_int().map(DefaultOperand::Int),
    }
}

fn apply_constraints(instruction: &mut Instruction, constraints: &str) -> Result<(), String> {
    for constraint in constraints.split(',').map(str::trim).filter(|text| !text.is_empty()) {
        let index = |name: &str| {
            let last = name.trim().strip_prefix('$').and_then(|path| path.rsplit('.').next());
            let index = last.and_then(|name| instruction.operand_index(name));
            index.ok_or_else(|| format!("`{}` is not an operand", name.trim()))
        };
        if let Some(name) = constraint.strip_prefix("@earlyclobber") {
            let index = index(name)?;
            instruction.operands[index].early_clobber = true;
        } else if let Some((left, right)) = constraint.split_once('=') {
            let (left, right) = (index(left)?, index(right)?);
            instruction.operands[left].tied_to = Some(right);
            instruction.operands[right].tied_to = Some(left);
        } else {
            return Err(format!("`{constraint}` is neither `$a = $b` nor `@earlyclobber $a`"));
        }
    }
    Ok(())
}

/// Gives `mayLoad`, `mayStore` and `hasSideEffects`, where they are unset, the values that follow
/// from the patterns whose result is that instruction alone. Lists the instructions that this changes.
pub fn inferred_flags(catalog: &Catalog<'_>, set: &PatternSet) -> Vec<(usize, Flags)> {
    let mut effects = vec![None; set.instructions.len()];
    for pattern in set.patterns.iter() {
        let mut selected = pattern.result.walk().filter_map(|node| match node.kind {
            ResultKind::Instruction(id) => Some(id),
            _ => None,
        });
        let (Some(id), None) = (selected.next(), selected.next()) else { continue };
        let of_nodes = pattern.source.walk().map(|node| match node.kind {
            SourceKind::Node { properties, .. } => properties,
            SourceKind::Complex { pattern, .. } => set[pattern].properties,
            _ => NodeProperties::empty(),
        });
        effects[id.index()].get_or_insert(NodeProperties::empty()).extend(of_nodes);
    }
    // LLVM's targets take an instruction without any pattern to have side effects.
    let mut infos = catalog.records.derived_from("InstrInfo");
    let guess = infos.any(|info| flag(info, "guessInstructionProperties"));
    let unknown = if guess { NodeProperties::SIDE_EFFECT } else { NodeProperties::empty() };
    let inferred = [
        ("mayLoad", NodeProperties::MAY_LOAD, Flags::MAY_LOAD),
        ("mayStore", NodeProperties::MAY_STORE, Flags::MAY_STORE),
        ("hasSideEffects", NodeProperties::SIDE_EFFECT, Flags::SIDE_EFFECTS),
    ];
    let changed = |(index, record): (usize, Record)| {
        let instruction = &set.instructions[index];
        let mut flags = instruction.flags;
        for (field, property, flag) in inferred {
            let follows = effects[index].unwrap_or(unknown).contains(property);
            if follows != instruction.has(flag)
                && instruction.pseudo.is_none()
                && optional_bit(record, field).is_none()
            {
                flags.set(flag, follows);
            }
        }
        (flags != instruction.flags).then_some((index, flags))
    };
    catalog.records.derived_from("Instruction").enumerate().filter_map(changed).collect()
}
