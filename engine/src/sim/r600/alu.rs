//! The arithmetic of the Evergreen and Cayman ALUs, as AMD's ISA manuals define it.

use isel_solver::float::{Approximation, Format, NEAREST, Real, Relation, Round};
use isel_solver::{Function, Word};

use crate::sim::atomic::Atomic;

/// Its sources have 32 bits. Of its result only so many count.
pub(super) type Compute<W> = Box<dyn Fn([W; 3]) -> W + Send + Sync>;
type FloatFunction<W> = fn([Real<W>; 3]) -> Real<W>;

const SINGLE: Format = Format::F32;

/// These ALUs have no denormals.
fn real<W: Word>(bits: W) -> Real<W> {
    Real::new(SINGLE, bits).flush()
}

/// Before Cayman, only the fifth slot of a group can execute these.
pub(super) fn is_transcendental(name: &str) -> bool {
    let prefixes = [
        "RECIP",
        "EXP_",
        "LOG_",
        "SQRT",
        "SIN",
        "COS",
        "MULLO",
        "INT_TO",
        "UINT_TO",
        "FLT_TO_UINT",
    ];
    matches!(name, "MULHI" | "MULHI_INT") || prefixes.iter().any(|prefix| name.starts_with(prefix))
}

pub(super) fn decode<W: Word>(name: &str) -> Option<Compute<W>> {
    if let Some(compute) = integer::<W>(name) {
        return Some(Box::new(compute));
    }
    if let Some(compute) = float::<W>(name) {
        return Some(Box::new(move |sources| compute(sources.map(real)).flush().bits));
    }
    conditional(name)
}

/// The `SET`, `PRED_SET` and `CND` families.
fn conditional<W: Word>(name: &str) -> Option<Compute<W>> {
    let name = name.trim_start_matches("PRED_");
    let (test, kind) = name.get(3..)?.split_once('_').unwrap_or((name.get(3..)?, ""));
    let relation = match test {
        "E" => Relation::EQUAL,
        "NE" => !Relation::EQUAL,
        _ => Relation::named(&test.to_lowercase())?,
    };
    let holds: fn(Relation, W, W) -> W = match kind {
        "INT" => |relation, a, b| relation.holds(a.signed(32), b.signed(32)),
        "UINT" => Relation::holds,
        "" | "DX10" => |relation, a, b| real(a).compare(relation, real(b)),
        _ => return None,
    };
    let truth = if kind.is_empty() { 1f32.to_bits() } else { u32::MAX };
    match &name[..3] {
        "SET" => {
            Some(Box::new(move |[a, b, _]| holds(relation, a, b).select(W::of(truth), W::of(0))))
        }
        "CND" => Some(Box::new(move |[a, b, c]| holds(relation, a, W::of(0)).select(b, c))),
        _ => None,
    }
}

fn product24<W: Word>(a: W, b: W, is_signed: bool) -> W {
    a.number(24, is_signed) * b.number(24, is_signed)
}

fn integer<W: Word>(name: &str) -> Option<fn([W; 3]) -> W> {
    Some(match name {
        "MOV" | "MOVA_INT" => |[a, ..]| a,
        "ADD_INT" => |[a, b, _]| a + b,
        "SUB_INT" => |[a, b, _]| a - b,
        "ADDC_UINT" => |[a, b, _]| (a + b).bit(32),
        "SUBB_UINT" => |[a, b, _]| (a - b).bit(32),
        "MULLO_INT" | "MULLO_UINT" => |[a, b, _]| a * b,
        "MULHI" | "MULHI_UINT" => |[a, b, _]| (a * b) >> 32,
        "MULHI_INT" => |[a, b, _]| (a.signed(32) * b.signed(32)) >> 32,
        "MUL_UINT24" => |[a, b, _]| product24(a, b, false),
        "MUL_INT24" => |[a, b, _]| product24(a, b, true),
        "MULHI_UINT24" => |[a, b, _]| product24(a, b, false) >> 32,
        "MULHI_INT24" => |[a, b, _]| product24(a, b, true) >> 32,
        "MULADD_UINT24" => |[a, b, c]| product24(a, b, false) + c,
        "MULADD_INT24" => |[a, b, c]| product24(a, b, true) + c,
        "RECIP_UINT" => |[a, ..]| {
            let reciprocal = |[a]: [i128; 1]| if a < 2 { u32::MAX.into() } else { (1 << 32) / a };
            W::opaque(|| Function::new("integer reciprocal".to_owned(), 32), [a], reciprocal)
        },
        "MIN_INT" => |[a, b, _]| a.signed(32).min(b.signed(32)),
        "MAX_INT" => |[a, b, _]| a.signed(32).max(b.signed(32)),
        "MIN_UINT" => |[a, b, _]| a.min(b),
        "MAX_UINT" => |[a, b, _]| a.max(b),
        "AND_INT" => |[a, b, _]| a & b,
        "OR_INT" => |[a, b, _]| a | b,
        "XOR_INT" => |[a, b, _]| a ^ b,
        "NOT_INT" => |[a, ..]| !a,
        "LSHL" => |[a, b, _]| a << b.low(5),
        "LSHR" => |[a, b, _]| a >> b.low(5),
        "ASHR" => |[a, b, _]| a.signed(32) >> b.low(5),
        "BFI_INT" => |[a, b, c]| a & b | !a & c,
        "BFM_INT" => |[a, b, _]| W::ones(a.low(5)) << b.low(5),
        "BFE_UINT" => |[a, b, c]| (a >> b.low(5)).number_of_width(c.low(5), false),
        "BFE_INT" => |[a, b, c]| (a.signed(32) >> b.low(5)).number_of_width(c.low(5), true),
        "BIT_ALIGN_INT" => |[a, b, c]| W::join([b, a], 32) >> c.low(5),
        "BFREV_INT" => |[a, ..]| a.reverse(1, 32),
        "BCNT_INT" => |[a, ..]| a.count_ones(32),
        "FFBH_UINT" => |[a, ..]| a.select(a.leading_zeros(32), W::of(-1)),
        "FFBL_INT" => |[a, ..]| a.select(a.trailing_zeros(32), W::of(-1)),
        "FLT_TO_INT" => |[a, ..]| real(a).whole(Round::TowardZero).saturate(32, true),
        "FLT_TO_UINT" => |[a, ..]| real(a).whole(Round::TowardZero).saturate(32, false),
        "INT_TO_FLT" => |[a, ..]| Real::of_integer(SINGLE, a, 32, true, NEAREST).bits,
        "UINT_TO_FLT" => |[a, ..]| Real::of_integer(SINGLE, a, 32, false, NEAREST).bits,
        "FLT16_TO_FLT32" => |[a, ..]| Real::new(Format::F16, a).convert(SINGLE, NEAREST).bits,
        "FLT32_TO_FLT16" => |[a, ..]| Real::new(SINGLE, a).convert(Format::F16, NEAREST).bits,
        _ => return None,
    })
}

/// Without `_IEEE`, zero times anything is zero.
fn legacy_product<W: Word>(a: Real<W>, b: Real<W>) -> Real<W> {
    a.mul(b, NEAREST).unless(a.is_zero() | b.is_zero(), a.with(0))
}

fn float<W: Word>(name: &str) -> Option<FloatFunction<W>> {
    use Approximation::*;
    Some(match name {
        "ADD" => |[a, b, _]| a.add(b, NEAREST),
        "MUL" => |[a, b, _]| legacy_product(a, b),
        "MUL_IEEE" => |[a, b, _]| a.mul(b, NEAREST),
        "MULADD" => |[a, b, c]| legacy_product(a, b).flush().add(c, NEAREST),
        "MULADD_IEEE" => |[a, b, c]| a.mul(b, NEAREST).flush().add(c, NEAREST),
        "FMA" => |[a, b, c]| a.fma(b, c, NEAREST),
        "MIN" => |[a, b, _]| b.unless(a.compare(Relation::LESS, b), a),
        "MAX" => |[a, b, _]| b.unless(a.compare(Relation::GREATER | Relation::EQUAL, b), a),
        "MIN_DX10" => |[a, b, _]| a.extreme(b, false),
        "MAX_DX10" => |[a, b, _]| a.extreme(b, true),
        "FLOOR" => |[a, ..]| a.integral(Round::TowardNegative),
        "CEIL" => |[a, ..]| a.integral(Round::TowardPositive),
        "TRUNC" => |[a, ..]| a.integral(Round::TowardZero),
        "RNDNE" => |[a, ..]| a.integral(NEAREST),
        "FRACT" => |[a, ..]| a.sub(a.integral(Round::TowardNegative), NEAREST),
        "RECIP_IEEE" => |[a, ..]| a.approximate(Reciprocal),
        "SQRT_IEEE" => |[a, ..]| a.approximate(Root),
        "RECIPSQRT_IEEE" => |[a, ..]| a.approximate(ReciprocalRoot),
        "EXP_IEEE" => |[a, ..]| a.approximate(Exp2),
        "LOG_IEEE" => |[a, ..]| a.approximate(Log2),
        "SIN" => |[a, ..]| a.approximate(SinOfTurns),
        "COS" => |[a, ..]| a.approximate(CosOfTurns),
        _ => return None,
    })
}

/// An access to the local data share. Without an operation it only reads.
#[derive(Clone, Copy)]
pub(super) struct LocalAccess {
    pub operation: Option<Atomic>,
    pub size: usize,
    pub is_signed: bool,
    pub returns: bool,
}

impl LocalAccess {
    pub fn decode(name: &str) -> Option<Self> {
        let name = name.strip_prefix("LDS_")?;
        let (name, returns) = name.strip_suffix("_RET").map_or((name, false), |name| (name, true));
        let operation = match name {
            _ if name.ends_with("READ") => None,
            _ if name.ends_with("WRITE") || name == "WRXCHG" => Some(Atomic::Exchange),
            "CMPST" => Some(Atomic::CompareExchange),
            "ADD" => Some(Atomic::Add),
            "SUB" => Some(Atomic::Sub),
            "AND" => Some(Atomic::And),
            "OR" => Some(Atomic::Or),
            "XOR" => Some(Atomic::Xor),
            "MIN_INT" | "MIN_UINT" => Some(Atomic::Min { signed: name == "MIN_INT" }),
            "MAX_INT" | "MAX_UINT" => Some(Atomic::Max { signed: name == "MAX_INT" }),
            _ => return None,
        };
        let size = if name.contains("BYTE") {
            1
        } else if name.contains("SHORT") {
            2
        } else {
            4
        };
        Some(Self { operation, size, is_signed: !name.starts_with('U'), returns })
    }
}
