//! A lesson as a web page. The page has only the Explore view, so the others appear as text.

use std::sync::Arc;

use isel_engine::patterns::LoadError;
use isel_engine::report::view::{FunctionView, Item};
use isel_engine::report::{Compilation, Format, Job, Question, Slide};
use isel_engine::review::{self, Review};
use isel_engine::source::Cancel;

use super::Lesson;
use crate::exploration::{Exploration, Level, Pane, ViewKind, Viewpoint};
use crate::{export, sets};

/// A title and preformatted text.
type Exhibit = (String, String);

impl Lesson {
    pub fn page(&self, cancel: &Cancel) -> Result<String, String> {
        let mut compiled: Vec<(Exploration, Arc<Compilation>)> = Vec::new();
        let mut slides = Vec::new();
        for (index, step) in self.steps.iter().enumerate() {
            let failed = |error: LoadError| format!("step {}: {error}", index + 1);
            let mut work = self.exploration(index);
            let (viewpoint, function) =
                (work.view.take().unwrap_or_default(), work.function.take());
            let compilation = match compiled.iter().find(|(known, _)| *known == work) {
                Some((_, compilation)) => compilation.clone(),
                None => Arc::new(work.job(cancel).map_err(failed)?.compile(cancel)),
            };
            let document = compilation.job().document();
            let function =
                viewpoint.line.and_then(|it| document.function_at(it)).or(function.as_deref());
            let function =
                compilation.function_names().position(|it| Some(it) == function).unwrap_or(0);

            let mut options = export::options(&work, Format::Html);
            options.phase = Some(viewpoint.phase);
            let mut slide = Slide::new(&step.text, compilation.clone(), options);
            (slide.line, slide.block) = (viewpoint.line, (function, viewpoint.block.unwrap_or(0)));
            slide.exhibit =
                exhibit(&work, &viewpoint, &compilation, function, cancel).map_err(failed)?;
            if let Some(exercise) = &step.exercise {
                slide.exhibit = Some(("To start from".into(), exercise.start.clone()));
                slide.hint_and_answer = Some((exercise.hint.clone(), exercise.answer.clone()));
            }
            slides.push(slide);
            compiled.push((work, compilation));
        }
        Ok(Slide::page(&self.title, &slides))
    }
}

fn exhibit(
    work: &Exploration,
    viewpoint: &Viewpoint,
    compilation: &Arc<Compilation>,
    function: usize,
    cancel: &Cancel,
) -> Result<Option<Exhibit>, LoadError> {
    let Some(view) = FunctionView::new(compilation.clone(), function) else { return Ok(None) };
    let instruction = viewpoint.why_not.trim();
    Ok(match viewpoint.view {
        ViewKind::Sweep => {
            let sweep = compilation.job().only(&view.name)?.sweep(&[], cancel)?;
            Some(("Sweep".into(), sweep.to_string()))
        }
        ViewKind::Compare => Some(comparison(work, viewpoint.level, compilation, cancel)?),
        _ if !instruction.is_empty() => {
            let answer = compilation.ask_why_not(
                function,
                &Question::new(instruction, viewpoint.line),
                cancel,
            );
            Some((format!("Why not {instruction}?"), answer.map_err(LoadError::new)?.to_string()))
        }
        _ if viewpoint.panes.contains(&Pane::Why) => {
            let subject = viewpoint.line.and_then(|line| view.links(Item::Line(line)).subject);
            let why = subject.and_then(|node| compilation.why(function, node.block, node.node));
            why.map(|why| ("Why".into(), why.to_string()))
        }
        _ => None,
    })
}

fn comparison(
    work: &Exploration,
    level: Level,
    compilation: &Compilation,
    cancel: &Cancel,
) -> Result<Exhibit, LoadError> {
    let own = work.set_for(compilation.job().family());
    let (names, sets) = match &work.compare {
        Some([old, new]) => ([&**old, new], [sets::load(old)?, sets::load(new)?]),
        None => {
            ([&*own, "the edits"], [sets::load(&own)?, compilation.job().pattern_set().clone()])
        }
    };
    let [old, new] = names.map(|name| name.rsplit('/').next().unwrap_or(name));
    let text = if level == Level::SideBySide {
        let (document, flags) = (compilation.job().document(), compilation.job().flags());
        let mut text = String::new();
        for (name, set) in [old, new].into_iter().zip(sets) {
            let job = Job::with_set(document.clone(), &flags, set)?;
            let view = FunctionView::new(job.compile(cancel).into(), 0);
            let lines =
                view.iter().flat_map(|view| &view.output).filter(|it| it.mnemonic().is_some());
            text.extend(
                [format!("{name}:\n")].into_iter().chain(lines.map(|it| format!("{}\n", it.text))),
            );
        }
        text
    } else {
        let mut review = review::compare(&sets[0], &sets[1], cancel)?;
        if level == Level::Source {
            changed_lines(&review)
        } else {
            review.find_witnesses(cancel);
            review.render(review::Format::Text, old, new, false)
        }
    };
    Ok((format!("{old} → {new}"), text))
}

fn changed_lines(review: &Review) -> String {
    let mut text = String::new();
    for file in &review.files {
        text += &format!("{}\n", file.path);
        for hunk in &file.hunks {
            let rows = || hunk.rows.iter().filter(|row| row.changed);
            text.extend(rows().flat_map(|row| &row.old).map(|line| format!("- {}\n", line.text)));
            text.extend(rows().flat_map(|row| &row.new).map(|line| format!("+ {}\n", line.text)));
        }
    }
    text
}
