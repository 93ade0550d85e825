//! What each target-independent node computes on scalars.

use isel_solver::{Binary, Known, Word};
use smallvec::SmallVec;

use super::{CondCode, Flags, Opcode, ValueType, float, low_mask, sign_extend};

/// A scalar of at most 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constant {
    pub bits: u128,
    pub ty: ValueType,
}

impl Constant {
    pub fn signed(self) -> i128 {
        sign_extend(self.bits, self.ty.bits())
    }

    pub fn compare(self, other: Constant, code: CondCode) -> bool {
        code.holds(match () {
            _ if self.ty.is_float() => float::compare(self, other),
            _ if code.is_signed() => Some(self.signed().cmp(&other.signed())),
            _ => Some(self.bits.cmp(&other.bits)),
        })
    }
}

/// A scalar whose bits may be unknown. They are zero above its width.
#[derive(Clone, Copy, Debug)]
pub struct Typed<W> {
    pub bits: W,
    pub ty: ValueType,
}

impl<W: Word> Typed<W> {
    pub fn signed(self) -> W {
        self.bits.signed(self.ty.bits())
    }

    pub fn rank(self, is_signed: bool) -> W {
        self.bits.rank(self.ty.bits(), is_signed)
    }
}

impl Typed<Known> {
    pub fn all(constants: &[Constant]) -> SmallVec<[Self; 4]> {
        constants.iter().map(|x| Self { bits: Known::of_bits(x.bits), ty: x.ty }).collect()
    }
}

/// The bits of the result, or `None` if it is poison or this opcode is not evaluated exactly.
///
/// A type operand is given as a constant of that type, and a condition code as its number.
pub fn evaluate(opcode: Opcode, ty: ValueType, operands: &[Constant]) -> Option<u128> {
    use Opcode::*;
    if ty.bits() > 128 || operands.iter().any(|operand| operand.ty.bits() > 128) {
        return None;
    }
    let compares = |code: self::Constant| {
        operands[0].compare(operands[1], super::CondCode::ALL[code.bits as usize])
    };
    let bits = match (opcode, operands) {
        (SetCc, &[_, _, code]) => compares(code).into(),
        (SelectCc, &[_, _, x, y, code]) => (if compares(code) { x } else { y }).bits,
        (Select | VSelect, &[condition, x, y]) => {
            (if condition.bits & 1 != 0 { x } else { y }).bits
        }
        (Bitcast | Freeze, &[x]) => x.bits,
        _ if ty.is_float() || operands.first()?.ty.is_float() => {
            float::evaluate(opcode, ty, operands)?
        }
        _ => {
            let operands = Typed::all(operands);
            on_integers(opcode, ty, &operands)
                .filter(|_| !lacks_value(opcode, &operands).decide())?
                .bits()
        }
    };
    Some(bits & low_mask(ty.bits()))
}

/// The first result of an operation on integers, with any bits above those of `ty`.
pub fn on_integers<W: Word>(opcode: Opcode, ty: ValueType, operands: &[Typed<W>]) -> Option<W> {
    use Opcode::*;
    match (opcode, operands) {
        (_, &[x]) => unary(opcode, x),
        (_, &[x, y]) => binary(opcode, ty.bits(), x, y),
        (Fshl | Fshr, &[high, low, amount]) => {
            Some(high.bits.funnel(low.bits, amount.bits, ty.bits(), opcode == Fshl))
        }
        _ => None,
    }
}

fn lacks_value<W: Word>(opcode: Opcode, operands: &[Typed<W>]) -> W {
    use Opcode::*;
    match (opcode, operands) {
        (Shl | Srl | Sra, [x, amount]) => {
            amount.bits.at_least(W::of(x.ty.bits())) | amount.bits.less(0)
        }
        (UDiv | URem | SDiv | SRem, [_, divisor]) => divisor.bits.is_zero(),
        _ => W::of(0),
    }
}

/// Whether an operation on integers that are not poison gives poison, and not `result`.
pub fn makes_poison<W: Word>(
    opcode: Opcode,
    flags: Flags,
    operands: &[Typed<W>],
    result: Typed<W>,
) -> W {
    use Opcode::*;
    let with = |flag: Flags, broken: &dyn Fn() -> W| {
        if flags.contains(flag) { broken() } else { W::of(0) }
    };
    let wraps = |test: &dyn Fn(bool) -> W| {
        with(Flags::NUW, &|| test(false)) | with(Flags::NSW, &|| test(true))
    };
    let width = result.ty.bits();
    let broken = match (opcode, operands) {
        (Add | Sub | Mul, [x, y]) => {
            let operation = match opcode {
                Add => Binary::Add,
                Sub => Binary::Sub,
                _ => Binary::Mul,
            };
            wraps(&|is_signed| x.bits.overflows(operation, y.bits, width, is_signed))
        }
        (Shl, [x, y]) => wraps(&|is_signed| {
            let back = if is_signed {
                result.signed() >> y.bits
            } else {
                result.bits.shift_in_zeros(y.bits, width)
            };
            back.low(width).differs(x.bits)
        }),
        (Truncate, [x]) => wraps(&|is_signed| {
            result.bits.number(width, is_signed).low(x.ty.bits()).differs(x.bits)
        }),
        (Srl | Sra, [x, y]) => with(Flags::EXACT, &|| (x.bits & W::ones(y.bits)).differs(0)),
        (UDiv | SDiv | SRem, [x, y]) => {
            let overflows = W::of(opcode != UDiv)
                & y.signed().equals(-1)
                & x.bits.equals(W::of(1) << (width - 1));
            overflows
                | with(Flags::EXACT, &|| x.bits.divide(y.bits, width, opcode != UDiv).1.differs(0))
        }
        (Or, [x, y]) => with(Flags::DISJOINT, &|| (x.bits & y.bits).differs(0)),
        (ZeroExtend, [x]) => with(Flags::NNEG, &|| x.signed().less(0)),
        (CtlzZeroUndef | CttzZeroUndef, [x]) => x.bits.is_zero(),
        _ => W::of(0),
    };
    broken | lacks_value(opcode, operands)
}

fn unary<W: Word>(opcode: Opcode, x: Typed<W>) -> Option<W> {
    use Opcode::*;
    let width = x.ty.bits();
    Some(match opcode {
        ZeroExtend | AnyExtend | Truncate => x.bits,
        SignExtend => x.signed(),
        Abs => x.signed().abs(),
        Ctpop => x.bits.count_ones(width),
        Ctlz | CtlzZeroUndef => x.bits.leading_zeros(width),
        Cttz | CttzZeroUndef => x.bits.trailing_zeros(width),
        Bswap => x.bits.reverse(8, width),
        BitReverse => x.bits.reverse(1, width),
        _ => return None,
    })
}

fn binary<W: Word>(opcode: Opcode, width: u32, x: Typed<W>, y: Typed<W>) -> Option<W> {
    use Opcode::*;
    let (a, b) = (x.bits, y.bits);
    let is_signed = matches!(opcode, SDiv | SRem | SMin | SMax | SCmp | SAddSat | SSubSat);
    // A larger one gives poison, so the solver is spared its other bits.
    let amount = || b.low(width.next_power_of_two().ilog2());
    let less = |x: Typed<W>, y: Typed<W>| x.rank(is_signed).less(y.rank(is_signed));
    Some(match opcode {
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        MulHu if width <= 64 => (a * b) >> width,
        MulHs if width <= 64 => (x.signed() * y.signed()) >> width,
        UDiv | SDiv => a.divide(b, width, is_signed).0,
        URem | SRem => a.divide(b, width, is_signed).1,
        SMin | UMin | SMax | UMax if b.goes_before(a) => binary(opcode, width, y, x)?,
        SMin | UMin => less(y, x).select(b, a),
        SMax | UMax => less(x, y).select(b, a),
        SCmp | UCmp => less(y, x) - less(x, y),
        UAddSat | SAddSat => a.saturating(Binary::Add, b, width, is_signed),
        USubSat | SSubSat => a.saturating(Binary::Sub, b, width, is_signed),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a << amount(),
        Srl => a.shift_in_zeros(amount(), width),
        Sra => x.signed() >> amount(),
        Rotl | Rotr => a.funnel(a, b, width, opcode == Rotl),
        SignExtendInReg => a.signed(y.ty.bits()),
        BuildPair => a | b << x.ty.bits(),
        ExtractElement => a >> (b * W::of(width)),
        _ => return None,
    })
}
