//! Runs the built program as a user would. One binary holds all these tests, to save linking.

#[path = "../common/assembler.rs"]
mod assembler;
mod browser;
mod explain;
mod export;
mod growth;
mod input;
mod kernels;
mod legalization;
mod lessons;
mod links;
mod phases;
mod prove;
mod questions;
mod registers;
mod review;
mod samples;
mod saved;
mod sets;
mod support;
mod upstream;
mod verify;
mod wide;
