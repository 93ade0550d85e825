//! A block's DAG at one position, laid out.

use rustc_hash::{FxHashMap, FxHashSet};

use super::folding::{Folding, Selection, chain_sources};
use super::node::{is_spelled_in_place, shorten, text_width};
use super::{EdgeKind, FunctionView, GraphNode, MachineBlockId, Milestone, NodeId};
use crate::dag::{Journal, Node, Snapshot, ValueType};
use crate::report::layout::{self, Edge, Layout, Point, Port};

/// How many edges away from a value its neighbourhood ends.
const NEIGHBOURHOOD: usize = 2;
const MAX_TILE_LABEL: usize = 26;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    Added,
    /// It has got another operand.
    Rewired,
}

/// From an operand down to its user. Both are indices into [`Graph::nodes`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GraphEdge {
    pub from: usize,
    pub to: usize,
    pub kind: EdgeKind,
    /// Join them by curves that are vertical at both ends.
    pub points: Vec<Point>,
}

/// A match that is yet to be made, over the nodes that it will cover.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tile {
    /// An index into [`FunctionView::matches`].
    pub matched: usize,
    /// The instructions. In [`GraphNode::PORT_SIZE`] it is no wider than the root.
    pub label: String,
    /// Indices into [`Graph::nodes`], the root first.
    pub nodes: Vec<usize>,
    /// Indices into [`Graph::edges`] of those within the tile.
    pub edges: Vec<usize>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Graph {
    pub block: MachineBlockId,
    pub position: usize,
    /// By ascending id.
    pub nodes: Vec<GraphNode>,
    /// By ascending user.
    pub edges: Vec<GraphEdge>,
    pub tiles: Vec<Tile>,
    /// Whether the nodes of the earlier graph are where they were.
    pub kept_places: bool,
    layout: Layout,
}

impl Graph {
    /// The place of a node in [`Graph::nodes`].
    pub fn index_of(&self, id: NodeId) -> Option<usize> {
        self.nodes.binary_search_by_key(&id, |node| node.id).ok()
    }

    /// For each node, the one of `earlier` whose place it takes; `None` if too little is left of
    /// `earlier` for its places to be of any use.
    fn heirs(&self, earlier: &Graph, journal: &Journal) -> Option<Vec<Option<usize>>> {
        let mut former: Vec<_> = self.nodes.iter().map(|node| earlier.index_of(node.id)).collect();
        let survivors = former.iter().flatten().count();
        let is_one_step = self.position.abs_diff(earlier.position) == 1;
        if earlier.block != self.block
            || (!is_one_step && 2 * survivors < self.nodes.len().max(earlier.nodes.len()))
        {
            return None;
        }
        let mut taken: FxHashSet<usize> = former.iter().flatten().copied().collect();
        // A rule makes the node that replaces its subject last.
        for (node, former) in
            self.nodes.iter().zip(&mut former).rev().filter(|(_, former)| former.is_none())
        {
            let ancestor =
                journal.follow(node.id, earlier.position).and_then(|id| earlier.index_of(id));
            *former = ancestor.filter(|&index| taken.insert(index));
        }
        Some(former)
    }
}

impl FunctionView {
    /// With `around`, only that node's neighbourhood. The nodes of `earlier`, a graph of this same
    /// view, keep their places unless most of them are gone.
    pub fn graph(
        &self,
        block: MachineBlockId,
        position: usize,
        around: Option<NodeId>,
        earlier: Option<&Graph>,
    ) -> Option<Graph> {
        let journal = self.journal(block)?;
        self.graph_of(block, position, earlier, |dag, position| {
            let centre = around.and_then(|id| journal.follow(id, position));
            let near = centre.map(|id| neighbourhood(dag, id));
            Selection::of(dag, |id| near.as_ref().is_none_or(|near| near.contains(&id)))
        })
    }

    /// Like [`FunctionView::graph`], with only the nodes that `folding` asks for. It may name nodes
    /// of any position.
    pub fn folded_graph(
        &self,
        block: MachineBlockId,
        position: usize,
        folding: &Folding,
        earlier: Option<&Graph>,
    ) -> Option<Graph> {
        let journal = self.journal(block)?;
        self.graph_of(block, position, earlier, |dag, position| {
            let follow = |id: NodeId| journal.follow(id, position);
            let has_box = |id: &NodeId| dag.node(*id).is_some_and(|it| !is_spelled_in_place(it));
            // If the centre has become a constant, the block's end is as good a place as any.
            let centre =
                folding.centre.map(|id| follow(id).filter(has_box).unwrap_or(dag.root.node));
            let opened = folding.opened.iter().filter_map(|&(id, side)| Some((follow(id)?, side)));
            self.fold(block, dag, &Folding { centre, opened: opened.collect() })
        })
    }

    /// The most nodes that the block's DAG has at the end of any phase.
    pub fn node_count(&self, block: MachineBlockId) -> usize {
        let Some((journal, view)) = self.journal(block).zip(self.block(block)) else { return 0 };
        let count_at = |position: usize| {
            let made = (0..position).flat_map(|step| super::matches::additions(journal, step));
            made.filter(|&id| journal.is_alive_at(id, position)).count()
        };
        Milestone::ALL.map(|it| count_at(view.position_of(it))).into_iter().max().unwrap_or(0)
    }

    /// Every node with its line of a DAG dump, for a search that reaches what is folded away.
    pub fn describe_nodes(&self, block: MachineBlockId, position: usize) -> Vec<(NodeId, String)> {
        let Some(journal) = self.journal(block) else { return Vec::new() };
        let dag = journal.snapshot(position.min(journal.steps().len()));
        let nodes = dag.nodes.iter().filter(|node| !is_spelled_in_place(node));
        nodes.map(|it| (it.id, GraphNode::new(self.set(), &dag, it, 0.0).description)).collect()
    }

    fn graph_of(
        &self,
        block: MachineBlockId,
        position: usize,
        earlier: Option<&Graph>,
        choose: impl FnOnce(&Snapshot, usize) -> Selection,
    ) -> Option<Graph> {
        let journal = self.journal(block)?;
        let position = position.min(journal.steps().len());
        let dag = journal.snapshot(position);
        let Selection { nodes: shown, hidden } = choose(&dag, position);

        let matches = self.matches_in(block).filter(|(_, matched)| !matched.made.is_empty());
        let labels: FxHashMap<NodeId, (usize, String)> = matches
            .map(|(index, matched)| {
                (matched.root.node, (index, shorten(&matched.label(), MAX_TILE_LABEL)))
            })
            .collect();
        let last_step =
            position.checked_sub(1).filter(|&step| step > 0).map(|step| &journal.steps()[step]);
        let before = last_step.map(|_| journal.snapshot(position - 1));
        let boxed = |(node, (hidden_operands, hidden_users)): (&Node, (usize, usize))| {
            let label_width = labels
                .get(&node.id)
                .map_or(0.0, |(_, label)| text_width(label, GraphNode::PORT_SIZE));
            let change = before.as_ref().and_then(|before| match before.node(node.id) {
                None => Some(Change::Added),
                Some(old) => {
                    (old.operands != dag.node(node.id)?.operands).then_some(Change::Rewired)
                }
            });
            let (since, ir_line) = (journal.born(node.id) + 1, self.first_line(journal, node.id));
            GraphNode {
                change,
                since,
                ir_line,
                colour_line: self.colour_line(ir_line),
                hidden_operands,
                hidden_users,
                ..GraphNode::new(self.set(), &dag, node, label_width + 4.0)
            }
        };
        let nodes = shown.iter().zip(hidden).map(boxed).collect();
        let mut graph = Graph {
            block,
            position,
            nodes,
            edges: Vec::new(),
            tiles: Vec::new(),
            kept_places: false,
            layout: Layout::default(),
        };
        let shape = connect(&mut graph, &dag, &shown);
        graph.layout =
            match earlier.and_then(|earlier| Some((earlier, graph.heirs(earlier, journal)?))) {
                Some((earlier, former)) => {
                    graph.kept_places = true;
                    Layout::after(&shape, &earlier.layout, &former)
                }
                None => Layout::new(&shape),
            };
        for (node, &corner) in graph.nodes.iter_mut().zip(&graph.layout.corners) {
            node.corner = corner;
        }
        for (edge, route) in graph.edges.iter_mut().zip(std::mem::take(&mut graph.layout.routes)) {
            edge.points = route;
        }
        if position >= self.block(block)?.position_of(Milestone::Legal) {
            let tiles =
                graph.nodes.iter().filter_map(|node| self.tile(&graph, labels.get(&node.id)?));
            graph.tiles = tiles.collect();
        }
        Some(graph)
    }

    fn tile(&self, graph: &Graph, &(matched, ref label): &(usize, String)) -> Option<Tile> {
        let found =
            Some(&self.matches[matched]).filter(|found| found.position >= graph.position)?;
        let nodes: Vec<usize> = found.covered.iter().filter_map(|&id| graph.index_of(id)).collect();
        let into = |&node: &usize| {
            graph.edges.partition_point(|edge| edge.to < node)
                ..graph.edges.partition_point(|edge| edge.to <= node)
        };
        let is_inside = |&edge: &usize| {
            graph.edges[edge].kind == EdgeKind::Data && nodes.contains(&graph.edges[edge].from)
        };
        let edges = nodes.iter().flat_map(into).filter(is_inside).collect();
        Some(Tile { matched, label: label.clone(), nodes, edges })
    }
}

/// Adds the edges between the nodes `shown`, and gives the shape to lay out.
fn connect(graph: &mut Graph, dag: &Snapshot, shown: &[Node]) -> layout::Graph {
    let (mut edges, mut drawn) = (Vec::new(), Vec::new());
    for (to, node) in shown.iter().enumerate() {
        let ports = node.operands.iter().zip(&graph.nodes[to].operands);
        let sources = ports.flat_map(|(&operand, port)| {
            let is_folded =
                operand.ty == ValueType::CHAIN && graph.index_of(operand.node).is_none();
            let sources = if is_folded { chain_sources(dag, operand) } else { vec![operand] };
            sources.into_iter().map(move |source| (source, port))
        });
        for (operand, port) in sources.collect::<Vec<_>>() {
            let Some(from) = graph.index_of(operand.node) else { continue };
            let start =
                Port { node: from, x: graph.nodes[from].results[usize::from(operand.result)].x };
            edges.push(Edge {
                from: start,
                to: Port { node: to, x: (port.left + port.width / 2.0).round() },
            });
            drawn.push(GraphEdge { from, to, kind: EdgeKind::of(operand.ty), points: Vec::new() });
        }
    }
    graph.edges = drawn;
    let widths = graph.nodes.iter().map(|node| node.width).collect();
    layout::Graph { node_height: GraphNode::HEIGHT, widths, edges }
}

/// Chains count only at the centre, or a token factor would bring in every store.
fn neighbourhood(dag: &Snapshot, centre: NodeId) -> FxHashSet<NodeId> {
    let mut near = FxHashSet::from_iter([centre]);
    for distance in 0..NEIGHBOURHOOD {
        let mut next = near.clone();
        for node in &dag.nodes {
            let is_followed = |operand: &&crate::dag::Value| {
                (distance == 0 || operand.ty != ValueType::CHAIN)
                    && dag.node(operand.node).is_some_and(|it| !is_spelled_in_place(it))
            };
            for operand in node.operands.iter().filter(is_followed) {
                if near.contains(&node.id) || near.contains(&operand.node) {
                    next.extend([node.id, operand.node]);
                }
            }
        }
        near = next;
    }
    near
}
