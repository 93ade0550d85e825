//! Which lane an instruction reads from: DPP, `permlane`, swizzles and permutes.

use super::syntax::{Statement, call, integer};
use crate::sim::bits::mask;

/// What a lane gets from a move between lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pick {
    From(usize),
    Zero,
    /// The lane's destination stays as it is.
    Nothing,
}

/// What becomes of a lane whose source does not exist or is not running.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub gives_zero: bool,
    pub reads_idle_lanes: bool,
}

impl Bounds {
    fn pick(self, source: Option<usize>, active: u64) -> Pick {
        match source.filter(|&lane| self.reads_idle_lanes || active >> lane & 1 != 0) {
            Some(lane) => Pick::From(lane),
            None if self.gives_zero => Pick::Zero,
            None => Pick::Nothing,
        }
    }

    /// `v_permlane16` and, where it `crosses` to the other row of a pair, `v_permlanex16`.
    pub fn permute_row(self, lane: usize, selectors: u64, crosses: bool, active: u64) -> Pick {
        let row = (lane & !15) ^ (16 * usize::from(crosses));
        self.pick(Some(row | (selectors >> (4 * (lane & 15)) & 15) as usize), active)
    }
}

/// Data-parallel primitives: a fixed pattern of lanes for an instruction's first source.
#[derive(Clone, Copy)]
pub(crate) struct Dpp {
    pub pattern: DppPattern,
    pub rows: u64,
    pub banks: u64,
    pub bounds: Bounds,
}

#[derive(Clone, Copy)]
pub(crate) enum DppPattern {
    /// As the `dpp_ctrl` field numbers them.
    Control(u64),
    /// Three bits for each of eight lanes.
    Eight(u64),
}

/// The number of each control without its count.
const CONTROLS: [(&str, u64); 13] = [
    ("row_shl", 0x100),
    ("row_shr", 0x110),
    ("row_ror", 0x120),
    ("wave_shl", 0x130),
    ("wave_rol", 0x134),
    ("wave_shr", 0x138),
    ("wave_ror", 0x13c),
    ("row_mirror", 0x140),
    ("row_half_mirror", 0x141),
    ("row_bcast", 0x142),
    ("row_share", 0x150),
    ("row_newbcast", 0x150),
    ("row_xmask", 0x160),
];

impl Dpp {
    pub(super) fn is_modifier(name: &str) -> bool {
        ["quad_perm", "dpp8", "row_mask", "bank_mask", "bound_ctrl", "fi"].contains(&name)
            || CONTROLS.iter().any(|(own, _)| *own == name)
    }

    pub(super) fn decode(statement: &Statement) -> Option<Self> {
        let packed = |list: &str, bits: u32| {
            list.trim_matches(['[', ']'])
                .rsplit(',')
                .try_fold(0, |all, lane| Some(all << bits | integer(lane.trim())? as u64))
        };
        let pattern = statement.modifiers.iter().find_map(|&(name, value)| {
            let count = match name {
                "dpp8" => return packed(value, 3).map(DppPattern::Eight),
                "quad_perm" => return packed(value, 2).map(DppPattern::Control),
                "row_bcast" => (value == "31").into(),
                _ if name.starts_with("wave") || name.ends_with("mirror") => 0,
                _ => integer(value)? as u64 & 15,
            };
            CONTROLS
                .iter()
                .find(|(own, _)| *own == name)
                .map(|(_, first)| DppPattern::Control(first + count))
        })?;
        // For a while the assembler spelled a set `bound_ctrl` with a zero.
        let gives_zero = statement.has("bound_ctrl") || statement.has("dpp8");
        let [rows, banks] =
            ["row_mask", "bank_mask"].map(|name| statement.number(name).unwrap_or(15) as u64);
        Some(Self {
            pattern,
            rows,
            banks,
            bounds: Bounds { gives_zero, reads_idle_lanes: statement.number("fi") == Some(1) },
        })
    }

    pub fn pick(self, lane: usize, wave_size: usize, active: u64) -> Pick {
        if self.rows >> (lane / 16) & self.banks >> (lane / 4 % 4) & 1 == 0 {
            return Pick::Nothing;
        }
        self.bounds.pick(self.source(lane, wave_size), active)
    }

    fn source(self, lane: usize, wave_size: usize) -> Option<usize> {
        let control = match self.pattern {
            DppPattern::Eight(lanes) => {
                return Some(lane & !7 | (lanes >> (3 * (lane & 7)) & 7) as usize);
            }
            DppPattern::Control(control) => control as usize,
        };
        let (row, column, count) = (lane & !15, lane & 15, control & 15);
        match control {
            ..0x100 => Some(lane & !3 | control >> (2 * (lane & 3)) & 3),
            0x100..0x110 => (column + count < 16).then_some(lane + count),
            0x110..0x120 => (column >= count).then(|| lane - count),
            0x120..0x130 => Some(row | (column + 16 - count) & 15),
            0x130 => (lane + 1 < wave_size).then_some(lane + 1),
            0x134 => Some((lane + 1) % wave_size),
            0x138 => lane.checked_sub(1),
            0x13c => Some((lane + wave_size - 1) % wave_size),
            0x140 => Some(lane ^ 15),
            0x141 => Some(lane ^ 7),
            0x142 => row.checked_sub(1),
            0x143 => (lane >= 32).then_some(31),
            0x150..0x160 => Some(row | count),
            0x160..0x170 => Some(lane ^ count),
            _ => None,
        }
    }
}

/// The offset field of `ds_swizzle_b32`, from a number or from the assembler's macro.
pub(super) fn swizzle(text: &str) -> Option<u64> {
    let Some(arguments) = call(text, "swizzle") else { return Some(integer(text)? as u64) };
    let (kind, rest) = arguments.split_once(',')?;
    let numbers: Vec<u64> = rest
        .split(',')
        .filter_map(|number| number.trim().parse::<u8>().ok().map(u64::from))
        .collect();
    let masks = |and: u64, or: u64, xor: u64| Some(and & 31 | or << 5 | xor << 10);
    match (kind, numbers.as_slice()) {
        ("QUAD_PERM", &[a, b, c, d]) => Some(0x8000 | a | b << 2 | c << 4 | d << 6),
        ("SWAP", &[size]) => masks(31, 0, size),
        ("REVERSE", &[size @ (1..)]) => masks(31, 0, size - 1),
        ("BROADCAST", &[size @ (1..), lane]) => masks(!(size - 1), lane, 0),
        ("BITMASK_PERM", _) => {
            let bits = |letters: &str| {
                rest.trim_matches(['"', ' '])
                    .chars()
                    .take(5)
                    .fold(0, |bits, c| bits << 1 | u64::from(letters.contains(c)))
            };
            masks(bits("pi"), bits("1"), bits("i"))
        }
        _ => None,
    }
}

/// The lane that `ds_swizzle_b32` reads for `lane`. The rotating modes are not modelled.
pub(crate) fn swizzled_lane(lane: usize, pattern: u64) -> Option<usize> {
    let field = |at: usize, width| (u128::from(pattern) >> at & mask(width)) as usize;
    match pattern {
        ..0x8000 => Some(lane & 32 | (lane & field(0, 5) | field(5, 5)) ^ field(10, 5)),
        0x8000..0xc000 => Some(lane & !3 | field(2 * (lane & 3), 2)),
        _ => None,
    }
}

/// The lane that `ds_bpermute_b32` reads, given its byte address.
pub(crate) fn permuted_lane(address: u64, wave_size: usize) -> usize {
    (address / 4) as usize % wave_size
}
