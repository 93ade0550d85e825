//! A compiled pattern set: plain data that can be cached, shared between threads and compared.

mod candidates;
mod deferred;
mod directory;
mod instruction;
mod intrinsic;
mod name;
mod pattern;
mod record;
mod register;
mod set;
mod store;
mod table;

pub use candidates::{OperandOutline, Outline};
pub use deferred::Deferred;
pub use instruction::*;
pub use intrinsic::*;
pub use name::Name;
pub use pattern::*;
pub use record::*;
pub use register::*;
pub use set::*;
pub use store::{decode, encode};
pub use table::{Lazy, Table};
