//! The command line and the window of Isel Explorer, and all its access to the disk and to git.

mod cli;
mod files;
#[cfg(feature = "gui")]
mod gui;
mod llc;
mod sets;
mod threads;

use std::process::ExitCode;

/// Runs the program with the arguments of this process.
pub fn main() -> ExitCode {
    threads::configure_pool();
    cli::main()
}
