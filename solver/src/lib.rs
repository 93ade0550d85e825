//! Arithmetic that is written once, and then either computed or reasoned about.
//!
//! Code that is generic over [`Word`] runs on [`Known`] numbers as fast as plain code. On
//! [`Term`]s it builds a formula instead, and [`explore`] runs it once for each way through its
//! branches. [`find`] then looks for inputs that make a term true:
//!
//! 1. The term becomes a circuit in which equal gates are shared. Sums and products are first
//!    brought into a normal form, so most true claims come out as the constant that says so.
//! 2. What is left goes to a SAT solver, at first with products and functions cut out.
//! 3. Whatever it finds is evaluated on the term itself before it is believed.

mod blast;
mod circuit;
pub mod float;
mod model;
mod paths;
mod sat;
mod search;
mod smtlib;
mod sums;
mod term;
#[cfg(test)]
mod tests;
mod word;

pub use model::Model;
pub use paths::{Limits, Outside, assume, choose, cut_budget, explore};
pub use search::{Answer, GaveUp, constant_value, find};
pub use term::Term;
pub use word::{Binary, Function, Known, Word};
