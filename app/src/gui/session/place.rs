//! Which block the DAG pane shows, and at which moment.

use isel_engine::report::view::{BlockView, Item, Links, MachineBlockId, Milestone, NodeRef};

use super::Session;
use crate::gui::command::Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Moment {
    Phase(Milestone),
    /// A position in the block's journal.
    Step(usize),
}

/// Where a pane is to scroll.
pub enum Move<'a> {
    Selection(&'a Links),
    Block(MachineBlockId),
}

/// Tells one pane, once, of a new selection or of another block or function.
#[derive(Default)]
pub struct Follower {
    seen: u64,
    place: Option<(String, MachineBlockId)>,
}

impl Follower {
    pub fn poll<'a>(&mut self, session: &'a Session) -> Option<Move<'a>> {
        let place = (session.view.as_ref()?.name.clone(), session.block()?.id);
        let moved = (self.place.replace(place.clone()).as_ref() != Some(&place)).then_some(place.1);
        session.focus.news(&mut self.seen).map(Move::Selection).or(moved.map(Move::Block))
    }
}

impl Session {
    /// The user's own choice, which a selection in another block would contradict.
    pub fn choose_block(&mut self, id: MachineBlockId) {
        let blocks = self.view.iter().flat_map(|view| &view.blocks);
        if let Some(index) = blocks.map(|block| block.id).position(|own| own == id) {
            self.choose_block_at(index);
        }
    }

    fn choose_block_at(&mut self, index: usize) {
        let before = self.block_index;
        self.show_block(index);
        if self.block_index != before {
            self.focus.clear();
        }
    }

    pub fn block(&self) -> Option<&BlockView> {
        let blocks = &self.view.as_ref()?.blocks;
        blocks.get(self.block_index).or(blocks.first())
    }

    pub fn position(&self) -> usize {
        self.block().map_or(0, |block| match self.moment {
            Moment::Phase(milestone) => block.position_of(milestone),
            Moment::Step(position) => position.min(block.last_position),
        })
    }

    /// The phase that is shown, or that the step shown belongs to.
    pub fn milestone(&self) -> Milestone {
        match (self.moment, self.block()) {
            (Moment::Phase(milestone), _) => milestone,
            (Moment::Step(position), Some(block)) => block.milestone_at(position),
            (Moment::Step(_), None) => Milestone::default(),
        }
    }

    /// A step's number means nothing in another block, so its phase is shown there.
    pub fn show_block(&mut self, index: usize) {
        if index != self.block_index
            && self.view.as_ref().is_some_and(|view| index < view.blocks.len())
        {
            (self.moment, self.block_index) = (Moment::Phase(self.milestone()), index);
        }
    }

    pub fn show_block_of(&mut self, node: NodeRef) {
        if let Some(index) = self
            .view
            .as_ref()
            .and_then(|view| view.blocks.iter().position(|block| block.id == node.block))
        {
            self.show_block(index);
        }
    }

    /// Carries out the commands that move through the function.
    pub fn navigate(&mut self, command: &Command) {
        match command {
            Command::GoTo(milestone) => self.moment = Moment::Phase(*milestone),
            Command::PreviousPhase => self.move_by_phase(false),
            Command::NextPhase => self.move_by_phase(true),
            Command::PreviousStep => self.move_by_step(-1),
            Command::NextStep => self.move_by_step(1),
            Command::PreviousBlock => self.choose_block_at(self.block_index.saturating_sub(1)),
            Command::NextBlock => self.choose_block_at(self.block_index + 1),
            Command::HottestBlock => {
                let hottest = self.view.as_ref().and_then(|view| Some(view.hottest_block()?.id));
                hottest.into_iter().for_each(|id| self.choose_block(id));
            }
            Command::ChooseFunction(name) => {
                self.exploration.function = Some(name.clone());
                self.focus.clear();
            }
            Command::ClearSelection => self.focus.clear(),
            _ => {}
        }
    }

    fn move_by_step(&mut self, by: isize) {
        let last = self.block().map_or(1, |block| block.last_position);
        self.moment = Moment::Step(self.position().saturating_add_signed(by).min(last).max(1));
    }

    /// To the nearest phase in that direction whose DAG differs.
    fn move_by_phase(&mut self, is_forward: bool) {
        let (Some(block), now) = (self.block(), self.position()) else { return };
        let mut phases = Milestone::ALL.into_iter();
        let next = match is_forward {
            true => phases.find(|&phase| block.position_of(phase) > now),
            false => phases.rfind(|&phase| block.position_of(phase) < now),
        };
        self.moment = next.map_or(self.moment, Moment::Phase);
    }

    /// Selects a line, and turns to its function if it is in another.
    pub fn select_line(&mut self, line: usize) {
        self.focus.select(Item::Line(line));
        let is_shown = self.view.as_ref().is_some_and(|view| view.lines.contains(&line));
        let document = self
            .document
            .as_ref()
            .filter(|document| !is_shown && document.text() == self.exploration.ir);
        if let Some(name) = document.and_then(|document| document.function_at(line)) {
            self.exploration.function = Some(name.to_owned());
        }
    }
}
