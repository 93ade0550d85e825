//! Where the panes stand. All tabs share one arrangement, which is kept between runs.

use egui::{Color32, Id, Stroke, Style, Ui, Visuals, WidgetText};
use egui_tiles::{
    Behavior, Linear, LinearDir, ResizeState, SimplificationOptions, TabState, Tile, TileId, Tiles,
    Tree, UiResponse,
};
use serde::{Deserialize, Serialize};

use super::{Pane, Panes};
use crate::gui::session::Session;
use crate::gui::theme::{self, Theme};

#[derive(Clone, Serialize, Deserialize)]
pub struct Dock(Tree<Pane>);

impl Default for Dock {
    fn default() -> Self {
        use Pane::*;
        let mut tiles = Tiles::default();
        let mut row = |groups: [(&[Pane], f32); 3]| {
            let mut row = Linear::new(LinearDir::Horizontal, Vec::new());
            for (panes, share) in groups {
                let panes = panes.iter().map(|&pane| tiles.insert_pane(pane)).collect();
                let group = tiles.insert_tab_tile(panes);
                row.add_child(group);
                row.shares.set_share(group, share);
            }
            tiles.insert_container(row)
        };
        let top = row([(&[Ir], 0.87), (&[Dag, Flow, Ranges], 1.26), (&[Output], 0.87)]);
        let bottom = row([(&[Matches], 0.87), (&[Why], 1.26), (&[Registers, Notes], 0.87)]);
        let root =
            tiles.insert_container(Linear::new_binary(LinearDir::Vertical, [top, bottom], 0.64));
        Self(Tree::new(Id::unique("dock"), root, tiles))
    }
}

impl Dock {
    /// False for an arrangement saved before a pane was added.
    pub fn has_every_pane(&self) -> bool {
        Pane::ALL.iter().all(|pane| self.0.tiles.find_pane(pane).is_some())
    }

    pub fn bring_to_front(&mut self, pane: Pane) {
        self.0.make_active(|_, tile| matches!(tile, Tile::Pane(own) if *own == pane));
    }

    pub fn front_panes(&self) -> Vec<Pane> {
        let active = self.0.active_tiles();
        active.into_iter().filter_map(|tile| self.0.tiles.get_pane(&tile).copied()).collect()
    }

    /// Those in front that are hidden in the first arrangement.
    pub fn unusual_panes(&self) -> Vec<Pane> {
        let usual = Dock::default().front_panes();
        self.front_panes().into_iter().filter(|pane| !usual.contains(pane)).collect()
    }

    pub fn show(&mut self, ui: &mut Ui, panes: &mut Panes, session: &mut Session) {
        self.0.ui(&mut Docked { panes, session, theme: theme::of(ui) }, ui);
    }
}

struct Docked<'a> {
    panes: &'a mut Panes,
    session: &'a mut Session,
    theme: &'static Theme,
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

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { all_panes_must_have_tabs: true, ..Default::default() }
    }

    fn tab_bar_height(&self, _: &Style) -> f32 {
        23.0
    }

    fn tab_title_spacing(&self, _: &Visuals) -> f32 {
        11.0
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

    fn tab_text_color(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, state: &TabState) -> Color32 {
        if state.active { self.theme.text } else { self.theme.weak_text }
    }
}
