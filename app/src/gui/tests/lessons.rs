//! Plays every lesson.

use super::Window;
use crate::gui::lesson::LESSONS;

#[test]
fn every_step_shows_what_its_text_speaks_of() {
    let mut window = Window::start(&[], None);
    let mut missing = Vec::new();
    for lesson in LESSONS.iter() {
        window.click("Lessons");
        window.click(&lesson.title);
        for (number, step) in (1..).zip(&lesson.steps) {
            assert!(
                window.session().focus.line().is_some() && !step.shows.is_empty(),
                "{}, step {number}",
                lesson.title
            );
            let absent = step.shows.iter().filter(|words| !window.shows(words));
            missing.extend(absent.map(|words| format!("{}, step {number}: {words}", lesson.title)));
            window.click(if number < lesson.steps.len() { "Next" } else { "Finish" });
        }
    }
    assert!(missing.is_empty(), "{missing:#?}");
}
