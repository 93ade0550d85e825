//! A DAG that can be panned and zoomed. Only what is in sight is painted.

mod camera;
mod minimap;
mod overlay;
mod paint;

use std::sync::Arc;

use egui::{Pos2, Rect, Response, Role, Sense, Ui, Vec2, WidgetInfo, pos2, vec2};
use isel_engine::report::layout::Point;
use isel_engine::report::scene::{self, Scene};
use isel_engine::report::view::{Graph, GraphNode, NodeId, Side};

pub use camera::{Camera, Framing};
pub use isel_engine::report::scene::Mark;
pub use paint::Brush;

use super::highlight::Language;
use super::session::Emphasis;
use super::theme;
use super::widgets;

const GLIDE_SECONDS: f64 = 0.25;
/// With more in sight, nodes are too small to point at.
const MAX_CLICKABLE: usize = 1500;
/// Room for the tile around a node that is brought into sight.
const REVEAL_MARGIN: f32 = 12.0;

#[derive(Clone, Debug, Default)]
pub struct NodeLook {
    pub emphasis: Emphasis,
    pub mark: Option<Mark>,
    /// A short text on the node's top edge, such as its value in a run.
    pub badge: Option<String>,
}

impl From<NodeLook> for scene::NodeLook {
    fn from(NodeLook { emphasis, mark, badge }: NodeLook) -> Self {
        let emphasis = match emphasis {
            Emphasis::None => scene::Emphasis::None,
            Emphasis::Hovered => scene::Emphasis::Hovered,
            Emphasis::Selected => scene::Emphasis::Selected,
        };
        Self::new(emphasis, mark, badge)
    }
}

/// What the pointer did in this frame.
#[derive(Default)]
pub struct Pointed {
    pub hovered: Option<NodeId>,
    pub clicked: Option<NodeId>,
    pub clicked_background: bool,
    /// Where the user has asked for what is folded away.
    pub opened: Option<(NodeId, Side)>,
}

#[derive(Default)]
pub struct Canvas {
    pub camera: Camera,
    graph: Option<Arc<Graph>>,
    /// For each node, from its place to where it was in the graph before; and since when.
    glide: Option<(Vec<Vec2>, f64)>,
    reveal: Option<NodeId>,
}

pub fn position(point: Point) -> Pos2 {
    pos2(point.x, point.y)
}

fn rectangle(rect: scene::Rect) -> Rect {
    Rect::from_x_y_ranges(rect.left..=rect.right, rect.top..=rect.bottom)
}

fn rect_of(node: &GraphNode) -> Rect {
    Rect::from_min_size(position(node.corner), vec2(node.width, GraphNode::HEIGHT))
}

/// Fills the pane, and takes the drags and clicks that nothing on it takes.
pub fn background(ui: &mut Ui, label: &str) -> Response {
    let response = ui.allocate_rect(ui.available_rect_before_wrap(), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, label));
    ui.shrink_clip_rect(response.rect);
    ui.painter().rect_filled(response.rect, 0.0, theme::of(ui).canvas);
    response
}

impl Canvas {
    pub fn graph(&self) -> Option<&Arc<Graph>> {
        self.graph.as_ref()
    }

    /// If it `continues` the graph before, as another moment of the same DAG, nodes glide over.
    pub fn set_graph(&mut self, ui: &Ui, graph: Option<Arc<Graph>>, continues: bool) {
        let earlier = std::mem::replace(&mut self.graph, graph).filter(|_| continues);
        self.glide = earlier.zip(self.graph.as_ref()).map(|(earlier, graph)| {
            let offset = |node: &GraphNode| {
                Some(
                    position(earlier.nodes[earlier.index_of(node.id)?].corner)
                        - position(node.corner),
                )
            };
            (graph.nodes.iter().map(|node| offset(node).unwrap_or_default()).collect(), ui.time())
        });
        if !self.graph.as_ref().is_some_and(|graph| graph.kept_places) {
            self.camera.reframe();
        }
    }

    pub fn reveal(&mut self, node: NodeId) {
        self.reveal = Some(node);
    }

    pub fn show(&mut self, ui: &mut Ui, look: &dyn Fn(&GraphNode) -> NodeLook) -> Pointed {
        let response = background(ui, "DAG canvas");
        let mut pointed = Pointed { clicked_background: response.clicked(), ..Pointed::default() };
        let Some(graph) = self.graph.clone().filter(|graph| !graph.nodes.is_empty()) else {
            return pointed;
        };
        let (pane, theme) = (response.rect, theme::of(ui));
        let mut scene = Scene::new(&graph);
        let bounds = rectangle(scene.bounds()).expand2(vec2(overlay::reach(&graph), 0.0));
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.double_clicked())
        {
            self.camera.zoom_in_on(self.camera.to_screen(pane).inverse() * pointer);
        }
        let tops = graph
            .nodes
            .iter()
            .map(rect_of)
            .filter(|rect| rect.top() < bounds.top() + pane.height());
        let revealed = self.reveal.take().and_then(|id| graph.index_of(id));
        let top = tops.fold(Rect::NOTHING, Rect::union).center_top();
        let start = revealed.map_or(top, |index| rect_of(&graph.nodes[index]).center());
        self.camera.update(ui, &response, bounds, start);
        if let Some(index) = revealed {
            self.camera.reveal(rect_of(&graph.nodes[index]).expand(REVEAL_MARGIN), pane);
            self.camera.update(ui, &response, bounds, bounds.center());
        }
        let brush = Brush { painter: ui.painter(), theme, to_screen: self.camera.to_screen(pane) };
        let sight = brush.to_screen.inverse() * pane;
        scene.sight =
            Some(scene::Rect::new(sight.left(), sight.top(), sight.width(), sight.height()));
        scene.looks = graph.nodes.iter().map(|node| look(node).into()).collect();
        (scene.offsets, scene.zoom) = (self.offsets(ui), brush.zoom());
        scene.draw().iter().flat_map(|(_, shapes)| shapes).for_each(|shape| brush.shape(shape));
        let visible: Vec<usize> = scene.nodes_in_sight().collect();
        for &index in visible.iter().filter(|_| visible.len() <= MAX_CLICKABLE) {
            let node = &graph.nodes[index];
            let response = ui.interact(
                brush.to_screen * rectangle(scene.node_rect(index)),
                ui.scope_id().with(node.id),
                Sense::CLICK,
            );
            let is_selected = scene.looks[index].emphasis == scene::Emphasis::Selected;
            response.widget_info(|| {
                WidgetInfo::selected(Role::Button, true, is_selected, &node.description)
            });
            pointed.hovered = pointed.hovered.or(response.hovered().then_some(node.id));
            pointed.clicked = pointed.clicked.or(response.clicked().then_some(node.id));
            let rect = response.on_hover_ui(|ui| explain(ui, node)).rect;
            pointed.opened = pointed.opened.or(overlay::folds(ui, node, rect, scene.zoom));
        }
        overlay::legend(ui, &scene, pane);
        let dot = |(node, look): (&GraphNode, &scene::NodeLook)| {
            (
                rect_of(node),
                if look.emphasis == scene::Emphasis::Selected || look.mark.is_some() {
                    theme.accent
                } else {
                    theme.node_border
                },
            )
        };
        minimap::show(
            ui,
            &mut self.camera,
            pane,
            bounds,
            graph.nodes.iter().zip(&scene.looks).map(dot),
        );
        pointed
    }

    /// Empty once the nodes have arrived.
    fn offsets(&mut self, ui: &Ui) -> Vec<Point> {
        self.glide.take_if(|(_, since)| ui.time() - *since >= GLIDE_SECONDS);
        let Some((offsets, since)) = &self.glide else { return Vec::new() };
        ui.request_repaint();
        let left = (1.0 - (ui.time() - since) / GLIDE_SECONDS).powi(3) as f32;
        offsets.iter().map(|offset| Point::new(offset.x * left, offset.y * left)).collect()
    }
}

fn explain(ui: &mut Ui, node: &GraphNode) {
    widgets::code(ui, Language::Machine, &node.description);
    if !node.meaning.is_empty() {
        widgets::prose(ui, &node.meaning);
    }
    if node.divergent {
        ui.colored_label(
            theme::of(ui).divergent,
            "◆ Divergent: the lanes of a wave may hold different values.",
        );
    }
}
