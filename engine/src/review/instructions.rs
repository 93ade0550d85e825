//! Pairs the instructions of two revisions, and says how each pair differs.

use std::collections::BTreeSet;
use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::availability::{Subtargets, conditions};
use super::pairing::{hash, pair_by};
use super::records::Records;
use super::renames::words;
use super::witness::{Probe, Side};
use super::{Aspect, Both, Change, CodeFiles, Detail, Impact, Place, Subject};
use crate::dag::{InstructionId, RegisterId};
use crate::patterns::{
    AsmPiece, DefaultOperand, Family, FieldValue, Fields, Instruction, MachineOperand, Name,
    OperandKind, PatternSet, ResultKind,
};

pub struct Partners<'a> {
    sets: Both<&'a PatternSet>,
    pub pairs: Vec<Both<InstructionId>>,
    /// Those without a partner.
    left: Both<Vec<InstructionId>>,
    /// For each instruction a number that only it and its partner have.
    pub identities: Both<Vec<usize>>,
}

impl<'a> Partners<'a> {
    /// C++ finds an instruction by its name, so a name on both sides pairs with itself, even if
    /// another instruction now has its meaning.
    pub fn find(sets: Both<&'a PatternSet>) -> Self {
        let mut left =
            sets.map(|set| (0..set.instructions.len()).map(InstructionId::new).collect());
        let of = |side: Side, id: InstructionId| &side.of(sets)[id];
        let mut pairs =
            pair_by(&mut left, |side, id| Some(of(side, id).name).filter(|it| !is_anonymous(it)));
        pairs.extend(pair_by(&mut left, |side, id| Some(signature(side.of(sets), of(side, id)))));
        pairs.extend(pair_by(&mut left, |side, id| {
            let Instruction { syntax, roles, .. } = of(side, id);
            (!syntax.is_empty()).then(|| hash((syntax, roles)))
        }));
        pairs.extend(pair_by(&mut left, |side, id| {
            is_anonymous(&of(side, id).name).then(|| of(side, id).label())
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
        Partners { sets, pairs, left, identities }
    }

    pub fn renamed(&self) -> impl Iterator<Item = Both<&'static str>> {
        let names = self.pairs.iter().map(|&ids| self.sets.zip(ids).map(|(set, id)| set[id].name));
        let named =
            names.filter(|it| it.differ() && !is_anonymous(&it.old) && !is_anonymous(&it.new));
        named.map(|names| names.map(Name::as_str))
    }

    pub fn compare(
        &self,
        subtargets: &Subtargets<'a>,
        records: Option<&Records>,
        code: Option<Both<&CodeFiles>>,
        changes: &mut Vec<Change>,
    ) {
        let mut report = |ids: Both<Option<InstructionId>>, details| {
            let sides = self.sets.zip(ids);
            let places =
                sides.map(|(set, id)| Some(Place::of(set, &set[id?].origin, template(&set[id?]))));
            let names = sides.map(|(set, id)| Some(set[id?].label()));
            let name = names.new.or(names.old).unwrap_or_default();
            let mut change = Change::new(Subject::Instruction, name, places, details);
            for (side, id) in [(Side::New, ids.new), (Side::Old, ids.old)] {
                change.probes.extend(id.map(|id| Probe::instruction(side, id)));
            }
            changes.push(change);
        };
        for &pair in &self.pairs {
            let mut details = differences(self.sets, pair, &self.identities.old, subtargets);
            let more = records.map(|records| records.instruction_details(pair, &details));
            details.extend(more.into_iter().flatten());
            if !details.is_empty() {
                report(pair.map(Some), details);
            }
        }
        if !self.left.old.is_empty() {
            let users = Users::of(self.sets.old, records, code);
            for &id in &self.left.old {
                report(Side::Old.only(id), Vec::from_iter(users.without_any(id)));
            }
        }
        self.left.new.iter().for_each(|&id| report(Side::New.only(id), Vec::new()));
    }
}

/// What may need an instruction of the old revision.
struct Users<'u> {
    set: &'u PatternSet,
    selected: FxHashSet<InstructionId>,
    records: Option<&'u Records<'u, 'u>>,
    words_of_code: Option<Both<FxHashSet<&'u str>>>,
}

impl<'u> Users<'u> {
    fn of(
        set: &'u PatternSet,
        records: Option<&'u Records<'u, 'u>>,
        code: Option<Both<&'u CodeFiles>>,
    ) -> Self {
        let results = set.patterns.iter().flat_map(|pattern| pattern.result.walk());
        let selected = results.filter_map(|node| match node.kind {
            ResultKind::Instruction(id) => Some(id),
            _ => None,
        });
        let words_of = |files: &'u CodeFiles| files.values().flat_map(|text| words(text)).collect();
        Users {
            set,
            selected: selected.collect(),
            records,
            words_of_code: code.map(|it| it.map(words_of)),
        }
    }

    /// Says so if no record uses the instruction.
    fn without_any(&self, id: InstructionId) -> Option<Detail> {
        let instruction = &self.set[id];
        let has_user = self.selected.contains(&id)
            || !instruction.roles.is_empty()
            || self.records.is_some_and(|records| !records.is_unused(id));
        let is_named = self
            .words_of_code
            .as_ref()
            .map(|words| words.as_ref().map(|words| words.contains(instruction.name.as_str())));
        let (impact, why) = match is_named {
            _ if has_user => return None,
            _ if !self.set.is_upstream() => {
                (Impact::Harmless, "it is in no pattern and has no role")
            }
            Some(Both { new: true, .. }) => (Impact::Differs, "the target's C++ still names it"),
            Some(Both { old: true, .. }) => (Impact::Undecided, "only the old C++ made it"),
            Some(_) => (Impact::Harmless, "no pattern, table or C++ file of the target names it"),
            None => (Impact::Undecided, "it is in no pattern or table, and the C++ was not read"),
        };
        Some(
            if impact == Impact::Harmless { Aspect::Unused } else { Aspect::Meaning }
                .with(impact, why),
        )
    }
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
    let unspaced =
        |it: &Instruction| spell(it, |at| format!("<{at}>")).replace(char::is_whitespace, "");
    let tokens = |it: &Instruction| words(&template(it)).map(str::to_owned).collect::<Vec<_>>();
    if both.map(|it| &it.syntax).differ()
        && !both.map(unspaced).differ()
        && !both.map(tokens).differ()
    {
        compare(Aspect::WhiteSpace, Impact::Differs, &|_, it| template(it));
    } else if both.map(|it| &it.syntax).differ() {
        let by_position = |_: &PatternSet, it: &Instruction| spell(it, |index| index.to_string());
        _ = compare(Aspect::Assembly, Impact::Differs, &|_, it| template(it))
            || compare(Aspect::Assembly, Impact::Differs, &by_position)
            || compare(Aspect::Assembly, Impact::Differs, &|_, it| format!("{:?}", it.syntax));
    } else if both.old.asm != both.new.asm {
        // An assembler also reads the other spellings in `{a|b}`.
        let choices = both.map(|it| it.asm.replace("${", "").matches(['{', '|']).count());
        let has_assembler = sets.new.ledger.get(0).is_some_and(|ledger| ledger.has_assembler);
        let impact = match has_assembler && choices.old + choices.new > 0 {
            true => Impact::Undecided,
            false => Impact::Harmless,
        };
        compare(Aspect::Assembly, impact, &|_, it| it.asm.clone());
    }
    let classes = both.map(|it| it.operands.len()).differ();
    let aspect = if classes { Aspect::Operands } else { operand_aspect(sides) };
    if !compare(aspect, Impact::Differs, &|set, it| operand_list(set, it, describe)) {
        // AMD's back ends find operands by their names; NVPTX only through a modifier.
        let has_modifier =
            |piece: &AsmPiece| matches!(piece, AsmPiece::Operand { modifier: Some(_), .. });
        let by_position =
            sets.new.family() == Family::Nvptx && !both.new.syntax.iter().any(has_modifier);
        let impact = if by_position { Impact::Harmless } else { Impact::Undecided };
        let named = |_: &PatternSet, it: &MachineOperand| {
            let part = it.part_name.map_or(String::new(), |part| format!(".{part}"));
            format!("${}{part}", it.name)
        };
        let why = "the back end finds operands by name";
        let names =
            Aspect::Name.compare(impact, sides.map(|(set, it)| operand_list(set, it, named)));
        details.extend(names.map(|detail| match impact {
            Impact::Harmless => detail,
            _ => detail.because(why),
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
    let mut predicates = subtargets.compare(conditions.as_ref().map(Vec::as_slice)).detail;
    if sets.new.is_upstream() {
        // LLVM tests them only for the instruction's own pattern, which is compared as a pattern.
        let written = conditions.map(|it| BTreeSet::from_iter(it.iter().map(|it| it.name)));
        let has_pattern =
            || sets.new.patterns.iter().any(|it| it.origin.span == both.new.origin.span);
        let is_news =
            |it: &Detail| it.impact != Impact::Harmless && written.differ() && !has_pattern();
        predicates = predicates.filter(is_news).map(|detail| Detail {
            impact: Impact::Harmless,
            text: format!("{}; it has no pattern of its own for them to guard", detail.text),
            ..detail
        });
    }
    let rest = [
        Aspect::Flags.compare(Impact::Differs, flags),
        Aspect::ImplicitRegisters.compare(Impact::Differs, implicit),
        Aspect::Fields.compare(Impact::Differs, roles),
        Aspect::Fields
            .compare(Impact::Differs, without_common(fields))
            .filter(|_| !sets.new.is_upstream()),
        predicates,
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
        // The ledger has the printers of LLVM, whose names may follow a rename.
        operand.print_method.filter(|_| !set.is_upstream()).map(|printer| printer.to_string()),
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
