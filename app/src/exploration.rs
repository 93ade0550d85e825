//! What the user has typed and chosen, and its file format.

mod portable;
mod viewpoint;

use std::collections::BTreeMap;
use std::path::Path;

use isel_engine::patterns::{Family, LoadError, LoadOptions};
use isel_engine::report::{Document, Job, TargetFlags, UserNote, rules};
use isel_engine::source::{Cancel, normalize};
use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use portable::{Enclosed, Portable, is_file, rename_set};
pub use viewpoint::{Level, Pane, ViewKind, Viewpoint};

use crate::clang::{Dialect, Source};
use crate::lesson::Lesson;
use crate::sets::{self, Release, SetName};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Exploration {
    version: u32,
    /// The name of the IR's file, for the tab and for messages.
    pub name: String,
    /// What is left open is taken from the IR.
    pub target: TargetFlags,
    /// A SET as on the command line; without one, the family's bundled set.
    pub patterns: Option<String>,
    /// A target of LLVM's own, whose patterns the Why pane tries as well.
    pub upstream: Option<String>,
    /// The old and the new SET of the Compare view; without them, it reviews `edits`.
    pub compare: Option<[String; 2]>,
    pub function: Option<String>,
    /// The optional rules and passes that are switched off.
    #[serde(skip_serializing_if = "is_default")]
    pub disabled: Vec<String>,
    pub notes: Vec<UserNote>,
    /// The changed text of the set's files, by path.
    pub edits: BTreeMap<String, String>,
    /// What `ir` was made from. `name` is then this file's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    pub ir: String,
    /// The view to open on. The window takes it out once it is there.
    #[serde(skip_serializing_if = "is_default")]
    pub view: Option<Viewpoint>,
    /// A lesson in the making.
    #[serde(skip_serializing_if = "is_default")]
    pub recording: Option<Box<Lesson>>,
    /// Only in a file.
    #[serde(skip_serializing_if = "is_default")]
    enclosed: Enclosed,
}

impl Default for Exploration {
    fn default() -> Self {
        Self::new("untitled.ll", "")
    }
}

impl Exploration {
    pub fn new(name: &str, ir: &str) -> Self {
        Self {
            version: Release::CURRENT.version(),
            name: name.to_owned(),
            target: TargetFlags::default(),
            patterns: None,
            upstream: None,
            compare: None,
            function: None,
            disabled: Vec::new(),
            notes: Vec::new(),
            edits: BTreeMap::new(),
            source: None,
            ir: normalize(ir),
            view: None,
            recording: None,
            enclosed: Enclosed::new(),
        }
    }

    /// Of source or of IR, as the name says. Source has no IR until clang has run.
    pub fn of_file(name: &str, text: &str) -> Self {
        match Dialect::of(name) {
            Some(_) => Self { source: Some(Source::new(text)), ..Self::new(name, "") },
            None => Self::new(name, text),
        }
    }

    /// What its file holds: the source, or else the IR.
    pub fn own_text(&self) -> &str {
        self.source.as_ref().map_or(&self.ir, |source| &source.text)
    }

    /// The IR, parsed. That of a source has a name of its own, as its lines are not the source's.
    pub fn document(&self) -> Document {
        self.document_after(None)
    }

    /// The same, in less time if `earlier` differs only within one function.
    pub fn document_after(&self, earlier: Option<&Document>) -> Document {
        let path = match self.source {
            Some(_) => format!("{}.ll", self.name),
            None => self.name.clone(),
        };
        let document = match earlier.filter(|earlier| earlier.path() == path) {
            Some(earlier) => earlier.edited(&self.ir),
            None => Document::parse(&path, &self.ir),
        };
        document.with_source(self.source.as_ref().map_or("", |source| &source.text))
    }

    pub fn of_sample(sample: isel_samples::Sample) -> Self {
        Self::new(&format!("{}.ll", sample.name), sample.text)
    }

    /// Tells an exploration from IR, and from a pattern set's manifest, which is RON too.
    pub fn is_in(text: &str) -> bool {
        ron_name(text) == "Exploration"
    }

    /// `text` is that of `file`.
    pub fn read(text: &str, file: &Path) -> Result<Self, String> {
        #[derive(Deserialize)]
        #[serde(rename = "Exploration")]
        struct Header {
            version: u32,
        }
        let text = normalize(text);
        let Header { version } = from_ron(&text)?;
        release_of(version)?;
        let mut exploration: Self = from_ron(&text)?;
        // The paths of version 1 start from the working directory.
        if version > 1 {
            exploration.unpack(file);
        }
        exploration.upgrade()?;
        Ok(exploration)
    }

    /// Makes one that was read from a file mean the same in this release.
    pub fn upgrade(&mut self) -> Result<(), String> {
        self.pin_edits_to(release_of(self.version)?);
        self.version = Release::CURRENT.version();
        Ok(())
    }

    /// Keeps edits of bundled files on the text that they were made on.
    fn pin_edits_to(&mut self, release: Release) {
        let is_bundled = |path: &str| sets::is_bundled_file(&release.qualify(path));
        if !self.edits.keys().any(|path| is_bundled(path)) {
            return;
        }
        let pin = |path: String| if is_bundled(&path) { release.qualify(&path) } else { path };
        let edits = std::mem::take(&mut self.edits).into_iter();
        self.edits = edits.map(|(path, text)| (pin(path), text)).collect();
        if let Some(SetName::Bundled(name)) = self.patterns.as_deref().map(SetName::parse) {
            self.patterns = Some(release.qualify(name));
        }
    }

    /// The SET to compile with. A family's own set is that of the release whose files are edited.
    pub fn set_for(&self, family: Family) -> String {
        let mut releases = self.edits.keys().map(|path| Release::split(path).0);
        let release = releases.find(|&release| release != Release::CURRENT);
        let own = || release.unwrap_or(Release::CURRENT).qualify(family.name());
        self.patterns.clone().unwrap_or_else(own)
    }

    /// For all functions.
    pub fn job(&self, cancel: &Cancel) -> Result<Job, LoadError> {
        let mut options = LoadOptions::default();
        (options.edits, options.cancel) = (self.edits.clone(), cancel.clone());
        let document = self.document();
        let job = match &self.patterns {
            Some(name) => Job::with_set(document, &self.target, sets::load_with(name, &options)?),
            None => Job::new(document, &self.target, &|family| {
                sets::load_with(&self.set_for(family), &options)
            }),
        }?;
        job.without(&self.disabled_in(job.family()))
    }

    /// A rule of another family waits until that is the target again.
    pub fn disabled_in(&self, family: Family) -> Vec<String> {
        let is_known =
            |name: &&String| rules(family).iter().any(|it| it.is_optional && it.name == *name);
        self.disabled.iter().filter(is_known).cloned().collect()
    }

    /// The text to write to `file`.
    pub fn to_file(&self, file: &Path, view: Option<Viewpoint>) -> String {
        let mut saved = Self { view, ..self.clone() };
        saved.forget_folder();
        saved.pack(file);
        format!("// A saved exploration for Isel Explorer.\nExploration{}\n", to_ron(&saved))
    }

    /// Those on the disk, also of a lesson in the making.
    pub fn named_sets(&self) -> Vec<String> {
        let sets = self.patterns.iter().chain(&self.upstream).chain(self.compare.iter().flatten());
        let own = sets.filter(|set| is_file(set)).cloned();
        own.chain(self.recording.iter().flat_map(|lesson| lesson.named_sets())).collect()
    }

    /// Leaves out the [`Exploration::named_sets`] and the source. The IR that was made of it stays.
    pub fn withdraw_requests(&mut self) {
        self.source = None;
        self.patterns.take_if(|set| is_file(set));
        self.upstream.take_if(|set| is_file(set));
        self.compare.take_if(|sets| sets.iter().any(|set| is_file(set)));
        self.recording.iter_mut().for_each(|lesson| lesson.withdraw_requests());
    }

    /// Where its author keeps the code is nothing to those who are handed it.
    pub fn forget_folder(&mut self) {
        let path = Path::new(&self.name);
        if let Some(name) = path.file_name().filter(|_| path.has_root()) {
            self.name = name.display().to_string();
        }
    }

    /// Whether the two hold the same work. The choice of target is not work.
    pub fn has_same_work(&self, other: &Self) -> bool {
        self.own_text() == other.own_text()
            && (&self.ir, &self.notes, &self.edits, &self.recording)
                == (&other.ir, &other.notes, &other.edits, &other.recording)
    }

    pub fn note(&self, line: usize) -> Option<&str> {
        self.notes.iter().find(|note| note.line == line).map(|note| note.text.as_str())
    }

    /// An empty text removes the note.
    pub fn set_note(&mut self, line: usize, text: &str) {
        self.notes.retain(|note| note.line != line);
        if !text.is_empty() {
            self.notes.insert(
                self.notes.partition_point(|note| note.line < line),
                UserNote::new(line, text),
            );
        }
    }

    /// Keeps each note with its line after the IR has changed from `old`. The notes of deleted
    /// lines join that of the nearest line left.
    pub fn move_notes(&mut self, old: &str) {
        let (old, new): (Vec<_>, Vec<_>) =
            (old.split('\n').collect(), self.ir.split('\n').collect());
        let before = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
        let after = old[before..]
            .iter()
            .rev()
            .zip(new[before..].iter().rev())
            .take_while(|(old, new)| old == new)
            .count();
        for note in &mut self.notes {
            note.line = match note.line {
                line if line <= before => line,
                line if line > old.len() - after => line + new.len() - old.len(),
                line => line.min(new.len() - after).max(1),
            };
        }
        self.notes.dedup_by(|later, earlier| {
            if later.line == earlier.line {
                earlier.text = format!("{}; {}", earlier.text, later.text);
            }
            later.line == earlier.line
        });
    }
}

/// The name in front of the outermost parentheses, which tells what a RON file holds.
pub fn ron_name(text: &str) -> &str {
    let mut rest = text.trim_start_matches('\u{feff}');
    loop {
        rest = rest.trim_start();
        let skipped = match rest.get(..2) {
            Some("//" | "#!") => rest.split_once(['\n', '\r']),
            Some("/*") => rest.split_once("*/"),
            _ => return rest.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default(),
        };
        rest = skipped.map_or("", |(_, rest)| rest);
    }
}

/// `Some(…)` may be left out.
pub fn from_ron<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
    options.from_str(text).map_err(|error| error.to_string())
}

pub fn to_ron(value: &impl Serialize) -> String {
    let style = PrettyConfig::new().new_line("\n").escape_strings(false);
    ron::ser::to_string_pretty(value, style).expect("plain data can be written")
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn release_of(version: u32) -> Result<Release, String> {
    let newest = Release::CURRENT.version();
    Release::of_version(version).ok_or_else(|| {
        format!("it is an exploration of version {version}; this program reads 1 to {newest}")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_exploration_reads_back_however_it_was_mailed() {
        let mut saved = Exploration::new("é.ll", "; \"quoted\"# \\ text\nret void\n");
        saved.target = TargetFlags::for_cpu("sm_80");
        saved.edits.insert("nvptx/a.td".into(), "def A;\n".into());
        saved.set_note(2, "a note");
        let text = saved.to_file(Path::new("saved.ron"), None);
        let mailed = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert!(Exploration::is_in(&mailed));
        assert_eq!(Exploration::read(&mailed, Path::new("saved.ron")), Ok(saved));
    }

    #[test]
    fn a_later_version_is_refused_by_name() {
        let error =
            Exploration::read("Exploration(version: 9, novelty: 1)", Path::new("")).unwrap_err();
        assert!(error.contains("version 9"), "{error}");
    }

    #[test]
    fn notes_stay_with_their_lines() {
        let mut exploration = Exploration::new("a.ll", "a\nnew\nb\nc");
        exploration.notes = vec![UserNote::new(1, "on a"), UserNote::new(3, "on c")];
        exploration.move_notes("a\nb\nc");
        assert_eq!(exploration.notes, [UserNote::new(1, "on a"), UserNote::new(4, "on c")]);
        exploration.ir = "a".into();
        exploration.move_notes("a\nnew\nb\nc");
        assert_eq!(exploration.notes, [UserNote::new(1, "on a; on c")]);
    }
}
