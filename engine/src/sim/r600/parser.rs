//! Reads R600 listings as llc prints them, putting each clause in the place that calls it.

use isel_solver::Word;
use rustc_hash::FxHashMap;

use super::alu::{self, Compute, LocalAccess};

pub(super) const CHANNELS: [char; 4] = ['X', 'Y', 'Z', 'W'];
/// The fifth slot of a group.
const TRANSCENDENTAL_SLOT: usize = 4;
pub(super) const REGISTER_COUNT: usize = 128;

#[derive(Clone, Copy)]
pub(super) struct Register {
    /// Four times the register's number, plus the channel.
    pub index: usize,
    /// Whether the address register is added to its number.
    pub is_relative: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Value {
    Register(Register),
    /// What a slot of the previous group computed.
    Previous(usize),
    /// The word at this index of one of the clause's two windows on the constants.
    Constant {
        bank: usize,
        word: usize,
    },
    Literal(usize),
    Bits(u32),
    /// The next result of the local data share.
    Queue,
}

#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub value: Value,
    pub negates: bool,
    pub is_absolute: bool,
}

pub(super) enum Effect<W> {
    Compute { compute: Compute<W>, destination: Option<Register>, saturates: bool },
    SetAddress,
    SetPredicate { compute: Compute<W>, updates_mask: bool },
    Local(LocalAccess),
    Barrier,
}

pub(super) struct Operation<W> {
    pub line: u32,
    pub effect: Effect<W>,
    pub sources: Vec<Operand>,
    pub slot: usize,
    /// The value that the predicate must have.
    pub condition: Option<bool>,
}

/// Operations that all read before any writes.
pub(super) struct Group<W> {
    pub operations: Vec<Operation<W>>,
    pub literals: Vec<u32>,
}

pub(super) enum Action<W> {
    Group(Group<W>),
    /// Starts an ALU clause, whose constant windows begin at these words.
    OpenConstants([usize; 2]),
    Fetch {
        to: Vec<usize>,
        address: usize,
        offset: u32,
        size: usize,
        is_argument: bool,
    },
    Store {
        from: Vec<usize>,
        address: usize,
    },
    /// Replaces the bits of a word that channel W selects with channel X.
    StoreMasked {
        from: usize,
        address: usize,
    },
    Push,
    Pop(usize),
    /// Jumps and pops if the thread is not active.
    Jump {
        target: usize,
        pops: usize,
    },
    Else {
        target: usize,
        pops: usize,
    },
    LoopStart {
        exit: usize,
    },
    LoopEnd {
        start: usize,
    },
    Break,
    Continue,
    End,
    NotModelled(String),
}

pub(super) struct Function<W> {
    /// Each with its line.
    pub actions: Vec<(Action<W>, u32)>,
    /// The first action of each control-flow instruction.
    pub starts: Vec<usize>,
}

type Line<'a> = (&'a str, u32);

pub(super) fn parse<W: Word>(text: &str, has_fifth_slot: bool) -> FxHashMap<String, Function<W>> {
    let lines = text.lines().map(|line| line.split(';').next().unwrap_or_default().trim()).zip(1..);
    // The label of a private function starts as a directive does.
    let is_directive =
        |text: &str| text.starts_with('.') && !text.ends_with(':') || text.starts_with(".Lfunc_");
    let lines: Vec<Line> =
        lines.filter(|(text, _)| !text.is_empty() && !is_directive(text)).collect();
    let is_name = |text: &str| text.ends_with(':') && !text.contains(" clause starting at ");
    let functions =
        lines.chunk_by(|_, (next, _)| !is_name(next)).filter(|lines| is_name(lines[0].0));
    functions
        .map(|lines| {
            (
                lines[0]
                    .0
                    .trim_end_matches(':')
                    .trim_matches('"')
                    .trim_start_matches(".L")
                    .to_owned(),
                function(&lines[1..], has_fifth_slot),
            )
        })
        .collect()
}

fn not_modelled<W>((text, line): Line) -> (Action<W>, u32) {
    (Action::NotModelled(text.split_whitespace().next().unwrap_or_default().to_owned()), line)
}

fn function<W: Word>(lines: &[Line], has_fifth_slot: bool) -> Function<W> {
    let mut parts = lines.chunk_by(|_, (next, _)| !next.ends_with(':'));
    let control = parts.next().unwrap_or_default();
    let start =
        |header: &str| header.trim_end_matches(':').rsplit(' ').next()?.parse::<usize>().ok();
    let mut clauses: FxHashMap<_, _> =
        parts.filter_map(|lines| Some((start(lines[0].0)?, &lines[1..]))).collect();
    let mut function = Function { actions: Vec::new(), starts: Vec::new() };
    for &(text, line) in control {
        function.starts.push(function.actions.len());
        let actions = control_flow((text, line), &mut clauses, has_fifth_slot);
        function.actions.extend(actions.unwrap_or_else(|| vec![not_modelled((text, line))]));
    }
    function
}

fn control_flow<W: Word>(
    (text, line): Line,
    clauses: &mut FxHashMap<usize, &[Line]>,
    has_fifth_slot: bool,
) -> Option<Vec<(Action<W>, u32)>> {
    let words: Vec<_> = text.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    let number = |prefix: &str| {
        words
            .iter()
            .find_map(|word| word.strip_prefix(prefix)?.split('-').next()?.parse::<usize>().ok())
    };
    let (target, pops) = (number("@"), number("POP:").unwrap_or(0));
    let action = match *words.as_slice() {
        [kind @ ("ALU" | "ALU_PUSH_BEFORE" | "ALU_POP_AFTER"), ..] => {
            let windows =
                ["KC0[CB0:", "KC1[CB0:"].map(|prefix| 4 * (number(prefix).unwrap_or(0) % 4096));
            let mut actions = vec![(Action::OpenConstants(windows), line)];
            actions.extend((kind == "ALU_PUSH_BEFORE").then_some((Action::Push, line)));
            actions.extend(groups(clauses.remove(&target?)?, has_fifth_slot));
            actions.extend((kind == "ALU_POP_AFTER").then_some((Action::Pop(1), line)));
            return Some(actions);
        }
        ["TEX" | "VTX", ..] => {
            let fetches = clauses.remove(&target?)?.iter();
            return Some(
                fetches
                    .map(|&own| {
                        fetch(own.0).map_or_else(|| not_modelled(own), |fetch| (fetch, own.1))
                    })
                    .collect(),
            );
        }
        // For Cayman, a store of a whole register does not say whether it has two words or four.
        ["MEM_RAT_CACHELESS", "STORE_RAW" | "STORE_DWORD", from, address, ..]
            if from.contains('.') =>
        {
            Action::Store { from: channels(from)?, address: channels(address)?[0] }
        }
        ["MEM_RAT", "MSKOR", from, address] => {
            Action::StoreMasked { from: channels(from)?[0] & !3, address: channels(address)?[0] }
        }
        ["PUSH", ..] => Action::Push,
        ["POP", ..] => Action::Pop(pops),
        ["JUMP", ..] => Action::Jump { target: target?, pops },
        ["ELSE", ..] => Action::Else { target: target?, pops },
        ["LOOP_START_DX10", ..] => Action::LoopStart { exit: target? },
        ["END_LOOP", ..] => Action::LoopEnd { start: target? },
        ["LOOP_BREAK", ..] => Action::Break,
        ["CONTINUE", ..] => Action::Continue,
        ["CF_END" | "PAD"] => Action::End,
        _ => return None,
    };
    Some(vec![(action, line)])
}

fn channel(letter: char) -> Option<usize> {
    CHANNELS.iter().position(|&known| known == letter)
}

/// The channels of `T1.XY`, or all four of `T1`.
pub(super) fn channels(text: &str) -> Option<Vec<usize>> {
    let (number, letters) = text.strip_prefix('T')?.split_once('.').unwrap_or((&text[1..], "XYZW"));
    let number = number
        .parse::<usize>()
        .ok()
        .filter(|&number| number < REGISTER_COUNT && !letters.is_empty())?;
    letters.chars().map(|letter| Some(4 * number + channel(letter)?)).collect()
}

fn fetch<W>(text: &str) -> Option<Action<W>> {
    let words: Vec<_> = text.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    let [name, to, address, offset, buffer @ ("#1" | "#3")] = *words.as_slice() else {
        return None;
    };
    let size = name.strip_prefix("VTX_READ_")?.parse::<usize>().ok()?.min(32) / 8;
    let (to, address, offset) = (channels(to)?, channels(address)?[0], offset.parse().ok()?);
    Some(Action::Fetch { to, address, offset, size, is_argument: buffer == "#3" })
}

fn groups<W: Word>(lines: &[Line], has_fifth_slot: bool) -> Vec<(Action<W>, u32)> {
    let (mut actions, mut open) = (Vec::new(), Vec::<Operation<W>>::new());
    for &(text, line) in lines {
        if !text.starts_with(|c: char| c.is_ascii_uppercase()) {
            let literals = text
                .split(',')
                .map(|word| Some(word.split('(').next()?.trim().parse::<i64>().ok()? as u32));
            match (actions.last_mut(), literals.collect::<Option<Vec<_>>>()) {
                (Some((Action::Group(group), _)), Some(literals)) => {
                    group.literals.extend(literals)
                }
                _ => actions.push(not_modelled((text, line))),
            }
            continue;
        }
        let Some((mut operation, ends_group)) = operation(text, line, has_fifth_slot) else {
            actions.push(not_modelled((text, line)));
            continue;
        };
        // Slots fill in the order of their channels, and an operation out of that order takes the fifth.
        if open.last().is_some_and(|last| last.slot >= operation.slot) {
            operation.slot = TRANSCENDENTAL_SLOT;
        }
        open.push(operation);
        if ends_group {
            let group = Group { operations: std::mem::take(&mut open), literals: Vec::new() };
            actions.push((Action::Group(group), line));
        }
    }
    actions
}

fn register(text: &str) -> Option<Register> {
    let relative =
        text.strip_suffix('+').map(|text| text.replace(['(', ')'], "").replace(" + AR.x", ""));
    Some(Register {
        index: channels(relative.as_deref().unwrap_or(text))?[0],
        is_relative: relative.is_some(),
    })
}

fn operand(text: &str) -> Option<Operand> {
    if let Ok(integer) = text.parse::<i32>() {
        return Some(Operand {
            value: Value::Bits(integer as u32),
            negates: false,
            is_absolute: false,
        });
    }
    let (negates, is_absolute) = (text.starts_with('-'), text.contains('|'));
    let text = text.trim_matches(['-', '|']);
    let last = || channel(text.chars().last()?.to_ascii_uppercase());
    let value = match text {
        "PS" => Value::Previous(TRANSCENDENTAL_SLOT),
        "OQAP" => Value::Queue,
        "1" => Value::Bits(1),
        _ if text.starts_with("PV.") => Value::Previous(last()?),
        _ if text.starts_with("literal.") => Value::Literal(last()?),
        _ if text.starts_with("KC") => {
            let index = text.split(['[', ']']).nth(1)?.parse::<u8>().ok()?;
            Value::Constant {
                bank: text.starts_with("KC1").into(),
                word: 4 * usize::from(index) + last()?,
            }
        }
        _ => register(text)
            .map(Value::Register)
            .or_else(|| Some(Value::Bits(text.parse::<f32>().ok()?.to_bits())))?,
    };
    Some(Operand { value, negates, is_absolute })
}

/// The operation, and whether it is the last of its group.
fn operation<W: Word>(text: &str, line: u32, has_fifth_slot: bool) -> Option<(Operation<W>, bool)> {
    let (name, rest) = text.split_once(' ').unwrap_or((text, "*"));
    let (name, saturates) = name.strip_suffix("_SAT").map_or((name, false), |name| (name, true));
    let rest = rest.split("BS:").next()?.trim();
    let (rest, predicate) = rest.split_once("Pred_sel_").unwrap_or((rest, ""));
    let fields = rest.trim_start_matches('*').split(',').map(str::trim);
    let mut fields = fields.filter(|field| !matches!(*field, "" | "ExecMask" | "Pred"));
    let mut slot = 0;
    let effect = if name == "GROUP_BARRIER" {
        Effect::Barrier
    } else if let Some(access) = LocalAccess::decode(name) {
        fields.by_ref().take(access.returns.into()).for_each(drop);
        Effect::Local(access)
    } else {
        let (compute, destination) = (alu::decode(name)?, fields.next()?);
        if name.starts_with("PRED_") {
            Effect::SetPredicate { compute, updates_mask: rest.contains("ExecMask") }
        } else if name == "MOVA_INT" {
            Effect::SetAddress
        } else {
            let register = register(destination.trim_end_matches(" (MASKED)"))?;
            slot = if has_fifth_slot && alu::is_transcendental(name) {
                TRANSCENDENTAL_SLOT
            } else {
                register.index % 4
            };
            Effect::Compute {
                compute,
                destination: (!destination.contains("MASKED")).then_some(register),
                saturates,
            }
        }
    };
    let condition = (!predicate.is_empty()).then(|| predicate.starts_with("one"));
    let sources = fields.map(operand).collect::<Option<_>>()?;
    Some((Operation { line, effect, sources, slot, condition }, rest.starts_with('*')))
}
