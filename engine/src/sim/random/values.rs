//! Random values: their types, constants and the instructions that compute them.

use std::fmt;

use super::{Generator, Line};
use crate::sim::Family;
use crate::sim::bits::{mask, signed};
use crate::sim::fill::Flavor;
use crate::sim::float::Format;
use crate::sim::launch::Kind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Type {
    pub kind: Kind,
    /// One for a scalar.
    pub lanes: u32,
}

impl Type {
    pub const I1: Self = Self::of(Kind::Int(1));
    pub const I32: Self = Self::of(Kind::Int(32));

    pub const fn of(kind: Kind) -> Self {
        Self { kind, lanes: 1 }
    }

    fn with(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn bits(self) -> u32 {
        self.kind.bits() * self.lanes
    }

    fn is_float(self) -> bool {
        matches!(self.kind, Kind::Float(_))
    }

    /// As the name of an intrinsic spells it.
    fn suffix(self) -> String {
        let letters = match self.kind {
            Kind::Float(Format::BF16) => "bf",
            Kind::Float(_) => "f",
            _ => "i",
        };
        let lanes = if self.lanes > 1 { format!("v{}", self.lanes) } else { String::new() };
        format!("{lanes}{letters}{}", self.kind.bits())
    }

    /// The constant whose lanes `bits` gives.
    fn constant(self, mut bits: impl FnMut() -> u128) -> String {
        let mut scalar = || match (self.kind, bits()) {
            (Kind::Float(Format::F16), bits) => format!("0xH{bits:04X}"),
            (Kind::Float(Format::BF16), bits) => format!("0xR{bits:04X}"),
            (Kind::Float(format), bits) => {
                format!("0x{:016X}", format.value(bits as u64).to_bits())
            }
            (kind, bits) => signed(bits, kind.bits()).to_string(),
        };
        if self.lanes == 1 {
            return scalar();
        }
        format!(
            "<{}>",
            (0..self.lanes)
                .map(|_| format!("{} {}", self.kind, scalar()))
                .collect::<Vec<_>>()
                .join(", ")
        )
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.lanes == 1 {
            write!(f, "{}", self.kind)
        } else {
            write!(f, "<{} x {}>", self.lanes, self.kind)
        }
    }
}

#[derive(Clone)]
pub(super) struct Variable {
    pub name: String,
    pub ty: Type,
    pub is_uniform: bool,
}

impl Generator {
    /// A few types for each program, so that values of one type meet often.
    pub fn choose_palette(&mut self) {
        let [half, brain, single, double] =
            [Format::F16, Format::BF16, Format::F32, Format::F64].map(Kind::Float);
        let kinds = [
            Kind::Int(32),
            single,
            Kind::Int(64),
            Kind::Int(16),
            Kind::Int(8),
            half,
            double,
            brain,
        ];
        let kinds = if self.family == Family::R600 { &kinds[..5] } else { &kinds };
        self.palette = vec![Type::I32];
        for _ in 0..self.random.u32(1..4) {
            let ty = Type { kind: self.pick(kinds), lanes: self.pick(&[1, 1, 1, 1, 2, 2, 3, 4]) };
            self.palette.extend([ty, Type::of(ty.kind)]);
        }
    }

    pub fn any_type(&mut self) -> Type {
        self.palette[self.random.usize(..self.palette.len())]
    }

    fn constant(&mut self, ty: Type) -> String {
        let flavor = self.pick(&Flavor::ALL);
        let (is_splat, first) = (self.random.bool(), flavor.pick(ty.kind, &mut self.random));
        ty.constant(|| if is_splat { first } else { flavor.pick(ty.kind, &mut self.random) })
    }

    /// A value of type `ty`, most often a recent one.
    pub fn value(&mut self, ty: Type) -> String {
        let suits = |variable: &&Variable| {
            variable.ty == ty && (variable.is_uniform || !self.wants_uniform)
        };
        let candidates: Vec<_> = self.scope.iter().rev().filter(suits).collect();
        match candidates.len() {
            0 if ty.kind == Kind::Int(1) => self.comparison(ty.lanes),
            0 => self.load(ty),
            count => {
                let reach = if self.random.bool() { count } else { count.min(2) };
                candidates[self.random.usize(..reach)].name.clone()
            }
        }
    }

    pub fn operand(&mut self, ty: Type) -> String {
        if self.one_in(4) { self.constant(ty) } else { self.value(ty) }
    }

    /// Adds an instruction whose result later ones may use.
    pub fn define(&mut self, ty: Type, text: String) -> String {
        let name = self.name("%v");
        let earlier = self
            .scope
            .iter()
            .rev()
            .filter(|variable| variable.ty == ty && text.contains(&variable.name));
        let stand_ins = ["zeroinitializer"]
            .into_iter()
            .chain(earlier.take(2).map(|variable| variable.name.as_str()));
        let simpler =
            stand_ins.map(|value| format!("  {name} = bitcast {ty} {value} to {ty}")).collect();
        self.lines.push(Line { text: format!("  {name} = {text}"), simpler });
        self.scope.push(Variable { name: name.clone(), ty, is_uniform: self.wants_uniform });
        name
    }

    /// `value & limit`, in each lane.
    pub fn masked(&mut self, ty: Type, limit: u128) -> String {
        if self.one_in(3) {
            return ty.constant(|| self.random.u128(..) & limit);
        }
        let value = self.value(ty);
        self.helper(format!("and {ty} {value}, {}", ty.constant(|| limit)))
    }

    pub fn comparison(&mut self, lanes: u32) -> String {
        let ty = Type { lanes, ..self.any_type() };
        let (a, b) = (self.value(ty), self.operand(ty));
        let predicate = match ty.is_float() {
            true => format!(
                "fcmp {}",
                self.pick(&[
                    "oeq", "olt", "ole", "ogt", "oge", "one", "ord", "uno", "ueq", "ult", "uge",
                    "une"
                ])
            ),
            false => format!(
                "icmp {}",
                self.pick(&["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"])
            ),
        };
        self.define(ty.with(Kind::Int(1)), format!("{predicate} {ty} {a}, {b}"))
    }

    pub fn expression(&mut self) {
        let ty = self.any_type();
        let text = match self.random.u32(..16) {
            0 => {
                let condition = if self.random.bool() { ty.with(Kind::Int(1)) } else { Type::I1 };
                let (flag, a, b) =
                    (self.comparison(condition.lanes), self.operand(ty), self.operand(ty));
                format!("select {condition} {flag}, {ty} {a}, {ty} {b}")
            }
            1 => {
                let (a, b) = (self.value(Type::I1), self.comparison(1));
                let operation = self.pick(&["and", "or", "xor"]);
                return drop(self.define(Type::I1, format!("{operation} i1 {a}, {b}")));
            }
            2..=4 => self.conversion(ty),
            5 | 6 if ty.lanes > 1 => return self.rearrange(ty),
            _ if ty.is_float() => self.float_arithmetic(ty),
            _ => self.integer_arithmetic(ty),
        };
        self.define(ty, text);
    }

    fn intrinsic(&mut self, name: &str, ty: Type, count: usize, extra: &str) -> String {
        let mut arguments = vec![format!("{ty} {}", self.value(ty))];
        arguments.extend((1..count).map(|_| format!("{ty} {}", self.operand(ty))));
        format!("call {ty} @llvm.{name}.{}({}{extra})", ty.suffix(), arguments.join(", "))
    }

    fn integer_arithmetic(&mut self, ty: Type) -> String {
        let bits = ty.kind.bits();
        let (operation, second) = match self.random.u32(..16) {
            0..=2 => (self.pick(&["shl", "lshr", "ashr"]), self.masked(ty, u128::from(bits) - 1)),
            3 if ty.bits() <= 64 => {
                let limit = mask(self.random.u32(1..bits));
                let positive = self.masked(ty, limit);
                let divisor = if self.random.bool() {
                    self.helper(format!("or {ty} {positive}, {}", ty.constant(|| 1)))
                } else {
                    ty.constant(|| self.random.u128(1..=limit))
                };
                (self.pick(&["udiv", "sdiv", "urem", "srem"]), divisor)
            }
            4 | 5 => {
                let name = self.pick(&[
                    "smin", "smax", "umin", "umax", "uadd.sat", "sadd.sat", "usub.sat", "ssub.sat",
                ]);
                return self.intrinsic(name, ty, 2, "");
            }
            6 | 7 => {
                let swap = if bits == 8 { "ctpop" } else { "bswap" };
                let flag = ", i1 false";
                let choices = [
                    ("abs", 1, flag),
                    ("ctlz", 1, flag),
                    ("cttz", 1, flag),
                    ("ctpop", 1, ""),
                    (swap, 1, ""),
                    ("bitreverse", 1, ""),
                    ("fshl", 3, ""),
                    ("fshr", 3, ""),
                ];
                let (name, count, extra) = self.pick(&choices);
                return self.intrinsic(name, ty, count, extra);
            }
            _ => (
                self.pick(&["add", "add", "sub", "mul", "and", "and", "or", "xor"]),
                self.operand(ty),
            ),
        };
        format!("{operation} {ty} {}, {second}", self.value(ty))
    }

    fn float_arithmetic(&mut self, ty: Type) -> String {
        if self.random.bool() {
            let fused = if self.family == Family::R600 { "fmuladd" } else { "fma" };
            let choices = [
                ("fabs", 1),
                ("sqrt", 1),
                ("floor", 1),
                ("ceil", 1),
                ("trunc", 1),
                ("rint", 1),
                ("minnum", 2),
                ("maxnum", 2),
                ("copysign", 2),
                ("fmuladd", 3),
                (fused, 3),
            ];
            let (name, count) = self.pick(&choices);
            return self.intrinsic(name, ty, count, "");
        }
        let (a, b) = (self.value(ty), self.operand(ty));
        match self.pick(&["fadd", "fsub", "fmul", "fdiv", "fneg", "fadd contract", "fmul contract"])
        {
            "fneg" => format!("fneg {ty} {a}"),
            operation => format!("{operation} {ty} {a}, {b}"),
        }
    }

    fn conversion(&mut self, to: Type) -> String {
        let other = self.any_type();
        if other != to && other.bits() == to.bits() {
            return format!("bitcast {other} {} to {to}", self.value(other));
        }
        let from = to.with(if self.one_in(5) { Kind::Int(1) } else { other.kind });
        let value = self.value(from);
        let operation =
            match (from.is_float(), to.is_float(), from.kind.bits().cmp(&to.kind.bits())) {
                (true, false, _) => {
                    let name = self.pick(&["fptosi", "fptoui"]);
                    return format!(
                        "call {to} @llvm.{name}.sat.{}.{}({from} {value})",
                        to.suffix(),
                        from.suffix()
                    );
                }
                (false, true, _) => self.pick(&["sitofp", "uitofp"]),
                (.., std::cmp::Ordering::Equal) => "bitcast",
                (true, _, std::cmp::Ordering::Less) => "fpext",
                (true, ..) => "fptrunc",
                (.., std::cmp::Ordering::Less) => self.pick(&["zext", "sext"]),
                _ => "trunc",
            };
        format!("{operation} {from} {value} to {to}")
    }

    fn rearrange(&mut self, ty: Type) {
        let (vector, element) = (self.value(ty), Type::of(ty.kind));
        let index = self.masked(Type::I32, mask(ty.lanes.ilog2()));
        let (result, text) = match self.random.u32(..3) {
            0 => (element, format!("extractelement {ty} {vector}, i32 {index}")),
            1 => (
                ty,
                format!(
                    "insertelement {ty} {vector}, {element} {}, i32 {index}",
                    self.operand(element)
                ),
            ),
            _ => {
                let (other, indices) = (self.operand(ty), ty.with(Kind::Int(32)));
                let selection = indices.constant(|| self.random.u32(..2 * ty.lanes).into());
                (ty, format!("shufflevector {ty} {vector}, {ty} {other}, {indices} {selection}"))
            }
        };
        self.define(result, text);
    }
}
