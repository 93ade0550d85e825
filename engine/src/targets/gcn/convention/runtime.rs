//! Who loads the code and starts its waves, which the triple says.

use crate::codegen::Environment;
use crate::ir::Metadata;
use crate::patterns::contract::gcn::Query;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    /// ROCm, with the version of its code object format.
    Hsa {
        version: u64,
    },
    Mesa,
    /// AMD's Platform Abstraction Library, beneath its Vulkan driver.
    Pal,
    /// A triple that names none.
    Bare,
}

const NEWEST_VERSION: u64 = 6;
const OLDEST_VERSION: u64 = 4;

impl Runtime {
    pub fn of(env: &Environment) -> Self {
        if env.has(Query::isAmdHsaOS) {
            let names = ["amdhsa_code_object_version", "amdgpu_code_object_version"];
            let flag = names.into_iter().find_map(|name| env.module.flag(name));
            let version = flag.and_then(Metadata::as_u64).map(|hundreds| hundreds / 100);
            Self::Hsa { version: version.unwrap_or(NEWEST_VERSION) }
        } else if env.has(Query::isMesa3DOS) {
            Self::Mesa
        } else if env.has(Query::isAmdPalOS) {
            Self::Pal
        } else {
            Self::Bare
        }
    }

    /// Why no code object can be made for this module and CPU.
    pub fn problem(env: &Environment) -> Option<String> {
        let Self::Hsa { version } = Self::of(env) else { return None };
        let wish = format!("the module asks for code object version {version}");
        if !(OLDEST_VERSION..=NEWEST_VERSION).contains(&version) {
            return Some(format!("{wish}; {OLDEST_VERSION} to {NEWEST_VERSION} are supported"));
        }
        let is_too_old = version < 6 && env.has(Query::requiresCodeObjectV6);
        is_too_old.then(|| format!("{wish}, but {} needs 6", env.subtarget.cpu))
    }

    pub fn is_hsa(self) -> bool {
        matches!(self, Self::Hsa { .. })
    }

    /// Whether a kernel finds the stack's descriptor in its SGPRs.
    pub fn sets_up_stack(self) -> bool {
        matches!(self, Self::Hsa { .. } | Self::Mesa)
    }

    /// Whether the loader patches addresses into the code, which then needs no program counter.
    pub fn patches_addresses(self) -> bool {
        matches!(self, Self::Mesa | Self::Pal)
    }

    /// Whether the queue and the apertures are among the hidden arguments. If not, gfx8 finds the
    /// apertures in the queue.
    pub fn hides_queue_in_arguments(self) -> bool {
        matches!(self, Self::Hsa { version: 5.. } | Self::Bare)
    }

    /// The bytes before a kernel's first argument: nine words about the grid, or none.
    pub fn argument_header(self) -> u32 {
        if self == Self::Bare { 36 } else { 0 }
    }

    /// The size and the alignment of the hidden arguments, which follow a kernel's own.
    pub fn hidden_arguments(self) -> (u32, u32) {
        match self {
            Self::Hsa { version: ..5 } => (56, 8),
            Self::Hsa { .. } => (256, 8),
            Self::Mesa => (16, 4),
            Self::Pal | Self::Bare => (256, 4),
        }
    }
}
