//! The DAGs for Graphviz.

use std::fmt::Write;

use maud::html;

use super::picture::{Subject, maker_title, node_key};
use super::{Export, visible};
use crate::report::view::{EdgeKind, Graph, GraphNode, NodeKind, NodeRef};

impl Export<'_> {
    pub(super) fn dot(&self) -> String {
        let mut text = String::new();
        // A note may find no node, so all of them stand at the top too.
        let remarks = self.remarks_with(&self.options.notes);
        for remark in std::iter::once(&self.command).chain(&remarks) {
            _ = writeln!(text, "// {}", visible(remark));
        }
        text += "digraph {\n  node [shape=plain, fontname=monospace, fontsize=10];\n";
        let mut numbers = 0..;
        for view in self.views() {
            let subject = Subject::new(&view);
            for (graph, number) in self.graphs(&view).iter().zip(&mut numbers) {
                _ = writeln!(text, "  subgraph cluster_{number} {{");
                self.write_graph(&mut text, &subject, graph);
                text += "  }\n";
            }
        }
        text + "}\n"
    }

    fn write_graph(&self, text: &mut String, subject: &Subject, graph: &Graph) {
        let own = |node: usize| NodeRef::new(graph.block, graph.nodes[node].id);
        let key = |node: usize| node_key(subject.view.index, own(node));
        let (block, phase) = (subject.block_title(graph.block), self.options.shown_phase().name());
        _ = writeln!(text, "    label=<{}: {phase}>;", html!((literal(&block))).0);
        for (index, node) in graph.nodes.iter().enumerate() {
            let maker = subject.match_of(own(index)).map(|matched| maker_title(&matched.maker));
            let notes = subject.ir(own(index)).into_iter().flat_map(|ir| self.notes_on(ir.line));
            let rows: Vec<_> =
                maker.into_iter().chain(notes.map(|it| format!("note: {it}"))).collect();
            _ = writeln!(text, "    {} [label=<{}>];", key(index), label(node, &rows));
        }
        for edge in &graph.edges {
            let (user, end) = (&graph.nodes[edge.to], edge.points[edge.points.len() - 1]);
            let port = user.operands.partition_point(|port| user.corner.x + port.left < end.x) - 1;
            let style =
                if edge.kind == EdgeKind::Data { "" } else { " [style=dashed, color=blue]" };
            _ = writeln!(text, "    {}:s -> {}:p{port}:n{style};", key(edge.from), key(edge.to));
        }
    }
}

/// Graphviz gives a meaning to a backslash, as in `\N`, also in an HTML-like label.
fn literal(text: &str) -> String {
    visible(text).replace('\\', "\\\\")
}

fn label(node: &GraphNode, rows: &[String]) -> String {
    let divergence = if node.divergent { " divergent" } else { "" };
    let title = format!("{} {} {} {}{divergence}", node.label, node.title, node.detail, node.types);
    let rows = std::iter::once(&title).chain(rows);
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
