//! The values that inputs are made of, as arguments and as the contents of buffers.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use fastrand::Rng;
use isel_solver::Known;

use super::bits::mask;
use super::launch::Kind;
use isel_solver::float::Format;

/// A family of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flavor {
    /// Values at which arithmetic changes its behaviour.
    Edge,
    /// Small whole numbers: usable as counts and indices, and exact under any fusion.
    Small,
    /// Numbers as programs have them: floats near one, integers of any length.
    Ordinary,
    /// Any bits.
    Random,
}

impl Flavor {
    pub const ALL: [Self; 4] = [Self::Edge, Self::Small, Self::Ordinary, Self::Random];

    pub fn pick(self, kind: Kind, random: &mut Rng) -> u128 {
        let bits = kind.bits();
        let value = match (self, kind) {
            (Self::Random, _) => random.u128(..),
            (_, Kind::Float(format)) => self.float(format, random).into(),
            (Self::Edge, _) => edge_integer(bits, random),
            (Self::Small, _) if random.bool() => random.u128(..=9),
            (Self::Small, _) if random.bool() => 8 * random.u128(1..=4),
            (Self::Small, _) => random.u128(..=33),
            (Self::Ordinary, _) => {
                let magnitude = random.u128(..) & mask(random.u32(1..=bits));
                if random.u8(..4) == 0 { !magnitude } else { magnitude }
            }
        };
        value & mask(bits)
    }

    fn float(self, format: Format, random: &mut Rng) -> u64 {
        let magnitude = match self {
            Self::Small => format.nearest(random.u8(..9).into()),
            Self::Edge => match random.u8(..16) {
                0 | 1 => 0,
                2 => 1,
                3 => format.smallest_normal() - 1,
                4 => format.smallest_normal(),
                5 => format.infinity() - 1,
                6 => format.infinity(),
                7 => format.nan(),
                8 => format.one(),
                9 => format.nearest(0.5) - 1,
                10 | 11 => format.nearest(f64::from(random.u8(..4)) + 0.5),
                _ => {
                    let powers = [0, 7, 8, 15, 16, 23, 24, 31, 32, 52, 63, 64];
                    let power =
                        format.nearest(libm::ldexp(1.0, powers[random.usize(..powers.len())]));
                    (power + random.u64(..3) - 1).min(format.infinity())
                }
            },
            _ => format.nearest(random.f64() * f64::from(1 << random.u8(..8))),
        };
        if random.u8(..3) == 0 { format.neg(magnitude) } else { magnitude }
    }
}

fn edge_integer(bits: u32, random: &mut Rng) -> u128 {
    let around: u128 = match random.u8(..8) {
        0 | 1 => 0,
        2 | 3 => 1 << (bits - 1),
        4 => bits.into(),
        5 => 1 << [3, 4, 5, 7, 8, 15, 16, 23, 24, 31, 32, 64][random.usize(..12)],
        6 => 1 << random.u32(..bits),
        _ => u128::MAX << random.u32(..bits),
    };
    around.wrapping_add(random.u128(..3)).wrapping_sub(1)
}

/// What a region holds before the launch.
#[derive(Clone, Debug)]
pub(crate) enum Fill {
    Uninitialized,
    /// These bytes, then zeros.
    Bytes(Arc<[u8]>),
    /// Elements of one kind, the same for the same seed.
    Elements {
        flavor: Flavor,
        kind: Kind,
        seed: u64,
    },
    /// 64-bit pointers to different places in the buffer at this address.
    Pointers(u64),
    /// These bytes by their offsets, and zeros between.
    Scattered(Arc<BTreeMap<u64, u8>>),
}

impl Fill {
    /// What the assembly finds in memory and registers that nothing has written.
    pub const JUNK: u8 = 0xa5;

    pub fn zeros() -> Self {
        Self::Bytes(Arc::default())
    }

    pub fn of_words(bytes: &[Known]) -> Self {
        Self::Bytes(bytes.iter().map(|byte| byte.0 as u8).collect())
    }

    /// Fills the page that lies `offset` bytes into the region.
    pub fn generate(&self, offset: u64, page: &mut [u8]) {
        match self {
            Self::Uninitialized => {}
            Self::Bytes(bytes) => {
                let rest = bytes.get(offset as usize..).unwrap_or_default();
                let count = rest.len().min(page.len());
                page[..count].copy_from_slice(&rest[..count]);
                page[count..].fill(0);
            }
            Self::Elements { flavor, kind, seed } => {
                let mut random = Rng::with_seed(seed ^ offset.wrapping_mul(0x9e37_79b9_7f4a_7c15));
                let size = kind.bits() as usize / 8;
                for element in page.chunks_exact_mut(size) {
                    element.copy_from_slice(&flavor.pick(*kind, &mut random).to_le_bytes()[..size]);
                }
            }
            Self::Scattered(bytes) => {
                page.fill(0);
                bytes
                    .range(offset..offset + page.len() as u64)
                    .for_each(|(&at, &byte)| page[(at - offset) as usize] = byte);
            }
            Self::Pointers(buffer) => {
                for (index, element) in (offset / 8..).zip(page.chunks_exact_mut(8)) {
                    element.copy_from_slice(&(buffer + index % 2048 * 256).to_le_bytes());
                }
            }
        }
    }
}

impl fmt::Display for Fill {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Uninitialized => write!(f, "uninitialized bytes"),
            Self::Bytes(bytes) if bytes.is_empty() => write!(f, "zeros"),
            Self::Bytes(_) => write!(f, "its initializer"),
            Self::Elements { flavor, kind, .. } => {
                write!(f, "{} {kind} values", format!("{flavor:?}").to_lowercase())
            }
            Self::Pointers(_) => write!(f, "pointers"),
            Self::Scattered(bytes) => {
                let words = bytes.iter().filter(|&(_, &byte)| byte != 0).map(|(at, _)| at & !3);
                write!(f, "zeros")?;
                for start in std::collections::BTreeSet::from_iter(words) {
                    let word: u32 = bytes
                        .range(start..start + 4)
                        .map(|(at, &byte)| u32::from(byte) << (8 * (at - start)))
                        .sum();
                    write!(f, ", with {word:#x} at +{start}")?;
                }
                Ok(())
            }
        }
    }
}
