//! Which part of a drawing is in sight.

use egui::emath::TSTransform;
use egui::{Pos2, Rangef, Rect, Response, Ui, Vec2, vec2};

const ZOOM: Rangef = Rangef { min: 0.002, max: 3.0 };
/// Left alone, the camera keeps to where text is readable and not outsized.
const READABLE_ZOOM: Rangef = Rangef { min: 0.76, max: 1.1 };
const MARGIN: f32 = 14.0;
/// So much of the drawing always stays in sight.
const FOOTHOLD: f32 = 60.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Framing {
    /// As much as can be read.
    #[default]
    Readable,
    Whole,
    /// As the user has left it.
    Free,
}

#[derive(Debug)]
pub struct Camera {
    framing: Framing,
    /// The point of the drawing in the middle of the pane.
    centre: Pos2,
    zoom: f32,
    /// The size of pane that the framing was worked out for.
    framed_for: Option<Vec2>,
}

impl Default for Camera {
    fn default() -> Self {
        Self { framing: Framing::default(), centre: Pos2::ZERO, zoom: 1.0, framed_for: None }
    }
}

impl Camera {
    pub fn frame(&mut self, framing: Framing) {
        (self.framing, self.framed_for) = (framing, None);
    }

    /// For a drawing that has changed: frames it again unless the user has moved the camera.
    pub fn reframe(&mut self) {
        self.framed_for = None;
    }

    pub fn look_at(&mut self, point: Pos2) {
        (self.centre, self.framing) = (point, Framing::Free);
    }

    pub fn zoom_in_on(&mut self, point: Pos2) {
        self.look_at(point);
        self.zoom = ZOOM.clamp((self.zoom * 1.5).max(READABLE_ZOOM.min));
    }

    /// Brings a part of the drawing into sight, close enough to read.
    pub fn reveal(&mut self, part: Rect, pane: Rect) {
        let is_too_far = self.zoom < READABLE_ZOOM.min / 2.0;
        if is_too_far || !pane.contains_rect(self.to_screen(pane) * part) {
            self.zoom = if is_too_far { READABLE_ZOOM.min } else { self.zoom };
            self.centre = part.center();
        }
    }

    pub fn to_screen(&self, pane: Rect) -> TSTransform {
        TSTransform::new((pane.center() - self.centre * self.zoom).round(), self.zoom)
    }

    /// Dragging and the wheel pan; pinching, or the wheel with Ctrl, zooms about the pointer.
    /// If the drawing is too wide for the pane, framing centres it on `start`.
    pub fn update(&mut self, ui: &Ui, response: &Response, bounds: Rect, start: Pos2) {
        let pane = response.rect;
        if self.framing != Framing::Free
            && self.framed_for.replace(pane.size()) != Some(pane.size())
        {
            let room = (pane.size() - Vec2::splat(2.0 * MARGIN)).max(Vec2::splat(1.0));
            let least = if self.framing == Framing::Whole { ZOOM.min } else { READABLE_ZOOM.min };
            self.zoom = (room / bounds.size()).min_elem().clamp(least, READABLE_ZOOM.max);
            self.centre = start;
        }
        let pointer = ui.pointer_hover_pos().filter(|_| response.contains_pointer());
        let (scroll, pinch) = ui.input(|input| (input.smooth_scroll_delta(), input.zoom_delta()));
        let pan = response.drag_delta() + pointer.map_or(Vec2::ZERO, |_| scroll);
        if pan != Vec2::ZERO {
            self.look_at(self.centre - pan / self.zoom);
        }
        if let Some(pointer) = pointer.filter(|_| pinch != 1.0) {
            let (offset, zoom) = (pointer - pane.center(), ZOOM.clamp(self.zoom * pinch));
            self.look_at(self.centre + offset / self.zoom - offset / zoom);
            self.zoom = zoom;
        }
        // A framed drawing leaves no more empty room than it must.
        let half = pane.size() / 2.0;
        let slack = if self.framing == Framing::Free {
            half - Vec2::splat(FOOTHOLD)
        } else {
            Vec2::splat(MARGIN) - half
        };
        let reach = (bounds.size() / 2.0 + slack / self.zoom).max(vec2(0.0, 0.0));
        self.centre = self.centre.clamp(bounds.center() - reach, bounds.center() + reach);
    }
}
