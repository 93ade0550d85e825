//! The two arms of a divergent `if` run in different lanes, so they can use the same VGPRs.
//!
//! As far as jumps go, a value that only the `else` needs is alive all through the first arm. But
//! the lanes that run the first arm never need it again, and their writes touch no other lane. A phi
//! between the arms, with nothing coming from the first, tells the allocator so.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::control_flow::resumption;
use super::definitions::Definitions;

use super::isa::{Bank, Isa};
use crate::codegen::machine::{Flow, MachineInst, MachineOp, MachinePass, Operand};
use crate::codegen::{FunctionContext, guard, require};
use crate::dag::{MachineBlockId, Register, Rule, VReg};
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::Role;

pub const SHARE_VGPRS: MachinePass = MachinePass {
    rule: Rule::new(
        "share-vgprs-between-arms",
        "A value that only an `else` still needs is no loss to the lanes of the first arm, which \
         may so reuse its register.",
    )
    .formula("x, read last in the else -> (PHI x from the test, undef from the first arm)")
    .llvm("SIOptimizeVGPRLiveRange")
    .optional(),
    run: |fx| {
        if fx.machine.layout.len() > 2 {
            let flow = Flow::new(&fx.machine);
            drop_trivial_phis(fx, &flow);
            end_lifetimes(fx, &flow);
            merge_opposite_phis(fx);
        }
        Ok(())
    },
};

/// An `else` of more blocks is left alone, which keeps the pass linear.
const LONGEST_ELSE: usize = 64;

/// A phi of nothing and of a value from before the branch may as well be that value.
fn drop_trivial_phis(fx: &mut FunctionContext, flow: &Flow) {
    let (definitions, homes, code) = (Definitions::of_moves(fx), homes(fx), &mut fx.machine);
    let mut stand_ins: FxHashMap<VReg, VReg> = FxHashMap::default();
    for block in code.layout.clone() {
        let only_value = |phi: &MachineInst| {
            let (MachineOp::Phi, [result, x, _, y, _]) = (&phi.op, &phi.operands[..]) else {
                return None;
            };
            let (_, value) =
                [(x, y), (y, x)].into_iter().find(|it| definitions.is_undefined(it.0))?;
            let Operand::Register(Register::Virtual(value), None) = *value else { return None };
            Some((result.vreg()?, value))
        };
        let candidates: Vec<_> = code[block].insts.iter().filter_map(only_value).collect();
        for (result, value) in candidates {
            let value = stand_ins.get(&value).copied().unwrap_or(value);
            let home = homes[value.index()];
            if code[result].class == code[value].class
                && home != block
                && flow.dominates(home, block)
            {
                stand_ins.insert(result, value);
            }
        }
        code[block].insts.retain(|inst| !inst.virtual_defs().any(|it| stand_ins.contains_key(&it)));
    }
    code.instructions_mut()
        .for_each(|inst| inst.rename(|it| stand_ins.get(&it).copied().unwrap_or(it)));
}

/// Between the arms, one phi holds a variable for the lanes that have run and another for those
/// that will. One register does for both, which spares a loop a copy of all that it carries.
fn merge_opposite_phis(fx: &mut FunctionContext) {
    let (isa, definitions, code) = (Isa::new(fx.env), Definitions::of_moves(fx), &mut fx.machine);
    let mut variables = UnionFind::new(code.register_limit());
    for phi in code.instructions_mut().filter(|inst| inst.op == MachineOp::Phi) {
        let Some(result) = phi.defs()[0].vreg() else { continue };
        for input in phi.virtual_inputs().filter(|&it| !definitions.is_undefined(&it.into())) {
            variables.union(result.index(), input.index());
        }
    }
    let mut stand_ins: FxHashMap<VReg, VReg> = FxHashMap::default();
    for block in code.layout.clone() {
        let mut insts = std::mem::take(&mut code[block].insts);
        // By variable, class and the block that brings nothing, the places of such phis.
        let mut unpaired: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for place in 0..insts.len() {
            let phi = &insts[place];
            let (MachineOp::Phi, [result, x, from_x, y, from_y]) = (&phi.op, &phi.operands[..])
            else {
                continue;
            };
            let (value, given, empty) = match [x, y].map(|it| definitions.is_undefined(it)) {
                [false, true] => (x.clone(), from_x.block(), from_y.block()),
                [true, false] => (y.clone(), from_y.block(), from_x.block()),
                _ => continue,
            };
            let Some(result) = result.vreg() else { continue };
            let (variable, class) = (variables.find(result.index()), code[result].class);
            if isa.class_bank(class) != Bank::Vector {
                continue;
            }
            let Some(partner) = unpaired.get_mut(&(variable, class, given)).and_then(Vec::pop)
            else {
                unpaired.entry((variable, class, empty)).or_default().push(place);
                continue;
            };
            let partner = &mut insts[partner];
            let slot = if partner.operands[2].block() == given { 1 } else { 3 };
            partner.operands[slot] = value;
            stand_ins.extend(partner.defs()[0].vreg().map(|merged| (result, merged)));
        }
        insts.retain(|inst| !inst.virtual_defs().any(|it| stand_ins.contains_key(&it)));
        code[block].insts = insts;
    }
    code.instructions_mut()
        .for_each(|inst| inst.rename(|it| stand_ins.get(&it).copied().unwrap_or(it)));
}

/// By virtual register, the block that defines it.
fn homes(fx: &FunctionContext) -> Vec<MachineBlockId> {
    let code = &fx.machine;
    let mut homes = vec![code.layout[0]; code.register_limit()];
    for &block in &code.layout {
        code[block]
            .insts
            .iter()
            .flat_map(MachineInst::virtual_defs)
            .for_each(|it| homes[it.index()] = block);
    }
    homes
}

/// Each virtual input, with the block where it is read. A phi reads at the end of another.
fn reads(
    inst: &MachineInst,
    block: MachineBlockId,
) -> impl Iterator<Item = (usize, VReg, MachineBlockId)> {
    (inst.def_count..inst.operands.len()).filter_map(move |index| {
        let reader =
            if inst.op == MachineOp::Phi { inst.operands.get(index + 1)?.block()? } else { block };
        Some((index, inst.operands[index].vreg()?, reader))
    })
}

fn end_lifetimes(fx: &mut FunctionContext, flow: &Flow) {
    let (isa, layout) = (Isa::new(fx.env), fx.machine.layout.clone());
    let (positions, predecessors) = (fx.machine.positions(), fx.machine.predecessors());
    let mut homes = homes(fx);
    // By virtual register, the position of the last block that reads it.
    let mut last_reads = vec![0; fx.machine.register_limit()];
    for &block in &layout {
        for inst in &fx.machine[block].insts {
            for (_, vreg, reader) in reads(inst, block) {
                // Such an instruction may read the lanes of the first arm too.
                let crosses_lanes = isa.has(inst, InstructionFlags::CONVERGENT);
                let position = if crosses_lanes { usize::MAX } else { positions[reader.index()] };
                last_reads[vreg.index()] = last_reads[vreg.index()].max(position);
            }
        }
    }
    for (position, &between) in layout.iter().enumerate() {
        let insts = &fx.machine[between].insts;
        let Some(start) = resumption(&isa, insts).map(|at| &insts[at]) else { continue };
        let (Some(Role::S_OR_SAVEEXEC), &[test, first_arm]) =
            (isa.role(start), &predecessors[between.index()][..])
        else {
            continue;
        };
        let origin = start.origin;
        let Some(join) =
            fx.machine[between].successors.iter().map(|it| positions[it.index()]).max()
        else {
            continue;
        };
        if join - position > LONGEST_ELSE {
            continue;
        }
        let own: Vec<VReg> = insts.iter().flat_map(MachineInst::virtual_inputs).collect();
        let handed_on =
            fx.machine[layout[join]].insts.iter().flat_map(|inst| reads(inst, layout[join]));
        let own: Vec<VReg> =
            handed_on.filter(|it| it.2 == between).map(|it| it.1).chain(own).collect();
        let mut renamed: FxHashMap<VReg, Option<VReg>> = FxHashMap::default();
        let mut added = Vec::new();
        for &block in &layout[position + 1..=join] {
            let mut insts = std::mem::take(&mut fx.machine[block].insts);
            for inst in &mut insts {
                let in_else = reads(inst, block)
                    .filter(|it| (position + 1..join).contains(&positions[it.2.index()]));
                for (index, vreg, _) in in_else.collect::<Vec<_>>() {
                    let (info, home) = (fx.machine[vreg], homes[vreg.index()]);
                    if isa.class_bank(info.class) != Bank::Vector
                        || positions[home.index()] >= position
                    {
                        continue;
                    }
                    let new = *renamed.entry(vreg).or_insert_with(|| {
                        guard::consider_machine(origin, || {
                            require!(
                                last_reads[vreg.index()] < join && !own.contains(&vreg),
                                "the `else` [is|is not] the last to read the value"
                            )?;
                            require!(
                                flow.loop_of(home) == flow.loop_of(between),
                                "[no|a] later round of a loop reads it again"
                            )
                        })?;
                        let new = fx.machine.new_register(info.class, info.ty, info.divergent);
                        homes.push(between);
                        last_reads.push(last_reads[vreg.index()]);
                        added.push((vreg, new));
                        Some(new)
                    });
                    if let (Some(new), Operand::Register(register, _)) =
                        (new, &mut inst.operands[index])
                    {
                        *register = Register::Virtual(new);
                    }
                }
            }
            fx.machine[block].insts = insts;
        }
        for (old, new) in added {
            let info = fx.machine[old];
            let nothing = fx.machine.new_register(info.class, info.ty, info.divergent);
            homes.push(first_arm);
            last_reads.push(usize::MAX);
            let end = fx.machine[first_arm].first_terminator(fx.env.set);
            let undefined = MachineInst::new(MachineOp::ImplicitDef, [nothing.into()], [], origin);
            fx.machine[first_arm].insts.insert(end, undefined);
            let inputs =
                [old.into(), Operand::Block(test), nothing.into(), Operand::Block(first_arm)];
            fx.machine[between]
                .insts
                .insert(0, MachineInst::new(MachineOp::Phi, [new.into()], inputs, origin));
        }
    }
}
