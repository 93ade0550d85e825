//! Constants whose bits are unknown, so that a proof covers all that a predicate accepts.
//!
//! Where the code branches on one, the proof goes both ways.

use isel_solver::float::Real;
use isel_solver::{Term, Word};

use super::integer::IntType;
use super::syntax::Binary;
use super::value::ApFloat;
use super::{Int, Opaque, Value, methods, opaque};
use crate::dag::ValueType;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Open {
    /// A C++ integer's value, or else bits that are zero above the width.
    pub term: Term,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Int(IntType),
    /// An `APInt` or `APFloat`, or the node that holds one.
    Constant(ValueType),
    KnownBits(u32),
}

const INT64: IntType = IntType { width: 64, signed: true };
const UINT64: IntType = IntType { width: 64, signed: false };
const UINT32: IntType = IntType { width: 32, signed: false };

fn int(term: Term, ty: IntType) -> Value {
    let term = if ty == IntType::BOOL { term.differs(0) } else { term.number(ty.width, ty.signed) };
    match term.known() {
        Some(value) => Value::Int(ty.convert(value)),
        None => Value::Open(Open { term, kind: Kind::Int(ty) }),
    }
}

pub(super) fn boolean(term: Term) -> Value {
    int(term, IntType::BOOL)
}

fn is_mask(bits: Term) -> Term {
    bits.differs(0) & (bits & (bits + 1)).is_zero()
}

/// What `APInt` and the free functions both ask, under any of its names.
fn property(name: &str, bits: Term, width: u32) -> Option<Value> {
    let count = |count| int(count, IntType::INT);
    Some(match name {
        "isMask" => boolean(is_mask(bits)),
        "isShiftedMask" => boolean(bits.differs(0) & is_mask(bits | (bits - 1))),
        "isPowerOf2" | "has_single_bit" => boolean(bits.differs(0) & (bits & (bits - 1)).is_zero()),
        "Log2" | "logBase2" => int(bits.length(width) - 1, UINT32),
        "popcount" => count(bits.count_ones(width)),
        "countr_zero" => count(bits.trailing_zeros(width)),
        "countr_one" => count((!bits).trailing_zeros(width)),
        "countl_zero" | "countMinLeadingZeros" => count(bits.leading_zeros(width)),
        "getActiveBits" | "countMaxActiveBits" => int(bits.length(width), UINT32),
        "getZExtValue" | "getAsZExtVal" => int(bits, UINT64),
        "getSExtValue" => int(bits.signed(width), INT64),
        "isZero" | "isNullConstant" => boolean(bits.is_zero()),
        "isOne" | "isOneConstant" => boolean(bits.equals(1)),
        "isAllOnes" | "isAllOnesConstant" => boolean(bits.signed(width).equals(-1)),
        "isNegative" => boolean(bits.bit(width - 1)),
        "isNonNegative" => boolean(bits.bit(width - 1) ^ 1),
        _ => return None,
    })
}

impl Open {
    pub fn constant(term: Term, ty: ValueType) -> Value {
        Value::Open(Open { term: term.low(ty.bits()), kind: Kind::Constant(ty) })
    }

    pub(super) fn known_bits(term: Term, width: u32) -> Value {
        Value::Open(Open { term, kind: Kind::KnownBits(width) })
    }

    pub(super) fn of(value: Value) -> Result<Open, Opaque> {
        Ok(match value {
            Value::Open(open) => open,
            Value::ApInt(x) => {
                Open { term: Term::of_bits(x.bits), kind: Kind::Constant(ValueType::int(x.width)) }
            }
            _ => Open { term: Term::of(value.int()?.value()), kind: Kind::Int(value.int()?.ty) },
        })
    }

    pub fn ty(self) -> Option<ValueType> {
        if let Kind::Constant(ty) = self.kind { Some(ty) } else { None }
    }

    pub(super) fn int_type(self) -> Option<IntType> {
        if let Kind::Int(ty) = self.kind { Some(ty) } else { None }
    }

    /// A node is a pointer that is not null.
    pub(super) fn truth(self) -> bool {
        self.ty().is_some() || self.term.decide()
    }

    pub(super) fn convert(self, ty: IntType) -> Value {
        int(self.term, ty)
    }

    /// `Imm`, where it is an `int64_t`.
    pub(super) fn immediate(self) -> Value {
        match self.ty() {
            Some(ty) if !ty.is_float() => int(self.term.signed(ty.bits()), INT64),
            _ => Value::Open(self),
        }
    }

    pub(super) fn map(self, map: impl Fn(Term) -> Term) -> Value {
        match self.kind {
            Kind::Int(ty) => int(map(self.term), ty.promoted()),
            Kind::Constant(ty) => Open::constant(map(self.term), ty),
            Kind::KnownBits(_) => Value::Null,
        }
    }

    pub(super) fn binary(self, operator: Binary, other: Open) -> Result<Value, Opaque> {
        use Binary::*;
        let (mut a, mut b, mut result) = (self.term, other.term, self);
        match (self.kind, other.kind) {
            (Kind::Int(left), Kind::Int(right)) if !matches!(operator, ShiftLeft | ShiftRight) => {
                let ty = left.common(right);
                [a, b] = [a, b].map(|side| side.number(ty.width, ty.signed));
                result.kind = Kind::Int(ty);
            }
            (Kind::Int(left), Kind::Int(_)) => {
                if (b.less(0) | b.at_least(Term::of(left.promoted().width))).decide() {
                    return opaque("it may shift an integer by more than its width");
                }
            }
            (Kind::Constant(ty), _) if ty.is_integer() && ty.bits() <= 64 => b = b.low(64),
            _ => return opaque("it computes with an unknown that is not an integer"),
        }
        let term = match operator {
            Less => return Ok(boolean(a.less(b))),
            LessEqual => return Ok(boolean(b.at_least(a))),
            Greater => return Ok(boolean(b.less(a))),
            GreaterEqual => return Ok(boolean(a.at_least(b))),
            Equal => return Ok(boolean(a.equals(b))),
            NotEqual => return Ok(boolean(a.differs(b))),
            Divide | Remainder if b.is_zero().decide() => return opaque("it divides by 0"),
            Divide => a.divide(b, 65, true).0,
            Remainder => a.divide(b, 65, true).1,
            Multiply => a * b,
            Add => a + b,
            Subtract => a - b,
            ShiftLeft => a << b,
            ShiftRight => a >> b,
            BitAnd => a & b,
            BitXor => a ^ b,
            BitOr => a | b,
        };
        Ok(result.map(|_| term))
    }

    pub(super) fn method(self, name: &str, arguments: &[Value]) -> methods::Answer {
        let ty = match self.kind {
            Kind::Constant(ty) => ty,
            Kind::KnownBits(width) => return Ok(property(name, self.term, width)),
            Kind::Int(_) => return Ok(None),
        };
        let Some(real) = ty.format().map(|format| Real::new(format, self.term)) else {
            return Ok(match (name, arguments) {
                ("getAPIntValue" | "getAsAPIntVal", []) => Some(Value::Open(self)),
                ("isIntN", [width]) => Some(boolean((self.term >> width.count(127)?).is_zero())),
                ("trunc" | "zext", [width]) => {
                    Some(Open::constant(self.term, ValueType::int(width.count(128)?)))
                }
                (_, []) => property(name, self.term, ty.bits()),
                _ => None,
            });
        };
        Ok(Some(match (name, arguments) {
            ("getValueAPF", []) => Value::Open(self),
            ("bitcastToAPInt", []) => Open::constant(self.term, ty.as_integer()),
            ("isZero", []) => boolean(real.is_zero()),
            ("isPosZero", []) => boolean(self.term.is_zero()),
            ("isNegZero", []) => boolean(real.negated().bits.is_zero()),
            ("isNegative", []) => boolean(real.sign()),
            ("isNaN", []) => boolean(real.is_nan()),
            ("isInfinity", []) => boolean(real.is_infinite()),
            ("isExactlyValue", &[other]) => boolean(
                self.term
                    .equals(Term::of_bits(ApFloat::from_f64(methods::double(other)?, ty)?.bits)),
            ),
            _ => return Ok(None),
        }))
    }

    /// A free function with this as its only argument.
    pub(super) fn function(self, name: &str, template: Option<Int>) -> Option<Value> {
        let Kind::Int(ty) = self.kind else {
            return property(name, self.term, self.ty()?.bits())
                .filter(|_| name.ends_with("Constant"));
        };
        let (name, width) = match name.rsplit_once('_') {
            Some((name, "32")) => (name, 32),
            Some((name, "64")) => (name, 64),
            _ => (name, ty.width),
        };
        let bits = template
            .and_then(|bits| u32::try_from(bits.value()).ok())
            .filter(|bits| (1..=64).contains(bits));
        match (name, bits) {
            ("isInt", Some(bits)) => {
                Some(boolean(self.term.signed(bits).equals(self.term.signed(64))))
            }
            ("isUInt", Some(bits)) => Some(boolean((self.term.low(64) >> bits).is_zero())),
            ("Lo", _) => Some(int(self.term, UINT32)),
            ("Hi", _) => Some(int(self.term >> 32, UINT32)),
            _ => property(name, self.term.low(width), width).filter(|_| template.is_none()),
        }
    }
}
