//! The function's blocks and branches. Clicking a block shows its DAG.

use egui::{Align2, Rect, Role, Sense, Stroke, StrokeKind, Ui, WidgetInfo, vec2};
use isel_engine::report::view::{EdgeKind, FlowBlock, FlowGraph, GraphNode, MachineBlockId};
use isel_engine::source::Cancel;

use super::Pane;
use crate::gui::canvas::{self, Brush, Camera, Framing};
use crate::gui::command::Command;
use crate::gui::session::Session;
use crate::gui::task::Task;
use crate::gui::theme;
use crate::gui::views::View;
use crate::gui::widgets::{self, FindBar};

#[derive(Default)]
pub struct FlowPane {
    camera: Camera,
    laying_out: Task<FlowGraph>,
    bounds: Option<Rect>,
    /// The block that was last brought into sight.
    revealed: Option<MachineBlockId>,
    find: FindBar,
}

fn rect_of(block: &FlowBlock) -> Rect {
    Rect::from_min_size(canvas::position(block.corner), vec2(block.width, FlowBlock::HEIGHT))
}

impl View for FlowPane {
    fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(view) = session.view.clone().filter(|view| !view.blocks.is_empty()) else {
            return widgets::placeholder(ui, "The blocks of a function appear here.");
        };
        widgets::toolbar(ui, |ui| {
            let passes: Vec<_> = view.preparations.iter().map(|pass| pass.name).collect();
            let text = if passes.is_empty() {
                "Click a block to see its DAG.".into()
            } else {
                format!("After the IR passes {}", passes.join(", "))
            };
            ui.add(
                egui::Label::new(egui::RichText::new(text).small().weak())
                    .truncate()
                    .show_tooltip_when_elided(false),
            )
            .on_hover_ui(|ui| {
                view.preparations.iter().for_each(|pass| {
                    _ = widgets::prose(ui, &format!("`{}`: {}", pass.name, pass.why))
                });
                ui.weak("Click a block to see its DAG.");
            });
        });
        let outcome = self.laying_out.get(ui.ctx(), session.generation, || {
            let view = view.clone();
            move |_: &Cancel| view.control_flow()
        });
        let Some(flow) = widgets::arrived(ui, outcome).filter(|flow| !flow.blocks.is_empty())
        else {
            return;
        };
        let found = self.find.in_rows(ui, flow.blocks.len(), |at| flow.blocks[at].title.clone());
        found.go_to.into_iter().for_each(|index| session.choose_block(flow.blocks[index].id));
        let response = canvas::background(ui, "Control flow canvas");
        let bounds = flow
            .blocks
            .iter()
            .map(rect_of)
            .fold(Rect::NOTHING, Rect::union)
            .expand2(vec2(24.0, 0.0));
        if self.bounds.replace(bounds) != Some(bounds) {
            self.camera.frame(Framing::Readable);
            self.revealed = None;
        }
        self.camera.update(ui, &response, bounds, rect_of(&flow.blocks[0]).center());
        let shown =
            flow.blocks.iter().find(|it| session.block().is_some_and(|own| own.id == it.id));
        if let Some(block) = shown.filter(|it| self.revealed.replace(it.id) != Some(it.id)) {
            self.camera.reveal(rect_of(block), response.rect);
            self.camera.update(ui, &response, bounds, bounds.center());
        }
        let theme = theme::of(ui);
        let brush =
            Brush { painter: ui.painter(), theme, to_screen: self.camera.to_screen(response.rect) };
        for edge in &flow.edges {
            let points: Vec<_> = edge.points.iter().copied().map(canvas::position).collect();
            let (kind, tip) = if edge.is_backward {
                (EdgeKind::Chain, points[0])
            } else {
                (EdgeKind::Data, points[points.len() - 1])
            };
            brush.edge(&points, kind, false);
            brush.arrowhead(tip, edge.is_backward, brush.edge_colour(kind));
        }
        for block in flow.blocks.iter().filter(|block| brush.sees(rect_of(block).expand(20.0))) {
            let (rect, zoom) = (brush.to_screen * rect_of(block), brush.zoom());
            let is_shown = session.block().is_some_and(|shown| shown.id == block.id);
            let response = ui.interact(rect, ui.scope_id().with(block.id), Sense::CLICK);
            response.widget_info(|| {
                WidgetInfo::selected(
                    Role::Button,
                    true,
                    is_shown,
                    format!("Block {}: {}", block.title, block.details.join("; ")),
                )
            });
            if block.loops_to_itself {
                ui.painter().circle_stroke(
                    rect.right_center() + vec2(4.0 * zoom, 0.0),
                    9.0 * zoom,
                    (1.2, theme.chain_edge),
                );
            }
            let border = match view.stuck.is_some_and(|node| node.block == block.id) {
                true => theme.error,
                false if is_shown || response.hovered() => theme.accent,
                false => theme.node_border,
            };
            let cost = view.cost_of(block.id);
            let heat = cost.map_or(0, |cost| cost.loop_depth.min(3)) as f32 * 0.14;
            ui.painter().rect(
                rect,
                5.0 * zoom,
                if is_shown {
                    theme.selected
                } else {
                    theme.node.lerp_to_gamma(theme.warning, heat)
                },
                Stroke::new(1.2, border),
                StrokeKind::Inside,
            );
            let lines = [
                (&block.title, GraphNode::TITLE_SIZE, theme.strong_text, -14.0),
                (&block.details[0], GraphNode::PORT_SIZE, theme.text, 2.0),
                (&block.details[1], GraphNode::PORT_SIZE, theme.weak_text, 15.0),
            ];
            for (text, size, colour, down) in lines {
                let centre = rect.center() + vec2(0.0, down * zoom);
                ui.painter().text(centre, Align2::CENTER_CENTER, text, brush.font(size), colour);
            }
            let response = response.on_hover_ui(|ui| match cost {
                Some(cost) => {
                    super::summary::explain_mix(ui, cost, view.compilation.job().family())
                }
                None => _ = ui.label("No instruction is left in this block."),
            });
            if response.clicked() {
                session.choose_block(block.id);
                session.send(Command::ShowPane(Pane::Dag));
            }
        }
    }

    fn receive(&mut self, command: &Command, _: &mut Session) {
        self.find.receive(command);
        if *command == Command::Fit {
            self.camera.frame(Framing::Whole);
        }
    }
}
