//! Float operations on unknowns. Each takes the plainest of the results that the IR allows.

use isel_solver::float::{NEAREST, Real, Round};
use isel_solver::{Term, Word};

use super::{Evaluator, derived, lanewise};
use crate::ir::{Denormals, Function, Inst, Op};
use crate::sim::Family;
use crate::sim::interpreter::real::relations;
use crate::sim::launch::Kind;
use crate::sim::proof::memory::Lane;
use crate::sim::stop::{Step, Stop};

type Arithmetic = fn(&[Real<Term>]) -> Real<Term>;

/// With its number of operands.
fn arithmetic(name: &str) -> Option<(usize, Arithmetic)> {
    Some(match name {
        "fadd" => (2, |x| x[0].add(x[1], NEAREST)),
        "fsub" => (2, |x| x[0].sub(x[1], NEAREST)),
        "fmul" => (2, |x| x[0].mul(x[1], NEAREST)),
        "fdiv" => (2, |x| x[0].div(x[1], NEAREST)),
        "fma" | "fmuladd" => (3, |x| x[0].fma(x[1], x[2], NEAREST)),
        "sqrt" => (1, |x| x[0].sqrt(NEAREST)),
        "minnum" | "minimumnum" => (2, |x| x[0].extreme(x[1], false)),
        "maxnum" | "maximumnum" => (2, |x| x[0].extreme(x[1], true)),
        "minimum" => (2, |x| x[0].extreme_or_nan(x[1], false)),
        "maximum" => (2, |x| x[0].extreme_or_nan(x[1], true)),
        "floor" => (1, |x| x[0].integral(Round::TowardNegative)),
        "ceil" => (1, |x| x[0].integral(Round::TowardPositive)),
        "trunc" => (1, |x| x[0].integral(Round::TowardZero)),
        "round" => (1, |x| x[0].integral(Round::NearestTiesToAway)),
        "rint" | "nearbyint" | "roundeven" => (1, |x| x[0].integral(NEAREST)),
        _ => return None,
    })
}

impl Evaluator<'_> {
    /// `name` is a keyword, or an intrinsic's name without `llvm.` and type suffixes.
    pub(super) fn on_floats(
        &self,
        function: &Function,
        inst: &Inst,
        name: &str,
        operands: &[Vec<Lane>],
    ) -> Step<Vec<Lane>> {
        let not_modelled = || Stop::not_modelled(format_args!("`{name}` in a proof"));
        let from = self
            .interpreter
            .kind(function.type_of(inst.operands.first().ok_or_else(not_modelled)?))?;
        let to = self.interpreter.kind(&inst.ty)?;
        let flushed = |real: Real<Term>, is_result: bool| {
            let mode = function.denormal_mode(real.format == isel_solver::float::Format::F32);
            let half = if is_result { mode.output } else { mode.input };
            real.flush_if(
                half == Denormals::PreserveSign || self.interpreter.family == Family::R600,
            )
        };
        let exactly = |compute: &dyn Fn(&[Lane]) -> Term| {
            Ok(lanewise(operands, |x| derived((compute(x), Term::of(0)), x)))
        };
        let Kind::Float(format) = from else {
            let (Kind::Float(format), "sitofp" | "uitofp") = (to, name) else {
                return Err(not_modelled());
            };
            return exactly(&|x| {
                Real::of_integer(format, x[0].bits, from.bits(), name == "sitofp", NEAREST).bits
            });
        };
        let real = |lane: &Lane| Real::new(format, lane.bits);
        let operand = |lane: &Lane| flushed(real(lane), false);
        match (name, to, &inst.op) {
            ("fneg", ..) => exactly(&|x| real(&x[0]).negated().bits),
            ("fabs", ..) => exactly(&|x| real(&x[0]).abs().bits),
            ("copysign", ..) if operands.len() == 2 => {
                exactly(&|x| real(&x[0]).with_sign(real(&x[1]).sign()).bits)
            }
            ("is.fpclass", ..) if operands.len() == 2 => {
                exactly(&|x| (real(&x[0]).class() & x[1].bits).differs(0))
            }
            (_, _, Op::FCmp(predicate)) => {
                exactly(&|x| operand(&x[0]).compare(relations(*predicate as u8), operand(&x[1])))
            }
            ("fpext" | "fptrunc", Kind::Float(to), _) => {
                exactly(&|x| flushed(operand(&x[0]).convert(to, NEAREST), true).bits)
            }
            ("fptosi" | "fptoui" | "fptosi.sat" | "fptoui.sat", Kind::Int(bits @ ..=64), _) => {
                Ok(lanewise(operands, |x| {
                    let whole = operand(&x[0]).whole(Round::TowardZero);
                    let limited = whole.saturate(bits, name.starts_with("fptosi"));
                    let is_poison = Term::of(!name.ends_with("sat"))
                        & (limited.differs(whole) | real(&x[0]).is_nan());
                    derived((limited.low(bits), is_poison), x)
                }))
            }
            _ => {
                let (_, compute) = arithmetic(name)
                    .filter(|&(count, _)| count == operands.len())
                    .ok_or_else(not_modelled)?;
                exactly(&|x| {
                    flushed(compute(&x.iter().map(operand).collect::<Vec<_>>()), true).bits
                })
            }
        }
    }
}
