//! The listing as one web page that loads nothing.
//!
//! The script links whatever has one of these attributes:
//!
//! | Attribute | Holds |
//! |---|---|
//! | `data-lines` | the IR lines that it stands for; its own comes first |
//! | `data-node`, `data-match`, `data-block` | keys that are the same in every pane |
//! | `data-why` | the cards of the patterns, rules and passes behind it |
//! | `data-fact` | a sentence for the Why pane |

mod cards;
mod code;
mod dags;
mod index;
mod lesson;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use lesson::Slide;

use super::picture::Subject;
use super::{Export, file_name, svg};
use crate::report::scene::{Ink, Paint, Scheme};
use cards::Cards;

/// One listing while it is being written.
struct Page<'a> {
    export: &'a Export<'a>,
    /// By the function's place in the compilation.
    subjects: Vec<Subject<'a>>,
    writer: &'a mut svg::Writer,
    cards: Cards,
}

impl Export<'_> {
    pub(super) fn html(&self) -> String {
        let mut writer = svg::Writer::for_page();
        let body = html! {
            header {
                h1 { (self.title()) }
                details.command { summary { "Command" } code { (self.command) } }
                (keys())
            }
            (self.listing(&mut writer))
        };
        document(&self.title(), &writer, body, "")
    }

    fn listing(&self, writer: &mut svg::Writer) -> Markup {
        let views = self.views();
        let subjects = views.iter().map(Subject::new).collect();
        Page { export: self, subjects, writer, cards: Cards::default() }.listing()
    }
}

impl Page<'_> {
    fn listing(mut self) -> Markup {
        let shown = self.shown_lines();
        let notes = self.export.options.notes.iter().filter(|note| !shown.contains(&note.line));
        let remarks = self.export.remarks_with(notes);
        html! {
            div #listing {
                @if !remarks.is_empty() { div.remarks { @for remark in &remarks { p { (remark) } } } }
                (self.index())
                main {
                    div.panes {
                        div.texts {
                            @if let Some(source) = &self.export.options.source {
                                (pane("source", file_name(&source.file), self.source_rows(source)))
                                (divider("horizontal"))
                            }
                            (pane("ir", "IR", self.ir_rows()))
                        }
                        (divider("vertical"))
                        (self.dags())
                        (divider("vertical"))
                        (pane("output", "Output", self.output_rows()))
                    }
                    (divider("horizontal"))
                    section #why aria-label="Why" {
                        div.scroll tabindex="0" aria-live="polite" {
                            p.hint { "Click a line, a node or an instruction to see its pattern and the reason." }
                        }
                    }
                }
                (self.cards.markup(self.export))
            }
        }
    }
}

fn pane(id: &str, title: &str, rows: Markup) -> Markup {
    html! {
        section id=(id) {
            h2 { (title) }
            div.scroll tabindex="0" role="group" aria-label=(title) { table { (rows) } }
        }
    }
}

fn divider(orientation: &str) -> Markup {
    html!(div.divider role="separator" tabindex="0" aria-orientation=(orientation) aria-label="Resize the panes" {})
}

fn keys() -> Markup {
    let keys = [
        ("Tab", "the next pane or divider"),
        ("↑ ↓", "select the previous or next line or node of the pane"),
        ("1 to 5, [ ]", "a phase; the previous or next that differs"),
        ("+ − F", "zoom the DAG; fit all of it"),
        ("Esc", "clear the selection"),
    ];
    html! {
        details.keys { summary { "Keys" } dl { @for (key, action) in keys { dt { (key) } dd { (action) } } } }
    }
}

/// The colours as variables, and the class of each that gives it to text or to a row's stripe.
pub(crate) fn colours() -> String {
    let variables = |scheme| {
        let variable = |&ink: &Ink| format!("--{}:{};", ink.name(), Paint::from(ink).hex(scheme));
        format!(":root{{{}}}\n", Ink::ALL.iter().map(variable).collect::<String>())
    };
    let class = |ink: &Ink| {
        format!("span.{0}{{color:var(--{0})}} tr.{0}{{--stripe:var(--{0})}}\n", ink.name())
    };
    in_both_schemes(variables) + &Ink::ALL.iter().map(class).collect::<String>()
}

/// Paper is always light.
fn in_both_schemes(rules: impl Fn(Scheme) -> String) -> String {
    let [light, dark] = [Scheme::Light, Scheme::Dark].map(rules);
    format!("{light}@media screen and (prefers-color-scheme: dark) {{\n{dark}}}\n")
}

/// `script` runs after the listing's own.
fn document(title: &str, writer: &svg::Writer, body: Markup, script: &str) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style {
                    (PreEscaped(colours()))
                    (PreEscaped(in_both_schemes(|scheme| writer.style_sheet(scheme))))
                    (PreEscaped(format!(":root{{--code:{}}}\n", svg::FONTS)))
                    (PreEscaped(include_str!("page.css")))
                }
            }
            body {
                (body)
                script { (PreEscaped(include_str!("page.js"))) (PreEscaped(script)) }
            }
        }
    };
    page.0 + "\n"
}

/// Backticks mark code.
pub(crate) fn prose(text: &str) -> Markup {
    html! {
        @for (index, piece) in text.split('`').enumerate() {
            @if index % 2 == 1 { code { (piece) } } @else { (piece) }
        }
    }
}

/// Numbers as an attribute holds them, each once; `None` if there are none.
fn numbers(numbers: impl IntoIterator<Item = usize>) -> Option<String> {
    let distinct: indexmap::IndexSet<usize> = numbers.into_iter().collect();
    let words: Vec<String> = distinct.iter().map(usize::to_string).collect();
    (!words.is_empty()).then(|| words.join(" "))
}
