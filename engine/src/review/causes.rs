//! Finds the edit, and the line in it, that caused each change.

use std::collections::{BTreeMap, BTreeSet};

use super::findings::summarize;
use super::renames::Renames;
use super::witness::Side;
use super::{Both, Change, DiffRow, FileDiff, Group, Hunk, Impact, count};
use crate::patterns::{Name, PatternSet};
use crate::source::Span;

/// The positions of a file and of one of its hunks.
type Edit = (usize, usize);

/// A changed row of a hunk.
#[derive(Clone, Copy)]
struct Line {
    edit: Edit,
    /// In the new text, or in the old if the line is gone.
    number: usize,
}

/// For each file of one side, where its code was edited. Line n is at 2n, and the gap after it at
/// 2n + 1.
struct EditMap<'a> {
    set: &'a PatternSet,
    by_file: Vec<Vec<(usize, Line)>>,
}

/// Whether the row changes more than a comment or an empty line, as far as `side` shows.
fn changes_code(row: &DiffRow, side: Side) -> bool {
    let lines = Both { old: &row.old, new: &row.new };
    let code = lines.map(|line| {
        line.as_ref().map_or("", |it| it.text.split("//").next().unwrap_or_default().trim())
    });
    row.changed && code.differ() && (side.of(lines).is_none() || !side.of(code).is_empty())
}

fn number(row: &DiffRow) -> usize {
    row.new.as_ref().or(row.old.as_ref()).map_or(1, |line| line.number)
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
                    if changes_code(row, side) {
                        let position = 2 * last + usize::from(line.is_none());
                        edits.push((position, Line { edit: (at, index), number: number(row) }));
                    }
                }
            }
            edits
        };
        let by_file = set.sources.files().map(|(_, file)| edits_of(set.relative_path(file.path())));
        EditMap { set, by_file: by_file.collect() }
    }

    fn within(&self, span: Span) -> impl Iterator<Item = Line> {
        let (file, edits) = (self.set.sources.file(span.file), &self.by_file[span.file.index()]);
        let position =
            |offset: u32| if edits.is_empty() { 0 } else { 2 * file.line_of(offset as usize) };
        let (first, last) = (position(span.start), position(span.end));
        let from_first = &edits[edits.partition_point(|&(position, _)| position < first)..];
        from_first.iter().take_while(move |&&(position, _)| position <= last).map(|&(_, line)| line)
    }

    /// The edited lines that may bear on a change, each with its distance from it.
    fn near(&self, side: Side, change: &Change) -> Vec<(usize, Line)> {
        let decisive = change.details.iter().filter(|detail| detail.impact == change.impact);
        let causes = decisive.flat_map(|it| side.of(it.causes.as_ref())).map(|span| (0, span));
        let place = side.of(Both { old: &change.old, new: &change.new }).iter();
        let spans = place.flat_map(|it| std::iter::once(&it.span).chain(&it.influences));
        let spans = causes.chain((1..).zip(spans));
        spans
            .flat_map(|(distance, &span)| self.within(span).map(move |it| (distance, it)))
            .collect()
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
            let lines = spans.flat_map(|span| self.within(span));
            for edit in lines.map(|line| line.edit).collect::<BTreeSet<_>>() {
                *reach.entry(edit).or_default() += 1;
            }
        }
        reach
    }
}

fn only_follows_renames(hunk: &Hunk, renames: &Renames) -> bool {
    let code = Side::BOTH.map(|side| {
        let rows = hunk.rows.iter().filter(|row| row.changed);
        let lines = rows.filter_map(|row| side.of(Both { old: &row.old, new: &row.new }).as_ref());
        let code = lines.map(|line| line.text.split("//").next().unwrap_or_default());
        String::from_iter(code.map(|code| renames.blanked(code))).replace(char::is_whitespace, "")
    });
    !renames.is_empty() && !code.differ()
}

pub fn group(
    sets: Both<&PatternSet>,
    files: &[FileDiff],
    renames: &Renames,
    changes: Vec<Change>,
) -> Vec<Group> {
    let maps = sets.zip(Side::BOTH).map(|(set, side)| EditMap::new(set, side, files));
    let locate = |line: Line| format!("{}:{}", files[line.edit.0].path, line.number);
    let first_line = |edit: Edit| {
        let rows = &files[edit.0].hunks[edit.1].rows;
        let code =
            rows.iter().find(|it| changes_code(it, Side::New) || changes_code(it, Side::Old));
        Line { edit, number: code.or(rows.iter().find(|row| row.changed)).map_or(1, number) }
    };
    let only_edit = matches!(files, [file] if file.hunks.len() == 1).then(|| first_line((0, 0)));
    let mut by_edit: BTreeMap<Option<Edit>, Vec<Change>> = BTreeMap::new();
    let mut harmless = maps.new.reach();
    harmless.retain(|&(file, hunk), _| !only_follows_renames(&files[file].hunks[hunk], renames));
    for mut change in changes {
        let near = [maps.new.near(Side::New, &change), maps.old.near(Side::Old, &change)].concat();
        if change.impact != Impact::Harmless {
            near.iter().for_each(|(_, line)| _ = harmless.remove(&line.edit));
        }
        let line = near.into_iter().min_by_key(|it| it.0).map(|(_, line)| line).or(only_edit);
        change.cause = line.map(locate);
        by_edit.entry(line.map(|line| line.edit)).or_default().push(change);
    }
    // A change that no edit is known for may come from any of them.
    if by_edit.get(&None).into_iter().flatten().all(|change| change.impact == Impact::Harmless) {
        harmless.keys().for_each(|&edit| _ = by_edit.entry(Some(edit)).or_default());
    }
    let group = |(edit, mut changes): (Option<Edit>, Vec<Change>)| {
        changes.sort_by_key(|change| (std::cmp::Reverse(change.impact), change.subject));
        let cause = changes.first().and_then(|change| change.cause.clone());
        let location = cause.or(edit.map(first_line).map(locate)).unwrap_or("elsewhere".to_owned());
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
