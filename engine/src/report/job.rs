//! A document, a target and a pattern set: all that a compilation depends on.

use std::sync::Arc;

use super::choice::{Choice, Chooser, Sets};
use super::{Document, TargetFlags};
use crate::codegen::{Compiler, Environment, Survey};
use crate::patterns::cpus::unknown;
use crate::patterns::legality::Legality;
use crate::patterns::subtarget::Subtarget;
use crate::patterns::{Family, LoadError, PatternSet};
use crate::sim::Machine;
use crate::source::{Cancel, Diagnostic, Span};
use crate::{ir, targets};

/// Cloning is cheap.
#[derive(Clone)]
pub struct Job {
    pub(crate) document: Document,
    pub(crate) set: Arc<PatternSet>,
    pub(crate) subtarget: Arc<Subtarget>,
    pub(crate) legality: Arc<Legality>,
    pub(super) disabled: Arc<[&'static str]>,
    options: Vec<String>,
    only: Option<ir::Name>,
    notes: Vec<Diagnostic>,
    survey: Survey,
}

impl Job {
    /// Chooses the target from the flags and the document; `sets` gives a family's patterns.
    pub fn new(
        document: Document,
        flags: &TargetFlags,
        sets: &dyn Fn(Family) -> Result<Arc<PatternSet>, LoadError>,
    ) -> Result<Job, LoadError> {
        Self::among(document, flags, &Family::ALL, sets)
    }

    /// The set decides the family.
    pub fn with_set(
        document: Document,
        flags: &TargetFlags,
        set: Arc<PatternSet>,
    ) -> Result<Job, LoadError> {
        Self::among(document, flags, &[set.family()], &|_| Ok(set.clone()))
    }

    fn among(
        mut document: Document,
        flags: &TargetFlags,
        families: &[Family],
        sets: Sets,
    ) -> Result<Job, LoadError> {
        let flags = &flags.clone().with_plain_triple();
        let sets = &|family| sets(family)?.for_compiling();
        let Choice { set, subtarget, options, notes } =
            Chooser { document: &document, flags, families, sets }.choose()?;
        document.prepare_for(&subtarget.triple, &options);

        let legality = set.platform.legality.resolve(&subtarget).into();
        let (subtarget, disabled, survey) = (subtarget.into(), Arc::default(), Survey::default());
        let job = Job {
            document,
            set,
            subtarget,
            legality,
            disabled,
            options,
            only: None,
            notes,
            survey,
        };
        if let Err(error) = Compiler::new(job.environment(&Cancel::default())) {
            return Err(LoadError {
                diagnostics: vec![error],
                sources: job.set.source_map().clone(),
            });
        }
        Ok(job)
    }

    /// Narrows the job to one function, named with or without its `@`.
    pub fn only(&self, function: &str) -> Result<Job, LoadError> {
        let name = function.strip_prefix('@').unwrap_or(function);
        let module = self.document.module();
        match module.function(name).or_else(|| module.function(name.trim_matches('"'))) {
            Some(found) if found.is_declaration() => {
                Err(LoadError::new(format!("`{name}` is declared, but has no body")))
            }
            Some(found) => Ok(Job { only: Some(found.name.clone()), ..self.clone() }),
            None => Err(LoadError::new(unknown("function", name, self.document.function_names()))),
        }
    }

    /// The job for the whole module, if it is narrowed to a function that needs others to run.
    pub fn with_callees(&self) -> Option<Job> {
        let function = self.document.module().function(self.function()?)?;
        let calls =
            function.inst_ids().map(|id| &function[id]).filter(|inst| inst.call().is_some());
        let mut callees = calls.map(|inst| inst.callee().unwrap_or_default());
        callees.any(|name| !name.starts_with("llvm.")).then(|| Job { only: None, ..self.clone() })
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    pub fn pattern_set(&self) -> &Arc<PatternSet> {
        &self.set
    }

    pub fn family(&self) -> Family {
        self.subtarget.family
    }

    pub fn triple(&self) -> &str {
        &self.subtarget.triple
    }

    pub fn cpu(&self) -> &str {
        &self.subtarget.cpu
    }

    /// Those that were asked for, each as `+name` or `-name`.
    pub fn features(&self) -> &[String] {
        &self.subtarget.flags
    }

    /// The one function that the job is narrowed to.
    pub fn function(&self) -> Option<&str> {
        self.only.as_deref()
    }

    /// Flags that choose this very target.
    pub fn flags(&self) -> TargetFlags {
        let (triple, features) = (Some(self.triple().to_owned()), self.features().to_vec());
        let options = self.options.clone();
        TargetFlags { triple, features, options, ..TargetFlags::for_cpu(self.cpu()) }
    }

    /// The target as the checker takes it.
    pub fn machine(&self) -> Machine {
        let mut machine = Machine::new(self.triple(), self.cpu(), &self.features().join(","));
        machine.options.clone_from(&self.options);
        machine
    }

    /// Remarks on how the target was chosen, such as that the CPU is the default.
    pub fn notes(&self) -> &[Diagnostic] {
        &self.notes
    }

    /// What is wrong with the text itself, leaving out functions that the job leaves out.
    pub fn input_diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        let only = self.function();
        let functions = self.document.module().definitions();
        let skipped = functions.filter(|function| only.is_some_and(|only| only != &*function.name));
        let skipped: Vec<Span> = skipped.map(|function| function.span).collect();
        self.document.diagnostics().iter().filter(move |diagnostic| {
            let within = |outer: &Span| {
                diagnostic.span.is_some_and(|span| outer.range().contains(&span.range().start))
            };
            !skipped.iter().any(within)
        })
    }

    /// The same job for another CPU or other features of the same triple.
    pub(crate) fn on(&self, subtarget: Subtarget) -> Job {
        let legality = self.set.platform.legality.resolve(&subtarget).into();
        Job { subtarget: subtarget.into(), legality, notes: Vec::new(), ..self.clone() }
    }

    /// The same job on an edited text.
    pub(crate) fn with_text(&self, text: &str) -> Job {
        let mut document = self.document.edited(text);
        document.prepare_for(self.triple(), &self.options);
        Job { document, ..self.clone() }
    }

    /// Another CPU with those of the job's features that it can have.
    pub(crate) fn subtarget_for(&self, cpu: &str) -> Result<Subtarget, String> {
        let resolve =
            |features: &[&String]| Subtarget::new(&self.set.platform, self.triple(), cpu, features);
        let kept: Vec<_> =
            self.features().iter().filter(|&feature| resolve(&[feature]).is_ok()).collect();
        resolve(&kept)
    }

    pub(crate) fn functions(&self) -> impl Iterator<Item = &ir::Function> {
        let is_wanted =
            |function: &&ir::Function| self.only.as_ref().is_none_or(|only| *only == function.name);
        self.document.module().definitions().filter(is_wanted)
    }

    pub(crate) fn environment<'a>(&'a self, cancel: &'a Cancel) -> Environment<'a> {
        Environment {
            target: targets::for_family(self.family()),
            set: &self.set,
            subtarget: &self.subtarget,
            legality: &self.legality,
            module: self.document.module(),
            survey: &self.survey,
            disabled: &self.disabled,
            cancel,
        }
    }

    pub(crate) fn compiler<'a>(&'a self, cancel: &'a Cancel) -> Compiler<'a> {
        Compiler::new(self.environment(cancel)).expect("making the job has checked its set")
    }
}
