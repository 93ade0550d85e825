//! What the user has typed and chosen, and its file format.

use std::collections::BTreeMap;

use isel_engine::patterns::Family;
use isel_engine::report::{TargetFlags, UserNote};
use isel_engine::source::normalize;
use ron::ser::PrettyConfig;
use serde::{Deserialize, Serialize};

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
    pub notes: Vec<UserNote>,
    /// The changed text of the set's files, by path.
    pub edits: BTreeMap<String, String>,
    pub ir: String,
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
            notes: Vec::new(),
            edits: BTreeMap::new(),
            ir: normalize(ir),
        }
    }

    pub fn of_sample(sample: isel_samples::Sample) -> Self {
        Self::new(&format!("{}.ll", sample.name), sample.text)
    }

    /// Tells an exploration from IR, and from a pattern set's manifest, which is RON too.
    pub fn is_in(text: &str) -> bool {
        let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']);
        let mut named = lines.filter_map(|line| line.trim().strip_prefix("Exploration"));
        named.any(|rest| rest.is_empty() || rest.trim_start().starts_with('('))
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        #[serde(rename = "Exploration")]
        struct Header {
            version: u32,
        }
        let text = normalize(text);
        let Header { version } = ron::from_str(&text).map_err(|error| error.to_string())?;
        let Some(release) = Release::of_version(version) else {
            let newest = Release::CURRENT.version();
            return Err(format!(
                "it is an exploration of version {version}; this program reads 1 to {newest}"
            ));
        };
        let mut exploration: Self = ron::from_str(&text).map_err(|error| error.to_string())?;
        exploration.pin_edits_to(release);
        exploration.version = Release::CURRENT.version();
        Ok(exploration)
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

    pub fn to_ron(&self) -> String {
        let style = PrettyConfig::new().new_line("\n").escape_strings(false);
        let body = ron::ser::to_string_pretty(self, style).expect("plain data can be written");
        format!("// A saved exploration for Isel Explorer.\nExploration{body}\n")
    }

    /// Whether the two hold the same work. The choice of target is not work.
    pub fn has_same_work(&self, other: &Self) -> bool {
        self.ir == other.ir && self.notes == other.notes && self.edits == other.edits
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_exploration_reads_back_however_it_was_mailed() {
        let mut saved = Exploration::new("é.ll", "; \"quoted\"# \\ text\nret void\n");
        saved.target = TargetFlags::for_cpu("sm_80");
        saved.edits.insert("nvptx/a.td".into(), "def A;\n".into());
        saved.set_note(2, "a note");
        let mailed = format!("\u{feff}{}", saved.to_ron().replace('\n', "\r\n"));
        assert!(Exploration::is_in(&mailed));
        assert_eq!(Exploration::parse(&mailed), Ok(saved));
    }

    #[test]
    fn a_later_version_is_refused_by_name() {
        let error = Exploration::parse("Exploration(version: 9, novelty: 1)").unwrap_err();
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
