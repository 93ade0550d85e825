//! Shapes as SVG.

use std::fmt::Write;

use indexmap::IndexSet;
use maud::{Markup, PreEscaped, html};

use super::{Figure, visible};
use crate::report::layout::Point;
use crate::report::scene::{Ink, Paint, Pen, Scheme, Shape, Text};

/// All have about the advance that nodes are measured with.
pub(super) const FONTS: &str = "'JetBrains Mono', 'DejaVu Sans Mono', Menlo, Consolas, monospace";

/// How an element is painted. Lengths are in tenths, so that they can be hashed.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Style {
    fill: Option<Paint>,
    stroke: Option<(Paint, u32)>,
    is_dashed: bool,
    font_size: Option<u32>,
    is_centred: bool,
}

impl Style {
    fn new(fill: Option<Paint>, pen: Option<Pen>) -> Style {
        let stroke = pen.map(|pen| (pen.paint, (pen.width * 10.0).round() as u32));
        Style { fill, stroke, is_dashed: pen.is_some_and(|pen| pen.is_dashed), ..Style::default() }
    }

    fn properties(self, scheme: Scheme) -> Vec<(&'static str, String)> {
        let length = |tenths: u32| format!("{}px", tenths as f32 / 10.0);
        let mut list = vec![("fill", self.fill.map_or("none".into(), |paint| paint.hex(scheme)))];
        if let Some((paint, width)) = self.stroke {
            list.extend([("stroke", paint.hex(scheme)), ("stroke-width", length(width))]);
        }
        let [dash, gap] = Pen::DASHES;
        list.extend(self.is_dashed.then(|| ("stroke-dasharray", format!("{dash} {gap}"))));
        list.extend(self.font_size.map(|size| ("font-size", length(size))));
        list.extend(self.is_centred.then(|| ("text-anchor", "middle".to_owned())));
        list
    }
}

/// A page has classes, which can follow its reader's scheme. A file of its own has attributes,
/// which every slide program understands.
pub(super) struct Writer {
    classes: Option<IndexSet<Style>>,
}

impl Writer {
    pub fn for_page() -> Writer {
        Writer { classes: Some(IndexSet::new()) }
    }

    /// The rules for the classes used so far.
    pub fn style_sheet(&self, scheme: Scheme) -> String {
        let mut sheet = String::new();
        for (index, style) in self.classes.iter().flatten().enumerate() {
            let properties = style.properties(scheme).into_iter();
            let body: String = properties.map(|(name, value)| format!("{name}:{value};")).collect();
            _ = writeln!(sheet, ".s{index}{{{body}}}");
        }
        sheet
    }

    pub fn shapes(&mut self, shapes: &[Shape]) -> Markup {
        PreEscaped(shapes.iter().map(|shape| self.shape(shape)).collect())
    }

    fn shape(&mut self, shape: &Shape) -> String {
        match shape {
            Shape::Box { rect, radius, fill, outline } => {
                // SVG centres an outline on the edge; ours lies inside.
                let rect = rect.grown(-outline.map_or(0.0, |pen| pen.width / 2.0));
                let [x, y, width, height, radius] =
                    [rect.left, rect.top, rect.width(), rect.height(), *radius].map(rounded);
                let style = self.attributes(Style::new(*fill, *outline));
                format!(
                    r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}"{style}/>"#
                )
            }
            Shape::Route(points, pen) => self.path(&curve(points), Style::new(None, Some(*pen))),
            Shape::Lines(lines, pen) => {
                let data: String = lines.iter().map(|ends| straight(ends)).collect();
                self.path(&data, Style::new(None, Some(*pen)))
            }
            Shape::Polygon(corners, fill) => {
                self.path(&(straight(corners) + "Z"), Style::new(Some(*fill), None))
            }
            Shape::Text(text) => self.text(text),
        }
    }

    fn path(&mut self, data: &str, style: Style) -> String {
        format!(r#"<path d="{data}"{}/>"#, self.attributes(style))
    }

    fn text(&mut self, text: &Text) -> String {
        let Some(((first, ink), rest)) = text.runs.split_first() else { return String::new() };
        let style = Style {
            font_size: Some((text.size * 10.0) as u32),
            is_centred: text.is_centred,
            ..Style::new(Some((*ink).into()), None)
        };
        let escaped = |run: &str| html!((visible(run))).0;
        let (x, y, style) = (rounded(text.at.x), rounded(text.baseline()), self.attributes(style));
        let mut element = format!(r#"<text x="{x}" y="{y}"{style}>{}"#, escaped(first));
        for (run, ink) in rest {
            let style = self.attributes(Style::new(Some((*ink).into()), None));
            _ = write!(element, "<tspan{style}>{}</tspan>", escaped(run));
        }
        element + "</text>"
    }

    fn attributes(&mut self, style: Style) -> String {
        match &mut self.classes {
            Some(classes) => format!(r#" class="s{}""#, classes.insert_full(style).0),
            None => {
                let properties = style.properties(Scheme::Light).into_iter();
                properties.map(|(name, value)| format!(r#" {name}="{value}""#)).collect()
            }
        }
    }
}

impl Figure {
    /// In the light colours.
    pub fn svg(&self) -> String {
        let mut writer = Writer { classes: None };
        let (width, height) = (self.width, self.height);
        let document = html! {
            svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (width) " " (height) }
                width=(width) height=(height) font-family=(FONTS) role="img"
                style="font-variant-ligatures: none" {
                title { (self.title) }
                desc { (self.command) }
                rect width=(width) height=(height) fill=(Paint::from(Ink::Pane).hex(Scheme::Light)) {}
                @for layers in self.layers.chunk_by(|a, b| a.offset == b.offset) {
                    g transform={ "translate(" (pair(layers[0].offset)) ")" } {
                        @for layer in layers {
                            @let shapes = writer.shapes(&layer.shapes);
                            @match &layer.tooltip {
                                Some(tooltip) => g { title { (tooltip) } (shapes) },
                                None => (shapes),
                            }
                            "\n"
                        }
                    }
                }
            }
        };
        document.0 + "\n"
    }
}

fn rounded(length: f32) -> f32 {
    (length * 10.0).round() / 10.0
}

fn pair(point: Point) -> String {
    format!("{} {}", rounded(point.x), rounded(point.y))
}

fn straight(points: &[Point]) -> String {
    format!("M{}", points.iter().copied().map(pair).collect::<Vec<_>>().join("L"))
}

/// Curves that are vertical at each point.
fn curve(route: &[Point]) -> String {
    let bends = route.windows(2).map(|ends| {
        let (from, to, middle) = (ends[0], ends[1], (ends[0].y + ends[1].y) / 2.0);
        if from.x == to.x {
            return format!("V{}", rounded(to.y));
        }
        let points = [Point::new(from.x, middle), Point::new(to.x, middle), to];
        format!("C{}", points.map(pair).join(" "))
    });
    std::iter::once(straight(&route[..1])).chain(bends).collect()
}
