use crate::codegen::Environment;
use crate::ir::{Callee, Inst, Op};

/// What an instruction does besides computing its result, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    None,
    /// Its result depends on where it stands, as that of a phi or of a vote among lanes does.
    Placed,
    Reads,
    /// Writes memory, does something unknown, or is an acquire or a release: see
    /// [`crate::codegen::ordering`].
    Writes,
}

pub fn effect(inst: &Inst, env: &Environment) -> Effect {
    match &inst.op {
        _ if inst.orders_memory() => Effect::Writes,
        Op::Load(access) if access.is_simple() => Effect::Reads,
        Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } => Effect::Writes,
        Op::VaArg | Op::Unsupported { .. } => Effect::Writes,
        Op::Call(call) => match &call.callee {
            Callee::Asm(asm)
                if !asm.side_effects
                    && !asm.constraints.contains("~{memory}")
                    && !inst.ty.is_void() =>
            {
                Effect::Reads
            }
            Callee::Direct(name) if name.starts_with("llvm.") => match env.set.intrinsic(name) {
                _ if inst.is_hint() => Effect::Placed,
                Some(listed) if listed.writes_memory || listed.side_effects => Effect::Writes,
                Some(listed) if listed.reads_memory => Effect::Reads,
                Some(listed) if listed.convergent => Effect::Placed,
                Some(_) => Effect::None,
                None if inst.is_pure_intrinsic() => Effect::None,
                None => Effect::Writes,
            },
            _ => Effect::Writes,
        },
        Op::Phi(_) | Op::Alloca { .. } => Effect::Placed,
        op if op.is_terminator() => Effect::Placed,
        _ => Effect::None,
    }
}

/// Whether it may run where it would not have. Only a division traps.
pub fn is_speculatable(inst: &Inst, env: &Environment) -> bool {
    use crate::ir::BinaryOp::{SDiv, SRem, UDiv, URem};
    let may_trap = matches!(inst.op, Op::Binary(SDiv | SRem | UDiv | URem))
        && inst.operands[1].as_i64().is_none_or(|divisor| matches!(divisor, 0 | -1));
    effect(inst, env) == Effect::None && !may_trap
}
