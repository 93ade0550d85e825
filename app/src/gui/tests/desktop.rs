//! Files, tabs, the palette, exports, and work that must not be lost.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Key, Modifiers};

use super::{MAD, Window};
use crate::gui::command::Command;

const CTRL: Modifiers = Modifiers::COMMAND;

fn file(folder: &tempfile::TempDir, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.path().join(name);
    fs::write(&path, content).unwrap();
    path
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn files_open_by_dialog_by_drop_and_from_the_recent_list() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::start(&[], None);
    window.press(CTRL, Key::O);
    window.choose_path(&file(&folder, "bitcode.ll", b"BC\xc0\xde"));
    window.assert_shows("llvm-dis");
    window.choose_path(&file(
        &folder,
        "windows.ll",
        format!("\u{feff}{}", MAD.replace('\n', "\r\n")),
    ));
    assert_eq!(window.session().exploration.ir, MAD);

    let dropped = Dropped(file(&folder, "dropped.ll", MAD.replace("udiv", "urem")));
    window.harness.input_mut().dropped_files.push(Arc::new(dropped));
    window.settle();
    window.assert_shows("and.b32");
    for choice in ["Close dropped.ll", "Tab windows.ll"] {
        window.click(choice);
    }
    assert!(window.shows("shr.u32") && !window.shows("Tab dropped.ll"));
    for choice in ["File", "Open recent", "dropped.ll"] {
        window.click(choice);
    }
    window.assert_shows("Tab dropped.ll");
}

#[test]
fn an_exploration_and_an_export_carry_the_target_and_the_notes() {
    let folder = tempfile::tempdir().unwrap();
    let (saved, page) = (folder.path().join("class.ron"), file(&folder, "kernel.html", "old"));
    let mut window = Window::with_ir(MAD);
    for choice in ["CPU", "sm_60", "shr.u32"] {
        window.click(choice);
    }
    window.press(CTRL, Key::M);
    window.fill("Your note", "a <b>shift</b>");
    window.press(CTRL | Modifiers::SHIFT, Key::S);
    window.choose_path(&saved);

    let mut window = Window::start(&[saved], None);
    window.assert_shows("-mcpu=sm_60");
    window.press(CTRL, Key::E);
    window.choose_path(&page);
    assert_eq!(fs::read_to_string(&page).unwrap(), "old");
    window.click("Replace");
    assert!(fs::read_to_string(&page).unwrap().contains("a &lt;b&gt;shift&lt;/b&gt;"));
}

#[test]
fn closing_asks_about_unsaved_work() {
    let folder = tempfile::tempdir().unwrap();
    let (path, edited) = (file(&folder, "work.ll", MAD), MAD.replace(", 7", ", 9"));
    let mut window = Window::start(std::slice::from_ref(&path), None);
    window.fill("IR editor", &edited);
    window.execute(Command::Quit);
    window.click("Cancel");
    window.assert_shows("Tab work.ll •");
    window.press(CTRL, Key::W);
    window.click("Save changes");
    assert!(!window.shows("Tab work.ll"));
    assert_eq!(fs::read_to_string(&path).unwrap(), edited);
}

#[test]
fn unsaved_text_survives_a_crash_but_is_not_taken_from_a_running_window() {
    let folder = tempfile::tempdir().unwrap();
    let mut crashing = Window::start(&[], Some(folder.path()));
    crashing.fill("IR editor", MAD);
    crashing.harness.run_steps(8);
    assert_ne!(Window::start(&[], Some(folder.path())).session().exploration.ir, MAD);
    drop(crashing);
    let mut window = Window::start(&[], Some(folder.path()));
    assert_eq!(window.session().exploration.ir, MAD);
    assert!(window.session().has_unsaved_work());
}

#[test]
fn patterns_changed_in_another_editor_reload() {
    let folder = tempfile::tempdir().unwrap();
    isel_assets::PATTERNS.extract(folder.path()).unwrap();
    let mut window = Window::with_ir(
        "define i32 @f(i32 %x) {\n  %r = call i32 @llvm.ctpop.i32(i32 %x)\n  ret i32 %r\n}\n",
    );
    window.execute(Command::OpenPath(folder.path().join("nvptx.ron")));
    let sources = window.session().job.as_ref().unwrap().pattern_set().source_map().clone();
    let (_, source) = sources.files().find(|(_, file)| file.text().contains("\"popc")).unwrap();
    fs::write(source.path(), source.text().replace("\"popc", "\"ones")).unwrap();
    let deadline = Instant::now() + Duration::from_secs(120);
    while !window.shows("ones.b32") {
        assert!(Instant::now() < deadline, "the change was not noticed");
        std::thread::sleep(Duration::from_millis(50));
        window.settle();
    }
}

#[test]
fn the_palette_find_zoom_and_copy_work_from_the_keyboard() {
    let mut window = Window::with_ir(MAD);
    window.press(CTRL, Key::P);
    window.fill("Type a command", "theme light");
    window.press(Modifiers::NONE, Key::Enter);
    assert_eq!(window.harness.ctx.theme(), egui::Theme::Light);
    window.press(Modifiers::NONE, Key::F1);
    window.assert_shows("Ctrl+P");
    window.click("Close");
    window.press(CTRL, Key::F);
    window.fill("Find", "%PRODUCT");
    window.press(Modifiers::NONE, Key::Enter);
    window.assert_shows("2 of 2");

    window.find("Copy the output").click();
    let is_copy = |command: &egui::OutputCommand| matches!(command, egui::OutputCommand::CopyText(text) if text.contains("mad.lo.s32"));
    assert!((0..4).any(|_| {
        window.harness.step();
        window.harness.output().platform_output.commands.iter().any(is_copy)
    }));
    window.press(CTRL, Key::Equals);
    assert!(window.harness.ctx.zoom_factor() > 1.0);
}
