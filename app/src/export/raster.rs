//! Paints a figure's shapes into pixels, with the window's own font.

use std::collections::HashMap;

use isel_engine::report::Figure;
use isel_engine::report::layout::Point;
use isel_engine::report::scene::{Ink, Paint, Pen, Scheme, Shape, Text};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, MetadataProvider};
use vello_cpu::color::AlphaColor;
use vello_cpu::kurbo::{self, Affine, BezPath, Cap, RoundedRect, Shape as _, Stroke};
use vello_cpu::{Pixmap, RenderContext, Resources};

/// Pixels to a unit: enough for a projector, or for a dense screen.
const FULL_SCALE: f64 = 2.0;
/// Below this, the text of a port is under seven pixels high.
const READABLE_SCALE: f64 = 0.7;
/// A larger picture is scaled down. Slide programs and browsers refuse much more.
const MAX_PIXELS: f64 = 24e6;
const MAX_SIDE: f64 = 16384.0;

pub struct Raster {
    /// All are opaque.
    pub pixels: Pixmap,
    scale: f64,
}

impl Raster {
    pub fn new(figure: &Figure) -> Raster {
        let (width, height) = (f64::from(figure.width), f64::from(figure.height));
        let limits = [(MAX_PIXELS / (width * height)).sqrt(), MAX_SIDE / width.max(height)];
        let scale = limits.into_iter().fold(FULL_SCALE, f64::min);
        let [columns, rows] = [width, height].map(|side| (side * scale).ceil() as u16);
        let font = isel_assets::FONTS.get_file("JetBrainsMono-Regular.ttf").expect("it is bundled");
        let mut painter = Painter {
            context: RenderContext::new(columns, rows),
            font: FontRef::new(font.contents()).expect("the bundled font is well formed"),
            outlines: HashMap::new(),
        };
        painter.choose(Ink::Pane.into());
        painter.context.fill_rect(&kurbo::Rect::new(0.0, 0.0, columns.into(), rows.into()));
        for layer in &figure.layers {
            let place = Affine::translate(point(layer.offset).to_vec2()).then_scale(scale);
            painter.context.set_transform(place);
            layer.shapes.iter().for_each(|shape| painter.shape(shape));
        }
        let mut pixels = Pixmap::new(columns, rows);
        painter.context.flush();
        painter.context.render(&mut pixels, &mut Resources::new());
        Raster { pixels, scale }
    }

    pub fn png(&self) -> Vec<u8> {
        let mut file = Vec::new();
        let (width, height) = (self.pixels.width().into(), self.pixels.height().into());
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        let written = encoder.write_header().and_then(|mut writer| {
            writer.write_image_data(self.pixels.data_as_u8_slice())?;
            writer.finish()
        });
        written.expect("a picture of this size can be written to memory");
        file
    }

    pub fn warning(&self) -> Option<String> {
        let percent = (self.scale * 100.0).ceil();
        (self.scale < READABLE_SCALE).then(|| {
            format!(
                "the picture is scaled to {percent}%, too small to read; \
                 export it as SVG, or export one block or focus"
            )
        })
    }
}

struct Painter {
    context: RenderContext,
    font: FontRef<'static>,
    /// At size 1, from the left end of the baseline.
    outlines: HashMap<char, BezPath>,
}

impl Painter {
    fn shape(&mut self, shape: &Shape) {
        match shape {
            Shape::Box { rect, radius, fill, outline } => {
                let [left, top, right, bottom, radius] =
                    [rect.left, rect.top, rect.right, rect.bottom, *radius].map(f64::from);
                let inset = outline.map_or(0.0, |pen| f64::from(pen.width) / 2.0);
                let rect = kurbo::Rect::new(left, top, right, bottom).inset(-inset);
                let path = RoundedRect::from_rect(rect, radius).to_path(0.05);
                fill.iter().for_each(|&paint| self.fill(&path, paint));
                outline.iter().for_each(|&pen| self.stroke(&path, pen));
            }
            Shape::Route(points, pen) => {
                let mut path = BezPath::new();
                path.move_to(point(points[0]));
                for ends in points.windows(2) {
                    let (from, to) = (point(ends[0]), point(ends[1]));
                    let middle = from.midpoint(to).y;
                    path.curve_to((from.x, middle).into(), (to.x, middle).into(), to);
                }
                self.stroke(&path, *pen);
            }
            Shape::Lines(lines, pen) => {
                self.stroke(&lines.iter().flat_map(|ends| straight(ends)).collect(), *pen);
            }
            Shape::Polygon(corners, paint) => self.fill(&straight(corners), *paint),
            Shape::Text(text) => self.text(text),
        }
    }

    fn text(&mut self, text: &Text) {
        let mut x = text.at.x - if text.is_centred { text.width() / 2.0 } else { 0.0 };
        for (run, ink) in &text.runs {
            let mut path = BezPath::new();
            for character in run.chars() {
                let origin = point(Point::new(x, text.baseline())).to_vec2();
                let place = Affine::scale(text.size.into()).then_translate(origin);
                path.extend(self.outline(character).iter().map(|element| place * element));
                x += text.advance();
            }
            self.fill(&path, (*ink).into());
        }
    }

    /// A character that the font lacks gets its empty box.
    fn outline(&mut self, character: char) -> &BezPath {
        self.outlines.entry(character).or_insert_with(|| {
            let mut outline = Outline::default();
            let id = self.font.charmap().map(character).unwrap_or_default();
            if let Some(glyph) = self.font.outline_glyphs().get(id) {
                let settings = DrawSettings::unhinted(Size::new(1000.0), LocationRef::default());
                glyph.draw(settings, &mut outline).expect("the bundled font is well formed");
            }
            Affine::scale_non_uniform(0.001, -0.001) * outline.0
        })
    }

    fn choose(&mut self, paint: Paint) {
        let [red, green, blue] = paint.rgb(Scheme::Light);
        self.context.set_paint(AlphaColor::from_rgb8(red, green, blue));
    }

    fn fill(&mut self, path: &BezPath, paint: Paint) {
        self.choose(paint);
        self.context.fill_path(path);
    }

    fn stroke(&mut self, path: &BezPath, pen: Pen) {
        let dashes = Pen::DASHES.into_iter().filter(|_| pen.is_dashed).map(f64::from);
        let stroke = Stroke::new(pen.width.into()).with_caps(Cap::Butt).with_dashes(0.0, dashes);
        self.choose(pen.paint);
        self.context.set_stroke(stroke);
        self.context.stroke_path(path);
    }
}

fn point(point: Point) -> kurbo::Point {
    kurbo::Point::new(point.x.into(), point.y.into())
}

fn straight(points: &[Point]) -> BezPath {
    let mut path = BezPath::new();
    path.move_to(point(points[0]));
    points[1..].iter().for_each(|&next| path.line_to(point(next)));
    path
}

#[derive(Default)]
struct Outline(BezPath);

impl OutlinePen for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to((x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to((x, y));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to((x1, y1), (x, y));
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.curve_to((x1, y1), (x2, y2), (x, y));
    }

    fn close(&mut self) {
        self.0.close_path();
    }
}
