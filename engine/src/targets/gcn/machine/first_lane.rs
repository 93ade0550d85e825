//! The other way out for a scalar instruction whose input is in a VGPR: the value is uniform, so
//! one lane of it can be read into an SGPR. That pays when a long run of scalar work follows.

use rustc_hash::{FxHashMap, FxHashSet};

use super::banks::users;
use super::editor::rewrite;
use super::isa::{Bank, Isa};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineFunction, MachineInst, MachineOp, Operand};
use crate::dag::VReg;

/// How many more instructions must stay scalar than cross between the banks.
const LEAST_GAIN: usize = 3;
/// A run this long is not followed further.
const LONGEST_RUN: usize = 64;

pub fn read_where_worthwhile(fx: &mut FunctionContext) {
    let (isa, code) = (Isa::new(fx.env), &fx.machine);
    let users = users(code);
    let is_candidate =
        |def: &&Operand| isa.bank(code, def) == Some(Bank::Vector) && isa.dwords(code, def) == 1;
    let results =
        code.instructions().filter(|inst| inst.op != MachineOp::Phi).flat_map(MachineInst::defs);
    let chosen = results
        .filter(is_candidate)
        .filter_map(Operand::vreg)
        .filter(|&vreg| !code[vreg].divergent && pays(&isa, code, &users, vreg));
    let mut scalars: FxHashMap<VReg, Option<Operand>> = chosen.map(|vreg| (vreg, None)).collect();
    rewrite(fx, |editor, mut inst| {
        if isa.is_salu(&inst) {
            for input in inst.inputs_mut() {
                if let Some(scalar) = input.vreg().and_then(|vreg| scalars.get(&vreg)?.clone()) {
                    *input = scalar;
                }
            }
        }
        let defs: Vec<VReg> = inst.defs().iter().filter_map(Operand::vreg).collect();
        editor.push(inst);
        for def in defs {
            scalars.entry(def).and_modify(|scalar| *scalar = Some(editor.first_lane(&def.into())));
        }
    });
}

fn pays(isa: &Isa, code: &MachineFunction, users: &[Vec<&MachineInst>], start: VReg) -> bool {
    let mut run: Vec<&MachineInst> = users[start.index()]
        .iter()
        .copied()
        .filter(|user| isa.is_salu(user))
        .take(LONGEST_RUN)
        .collect();
    let mut crossings: FxHashSet<VReg> = FxHashSet::default();
    let mut next = 0;
    while let Some(&inst) = run.get(next).filter(|_| next < LONGEST_RUN) {
        next += 1;
        let is_vector = |input: &&Operand| isa.bank(code, input).is_some_and(Bank::has_lanes);
        crossings.extend(inst.inputs().iter().filter(is_vector).filter_map(Operand::vreg));
        for def in inst.defs().iter().filter_map(Operand::vreg) {
            for &user in users[def.index()].iter().take(LONGEST_RUN) {
                if isa.is_salu(user) && !run.iter().any(|&known| std::ptr::eq(known, user)) {
                    run.push(user);
                } else if !isa.is_salu(user) && !isa.is_valu(user) {
                    crossings.insert(def);
                }
            }
        }
    }
    next >= LEAST_GAIN + crossings.len()
}
