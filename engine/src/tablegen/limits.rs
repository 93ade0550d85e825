//! Where the reader refuses to go on. LLVM's largest GPU target stays far below each.

pub const MAX_FILE_BYTES: usize = 64 << 20;
pub const MAX_INCLUDE_DEPTH: usize = 64;
/// Files entered, counting each time.
pub const MAX_INCLUDES: usize = 10_000;
/// Of statements, expressions and types in the text, and of the lists and dags that result.
pub const MAX_NESTING: usize = 500;
/// Expressions under evaluation at once. A class that instantiates itself takes about three a turn.
pub const MAX_RECURSION: usize = 10_000;
pub const MAX_RECORDS: usize = 1_000_000;
pub const MAX_FIELDS: usize = 10_000;
pub const MAX_BITS: usize = 65_536;
/// Elements in one value, counting those of nested lists and dags.
pub const MAX_ELEMENTS: usize = 1 << 22;
pub const MAX_STRING_BYTES: usize = 16 << 20;
/// Of all values and records together.
pub const MAX_MEMORY_BYTES: usize = 1 << 30;
/// A step evaluates one expression, or copies one field or element.
pub const MAX_STEPS: u64 = 250_000_000;

/// Enough for [`MAX_RECURSION`] in an unoptimized build. Only the part in use takes memory.
pub const STACK_BYTES: usize = 256 << 20;
