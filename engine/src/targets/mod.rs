//! The NVPTX, GCN and R600 back ends.

mod gcn;
mod nvptx;
mod r600;

use crate::codegen::Target;
use crate::patterns::Family;

/// `None` until the family's back end is written.
pub(crate) fn for_family(family: Family) -> Option<&'static dyn Target> {
    match family {
        Family::Nvptx => Some(&nvptx::Nvptx),

        Family::Gcn => Some(&gcn::Gcn),

        Family::R600 => Some(&r600::R600),
    }
}
