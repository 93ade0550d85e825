//! When a call may be a jump, so that the callee returns straight to this function's caller.

use super::{Convention, Place};
use crate::codegen::{CallSite, Context};
use crate::dag::Register;
use crate::ir::{self, Op};
use crate::patterns::contract::gcn::Role;
use crate::targets::gcn::values::state;

/// Holds the callee's address while the registers are restored. No convention preserves this pair,
/// or passes anything in it.
pub const CALLEE_ADDRESS: u16 = 40;

/// Why the call has to come back here, if it does. `places` are those of its arguments.
pub fn obstacle(
    cx: &Context,
    site: &CallSite,
    convention: Convention,
    places: &[Place],
) -> Option<&'static str> {
    let (caller, own) = (cx.function, state(cx).convention);
    let is_preserved = |place: &Place| match *place {
        Place::Register(Register::Numbered { file, first, .. }) => {
            own.preserves(&cx.env, file, first)
        }
        _ => false,
    };
    let extends = |attributes: &ir::Attributes| ["zeroext", "signext"].map(|it| attributes.has(it));
    let conditions = [
        (site.call.tail || site.call.must_tail, "it is not marked `tail`"),
        (own == convention, "the caller has another calling convention"),
        (is_returned_at_once(caller, site.inst), "the caller goes on after it"),
        (
            caller.result.is_void()
                || extends(&caller.result_attributes) == extends(&site.call.result_attributes),
            "the two extend their results differently",
        ),
        (
            places.iter().all(|place| matches!(place, Place::Register(_))),
            "an argument or the result goes on the stack",
        ),
        (
            caller.params.iter().all(|param| !param.attributes.has("byval")),
            "the callee's frame would overwrite a `byval` parameter",
        ),
        (!places.iter().any(is_preserved), "an argument takes a register that must be restored"),
        (cx.env.set.contract.role(Role::SI_TCRETURN).is_some(), "the pattern set has no tail call"),
    ];
    conditions.into_iter().find(|(holds, _)| !holds).map(|(_, obstacle)| obstacle)
}

fn is_returned_at_once(function: &ir::Function, call: &ir::Inst) -> bool {
    let mut insts = function[call.block].insts.iter().rev().filter(|&&id| !function[id].is_hint());
    let (Some(&last), Some(&before)) = (insts.next(), insts.next()) else { return false };
    function[last].op == Op::Ret
        && std::ptr::eq(&function[before], call)
        && function[last].operands.iter().all(|value| value.as_inst() == Some(before))
}
