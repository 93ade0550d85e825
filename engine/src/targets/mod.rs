//! The NVPTX, GCN and R600 back ends.

mod elf;
mod gcn;
mod nvptx;
mod r600;
pub mod spellings;
#[cfg(test)]
mod tests;

use isel_solver::Word;

use crate::codegen::Target;
use crate::dag::{Opcode, Typed};
use crate::patterns::Family;

pub(crate) fn for_family(family: Family) -> &'static dyn Target {
    match family {
        Family::Nvptx => &nvptx::Nvptx,
        Family::Gcn => &gcn::Gcn,
        Family::R600 => &r600::R600,
    }
}

/// What one of a family's own nodes gives for integers, with any bits above the result's.
pub(crate) fn compute<W: Word>(family: Family, opcode: Opcode, operands: &[Typed<W>]) -> Option<W> {
    match family {
        Family::Nvptx => nvptx::compute(opcode, operands),
        Family::Gcn => gcn::compute(opcode, operands),
        Family::R600 => r600::compute(opcode, operands),
    }
}
