//! Shorter code for the divisions and square roots of `f32` whose `!fpmath` allows an error, as
//! OpenCL's do. The hardware's approximations are within one unit in the last place, but take a
//! denormal for zero, so what differs is how each way keeps its operands out of that range.

use crate::codegen::guard::considering;
use crate::codegen::prepare::Pass;
use crate::codegen::require;
use crate::dag::Rule;
use crate::ir::{
    BinaryOp, Builder, Constant, ConstantKind, Flags, FloatPredicate, Function, Inst, Op, Type,
    Uses, Value,
};
use crate::targets::gcn::state::FloatMode;

pub const APPROXIMATE: Pass = Pass {
    rule: Rule::new(
        "use-allowed-error",
        "`!fpmath` allows an error, so the hardware's reciprocal or root needs no refining.",
    )
    .formula(
        "(fdiv x, y) !fpmath -> (v_ldexp (fmul (v_frexp_mant x), (v_rcp (v_frexp_mant y))), e)",
    )
    .llvm("AMDGPUCodeGenPrepareImpl::visitFDiv")
    .optional(),
    run: |function, _| {
        if function.inst_ids().all(|id| !function[id].metadata.has("fpmath")) {
            return Ok(false);
        }
        let flushes = FloatMode::new(function).f32.flushes_all();
        let uses = Uses::new(function);
        let is_divided_by = |function: &Function, root: &Value| match uses.of(root) {
            &[user] => radicand_of(function, &function[user]).is_some(),
            _ => false,
        };
        Ok(function.rewrite(considering(|builder, id| {
            let inst = builder.function[id].clone();
            let is_division = inst.op == Op::Binary(BinaryOp::FDiv);
            if !(is_division || is_root(&inst)) || *inst.ty.scalar() != Type::F32 {
                return None;
            }
            let error = allowed_error(&inst);
            require!(error >= 1.0, "`!fpmath` [allows|does not allow] an error of one unit")?;
            let radicand = radicand_of(builder.function, &inst)
                .filter(|_| uses.of(&inst.operands[1]).len() == 1);
            let has_shorter = inst.flags.contains(Flags::AFN) && radicand.is_none();
            require!(!has_shorter, "`afn` [does not allow|allows] lowering still shorter code")?;
            let mut steps = Steps { builder, flushes, flags: inst.flags };
            if let Some(x) = radicand {
                return Some(steps.each_lane(&[inst.operands[0].clone(), x], Steps::inverse_root));
            }
            if is_division {
                let has_way =
                    error >= 2.0 || inst.flags.contains(Flags::ARCP) || is_unit(&inst.operands[0]);
                require!(has_way, "the allowed error [is|is not] enough for a quotient")?;
                let divide = |steps: &mut Steps, operands: &[Value]| steps.divide(operands, error);
                return Some(steps.each_lane(&inst.operands, divide));
            }
            let is_fused = is_divided_by(steps.builder.function, &Value::Inst(id));
            require!(!is_fused, "the root [stands alone|becomes part of its reciprocal]")?;
            require!(
                flushes || error >= 2.0,
                "the allowed error [is|is not] enough for a denormal"
            )?;
            Some(steps.each_lane(&inst.operands[..1], Steps::root))
        })))
    },
};

fn is_root(inst: &Inst) -> bool {
    inst.intrinsic() == Some("sqrt")
}

/// In units in the last place.
fn allowed_error(inst: &Inst) -> f32 {
    let bound = inst.metadata.get("fpmath").and_then(|node| node.operands().first()?.as_constant());
    bound.and_then(number).unwrap_or(0.0)
}

fn number(constant: &Constant) -> Option<f32> {
    match constant.kind {
        ConstantKind::Float(bits) if constant.ty == Type::F32 => Some(f32::from_bits(bits as u32)),
        _ => None,
    }
}

fn float(number: f32) -> Value {
    Constant { ty: Type::F32, kind: ConstantKind::Float(number.to_bits().into()) }.into()
}

fn integer(number: i64) -> Value {
    Value::int(Type::I32, number)
}

/// Whether every lane is 1, or every lane is -1.
fn is_unit(value: &Value) -> bool {
    let lane = value.as_constant().map(|all| all.splat_value().unwrap_or_else(|| all.clone()));
    lane.as_ref().and_then(number).is_some_and(|number| number.abs() == 1.0)
}

/// The `x` of `±1 / sqrt(x)`, if the two may become one.
fn radicand_of(function: &Function, division: &Inst) -> Option<Value> {
    let [dividend, divisor] = &division.operands[..] else { return None };
    let root = function.definition(divisor).filter(|it| is_root(it))?;
    let may_fuse = division.op == Op::Binary(BinaryOp::FDiv)
        && is_unit(dividend)
        && (division.flags & root.flags).contains(Flags::CONTRACT)
        && !(division.flags & root.flags).contains(Flags::AFN)
        && allowed_error(division) >= 1.0
        && (allowed_error(root) >= 1.0 || root.flags.contains(Flags::AFN));
    may_fuse.then(|| root.operands[0].clone())
}

struct Steps<'s, 'b> {
    builder: &'s mut Builder<'b>,
    /// Denormals count as zero anyway.
    flushes: bool,
    flags: Flags,
}

impl Steps<'_, '_> {
    fn each_lane(
        &mut self,
        operands: &[Value],
        work: impl Fn(&mut Self, &[Value]) -> Value,
    ) -> Value {
        let ty = self.builder.type_of(&operands[0]);
        let Some(lanes) = ty.lanes() else { return work(self, operands) };
        (0..lanes).fold(Constant::poison(ty.clone()).into(), |done, lane| {
            let index = integer(lane.into());
            let mut extract = |all: &Value| match all
                .as_constant()
                .and_then(|it| it.member(lane.into()))
            {
                Some(constant) => constant.into(),
                None => {
                    self.builder.emit(Op::ExtractElement, Type::F32, [all.clone(), index.clone()])
                }
            };
            let operands: Vec<Value> = operands.iter().map(&mut extract).collect();
            let result = work(self, &operands);
            self.builder.emit(Op::InsertElement, ty.clone(), [done, result, index])
        })
    }

    fn divide(&mut self, operands: &[Value], error: f32) -> Value {
        let (x, y) = (&operands[0], &operands[1]);
        if is_unit(x) {
            let y = self.with_sign_of(x, y);
            return self.reciprocal(&y);
        }
        if self.flags.contains(Flags::ARCP) {
            let reciprocal = self.reciprocal(y);
            return self.multiply(x, &reciprocal);
        }
        if self.flushes && error >= 2.5 {
            // The reciprocal of a huge divisor would be denormal.
            let size = self.call("llvm.fabs", y);
            let is_huge = self.compare(FloatPredicate::Ogt, &size, 2f32.powi(96));
            let scale = self.builder.select(&is_huge, &float(2f32.powi(-32)), &float(1.0));
            let scaled = self.multiply(y, &scale);
            let reciprocal = self.call("llvm.amdgcn.rcp", &scaled);
            let quotient = self.multiply(x, &reciprocal);
            return self.multiply(&scale, &quotient);
        }
        let ([y, y_exponent], [x, x_exponent]) = (self.split(y), self.split(x));
        let reciprocal = self.call("llvm.amdgcn.rcp", &y);
        let quotient = self.multiply(&x, &reciprocal);
        let exponent = self.builder.binary(BinaryOp::Sub, &x_exponent, &y_exponent);
        self.scale(quotient, exponent)
    }

    fn reciprocal(&mut self, y: &Value) -> Value {
        if self.flushes {
            return self.call("llvm.amdgcn.rcp", y);
        }
        let [fraction, exponent] = self.split(y);
        let exponent = self.builder.binary(BinaryOp::Sub, &integer(0), &exponent);
        let reciprocal = self.call("llvm.amdgcn.rcp", &fraction);
        self.scale(reciprocal, exponent)
    }

    fn root(&mut self, operands: &[Value]) -> Value {
        self.on_normal("llvm.amdgcn.sqrt", &operands[0], [32, -16])
    }

    fn inverse_root(&mut self, operands: &[Value]) -> Value {
        let result = self.on_normal("llvm.amdgcn.rsq", &operands[1], [24, 12]);
        self.with_sign_of(&operands[0], &result)
    }

    /// Scales a denormal by the first power of two before the call, and its result by the second.
    fn on_normal(&mut self, name: &str, x: &Value, exponents: [i64; 2]) -> Value {
        if self.flushes {
            return self.call(name, x);
        }
        let is_tiny = self.compare(FloatPredicate::Olt, x, f32::MIN_POSITIVE);
        let [before, after] =
            exponents.map(|it| self.builder.select(&is_tiny, &integer(it), &integer(0)));
        let scaled = self.scale(x.clone(), before);
        let result = self.call(name, &scaled);
        self.scale(result, after)
    }

    /// A fraction from a half to one, and an exponent.
    fn split(&mut self, x: &Value) -> [Value; 2] {
        if let Some(known) = x.as_constant().and_then(number).filter(|it| it.is_normal()) {
            let (fraction, exponent) = libm::frexpf(known);
            return [float(fraction), integer(exponent.into())];
        }
        let exponent =
            self.builder.intrinsic("llvm.amdgcn.frexp.exp", Type::I32, std::slice::from_ref(x));
        [self.call("llvm.amdgcn.frexp.mant", x), exponent]
    }

    fn with_sign_of(&mut self, unit: &Value, x: &Value) -> Value {
        match unit.as_constant().and_then(number) {
            Some(-1.0) => self.builder.emit(Op::FNeg, Type::F32, [x.clone()]),
            _ => x.clone(),
        }
    }

    fn call(&mut self, name: &str, x: &Value) -> Value {
        self.builder.intrinsic(name, Type::F32, std::slice::from_ref(x))
    }

    fn scale(&mut self, x: Value, exponent: Value) -> Value {
        self.builder.intrinsic("llvm.ldexp", Type::F32, &[x, exponent])
    }

    fn compare(&mut self, predicate: FloatPredicate, x: &Value, bound: f32) -> Value {
        self.builder.emit(Op::FCmp(predicate), Type::Int(1), [x.clone(), float(bound)])
    }

    /// It may be contracted with what follows, as the division could, but not be regrouped.
    fn multiply(&mut self, x: &Value, y: &Value) -> Value {
        let id =
            self.builder.emit_id(Op::Binary(BinaryOp::FMul), Type::F32, [x.clone(), y.clone()]);
        self.builder.function[id].flags = self.flags & Flags::CONTRACT;
        Value::Inst(id)
    }
}
