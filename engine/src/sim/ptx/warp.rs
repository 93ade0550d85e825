//! Special registers, and the instructions in which the lanes of a warp exchange values.

use isel_solver::{Known, Word};

use super::opcode::{Flag, Opcode};
use crate::sim::bits::{mask, ones};
use crate::sim::domain::Domain;
use crate::sim::launch::{Launch, Measure};
use crate::sim::memory::ThreadId;

pub(crate) const WARP_SIZE: u32 = 32;

/// The operands of one lane.
pub(crate) type Sources = [u64; 4];

#[derive(Clone, Copy)]
pub(crate) enum SpecialRegister {
    Measure(Measure, usize),
    /// Computed from the thread's number in its block.
    OfThread(fn(u32) -> u32),
}

impl SpecialRegister {
    /// `name` comes without its `%`. Clocks and the like have no value that two runs would share.
    pub fn named(name: &str) -> Option<Self> {
        let (name, axis) = match name.split_once('.') {
            Some((name, axis)) => (name, ["x", "y", "z"].iter().position(|&known| known == axis)?),
            None => (name, 0),
        };
        fn lane_bit(thread: u32) -> u32 {
            1 << (thread % WARP_SIZE)
        }
        Some(match name {
            "tid" => Self::Measure(Measure::ThreadId, axis),
            "ntid" => Self::Measure(Measure::BlockSize, axis),
            // Each block is a cluster of its own.
            "ctaid" | "clusterid" => Self::Measure(Measure::BlockId, axis),
            "nctaid" | "nclusterid" => Self::Measure(Measure::GridSize, axis),
            "cluster_ctaid" | "cluster_ctarank" | "is_explicit_cluster" => Self::OfThread(|_| 0),
            "cluster_nctaid" | "cluster_nctarank" => Self::OfThread(|_| 1),
            "laneid" => Self::OfThread(|thread| thread % WARP_SIZE),
            "warpid" => Self::OfThread(|thread| thread / WARP_SIZE),
            "warpsize" => Self::OfThread(|_| WARP_SIZE),
            "lanemask_eq" => Self::OfThread(lane_bit),
            "lanemask_lt" => Self::OfThread(|thread| lane_bit(thread) - 1),
            "lanemask_le" => Self::OfThread(|thread| lane_bit(thread) | (lane_bit(thread) - 1)),
            "lanemask_ge" => Self::OfThread(|thread| !(lane_bit(thread) - 1)),
            "lanemask_gt" => Self::OfThread(|thread| !(lane_bit(thread) - 1) << 1),
            _ => return None,
        })
    }

    pub fn read<W: Domain>(self, launch: &Launch, thread: ThreadId) -> W {
        match self {
            Self::Measure(measure, axis) => launch.measure(measure, thread, axis),
            Self::OfThread(read) => {
                W::given(read(thread.index.into()).into(), 32, || format!("register {read:p}"))
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Exchange {
    Shuffle,
    Vote,
    Match,
    Reduce,
    Elect,
    ActiveMask,
    Synchronize,
}

/// An instruction that the lanes of a warp execute together.
#[derive(Clone)]
pub(crate) struct Collective {
    exchange: Exchange,
    opcode: Opcode,
}

impl Collective {
    pub fn new(opcode: &Opcode) -> Option<Self> {
        let exchange = match opcode.name.as_str() {
            "shfl" => Exchange::Shuffle,
            "vote" => Exchange::Vote,
            "match" => Exchange::Match,
            "redux" if opcode.atomic().is_some() && !opcode.has(Flag::ABS | Flag::NAN) => {
                Exchange::Reduce
            }
            "elect" => Exchange::Elect,
            "activemask" => Exchange::ActiveMask,
            "bar" if opcode.has(Flag::WARP) => Exchange::Synchronize,
            _ => return None,
        };
        Some(Self { exchange, opcode: opcode.clone() })
    }

    /// The lanes that a `.sync` form names in its last operand.
    pub fn members(&self, sources: Sources) -> Option<u64> {
        let position = match self.exchange {
            Exchange::Shuffle => 3,
            Exchange::Vote | Exchange::Match | Exchange::Reduce => 1,
            Exchange::Elect | Exchange::Synchronize | Exchange::ActiveMask => 0,
        };
        self.opcode.has(Flag::SYNC).then(|| sources[position] & 0xffff_ffff)
    }

    /// The lane whose value a shuffle gives to `lane`, and whether it was in range.
    pub fn source_lane(&self, lane: usize, [_, b, c, _]: Sources) -> Option<(usize, bool)> {
        if self.exchange != Exchange::Shuffle {
            return None;
        }
        let (own, b, segment) = (lane as i64, b as i64 & 31, c as i64 >> 8 & 31);
        let limit = own & segment | c as i64 & 31 & !segment;
        let source = match () {
            () if self.opcode.has(Flag::UP) => own - b,
            () if self.opcode.has(Flag::DOWN) => own + b,
            () if self.opcode.has(Flag::BFLY) => own ^ b,
            () => own & segment | b & !segment,
        };
        let in_range = if self.opcode.has(Flag::UP) { source >= limit } else { source <= limit };
        Some((if in_range { source as usize } else { lane }, in_range))
    }

    /// The value and the predicate for `lane`, where the lanes in `present` take part. `None` if
    /// the manual leaves the value undefined.
    pub fn result(&self, lane: usize, present: u64, sources: &[Sources]) -> Option<(u64, bool)> {
        let present = present & self.members(sources[lane]).unwrap_or(u64::MAX);
        let opcode = &self.opcode;
        let bits = opcode.types.first().map_or(32, |ty| ty.bits().min(64));
        let value = |lane: usize| sources[lane][0] & mask(bits) as u64;
        let lanes_where = |test: &dyn Fn(u64) -> bool| -> u64 {
            ones(present).filter(|&lane| test(value(lane))).map(|lane| 1 << lane).sum()
        };
        Some(match self.exchange {
            Exchange::Shuffle => {
                let (source, in_range) = self.source_lane(lane, sources[lane])?;
                (present >> source & 1 != 0).then(|| (value(source), in_range))?
            }
            Exchange::Vote => {
                let ballot = lanes_where(&|predicate| predicate & 1 != 0);
                let outcome = match () {
                    () if opcode.has(Flag::BALLOT) => ballot,
                    () if opcode.has(Flag::ALL) => (ballot == present).into(),
                    () if opcode.has(Flag::ANY) => (ballot != 0).into(),
                    () => (ballot == present || ballot == 0).into(),
                };
                (outcome, false)
            }
            Exchange::Match => {
                let equal = lanes_where(&|other| other == value(lane));
                let is_unanimous = equal == present;
                (if opcode.has(Flag::ALL) && !is_unanimous { 0 } else { equal }, is_unanimous)
            }
            Exchange::Reduce => {
                let operation = opcode.atomic()?;
                let values = ones(present).map(|lane| Known::of(value(lane)));
                (values.reduce(|a, b| operation.apply(bits, a, b, Known(0)))?.0 as u64, false)
            }
            Exchange::Elect => {
                let leader = present.trailing_zeros();
                (leader.into(), leader as usize == lane)
            }
            Exchange::ActiveMask | Exchange::Synchronize => (present, false),
        })
    }
}
