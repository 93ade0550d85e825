//! One value from those of all running lanes.

use crate::codegen::guard::considering;
use crate::codegen::prepare::{Pass, Uniformity};
use crate::codegen::{Environment, require};
use crate::dag::Rule;
use crate::ir::{
    BinaryOp, Builder, CastOp, Constant, ConstantKind, Inst, IntPredicate, Op, Type, Value,
};
use crate::patterns::contract::gcn::Query;

pub const SHARE_ALLOCA_SIZES: Pass = Pass {
    rule: Rule::new(
        "share-alloca-sizes",
        "A wave has one stack pointer, so every lane gets as much as the one that asks for most.",
    )
    .formula("(alloca n) -> (alloca (wave.reduce.umax n))")
    .llvm("SITargetLowering::LowerDYNAMIC_STACKALLOC"),
    run: |function, env| {
        let is_variable = |inst: &Inst| {
            matches!(inst.op, Op::Alloca { .. })
                && inst.operands.iter().any(|count| count.as_constant().is_none())
        };
        if !function.inst_ids().any(|id| is_variable(&function[id])) {
            return Ok(false);
        }
        let uniformity = Uniformity::new(function, env);
        Ok(function.rewrite(considering(|builder, id| {
            let mut alloca = Some(builder.function[id].clone()).filter(is_variable)?;
            let differs = uniformity.is_divergent_in(&alloca.operands[0], alloca.block);
            require!(differs, "the size [may differ between|is the same in all] lanes")?;
            let count = builder.resize(CastOp::ZExt, &alloca.operands[0], Type::I32);
            let arguments = [count, Value::int(Type::I32, 0)];
            alloca.operands[0] =
                builder.intrinsic("llvm.amdgcn.wave.reduce.umax", Type::I32, &arguments);
            let shared = builder.function.add_inst(alloca);
            builder.place(shared);
            Some(Value::Inst(shared))
        })))
    },
};

pub const REDUCE_WAVES: Pass = Pass {
    rule: Rule::new(
        "reduce-lane-by-lane",
        "No instruction combines the values of all lanes, so a scalar loop reads one \
         running lane after another.",
    )
    .formula("(wave.reduce.add x) -> a loop of (add sum, (readlane x, lane))")
    .llvm("lowerWaveReduce"),
    run: |function, env| {
        if function.inst_ids().all(|id| Reduction::of(&function[id]).is_none()) {
            return Ok(false);
        }
        let uniformity = Uniformity::new(function, env);
        Ok(function.rewrite(|builder, id| {
            let call = builder.function[id].clone();
            let (reduction, value) = (Reduction::of(&call)?, &call.operands[0]);
            let is_old = value.as_inst().is_none_or(|it| it < id);
            if reduction.ignores_repeats && is_old && !uniformity.is_divergent_in(value, call.block)
            {
                return Some(value.clone());
            }
            Some(reduction.lane_by_lane(builder, env, value))
        }))
    },
};

enum Step {
    Binary(BinaryOp),
    Intrinsic(&'static str),
}

struct Reduction {
    step: Step,
    start: Value,
    /// Whether a value that all lanes have is the result itself.
    ignores_repeats: bool,
}

impl Reduction {
    fn of(call: &Inst) -> Option<Self> {
        use BinaryOp::{Add, And, FAdd, FSub, Or, Sub, Xor};
        let name = call.intrinsic()?.strip_prefix("amdgcn.wave.reduce.")?;
        let int = |value: i64| Value::int(call.ty.clone(), value);
        let float = |value: f64| {
            let bits = if call.ty == Type::F32 {
                (value as f32).to_bits().into()
            } else {
                value.to_bits().into()
            };
            Value::from(Constant { ty: call.ty.clone(), kind: ConstantKind::Float(bits) })
        };
        let bits = call.ty.scalar_bits().filter(|_| !call.ty.is_vector() && call.args().len() == 2);
        let largest = i64::MAX >> (64 - bits.filter(|bits| [32, 64].contains(bits))?);
        let (step, start, ignores_repeats) = match (name, call.ty.is_float()) {
            ("umin", false) => (Step::Intrinsic("llvm.umin"), int(-1), true),
            ("umax", false) => (Step::Intrinsic("llvm.umax"), int(0), true),
            ("min", false) => (Step::Intrinsic("llvm.smin"), int(largest), true),
            ("max", false) => (Step::Intrinsic("llvm.smax"), int(!largest), true),
            ("and", false) => (Step::Binary(And), int(-1), true),
            ("or", false) => (Step::Binary(Or), int(0), true),
            ("xor", false) => (Step::Binary(Xor), int(0), false),
            ("add", false) => (Step::Binary(Add), int(0), false),
            ("sub", false) => (Step::Binary(Sub), int(0), false),
            ("fmin", true) => (Step::Intrinsic("llvm.minnum"), float(f64::NAN), true),
            ("fmax", true) => (Step::Intrinsic("llvm.maxnum"), float(f64::NAN), true),
            ("fadd", true) => (Step::Binary(FAdd), float(-0.0), false),
            ("fsub", true) => (Step::Binary(FSub), float(0.0), false),
            _ => return None,
        };
        Some(Self { step, start, ignores_repeats })
    }

    fn lane_by_lane(self, builder: &mut Builder, env: &Environment, value: &Value) -> Value {
        let (ty, mask) =
            (builder.type_of(value), Type::Int(env.query(Query::getWavefrontSize) as u32));
        let truth = Value::int(Type::I1, 1);
        let running =
            builder.intrinsic("llvm.amdgcn.ballot", mask.clone(), std::slice::from_ref(&truth));
        let (before, each, done) =
            (builder.block(), builder.new_block("reduce"), builder.new_block("reduced"));
        builder.jump(each);

        builder.continue_in(each);
        let [left, so_far] = [mask.clone(), ty.clone()].map(|ty| builder.phi(ty));
        let lane = builder.intrinsic("llvm.cttz", mask.clone(), &[Value::Inst(left), truth]);
        let lane = builder.resize(CastOp::ZExt, &lane, Type::I32);
        let own = builder.intrinsic("llvm.amdgcn.readlane", ty.clone(), &[value.clone(), lane]);
        let result = match self.step {
            Step::Binary(op) => builder.binary(op, &Value::Inst(so_far), &own),
            Step::Intrinsic(name) => builder.intrinsic(name, ty, &[Value::Inst(so_far), own]),
        };
        let less = builder.binary_with(BinaryOp::Add, &Value::Inst(left), -1);
        let rest = builder.binary(BinaryOp::And, &Value::Inst(left), &less);
        let goes_on = builder.compare(IntPredicate::Ne, &rest, &Value::int(mask, 0));
        builder.branch(&goes_on, each, done);
        builder.function.set_incoming(left, [(running, before), (rest, each)]);
        builder.function.set_incoming(so_far, [(self.start, before), (result.clone(), each)]);
        builder.continue_in(done);
        result
    }
}
