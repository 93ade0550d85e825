//! The command line and the window of Isel Explorer, and all its access to the disk and to git.

mod clang;
mod cli;
#[cfg_attr(not(feature = "gui"), allow(dead_code, reason = "only the window edits one"))]
mod exploration;
mod export;
mod files;
#[cfg(feature = "gui")]
mod gui;
#[cfg_attr(not(feature = "gui"), allow(dead_code, reason = "only the window records one"))]
mod lesson;
mod llc;
mod programs;
mod sets;
mod solver;

#[cfg_attr(not(feature = "gui"), allow(dead_code, reason = "only the window shows machine IR"))]
mod syntax;
mod threads;

use std::process::ExitCode;

/// Loading a pattern set makes very many small allocations, and a live edit waits for it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the program with the arguments of this process.
pub fn main() -> ExitCode {
    cli::main()
}
