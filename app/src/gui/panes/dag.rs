//! The DAG of one block, with the phase strip above it and the stepper below.

use std::collections::HashMap;
use std::sync::Arc;

use egui::text::LayoutJob;
use egui::{Button, FontId, Frame, Key, Label, Margin, Panel, Slider, TextFormat, Ui};
use isel_engine::report::view::{
    BlockView, Change, FunctionView, Graph, GraphNode, Item, MachineBlockId, Milestone, NodeRef,
};
use isel_engine::source::Cancel;

use crate::gui::canvas::{Canvas, Framing, Mark, NodeLook};
use crate::gui::command::Command;
use crate::gui::session::{Moment, Session};
use crate::gui::task::Task;
use crate::gui::theme;
use crate::gui::views::View;
use crate::gui::widgets;

const STEPPER_HEIGHT: f32 = 48.0;

/// Which DAG the canvas holds.
#[derive(Clone, PartialEq)]
struct Shown {
    generation: u64,
    function: String,
    block: MachineBlockId,
    around: Option<NodeRef>,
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
    /// Whether only the selected value's neighbourhood is shown.
    is_focused: bool,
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
            phase_strip(ui, session, &block);
            widgets::right_aligned(ui, |ui| self.tools(ui, session));
        });
        let frame = Frame::new().fill(theme::of(ui).pane).inner_margin(Margin::symmetric(6, 0));
        Panel::bottom("stepper").frame(frame).exact_size(STEPPER_HEIGHT).show(ui, |ui| {
            ui.horizontal_centered(|ui| stepper(ui, session, &view, &block));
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
            Command::Fit => self.canvas.camera.frame(Framing::Whole),
            Command::Tidy => self.tidyings += 1,
            Command::ToggleNeighbourhood => self.is_focused ^= true,
            Command::FindNode => self.wants_search = true,
            _ => {}
        }
    }
}

impl DagPane {
    /// From right to left.
    fn tools(&mut self, ui: &mut Ui, session: &mut Session) {
        for (text, command, is_on) in
            [("Fit", Command::Fit, false), ("Focus", Command::ToggleNeighbourhood, self.is_focused)]
        {
            if ui.available_width() > 50.0 && widgets::command_button(ui, text, &command, is_on) {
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
        if let Some(graph) = self.canvas.graph().filter(|_| is_entered || response.changed()) {
            let found = || {
                graph
                    .nodes
                    .iter()
                    .filter(|node| self.finds(node))
                    .map(|node| NodeRef::new(graph.block, node.id))
            };
            let next = found()
                .find(|&node| is_entered && Some(node) > session.focus.subject())
                .or(found().next());
            next.into_iter().for_each(|node| session.focus.select(Item::Node(node)));
        }
    }

    fn finds(&self, node: &GraphNode) -> bool {
        let query = self.search.trim().to_lowercase();
        let is_label = query.strip_prefix('t').is_some_and(|digits| digits.parse::<u32>().is_ok());
        !query.is_empty()
            && if is_label {
                node.label == query
            } else {
                node.description.to_lowercase().contains(&query)
            }
    }

    fn lay_out(
        &mut self,
        ui: &Ui,
        session: &Session,
        view: &Arc<FunctionView>,
        block: MachineBlockId,
    ) {
        let around = session.focus.subject().filter(|node| self.is_focused && node.block == block);
        let wanted = Shown {
            generation: session.generation,
            function: view.name.clone(),
            block,
            around,
            tidyings: self.tidyings,
        };
        let position = session.position();
        let outcome = self.laying_out.poll(
            ui.ctx(),
            (session.generation, block, around, self.tidyings, position),
            || {
                let earlier =
                    self.canvas.graph().filter(|_| self.shown.as_ref() == Some(&wanted)).cloned();
                let view = view.clone();
                move |_: &Cancel| {
                    view.graph(block, position, around.map(|node| node.node), earlier.as_deref())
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
            self.canvas.camera.frame(Framing::Readable);
        }
        let step =
            matches!(session.moment, Moment::Step(_)).then(|| view.step(block, position)).flatten();
        let of_interest = session.focus.subject().or(view.stuck).filter(|node| node.block == block);
        if let Some(node) = step
            .and_then(|step| step.result)
            .or(of_interest.and_then(|node| view.follow(node, position)))
        {
            self.canvas.reveal(node);
        }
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
        let mut canvas = std::mem::take(&mut self.canvas);
        let has_tiles = canvas.graph().is_some_and(|graph| !graph.tiles.is_empty());
        let pointed = canvas.show(ui, &|node| {
            let own = NodeRef::new(block.id, node.id);
            let mark = match node.change.filter(|_| matches!(session.moment, Moment::Step(_))) {
                _ if view.stuck == Some(own) => Some(Mark::Stuck),
                _ if self.finds(node) => Some(Mark::Found),
                Some(Change::Rewired) => Some(Mark::Rewired),
                Some(_) => Some(Mark::Added),
                None => (node.since > phase_start && !has_tiles).then_some(Mark::Added),
            };
            NodeLook {
                emphasis: session.focus.emphasis(|links| links.nodes.contains(&own)),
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
        if pointed.clicked_background {
            session.focus.clear();
        }
    }
}

/// Each phase with the number of its steps. One that changed nothing is faint.
fn phase_strip(ui: &mut Ui, session: &mut Session, block: &BlockView) {
    let theme = theme::of(ui);
    ui.spacing_mut().item_spacing.x = 2.0;
    for phase in Milestone::ALL {
        let (steps, is_shown) = (block.steps_to(phase), session.milestone() == phase);
        let colour = match (block.has_reached(phase), steps) {
            (false, _) => theme.error,
            _ if is_shown => theme.strong_text,
            (true, 0) => theme.weak_text,
            (true, _) => theme.text,
        };
        let mut job = LayoutJob::simple_singleline(
            phase.name().into(),
            FontId::proportional(theme::BODY_SIZE),
            colour,
        );
        if phase != Milestone::Built && steps > 0 {
            let format = TextFormat::simple(
                FontId::proportional(10.0),
                if is_shown { theme.text } else { theme.weak_text },
            );
            job.append(
                &steps.to_string(),
                4.0,
                TextFormat { valign: egui::Align::Center, ..format },
            );
        }
        let command = Command::GoTo(phase);
        let hint = format!(
            "{}\n{}\nSteps in this phase: {steps}",
            command.hint(ui.ctx()),
            phase.meaning()
        );
        if ui
            .add(Button::selectable(is_shown, job))
            .accessible_name(command.title())
            .on_hover_text(hint)
            .clicked()
        {
            session.send(command);
        }
    }
    ui.spacing_mut().item_spacing.x = 4.0;
}

fn stepper(ui: &mut Ui, session: &mut Session, view: &FunctionView, block: &BlockView) {
    let theme = theme::of(ui);
    ui.spacing_mut().item_spacing.x = 4.0;
    ui.spacing_mut().slider_width = (ui.available_width() * 0.14).clamp(50.0, 180.0);
    let mut position = session.position();
    if widgets::command_button(ui, "‹", &Command::PreviousStep, false) {
        session.send(Command::PreviousStep);
    }
    let slider = ui
        .add(Slider::new(&mut position, 1..=block.last_position.max(1)).show_value(false))
        .accessible_name("Step");
    if slider.dragged() || (slider.changed() && position != session.position().max(1)) {
        session.moment = Moment::Step(position);
    }
    if widgets::command_button(ui, "›", &Command::NextStep, false) {
        session.send(Command::NextStep);
    }
    ui.add_space(4.0);
    let size = theme::SMALL_SIZE;
    let mut job = match (session.moment, view.step(block.id, position)) {
        (Moment::Step(_), Some(step)) => {
            let mut job = widgets::prose_job(
                &format!("{position}/{} {}  ", block.last_position, step.activity),
                size,
                theme.weak_text,
            );
            widgets::append_prose(&mut job, &format!("`{}` ", step.name), size, theme.accent);
            widgets::append_prose(
                &mut job,
                &format!("{}  `{}`", step.why, step.effect),
                size,
                theme.text,
            );
            job
        }
        _ if !block.has_reached(session.milestone()) => widgets::prose_job(
            "Compiling stopped here. The Why pane has the reason.",
            size,
            theme.error,
        ),
        _ => widgets::prose_job(session.milestone().meaning(), size, theme.weak_text),
    };
    job.wrap.max_rows = 3;
    job.wrap.max_width = ui.available_width();
    ui.add(Label::new(ui.painter().layout_job(job)));
}
