//! What each node and intrinsic gives, in terms that owe nothing to any instruction.
//!
//! Integers come from the constant folder's own definitions.

mod amdgcn;
mod floats;
mod nvvm;

use isel_solver::float::{Format, Real, Relation};
use isel_solver::{Binary, Known, Word};

use super::value::{Datum, Lane};
use crate::dag::{self, Flags, Opcode, Typed, ValueType};
use crate::patterns::Family;
use crate::targets;

/// Which denormals become zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flush {
    Nothing,
    Singles,
    Arithmetic,
    /// Also where only a sign changes.
    Everything,
}

impl Flush {
    pub const ALL: [Flush; 4] =
        [Flush::Nothing, Flush::Singles, Flush::Arithmetic, Flush::Everything];
}

/// One way to use the freedom that floats have.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    pub flush: Flush,
    pub approximates: bool,
}

impl Reading {
    pub const PLAIN: Reading = Reading { flush: Flush::Nothing, approximates: false };
}

pub(super) struct Site<'a, W> {
    pub family: Family,
    pub opcode: Opcode,
    pub types: &'a [ValueType],
    pub flags: Flags,
    pub operands: &'a [&'a Datum<W>],
    pub reading: Reading,
}

impl<W: Word> Site<'_, W> {
    /// With whether open bits of an operand were taken for zeros.
    pub fn results(&self) -> Option<(Vec<Datum<W>>, bool)> {
        let fits = |ty: ValueType| (1..=128).contains(&ty.element_bits());
        if !self.types.iter().all(|&ty| fits(ty))
            || !self.operands.iter().all(|x| fits(x.ty))
            || self.types.is_empty()
        {
            return None;
        }
        let (results, is_strict) = match self.moved() {
            Some(result) => (vec![result], false),
            None => {
                let mut lanes = self.operands.iter().flat_map(|operand| &operand.lanes);
                (
                    self.several().or_else(|| Some(vec![self.computed()?]))?,
                    lanes.any(|lane| lane.open.known() != Some(0)),
                )
            }
        };
        (results.len() >= self.types.len()).then_some((results, is_strict))
    }

    /// The operations that pass bits on, and with them whatever is open about those.
    fn moved(&self) -> Option<Datum<W>> {
        use Opcode::*;
        let ty = self.types[0];
        let everything = Lane::exact(W::of(0)).open_if(W::of(1));
        Some(match (self.opcode, self.operands) {
            (Undef, []) => Datum::of(ty, |_| everything),
            (Bitcast, [x]) => x.cast(ty),
            (AssertZext | AssertSext, [x, narrow]) => Datum::of(ty, |at| {
                let extended =
                    x.lane(at).bits.number(narrow.ty.element_bits(), self.opcode == AssertSext);
                x.lane(at).poison_if(extended.low(ty.element_bits()).differs(x.lane(at).bits))
            }),
            (Freeze, [x]) => Datum::of(ty, |at| {
                Lane { poison: W::of(0), ..x.lane(at) }.open_if(x.lane(at).poison)
            }),
            (Truncate, [x]) if !self.flags.intersects(Flags::NUW | Flags::NSW) => {
                Datum::of(ty, |at| x.lane(at))
            }
            (AnyExtend, [x]) => Datum::of(ty, |at| Lane {
                open: x.lane(at).open | W::of(-1) << x.ty.element_bits(),
                ..x.lane(at)
            }),
            (BuildVector, lanes) if lanes.len() == ty.lanes() as usize => {
                Datum::of(ty, |at| lanes[at as usize].lane(0))
            }
            (ConcatVectors, [first, ..]) => Datum::of(ty, |at| {
                self.operands[(at / first.ty.lanes()) as usize % self.operands.len()]
                    .lane(at % first.ty.lanes())
            }),
            (
                ExtractVectorElt | ExtractSubvector | Target("AMDGPUISD::INDIRECT_READ"),
                [x, first],
            ) => Datum::of(ty, |at| {
                let index = first.lane(0).bits + W::of(at);
                let lanes = (0u32..).zip(&x.lanes);
                let lane = lanes.fold(everything.poison_if(W::of(1)), |rest, (own, &lane)| {
                    Lane::select(index.equals(W::of(own)), lane, rest)
                });
                Lane { open: lane.open | W::of(-1) << x.ty.element_bits(), ..lane }
                    .poison_if(first.poison())
            }),
            (InsertVectorElt | Target("AMDGPUISD::INDIRECT_WRITE"), [x, new, index]) => {
                Datum::of(ty, |at| {
                    let bits = index.lane(0).bits;
                    Lane::select(bits.equals(W::of(at)), new.lane(0), x.lane(at))
                        .poison_if(index.poison() | bits.at_least(W::of(ty.lanes())))
                })
            }
            (Select | VSelect, [condition, x, y]) => Datum::of(ty, |at| {
                let condition = condition.lane(at);
                let mut lane = Lane::select(condition.bits.bit(0), x.lane(at), y.lane(at));
                // R600 has no denormals, and may make a minimum of this.
                if let (Family::R600, Flush::Everything, Some(format)) =
                    (self.family, self.reading.flush, ty.format())
                {
                    lane.bits = Real::new(format, lane.bits).flush().bits;
                }
                self.with_flags(ty, &[], lane).poison_if(condition.poison)
            }),
            (SelectCc, [a, b, x, y, code]) => {
                let holds = self.compare(a, b, code, 0)?;
                Datum::of(ty, |at| {
                    Lane::select(holds.bits, x.lane(at), y.lane(at)).poison_if(holds.poison)
                })
            }
            _ => return None,
        })
    }

    fn poison(&self, at: u32) -> W {
        W::any(self.operands.iter().map(|operand| operand.lane(at).poison))
    }

    /// The operations with more than one result. Glue that holds a carry counts as a value.
    fn several(&self) -> Option<Vec<Datum<W>>> {
        use Opcode::*;
        let (ty, bits) = (self.types[0], self.types[0].bits());
        let x: Vec<_> = self.operands.iter().map(|operand| operand.typed(0)).collect();
        let is_signed = matches!(self.opcode, SAddO | SSubO | SMulO | SMulLoHi | SDivRem);
        let overflowing = |operation, a: Typed<W>, b: Typed<W>| {
            [
                W::binary(operation, a.bits, b.bits),
                a.bits.overflows(operation, b.bits, bits, is_signed),
            ]
        };
        let results = match (self.opcode, &x[..]) {
            (Target("NVPTXISD::UNPACK_VECTOR"), _) => {
                let parts = self
                    .operands
                    .first()?
                    .cast(ty.element().vector(ty.lanes() * self.types.len() as u32));
                let part =
                    |part: usize| Datum::of(ty, |at| parts.lane(part as u32 * ty.lanes() + at));
                return Some((0..self.types.len()).map(part).collect());
            }
            (Target("NVPTXISD::SETP_F16X2" | "NVPTXISD::SETP_BF16X2"), [_, _, _]) => {
                let [a, b, code] = [0, 1, 2].map(|index| self.operands[index]);
                return (0..2)
                    .map(|at| Some(Datum { ty, lanes: vec![self.compare(a, b, code, at)?] }))
                    .collect();
            }
            _ if ty.is_vector() => return None,
            (UAddO | SAddO | AddC, &[a, b]) => overflowing(Binary::Add, a, b),
            (USubO | SSubO | SubC, &[a, b]) => overflowing(Binary::Sub, a, b),
            (UMulO | SMulO, &[a, b]) => overflowing(Binary::Mul, a, b),
            _ if bits > 64 => return None,
            (UAddOCarry | AddE, &[a, b, carry]) => {
                let sum = a.bits + b.bits + carry.bits.bit(0);
                [sum, sum.bit(bits)]
            }
            (USubOCarry | SubE, &[a, b, borrow]) => {
                let rest = a.bits - b.bits - borrow.bits.bit(0);
                [rest, rest.bit(bits)]
            }
            (UMulLoHi | SMulLoHi, &[a, b]) => {
                let product = a.bits.number(bits, is_signed) * b.bits.number(bits, is_signed);
                [product, product >> bits]
            }
            (Target(name @ ("AMDGPUISD::MAD_U64_U32" | "AMDGPUISD::MAD_I64_I32")), _) => {
                let sum = targets::compute(self.family, self.opcode, &x)?;
                [sum, sum.differs(sum.number(bits, name.ends_with("I32")))]
            }
            _ => return None,
        };
        let datum = |(&ty, bits)| Datum::of(ty, |_| Lane::exact(bits).poison_if(self.poison(0)));
        Some(self.types.iter().zip(results).map(datum).collect())
    }

    fn computed(&self) -> Option<Datum<W>> {
        let ty = self.types[0];
        let mut lanes = Vec::new();
        for at in 0..ty.lanes() {
            let lane = match self.opcode {
                Opcode::Intrinsic(name) => match name.strip_prefix("llvm.nvvm.") {
                    Some(name) => self.nvvm(name, at)?,
                    None => self.amdgcn(
                        name.strip_prefix("llvm.amdgcn.").or(name.strip_prefix("llvm.r600."))?,
                        at,
                    )?,
                },
                opcode => self.lane(opcode, at)?,
            };
            let is_lanewise =
                self.operands.iter().all(|x| !x.ty.is_vector() || x.ty.lanes() == ty.lanes());
            let poison = if is_lanewise {
                self.poison(at)
            } else {
                W::any(self.operands.iter().map(|x| x.poison()))
            };
            let poison = poison & (self.is_decided_by_one(at) ^ 1);
            let reals: Vec<_> =
                (0..self.operands.len()).filter_map(|index| self.real(index, at)).collect();
            lanes.push(self.with_flags(ty, &reals, lane).poison_if(poison));
        }
        Some(Datum::of(ty, |at| lanes[at as usize]))
    }

    /// Unlike in the IR, a flag that is false and a poison one give false. So `select-flags` needs
    /// no `freeze`, and no rule may rely on poison to pass through logic on flags.
    fn is_decided_by_one(&self, at: u32) -> W {
        let is_logic =
            matches!(self.opcode, Opcode::And | Opcode::Or) && self.types[0].element_bits() == 1;
        let decides =
            |lane: Lane<W>| (lane.poison ^ 1) & lane.bits.equals(W::of(self.opcode == Opcode::Or));
        W::any(self.operands.iter().filter(|_| is_logic).map(|operand| decides(operand.lane(at))))
    }

    fn with_flags(&self, ty: ValueType, operands: &[Real<W>], mut lane: Lane<W>) -> Lane<W> {
        for real in
            operands.iter().copied().chain(ty.format().map(|format| Real::new(format, lane.bits)))
        {
            if self.flags.contains(Flags::NNAN) {
                lane = lane.poison_if(real.is_nan());
            }
            if self.flags.contains(Flags::NINF) {
                lane = lane.poison_if(real.is_infinite());
            }
        }
        Lane { any_zero: lane.any_zero | W::of(self.flags.contains(Flags::NSZ)), ..lane }
    }

    fn lane(&self, opcode: Opcode, at: u32) -> Option<Lane<W>> {
        let ty = self.types[0].element();
        if let (Opcode::SetCc, [a, b, code]) = (opcode, self.operands) {
            return self.compare(a, b, code, at);
        }
        let x: Vec<_> = self.operands.iter().map(|operand| operand.typed(at)).collect();
        let on_integers = x.iter().all(|x| !x.ty.is_float());
        if on_integers && let Some(bits) = targets::compute(self.family, opcode, &x) {
            return Some(Lane::exact(bits));
        }
        if !on_integers || ty.is_float() {
            return self.on_floats(opcode, at);
        }
        let bits = dag::on_integers(opcode, ty, &x)?.low(ty.bits());
        Some(Lane::exact(bits).poison_if(dag::makes_poison(
            opcode,
            self.flags,
            &x,
            Typed { bits, ty },
        )))
    }

    fn compare(&self, a: &Datum<W>, b: &Datum<W>, code: &Datum<W>, at: u32) -> Option<Lane<W>> {
        use std::cmp::Ordering::{Equal, Greater, Less};
        let code = *dag::CondCode::ALL.get(code.lane(0).bits.known()? as usize)?;
        let outcomes = [
            (Some(Less), Relation::LESS),
            (Some(Equal), Relation::EQUAL),
            (Some(Greater), Relation::GREATER),
            (None, Relation::UNORDERED),
        ];
        let relation = outcomes
            .into_iter()
            .filter(|&(order, _)| code.holds(order))
            .map(|(_, relation)| relation)
            .collect::<Relation>();
        let lane = match a.ty.format() {
            None if a.ty.is_float() => return None,
            None => Lane::exact(
                relation
                    .holds(a.typed(at).rank(code.is_signed()), b.typed(at).rank(code.is_signed())),
            ),
            Some(format) => {
                let [x, y] = [a, b].map(|side| self.flushed(Real::new(format, side.lane(at).bits)));
                Lane::exact(x.compare(relation, y))
                    .poison_if(W::of(code >= dag::CondCode::False2) & (x.is_nan() | y.is_nan()))
            }
        };
        Some(lane.poison_if(a.lane(at).poison | b.lane(at).poison))
    }

    fn bits(&self, index: usize) -> Option<W> {
        let operand = self.operands.get(index).filter(|operand| operand.ty.bits() <= 128)?;
        Some(W::join(operand.lanes.iter().map(|lane| lane.bits), operand.ty.element_bits()))
    }

    fn real(&self, index: usize, at: u32) -> Option<Real<W>> {
        let operand = self.operands.get(index)?;
        Some(Real::new(operand.ty.format()?, operand.lane(at).bits))
    }

    fn flushed(&self, real: Real<W>) -> Real<W> {
        real.flush_if(match self.reading.flush {
            Flush::Nothing => false,
            Flush::Singles => real.format == Format::F32,
            Flush::Arithmetic | Flush::Everything => true,
        })
    }
}

/// Whether an operation on operands like these has a meaning.
pub(super) fn is_known(
    family: Family,
    opcode: Opcode,
    types: &[ValueType],
    operands: &[Datum<Known>],
) -> bool {
    let operands = &operands.iter().collect::<Vec<_>>();
    Site { family, opcode, types, flags: Flags::empty(), operands, reading: Reading::PLAIN }
        .results()
        .is_some()
}

/// The sum of the products of the fields of `size` bits in two words.
fn dot<W: Word>(words: [W; 2], sizes: [u32; 2], are_signed: [bool; 2]) -> W {
    let field = |side: usize, index: u32| {
        (words[side] >> (index * sizes[side])).number(sizes[side], are_signed[side])
    };
    W::sum((0..32 / sizes[0]).map(|index| field(0, index) * field(1, index)))
}
