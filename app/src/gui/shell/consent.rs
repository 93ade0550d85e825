//! An exploration may come from anyone, so it reads no other file before the user agrees.

use egui::{Context, RichText};

use super::App;
use super::dialogs::{Reply, question};
use crate::files::display_path;
use crate::gui::session::{Session, is_ron};
use crate::lesson::Lesson;

/// What opening it would read, in the words that the user is asked in.
pub fn requests(session: &Session) -> Vec<String> {
    let of_lesson = session.lesson.iter().flat_map(|lesson| lesson.named_sets());
    let sets = session.exploration.named_sets().into_iter().chain(of_lesson);
    let mut requests: Vec<String> =
        sets.map(|set| std::path::absolute(&set).map_or(set, |it| display_path(&it))).collect();
    // A source can include any file, and flags can make clang run any program.
    if session.lesson.is_some() || session.path.as_deref().is_some_and(is_ron) {
        let lessons = session.lesson.iter().chain(session.exploration.recording.as_deref());
        let sources = session.exploration.source.iter().chain(lessons.flat_map(Lesson::sources));
        requests.extend(sources.map(|source| {
            let flags = if source.flags.is_empty() { "no flags" } else { &source.flags };
            let stamp = source.stamp(&Default::default());
            format!("clang, run on its source ({stamp:016x}) with {flags}")
        }));
    }
    requests.sort();
    requests.dedup();
    requests
}

impl App {
    /// Gives the session a tab, at once if it asks for nothing new.
    pub(super) fn admit(&mut self, mut session: Session) {
        session.may_read_named_source &= session.lesson.is_none();
        let is_allowed = |request: &String| self.settings.allowed.contains(request);
        match requests(&session).iter().all(is_allowed) {
            true => self.add_tab(session),
            false => self.unconfirmed.push(session),
        }
    }

    pub(super) fn ask_for_consent(&mut self, ctx: &Context) {
        let Some(session) = self.unconfirmed.first().filter(|_| self.dialog.is_none()) else {
            return;
        };
        let requests = requests(session);
        let title = format!("Let {} read other files?", session.title());
        let reply = question(ctx, &title, ["Allow", "Open without them"], |ui| {
            ui.label("Allow this only if you trust its author. It would use the following, and any file that they include:");
            egui::ScrollArea::vertical().max_height(160.0).show(ui, |ui| {
                requests.iter().for_each(|it| _ = ui.label(RichText::new(it).monospace()));
            });
        });
        let Some(reply) = reply else { return };
        let mut session = self.unconfirmed.remove(0);
        match reply {
            Reply::Yes => {
                self.settings.allowed.extend(requests);
                self.add_tab(session);
            }
            // Without a path, Save cannot put the reduced exploration in the whole one's place.
            Reply::No => {
                session.exploration.withdraw_requests();
                session.lesson.iter_mut().for_each(|lesson| lesson.withdraw_requests());
                let mut reduced = Session::new(session.exploration, None);
                reduced.may_read_named_source = false;
                reduced.lesson = session.lesson;
                self.add_tab(reduced);
            }
            Reply::Cancel => {}
        }
        ctx.request_repaint();
    }
}
