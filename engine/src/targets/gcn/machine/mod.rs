//! From selected instructions to code that runs: the passes, in order.

mod allocate;
mod arms;
mod banks;
mod branches;
mod caches;
mod conditions;
mod constants;
mod control_flow;
mod definitions;
mod dpp;
mod edges;
mod editor;
mod entry;
mod far_branches;
mod first_lane;
mod fold;
mod frame;
mod halves;
mod hazards;
mod helper_lanes;
mod identities;
mod isa;
mod joins;
mod jumps;
mod latency;
mod memory_model;
mod merge;
mod motion;
mod moves;
mod named_registers;
mod placement;
mod prologue;
mod saves;
mod schedule;
mod sdwa;
mod shrink;
mod skips;
mod symbols;
mod to_vector;
mod waits;
mod waterfall;
mod whole_wave;

pub(super) use dpp::control as dpp_control;
pub use frame::{FrameLayout, STACK_ALIGNMENT, STACK_POINTER};
pub(super) use halves::names_halves;
pub(super) use isa::{Bank, Isa, VCC, slice, span};
pub use named_registers::constraint_class;
pub(super) use sdwa::Selections;
pub(super) use shrink::is_short;

use crate::codegen::Environment;
use crate::codegen::machine::{MachineInst, MachinePass};
use crate::dag::{RegClassId, Rule, SubRegister};
use crate::patterns::contract::gcn::{Modifiers, OpName};

pub const PASSES: &[MachinePass] = &[
    MachinePass {
        rule: Rule::new(
            "move-to-valu",
            "The scalar unit cannot read VGPRs, so a scalar instruction whose input is in one \
             becomes a vector instruction.",
        )
        .formula("a scalar instruction that reads a VGPR -> its vector twin")
        .llvm("SIFixSGPRCopies"),
        run: banks::run,
    },
    edges::SPLIT,
motion::SINK,
    MachinePass {
        rule: Rule::new(
            "exec-masks",
            "A wave cannot go both ways, so a divergent branch switches lanes off in EXEC instead \
             of jumping.",
        )
        .formula(
            "a divergent branch -> lanes switched off in EXEC, and on again where the ways meet",
        )
        .llvm("SIAnnotateControlFlow"),
        run: control_flow::run,
    },
    joins::SHARE,
    MachinePass {
        rule: Rule::new(
            "convert-conditions",
            "A condition is in SCC or in a lane mask, and is converted for a user that needs the \
             other.",
        )
        .formula("a condition in SCC -> a lane mask, and the other way round")
        .llvm("SILowerI1Copies"),
        run: conditions::convert,
    },
    MachinePass {
        rule: Rule::new("lay-out-frame", "Stack objects get their offsets from the frame's base.")
            .formula("a stack object -> its offset in the frame")
            .llvm("PrologEpilogInserter"),
        run: frame::run,
    },
    MachinePass {
        rule: Rule::new(
            "merge-accesses",
            "Neighbouring scalar loads become one, and two LDS accesses from one base become a \
             pair.",
        )
        .formula(
            "s_load, s_load -> a wider s_load; ds_read, ds_read -> ds_read2 or ds_read2st64; \
             ds_write, ds_write -> ds_write2 or ds_write2st64",
        )
        .llvm("SILoadStoreOptimizer")
        .optional(),
        run: merge::run,
    },
    identities::DROP_IDLE_LOGIC,
MachinePass {
        rule: Rule::new(
            "sdwa",
            "Before gfx11 an instruction can read or write one byte or half of a register, which \
             saves the shift or mask.",
        )
        .formula("a shift or mask that picks a byte or half -> a selection in its user")
        .llvm("SIPeepholeSDWA")
        .optional(),
        run: sdwa::run,
    },
    halves::NAME_HIGH_HALVES,
    MachinePass {
        rule: Rule::new(
            "fold-operands",
            "Constants and copies move into their users, as far as the encoding and the constant \
             bus allow.",
        )
        .formula("a move of a constant or a copy -> an operand of its user")
        .llvm("SIFoldOperands"),
        run: fold::run,
    },
    motion::HOIST,
    motion::REUSE,
 dpp::MERGE_MOVES,
arms::SHARE_VGPRS,
    MachinePass {
        rule: Rule::new(
            "named-registers",
            "Inline assembly that names a register gets its value copied there, or back from \
             there.",
        )
        .formula("an operand of inline assembly -> a copy to or from the register that it names")
        .llvm("SelectionDAGBuilder::visitInlineAsm"),
        run: named_registers::run,
    },
    MachinePass {
        rule: Rule::new(
            "whole-wave-mode",
            "What leads to a value of the whole wave, or of whole quads, runs with their idle \
             lanes switched on.",
        )
        .formula("(STRICT_WWM x) -> s_or_saveexec, x, s_mov exec")
        .llvm("SIWholeQuadMode"),
        run: whole_wave::run,
    },
    MachinePass {
        rule: Rule::new(
            "helper-lanes",
            "A pixel shader runs helpers to fill its quads, but only live lanes may write, and \
             killed ones stay off.",
        )
        .formula(
            "(SI_KILL c) -> s_andn2 live, s_and exec; image_sample -> s_wqm exec, image_sample",
        )
        .llvm("SIWholeQuadMode"),
        run: helper_lanes::run,
    },
    waterfall::REPEAT_ACCESSES,
    MachinePass {
        rule: Rule::new(
            "place-scc",
            "There is one SCC and most scalar instructions overwrite it, so each value is \
             computed just before its use or saved.",
        )
        .formula("a value in SCC that something overwrites -> the same computed again, or saved")
        .llvm("ScheduleDAGRRList::DelayForLiveRegsBottomUp"),
        run: conditions::place_scc,
    },
schedule::SCHEDULE,
    MachinePass {
        rule: Rule::new(
            "leave-ssa",
            "Phis, tuples and tied operands become copies, which allocation then tries to make \
             needless.",
        )
        .formula("PHI, REG_SEQUENCE and tied operands -> copies")
        .llvm("PHIElimination, TwoAddressInstructionPass"),
        run: allocate::leave_ssa,
    },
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
    MachinePass {
        rule: Rule::new(
            "allocate-registers",
            "Values that are never needed at the same time share a register; tuples get aligned \
             neighbours.",
        )
        .formula("virtual registers -> SGPRs and VGPRs")
        .llvm("RAGreedy"),
        run: allocate::run,
    },
    MachinePass {
        rule: Rule::new(
            "prologue",
            "An entry point sets up its stack, and a function saves what its caller may rely on.",
        )
        .formula(
            "a function -> the same, with its stack set up and its callee-saved registers kept",
        )
        .llvm("SIFrameLowering::emitPrologue"),
        run: prologue::run,
    },
    MachinePass {
        rule: Rule::new(
            "expand-copies",
            "The copies that are left become moves, one for each register.",
        )
        .formula("COPY -> a move for each register")
        .llvm("ExpandPostRAPseudos"),
        run: moves::run,
    },
    MachinePass {
        rule: Rule::new(
            "expand-branches",
            "Changes of EXEC become scalar instructions, with a jump over the code that no lane wants.",
        )
        .formula("SI_IF, SI_LOOP and SI_END_CF -> scalar instructions on EXEC")
        .llvm("SILowerControlFlow"),
        run: branches::run,
    },
placement::PLACE,
jumps::FOLD_KNOWN,
jumps::FALL_THROUGH,
    MachinePass {
        rule: Rule::new("shrink", "Operands are arranged so that a 32-bit encoding fits.")
            .formula("v_fma -> v_fmac; v_mad -> v_mac; s_mov -> s_movk")
            .llvm("SIShrinkInstructions")
            .optional(),
        run: shrink::run,
    },
    MachinePass {
        rule: Rule::new(
            "memory-model",
            "Atomic and volatile accesses get the cache policy, waits and invalidations that \
             order them.",
        )
        .formula(
            "an atomic or volatile access -> the same with cache bits, waits and invalidations",
        )
        .llvm("SIMemoryLegalizer"),
        run: memory_model::run,
    },
    MachinePass {
        rule: Rule::new(
            "insert-waits",
            "The hardware does not stall for a load, so the program waits before it touches the \
             result.",
        )
        .formula("a use of a pending load -> a wait, then the use")
        .llvm("SIInsertWaitcnts"),
        run: waits::run,
    },
    MachinePass {
        rule: Rule::new(
            "drop-short-skips",
            "Running a few instructions with no lane switched on is cheaper than a branch over \
             them.",
        )
        .formula("s_cbranch_execz, a short body -> a short body")
        .llvm("SIPreEmitPeephole::removeExeczBranch")
        .optional(),
        run: skips::run,
    },
        far_branches::RELAY,
    MachinePass {
        rule: Rule::new(
            "hazards",
            "Some results reach some readers late, unchecked by the hardware, so idle cycles are \
             put between.",
        )
        .formula("a read too soon after a write -> idle cycles between the two")
        .llvm("GCNHazardRecognizer"),
        run: hazards::run,
    },
    MachinePass {
        rule: Rule::new(
            "wait-for-sgprs",
            "gfx12's vector unit keeps copies of the SGPRs that it reads, so a later write of one \
             must finish before anything reads it.",
        )
        .formula("write of an SGPR, read -> write, s_wait_alu, read")
        .llvm("AMDGPUWaitSGPRHazards"),
        run: hazards::wait_for_sgpr_writes,
    },
    MachinePass {
        rule: Rule::new(
            "expand-addresses",
            "A symbol's address is the program counter plus a distance that the linker fills in.",
        )
        .formula("SI_PC_ADD_REL_OFFSET -> the program counter and two additions")
        .llvm("SIInstrInfo::expandPostRAPseudo"),
        run: symbols::run,
    },
];

pub fn class_of_part(
    env: &Environment,
    whole: RegClassId,
    part: SubRegister,
) -> Option<RegClassId> {
    if whole.index() >= env.set.contract.gcn.class_count() {
        return None;
    }
    let isa = Isa::new(*env);
    isa.class(isa.class_bank(whole), part.size.div_ceil(32))
}

/// Modifiers by name, VCC as such, SDWA's selections, and the hazard that a no-op is there for.
pub fn decode_operand(env: &Environment, inst: &MachineInst, index: usize) -> Option<String> {
    let isa = Isa::new(*env);
    if isa.is_vcc(&inst.operands[index]) {
        return Some("$vcc".to_owned());
    }
    let value = inst.operands[index].int()?;
    let Some(operand) = isa.facts(inst).operands.get(index) else {
        let selections = Selections::of(&isa, inst).map(|selections| selections.to_string());
        let selections =
            selections.or(dpp_control(&isa, inst).map(|control| format!("dpp({control:#x})")));
        return selections.or_else(|| hazards::reason(&isa, inst, index));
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
