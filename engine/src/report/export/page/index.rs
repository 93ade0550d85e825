//! The index of functions and loops.

use maud::{Markup, html};

use super::Page;
use crate::codegen::BlockTrace;
use crate::ir::{Cfg, Loops};
use crate::report::export::picture::{Subject, block_key};
use crate::report::view::short_name;

impl Page<'_> {
    pub(super) fn index(&self) -> Markup {
        html! {
            nav aria-label="Functions and loops" {
                ul {
                    @for subject in &self.subjects {
                        li {
                            a href={ "#L" (subject.view.lines.start()) } title=(subject.view.name) { "@" (short_name(&subject.view.name)) }
                            @if subject.trace().outcome.is_err() { " " span.error { "does not compile" } }
                            (self.loops(subject))
                        }
                    }
                }
            }
        }
    }

    /// In the order of their headers.
    fn loops(&self, subject: &Subject) -> Markup {
        let (view, trace) = (subject.view, subject.trace());
        if trace.blocks.is_empty() {
            return Markup::default();
        }
        let cfg = Cfg::new(&trace.function);
        let loops = Loops::new(&cfg, &cfg.dominators());
        let headers = trace.blocks.iter().zip(&view.blocks).filter(|(block, _)| {
            loops.around(block.ir_block).next().is_some_and(|id| loops[id].header == block.ir_block)
        });
        let document = &view.compilation.job.document;
        // The branch back to the header has the line of the `for` or `while`.
        let source_line = |block: &BlockTrace| {
            let own = loops.around(block.ir_block).next()?;
            let latch =
                cfg.predecessors(block.ir_block).iter().find(|&&it| loops.contains(own, it))?;
            let branch = *trace.function[*latch].insts.last()?;
            view.debug_info().source_line(document.line_of(trace.function[branch].span))
        };
        html! {
            @for (block, shown) in headers {
                @let depth = loops.around(block.ir_block).count();
                " "
                a.loop href={ "#" (block_key(view.index, block.block)) } {
                    "loop " (shown.name)
                    @if let Some(line) = source_line(block) { ", source line " (line) }
                    @if depth > 1 { ", depth " (depth) }
                }
            }
        }
    }
}
