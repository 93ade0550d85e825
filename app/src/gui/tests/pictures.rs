//! Pictures of each view and pane, compared with those in `app/tests/pictures`.
//!
//! They are painted here from egui's triangles. A GPU driver's pixels would differ between machines.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;

use egui::epaint::{ClippedPrimitive, Primitive, Vertex};
use egui::{Color32, ColorImage, Pos2, Rect, ThemePreference, Vec2};

use super::Window;
use crate::exploration::{Pane, ViewKind};
use crate::gui::command::Command;

const SIZE: [usize; 2] = [1366, 768];
/// A channel may be off by this much, as glyphs are rounded differently by different processors.
const ROUNDING: u8 = 8;
/// So many pixels may differ: room for the digits of a time that was measured.
const SPARE_PIXELS: usize = 400;

const KERNEL: &str = "\
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
define i32 @choose(i32 %mask, i32 %a, i32 %b) {
  %from_a = and i32 %mask, %a
  %others = xor i32 %mask, -1
  %from_b = and i32 %others, %b
  %result = or i32 %from_a, %from_b
  ret i32 %result
}
";

fn paint(window: &Window) -> ColorImage {
    let context = &window.harness.ctx;
    let atlas = context.fonts(|fonts| fonts.image());
    let mut picture = ColorImage::filled(SIZE, context.global_style().visuals.panel_fill);
    let screen = Rect::from_min_size(Pos2::ZERO, Vec2::new(SIZE[0] as f32, SIZE[1] as f32));
    let shapes = window.harness.output().shapes.clone();
    for ClippedPrimitive { clip_rect, primitive } in context.tessellate(shapes, 1.0) {
        let Primitive::Mesh(mesh) = primitive else { panic!("the window paints only meshes") };
        for corners in mesh.triangles() {
            let corners = corners.map(|index| mesh.vertices[index as usize]);
            fill(&mut picture, corners, clip_rect.intersect(screen), &atlas);
        }
    }
    picture
}

fn fill(picture: &mut ColorImage, corners: [Vertex; 3], clip: Rect, atlas: &ColorImage) {
    let [a, b, c] = corners.map(|corner| corner.pos);
    let area = |p: Pos2, q: Pos2, r: Pos2| (q - p).x * (r - p).y - (q - p).y * (r - p).x;
    let (whole, bounds) = (area(a, b, c), Rect::from_points(&[a, b, c]).intersect(clip));
    for y in bounds.top().round() as usize..bounds.bottom().round() as usize {
        for x in bounds.left().round() as usize..bounds.right().round() as usize {
            // A little off centre, so that no pixel lies on an edge that two triangles share.
            let at = Pos2::new(x as f32 + 0.503, y as f32 + 0.511);
            let weights = [area(b, c, at) / whole, area(c, a, at) / whole, area(a, b, at) / whole];
            if !(weights[0] >= 0.0 && weights[1] >= 0.0 && weights[2] >= 0.0) {
                continue;
            }
            let mix = |of: &dyn Fn(&Vertex) -> f32| {
                weights[0] * of(&corners[0])
                    + weights[1] * of(&corners[1])
                    + weights[2] * of(&corners[2])
            };
            let u = mix(&|corner| corner.uv.x) * atlas.width() as f32;
            let v = mix(&|corner| corner.uv.y) * atlas.height() as f32;
            let channel = |index| mix(&|corner| corner.color[index].into()).round() as u8;
            let tint =
                Color32::from_rgba_premultiplied(channel(0), channel(1), channel(2), channel(3));
            picture[(x, y)] = picture[(x, y)].blend(tint * atlas[(u as usize, v as usize)]);
        }
    }
}

fn read(path: &Path) -> Option<Vec<u8>> {
    let mut reader = png::Decoder::new(BufReader::new(File::open(path).ok()?)).read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size()?];
    reader.next_frame(&mut pixels).ok()?;
    Some(pixels)
}

fn write(path: &Path, pixels: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut encoder =
        png::Encoder::new(File::create(path).unwrap(), SIZE[0] as u32, SIZE[1] as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
}

/// A complaint if the window no longer looks like its picture.
fn compare(window: &Window, name: &str) -> Option<String> {
    let now: Vec<u8> =
        paint(window).pixels.iter().flat_map(|it| [it.r(), it.g(), it.b()]).collect();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pictures");
    let path = folder.join(format!("{}.png", name.to_lowercase()));
    let differs =
        |(old, new): &(&[u8], &[u8])| (0..3).any(|at| old[at].abs_diff(new[at]) > ROUNDING);
    let changed = read(&path).map(|old| old.chunks(3).zip(now.chunks(3)).filter(differs).count());
    if changed.is_some_and(|changed| changed <= SPARE_PIXELS) {
        return None;
    }
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        write(&path, &now);
        return None;
    }
    let new = path.with_extension("new.png");
    write(&new, &now);
    Some(format!("{} differs from {}", new.display(), path.display()))
}

#[test]
#[ignore = "needs llvm-22, of whose output the window speaks"]
fn the_window_looks_like_its_pictures() {
    let mut window = Window::with_ir(KERNEL);
    window.harness.set_size(Vec2::new(SIZE[0] as f32, SIZE[1] as f32));
    window.execute(Command::SetTheme(ThemePreference::Light));
    let mut complaints = Vec::from_iter(compare(&window, "light"));
    window.execute(Command::SetTheme(ThemePreference::Dark));
    for pane in Pane::ALL {
        window.execute(Command::ShowPane(pane));
        complaints.extend(compare(&window, &format!("pane-{pane:?}")));
    }
    for &view in ViewKind::ALL.iter().filter(|&&view| view != ViewKind::Explore) {
        window.execute(Command::ShowView(view));
        complaints.extend(compare(&window, &format!("view-{view:?}")));
    }
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}
