//! Where variables and stack objects really are.

use rustc_hash::FxHashMap;

use crate::codegen::prepare::Pass;
use crate::codegen::prepare::VARIADIC_BUFFER;
use crate::codegen::{guard, require};
use crate::dag::Rule;
use crate::ir::{self, Builder, CastOp, Constant, ConstantKind, InstId, Op, Type, Value};
use crate::targets::nvptx::spaces::{GENERIC, GLOBAL, LOCAL};

pub const GLOBALS_TO_GLOBAL_MEMORY: Pass = Pass {
    rule: Rule::new(
        "generic-to-nvvm",
        "PTX has no generic variables, so this one is put in global memory and its address is \
         cast.",
    )
    .formula("@g -> addrspacecast of @g in global memory")
    .llvm("GenericToNVVM"),
    run: |function, env| {
        let mut changed = false;
        for id in function.inst_ids().collect::<Vec<_>>() {
            for operand in &mut function[id].operands {
                if let Some(moved) =
                    operand.as_constant().and_then(|it| in_global_memory(env.module, it))
                {
                    (*operand, changed) = (moved.into(), true);
                }
            }
        }
        Ok(changed)
    },
};

pub const ALLOCAS_TO_LOCAL_MEMORY: Pass = Pass {
    rule: Rule::new(
        "nvptx-lower-alloca",
        "The stack is in local memory, so its accesses can say so.",
    )
    .formula("alloca -> the same, cast to local memory and back")
    .llvm("NVPTXLowerAlloca")
    .optional(),
    run: |function, _| Ok(mark_allocas(function)),
};

/// `None` if it mentions no generic variable.
fn in_global_memory(module: &ir::Module, constant: &Constant) -> Option<Constant> {
    let all_moved = |parts: &[Constant]| {
        let moved: Vec<Option<Constant>> =
            parts.iter().map(|part| in_global_memory(module, part)).collect();
        let any = moved.iter().any(Option::is_some);
        any.then(|| {
            moved
                .into_iter()
                .zip(parts)
                .map(|(new, old)| new.unwrap_or_else(|| old.clone()))
                .collect()
        })
    };
    let kind = match &constant.kind {
        ConstantKind::Global(name) if module.global(name)?.address_space == GENERIC => {
            let global = Constant { ty: Type::Ptr(GLOBAL), kind: constant.kind.clone() };
            let (op, flags) = (Op::Cast(CastOp::AddrSpaceCast), ir::Flags::empty());
            ConstantKind::Expr { op, flags, operands: vec![global] }
        }
        ConstantKind::Aggregate(members) => ConstantKind::Aggregate(all_moved(members)?),
        ConstantKind::Expr { op, flags, operands } => {
            ConstantKind::Expr { op: op.clone(), flags: *flags, operands: all_moved(operands)? }
        }
        _ => return None,
    };
    Some(Constant { ty: constant.ty.clone(), kind })
}

/// A generic pointer that is known to point into `space`.
pub fn there_and_back(builder: &mut Builder, pointer: &Value, space: u32) -> Value {
    let specific = builder.cast(CastOp::AddrSpaceCast, pointer, Type::Ptr(space));
    builder.cast(CastOp::AddrSpaceCast, &specific, Type::Ptr(GENERIC))
}

/// Only accesses and offsets get the cast. A pointer that escapes stays generic without a detour.
fn mark_allocas(function: &mut ir::Function) -> bool {
    let mut marked: FxHashMap<InstId, Value> = FxHashMap::default();
    let changed = function.rewrite(|builder, id| {
        let alloca = builder.function[id].clone();
        let (Op::Alloca { .. }, &Type::Ptr(space)) = (&alloca.op, &alloca.ty) else { return None };
        let generic = builder.emit_id(alloca.op, Type::Ptr(GENERIC), alloca.operands);
        // llc makes these after this pass, so they are written through generic pointers.
        let is_buffer = alloca.name.as_deref() == Some(VARIADIC_BUFFER);
        builder.function[generic].name = alloca.name;
        let pointer = Value::Inst(generic);
        let is_generic = guard::screen(builder.function, id, || {
            require!(
                space == GENERIC,
                "{} [is a generic pointer|names its address space already]",
                id
            )
        });
        if is_generic.is_none() {
            return Some(builder.cast(CastOp::AddrSpaceCast, &pointer, alloca.ty));
        }
        if !is_buffer {
            marked.insert(generic, there_and_back(builder, &pointer, LOCAL));
        }
        Some(pointer)
    });
    for id in function.inst_ids().collect::<Vec<_>>() {
        let inst = &mut function[id];
        let addresses = match inst.op {
            Op::Load(_) | Op::GetElementPtr(_) => 0..1,
            Op::Store(_) => 1..2,
            _ if inst.callee().is_some_and(|name| name.starts_with("llvm.mem")) => 0..2,
            _ => continue,
        };
        for operand in inst.operands.get_mut(addresses).into_iter().flatten() {
            if let Some(local) = operand.as_inst().and_then(|id| marked.get(&id)) {
                *operand = local.clone();
            }
        }
    }
    changed
}
