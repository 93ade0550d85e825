//! Exercises, and lessons as web pages.

use std::fs;

use crate::support::{assert_has, run};

/// Each exercise, with a slip to plant in its answer and what must then be said.
const SLIPS: [(&str, &str, &str, &str); 8] = [
    ("first-pattern", "ADD32rr", "XOR32rr", "Wrong result in `@sum`"),
    ("literals", "(i32 1)", "(i32 imm)", "Wrong result in `@no_carry`"),
    ("two-instructions", "SUB32rr $a, $b", "SUB32rr $b, $a", "Wrong result"),
    ("new-instruction", "sad.u32", "sad.s32", "Wrong result"),
    ("truth-table", "0xE8", "0xEA", "Wrong result"),
    ("only-divergent", "DivergentBinFrag<sub>", "sub", "Not yet: `@scalar`"),
    ("transform", "1u <<", "2u <<", "Wrong result"),
    ("proving", "0xb6170459", "0xb6170458", "is wrong"),
];

/// The name, the starting text and the answer of each bundled exercise.
fn exercises() -> Vec<[&'static str; 3]> {
    let exercises = isel_assets::LESSONS.files().filter_map(|file| {
        let text = file.contents_utf8()?;
        let field = |name: &str| Some(text.split_once(name)?.1.split_once("\"#")?.0);
        let (_, name) = file.path().file_stem()?.to_str()?.split_once('-')?;
        Some([name, field("start: r#\"")?, field("answer: r#\"")?])
    });
    exercises.collect()
}

#[test]
fn each_exercise_takes_its_answer_and_refuses_a_wrong_one() {
    assert_eq!(exercises().len(), SLIPS.len());
    std::thread::scope(|scope| {
        for ([name, start, answer], (slipped, right, wrong, verdict)) in
            exercises().into_iter().zip(SLIPS)
        {
            assert_eq!(name, slipped);
            scope.spawn(move || {
                let wrong = answer.replace(right, wrong);
                // That one starts from a pattern that is short enough, but wrong.
                let unsolved = if name == "proving" { "is wrong" } else { "Not yet" };
                for (attempt, status, words) in
                    [(answer, 0, "Solved"), (start, 1, unsolved), (&wrong, 1, verdict)]
                {
                    let run = run(&["lesson", name, "--check=-"], attempt);
                    let said = run.stdout + &run.stderr;
                    assert!(
                        run.status == status && said.contains(words),
                        "{name}: {attempt}\n{said}"
                    );
                }
            });
        }
    });
}

#[test]
fn an_attempt_that_cannot_be_read_gets_a_located_error() {
    run(&["lesson", "literals", "--check=-"], "\ndef : Pat<(add i32:$a), Nothing>;")
        .assert_fails(2, &["exercise.td:2"]);
}

#[test]
fn a_lesson_of_ones_own_becomes_a_page_in_which_text_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("own.ron");
    let lesson = r#"Lesson(title: "</title><b>", ir: "define i32 @f(i32 %a) {\n%b = add i32 %a, 1\nret i32 %b\n}",
        steps: [(text: "</script><b> `<b>`", select: "%b =", cpu: "sm_80", why_not: "mul.lo")])"#;
    fs::write(&file, lesson).unwrap();
    let path = file.to_str().unwrap();
    let page = run(&["lesson", path], "").output();
    assert_has(&page, &["&lt;/script&gt;&lt;b&gt; <code>&lt;b&gt;</code>", "add.s32"]);
    assert!(!page.contains("<b>") && !page.contains(folder.path().to_str().unwrap()));
    assert_eq!(run(&["export", path, "--format=html"], "").output(), page);
    run(&["compile", path], "").assert_fails(2, &["it is a lesson"]);

    fs::write(&file, lesson.replace("\"%b =\"", "\"%c =\"")).unwrap();
    run(&["lesson", path], "").assert_fails(2, &["step 1: no line of the IR has `%c =`"]);
    run(&["lesson", "no-such"], "").assert_fails(2, &["no bundled lesson"]);
}
