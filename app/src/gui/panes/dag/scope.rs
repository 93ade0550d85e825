//! How much of a DAG is drawn. A small one is drawn whole, and a large one around the selection.

use isel_engine::report::view::{Folding, FunctionView, MachineBlockId, NodeId, Side};

use crate::gui::session::Session;

/// More nodes than this do not fit a pane at a size that can be read.
const LARGE: usize = 48;
/// A pane narrower than this holds half as many.
const NARROW: f32 = 360.0;

#[derive(Default)]
pub struct Scope {
    /// Whether the whole DAG is shown for a look from afar, until the next selection.
    pub is_surveying: bool,
    /// Whether to keep to the selection's surroundings, if the user has said.
    wish: Option<bool>,
    /// The session's generation and the block that the rest is about.
    place: Option<(u64, MachineBlockId)>,
    node_count: usize,
    is_large: bool,
    around: Folding,
    seen: u64,
}

impl Scope {
    pub fn is_focused(&self) -> bool {
        !self.is_surveying && self.wish.unwrap_or(self.is_large)
    }

    pub fn toggle(&mut self) {
        let wish = !self.is_focused();
        (self.wish, self.is_surveying) = ((wish != self.is_large).then_some(wish), false);
    }

    pub fn centre_on(&mut self, node: NodeId) {
        if self.around.centre.replace(node) != Some(node) {
            self.around.opened.clear();
        }
    }

    pub fn open(&mut self, node: NodeId, side: Side) {
        self.around.opened.push((node, side));
    }

    /// `None` for every node, plumbing included.
    pub fn folding(
        &mut self,
        session: &Session,
        view: &FunctionView,
        block: MachineBlockId,
        width: f32,
    ) -> Option<Folding> {
        let is_elsewhere =
            self.place.replace((session.generation, block)) != Some((session.generation, block));
        if is_elsewhere {
            (self.node_count, self.is_surveying) = (view.node_count(block), false);
            self.around = Folding::default();
            let stuck = view.stuck.filter(|node| node.block == block).map(|it| it.node);
            self.around.centre = stuck.or_else(|| view.typical_node(block));
        }
        self.is_large = self.node_count > if width < NARROW { LARGE / 2 } else { LARGE };
        let is_news = session.focus.news(&mut self.seen).is_some();
        if let Some(subject) = session.focus.subject().filter(|it| it.block == block)
            && (is_news || is_elsewhere)
        {
            self.centre_on(subject.node);
            self.is_surveying = false;
        }
        if self.is_focused() {
            Some(self.around.clone())
        } else {
            self.is_large.then(Folding::default)
        }
    }
}
