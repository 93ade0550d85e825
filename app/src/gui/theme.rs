//! Colours by purpose, fonts, and the egui style made from them.

use std::sync::LazyLock;

use egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Stroke, Style,
    TextStyle, Ui, vec2,
};
use serde::{Deserialize, Deserializer, de};

pub const CODE_SIZE: f32 = 12.0;
pub const BODY_SIZE: f32 = 13.0;
pub const SMALL_SIZE: f32 = 11.5;
/// Of a line of code and of a row of a table.
pub const ROW_HEIGHT: f32 = 18.0;

macro_rules! theme {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct Theme {
            $($(#[$doc])* #[serde(deserialize_with = "colour")] pub $name: Color32,)*
            #[serde(deserialize_with = "colours")]
            marks: Vec<Color32>,
        }
    };
}

theme! {
    /// Behind menus and tabs.
    chrome,
    pane,
    canvas,
    /// A card within a pane.
    raised,
    border,
    control,
    control_hovered,
    text,
    strong_text,
    weak_text,
    accent,
    /// Behind what is selected, or linked to it.
    selected,
    hovered,
    /// Behind what a search has found.
    found,
    error,
    warning,
    success,
    node,
    instruction_node,
    plumbing_node,
    node_border,
    data_edge,
    chain_edge,
    glue_edge,
    divergent,
    comment,
    keyword,
    type_name,
    variable,
    symbol,
    number,
    string,
    operation,
}

fn parse_colour<E: de::Error>(text: &str) -> Result<Color32, E> {
    Color32::from_hex(text).map_err(|_| E::custom(format!("`{text}` is not a colour")))
}

fn colour<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Color32, D::Error> {
    parse_colour(&String::deserialize(deserializer)?)
}

fn colours<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Color32>, D::Error> {
    Vec::<String>::deserialize(deserializer)?.iter().map(|text| parse_colour(text)).collect()
}

static DARK: LazyLock<Theme> = LazyLock::new(|| load("dark.ron"));
static LIGHT: LazyLock<Theme> = LazyLock::new(|| load("light.ron"));

fn load(name: &str) -> Theme {
    let file = isel_assets::THEMES.get_file(name).expect("the theme is bundled");
    ron::de::from_bytes(file.contents()).expect("a bundled theme is well formed")
}

pub fn of(ui: &Ui) -> &'static Theme {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

pub fn code_font() -> FontId {
    FontId::monospace(CODE_SIZE)
}

pub fn bold_font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("bold".into()))
}

impl Theme {
    /// The colour that an IR line shares with its tiles and its instructions.
    pub fn mark(&self, ir_line: Option<usize>) -> Color32 {
        ir_line.map_or(self.node_border, |line| self.marks[line % self.marks.len()])
    }

    /// A pane's background with a little of `colour`.
    pub fn tint(&self, colour: Color32) -> Color32 {
        self.pane.lerp_to_gamma(colour, 0.14)
    }

    fn apply(&self, style: &mut Style) {
        style.text_styles = [
            (TextStyle::Small, FontId::proportional(SMALL_SIZE)),
            (TextStyle::Body, FontId::proportional(BODY_SIZE)),
            (TextStyle::Button, FontId::proportional(BODY_SIZE)),
            (TextStyle::Heading, bold_font(15.0)),
            (TextStyle::Monospace, code_font()),
        ]
        .into();
        style.spacing.item_spacing = vec2(6.0, 4.0);
        style.spacing.button_padding = vec2(7.0, 2.0);
        style.spacing.interact_size.y = 20.0;
        style.spacing.combo_height = 520.0;
        style.spacing.combo_width = 40.0;
        style.spacing.tooltip_width = 560.0;
        style.spacing.scroll.fade.strength = 0.0;
        style.spacing.scroll.dormant_handle_opacity = 0.4;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill) = (self.pane, self.pane);
        (visuals.extreme_bg_color, visuals.faint_bg_color) = (self.canvas, self.raised);
        (visuals.code_bg_color, visuals.hyperlink_color) = (self.raised, self.accent);
        (visuals.warn_fg_color, visuals.error_fg_color) = (self.warning, self.error);
        visuals.weak_text_color = Some(self.weak_text);
        visuals.window_stroke = Stroke::new(1.0, self.border);
        visuals.selection.bg_fill = self.selected.lerp_to_gamma(self.accent, 0.15);
        visuals.selection.stroke = Stroke::new(1.0, self.strong_text);
        visuals.slider_trailing_fill = true;
        // A blinking cursor would repaint an idle window.
        visuals.text_cursor.blink = false;
        visuals.text_cursor.stroke.color = self.accent;
        let widgets = &mut visuals.widgets;
        for (widget, fill, text) in [
            (&mut widgets.noninteractive, self.pane, self.text),
            (&mut widgets.inactive, self.control, self.text),
            (&mut widgets.hovered, self.control_hovered, self.strong_text),
            (&mut widgets.active, self.control_hovered, self.strong_text),
            (&mut widgets.open, self.control_hovered, self.text),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, text);
            (widget.corner_radius, widget.expansion) = (CornerRadius::same(4), 0.0);
            widget.bg_stroke.color = self.border;
        }
    }
}

pub fn install(ctx: &Context) {
    let mut fonts = FontDefinitions::default();
    let [regular, bold, code] =
        ["Inter-Regular.otf", "Inter-SemiBold.otf", "JetBrainsMono-Regular.ttf"];
    for name in [regular, bold, code] {
        let file = isel_assets::FONTS.get_file(name).expect("the font is bundled");
        fonts.font_data.insert(name.to_owned(), FontData::from_static(file.contents()).into());
    }
    let fallbacks = fonts.families[&FontFamily::Monospace].clone();
    for (family, own) in [
        (FontFamily::Proportional, [regular, code]),
        (FontFamily::Monospace, [code, regular]),
        (bold_font(BODY_SIZE).family, [bold, code]),
    ] {
        fonts
            .families
            .insert(family, own.map(String::from).into_iter().chain(fallbacks.clone()).collect());
    }
    ctx.set_fonts(fonts);
    ctx.style_mut_of(egui::Theme::Dark, |style| DARK.apply(style));
    ctx.style_mut_of(egui::Theme::Light, |style| LIGHT.apply(style));
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As WCAG 2 defines it.
    fn contrast(a: Color32, b: Color32) -> f32 {
        let luminance = |colour: Color32| {
            let linear = egui::Rgba::from(colour);
            0.2126 * linear.r() + 0.7152 * linear.g() + 0.0722 * linear.b() + 0.05
        };
        luminance(a).max(luminance(b)) / luminance(a).min(luminance(b))
    }

    #[test]
    fn all_text_is_readable_in_both_themes() {
        for theme in [&*DARK, &*LIGHT] {
            let Theme { text, weak_text, accent, error, warning, success, divergent, .. } = *theme;
            let Theme { comment, keyword, type_name, symbol, number, string, operation, .. } =
                *theme;
            let prose = [text, weak_text, accent, error, warning, success, divergent];
            for colour in prose
                .into_iter()
                .chain([comment, keyword, type_name, symbol, number, string, operation])
            {
                assert!(contrast(colour, theme.pane) >= 4.5, "{colour:?} on {:?}", theme.pane);
                assert!(
                    contrast(colour, theme.selected) >= 3.0,
                    "{colour:?} on {:?}",
                    theme.selected
                );
            }
        }
    }
}
