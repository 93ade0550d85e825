//! The `amdgcn` and `r600` intrinsics.

use isel_solver::{Known, Word};

use super::code::{Action, Exchange, Permutation, Slots, lanewise};
use super::decode::Decoder;
use super::intrinsics::nothing;
use super::scalar::Scalar;
use crate::ir::Inst;
use crate::sim::bits::{dot_product, mask, ones};
use crate::sim::domain::Domain;
use crate::sim::gcn::{self, Bounds, Dpp, DppPattern, Pick};
use crate::sim::launch::{Kind, Launch, Measure};
use crate::sim::memory::{Address, Space, ThreadId};
use crate::sim::stop::Step;
use isel_solver::float::{Format, Relation};

/// Where the interpreter keeps the implicit arguments and the dispatch packet.
pub(super) const IMPLICIT_ARGUMENTS: u64 = 0x0700_0000;
pub(super) const DISPATCH_PACKET: u64 = 0x0710_0000;

/// The measures whose product an intrinsic reads, and their axis.
pub(super) fn measures(name: &str) -> Option<(&'static [Measure], usize)> {
    let (name, axis) = name.strip_prefix("read.").unwrap_or(name).rsplit_once('.')?;
    let factors: &[Measure] = match name {
        "workitem.id" | "tidig" => &[Measure::ThreadId],
        "workgroup.id" | "tgid" => &[Measure::BlockId],
        "local.size" => &[Measure::BlockSize],
        "ngroups" => &[Measure::GridSize],
        "global.size" => &[Measure::GridSize, Measure::BlockSize],
        _ => return None,
    };
    Some((factors, ["x", "y", "z"].iter().position(|&known| known == axis)?))
}

pub(super) fn measured<W: Domain>(
    (factors, axis): (&[Measure], usize),
    launch: &Launch,
    thread: ThreadId,
) -> W {
    factors
        .iter()
        .fold(W::of(1), |product, &factor| product * launch.measure::<W>(factor, thread, axis))
}

fn query(name: &str) -> Option<Action> {
    let asked = measures(name)?;
    Some(Action::Query(Box::new(move |launch, thread| {
        Scalar::exact(measured::<Known>(asked, launch, thread).bits())
    })))
}

/// The instruction that defines an intrinsic whose first operand has the type `ty`.
pub(super) fn mnemonic(name: &str, ty: &str) -> Option<String> {
    Some(match name {
        "rcp" | "rsq" | "sqrt" | "sin" | "cos" | "log" | "fract" | "ldexp" => {
            format!("v_{name}_{ty}")
        }
        "exp2" => format!("v_exp_{ty}"),

        "frexp.mant" | "div.fixup" => format!("v_{}_{ty}", name.replace('.', "_")),
        "frexp.exp" => format!("v_frexp_exp_i32_{ty}"),
        "fmul.legacy" => "v_mul_legacy_f32".to_owned(),
        "fma.legacy" => "v_fma_legacy_f32".to_owned(),
        "ubfe" if ty == "i32" => "v_bfe_u32".to_owned(),
        "sbfe" if ty == "i32" => "v_bfe_i32".to_owned(),
        "sffbh" => "v_ffbh_i32".to_owned(),
        "perm" | "alignbyte" | "alignbit" => format!("v_{name}_b32"),
        "mul.i24" => "v_mul_i32_i24".to_owned(),
        "mul.u24" => "v_mul_u32_u24".to_owned(),
        "mulhi.i24" => "v_mul_hi_i32_i24".to_owned(),
        "mulhi.u24" => "v_mul_hi_u32_u24".to_owned(),
        "sad.u8" | "sad.u16" | "sad.hi.u8" | "msad.u8" => format!("v_{}", name.replace('.', "_")),
        "lerp" => "v_lerp_u8".to_owned(),
        "cvt.pkrtz" => "v_cvt_pkrtz_f16_f32".to_owned(),
        _ => return None,
    })
}

fn exchange(
    function: impl Fn(usize, u64, &[[u64; 4]]) -> Option<u64> + Send + Sync + 'static,
) -> Exchange {
    Box::new(move |lane, present, sources| Some([function(lane, present, sources)?, 0]))
}

fn ballot(present: u64, holds: impl Fn(usize) -> bool) -> Option<u64> {
    Some(ones(present).filter(|&lane| holds(lane)).map(|lane| 1 << lane).sum())
}

/// Operand `operand` of `lane`, which is undefined in a lane that is not active.
fn of_lane(lane: usize, operand: usize, present: u64, sources: &[[u64; 4]]) -> Option<u64> {
    let lane = lane % sources.len();
    (present >> lane & 1 != 0).then(|| sources[lane][operand])
}

impl Decoder<'_> {
    /// `name` is without `llvm.amdgcn.` or `llvm.r600.`, and without type suffixes.
    pub fn amd(
        &mut self,
        name: &str,
        inst: &Inst,
        inputs: &mut Vec<Slots>,
    ) -> Step<Option<Action>> {
        let placed = |address| Action::Query(Box::new(move |_, _| Scalar::placed(address)));
        Ok(Some(match name {
            "s.barrier" | "s.barrier.wait" | "group.barrier" => Action::Barrier(None),
            "s.barrier.signal"
            | "wave.barrier"
            | "sched.barrier"
            | "sched.group.barrier"
            | "iglp.opt"
            | "s.waitcnt"
            | "s.sleep"
            | "s.nop"
            | "s.setprio" => nothing(),
            // The attribute promises that there is no such call.
            "implicitarg.ptr" if self.function.attributes.has("amdgpu-no-implicitarg-ptr") => {
                Action::Query(Box::new(|_, _| Scalar::POISON))
            }
            "implicitarg.ptr" => placed(IMPLICIT_ARGUMENTS),
            "dispatch.ptr" => placed(DISPATCH_PACKET),
            "wavefrontsize" => {
                Action::Query(Box::new(|launch, _| Scalar::exact(launch.wave_size.into())))
            }
            _ if inputs.is_empty() => return Ok(query(name)),
            "is.shared" | "is.private" => {
                let space = if name == "is.shared" { Space::Shared } else { Space::Private };
                Action::Lanewise(lanewise(move |x| {
                    let result = Address::of_generic(x[0].bits as u64, 64).space == space;
                    Scalar::derived(Some(result.into()), if x[0].is_address() { &[] } else { x })
                }))
            }
            "mbcnt.lo" | "mbcnt.hi" if inputs.len() == 2 => {
                let lane = self.allocate(vec![Scalar::POISON])?;
                let read = |launch: &Launch, thread: ThreadId| {
                    Scalar::exact((u32::from(thread.index) % launch.wave_size).into())
                };
                self.emit(Action::Query(Box::new(read)), Vec::new(), lane);
                inputs.push(lane);
                let shift = if name == "mbcnt.hi" { 32 } else { 0 };
                Action::Lanewise(lanewise(move |x| {
                    let below = (x[0].bits << shift & mask(x[2].bits as u32)).count_ones();
                    Scalar::derived(Some((u128::from(below) + x[1].bits) & mask(32)), x)
                }))
            }
            "sudot4" | "sudot8" if inputs.len() == 6 => {
                let bits = if name == "sudot4" { 8 } else { 4 };
                Action::Lanewise(lanewise(move |x| {
                    let [a, b, c, clamp] = [1, 3, 4, 5].map(|index| Known::of_bits(x[index].bits));
                    let sum = dot_product([a, b], bits, [x[0].bits != 0, x[2].bits != 0]);
                    Scalar::derived(Some(accumulate(sum, c, true, clamp).bits()), x)
                }))
            }
            "sdot2" | "udot2" | "sdot4" | "udot4" | "sdot8" | "udot8" => {
                let (is_signed, bits) =
                    (name.starts_with('s'), 32 / u32::from(name.as_bytes()[4] - b'0'));
                return self.as_instruction(inst, move |[a, b, c, clamp]| {
                    accumulate(dot_product([a, b], bits, [is_signed; 2]), c, is_signed, clamp)
                });
            }
            _ if let Some(action) = permutation(name, inst) => action,
            _ => return self.amd_on_operands(name, inst),
        }))
    }

    fn amd_on_operands(&self, name: &str, inst: &Inst) -> Step<Option<Action>> {
        let (Ok(kind), Ok(result)) =
            (self.kind_of(&inst.operands[0]), self.interpreter.kind(&inst.ty))
        else {
            return Ok(None);
        };
        if let Some(exchange) =
            cross_lane(name, kind).filter(|_| !inst.ty.is_vector() && kind.bits() <= 64)
        {
            return Ok(Some(Action::Exchange {
                exchange,
                members: None,
                result_bits: result.bits(),
            }));
        }
        let ty =
            format!("{}{}", if matches!(kind, Kind::Float(_)) { 'f' } else { 'i' }, kind.bits());
        let flushes = self
            .rules(inst, self.function.type_of(&inst.operands[0]))
            .is_ok_and(|rules| rules.flushes);
        match (name, kind) {
            ("fdot2", Kind::Float(format)) if result == Kind::Float(Format::F32) => self
                .as_instruction(inst, move |[a, b, c, clamp]| {
                    let sum = gcn::half_dot_product(format, [a, a >> 16, b, b >> 16], c);
                    clamp.select(sum.saturate().bits, sum.bits)
                }),
            ("class", Kind::Float(format)) => self.as_instruction(inst, move |[a, b, ..]| {
                (b & i128::from(format.class(a.0 as u64))).differs(0)
            }),
            ("fmed3", Kind::Float(_)) if inst.args().len() == 3 => {
                let rules = self.rules(inst, &inst.ty)?;
                Ok(Some(Action::Lanewise(lanewise(move |x| rules.median(x)))))
            }
            ("bitop3", _) => self.as_instruction(inst, |[a, b, c, table]| {
                crate::sim::bits::truth_table(table, a, b, c)
            }),
            _ => match mnemonic(name, &ty)
                .filter(|_| result.bits() <= kind.bits().max(32))
                .and_then(|name| gcn::lane_function::<Known>(&name, flushes))
            {
                Some(compute) => self.as_instruction(inst, move |[a, b, c, _]| compute([a, b, c])),
                None => Ok(None),
            },
        }
    }
}

pub(super) fn accumulate<W: Word>(sum: W, addend: W, is_signed: bool, clamp: W) -> W {
    let total = sum + addend.number(32, is_signed);
    clamp.select(total.saturate(32, is_signed), total).low(32)
}

/// The intrinsics that move a value of any type from one lane to another.
fn permutation(name: &str, inst: &Inst) -> Option<Action> {
    let constant = |index: usize| inst.args().get(index)?.as_u64();
    let dpp = |dpp: Dpp| -> Permutation {
        Box::new(move |lane, present, x| Some(dpp.pick(lane, x.len(), present)))
    };
    let controlled = |first: usize| {
        let bounds = Bounds { gives_zero: constant(first + 3)? != 0, reads_idle_lanes: false };
        Some(Dpp {
            pattern: DppPattern::Control(constant(first)?),
            rows: constant(first + 1)?,
            banks: constant(first + 2)?,
            bounds,
        })
    };
    let (source, pick): (usize, Permutation) = match name {
        "readfirstlane" => {
            (0, Box::new(|_, present, _| Some(Pick::From(present.trailing_zeros() as usize))))
        }
        "readlane" => (
            0,
            Box::new(|lane, present, x| {
                let is_uniform = ones(present).all(|other| x[other][1] == x[lane][1]);
                is_uniform.then_some(Pick::From(x[lane][1] as usize))
            }),
        ),
        "update.dpp" => (1, dpp(controlled(2)?)),
        "mov.dpp" => {
            // A lane that is not written has no value of its own to keep.
            let moved = dpp(controlled(1)?);
            (
                0,
                Box::new(move |lane, present, x| {
                    moved(lane, present, x).filter(|&pick| pick != Pick::Nothing)
                }),
            )
        }
        "mov.dpp8" => {
            let bounds = Bounds { gives_zero: true, reads_idle_lanes: false };
            (0, dpp(Dpp { pattern: DppPattern::Eight(constant(1)?), rows: 15, banks: 15, bounds }))
        }
        "permlane16" | "permlanex16" => {
            let bounds =
                Bounds { reads_idle_lanes: constant(4)? != 0, gives_zero: constant(5)? != 0 };
            let crosses = name.contains('x');
            (
                1,
                Box::new(move |lane, present, x| {
                    let is_uniform = ones(present).all(|other| x[other][2..] == x[lane][2..]);
                    is_uniform.then(|| {
                        bounds.permute_row(lane, x[lane][3] << 32 | x[lane][2], crosses, present)
                    })
                }),
            )
        }
        "permlane64" => (0, Box::new(|lane, _, _| Some(Pick::From(lane ^ 32)))),
        _ => return None,
    };
    Some(Action::Permute { pick, source })
}

fn cross_lane(name: &str, kind: Kind) -> Option<Exchange> {
    Some(match (name, kind) {
        ("ds.bpermute", _) => exchange(|lane, present, x| {
            of_lane(gcn::permuted_lane(x[lane][0], x.len()), 1, present, x)
        }),
        ("ds.swizzle", _) => exchange(|lane, present, x| {
            of_lane(gcn::swizzled_lane(lane, x[lane][1])?, 0, present, x)
        }),
        ("writelane", _) => exchange(|lane, present, x| {
            let first = x[present.trailing_zeros() as usize];
            let is_uniform = ones(present).all(|other| x[other][..2] == first[..2]);
            let value = if first[1] == lane as u64 { first[0] } else { x[lane][2] };
            (is_uniform && first[1] < x.len() as u64).then_some(value)
        }),
        ("ballot", _) => exchange(|_, present, x| ballot(present, |lane| x[lane][0] != 0)),
        // The predicates are numbered as in LLVM's `CmpInst`.
        ("fcmp", Kind::Float(format)) => exchange(move |lane, present, x| {
            let holds =
                super::real::relations(u8::try_from(x[lane][2]).ok().filter(|&code| code < 16)?);
            ballot(present, |lane| holds.intersects(format.relation(x[lane][0], x[lane][1])))
        }),
        ("icmp", Kind::Int(bits)) => exchange(move |lane, present, x| {
            let predicate = (x[lane][2] as usize).checked_sub(32)?;
            let names = ["eq", "ne", "gt", "ge", "lt", "le", "gt", "ge", "lt", "le"];
            let holds = Relation::named(names.get(predicate)?)?;
            let operand =
                |lane: usize, side: usize| Known::of(x[lane][side]).number(bits, predicate >= 6);
            ballot(present, |lane| holds.holds(operand(lane, 0), operand(lane, 1)).decide())
        }),
        _ => return None,
    })
}
