//! The DAGs for Graphviz.

use std::fmt::Write;

use maud::html;

use super::picture::Legend;
use super::{Export, visible};
use crate::report::view::{EdgeKind, GraphNode, NodeKind};

impl Export<'_> {
    pub(super) fn dot(&self) -> String {
        let mut text = String::new();
        for remark in std::iter::once(&self.command).chain(&self.all_remarks()) {
            _ = writeln!(text, "// {remark}");
        }
        text += "digraph {\n  node [shape=plain, fontname=monospace, fontsize=10];\n";
        for (number, picture) in self.pictures().iter().enumerate() {
            let (graph, legends) = (&picture.graph, &picture.legends);
            _ = writeln!(
                text,
                "  subgraph cluster_{number} {{\n    label=<{}>;",
                html!((literal(&picture.title))).0
            );
            for (node, legend) in graph.nodes.iter().zip(legends) {
                _ = writeln!(text, "    {} [label=<{}>];", legend.key, label(node, legend));
            }
            // A node's edges are in the order of its ports.
            for edges in graph.edges.chunk_by(|a, b| a.to == b.to) {
                let ports = graph.nodes[edges[0].to].operands.iter().enumerate();
                for (edge, (port, _)) in
                    edges.iter().zip(ports.filter(|(_, port)| port.kind.is_some()))
                {
                    let style = if edge.kind == EdgeKind::Data {
                        ""
                    } else {
                        " [style=dashed, color=blue]"
                    };
                    _ = writeln!(
                        text,
                        "    {}:s -> {}:p{port}:n{style};",
                        legends[edge.from].key, legends[edge.to].key
                    );
                }
            }
            text += "  }\n";
        }
        text + "}\n"
    }
}

/// Graphviz gives a meaning to a backslash, as in `\N`, also in an HTML-like label.
fn literal(text: &str) -> String {
    visible(text).replace('\\', "\\\\")
}

fn label(node: &GraphNode, legend: &Legend) -> String {
    let divergence = if node.divergent { " divergent" } else { "" };
    let title = format!("{} {} {} {}{divergence}", node.label, node.title, node.detail, node.types);
    let rows = std::iter::once(&title).chain(&legend.maker).chain(&legend.notes);
    let fill = if node.kind == NodeKind::Instruction { "#dcebfb" } else { "white" };
    let table = html! {
        table border="0" cellborder="1" cellspacing="0" bgcolor=(fill) {
            @if !node.operands.is_empty() {
                tr { @for (at, port) in node.operands.iter().enumerate() { td port={ "p" (at) } { (literal(&port.text)) } } }
            }
            @for row in rows { tr { td colspan=(node.operands.len().max(1)) { (literal(row)) } } }
        }
    };
    table.0
}
