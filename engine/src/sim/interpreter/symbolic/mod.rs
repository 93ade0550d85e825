//! Runs one thread of IR on unknowns, along one way through its branches.
//!
//! Undefined behaviour narrows the path to the inputs that avoid it. Where the IR leaves a choice,
//! as for `undef` in arithmetic or a frozen poison, one value stands for all. That can cost a
//! proof, but cannot make a false one.

mod calls;
mod floats;
mod memory;

use std::collections::BTreeSet;

use isel_solver::{Term, Word, assume};
use rustc_hash::FxHashMap;

use super::pure::{member_scalars, scalar_count};
use super::scalar::Slack;
use super::{Interpreter, integer};
use crate::ir::{
    Attributes, CastOp, Constant, ConstantKind, Function, Inst, InstId, Op, Type, Value,
};
use crate::sim::launch::{Launch, Signature};
use crate::sim::memory::{Space, ThreadId};
use crate::sim::proof::memory::{Lane, Unknown};
use crate::sim::stop::{Place, Step, Stop};

const MOST_NESTED_CALLS: usize = 16;
const MOST_LANES: usize = 4096;

pub(crate) struct Evaluator<'a> {
    interpreter: &'a Interpreter,
    launch: &'a Launch,
    pub memory: Unknown,
    /// The address and size of each access so far.
    pub accesses: Vec<(Space, Term, u64)>,
    /// The intrinsics met that are defined as an instruction.
    pub by_definition: BTreeSet<String>,
    /// The start and size of each stack object.
    objects: Vec<(u64, u64)>,
    /// Whether a generic pointer to shared or private memory has been made.
    has_local_generic: bool,
    /// The generic pointers that are arguments, or are offset from one.
    outside_pointers: Vec<Term>,
    depth: usize,
}

struct Frame<'a> {
    function: &'a Function,
    parameters: Vec<Vec<Lane>>,
    values: FxHashMap<InstId, Vec<Lane>>,
}

/// The result of an operation that is poison if any operand is.
fn derived((bits, is_poison): (Term, Term), operands: &[Lane]) -> Lane {
    let is_poison = is_poison | Term::any(operands.iter().map(|operand| operand.is_poison));
    Lane { bits, is_poison, is_open: is_poison }
}

fn poison() -> Lane {
    derived((Term::of(0), Term::of(1)), &[])
}

/// Applies `operation` to each lane of the operands. A scalar serves every lane.
fn lanewise(operands: &[Vec<Lane>], mut operation: impl FnMut(&[Lane]) -> Lane) -> Vec<Lane> {
    let count = operands.iter().map(Vec::len).max().unwrap_or(0);
    (0..count)
        .map(|index| {
            operation(
                &operands.iter().map(|lanes| lanes[index.min(lanes.len() - 1)]).collect::<Vec<_>>(),
            )
        })
        .collect()
}

/// Cuts the bits of `lanes`, each `from` bits wide, into pieces of `to` bits, padding with zeros.
fn regroup(lanes: &[Lane], from: u32, to: u32) -> Vec<Lane> {
    let total = lanes.len() as u32 * from;
    let piece = |start: u32| {
        let (first, last) = (start / from, ((start + to).min(total) - 1) / from);
        let shifted = |index: u32| match (index * from).checked_sub(start) {
            Some(up) => lanes[index as usize].bits << up,
            None => lanes[index as usize].bits.shift_in_zeros(Term::of(start - index * from), from),
        };
        let parts = &lanes[first as usize..=last as usize];
        let whole = derived((Term::any((first..=last).map(shifted)).low(to), Term::of(0)), parts);
        Lane {
            is_open: whole.is_open | Term::any(parts.iter().map(|part| part.is_open ^ 1)) ^ 1,
            ..whole
        }
    };
    (0..total).step_by(to as usize).map(piece).collect()
}

/// The bits of a value on which control or an address depends.
fn certain(lane: Lane) -> Step<Term> {
    if lane.is_open.known() == Some(1) {
        return Err(Stop::undefined("depends on poison"));
    }
    assume(lane.is_open ^ 1);
    Ok(lane.bits)
}

/// Makes a value poison outside the ranges that it is promised to be in.
fn restrict(lanes: &mut [Lane], ranges: &[(u128, u128)]) {
    for lane in lanes.iter_mut().filter(|_| !ranges.is_empty()) {
        let within = |&(low, high): &(u128, u128)| {
            let [value, low, high] = [lane.bits, Term::of_bits(low), Term::of_bits(high)]
                .map(|word| word.rank(128, false));
            low.less(high).select(
                value.at_least(low) & value.less(high),
                value.at_least(low) | value.less(high),
            )
        };
        let is_outside = Term::any(ranges.iter().map(within)) ^ 1;
        (lane.is_poison, lane.is_open) = (lane.is_poison | is_outside, lane.is_open | is_outside);
    }
}

fn promised_ranges(inst: &Inst) -> Vec<(u128, u128)> {
    super::decode::ranges(
        inst.call().map_or(&Attributes::default(), |call| &call.result_attributes),
        inst.metadata.get("range"),
    )
}

impl<'a> Evaluator<'a> {
    pub fn new(interpreter: &'a Interpreter, launch: &'a Launch, memory: Unknown) -> Self {
        Self {
            interpreter,
            launch,
            memory,
            accesses: Vec::new(),
            by_definition: BTreeSet::new(),
            objects: Vec::new(),
            has_local_generic: false,
            outside_pointers: Vec::new(),
            depth: 0,
        }
    }

    /// Gives the scalars of the result.
    pub fn run(&mut self, function: &Function, signature: &Signature) -> Step<Vec<Lane>> {
        let mut arguments = Vec::new();
        for (index, (parameter, param)) in
            signature.parameters.iter().zip(&function.params).enumerate()
        {
            let values: Vec<Term> = self.launch.argument(signature, ThreadId::default(), index);
            self.outside_pointers.extend(&values);
            arguments.push(match (parameter.is_indirect, param.ty.address_space()) {
                (true, Some(space)) => vec![self.copy_in(
                    parameter.shape.to_bytes(&values).into_iter().map(Lane::exact).collect(),
                    space,
                )],
                (_, Some(_)) => {
                    assume(
                        (values[0] & Term::of(param.attributes.int("align").unwrap_or(1) - 1))
                            .is_zero(),
                    );
                    vec![Lane::exact(values[0])]
                }
                _ => values.into_iter().map(Lane::exact).collect(),
            });
        }
        self.enter(function, arguments)
    }

    fn enter(&mut self, function: &Function, mut parameters: Vec<Vec<Lane>>) -> Step<Vec<Lane>> {
        if self.depth == MOST_NESTED_CALLS {
            return Err(Stop::indeterminate("the function calls itself"));
        }
        self.depth += 1;
        for (lanes, param) in parameters.iter_mut().zip(&function.params) {
            restrict(lanes, param.attributes.range().as_slice());
        }
        let mut frame = Frame { function, parameters, values: FxHashMap::default() };
        let (mut block, mut visited) = (function.entry(), Vec::new());
        loop {
            if visited.contains(&block) {
                return Err(Stop::indeterminate("the function has a loop"));
            }
            let from = visited.last().copied();
            visited.push(block);
            for &id in &function[block].insts {
                let inst = &function[id];
                let at = |stop: Stop| stop.at(Place::Ir(inst.span));
                let values = inst.operands.iter().zip(0..).filter(|&(_, index)| match &inst.op {
                    Op::Phi(blocks) => blocks.get(index).copied() == from,
                    _ => true,
                });
                let operands: Vec<_> = values
                    .map(|(value, _)| self.value(&frame, value))
                    .collect::<Step<_>>()
                    .map_err(at)?;
                match &inst.op {
                    Op::Ret => {
                        let mut result = operands.concat();
                        restrict(&mut result, function.result_attributes.range().as_slice());
                        self.depth -= 1;
                        return Ok(result);
                    }
                    Op::Br(target) => block = *target,
                    Op::CondBr([yes, no]) => {
                        block = if certain(operands[0][0])?.decide() { *yes } else { *no }
                    }
                    Op::Switch(targets) => {
                        let value = certain(operands[0][0])?;
                        block = targets[(1..operands.len())
                            .find(|&case| value.equals(operands[case][0].bits).decide())
                            .unwrap_or(0)];
                    }
                    Op::Unreachable => return Err(Stop::undefined("reaches `unreachable`")),
                    _ => {
                        let mut result = self.instruction(function, inst, &operands).map_err(at)?;
                        restrict(&mut result, &promised_ranges(inst));
                        frame.values.insert(id, result);
                    }
                }
            }
        }
    }

    fn value(&mut self, frame: &Frame, value: &Value) -> Step<Vec<Lane>> {
        if scalar_count(frame.function.type_of(value)) > MOST_LANES {
            return Err(Stop::not_modelled("so large a value"));
        }
        match value {
            Value::Param(index) => Ok(frame.parameters[*index].clone()),
            Value::Inst(id) => frame
                .values
                .get(id)
                .cloned()
                .ok_or_else(|| Stop::indeterminate("the function has a loop")),
            Value::Const(constant) => self.constant(constant),
        }
    }

    fn constant(&mut self, constant: &Constant) -> Step<Vec<Lane>> {
        let lanes =
            self.interpreter.constant(constant)?.into_iter().map(|scalar| match scalar.slack {
                Slack::Poison => Ok(poison()),
                Slack::Any if matches!(constant.kind, ConstantKind::Expr { .. }) => {
                    Err(Stop::not_modelled("the address of a variable that the compiler places"))
                }
                Slack::Any => Ok(Lane { is_open: Term::of(1), ..Lane::exact(Term::of(0)) }),
                Slack::Placed if !self.is_constant_variable(scalar.bits as u64, constant) => {
                    Err(Stop::not_modelled("a variable that the compiler places"))
                }
                _ => Ok(Lane::exact(Term::of_bits(scalar.bits))),
            });
        lanes.collect()
    }

    fn bits(&self, ty: &Type) -> Step<u32> {
        Ok(self.interpreter.kind(ty)?.bits())
    }

    fn instruction(
        &mut self,
        function: &Function,
        inst: &Inst,
        operands: &[Vec<Lane>],
    ) -> Step<Vec<Lane>> {
        let first = inst.operands.first().map_or(&inst.ty, |value| function.type_of(value));
        let is_lane = |index: Lane, lane: usize| index.bits.equals(lane as i128);
        let or_poison = |lane: Lane, index: Lane| {
            let is_inside = Term::any((0..operands[0].len()).map(|lane| is_lane(index, lane)));
            lane.unless(index.is_poison | is_inside ^ 1, poison())
        };
        Ok(match &inst.op {
            Op::Phi(_) => operands.first().cloned().unwrap_or_default(),
            Op::Fence { .. } => Vec::new(),
            Op::Binary(op) if !op.is_float() => {
                let bits = self.bits(first)?;
                lanewise(operands, |x| {
                    if integer::is_division(*op) {
                        assume(
                            (x[1].is_open
                                | x[1].bits.is_zero()
                                | integer::division_overflows(*op, bits, x[0].bits, x[1].bits))
                                ^ 1,
                        );
                    }
                    derived(integer::arithmetic(*op, inst.flags, bits, x[0].bits, x[1].bits), x)
                })
            }
            Op::ICmp(predicate) => {
                let holds = integer::comparison(*predicate, inst.flags, self.bits(first)?);
                lanewise(operands, |x| derived(holds(x[0].bits, x[1].bits), x))
            }
            Op::Select => lanewise(operands, |x| {
                let chosen = x[2].unless(x[0].bits, x[1]);
                Lane {
                    is_poison: chosen.is_poison | x[0].is_poison,
                    is_open: chosen.is_open | x[0].is_poison,
                    ..chosen
                }
            }),
            Op::Freeze => lanewise(operands, |x| Lane::exact(x[0].bits)),
            Op::Cast(CastOp::Bitcast) => {
                regroup(&operands[0], self.bits(first)?, self.bits(&inst.ty)?)
            }
            Op::Cast(CastOp::AddrSpaceCast) => self.cast_space(first, &inst.ty, &operands[0])?,
            Op::Cast(op) if !first.is_float() && !inst.ty.is_float() => {
                let widths = (self.bits(first)?, self.bits(&inst.ty)?);
                lanewise(operands, |x| {
                    derived(integer::resized(x[0].bits, widths, *op == CastOp::SExt, inst.flags), x)
                })
            }
            Op::ExtractElement => {
                let (lanes, index) = (&operands[0], operands[1][0]);
                vec![or_poison(
                    lanes
                        .iter()
                        .enumerate()
                        .fold(lanes[0], |rest, (at, &lane)| rest.unless(is_lane(index, at), lane)),
                    index,
                )]
            }
            Op::InsertElement => {
                let (new, index) = (operands[1][0], operands[2][0]);
                operands[0]
                    .iter()
                    .enumerate()
                    .map(|(at, old)| or_poison(old.unless(is_lane(index, at), new), index))
                    .collect()
            }
            Op::ShuffleVector(selection) => {
                let both = operands.concat();
                selection
                    .iter()
                    .map(|index| {
                        index
                            .and_then(|index| both.get(index as usize).copied())
                            .unwrap_or_else(poison)
                    })
                    .collect()
            }
            Op::ExtractValue(path) => operands[0][member_scalars(first, path)].to_vec(),
            Op::InsertValue(path) => {
                let mut whole = operands[0].clone();
                whole.splice(member_scalars(first, path), operands[1].iter().copied());
                whole
            }
            Op::Call(_) => self.call(function, inst, operands)?,
            Op::Binary(_) | Op::FNeg | Op::FCmp(_) | Op::Cast(_) => {
                self.on_floats(function, inst, inst.op.keyword(), operands)?
            }
            _ => self.on_memory(function, inst, operands)?,
        })
    }
}
