//! The intrinsics that belong to no target.

use super::code::{Action, Lanewise, Slots, lanewise};
use super::decode::Decoder;
use super::integer;
use super::real::Rules;
use super::scalar::{Scalar, regroup};
use crate::ir::{BinaryOp, Flags, Inst, Type};
use crate::sim::bits::mask;
use crate::sim::launch::Kind;
use crate::sim::stop::{Step, Stop};
use isel_solver::{Known, Word};

pub(super) const WITHOUT_EFFECT: &[&str] = &[
    "dbg.",
    "lifetime.",
    "invariant.",
    "experimental.noalias.",
    "donothing",
    "sideeffect",
    "prefetch",
];

/// `name` without the suffixes that spell its overloaded types.
pub(super) fn base_name(mut name: &str) -> &str {
    while let Some((base, suffix)) = name.rsplit_once('.') {
        let rest = suffix.strip_prefix("bf").or_else(|| suffix.strip_prefix(['i', 'f', 'p', 'v']));
        let is_digit = |c: char| c.is_ascii_digit();
        let is_type =
            rest.is_some_and(|rest| rest.starts_with(is_digit) && rest.ends_with(is_digit));
        // In `amdgcn.mul.i24` the width is part of the name.
        if !is_type || suffix == "i24" && base.starts_with("amdgcn.mul") {
            break;
        }
        name = base;
    }
    name
}

/// How many operands a lanewise intrinsic takes.
fn arity(name: &str) -> usize {
    match name {
        "fma" | "fmuladd" | "fshl" | "fshr" => 3,
        "copysign" | "pow" | "powi" | "ldexp" | "is.fpclass" => 2,
        _ if name.starts_with("min") || name.starts_with("max") || name.ends_with("overflow") => 2,
        _ => 1,
    }
}

impl Decoder<'_> {
    /// `full_name` is without `llvm.`.
    pub fn intrinsic(
        &mut self,
        full_name: &str,
        inst: &Inst,
        output: Slots,
        is_used: bool,
    ) -> Step {
        if WITHOUT_EFFECT.iter().any(|prefix| full_name.starts_with(prefix)) {
            return Ok(());
        }
        let not_modelled = || Stop::not_modelled(format_args!("`llvm.{full_name}`"));
        let mut inputs = self.all_slots(inst.args())?;
        let name = base_name(full_name);
        let action = match name.split_once('.').unwrap_or((name, "")) {
            // Unlike its siblings, this one follows the function's denormal mode.
            ("nvvm", "sqrt.f") => self.generic("sqrt", inst)?,
            ("nvvm", _) => self.nvvm(&full_name[5..], inst, &mut inputs, is_used)?,
            ("amdgcn", rest) if rest.contains("buffer") => {
                return self
                    .buffer_intrinsic(rest, inst, (inputs, output), is_used)
                    .ok_or_else(not_modelled);
            }
            ("amdgcn", _) if let Some(product) = self.matrix_product(&full_name[7..], inst) => {
                Some(product)
            }
            ("amdgcn" | "r600", rest) => self.amd(rest, inst, &mut inputs)?,
            ("trap" | "debugtrap" | "ubsantrap", _) => return Err(Stop::undefined("traps")),
            _ if inputs.len() < arity(name) => None,
            ("assume", _) => {
                let check: Lanewise = Box::new(|x| match x[0] == Scalar::exact(1) {
                    true => Ok(x[0]),
                    false => Err(Stop::undefined("assumes something false")),
                });
                let condition = inputs[0];
                self.emit(Action::Lanewise(check), inputs, condition);
                return Ok(());
            }
            (_, "with.overflow") => return self.with_overflow(name, inst, inputs, output),
            ("frexp", _) => {
                let rules = self.rules(inst, self.function.type_of(&inst.operands[0]))?;
                let bits =
                    self.interpreter.kind(inst.ty.member(1).ok_or_else(not_modelled)?)?.bits();
                let part = |index: usize| lanewise(move |x| rules.frexp(x[0], bits)[index]);
                self.emit_pair([part(0), part(1)], inputs, output);
                return Ok(());
            }
            _ => self.generic(name, inst)?,
        };
        self.emit(action.ok_or_else(not_modelled)?, inputs, output);
        Ok(())
    }

    fn emit_pair(&mut self, computations: [Lanewise; 2], inputs: Vec<Slots>, output: Slots) {
        let half = output.count / 2;
        for (index, compute) in computations.into_iter().enumerate() {
            self.emit(Action::Lanewise(compute), inputs.clone(), output.part(index * half, half));
        }
    }

    fn with_overflow(
        &mut self,
        name: &str,
        inst: &Inst,
        inputs: Vec<Slots>,
        output: Slots,
    ) -> Step {
        let op = name.get(1..4).and_then(BinaryOp::from_keyword);
        let op = op.ok_or_else(|| Stop::not_modelled(format_args!("`llvm.{name}`")))?;
        let (bits, is_signed) = (self.kind_of(&inst.operands[0])?.bits(), name.starts_with('s'));
        let overflow = lanewise(move |x| {
            Scalar::derived(
                Some(
                    integer::overflows(
                        op,
                        Known::of_bits(x[0].bits),
                        Known::of_bits(x[1].bits),
                        bits,
                        is_signed,
                    )
                    .bits(),
                ),
                x,
            )
        });
        self.emit_pair([integer::binary(op, Flags::empty(), bits), overflow], inputs, output);
        Ok(())
    }

    fn generic(&mut self, name: &str, inst: &Inst) -> Step<Option<Action>> {
        let args = inst.args();
        let pointer = |index: usize| {
            let align = inst.call().and_then(|call| call.arg_attributes[index].int("align"));
            self.pointer(&args[index], align.unwrap_or(1))
        };
        Ok(Some(match name {
            "memcpy" | "memmove" | "memcpy.inline" if args.len() > 2 => {
                Action::Copy([pointer(0), pointer(1)])
            }
            "memset" | "memset.inline" if args.len() > 2 => Action::Set(pointer(0)),
            "expect"
            | "ssa.copy"
            | "arithmetic.fence"
            | "launder.invariant.group"
            | "strip.invariant.group" => Action::Lanewise(lanewise(|x| x[0])),
            "vector.reverse" => Action::Whole(Box::new(|x| x.iter().rev().copied().collect())),
            "vector.extract" | "vector.insert" => {
                let lanes = |ty: &Type| ty.lanes().unwrap_or(1) as usize;
                let (whole, start) = (
                    lanes(self.function.type_of(&args[0])),
                    args[args.len() - 1].as_u64().unwrap_or(0) as usize,
                );
                let part =
                    lanes(if args.len() == 3 { self.function.type_of(&args[1]) } else { &inst.ty });
                match args.len() {
                    _ if start.saturating_add(part) > whole => return Ok(None),
                    3 => Action::Whole(Box::new(move |x| {
                        [&x[..start], &x[whole..whole + part], &x[start + part..whole]].concat()
                    })),
                    _ => Action::Whole(Box::new(move |x| x[start..start + part].to_vec())),
                }
            }
            "convert.from.fp16" => {
                let (from, to) = (self.rules(inst, &Type::F16)?, self.rules(inst, &inst.ty)?);
                Action::Lanewise(lanewise(move |x| from.convert(to, x)))
            }
            "convert.to.fp16" => {
                let from = self.rules(inst, self.function.type_of(&args[0]))?;
                let to = self.rules(inst, &Type::F16)?;
                Action::Lanewise(lanewise(move |x| from.convert(to, x)))
            }
            _ => match name.strip_prefix("vector.reduce.") {
                Some(step) => return self.reduction(step, inst),
                None => return Ok(self.elementwise(name, inst)?.map(Action::Lanewise)),
            },
        }))
    }

    fn elementwise(&self, name: &str, inst: &Inst) -> Step<Option<Lanewise>> {
        let ty = self.function.type_of(&inst.operands[0]);
        let (Ok(kind), Ok(result)) = (self.interpreter.kind(ty), self.interpreter.kind(&inst.ty))
        else {
            return Ok(None);
        };
        if !ty.is_float() {
            return Ok(integer::intrinsic(name, kind.bits(), result.bits()));
        }
        let rules = self.rules(inst, ty)?;
        if let "ldexp" | "powi" = name {
            let bits = self.kind_of(&inst.operands[1])?.bits();
            let compute = if name == "powi" { Rules::whole_power } else { Rules::ldexp };
            return Ok(Some(lanewise(move |x| compute(rules, x, bits))));
        }
        Ok(rules.intrinsic(name, result.bits()).filter(|_| inst.args().len() == arity(name)))
    }

    fn reduction(&self, step: &str, inst: &Inst) -> Step<Option<Action>> {
        let bits = self.interpreter.kind(&inst.ty)?.bits();
        let combine = match (BinaryOp::from_keyword(step), step) {
            (Some(op), _) if op.is_float() => {
                let rules = self.rules(inst, &inst.ty)?;
                return Ok(Some(Action::Whole(Box::new(move |x| vec![rules.reduce(op, x)]))));
            }
            (Some(op), _) => Some(integer::binary(op, Flags::empty(), bits)),
            (_, "fmin" | "fmax") => {
                self.rules(inst, &inst.ty)?.intrinsic(&format!("{}num", &step[1..]), bits)
            }
            (_, "fminimum" | "fmaximum") => self.rules(inst, &inst.ty)?.intrinsic(&step[1..], bits),
            _ => integer::intrinsic(step, bits, bits),
        };
        Ok(combine.map(|combine| {
            Action::Whole(Box::new(move |x| {
                vec![x[1..].iter().fold(x[0], |a, &b| combine(&[a, b]).unwrap_or(Scalar::POISON))]
            }))
        }))
    }

    /// An intrinsic that is defined as a machine instruction, on operands packed into registers.
    pub fn as_instruction(
        &self,
        inst: &Inst,
        compute: impl Fn([Known; 4]) -> Known + Send + Sync + 'static,
    ) -> Step<Option<Action>> {
        let packing = |ty: &Type| -> Step<(Kind, usize)> {
            Ok((self.interpreter.kind(ty)?, ty.lanes().unwrap_or(1) as usize))
        };
        let operands = inst.args().iter().take(4).map(|arg| packing(self.function.type_of(arg)));
        let operands = operands.collect::<Step<Vec<_>>>()?;
        let (kind, count) = packing(&inst.ty)?;
        let bits = kind.bits() * count as u32;
        Ok((bits <= 64).then(|| {
            Action::Whole(Box::new(move |mut x| {
                let mut registers = [Scalar::exact(0); 4];
                for (register, &(kind, count)) in registers.iter_mut().zip(&operands) {
                    *register = regroup(&x[..count], kind.bits(), 64)[0];
                    x = &x[count..];
                }
                let result =
                    compute(registers.map(|register| Known::of_bits(register.bits))).bits();
                let result = Scalar::derived(Some(result & mask(bits)), &registers);
                regroup(&[result], bits, kind.bits())
                    .into_iter()
                    .map(|lane| lane.with_any_nan(kind))
                    .collect()
            }))
        }))
    }
}

/// An action that does nothing.
pub(super) fn nothing() -> Action {
    Action::Whole(Box::new(|_| Vec::new()))
}
