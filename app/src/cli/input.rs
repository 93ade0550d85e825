//! The arguments that every command on IR shares, and how such a command reports failures.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use isel_engine::patterns::{LoadError, LoadOptions, PatternSet};
use isel_engine::report::{Compilation, Document, Job, TargetFlags};
use isel_engine::source::{Cancel, Diagnostic, Severity};

use super::options::LlcOptions;
use super::outcome::report;
use super::progress::with_load_progress;
use super::{Failure, Outcome, Status};
use crate::clang::{Dialect, Translation};
use crate::exploration::Exploration;
use crate::lesson::Lesson;
use crate::{files, sets};

/// A cure is found by compiling again, so only the first failures get one.
const MAX_CURES: usize = 3;

#[derive(clap::Args)]
pub struct IrArgs {
    /// LLVM IR as text, a .cu, .hip or .cl file, a saved exploration, or - for standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub target: TargetArgs,
    /// A bundled set or revision, a .ron manifest, or either file form followed by @REV
    #[arg(long, value_name = "SET")]
    pub patterns: Option<String>,
    /// Only this function
    #[arg(long, value_name = "F")]
    pub function: Option<String>,
    /// Switch off these optional rewrites and passes; the command `rules` lists them
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    disable: Vec<String>,
    /// More flags for clang, if FILE is source
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    clang_flags: Option<String>,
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
    #[command(flatten)]
    options: LlcOptions,
}

impl TargetArgs {
    pub fn flags(&self) -> TargetFlags {
        let mut flags = TargetFlags::default();
        flags.triple = self.triple.clone();
        flags.architecture = self.march.clone();
        flags.cpu = self.cpu.clone();
        flags.options = self.options.spelled();
        self.features.iter().for_each(|list| flags.add_features(list));
        flags
    }
}

/// What FILE holds, under the flags that override it. Plain IR is an exploration with no choices.
pub struct Input {
    pub exploration: Exploration,
    document: Document,
    function: Option<String>,
    disable: Vec<String>,
}

impl IrArgs {
    pub fn job(&self) -> Result<Job, Failure> {
        self.read()?.job()
    }

    /// For a command that needs assembly.
    pub fn job_to_assembly(&self) -> Result<Job, Failure> {
        let job = self.job()?;
        if !job.pattern_set().can_compile() {
            return Err(Failure::new(format!(
                "LLVM's own patterns for {} give machine IR, but no assembly; see it with \
 `compile --emit mir`",
                job.family()
            )));
        }
        Ok(job)
    }

    /// For a command that chooses CPUs itself. `cpu` is one of them, and settles the family.
    pub fn job_across(&self, cpu: Option<&String>) -> Result<Job, Failure> {
        let mut flags = self.target.flags();
        flags.cpu = flags.cpu.or(cpu.cloned());
        let input = self.read_for(flags)?;
        input.choose(input.named_set()?)
    }

    pub fn read(&self) -> Result<Input, Failure> {
        self.read_for(self.target.flags())
    }

    fn read_for(&self, flags: TargetFlags) -> Result<Input, Failure> {
        self.read_other(&self.file, flags)
    }

    /// Another file or target, under the same other flags.
    pub fn read_other(&self, file: &Path, flags: TargetFlags) -> Result<Input, Failure> {
        let mut exploration = read_exploration(file)?;
        exploration.target = over(flags, exploration.target);
        translate(&mut exploration, file, self.clang_flags.as_deref())?;
        exploration.patterns = self.patterns.clone().or(exploration.patterns);
        let document = exploration.document();
        Ok(Input {
            exploration,
            document,
            function: self.function.clone(),
            disable: self.disable.clone(),
        })
    }
}

/// Typed flags win over saved ones. Those that were saved for another triple or CPU are dropped.
fn over(mut typed: TargetFlags, saved: TargetFlags) -> TargetFlags {
    typed.options.splice(0..0, saved.options);
    if typed.triple.is_some() || typed.architecture.is_some() {
        return typed;
    }
    (typed.triple, typed.architecture) = (saved.triple, saved.architecture);
    if typed.cpu.is_none() || typed.cpu == saved.cpu {
        typed.cpu = saved.cpu;
        typed.features.splice(0..0, saved.features);
    }
    typed
}

impl Input {
    pub fn job(&self) -> Result<Job, Failure> {
        self.job_with(self.named_set()?)
    }

    /// Without `set`, the bundled one of the chosen family is used.
    pub fn job_with(&self, set: Option<Arc<PatternSet>>) -> Result<Job, Failure> {
        let job = self.choose(set)?;
        report(job.notes(), job.document().source_map());
        Ok(job)
    }

    pub fn named_set(&self) -> Result<Option<Arc<PatternSet>>, Failure> {
        Ok(self.exploration.patterns.as_deref().map(|name| self.load(name)).transpose()?)
    }

    fn load(&self, name: &str) -> Result<Arc<PatternSet>, LoadError> {
        with_load_progress(|progress| {
            let mut options = LoadOptions::default();
            (options.edits, options.progress) = (self.exploration.edits.clone(), Some(progress));
            sets::load_with(name, &options)
        })
    }

    fn choose(&self, set: Option<Arc<PatternSet>>) -> Result<Job, Failure> {
        let (document, flags) = (self.document.clone(), &self.exploration.target);
        let errors = document.diagnostics();
        if document.function_names().next().is_none() && errors.iter().any(Diagnostic::is_error) {
            return Err(Failure::diagnostics(errors, document.source_map()));
        }
        let bundled = |family| self.load(&self.exploration.set_for(family));
        let job = match set {
            Some(set) => Job::with_set(document, flags, set)?,
            None => Job::new(document, flags, &bundled)?,
        };
        let job = job.without(
            &[self.exploration.disabled_in(job.family()), self.disable.clone()].concat(),
        )?;
        Ok(self.function.as_deref().map(|name| job.only(name)).transpose()?.unwrap_or(job))
    }
}

fn read_exploration(path: &Path) -> Result<Exploration, Failure> {
    let name = files::display_path(path);
    let failed = |cause: String| Failure::new(format!("cannot read {name}: {cause}"));
    let text = files::read_text(path).map_err(|error| failed(error.to_string()))?;
    match Exploration::is_in(&text) {
        true => Exploration::read(&text, path).map_err(failed),
        false if Lesson::is_in(&text) => Err(failed(
            "it is a lesson; open it in the window, or give it to `isel-explorer lesson`".into(),
        )),
        false if files::is_ron(path) => Err(failed(
            "it is not a saved exploration; a pattern set or a revision goes after --patterns"
                .into(),
        )),
        false => Ok(Exploration::of_file(&name, &text)),
    }
}

/// Gives a source file its IR. A saved exploration has its own, so its flags never reach clang.
fn translate(
    exploration: &mut Exploration,
    file: &Path,
    flags: Option<&str>,
) -> Result<(), Failure> {
    let Some(source) = exploration.source.as_mut().filter(|_| Dialect::of(file).is_some()) else {
        let misplaced = |_| Err(Failure::new("--clang-flags needs a .cu, .hip or .cl file"));
        return flags.map_or(Ok(()), misplaced);
    };
    source.flags = flags.unwrap_or_default().to_owned();
    source.translated = source.stamp(&exploration.target);
    let Translation { command, ir, mut diagnostics, sources } =
        source.translate(&exploration.name, file.parent(), &exploration.target, &Cancel::default());
    if ir.is_none() && !command.is_empty() {
        diagnostics.push(Diagnostic::new(
            Severity::Note,
            None,
            format!("the command was {command}"),
        ));
    }
    exploration.ir = ir.ok_or_else(|| Failure::diagnostics(&diagnostics, &sources))?;
    report(&diagnostics, &sources);
    Ok(())
}

pub fn read_document(path: &Path) -> Result<Document, Failure> {
    let mut exploration = read_exploration(path)?;
    translate(&mut exploration, path, None)?;
    Ok(exploration.document())
}

/// Adds the line of the source that a diagnostic's line of IR comes from.
fn with_source_line(diagnostic: Diagnostic, document: &Document) -> Diagnostic {
    let place = || {
        let line = document.source_map().location(diagnostic.span?).line;
        let origin = document.debug_info().origin(document.function_at(line)?)?;
        Some(format!("it comes from {}:{}", origin.file, document.debug_info().source_line(line)?))
    };
    match place() {
        Some(place) => diagnostic.with_note(None, place),
        None => diagnostic,
    }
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
    let located =
        diagnostics.into_iter().map(|it| with_source_line(it, compilation.job().document()));
    let diagnostics: Vec<_> = located.collect();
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
