//! Paints a scene's shapes on the screen.

use egui::emath::TSTransform;
use egui::text::LayoutJob;
use egui::{
    Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, TextFormat, pos2, vec2,
};
use isel_engine::report::layout::Point;
use isel_engine::report::scene::{self, Paint, Pen, Scheme, Text};
use isel_engine::report::view::EdgeKind;

use super::{position, rectangle};
use crate::gui::theme::Theme;

/// Below this, a curve is too small to need many pieces.
const CURVE_ZOOM: f32 = 0.42;

/// Paints things given in the drawing's coordinates.
pub struct Brush<'a> {
    pub painter: &'a Painter,
    pub theme: &'static Theme,
    pub to_screen: TSTransform,
}

impl Brush<'_> {
    pub fn zoom(&self) -> f32 {
        self.to_screen.scaling
    }

    pub fn sees(&self, rect: Rect) -> bool {
        self.painter.clip_rect().intersects(self.to_screen * rect)
    }

    /// Sizes are rounded so that zooming does not fill the glyph atlas.
    pub fn font(&self, size: f32) -> FontId {
        FontId::monospace(((size * self.zoom() * 4.0).floor() / 4.0).max(1.0))
    }

    pub fn edge_colour(&self, kind: EdgeKind) -> Color32 {
        match kind {
            EdgeKind::Chain => self.theme.chain_edge,
            EdgeKind::Glue => self.theme.glue_edge,
            _ => self.theme.data_edge,
        }
    }

    pub fn shape(&self, shape: &scene::Shape) {
        let on_screen = |point: &Point| self.to_screen * position(*point);
        match shape {
            scene::Shape::Box { rect, radius, fill, outline } => {
                self.painter.rect(
                    self.to_screen * rectangle(*rect),
                    radius * self.zoom(),
                    fill.map_or(Color32::TRANSPARENT, |paint| self.colour(paint)),
                    outline.map_or(Stroke::NONE, |pen| self.stroke(pen)),
                    StrokeKind::Inside,
                );
            }
            scene::Shape::Route(points, pen) => {
                self.curve(&points.iter().copied().map(position).collect::<Vec<_>>(), *pen);
            }
            scene::Shape::Lines(lines, pen) => {
                for ends in lines {
                    self.painter.line_segment(ends.each_ref().map(on_screen), self.stroke(*pen));
                }
            }
            scene::Shape::Polygon(corners, fill) => {
                let corners = corners.iter().map(on_screen).collect();
                self.painter.add(Shape::convex_polygon(corners, self.colour(*fill), Stroke::NONE));
            }
            scene::Shape::Text(text) => self.text(text),
        }
    }

    pub fn edge(&self, points: &[Pos2], kind: EdgeKind, is_lit: bool) {
        self.curve(points, scene::edge_pen(kind, is_lit, self.zoom()));
    }

    pub fn arrowhead(&self, tip: Pos2, is_upward: bool, colour: Color32) {
        let back = if is_upward { 7.0 } else { -7.0 };
        let corners = [tip, tip + vec2(back / 2.0, back), tip + vec2(-back / 2.0, back)];
        self.painter.add(Shape::convex_polygon(
            corners.map(|corner| self.to_screen * corner).into(),
            colour,
            Stroke::NONE,
        ));
    }

    fn colour(&self, paint: impl Into<Paint>) -> Color32 {
        let is_dark = self.painter.ctx().theme() == egui::Theme::Dark;
        let [red, green, blue] =
            paint.into().rgb(if is_dark { Scheme::Dark } else { Scheme::Light });
        Color32::from_rgb(red, green, blue)
    }

    fn stroke(&self, pen: Pen) -> Stroke {
        Stroke::new(pen.width * self.zoom(), self.colour(pen.paint))
    }

    fn curve(&self, points: &[Pos2], pen: Pen) {
        let (stroke, [dash, gap]) = (self.stroke(pen), Pen::DASHES.map(|it| it * self.zoom()));
        let longest_dashed = 4.0 * self.painter.clip_rect().height();
        for stretch in self.route(points) {
            let is_short = stretch[0].distance(stretch[stretch.len() - 1]) < longest_dashed;
            if pen.is_dashed && is_short {
                self.painter.extend(Shape::dashed_line(&stretch, stroke, dash, gap));
            } else {
                self.painter.line(stretch, stroke);
            }
        }
    }

    /// The visible stretches of a route, on the screen, with curves that are vertical at its points.
    fn route(&self, points: &[Pos2]) -> Vec<Vec<Pos2>> {
        let sight = self.painter.clip_rect().expand(20.0);
        let pieces = if self.zoom() < CURVE_ZOOM { 2 } else { 14 };
        let mut stretches: Vec<Vec<Pos2>> = Vec::new();
        for pair in points.windows(2) {
            let (from, to) = (self.to_screen * pair[0], self.to_screen * pair[1]);
            if !sight.intersects(Rect::from_two_pos(from, to)) {
                continue;
            }
            let at = |piece: u16| {
                let t = f32::from(piece) / f32::from(pieces);
                let (across, down) = (t * t * (3.0 - 2.0 * t), t * (1.5 - 1.5 * t + t * t));
                pos2(egui::lerp(from.x..=to.x, across), egui::lerp(from.y..=to.y, down))
            };
            let mut stretch =
                stretches.pop_if(|last| last.last() == Some(&from)).unwrap_or_else(|| vec![from]);
            stretch.extend((1..pieces).filter(|_| from.x != to.x).map(at).chain([to]));
            stretches.push(stretch);
        }
        stretches
    }

    fn text(&self, text: &Text) {
        let mut job = LayoutJob::default();
        for (run, ink) in &text.runs {
            job.append(run, 0.0, TextFormat::simple(self.font(text.size), self.colour(*ink)));
        }
        let galley = self.painter.layout_job(job);
        let before = galley.size() * vec2(if text.is_centred { 0.5 } else { 0.0 }, 0.5);
        self.painter.galley(self.to_screen * position(text.at) - before, galley, self.theme.text);
    }
}
