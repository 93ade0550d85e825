//! One tab's state: the exploration, its latest result, and the selection.

mod compile;
mod focus;
pub mod line_ends;
mod note_history;
mod place;
mod source;
mod target;
mod watch;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use egui::{Context, Id};
use isel_engine::patterns::LoadError;
use isel_engine::report::view::{FunctionView, Milestone, Summary};
use isel_engine::report::{Compilation, Document, Job};
use isel_engine::source::{Cancel, Diagnostic, normalize};

pub use crate::exploration::Exploration;
pub use crate::files::is_ron;
pub use focus::{Emphasis, Focus};
pub use place::{Follower, Moment, Move};
pub use source::NamedSource;

use super::command::Command;
use super::task::Task;
use crate::clang::Translation;
use crate::files;
use crate::lesson::Lesson;
use crate::sets::SetName;
use compile::{Compiled, Request, SetCache};
use note_history::NoteHistory;
use watch::Watch;

/// Another tab, which this one can be compared with.
pub struct Neighbour {
    pub id: Id,
    pub title: String,
    pub exploration: Exploration,
    pub folder: Option<PathBuf>,
}

pub struct Session {
    /// Unlike that of any other session, for widgets to keep their state under.
    pub id: Id,
    /// Change it, and the results follow.
    pub exploration: Exploration,
    /// Where it was read from or saved to: IR, or an exploration.
    pub path: Option<PathBuf>,
    /// As last read or saved.
    pub saved: Exploration,
    /// The file's text as last read or saved, with its own line ends.
    pub file_text: String,
    /// What the latest edits are compared with: the work as it was opened, or as it was pinned.
    pub before: Exploration,
    /// A lesson to play once the session has a tab.
    pub lesson: Option<Lesson>,
    /// Where a source's includes, or the source that IR names, are looked for.
    pub folder: Option<PathBuf>,
    /// What clang last said, with the last IR that it gave.
    pub translation: Option<Translation>,
    pub named_source: Option<NamedSource>,
    /// False for someone's exploration, until the user allows it.
    pub may_read_named_source: bool,
    /// The IR before the last edit, if that was not typed and so is in no editor's history.
    pub replaced_ir: Option<String>,
    /// Filled while the Diff view is in front.
    pub neighbours: Vec<Neighbour>,
    /// Of the chosen function. It arrives after `module`, as callees count.
    pub summary: Option<Arc<Summary>>,
    /// The latest text, parsed.
    pub document: Option<Document>,
    /// For all functions; the last that could be made.
    pub job: Option<Job>,
    /// Why there is no job for the latest choices: a broken set, or an unknown target.
    pub load_error: Option<LoadError>,
    /// A panic in the engine.
    pub crash: Option<String>,
    /// The chosen function, as last compiled from sound IR. Its own job is narrowed to it.
    pub view: Option<Arc<FunctionView>>,
    /// Whether `view` is left from before the text or the set broke.
    pub is_stale: bool,
    /// Changes whenever `job` or `view` does. Use it among the inputs of a [`Task`].
    pub generation: u64,
    /// The output and errors of all functions, which arrive after `view`.
    pub module: Option<Arc<Compilation>>,
    pub focus: Focus,
    pub moment: Moment,
    block_index: usize,
    function_index: usize,
    commands: Vec<Command>,
    compiling: Task<Compiled>,
    compiling_module: Task<Compilation>,
    translating: Task<Translation>,
    summarizing: Task<Option<Summary>>,
    set_cache: SetCache,
    preparing: Task<()>,
    /// The last `module`, of which the next keeps the functions that have not changed.
    earlier_module: Option<Arc<Compilation>>,
    /// How often the set's files have changed on the disk.
    pub reloads: u64,
    set_watch: Watch,
    ir_watch: Watch,
    note_history: NoteHistory,
}

impl Session {
    pub fn new(exploration: Exploration, path: Option<PathBuf>) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self {
            id: Id::unique(("session", COUNT.fetch_add(1, Ordering::Relaxed))),
            saved: exploration.clone(),
            file_text: String::new(),
            before: exploration.clone(),
            folder: path.as_deref().and_then(Path::parent).map(Path::to_owned),
            translation: None,
            named_source: None,
            may_read_named_source: !path.as_deref().is_some_and(is_ron),
            replaced_ir: None,
            neighbours: Vec::new(),
            summary: None,
            translating: Task::default(),
            summarizing: Task::default(),
            exploration,
            path,
            lesson: None,
            document: None,
            job: None,
            load_error: None,
            crash: None,
            view: None,
            is_stale: false,
            generation: 0,
            module: None,
            focus: Focus::default(),
            moment: Moment::Phase(Milestone::default()),
            block_index: 0,
            function_index: 0,
            commands: Vec::new(),
            compiling: Task::default(),
            compiling_module: Task::default(),
            set_cache: SetCache::default(),
            preparing: Task::default(),
            earlier_module: None,
            reloads: 0,
            set_watch: Watch::default(),
            ir_watch: Watch::default(),
            note_history: NoteHistory::default(),
        }
    }

    pub fn title(&self) -> String {
        let file = self.path.as_deref().and_then(Path::file_name);
        file.map_or_else(
            || self.exploration.name.clone(),
            |name| name.to_string_lossy().into_owned(),
        )
    }

    pub fn has_unsaved_work(&self) -> bool {
        !self.exploration.has_same_work(&self.saved)
    }

    /// Whether another program has written to the file since it was read or saved here.
    pub fn has_changed_on_disk(&self) -> bool {
        let Some(path) = self.path.as_deref().filter(|path| path.exists()) else { return false };
        !files::read_text(path).is_ok_and(|text| text == self.file_text)
    }

    /// For an edit that the user has asked for but not typed. It can be compared and undone.
    pub fn replace_ir(&mut self, text: &str) {
        self.before = self.exploration.clone();
        self.set_ir(text);
        self.replaced_ir = Some(self.before.ir.clone());
    }

    pub fn set_ir(&mut self, text: &str) {
        self.replaced_ir = None;
        let old = std::mem::replace(&mut self.exploration.ir, normalize(text));
        self.move_notes(&old);
    }

    /// Keeps the notes with their lines after the IR has changed from `old`.
    pub fn move_notes(&mut self, old: &str) {
        self.note_history.follow(&mut self.exploration, old);
    }

    /// Whether `view` is about to be replaced.
    pub fn is_compiling(&self) -> bool {
        self.compiling.is_busy() || self.translating.is_busy()
    }

    /// The SET in use, as the command line would name it.
    pub fn set_name(&self) -> Option<String> {
        let own = || Some(self.exploration.set_for(self.job.as_ref()?.family()));
        self.exploration.patterns.clone().or_else(own)
    }

    /// The window carries it out at the end of the frame.
    pub fn send(&mut self, command: Command) {
        self.commands.push(command);
    }

    /// What is wrong with the IR, or cannot be selected. The spans are in `document`.
    pub fn diagnostics(&self) -> Vec<&Diagnostic> {
        let mut all: Vec<_> = self.document.iter().flat_map(Document::diagnostics).collect();
        let current = self.view.as_ref().filter(|_| !self.is_stale).map(|view| &view.compilation);
        if let Some(compilation) = self.module.as_ref().or(current) {
            all.extend(
                (0..compilation.function_names().len())
                    .filter_map(|index| compilation.failure(index)),
            );
            all.extend(compilation.module_errors());
        }
        all
    }

    /// Starts the work that the last frame's changes call for, and takes in what has finished.
    pub fn begin_frame(&mut self, ctx: &Context) {
        self.reloads += u64::from(self.set_watch.has_changed());
        if self.ir_watch.has_changed() {
            self.reload_ir();
        }
        self.translate(ctx);
        if self.translating.is_busy() {
            return;
        }
        let Exploration { name, ir, target, patterns, edits, function, disabled, .. } =
            &self.exploration;
        let inputs = (name, ir, target, patterns, edits, function, disabled, self.reloads);
        let outcome = self.compiling.poll(ctx, inputs, || {
            let (exploration, cache) = (self.exploration.clone(), self.set_cache.clone());
            let request = Request {
                exploration,
                fallback: self.function_index,
                reloads: self.reloads,
                cache,
                earlier: self.document.clone(),
            };
            move |cancel: &Cancel| request.run(cancel)
        });
        match outcome {
            Some(Ok(compiled)) => self.accept(ctx, compiled),
            Some(Err(crash)) => (self.crash, self.is_stale) = (Some(crash), true),
            None => {}
        }
        if let Some(job) = self.job.as_ref().filter(|_| self.load_error.is_none()) {
            let prepare = || {
                let (job, earlier) = (job.clone(), self.earlier_module.clone());
                move |cancel: &Cancel| match earlier {
                    Some(earlier) => job.compile_output_after(&earlier, cancel),
                    None => job.compile_output(cancel),
                }
            };
            match self.compiling_module.poll(ctx, self.generation, prepare) {
                Some(Ok(module)) => {
                    self.module = Some(module.into());
                    self.earlier_module.clone_from(&self.module);
                }
                Some(Err(crash)) => self.crash = Some(crash),
                None => {}
            }
        }
        self.summarize(ctx);
    }

    /// For a view in which the set `name` can be edited.
    pub fn prepare_for_edits(&mut self, ctx: &Context, name: &str) {
        self.preparing.poll(ctx, name, || {
            let (cache, name, edits) =
                (self.set_cache.clone(), name.to_owned(), self.exploration.edits.clone());
            move |cancel: &Cancel| cache.prepare_for_edits(&name, edits, cancel)
        });
    }

    fn summarize(&mut self, ctx: &Context) {
        let (Some(view), Some(module)) = (&self.view, &self.module) else { return };
        let outcome = self.summarizing.poll(ctx, self.generation, || {
            let (view, module) = (view.clone(), module.clone());
            move |_: &Cancel| {
                let own = module.resources().find(|(name, _)| *name == view.name);
                own.map(|(_, resources)| view.summary(resources))
            }
        });
        if let Some(outcome) = outcome.filter(|_| !self.is_stale) {
            self.summary = outcome.ok().flatten().map(Arc::new);
        }
    }

    /// Returns the commands sent in this frame.
    pub fn end_frame(&mut self, ctx: &Context) -> Vec<Command> {
        if self.focus.end_frame(ctx, self.view.as_deref())
            && let Some(subject) = self.focus.subject()
        {
            self.show_block_of(subject);
        }
        std::mem::take(&mut self.commands)
    }

    fn accept(&mut self, ctx: &Context, Compiled { document, job, view }: Compiled) {
        let is_broken = job.is_err() || document.diagnostics().iter().any(Diagnostic::is_error);
        self.is_stale = view.is_none() && is_broken && self.view.is_some();
        if !self.is_stale {
            self.moment = Moment::Phase(self.milestone());
            let index = view
                .as_ref()
                .and_then(|view| document.function_names().position(|name| name == view.name));
            if index
                .is_some_and(|index| std::mem::replace(&mut self.function_index, index) != index)
            {
                self.block_index = 0;
            }
            self.view = view;
            self.summary.take_if(|old| self.view.as_ref().is_none_or(|it| it.name != old.name));
            self.find_named_source();
            self.focus.carry_over();
            if let Some(stuck) = self.view.as_ref().and_then(|view| view.stuck) {
                self.show_block_of(stuck);
            }
        }
        let set =
            job.as_ref().map_or_else(|error| &error.sources, |job| job.pattern_set().source_map());
        let name = self.exploration.patterns.as_deref().map(SetName::parse);
        let is_on_disk = matches!(name, Some(SetName::File { revision: None, .. }));
        self.set_watch
            .follow(ctx, set.files().filter(|_| is_on_disk).map(|(_, file)| file.path().into()));
        self.ir_watch.follow(ctx, self.path.clone().filter(|path| !is_ron(path)));
        (self.document, self.module, self.crash) = (Some(document), None, None);
        self.generation += 1;
        match job {
            Ok(job) => (self.job, self.load_error) = (Some(job), None),
            Err(error) => self.load_error = Some(error),
        }
    }

    /// What was typed here and not saved wins over the disk.
    fn reload_ir(&mut self) {
        let path = self
            .path
            .as_deref()
            .filter(|&path| !is_ron(path) && self.exploration.own_text() == self.saved.own_text());
        // An editor may empty the file for a moment while it saves.
        if let Some(text) =
            path.and_then(|path| files::read_text(path).ok()).filter(|text| !text.is_empty())
        {
            match &mut self.exploration.source {
                Some(source) => {
                    source.text = normalize(&text);
                    self.saved.source = Some(source.clone());
                }
                None => {
                    self.set_ir(&text);
                    self.saved.ir = self.exploration.ir.clone();
                }
            }
            self.file_text = text;
        }
    }
}
