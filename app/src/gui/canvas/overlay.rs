//! What the window draws over a scene: the buttons that unfold it, and the key to an overview.

use egui::{Align2, Color32, FontId, Rect, Role, Sense, StrokeKind, Ui, WidgetInfo, vec2};
use isel_engine::report::scene::{Scene, Scheme};
use isel_engine::report::view::{Graph, GraphNode, NodeId, Side};

use crate::gui::theme;
use crate::gui::widgets::counted;

/// How far the buttons of a graph stick out sideways.
pub fn reach(graph: &Graph) -> f32 {
    if graph.nodes.iter().any(|node| node.hidden_operands + node.hidden_users > 0) {
        24.0
    } else {
        0.0
    }
}

/// A button above the node for its hidden operands, and one below for its users.
pub fn folds(ui: &Ui, node: &GraphNode, rect: Rect, zoom: f32) -> Option<(NodeId, Side)> {
    let theme = theme::of(ui);
    let buttons = [
        (Side::Operands, node.hidden_operands, "operand", rect.left_top() + vec2(6.0, -7.0) * zoom),
        (Side::Users, node.hidden_users, "user", rect.right_bottom() + vec2(9.0, -3.0) * zoom),
    ];
    let mut opened = None;
    for (side, count, noun, centre) in buttons.into_iter().filter(|button| button.1 > 0) {
        let text = ui.painter().layout_no_wrap(
            format!("+{count}"),
            FontId::proportional(10.5),
            theme.accent,
        );
        let pill = Rect::from_center_size(centre, text.size() + vec2(10.0, 1.0));
        let response = ui.interact(pill, ui.scope_id().with((node.id, side)), Sense::CLICK);
        let name = format!("{} has {} more", node.label, counted(count, noun));
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &name));
        let fill = if response.hovered() { theme.selected } else { theme.pane };
        ui.painter().rect(pill, 7.0, fill, (1.0, theme.accent), StrokeKind::Inside);
        ui.painter().galley(centre - text.size() / 2.0, text, theme.accent);
        if response.on_hover_text(format!("{name}. Click to unfold.")).clicked() {
            opened = Some((node.id, side));
        }
    }
    opened
}

pub fn legend(ui: &Ui, scene: &Scene, pane: Rect) {
    let theme = theme::of(ui);
    let scheme = if ui.visuals().dark_mode { Scheme::Dark } else { Scheme::Light };
    for (index, entry) in scene.legend().into_iter().enumerate() {
        let words = format!("{}× {}", entry.count, entry.name);
        let text = ui.painter().layout_no_wrap(words.clone(), FontId::monospace(10.5), theme.text);
        let corner = pane.left_top() + vec2(4.0, 4.0 + 15.0 * index as f32);
        let rect = Rect::from_min_size(corner, vec2(text.size().x + 20.0, 15.0));
        let response = ui.interact(rect, ui.scope_id().with(("legend", index)), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Label, true, &words));
        ui.painter().rect_filled(rect, 0.0, theme.canvas.gamma_multiply(0.9));
        let [red, green, blue] = entry.ink.rgb(scheme);
        let swatch = Align2::LEFT_CENTER.align_size_within_rect(vec2(9.0, 9.0), rect.shrink(3.0));
        ui.painter().rect_filled(swatch, 2.0, Color32::from_rgb(red, green, blue));
        ui.painter().galley(corner + vec2(16.0, 0.5), text, theme.text);
    }
}
