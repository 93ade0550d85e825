//! The arithmetic of the Evergreen and Cayman ALUs, as AMD's ISA manuals define it.

use crate::sim::atomic::Atomic;
use crate::sim::bits::{mask, number};
use crate::sim::float::{Format, NEAREST, Relation};

pub(super) type Compute = Box<dyn Fn([u32; 3]) -> u32 + Send + Sync>;

const SINGLE: Format = Format::F32;

/// These ALUs have no denormals.
fn real(bits: u32) -> f32 {
    f32::from_bits(SINGLE.flush(bits.into()) as u32)
}

fn bits(value: f32) -> u32 {
    real(value.to_bits()).to_bits()
}

fn precisely(value: f32, function: fn(f64) -> f64) -> f32 {
    function(value.into()) as f32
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

pub(super) fn decode(name: &str) -> Option<Compute> {
    if let Some(compute) = integer(name) {
        return Some(Box::new(compute));
    }
    if let Some(compute) = float(name) {
        return Some(Box::new(move |sources| bits(compute(sources.map(real)))));
    }
    conditional(name)
}

/// The `SET`, `PRED_SET` and `CND` families.
fn conditional(name: &str) -> Option<Compute> {
    let name = name.trim_start_matches("PRED_");
    let (test, kind) = name.get(3..)?.split_once('_').unwrap_or((name.get(3..)?, ""));
    let holds = match test {
        "E" => Relation::EQUAL,
        "NE" => !Relation::EQUAL,
        _ => Relation::named(&test.to_lowercase())?,
    };
    let relation: fn(u32, u32) -> Relation = match kind {
        "INT" => |a, b| Relation::of(a as i32, b as i32),
        "UINT" => Relation::of,
        "" | "DX10" => |a, b| Relation::of(real(a), real(b)),
        _ => return None,
    };
    let truth = if kind.is_empty() { 1f32.to_bits() } else { u32::MAX };
    match &name[..3] {
        "SET" => Some(Box::new(
            move |[a, b, _]| if holds.intersects(relation(a, b)) { truth } else { 0 },
        )),
        "CND" => {
            Some(Box::new(move |[a, b, c]| if holds.intersects(relation(a, 0)) { b } else { c }))
        }
        _ => None,
    }
}

fn product24(a: u32, b: u32, is_signed: bool) -> i128 {
    number(a.into(), 24, is_signed) * number(b.into(), 24, is_signed)
}

fn integer(name: &str) -> Option<fn([u32; 3]) -> u32> {
    Some(match name {
        "MOV" | "MOVA_INT" => |[a, ..]| a,
        "ADD_INT" => |[a, b, _]| a.wrapping_add(b),
        "SUB_INT" => |[a, b, _]| a.wrapping_sub(b),
        "ADDC_UINT" => |[a, b, _]| a.overflowing_add(b).1.into(),
        "SUBB_UINT" => |[a, b, _]| (a < b).into(),
        "MULLO_INT" | "MULLO_UINT" => |[a, b, _]| a.wrapping_mul(b),
        "MULHI" | "MULHI_UINT" => |[a, b, _]| ((u64::from(a) * u64::from(b)) >> 32) as u32,
        "MULHI_INT" => |[a, b, _]| ((i64::from(a as i32) * i64::from(b as i32)) >> 32) as u32,
        "MUL_UINT24" => |[a, b, _]| product24(a, b, false) as u32,
        "MUL_INT24" => |[a, b, _]| product24(a, b, true) as u32,
        "MULHI_UINT24" => |[a, b, _]| (product24(a, b, false) >> 32) as u32,
        "MULHI_INT24" => |[a, b, _]| (product24(a, b, true) >> 32) as u32,
        "MULADD_UINT24" => |[a, b, c]| c.wrapping_add(product24(a, b, false) as u32),
        "MULADD_INT24" => |[a, b, c]| c.wrapping_add(product24(a, b, true) as u32),
        "RECIP_UINT" => |[a, ..]| {
            (1u64 << 32).checked_div(a.into()).and_then(|q| q.try_into().ok()).unwrap_or(u32::MAX)
        },
        "MIN_INT" => |[a, b, _]| (a as i32).min(b as i32) as u32,
        "MAX_INT" => |[a, b, _]| (a as i32).max(b as i32) as u32,
        "MIN_UINT" => |[a, b, _]| a.min(b),
        "MAX_UINT" => |[a, b, _]| a.max(b),
        "AND_INT" => |[a, b, _]| a & b,
        "OR_INT" => |[a, b, _]| a | b,
        "XOR_INT" => |[a, b, _]| a ^ b,
        "NOT_INT" => |[a, ..]| !a,
        "LSHL" => |[a, b, _]| a.wrapping_shl(b),
        "LSHR" => |[a, b, _]| a.wrapping_shr(b),
        "ASHR" => |[a, b, _]| (a as i32).wrapping_shr(b) as u32,
        "BFI_INT" => |[a, b, c]| a & b | !a & c,
        "BFM_INT" => |[a, b, _]| (mask(a & 31) as u32).wrapping_shl(b),
        "BFE_UINT" => |[a, b, c]| a.wrapping_shr(b) & mask(c & 31) as u32,
        "BFE_INT" => |[a, b, c]| match c & 31 {
            0 => 0,
            width => number((a as i32).wrapping_shr(b) as u64, width, true) as u32,
        },
        "BIT_ALIGN_INT" => |[a, b, c]| ((u64::from(a) << 32 | u64::from(b)) >> (c & 31)) as u32,
        "BFREV_INT" => |[a, ..]| a.reverse_bits(),
        "BCNT_INT" => |[a, ..]| a.count_ones(),
        "FFBH_UINT" => |[a, ..]| if a == 0 { u32::MAX } else { a.leading_zeros() },
        "FFBL_INT" => |[a, ..]| if a == 0 { u32::MAX } else { a.trailing_zeros() },
        "FLT_TO_INT" => |[a, ..]| real(a) as i32 as u32,
        "FLT_TO_UINT" => |[a, ..]| real(a) as u32,
        "INT_TO_FLT" => |[a, ..]| bits(a as i32 as f32),
        "UINT_TO_FLT" => |[a, ..]| bits(a as f32),
        "FLT16_TO_FLT32" => |[a, ..]| Format::F16.convert(a.into(), SINGLE, NEAREST) as u32,
        "FLT32_TO_FLT16" => |[a, ..]| SINGLE.convert(a.into(), Format::F16, NEAREST) as u32,
        _ => return None,
    })
}

/// Without `_IEEE`, zero times anything is zero.
fn legacy_product(a: f32, b: f32) -> f32 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

fn extreme(a: f32, b: f32, larger: bool) -> f32 {
    f32::from_bits(SINGLE.extreme(a.to_bits().into(), b.to_bits().into(), larger) as u32)
}

fn float(name: &str) -> Option<fn([f32; 3]) -> f32> {
    use std::f64::consts::TAU;
    Some(match name {
        "ADD" => |[a, b, _]| a + b,
        "MUL" => |[a, b, _]| legacy_product(a, b),
        "MUL_IEEE" => |[a, b, _]| a * b,
        "MULADD" => |[a, b, c]| real(legacy_product(a, b).to_bits()) + c,
        "MULADD_IEEE" => |[a, b, c]| real((a * b).to_bits()) + c,
        "FMA" => |[a, b, c]| libm::fmaf(a, b, c),
        "MIN" => |[a, b, _]| if a < b { a } else { b },
        "MAX" => |[a, b, _]| if a >= b { a } else { b },
        "MIN_DX10" => |[a, b, _]| extreme(a, b, false),
        "MAX_DX10" => |[a, b, _]| extreme(a, b, true),
        "FLOOR" => |[a, ..]| a.floor(),
        "CEIL" => |[a, ..]| a.ceil(),
        "TRUNC" => |[a, ..]| a.trunc(),
        "RNDNE" => |[a, ..]| a.round_ties_even(),
        "FRACT" => |[a, ..]| a - a.floor(),
        "RECIP_IEEE" => |[a, ..]| a.recip(),
        "SQRT_IEEE" => |[a, ..]| a.sqrt(),
        "RECIPSQRT_IEEE" => |[a, ..]| precisely(a, |x| x.sqrt().recip()),
        "EXP_IEEE" => |[a, ..]| precisely(a, libm::exp2),
        "LOG_IEEE" => |[a, ..]| precisely(a, libm::log2),
        "SIN" => |[a, ..]| precisely(a, |turns| libm::sin(turns * TAU)),
        "COS" => |[a, ..]| precisely(a, |turns| libm::cos(turns * TAU)),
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
