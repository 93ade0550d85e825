//! The source level of a review: the edits to each file, and which changes each edit caused.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::Serialize;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices, group_diff_ops};

use super::findings::summarize;
use super::witness::Side;
use super::{Both, Change, Group, Impact, Place};
use crate::patterns::PatternSet;
use crate::source::Span;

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

type Edit = (usize, usize);

/// For each file of one side, where it was edited. Line n is at 2n, and the gap after it at 2n + 1.
struct EditMap<'a> {
    set: &'a PatternSet,
    by_file: Vec<Vec<(usize, Edit)>>,
}

impl<'a> EditMap<'a> {
    fn new(set: &'a PatternSet, side: Side, files: &[FileDiff]) -> Self {
        let edits_of = |path: &str| {
            let mut edits = Vec::new();
            let Some(at) = files.iter().position(|file| file.path == path) else { return edits };
            for (index, hunk) in files[at].hunks.iter().enumerate() {
                let mut last = 0;
                for row in &hunk.rows {
                    let line = side.of(Both { old: &row.old, new: &row.new }).as_ref();
                    last = line.map_or(last, |line| line.number);
                    if row.changed {
                        edits.push((2 * last + usize::from(line.is_none()), (at, index)));
                    }
                }
            }
            edits
        };
        let by_file = set.sources.files().map(|(_, file)| edits_of(set.relative_path(file.path())));
        EditMap { set, by_file: by_file.collect() }
    }

    fn within(&self, span: Span) -> Option<Edit> {
        let (file, edits) = (self.set.sources.file(span.file), &self.by_file[span.file.index()]);
        if edits.is_empty() {
            return None;
        }
        let [first, last] = [span.start, span.end].map(|offset| 2 * file.line_of(offset as usize));
        let &(position, edit) =
            edits.get(edits.partition_point(|&(position, _)| position < first))?;
        (position <= last).then_some(edit)
    }

    /// The edit nearest to the definition, with its distance.
    fn nearest(&self, place: &Place) -> Option<(usize, Edit)> {
        let spans = std::iter::once(&place.span).chain(&place.influences);
        spans.enumerate().find_map(|(distance, &span)| Some((distance, self.within(span)?)))
    }
}

pub fn group(sets: Both<&PatternSet>, files: &[FileDiff], changes: Vec<Change>) -> Vec<Group> {
    let maps = Both {
        old: EditMap::new(sets.old, Side::Old, files),
        new: EditMap::new(sets.new, Side::New, files),
    };
    let only_edit = matches!(files, [file] if file.hunks.len() == 1).then_some((0, 0));
    let mut by_edit: BTreeMap<Option<Edit>, Vec<Change>> = BTreeMap::new();
    for change in changes {
        let sides = [(&maps.new, &change.new), (&maps.old, &change.old)];
        let found = sides.into_iter().filter_map(|(map, place)| map.nearest(place.as_ref()?));
        let edit = found.min_by_key(|&(distance, _)| distance).map(|(_, edit)| edit);
        by_edit.entry(edit.or(only_edit)).or_default().push(change);
    }
    let group = |(edit, mut changes): (Option<Edit>, Vec<Change>)| {
        changes.sort_by_key(|change| (std::cmp::Reverse(change.impact), change.subject));
        let location = edit.map_or("elsewhere".to_owned(), |(file, hunk)| {
            let changed = files[file].hunks[hunk].rows.iter().find(|row| row.changed);
            let line = changed.and_then(|row| row.new.as_ref().or(row.old.as_ref()));
            format!("{}:{}", files[file].path, line.map_or(1, |line| line.number))
        });
        let impact = changes.first().map_or(Impact::Harmless, |change| change.impact);
        let summary = summarize(changes.iter());
        Group { edit, location, summary, impact, changes, witness: None, searched: false }
    };
    let mut groups: Vec<Group> = by_edit.into_iter().map(group).collect();
    groups.sort_by_key(|group| (std::cmp::Reverse(group.impact), group.edit.is_none()));
    groups
}
