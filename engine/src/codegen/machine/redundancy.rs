//! Passes over SSA form that delete instructions. Selection sees one block at a time, so it cannot
//! know what other blocks have computed or will never read.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{Flow, MachineFunction, MachineInst, MachineOp, MachinePass, Operand};
use crate::codegen::{fact, guard, require};
use crate::dag::{MachineBlockId, Register, Rule, VReg};
use crate::patterns::{InstructionFlags, PatternSet};

pub const REMOVE_DEAD_CODE: MachinePass = MachinePass {
    rule: Rule::new(
        "dead-code",
        "Nothing reads this instruction's result, and it has no other effect.",
    )
    .formula("an unused instruction -> nothing")
    .llvm("DeadMachineInstructionElim")
    .optional(),
    run: |fx| {
        remove_dead_code(&mut fx.machine, fx.env.set);
        Ok(())
    },
};

pub const REUSE_VALUES: MachinePass = MachinePass {
    rule: Rule::new(
        "machine-cse",
        "A register of the same class already holds this value on every path, so it is used \
         instead.",
    )
    .formula("the same instruction twice -> the first one")
    .llvm("MachineCSE")
    .optional(),
    run: |fx| {
        let set = fx.env.set;
        reuse_values(&mut fx.machine, set, |_, inst| match inst.is_movable(set) {
            false => Reach::Nowhere,
            true if inst.has(set, InstructionFlags::CHEAP_AS_A_MOVE) => Reach::Block,
            true => Reach::Anywhere,
        });
        Ok(())
    },
};

fn remove_dead_code(code: &mut MachineFunction, set: &PatternSet) {
    let mut definitions: Vec<SmallVec<[&MachineInst; 1]>> = Vec::new();
    definitions.resize_with(code.register_limit(), SmallVec::new);
    let mut pending: Vec<VReg> = Vec::new();
    for inst in code.instructions() {
        if inst.only_defines(set) {
            inst.virtual_defs().for_each(|vreg| definitions[vreg.index()].push(inst));
        } else {
            pending.extend(inst.virtual_inputs());
        }
    }
    let mut is_read = vec![false; code.register_limit()];
    while let Some(vreg) = pending.pop() {
        if !std::mem::replace(&mut is_read[vreg.index()], true) {
            pending.extend(definitions[vreg.index()].iter().flat_map(|inst| inst.virtual_inputs()));
        }
    }
    drop(definitions);
    for block in code.layout.clone() {
        code[block].insts.retain(|inst| {
            let is_dead = guard::consider_machine(inst.origin, || {
                require!(
                    inst.only_defines(set),
                    "{} [only computes a value|has an effect]",
                    *inst
                )?;
                let is_needed = inst.virtual_defs().any(|vreg| is_read[vreg.index()]);
                require!(!is_needed, "[nothing|something] reads the result of {}", *inst)
            });
            is_dead.is_none()
        });
    }
}

/// Where an instruction's results may stand in for those of an equal one that it dominates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Nowhere,
    /// For one, keeping a constant alive across blocks costs more than making it again.
    Block,
    /// Anywhere but after a loop that it is in.
    Below,
    /// As `Below`, and both arms of an `if` may also share it, before the branch.
    Loop,
    /// Where one path would compute it twice, it is computed once before both.
    Anywhere,
}

pub fn reuse_values(
    code: &mut MachineFunction,
    set: &PatternSet,
    reach: impl Fn(&MachineFunction, &MachineInst) -> Reach,
) {
    let flow = Flow::new(code);
    let mut stand_ins: Vec<VReg> = (0..code.register_limit()).map(VReg::new).collect();
    let mut is_shared = vec![false; code.register_limit()];
    // In this order, a value that does not dominate one block dominates no later one either.
    // It goes by hash alone, and the later instruction takes the place of another with its hash.
    let mut computed: FxHashMap<u64, (MachineBlockId, Box<MachineInst>)> =
        FxHashMap::with_capacity_and_hasher(code.register_limit(), FxBuildHasher);
    for block in flow.dominance_order() {
        let mut insts = std::mem::take(&mut code[block].insts);
        insts.retain_mut(|inst| {
            let reads_shared = inst.virtual_inputs().any(|vreg| is_shared[vreg.index()]);
            inst.rename(|vreg| stand_ins[vreg.index()]);
            if let Some((to, from)) = code.as_plain_copy(inst) {
                stand_ins[to.index()] = from;
                is_shared[to.index()] = reads_shared;
                return false;
            }
            let reach = reach(code, inst);
            if reach == Reach::Nowhere {
                return true;
            }
            let class =
                |it: &MachineInst| it.virtual_defs().next().map(|result| code[result].class);
            let key = FxBuildHasher.hash_one((&inst.op, class(inst), inst.inputs()));
            let mut twin = computed.get_mut(&key).filter(|(_, it)| {
                it.op == inst.op && class(it) == class(inst) && it.inputs() == inst.inputs()
            });
            if let Some((at, earlier)) = &mut twin
                && !reads_shared
                && inst.def_count == 1
                && let Some(branch) = match reach {
                    Reach::Loop => flow.branch_to_both(*at, block),
                    Reach::Anywhere if inst.memory.is_none() => flow.before_both(*at, block),
                    _ => None,
                }
                && let Some(position) =
                    code[*at].insts.iter().position(|it| it.defs() == earlier.defs())
            {
                let (moved, end) =
                    (code[*at].insts.remove(position), code[branch].first_terminator(set));
                code[branch].insts.insert(end, moved);
                *at = branch;
            }
            let at_hand = guard::consider_machine(inst.origin, || {
                let (at, earlier) = twin.as_deref()?;
                let earlier: &MachineInst = earlier;
                fact!("{} computes the same as {}", *inst, earlier);
                if *at != block {
                    require!(reach != Reach::Block, "it [may|may not] be kept for another block")?;
                    let has_left = flow.loop_of(*at).is_some_and(|id| !flow.is_in(id, block));
                    require!(
                        reach == Reach::Anywhere || !has_left,
                        "[no|a] loop ends between the two"
                    )?;
                    require!(flow.dominates(*at, block), "[every|not every] path has computed it")?;
                }
                Some(earlier)
            });
            match at_hand {
                Some(earlier) => {
                    inst.virtual_defs().zip(earlier.virtual_defs()).for_each(|(new, old)| {
                        (stand_ins[new.index()], is_shared[new.index()]) = (old, true)
                    });
                    code.absorbed.extend(earlier.id.zip(inst.id));
                    false
                }
                _ => {
                    computed.insert(key, (block, inst.clone().into()));
                    true
                }
            }
        });
        code[block].insts = insts;
    }
    code.instructions_mut().for_each(|inst| inst.rename(|vreg| stand_ins[vreg.index()]));
}

impl MachineFunction {
    /// The destination and the source of a copy between whole virtual registers of one class.
    pub fn as_plain_copy(&self, inst: &MachineInst) -> Option<(VReg, VReg)> {
        use Register::Virtual;
        match (&inst.op, &inst.operands[..]) {
            (
                MachineOp::Copy,
                &[Operand::Register(Virtual(to), None), Operand::Register(Virtual(from), None)],
            ) => (self[to].class == self[from].class).then_some((to, from)),
            _ => None,
        }
    }
}
