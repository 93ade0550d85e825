//! Lessons, and their file format. Each step states the whole view, so steps can be taken in any
//! order.

mod exercise;
mod page;

use std::path::Path;
use std::sync::LazyLock;

use isel_engine::report::TargetFlags;
use isel_engine::report::view::Milestone;
use isel_engine::source::normalize;
use serde::{Deserialize, Serialize};

pub use exercise::{Exercise, Judgement};

use crate::clang::Source;
use crate::exploration::{
    self, Enclosed, Exploration, Level, Pane, Portable, ViewKind, Viewpoint, is_default, is_file,
    rename_set,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lesson {
    pub title: String,
    /// For the steps before the first that has its own `work`.
    #[serde(skip_serializing_if = "is_default")]
    ir: String,
    pub steps: Vec<Step>,
    /// The file of the lesson that follows.
    #[serde(skip_serializing_if = "is_default")]
    pub next: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    enclosed: Enclosed,
}

/// [`Viewpoint`] says what the fields mean that the two share.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    /// Backticks mark code.
    pub text: String,
    /// Without one, the work or its RUN line decides.
    #[serde(skip_serializing_if = "is_default")]
    cpu: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    patterns: Option<String>,
    /// The old and the new set for the Compare view, and the level to show.
    #[serde(skip_serializing_if = "is_default")]
    compare: Option<(String, String, Level)>,
    #[serde(skip_serializing_if = "is_default")]
    function: Option<String>,
    view: ViewKind,
    /// Short for `panes` with one name.
    #[serde(skip_serializing_if = "is_default")]
    pane: Option<Pane>,
    #[serde(skip_serializing_if = "is_default")]
    panes: Vec<Pane>,
    #[serde(skip_serializing_if = "is_default")]
    level: Level,
    phase: Milestone,
    #[serde(skip_serializing_if = "is_default")]
    rewrite: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    block: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    line: Option<usize>,
    /// Words of the IR line to select, in place of `line`.
    #[serde(skip_serializing_if = "is_default")]
    select: String,
    #[serde(skip_serializing_if = "is_default")]
    why_not: String,
    /// The keys that the text asks for. They work even while an editor has the keyboard.
    #[serde(skip_serializing_if = "is_default")]
    pub keys: String,
    #[serde(skip_serializing_if = "is_default")]
    pub exercise: Option<Exercise>,
    /// Words that must then be on the screen. The test that plays the lesson looks for them.
    #[serde(skip_serializing_if = "is_default")]
    pub shows: Vec<String>,
    /// The code, target, edits and notes from this step on.
    #[serde(skip_serializing_if = "is_default")]
    work: Option<Exploration>,
}

/// In the order of their files, each with its name: `10-reading-a-dag.ron` is `reading-a-dag`.
pub static LESSONS: LazyLock<Vec<(&str, Lesson)>> = LazyLock::new(|| {
    let lessons = isel_assets::LESSONS.files().map(|file| {
        let (_, name) = file.path().file_stem()?.to_str()?.split_once('-')?;
        Some((
            name,
            Lesson::parse(file.contents_utf8()?).unwrap_or_else(|it| panic!("{name}: {it}")),
        ))
    });
    lessons.collect::<Option<_>>().expect("a bundled lesson is named NUMBER-NAME.ron")
});

impl Lesson {
    pub fn is_in(text: &str) -> bool {
        exploration::ron_name(text) == "Lesson"
    }

    fn parse(text: &str) -> Result<Lesson, String> {
        let mut lesson: Lesson = exploration::from_ron(&normalize(text))?;
        if lesson.steps.is_empty() {
            return Err("the lesson has no steps".into());
        }
        for work in lesson.steps.iter_mut().filter_map(|step| step.work.as_mut()) {
            work.upgrade()?;
            work.recording = None;
        }
        for index in 0..lesson.steps.len() {
            let fault = lesson.steps[index].fault(&lesson.work(index));
            fault.map_or(Ok(()), |fault| Err(format!("step {}: {fault}", index + 1)))?;
        }
        Ok(lesson)
    }

    /// `text` is that of `file`.
    pub fn read(text: &str, file: &Path) -> Result<Lesson, String> {
        let mut lesson = Lesson::parse(text)?;
        lesson.unpack(file);
        Ok(lesson)
    }

    /// The text to write to `file`.
    pub fn to_file(&self, file: &Path) -> String {
        let mut lesson = self.clone();
        lesson.pack(file);
        format!("// A lesson for Isel Explorer.\nLesson{}\n", exploration::to_ron(&lesson))
    }

    pub fn is_exercise(&self) -> bool {
        self.steps.iter().any(|step| step.exercise.is_some())
    }

    /// The bundled lesson after this one.
    pub fn successor(&self) -> Option<&'static Lesson> {
        LESSONS.iter().map(|(_, lesson)| lesson).skip_while(|&lesson| lesson != self).nth(1)
    }

    /// The title without what follows a colon.
    pub fn short_title(&self) -> &str {
        self.title.split(':').next().unwrap_or_default()
    }

    fn work(&self, index: usize) -> Exploration {
        let own = self.steps[..=index].iter().rev().find_map(|step| step.work.clone());
        own.unwrap_or_else(|| Exploration::new(self.short_title(), &self.ir))
    }

    /// All that a step shows.
    pub fn exploration(&self, index: usize) -> Exploration {
        let (step, mut work) = (&self.steps[index], self.work(index));
        work.target = step.cpu.as_deref().map_or(work.target, TargetFlags::for_cpu);
        work.patterns = step.patterns.clone().or(work.patterns);
        work.compare = step.compare.clone().map(|(old, new, _)| [old, new]).or(work.compare);
        work.function = step.function.clone();
        work.view = Some(Viewpoint {
            view: if step.compare.is_some() { ViewKind::Compare } else { step.view },
            panes: step.panes.iter().copied().chain(step.pane).collect(),
            level: step.compare.as_ref().map_or(step.level, |&(_, _, level)| level),
            phase: step.phase,
            rewrite: step.rewrite,
            block: step.block,
            line: step.selected_line(&work.ir).or(step.line),
            why_not: step.why_not.clone(),
        });
        step.exercise.iter().for_each(|exercise| exercise.set_attempt(&mut work, &exercise.start));
        work
    }

    /// Those on the disk that any step uses.
    pub fn named_sets(&self) -> Vec<String> {
        (0..self.steps.len()).flat_map(|index| self.exploration(index).named_sets()).collect()
    }

    /// What clang would be run on, in any step.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.steps.iter().filter_map(|step| step.work.as_ref()?.source.as_ref())
    }

    /// Leaves out the [`Lesson::named_sets`] and [`Lesson::sources`].
    pub fn withdraw_requests(&mut self) {
        for step in &mut self.steps {
            step.patterns.take_if(|set| is_file(set));
            step.compare.take_if(|(old, new, _)| is_file(old) || is_file(new));
            step.work.iter_mut().for_each(Exploration::withdraw_requests);
        }
    }

    /// Changes the list of steps, each of which shows afterwards what it showed before.
    pub fn edit_steps(&mut self, edit: impl FnOnce(&mut Vec<Step>)) {
        let works: Vec<_> = (0..self.steps.len()).map(|index| self.work(index)).collect();
        self.steps.iter_mut().zip(works).for_each(|(step, work)| step.work = Some(work));
        self.ir.clear();
        edit(&mut self.steps);
        let mut current = None;
        for step in &mut self.steps {
            current =
                step.work.take_if(|work| Some(&*work) == current.as_ref()).or(step.work.clone());
        }
    }
}

impl Step {
    /// A step that shows `work` from `viewpoint`.
    pub fn record(text: &str, mut work: Exploration, viewpoint: Viewpoint) -> Step {
        let Viewpoint { view, panes, level, phase, rewrite, block, line, why_not } = viewpoint;
        (work.view, work.recording) = (None, None);
        work.forget_folder();
        Step {
            text: text.to_owned(),
            function: work.function.take(),
            view,
            panes,
            level,
            phase,
            rewrite,
            block,
            line,
            why_not,
            work: Some(work),
            ..Step::default()
        }
    }

    fn selected_line(&self, ir: &str) -> Option<usize> {
        let is_meant = |line: &str| !self.select.is_empty() && line.contains(&self.select);
        Some(ir.lines().position(is_meant)? + 1)
    }

    fn fault(&self, work: &Exploration) -> Option<String> {
        if !self.select.is_empty() && self.selected_line(&work.ir).is_none() {
            return Some(format!("no line of the IR has `{}`", self.select));
        }
        self.exercise.as_ref()?.fault()
    }
}

impl Portable for Lesson {
    fn rename_files(&mut self, rename: &mut dyn FnMut(&str) -> String) {
        self.next = self.next.as_deref().map(&mut *rename);
        for step in &mut self.steps {
            let compared = step.compare.iter_mut().flat_map(|(old, new, _)| [old, new]);
            step.patterns.iter_mut().chain(compared).for_each(|set| rename_set(set, rename));
            step.work.iter_mut().for_each(|work| work.rename_files(rename));
        }
    }

    fn enclosed(&mut self) -> &mut Enclosed {
        &mut self.enclosed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recorded_steps_read_back_and_share_their_work() {
        let step = |ir: &str, line| {
            let viewpoint = Viewpoint { line: Some(line), ..Viewpoint::default() };
            Step::record("a \"#\n<b>", Exploration::new("/home/me/k.ll", ir), viewpoint)
        };
        let mut lesson = Lesson::default();
        lesson.edit_steps(|steps| steps.extend([step("one", 1), step("one", 2), step("two", 3)]));
        let text = lesson.to_file(Path::new("lesson.ron"));
        assert_eq!((text.matches("\"one\"").count(), text.contains("/home")), (1, false));
        let mailed = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert!(Lesson::is_in(&mailed) && !Exploration::is_in(&mailed));
        assert_eq!(Lesson::parse(&mailed).as_ref(), Ok(&lesson));

        lesson.edit_steps(|steps| _ = steps.remove(0));
        let first = lesson.exploration(0);
        assert_eq!((&*first.ir, first.view.unwrap().line), ("one", Some(2)));
    }
}
