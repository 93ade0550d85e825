//! Changes of a float's sign, for a target whose instructions make them in passing.

use super::Pass;
use super::locality::repeat_in_users;
use crate::dag::Rule;
use crate::ir::{Function, Inst, InstId, Op};

pub const SINK_SIGNS: Pass = Pass {
    rule: Rule::new(
        "sink-signs",
        "An instruction negates a source or takes its magnitude for free, but only if selection \
         sees that in the same block.",
    )
    .formula("y = fabs x, used in another block -> fabs x in that block")
    .llvm("GCNTTIImpl::isProfitableToSinkOperands")
    .optional(),
    run: |function, _| Ok(function.layout.len() > 1 && repeat_in_users(function, sign_change)),
};

fn sign_change(function: &Function, id: InstId) -> Option<Inst> {
    let inst = &function[id];
    (inst.op == Op::FNeg || inst.calls("llvm.fabs")).then(|| inst.clone())
}
