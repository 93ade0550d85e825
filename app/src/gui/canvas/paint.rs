//! How edges, nodes and tiles look.

use egui::emath::TSTransform;
use egui::text::LayoutJob;
use egui::{
    Align2, Color32, CornerRadius, FontId, Painter, Pos2, Rect, Shape, Stroke, StrokeKind,
    TextFormat, pos2, vec2,
};
use isel_engine::report::view::{EdgeKind, GraphNode, NodeKind};

use super::{Mark, NodeLook};
use crate::gui::session::Emphasis;
use crate::gui::theme::Theme;

/// Below this, text is left out.
pub const TEXT_ZOOM: f32 = 0.42;
/// How far a tile reaches beyond its nodes, and how much further at the foot of its root.
pub const TILE_RIM: f32 = 5.0;
pub const TILE_FOOT: f32 = 12.0;
const CORNER: f32 = 5.0;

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

    /// The visible stretches of a route, on the screen, with curves that are vertical at its points.
    pub fn route(&self, points: &[Pos2]) -> Vec<Vec<Pos2>> {
        let sight = self.painter.clip_rect().expand(20.0);
        let pieces = if self.zoom() < TEXT_ZOOM { 2 } else { 14 };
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

    /// Chains are dashed and glue is thick, so that colour is not the only sign.
    pub fn edge(&self, points: &[Pos2], kind: EdgeKind, is_lit: bool) {
        let width =
            (if is_lit || kind == EdgeKind::Glue { 2.2 } else { 1.15 } * self.zoom()).max(0.6);
        let colour = if is_lit && kind == EdgeKind::Data {
            self.theme.strong_text
        } else {
            self.edge_colour(kind)
        };
        let stroke = Stroke::new(width, if is_lit { colour } else { colour.gamma_multiply(0.8) });
        let longest_dashed = 4.0 * self.painter.clip_rect().height();
        for stretch in self.route(points) {
            let is_short = stretch[0].distance(stretch[stretch.len() - 1]) < longest_dashed;
            if kind == EdgeKind::Chain && self.zoom() >= TEXT_ZOOM && is_short {
                self.painter.extend(Shape::dashed_line(
                    &stretch,
                    stroke,
                    5.0 * self.zoom(),
                    3.5 * self.zoom(),
                ));
            } else {
                self.painter.line(stretch, stroke);
            }
        }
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

    /// The union of rounded boxes around `nodes` and of bands along `edges`. Painting all of it
    /// slightly larger in the outline's colour first gives the union one outline.
    pub fn tile(&self, nodes: &[Rect], edges: &[Vec<Pos2>], mark: Color32, emphasis: Emphasis) {
        let (outline, share) = if emphasis == Emphasis::None { (1.0, 0.75) } else { (1.8, 1.0) };
        for (colour, grow) in [
            (self.theme.canvas.lerp_to_gamma(mark, share), outline),
            (self.tile_fill(mark, emphasis), 0.0),
        ] {
            for (index, node) in nodes.iter().enumerate() {
                let mut rect = node.expand(TILE_RIM);
                rect.max.y += if index == 0 { TILE_FOOT } else { 0.0 };
                self.painter.rect_filled(
                    (self.to_screen * rect).expand(grow),
                    (CORNER + TILE_RIM) * self.zoom(),
                    colour,
                );
            }
            for stretch in edges.iter().flat_map(|points| self.route(points)) {
                self.painter.line(stretch, (16.0 * self.zoom() + 2.0 * grow, colour));
            }
        }
    }

    fn tile_fill(&self, mark: Color32, emphasis: Emphasis) -> Color32 {
        self.theme.canvas.lerp_to_gamma(mark, if emphasis == Emphasis::None { 0.18 } else { 0.34 })
    }

    /// It hides the edges that leave the root, which so seem to leave the tile.
    pub fn tile_label(&self, root: Rect, label: &str, mark: Color32, emphasis: Emphasis) {
        let foot = Rect::from_x_y_ranges(
            root.x_range(),
            root.bottom()..=root.bottom() + TILE_RIM + TILE_FOOT,
        );
        let foot = self.to_screen * foot;
        self.painter.rect_filled(
            foot.shrink2(vec2(3.0 * self.zoom(), 0.5)),
            0.0,
            self.tile_fill(mark, emphasis),
        );
        self.painter.text(
            foot.center(),
            Align2::CENTER_CENTER,
            label,
            self.font(GraphNode::PORT_SIZE),
            self.theme.strong_text,
        );
    }

    pub fn node(&self, node: &GraphNode, rect: Rect, look: &NodeLook) {
        let (theme, zoom, screen) = (self.theme, self.zoom(), self.to_screen * rect);
        let own_fill = match node.kind {
            NodeKind::Instruction => theme.instruction_node,
            NodeKind::Plumbing => theme.plumbing_node,
            _ => theme.node,
        };
        let fill = if look.mark == Some(Mark::Found) {
            theme.found
        } else {
            look.emphasis.fill(theme).unwrap_or(own_fill)
        };
        let border = match (look.mark, look.emphasis) {
            (Some(Mark::Stuck), _) => Stroke::new(2.0, theme.error),
            (_, Emphasis::Selected) => Stroke::new(1.8, theme.accent),
            (Some(Mark::Added), _) => Stroke::new(1.8, theme.success),
            (Some(Mark::Rewired), _) => Stroke::new(1.4, theme.warning),
            (_, Emphasis::Hovered) => Stroke::new(1.2, theme.accent),
            _ if node.kind == NodeKind::Plumbing => {
                Stroke::new(1.0, theme.node_border.gamma_multiply(0.6))
            }
            _ => Stroke::new(1.0, theme.node_border),
        };
        if zoom < TEXT_ZOOM {
            self.painter.rect_filled(screen.expand(0.3), 0.0, border.color);
            return;
        }
        self.painter.rect_filled(screen, CORNER * zoom, fill);
        self.ports(node, rect);
        let title = self.painter.layout_job(self.title(node));
        let centre = screen.center()
            + vec2(
                0.0,
                if node.operands.is_empty() { 0.0 } else { GraphNode::PORT_HEIGHT * zoom / 2.0 },
            );
        self.painter.galley(centre - title.size() / 2.0, title, theme.text);
        self.painter.rect_stroke(screen, CORNER * zoom, border, StrokeKind::Inside);
        if node.divergent {
            let colour = theme.divergent;
            let diamond = [vec2(0.0, -5.5), vec2(4.5, 0.0), vec2(0.0, 5.5), vec2(-4.5, 0.0)];
            let diamond = diamond.map(|offset| self.to_screen * (rect.left_center() + offset));
            self.painter.add(Shape::convex_polygon(
                diamond.into(),
                colour,
                Stroke::new(1.0, theme.canvas),
            ));
        }
        let word = look.mark.and_then(|mark| mark.word(theme));
        if let Some((text, colour)) =
            look.badge.as_deref().map(|badge| (badge, theme.accent)).or(word)
        {
            let galley = self.painter.layout_no_wrap(
                text.to_owned(),
                self.font(GraphNode::PORT_SIZE),
                theme.pane,
            );
            let pill = Align2::RIGHT_BOTTOM.anchor_size(
                screen.right_top() + vec2(0.0, 1.0),
                galley.size() + vec2(8.0, 0.0) * zoom,
            );
            self.painter.rect_filled(pill, CornerRadius::from(3.0 * zoom), colour);
            self.painter.galley(pill.center() - galley.size() / 2.0, galley, theme.pane);
        }
    }

    fn ports(&self, node: &GraphNode, rect: Rect) {
        let divider = Stroke::new(1.0, self.theme.node_border.gamma_multiply(0.45));
        for port in &node.operands {
            let cell = self.to_screen
                * Rect::from_min_size(
                    rect.min + vec2(port.left, 0.0),
                    vec2(port.width, GraphNode::PORT_HEIGHT),
                );
            if !self.painter.clip_rect().intersects(cell) {
                continue;
            }
            self.painter.hline(cell.x_range(), cell.bottom(), divider);
            if port.left > 0.0 {
                self.painter.vline(cell.left(), cell.y_range(), divider);
            }
            let colour = match port.kind {
                None => self.theme.number,
                Some(EdgeKind::Data) => self.theme.weak_text,
                Some(kind) => self.edge_colour(kind),
            };
            self.painter.text(
                cell.center() + vec2(0.0, 0.5),
                Align2::CENTER_CENTER,
                &port.text,
                self.font(GraphNode::PORT_SIZE),
                colour,
            );
        }
    }

    fn title(&self, node: &GraphNode) -> LayoutJob {
        let theme = self.theme;
        let name = match node.kind {
            NodeKind::Plumbing => theme.weak_text,
            NodeKind::TargetOperation => theme.keyword,
            _ => theme.strong_text,
        };
        let mut job = LayoutJob::default();
        let words = [
            (&node.label, theme.weak_text),
            (&node.title, name),
            (&node.detail, theme.symbol),
            (&node.types, theme.type_name),
        ];
        for (word, colour) in words.into_iter().filter(|(word, _)| !word.is_empty()) {
            let space = if job.is_empty() { 0.0 } else { 6.0 * self.zoom() };
            job.append(word, space, TextFormat::simple(self.font(GraphNode::TITLE_SIZE), colour));
        }
        job
    }
}
