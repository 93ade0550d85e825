//! Pictures of the DAG pane, and explorations that are handed on.

use std::fs;

use egui::OutputCommand;
use isel_engine::report::Format;
use isel_engine::report::view::Milestone;

use super::{MAD, Window};
use crate::export::Kind;
use crate::gui::command::Command;
use crate::gui::panes::Pane;

const CHAIN: &str = "; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
define i32 @chain(i32 %a, i32 %b) {
  %first = sdiv i32 %a, %b
  %second = call i32 @llvm.ctpop.i32(i32 %first)
  %third = call i32 @llvm.bitreverse.i32(i32 %second)
  %fourth = call i32 @llvm.abs.i32(i32 %third, i1 false)
  %fifth = xor i32 %fourth, 5
  %sixth = mul i32 %fifth, 11
  ret i32 %sixth
}
";

#[test]
fn a_picture_has_what_the_pane_has() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::with_ir(CHAIN);
    let export = |window: &mut Window, name: &str| {
        window.execute(Command::Export(Kind::Text(Format::Svg)));
        window.choose_path(&folder.path().join(name));
        fs::read_to_string(folder.path().join(name)).unwrap()
    };
    let whole = export(&mut window, "whole.svg");
    assert!(whole.contains(">SDIV32rr<") && whole.contains(">MUL32ri<"));
    window.click("mul.lo.s32");
    window.execute(Command::ToggleNeighbourhood);
    let focus = export(&mut window, "focus.svg");
    assert!(!focus.contains(">SDIV32rr<") && focus.contains(">MUL32ri<"));
}

#[test]
fn the_picture_goes_to_the_clipboard() {
    let mut window = Window::with_ir(MAD);
    window.session().send(Command::CopyPicture(Kind::Png));
    let is_copy =
        |it: &OutputCommand| matches!(it, OutputCommand::CopyImage(it) if it.width() > 400);
    assert!((0..2000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        window.harness.step();
        window.harness.output().platform_output.commands.iter().any(is_copy)
    }));
}

#[test]
fn an_exploration_keeps_its_view_and_its_revision_when_it_is_handed_on() {
    let [home, elsewhere] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let revision = home.path().join("loud.ron");
    let edit = r#"(file: "nvptx/integer.td", old: "mad.lo.s", new: "MAD.LO.S")"#;
    fs::write(&revision, format!(r#"(version: 2, base: "bundled:/nvptx.ron", edits: [{edit}])"#))
        .unwrap();
    let mut window = Window::with_ir(MAD);
    window.execute(Command::OpenPath(revision));
    window.click("MAD.LO.S32");
    window.execute(Command::GoTo(Milestone::Combined));
    window.execute(Command::AddNote);
    window.fill("Your note", "two\nlines");
    window.execute(Command::ShowPane(Pane::Flow));
    window.execute(Command::SaveExplorationAs);
    window.choose_path(&home.path().join("work.ron"));
    let text = fs::read_to_string(home.path().join("work.ron")).unwrap();
    assert!(!text.contains(home.path().to_str().unwrap()), "{text}");

    let handed_on = elsewhere.path().join("work.ron");
    fs::write(&handed_on, text).unwrap();
    drop(home);
    let mut window = Window::start(&[handed_on], None);
    window.click("Allow");
    window.assert_shows("MAD.LO.S32");
    window.assert_shows("Note on line 4: two\nlines");
    assert_eq!(
        (window.session().milestone(), window.session().focus.line()),
        (Milestone::Combined, Some(4))
    );
    assert!(!window.shows("DAG canvas") && !window.session().has_unsaved_work());
}
