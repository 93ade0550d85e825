//! What the parser accepts at most. Each limit is far above what compilers emit.

pub const MAX_SOURCE_BYTES: usize = 64 << 20;
/// Of types, constants and metadata, which are walked by recursion.
pub const MAX_NESTING: usize = 64;
pub const MAX_INT_BITS: u32 = 65_535;
pub const MAX_VECTOR_LANES: u64 = 4096;
/// The members of one type, counting a named type anew at each mention.
pub const MAX_TYPE_MEMBERS: usize = 1 << 16;
/// The scalars and vectors in one aggregate value.
pub const MAX_VALUE_LEAVES: u64 = 1 << 16;
/// The lanes that `splat` and shuffle masks spell out in one file.
pub const MAX_IMPLIED_LANES: u64 = 1 << 22;
/// Errors past this many are counted but not listed.
pub const MAX_ERRORS: usize = 100;
