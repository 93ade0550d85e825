//! Editing a text of which the editor lays out only an excerpt.

use egui::{Event, Key, Modifiers};

use super::{MAD, Window};

fn long() -> String {
    let comments: String =
        (0..5_000).map(|line| format!("; é is on line {line} of a long file\n")).collect();
    format!("{MAD}{comments}")
}

fn type_text(window: &mut Window, text: &str) {
    window.harness.event(Event::Text(text.to_owned()));
    window.settle();
}

#[test]
fn keys_land_at_either_end_and_are_undone_across_the_text() {
    let mut window = Window::with_ir(&long());
    window.click_line("IR editor", 1);
    window.press(Modifiers::COMMAND, Key::End);
    type_text(&mut window, "; last");
    window.press(Modifiers::COMMAND, Key::Home);
    type_text(&mut window, ";");
    assert!(window.session().exploration.ir == format!(";{}; last", long()));

    window.press(Modifiers::COMMAND, Key::Z);
    window.press(Modifiers::COMMAND, Key::Z);
    assert!(window.session().exploration.ir == long());
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert!(window.session().exploration.ir == long() + "; last");
}

#[test]
fn selecting_all_takes_in_what_is_out_of_sight() {
    let mut window = Window::with_ir(&long());
    window.fill("IR editor", MAD);
    assert!(window.session().exploration.ir == MAD);
    window.press(Modifiers::COMMAND, Key::Z);
    assert!(window.session().exploration.ir == long());
}
