//! Brings the tabs back after a restart. Unsaved work is not among them; recovery keeps that.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::App;
use crate::gui::session::{Exploration, Session, is_ron};

#[derive(Clone, Serialize, Deserialize)]
pub struct KeptTab {
    path: Option<PathBuf>,
    /// With a path, only the choices are kept, and the text is read again.
    exploration: Exploration,
    may_read_named_source: bool,
}

impl App {
    pub(super) fn keep_tabs(&mut self) {
        self.settings.tabs.clear();
        for (index, tab) in self.tabs.iter().enumerate() {
            let Session { path, exploration, may_read_named_source, .. } = &tab.session;
            if path.is_none()
                && (tab.session.has_unsaved_work() || exploration.own_text().is_empty())
            {
                continue;
            }
            let mut exploration = exploration.clone();
            exploration.view = Some(tab.viewpoint(&self.settings.dock));
            if path.is_some() {
                (exploration.ir, exploration.edits) = Default::default();
                exploration.source.iter_mut().for_each(|source| source.text.clear());
            }
            if index == self.current {
                self.settings.current_tab = self.settings.tabs.len();
            }
            let may_read_named_source = *may_read_named_source;
            self.settings.tabs.push(KeptTab {
                path: path.clone(),
                exploration,
                may_read_named_source,
            });
        }
    }

    pub(super) fn reopen_tabs(&mut self) {
        let mut front = self.tabs.len().checked_sub(1);
        for (index, kept) in std::mem::take(&mut self.settings.tabs).into_iter().enumerate() {
            let count = self.tabs.len();
            self.reopen(kept);
            if index == self.settings.current_tab && self.tabs.len() > count {
                front = front.or(Some(count));
            }
        }
        self.current = front.unwrap_or(0);
    }

    fn reopen(&mut self, KeptTab { path, mut exploration, may_read_named_source }: KeptTab) {
        let Some(path) = path else {
            if let Err(cause) = exploration.upgrade() {
                return self.tell(Err(format!("Cannot open {} again: {cause}", exploration.name)));
            }
            self.add_tab(Session::new(exploration, None));
            return self.session().may_read_named_source = may_read_named_source;
        };
        let count = self.tabs.len();
        self.open_or_tell(&path);
        let Some(tab) = self.tabs.get_mut(count) else { return };
        let own = &mut tab.session.exploration;
        (own.target, own.function, own.view) =
            (exploration.target, exploration.function, exploration.view);
        if !is_ron(&path) {
            (own.patterns, own.upstream) = (exploration.patterns, exploration.upstream);
            own.compare = exploration.compare;
            own.source
                .iter_mut()
                .zip(exploration.source)
                .for_each(|(own, kept)| own.flags = kept.flags);
        }
        tab.session.before = own.clone();
    }
}
