//! Who defines and who uses each virtual register, while the code is in SSA form.

use super::constants::bits_of;
use super::isa::{Bank, Isa, slice};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineFunction, MachineInst, MachineOp, Operand};
use crate::dag::{MachineBlockId, Register, VReg};
use crate::patterns::InstructionFlags;

const MUST_STAY: InstructionFlags = InstructionFlags::SIDE_EFFECTS
    .union(InstructionFlags::MAY_STORE)
    .union(InstructionFlags::TERMINATOR)
    .union(InstructionFlags::CALL);

/// A picture of the function as it was when this was made.
pub struct Definitions<'a> {
    isa: Isa<'a>,
    /// By register, a place in `instructions`.
    defining: Vec<Option<u32>>,
    instructions: Vec<(MachineBlockId, MachineInst)>,
    uses: Vec<u32>,
}

impl<'a> Definitions<'a> {
    pub fn new(fx: &FunctionContext<'a>) -> Self {
        Self::of_some(fx, |_| true)
    }

    /// Quicker to make, and enough to find sources and constants. [`Self::of`] finds nothing else.
    pub fn of_moves(fx: &FunctionContext<'a>) -> Self {
        use MachineOp::{Copy, ImplicitDef, RegSequence};
        Self::of_some(fx, |inst| {
            matches!(inst.op, Copy | ImplicitDef | RegSequence)
                || inst.has(fx.env.set, InstructionFlags::MOVE_IMMEDIATE)
        })
    }

    fn of_some(fx: &FunctionContext<'a>, is_wanted: impl Fn(&MachineInst) -> bool) -> Self {
        let mut defining = vec![None; fx.machine.register_limit()];
        let mut instructions = Vec::with_capacity(defining.len());
        for &block in &fx.machine.layout {
            for inst in fx.machine[block].insts.iter().filter(|inst| inst.def_count > 0) {
                let place = is_wanted(inst).then_some(instructions.len() as u32);
                inst.virtual_defs().for_each(|vreg| defining[vreg.index()] = place);
                if place.is_some() {
                    instructions.push((block, inst.clone()));
                }
            }
        }
        Self { isa: Isa::new(fx.env), defining, instructions, uses: count_uses(&fx.machine) }
    }

    fn find(&self, operand: &Operand) -> Option<&(MachineBlockId, MachineInst)> {
        let place = (*self.defining.get(operand.vreg()?.index())?)?;
        Some(&self.instructions[place as usize])
    }

    pub fn of(&self, operand: &Operand) -> Option<&MachineInst> {
        self.find(operand).map(|(_, inst)| inst)
    }

    /// The definition, if it stands in `block`.
    pub fn within(&self, operand: &Operand, block: MachineBlockId) -> Option<&MachineInst> {
        let (home, inst) = self.find(operand)?;
        (*home == block).then_some(inst)
    }

    pub fn uses(&self, operand: &Operand) -> u32 {
        operand.vreg().and_then(|vreg| self.uses.get(vreg.index())).copied().unwrap_or(0)
    }

    pub fn is_undefined(&self, operand: &Operand) -> bool {
        self.of(operand).is_some_and(|inst| inst.op == MachineOp::ImplicitDef)
    }

    /// The operand that first held these bits, seen through copies and tuples.
    pub fn source(&self, code: &MachineFunction, operand: &Operand) -> Operand {
        let mut operand = operand.clone();
        while let Some(earlier) = self.step_back(code, &operand) {
            operand = earlier;
        }
        operand
    }

    fn step_back(&self, code: &MachineFunction, operand: &Operand) -> Option<Operand> {
        let (isa, inst) = (&self.isa, self.of(operand)?);
        let Operand::Register(_, wanted) = *operand else { return None };
        let (first, dwords) =
            (wanted.map_or(0, |part| part.offset / 32), isa.dwords(code, operand));
        let (holder, first) = match inst.op {
            MachineOp::Copy => (&inst.inputs()[0], first),
            MachineOp::RegSequence => inst.inputs().chunks_exact(2).find_map(|pair| {
                let Operand::Part(part) = pair[1] else { return None };
                let inside = first.checked_sub(part.offset / 32)?;
                (inside + dwords <= part.size / 32).then_some((&pair[0], inside))
            })?,
            _ => return None,
        };
        let (from, to) = (isa.bank(code, holder)?, isa.bank(code, operand)?);
        let is_whole = first == 0 && dwords == isa.dwords(code, holder);
        let source = if is_whole { holder.clone() } else { slice(holder, first, dwords) };
        let start =
            if let Operand::Register(_, Some(part)) = source { part.offset / 32 } else { 0 };
        let keeps_bank = from == to || (from == Bank::Scalar && to.has_lanes());
        (holder.vreg().is_some() && keeps_bank && start.is_multiple_of(isa.alignment(from, dwords)))
            .then_some(source)
    }

    /// The bits of an operand of one or two registers, if they are constant.
    pub fn constant(&self, code: &MachineFunction, operand: &Operand) -> Option<u64> {
        if operand.register().is_none() {
            return bits_of(operand);
        }
        let source = self.source(code, operand);
        let (inst, dwords) = (self.of(&source)?, self.isa.dwords(code, &source));
        if inst.op == MachineOp::RegSequence && dwords == 2 {
            let [low, high] = [0, 1].map(|index| self.constant(code, &slice(&source, index, 1)));
            return Some(low? & 0xffff_ffff | high? << 32);
        }
        let is_move =
            inst.op == MachineOp::Copy || self.isa.has(inst, InstructionFlags::MOVE_IMMEDIATE);
        let bits = bits_of(inst.inputs().first().filter(|_| is_move && dwords <= 2)?)?;
        match source {
            Operand::Register(_, Some(part)) => Some(bits.unbounded_shr(part.offset.into())),
            _ => Some(bits),
        }
    }
}

fn count_uses(code: &MachineFunction) -> Vec<u32> {
    let mut uses = vec![0; code.register_limit()];
    for vreg in code.instructions().flat_map(MachineInst::inputs).filter_map(Operand::vreg) {
        uses[vreg.index()] += 1;
    }
    uses
}

/// Makes each instruction read its inputs where they were first put.
pub fn forward_copies(fx: &mut FunctionContext) {
    let definitions = Definitions::of_moves(fx);
    for block in fx.machine.layout.clone() {
        let mut insts = std::mem::take(&mut fx.machine[block].insts);
        for input in insts.iter_mut().flat_map(MachineInst::inputs_mut) {
            *input = definitions.source(&fx.machine, input);
        }
        fx.machine[block].insts = insts;
    }
    remove_dead_code(fx);
}

/// Removes the instructions that nothing with an effect depends on.
pub fn remove_dead_code(fx: &mut FunctionContext) {
    let set = fx.env.set;
    let must_stay = |inst: &MachineInst| {
        inst.has(set, MUST_STAY)
            || inst.memory.as_ref().is_some_and(|access| !access.is_simple())
            || inst.defs().iter().any(|def| !matches!(def.register(), Some(Register::Virtual(_))))
    };
    let mut defining = vec![None; fx.machine.register_limit()];
    for inst in fx.machine.instructions() {
        inst.defs()
            .iter()
            .filter_map(Operand::vreg)
            .for_each(|vreg| defining[vreg.index()] = Some(inst));
    }
    let mut is_needed = vec![false; defining.len()];
    let mut waiting: Vec<&MachineInst> =
        fx.machine.instructions().filter(|inst| must_stay(inst)).collect();
    while let Some(inst) = waiting.pop() {
        let inputs = inst.inputs().iter().filter_map(Operand::vreg).map(VReg::index);
        waiting.extend(
            inputs
                .filter(|&input| !std::mem::replace(&mut is_needed[input], true))
                .filter_map(|input| defining[input]),
        );
    }
    for block in fx.machine.layout.clone() {
        let is_used = |inst: &MachineInst| {
            inst.defs().iter().filter_map(Operand::vreg).any(|vreg| is_needed[vreg.index()])
        };
        fx.machine[block].insts.retain(|inst| is_used(inst) || must_stay(inst));
    }
}
