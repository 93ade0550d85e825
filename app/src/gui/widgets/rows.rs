//! Long lists and tables, of which only the visible rows are laid out.

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Color32, FontId, Rangef, Rect, Response, Role, ScrollArea, Sense, Ui, WidgetInfo, pos2,
    vec2,
};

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
}

pub struct Row<'a> {
    pub ui: &'a mut Ui,
    pub index: usize,
    pub rect: Rect,
    columns: &'a [Rangef],
}

impl Rows<'_> {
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
                let first = ((visible.top() / ROW_HEIGHT) as usize).saturating_sub(1);
                for index in first..self.count.min((visible.bottom() / ROW_HEIGHT) as usize + 1) {
                    show_row(&mut Row { ui, index, rect: rect_of(index), columns: &columns });
                }
            },
        );
    }

    fn header(&self, ui: &mut Ui, columns: &[Rangef]) {
        let theme = theme::of(ui);
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT + 3.0));
        ui.painter().hline(rect.x_range(), rect.bottom(), (1.0, theme.border));
        let row = Row { ui, index: 0, rect, columns };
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
        ui.add_space(1.0 - ui.spacing().item_spacing.y);
    }
}

impl Row<'_> {
    /// Makes the row clickable and paints its background. `label` is what a screen reader says.
    pub fn interact(
        &mut self,
        label: &str,
        emphasis: Emphasis,
        stripe: Option<Color32>,
    ) -> Response {
        let response =
            self.ui.interact(self.rect, self.ui.scope_id().with(self.index), Sense::CLICK);
        response.widget_info(|| {
            WidgetInfo::selected(Role::Button, true, emphasis == Emphasis::Selected, label)
        });
        let theme = theme::of(self.ui);
        if let Some(fill) = emphasis.fill(theme).or(response.hovered().then_some(theme.hovered)) {
            self.fill(fill);
        }
        if let Some(colour) = stripe {
            self.ui.painter().rect_filled(
                self.rect.with_max_x(self.rect.left() + 3.0),
                0.0,
                colour,
            );
        }
        response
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
        if let Some(remark) = remark.filter(|_| margin.width() > 44.0) {
            self.paint(margin, Align2::RIGHT_CENTER, remark);
        }
    }

    /// Returns where the text ends.
    pub fn paint(&self, within: Rect, align: Align2, mut job: LayoutJob) -> f32 {
        job.wrap = TextWrapping::truncate_at_width(within.width());
        let galley = self.ui.painter().layout_job(job);
        let rect = align.align_size_within_rect(galley.size(), within);
        self.ui.painter().galley(
            pos2(rect.left(), rect.top().round()),
            galley,
            Color32::PLACEHOLDER,
        );
        rect.right()
    }
}
