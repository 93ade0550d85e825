//! The state of a module of IR while it is made up, and the choice of its statements.

use super::functions::Passing;
use super::memory::Area;
use super::types::Type;
use super::{Dice, Line};
use crate::sim::Family;

const MAX_NESTING: u32 = 3;

#[derive(Clone)]
pub(super) struct Variable {
    pub name: String,
    pub ty: Type,
    pub is_uniform: bool,
}

/// The function being written.
#[derive(Default)]
pub(super) struct Body {
    pub allocas: Vec<Line>,
    pub lines: Vec<Line>,
    /// The values whose definitions dominate the current block.
    pub scope: Vec<Variable>,
    pub block: String,
    pub areas: Vec<Area>,
    /// `None` for the kernel.
    pub result: Option<Passing>,
    /// Whether all threads meet in it, so that none may return early.
    pub has_barriers: bool,
    /// How many calls deep it is.
    pub depth: u32,
}

pub(super) struct Generator {
    pub dice: Dice,
    pub family: Family,
    /// The variables and the finished functions.
    pub globals: Vec<Line>,
    pub body: Body,
    /// The types that this program uses.
    pub palette: Vec<Type>,
    /// Whether the statement being built takes only values that all lanes share.
    pub wants_uniform: bool,
    /// The attributes of every function.
    pub attributes: &'static str,
    /// The bytes of the thread's output that are taken.
    pub stored: u32,
    next_name: usize,
}

impl Generator {
    pub fn new(family: Family, dice: Dice) -> Self {
        Self {
            dice,
            family,
            globals: Vec::new(),
            body: Body::default(),
            palette: Vec::new(),
            wants_uniform: false,
            attributes: "",
            stored: 0,
            next_name: 0,
        }
    }

    pub fn statements(&mut self, count: u32, depth: u32) {
        let may_nest = depth + self.body.depth < MAX_NESTING;
        for _ in 0..count {
            self.wants_uniform = self.dice.one_in(4);
            match self.dice.roll(..64) {
                0..=3 if may_nest => self.branch(depth + 1),
                4..=6 if may_nest => self.repeat(depth + 1),
                7..=9 if depth + self.body.depth < 2 => self.tangle(depth + 2),
                10..=13 => self.store_latest(0, 1),
                14 | 15 => self.constant_table(),
                16..=19 if depth == 0 && self.body.has_barriers => self.shared_exchange(),
                20 | 21 if may_nest => self.call(),
                22 if depth + self.body.depth < 2 && self.dice.one_in(4) => self.crowd(depth),
                23..=32 if !self.body.areas.is_empty() => self.use_area(),
                _ => self.expression(),
            }
        }
        self.wants_uniform = false;
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.next_name += 1;
        format!("{prefix}{}", self.next_name)
    }

    pub fn fixed(&mut self, text: impl Into<String>) {
        self.body.lines.push(Line::fixed(text));
    }

    /// An instruction without a result, which can be left out.
    pub fn effect(&mut self, text: String) {
        self.body.lines.push(Line::optional(format!("  {text}")));
    }

    /// An instruction that keeps its user well defined, so that it stays as it is.
    pub fn helper(&mut self, text: String) -> String {
        let name = self.name("%t");
        self.fixed(format!("  {name} = {text}"));
        name
    }

    /// Adds an instruction whose result later ones may use.
    pub fn define(&mut self, ty: Type, text: String) -> String {
        let name = self.name("%v");
        let is_operand = |variable: &&Variable| {
            variable.ty == ty && super::names(&text).any(|name| name == variable.name)
        };
        let operands = self.body.scope.iter().rev().filter(is_operand).take(2);
        let stand_ins = ["zeroinitializer"].into_iter().chain(operands.map(|own| &*own.name));
        let simpler =
            stand_ins.map(|value| format!("  {name} = bitcast {ty} {value} to {ty}")).collect();
        self.body.lines.push(Line { text: format!("  {name} = {text}"), simpler });
        self.bring_into_scope(&name, ty);
        name
    }

    pub fn bring_into_scope(&mut self, name: &str, ty: Type) {
        let (name, is_uniform) = (name.to_owned(), self.wants_uniform);
        self.body.scope.push(Variable { name, ty, is_uniform });
    }

    /// Adds an instruction whose result is stored at once and never used, because it may be
    /// approximate or poison.
    pub fn define_final(&mut self, ty: Type, text: String) {
        let name = self.define(ty, text);
        self.body.scope.pop();
        self.store(ty, &name);
    }

    pub fn begin(&mut self, block: &str) {
        self.fixed(format!("{block}:"));
        block.clone_into(&mut self.body.block);
    }
}
