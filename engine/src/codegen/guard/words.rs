//! Puts guards into words that name the user's own values and lines.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::refusal_of;
use crate::codegen::machine::MachineInst;
use crate::codegen::{Context, node_detail, node_title, prepare};
use crate::dag::{CondCode, Flags, MachineBlockId, Node, Opcode, Value, ValueType};
use crate::ir;
use crate::source::{SourceFile, Span};

/// What stands for a `{}` in a guard's sentence.
#[derive(Clone, Debug)]
pub enum Term {
    Text(String),
    Clause(&'static str, Vec<Term>),
    /// By the name that it has in the IR.
    Value(Value),
    Ir(ir::Value),
    Block(ir::BlockId),
    /// "the store on line 12"
    Instruction(ir::InstId),
    /// What a value is: "a load", "a parameter", "computed in block %entry".
    Kind(Value),
    /// Where a divergent value has that from.
    Divergence(Value),
    /// The value at which the analysis of known bits learnt nothing.
    UnknownBits(Value),
    /// Why what a load reads is not known to stay the same.
    Changeable(Value),
    /// What may write it before the load.
    Clobber(Value),
}

pub trait Mention {
    fn term(&self) -> Term;
}

macro_rules! mentions {
    ($($($ty:ty),+ => $term:expr;)*) => {$($(
        impl Mention for $ty {
            fn term(&self) -> Term {
                let term: fn(&$ty) -> Term = $term;
                term(self)
            }
        }
    )+)*};
}

mentions! {
    Term => Term::clone;
    Value => |value| Term::Value(*value);
    Node => |node| Term::Value(node.value());
    ir::Value => |value| Term::Ir(value.clone());
    ir::InstId => |id| Term::Instruction(*id);
    ir::BlockId => |id| Term::Block(*id);
    MachineInst => |inst| {
        inst.origin.ir.map_or_else(|| Term::Text("an instruction".into()), Term::Instruction)
    };
    Opcode => |opcode| Term::Text(opcode.name().to_owned());
    CondCode => |code| Term::Text(code.name());
    Flags => |flags| Term::Text(flag_names(*flags));
    u8, u16, u32, u64, u128, usize, i32, i64, i128, f64 => |number| Term::Text(number.to_string());
    str, String, ValueType, ir::Type => |it| Term::Text(it.to_string());
}

impl<T: Mention + ?Sized> Mention for &T {
    fn term(&self) -> Term {
        (**self).term()
    }
}

fn flag_names(flags: Flags) -> String {
    let names = flags.iter_names().map(|(name, _)| format!("`{}`", name.to_lowercase()));
    names.collect::<Vec<_>>().join(" and ")
}

/// The IR value that each DAG value of the current block stands for.
#[derive(Default)]
pub(super) struct Names {
    block: Option<MachineBlockId>,
    steps_seen: usize,
    values: FxHashMap<Value, ir::Value>,
}

impl Names {
    /// A value hands its name to the one that replaces it.
    pub fn catch_up(&mut self, cx: &Context) {
        if self.block != Some(cx.block) {
            let mut built: Vec<_> = cx.built.iter().collect();
            // Of a value and a cast of it that makes no node, the former gives the name.
            built.sort_by_key(|(value, _)| std::cmp::Reverse(value.as_inst()));
            let named = built
                .into_iter()
                .flat_map(|(name, values)| values.iter().map(move |&value| (value, name.clone())));
            *self = Names { block: Some(cx.block), steps_seen: 0, values: named.collect() };
        }
        let steps = cx.journal().steps();
        for (old, new) in steps[self.steps_seen..].iter().flat_map(|step| &step.replaced) {
            if let Some(name) = self.values.get(old).cloned() {
                self.values.entry(*new).or_insert(name);
            }
        }
        self.steps_seen = steps.len();
    }
}

/// The IR that is being compiled.
pub struct Text {
    pub file: SourceFile,
    pub module: Arc<ir::Module>,
}

pub(super) struct Speaker<'s, 'a> {
    pub source: &'s Text,
    pub function: &'s ir::Function,
    /// None in a pass.
    pub cx: Option<&'s Context<'a>>,
    pub names: &'s Names,
}

impl Speaker<'_, '_> {
    pub fn sentence(&self, template: &str, holds: bool, terms: &[Term]) -> String {
        let (mut text, mut terms, mut is_spoken) = (String::new(), terms.iter(), true);
        for letter in template.chars() {
            match letter {
                '[' => is_spoken = holds,
                '|' => is_spoken = !holds,
                ']' => is_spoken = true,
                '{' => text.extend(terms.next().filter(|_| is_spoken).map(|term| self.term(term))),
                '}' => {}
                _ => text.extend(is_spoken.then_some(letter)),
            }
        }
        text
    }

    /// If a guard wanted a kind of node, and the value is that but for lying in another block.
    pub fn missed_by_a_block(&self, terms: &[Term]) -> Option<String> {
        let cx = self.cx?;
        let id = terms.iter().find_map(|term| match term {
            Term::Kind(value) => self.names.values.get(value)?.as_inst(),
            _ => None,
        })?;
        let inst = &self.function[id];
        let names_it = |term: &Term| matches!(term, Term::Text(text) if text == inst.op.keyword());
        (terms.iter().any(names_it) && Some(inst.block) != cx.machine[cx.block].ir_block).then(
            || {
                let (name, block) =
                    (self.ir_value(&ir::Value::Inst(id)), &self.function[inst.block].name);
                let what = self.instruction(id);
                format!(
                    "{name}, {what}, is in block %{block}, and selection sees one block at a time"
                )
            },
        )
    }

    /// Adds the places of the IR's instructions and parameters that `terms` name.
    pub fn places(&self, terms: &[Term], places: &mut Vec<Span>) {
        let place = |value: &ir::Value| match *value {
            ir::Value::Inst(id) => Some(self.function[id].span),
            ir::Value::Param(index) => Some(self.function.params[index].span),
            ir::Value::Const(_) => None,
        };
        for term in terms {
            match term {
                Term::Clause(_, inner) => self.places(inner, places),
                Term::Ir(value) => places.extend(place(value)),
                Term::Value(value) => places.extend(self.names.values.get(value).and_then(place)),
                Term::Instruction(id) => places.push(self.function[*id].span),
                _ => {}
            }
        }
    }

    pub fn term(&self, term: &Term) -> String {
        match (term, self.cx) {
            (Term::Text(text), _) => text.clone(),
            (Term::Clause(words, terms), _) => self.sentence(words, false, terms),
            (Term::Ir(value), _) => self.ir_value(value),
            (&Term::Block(id), _) => format!("%{}", self.function[id].name),
            (&Term::Instruction(id), _) => self.instruction(id),
            (&Term::Value(value), Some(cx)) => self.value(cx, value),
            (&Term::Kind(value), Some(cx)) => self.kind(cx, value),
            (&Term::Divergence(value), Some(cx)) => self.divergence(cx, value),
            (&Term::UnknownBits(value), Some(cx)) => self.unknown_bits(cx, value),
            (&Term::Changeable(load), Some(cx)) => self.quote(cx, load, prepare::require_read_only),
            (&Term::Clobber(load), Some(cx)) => self.quote(cx, load, prepare::require_unwritten),
            (_, None) => "a node".to_owned(),
        }
    }

    fn line(&self, span: Span) -> usize {
        self.source.file.line_of(span.start as usize)
    }

    /// ` (dot.cu:12)`, if the IR says where it comes from.
    fn source_line(&self, span: Span) -> String {
        let debug = &self.source.module.debug;
        let location = debug.location(span).filter(|place| place.line > 0);
        let both = location.zip(debug.location(self.function.name_span));
        let place = both.and_then(|(location, start)| location.places_in(start).first().copied());
        place.map_or_else(String::new, |place| {
            let file = place.file.rsplit(['/', '\\']).next().unwrap_or_default();
            format!(" ({file}:{})", place.line)
        })
    }

    fn instruction(&self, id: ir::InstId) -> String {
        let inst = &self.function[id];
        let what =
            inst.callee().map_or(inst.op.keyword().into(), |name| format!("call to @{name}"));
        format!("the {what} on line {}{}", self.line(inst.span), self.source_line(inst.span))
    }

    fn ir_value(&self, value: &ir::Value) -> String {
        match value {
            ir::Value::Param(index) => format!("%{}", self.function.params[*index].name),
            ir::Value::Const(constant) => match (&constant.kind, constant.as_i64()) {
                (ir::ConstantKind::Global(name), _) => format!("@{name}"),
                (_, Some(number)) => number.to_string(),
                _ => "a constant".to_owned(),
            },
            ir::Value::Inst(id) => match &self.function[*id].name {
                Some(name) if name.starts_with(|first: char| first.is_ascii_digit()) => {
                    format!("%{name}{}", self.source_line(self.function[*id].span))
                }
                Some(name) => format!("%{name}"),
                None => self.instruction(*id),
            },
        }
    }

    fn value(&self, cx: &Context, value: Value) -> String {
        let node = &cx[value];
        if node.bits().is_some() || node.opcode.is_operand_leaf() {
            return node_detail(cx.env.set, node);
        }
        if let Some(name) = self.names.values.get(&value) {
            return self.ir_value(name);
        }
        let title = node_title(cx.env.set, node);
        match cx.journal().origins(node.id).first() {
            Some(&origin) if self.function[origin].ty.is_void() => self.instruction(origin),
            Some(&origin) => {
                format!("the {title} within {}", self.ir_value(&ir::Value::Inst(origin)))
            }
            None => format!("t{} ({title})", node.id.index()),
        }
    }

    fn kind(&self, cx: &Context, value: Value) -> String {
        let (node, own_block) = (&cx[value], cx.machine[cx.block].ir_block);
        match self.names.values.get(&value) {
            _ if cx.is_constant(value) => "a constant".to_owned(),
            Some(ir::Value::Param(_)) => "a parameter".to_owned(),
            Some(&ir::Value::Inst(id)) if self.function[id].is_phi() => "a phi".to_owned(),
            Some(&ir::Value::Inst(id)) if Some(self.function[id].block) != own_block => {
                let block = &self.function[self.function[id].block].name;
                format!("computed in block %{block} by {}", self.instruction(id))
            }
            _ => format!("the result of {}", node_title(cx.env.set, node)),
        }
    }

    /// The IR value that `value` stands for, or is a part of.
    fn origin(&self, cx: &Context, value: Value) -> Option<ir::Value> {
        let part_of = || Some(ir::Value::Inst(*cx.journal().origins(value.node).first()?));
        self.names.values.get(&value).cloned().or_else(part_of)
    }

    /// Asks an analysis of the IR about the instruction that `value` comes from.
    fn quote(&self, cx: &Context, value: Value, ask: prepare::LoadQuestion) -> String {
        let mut origins = cx.journal().origins(value.node).iter().copied();
        let load = origins.find(|&id| matches!(self.function[id].op, ir::Op::Load(_)));
        match load.and_then(|load| refusal_of(|| ask(self.function, &cx.env, load))) {
            Some((sentence, terms)) => self.sentence(sentence, false, &terms),
            None => {
                format!("nothing says that what {} reads stays the same", self.value(cx, value))
            }
        }
    }

    fn divergence(&self, cx: &Context, value: Value) -> String {
        let own = self.origin(cx, value);
        match own.as_ref().and_then(|own| cx.uniformity.source(own)) {
            Some((source, why)) if Some(source) == own.as_ref() => why.to_owned(),
            Some((source, why)) => format!("it depends on {}, where {why}", self.ir_value(source)),
            None => "it is computed on the vector unit".to_owned(),
        }
    }

    fn unknown_bits(&self, cx: &Context, mut value: Value) -> String {
        let is_open = |x: Value| {
            x.ty.is_integer() && !cx.is_constant(x) && cx.known_bits(x).leading_zeros() == 0
        };
        while cx[value].opcode.is_lanewise()
            && !matches!(self.names.values.get(&value), Some(ir::Value::Param(_)))
            && let Some(&operand) = cx[value].operands.iter().find(|&&operand| is_open(operand))
        {
            value = operand;
        }
        let (name, kind) = (self.value(cx, value), self.kind(cx, value));
        match is_open(value) && !cx[value].opcode.is_lanewise() {
            true => format!("nothing bounds {name}, which is {kind}"),
            false => format!("{name} may need {} bits", cx.known_bits(value).active_bits()),
        }
    }
}
