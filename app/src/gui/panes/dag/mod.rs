//! The DAG of one block, with the phase strip above it and the stepper below.

mod scope;
mod timeline;

use std::collections::HashMap;
use std::sync::Arc;

use egui::{Frame, Key, Margin, Panel, Ui};
use isel_engine::report::view::{
    BlockView, Change, Folding, FunctionView, Graph, Item, MachineBlockId, Milestone, NodeRef,
};
use isel_engine::source::Cancel;

use crate::gui::canvas::{Canvas, Framing, Mark, NodeLook};
use crate::gui::command::Command;
use crate::gui::session::{Emphasis, Moment, Session};
use crate::gui::task::Task;
use crate::gui::theme;
use crate::gui::views::View;
use crate::gui::widgets;
use scope::Scope;

const STEPPER_HEIGHT: f32 = 48.0;

/// Which DAG the canvas holds.
#[derive(Clone, PartialEq)]
struct Shown {
    generation: u64,
    function: String,
    block: MachineBlockId,
    folding: Option<Folding>,
    tidyings: u32,
}

#[derive(Default)]
pub struct DagPane {
    /// Texts to show on nodes.
    pub badges: HashMap<NodeRef, String>,
    canvas: Canvas,
    laying_out: Task<Option<Graph>>,
    shown: Option<Shown>,
    crash: Option<String>,
    scope: Scope,
    /// How often a fresh layout has been asked for.
    tidyings: u32,
    search: String,
    wants_search: bool,
    seen: u64,
}

impl View for DagPane {
    fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let (Some(view), Some(block)) = (session.view.clone(), session.block().cloned()) else {
            let text = if session.view.is_some() {
                "Compiling stopped before a DAG was built."
            } else {
                "The DAG of a function appears here."
            };
            return widgets::placeholder(ui, text);
        };
        widgets::toolbar(ui, |ui| {
            timeline::phases(ui, session, &block);
            widgets::right_aligned(ui, |ui| self.tools(ui, session, &view, block.id));
        });
        let frame = Frame::new().fill(theme::of(ui).pane).inner_margin(Margin::symmetric(6, 0));
        Panel::bottom("stepper").frame(frame).exact_size(STEPPER_HEIGHT).show(ui, |ui| {
            ui.horizontal_centered(|ui| timeline::stepper(ui, session, &view, &block));
        });
        self.lay_out(ui, session, &view, block.id);
        match &self.crash {
            Some(crash) => widgets::page(ui, |ui| widgets::error_card(ui, crash)),
            None => self.draw(ui, session, &view, &block),
        }
    }

    fn graph(&self, session: &Session) -> Option<Arc<Graph>> {
        let (graph, shown) = (self.canvas.graph()?, self.shown.as_ref()?);
        let wanted = (session.generation, session.block()?.id, session.position());
        ((shown.generation, graph.block, graph.position) == wanted).then(|| graph.clone())
    }

    fn receive(&mut self, command: &Command, _: &mut Session) {
        match command {
            Command::Fit => {
                self.scope.is_surveying = true;
                self.canvas.camera.frame(Framing::Whole);
            }
            Command::Tidy => self.tidyings += 1,
            Command::ToggleNeighbourhood => self.scope.toggle(),
            Command::Find | Command::FindNode => self.wants_search = true,
            _ => {}
        }
    }
}

impl DagPane {
    /// From right to left.
    fn tools(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        view: &FunctionView,
        block: MachineBlockId,
    ) {
        for (text, command, is_on) in [
            ("Fit", Command::Fit, false),
            ("Focus", Command::ToggleNeighbourhood, self.scope.is_focused()),
        ] {
            if widgets::command_button(ui, text, &command, is_on) {
                session.send(command);
            }
        }
        if ui.available_width() < 50.0 && !self.wants_search && self.search.is_empty() {
            return;
        }
        let response = widgets::field(
            ui,
            &mut self.search,
            "Find node",
            (ui.available_width() - 16.0).clamp(40.0, 150.0),
        );
        let is_entered = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if std::mem::take(&mut self.wants_search) || is_entered {
            response.request_focus();
        }
        if is_entered || response.changed() {
            let nodes = view.describe_nodes(block, session.position()).into_iter();
            let found = nodes.filter(|(_, description)| self.finds(description));
            let found: Vec<_> = found.map(|(id, _)| NodeRef::new(block, id)).collect();
            let next =
                found.iter().find(|&&node| is_entered && Some(node) > session.focus.subject());
            next.or(found.first())
                .into_iter()
                .for_each(|&node| session.focus.select(Item::Node(node)));
        }
    }

    /// A node's description starts with its label, as `t7: `.
    fn finds(&self, description: &str) -> bool {
        let query = self.search.trim().to_lowercase();
        match query.strip_prefix('t').is_some_and(|digits| digits.parse::<u32>().is_ok()) {
            true => description.split(':').next() == Some(&query),
            false => !query.is_empty() && description.to_lowercase().contains(&query),
        }
    }

    fn lay_out(
        &mut self,
        ui: &Ui,
        session: &Session,
        view: &Arc<FunctionView>,
        block: MachineBlockId,
    ) {
        let folding = self.scope.folding(session, view, block, ui.available_width());
        let wanted = Shown {
            generation: session.generation,
            function: view.name.clone(),
            block,
            folding: folding.clone(),
            tidyings: self.tidyings,
        };
        let position = session.position();
        let outcome = self.laying_out.poll(
            ui.ctx(),
            (session.generation, block, &folding, self.tidyings, position),
            || {
                let earlier =
                    self.canvas.graph().filter(|_| self.shown.as_ref() == Some(&wanted)).cloned();
                let (view, folding) = (view.clone(), folding.clone());
                move |_: &Cancel| match folding {
                    Some(folding) => {
                        view.folded_graph(block, position, &folding, earlier.as_deref())
                    }
                    None => view.graph(block, position, None, earlier.as_deref()),
                }
            },
        );
        let Some(outcome) = outcome else { return };
        self.crash = outcome.as_ref().err().cloned();
        let before = self.shown.replace(wanted.clone());
        let continues = before
            .as_ref()
            .is_some_and(|before| (before.generation, before.block) == (wanted.generation, block));
        self.canvas.set_graph(ui, outcome.ok().flatten().map(Arc::new), continues);
        if before.is_none_or(|before| Shown { generation: wanted.generation, ..before } != wanted) {
            self.canvas.camera.frame(if self.scope.is_surveying {
                Framing::Whole
            } else {
                Framing::Readable
            });
        }
        let step =
            matches!(session.moment, Moment::Step(_)).then(|| view.step(block, position)).flatten();
        let result = step.and_then(|step| step.result);
        if let Some(node) =
            result.filter(|&id| self.canvas.graph().is_some_and(|it| it.index_of(id).is_none()))
        {
            self.scope.centre_on(node);
            ui.request_repaint();
        }
        let centre = folding.and_then(|it| it.opened.last().map(|&(node, _)| node).or(it.centre));
        let of_interest = session.focus.subject().or(view.stuck).filter(|node| node.block == block);
        let of_interest = centre.map(|node| NodeRef::new(block, node)).or(of_interest);
        let node = result.or(of_interest.and_then(|node| view.follow(node, position)));
        node.filter(|_| !self.scope.is_surveying).into_iter().for_each(|it| self.canvas.reveal(it));
    }

    fn draw(&mut self, ui: &mut Ui, session: &mut Session, view: &FunctionView, block: &BlockView) {
        // While another DAG is being laid out, the nodes on the canvas are not the view's.
        let is_current = self
            .shown
            .as_ref()
            .is_some_and(|shown| (shown.generation, shown.block) == (session.generation, block.id));
        let subject = session
            .focus
            .news(&mut self.seen)
            .and_then(|links| links.subject)
            .filter(|node| node.block == block.id);
        if let Some(node) = subject.and_then(|node| view.follow(node, session.position())) {
            self.canvas.reveal(node);
        }
        // In the first and the last phase every node is new, which says nothing.
        let phase_start = match session.moment {
            Moment::Phase(Milestone::Built | Milestone::Selected) | Moment::Step(_) => usize::MAX,
            Moment::Phase(phase) => block.position_of(phase) - block.steps_to(phase),
        };
        // Of all that a line of source has become, only the subject stands out.
        let is_of_source = matches!(session.focus.selected(), Some(Item::Source(_)));
        let sole = session.focus.subject().filter(|node| is_of_source && node.block == block.id);
        let sole = sole.and_then(|node| view.follow(node, session.position()));
        let mut canvas = std::mem::take(&mut self.canvas);
        let has_tiles = canvas.graph().is_some_and(|graph| !graph.tiles.is_empty());
        let pointed = canvas.show(ui, &|node| {
            let own = NodeRef::new(block.id, node.id);
            let mark = match node.change.filter(|_| matches!(session.moment, Moment::Step(_))) {
                _ if view.stuck == Some(own) => Some(Mark::Stuck),
                _ if self.finds(&node.description) => Some(Mark::Found),
                Some(Change::Rewired) => Some(Mark::Rewired),
                Some(_) => Some(Mark::Added),
                None => (node.since > phase_start && !has_tiles).then_some(Mark::Added),
            };
            NodeLook {
                emphasis: match session.focus.emphasis(|links| links.nodes.contains(&own)) {
                    Emphasis::Selected if sole.is_some_and(|id| id != node.id) => Emphasis::Hovered,
                    emphasis => emphasis,
                },
                mark,
                badge: self.badges.get(&own).cloned(),
            }
        });
        self.canvas = canvas;
        let item = |node| Item::Node(NodeRef::new(block.id, node));
        pointed
            .hovered
            .filter(|_| is_current)
            .into_iter()
            .for_each(|node| session.focus.hover(item(node)));
        pointed
            .clicked
            .filter(|_| is_current)
            .into_iter()
            .for_each(|node| session.focus.select(item(node)));
        if let Some((node, side)) = pointed.opened.filter(|_| is_current) {
            self.scope.open(node, side);
            ui.request_repaint();
        }
        if pointed.clicked_background {
            session.focus.clear();
        }
    }
}
