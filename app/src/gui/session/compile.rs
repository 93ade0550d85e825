//! The work that turns an exploration into something to show. It runs off the UI thread.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use isel_engine::patterns::{LoadError, LoadOptions, PatternSet, Workspace};
use isel_engine::report::view::FunctionView;
use isel_engine::report::{Document, Job};
use isel_engine::source::Cancel;

use super::Exploration;
use crate::clang::{self, Dialect};
use crate::gui::task::key_of;
use crate::sets;

/// What the last request has loaded, so that the next redoes only what has changed.
#[derive(Clone, Default)]
pub struct SetCache {
    last: Arc<Mutex<Option<KeyedSet>>>,
    workspace: Arc<Workspace>,
}

type KeyedSet = (u64, Arc<PatternSet>);

impl SetCache {
    /// Reads the set from its source, which the first edit would otherwise have to wait for.
    pub fn prepare_for_edits(&self, name: &str, edits: BTreeMap<String, String>, cancel: &Cancel) {
        let mut options = LoadOptions::default();
        (options.edits, options.cancel) = (edits, cancel.clone());
        options.workspace = Some(&self.workspace);
        // An error shows when the set is loaded for use.
        _ = sets::load_with(name, &options);
    }
}

pub struct Request {
    pub exploration: Exploration,
    /// The function to show if none has the chosen name, as while that name is being edited.
    pub fallback: usize,
    /// How often the set's files have changed on the disk.
    pub reloads: u64,
    pub cache: SetCache,
    /// Of an earlier text.
    pub earlier: Option<Document>,
}

pub struct Compiled {
    pub document: Document,
    /// For all functions.
    pub job: Result<Job, LoadError>,
    /// Of the chosen function, which alone is compiled. `None` if its IR is broken.
    pub view: Option<Arc<FunctionView>>,
}

impl Request {
    pub fn run(self, cancel: &Cancel) -> Compiled {
        let Exploration { name, ir, target, patterns, function, .. } = &self.exploration;
        // Until a source has compiled, there is no IR to name its target.
        let target = &match Dialect::of(name).filter(|_| ir.is_empty()) {
            Some(dialect) => clang::with_default_cpu(dialect, target),
            None => target.clone(),
        };
        let document = self.exploration.document_after(self.earlier.as_ref());
        let job = match patterns {
            Some(set) => {
                self.load(set, cancel).and_then(|set| Job::with_set(document.clone(), target, set))
            }
            None => Job::new(document.clone(), target, &|family| {
                self.load(&self.exploration.set_for(family), cancel)
            }),
        };
        let job = job.and_then(|job| job.without(&self.exploration.disabled_in(job.family())));
        let named = document.function_names().find(|&name| Some(name) == function.as_deref());
        let chosen = named.or(document.function_names().take(self.fallback + 1).last());
        let narrowed = job.as_ref().ok().zip(chosen).and_then(|(job, name)| job.only(name).ok());
        let view = narrowed.and_then(|job| FunctionView::new(job.compile(cancel).into(), 0));
        let view =
            view.filter(|view| !view.blocks.is_empty() || view.compilation.failure(0).is_some());
        Compiled { job, view: view.map(Arc::new), document }
    }

    fn load(&self, name: &str, cancel: &Cancel) -> Result<Arc<PatternSet>, LoadError> {
        let key = key_of((name, &self.exploration.edits, self.reloads));
        let cached = || self.cache.last.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, set)) = cached().as_ref().filter(|(known, _)| *known == key) {
            return Ok(set.clone());
        }
        let mut options = LoadOptions::default();
        (options.edits, options.cancel) = (self.exploration.edits.clone(), cancel.clone());
        let is_being_edited = !options.edits.is_empty() || self.reloads > 0;
        options.workspace = is_being_edited.then_some(&*self.cache.workspace);
        let set = sets::load_with(name, &options)?;
        *cached() = Some((key, set.clone()));
        Ok(set)
    }
}
