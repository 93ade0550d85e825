//! Plays every lesson, and records one.

use egui::Event;
use isel_engine::report::view::Milestone;

use super::{MAD, Window};
use crate::gui::command::Command;
use crate::gui::session::Moment;
use crate::lesson::{LESSONS, Lesson};

fn lesson(name: &str) -> &'static Lesson {
    &LESSONS.iter().find(|(own, _)| *own == name).unwrap().1
}

#[test]
fn every_step_shows_what_its_text_speaks_of_and_each_lesson_leads_to_the_next() {
    let mut window = Window::start(&[], None);
    let mut missing = Vec::new();
    window.click("Lessons");
    for (index, (_, lesson)) in LESSONS.iter().enumerate() {
        window.click(&if index == 0 {
            lesson.title.clone()
        } else {
            format!("Go on: {}", lesson.title)
        });
        for (number, step) in (1..).zip(&lesson.steps) {
            assert!(
                window.session().focus.line().is_some() && !step.shows.is_empty(),
                "{}, step {number}",
                lesson.title
            );
            let absent = step.shows.iter().filter(|words| !window.shows(words));
            missing.extend(absent.map(|words| format!("{}, step {number}: {words}", lesson.title)));
            if number < lesson.steps.len() {
                window.click("Next");
            }
        }
    }
    assert!(missing.is_empty(), "{missing:#?}");
}

#[test]
fn a_key_that_a_step_asks_for_is_not_typed_into_the_ir() {
    let mut window = Window::start(&[], None);
    window.execute(Command::StartLesson(lesson("reading-a-dag")));
    (0..2).for_each(|_| window.click("Next"));
    window.find("IR editor").focus();
    window.settle();
    window.harness.event(Event::Text(",".into()));
    window.settle();
    assert!(!window.session().has_unsaved_work());
    assert!(matches!(window.session().moment, Moment::Step(_)));
}

#[test]
fn an_exercise_is_checked_as_it_is_typed() {
    let lesson = lesson("first-pattern");
    let answer = &lesson.steps[0].exercise.as_ref().unwrap().answer;
    let mut window = Window::start(&[], None);
    window.execute(Command::StartLesson(lesson));
    assert!(window.shows("Not yet") && !window.shows(answer.trim()));
    window.click("Show the answer");
    window.assert_shows(answer.trim());
    window.fill("Your patterns", &answer.replace("ADD32rr", "NOSUCH"));
    window.assert_shows("The patterns cannot be read");
    window.fill("Your patterns", answer);
    window.assert_shows("Solved");
    // A shorter function is no answer.
    window.fill("IR editor", "define i32 @sum(i32 %a, i32 %b) {\n  ret i32 %a\n}\n");
    window.fill("Your patterns", "// None.");
    window.assert_shows("Not yet");
}

#[test]
fn a_recorded_lesson_is_saved_opened_and_exported() {
    let folder = tempfile::tempdir().unwrap();
    let [file, page] = ["class.ron", "class.html"].map(|name| folder.path().join(name));
    let mut window = Window::with_ir(MAD);
    window.execute(Command::RecordLesson);
    window.fill("Lesson title", "Week <3>");
    window.click("mad.lo.s32");
    window.fill("Step text", "First\nof two");
    window.click("Add this view as a step");
    window.execute(Command::GoTo(Milestone::Built));
    window.fill("IR editor", &MAD.replace("udiv", "urem"));
    window.click("Sweep");
    window.fill("Step text", "Second");
    window.click("Add this view as a step");
    window.click("Stop recording");
    window.assert_shows("Save the lesson first");
    window.click("Save the lesson…");
    window.choose_path(&file);

    let mut window = Window::start(&[file], None);
    assert!(window.shows("First\nof two") && window.session().exploration.patterns.is_none());
    assert_eq!(window.session().focus.line(), Some(4));
    window.click("Next");
    assert!(window.session().exploration.ir.contains("urem"));
    assert_eq!(window.session().milestone(), Milestone::Built);
    assert_eq!(window.harness.state_mut().tab().view.title(), "Sweep");
    window.execute(Command::ExportLesson);
    window.choose_path(&page);
    let page = std::fs::read_to_string(page).unwrap();
    assert!(page.contains("<title>Week &lt;3&gt;</title>") && page.contains("and.b32"));
}

#[test]
fn a_lesson_asks_before_any_step_runs_clang() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("mailed.ron");
    let second = r#"(work: (name: "k.cu", source: (text: "int x;", flags: "-DLATER")))"#;
    std::fs::write(&file, format!("Lesson(steps: [(text: \"First\"), {second}])")).unwrap();
    let mut window = Window::start(&[file], None);
    window.assert_shows("with -DLATER");
    window.click("Open without them");
    window.click("Next");
    assert!(window.session().exploration.source.is_none());
}
