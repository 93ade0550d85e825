//! The work that turns an exploration into something to show. It runs off the UI thread.

use std::sync::{Arc, Mutex, PoisonError};

use isel_engine::patterns::{LoadError, LoadOptions, PatternSet};
use isel_engine::report::view::FunctionView;
use isel_engine::report::{Document, Job};
use isel_engine::source::Cancel;

use super::Exploration;
use crate::gui::task::key_of;
use crate::sets;

/// The last set loaded, so that typing IR does not load an edited set again.
#[derive(Clone, Default)]
pub struct SetCache(Arc<Mutex<Option<KeyedSet>>>);

type KeyedSet = (u64, Arc<PatternSet>);

pub struct Request {
    pub exploration: Exploration,
    /// The function to show if none has the chosen name, as while that name is being edited.
    pub fallback: usize,
    /// How often the set's files have changed on the disk.
    pub reloads: u64,
    pub cache: SetCache,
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
        let Exploration { target, patterns, function, .. } = &self.exploration;
        let document = self.exploration.document();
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
        let cached = || self.cache.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, set)) = cached().as_ref().filter(|(known, _)| *known == key) {
            return Ok(set.clone());
        }
        let mut options = LoadOptions::default();
        (options.edits, options.cancel) = (self.exploration.edits.clone(), cancel.clone());
        let set = sets::load_with(name, &options)?;
        *cached() = Some((key, set.clone()));
        Ok(set)
    }
}
