//! Calls and intrinsics on unknowns.

use isel_solver::{Term, Word, assume};

use super::{Evaluator, certain, derived, lanewise, regroup};
use crate::ir::{BinaryOp, Flags, Function, Inst};
use crate::sim::bits::dot_product;
use crate::sim::domain::Bus;
use crate::sim::interpreter::intrinsics::{WITHOUT_EFFECT, base_name};
use crate::sim::interpreter::signature::pointee;
use crate::sim::interpreter::{Interpreter, amd, integer, nvvm};
use crate::sim::launch::Kind;
use crate::sim::memory::ThreadId;
use crate::sim::proof::memory::Lane;
use crate::sim::ptx::SpecialRegister;
use crate::sim::stop::{Step, Stop};
use crate::sim::{Family, gcn};

const MOST_COPIED_BYTES: i128 = 512;

impl Interpreter {
    /// Whether any function reads its coordinates or the sizes of its launch.
    pub fn asks_about_launch(&self) -> bool {
        let mut insts = self
            .module
            .definitions()
            .flat_map(|function| function.inst_ids().map(|id| &function[id]));
        insts.any(|inst| {
            inst.callee().is_some_and(|name| {
                name.starts_with("llvm.") && inst.args().is_empty() && !inst.ty.is_void()
            })
        })
    }
}

impl Evaluator<'_> {
    pub(super) fn call(
        &mut self,
        function: &Function,
        inst: &Inst,
        operands: &[Vec<Lane>],
    ) -> Step<Vec<Lane>> {
        let name = inst
            .callee()
            .ok_or_else(|| Stop::not_modelled("inline assembly or an indirect call in a proof"))?;
        if let Some(name) = name.strip_prefix("llvm.") {
            let result = self.intrinsic(function, inst, name, operands)?;
            return result
                .ok_or_else(|| Stop::not_modelled(format_args!("`llvm.{name}` in a proof")));
        }
        let interpreter = self.interpreter;
        let is_callable = |callee: &&Function| {
            !callee.is_declaration()
                && callee.error.is_none()
                && callee.params.len() == operands.len()
                && !callee.variadic
        };
        let callee = interpreter.module.function(name).filter(is_callable);
        let callee = callee
            .ok_or_else(|| Stop::not_modelled(format_args!("the external function `@{name}`")))?;
        let types_agree = callee.result == inst.ty
            && callee
                .params
                .iter()
                .zip(inst.args())
                .all(|(param, arg)| param.ty == *function.type_of(arg));
        if !types_agree {
            return Err(Stop::undefined("calls a function with the wrong arguments"));
        }
        let mut arguments = operands.to_vec();
        for (argument, param) in arguments.iter_mut().zip(&callee.params) {
            if let Some((ty, space)) =
                pointee(callee, param, interpreter.family).zip(param.ty.address_space())
            {
                let size = interpreter.module.layout.alloc_size(ty);
                let source = self.locate(argument[0], &param.ty, size, 1)?;
                let bytes = self.memory.read_lanes(source, size as usize);
                argument[0] = self.copy_in(bytes, space);
            }
        }
        self.enter(callee, arguments)
    }

    /// `full_name` is without `llvm.`. `None` if it is not modelled.
    fn intrinsic(
        &mut self,
        function: &Function,
        inst: &Inst,
        full_name: &str,
        operands: &[Vec<Lane>],
    ) -> Step<Option<Vec<Lane>>> {
        let name = base_name(full_name);
        if WITHOUT_EFFECT.iter().any(|prefix| name.starts_with(prefix)) {
            return Ok(Some(Vec::new()));
        }
        let ty = inst.args().first().map_or(&inst.ty, |value| function.type_of(value));
        let zero = Term::of(0);
        let three =
            |x: &[Lane]| std::array::from_fn(|index| x.get(index).map_or(zero, |lane| lane.bits));
        Ok(Some(match (name.split_once('.').unwrap_or((name, "")), operands) {
            (("nvvm" | "amdgcn" | "r600", rest), _) => {
                return self.target_intrinsic(function, inst, (rest, full_name), operands);
            }
            (("trap" | "debugtrap" | "ubsantrap", _), _) => return Err(Stop::undefined("traps")),
            (_, []) => return Ok(None),
            (("assume", _), [condition]) => {
                assume(certain(condition[0])?);
                Vec::new()
            }
            (("expect" | "ssa" | "launder" | "strip", _), [value, ..]) => value.clone(),
            (("memcpy" | "memmove" | "memset", _), [to, from, length, ..]) => {
                let Some(length @ 1..=MOST_COPIED_BYTES) = length[0].bits.known() else {
                    return Ok(None);
                };
                let align = |index: usize| {
                    inst.call()
                        .and_then(|call| call.arg_attributes[index].int("align"))
                        .unwrap_or(1)
                };
                let mut bytes = vec![from[0]; length as usize];
                if !name.starts_with("memset") {
                    let source = self.locate(
                        from[0],
                        function.type_of(&inst.operands[1]),
                        length as u64,
                        align(1),
                    )?;
                    bytes = self.memory.read_lanes(source, length as usize);
                }
                let target = self.locate(to[0], ty, length as u64, align(0))?;
                self.memory.write_lanes(target, bytes);
                Vec::new()
            }
            ((operation, "with.overflow"), [_, _]) => {
                let (Some(op), bits) =
                    (operation.get(1..).and_then(BinaryOp::from_keyword), self.bits(ty)?)
                else {
                    return Ok(None);
                };
                let values = lanewise(operands, |x| {
                    derived(integer::arithmetic(op, Flags::empty(), bits, x[0].bits, x[1].bits), x)
                });
                let flags = lanewise(operands, |x| {
                    derived(
                        (
                            integer::overflows(
                                op,
                                x[0].bits,
                                x[1].bits,
                                bits,
                                name.starts_with('s'),
                            ),
                            zero,
                        ),
                        x,
                    )
                });
                [values, flags].concat()
            }
            _ if ty.is_float() => self.on_floats(function, inst, name, operands)?,
            (("vector", rest), [lanes]) => {
                let (step, bits) =
                    (rest.strip_prefix("reduce.").unwrap_or_default(), self.bits(ty)?);
                let combine = |a: Lane, b: Lane| match BinaryOp::from_keyword(step) {
                    Some(op) => Some(derived(
                        integer::arithmetic(op, Flags::empty(), bits, a.bits, b.bits),
                        &[a, b],
                    )),
                    None => {
                        Some(derived(integer::named(step)?([a.bits, b.bits, zero], bits), &[a, b]))
                    }
                };
                return Ok(lanes[1..]
                    .iter()
                    .try_fold(lanes[0], |all, &lane| combine(all, lane))
                    .map(|lane| vec![lane]));
            }
            _ => {
                let Some(operation) = integer::named::<Term>(name) else { return Ok(None) };
                let (bits, result_bits) = (self.bits(ty)?, self.bits(&inst.ty)?);
                lanewise(operands, |x| {
                    let (value, is_poison) = operation(three(x), bits);
                    derived((value.low(result_bits), is_poison), x)
                })
            }
        }))
    }

    /// `name` is without the target's prefix and the type suffixes.
    fn target_intrinsic(
        &mut self,
        function: &Function,
        inst: &Inst,
        (name, full_name): (&str, &str),
        operands: &[Vec<Lane>],
    ) -> Step<Option<Vec<Lane>>> {
        let (interpreter, launch, thread) = (self.interpreter, self.launch, ThreadId::default());
        let is_ptx = interpreter.family == Family::Ptx;
        if operands.is_empty() {
            let value = match name {
                "implicitarg.ptr" if interpreter.family == Family::Gcn => {
                    Some(Term::of(self.memory.place(&gcn::implicit_arguments(launch))))
                }
                "dispatch.ptr" => Some(Term::of(self.memory.place(&gcn::dispatch_packet(launch)))),
                _ if is_ptx => name
                    .strip_prefix("read.")
                    .and_then(nvvm::special_register)
                    .and_then(|register| match register {
                        SpecialRegister::Measure(..) => Some(register.read(launch, thread)),
                        SpecialRegister::OfThread(_) => None,
                    }),
                _ => amd::measures(name)
                    .map(|asked| amd::measured::<Term>(asked, launch, thread).low(32)),
            };
            return Ok(value.map(|value| vec![Lane::exact(value)]));
        }
        let ty = function.type_of(&inst.operands[0]);
        if name.starts_with("ldg.") || name.starts_with("ldu.") {
            let (shape, align) = (
                interpreter.shape(&inst.ty)?,
                inst.args().get(1).and_then(|align| align.as_u64()).unwrap_or(1),
            );
            let target = self.locate(operands[0][0], ty, shape.size, align.max(1))?;
            return Ok(Some(self.load(target, &shape)));
        }
        let (Ok(kind), Ok(result)) = (interpreter.kind(ty), interpreter.kind(&inst.ty)) else {
            return Ok(None);
        };
        let mut registers = Vec::new();
        for (lanes, argument) in operands.iter().zip(inst.args()) {
            registers.push(regroup(lanes, self.bits(function.type_of(argument))?, 128)[0]);
        }
        let x = |index: usize| registers.get(index).map_or(Term::of(0), |register| register.bits);
        let value = match name {
            _ if is_ptx => interpreter
                .ptx_definition(&full_name[5..], inst)
                .map(|(computation, order)| computation.evaluate(order.map(x))),
            "sudot4" | "sudot8" => {
                let sum = dot_product(
                    [x(1), x(3)],
                    if name == "sudot4" { 8 } else { 4 },
                    [x(0).decide(), x(2).decide()],
                );
                Some(amd::accumulate(sum, x(4), true, x(5)))
            }
            _ if matches!(kind, Kind::Int(_)) && result.bits() <= 32 => {
                amd::mnemonic(name, &kind.to_string())
                    .and_then(|mnemonic| gcn::lane_function::<Term>(&mnemonic, false))
                    .map(|compute| compute([0, 1, 2].map(x)))
            }
            _ => None,
        };
        let Some(value) = value else { return Ok(None) };
        self.by_definition.insert(format!("llvm.{full_name}"));
        let bits = result.bits() * inst.ty.lanes().unwrap_or(1);
        Ok(Some(regroup(
            &[derived((value.low(bits), Term::of(0)), &registers)],
            bits,
            result.bits(),
        )))
    }
}
