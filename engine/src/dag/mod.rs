//! The selection DAG: nodes and their meaning, CSE, known bits, and the journal of every change.

mod cond_code;
mod ids;
mod opcode;
mod value_type;

pub use cond_code::CondCode;
pub use ids::*;
pub use opcode::Opcode;
pub use value_type::{Scalar, ValueType};
