//! The source level of a review: the edits to each file.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::Serialize;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices, group_diff_ops};

use super::Both;
use crate::patterns::PatternSet;

const CONTEXT_LINES: usize = 3;

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FileDiff {
    /// Within the set's folder.
    pub path: String,
    pub hunks: Vec<Hunk>,
}

/// Changed lines with a few unchanged ones around them.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Hunk {
    pub rows: Vec<DiffRow>,
}

/// One row of a side-by-side view.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DiffRow {
    pub old: Option<DiffLine>,
    pub new: Option<DiffLine>,
    pub changed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DiffLine {
    /// From 1.
    pub number: usize,
    pub text: String,
    /// The bytes of `text` that differ from the line beside it.
    pub marks: Vec<Range<usize>>,
}

/// Aligns two texts by `keys`, which have one entry for each line.
pub fn hunks(lines: Both<&[&str]>, keys: Both<&[impl AsRef<str>]>) -> Vec<Hunk> {
    let keys = keys.map(|keys| keys.iter().map(AsRef::as_ref).collect::<Vec<&str>>());
    let operations = capture_diff_slices(Algorithm::Patience, &keys.old, &keys.new);
    let rows = |operation: &DiffOp| {
        let (tag, old, new) = operation.as_tag_tuple();
        let ranges = Both { old, new };
        (0..ranges.old.len().max(ranges.new.len())).map(move |offset| {
            let sides = lines.zip(ranges.clone()).map(|(lines, mut range)| {
                let at = range.nth(offset)?;
                Some(DiffLine { number: at + 1, text: lines[at].to_owned(), marks: Vec::new() })
            });
            let mut row =
                DiffRow { old: sides.old, new: sides.new, changed: tag != DiffTag::Equal };
            if let (Some(old), Some(new), true) = (&mut row.old, &mut row.new, row.changed) {
                mark_words(old, new);
            }
            row
        })
    };
    let groups = group_diff_ops(operations, CONTEXT_LINES);
    groups.iter().map(|group| Hunk { rows: group.iter().flat_map(rows).collect() }).collect()
}

fn mark_words(old: &mut DiffLine, new: &mut DiffLine) {
    fn words(text: &str) -> Vec<&[u8]> {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
        text.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b)).collect()
    }
    let words = Both { old: words(&old.text), new: words(&new.text) };
    let bytes = |words: &[&[u8]], range: Range<usize>| {
        let offset = |at: usize| words[..at].iter().map(|word| word.len()).sum::<usize>();
        (!range.is_empty()).then(|| offset(range.start)..offset(range.end))
    };
    for operation in capture_diff_slices(Algorithm::Myers, &words.old, &words.new) {
        if operation.tag() != DiffTag::Equal {
            old.marks.extend(bytes(&words.old, operation.old_range()));
            new.marks.extend(bytes(&words.new, operation.new_range()));
        }
    }
}

/// Manifests are left out: what they do shows in the files that they name.
pub fn diff_files(sets: Both<&PatternSet>) -> Vec<FileDiff> {
    let texts = sets.map(|set| {
        let files =
            set.sources.files().map(|(_, file)| (set.relative_path(file.path()), &**file.text()));
        let is_manifest = |path: &str, text: &str| {
            path.ends_with(".ron") && (text.contains("roots:") || text.contains("base:"))
        };
        files.filter(|(path, text)| !is_manifest(path, text)).collect::<BTreeMap<&str, &str>>()
    });
    let paths: BTreeSet<&str> = texts.old.keys().chain(texts.new.keys()).copied().collect();
    let diff = |path: &str| {
        let texts = texts.as_ref().map(|texts| texts.get(path).copied().unwrap_or_default());
        let lines = texts.differ().then(|| texts.map(|text| text.lines().collect::<Vec<_>>()))?;
        let lines = lines.as_ref().map(Vec::as_slice);
        Some(FileDiff { path: path.to_owned(), hunks: hunks(lines, lines) })
    };
    paths.into_iter().filter_map(diff).filter(|file| !file.hunks.is_empty()).collect()
}
