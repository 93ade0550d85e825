//! NVVM intrinsics that LLVM has replaced by plain IR or by newer names, and `__nvvm_reflect`.

use std::sync::Arc;

use crate::codegen::Environment;
use crate::codegen::prepare::Pass;
use crate::dag::Rule;
use crate::ir::{
    self, Access, AtomicOp, BinaryOp, Builder, Callee, CastOp, ConstantKind, InstId, IntPredicate,
    Metadata, Op, Ordering, Type, Value,
};
use crate::patterns::IntrinsicType;
use crate::patterns::contract::nvptx::Query;
use crate::targets::nvptx::spaces;

pub const UPGRADE_INTRINSICS: Pass = Pass {
    rule: Rule::new(
        "auto-upgrade",
        "This intrinsic has an older spelling, or plain IR says the same.",
    )
    .formula("call @llvm.nvvm.old(x) -> its present spelling")
    .llvm("UpgradeIntrinsicCall"),
    run: |function, env| {
        Ok(function
            .rewrite(|builder, id| upgrade(builder, id).or_else(|| fit_pointers(builder, id, env))))
    },
};

pub const ANSWER_REFLECTION: Pass = Pass {
    rule: Rule::new(
        "nvvm-reflect",
        "Library code asks which level it is compiled for, and gets a constant.",
    )
    .formula("call @__nvvm_reflect(name) -> a constant")
    .llvm("NVVMReflect"),
    run: |function, env| Ok(function.rewrite(|builder, id| reflect(builder.function, id, env))),
};

fn upgrade(builder: &mut Builder, id: InstId) -> Option<Value> {
    builder.function[id].callee()?.strip_prefix("llvm.nvvm.")?;
    let inst = builder.function[id].clone();
    let words: Vec<&str> = inst.callee()?.split('.').skip(2).collect();
    let (ty, no) = (inst.ty.clone(), Value::int(Type::I1, 0));
    let zero = Value::int(Type::I32, 0);
    let mut call = |name: &str, arguments: &[&Value]| {
        let arguments: Vec<Value> = arguments.iter().map(|&value| value.clone()).collect();
        builder.intrinsic(&format!("llvm.{name}"), ty.clone(), &arguments)
    };
    let is_integer = ty.is_integer();
    let keeps_type = inst.call()?.signature.params.iter().all(|param| *param == ty);
    Some(match (&words[..], inst.args()) {
        (["barrier0"], []) => call("nvvm.barrier.cta.sync.aligned.all", &[&zero]),
        (["bar", "sync"] | ["barrier", "n"], [id]) => {
            call("nvvm.barrier.cta.sync.aligned.all", &[id])
        }
        (["barrier"], [id, count]) => call("nvvm.barrier.cta.sync.aligned.count", &[id, count]),
        (["barrier", "sync"], [id]) => call("nvvm.barrier.cta.sync.all", &[id]),
        (["barrier", "sync", "cnt"], [id, count]) => {
            call("nvvm.barrier.cta.sync.count", &[id, count])
        }
        (["abs", "bf16" | "bf16x2"], [x]) if ty.is_float() => call("nvvm.fabs", &[x]),
        (["sqrt", "f"], [x]) if keeps_type && ty.is_float() => call("sqrt", &[x]),
        (["abs", "i" | "ll"], [x]) if is_integer && keeps_type => call("abs", &[x, &no]),
        (["brev32" | "brev64"], [x]) if is_integer && keeps_type => call("bitreverse", &[x]),
        ([extreme @ ("min" | "max"), kind @ ("s" | "i" | "ll" | "us" | "ui" | "ull")], [x, y])
            if is_integer && keeps_type =>
        {
            call(&format!("{}{extreme}", if kind.starts_with('u') { 'u' } else { 's' }), &[x, y])
        }
        _ => return upgrade_to_sequence(builder, &inst, &words),
    })
}

fn upgrade_to_sequence(builder: &mut Builder, inst: &ir::Inst, words: &[&str]) -> Option<Value> {
    let (ty, arguments) = (inst.ty.clone(), inst.args());
    let x = arguments.first()?;
    Some(match (words, &inst.call()?.signature.params[..], &ty) {
        (["barrier0", vote @ ("popc" | "and" | "or")], [Type::Int(32)], Type::Int(32)) => {
            let zero = Value::int(Type::I32, 0);
            let flag = builder.compare(IntPredicate::Ne, x, &zero);
            let name = format!("llvm.nvvm.barrier.cta.red.{vote}.aligned.all");
            let result = builder.intrinsic(
                &name,
                if *vote == "popc" { Type::I32 } else { Type::I1 },
                &[zero, flag],
            );
            builder.cast(CastOp::ZExt, &result, ty)
        }
        (["popc" | "clz", "i" | "ll"], [from @ Type::Int(_)], Type::Int(_)) => {
            let count = match words[0] {
                "popc" => builder.intrinsic("llvm.ctpop", from.clone(), arguments),
                _ => builder.intrinsic(
                    "llvm.ctlz",
                    from.clone(),
                    &[x.clone(), Value::int(Type::I1, 0)],
                ),
            };
            builder.resize(CastOp::ZExt, &count, ty)
        }
        (
            ["rotate", ..] | ["swap", "lo", "hi", "b64"],
            [from @ Type::Int(_), Type::Int(_)] | [from @ Type::Int(64)],
            _,
        ) if *from == ty => {
            let amount = arguments.get(1).cloned().unwrap_or(Value::int(Type::I32, 32));
            let amount = builder.resize(CastOp::ZExt, &amount, ty.clone());
            let name = if words.contains(&"right") { "llvm.fshr" } else { "llvm.fshl" };
            builder.intrinsic(name, ty, &[x.clone(), x.clone(), amount])
        }
        // LLVM 16 passed bfloats as integers, so clearing their signs is integer logic.
        (["abs", "bf16" | "bf16x2"], [from @ Type::Int(16 | 32)], _) if *from == ty => builder
            .binary_with(BinaryOp::And, x, if ty == Type::I32 { 0x7fff_7fff } else { 0x7fff }),
        (["h2f"], [Type::Int(16)], &Type::F32) => {
            let half = builder.cast(CastOp::Bitcast, x, Type::F16);
            builder.cast(CastOp::FpExt, &half, ty)
        }
        (
            ["bitcast", _],
            [from @ (Type::Int(_) | Type::Float(_))],
            Type::Int(_) | Type::Float(_),
        ) if from.scalar_bits() == ty.scalar_bits() => builder.cast(CastOp::Bitcast, x, ty),
        (["ptr", _, "to", ..], [Type::Ptr(_)], Type::Ptr(_)) => {
            builder.cast(CastOp::AddrSpaceCast, x, ty)
        }
        (["ldg", "global", ..], [Type::Ptr(_), Type::Int(_)], _) if ty.is_sized() => {
            let pointer = builder.cast(CastOp::AddrSpaceCast, x, Type::Ptr(spaces::GLOBAL));
            let align = arguments[1].as_u64().filter(|align| align.is_power_of_two());
            let load =
                builder.emit_id(Op::Load(Access { align, ..Access::default() }), ty, [pointer]);
            builder.function[load].metadata.0.push(("invariant.load".into(), Metadata::Omitted));
            Value::Inst(load)
        }
        (["atomic", "load", operation, ..], [Type::Ptr(_), value], _) if *value == ty => {
            let operation = match (*operation, &ty) {
                ("add", Type::Float(_)) => AtomicOp::FAdd,
                ("inc", Type::Int(32)) => AtomicOp::UIncWrap,
                ("dec", Type::Int(32)) => AtomicOp::UDecWrap,
                _ => return None,
            };
            let access = Access { ordering: Some(Ordering::Monotonic), ..Access::default() };
            builder.emit(Op::AtomicRmw(operation, access), ty, arguments.to_vec())
        }
        _ => return None,
    })
}

/// A call again, with its pointers as the instruction wants them. The cluster's shared memory once
/// had no address space of its own, and Triton hands a shared pointer to inline assembly in 32 bits.
fn fit_pointers(builder: &mut Builder, id: InstId, env: &Environment) -> Option<Value> {
    let (shared, cluster) = (Type::Ptr(spaces::SHARED), Type::Ptr(spaces::SHARED_CLUSTER));
    let call = builder.function[id].call()?;
    let mut signature = (*call.signature).clone();
    let cast = match &call.callee {
        Callee::Direct(name) => {
            let intrinsic = env.set.intrinsic(name)?;
            let given = std::iter::once(&mut signature.result).zip(&intrinsic.results);
            for (ty, wanted) in given.chain(signature.params.iter_mut().zip(&intrinsic.parameters))
            {
                if *ty == shared && *wanted == IntrinsicType::Pointer(spaces::SHARED_CLUSTER) {
                    *ty = cluster.clone();
                }
            }
            CastOp::AddrSpaceCast
        }
        Callee::Asm(asm) => {
            let inputs = asm.constraints.split(',').filter(|code| !code.starts_with(['=', '~']));
            for (ty, code) in signature.params.iter_mut().zip(inputs) {
                if code == "r" && matches!(*ty, Type::Ptr(spaces::SHARED..)) {
                    *ty = Type::I32;
                }
            }
            CastOp::PtrToInt
        }
        Callee::Indirect => return None,
    };
    if signature == *call.signature {
        return None;
    }
    let call = ir::Call { signature: Arc::new(signature.clone()), ..call.clone() };
    let ir::Inst { operands, ty, .. } = builder.function[id].clone();
    let arguments: Vec<Value> =
        operands.iter().zip(signature.params).map(|(it, ty)| builder.cast(cast, it, ty)).collect();
    let result = builder.emit(Op::Call(Arc::new(call)), signature.result, arguments);
    Some(builder.cast(cast, &result, ty))
}

fn reflect(function: &ir::Function, id: InstId, env: &Environment) -> Option<Value> {
    let inst = &function[id];
    let asks =
        matches!(inst.callee()?, "__nvvm_reflect" | "__nvvm_reflect_ocl" | "llvm.nvvm.reflect");
    let mut question = inst.args().first().filter(|_| asks && inst.ty.is_integer())?;
    while let Some(cast) = function.definition(question).filter(|it| matches!(it.op, Op::Cast(_))) {
        question = &cast.operands[0];
    }
    let mut name = None;
    question.as_constant()?.for_each_global(&mut |global| name = Some(global));
    let ConstantKind::Bytes(text) = &env.module.global(name?)?.initializer.as_ref()?.kind else {
        return None;
    };
    let flag = |key| env.module.flag(key).and_then(Metadata::as_u64).unwrap_or(0) as i64;
    let answer = match &text[..] {
        b"__CUDA_ARCH\0" => 10 * env.query(Query::getSmVersion),
        b"__CUDA_FTZ\0" => flag("nvvm-reflect-ftz"),
        b"__CUDA_PREC_SQRT\0" => flag("nvvm-reflect-prec-sqrt"),
        _ => 0,
    };
    Some(Value::int(inst.ty.clone(), answer))
}
