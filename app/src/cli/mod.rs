//! The command line. Each command has a file with its `Args` and a `run` that gives an [`Outcome`].

mod compare;
mod compile;
mod corpus;
mod coverage;
mod diff;
mod explain;
mod export;
mod fuzz;
mod input;
mod lesson;
mod lint;
mod options;
mod outcome;
mod output;
mod patterns;
mod progress;
mod prove;
mod review;
mod rules;
mod run;
mod summary;
mod sweep;
mod tablegen;
mod targets;
mod verify;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use outcome::{Failure, Outcome, Status};
use output::Output;
use progress::{load_set, spinner};

use crate::threads;

/// The `--format` of the commands whose result is for a person or for a program.
#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

/// Selects GPU instructions for LLVM IR and shows every decision.
///
/// Without a command it opens the window.
#[derive(Parser)]
#[command(name = "isel-explorer", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Exit status: 0 yes, 1 no, 2 bad usage or unreadable input, 3 undecided.")]
struct Cli {
    /// Source, IR, saved explorations or lessons to open in the window
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Select instructions and print the assembly, the machine IR or the DAGs
    Compile(compile::Args),
    /// Say why each instruction was chosen, and why others were not
    Explain(explain::Args),
    /// Give each function's registers, memory and occupancy, and what each block holds
    Summary(summary::Args),
    /// Compile for every CPU of a family, and say why the output changes where it does
    Sweep(sweep::Args),
    /// Write an annotated listing or a picture of the DAGs
    Export(export::Args),
    /// List the lessons, write one as a web page, or check an attempt at an exercise
    Lesson(lesson::Args),
    /// Evaluate one function on given arguments, as IR and as assembly
    Run(run::Args),
    /// Test the assembly against the IR on edge values and random inputs
    Verify(verify::Args),
    /// Compile and verify random programs, and reduce those that fail
    Fuzz(fuzz::Args),
    /// Show the output beside llc's, another file's or another CPU's, aligned
    Compare(compare::Args),
    /// List the patterns of a set, with fragments inlined and variants added
    Patterns(patterns::Args),
    /// List the built-in rewrites and passes, and which of them --disable takes
    Rules(rules::Args),
    /// Say whether two revisions of a pattern set select the same, and show how they differ
    Diff(diff::Args),
    /// Judge a change to the checkout of LLVM that holds the current folder
    Review(review::Args),
    /// Find patterns that can never win, duplicates, and ties that only source order breaks
    Lint(lint::Args),
    /// Prove each pattern of a set for all operands, or find values that break it
    Prove(prove::Args),
    /// List the patterns that a corpus never selects
    Coverage(coverage::Args),
    /// Evaluate a TableGen file and print its records, as llvm-tblgen does
    Tablegen(tablegen::Args),
    /// List the CPUs, features and bundled pattern sets
    Targets(targets::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    fn run(self) -> Outcome {
        match self {
            Command::Compile(args) => compile::run(args),
            Command::Explain(args) => explain::run(args),
            Command::Summary(args) => summary::run(args),
            Command::Sweep(args) => sweep::run(args),
            Command::Export(args) => export::run(args),
            Command::Lesson(args) => lesson::run(args),
            Command::Run(args) => run::run(args),
            Command::Verify(args) => verify::run(args),
            Command::Fuzz(args) => fuzz::run(args),
            Command::Compare(args) => compare::run(args),
            Command::Patterns(args) => patterns::run(args),
            Command::Rules(args) => rules::run(args),
            Command::Diff(args) => diff::run(args),
            Command::Review(args) => review::run(args),
            Command::Lint(args) => lint::run(args),
            Command::Prove(args) => prove::run(args),
            Command::Coverage(args) => coverage::run(args),
            Command::Tablegen(args) => tablegen::run(args),
            Command::Targets(args) => targets::run(args),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "isel-explorer", &mut script);
                Output::default().write(script)?;
                Ok(Status::Yes)
            }
        }
    }
}

pub fn main() -> ExitCode {
    let cli = Cli::parse_from(std::env::args_os().map(respell_llc_flag));
    let outcome = match cli.command {
        Some(command) => threads::run_command(|| command.run())
            .unwrap_or_else(|error| Err(Failure::new(format!("cannot start a thread: {error}")))),
        None => check_command(&cli.files).and_then(|()| open_window(cli.files)),
    };
    outcome::finish(outcome)
}

/// A misspelt command would otherwise open the window on a file of that name.
fn check_command(files: &[PathBuf]) -> Result<(), Failure> {
    match files.first() {
        Some(word) if word.extension().is_none() && !word.exists() && word.as_os_str() != "-" => {
            let program = Cli::command();
            let commands: Vec<&str> =
                program.get_subcommands().map(clap::Command::get_name).collect();
            let (word, commands) = (word.display(), commands.join(", "));
            Err(Failure::new(format!(
                "`{word}` is neither a file nor one of the commands: {commands}"
            )))
        }
        _ => Ok(()),
    }
}

/// llc's long flags have one dash, which clap would read as a run of short flags.
fn respell_llc_flag(argument: OsString) -> OsString {
    let flag = argument.to_str().and_then(|text| text.split('=').next());
    let names_target = matches!(flag, Some("-mtriple" | "-march" | "-mcpu" | "-mattr"));
    if !names_target && !flag.is_some_and(options::LlcOptions::is_named_by) {
        return argument;
    }
    let mut respelled = OsString::from("-");
    respelled.push(argument);
    respelled
}

#[cfg(feature = "gui")]
fn open_window(files: Vec<PathBuf>) -> Outcome {
    threads::configure_pool();
    crate::gui::run(files).map(|()| Status::Yes).map_err(|cause| {
        let cli = Cli::command();
        let commands: Vec<_> = cli.get_subcommands().map(clap::Command::get_name).collect();
        Failure::new(format!("{cause}\nThese commands need no window: {}.", commands.join(", ")))
    })
}

#[cfg(not(feature = "gui"))]
fn open_window(_files: Vec<PathBuf>) -> Outcome {
    Err(Failure::new("this build has no window; `isel-explorer --help` lists the commands"))
}
