//! Random float instructions and intrinsics.

use super::generator::Generator;
use super::types::Type;
use crate::sim::Family;
use crate::sim::launch::Kind;
use isel_solver::float::Format;

impl Generator {
    pub fn float_operation(&mut self, ty: Type) {
        let text = match self.dice.roll(..32) {
            0..=10 => {
                let (a, b) = (self.value(ty), self.operand(ty));
                let (a, b) = if self.dice.one_in(6) { (b, a) } else { (a, b) };
                let operation = self.dice.word("fadd fadd fsub fsub fmul fmul fmul fdiv");
                let flag = if self.dice.one_in(4) { " contract" } else { "" };
                format!("{operation}{flag} {ty} {a}, {b}")
            }
            11 | 12 => format!("fneg {ty} {}", self.value(ty)),
            13..=16 => {
                let name = self.dice.word(
                    "fabs fabs fabs sqrt floor ceil trunc rint nearbyint round roundeven \
                     canonicalize",
                );
                self.intrinsic(name, ty, 1, "")
            }
            17..=20 => {
                let names = "minnum maxnum minimum maximum minimumnum maximumnum copysign";
                let name = self.dice.word(names);
                self.intrinsic(name, ty, 2, "")
            }
            21..=23 => {
                // Most of R600's CPUs have no fused multiply-add.
                let is_fused = self.family != Family::R600 && self.dice.one_in(2);
                self.intrinsic(if is_fused { "fma" } else { "fmuladd" }, ty, 3, "")
            }
            24 if ty.lanes <= 2 => format!("frem {ty} {}, {}", self.value(ty), self.operand(ty)),
            25 | 26 => return self.exponent_or_class(ty),
            27 | 28 => return self.rounding_to_integer(ty),
            29 => return self.fast_arithmetic(ty),
            _ => return self.approximation(ty),
        };
        self.define(ty, text);
    }

    fn exponent_or_class(&mut self, ty: Type) {
        let (integer, value) = (ty.with(Kind::Int(32)), self.value(ty));
        let types = [ty.suffix(), integer.suffix()].join(".");
        // Only GCN takes a float apart.
        match self.dice.roll(if self.family == Family::Gcn { 0..3 } else { 0..1 }) {
            0 => {
                let (flags, classes) = (ty.with(Kind::Int(1)), self.dice.roll(..1024));
                let callee = format!("@llvm.is.fpclass.{}", ty.suffix());
                self.define_final(
                    flags,
                    format!("call {flags} {callee}({ty} {value}, i32 {classes})"),
                );
            }
            1 => {
                let power = self.operand(integer);
                let call =
                    format!("call {ty} @llvm.ldexp.{types}({ty} {value}, {integer} {power})");
                self.define(ty, call);
            }
            _ => {
                let start = self.body.scope.len();
                self.define_pair([ty, integer], format!("@llvm.frexp.{types}({ty} {value})"));
                // The exponent of an infinity is unspecified.
                self.store_latest(start, 1);
                self.body.scope.pop();
            }
        }
    }

    /// These give poison where the result does not fit.
    fn rounding_to_integer(&mut self, ty: Type) {
        let (ty, bits) = match self.dice.word("fptosi fptoui fptosi fptoui lrint llrint lround") {
            name @ ("fptosi" | "fptoui") => {
                let result = ty.with(Kind::Int(self.any_type().kind.bits()));
                let text = format!("{name} {ty} {} to {result}", self.value(ty));
                return self.define_final(result, text);
            }
            _ => (ty.element(), self.dice.pick(&[32, 64])),
        };
        let (name, result) =
            (self.dice.word("lrint llrint lround llround"), Type::of(Kind::Int(bits)));
        let (suffix, argument) = (ty.suffix(), self.arguments(ty, 1));
        self.define_final(
            result,
            format!("call {result} @llvm.{name}.i{bits}.{suffix}({argument})"),
        );
    }

    fn fast_arithmetic(&mut self, ty: Type) {
        let flags =
            self.dice.pick(&["nnan", "nsz", "ninf", "nnan nsz", "arcp", "afn", "nsz contract"]);
        let (a, b) = (self.value(ty), self.operand(ty));
        let text = match self.dice.word("fadd fsub fmul fdiv select sqrt minnum maximum") {
            "select" => {
                let predicate = self.dice.word("olt ole ogt oge ult ugt");
                let less = self.helper(format!("fcmp {flags} {predicate} {ty} {a}, {b}"));
                format!("select {flags} {} {less}, {ty} {a}, {ty} {b}", ty.with(Kind::Int(1)))
            }
            "sqrt" => format!("call {flags} {ty} @llvm.sqrt.{}({ty} {a})", ty.suffix()),
            name @ ("minnum" | "maximum") => {
                format!("call {flags} {ty} @llvm.{name}.{}({ty} {a}, {ty} {b})", ty.suffix())
            }
            operation => format!("{operation} {flags} {ty} {a}, {b}"),
        };
        self.define_final(ty, text);
    }

    /// The elementary functions, as far as the target has them without a library.
    fn approximation(&mut self, ty: Type) {
        let is_double = ty.kind == Kind::Float(Format::F64);
        let names = match self.family {
            _ if is_double => "powi",
            Family::Ptx => "powi exp2 sin cos",
            _ => "powi exp2 exp exp10 log2 log log10 sin cos pow",
        };
        let name = self.dice.word(names);
        let text = match name {
            "powi" => {
                let (value, power) = (self.value(ty), self.dice.roll(..8) as i32 - 2);
                format!("call {ty} @llvm.powi.{}.i32({ty} {value}, i32 {power})", ty.suffix())
            }
            _ => self.intrinsic(name, ty, 1 + usize::from(name == "pow"), ""),
        };
        let is_rough = matches!(name, "sin" | "cos" | "pow") || self.dice.one_in(4);
        self.define_final(ty, if is_rough { text.replacen("call", "call afn", 1) } else { text });
    }
}
