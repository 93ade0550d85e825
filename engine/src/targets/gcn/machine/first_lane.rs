//! The other way out for a scalar instruction whose input is in a VGPR: the value is uniform, so
//! one lane of it can be read into an SGPR. That pays when a long run of scalar work follows.
//!
//! Each such input is judged on its own, as in `SIFixSGPRCopies`. Where one is given up, its run
//! moves to the vector unit, and no longer counts for the other inputs that lead into it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::editor::rewrite;
use super::isa::{Bank, Isa};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineFunction, MachineInst, MachineOp, Operand};
use crate::dag::VReg;
use crate::patterns::contract::gcn::Role;

/// How many more instructions must stay scalar than values cross between the banks.
const LEAST_GAIN: usize = 3;
/// A run this long is not followed further.
const LONGEST_RUN: usize = 128;

pub fn read_where_worthwhile(fx: &mut FunctionContext) {
    let chosen = Survey::new(Isa::new(fx.env), &fx.machine).worthwhile();
    let mut scalars: FxHashMap<VReg, Option<Operand>> =
        chosen.iter().map(|&(_, value)| (value, None)).collect();
    // A phi may stand before the definition of its input, so the reads are all placed first.
    let mut position = 0;
    let mut users = FxHashMap::default();
    rewrite(fx, |editor, inst| {
        users.insert((editor.block, editor.out.len()), position);
        position += 1;
        let defs: Vec<VReg> = inst.virtual_defs().collect();
        editor.push(inst);
        for def in defs {
            scalars.entry(def).and_modify(|scalar| *scalar = Some(editor.first_lane(&def.into())));
        }
    });
    for ((block, place), user) in users {
        for input in fx.machine[block].insts[place].inputs_mut() {
            let value = input.vreg().filter(|&value| chosen.contains(&(user, value)));
            if let Some(scalar) = value.and_then(|value| scalars[&value].clone()) {
                *input = scalar;
            }
        }
    }
}

/// A uniform value in VGPRs that an instruction wants in SGPRs. Instructions go by their position.
struct Crossing {
    user: usize,
    value: VReg,
    /// The scalar instructions that depend on it.
    run: Vec<usize>,
    /// The lanes to read, and the results of the run that must go back to VGPRs.
    moves: usize,
    is_given_up: bool,
}

struct Survey<'s> {
    isa: Isa<'s>,
    code: &'s MachineFunction,
    insts: Vec<&'s MachineInst>,
    /// By virtual register.
    users: Vec<Vec<usize>>,
    crossings: Vec<Crossing>,
    /// By instruction, the crossings whose run it is in.
    fed_by: Vec<Vec<usize>>,
}

impl<'s> Survey<'s> {
    fn new(isa: Isa<'s>, code: &'s MachineFunction) -> Self {
        let insts: Vec<&MachineInst> = code.instructions().collect();
        let mut users = vec![Vec::new(); code.register_limit()];
        for (position, inst) in insts.iter().enumerate() {
            inst.virtual_inputs().for_each(|input| users[input.index()].push(position));
        }
        let fed_by = vec![Vec::new(); insts.len()];
        let mut survey = Self { isa, code, insts, users, crossings: Vec::new(), fed_by };
        let results = code.instructions().filter(|inst| inst.op != MachineOp::Phi);
        for value in results.flat_map(MachineInst::virtual_defs) {
            if isa.class_bank(code[value].class) == Bank::Vector && !code[value].divergent {
                for user in survey.users[value.index()].clone() {
                    survey.add(user, value);
                }
            }
        }
        survey
    }

    fn add(&mut self, user: usize, value: VReg) {
        let (isa, code, first) = (self.isa, self.code, self.insts[user]);
        let is_scalar_copy = is_generic(first)
            && first.virtual_defs().any(|def| isa.class_bank(code[def].class) == Bank::Scalar);
        if !isa.is_salu(first) && !is_scalar_copy {
            return;
        }
        let (mut run, mut moves) = (Vec::new(), isa.class_dwords(code[value].class).into());
        let (mut waiting, mut seen) = (vec![user], FxHashSet::from_iter([user]));
        while let Some(position) = waiting.pop().filter(|_| run.len() < LONGEST_RUN) {
            let inst = self.insts[position];
            let fills_vgprs =
                inst.defs().iter().any(|def| isa.bank(code, def).is_some_and(Bank::has_lanes));
            if isa.is_vector_memory(inst) || (fills_vgprs && !isa.is_valu(inst)) {
                moves += 1;
            } else if !isa.is_valu(inst) {
                run.extend(isa.is_salu(inst).then_some(position));
                let next = inst.virtual_defs().flat_map(|def| &self.users[def.index()]);
                waiting.extend(next.take(LONGEST_RUN).filter(|&&next| seen.insert(next)));
            }
        }
        run.iter().for_each(|&position| self.fed_by[position].push(self.crossings.len()));
        self.crossings.push(Crossing { user, value, run, moves, is_given_up: false });
    }

    /// The other crossings at the place in its run where most of them meet.
    fn siblings(&self, crossing: usize) -> Vec<usize> {
        let meetings = self.crossings[crossing].run.iter().rev().map(|&at| &self.fed_by[at]);
        let busiest = meetings.max_by_key(|all| all.len()).into_iter().flatten();
        busiest.copied().filter(|&other| other != crossing).take(LONGEST_RUN).collect()
    }

    fn pays(&self, crossing: usize, is_left: impl Fn(usize) -> bool) -> bool {
        let others = self.siblings(crossing).into_iter().filter(|&other| is_left(other));
        let others: FxHashSet<VReg> = others.map(|other| self.crossings[other].value).collect();
        // The two halves of a 64-bit sum count as one operation.
        let is_own_operation = |position: &&usize| {
            !matches!(
                self.isa.role(self.insts[**position]),
                Some(Role::S_ADDC_U32 | Role::S_SUBB_U32)
            )
        };
        let Crossing { run, moves, .. } = &self.crossings[crossing];
        run.iter().filter(is_own_operation).count() >= LEAST_GAIN + moves + others.len()
    }

    /// The users that get one lane of a value, each with that value.
    fn worthwhile(mut self) -> FxHashSet<(usize, VReg)> {
        let all = 0..self.crossings.len();
        let mut losers: Vec<usize> = all.filter(|&each| !self.pays(each, |_| true)).collect();
        losers.iter().for_each(|&loser| self.crossings[loser].is_given_up = true);
        let mut is_gone = vec![false; self.crossings.len()];
        while let Some(loser) = losers.pop() {
            let lost: FxHashSet<usize> = self.crossings[loser].run.iter().copied().collect();
            for sibling in self.siblings(loser) {
                if !self.crossings[sibling].is_given_up {
                    self.crossings[sibling].run.retain(|position| !lost.contains(position));
                    if !self.pays(sibling, |other| !is_gone[other]) {
                        self.crossings[sibling].is_given_up = true;
                        losers.push(sibling);
                    }
                }
            }
            is_gone[loser] = true;
        }
        let kept = self.crossings.iter().filter(|crossing| !crossing.is_given_up);
        kept.map(|crossing| (crossing.user, crossing.value)).collect()
    }
}

fn is_generic(inst: &MachineInst) -> bool {
    !matches!(inst.op, MachineOp::Instruction(_) | MachineOp::InlineAsm(_))
}
