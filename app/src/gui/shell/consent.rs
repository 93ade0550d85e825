//! An exploration may come from anyone, so it reads no other file before the user agrees.

use egui::{Context, RichText};

use super::App;
use super::dialogs::{Reply, question};
use crate::files::display_path;
use crate::gui::session::{Exploration, Session};
use crate::sets::SetName;

fn is_file(set: &str) -> bool {
    matches!(SetName::parse(set), SetName::File { .. })
}

/// What opening it would read, in the words that the user is asked in.
pub fn requests(exploration: &Exploration) -> Vec<String> {
    let sets = exploration.patterns.iter().chain(&exploration.upstream);
    let sets = sets.chain(exploration.compare.iter().flatten()).filter(|set| is_file(set));
    let mut requests: Vec<String> = sets
        .map(|set| std::path::absolute(set).map_or(set.clone(), |it| display_path(&it)))
        .collect();
    requests.sort();
    requests.dedup();
    requests
}

fn withdraw_requests(exploration: &mut Exploration) {
    exploration.patterns.take_if(|set| is_file(set));
    exploration.upstream.take_if(|set| is_file(set));
    exploration.compare.take_if(|sets| sets.iter().any(|set| is_file(set)));
}

impl App {
    /// Gives the session a tab, at once if it asks for nothing new.
    pub(super) fn admit(&mut self, session: Session) {
        let is_allowed = |request: &String| self.settings.allowed.contains(request);
        match requests(&session.exploration).iter().all(is_allowed) {
            true => self.add_tab(session),
            false => self.unconfirmed.push(session),
        }
    }

    pub(super) fn ask_for_consent(&mut self, ctx: &Context) {
        let Some(session) = self.unconfirmed.first().filter(|_| self.dialog.is_none()) else {
            return;
        };
        let requests = requests(&session.exploration);
        let title = format!("Let {} read other files?", session.title());
        let reply = question(ctx, &title, ["Allow", "Open without them"], |ui| {
            ui.label("It asks for the following, and for any file that these include:");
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
                withdraw_requests(&mut session.exploration);
                self.add_tab(Session::new(session.exploration, None));
            }
            Reply::Cancel => {}
        }
        ctx.request_repaint();
    }
}
