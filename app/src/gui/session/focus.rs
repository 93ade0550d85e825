//! The one selection and the one hover that all panes share.
//!
//! Panes read the last frame's hover and write the next, so their order does not matter.

use egui::{Color32, Context, Response};
use isel_engine::report::view::{FunctionView, Item, Links, NodeRef};

use crate::gui::theme::Theme;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Emphasis {
    #[default]
    None,
    Hovered,
    Selected,
}

impl Emphasis {
    pub fn fill(self, theme: &Theme) -> Option<Color32> {
        match self {
            Emphasis::None => None,
            Emphasis::Hovered => Some(theme.hovered),
            Emphasis::Selected => Some(theme.selected),
        }
    }
}

#[derive(Default)]
pub struct Focus {
    selected: Option<(Item, Links)>,
    hovered: Option<(Item, Links)>,
    next_selected: Option<Item>,
    next_hovered: Option<Item>,
    /// Counts selections, so that each pane can scroll to a new one once.
    serial: u64,
}

impl Focus {
    pub fn selected(&self) -> Option<Item> {
        self.selected.as_ref().map(|(item, _)| *item)
    }

    pub fn links(&self) -> Option<&Links> {
        self.selected.as_ref().map(|(_, links)| links)
    }

    pub fn subject(&self) -> Option<NodeRef> {
        self.links()?.subject
    }

    /// The IR line of the selection.
    pub fn line(&self) -> Option<usize> {
        self.links().and_then(|links| links.line.or(links.lines.last().copied()))
    }

    pub fn emphasis(&self, is_linked: impl Fn(&Links) -> bool) -> Emphasis {
        let holds = |state: &Option<(Item, Links)>| {
            state.as_ref().is_some_and(|(_, links)| is_linked(links))
        };
        match (holds(&self.selected), holds(&self.hovered)) {
            (true, _) => Emphasis::Selected,
            (false, true) => Emphasis::Hovered,
            (false, false) => Emphasis::None,
        }
    }

    /// The links of a selection made since the caller last saw one.
    pub fn news(&self, seen: &mut u64) -> Option<&Links> {
        self.links().filter(|_| std::mem::replace(seen, self.serial) != self.serial)
    }

    /// Has each pane scroll to the selection once more.
    pub fn repeat_news(&mut self) {
        self.serial += 1;
    }

    pub fn select(&mut self, item: Item) {
        self.next_selected = Some(item);
    }

    pub fn hover(&mut self, item: Item) {
        self.next_hovered = Some(item);
    }

    pub fn clear(&mut self) {
        (self.selected, self.next_selected) = (None, None);
    }

    /// Makes a widget stand for `item`.
    pub fn attach(&mut self, response: &Response, item: Item) {
        if response.hovered() {
            self.hover(item);
        }
        if response.clicked() {
            self.select(item);
        }
    }

    /// Takes over what the panes asked for in this frame. Returns whether the selection is new.
    pub fn end_frame(&mut self, ctx: &Context, view: Option<&FunctionView>) -> bool {
        let linked = |item: Item| (item, view.map(|view| view.links(item)).unwrap_or_default());
        let hovered = self.next_hovered.take();
        if hovered != self.hovered.as_ref().map(|(item, _)| *item) {
            self.hovered = hovered.map(linked);
            ctx.request_repaint();
        }
        let Some(item) = self.next_selected.take() else { return false };
        (self.selected, self.serial) = (Some(linked(item)), self.serial + 1);
        ctx.request_repaint();
        true
    }

    /// Nodes and registers are numbered anew by each compilation, so only a line carries over.
    pub fn carry_over(&mut self) {
        let next_selected = match self.next_selected.or(self.selected()) {
            Some(item @ (Item::Line(_) | Item::Source(_))) => Some(item),
            _ => self.line().map(Item::Line),
        };
        *self = Focus { next_selected, serial: self.serial, ..Focus::default() };
    }
}
