//! Random integer instructions and intrinsics.

use super::generator::Generator;
use super::types::Type;
use crate::sim::bits::mask;
use crate::sim::launch::Kind;

impl Generator {
    pub fn integer_operation(&mut self, ty: Type) {
        let bits = ty.kind.bits();
        let text = match self.dice.roll(..32) {
            0..=4 => {
                let (operation, amount) = (self.dice.word("shl lshr ashr"), self.shift_amount(ty));
                format!("{operation} {ty} {}, {amount}", self.value(ty))
            }
            5 | 6 if bits > 1 && ty.bits() <= 128 => self.division(ty),
            7..=9 => {
                let names = "smin smax umin umax uadd.sat sadd.sat usub.sat ssub.sat";
                let name = self.dice.word(names);
                self.intrinsic(name, ty, 2, "")
            }
            10 | 11 => self.bit_count(ty),
            12 | 13 => self.funnel_shift(ty),
            14 => {
                let name = self.dice.word("sadd uadd ssub usub smul umul");
                let (suffix, arguments) = (ty.suffix(), self.arguments(ty, 2));
                let call = format!("@llvm.{name}.with.overflow.{suffix}({arguments})");
                return self.define_pair([ty, ty.with(Kind::Int(1))], call);
            }
            15 => return self.rare_integer_operation(ty),
            16..=18 if bits > 4 => self.narrow_arithmetic(ty),
            _ => {
                let operation = self.dice.word("add add sub mul and and or xor");
                let (a, b) = (self.value(ty), self.operand(ty));
                let (a, b) = if self.dice.one_in(8) { (b, a) } else { (a, b) };
                format!("{operation} {ty} {a}, {b}")
            }
        };
        self.define(ty, text);
    }

    fn shift_amount(&mut self, ty: Type) -> String {
        let bits = ty.kind.bits();
        if self.dice.one_in(4) {
            return ty.constant(|| self.dice.roll(..bits).into());
        }
        self.below(ty, 1 << bits.ilog2())
    }

    fn division(&mut self, ty: Type) -> String {
        let limit = mask(self.dice.roll(1..ty.kind.bits()));
        let divisor = match self.dice.roll(..4) {
            0 => ty.constant(|| self.dice.0.u128(1..=limit)),
            // Below -1, so that a signed quotient cannot overflow.
            1 => ty.constant(|| !self.dice.0.u128(1..=limit) & mask(ty.kind.bits())),
            _ => {
                let positive = self.below(ty, limit + 1);
                self.helper(format!("or {ty} {positive}, {}", ty.constant(|| 1)))
            }
        };
        format!("{} {ty} {}, {divisor}", self.dice.word("udiv sdiv urem srem"), self.value(ty))
    }

    fn bit_count(&mut self, ty: Type) -> String {
        match self.dice.word("abs ctlz cttz ctpop bswap bitreverse") {
            name @ ("abs" | "ctlz" | "cttz") => self.intrinsic(name, ty, 1, ", i1 false"),
            "bswap" if !ty.kind.bits().is_multiple_of(16) => self.intrinsic("ctpop", ty, 1, ""),
            name => self.intrinsic(name, ty, 1, ""),
        }
    }

    fn funnel_shift(&mut self, ty: Type) -> String {
        let (name, high, amount) = (self.dice.word("fshl fshr"), self.value(ty), self.operand(ty));
        let low = if self.dice.one_in(2) { high.clone() } else { self.operand(ty) };
        format!("call {ty} @llvm.{name}.{}({ty} {high}, {ty} {low}, {ty} {amount})", ty.suffix())
    }

    /// Arithmetic on operands that are known to be short, for which targets have cheaper ways.
    fn narrow_arithmetic(&mut self, ty: Type) -> String {
        let bits = ty.kind.bits();
        let width = match self.dice.one_in(2) {
            true => self.dice.pick(&[8, 16, 23, 24, 25, 32]).min(bits - 1),
            false => self.dice.roll(2..bits),
        };
        let (narrow, extension) = (ty.with(Kind::Int(width)), self.dice.word("zext sext"));
        let [a, b] = [(); 2].map(|()| {
            let value = self.value(ty);
            let short = self.helper(format!("trunc {ty} {value} to {narrow}"));
            self.helper(format!("{extension} {narrow} {short} to {ty}"))
        });
        let no_wrap = if extension == "zext" { "nuw" } else { "nsw" };
        match self.dice.word("add sub mul mul udiv sdiv urem srem") {
            "add" => format!("add {no_wrap} {ty} {a}, {b}"),
            "mul" if 2 * width <= bits => format!("mul {no_wrap} {ty} {a}, {b}"),
            operation @ ("sub" | "mul") => format!("{operation} {ty} {a}, {b}"),
            _ if ty.bits() > 128 => format!("xor {ty} {a}, {b}"),
            division => {
                let odd = self.helper(format!("or {ty} {b}, {}", ty.constant(|| 1)));
                format!("{division} {ty} {a}, {odd}")
            }
        }
    }

    fn rare_integer_operation(&mut self, ty: Type) {
        let suffix = ty.suffix();
        match self.dice.word("sshl.sat ushl.sat scmp ucmp ctlz cttz abs expect") {
            name @ ("sshl.sat" | "ushl.sat") => {
                let amount = format!(", {ty} {}", self.shift_amount(ty));
                let text = self.intrinsic(name, ty, 1, &amount);
                self.define(ty, text);
            }
            name @ ("scmp" | "ucmp") => {
                let result = ty.with(Kind::Int(self.dice.pick(&[2, 8, 32, 32, 64])));
                let (types, arguments) =
                    ([result.suffix(), suffix].join("."), self.arguments(ty, 2));
                self.define_final(
                    result,
                    format!("call {result} @llvm.{name}.{types}({arguments})"),
                );
            }
            "expect" => {
                let text = self.intrinsic("expect", ty.element(), 2, "");
                self.define(ty.element(), text);
            }
            name => {
                let text = self.intrinsic(name, ty, 1, ", i1 true");
                self.define_final(ty, text);
            }
        }
    }
}
