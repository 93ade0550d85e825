//! What a node may give: bits, and the ways in which they are not fixed.

use isel_solver::Word;
use isel_solver::float::{Format, Real};

use crate::dag::{Typed, ValueType};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Lane<W> {
    pub bits: W,
    /// The mask of the bits that may be anything.
    pub open: W,
    pub poison: W,
    /// Whether, if it is a NaN, any other would do.
    pub any_nan: W,
    /// Whether, if it is a zero, the other would do.
    pub any_zero: W,
}

impl<W: Word> Lane<W> {
    pub fn exact(bits: W) -> Self {
        let no = W::of(0);
        Self { bits, open: no, poison: no, any_nan: no, any_zero: no }
    }

    pub fn computed(real: Real<W>) -> Self {
        Self { any_nan: W::of(1), ..Self::exact(real.bits) }
    }

    pub fn open_if(self, condition: W) -> Self {
        Self { open: self.open | -condition, ..self }
    }

    pub fn poison_if(self, condition: W) -> Self {
        Self { poison: self.poison | condition, ..self }
    }

    pub fn select(condition: W, then: Self, otherwise: Self) -> Self {
        let pick = |part: fn(Self) -> W| condition.select(part(then), part(otherwise));
        Self {
            bits: pick(|x| x.bits),
            open: pick(|x| x.open),
            poison: pick(|x| x.poison),
            any_nan: pick(|x| x.any_nan),
            any_zero: pick(|x| x.any_zero),
        }
    }

    /// The same freedom, told bit by bit.
    pub fn as_integer(self, format: Option<Format>) -> Self {
        let Some(real) = format.map(|format| Real::new(format, self.bits)) else { return self };
        let sign = (self.any_zero & real.is_zero()) << (real.format.bits() - 1);
        Self { open: self.open | sign, poison: self.poison, ..Self::exact(self.bits) }
            .open_if(self.any_nan & real.is_nan())
    }

    fn allows(self, ty: ValueType, bits: W) -> W {
        let same = self.poison | ((self.bits ^ bits) & !self.open).low(ty.element_bits()).is_zero();
        let Some([own, other]) =
            ty.format().map(|format| [self.bits, bits].map(|bits| Real::new(format, bits)))
        else {
            return same;
        };
        same | self.any_nan & own.is_nan() & other.is_nan()
            | self.any_zero & own.is_zero() & other.is_zero()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Datum<W> {
    pub ty: ValueType,
    pub lanes: Vec<Lane<W>>,
}

/// The `bits` bits at `offset` in a row of fields of `size` bits each.
pub(super) fn gather<W: Word>(field: impl Fn(usize) -> W, size: u32, offset: u32, bits: u32) -> W {
    let placed = (offset / size..(offset + bits).div_ceil(size)).map(|index| {
        let (value, start) = (field(index as usize).low(size), index * size);
        if start < offset {
            value.shift_in_zeros(W::of(offset - start), size)
        } else {
            value << (start - offset)
        }
    });
    placed.fold(W::of(0), |whole, part| whole | part).low(bits)
}

impl<W: Word> Datum<W> {
    pub fn of(ty: ValueType, lane: impl FnMut(u32) -> Lane<W>) -> Self {
        let narrow = |lane: Lane<W>| Lane {
            bits: lane.bits.low(ty.element_bits()),
            open: lane.open.low(ty.element_bits()),
            ..lane
        };
        Self { ty, lanes: (0..ty.lanes()).map(lane).map(narrow).collect() }
    }

    pub fn splat(ty: ValueType, bits: W) -> Self {
        Self::of(ty, |_| Lane::exact(bits))
    }

    /// A scalar is the same in every lane.
    pub fn lane(&self, index: u32) -> Lane<W> {
        self.lanes[(index as usize).min(self.lanes.len() - 1)]
    }

    pub fn typed(&self, index: u32) -> Typed<W> {
        Typed { bits: self.lane(index).bits, ty: self.ty.element() }
    }

    pub fn poison(&self) -> W {
        W::any(self.lanes.iter().map(|lane| lane.poison))
    }

    /// The same bits in other lanes. Any beyond the end are zero.
    pub fn cast(&self, ty: ValueType) -> Self {
        if ty == self.ty {
            return self.clone();
        }
        let lanes: Vec<_> =
            self.lanes.iter().map(|lane| lane.as_integer(self.ty.format())).collect();
        let (from, to) = (self.ty.element_bits(), ty.element_bits());
        Self::of(ty, |index| {
            let part = |part: fn(&Lane<W>) -> W| {
                gather(|at| lanes.get(at).map_or(W::of(0), part), from, index * to, to)
            };
            let sources = lanes
                .iter()
                .take(((index + 1) * to).div_ceil(from) as usize)
                .skip((index * to / from) as usize);
            Lane {
                open: part(|lane| lane.open),
                poison: W::any(sources.map(|lane| lane.poison)),
                ..Lane::exact(part(|lane| lane.bits))
            }
        })
    }

    pub fn allows(&self, index: u32, bits: W) -> W {
        self.lane(index).allows(self.ty, bits)
    }

    /// For a value of numbers: `0x3f800000 (1.0)`.
    pub fn show(&self) -> String {
        let show = |lane: &Lane<W>| {
            let bits = lane.bits.known().unwrap_or(0) as u128;
            match self.ty.format() {
                _ if lane.poison.known() == Some(1) => "poison".to_owned(),
                Some(Format::F64) => format!("{bits:#x} ({:?})", Format::F64.value(bits as u64)),
                Some(format) => format!("{bits:#x} ({:?})", format.value(bits as u64) as f32),
                None if bits < 10 => bits.to_string(),
                None => format!("{bits:#x}"),
            }
        };
        let lanes = self.lanes.iter().map(show).collect::<Vec<_>>().join(", ");
        if self.ty.is_vector() { format!("<{lanes}>") } else { lanes }
    }
}
