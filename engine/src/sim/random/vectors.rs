//! Random operations across the lanes of a vector.

use super::generator::Generator;
use super::types::Type;
use crate::sim::launch::Kind;

impl Generator {
    pub fn vector_operation(&mut self, ty: Type) {
        let (vector, element) = (self.value(ty), ty.element());
        let (result, text) = match self.dice.roll(..12) {
            0..=2 => {
                let index = self.below(Type::I32, ty.lanes.into());
                (element, format!("extractelement {ty} {vector}, i32 {index}"))
            }
            3..=5 => {
                let (index, lane) = (self.below(Type::I32, ty.lanes.into()), self.operand(element));
                (ty, format!("insertelement {ty} {vector}, {element} {lane}, i32 {index}"))
            }
            6..=8 => {
                let lanes = if self.dice.one_in(4) { self.dice.roll(2..=4) } else { ty.lanes };
                let (other, indices) = (self.operand(ty), Type { kind: Kind::Int(32), lanes });
                let selection = indices.constant(|| self.dice.roll(..2 * ty.lanes).into());
                let text =
                    format!("shufflevector {ty} {vector}, {ty} {other}, {indices} {selection}");
                (Type { lanes, ..ty }, text)
            }
            9 => self.part_of_vector(ty, &vector),
            _ => (element, self.reduction(ty, &vector)),
        };
        self.define(result, text);
    }

    fn part_of_vector(&mut self, ty: Type, vector: &str) -> (Type, String) {
        let (part, first) = (Type { lanes: 2, ..ty }, 2 * self.dice.roll(..ty.lanes / 2));
        let (whole, short) = (ty.suffix(), part.suffix());
        let (result, call) = match self.dice.roll(..3) {
            0 => (ty, format!("reverse.{whole}({ty} {vector})")),
            1 => (part, format!("extract.{short}.{whole}({ty} {vector}, i64 {first})")),
            _ => {
                let new = self.operand(part);
                (ty, format!("insert.{whole}.{short}({ty} {vector}, {part} {new}, i64 {first})"))
            }
        };
        (result, format!("call {result} @llvm.vector.{call}"))
    }

    fn reduction(&mut self, ty: Type, vector: &str) -> String {
        let element = ty.element();
        let name = self.dice.word(match ty.is_float() {
            true => "fadd fmul fmin fmax fminimum fmaximum",
            false => "add mul and or xor smin smax umin umax",
        });
        let start = match name {
            "fadd" | "fmul" => format!("{element} {}, ", self.operand(element)),
            _ => String::new(),
        };
        format!("call {element} @llvm.vector.reduce.{name}.{}({start}{ty} {vector})", ty.suffix())
    }
}
