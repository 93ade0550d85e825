//! Executes IR and assembly text, to tell whether they agree.
//!
//! The simulators read nothing but text and share no code with selection, so they judge any
//! compiler's output, and a mistake in a pattern cannot hide behind the same mistake here.

mod atomic;
mod bits;
mod compare;
mod fill;
mod float;
mod gcn;
mod inputs;
mod interpreter;
mod launch;
mod memory;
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

pub use random::RandomProgram;
pub use run::{Returned, Run, Traced};
pub use verify::{Verdict, VerifyOptions};

use interpreter::Interpreter;
use launch::Simulator;
use stop::{Place, Stop};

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
}

impl Machine {
    pub fn new(triple: &str, cpu: &str, features: &str) -> Self {
        Self {
            triple: triple.to_lowercase(),
            cpu: cpu.to_lowercase(),
            features: features.to_lowercase(),
        }
    }
}

/// A module of IR and assembly for it, both read once and ready to run.
pub struct Checker {
    interpreter: Interpreter,
    simulator: Box<dyn Simulator>,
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
        let text = assembly.1.text();
        let family = Family::of(&machine.triple);
        let simulator = match family {
            Family::Ptx => ptx::parse(text).map(boxed),
            Family::Gcn => gcn::Gcn::parse(text, machine).map(boxed),
            Family::R600 => Ok(boxed(r600::R600::parse(text, machine))),
        };
        let simulator = simulator
            .map_err(|stop| vec![Diagnostic::error(locate(&stop, &assembly), stop.message)])?;
        Ok(Self { interpreter: Interpreter::new(module, family), simulator, assembly })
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

fn boxed(simulator: impl Simulator + 'static) -> Box<dyn Simulator> {
    Box::new(simulator)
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
