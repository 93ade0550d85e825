//! Which atomics have an instruction in atomics.td.

use crate::codegen::Environment;
use crate::codegen::prepare::AtomicLowering;
use crate::ir::{self, AtomicOp::*, Op, Type};
use crate::targets::nvptx::spaces;

pub fn atomic_lowering(
    env: &Environment,
    function: &ir::Function,
    atomic: &ir::Inst,
) -> AtomicLowering {
    let space = atomic.pointer().and_then(|pointer| function.type_of(pointer).address_space());
    if space == Some(spaces::LOCAL) {
        return AtomicLowering::NotAtomic;
    }
    let ty = function.access_type(atomic);
    let bits = env.module.layout.bits(ty);
    let is_native = match atomic.op {
        Op::AtomicRmw(FAdd, _) => match *ty {
            Type::F16 => env.has("hasAtomAddF16"),
            Type::BF16 => env.has("hasFullBF16Math"),
            Type::F64 => env.has("hasAtomAddF64"),
            _ => *ty == Type::F32,
        },
        Op::AtomicRmw(Add | Sub | Xchg, _) => bits >= 32,
        Op::AtomicRmw(And | Or | Xor | Min | Max | UMin | UMax, _) => {
            bits == 32 || (bits == 64 && env.has("hasAtomBitwise64"))
        }
        Op::AtomicRmw(UIncWrap | UDecWrap, _) => bits == 32,
        _ => false,
    };
    if is_native { AtomicLowering::Native } else { AtomicLowering::CompareExchangeLoop }
}
