//! `lesson`: list the lessons, write one as a web page, or check an attempt at its exercise.

use std::path::{Path, PathBuf};

use isel_engine::source::Cancel;

use super::{Failure, Outcome, Output, Status};
use crate::files;
use crate::lesson::{Judgement, LESSONS, Lesson};

#[derive(clap::Args)]
pub struct Args {
    /// The name of a bundled lesson, or a lesson's file; without one, the bundled ones are listed
    lesson: Option<PathBuf>,
    /// Check the patterns in this file against the lesson's exercise; - is standard input
    #[arg(long, value_name = "FILE", requires = "lesson")]
    check: Option<PathBuf>,
    /// The step whose exercise is meant, if it is not the first
    #[arg(long, value_name = "N", requires = "check")]
    step: Option<usize>,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Outcome {
    let Some(name) = &args.lesson else {
        let rows = LESSONS.iter().map(|(name, lesson)| format!("{name:26}{}\n", lesson.title));
        args.output.write(rows.collect::<String>())?;
        return Ok(Status::Yes);
    };
    let lesson = find(name)?;
    let Some(attempt) = &args.check else { return write_page(&lesson, &args.output) };
    let steps = lesson.steps.iter().enumerate();
    let (index, exercise) = steps
        .filter(|(index, _)| args.step.is_none_or(|number| number == index + 1))
        .find_map(|(index, step)| Some((index, step.exercise.as_ref()?)))
        .ok_or_else(|| Failure::new("there is no exercise to check"))?;
    let mut work = lesson.exploration(index);
    exercise.set_attempt(&mut work, &read(attempt)?);
    let cancel = Cancel::default();
    let judgement = exercise.judge(&work.job(&cancel)?, &cancel);
    args.output.write(format!("{}\n", judgement.sentence()))?;
    Ok(match judgement {
        Judgement::Solved(_) => Status::Yes,
        Judgement::TooLong(_) | Judgement::Wrong(_) => Status::No,
        Judgement::Undecided(_) => Status::Undecided,
    })
}

pub fn write_page(lesson: &Lesson, output: &Output) -> Outcome {
    output.write(lesson.page(&Cancel::default()).map_err(Failure::new)?)?;
    Ok(Status::Yes)
}

pub fn find(name: &Path) -> Result<Lesson, Failure> {
    if let Some((_, lesson)) = LESSONS.iter().find(|(own, _)| name == Path::new(own)) {
        return Ok(lesson.clone());
    }
    let shown = files::display_path(name);
    if name.extension().is_none() && name != Path::new("-") && !name.exists() {
        let advice = "`isel-explorer lesson` lists them";
        return Err(Failure::new(format!("no bundled lesson is called `{shown}`; {advice}")));
    }
    let lesson = Lesson::read(&read(name)?, name);
    lesson.map_err(|cause| Failure::new(format!("cannot read {shown}: {cause}")))
}

fn read(path: &Path) -> Result<String, Failure> {
    let failed = |error| format!("cannot read {}: {error}", files::display_path(path));
    files::read_text(path).map_err(|error| Failure::new(failed(error)))
}
