//! The source level of a review: the edits to each file, and which changes each edit caused.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::Serialize;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices, group_diff_ops};

use super::findings::summarize;
use super::witness::Side;
use super::{Both, Change, Group, Impact, Place, count};
use crate::patterns::{Name, PatternSet};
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

    fn within(&self, span: Span) -> impl Iterator<Item = Edit> {
        let (file, edits) = (self.set.sources.file(span.file), &self.by_file[span.file.index()]);
        let position =
            |offset: u32| if edits.is_empty() { 0 } else { 2 * file.line_of(offset as usize) };
        let (first, last) = (position(span.start), position(span.end));
        let from_first = &edits[edits.partition_point(|&(position, _)| position < first)..];
        from_first.iter().take_while(move |&&(position, _)| position <= last).map(|&(_, edit)| edit)
    }

    /// The edits that may bear on a definition, each with its distance from it, the nearest first.
    fn near(&self, place: &Place) -> impl Iterator<Item = (usize, Edit)> {
        let spans = std::iter::once(&place.span).chain(&place.influences).enumerate();
        spans.flat_map(|(distance, &span)| self.within(span).map(move |edit| (distance, edit)))
    }

    /// For each edit, how many instructions and patterns come from text that it touches.
    fn reach(&self) -> BTreeMap<Edit, usize> {
        let instructions = self.set.instructions.iter().map(|it| &it.origin);
        let written = self.set.patterns.iter().filter(|it| it.variant_of.is_none());
        let own = |name: &Name| self.set.instruction(name).is_some();
        let pats = written.filter(|it| !it.name.as_ref().is_some_and(own)).map(|it| &it.origin);
        let mut reach = BTreeMap::new();
        for origin in instructions.chain(pats) {
            let steps = origin.instantiations.iter().map(|step| step.span);
            let spans = origin.influences.iter().copied().chain(steps).chain([origin.span]);
            for edit in spans.flat_map(|span| self.within(span)).collect::<BTreeSet<_>>() {
                *reach.entry(edit).or_default() += 1;
            }
        }
        reach
    }
}

pub fn group(sets: Both<&PatternSet>, files: &[FileDiff], changes: Vec<Change>) -> Vec<Group> {
    let maps = Both {
        old: EditMap::new(sets.old, Side::Old, files),
        new: EditMap::new(sets.new, Side::New, files),
    };
    let only_edit = matches!(files, [file] if file.hunks.len() == 1).then_some((0, 0));
    let mut by_edit: BTreeMap<Option<Edit>, Vec<Change>> = BTreeMap::new();
    let mut harmless = maps.new.reach();
    for change in changes {
        let sides = [(&maps.new, &change.new), (&maps.old, &change.old)];
        let near = sides.into_iter().filter_map(|(map, place)| Some(map.near(place.as_ref()?)));
        let near: Vec<(usize, Edit)> = near.flatten().collect();
        if change.impact != Impact::Harmless {
            near.iter().for_each(|(_, edit)| _ = harmless.remove(edit));
        }
        let edit = near.into_iter().min_by_key(|&(distance, _)| distance).map(|(_, edit)| edit);
        by_edit.entry(edit.or(only_edit)).or_default().push(change);
    }
    for &edit in harmless.keys() {
        by_edit.entry(Some(edit)).or_default();
    }
    let group = |(edit, mut changes): (Option<Edit>, Vec<Change>)| {
        changes.sort_by_key(|change| (std::cmp::Reverse(change.impact), change.subject));
        let location = edit.map_or("elsewhere".to_owned(), |(file, hunk)| {
            let changed = files[file].hunks[hunk].rows.iter().find(|row| row.changed);
            let line = changed.and_then(|row| row.new.as_ref().or(row.old.as_ref()));
            format!("{}:{}", files[file].path, line.map_or(1, |line| line.number))
        });
        let impact = changes.first().map_or(Impact::Harmless, |change| change.impact);
        let summary = match edit.and_then(|edit| harmless.get(&edit)) {
            Some(&reach) if changes.is_empty() => {
                format!("only respelled, with the same outcome for {}", count(reach, "definition"))
            }
            _ => summarize(changes.iter()),
        };
        Group { edit, location, summary, impact, changes, witness: None, searched: false }
    };
    let mut groups: Vec<Group> = by_edit.into_iter().map(group).collect();
    groups.sort_by_key(|group| (std::cmp::Reverse(group.impact), group.edit.is_none()));
    groups
}
