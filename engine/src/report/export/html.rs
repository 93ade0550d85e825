//! One page with the IR, the DAGs and the listing. It loads nothing.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::picture::node_key;
use super::{Export, svg};
use crate::report::annotation::AnnotatedLine;

/// A wide DAG shrinks to fit its pane, but no further than this.
const LEAST_SCALE: f32 = 0.7;

impl Export<'_> {
    pub(super) fn html(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    title { (self.title()) }
                    style { (PreEscaped(include_str!("page.css"))) (PreEscaped(svg::STYLE)) }
                }
                body {
                    header {
                        h1 { (self.title()) }
                        code { (self.command) }
                        @for remark in self.remarks() { p { (remark) } }
                    }
                    main {
                        section #ir { h2 { "IR: hover to link, click to scroll the other panes" } table { (self.ir_rows()) } }
                        section #dags {
                            @for picture in self.pictures() {
                                @let drawing = svg::draw(&picture);
                                h2 { (picture.title) }
                                svg.dag width=(drawing.width) viewBox={ "0 0 " (drawing.width) " " (drawing.height) }
                                    style={ "min-width: " ((drawing.width * LEAST_SCALE).round()) "px" } { (drawing.shapes) }
                            }
                        }
                        section #output {
                            h2 { "Output" }
                            table { @for line in &self.listing.lines { (output_rows(line)) } }
                        }
                    }
                    script { (PreEscaped(include_str!("page.js"))) }
                }
            }
        };
        page.0 + "\n"
    }

    /// The whole file, or only the function that the job is narrowed to.
    fn ir_rows(&self) -> Markup {
        let job = &self.compilation.job;
        let shown = match job.function().and(job.functions().next()) {
            Some(function) => {
                let first = job.document.line_of(function.span);
                first..first + job.document.source_map().text(function.span).lines().count()
            }
            None => 1..usize::MAX,
        };
        html! {
            @for (number, text) in (1..).zip(job.document.text().lines()).filter(|(number, _)| shown.contains(number)) {
                tr data-lines=(number) { td.number { (number) } td { (text) } }
            }
        }
    }
}

fn output_rows(line: &AnnotatedLine) -> Markup {
    let Some(annotation) = &line.annotation else {
        return html!(tr { td colspan="3" { (line.text) " " } });
    };
    let lines: Vec<String> = annotation.ir.iter().map(|ir| ir.line.to_string()).collect();
    let node = annotation.node.map(|(function, block, node)| node_key(function, block, node));
    html! {
        tr data-lines=(lines.join(" ")) data-node=[node] {
            td { (line.text) }
            td.aside title=[annotation.pattern.as_ref().map(|pattern| &pattern.source)] { (annotation.maker()) }
            td.aside { (annotation.classes()) }
        }
        @for note in &annotation.notes { tr { td.note colspan="3" { (note) } } }
    }
}
