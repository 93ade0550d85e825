//! The whole drawing in a corner, while only a part of it is in sight.

use egui::emath::TSTransform;
use egui::{Align2, Color32, Mesh, Rect, Role, Sense, StrokeKind, Ui, Vec2, WidgetInfo, vec2};

use super::Camera;
use crate::gui::theme;

const LARGEST: Vec2 = vec2(110.0, 110.0);
const SMALLEST: Vec2 = vec2(36.0, 36.0);

pub fn show(
    ui: &Ui,
    camera: &mut Camera,
    pane: Rect,
    bounds: Rect,
    boxes: impl Iterator<Item = (Rect, Color32)>,
) {
    let sight = camera.to_screen(pane).inverse() * pane;
    if sight.expand(20.0).contains_rect(bounds) || pane.size().min_elem() < 1.5 * LARGEST.y {
        return;
    }
    let theme = theme::of(ui);
    let scale = (LARGEST / bounds.size()).min_elem();
    let frame = Align2::RIGHT_BOTTOM.align_size_within_rect(
        (bounds.size() * scale).max(SMALLEST) + Vec2::splat(8.0),
        pane.shrink(8.0),
    );
    let to_map = TSTransform::new(frame.center() - bounds.center() * scale, scale);
    let response = ui.interact(frame, ui.scope_id().with("minimap"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, "Minimap"));
    if let Some(pointer) = response.interact_pointer_pos() {
        camera.look_at(to_map.inverse() * pointer);
        ui.request_repaint();
    }
    let painter = ui.painter_at(frame);
    painter.rect(
        frame,
        4.0,
        theme.pane.gamma_multiply(0.92),
        (1.0, theme.border),
        StrokeKind::Inside,
    );
    let mut mesh = Mesh::default();
    boxes.for_each(|(rect, colour)| mesh.add_colored_rect((to_map * rect).expand(0.3), colour));
    painter.add(mesh);
    let seen = (to_map * sight).expand(1.0).intersect(frame.shrink(1.0));
    painter.rect(
        seen,
        2.0,
        theme.accent.gamma_multiply(0.1),
        (1.0, theme.accent),
        StrokeKind::Inside,
    );
}
