//! One HTML page that loads nothing. It holds every finding, in groups that unfold, and its script
//! only adds the search.

use std::path::Path;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Block;
use crate::review::{DiffLine, count};

/// The groups of a section start unfolded if together they have no more blocks than this.
const UNFOLDED_BLOCKS: usize = 30;

/// What stands under one heading.
struct Part<'a> {
    title: &'a str,
    blocks: &'a [Block<'a>],
}

/// The blocks before the first heading of this level, and the parts that such headings start.
fn split<'a>(blocks: &'a [Block<'a>], level: u8) -> (&'a [Block<'a>], Vec<Part<'a>>) {
    let title = |block: &'a Block| match block {
        Block::Heading(own, title) if *own == level => Some(&**title),
        _ => None,
    };
    let (lead, rest) = blocks.split_at(blocks.iter().take_while(|it| title(it).is_none()).count());
    let runs = rest.chunk_by(|_, next| !matches!(next, Block::Heading(own, _) if *own == level));
    let parts = runs.filter_map(|run| Some(Part { title: title(&run[0])?, blocks: &run[1..] }));
    (lead, parts.collect())
}

impl Part<'_> {
    /// For the contents.
    fn size(&self) -> Option<String> {
        let tally =
            |is_counted: fn(&Block) -> bool| self.blocks.iter().filter(|it| is_counted(it)).count();
        let groups = tally(|block| matches!(block, Block::Heading(3, _)));
        match tally(|block| matches!(block, Block::Item(..))) {
            _ if groups == 0 => None,
            0 => Some(groups.to_string()),
            items => Some(format!("{} in {}", count(items, "finding"), count(groups, "group"))),
        }
    }
}

/// The names of two revisions for a page that is handed out. An absolute path keeps only what tells
/// it from the other.
pub fn without_folders<'a>(old: &'a str, new: &'a str) -> (&'a str, &'a str) {
    let shorten = |name: &'a str, other: &str| {
        if !Path::new(name).has_root() {
            return name;
        }
        let path = name.split_once(".td@").or(name.split_once(".ron@")).map_or(name, |it| it.0);
        let starts = path.match_indices('/').map(|(slash, _)| slash + 1);
        let is_shared =
            |&start: &usize| !Path::new(other).has_root() || other.starts_with(&name[..start]);
        &name[starts.take_while(is_shared).last().unwrap_or(0)..]
    };
    (shorten(old, new), shorten(new, old))
}

pub fn page(title: &str, blocks: &[Block]) -> String {
    let (lead, sections) = split(blocks, 2);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("review.css"))) }
            }
            body {
                header { (flow(lead)) }
                nav aria-label="Contents" {
                    div.tools hidden {
                        input type="search" aria-label="Search" placeholder="Search, such as for mad (press /)";
                        button #unfold type="button" { "Unfold all" }
                        button #fold type="button" { "Fold all" }
                    }
                    ul aria-live="polite" {
                        @for (number, section) in (1..).zip(&sections) {
                            li { a href={ "#s" (number) } { (inline(section.title)) } " " span.size { (section.size().unwrap_or_default()) } }
                        }
                    }
                }
                p #nothing hidden { "Nothing in this review has these words." }
                main { @for (number, part) in (1..).zip(&sections) { (section(number, part)) } }
                script { (PreEscaped(include_str!("review.js"))) }
            }
        }
    };
    page.into_string() + "\n"
}

fn section(number: usize, section: &Part) -> Markup {
    let (lead, groups) = split(section.blocks, 3);
    let is_short = section.blocks.len() <= UNFOLDED_BLOCKS;
    html! {
        section id={ "s" (number) } {
            h2 { (inline(section.title)) }
            div.lead { (flow(lead)) }
            @for (index, group) in (1..).zip(&groups) {
                @let id = format!("s{number}g{index}");
                details id=(id) open[is_short] {
                    summary { (inline(group.title)) " " span.hits {} " " a.anchor href={ "#" (id) } aria-label="Link to this group" { "#" } }
                    (flow(group.blocks))
                }
                "\n"
            }
        }
    }
}

/// Neighbouring items share a list.
fn flow(blocks: &[Block]) -> Markup {
    let is_item = |block: &Block| matches!(block, Block::Item(..));
    html! {
        @for run in blocks.chunk_by(|first, next| is_item(first) && is_item(next)) {
            @if is_item(&run[0]) { ul.findings { @for it in run { (block(it)) "\n" } } } @else { (block(&run[0])) }
        }
    }
}

fn block(block: &Block) -> Markup {
    html! {
        @match block {
            Block::Heading(1, text) => h1 { (inline(text)) },
            Block::Heading(2, text) => h2 { (inline(text)) },
            Block::Heading(_, text) => h3 { (inline(text)) },
            Block::Paragraph(text) => p { (inline(text)) },
            Block::Item(title, lines) => li {
                (inline(title))
                @if !lines.is_empty() { ul { @for line in lines { li { (inline(line)) } } } }
            },
            Block::Ir(text) => pre { (text) },
            Block::Diff(hunks) => table { @for hunk in *hunks { tbody { @for row in &hunk.rows { tr {
                (cells(row.old.as_ref(), row.changed.then_some("old")))
                (cells(row.new.as_ref(), row.changed.then_some("new")))
            } } } } },
        }
    }
}

fn inline(text: &str) -> Markup {
    html! {
        @for (index, part) in text.split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

fn cells(line: Option<&DiffLine>, class: Option<&str>) -> Markup {
    let Some(line) = line else { return html! { td.number {} td {} } };
    let starts = std::iter::once(0).chain(line.marks.iter().map(|mark| mark.end));
    let rest = line.marks.last().map_or(0, |mark| mark.end);
    html! {
        td.number { (line.number) }
        td class=[class] {
            @for (start, marked) in starts.zip(&line.marks) {
                (line.text[start..marked.start]) mark { (line.text[marked.clone()]) }
            }
            (line.text[rest..])
        }
    }
}
