//! Executes IR and assembly text, to tell whether they agree.
//!
//! The simulators read nothing but text and share no code with selection, so they judge any
//! compiler's output, and a mistake in a pattern cannot hide behind the same mistake here.

pub(crate) mod alone;
mod atomic;
mod bits;
mod compare;
pub(crate) mod domain;
mod fill;
mod gcn;
mod inputs;
mod interpreter;
mod launch;
mod memory;
mod ordering;
mod proof;
mod ptx;
mod r600;
mod random;
#[cfg(test)]
mod reference_tests;
mod run;
mod stop;
#[cfg(test)]
mod tests;
mod verify;

pub(crate) use domain::Domain;
pub use proof::{Proof, ProveOptions};
pub use random::RandomProgram;
pub use run::{Returned, Run, Traced};
pub use verify::{Verdict, VerifyOptions};

use std::sync::OnceLock;

use isel_solver::{Known, Term};

use interpreter::Interpreter;
use launch::Simulator;
use stop::{Place, Step, Stop};

use crate::ir::{self, DataLayout, Function};
use crate::source::{Diagnostic, FileId, SourceFile, SourceMap, Span, nearest_names};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Family {
    Ptx,
    Gcn,
    R600,
}

impl Family {
    fn of(triple: &str) -> Self {
        match triple.split('-').next() {
            Some("amdgcn") => Self::Gcn,
            Some("r600") => Self::R600,
            _ => Self::Ptx,
        }
    }
}

/// What the assembly was made for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Machine {
    pub triple: String,
    /// The canonical name, such as `gfx803` rather than `fiji`.
    pub cpu: String,
    /// As in llc's `-mattr`.
    pub features: String,
    /// llc's options that widen or narrow what the code may do, such as `-fp-contract=fast`.
    pub options: Vec<String>,
}

impl Machine {
    pub fn new(triple: &str, cpu: &str, features: &str) -> Self {
        Self {
            triple: triple.to_lowercase(),
            cpu: cpu.to_lowercase(),
            features: features.to_lowercase(),
            options: Vec::new(),
        }
    }
}

/// A module of IR and assembly for it, both read once and ready to run.
pub struct Checker {
    interpreter: Interpreter,
    machine: Machine,
    simulator: Box<dyn Simulator<Known>>,
    /// The same for proofs, read when the first is asked for.
    prover: OnceLock<Step<Box<dyn Simulator<Term>>>>,
    assembly: (FileId, SourceFile),
}

impl Checker {
    /// The spans in all results refer to `sources`. The errors are those of unreadable text.
    pub fn new(
        sources: &SourceMap,
        ir: FileId,
        assembly: FileId,
        machine: &Machine,
    ) -> Result<Self, Vec<Diagnostic>> {
        let (mut module, assembly) =
            (ir::parse(sources, ir).module, (assembly, sources.file(assembly).clone()));
        module.layout = DataLayout::for_triple(&machine.triple).ok_or_else(|| {
            vec![Diagnostic::error(None, format!("there is no simulator for `{}`", machine.triple))]
        })?;
        module.apply_options(&machine.options, &machine.triple);
        let simulator = simulator(assembly.1.text(), machine)
            .map_err(|stop| vec![Diagnostic::error(locate(&stop, &assembly), stop.message)])?;
        let interpreter = Interpreter::new(module, Family::of(&machine.triple));
        Ok(Self {
            interpreter,
            machine: machine.clone(),
            simulator,
            prover: OnceLock::new(),
            assembly,
        })
    }

    /// The functions that the IR defines, in the order of the file.
    pub fn functions(&self) -> Vec<&str> {
        self.interpreter.module.definitions().map(|function| &*function.name).collect()
    }

    /// The function `name`, if both sides have it.
    fn function(&self, name: &str) -> Result<&Function, Diagnostic> {
        let function = self.interpreter.module.function(name).filter(|f| !f.is_declaration());
        let Some(function) = function else {
            let nearest = nearest_names(name, self.functions());
            let hint = nearest
                .first()
                .map_or(String::new(), |other| format!("; did you mean `@{other}`?"));
            return Err(Diagnostic::error(
                None,
                format!("the IR defines no function `@{name}`{hint}"),
            ));
        };
        match &function.error {
            Some(error) => Err(error.clone()),
            None if self.simulator.defines(name) => Ok(function),
            None => Err(Diagnostic::error(
                function.name_span,
                format!("the assembly does not define `@{name}`"),
            )),
        }
    }

    fn diagnostic(&self, stop: &Stop, fallback: Span) -> Diagnostic {
        Diagnostic::error(locate(stop, &self.assembly).unwrap_or(fallback), &stop.message)
    }

    fn fault(&self, stop: Stop, fallback: Span) -> Diagnostic {
        self.diagnostic(
            &Stop { message: format!("the assembly {}", stop.message), ..stop },
            fallback,
        )
    }

    fn line_span(&self, line: u32) -> Span {
        line_span(line, &self.assembly)
    }
}

fn simulator<W: Domain>(text: &str, machine: &Machine) -> Step<Box<dyn Simulator<W>>> {
    Ok(match Family::of(&machine.triple) {
        Family::Ptx => Box::new(ptx::parse::<W>(text)?),
        Family::Gcn => Box::new(gcn::Gcn::<W>::parse(text, machine)?),
        Family::R600 => Box::new(r600::R600::<W>::parse(text, machine)),
    })
}

fn locate(stop: &Stop, assembly: &(FileId, SourceFile)) -> Option<Span> {
    Some(match stop.at? {
        Place::Ir(span) => span,
        Place::Assembly(line) => line_span(line, assembly),
    })
}

fn line_span(line: u32, (id, file): &(FileId, SourceFile)) -> Span {
    let range = file.line_range(line as usize);
    let indented = file.text()[range.clone()].trim_start().len();
    Span::new(*id, range.end - indented..range.end)
}
