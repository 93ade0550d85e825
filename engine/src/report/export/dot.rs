//! The DAGs for Graphviz.

use std::fmt::Write;

use maud::html;

use super::Export;
use super::picture::NodeBox;

impl Export<'_> {
    pub(super) fn dot(&self) -> String {
        let mut text = String::new();
        for remark in std::iter::once(&self.command).chain(&self.remarks()) {
            _ = writeln!(text, "// {remark}");
        }
        text += "digraph {\n  node [shape=plain, fontname=monospace, fontsize=10];\n";
        for (number, picture) in self.pictures().iter().enumerate() {
            _ = writeln!(
                text,
                "  subgraph cluster_{number} {{\n    label=<{}>;",
                html!((literal(&picture.title))).0
            );
            for node in &picture.boxes {
                _ = writeln!(text, "    {} [label=<{}>];", node.key, label(node));
            }
            for arrow in &picture.arrows {
                let (from, to) = (&picture.boxes[arrow.from.0].key, &picture.boxes[arrow.to.0].key);
                let style = if arrow.is_order { " [style=dashed, color=blue]" } else { "" };
                _ = writeln!(text, "    {from}:s -> {to}:p{}:n{style};", arrow.to.1);
            }
            text += "  }\n";
        }
        text + "}\n"
    }
}

/// Graphviz gives a meaning to a backslash, as in `\N`, also in an HTML-like label.
fn literal(text: &str) -> String {
    text.replace('\\', "\\\\")
}

fn label(node: &NodeBox) -> String {
    let subtitle = if node.is_divergent {
        format!("{}, divergent", node.subtitle)
    } else {
        node.subtitle.clone()
    };
    let maker = node.description.iter().take(node.is_instruction.into());
    let rows = [&node.title, &subtitle].into_iter().chain(maker).chain(&node.notes);
    let table = html! {
        table border="0" cellborder="1" cellspacing="0" bgcolor=(if node.is_instruction { "#dcebfb" } else { "white" }) {
            @if node.operand_count > 0 {
                tr { @for port in 0..node.operand_count { td port={ "p" (port) } { (port) } } }
            }
            @for row in rows { tr { td colspan=(node.operand_count.max(1)) { (literal(row)) } } }
        }
    };
    table.0
}
