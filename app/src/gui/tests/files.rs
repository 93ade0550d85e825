//! Nothing that the user has written is lost, and nothing is read behind their back.

use std::fs;

use egui::{Event, Key, Modifiers};

use super::{MAD, Window};
use crate::gui::command::Command;
use crate::gui::session::Exploration;

const CTRL: Modifiers = Modifiers::COMMAND;

#[test]
fn save_has_the_last_key_and_the_files_line_ends() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) =
        (folder.path().join("a.ll"), format!("\u{feff}{}", MAD.replace('\n', "\r\n")));
    fs::write(&path, &text).unwrap();
    let mut window = Window::start(std::slice::from_ref(&path), None);
    window.fill("IR editor", &format!("{MAD}; en"));
    let save = Event::Key {
        key: Key::S,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: CTRL,
    };
    window.harness.input_mut().events.extend([Event::Text("d".into()), save]);
    window.settle();
    assert_eq!(fs::read_to_string(&path).unwrap(), text + "; end");
}

#[test]
fn save_asks_before_it_overwrites_another_programs_change() {
    let folder = tempfile::tempdir().unwrap();
    let (path, ours) = (folder.path().join("a.ll"), MAD.replace(", 7", ", 9"));
    fs::write(&path, MAD).unwrap();
    let mut window = Window::start(std::slice::from_ref(&path), None);
    window.fill("IR editor", &ours);
    fs::write(&path, "; theirs").unwrap();
    window.press(CTRL, Key::S);
    window.assert_shows("a.ll has changed on the disk");
    window.click("Cancel");
    window.press(CTRL, Key::W);
    window.click("Save changes");
    assert_eq!(fs::read_to_string(&path).unwrap(), "; theirs");
    window.click("Overwrite");
    assert_eq!(fs::read_to_string(&path).unwrap(), ours);
    assert!(!window.shows("Tab a.ll"));
}

#[test]
fn undo_puts_notes_back_on_their_lines() {
    let mut window = Window::with_ir(MAD);
    window.session().exploration.set_note(3, "product");
    window.session().exploration.set_note(4, "sum");
    window.fill("IR editor", "; nothing");
    assert_eq!(window.session().exploration.note(1), Some("product; sum"));
    window.session().exploration.set_note(1, "product; sum; later");
    window.execute(Command::Undo);
    let notes = [1, 3, 4].map(|line| window.session().exploration.note(line).map(str::to_owned));
    assert_eq!(notes, ["later", "product", "sum"].map(|text| Some(text.to_owned())));
}

#[test]
fn a_damaged_recovery_file_is_reported_and_kept() {
    let folder = tempfile::tempdir().unwrap();
    let unsaved = folder.path().join("unsaved");
    fs::create_dir(&unsaved).unwrap();
    fs::write(unsaved.join("window-1.ron"), "[(path: None, sav").unwrap();
    Window::start(&[], Some(folder.path())).assert_shows("window-1.damaged");
    assert_eq!(fs::read_to_string(unsaved.join("window-1.damaged")).unwrap(), "[(path: None, sav");
}

#[test]
fn an_exploration_asks_before_it_reads_other_files() {
    let folder = tempfile::tempdir().unwrap();
    let (path, set) = (folder.path().join("mailed.ron"), folder.path().join("private.ron"));
    let mut exploration = Exploration::new("a.ll", MAD);
    exploration.patterns = Some(set.display().to_string());
    fs::write(&path, exploration.to_file(&path, None)).unwrap();
    fs::write(&set, "not a manifest").unwrap();
    let mut window = Window::start(std::slice::from_ref(&path), None);
    window.assert_shows("private.ron");
    window.click("Open without them");
    assert!(window.shows("shr.u32") && !crate::files::is_input(&set));
    window.execute(Command::OpenPath(path));
    window.click("Allow");
    assert!(crate::files::is_input(&set));
}
