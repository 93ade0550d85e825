//! What the shared passes that move and reuse values may do on this target.
//!
//! A vector instruction writes only the running lanes. It may move to where more or fewer of them
//! run, as long as all its readers' lanes are among those. A comparison may not, because it also
//! clears the bits of the idle lanes, and ballots and loop masks rely on that.

use super::definitions::{forward_copies, remove_dead_code};
use super::isa::{Bank, Isa};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{
    self, MachineFunction, MachineInst, MachineOp, MachinePass, Operand, Reach,
};
use crate::dag::Register;
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::{ConstantType, Format, Kind, OpName, Role};

pub const SINK: MachinePass = MachinePass {
    rule: machine::SINK_TO_USES.rule,
    run: |fx| {
        forward_copies(fx);
        let rules = Rules::new(fx);
        machine::sink(&mut fx.machine, |code, inst| {
            matches!(rules.reach(code, inst), Reach::Loop | Reach::Below)
                || rules.is_constant(code, inst)
        });
        Ok(())
    },
};

pub const HOIST: MachinePass = MachinePass {
    rule: machine::HOIST_FROM_LOOPS.rule,
    run: |fx| {
        let rules = Rules::new(fx);
        // A tuple is no work, and would only keep more registers busy.
        machine::hoist(&mut fx.machine, fx.env.set, |code, inst| {
            inst.instruction().is_some()
                && matches!(rules.reach(code, inst), Reach::Loop | Reach::Below)
        });
        Ok(())
    },
};

pub const REUSE: MachinePass = MachinePass {
    rule: machine::REUSE_VALUES.rule,
    run: |fx| {
        let rules = Rules::new(fx);
        machine::reuse_values(&mut fx.machine, fx.env.set, |code, inst| rules.reach(code, inst));
        remove_dead_code(fx);
        Ok(())
    },
};

struct Rules<'a> {
    isa: Isa<'a>,
    /// Float results then depend on where they are computed.
    changes_mode: bool,
}

impl<'a> Rules<'a> {
    fn new(fx: &FunctionContext<'a>) -> Self {
        let isa = Isa::new(fx.env);
        let changes_mode = fx.machine.instructions().any(|inst| {
            isa.kind(inst) == Some(Kind::SetReg) || isa.role(inst) == Some(Role::S_DENORM_MODE)
        });
        Self { isa, changes_mode }
    }

    fn reach(&self, code: &MachineFunction, inst: &MachineInst) -> Reach {
        use InstructionFlags as Is;
        let isa = &self.isa;
        // A later pass finds a place for each value of SCC, so merely overwriting it is no matter.
        let is_pinned = |operand: &Operand| {
            operand.register().is_some_and(|it| !matches!(it, Register::Virtual(_)))
                || isa.bank(code, operand) == Some(Bank::Scc)
        };
        let is_pure =
            inst.only_defines(isa.env.set) && !isa.has(inst, Is::CONVERGENT | Is::MAY_LOAD);
        if !is_pure || inst.operands.iter().any(is_pinned) {
            return Reach::Nowhere;
        }
        let is_mask = isa.bank(code, &inst.defs()[0]) == Some(Bank::Mask);
        match inst.op {
            MachineOp::RegSequence => Reach::Loop,
            MachineOp::Instruction(_) if self.changes_mode && self.may_round(inst) => {
                Reach::Nowhere
            }
            MachineOp::Instruction(_) if is_mask || self.is_constant(code, inst) => Reach::Block,
            MachineOp::Instruction(_) if isa.format(inst) == Some(Format::Pseudo) => Reach::Block,
            // A float result depends on the mode register, which llc follows only a little way.
            MachineOp::Instruction(_) if isa.operand(inst, OpName::omod).is_some() => Reach::Below,
            MachineOp::Instruction(_) if isa.is_valu(inst) || isa.is_salu(inst) => Reach::Loop,
            _ => Reach::Nowhere,
        }
    }

    fn is_constant(&self, code: &MachineFunction, inst: &MachineInst) -> bool {
        self.isa.has(inst, InstructionFlags::MOVE_IMMEDIATE)
            && inst.inputs().iter().all(|input| input.register().is_none())
            && inst.virtual_defs().count() == 1
            && self.isa.bank(code, &inst.defs()[0]) != Some(Bank::Mask)
    }

    fn may_round(&self, inst: &MachineInst) -> bool {
        use ConstantType::{b16, b32, b64, mask};
        let mut sources = self.isa.facts(inst).operands.iter().filter_map(|it| it.source);
        sources.any(|source| !matches!(source.constant, b16 | b32 | b64 | mask))
    }
}
