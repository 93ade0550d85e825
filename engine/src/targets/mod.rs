//! The NVPTX, GCN and R600 back ends.

mod elf;
mod gcn;
mod nvptx;
mod r600;
pub mod spellings;

use crate::codegen::Target;
use crate::patterns::Family;

pub(crate) fn for_family(family: Family) -> &'static dyn Target {
    match family {
        Family::Nvptx => &nvptx::Nvptx,
        Family::Gcn => &gcn::Gcn,
        Family::R600 => &r600::R600,
    }
}
