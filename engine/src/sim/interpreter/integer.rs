//! Integer instructions and intrinsics, one lane at a time.
//!
//! Each is defined once, on words that may be unknown, as its result and whether that is poison.

use isel_solver::float::Relation;
use isel_solver::{Binary, Known, Word};

use super::code::{Lanewise, lanewise};
use super::scalar::{Scalar, Slack};
use crate::ir::{BinaryOp, Flags, IntPredicate};
use crate::sim::stop::Stop;

/// Takes up to three operands and their width.
pub(super) type Intrinsic<W> = fn([W; 3], u32) -> (W, W);

/// Whether an addition, subtraction or multiplication wraps.
pub(super) fn overflows<W: Word>(op: BinaryOp, a: W, b: W, bits: u32, is_signed: bool) -> W {
    let operation = match op {
        BinaryOp::Add => Binary::Add,
        BinaryOp::Sub => Binary::Sub,
        _ => Binary::Mul,
    };
    a.overflows(operation, b, bits, is_signed)
}

fn is_too_far<W: Word>(amount: W, bits: u32) -> W {
    amount.rank(bits, false).at_least(W::of(bits).rank(bits.max(8), false))
}

/// Whether shifting left loses a bit that matters.
fn shifts_out<W: Word>(a: W, amount: W, bits: u32, is_signed: bool) -> W {
    match is_signed {
        true => ((a << amount).signed(bits) >> amount).differs(a.signed(bits)),
        false => (a << amount).shift_in_zeros(amount, bits).differs(a),
    }
}

pub(super) fn is_division(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::UDiv | BinaryOp::URem | BinaryOp::SDiv | BinaryOp::SRem)
}

/// Whether a division is of the lowest signed number by -1, which is undefined.
pub(super) fn division_overflows<W: Word>(op: BinaryOp, bits: u32, a: W, b: W) -> W {
    W::of(matches!(op, BinaryOp::SDiv | BinaryOp::SRem))
        & a.equals(W::of(1) << (bits - 1))
        & b.signed(bits).equals(-1)
}

pub(super) fn arithmetic<W: Word>(op: BinaryOp, flags: Flags, bits: u32, a: W, b: W) -> (W, W) {
    use BinaryOp::*;
    let under = |flag: Flags, broken: &dyn Fn() -> W| {
        if flags.contains(flag) { broken() } else { W::of(0) }
    };
    let wraps = || {
        under(Flags::NUW, &|| overflows(op, a, b, bits, false))
            | under(Flags::NSW, &|| overflows(op, a, b, bits, true))
    };
    let loses_bits = || is_too_far(b, bits) | under(Flags::EXACT, &|| (a & W::ones(b)).differs(0));
    let (result, is_poison) = match op {
        Add => (a + b, wraps()),
        Sub => (a - b, wraps()),
        Mul => (a * b, wraps()),
        UDiv | URem | SDiv | SRem => {
            let (quotient, remainder) = a.divide(b, bits, matches!(op, SDiv | SRem));
            (
                if matches!(op, UDiv | SDiv) { quotient } else { remainder },
                under(Flags::EXACT, &|| remainder.differs(0)),
            )
        }
        Shl => {
            let wraps = under(Flags::NUW, &|| shifts_out(a, b, bits, false))
                | under(Flags::NSW, &|| shifts_out(a, b, bits, true));
            (a << b, is_too_far(b, bits) | wraps)
        }
        LShr => (a.shift_in_zeros(b, bits), loses_bits()),
        AShr => (a.signed(bits) >> b, loses_bits()),
        And => (a & b, W::of(0)),
        Or => (a | b, under(Flags::DISJOINT, &|| (a & b).differs(0))),
        _ => (a ^ b, W::of(0)),
    };
    (result.low(bits), is_poison)
}

pub(super) fn comparison<W: Word>(
    predicate: IntPredicate,
    flags: Flags,
    bits: u32,
) -> impl Fn(W, W) -> (W, W) + use<W> {
    let keyword = predicate.keyword();
    let is_signed = keyword.starts_with('s');
    let relation =
        Relation::named(keyword.trim_start_matches(['u', 's'])).unwrap_or(Relation::empty());
    move |a: W, b: W| {
        let signs_differ = W::of(flags.contains(Flags::SAMESIGN)) & (a ^ b).bit(bits - 1);
        (relation.holds(a.rank(bits, is_signed), b.rank(bits, is_signed)), signs_differ)
    }
}

/// Truncation and extension. Pointers convert to and from integers as unsigned numbers do.
pub(super) fn resized<W: Word>(
    value: W,
    (from, to): (u32, u32),
    is_signed: bool,
    flags: Flags,
) -> (W, W) {
    let result = value.number(from, is_signed).low(to);
    let has = |flag| W::of(flags.contains(flag));
    let is_poison = has(Flags::NUW) & result.differs(value)
        | has(Flags::NSW) & result.signed(to).differs(value.signed(from))
        | has(Flags::NNEG) & value.bit(from - 1);
    (result, is_poison)
}

/// `name` is without `llvm.` and type suffixes.
pub(super) fn named<W: Word>(name: &str) -> Option<Intrinsic<W>> {
    fn sound<W: Word>(value: W) -> (W, W) {
        (value, W::of(0))
    }
    fn less<W: Word>(a: W, b: W, bits: u32, is_signed: bool) -> W {
        a.rank(bits, is_signed).less(b.rank(bits, is_signed))
    }
    Some(match name {
        "abs" => |[a, poison, _], n| (a.signed(n).abs(), poison & a.equals(W::of(1) << (n - 1))),
        "umin" => |[a, b, _], n| sound(less(b, a, n, false).select(b, a)),
        "umax" => |[a, b, _], n| sound(less(a, b, n, false).select(b, a)),
        "smin" => |[a, b, _], n| sound(less(b, a, n, true).select(b, a)),
        "smax" => |[a, b, _], n| sound(less(a, b, n, true).select(b, a)),
        "ucmp" => |[a, b, _], n| sound(less(b, a, n, false) - less(a, b, n, false)),
        "scmp" => |[a, b, _], n| sound(less(b, a, n, true) - less(a, b, n, true)),
        "ctpop" => |[a, ..], n| sound(a.count_ones(n)),
        "ctlz" => |[a, poison, _], n| (a.leading_zeros(n), poison & a.is_zero()),
        "cttz" => |[a, poison, _], n| (a.trailing_zeros(n), poison & a.is_zero()),
        "bswap" => |[a, ..], n| sound(a.reverse(8, n)),
        "bitreverse" => |[a, ..], n| sound(a.reverse(1, n)),
        "fshl" => |[a, b, c], n| sound(a.funnel(b, c, n, true)),
        "fshr" => |[a, b, c], n| sound(a.funnel(b, c, n, false)),
        "uadd.sat" => |[a, b, _], n| sound(a.saturating(Binary::Add, b, n, false)),
        "sadd.sat" => |[a, b, _], n| sound(a.saturating(Binary::Add, b, n, true)),
        "usub.sat" => |[a, b, _], n| sound(a.saturating(Binary::Sub, b, n, false)),
        "ssub.sat" => |[a, b, _], n| sound(a.saturating(Binary::Sub, b, n, true)),
        "ushl.sat" => {
            |[a, b, _], n| (shifts_out(a, b, n, false).select(W::of(-1), a << b), is_too_far(b, n))
        }
        "sshl.sat" => |[a, b, _], n| {
            let limit = a.bit(n - 1).signed(1) ^ W::ones(W::of(n - 1));
            (shifts_out(a, b, n, true).select(limit, a << b), is_too_far(b, n))
        },
        "ptrmask" => |[a, b, _], _| sound(a & b),
        _ => return None,
    })
}

fn word(scalar: &Scalar) -> Known {
    Known::of_bits(scalar.bits)
}

fn unless_poison((value, is_poison): (Known, Known)) -> Option<u128> {
    (!is_poison.decide()).then_some(value.bits())
}

pub(super) fn binary(op: BinaryOp, flags: Flags, bits: u32) -> Lanewise {
    Box::new(move |inputs| {
        let (a, b) = (word(&inputs[0]), word(&inputs[1]));
        if is_division(op) && (b.0 == 0 || !inputs[1].is_exact()) {
            return Err(Stop::undefined("divides by zero"));
        }
        if is_division(op) && division_overflows(op, bits, a, b).decide() {
            return Err(Stop::undefined("overflows in a division"));
        }
        let result = unless_poison(arithmetic(op, flags, bits, a, b));
        let moves_address = op == BinaryOp::Add || op == BinaryOp::Sub && inputs[1].is_exact();
        let scalar = Scalar::derived(result, inputs);
        Ok(if moves_address && !scalar.is_exact() {
            Scalar::displaced(result, inputs)
        } else {
            scalar
        })
    })
}

pub(super) fn compare(predicate: IntPredicate, flags: Flags, bits: u32) -> Lanewise {
    let holds = comparison(predicate, flags, bits);
    lanewise(move |inputs| {
        let outcome = holds(word(&inputs[0]), word(&inputs[1]));
        if inputs.iter().all(|input| input.slack == Slack::Placed) {
            return Scalar::exact(outcome.0.bits());
        }
        Scalar::derived(unless_poison(outcome), inputs)
    })
}

pub(super) fn resize(from: u32, to: u32, is_signed: bool, flags: Flags) -> Lanewise {
    lanewise(move |inputs| {
        let result = unless_poison(resized(word(&inputs[0]), (from, to), is_signed, flags));
        let is_lossless = result == Some(inputs[0].bits) && to >= 32;
        if is_lossless {
            Scalar::displaced(result, inputs)
        } else {
            Scalar::derived(result, inputs)
        }
    })
}

pub(super) fn select(inputs: &[Scalar]) -> Scalar {
    let chosen = inputs[if inputs[0].bits != 0 { 1 } else { 2 }];
    if inputs[0].is_exact() { chosen } else { Scalar::derived(Some(chosen.bits), &inputs[..1]) }
}

/// The operands have `bits` bits.
pub(super) fn intrinsic(name: &str, bits: u32, result_bits: u32) -> Option<Lanewise> {
    let operation = named::<Known>(name)?;
    Some(lanewise(move |inputs| {
        let (value, is_poison) =
            operation(std::array::from_fn(|index| inputs.get(index).map_or(Known(0), word)), bits);
        Scalar::derived(unless_poison((value.low(result_bits), is_poison)), inputs)
    }))
}
