//! The instruction selector behind Isel Explorer: text in, plain data out.
//!
//! The engine never touches a window or the disk. Each module imports only from those listed
//! before it; `docs/architecture.md` gives the reasons.

pub mod source;

mod ir;

pub mod tablegen;

mod dag;

pub mod patterns;

mod codegen;

mod targets;

pub mod sim;

pub mod prove;

pub mod report;

pub mod review;
