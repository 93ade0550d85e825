//! A review as a document. One outline decides what is said; each format only spells it.

mod html;
mod text;

use super::{
    Aspect, Change, ChangeKind, Effects, Group, Hunk, Impact, Review, Subject, count, some_of,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    Text,
    /// For a review comment.
    Markdown,
    /// One file that needs no others. It always has everything, and the sources side by side.
    Html,
    /// Everything, however much.
    Json,
}

/// What a brief report shows of each list.
const SHOWN_GROUPS: usize = 25;
const SHOWN_CHANGES: usize = 3;
const SHOWN_EFFECTS: usize = 5;
const SHOWN_HUNKS: usize = 3;

enum Block<'a> {
    Heading(u8, String),
    /// Code within it is in backquotes.
    Paragraph(String),
    /// A list item with items of its own.
    Item(String, Vec<String>),
    Ir(&'a str),
    Diff(&'a [Hunk]),
}

impl Review {
    /// `old` and `new` name the revisions. Unless `in_full`, long lists are cut short.
    pub fn render(&self, format: Format, old: &str, new: &str, in_full: bool) -> String {
        let (old, new) =
            if format == Format::Html { html::without_folders(old, new) } else { (old, new) };
        let mut outline =
            Outline { blocks: Vec::new(), in_full: in_full || format == Format::Html };
        outline.review(self, old, new);
        match format {
            Format::Text => text::plain(&outline.blocks),
            Format::Markdown => text::markdown(&outline.blocks),
            Format::Html => {
                outline.sources(self);
                html::page(&format!("{old} → {new}"), &outline.blocks)
            }
            Format::Json => {
                let mut value = serde_json::to_value(self).expect("a review is plain data");
                (value["old"], value["new"]) = (old.into(), new.into());
                format!("{value:#}\n")
            }
        }
    }
}

struct Outline<'a> {
    blocks: Vec<Block<'a>>,
    in_full: bool,
}

impl<'a> Outline<'a> {
    fn shown<'s, T>(&self, items: &'s [T], most: usize) -> (&'s [T], usize) {
        let shown = if self.in_full { items.len() } else { items.len().min(most) };
        (&items[..shown], items.len() - shown)
    }

    fn say(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Paragraph(text.into()));
    }

    fn review(&mut self, review: &'a Review, old: &str, new: &str) {
        self.blocks.push(Block::Heading(1, review.verdict.to_string()));
        let edits = review.files.iter().map(|file| file.hunks.len()).sum();
        self.say(format!(
            "From `{old}` to `{new}`: {} in {}.",
            count(edits, "edit"),
            count(review.files.len(), "file")
        ));
        let remarks = review.reasons.iter().chain(&review.notes);
        self.blocks.extend(remarks.map(|remark| Block::Item(remark.clone(), Vec::new())));

        if review.groups.len() > SHOWN_GROUPS {
            self.by_file(review);
        }
        let sections = [
            (Impact::Differs, "Functional changes"),
            (Impact::Undecided, "Undecided"),
            (Impact::Harmless, "Only respelled, renamed or moved"),
        ];
        for (impact, title) in sections {
            let mut groups: Vec<&Group> =
                review.groups.iter().filter(|it| it.impact == impact).collect();
            if groups.is_empty() {
                continue;
            }
            self.blocks.push(Block::Heading(2, title.to_owned()));
            if groups.len() > SHOWN_GROUPS && !self.in_full {
                groups.sort_by_key(|group| std::cmp::Reverse(group.changes.len()));
            }
            let (shown, more) = self.shown(&groups, SHOWN_GROUPS);
            shown.iter().for_each(|group| self.group(group));
            if more > 0 {
                self.say(format!(
                    "The report leaves out {}; `--all` shows them.",
                    count(more, "smaller edit")
                ));
            }
        }
        if let Some(effects) = &review.effects {
            self.effects(effects);
        }
    }

    fn by_file(&mut self, review: &Review) {
        self.blocks.push(Block::Heading(2, "By file".to_owned()));
        for (index, file) in review.files.iter().enumerate() {
            let groups =
                review.groups.iter().filter(|group| group.edit.is_some_and(|(at, _)| at == index));
            let changes: Vec<&Change> = groups.flat_map(|group| &group.changes).collect();
            let kinds = [
                (Impact::Differs, "functional"),
                (Impact::Undecided, "undecided"),
                (Impact::Harmless, "harmless"),
            ];
            let tallies = kinds.map(|(impact, word)| {
                (changes.iter().filter(|it| it.impact == impact).count(), word)
            });
            let tallies: Vec<_> = tallies
                .iter()
                .filter(|it| it.0 > 0)
                .map(|(n, word)| format!("{n} {word}"))
                .collect();
            if !tallies.is_empty() {
                self.blocks.push(Block::Item(
                    format!("`{}`: {}", file.path, tallies.join(", ")),
                    Vec::new(),
                ));
            }
        }
    }

    fn group(&mut self, group: &'a Group) {
        self.blocks.push(Block::Heading(3, format!("`{}`: {}", group.location, group.summary)));
        // A brief report shows one change of each sort before a second of any.
        let mut seen: Vec<(Subject, ChangeKind, Impact)> = Vec::new();
        let mut changes: Vec<&Change> = group.changes.iter().collect();
        changes.sort_by_cached_key(|change| {
            let sort = (change.subject, change.kind, change.impact);
            let is_repeat = self.in_full || seen.contains(&sort);
            seen.extend((!is_repeat).then_some(sort));
            is_repeat
        });
        let (shown, more) = self.shown(&changes, seen.len().max(SHOWN_CHANGES));
        self.blocks.extend(shown.iter().map(|change| item(change, group.impact)));
        if more > 0 {
            self.blocks.push(Block::Item(format!("and {more} more"), Vec::new()));
        }
        match &group.witness {
            Some(witness) => {
                self.say(format!("Witness, for `{}`:", witness.flags));
                self.blocks.push(Block::Ir(&witness.ir));
                self.blocks.push(Block::Diff(&witness.hunks));
            }
            None if group.searched && group.impact == Impact::Differs => {
                self.say("No witness found for this edit.");
            }
            None => {}
        }
    }

    fn effects(&mut self, effects: &'a Effects) {
        self.blocks.push(Block::Heading(2, "Effect".to_owned()));
        let mut changed: Vec<_> =
            effects.differences.iter().map(|it| (&it.path, &it.function)).collect();
        changed.dedup();
        self.say(format!(
            "Output changes for {} of {} in {}, on {}.",
            changed.len(),
            count(effects.functions, "function"),
            count(effects.files, "file"),
            count(effects.cpus, "CPU"),
        ));
        let (skipped, more) = self.shown(&effects.skipped, SHOWN_EFFECTS);
        let reasons = skipped.iter().map(|(path, why)| format!("`{path}`: {why}"));
        let reasons: Vec<String> =
            reasons.chain((more > 0).then(|| format!("and {more} more"))).collect();
        if !reasons.is_empty() {
            self.blocks.push(Block::Item(
                format!("{} skipped", count(effects.skipped.len(), "file")),
                reasons,
            ));
        }
        let (shown, more) = self.shown(&effects.differences, SHOWN_EFFECTS);
        for effect in shown {
            let title = format!(
                "`@{}` in `{}`, on {}",
                effect.function,
                effect.path,
                some_of(&effect.cpus)
            );
            self.blocks.push(Block::Heading(3, title));
            self.blocks.push(Block::Diff(self.shown(&effect.hunks, SHOWN_HUNKS).0));
        }
        if more > 0 {
            self.say(format!(
                "The report leaves out {}; `--all` shows them.",
                count(more, "more difference")
            ));
        }
    }

    fn sources(&mut self, review: &'a Review) {
        self.blocks
            .extend((!review.files.is_empty()).then(|| Block::Heading(2, "Source".to_owned())));
        for file in &review.files {
            self.blocks.push(Block::Heading(3, format!("`{}`", file.path)));
            self.blocks.push(Block::Diff(&file.hunks));
        }
    }
}

fn item<'a>(change: &Change, of_group: Impact) -> Block<'a> {
    let standing = |impact| match impact {
        _ if impact == of_group => "",
        Impact::Harmless => " (harmless)",
        _ => " (undecided)",
    };
    let Change { subject, kind, name, .. } = change;
    let title = format!("{} `{name}` {}{}", subject.name(), kind.name(), standing(change.impact));
    let [old, new] =
        [&change.old, &change.new].map(|it| it.as_ref().map_or("", |place| &place.text));
    let quote = |label: &str, text: &str| {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        (!text.is_empty()).then(|| format!("{label}`{text}`"))
    };
    let mut lines: Vec<String> = match subject {
        Subject::PatternPair => [quote("now first: ", new), quote("was first: ", old)],
        Subject::Pattern if !old.is_empty() && !new.is_empty() && old != new => {
            [quote("was: ", old), quote("now: ", new)]
        }
        _ => [quote("", if new.is_empty() { old } else { new }), None],
    }
    .into_iter()
    .flatten()
    .collect();
    for detail in &change.details {
        let standing = if detail.impact == change.impact { "" } else { standing(detail.impact) };
        lines.push(match detail.aspect {
            Aspect::Meaning => detail.text.clone(),
            aspect => format!("{}{standing}: {}", aspect.name(), detail.text),
        });
    }
    Block::Item(title, lines)
}
