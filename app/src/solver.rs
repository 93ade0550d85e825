//! Runs an outside solver on a script in SMT-LIB.

use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use isel_engine::sim::ProveOptions;
use isel_engine::source::Cancel;

#[derive(clap::Args)]
#[group(id = "solving")]
pub struct SolverArgs {
    /// Hand what the built-in solver leaves open to z3, cvc5 or bitwuzla
    #[arg(long, value_name = "PROGRAM")]
    solver: Option<PathBuf>,
    /// How many conflicts the built-in solver may spend on one query
    #[arg(long, value_name = "N", default_value_t = ProveOptions::default().budget)]
    budget: u64,
    /// How many seconds the outside solver gets for one query
    #[arg(long, value_name = "N", default_value_t = 10, requires = "solver")]
    solver_seconds: u32,
    /// Hand every query to the outside solver, to compare the two
    #[arg(long, requires = "solver")]
    solver_only: bool,
}

impl SolverArgs {
    /// The error says why the outside solver is of no use.
    pub fn options(&self) -> Result<ProveOptions, String> {
        let mut options = ProveOptions::default();
        (options.budget, options.only_outside) = (self.budget, self.solver_only);
        if let Some(program) = self.solver.clone() {
            let (limit, cancel) =
                (Duration::from_secs(self.solver_seconds.into()), options.cancel.clone());
            let name = program.display().to_string();
            let ask = move |script: &str| ask(&program, script, limit, &cancel);
            match ask("(set-logic ALL)\n(check-sat)\n") {
                Ok(answer) if answer.trim() == "sat" => options.solver = Some(Arc::new(ask)),
                Ok(_) => {
                    return Err(format!("`{name}` does not answer as a solver for SMT-LIB does"));
                }
                Err(problem) => return Err(format!("`{name}` {problem}")),
            }
        }
        Ok(options)
    }
}

fn ask(program: &Path, script: &str, limit: Duration, cancel: &Cancel) -> Result<String, String> {
    let run = || -> std::io::Result<Option<String>> {
        // All three solvers take a file, and tell its language by its name.
        let mut input = tempfile::Builder::new().suffix(".smt2").tempfile()?;
        input.write_all(script.as_bytes())?;
        let mut output = tempfile::tempfile()?;
        let mut child = Command::new(program)
            .arg(input.path())
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(Stdio::null())
            .spawn()?;
        let start = Instant::now();
        while child.try_wait()?.is_none() {
            if start.elapsed() > limit || cancel.is_cancelled() {
                child.kill()?;
                child.wait()?;
                return Ok(None);
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        let mut text = String::new();
        output.rewind()?;
        output.read_to_string(&mut text)?;
        Ok(Some(text))
    };
    run()
        .map_err(|error| format!("cannot be run: {error}"))?
        .ok_or_else(|| "ran out of time".to_owned())
}
