//! The `amdgcn` and `r600` intrinsics.

use super::code::{Action, Exchange, Slots, lanewise};
use super::decode::Decoder;
use super::intrinsics::nothing;
use super::scalar::Scalar;
use crate::ir::Inst;
use crate::sim::bits::{dot_product, mask, number, ones, saturate};
use crate::sim::float::{Format, Relation};
use crate::sim::gcn;
use crate::sim::launch::{Kind, Launch};
use crate::sim::memory::{Address, Space, ThreadId};
use crate::sim::stop::Step;

/// Where the interpreter keeps the implicit arguments and the dispatch packet.
pub(super) const IMPLICIT_ARGUMENTS: u64 = 0x0700_0000;
pub(super) const DISPATCH_PACKET: u64 = 0x0710_0000;

fn query(name: &str) -> Option<Action> {
    let (name, axis) = name.strip_prefix("read.").unwrap_or(name).rsplit_once('.')?;
    let axis = ["x", "y", "z"].iter().position(|&known| known == axis)?;
    let read: fn(&Launch, ThreadId, usize) -> u32 = match name {
        "workitem.id" | "tidig" => |launch, thread, axis| launch.thread_coordinates(thread)[axis],
        "workgroup.id" | "tgid" => |launch, thread, axis| launch.block_coordinates(thread)[axis],
        "local.size" => |launch, _, axis| launch.block[axis],
        "ngroups" => |launch, _, axis| launch.grid[axis],
        "global.size" => |launch, _, axis| launch.grid[axis] * launch.block[axis],
        _ => return None,
    };
    Some(Action::Query(Box::new(move |launch, thread| {
        Scalar::exact(read(launch, thread, axis).into())
    })))
}

/// The instruction that defines an intrinsic whose first operand has the type `ty`.
fn mnemonic(name: &str, ty: &str) -> Option<String> {
    Some(match name {
        "rcp" | "rsq" | "sqrt" | "sin" | "cos" | "log" | "fract" | "ldexp" => {
            format!("v_{name}_{ty}")
        }
        "exp2" => format!("v_exp_{ty}"),

        "frexp.mant" | "div.fixup" => format!("v_{}_{ty}", name.replace('.', "_")),
        "frexp.exp" => format!("v_frexp_exp_i32_{ty}"),
        "fmul.legacy" => "v_mul_legacy_f32".to_owned(),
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
                    let sum = dot_product(
                        [x[1].bits as u64, x[3].bits as u64],
                        bits,
                        [x[0].bits != 0, x[2].bits != 0],
                    );
                    let sum = accumulate(sum, x[4].bits as u64, true, x[5].bits != 0);
                    Scalar::derived(Some(sum.into()), x)
                }))
            }
            "sdot2" | "udot2" | "sdot4" | "udot4" | "sdot8" | "udot8" => {
                let (is_signed, bits) =
                    (name.starts_with('s'), 32 / u32::from(name.as_bytes()[4] - b'0'));
                return self.as_instruction(inst, move |[a, b, c, clamp]| {
                    accumulate(dot_product([a, b], bits, [is_signed; 2]), c, is_signed, clamp != 0)
                });
            }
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
                    if clamp != 0 { Format::F32.saturate(sum) } else { sum }
                }),
            ("class", Kind::Float(format)) => self.as_instruction(inst, move |[a, b, ..]| {
                (u64::from(format.class(a)) & b != 0).into()
            }),
            // With a NaN the hardware gives a minimum, which compilers do not keep to.
            ("fmed3", Kind::Float(format)) => Ok(Some(Action::Lanewise(lanewise(move |x| {
                let mut sorted: Vec<_> = x.iter().map(|scalar| scalar.bits as u64).collect();
                sorted.sort_by_key(|&bits| format.rank(bits));
                let is_plain = |&bits: &u64| {
                    !format.is_nan(bits) && !format.is_denormal(bits) && bits != format.sign()
                };
                Scalar::derived(
                    Some(sorted[sorted.len() / 2].into()),
                    if sorted.iter().all(is_plain) { x } else { &[Scalar::UNDEF] },
                )
            })))),
            ("bitop3", _) => self.as_instruction(inst, |[a, b, c, table]| {
                crate::sim::bits::truth_table(table, a, b, c)
            }),
            _ => match mnemonic(name, &ty)
                .filter(|_| result.bits() <= kind.bits().max(32))
                .and_then(|name| gcn::lane_function(&name, flushes))
            {
                Some(compute) => self.as_instruction(inst, move |[a, b, c, _]| compute([a, b, c])),
                None => Ok(None),
            },
        }
    }
}

fn accumulate(sum: i128, addend: u64, is_signed: bool, clamp: bool) -> u64 {
    let total = sum + number(addend, 32, is_signed);
    (if clamp { saturate(total, 32, is_signed) } else { total }) as u64 & 0xffff_ffff
}

fn cross_lane(name: &str, kind: Kind) -> Option<Exchange> {
    Some(match (name, kind) {
        ("readfirstlane", _) => {
            exchange(|_, present, x| of_lane(present.trailing_zeros() as usize, 0, present, x))
        }
        ("readlane", _) => exchange(|_, present, x| {
            let first = x[present.trailing_zeros() as usize][1];
            let is_uniform = ones(present).all(|lane| x[lane][1] == first);
            of_lane(first as usize, 0, present, x).filter(|_| is_uniform && first < x.len() as u64)
        }),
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
        ("icmp", Kind::Int(bits)) => exchange(move |lane, present, x| {
            let predicate = (x[lane][2] as usize).checked_sub(32)?;
            let names = ["eq", "ne", "gt", "ge", "lt", "le", "gt", "ge", "lt", "le"];
            let holds = Relation::named(names.get(predicate)?)?;
            let operand = |lane: usize, side: usize| number(x[lane][side], bits, predicate >= 6);
            ballot(present, |lane| {
                holds.intersects(Relation::of(operand(lane, 0), operand(lane, 1)))
            })
        }),
        _ => return None,
    })
}
