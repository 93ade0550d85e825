//! Long lists and tables, of which only the visible rows are laid out.

use std::cell::RefCell;

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Color32, FontId, Rangef, Rect, Response, Role, ScrollArea, Sense, Ui, WidgetInfo, pos2,
    vec2,
};

use super::FindBar;
use crate::gui::session::Emphasis;
use crate::gui::theme::{self, ROW_HEIGHT};

const INDENT: f32 = 10.0;

#[derive(Default)]
pub struct Rows<'a> {
    pub count: usize,
    /// Titles with their shares of the width; none for a plain list.
    pub columns: &'a [(&'a str, f32)],
    /// If the pane is narrower, it scrolls sideways.
    pub least_width: f32,
    /// A row to bring into sight.
    pub reveal: Option<usize>,
    /// A row to bring to the top.
    pub start_at: Option<usize>,
    /// The rows that a search has found, in order.
    pub found: Vec<usize>,
}

pub struct Row<'a> {
    pub ui: &'a mut Ui,
    pub index: usize,
    pub rect: Rect,
    columns: &'a [Rangef],
    response: Option<Response>,
    is_found: bool,
    /// The texts that did not fit. Pointing at the row shows them whole.
    cut_off: RefCell<Vec<LayoutJob>>,
}

impl Rows<'_> {
    /// Shows the find bar above the rows, if it is open.
    pub fn searched(self, ui: &mut Ui, find: &mut FindBar, text: impl Fn(usize) -> String) -> Self {
        let found = find.in_rows(ui, self.count, text);
        Self { reveal: found.go_to.or(self.reveal), found: found.all, ..self }
    }

    pub fn show(self, ui: &mut Ui, mut show_row: impl FnMut(&mut Row)) {
        let width = ui.available_width().max(self.least_width);
        let total: f32 = self.columns.iter().map(|(_, share)| share).sum();
        let mut left = INDENT;
        let columns: Vec<Rangef> = (self.columns.iter())
            .map(|(_, share)| {
                let start = left;
                left += (width - INDENT) * share / total;
                Rangef::new(start, left - 8.0)
            })
            .collect();
        if !columns.is_empty() {
            self.header(ui, &columns);
        }
        ScrollArea::new([width > ui.available_width(), true]).auto_shrink(false).show_viewport(
            ui,
            |ui, visible| {
                let (_, all) = ui.allocate_space(vec2(width, self.count as f32 * ROW_HEIGHT + 8.0));
                let rect_of = |index: usize| {
                    Rect::from_min_size(
                        all.min + vec2(0.0, 2.0 + index as f32 * ROW_HEIGHT),
                        vec2(width, ROW_HEIGHT),
                    )
                };
                if let Some(rect) = self
                    .reveal
                    .map(rect_of)
                    .filter(|rect| !ui.clip_rect().y_range().contains(rect.center().y))
                {
                    ui.scroll_to_rect(
                        Rect::from_x_y_ranges(ui.clip_rect().x_range(), rect.y_range()),
                        Some(egui::Align::Center),
                    );
                }
                if let Some(rect) = self.start_at.map(rect_of) {
                    let band = Rect::from_x_y_ranges(ui.clip_rect().x_range(), rect.y_range());
                    ui.scroll_to_rect(band, Some(egui::Align::Min));
                }
                let first = ((visible.top() / ROW_HEIGHT) as usize).saturating_sub(1);
                for index in first..self.count.min((visible.bottom() / ROW_HEIGHT) as usize + 1) {
                    let mut row = Row::new(ui, index, rect_of(index), &columns);
                    row.is_found = self.found.binary_search(&index).is_ok();
                    if row.is_found {
                        row.fill(theme::of(row.ui).found);
                    }
                    show_row(&mut row);
                    row.offer_what_is_cut_off();
                }
            },
        );
    }

    fn header(&self, ui: &mut Ui, columns: &[Rangef]) {
        let theme = theme::of(ui);
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT + 3.0));
        ui.painter().hline(rect.x_range(), rect.bottom(), (1.0, theme.border));
        let row = Row::new(ui, usize::MAX, rect, columns);
        for (column, (title, _)) in self.columns.iter().enumerate() {
            row.cell(
                column,
                LayoutJob::simple_singleline(
                    (*title).into(),
                    FontId::proportional(theme::SMALL_SIZE),
                    theme.weak_text,
                ),
            );
        }
        row.offer_what_is_cut_off();
        ui.add_space(1.0 - ui.spacing().item_spacing.y);
    }
}

impl<'a> Row<'a> {
    fn new(ui: &'a mut Ui, index: usize, rect: Rect, columns: &'a [Rangef]) -> Self {
        Self {
            ui,
            index,
            rect,
            columns,
            response: None,
            is_found: false,
            cut_off: RefCell::default(),
        }
    }

    fn offer_what_is_cut_off(self) {
        let texts = self.cut_off.into_inner();
        if texts.is_empty() {
            return;
        }
        let id = self.ui.scope_id().with(("cut off", self.index));
        let response =
            self.response.unwrap_or_else(|| self.ui.interact(self.rect, id, Sense::hover()));
        response.on_hover_ui_at_pointer(|ui| {
            texts.into_iter().for_each(|job| _ = ui.add(egui::Label::new(job).wrap()));
        });
    }

    /// Makes the row clickable and paints its background. `label` is what a screen reader says.
    pub fn interact(
        &mut self,
        label: &str,
        emphasis: Emphasis,
        stripe: Option<Color32>,
    ) -> Response {
        let response =
            self.ui.interact(self.rect, self.ui.scope_id().with(self.index), Sense::CLICK);
        let label = if label.trim().is_empty() { "Empty line" } else { label };
        response.widget_info(|| {
            WidgetInfo::selected(Role::Button, true, emphasis == Emphasis::Selected, label)
        });
        let theme = theme::of(self.ui);
        if let Some(fill) = emphasis.fill(theme).or(response.hovered().then_some(theme.hovered))
            && !self.is_found
        {
            self.fill(fill);
        }
        if let Some(colour) = stripe {
            self.ui.painter().rect_filled(
                self.rect.with_max_x(self.rect.left() + 3.0),
                0.0,
                colour,
            );
        }
        self.response.insert(response).clone()
    }

    pub fn fill(&self, colour: Color32) {
        self.ui.painter().rect_filled(self.rect, 0.0, colour);
    }

    /// The rectangle of a column in this row.
    pub fn cell_rect(&self, column: usize) -> Rect {
        let Rangef { min, max } = self.columns[column];
        Rect::from_x_y_ranges(self.rect.left() + min..=self.rect.left() + max, self.rect.y_range())
    }

    /// Text that does not fit its column ends in an ellipsis.
    pub fn cell(&self, column: usize, job: LayoutJob) {
        self.paint(self.cell_rect(column), Align2::LEFT_CENTER, job);
    }

    /// The text of a row without columns, with a remark at the right edge where there is room.
    pub fn line(&self, job: LayoutJob, remark: Option<LayoutJob>) {
        let end =
            self.paint(self.rect.with_min_x(self.rect.left() + INDENT), Align2::LEFT_CENTER, job);
        let margin =
            self.rect.with_min_x(end + 14.0).with_max_x(self.ui.clip_rect().right() - 12.0);
        match remark {
            Some(remark) if margin.width() > 44.0 => {
                self.paint(margin, Align2::RIGHT_CENTER, remark);
            }
            remark => self.cut_off.borrow_mut().extend(remark),
        }
    }

    /// Returns where the text ends.
    pub fn paint(&self, within: Rect, align: Align2, mut job: LayoutJob) -> f32 {
        let is_pointed_at = self.ui.rect_contains_pointer(self.rect);
        let whole = is_pointed_at.then(|| job.clone());
        job.wrap = TextWrapping::truncate_at_width(within.width());
        let galley = self.ui.painter().layout_job(job);
        self.cut_off.borrow_mut().extend(whole.filter(|_| galley.elided));
        let rect = align.align_size_within_rect(galley.size(), within);
        self.ui.painter().galley(
            pos2(rect.left(), rect.top().round()),
            galley,
            Color32::PLACEHOLDER,
        );
        rect.right()
    }
}
