//! Random operands, comparisons and conversions.

use std::cmp::Ordering;

use super::generator::{Generator, Variable};
use super::types::{Type, list};
use crate::sim::Family;
use crate::sim::fill::Flavor;
use crate::sim::launch::Kind;
use isel_solver::float::Format;

impl Generator {
    /// A few types for each program, so that values of one type meet often.
    pub fn choose_palette(&mut self) {
        let integers = [32, 64, 16, 8].map(Kind::Int);
        let floats = [Format::F32, Format::F16, Format::F64, Format::BF16].map(Kind::Float);
        let floats = if self.family == Family::R600 { &floats[..1] } else { &floats };
        self.palette = vec![Type::I32];
        for _ in 0..self.dice.roll(1..4) {
            let kind = match self.dice.roll(..16) {
                0 => Kind::Int(self.dice.pick(&[1, 2, 4, 24, 48, 96, 128])),
                1 | 2 => Kind::Int(self.dice.roll(2..=64)),
                3 if self.dice.one_in(2) => Kind::Int(self.dice.roll(65..=128)),
                3..=9 => self.dice.pick(&integers),
                _ => self.dice.pick(floats),
            };
            let lanes = match self.dice.one_in(12) {
                true => self.dice.pick(&[5, 6, 7, 8, 16]),
                false => self.dice.pick(&[1, 1, 1, 1, 2, 2, 3, 4]),
            };
            let lanes = lanes.min(256 / kind.bits());
            self.palette.extend([Type { kind, lanes }, Type::of(kind)]);
        }
    }

    pub fn any_type(&mut self) -> Type {
        self.dice.pick(&self.palette)
    }

    pub fn constant(&mut self, ty: Type) -> String {
        let (flavor, is_splat) = (self.dice.pick(&Flavor::ALL), self.dice.one_in(2));
        let first = flavor.pick(ty.kind, &mut self.dice.0);
        ty.constant(|| if is_splat { first } else { flavor.pick(ty.kind, &mut self.dice.0) })
    }

    /// A value of type `ty`, most often a recent one.
    pub fn value(&mut self, ty: Type) -> String {
        let suits = |variable: &&Variable| {
            variable.ty == ty && (variable.is_uniform || !self.wants_uniform)
        };
        let candidates: Vec<_> = self.body.scope.iter().rev().filter(suits).collect();
        match candidates.len() {
            0 if ty.kind == Kind::Int(1) && self.dice.one_in(2) => self.comparison(ty.lanes),
            0 => self.load(ty),
            count => {
                let reach = if self.dice.one_in(2) { count } else { count.min(2) };
                self.dice.pick(&candidates[..reach]).name.clone()
            }
        }
    }

    pub fn operand(&mut self, ty: Type) -> String {
        if self.dice.one_in(4) { self.constant(ty) } else { self.value(ty) }
    }

    /// A number below `limit` in each lane.
    pub fn below(&mut self, ty: Type, limit: u128) -> String {
        if self.dice.one_in(3) {
            return ty.constant(|| self.dice.0.u128(..limit));
        }
        let value = self.value(ty);
        self.helper(match limit.is_power_of_two() {
            true => format!("and {ty} {value}, {}", ty.constant(|| limit - 1)),
            false => format!("urem {ty} {value}, {}", ty.constant(|| limit)),
        })
    }

    pub fn comparison(&mut self, lanes: u32) -> String {
        let ty = Type { lanes, ..self.any_type() };
        let (a, b) = (self.value(ty), self.operand(ty));
        let (instruction, predicates) = match ty.is_float() {
            true => ("fcmp", "oeq olt ole ogt oge one ord uno ueq ult ule ugt uge une"),
            false => ("icmp", "eq ne ult ule ugt uge slt sle sgt sge"),
        };
        let predicate = self.dice.word(predicates);
        self.define(ty.with(Kind::Int(1)), format!("{instruction} {predicate} {ty} {a}, {b}"))
    }

    pub fn expression(&mut self) {
        let ty = self.any_type();
        match self.dice.roll(..16) {
            0 => self.selection(ty),
            1 => {
                let (a, b) = (self.value(Type::I1), self.comparison(1));
                let operation = self.dice.word("and or xor");
                self.define(Type::I1, format!("{operation} i1 {a}, {b}"));
            }
            2..=4 => {
                let text = self.conversion(ty);
                self.define(ty, text);
            }
            5..=8 if ty.lanes > 1 => self.vector_operation(ty),
            _ if ty.is_float() => self.float_operation(ty),
            _ => self.integer_operation(ty),
        }
    }

    fn selection(&mut self, ty: Type) {
        let condition = if self.dice.one_in(2) { ty.with(Kind::Int(1)) } else { Type::I1 };
        let (flag, a, b) = (self.comparison(condition.lanes), self.operand(ty), self.operand(ty));
        self.define(ty, format!("select {condition} {flag}, {ty} {a}, {ty} {b}"));
    }

    /// So many operands of type `ty`, as a call lists them.
    pub fn arguments(&mut self, ty: Type, count: usize) -> String {
        list((0..count).map(|index| {
            format!("{ty} {}", if index == 0 { self.value(ty) } else { self.operand(ty) })
        }))
    }

    /// A call of an intrinsic whose result and first `count` operands have the type `ty`.
    pub fn intrinsic(&mut self, name: &str, ty: Type, count: usize, extra: &str) -> String {
        format!("call {ty} @llvm.{name}.{}({}{extra})", ty.suffix(), self.arguments(ty, count))
    }

    /// Brings both members of the result of `call` into scope.
    pub fn define_pair(&mut self, [first, second]: [Type; 2], call: String) {
        let pair = format!("{{ {first}, {second} }}");
        let both = self.helper(format!("call {pair} {call}"));
        self.define(first, format!("extractvalue {pair} {both}, 0"));
        self.define(second, format!("extractvalue {pair} {both}, 1"));
    }

    /// A value whose bits are certain, which those of a computed NaN are not.
    pub fn value_without_nan(&mut self, ty: Type) -> String {
        let value = self.value(ty);
        if !ty.is_float() {
            return value;
        }
        let (flags, other) = (ty.with(Kind::Int(1)), self.constant(ty));
        let is_number = self.helper(format!("fcmp ord {ty} {value}, zeroinitializer"));
        self.helper(format!("select {flags} {is_number}, {ty} {value}, {ty} {other}"))
    }

    fn conversion(&mut self, to: Type) -> String {
        let other = match self.dice.roll(..8) {
            0 if to.bits() <= 128 => Type::of(Kind::Int(to.bits())),
            1 if to.bits().is_multiple_of(8) => Type { kind: Kind::Int(8), lanes: to.bits() / 8 },
            _ => self.any_type(),
        };
        if other != to && other.bits() == to.bits() {
            return format!("bitcast {other} {} to {to}", self.value_without_nan(other));
        }
        let from = to.with(if self.dice.one_in(5) { Kind::Int(1) } else { other.kind });
        let value = self.value(from);
        let operation = match (from.is_float(), to.is_float(), from.bits().cmp(&to.bits())) {
            (true, false, _) => {
                let (name, types) = (self.dice.word("fptosi fptoui"), [to.suffix(), from.suffix()]);
                return format!("call {to} @llvm.{name}.sat.{}({from} {value})", types.join("."));
            }
            (false, true, _) => self.dice.word("sitofp uitofp"),
            (.., Ordering::Equal) if from == to => return format!("freeze {to} {value}"),
            (.., Ordering::Equal) => "bitcast",
            (true, _, Ordering::Less) => "fpext",
            (true, ..) => "fptrunc",
            (.., Ordering::Less) => self.dice.word("zext sext"),
            _ => "trunc",
        };
        format!("{operation} {from} {value} to {to}")
    }
}
