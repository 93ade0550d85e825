//! The selection DAG: nodes and their meaning, CSE, known bits, and the journal of every change.
//!
//! Operands follow LLVM's order. A node that touches memory or control takes its chain first and
//! gives it back after its data results; glue comes last. The differences from LLVM:
//!
//! - An intrinsic is an [`Opcode`], not an operand, and `load` and `store` have no offset operand.
//! - A comparison gives `i1` or a vector of `i1` on every target, and lane indices are `i32`.
//! - `fp_round` has no second operand.
//!
//! As in LLVM, once types are legal the operands of `BUILD_VECTOR` and the result of
//! `extract_vector_elt` may be wider than the lanes; the extra bits mean nothing.

mod bits;
mod cond_code;
mod construct;
mod evaluate;
mod float;
mod fold;
mod fold_vector;
mod graph;
mod ids;
mod inspect;
mod journal;
mod known_bits;
mod memory;
mod node;
mod opcode;
mod rule;
mod semantics;
mod sharing;
mod sign_bits;
#[cfg(test)]
mod tests;
mod value_type;

pub use bits::{low_mask, sign_bit, sign_extend};
pub use cond_code::CondCode;
pub use construct::MOST_JOINED_CHAINS;
pub use evaluate::{Constant, Typed, evaluate, makes_poison, on_integers};
pub use float::{float_bits, float_value};
pub use graph::Dag;
pub use ids::*;
pub use journal::{Cause, Journal, Phase, Snapshot, Step};
pub use known_bits::KnownBits;
pub use memory::{AccessFlags, Atomicity, Extension, MemoryAccess};
pub use node::{AsmOperand, Flags, InlineAsm, Node, Payload, Register, SubRegister, Symbol, Value};
pub use opcode::Opcode;
pub use rule::Rule;
pub use semantics::NodeSemantics;
pub use value_type::{Scalar, ValueType};
