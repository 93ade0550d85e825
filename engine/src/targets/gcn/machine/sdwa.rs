//! Sub-dword addressing: gfx8 to gfx10 can select a byte or a half of each operand of a short
//! instruction. The selections are one more operand, after those of the record.

use std::fmt;

use rustc_hash::FxHashMap;

use super::constants::inline;
use super::definitions::{Definitions, forward_copies, remove_dead_code};
use super::editor::{Editor, rewrite};
use super::isa::{Bank, Isa};
use crate::codegen::machine::{MachineInst, Operand};
use crate::codegen::{FunctionContext, guard, require};
use crate::dag::VReg;
use crate::patterns::contract::gcn::{
    ConstantType, Format, Kind, OpName, OperandFacts, Query, Role,
};
use crate::patterns::{InstructionFlags, MachineOperand};
use crate::source::Diagnostic;

const NAMES: [&str; 7] = ["DWORD", "BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1"];
const SIGNED: u8 = 8;

/// For the result, `src0` and `src1`: an index into [`NAMES`], and whether to sign-extend.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Selections([u8; 3]);

impl Selections {
    pub fn of(isa: &Isa, inst: &MachineInst) -> Option<Self> {
        let packed = inst
            .operands
            .get(isa.info(inst)?.operands.len())?
            .int()
            .filter(|_| isa.is_valu(inst) && super::dpp::control(isa, inst).is_none())?;
        Some(Self([0, 8, 16].map(|shift| (packed >> shift) as u8)))
    }

    /// 0 is the result; the sources follow.
    pub fn name(self, operand: usize) -> &'static str {
        NAMES[usize::from(self.0[operand] & !SIGNED)]
    }

    pub fn is_signed(self, operand: usize) -> bool {
        self.0[operand] & SIGNED != 0
    }

    fn operand(self) -> Operand {
        Operand::Int(
            self.0.iter().rev().fold(0, |packed, &selection| packed << 8 | i64::from(selection)),
        )
    }
}

impl fmt::Display for Selections {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sdwa({}, {}, {})", self.name(0), self.name(1), self.name(2))
    }
}

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let has_sdwa = || require!(fx.env.has(Query::hasSDWA), "this CPU [has|has no] SDWA");
    if guard::consider(fx.function, None, has_sdwa).is_none() {
        return Ok(());
    }
    forward_copies(fx);
    let (isa, definitions) = (Isa::new(fx.env), Definitions::new(fx));
    // The shifts that only place a result, by the register that they shift.
    let mut placements: FxHashMap<VReg, (Operand, u8)> = FxHashMap::default();
    for &block in &fx.machine.layout {
        for shift in &fx.machine[block].insts {
            let amount = isa
                .operand(shift, OpName::src0)
                .and_then(|amount| definitions.constant(&fx.machine, amount));
            let selection = match (isa.role(shift), amount.map(|amount| amount as u16)) {
                (Some(Role::V_LSHLREV_B32), Some(16)) => field(16, 16),
                (Some(Role::V_LSHLREV_B32), Some(24)) => field(24, 8),
                (Some(Role::V_LSHLREV_B16), Some(8)) => field(8, 8),
                _ => None,
            };
            let shifted = isa
                .operand(shift, OpName::src1)
                .filter(|&value| definitions.uses(value) == 1 && !isa.has_modifiers(shift));
            let producer = shifted.and_then(|value| {
                definitions.within(value, block).filter(|producer| producer.defs()[0] == *value)
            });
            if let (Some(selection), Some(vreg), Some(_)) =
                (selection, shifted.and_then(Operand::vreg), producer)
            {
                placements.insert(vreg, (shift.defs()[0].clone(), selection));
            }
        }
    }
    // A part is selected only if all its readers can do so, for then its own instruction goes.
    let mut readers: FxHashMap<Operand, u32> = FxHashMap::default();
    let require_selectable = |editor: &Editor, definitions: &Definitions, inst: &MachineInst| {
        require_selectable(editor, definitions, inst)?;
        if isa.role(inst) != Some(Role::V_CNDMASK_B32) {
            return Some(());
        }
        // It must then read VCC, which is worth a copy only for a shift that no one else needs.
        let is_own = |(_, index, _): &(_, usize, _)| definitions.uses(&inst.operands[*index]) == 1;
        let is_placed = inst.virtual_defs().any(|def| placements.contains_key(&def));
        let saves = is_placed || extractions(editor, definitions, inst).iter().any(is_own);
        require!(saves, "[a|no] shift serves only this select")
    };
    rewrite(fx, |editor, inst| {
        if guard::quietly(|| require_selectable(editor, &definitions, &inst)).is_some() {
            for (_, index, _) in extractions(editor, &definitions, &inst) {
                *readers.entry(inst.operands[index].clone()).or_default() += 1;
            }
        }
        editor.push(inst);
    });
    let mut absorbed: Vec<Operand> = Vec::new();
    rewrite(fx, |editor, mut inst| {
        if let Some(position) = absorbed.iter().position(|def| inst.defs().first() == Some(def)) {
            absorbed.swap_remove(position);
            return;
        }
        if guard::consider_machine(inst.origin, || require_selectable(editor, &definitions, &inst))
            .is_some()
        {
            let mut selections = Selections::default();
            for (slot, index, (whole, selection)) in extractions(editor, &definitions, &inst) {
                let part = &inst.operands[index];
                if readers.get(part) == Some(&definitions.uses(part)) {
                    inst.operands[index] = whole;
                    selections.0[slot] = selection;
                }
            }
            if let Some((placed, selection)) =
                inst.defs()[0].vreg().and_then(|def| placements.get(&def))
                && isa.kind(&inst) != Some(Kind::WidenFloat8)
            {
                (inst.operands[0], selections.0[0]) = (placed.clone(), *selection);
                absorbed.push(placed.clone());
            }
            if selections != Selections::default() {
                if inst.def_count == 2 {
                    inst.operands[1] = isa.vcc();
                }
                inst.operands.push(selections.operand());
            }
        }
        editor.push(inst);
    });
    remove_dead_code(fx);
    Ok(())
}

fn require_selectable(
    editor: &Editor,
    definitions: &Definitions,
    inst: &MachineInst,
) -> Option<()> {
    let isa = editor.isa;
    let info = isa
        .info(inst)
        .filter(|it| isa.is_valu(inst) && !it.has(InstructionFlags::MOVE_IMMEDIATE))?;
    let is_short = match isa.format(inst) {
        Some(Format::VOP1 | Format::VOP2) => editor.bank(&inst.defs()[0]) == Some(Bank::Vector),
        Some(Format::VOPC) => isa.generation >= 9,
        _ => false,
    };
    let is_select = isa.role(inst) == Some(Role::V_CNDMASK_B32);
    let is_plain = |((described, known), operand): ((&MachineOperand, &OperandFacts), &Operand)| {
        let is_one_register = described.class().is_none_or(|class| {
            isa.env.set[class].bits == 32 || (is_select && isa.class_bank(class) == Bank::Mask)
        });
        let selects_half = known.modifiers.is_some() && operand.int().is_some_and(|bits| bits > 3);
        is_one_register && !selects_half && described.tied_to.is_none()
    };
    // A carry out would have to be VCC, which is free to overwrite only if it is not wanted.
    let carry_is_unused =
        inst.def_count < 2 || (isa.generation < 10 && definitions.uses(&inst.defs()[1]) == 0);
    let has_form = is_short && isa.has_short_encoding(inst);
    require!(has_form, "the instruction for {} [has an|has no] SDWA form", inst)?;
    require!(carry_is_unused, "it [needs no|needs a] carry out")?;
    if is_select {
        let second = isa.operand(inst, OpName::src1)?;
        let is_in_vgpr = match definitions.constant(editor.code, second) {
            Some(bits) => isa.generation < 10 && inline(bits, ConstantType::b32).is_none(),
            None => isa.generation < 10 || editor.bank(second) == Some(Bank::Vector),
        };
        let fits = is_in_vgpr && !isa.has_modifiers(inst);
        require!(fits, "the select [fits|does not fit] the encoding that reads VCC")?;
    }
    let operands = info.operands.iter().zip(&isa.facts(inst).operands).zip(&inst.operands);
    let most = 1 + u16::from(isa.format(inst) == Some(Format::VOPC));
    let are_words =
        operands.skip(inst.def_count).all(is_plain) && editor.dwords(&inst.defs()[0]) <= most;
    require!(are_words, "its operands [are|are not] whole, single registers")?;
    require!(isa.int(inst, OpName::omod) == 0, "it [has no|has an] output modifier")
}

/// The sources that are parts of registers: their slot in [`Selections`], their index, and the part.
fn extractions(
    editor: &Editor,
    definitions: &Definitions,
    user: &MachineInst,
) -> Vec<(usize, usize, (Operand, u8))> {
    let part = |(slot, name)| {
        let index = editor.isa.index(user, name)?;
        let (whole, selection) = extraction(editor, definitions, user, index)?;
        let reads_floats = editor.isa.facts(user).modifiers_of(index).is_some();
        (!reads_floats || selection & SIGNED == 0).then_some((slot, index, (whole, selection)))
    };
    [(1, OpName::src0), (2, OpName::src1)].into_iter().filter_map(part).collect()
}

/// The register and the part of it that an operand of `user` is.
fn extraction(
    editor: &Editor,
    definitions: &Definitions,
    user: &MachineInst,
    index: usize,
) -> Option<(Operand, u8)> {
    let (isa, value) = (editor.isa, &user.operands[index]);
    let reads_16_bits = isa.facts(user).operands[index]
        .source
        .is_some_and(|source| matches!(source.constant, ConstantType::b16 | ConstantType::f16));

    let inst = definitions.within(value, editor.block).filter(|inst| !isa.has_modifiers(inst))?;
    let sources = isa.sources(inst);
    let constant = |index: usize| {
        definitions.constant(editor.code, sources.get(index)?).map(|bits| bits as u32)
    };
    let (whole, offset, width, is_signed) = match isa.role(inst)? {
        role @ (Role::V_LSHRREV_B32 | Role::V_ASHRREV_I32) => {
            (1, constant(0)?, 32u32.checked_sub(constant(0)?)?, role == Role::V_ASHRREV_I32)
        }
        // Selecting extends the sign through all 32 bits, which only a 16-bit user cannot tell.
        Role::V_ASHRREV_I16 if !reads_16_bits => return None,
        role @ (Role::V_LSHRREV_B16 | Role::V_ASHRREV_I16) if constant(0)? == 8 => {
            (1, 8, 8, role == Role::V_ASHRREV_I16)
        }
        role @ (Role::V_BFE_U32 | Role::V_BFE_I32) => {
            (0, constant(1)?, constant(2)?, role == Role::V_BFE_I32)
        }
        Role::V_AND_B32 => {
            [(0, 1), (1, 0)].into_iter().find_map(|(whole, mask)| match constant(mask)? {
                mask @ (0xff | 0xffff) => Some((whole, 0, mask.count_ones(), false)),
                _ => None,
            })?
        }
        _ => return None,
    };
    let selection = field(offset, width)
        .filter(|_| sources[whole].vreg().is_some() && constant(whole).is_none())?;
    Some((sources[whole].clone(), selection | (u8::from(is_signed) * SIGNED)))
}

fn field(offset: u32, width: u32) -> Option<u8> {
    match (offset, width) {
        (0 | 8 | 16 | 24, 8) => Some(1 + (offset / 8) as u8),
        (0 | 16, 16) => Some(5 + (offset / 16) as u8),
        _ => None,
    }
}
