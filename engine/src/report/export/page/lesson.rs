//! A lesson as one web page: a bar of steps above a listing that follows them.

use std::sync::Arc;

use maud::html;

use super::{document, keys, prose};
use crate::report::Compilation;
use crate::report::export::{Export, ExportOptions, svg, visible};
use crate::report::view::Milestone;

/// One step of a lesson.
#[derive(Clone)]
#[non_exhaustive]
pub struct Slide {
    /// Backticks mark code.
    pub text: String,
    /// From [`crate::report::Job::compile`]. Slides that share one share its listing.
    pub compilation: Arc<Compilation>,
    /// For the listing; its phase is that of the slide.
    pub options: ExportOptions,
    /// The line of the IR to select.
    pub line: Option<usize>,
    /// The numbers of the function and of its block to show, unless `line` leads to another.
    pub block: (usize, usize),
    /// What the window would show in a view that the page lacks: a title, and preformatted text.
    pub exhibit: Option<(String, String)>,
    /// Of an exercise. They stay hidden until they are asked for.
    pub hint_and_answer: Option<(String, String)>,
}

impl Slide {
    pub fn new(text: &str, compilation: Arc<Compilation>, options: ExportOptions) -> Slide {
        let text = text.to_owned();
        Slide {
            text,
            compilation,
            options,
            line: None,
            block: (0, 0),
            exhibit: None,
            hint_and_answer: None,
        }
    }

    /// A self-contained page that steps through `slides`.
    pub fn page(title: &str, slides: &[Slide]) -> String {
        let mut writer = svg::Writer::for_page();
        let first_with_same = |slide: &Slide| {
            slides.iter().position(|other| Arc::ptr_eq(&other.compilation, &slide.compilation))
        };
        let phase = |slide: &Slide| Milestone::name(slide.options.shown_phase());
        let title = visible(title);
        let body = html! {
            header {
                h1 { (title) }
                span.stepper {
                    button #back type="button" { "Back" }
                    button #next type="button" { "Next" }
                    span #place {}
                }
                (keys())
            }
            ol #steps aria-live="polite" {
                @for (number, slide) in (1..).zip(slides) {
                    li id={ "step" (number) } data-listing=[first_with_same(slide)] data-phase=(phase(slide))
                        data-line=[slide.line] data-figure={ "f" (slide.block.0) "b" (slide.block.1) } data-cpu=(slide.compilation.job.cpu()) {
                        p { (prose(&slide.text)) }
                        @if let Some((hint, answer)) = &slide.hint_and_answer {
                            p.hint { "This page cannot run your patterns. Open the lesson in Isel Explorer to have them checked." }
                            details { summary { "Hint" } p { (prose(hint)) } }
                            details { summary { "Answer" } pre { (answer.trim()) } }
                        }
                        @if let Some((title, text)) = &slide.exhibit {
                            article.card.exhibit { h3 { (title) } pre { (text) } }
                        }
                    }
                }
            }
            div #listing {}
            @for (index, slide) in slides.iter().enumerate() {
                @if first_with_same(slide) == Some(index) {
                    template id={ "listing" (index) } {
                        (Export::new(&slide.compilation, &slide.options).listing(&mut writer))
                    }
                }
            }
        };
        document(&title, &writer, body, include_str!("lesson.js"))
    }
}
