//! From selected instructions to code that runs: the passes, in order.

mod allocate;
mod banks;
mod branches;
mod conditions;
mod constants;
mod control_flow;
mod definitions;
mod editor;
mod entry;
mod first_lane;
mod fold;
mod frame;
mod hazards;
mod isa;
mod memory_model;
mod merge;
mod moves;
mod named_registers;
mod prologue;
mod saves;
mod sdwa;
mod shrink;
mod symbols;
mod to_vector;
mod waits;

pub use frame::{FrameLayout, STACK_ALIGNMENT, STACK_POINTER};
pub(super) use isa::{Isa, VCC};
pub use named_registers::constraint_class;
pub(super) use sdwa::Selections;
pub(super) use shrink::is_short;

use crate::codegen::Environment;
use crate::codegen::machine::{MachineInst, MachinePass};
use crate::dag::{RegClassId, Rule, SubRegister};
use crate::patterns::contract::gcn::{Modifiers, OpName};

pub const PASSES: &[MachinePass] = &[
    MachinePass::new(
        "move-to-valu",
        "The scalar unit cannot read VGPRs, so a scalar instruction whose input is in one \
         becomes a vector instruction.",
        banks::run,
    ),
    MachinePass::new(
        "exec-masks",
        "A wave cannot go both ways, so a divergent branch switches lanes off in EXEC instead \
         of jumping.",
        control_flow::run,
    ),
    MachinePass::new(
        "convert-conditions",
        "A condition is in SCC or in a lane mask, and is converted for a user that needs the \
         other.",
        conditions::convert,
    ),
    MachinePass::new(
        "lay-out-frame",
        "Stack objects get their offsets from the frame's base.",
        frame::run,
    ),
    MachinePass::new(
        "merge-accesses",
        "Neighbouring scalar loads become one, and two LDS accesses from one base become a pair.",
        merge::run,
    ),
    MachinePass::new(
        "sdwa",
        "Before gfx11 an instruction can read or write one byte or half of a register, which \
         saves the shift or mask.",
        sdwa::run,
    ),
    MachinePass::new(
        "fold-operands",
        "Constants and copies move into their users, as far as the encoding and the constant \
         bus allow.",
        fold::run,
    ),
    MachinePass::new(
        "named-registers",
        "Inline assembly that names a register gets its value copied there, or back from there.",
        named_registers::run,
    ),
    MachinePass::new(
        "place-scc",
        "There is one SCC and most scalar instructions overwrite it, so each value is computed \
         just before its use or saved.",
        conditions::place_scc,
    ),
    MachinePass::new(
        "leave-ssa",
        "Phis, tuples and tied operands become copies, which allocation then tries to make \
         needless.",
        allocate::leave_ssa,
    ),
    MachinePass {
        rule: Rule::new(
            "drop-unused-words",
            "The registers of a tuple that nothing reads need not be computed or copied.",
        )
        .formula("(COPY tuple) -> (COPY part)")
        .llvm("DetectDeadLanes")
        .optional(),
        run: allocate::drop_unused_words,
    },
    MachinePass::new(
        "allocate-registers",
        "Values that are never needed at the same time share a register; tuples get aligned \
         neighbours.",
        allocate::run,
    ),
    MachinePass::new(
        "prologue",
        "An entry point sets up its stack, and a function saves what its caller may rely on.",
        prologue::run,
    ),
    MachinePass::new(
        "expand-copies",
        "The copies that are left become moves, one for each register.",
        moves::run,
    ),
    MachinePass::new(
        "expand-branches",
        "Changes of EXEC become scalar instructions, and jumps to the next block go.",
        branches::run,
    ),
    MachinePass::new(
        "shrink",
        "Operands are arranged so that a 32-bit encoding fits.",
        shrink::run,
    ),
    MachinePass::new(
        "memory-model",
        "Atomic and volatile accesses get the cache policy, waits and invalidations that order \
         them.",
        memory_model::run,
    ),
    MachinePass::new(
        "insert-waits",
        "The hardware does not stall for a load, so the program waits before it touches the \
         result.",
        waits::run,
    ),
    MachinePass::new(
        "hazards",
        "Some results reach some readers late, unchecked by the hardware, so idle cycles are \
         put between.",
        hazards::run,
    ),
    MachinePass::new(
        "expand-addresses",
        "A symbol's address is the program counter plus a distance that the linker fills in.",
        symbols::run,
    ),
];

pub fn class_of_part(
    env: &Environment,
    whole: RegClassId,
    part: SubRegister,
) -> Option<RegClassId> {
    let isa = Isa::new(*env);
    isa.class(isa.class_bank(whole), part.size.div_ceil(32))
}

/// Modifiers by name, VCC as such, and SDWA's selections.
pub fn decode_operand(env: &Environment, inst: &MachineInst, index: usize) -> Option<String> {
    let isa = Isa::new(*env);
    if isa.is_vcc(&inst.operands[index]) {
        return Some("$vcc".to_owned());
    }
    let value = inst.operands[index].int()?;
    let Some(operand) = isa.facts(inst).operands.get(index) else {
        return Selections::of(&isa, inst).map(|selections| selections.to_string());
    };
    let names = match (operand.modifiers, operand.name) {
        (Some(Modifiers::Plain), _) => ["neg", "abs", "op_sel", "dst_op_sel"],
        (Some(Modifiers::Packed), _) => ["neg_lo", "neg_hi", "op_sel", "op_sel_hi"],
        (Some(Modifiers::Mix), _) => ["neg", "abs", "op_sel", "f16"],
        (_, Some(OpName::clamp)) if value != 0 => return Some("clamp".to_owned()),
        (_, Some(OpName::omod)) if value != 0 => {
            return Some(super::print::output_modifier(value).to_owned());
        }
        _ => return None,
    };
    let set = (0..).zip(names).filter(|(bit, _)| value >> bit & 1 != 0).map(|(_, name)| name);
    (value != 0).then(|| format!("{value} /* {} */", set.collect::<Vec<_>>().join(" | ")))
}
