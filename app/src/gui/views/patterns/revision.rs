//! Saves the edits as a manifest that names its base and the passages that differ.

use std::path::Path;

use isel_engine::patterns::PatternSet;
use isel_engine::source::SourceFile;
use serde::Serialize;

use super::file_at;
use crate::files;
use crate::gui::session::{Session, is_ron};
use crate::sets::{self, Release, SetName};

#[derive(Serialize)]
struct Revision<'a> {
    version: u32,
    base: String,
    edits: Vec<Edit<'a>>,
}

#[derive(Debug, PartialEq, Serialize)]
struct Edit<'a> {
    file: &'a str,
    old: String,
    new: String,
}

/// A revision can change a set's files, but not the manifests that list them.
pub fn is_manifest(file: &SourceFile) -> bool {
    is_ron(Path::new(file.path()))
        && file.text().lines().any(|line| {
            ["base:", "roots:"].iter().any(|field| line.trim_start().starts_with(field))
        })
}

/// The changed lines, with as many around them as it takes for `old` to occur only once.
fn edit<'a>(file: &'a str, old_text: &str, new_text: &str) -> Edit<'a> {
    let [old, new] =
        [old_text, new_text].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut before = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let mut after = old[before..]
        .iter()
        .rev()
        .zip(new[before..].iter().rev())
        .take_while(|(old, new)| old == new)
        .count();
    loop {
        let [old, new] = [&old, &new].map(|lines| lines[before..lines.len() - after].concat());
        if (!old.is_empty() && old_text.find(&old) == old_text.rfind(&old)) || before + after == 0 {
            return Edit { file, old, new };
        }
        (before, after) = (before.saturating_sub(1), after.saturating_sub(1));
    }
}

/// The session then uses the revision in place of its edits.
pub fn save(session: &mut Session, original: &PatternSet, path: &Path) -> Result<(), String> {
    let name = files::display_path(&std::path::absolute(path).map_err(|error| error.to_string())?);
    if !is_ron(path) || file_at(original, &name).is_some() {
        return Err(
            "Choose a name that ends in .ron, and that none of the set's own files has.".into()
        );
    }
    let base = match SetName::parse(&session.set_name().unwrap_or_default()) {
        SetName::Bundled(name) => sets::bundled_base(name)?,
        SetName::File { path, revision: None } => path.to_owned(),
        SetName::File { .. } => {
            return Err("A set read from git cannot be the base of a revision.".into());
        }
    };
    let own = session
        .exploration
        .edits
        .iter()
        .filter_map(|(path, text)| Some((file_at(original, path)?.1, text)));
    let (paths, edits): (Vec<_>, Vec<_>) = own
        .map(|(file, text)| {
            (file.path(), edit(original.relative_path(file.path()), file.text(), text))
        })
        .unzip();
    let style = ron::ser::PrettyConfig::new().new_line("\n").escape_strings(false);
    let text = ron::ser::to_string_pretty(
        &Revision { version: Release::CURRENT.version(), base, edits },
        style,
    )
    .expect("plain data can be written");
    files::write_atomically(path, (text + "\n").as_bytes())
        .map_err(|error| format!("Cannot write {name}: {error}"))?;
    session.exploration.edits.retain(|path, _| !paths.contains(&path.as_str()));
    session.exploration.patterns = Some(name);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_replaces_only_the_passage_that_changed() {
        let old = "a\nsame\nb\nsame\nc\n";
        for new in ["a\nsame\nb\nother\nc\n", "a\nsame\nb\nsame\nc\nadded\n", "same\nc\n", ""] {
            let edit = edit("f.td", old, new);
            assert_eq!(old.replace(&edit.old, &edit.new), new);
        }
    }
}
