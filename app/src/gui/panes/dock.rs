//! Where the panes stand. All tabs share one arrangement, which is kept between runs.

use egui::{Button, Color32, Id, Panel, Response, Stroke, Style, Ui, Vec2, Visuals, WidgetText};
use egui_tiles::{
    Behavior, Linear, LinearDir, ResizeState, SimplificationOptions, TabState, Tabs, Tile, TileId,
    Tiles, Tree, UiResponse,
};
use serde::{Deserialize, Serialize};

use super::{Pane, Panes};
use crate::gui::command::Command;
use crate::gui::session::Session;
use crate::gui::theme::{self, Theme};
use crate::gui::widgets;

/// With less room than this, as on a projector, six panes would be too small to read.
const ROOMY: Vec2 = Vec2::new(1100.0, 560.0);

#[derive(Clone, Serialize, Deserialize)]
pub struct Dock {
    roomy: Tree<Pane>,
    compact: Tree<Pane>,
    #[serde(skip)]
    maximized: Option<Pane>,
    /// The session of the last frame, and whether it had a source to show.
    #[serde(skip)]
    last: Option<(Id, bool)>,
    /// How the panes stood in the last frame.
    #[serde(skip)]
    shown: (Option<Pane>, bool),
}

/// Panes that share a place, with the first in front.
fn group(tiles: &mut Tiles<Pane>, panes: &[Pane]) -> TileId {
    let panes = panes.iter().map(|&pane| tiles.insert_pane(pane)).collect();
    tiles.insert_tab_tile(panes)
}

fn row(tiles: &mut Tiles<Pane>, parts: [TileId; 3], shares: [f32; 3]) -> TileId {
    let mut row = Linear::new(LinearDir::Horizontal, parts.into());
    parts.into_iter().zip(shares).for_each(|(part, share)| row.shares.set_share(part, share));
    tiles.insert_container(row)
}

fn roomy() -> Tree<Pane> {
    use Pane::*;
    let mut tiles = Tiles::default();
    let rows: [[&[Pane]; 3]; 2] = [
        [&[Ir, Source], &[Dag, Flow, Ranges], &[Output]],
        [&[Matches, Summary], &[Why], &[Registers, Notes]],
    ];
    let rows = rows.map(|groups| {
        let parts = groups.map(|panes| group(&mut tiles, panes));
        row(&mut tiles, parts, [0.98, 1.15, 0.87])
    });
    let root = tiles.insert_container(Linear::new_binary(LinearDir::Vertical, rows, 0.64));
    Tree::new(Id::unique("dock"), root, tiles)
}

fn compact() -> Tree<Pane> {
    use Pane::*;
    let mut tiles = Tiles::default();
    let groups: [&[Pane]; 4] = [
        &[Ir, Source],
        &[Why, Summary, Matches, Registers, Notes],
        &[Dag, Flow, Ranges],
        &[Output],
    ];
    let [text, reasons, graphs, output] = groups.map(|panes| group(&mut tiles, panes));
    let left =
        tiles.insert_container(Linear::new_binary(LinearDir::Vertical, [text, reasons], 0.52));
    let root = row(&mut tiles, [left, graphs, output], [1.22, 0.98, 0.8]);
    Tree::new(Id::unique("compact dock"), root, tiles)
}

fn activate(tree: &mut Tree<Pane>, pane: Pane) {
    tree.make_active(|_, tile| matches!(tile, Tile::Pane(own) if *own == pane));
}

fn front_panes(tree: &Tree<Pane>) -> Vec<Pane> {
    tree.active_tiles().into_iter().filter_map(|tile| tree.tiles.get_pane(&tile).copied()).collect()
}

impl Default for Dock {
    fn default() -> Self {
        Self {
            roomy: roomy(),
            compact: compact(),
            maximized: None,
            last: None,
            shown: (None, true),
        }
    }
}

impl Dock {
    /// False for an arrangement saved before a pane was added.
    pub fn has_every_pane(&self) -> bool {
        let has_all =
            |tree: &Tree<Pane>| Pane::ALL.iter().all(|it| tree.tiles.find_pane(it).is_some());
        has_all(&self.roomy) && has_all(&self.compact)
    }

    pub fn bring_to_front(&mut self, pane: Pane) {
        self.maximized.take_if(|maximized| *maximized != pane);
        activate(&mut self.roomy, pane);
        activate(&mut self.compact, pane);
    }

    /// Those of the first arrangement. The choice between the source and the IR stays.
    pub fn bring_usual_to_front(&mut self) {
        for (tree, first) in [(&mut self.roomy, roomy()), (&mut self.compact, compact())] {
            let usual = front_panes(&first).into_iter().filter(|&pane| pane != Pane::Ir);
            usual.for_each(|pane| activate(tree, pane));
        }
    }

    /// Those in front that are hidden in the first arrangement.
    pub fn unusual_panes(&self) -> Vec<Pane> {
        let usual = front_panes(&roomy());
        front_panes(&self.roomy).into_iter().filter(|pane| !usual.contains(pane)).collect()
    }

    pub fn toggle_maximized(&mut self, pane: Pane) {
        self.maximized = self.maximized.is_none().then_some(pane);
    }

    pub fn show(&mut self, ui: &mut Ui, panes: &mut Panes, session: &mut Session) {
        self.offer_source(ui, panes, session);
        let room = ui.ctx().content_rect().size();
        let is_roomy = room.x >= ROOMY.x && room.y >= ROOMY.y;
        // A pane loses its scroll position when it moves.
        if std::mem::replace(&mut self.shown, (self.maximized, is_roomy)) != self.shown {
            session.focus.repeat_news();
        }
        let mut docked = Docked { panes, session, theme: theme::of(ui) };
        if let Some(mut pane) = self.maximized {
            docked.panes.focus(pane);
            docked.title_bar(ui, pane);
            let whole = egui::UiBuilder::new().max_rect(ui.available_rect_before_wrap());
            _ = docked.pane_ui(&mut ui.new_child(whole), TileId::from_u64(0), &mut pane);
            return;
        }

        let tree = if is_roomy { &mut self.roomy } else { &mut self.compact };
        tree.ui(&mut docked, ui);
    }

    /// The Source pane is there only for a tab that has a source, and comes to the front with it.
    fn offer_source(&mut self, ui: &Ui, panes: &mut Panes, session: &Session) {
        let is_named = session.exploration.source.is_some() || session.named_source.is_some();
        for tree in [&mut self.roomy, &mut self.compact] {
            let tile = tree.tiles.find_pane(&Pane::Source);
            tile.into_iter().for_each(|tile| tree.set_visible(tile, is_named));
        }
        let has_source = session.source_text().is_some();
        let is_due = match self.last.replace((session.id, has_source)) {
            // IR that is being typed or pasted stays in front.
            Some((id, had)) if id == session.id => !had && !ui.ctx().text_edit_focused(),
            _ => true,
        };
        if has_source && is_due {
            self.bring_to_front(Pane::Source);
            activate(&mut self.roomy, Pane::Summary);
            panes.focus(Pane::Source);
        }
        if !is_named && (panes.focused == Pane::Source || self.maximized == Some(Pane::Source)) {
            self.bring_to_front(Pane::Ir);
            panes.focus(Pane::Ir);
        }
    }
}

struct Docked<'a> {
    panes: &'a mut Panes,
    session: &'a mut Session,
    theme: &'static Theme,
}

impl Docked<'_> {
    /// Above a maximized pane.
    fn title_bar(&mut self, ui: &mut Ui, pane: Pane) {
        let frame = egui::Frame::new().inner_margin(egui::Margin::symmetric(10, 1));
        Panel::top("maximized").frame(frame).show_separator_line(false).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.label(self.tab_title_for_pane(&pane));
                widgets::right_aligned(ui, |ui| {
                    if widgets::command_button(ui, "Restore", &Command::Maximize, false) {
                        self.session.send(Command::Maximize);
                    }
                });
            });
        });
    }

    fn maximize(&mut self, pane: Pane) {
        self.panes.focus(pane);
        self.session.send(Command::Maximize);
    }
}

impl Behavior<Pane> for Docked<'_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        ui.shrink_clip_rect(ui.max_rect());
        ui.painter().rect_filled(ui.max_rect(), 0.0, self.theme.pane);
        self.panes.show(ui, *pane, self.session);
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> WidgetText {
        egui::RichText::new(pane.title()).font(theme::bold_font(12.0)).into()
    }

    fn on_tab_button(
        &mut self,
        tiles: &mut Tiles<Pane>,
        tile: TileId,
        button: Response,
    ) -> Response {
        match tiles.get_pane(&tile) {
            Some(&pane) if button.double_clicked() => self.maximize(pane),
            Some(&pane) if button.clicked() => self.panes.focus(pane),
            _ => {}
        }
        button
    }

    fn top_bar_right_ui(
        &mut self,
        tiles: &Tiles<Pane>,
        ui: &mut Ui,
        _: TileId,
        tabs: &Tabs,
        _: &mut f32,
    ) {
        let Some(&pane) = tabs.active.and_then(|tile| tiles.get_pane(&tile)) else { return };
        let button = ui.add(Button::selectable(false, "").min_size(Vec2::new(22.0, 20.0)));
        let square = egui::Rect::from_center_size(button.rect.center(), Vec2::new(10.0, 9.0));
        ui.painter().rect_stroke(
            square,
            1.0,
            (1.0, self.theme.weak_text),
            egui::StrokeKind::Inside,
        );
        let button = button.accessible_name(format!("Maximize {}", pane.title()));
        if button.on_hover_text(Command::Maximize.hint(ui.ctx())).clicked() {
            self.maximize(pane);
        }
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { all_panes_must_have_tabs: true, ..Default::default() }
    }

    fn tab_bar_height(&self, _: &Style) -> f32 {
        23.0
    }

    fn tab_title_spacing(&self, _: &Visuals) -> f32 {
        9.0
    }

    fn gap_width(&self, _: &Style) -> f32 {
        4.0
    }

    fn min_size(&self) -> f32 {
        80.0
    }

    fn resize_stroke(&self, _: &Style, state: ResizeState) -> Stroke {
        if state == ResizeState::Idle { Stroke::NONE } else { Stroke::new(2.0, self.theme.accent) }
    }

    fn tab_bar_color(&self, _: &Visuals) -> Color32 {
        self.theme.chrome
    }

    fn tab_bar_hline_stroke(&self, _: &Visuals) -> Stroke {
        Stroke::NONE
    }

    fn tab_outline_stroke(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, _: &TabState) -> Stroke {
        Stroke::NONE
    }

    fn tab_text_color(
        &self,
        _: &Visuals,
        tiles: &Tiles<Pane>,
        tile: TileId,
        state: &TabState,
    ) -> Color32 {
        match state.active {
            true if tiles.get_pane(&tile) == Some(&self.panes.focused) => self.theme.accent,
            true => self.theme.text,
            false => self.theme.weak_text,
        }
    }
}
