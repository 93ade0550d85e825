//! Integer instructions and intrinsics, one lane at a time.

use super::code::{Lanewise, lanewise};
use super::scalar::{Scalar, Slack};
use crate::ir::{BinaryOp, Flags, IntPredicate};
use crate::sim::bits::{mask, signed};
use crate::sim::float::Relation;
use crate::sim::stop::{Step, Stop};

/// Whether an addition, subtraction or multiplication wraps.
pub(super) fn overflows(op: BinaryOp, a: u128, b: u128, bits: u32, is_signed: bool) -> bool {
    if is_signed {
        let (a, b) = (signed(a, bits), signed(b, bits));
        let result = match op {
            BinaryOp::Add => a.checked_add(b),
            BinaryOp::Sub => a.checked_sub(b),
            _ => a.checked_mul(b),
        };
        return result.is_none_or(|result| signed(result as u128, bits) != result);
    }
    let result = match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        _ => a.checked_mul(b),
    };
    result.is_none_or(|result| result > mask(bits))
}

pub(super) fn binary(op: BinaryOp, flags: Flags, bits: u32) -> Lanewise {
    use BinaryOp::*;
    let [nuw, nsw, exact, disjoint] =
        [Flags::NUW, Flags::NSW, Flags::EXACT, Flags::DISJOINT].map(|flag| flags.contains(flag));
    Box::new(move |inputs| {
        let (a, b) = (inputs[0].bits, inputs[1].bits);
        let (result, is_poison) = match op {
            Add | Sub | Mul => {
                let result = match op {
                    Add => a.wrapping_add(b),
                    Sub => a.wrapping_sub(b),
                    _ => a.wrapping_mul(b),
                };
                let wraps = |is_signed| overflows(op, a, b, bits, is_signed);
                (result, nuw && wraps(false) || nsw && wraps(true))
            }
            UDiv | URem | SDiv | SRem => {
                let (quotient, remainder) = divide(inputs, bits, matches!(op, SDiv | SRem))?;
                (
                    if matches!(op, UDiv | SDiv) { quotient } else { remainder },
                    exact && remainder != 0,
                )
            }
            Shl | LShr | AShr if b >= bits.into() => (0, true),
            Shl => {
                let result = a << b & mask(bits);
                (
                    result,
                    nuw && result >> b != a || nsw && signed(result, bits) >> b != signed(a, bits),
                )
            }
            LShr => (a >> b, exact && a & mask(b as u32) != 0),
            AShr => ((signed(a, bits) >> b) as u128, exact && a & mask(b as u32) != 0),
            And => (a & b, false),
            Or => (a | b, disjoint && a & b != 0),
            _ => (a ^ b, false),
        };
        let result = if is_poison { None } else { Some(result & mask(bits)) };
        let moves_address = matches!(op, Add) || matches!(op, Sub) && inputs[1].is_exact();
        let scalar = Scalar::derived(result, inputs);
        Ok(if moves_address && !scalar.is_exact() {
            Scalar::displaced(result, inputs)
        } else {
            scalar
        })
    })
}

fn divide(inputs: &[Scalar], bits: u32, is_signed: bool) -> Step<(u128, u128)> {
    let (a, b) = (inputs[0].bits, inputs[1].bits);
    if b == 0 || !inputs[1].is_exact() {
        return Err(Stop::undefined("divides by zero"));
    }
    if !is_signed {
        return Ok((a / b, a % b));
    }
    if a == 1 << (bits - 1) && b == mask(bits) {
        return Err(Stop::undefined("overflows in a division"));
    }
    let (a, b) = (signed(a, bits), signed(b, bits));
    Ok(((a / b) as u128, (a % b) as u128))
}

pub(super) fn compare(predicate: IntPredicate, flags: Flags, bits: u32) -> Lanewise {
    let keyword = predicate.keyword();
    let is_signed = keyword.starts_with('s');
    let holds =
        Relation::named(keyword.trim_start_matches(['u', 's'])).unwrap_or(Relation::empty());
    let same_sign = flags.contains(Flags::SAMESIGN);
    lanewise(move |inputs| {
        let (a, b) = (inputs[0].bits, inputs[1].bits);
        let relation = if is_signed {
            Relation::of(signed(a, bits), signed(b, bits))
        } else {
            Relation::of(a, b)
        };
        let result = holds.intersects(relation).into();
        if inputs.iter().all(|input| input.slack == Slack::Placed) {
            return Scalar::exact(result);
        }
        Scalar::derived((!same_sign || (a ^ b) >> (bits - 1) == 0).then_some(result), inputs)
    })
}

/// Truncation and extension. Pointers convert to and from integers as unsigned numbers do.
pub(super) fn resize(from: u32, to: u32, is_signed: bool, flags: Flags) -> Lanewise {
    lanewise(move |inputs| {
        let value = inputs[0].bits;
        let result = if is_signed { signed(value, from) as u128 } else { value } & mask(to);
        let is_poison = flags.contains(Flags::NUW) && result != value
            || flags.contains(Flags::NSW) && signed(result, to) != signed(value, from)
            || flags.contains(Flags::NNEG) && signed(value, from) < 0;
        let is_lossless = result == value && to >= 32;
        let result = (!is_poison).then_some(result);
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

fn saturating(op: BinaryOp, a: u128, b: u128, bits: u32, is_signed: bool) -> Option<u128> {
    Some(match (overflows(op, a, b, bits, is_signed), op) {
        (false, BinaryOp::Add) => a.wrapping_add(b),
        (false, _) => a.wrapping_sub(b),
        _ if is_signed => signed_limit(a, bits),
        (true, BinaryOp::Add) => u128::MAX,
        (true, _) => 0,
    })
}

/// The signed number farthest from zero on the side of `a`.
fn signed_limit(a: u128, bits: u32) -> u128 {
    mask(bits - 1) + (a >> (bits - 1))
}

fn funnel_left(a: u128, b: u128, amount: u32, bits: u32) -> Option<u128> {
    Some(a.checked_shl(amount).unwrap_or(0) | b.checked_shr(bits - amount).unwrap_or(0))
}

/// `name` is without `llvm.` and type suffixes. The operands have `bits` bits.
pub(super) fn intrinsic(name: &str, bits: u32, result_bits: u32) -> Option<Lanewise> {
    let operation: fn([u128; 3], u32) -> Option<u128> = match name {
        "abs" => |[a, poison, _], n| {
            (poison == 0 || a != 1 << (n - 1)).then(|| signed(a, n).unsigned_abs())
        },
        "umin" => |[a, b, _], _| Some(a.min(b)),
        "umax" => |[a, b, _], _| Some(a.max(b)),
        "smin" => |[a, b, _], n| Some(signed(a, n).min(signed(b, n)) as u128),
        "smax" => |[a, b, _], n| Some(signed(a, n).max(signed(b, n)) as u128),
        "ucmp" => |[a, b, _], _| Some(a.cmp(&b) as i128 as u128),
        "scmp" => |[a, b, _], n| Some(signed(a, n).cmp(&signed(b, n)) as i128 as u128),
        "ctpop" => |[a, ..], _| Some(a.count_ones().into()),
        "ctlz" => |[a, poison, _], n| {
            (poison == 0 || a != 0).then(|| (a.leading_zeros() + n - 128).into())
        },
        "cttz" => {
            |[a, poison, _], n| (poison == 0 || a != 0).then(|| a.trailing_zeros().min(n).into())
        }
        "bswap" => |[a, ..], n| Some(a.swap_bytes() >> (128 - n)),
        "bitreverse" => |[a, ..], n| Some(a.reverse_bits() >> (128 - n)),
        "fshl" => |[a, b, c], n| funnel_left(a, b, (c % u128::from(n)) as u32, n),
        "fshr" => |[a, b, c], n| funnel_left(a, b, n - (c % u128::from(n)) as u32, n),
        "uadd.sat" => |[a, b, _], n| saturating(BinaryOp::Add, a, b, n, false),
        "sadd.sat" => |[a, b, _], n| saturating(BinaryOp::Add, a, b, n, true),
        "usub.sat" => |[a, b, _], n| saturating(BinaryOp::Sub, a, b, n, false),
        "ssub.sat" => |[a, b, _], n| saturating(BinaryOp::Sub, a, b, n, true),
        "ushl.sat" => |[a, b, _], n| {
            (b < n.into()).then(|| if (a << b & mask(n)) >> b == a { a << b } else { u128::MAX })
        },
        "sshl.sat" => |[a, b, _], n| {
            let fits = || signed(a << b, n) >> b == signed(a, n);
            (b < n.into()).then(|| if fits() { a << b } else { signed_limit(a, n) })
        },
        "ptrmask" => |[a, b, _], _| Some(a & b),
        _ => return None,
    };
    Some(lanewise(move |inputs| {
        let operands = std::array::from_fn(|index| inputs.get(index).map_or(0, |input| input.bits));
        Scalar::derived(operation(operands, bits).map(|result| result & mask(result_bits)), inputs)
    }))
}
