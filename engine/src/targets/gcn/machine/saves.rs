//! Where spilled values and the caller's registers are kept.
//!
//! A VGPR is saved in a spare AGPR, or else on the stack.
//! An SGPR is saved in one lane of a spare VGPR, a *holder*, which a
//! callable function must in turn save in all lanes, since its caller's idle ones are overwritten too.

use std::collections::{BTreeMap, BTreeSet};

use super::editor::Editor;
use super::frame::{FRAME_POINTER, FrameLayout, LARGEST_OFFSET, RETURN_ADDRESS, STACK_POINTER};
use super::isa::{Isa, VCC, numbered, span, units};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineInst, MachineOp, Operand};
use crate::dag::FrameId;
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::{Reg, Role};
use crate::source::Diagnostic;
use crate::targets::gcn::convention::{share_between_files, waives_agprs};
use crate::targets::gcn::state::{FunctionKind, FunctionState};

/// Holds the address of a place that an instruction's own offset does not reach. No convention
/// preserves it, or passes anything in it.
pub const FAR_OFFSET: u16 = 47;

/// Something that is kept in a lane or on the stack.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kept {
    Spill(FrameId),
    Register(char, u16),
}

pub struct Saves {
    pub layout: FrameLayout,
    /// The registers that the caller relies on and the function overwrites.
    pub registers: Vec<(char, u16)>,
    /// The vector registers whose idle lanes it overwrites too.
    pub in_all_lanes: Vec<(char, u16)>,
    /// The caller relies on none of those in its running lanes, so only the idle ones are saved.
    pub spares_running_lanes: bool,
    lanes: BTreeMap<Kept, (u16, u16)>,
    agprs: BTreeMap<Kept, u16>,
    offsets: BTreeMap<Kept, u32>,
}

/// Whether the function must save a register, given whether its own code writes that.
pub fn must_save(fx: &FunctionContext, (file, number): (char, u16), is_written: bool) -> bool {
    let state = fx.state.get::<FunctionState>();
    let is_return_address = file == 's' && number / 2 == RETURN_ADDRESS / 2;
    let is_lost_in_call = is_return_address || !state.survives_calls(&fx.env, file, number);
    // The prologue sees to the stack pointer by itself.
    (file, number) != ('s', STACK_POINTER)
        && state.convention.preserves(&fx.env, file, number)
        && (is_written || (state.frame.has_calls && is_lost_in_call))
}

impl Saves {
    pub fn plan(fx: &FunctionContext) -> Result<Saves, Diagnostic> {
        let (isa, state) = (Isa::new(fx.env), fx.state.get::<FunctionState>());
        let (mut layout, registers) = (state.frame.clone(), registers_to_save(fx));
        let mut kept: BTreeSet<(Kept, char)> =
            fx.machine.instructions().filter_map(spill).collect();
        let scalar_spills = kept.iter().filter(|(_, file)| *file == 's').count() as u32;
        layout.spills = (scalar_spills, kept.len() as u32 - scalar_spills);
        kept.extend(registers.iter().map(|&(file, number)| (Kept::Register(file, number), file)));
        if layout.has_frame_pointer() {
            kept.insert((Kept::Register('s', FRAME_POINTER), 's'));
        }
        let (scalars, vectors): (Vec<_>, Vec<_>) =
            kept.into_iter().partition(|(_, file)| *file == 's');

        let used: BTreeSet<(char, u16)> =
            fx.machine.instructions().flat_map(|inst| units(&inst.operands)).collect();
        let is_free = |&number: &u16| {
            !used.contains(&('v', number)) && state.survives_calls(&fx.env, 'v', number)
        };
        let needed = scalars.len().div_ceil(isa.lanes.into());
        let holders: Vec<u16> = (0..256).filter(is_free).take(needed).collect();
        if holders.len() < needed {
            return Err(fx.error(None, "no VGPR is left to hold the SGPRs that must be saved"));
        }

        let values = state.whole_wave_values.iter().filter_map(|&vreg| fx.machine[vreg].assigned);
        let values: Vec<Operand> = values.map(Operand::from).collect();
        let mut in_all_lanes: BTreeSet<_> =
            holders.iter().map(|&it| ('v', it)).chain(units(&values)).collect();
        in_all_lanes.retain(|_| state.kind == FunctionKind::Callable);
        let whole = in_all_lanes.iter().map(|&(file, number)| Kept::Register(file, number));
        let spilled =
            vectors.iter().filter(|(kept, file)| matches!(kept, Kept::Spill(_)) && *file == 'v');
        let agprs: BTreeMap<Kept, u16> =
            spilled.map(|it| it.0).zip(spare_agprs(fx, &used)).collect();
        let vectors =
            vectors.into_iter().map(|(kept, _)| kept).filter(|it| !agprs.contains_key(it));
        let on_stack: BTreeSet<Kept> = vectors.chain(whole).collect();
        let is_preserved =
            |&(file, number): &(char, u16)| state.convention.preserves(&fx.env, file, number);
        let spares_running_lanes = !in_all_lanes.iter().any(is_preserved);
        let (on_stack, in_all_lanes) = (on_stack.into_iter(), Vec::from_iter(in_all_lanes));
        let offsets: BTreeMap<Kept, u32> = on_stack.zip((layout.size..).step_by(4)).collect();
        layout.uses_stack |= !offsets.is_empty();
        layout.size += 4 * offsets.len() as u32;
        let is_far = offsets.values().any(|&offset| i64::from(offset) > LARGEST_OFFSET);
        if is_far
            && fx
                .machine
                .instructions()
                .flat_map(|it| units(it.inputs()))
                .any(|it| it == ('s', FAR_OFFSET))
        {
            let message =
                format!("a frame this large needs s{FAR_OFFSET}, which inline assembly reads");
            return Err(fx.error(None, message));
        }
        let lanes =
            holders.iter().flat_map(|&holder| (0..isa.lanes).map(move |lane| (holder, lane)));
        let lanes = scalars.into_iter().map(|(kept, _)| kept).zip(lanes).collect();
        Ok(Saves { layout, registers, in_all_lanes, spares_running_lanes, lanes, agprs, offsets })
    }

    pub fn store(&self, editor: &mut Editor, kept: Kept, register: &Operand) {
        if let Some(&number) = self.agprs.get(&kept) {
            return editor.copy(&numbered('a', number, 1), register);
        }
        let Some(&(holder, lane)) = self.lanes.get(&kept) else {
            return self.access(editor, &[], Some(register), kept);
        };
        let holder = numbered('v', holder, 1);
        let sources = [register.clone(), Operand::Int(lane.into()), holder.clone()];
        editor.emit_to(Role::V_WRITELANE_B32, &[holder], &sources);
    }

    pub fn load(&self, editor: &mut Editor, kept: Kept, register: &Operand) {
        if let Some(&number) = self.agprs.get(&kept) {
            return editor.copy(register, &numbered('a', number, 1));
        }
        let def = std::slice::from_ref(register);
        let Some(&(holder, lane)) = self.lanes.get(&kept) else {
            return self.access(editor, def, None, kept);
        };
        let sources = [numbered('v', holder, 1), Operand::Int(lane.into())];
        editor.emit_to(Role::V_READLANE_B32, def, &sources);
    }

    fn access(&self, editor: &mut Editor, defs: &[Operand], data: Option<&Operand>, kept: Kept) {
        let descriptor = self.layout.descriptor.map(|first| numbered('s', first, 4));
        let role = match (descriptor.is_some(), data.is_some()) {
            (true, false) => Role::BUFFER_LOAD_DWORD_OFFSET,
            (true, true) => Role::BUFFER_STORE_DWORD_OFFSET,
            (false, false) => Role::SCRATCH_LOAD_DWORD_SADDR,
            (false, true) => Role::SCRATCH_STORE_DWORD_SADDR,
        };
        let place = self.reach(editor, self.offsets[&kept].into());
        let sources: Vec<Operand> =
            data.cloned().into_iter().chain(descriptor).chain(place).collect();
        editor.emit_to(role, defs, &sources);
    }

    /// A base and an offset that an access can take, for a place in the frame.
    fn reach(&self, editor: &mut Editor, offset: i64) -> [Operand; 2] {
        let base = self.layout.base_operand();
        if offset <= LARGEST_OFFSET {
            return [base, Operand::Int(offset)];
        }
        let distance = Operand::Int(offset * i64::from(self.layout.scale(&editor.isa)));
        let (far, scc) = (numbered('s', FAR_OFFSET, 1), editor.isa.named(Reg::SCC));
        let (def, lowest_bit) = (std::slice::from_ref(&far), Operand::Int(0));
        if self.layout.base.is_none() {
            editor.emit_to(Role::S_MOV_B32, def, &[distance]);
        } else {
            // SCC may be needed still. The sum is even, so its lowest bit carries SCC across.
            editor.emit_to(
                Role::S_ADDC_U32,
                &[far.clone(), scc.clone()],
                &[base, distance, scc.clone()],
            );
            editor.emit_to(Role::S_BITCMP1_B32, &[scc], &[far.clone(), lowest_bit.clone()]);
            editor.emit_to(Role::S_BITSET0_B32, def, &[lowest_bit, far.clone()]);
        }
        [far, Operand::Int(0)]
    }
}

/// Those that the function may overwrite, within its share of the registers.
fn spare_agprs(fx: &FunctionContext, used: &BTreeSet<(char, u16)>) -> Vec<u16> {
    let (env, state) = (&fx.env, fx.state.get::<FunctionState>());
    let may_use = !state.frame.has_calls && !waives_agprs(&fx.function.attributes);
    let (vgprs, agprs) = share_between_files(env, state.budget.vector_wish, may_use);
    let stays_in_share = used.iter().all(|&(file, number)| file != 'v' || number < vgprs);
    let is_spare = |&number: &u16| {
        !used.contains(&('a', number)) && !state.convention.preserves(env, 'a', number)
    };
    (0..agprs).filter(|_| stays_in_share).filter(is_spare).collect()
}

fn spill(inst: &MachineInst) -> Option<(Kept, char)> {
    match &inst.operands[..] {
        [Operand::Frame(slot), register] | [register, Operand::Frame(slot)]
            if inst.op == MachineOp::Copy =>
        {
            Some((Kept::Spill(*slot), span(register)?.0))
        }
        _ => None,
    }
}

fn registers_to_save(fx: &FunctionContext) -> Vec<(char, u16)> {
    let code = &fx.machine;
    let written: BTreeSet<_> = code.instructions().flat_map(|inst| units(inst.defs())).collect();
    // A large result takes some registers that would otherwise be preserved.
    let returns = code.instructions().filter(|it| it.has(fx.env.set, InstructionFlags::RETURN));
    let returned: BTreeSet<_> = returns.flat_map(|inst| units(&inst.operands)).collect();
    let all = [('s', VCC), ('v', 256), ('a', 256)]
        .into_iter()
        .flat_map(|(file, count)| (0..count).map(move |number| (file, number)));
    all.filter(|unit| must_save(fx, *unit, written.contains(unit)) && !returned.contains(unit))
        .collect()
}
