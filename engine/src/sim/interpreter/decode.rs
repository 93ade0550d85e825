//! Turns a function into [`Code`].

use rustc_hash::FxHashMap;

use super::code::*;
use super::real::{Rules, either};
use super::scalar::{Scalar, Slack};
use super::{Interpreter, integer};
use crate::ir::{
    AtomicOp, Attributes, BinaryOp, BlockId, Callee, CastOp, Cfg, Denormals, Flags, Function, Inst,
    InstId, Metadata, Op, Type, Value,
};
use crate::sim::Family;
use crate::sim::atomic::Atomic;
use crate::sim::launch::Kind;
use crate::sim::ordering::Order;
use crate::sim::stop::{Step, Stop};
use crate::source::Span;
use isel_solver::float::Format;

/// The most scalars that the values of one function may add up to.
const MAX_FRAME_SIZE: usize = 1 << 22;

pub(super) struct Decoder<'a> {
    pub interpreter: &'a Interpreter,
    pub function: &'a Function,
    code: Code,
    slots: FxHashMap<Value, Slots>,
    is_used: Vec<bool>,
    /// The fast-math flags that the function's attributes give all its instructions.
    ambient: Flags,
    span: Span,
}

pub(super) fn decode(interpreter: &Interpreter, function: &Function) -> Step<Code> {
    let ambient = [
        ("no-nans-fp-math", Flags::NNAN),
        ("no-infs-fp-math", Flags::NINF),
        ("no-signed-zeros-fp-math", Flags::NSZ),
        ("approx-func-fp-math", Flags::AFN),
        ("unsafe-fp-math", Flags::FAST - Flags::NNAN - Flags::NINF),
    ];
    let ambient = ambient.into_iter().filter(|(name, _)| function.attributes.is_true(name));
    let mut decoder = Decoder {
        interpreter,
        function,
        code: Code::default(),
        slots: FxHashMap::default(),
        is_used: vec![false; function.inst_capacity()],
        ambient: ambient.map(|(_, flags)| flags).collect(),
        span: function.name_span,
    };
    for used in function.inst_ids().flat_map(|id| &function[id].operands).filter_map(Value::as_inst)
    {
        decoder.is_used[used.index()] = true;
    }
    decoder.parameters()?;
    decoder.blocks();
    Ok(decoder.code)
}

impl Decoder<'_> {
    fn parameters(&mut self) -> Step {
        for (index, param) in self.function.params.iter().enumerate() {
            let slots = self.slots_of(&Value::Param(index))?;
            self.code.parameters.push(slots);
            let pointee = super::signature::pointee(self.function, param, self.interpreter.family)
                .zip(param.ty.address_space());
            let layout = &self.interpreter.module.layout;
            self.code.copied.push(pointee.map(|(ty, space)| (layout.alloc_size(ty), space)));
            self.restrict(slots, &param.ty, &param.attributes, None)?;
        }
        Ok(())
    }

    fn blocks(&mut self) {
        let function = self.function;
        let mut starts = vec![0; function.block_capacity()];
        for &block in Cfg::new(function).reverse_post_order() {
            starts[block.index()] = self.code.operations.len();
            for &id in &function[block].insts {
                self.span = function[id].span;
                if let Err(stop) = self.instruction(id) {
                    self.emit(Action::Stop(stop), Vec::new(), Slots::default());
                }
            }
        }
        for (position, operation) in self.code.operations.iter_mut().enumerate() {
            let Action::Branch { edges, .. } = &mut operation.action else { continue };
            for edge in edges {
                edge.target = starts[edge.target];
                if edge.target <= position {
                    self.code.loops.push(edge.target..=position);
                }
            }
        }
    }

    pub fn emit(&mut self, action: Action, inputs: Vec<Slots>, output: Slots) {
        self.code.operations.push(Operation { action, inputs, output, span: self.span });
    }

    /// Emits what `body` does so that it is skipped when `predicate` is `when`.
    pub fn skipped_if<T>(
        &mut self,
        predicate: Slots,
        when: bool,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.emit(Action::Skip { count: 0, when }, vec![predicate], Slots::default());
        let start = self.code.operations.len();
        let result = body(self);
        self.code.operations[start - 1].action =
            Action::Skip { count: self.code.operations.len() - start, when };
        result
    }

    pub fn allocate(&mut self, scalars: Vec<Scalar>) -> Step<Slots> {
        let slots = Slots { start: self.code.frame.len(), count: scalars.len() };
        if slots.range().end > MAX_FRAME_SIZE {
            return Err(Stop::not_modelled(format_args!(
                "a frame of over {MAX_FRAME_SIZE} values"
            )));
        }
        self.code.frame.extend(scalars);
        Ok(slots)
    }

    pub fn slots_of(&mut self, value: &Value) -> Step<Slots> {
        if let Some(&slots) = self.slots.get(value) {
            return Ok(slots);
        }
        let (name, span) = match value {
            Value::Const(constant) => {
                let slots = self.allocate(self.interpreter.constant(constant)?)?;
                self.slots.insert(value.clone(), slots);
                return Ok(slots);
            }
            Value::Param(index) => {
                (Some(&self.function.params[*index].name), self.function.params[*index].span)
            }
            Value::Inst(id) => (self.function[*id].name.as_ref(), self.function[*id].span),
        };
        let shape = self.interpreter.shape(self.function.type_of(value))?;
        let slots = self.allocate(vec![Scalar::POISON; shape.scalars().count()])?;
        self.slots.insert(value.clone(), slots);
        if let Some(name) = name {
            self.code.values.push(Named { name: format!("%{name}"), span, slots, shape });
        }
        Ok(slots)
    }

    pub fn all_slots(&mut self, values: &[Value]) -> Step<Vec<Slots>> {
        values.iter().map(|value| self.slots_of(value)).collect()
    }

    pub fn kind_of(&self, value: &Value) -> Step<Kind> {
        self.interpreter.kind(self.function.type_of(value))
    }

    /// The rules for floats of type `ty` in `inst`.
    pub fn rules(&self, inst: &Inst, ty: &Type) -> Step<Rules> {
        let Kind::Float(format) = self.interpreter.kind(ty)? else {
            return Err(Stop::not_modelled(format_args!("float arithmetic on {ty}")));
        };
        let mode = self.function.denormal_mode(matches!(format, Format::F32 | Format::BF16));
        // R600 has neither denormals nor a correctly rounded quotient or root.
        let is_r600 = self.interpreter.family == Family::R600;
        let mut flags = inst.flags | self.ambient;
        if is_r600 || inst.metadata.has("fpmath") {
            flags |= Flags::AFN;
        }
        let [flushes, flushes_operands] =
            [mode.output, mode.input].map(|half| is_r600 || half != Denormals::Ieee);
        Ok(Rules { format, flags, flushes, flushes_operands })
    }

    pub fn pointer(&self, value: &Value, align: u64) -> Pointer {
        Pointer::new(self.function.type_of(value).address_space().unwrap_or(0), align)
    }

    fn instruction(&mut self, id: InstId) -> Step {
        let (function, interpreter) = (self.function, self.interpreter);
        let inst = &function[id];
        let output = self.slots_of(&Value::Inst(id))?;
        if let Op::Call(call) = &inst.op {
            match &call.callee {
                Callee::Direct(name) if name.starts_with("llvm.") => {
                    self.intrinsic(&name[5..], inst, output, self.is_used[id.index()])?;
                }
                Callee::Asm(asm) => self.inline_assembly(asm, inst, output)?,
                _ if call.signature.variadic => return Err(Stop::not_modelled("a variadic call")),
                callee => {
                    let mut inputs = self.all_slots(&inst.operands)?;
                    if let Callee::Direct(name) = callee {
                        inputs.push(self.allocate(vec![interpreter.address_of(name, 0)?])?);
                    }
                    self.emit(Action::Call, inputs, output);
                }
            }
            return self.restrict(
                output,
                &inst.ty,
                &call.result_attributes,
                inst.metadata.get("range"),
            );
        }
        let mut inputs = self.all_slots(&inst.operands)?;
        let layout = &interpreter.module.layout;
        let pointer = inst.pointer().zip(inst.op.access()).map(|(value, access)| {
            let plain = self.pointer(value, function.access_align(inst, layout));
            let order =
                access.ordering.map(|ordering| Order::new(ordering, access.scope.as_deref()));
            Pointer {
                order,
                is_invariant: plain.is_invariant || inst.metadata.has("invariant.load"),
                ..plain
            }
        });
        let accessed = || interpreter.shape(function.access_type(inst));
        let is_used = self.is_used[id.index()];
        let action = match (&inst.op, pointer) {
            (Op::Phi(_), _) => return Ok(()),
            (Op::Fence { ordering, scope }, _) => {
                Action::Fence(Order::new(*ordering, scope.as_deref()))
            }
            (Op::Alloca { allocated, .. }, _) => Action::Allocate {
                element_size: layout.alloc_size(allocated),
                address_space: inst.ty.address_space().unwrap_or(0),
            },
            (Op::Load(_), Some(pointer)) => {
                self.emit(Action::Load(accessed()?, pointer), inputs, output);
                return self.restrict(
                    output,
                    &inst.ty,
                    &Attributes::default(),
                    inst.metadata.get("range"),
                );
            }
            (Op::Store(_), Some(pointer)) => {
                inputs.reverse();
                Action::Store(accessed()?, pointer)
            }
            (Op::AtomicRmw(op, _), Some(pointer)) => {
                let operation = self.atomic(*op, inst, &mut inputs[1])?;
                Action::Atomic { operation, shape: accessed()?, pointer, is_used }
            }
            (Op::CmpXchg { .. }, Some(pointer)) => {
                inputs.swap(1, 2);
                Action::Atomic {
                    operation: Atomic::CompareExchange,
                    shape: accessed()?,
                    pointer,
                    is_used,
                }
            }
            (Op::Ret, _) => {
                if let Some(&value) = inputs.first() {
                    let copy = self.allocate(vec![Scalar::POISON; value.count])?;
                    self.emit(Action::Whole(Box::new(<[Scalar]>::to_vec)), inputs, copy);
                    self.restrict(copy, &function.result, &function.result_attributes, None)?;
                    inputs = vec![copy];
                }
                Action::Return
            }
            (Op::Br(_) | Op::CondBr(_) | Op::Switch(_), _) => self.branch(inst, &inputs)?,
            (Op::Unreachable, _) => return Err(Stop::undefined("reaches `unreachable`")),
            (Op::GetElementPtr(_), _) => return self.element_pointer(inst, inputs, output),
            _ => match self.float_action(inst, &mut inputs)? {
                Some(compute) => Action::Lanewise(compute),
                None => {
                    let types: Vec<_> = inst.operands.iter().map(|v| function.type_of(v)).collect();
                    interpreter.pure_action(&inst.op, inst.flags, &types, &inst.ty)?
                }
            },
        };
        self.emit(action, inputs, output);
        Ok(())
    }

    fn element_pointer(&mut self, inst: &Inst, inputs: Vec<Slots>, output: Slots) -> Step {
        let types: Vec<_> =
            inst.operands.iter().map(|value| self.function.type_of(value)).collect();
        let constants: Vec<_> = inst.operands.iter().map(Value::as_constant).collect();
        let action = self.interpreter.element_pointer(&inst.op, inst.flags, &types, &constants)?;
        let base = inputs[0];
        self.emit(action, inputs, output);
        if inst.flags.contains(Flags::INBOUNDS) && output.count == 1 {
            let address_space = inst.ty.address_space().unwrap_or(0);
            self.emit(Action::KeepInBounds { address_space }, vec![base], output);
        }
        Ok(())
    }

    fn atomic(&mut self, op: AtomicOp, inst: &Inst, operand: &mut Slots) -> Step<Atomic> {
        let rules = self.rules(inst, &inst.ty);
        if op == AtomicOp::FSub {
            let (rules, negated) =
                (rules.clone()?, self.allocate(vec![Scalar::POISON; operand.count])?);
            self.emit(
                Action::Lanewise(lanewise(move |x| rules.negate(x))),
                vec![*operand],
                negated,
            );
            *operand = negated;
        }
        atomic_operation(op, rules.ok().map(|rules| rules.format))
            .ok_or_else(|| Stop::not_modelled(format_args!("`atomicrmw` on {}", inst.ty)))
    }

    fn branch(&mut self, inst: &Inst, inputs: &[Slots]) -> Step<Action> {
        let cases = match inst.op {
            Op::CondBr(_) => vec![0],
            _ => inputs.iter().skip(1).map(|case| self.code.frame[case.start].bits).collect(),
        };
        let edges = inst.op.successors().iter().map(|&target| self.edge(inst.block, target));
        Ok(Action::Branch { cases, edges: edges.collect::<Step<_>>()? })
    }

    /// The target is a block's index until all blocks are laid out.
    fn edge(&mut self, from: BlockId, target: BlockId) -> Step<Edge> {
        let (function, mut moves) = (self.function, Vec::new());
        for phi in function.phis(target) {
            if let Some((value, _)) = function[phi].incoming().find(|&(_, block)| block == from) {
                moves.push((self.slots_of(value)?, self.slots_of(&Value::Inst(phi))?));
            }
        }
        Ok(Edge { target: target.index(), moves })
    }

    /// The instructions to which fast-math flags and denormal modes apply.
    fn float_action(&mut self, inst: &Inst, inputs: &mut Vec<Slots>) -> Step<Option<Lanewise>> {
        let source = || self.rules(inst, self.function.type_of(&inst.operands[0]));
        let result = || self.rules(inst, &inst.ty);
        Ok(Some(match inst.op {
            Op::Binary(op @ (BinaryOp::FAdd | BinaryOp::FSub)) => self.sum(op, inst, inputs)?,
            Op::Binary(op) if op.is_float() => {
                let mut rules = result()?;
                if op == BinaryOp::FRem {
                    // What lets a quotient be rough does not extend to a remainder.
                    rules.flags = inst.flags | self.ambient;
                }
                let feeds = |test: &dyn Fn(&Inst) -> bool| {
                    let mut definitions =
                        inst.operands.iter().filter_map(|v| self.function.definition(v));
                    rules.flags.contains(Flags::CONTRACT) && definitions.any(test)
                };
                // Contraction also turns `(a + 1) * b` into `a * b + b`, and `1 / sqrt(a)` into `rsq`.
                let is_finite_sum = |sum: &Inst| {
                    matches!(sum.op, Op::Binary(BinaryOp::FAdd | BinaryOp::FSub))
                        && (sum.flags | self.ambient).contains(Flags::NINF)
                };
                if op == BinaryOp::FMul && feeds(&is_finite_sum) {
                    return Ok(Some(lanewise(move |x| rules.roughly(rules.binary(op, x), x))));
                }
                if op == BinaryOp::FDiv && feeds(&|root| root.calls("llvm.sqrt")) {
                    rules.flags |= Flags::AFN;
                }
                lanewise(move |x| rules.binary(op, x))
            }
            Op::FNeg => {
                let rules = result()?;
                lanewise(move |x| rules.negate(x))
            }
            Op::FCmp(predicate) => {
                let rules = source()?;
                lanewise(move |x| rules.compare(predicate, x))
            }
            Op::Cast(CastOp::FpExt | CastOp::FpTrunc) => {
                let (from, to) = (source()?, result()?);
                lanewise(move |x| from.convert(to, x))
            }
            Op::Cast(op @ (CastOp::FpToSi | CastOp::FpToUi)) => {
                let (rules, bits) = (source()?, self.interpreter.kind(&inst.ty)?.bits());
                lanewise(move |x| rules.to_integer(x[0], bits, op == CastOp::FpToSi))
            }
            Op::Cast(op @ (CastOp::SiToFp | CastOp::UiToFp)) => {
                let (rules, bits) = (result()?, self.kind_of(&inst.operands[0])?.bits());
                lanewise(move |x| rules.of_integer(x[0], bits, op == CastOp::SiToFp))
            }
            // A selection may become a minimum or a maximum, which flushes.
            Op::Select if inst.ty.is_float() => {
                let rules = result()?;
                lanewise(move |x| match rules.loosen(integer::select(x)) {
                    Scalar { slack: Slack::AnyNan(_), .. } => integer::select(x),
                    loosened => loosened,
                })
            }
            _ => return Ok(None),
        }))
    }

    /// A sum or difference, which may be fused with a product that feeds it. The product's own
    /// operands still hold their values then, because their definitions dominate it.
    fn sum(&mut self, op: BinaryOp, inst: &Inst, inputs: &mut Vec<Slots>) -> Step<Lanewise> {
        let rules = self.rules(inst, &inst.ty)?;
        let signs = [1.0, if op == BinaryOp::FSub { -1.0 } else { 1.0 }];
        let is_lane_of_product = |value: &Value| {
            let extract =
                self.function.definition(value).filter(|inst| inst.op == Op::ExtractElement);
            let vector = extract.and_then(|inst| self.function.definition(&inst.operands[0]));
            vector.is_some_and(|inst| inst.op == Op::Binary(BinaryOp::FMul))
        };
        if rules.flags.contains(Flags::CONTRACT) && inst.operands.iter().any(is_lane_of_product) {
            return Ok(lanewise(move |x| rules.roughly(rules.binary(op, x), x)));
        }
        let mut fusions = Vec::new();
        for side in 0..2 {
            let (mut sign, mut product) =
                (signs[side], self.function.definition(&inst.operands[side]));
            while let Some((inner, factor)) = product.and_then(|between| self.passed_on(between)) {
                (sign, product) = (sign * factor, self.function.definition(inner));
            }
            let Some(product @ Inst { op: Op::Binary(BinaryOp::FMul), .. }) = product else {
                continue;
            };
            let factors = self.rules(product, &product.ty)?;
            if (factors.flags & rules.flags).contains(Flags::CONTRACT) {
                fusions.push((factors, inputs.len(), 1 - side, [sign, signs[1 - side]]));
                inputs.extend(self.all_slots(&product.operands)?);
            }
        }
        Ok(lanewise(move |x| {
            fusions.iter().fold(rules.binary(op, &x[..2]), |sum, &(factors, at, addend, signs)| {
                either(
                    rules.format,
                    sum,
                    factors.fused(rules, &[x[at], x[at + 1], x[addend]], signs),
                )
            })
        }))
    }

    /// The operand and the sign that it gets, if `inst` only widens or negates it.
    fn passed_on<'i>(&self, inst: &'i Inst) -> Option<(&'i Value, f64)> {
        let is_zero = |value: &Value| {
            let (Some(constant), Ok(Kind::Float(format))) =
                (value.as_constant(), self.kind_of(value))
            else {
                return false;
            };
            self.interpreter
                .constant(constant)
                .is_ok_and(|lanes| lanes.iter().all(|lane| format.is_zero(lane.bits as u64)))
        };
        match inst.op {
            Op::Cast(CastOp::FpExt) => Some((&inst.operands[0], 1.0)),
            Op::FNeg => Some((&inst.operands[0], -1.0)),
            Op::Binary(BinaryOp::FSub) if is_zero(&inst.operands[0]) => {
                Some((&inst.operands[1], -1.0))
            }
            _ => None,
        }
    }

    /// Makes a value poison where it breaks what `range`, `!range` or `nofpclass` promise.
    fn restrict(
        &mut self,
        slots: Slots,
        ty: &Type,
        attributes: &Attributes,
        range: Option<&Metadata>,
    ) -> Step {
        let ranges = ranges(attributes, range);
        let excluded = attributes.text("nofpclass").map_or(0, float_classes);
        if ranges.is_empty() && excluded == 0 {
            return Ok(());
        }
        let kind = self.interpreter.kind(ty)?;
        let is_allowed = move |bits: u128| match kind {
            Kind::Float(format) => format.class(bits as u64) & excluded == 0,
            _ => ranges.iter().any(|&(low, high)| bits.wrapping_sub(low) < high.wrapping_sub(low)),
        };
        let check = lanewise(move |x| if is_allowed(x[0].bits) { x[0] } else { Scalar::POISON });
        self.emit(Action::Lanewise(check), vec![slots], slots);
        Ok(())
    }
}

/// `fsub` is an addition, whose operand the caller negates.
pub(super) fn atomic_operation(op: AtomicOp, format: Option<Format>) -> Option<Atomic> {
    Some(match op {
        AtomicOp::Xchg => Atomic::Exchange,
        AtomicOp::Add => Atomic::Add,
        AtomicOp::Sub => Atomic::Sub,
        AtomicOp::And => Atomic::And,
        AtomicOp::Nand => Atomic::Nand,
        AtomicOp::Or => Atomic::Or,
        AtomicOp::Xor => Atomic::Xor,
        AtomicOp::Max | AtomicOp::UMax => Atomic::Max { signed: op == AtomicOp::Max },
        AtomicOp::Min | AtomicOp::UMin => Atomic::Min { signed: op == AtomicOp::Min },
        AtomicOp::UIncWrap => Atomic::Increment,
        AtomicOp::UDecWrap => Atomic::Decrement,
        AtomicOp::USubCond => Atomic::SubIfAbove,
        AtomicOp::USubSat => Atomic::SubSaturating,
        AtomicOp::FAdd | AtomicOp::FSub => Atomic::FloatAdd(format?),
        AtomicOp::FMax | AtomicOp::FMaximum => Atomic::FloatMax(format?),
        AtomicOp::FMin | AtomicOp::FMinimum => Atomic::FloatMin(format?),
    })
}

/// The ranges that an attribute and `!range` promise a value to be in.
pub(super) fn ranges(attributes: &Attributes, range: Option<&Metadata>) -> Vec<(u128, u128)> {
    let bound = |metadata: &Metadata| metadata.as_constant()?.as_u128();
    let pairs = range.map_or(&[][..], Metadata::operands).chunks_exact(2);
    pairs
        .filter_map(|pair| bound(&pair[0]).zip(bound(&pair[1])))
        .chain(attributes.range())
        .collect()
}

/// The mask, as [`Format::class`] has it, of the words in `nofpclass(…)`.
fn float_classes(text: &str) -> u32 {
    let singles =
        ["snan", "qnan", "ninf", "nnorm", "nsub", "nzero", "pzero", "psub", "pnorm", "pinf"];
    let class = |word: &str| -> u32 {
        let members = (0..)
            .zip(singles)
            .filter(|(_, name)| word == "all" || word == *name || word == &name[1..]);
        word.parse().unwrap_or_else(|_| members.map(|(bit, _)| 1 << bit).sum())
    };
    text.split_whitespace().map(class).fold(0, |all, class| all | class)
}
