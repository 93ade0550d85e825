//! Leaving SSA form.
//!
//! Each phi gets a register of its own, which every predecessor writes last and the phi's block
//! reads first. That is right even on critical edges and for phis that swap their values.
//! Coalescing then removes each of these copies whose two registers are never live together.

use std::cmp::Reverse;

use super::liveness::live_ranges_of;
use super::{Flow, Form, MachineFunction, MachineInst, MachineOp, MachinePass, Operand};
use crate::codegen::{guard, require};
use crate::dag::{Rule, VReg};
use crate::patterns::PatternSet;

pub const ELIMINATE_PHIS: MachinePass = MachinePass {
    rule: Rule::new(
        "phi-elimination",
        "No hardware has a phi, so each predecessor copies its value into one register.",
    )
    .formula("x = PHI a, b -> a COPY to x in each predecessor")
    .llvm("PHIElimination"),
    run: |fx| {
        eliminate_phis(&mut fx.machine, fx.env.set);
        fx.machine.form = Form::Virtual;
        Ok(())
    },
};

pub const COALESCE_COPIES: MachinePass = MachinePass {
    rule: Rule::new(
        "register-coalescer",
        "The two sides of a copy are never needed at the same time, so they share one register.",
    )
    .formula("x = COPY y -> x and y are one register")
    .llvm("RegisterCoalescer")
    .optional(),
    run: |fx| {
        coalesce(&mut fx.machine);
        Ok(())
    },
};

fn eliminate_phis(code: &mut MachineFunction, set: &PatternSet) {
    let mut is_undefined = vec![false; code.register_limit()];
    let undefined = code.instructions().filter(|inst| inst.op == MachineOp::ImplicitDef);
    undefined
        .flat_map(MachineInst::virtual_defs)
        .for_each(|vreg| is_undefined[vreg.index()] = true);

    let mut copies = vec![Vec::new(); code.block_limit()];
    for block in code.layout.clone() {
        let mut insts = std::mem::take(&mut code[block].insts);
        for phi in insts.iter_mut().take_while(|inst| inst.op == MachineOp::Phi) {
            let Some(result) = phi.virtual_defs().next() else { continue };
            let info = code[result];
            let carrier = code.new_register(info.class, info.ty, info.divergent);
            for pair in phi.inputs().chunks_exact(2) {
                let Some(from) = pair[1].block() else { continue };
                copies[from.index()].push(match pair[0].vreg() {
                    Some(vreg) if is_undefined[vreg.index()] => {
                        MachineInst::new(MachineOp::ImplicitDef, [carrier.into()], [], phi.origin)
                    }
                    _ => MachineInst::copy(carrier, pair[0].clone(), phi.origin),
                });
            }
            *phi = MachineInst { id: phi.id, ..MachineInst::copy(result, carrier, phi.origin) };
        }
        code[block].insts = insts;
    }
    for block in code.layout.clone() {
        let end = code[block].first_terminator(set);
        code[block].insts.splice(end..end, std::mem::take(&mut copies[block.index()]));
    }
}

fn coalesce(code: &mut MachineFunction) {
    let flow = Flow::new(code);
    let mut blocks = code.layout.clone();
    // Where only some copies can go, those that run most often should.
    blocks.sort_by_cached_key(|&block| Reverse(flow.loop_depth(block)));

    let mut is_copied = vec![false; code.register_limit()];
    for copy in code.instructions().filter(|inst| inst.op == MachineOp::Copy) {
        copy.operands.iter().filter_map(Operand::vreg).for_each(|it| is_copied[it.index()] = true);
    }
    let mut ranges = live_ranges_of(code, |vreg| is_copied[vreg.index()]);
    let mut leaders: Vec<VReg> = (0..code.register_limit()).map(VReg::new).collect();
    let insts = blocks.iter().flat_map(|&block| &code[block].insts);
    for inst in insts.filter(|inst| inst.op == MachineOp::Copy) {
        let sides = guard::consider_machine(inst.origin, || {
            let (to, from) = require!(
                code.as_plain_copy(inst),
                "the copy for {} [is|is not] between whole registers of one class",
                inst
            )?;
            let (to, from) = (leader(&mut leaders, to), leader(&mut leaders, from));
            let are_apart = to == from || !ranges[to.index()].overlaps(&ranges[from.index()]);
            require!(
                are_apart,
                "the two sides of the copy for {} are [never |]needed at the same time",
                inst
            )?;
            Some((to, from))
        });
        if let Some((to, from)) = sides.filter(|(to, from)| to != from) {
            let (kept, dropped) = if to.index() < from.index() { (to, from) } else { (from, to) };
            let range = std::mem::take(&mut ranges[dropped.index()]);
            ranges[kept.index()].absorb(range);
            leaders[dropped.index()] = kept;
        }
    }
    for block in blocks {
        code[block].insts.retain_mut(|inst| {
            inst.rename(|vreg| leader(&mut leaders, vreg));
            inst.op != MachineOp::Copy || inst.operands[0] != inst.operands[1]
        });
    }
}

/// The register that stands for all those joined with `vreg`.
fn leader(leaders: &mut [VReg], mut vreg: VReg) -> VReg {
    while leaders[vreg.index()] != vreg {
        leaders[vreg.index()] = leaders[leaders[vreg.index()].index()];
        vreg = leaders[vreg.index()];
    }
    vreg
}
