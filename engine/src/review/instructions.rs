//! Pairs the instructions of two revisions, and says how each pair differs.

use std::fmt::Write;

use super::availability::{Subtargets, conditions};
use super::pairing::{hash, pair_by};
use super::witness::{Probe, Side};
use super::{Aspect, Both, Change, Detail, Impact, Place, Subject};
use crate::dag::{InstructionId, RegisterId};
use crate::patterns::{
    AsmPiece, DefaultOperand, Family, FieldValue, Fields, Instruction, MachineOperand, OperandKind,
    PatternSet,
};

/// For each instruction a number that only it and its partner have.
pub struct Partners {
    pub identities: Both<Vec<usize>>,
}

pub fn compare<'a>(
    sets: Both<&'a PatternSet>,
    subtargets: &Subtargets<'a>,
    changes: &mut Vec<Change>,
) -> Partners {
    let mut left = sets.map(|set| (0..set.instructions.len()).map(InstructionId::new).collect());
    let signatures =
        sets.map(|set| set.instructions.iter().map(|it| signature(set, it)).collect::<Vec<_>>());
    let signature = |side: Side, id: InstructionId| side.of(signatures.as_ref())[id.index()];
    let name =
        |side: Side, id: InstructionId| Some(side.of(sets)[id].name).filter(|it| !is_anonymous(it));
    let mut pairs = pair_by(&mut left, |side, id| Some((name(side, id)?, signature(side, id))));
    pairs.extend(pair_by(&mut left, |side, id| Some(signature(side, id))));
    pairs.extend(pair_by(&mut left, name));
    pairs.extend(pair_by(&mut left, |side, id| {
        let instruction = &side.of(sets)[id];
        Some(hash((&instruction.syntax, &instruction.roles)))
            .filter(|_| !instruction.syntax.is_empty())
    }));
    pairs.sort_by_key(|pair| pair.new);

    let first_old = sets.new.instructions.len();
    let mut identities = Both {
        old: Vec::from_iter(first_old..first_old + sets.old.instructions.len()),
        new: Vec::from_iter(0..first_old),
    };
    for pair in &pairs {
        identities.old[pair.old.index()] = pair.new.index();
    }
    let mut report = |ids: Both<Option<InstructionId>>, details| {
        let sides = sets.zip(ids);
        let places =
            sides.map(|(set, id)| Some(Place::of(set, &set[id?].origin, template(&set[id?]))));
        let names = sides.map(|(set, id)| Some(set[id?].name));
        let name = names.new.or(names.old).unwrap_or_default();
        let mut change = Change::new(Subject::Instruction, name.as_str(), places, details);
        for (side, id) in [(Side::New, ids.new), (Side::Old, ids.old)] {
            change.probes.extend(id.map(|id| Probe::instruction(side, id)));
        }
        changes.push(change);
    };
    for pair in pairs {
        let details = differences(sets, pair, &identities.old, subtargets);
        if !details.is_empty() {
            report(pair.map(Some), details);
        }
    }
    left.old.into_iter().for_each(|id| report(Side::Old.only(id), Vec::new()));
    left.new.into_iter().for_each(|id| report(Side::New.only(id), Vec::new()));
    Partners { identities }
}

/// TableGen numbers these, so any edit above one renames it.
fn is_anonymous(name: &str) -> bool {
    name.contains("anonymous_")
}

/// A hash of most of what an instruction is. It only guides the pairing.
fn signature(set: &PatternSet, instruction: &Instruction) -> u64 {
    let Instruction { syntax, flags, roles, pseudo, .. } = instruction;
    let conditions = conditions(set, &instruction.predicates);
    hash((syntax, flags, roles, pseudo, operand_list(set, instruction, describe), conditions))
}

fn differences<'a>(
    sets: Both<&'a PatternSet>,
    ids: Both<InstructionId>,
    old_identities: &[usize],
    subtargets: &Subtargets<'a>,
) -> Vec<Detail> {
    let sides = sets.zip(ids).map(|(set, id)| (set, &set[id]));
    let both = sides.map(|(_, instruction)| instruction);
    let mut details = Vec::new();
    let mut compare =
        |aspect: Aspect, impact, text: &dyn Fn(&PatternSet, &Instruction) -> String| {
            let detail = aspect.compare(impact, sides.map(|(set, it)| text(set, it)));
            let differs = detail.is_some();
            details.extend(detail);
            differs
        };
    if both.map(|it| &it.syntax).differ() {
        let by_position = |_: &PatternSet, it: &Instruction| spell(it, |index| index.to_string());
        _ = compare(Aspect::Assembly, Impact::Differs, &|_, it| template(it))
            || compare(Aspect::Assembly, Impact::Differs, &by_position)
            || compare(Aspect::Assembly, Impact::Differs, &|_, it| format!("{:?}", it.syntax));
    } else if both.old.asm != both.new.asm {
        compare(Aspect::Assembly, Impact::Harmless, &|_, it| it.asm.clone());
    }
    let classes = both.map(|it| it.operands.len()).differ();
    let aspect = if classes { Aspect::Operands } else { operand_aspect(sides) };
    if !compare(aspect, Impact::Differs, &|set, it| operand_list(set, it, describe)) {
        // AMD's back ends find operands by their names and records; NVPTX only through a modifier.
        let has_modifier =
            |piece: &AsmPiece| matches!(piece, AsmPiece::Operand { modifier: Some(_), .. });
        let by_position =
            sets.new.family() == Family::Nvptx && !both.new.syntax.iter().any(has_modifier);
        let impact = if by_position { Impact::Harmless } else { Impact::Undecided };
        let named = |_: &PatternSet, it: &MachineOperand| {
            let record = if is_anonymous(&it.record) { "" } else { &it.record };
            let part = it.part_name.map_or(String::new(), |part| format!(".{part}"));
            format!("{record}:${}{part}", it.name)
        };
        let why = "the back end finds operands by name";
        let names =
            Aspect::Name.compare(impact, sides.map(|(set, it)| operand_list(set, it, named)));
        details.extend(names.map(|detail| match impact {
            Impact::Harmless => detail,
            _ => Detail { text: format!("{}: {why}", detail.text), ..detail },
        }));
    }

    let flags = |it: &Instruction, other: &Instruction| {
        let names = (it.flags - other.flags).iter_names().map(|(name, _)| name.to_lowercase());
        names.collect::<Vec<_>>().join(", ")
    };
    let flags = Both { old: flags(both.old, both.new), new: flags(both.new, both.old) };
    let implicit = sides.map(|(set, it)| {
        let listed = |verb: &str, registers: &[RegisterId]| {
            registers.iter().map(|&id| format!("{verb} {}", set[id].name)).collect::<Vec<_>>()
        };
        [listed("writes", &it.implicit_defs), listed("reads", &it.implicit_uses)]
            .concat()
            .join(", ")
    });
    let roles = both.map(|it| {
        let mut roles: Vec<String> = it.roles.iter().map(|role| format!("role {role}")).collect();
        roles.extend(it.pseudo.map(|pseudo| format!("{pseudo:?}")));
        roles.sort();
        roles.join(", ")
    });
    // A field may name another instruction, which may itself have been renamed.
    let renamed = |name: &str| {
        let Some(id) = sets.old.instruction(name) else { return name.to_owned() };
        let partner = sets.new.instructions.get(old_identities[id.index()]);
        partner.map_or(format!("{name} (removed)"), |partner| partner.name.to_string())
    };
    let fields = Both {
        old: field_list(&both.old.fields, &renamed),
        new: field_list(&both.new.fields, &str::to_owned),
    };
    let names = both.map(|it| if is_anonymous(&it.name) { "" } else { it.name.as_str() });
    let conditions = sides.map(|(set, it)| conditions(set, &it.predicates));
    let rest = [
        Aspect::Flags.compare(Impact::Differs, flags),
        Aspect::ImplicitRegisters.compare(Impact::Differs, implicit),
        Aspect::Fields.compare(Impact::Differs, roles),
        Aspect::Fields.compare(Impact::Differs, without_common(fields)),
        subtargets.compare(conditions.as_ref().map(Vec::as_slice)).detail,
        Aspect::Name.compare(Impact::Harmless, names),
    ];
    details.extend(rest.into_iter().flatten());
    details
}

fn operand_aspect(sides: Both<(&PatternSet, &Instruction)>) -> Aspect {
    let classes = sides.map(|(set, it)| {
        it.operands.iter().map(|operand| Some(set[operand.class()?].name)).collect::<Vec<_>>()
    });
    if classes.differ() { Aspect::RegisterClasses } else { Aspect::Operands }
}

/// Everything about an operand but its names.
fn describe(set: &PatternSet, operand: &MachineOperand) -> String {
    let mut text = match operand.kind {
        OperandKind::Register(class) => set[class].name.to_string(),
        OperandKind::Immediate(Some(ty)) => format!("{ty}imm"),
        OperandKind::Immediate(None) => "imm".to_owned(),
        OperandKind::Unknown => "unknown".to_owned(),
    };
    let default = operand.default.map(|default| match default {
        DefaultOperand::Int(int) => format!("default {int}"),
        DefaultOperand::Register(register) => format!("default {}", set[register].name),
    });
    let notes = [
        operand.print_method.map(|printer| printer.to_string()),
        (operand.parts > 1).then(|| format!("part {} of {}", operand.part + 1, operand.parts)),
        default,
        operand.tied_to.map(|other| format!("tied to operand {other}")),
        operand.early_clobber.then(|| "early clobber".to_owned()),
    ];
    notes.iter().flatten().for_each(|note| _ = write!(text, " [{note}]"));
    text
}

fn operand_list(
    set: &PatternSet,
    instruction: &Instruction,
    describe: impl Fn(&PatternSet, &MachineOperand) -> String,
) -> String {
    let [outs, ins] = [instruction.outs(), instruction.ins()]
        .map(|operands| operands.iter().map(|it| describe(set, it)).collect::<Vec<_>>().join(", "));
    format!("(outs {outs}) (ins {ins})")
}

fn spell(instruction: &Instruction, name: impl Fn(usize) -> String) -> String {
    let piece = |piece: &AsmPiece| match piece {
        AsmPiece::Text(text) => text.clone(),
        AsmPiece::Operand { index, modifier: None } => format!("${}", name(*index)),
        AsmPiece::Operand { index, modifier: Some(it) } => format!("${{{}:{it}}}", name(*index)),
    };
    instruction.syntax.iter().map(piece).collect()
}

/// The assembly string without its escapes.
fn template(instruction: &Instruction) -> String {
    spell(instruction, |index| instruction.operands[index].name.to_string())
}

pub fn field_list(fields: &Fields, rename: &dyn Fn(&str) -> String) -> Vec<String> {
    fn spell(value: &FieldValue, rename: &dyn Fn(&str) -> String) -> String {
        match value {
            FieldValue::Int(int) => int.to_string(),
            FieldValue::Text(text) => format!("\"{}\"", rename(text)),
            FieldValue::List(items) => {
                let items: Vec<String> = items.iter().map(|item| spell(item, rename)).collect();
                format!("[{}]", items.join(", "))
            }
        }
    }
    fields.0.iter().map(|(name, value)| format!("{name} = {}", spell(value, rename))).collect()
}

/// What only one of the lists has.
pub fn without_common(lists: Both<Vec<String>>) -> Both<String> {
    let only = |list: &[String], other: &[String]| {
        list.iter().filter(|it| !other.contains(it)).cloned().collect::<Vec<_>>().join(", ")
    };
    Both { old: only(&lists.old, &lists.new), new: only(&lists.new, &lists.old) }
}
