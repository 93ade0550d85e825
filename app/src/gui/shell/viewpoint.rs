//! Reads where a tab is looking, and makes it look there again.

use super::Tab;
use crate::exploration::{ViewKind, Viewpoint};
use crate::gui::command::Command;
use crate::gui::panes::Dock;
use crate::gui::session::Moment;

impl Tab {
    pub fn viewpoint(&self, dock: &Dock) -> Viewpoint {
        let session = &self.session;
        if let Some(awaited) = &session.exploration.view {
            return awaited.clone();
        }
        let mut viewpoint = Viewpoint {
            view: self.view,
            panes: dock.unusual_panes(),
            phase: session.milestone(),
            rewrite: matches!(session.moment, Moment::Step(_)).then(|| session.position()),
            block: session.block().map(|block| block.id.index()),
            line: session.focus.line(),
            ..Viewpoint::default()
        };
        self.panes.describe(&mut viewpoint);
        self.views.values().flatten().for_each(|view| view.describe(&mut viewpoint));
        viewpoint
    }

    /// Takes up the exploration's view, once the code that it is about has been compiled.
    pub(super) fn arrive(&mut self, dock: &mut Dock) {
        let session = &mut self.session;
        let is_ready = !session.is_compiling();
        let Some(viewpoint) = session.exploration.view.take_if(|_| is_ready) else { return };
        let Viewpoint { view, panes, level, phase, rewrite, block, line, why_not } = viewpoint;
        let blocks = session.view.iter().flat_map(|view| &view.blocks);
        let index = blocks.map(|it| Some(it.id.index())).position(|it| it == block);
        index.into_iter().for_each(|index| session.show_block(index));
        session.moment = rewrite.map_or(Moment::Phase(phase), Moment::Step);
        session.focus.clear();
        line.into_iter().for_each(|line| session.select_line(line));

        self.view = ViewKind::Explore;
        self.receive(&Command::AskAbout(why_not));
        dock.bring_usual_to_front();
        panes.into_iter().for_each(|pane| dock.bring_to_front(pane));
        self.view = view;
        if view == ViewKind::Compare {
            self.receive(&Command::ShowLevel(level));
        }
    }
}
