//! The few shapes that every picture is made of. The screen, SVG and PNG each paint just these.

use super::{Ink, Paint};
use crate::report::layout::Point;

/// The advance of a monospaced font, as a share of its size.
const ADVANCE: f32 = 0.6;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Rect {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Rect {
    pub fn new(left: f32, top: f32, width: f32, height: f32) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub(crate) fn at(point: Point) -> Self {
        Self::new(point.x, point.y, 0.0, 0.0)
    }

    pub fn width(self) -> f32 {
        self.right - self.left
    }

    pub fn height(self) -> f32 {
        self.bottom - self.top
    }

    pub(crate) fn centre(self) -> Point {
        Point::new((self.left + self.right) / 2.0, (self.top + self.bottom) / 2.0)
    }

    pub(crate) fn grown(self, by: f32) -> Self {
        Self::new(self.left - by, self.top - by, self.width() + 2.0 * by, self.height() + 2.0 * by)
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        let across = self.left <= other.right && other.left <= self.right;
        across && self.top <= other.bottom && other.top <= self.bottom
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pen {
    pub paint: Paint,
    pub width: f32,
    pub is_dashed: bool,
}

impl Pen {
    /// The lengths of a dash and of the gap after it.
    pub const DASHES: [f32; 2] = [5.0, 3.5];

    pub(crate) fn new(paint: impl Into<Paint>, width: f32) -> Self {
        Self { paint: paint.into(), width, is_dashed: false }
    }
}

/// One line in a monospaced font.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Text {
    /// At half the height of the letters.
    pub at: Point,
    /// Whether `at` is the middle of the line, or else its start.
    pub is_centred: bool,
    pub size: f32,
    pub runs: Vec<(String, Ink)>,
}

impl Text {
    pub(crate) fn centred(at: Point, size: f32, runs: Vec<(String, Ink)>) -> Self {
        Self { at, is_centred: true, size, runs }
    }

    pub fn width(&self) -> f32 {
        let characters: usize = self.runs.iter().map(|(text, _)| text.chars().count()).sum();
        characters as f32 * self.advance()
    }

    /// From one character to the next.
    pub fn advance(&self) -> f32 {
        self.size * ADVANCE
    }

    pub fn baseline(&self) -> f32 {
        self.at.y + self.size * 0.36
    }
}

/// Not marked as open to additions: a painter that passed over a new shape would draw less than
/// the others.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Box {
        rect: Rect,
        radius: f32,
        fill: Option<Paint>,
        outline: Option<Pen>,
    },
    /// Curves that are vertical at each of the points.
    Route(Vec<Point>, Pen),
    /// Straight lines, each by its two ends.
    Lines(Vec<[Point; 2]>, Pen),
    /// It is convex.
    Polygon(Vec<Point>, Paint),
    Text(Text),
}

impl Shape {
    pub(crate) fn filled(rect: Rect, radius: f32, fill: impl Into<Paint>) -> Shape {
        Shape::Box { rect, radius, fill: Some(fill.into()), outline: None }
    }
}
