//! Starting, recording and saving lessons.

use std::path::Path;

use super::App;
use crate::files;
use crate::gui::session::{Session, is_ron};
use crate::lesson::Lesson;

impl App {
    pub(super) fn start_lesson(&mut self, lesson: Lesson) {
        let mut session = Session::new(lesson.exploration(0), None);
        session.lesson = Some(lesson);
        self.admit(session);
    }

    /// A lesson that is being played is taken over, to be changed.
    pub(super) fn start_recording(&mut self) {
        let playing = self.tab().lesson.take().map(|playing| playing.lesson);
        let Session { exploration, saved, .. } = self.session();
        if exploration.recording.is_none() {
            let mut lesson = playing.unwrap_or_default();
            if lesson.title.is_empty() {
                lesson.title = "My lesson".into();
            }
            exploration.recording = Some(lesson.into());
            saved.recording = exploration.recording.clone();
        }
    }

    pub(super) fn stop_recording(&mut self) {
        let Session { exploration, saved, .. } = self.session();
        let has_steps = exploration.recording.as_ref().is_some_and(|it| !it.steps.is_empty());
        if has_steps && exploration.recording != saved.recording {
            return self.tell(Err("Save the lesson first, or delete its steps.".into()));
        }
        (exploration.recording, saved.recording) = (None, None);
    }

    /// The one that the tab is recording or playing.
    pub(super) fn lesson(&mut self) -> Result<Lesson, String> {
        let tab = self.tab();
        let playing = tab.lesson.as_ref().map(|playing| &playing.lesson);
        match tab.session.exploration.recording.as_deref().or(playing) {
            Some(lesson) if lesson.steps.is_empty() => Err("The lesson has no steps yet.".into()),
            Some(lesson) => Ok(lesson.clone()),
            None => Err("Open a lesson or record one first.".into()),
        }
    }

    pub(super) fn save_lesson(&mut self, path: &Path) -> Result<(), String> {
        if !is_ron(path) {
            return Err("The name of a lesson ends in .ron.".into());
        }
        files::save(path, &self.lesson()?.to_file(path))?;
        let Session { exploration, saved, .. } = self.session();
        saved.recording = exploration.recording.clone();
        self.tell(Ok(format!("Saved {}.", path.display())));
        Ok(())
    }
}
