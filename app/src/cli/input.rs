//! The arguments that every command on IR shares, and how such a command reports failures.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use isel_engine::patterns::PatternSet;
use isel_engine::report::{Compilation, Document, Job, TargetFlags};
use isel_engine::source::{Cancel, Diagnostic};

use super::outcome::report;
use super::{Failure, Outcome, Status, load_set};
use crate::{files, sets};

/// A cure is found by compiling again, so only the first failures get one.
const MAX_CURES: usize = 3;

#[derive(clap::Args)]
pub struct IrArgs {
    /// LLVM IR as text, or - for standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub target: TargetArgs,
    /// A bundled set or revision, a .ron manifest, or either file form followed by @REV
    #[arg(long, value_name = "SET")]
    pub patterns: Option<String>,
    /// Only this function
    #[arg(long, value_name = "F")]
    pub function: Option<String>,
}

#[derive(clap::Args)]
pub struct TargetArgs {
    /// nvptx64, nvptx, amdgcn or r600, alone or as a full triple; also -mtriple=
    #[arg(long, alias = "mtriple", overrides_with = "triple")]
    triple: Option<String>,
    #[arg(long, hide = true, overrides_with = "march")]
    march: Option<String>,
    /// Such as sm_80, gfx90a or redwood; also -mcpu=
    #[arg(long, alias = "mcpu", overrides_with = "cpu")]
    cpu: Option<String>,
    /// Such as +ptx70 or +wavefrontsize64,-xnack; also -mattr=
    #[arg(long, alias = "mattr", value_name = "LIST", allow_hyphen_values = true)]
    features: Vec<String>,
}

impl TargetArgs {
    pub fn flags(&self) -> TargetFlags {
        let mut flags = TargetFlags::default();
        flags.triple = self.triple.clone();
        flags.architecture = self.march.clone();
        flags.cpu = self.cpu.clone();
        self.features.iter().for_each(|list| flags.add_features(list));
        flags
    }
}

impl IrArgs {
    pub fn job(&self) -> Result<Job, Failure> {
        self.job_with(self.named_set()?)
    }

    /// Without `set`, the bundled one of the chosen family is used.
    pub fn job_with(&self, set: Option<Arc<PatternSet>>) -> Result<Job, Failure> {
        let job = self.choose(read_document(&self.file)?, &self.target.flags(), set)?;
        report(job.notes(), job.document().source_map());
        Ok(job)
    }

    /// For a command that chooses CPUs itself. `cpu` is one of them, and settles the family.
    pub fn job_across(&self, cpu: Option<&String>) -> Result<Job, Failure> {
        let mut flags = self.target.flags();
        flags.cpu = flags.cpu.or(cpu.cloned());
        self.choose(read_document(&self.file)?, &flags, self.named_set()?)
    }

    fn named_set(&self) -> Result<Option<Arc<PatternSet>>, Failure> {
        self.patterns.as_deref().map(load_set).transpose()
    }

    fn choose(
        &self,
        document: Document,
        flags: &TargetFlags,
        set: Option<Arc<PatternSet>>,
    ) -> Result<Job, Failure> {
        let errors = document.diagnostics();
        if document.function_names().next().is_none() && errors.iter().any(Diagnostic::is_error) {
            return Err(Failure::diagnostics(errors, document.source_map()));
        }
        let job = match set {
            Some(set) => Job::with_set(document, flags, set)?,
            None => Job::new(document, flags, &|family| sets::load(family.name()))?,
        };
        Ok(self.function.as_deref().map(|name| job.only(name)).transpose()?.unwrap_or(job))
    }
}

pub fn read_document(path: &Path) -> Result<Document, Failure> {
    let name = files::display_path(path);
    let text = files::read_text(path)
        .map_err(|error| Failure::new(format!("cannot read {name}: {error}")))?;
    Ok(Document::parse(&name, &text))
}

/// Prints what went wrong, and gives the outcome that it calls for.
pub fn conclude(compilation: &Compilation) -> Outcome {
    let sources = compilation.job().document().source_map();
    let mut diagnostics = compilation.diagnostics();
    let failures = (0..compilation.function_names().len())
        .filter_map(|function| Some((function, compilation.failure(function)?)));
    for (function, failure) in failures.take(MAX_CURES) {
        let place = diagnostics.iter_mut().find(|diagnostic| *diagnostic == failure);
        if let Some((place, cure)) = place.zip(compilation.cure(function, &Cancel::default())) {
            *place = cure.annotate(failure);
        }
    }
    let is_too_large = diagnostics.iter().any(|diagnostic| diagnostic.exceeds_limit);
    if is_too_large || compilation.job().input_diagnostics().any(Diagnostic::is_error) {
        return Err(Failure::diagnostics(&diagnostics, sources));
    }
    report(&diagnostics, sources);
    Ok(match diagnostics.iter().any(Diagnostic::is_error) {
        true if compilation.has_internal_error() => Status::Bug,
        true => Status::No,
        false => Status::Yes,
    })
}
