//! Register allocation. A scalar takes one channel, and a vector the first channels of a register.
//!
//! Each lane of a `REG_SEQUENCE` is computed straight into its channel, so the lanes and the vector
//! are placed as one. Nothing is spilled: private memory is itself made of registers.

use super::alu::{self, Source};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{
    Form, LiveRange, MachineInst, MachineOp, MachinePass, Operand, live_ranges,
};
use crate::dag::{Register, Rule, VReg};
use crate::patterns::contract::r600::Role;
use crate::source::Diagnostic;
use crate::targets::r600::registers::{Place, REGISTER_COUNT};
use crate::targets::r600::state::State;

pub const ISOLATE_LANES: MachinePass = MachinePass {
    rule: Rule::new(
        "isolate-lanes",
        "A lane is computed in its vector's register, so one that is also needed elsewhere \
         is copied.",
    )
    .formula("a lane of a tuple that others read too -> a copy of it")
    .llvm("R600VectorRegMerger"),
    run: |fx| {
        isolate_lanes(fx);
        Ok(())
    },
};

pub const ALLOCATE_REGISTERS: MachinePass = MachinePass {
    rule: Rule::new(
        "register-allocation",
        "Values that are never live together share a channel. Neighbours get different \
         channels, so that they can be in one group.",
    )
    .formula("virtual registers -> channels of T registers")
    .llvm("RAGreedy"),
    run: |fx| {
        separate_built_vectors(fx);
        let places = Allocator::new(fx).run(fx)?;
        assign(fx, &places);
        fx.machine.form = Form::Allocated;
        Ok(())
    },
};

/// Leaves each lane the only use of an ALU instruction in its block, or undefined.
fn isolate_lanes(fx: &mut FunctionContext) {
    let (env, code) = (fx.env, &mut fx.machine);
    let mut uses = vec![0; code.register_limit()];
    let mut writers = vec![None; code.register_limit()];
    for &block in &code.layout {
        for inst in &code[block].insts {
            inst.virtual_inputs().for_each(|vreg| uses[vreg.index()] += 1);
            inst.virtual_defs()
                .for_each(|vreg| writers[vreg.index()] = Some((block, inst.clone())));
        }
    }
    let scalar = env.set[env.role(Role::MOVE)].outs().first().and_then(|result| result.class());
    for block in code.layout.clone() {
        for mut inst in std::mem::take(&mut code[block].insts) {
            let (origin, is_vector) = (inst.origin, inst.op == MachineOp::RegSequence);
            for lane in inst.inputs_mut().iter_mut().step_by(2).filter(|_| is_vector) {
                let Some(vreg) = lane.vreg() else { continue };
                let Some((home, writer)) = &writers[vreg.index()] else { continue };
                let is_own = *home == block && uses[vreg.index()] == 1;
                if is_own && alu::is_alu(env.set, writer) {
                    continue;
                }
                let info = code[vreg];
                let copy =
                    code.new_register(scalar.unwrap_or(info.class), info.ty.element(), false);
                let original = std::mem::replace(lane, copy.into());
                code[block].insts.push(match writer.op {
                    MachineOp::ImplicitDef => {
                        MachineInst::new(MachineOp::ImplicitDef, [copy.into()], [], origin)
                    }
                    _ => alu::mov(&env, copy.into(), Source::plain(original), origin),
                });
            }
            code[block].insts.push(inst);
        }
    }
}

/// Coalescing may have given a built vector the register of an older value, which is still live
/// while the new lanes are computed.
fn separate_built_vectors(fx: &mut FunctionContext) {
    let code = &mut fx.machine;
    let mut writes = vec![0; code.register_limit()];
    code.instructions().flat_map(MachineInst::virtual_defs).for_each(|v| writes[v.index()] += 1);
    for block in code.layout.clone() {
        for mut inst in std::mem::take(&mut code[block].insts) {
            let is_shared =
                |vreg: &VReg| inst.op == MachineOp::RegSequence && writes[vreg.index()] > 1;
            let shared = inst.virtual_defs().find(is_shared);
            let copy = shared.map(|shared| {
                let own = code.new_register(code[shared].class, code[shared].ty, false);
                inst.operands[0] = own.into();
                MachineInst::copy(shared, own, inst.origin)
            });
            code[block].insts.extend([inst].into_iter().chain(copy));
        }
    }
}

fn lane_count(fx: &FunctionContext, vreg: VReg) -> usize {
    fx.env.set[fx.machine[vreg].class].bits as usize / 32
}

struct Allocator {
    ranges: Vec<LiveRange>,
    /// By register and channel, when it is in use; `None` if it is set aside for good.
    busy: Vec<[Option<LiveRange>; 4]>,
    places: Vec<Option<Place>>,
}

impl Allocator {
    fn new(fx: &FunctionContext) -> Self {
        let state = fx.state.get::<State>();
        let mut busy = vec![[(); 4].map(|()| Some(LiveRange::default())); REGISTER_COUNT];
        // The program's inputs are read where they arrive.
        let inputs = fx.machine.instructions().flat_map(MachineInst::inputs);
        for place in inputs.filter_map(|input| state.registers.place(input)) {
            busy[place.number][place.channel] = None;
        }
        state.private_registers.clone().for_each(|number| busy[number][0] = None);
        let places = vec![None; fx.machine.register_limit()];
        Self { ranges: live_ranges(&fx.machine), busy, places }
    }

    /// The choosiest values go first: vectors, then those that must be in channel X.
    fn run(mut self, fx: &FunctionContext) -> Result<Vec<Option<Place>>, Diagnostic> {
        let full = |inst: &MachineInst| {
            let message = format!("more values are live than {REGISTER_COUNT} registers can hold");
            fx.error(inst.origin.ir, message)
        };
        let operands = || {
            fx.machine.instructions().flat_map(|inst| {
                let numbered = inst.operands.iter().enumerate();
                numbered.filter_map(move |(at, operand)| Some((inst, at, operand.vreg()?)))
            })
        };
        for (inst, _, vreg) in operands().filter(|&(inst, at, _)| at < inst.def_count) {
            if lane_count(fx, vreg) == 1 {
                continue;
            }
            let mut members: Vec<_> = (0..lane_count(fx, vreg)).map(|lane| (vreg, lane)).collect();
            if inst.op == MachineOp::RegSequence {
                members.extend(inst.inputs().chunks_exact(2).filter_map(|pair| match pair[1] {
                    Operand::Part(part) => Some((pair[0].vreg()?, usize::from(part.offset / 32))),
                    _ => None,
                }));
            }
            self.place(&members).ok_or_else(|| full(inst))?;
        }
        for (inst, at, vreg) in operands() {
            let wanted = inst.instruction().and_then(|id| fx.env.set[id].operands.get(at)?.class());
            if wanted.is_some_and(|class| fx.env.set.contract.r600.holds_only_x(class)) {
                self.place(&[(vreg, 0)]).ok_or_else(|| full(inst))?;
            }
        }
        // The channel that was written longest ago comes first.
        let mut channels = vec![3, 2, 1, 0];
        for (inst, at, vreg) in operands() {
            let place = channels.iter().find_map(|&channel| self.place(&[(vreg, channel)]));
            let place = place.ok_or_else(|| full(inst))?;
            if at < inst.def_count {
                channels.retain(|&channel| channel != place.channel);
                channels.push(place.channel);
            }
        }
        Ok(self.places)
    }

    /// Finds the first register in which each member's channel is free, unless the first member has
    /// a place already. Gives that member's place.
    fn place(&mut self, members: &[(VReg, usize)]) -> Option<Place> {
        let leader = members[0].0.index();
        if self.places[leader].is_some() {
            return self.places[leader];
        }
        let number = self.busy.iter().position(|channels| {
            members.iter().all(|&(vreg, channel)| {
                let range = &self.ranges[vreg.index()];
                channels[channel].as_ref().is_some_and(|busy| !busy.overlaps(range))
            })
        })?;
        for &(vreg, channel) in members {
            self.busy[number][channel].as_mut()?.absorb(self.ranges[vreg.index()].clone());
            self.places[vreg.index()].get_or_insert(Place { number, channel });
        }
        self.places[leader]
    }
}

/// Also turns copies into one MOV for each channel that really moves.
fn assign(fx: &mut FunctionContext, places: &[Option<Place>]) {
    let lanes: Vec<usize> = (0..places.len()).map(|at| lane_count(fx, VReg::new(at))).collect();
    let (env, code, registers) = (fx.env, &mut fx.machine, &fx.state.get::<State>().registers);
    let locate = |operand: &Operand| {
        let Operand::Register(Register::Virtual(vreg), part) = *operand else { return None };
        let place = places[vreg.index()]?;
        Some(match part {
            Some(part) => (Place { channel: usize::from(part.offset / 32), ..place }, 1),
            None => (place, lanes[vreg.index()]),
        })
    };
    for (index, place) in places.iter().enumerate() {
        code[VReg::new(index)].assigned = place.map(|place| registers.at(place, lanes[index]));
    }
    for block in code.layout.clone() {
        for mut inst in std::mem::take(&mut code[block].insts) {
            let insts = &mut code[block].insts;
            if inst.op == MachineOp::Copy
                && let Some(((to, count), (from, _))) =
                    locate(&inst.operands[0]).zip(locate(&inst.operands[1]))
            {
                for lane in (0..count).filter(|_| to != from) {
                    let [to, from] = [to, from].map(|Place { number, channel }| {
                        Operand::from(registers.at(Place { number, channel: channel + lane }, 1))
                    });
                    let mov = alu::mov(&env, to, Source::plain(from), inst.origin);
                    insts.push(MachineInst { id: inst.id, ..mov });
                }
            } else if !matches!(inst.op, MachineOp::RegSequence | MachineOp::ImplicitDef) {
                for operand in &mut inst.operands {
                    if let Some((place, count)) = locate(operand) {
                        *operand = registers.at(place, count).into();
                    }
                }
                insts.push(inst);
            }
        }
    }
}
