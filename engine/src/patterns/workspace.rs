//! Keeps what one load has worked out, so that the next can redo only what an edit reaches.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashSet;

use super::compile::Compiled;
use crate::dag::InstructionId;
use crate::source::{SourceProvider, Splice, normalize};
use crate::tablegen::{self, Outline, RecordId, Records};

/// Give the same one to each load of a set that is being edited. It holds the last set that loaded.
#[derive(Default)]
pub struct Workspace(Mutex<Option<Loaded>>);

pub(super) struct Loaded {
    /// The manifest or the root.
    pub path: String,
    /// A set shares them for as long as it may need them for its ledger.
    pub records: Arc<Records>,
    pub outline: Outline,
    /// Its `sources` are the files that the records come from.
    pub compiled: Compiled,
    /// The records that have changed since the set last agreed with them.
    pub stale: FxHashSet<RecordId>,
}

impl Workspace {
    pub(super) fn lock(&self) -> MutexGuard<'_, Option<Loaded>> {
        self.0.lock().unwrap_or_else(|poisoned: PoisonError<_>| {
            // A panic may have left it half revised.
            self.0.clear_poison();
            let mut loaded: MutexGuard<_> = poisoned.into_inner();
            *loaded = None;
            loaded
        })
    }
}

/// Follows an edit of one TableGen file of the set at `path`, and gives the instructions that were
/// read again. With `None` the set has to be loaded afresh.
pub(super) fn revise(
    kept: &mut Option<Loaded>,
    path: &str,
    provider: &dyn SourceProvider,
    options: &tablegen::Options<'_>,
) -> Option<Vec<InstructionId>> {
    let loaded = kept.as_mut().filter(|loaded| loaded.path == path)?;
    let mut sources = loaded.compiled.set.source_map().clone();
    let mut edits = Vec::new();
    for (id, file) in sources.files() {
        let text = provider.read(file.path()).ok()?;
        if *text != **file.text() {
            let text: Arc<str> = normalize(&text).into();
            edits.extend(
                (text != *file.text()).then(|| (Splice::between(id, file.text(), &text), text)),
            );
        }
    }
    if edits.len() > 1 {
        return None;
    }
    if let Some((splice, text)) = edits.pop() {
        sources.replace(splice.file, text);
        let (changes, reached) = tablegen::revise(
            Arc::make_mut(&mut loaded.records),
            &mut loaded.outline,
            splice,
            options,
            &mut sources,
        )?;
        if !loaded.compiled.can_follow(&loaded.records, &changes, &reached) {
            *kept = None;
            return None;
        }
        loaded.compiled.set.sources = sources.into();
        loaded.compiled.move_spans(splice);
        loaded.stale.extend(reached);
    }
    loaded.compiled.revise(&loaded.records, &loaded.stale)
}
