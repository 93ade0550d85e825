//! Keeps values in the frame, and in registers only around each instruction that touches them.
//!
//! A spill is written as a copy to or from a stack object of one register; the prologue pass
//! decides where that lives. The members of a group share their objects as they would have shared
//! registers, and a constant needs none, since it can be made again.

use rustc_hash::FxHashMap;

use super::groups::{Group, start_of};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineInst, MachineOp, Operand};
use crate::dag::{FrameId, Register, VReg};
use crate::patterns::contract::gcn::Role;
use crate::targets::gcn::machine::constants::bits_of;
use crate::targets::gcn::machine::editor::{Editor, rewrite};
use crate::targets::gcn::machine::isa::{Bank, Isa, slice};

/// For each register of a spilled tuple, a stack object or a constant.
type Homes = FxHashMap<VReg, Vec<Operand>>;

/// Returns how many stack objects that takes.
pub fn spill(fx: &mut FunctionContext, groups: &[&Group]) -> usize {
    let objects_before = fx.machine.frame.len();
    let mut homes = stack_homes(fx, groups);
    find_constants(fx, &mut homes);
    rewrite(fx, |editor, inst| {
        let spilled = |operand| home_of(&homes, editor, operand);
        let is_made_again = inst.def_count == 1
            && spilled(&inst.operands[0])
                .is_some_and(|it| it.iter().all(|it| bits_of(it).is_some()));
        let is_plain = |operand: &Operand| match operand {
            Operand::Register(register, _) => !matches!(register, Register::Named(_)),
            _ => bits_of(operand).is_some(),
        };
        match inst.op {
            _ if inst.operands.iter().all(|operand| spilled(operand).is_none()) => {
                editor.push(inst)
            }
            _ if is_made_again => {}
            MachineOp::ImplicitDef => {}
            MachineOp::Copy if inst.operands.iter().all(is_plain) => {
                copy_by_words(editor, &homes, &inst.operands[0], &inst.operands[1]);
            }
            _ => use_temporaries(editor, &homes, inst),
        }
    });
    fx.machine.frame.len() - objects_before
}

/// Registers that are needed at different times take turns in one object.
fn stack_homes(fx: &mut FunctionContext, groups: &[&Group]) -> Homes {
    let mut needs = Vec::new();
    for (index, group) in groups.iter().enumerate() {
        let extents = group.units.iter().enumerate();
        needs
            .extend(extents.filter_map(|(position, unit)| Some((unit.extent()?, index, position))));
    }
    needs.sort_by_key(|(extent, ..)| extent.start);

    // What is never written or read has no object.
    let mut objects: Vec<Vec<Operand>> =
        groups.iter().map(|group| vec![Operand::Int(0); group.units.len()]).collect();
    let mut busy_until: Vec<(u32, FrameId)> = Vec::new();
    for (extent, index, position) in needs {
        let free = busy_until.iter().position(|&(end, _)| end < extent.start);
        let object = match free {
            Some(free) => busy_until.swap_remove(free).1,
            None => fx.machine.new_frame_object(4, 4),
        };
        busy_until.push((extent.end, object));
        objects[index][position] = Operand::Frame(object);
    }
    let mut homes = Homes::default();
    for (group, objects) in groups.iter().zip(&objects) {
        homes.extend(group.members.iter().map(|&(vreg, start)| {
            (vreg, objects.get(start.into()..).unwrap_or_default().to_vec())
        }));
    }
    homes
}

/// The home of a register that is set once, to a constant, is that constant.
fn find_constants(fx: &FunctionContext, homes: &mut Homes) {
    let isa = Isa::new(fx.env);
    let mut constants: FxHashMap<(VReg, u16), Option<Operand>> = FxHashMap::default();
    for inst in fx.machine.instructions() {
        let is_move = inst.op == MachineOp::Copy
            || matches!(isa.role(inst), Some(Role::S_MOV_B32 | Role::S_MOV_B64 | Role::V_MOV_B32));
        let constant = inst.inputs().first().filter(|source| is_move && bits_of(source).is_some());
        for def in inst.defs() {
            let Some((vreg, first)) = start_of(def).filter(|(vreg, _)| homes.contains_key(vreg))
            else {
                continue;
            };
            for index in 0..isa.dwords(&fx.machine, def) {
                let word = constant.map(|constant| slice(constant, index, 1));
                constants.entry((vreg, first + index)).and_modify(|it| *it = None).or_insert(word);
            }
        }
    }
    for ((vreg, index), constant) in constants {
        if let (Some(home), Some(constant)) = (homes.get_mut(&vreg), constant) {
            home[usize::from(index)] = constant;
        }
    }
}

fn home_of<'h>(homes: &'h Homes, editor: &Editor, operand: &Operand) -> Option<&'h [Operand]> {
    let (vreg, first) = start_of(operand)?;
    Some(&homes.get(&vreg)?[first.into()..][..editor.dwords(operand).into()])
}

/// The bank from which an operand's home is written, and into which it is read.
fn carrier_bank(editor: &Editor, operand: &Operand) -> Bank {
    if editor.bank(operand).is_some_and(Bank::has_lanes) { Bank::Vector } else { Bank::Scalar }
}

fn is_in(editor: &Editor, operand: &Operand, bank: Bank) -> bool {
    editor.bank(operand).is_some_and(|own| own.file() == bank.file())
}

fn load(editor: &mut Editor, to: &Operand, home: &Operand, bank: Bank) {
    let is_direct = is_in(editor, to, bank) || bits_of(home).is_some();
    let source = if is_direct { home.clone() } else { editor.copied(bank, 1, home) };
    editor.copy(to, &source);
}

fn store(editor: &mut Editor, home: &Operand, from: &Operand, bank: Bank) {
    if bits_of(home).is_none() {
        let is_direct = is_in(editor, from, bank);
        let source = if is_direct { from.clone() } else { editor.copied(bank, 1, from) };
        editor.copy(home, &source);
    }
}

/// A copy needs no tuple, however long it is.
fn copy_by_words(editor: &mut Editor, homes: &Homes, to: &Operand, from: &Operand) {
    let [to_home, from_home] = [to, from].map(|side| home_of(homes, editor, side));
    let [to_bank, from_bank] = [to, from].map(|side| carrier_bank(editor, side));
    let count = match from.register() {
        Some(_) => editor.dwords(to).min(editor.dwords(from)),
        None => editor.dwords(to),
    };
    let mut order: Vec<u16> = (0..count).collect();
    // Where the two overlap, each word must be read before it is overwritten.
    if to_home.zip(from_home).is_some_and(|(to, from)| from[1..].contains(&to[0])) {
        order.reverse();
    }
    for index in order {
        let [to_word, from_word] = [to, from].map(|side| slice(side, index, 1));
        match [to_home, from_home].map(|home| home.map(|home| &home[usize::from(index)])) {
            [Some(to), Some(from)] if to == from => {}
            [Some(to), Some(from)] => {
                let word = editor.copied(from_bank, 1, from);
                store(editor, to, &word, to_bank);
            }
            [Some(to), None] => store(editor, to, &from_word, to_bank),
            [None, Some(from)] => load(editor, &to_word, from, from_bank),
            [None, None] => editor.copy(&to_word, &from_word),
        }
    }
}

fn use_temporaries(editor: &mut Editor, homes: &Homes, mut inst: MachineInst) {
    // A tied input and its result are the same operand, and must stay so.
    let mut temporaries: FxHashMap<Operand, Operand> = FxHashMap::default();
    let mut stores = Vec::new();
    for index in (0..inst.operands.len()).rev() {
        let operand = inst.operands[index].clone();
        let Some(home) = home_of(homes, editor, &operand) else { continue };
        let (bank, is_loaded) =
            (carrier_bank(editor, &operand), temporaries.contains_key(&operand));
        let temporary =
            temporaries.entry(operand).or_insert_with_key(|it| temporary_for(editor, it)).clone();
        for (position, home) in (0..).zip(home) {
            let word = slice(&temporary, position, 1);
            if index < inst.def_count {
                stores.push((home, word, bank));
            } else if !is_loaded {
                load(editor, &word, home, bank);
            }
        }
        inst.operands[index] = temporary;
    }
    editor.push(inst);
    for (home, word, bank) in stores {
        store(editor, home, &word, bank);
    }
}

fn temporary_for(editor: &mut Editor, operand: &Operand) -> Operand {
    let (bank, dwords) = (editor.bank(operand).unwrap_or(Bank::Vector), editor.dwords(operand));
    let temporary = editor.fresh(bank, dwords);
    if editor.dwords(&temporary) == dwords { temporary } else { slice(&temporary, 0, dwords) }
}
