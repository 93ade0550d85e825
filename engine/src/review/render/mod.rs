//! A review as a document. One outline decides what is said; each format only spells it.

mod html;
mod text;

use serde::Serialize;

use super::{
    Aspect, Change, ChangeKind, CheckoutReview, Effects, Group, Hunk, Impact, NewFinding, Review,
    Subject, Verdict, count, some_of,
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

fn heading<'a>(verdict: Verdict, is_wrong: bool) -> Block<'a> {
    Block::Heading(
        1,
        format!("{verdict}{}", if is_wrong { ", and a pattern is wrong" } else { "" }),
    )
}

impl Review {
    /// `old` and `new` name the revisions. Unless `in_full`, long lists are cut short.
    pub fn render(&self, format: Format, old: &str, new: &str, in_full: bool) -> String {
        let (old, new) =
            if format == Format::Html { html::without_folders(old, new) } else { (old, new) };
        let mut outline = Outline::new(format, in_full);
        outline.blocks.push(heading(self.verdict, !self.wrong.is_empty()));
        outline.review(self, &format!("From `{old}` to `{new}`: "));
        if format == Format::Html {
            outline.sources(self);
        }
        outline.spell(format, self, old, new)
    }
}

impl CheckoutReview {
    /// As [`Review::render`], with the targets in turn, the gravest first.
    pub fn render(&self, format: Format, old: &str, new: &str, in_full: bool) -> String {
        let mut outline = Outline::new(format, in_full);
        outline.checkout(self, old, new);
        for (name, review) in self.targets.iter().filter(|_| format == Format::Html) {
            outline.target = format!("{name}: ");
            outline.sources(review);
        }
        #[derive(Serialize)]
        struct WithVerdict<'a> {
            verdict: Verdict,
            #[serde(flatten)]
            review: &'a CheckoutReview,
        }
        outline.spell(format, &WithVerdict { verdict: self.verdict(), review: self }, old, new)
    }
}

struct Outline<'a> {
    blocks: Vec<Block<'a>>,
    in_full: bool,
    /// What stands before each heading: the name of the target in hand, if there may be several.
    target: String,
}

impl<'a> Outline<'a> {
    fn new(format: Format, in_full: bool) -> Self {
        // The page folds its lists, and can search them.
        let in_full = in_full || format == Format::Html;
        Outline { blocks: Vec::new(), in_full, target: String::new() }
    }

    fn shown<'s, T>(&self, items: &'s [T], most: usize) -> (&'s [T], usize) {
        let shown = if self.in_full { items.len() } else { items.len().min(most) };
        (&items[..shown], items.len() - shown)
    }

    fn say(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Paragraph(text.into()));
    }

    fn section(&mut self, title: &str) {
        self.blocks.push(Block::Heading(2, format!("{}{title}", self.target)));
    }

    fn list(&mut self, items: impl IntoIterator<Item = String>) {
        self.blocks.extend(items.into_iter().map(|item| Block::Item(item, Vec::new())));
    }

    fn spell(&self, format: Format, data: &impl Serialize, old: &str, new: &str) -> String {
        match format {
            Format::Text => text::plain(&self.blocks),
            Format::Markdown => text::markdown(&self.blocks),
            Format::Html => html::page(&format!("{old} → {new}"), &self.blocks),
            Format::Json => {
                let mut value = serde_json::to_value(data).expect("a review is plain data");
                (value["old"], value["new"]) = (old.into(), new.into());
                format!("{value:#}\n")
            }
        }
    }

    fn checkout(&mut self, whole: &'a CheckoutReview, old: &str, new: &str) {
        let is_wrong = whole.targets.values().any(|review| !review.wrong.is_empty());
        self.blocks.push(heading(whole.verdict(), is_wrong));
        let names: Vec<&String> = whole.targets.keys().collect();
        self.say(match names.len() {
            0 => format!(
                "From `{old}` to `{new}`, nothing that NVPTX, AMDGPU or R600 reads changes."
            ),
            _ => format!("From `{old}` to `{new}`, the change affects {}.", some_of(&names)),
        });
        let mut targets = Vec::from_iter(&whole.targets);
        targets.sort_by_key(|(_, it)| std::cmp::Reverse(it.groups.first().map(|it| it.impact)));
        for (name, review) in targets {
            self.target = format!("{name}: ");
            self.section(&review.verdict.to_string().to_lowercase());
            self.review(review, "");
        }
        self.target.clear();
        let elsewhere = [
            (&whole.unread_files, "TableGen file", "that no reviewed target includes"),
            (&whole.other_code, "C++ file", "outside these targets"),
        ];
        if elsewhere.iter().any(|(paths, ..)| !paths.is_empty()) {
            self.section("Not judged");
        }
        for (paths, kind, which) in elsewhere.into_iter().filter(|it| !it.0.is_empty()) {
            let (shown, more) = self.shown(paths, SHOWN_GROUPS);
            let lines = shown.iter().map(|path| format!("`{path}`"));
            let lines = lines.chain((more > 0).then(|| format!("and {more} more"))).collect();
            self.blocks.push(Block::Item(format!("{} {which}", count(paths.len(), kind)), lines));
        }
    }

    /// The functional changes come first, and what was not judged before what is harmless.
    fn review(&mut self, review: &'a Review, introduction: &str) {
        let edits = review.files.iter().map(|file| file.hunks.len()).sum();
        let (edits, files) = (count(edits, "edit"), count(review.files.len(), "file"));
        let has_global_isel = !review.unjudged_for_global_isel().is_empty();
        let caveat = match (!review.changed_code.is_empty(), has_global_isel) {
            (true, true) => " The verdict leaves out other changes to C++ and to GlobalISel.",
            (true, false) => " The verdict leaves out other changes to C++.",
            (false, true) => " The verdict leaves out changes to GlobalISel.",
            (false, false) => "",
        };
        self.say(format!("{introduction}{edits} in {files}.{caveat}"));
        self.list(review.reasons.clone());
        self.groups(review, Impact::Differs, "Functional changes");
        self.groups(review, Impact::Undecided, "Undecided");
        if let Some(findings) = &review.new_lints {
            self.lints(findings);
        }
        if !review.notes.is_empty() {
            self.section("Not judged");
            self.list(review.notes.clone());
        }
        self.groups(review, Impact::Harmless, "Only respelled, renamed or moved");
        if review.groups.len() > SHOWN_GROUPS {
            self.by_file(review);
        }
        if let Some(effects) = &review.effects {
            self.effects(effects);
        }
    }

    fn groups(&mut self, review: &'a Review, impact: Impact, title: &str) {
        let mut groups = Vec::from_iter(review.groups.iter().filter(|it| it.impact == impact));
        if groups.is_empty() {
            return;
        }
        self.section(title);
        if groups.len() > SHOWN_GROUPS && !self.in_full {
            groups.sort_by_key(|group| std::cmp::Reverse(group.changes.len()));
        }
        let (shown, more) = self.shown(&groups, SHOWN_GROUPS);
        shown.iter().for_each(|group| self.group(group));
        if more > 0 {
            let left_out = count(more, "smaller edit");
            self.say(format!("The report leaves out {left_out}; `--all` shows them."));
        }
    }

    fn lints(&mut self, findings: &[NewFinding]) {
        if findings.is_empty() {
            return self.say("There are no new lint findings.");
        }
        self.section("New lint findings");
        let (shown, more) = self.shown(findings, SHOWN_GROUPS);
        self.list(shown.iter().map(|NewFinding { location, message }| match location {
            Some(location) => format!("`{location}`: {message}"),
            None => message.clone(),
        }));
        self.list((more > 0).then(|| format!("and {more} more")));
    }

    fn by_file(&mut self, review: &Review) {
        self.section("By file");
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
        self.blocks.extend(shown.iter().map(|change| item(change, group)));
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
        self.section("Effect");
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
                format!("{} skipped, wholly or in part", count(effects.skipped.len(), "file")),
                reasons,
            ));
        }
        if !effects.unselected.is_empty() {
            let (shown, more) = self.shown(&effects.unselected, SHOWN_GROUPS);
            let names = shown.iter().cloned().chain((more > 0).then(|| format!("and {more} more")));
            let title = format!(
                "No test selects {}",
                count(effects.unselected.len(), "changed definition")
            );
            self.blocks.push(Block::Item(title, names.collect()));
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
        if !review.files.is_empty() {
            self.section("Source");
        }
        for file in &review.files {
            self.blocks.push(Block::Heading(3, format!("`{}`", file.path)));
            self.blocks.push(Block::Diff(&file.hunks));
        }
    }
}

fn item<'a>(change: &Change, group: &Group) -> Block<'a> {
    let standing = |impact| match impact {
        _ if impact == group.impact => "",
        Impact::Harmless => " (harmless)",
        _ => " (undecided)",
    };
    let Change { subject, kind, name, .. } = change;
    let mut title =
        format!("{} `{name}` {}{}", subject.name(), kind.name(), standing(change.impact));
    title.extend(
        change.cause.iter().filter(|&it| *it != group.location).map(|it| format!(", at `{it}`")),
    );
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
