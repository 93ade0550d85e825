//! One atomic for a whole wave, where all its lanes update the same word.
//!
//! The lanes are taken to go in the order of their numbers. The first running lane applies what all
//! of them bring, and each then works out the value that it would have seen. Floats are left alone,
//! since adding them in another grouping rounds differently.

use rustc_hash::FxHashMap;

use crate::codegen::guard::consider;
use crate::codegen::prepare::{Pass, Uniformity};
use crate::codegen::{Environment, require};
use crate::dag::Rule;
use crate::ir::{
    AtomicOp, BinaryOp, Builder, CallingConv, CastOp, Constant, Inst, InstId, IntPredicate, Op,
    Type, Uses, Value,
};
use crate::patterns::contract::gcn::Query;
use crate::targets::gcn::space;

pub const COMBINE_ATOMICS: Pass = Pass {
    rule: Rule::new(
        "one-atomic-for-the-wave",
        "All lanes update the same address, so one lane does it for all of them.",
    )
    .formula(
        "(atomicrmw add p, x) -> in one lane, (atomicrmw add p, (mul x, (ctpop (ballot \
         true))))",
    )
    .llvm("AMDGPUAtomicOptimizer")
    .optional(),
    run: |function, env| {
        let is_update = |&id: &InstId| matches!(function[id].op, Op::AtomicRmw(..));
        let updates: Vec<InstId> = function.inst_ids().filter(is_update).collect();
        // A pixel shader also runs lanes whose stores are dropped, and the first might be one.
        if updates.is_empty() || function.calling_conv == CallingConv::AmdgpuPs {
            return Ok(false);
        }
        let (uniformity, uses) = (Uniformity::new(function, env), Uses::new(function));
        let plan = |id: InstId| {
            let inst = &function[id];
            let Op::AtomicRmw(operation, access) = &inst.op else { return None };
            let step =
                require!(Step::of(*operation, &inst.ty), "the updates [can|cannot] be combined")?;

            let (address, value) = (&inst.operands[0], &inst.operands[1]);
            let memory = function.type_of(address).address_space();
            let is_shared = matches!(memory, Some(space::GLOBAL | space::LOCAL));
            require!(is_shared, "the address [is|may not be] in global memory or the LDS")?;
            // No device can be mapped into the LDS, so nothing there counts the accesses.
            let is_counted = access.volatile && memory != Some(space::LOCAL);
            require!(!is_counted, "the update [may be merged|is volatile]")?;
            let differs = |value| uniformity.is_divergent_in(value, inst.block);
            require!(
                !differs(address),
                "the address [is the same in all|may differ between] lanes"
            )?;
            let is_read = !uses.of(&Value::Inst(id)).is_empty();
            Some(Update { step, value_differs: differs(value), is_read })
        };
        let plans =
            updates.into_iter().filter_map(|id| Some((id, consider(function, id, || plan(id))?)));
        let plans: FxHashMap<InstId, Update> = plans.collect();
        Ok(function.rewrite(|builder, id| {
            let update = plans.get(&id)?;
            let atomic = builder.function[id].clone();
            Some(update.in_one_lane(builder, env, atomic))
        }))
    },
};

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Binary(BinaryOp),
    /// An intrinsic, with the operand that changes nothing.
    Extreme(&'static str, i64),
}

impl Step {
    fn of(operation: AtomicOp, ty: &Type) -> Option<Self> {
        let &Type::Int(bits @ (32 | 64)) = ty else { return None };
        let largest = i64::MAX >> (64 - bits);
        Some(match operation {
            AtomicOp::Add => Step::Binary(BinaryOp::Add),
            AtomicOp::Sub => Step::Binary(BinaryOp::Sub),
            AtomicOp::And => Step::Binary(BinaryOp::And),
            AtomicOp::Or => Step::Binary(BinaryOp::Or),
            AtomicOp::Xor => Step::Binary(BinaryOp::Xor),
            AtomicOp::Max => Step::Extreme("llvm.smax", !largest),
            AtomicOp::Min => Step::Extreme("llvm.smin", largest),
            AtomicOp::UMax => Step::Extreme("llvm.umax", 0),
            AtomicOp::UMin => Step::Extreme("llvm.umin", -1),
            _ => return None,
        })
    }

    fn identity(self, ty: Type) -> Value {
        match self {
            Step::Binary(BinaryOp::And) => Value::int(ty, -1),
            Step::Binary(_) => Value::int(ty, 0),
            Step::Extreme(_, identity) => Value::int(ty, identity),
        }
    }

    fn apply(self, builder: &mut Builder, x: &Value, y: &Value) -> Value {
        match self {
            Step::Binary(op) => builder.binary(op, x, y),
            Step::Extreme(name, _) => {
                builder.intrinsic(name, builder.type_of(x), &[x.clone(), y.clone()])
            }
        }
    }

    /// What `count` lanes bring together if each brings `value`. `None` if that is the value itself.
    fn repeated(self, builder: &mut Builder, value: &Value, count: &Value) -> Option<Value> {
        let Step::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor)) = self else {
            return None;
        };
        let mut count = builder.resize(CastOp::ZExt, count, builder.type_of(value));
        if op == BinaryOp::Xor {
            count = builder.binary_with(BinaryOp::And, &count, 1);
        }
        Some(builder.binary(BinaryOp::Mul, value, &count))
    }
}

struct Update {
    step: Step,
    value_differs: bool,
    /// Whether anything reads the old value.
    is_read: bool,
}

impl Update {
    fn in_one_lane(&self, builder: &mut Builder, env: &Environment, mut atomic: Inst) -> Value {
        let (ty, value) = (atomic.ty.clone(), atomic.operands[1].clone());
        let mask = Type::Int(env.query(Query::getWavefrontSize) as u32);
        let running =
            builder.intrinsic("llvm.amdgcn.ballot", mask.clone(), &[Value::int(Type::I1, 1)]);
        let rank = lanes_below(builder, &running);
        let (total, scanned) = if self.value_differs {
            let (total, before_each) = self.scan(builder, &running, &value);
            (total, Some(before_each))
        } else {
            let count = builder.intrinsic("llvm.ctpop", mask, std::slice::from_ref(&running));
            (self.step.repeated(builder, &value, &count).unwrap_or_else(|| value.clone()), None)
        };
        let is_first = builder.compare(IntPredicate::Eq, &rank, &Value::int(Type::I32, 0));
        let (before, alone, after) =
            (builder.block(), builder.new_block("first.lane"), builder.new_block("all.lanes"));
        builder.branch(&is_first, alone, after);

        builder.continue_in(alone);
        atomic.operands[1] = total;
        let atomic = builder.function.add_inst(atomic);
        builder.place(atomic);
        builder.jump(after);

        builder.continue_in(after);
        let nothing = Value::from(Constant::poison(ty.clone()));
        if !self.is_read {
            return nothing;
        }
        let old = builder.phi(ty.clone());
        builder.function.set_incoming(old, [(nothing, before), (Value::Inst(atomic), alone)]);
        let old = builder.intrinsic("llvm.amdgcn.readfirstlane", ty.clone(), &[Value::Inst(old)]);
        let earlier = scanned
            .or_else(|| self.step.repeated(builder, &value, &rank))
            .unwrap_or_else(|| builder.select(&is_first, &self.step.identity(ty), &value));
        self.step.apply(builder, &old, &earlier)
    }

    /// A scalar loop over the running lanes. It gives what all of them bring, and in each lane what
    /// those before it bring.
    fn scan(&self, builder: &mut Builder, running: &Value, value: &Value) -> (Value, Value) {
        let (ty, mask) = (builder.type_of(value), builder.type_of(running));
        let step = match self.step {
            Step::Binary(BinaryOp::Sub) => Step::Binary(BinaryOp::Add),
            step => step,
        };
        let (before, each, done) =
            (builder.block(), builder.new_block("scan"), builder.new_block("scanned"));
        builder.jump(each);

        builder.continue_in(each);
        let [left, total, scanned] =
            [mask.clone(), ty.clone(), ty.clone()].map(|ty| builder.phi(ty));
        let lowest = builder.intrinsic(
            "llvm.cttz",
            mask.clone(),
            &[Value::Inst(left), Value::int(Type::I1, 1)],
        );
        let lane = builder.resize(CastOp::ZExt, &lowest, Type::I32);
        let own =
            builder.intrinsic("llvm.amdgcn.readlane", ty.clone(), &[value.clone(), lane.clone()]);
        let nothing = Value::from(Constant::poison(ty.clone()));
        let operands = [Value::Inst(total), lane, Value::Inst(scanned)];
        let noted = match self.is_read {
            true => builder.intrinsic("llvm.amdgcn.writelane", ty.clone(), &operands),
            false => nothing.clone(),
        };
        let sum = step.apply(builder, &Value::Inst(total), &own);
        let bit = builder.binary(BinaryOp::Shl, &Value::int(mask.clone(), 1), &lowest);
        let others = builder.binary_with(BinaryOp::Xor, &bit, -1);
        let rest = builder.binary(BinaryOp::And, &Value::Inst(left), &others);
        let is_done = builder.compare(IntPredicate::Eq, &rest, &Value::int(mask, 0));
        builder.branch(&is_done, done, each);
        builder.function.set_incoming(left, [(running.clone(), before), (rest, each)]);
        builder.function.set_incoming(total, [(step.identity(ty), before), (sum.clone(), each)]);
        builder.function.set_incoming(scanned, [(nothing, before), (noted.clone(), each)]);
        builder.continue_in(done);
        (sum, noted)
    }
}

/// In each lane, how many of the lanes in `mask` have lower numbers.
fn lanes_below(builder: &mut Builder, mask: &Value) -> Value {
    let low = builder.resize(CastOp::ZExt, mask, Type::I32);
    let count =
        builder.intrinsic("llvm.amdgcn.mbcnt.lo", Type::I32, &[low, Value::int(Type::I32, 0)]);
    if builder.type_of(mask) == Type::I32 {
        return count;
    }
    let high = builder.binary_with(BinaryOp::LShr, mask, 32);
    let high = builder.resize(CastOp::ZExt, &high, Type::I32);
    builder.intrinsic("llvm.amdgcn.mbcnt.hi", Type::I32, &[high, count])
}
