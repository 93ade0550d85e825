//! Which bits of an integer are the same on every run. For a vector, what holds in all lanes.

use super::inspect::MAX_DEPTH;
use super::{Dag, Extension, Flags, Node, NodeId, Opcode, Value, low_mask, sign_bit, sign_extend};

/// Nothing is ever known about a value wider than 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownBits {
    pub zero: u128,
    pub one: u128,
    pub width: u32,
}

impl KnownBits {
    pub fn unknown(width: u32) -> Self {
        Self { zero: 0, one: 0, width }
    }

    pub fn constant(bits: u128, width: u32) -> Self {
        Self::new(!bits, bits, width)
    }

    /// A value that fits in its low `bits`.
    pub fn fitting(bits: u32, width: u32) -> Self {
        Self::new(!low_mask(bits), 0, width)
    }

    pub fn new(zero: u128, one: u128, width: u32) -> Self {
        let mask = if width > 128 { 0 } else { low_mask(width) };
        Self { zero: zero & mask, one: one & mask, width }
    }

    /// The largest unsigned value that fits what is known; also the bits that may be one.
    pub fn max(self) -> u128 {
        !self.zero & low_mask(self.width)
    }

    /// How many low bits the value may need.
    pub fn active_bits(self) -> u32 {
        if self.width > 128 { self.width } else { 128 - self.max().leading_zeros() }
    }

    pub fn leading_zeros(self) -> u32 {
        self.width - self.active_bits()
    }

    pub fn leading_ones(self) -> u32 {
        self.not().leading_zeros()
    }

    pub fn trailing_zeros(self) -> u32 {
        self.zero.trailing_ones()
    }

    pub fn is_non_negative(self) -> bool {
        self.zero & sign_bit(self.width) != 0
    }

    /// What holds for a value that is one or the other.
    pub fn either(self, other: Self) -> Self {
        Self::new(self.zero & other.zero, self.one & other.one, self.width)
    }

    /// Truncates, or widens with unknown bits.
    pub fn resize(self, width: u32) -> Self {
        Self::new(self.zero, self.one, width)
    }

    pub fn zero_extend(self, width: u32) -> Self {
        Self::new(self.zero | !low_mask(self.width), self.one, width)
    }

    pub fn sign_extend(self, width: u32) -> Self {
        let spread = |bits| sign_extend(bits, self.width) as u128;
        Self::new(spread(self.zero), spread(self.one), width)
    }

    pub fn shl(self, amount: u32) -> Self {
        Self::new(self.zero << amount | low_mask(amount), self.one << amount, self.width)
    }

    /// The `width` bits from `offset` up.
    pub fn slice(self, offset: u32, width: u32) -> Self {
        Self::new(self.zero.unbounded_shr(offset), self.one.unbounded_shr(offset), width)
    }

    fn not(self) -> Self {
        Self::new(self.one, self.zero, self.width)
    }

    /// A sum bit is known where both operand bits and the carry into it are. The carries of the
    /// smallest and the largest possible sums bound all others.
    fn add(self, other: Self, carry: bool) -> Self {
        let largest = self.max().wrapping_add(other.max()).wrapping_add(carry.into());
        let smallest = self.one.wrapping_add(other.one).wrapping_add(carry.into());
        let never_carries = !(largest ^ self.max() ^ other.max());
        let always_carries = smallest ^ self.one ^ other.one;
        let known =
            (self.zero | self.one) & (other.zero | other.one) & (never_carries | always_carries);
        Self::new(!smallest & known, smallest & known, self.width)
    }

    fn mul(self, other: Self) -> Self {
        let largest = self.max().saturating_mul(other.max());
        let high = !low_mask(128 - largest.leading_zeros());
        Self::new(high | low_mask(self.trailing_zeros() + other.trailing_zeros()), 0, self.width)
    }
}

/// Recent answers. Rules ask about the same few nodes, and each answer walks a tree of operands.
#[derive(Default)]
pub(super) struct Remembered {
    /// An entry holds only while it has this number.
    edition: u64,
    entries: Vec<Option<(u64, NodeId, u32, KnownBits)>>,
}

impl Remembered {
    const SIZE: usize = 128;

    /// For when a node changes or goes.
    pub fn forget(&mut self) {
        self.edition += 1;
    }

    fn slot(node: NodeId, depth: u32) -> usize {
        (node.index() * 7 + depth as usize) % Self::SIZE
    }

    fn get(&self, node: NodeId, depth: u32) -> Option<KnownBits> {
        let (edition, of, at, known) = (*self.entries.get(Self::slot(node, depth))?)?;
        ((edition, of, at) == (self.edition, node, depth)).then_some(known)
    }

    fn insert(&mut self, node: NodeId, depth: u32, known: KnownBits) {
        self.entries.resize(Self::SIZE, None);
        self.entries[Self::slot(node, depth)] = Some((self.edition, node, depth, known));
    }
}

impl Dag {
    pub fn known_bits(&self, value: Value) -> KnownBits {
        self.known_bits_at(value, 0)
    }

    pub fn share_no_bits(&self, x: Value, y: Value) -> bool {
        let is_masked_by_not = |x: Value, y: Value| {
            let masks = self.as_op::<2>(x, Opcode::And).into_iter().flatten();
            let kept = self.as_op::<2>(y, Opcode::And).unwrap_or([y, y]);
            masks.filter_map(|mask| self.as_not(mask)).any(|mask| mask == y || kept.contains(&mask))
        };
        self.known_bits(x).max() & self.known_bits(y).max() == 0
            || is_masked_by_not(x, y)
            || is_masked_by_not(y, x)
    }

    pub fn known_bits_at(&self, value: Value, depth: u32) -> KnownBits {
        let (node, width) = (&self[value], value.ty.element_bits());
        if let Some(bits) = node.bits() {
            return KnownBits::constant(bits, width);
        }
        let is_tracked = depth < MAX_DEPTH && (1..=128).contains(&width) && value.result == 0;
        if !is_tracked {
            return KnownBits::unknown(width);
        }
        if let Some(known) = self.known.borrow().get(value.node, depth) {
            return known;
        }
        let known =
            self.derive_known_bits(node, width, depth + 1).unwrap_or(KnownBits::unknown(width));
        self.known.borrow_mut().insert(value.node, depth, known);
        known
    }

    fn derive_known_bits(&self, node: &Node, width: u32, depth: u32) -> Option<KnownBits> {
        use Opcode::*;
        let of = |index: usize| self.known_bits_at(node[index], depth);
        let fitting = |bits: u32| KnownBits::fitting(bits, width);
        let amount = || self.as_shift(node.value(), node.opcode).map(|(_, amount)| amount);
        let narrow_width = || self.as_type(node[1]).map(|ty| ty.element_bits());
        Some(match node.opcode {
            And | Or | Xor => {
                let (x, y) = (of(0), of(1));
                match node.opcode {
                    And => KnownBits::new(x.zero | y.zero, x.one & y.one, width),
                    Or => KnownBits::new(x.zero & y.zero, x.one | y.one, width),
                    _ => KnownBits::new(
                        x.zero & y.zero | x.one & y.one,
                        x.zero & y.one | x.one & y.zero,
                        width,
                    ),
                }
            }
            Add | UAddO | SAddO | AddC => {
                let (x, y) = (of(0), of(1));
                let mut sum = x.add(y, false);
                if node.flags.contains(Flags::NSW) && x.is_non_negative() && y.is_non_negative() {
                    sum.zero |= sign_bit(width) & !sum.one;
                }
                sum
            }
            Sub | USubO | SSubO | SubC => of(0).add(of(1).not(), true),
            Mul => of(0).mul(of(1)),
            MulHu => fitting((of(0).active_bits() + of(1).active_bits()).saturating_sub(width)),
            UDiv => fitting(128 - (of(0).max() / of(1).one.max(1)).leading_zeros()),
            URem | UMin => fitting(of(0).active_bits().min(of(1).active_bits())),
            SMax if of(0).is_non_negative() != of(1).is_non_negative() => {
                let [x, y] = [0, 1].map(|index| self.sign_bits_at(node[index], depth));
                fitting(width - x.min(y))
            }
            UMax | SMin | SMax => of(0).either(of(1)),
            USubSat => fitting(of(0).active_bits()),
            Shl => match amount() {
                Some(amount) => of(0).shl(amount),
                None => {
                    let (x, most) = (of(0), of(1).max().min(width.into()) as u32);
                    KnownBits::new(
                        low_mask(x.trailing_zeros()) | fitting(x.active_bits() + most).zero,
                        0,
                        width,
                    )
                }
            },
            Srl => match amount() {
                Some(amount) => of(0).slice(amount, width - amount).zero_extend(width),
                None => fitting(of(0).active_bits()),
            },
            Sra => of(0).slice(amount()?, width - amount()?).sign_extend(width),
            Ctpop => fitting(u32::BITS - of(0).max().count_ones().leading_zeros()),
            Ctlz | Cttz => fitting(width.ilog2() + 1),
            // Hardware gives -1 for zero. That poisons one lane, and must not reach its neighbours.
            CtlzZeroUndef | CttzZeroUndef if of(0).one != 0 => {
                fitting(u32::BITS - (width - 1).leading_zeros())
            }
            Select | VSelect => of(1).either(of(2)),
            SelectCc => of(2).either(of(3)),
            ZeroExtend => of(0).zero_extend(width),
            SignExtend => of(0).sign_extend(width),
            AnyExtend | Truncate | AssertSext => of(0).resize(width),
            SignExtendInReg => of(0).resize(narrow_width()?).sign_extend(width),
            AssertZext => of(0).resize(narrow_width()?).zero_extend(width),
            BuildPair => join(&[of(0), of(1)], width / 2),
            ExtractElement => of(0).slice(self.as_uint(node[1])? as u32 * width, width),
            FAbs => {
                KnownBits::new(of(0).zero | sign_bit(width), of(0).one & !sign_bit(width), width)
            }
            Load | AtomicLoad => {
                let access = node.memory().filter(|access| access.extension == Extension::Zero)?;
                fitting(access.ty.element_bits())
            }
            BuildVector | ConcatVectors => {
                let parts = (0..node.operands.len()).map(|index| of(index).resize(width));
                parts.reduce(KnownBits::either)?
            }
            ExtractSubvector => of(0),
            ExtractVectorElt => {
                let index = self.as_lane(node.value()).map(|(_, index)| index);
                index
                    .map_or_else(|| of(0), |index| self.known_lane(node[0], index, depth))
                    .resize(width)
            }
            Bitcast if node[0].ty.element_bits() == width => of(0),
            Bitcast if !node.ty().is_vector() => {
                let lanes =
                    (0..node[0].ty.lanes()).map(|lane| self.known_lane(node[0], lane, depth));
                join(&lanes.collect::<Vec<_>>(), node[0].ty.element_bits())
            }
            Target(_) | Intrinsic(_) | FrameIndex | GlobalAddress => {
                self.semantics.known_bits(self, node, depth)?
            }
            _ => return None,
        })
    }

    fn known_lane(&self, vector: Value, lane: u32, depth: u32) -> KnownBits {
        let (node, width) = (&self[vector], vector.ty.element_bits());
        match node.opcode {
            Opcode::BuildVector => self.known_bits_at(node[lane as usize], depth).resize(width),
            Opcode::Bitcast if !node[0].ty.is_vector() => {
                self.known_bits_at(node[0], depth).slice(lane * width, width)
            }
            _ => self.known_bits_at(vector, depth),
        }
    }
}

/// The integer made of `parts` of one width, the lowest first.
fn join(parts: &[KnownBits], part_width: u32) -> KnownBits {
    let (zero, one) = parts.iter().rev().fold((0u128, 0u128), |(zero, one), part| {
        (zero.unbounded_shl(part_width) | part.zero, one.unbounded_shl(part_width) | part.one)
    });
    KnownBits::new(zero, one, part_width * parts.len() as u32)
}
