//! One HTML page without scripts.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Block;
use crate::review::DiffLine;

const STYLE: &str = "
:root { color-scheme: light dark; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 90rem; margin: 2rem auto; padding: 0 1rem; }
code, pre, td { font: 13px/1.45 ui-monospace, monospace; }
code, pre { background: #8881; border-radius: 3px; overflow-wrap: anywhere; }
pre { padding: .6rem; overflow-x: auto; }
h2 { border-bottom: 1px solid #8885; }
h3 { font-size: 1rem; }
ul { margin: .2rem 0; }
table { border-collapse: collapse; table-layout: fixed; width: 100%; border: 1px solid #8885; }
tbody + tbody { border-top: 1px dashed #8888; }
td { padding: 0 .4rem; vertical-align: top; white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 4; }
td.number { width: 3rem; text-align: right; color: #888; user-select: none; }
mark { color: inherit; }
.old { background: #f442; } .old mark { background: #f446; }
.new { background: #2c42; } .new mark { background: #2c46; }
";

pub fn page(title: &str, blocks: &[Block]) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head { meta charset="utf-8"; title { (title) } style { (PreEscaped(STYLE)) } }
            body { @for it in blocks { (block(it)) "\n" } }
        }
    };
    page.into_string() + "\n"
}

fn block(block: &Block) -> Markup {
    html! {
        @match block {
            Block::Heading(1, text) => h1 { (inline(text)) },
            Block::Heading(2, text) => h2 { (inline(text)) },
            Block::Heading(_, text) => h3 { (inline(text)) },
            Block::Paragraph(text) => p { (inline(text)) },
            Block::Item(title, lines) => ul { li {
                (inline(title))
                @if !lines.is_empty() { ul { @for line in lines { li { (inline(line)) } } } }
            } },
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
