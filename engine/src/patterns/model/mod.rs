//! A compiled pattern set: plain data that can be cached, shared between threads and compared.

mod directory;
mod instruction;
mod intrinsic;
mod name;
mod pattern;
mod record;
mod register;
mod set;
mod table;

pub use instruction::*;
pub use intrinsic::*;
pub use name::Name;
pub use pattern::*;
pub use record::*;
pub use register::*;
pub use set::*;
pub use table::{Table, decode};
