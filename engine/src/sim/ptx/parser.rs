//! Reads PTX text.
//!
//! A function is read in two passes: first its declarations and labels, then its instructions,
//! whose names can then be resolved at once. An instruction that cannot be decoded is kept as not
//! modelled, so that it matters only to the inputs that reach it.

use indexmap::IndexMap;
use isel_solver::Word;
use rustc_hash::FxHashMap;

use super::lexer::{Tokens, literal};
use super::opcode::{Type, state_space};
use super::program::*;
use super::warp::{SpecialRegister, WARP_SIZE};
use crate::sim::memory::Space;
use crate::sim::stop::{Step, Stop};
use isel_solver::float::Format;

const MAX_SCOPE_DEPTH: usize = 256;
const MAX_VARIABLE_SIZE: u64 = 1 << 32;

#[derive(Clone)]
enum Declared<'a> {
    Operand(Operand),
    Register {
        bits: u32,
    },
    /// `%r<9>` declares `%r0` to `%r8`.
    Registers {
        bits: u32,
        count: u64,
    },
    BranchTargets(Vec<&'a str>),
}

#[derive(Default)]
struct Scope<'a> {
    parent: Option<usize>,
    depth: usize,
    names: FxHashMap<&'a str, Declared<'a>>,
}

struct Parser<'a, W> {
    tokens: Tokens<'a>,
    program: Program<W>,
    function: Function<W>,
    scopes: Vec<Scope<'a>>,
    actions: FxHashMap<(&'a str, usize), Option<Action<W>>>,
}

pub(crate) fn parse<W: Word>(text: &str) -> Step<Program<W>> {
    let mut parser = Parser {
        tokens: Tokens::new(text)?,
        program: Program { pointer_bits: 32, symbols: IndexMap::new() },
        function: Function::default(),
        scopes: Vec::new(),
        actions: FxHashMap::default(),
    };
    while !parser.tokens.peek().is_empty() {
        parser.module_item()?;
    }
    Ok(parser.program)
}

impl<'a, W: Word> Parser<'a, W> {
    fn module_item(&mut self) -> Step {
        match self.tokens.peek() {
            ".version" | ".target" | ".file" => self.tokens.skip_line(),
            ".pragma" => self.tokens.skip_past(";")?,
            ".section" => self.tokens.skip_past("}")?,
            ".global" | ".const" | ".shared" | ".local" => {
                let (name, variable) = self.variable()?;
                self.define(name, Symbol::Variable(variable));
                self.tokens.expect(";")?;
            }
            ".visible" | ".extern" | ".weak" | ".common" => drop(self.tokens.word()?),
            _ if self.tokens.eat(".address_size") => {
                self.program.pointer_bits = if self.tokens.number()? == 64 { 64 } else { 32 };
            }
            _ if self.tokens.eat(".alias") => {
                let name = self.tokens.word()?;
                self.tokens.expect(",")?;
                let target = self.tokens.word()?;
                let target = self.symbol(target);
                self.define(name, Symbol::Alias(target));
                self.tokens.expect(";")?;
            }
            _ if self.tokens.eat(".entry") || self.tokens.eat(".func") => self.function()?,
            _ => return Err(self.tokens.expected("a directive")),
        }
        Ok(())
    }

    fn symbol(&mut self, name: &str) -> usize {
        let entry = self.program.symbols.entry(name.to_owned());
        let index = entry.index();
        entry.or_insert(Symbol::External);
        index
    }

    fn define(&mut self, name: &str, symbol: Symbol<W>) -> usize {
        self.program.symbols.insert_full(name.to_owned(), symbol).0
    }

    fn variable(&mut self) -> Step<(&'a str, Variable)> {
        let space = self.tokens.word()?.strip_prefix('.').and_then(state_space);
        let (mut element_size, mut count, mut align, mut is_pointer) = (1, 1u64, 1, false);
        while let Some(word) = self.tokens.peek().strip_prefix('.') {
            self.tokens.word()?;
            match (word, Type::named(word)) {
                (_, Some(ty)) => element_size = ty.bits().div_ceil(8) as usize,
                ("v2", _) => count = 2,
                ("v4", _) => count = 4,
                ("ptr", _) => is_pointer = true,
                ("attribute", _) => self.tokens.skip_past(")")?,
                ("align", _) if is_pointer => drop(self.tokens.number()?),
                ("align", _) => align = self.tokens.number()?.clamp(1, 1 << 16),
                _ => {}
            }
        }
        let name = self.tokens.word()?;
        while self.tokens.eat("[") {
            let length = if self.tokens.peek() == "]" { 0 } else { self.tokens.number()? };
            count = count.saturating_mul(length);
            self.tokens.expect("]")?;
        }
        let initializer = if self.tokens.eat("=") { self.initializer()? } else { Vec::new() };
        let size = count.max(initializer.len() as u64).saturating_mul(element_size as u64);
        let variable = Variable {
            space: space.unwrap_or(Space::Private),
            size: size.min(MAX_VARIABLE_SIZE),
            align: align.max(element_size as u64),
            element_size,
            initializer,
        };
        Ok((name, variable))
    }

    fn initializer(&mut self) -> Step<Vec<Datum>> {
        let mut data = Vec::new();
        while self.tokens.peek() != ";" {
            if self.tokens.eat("{") || self.tokens.eat("}") || self.tokens.eat(",") {
                continue;
            }
            let mut datum = Datum { symbol: None, addend: 0, shift: 0 };
            while !matches!(self.tokens.peek(), "," | "}" | ";") {
                if ["generic", "(", ")", "+"].iter().any(|word| self.tokens.eat(word)) {
                    continue;
                }
                if self.tokens.peek() != "-" && literal(self.tokens.peek()).is_none() {
                    let name = self.tokens.word()?;
                    datum.symbol = Some(self.symbol(name));
                    continue;
                }
                let number = self.tokens.number()?;
                if self.tokens.peek() == "(" {
                    datum.shift = number.trailing_zeros() % 64;
                } else {
                    datum.addend = datum.addend.wrapping_add(number);
                }
            }
            data.push(datum);
        }
        Ok(data)
    }

    fn function(&mut self) -> Step {
        self.function = Function::default();
        self.scopes = vec![Scope::default()];
        self.function.results = self.parameters()?;
        let name = self.tokens.word()?;
        self.function.parameters = self.parameters()?;
        self.tokens.skip_until(&["{", ";"])?;
        if self.tokens.eat(";") {
            return Ok(());
        }
        let statements = self.declarations(name)?;
        let end = self.tokens.position();
        for (position, scope) in statements {
            self.tokens.seek(position);
            let line = self.tokens.line();
            let instruction = self.instruction(scope).unwrap_or_else(|stop| {
                let action = Action::NotModelled(stop.message);
                Instruction { line, guard: None, action, operands: Vec::new() }
            });
            self.function.code.push(instruction);
        }
        self.tokens.seek(end);
        let function = std::mem::take(&mut self.function);
        self.define(name, Symbol::Function(function));
        Ok(())
    }

    fn parameters(&mut self) -> Step<Vec<Slot>> {
        let mut slots = Vec::new();
        if self.tokens.eat("(") {
            while !self.tokens.eat(")") {
                let (name, variable) = self.variable()?;
                slots.push(self.add_slot(0, name, &variable));
                self.tokens.eat(",");
            }
        }
        Ok(slots)
    }

    fn add_slot(&mut self, scope: usize, name: &'a str, variable: &Variable) -> Slot {
        let offset = self.function.frame_size.next_multiple_of(variable.align);
        let slot = Slot {
            offset,
            size: if variable.size == 0 { 0 } else { variable.size.max(MIN_SLOT_SIZE) },
        };
        self.function.frame_size = offset + slot.size;
        self.scopes[scope].names.insert(name, Declared::Operand(Operand::Slot(slot)));
        slot
    }

    /// The first pass. Returns where each instruction starts, and its scope.
    fn declarations(&mut self, function: &str) -> Step<Vec<(usize, usize)>> {
        let (mut statements, mut scope) = (Vec::new(), 0);
        loop {
            match self.tokens.peek() {
                "{" => {
                    let depth = self.scopes[scope].depth + 1;
                    if depth > MAX_SCOPE_DEPTH {
                        return Err(self.tokens.expected("shallower nesting"));
                    }
                    self.tokens.expect("{")?;
                    self.scopes.push(Scope { parent: Some(scope), depth, ..Scope::default() });
                    scope = self.scopes.len() - 1;
                }
                "}" => {
                    self.tokens.expect("}")?;
                    scope = self.scopes[scope].parent.unwrap_or(0);
                    if scope == 0 {
                        return Ok(statements);
                    }
                }
                ".loc" => self.tokens.skip_line(),
                ".pragma" | ";" => self.tokens.skip_past(";")?,
                ".param" | ".local" => {
                    let (name, variable) = self.variable()?;
                    self.add_slot(scope, name, &variable);
                }
                ".shared" | ".global" | ".const" => {
                    let (name, variable) = self.variable()?;
                    let symbol =
                        self.define(&format!("{function}/{name}"), Symbol::Variable(variable));
                    self.scopes[scope]
                        .names
                        .insert(name, Declared::Operand(Operand::Symbol(symbol)));
                }
                word if word.starts_with(".reg") => self.registers(scope)?,
                _ => {
                    let start = self.tokens.position();
                    match self.tokens.word() {
                        Ok(name) if self.tokens.eat(":") => {
                            let label = self.label(statements.len())?;
                            self.scopes[scope].names.insert(name, label);
                        }
                        _ => {
                            statements.push((start, scope));
                            self.tokens.skip_past(";")?;
                        }
                    }
                }
            }
        }
    }

    fn label(&mut self, next_instruction: usize) -> Step<Declared<'a>> {
        if self.tokens.eat(".branchtargets") {
            let mut targets = vec![self.tokens.word()?];
            while self.tokens.eat(",") {
                targets.push(self.tokens.word()?);
            }
            return Ok(Declared::BranchTargets(targets));
        }
        if self.tokens.eat(".callprototype") || self.tokens.eat(".calltargets") {
            self.tokens.skip_past(";")?;
        }
        Ok(Declared::Operand(Operand::Label(next_instruction)))
    }

    fn registers(&mut self, scope: usize) -> Step {
        let mut bits = 64;
        while self.tokens.peek().starts_with('.') {
            let ty = self.tokens.word()?.split('.').find_map(Type::named);
            bits = ty.map_or(bits, Type::bits);
        }
        loop {
            let name = self.tokens.word()?;
            let mut declared = Declared::Register { bits };
            if self.tokens.eat("<") {
                declared = Declared::Registers { bits, count: self.tokens.number()? };
                self.tokens.expect(">")?;
            }
            self.scopes[scope].names.insert(name, declared);
            if !self.tokens.eat(",") {
                return self.tokens.expect(";");
            }
        }
    }

    fn instruction(&mut self, scope: usize) -> Step<Instruction<W>> {
        let line = self.tokens.line();
        let guard = if self.tokens.eat("@") { Some(self.atom(scope, None)?) } else { None };
        let text = self.tokens.word()?;
        let not_modelled = || Stop::not_modelled(format_args!("`{text}`"));
        let format = text.rsplit('.').next().and_then(Type::named).and_then(Type::format);
        let mut operands = Vec::new();
        while !self.tokens.eat(";") {
            let operand = self.operand(scope, format);
            operands.push(
                operand.map_err(|stop| if stop.at.is_some() { not_modelled() } else { stop })?,
            );
            self.tokens.eat(",");
        }
        let count = operands.len();
        let action =
            self.actions.entry((text, count)).or_insert_with(|| Action::decode(text, count));
        Ok(Instruction { line, guard, action: action.clone().ok_or_else(not_modelled)?, operands })
    }

    fn operand(&mut self, scope: usize, format: Option<Format>) -> Step<Operand> {
        for (open, close) in [("{", "}"), ("(", ")")] {
            if self.tokens.eat(open) {
                let mut members = Vec::new();
                while !self.tokens.eat(close) {
                    members.push(self.atom(scope, format)?);
                    self.tokens.eat(",");
                }
                return Ok(Operand::List(members));
            }
        }
        let is_address = self.tokens.eat("[");
        let mut operand = self.atom(scope, format)?;
        if self.tokens.eat("+") || self.tokens.peek() == "-" {
            operand = Operand::Sum(Box::new(operand), self.tokens.number()?);
        } else if self.tokens.eat("|") {
            operand = Operand::List(vec![operand, self.atom(scope, format)?]);
        }
        if is_address {
            self.tokens.expect("]")?;
        }
        Ok(operand)
    }

    /// `format` is that of a decimal fraction, should the operand be one.
    fn atom(&mut self, scope: usize, format: Option<Format>) -> Step<Operand> {
        let (is_inverted, is_negative) = (self.tokens.eat("!"), self.tokens.eat("-"));
        let word = self.tokens.word()?;
        if let Some(value) = literal(word) {
            return Ok(Operand::Immediate(if is_negative { value.wrapping_neg() } else { value }));
        }
        if let (Some(format), true, Ok(value)) = (format, word.contains('.'), word.parse::<f64>()) {
            return Ok(Operand::Immediate(format.nearest(if is_negative {
                -value
            } else {
                value
            })));
        }
        match self.resolve(scope, word)? {
            Operand::Register(register) if is_inverted => Ok(Operand::Negated(register)),
            _ if is_inverted || is_negative => Err(self.tokens.expected("an operand")),
            operand => Ok(operand),
        }
    }

    fn resolve(&mut self, innermost: usize, name: &'a str) -> Step<Operand> {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let number = name[stem.len()..].parse::<u64>().ok();
        let mut next = Some(innermost);
        while let Some(scope) = next {
            let names = &self.scopes[scope].names;
            let bits = match (names.get(name), number, names.get(stem)) {
                (Some(Declared::Operand(operand)), ..) => return Ok(operand.clone()),
                (Some(Declared::BranchTargets(targets)), ..) => {
                    let label = |target| match names.get(target) {
                        Some(Declared::Operand(label)) => label.clone(),
                        _ => Operand::Sink,
                    };
                    return Ok(Operand::List(targets.iter().map(label).collect()));
                }
                (Some(&Declared::Register { bits }), ..) => bits,
                (_, Some(number), Some(&Declared::Registers { bits, count })) if number < count => {
                    bits
                }
                _ => {
                    next = self.scopes[scope].parent;
                    continue;
                }
            };
            let register = Operand::Register(self.function.registers.len());
            self.function.registers.push(Register { name: name.to_owned(), bits });
            self.scopes[scope].names.insert(name, Declared::Operand(register.clone()));
            return Ok(register);
        }
        match (name, name.strip_prefix('%')) {
            ("_", _) => Ok(Operand::Sink),
            ("WARP_SZ", _) => Ok(Operand::Immediate(WARP_SIZE.into())),
            (_, Some(special)) => {
                SpecialRegister::named(special).map(Operand::Special).ok_or_else(|| {
                    Stop::not_modelled(format_args!("the undeclared register `{name}`"))
                })
            }
            _ => Ok(Operand::Symbol(self.symbol(name))),
        }
    }
}
