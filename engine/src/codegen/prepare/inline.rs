//! Putting a callee's body in the place of a call.

use rustc_hash::FxHashMap;

use super::Pass;
use super::cleanup::remove_unreachable;
use crate::codegen::{Environment, guard, require};
use crate::dag::Rule;
use crate::ir::{Builder, Constant, Function, Inst, InstId, Op, Type, Value};

pub const INLINE_ALWAYS: Pass = Pass {
    rule: Rule::new(
        "always-inline",
        "A call to an `alwaysinline` function is replaced by its body.",
    )
    .formula("call @f(x) -> the body of @f")
    .llvm("AlwaysInliner"),
    run: |function, env| {
        Ok(inline(function, env, |inst, callee| {
            callee.attributes.has("alwaysinline")
                || inst.call().is_some_and(|call| call.attributes.has("alwaysinline"))
        }))
    },
};

pub const INLINE_ALL: Pass = Pass {
    rule: Rule::new("inline", "The target has no calls, so each is replaced by its callee's body.")
        .formula("call @f(x) -> the body of @f")
        .llvm("AMDGPUAlwaysInline"),
    run: |function, env| Ok(inline(function, env, |_, _| true)),
};

/// Calls past either limit stay calls, which is also what ends a recursion.
const MAX_DEPTH: usize = 32;
const MAX_INSTRUCTIONS: usize = 200_000;

fn inline(
    function: &mut Function,
    env: &Environment,
    wanted: fn(&Inst, &Function) -> bool,
) -> bool {
    let mut changed = false;
    for _ in 0..MAX_DEPTH {
        let mut allocas = Vec::new();
        let inlined = function.rewrite(|builder, id| {
            let (caller, inst) = (&*builder.function, &builder.function[id]);
            let callee =
                env.module.function(inst.callee()?).filter(|_| inst.intrinsic().is_none())?;
            guard::consider(caller, id, || {
                require!(
                    wanted(inst, callee),
                    "@{} [is to be inlined|is not `alwaysinline`]",
                    *callee.name
                )?;
                require_inlinable(caller, inst, callee)
            })?;
            let arguments = inst.args().to_vec();
            Some(splice(builder, env, callee, arguments, &mut allocas))
        });
        function.add_to_entry(&allocas);
        if !inlined {
            break;
        }
        remove_unreachable(function);
        changed = true;
    }
    changed
}

fn require_inlinable(caller: &Function, call: &Inst, callee: &Function) -> Option<()> {
    let takes_arguments = callee
        .params
        .iter()
        .map(|param| &param.ty)
        .eq(call.args().iter().map(|argument| caller.type_of(argument)));
    let is_whole = callee.error.is_none() && !callee.is_declaration() && !callee.variadic;
    let fits = caller.inst_capacity() + callee.inst_capacity() <= MAX_INSTRUCTIONS;
    let recurses = || callee.inst_ids().any(|id| callee[id].callee() == Some(&callee.name));
    require!(is_whole, "the callee [has a|has no] sound body with fixed parameters")?;
    require!(takes_arguments && callee.result == call.ty, "the call [has|does not have] its type")?;
    require!(fits, "the result has [at most|more than] {} instructions", MAX_INSTRUCTIONS)?;
    require!(callee.name != caller.name && !recurses(), "the callee [does not call|calls] itself")
}

/// The copies keep the callee's spans. Its fixed stack objects go to `allocas`.
fn splice(
    builder: &mut Builder,
    env: &Environment,
    callee: &Function,
    mut arguments: Vec<Value>,
    allocas: &mut Vec<InstId>,
) -> Value {
    let first = &callee[callee.terminator(callee.entry())];
    for (argument, param) in arguments.iter_mut().zip(&callee.params) {
        let Some(ty) = param.attributes.ty("byval") else { continue };
        let align = param.attributes.int("align").unwrap_or_else(|| env.module.layout.align(ty));
        let copy = first.derive(
            Op::Alloca { allocated: ty.clone(), align: Some(align) },
            param.ty.clone(),
            [Value::int(Type::I32, 1)],
        );
        let copy = builder.function.add_inst(Inst { span: param.span, ..copy });
        allocas.push(copy);
        builder.copy_memory(&Value::Inst(copy), argument, env.module.layout.alloc_size(ty), align);
        *argument = Value::Inst(copy);
    }
    let blocks: FxHashMap<_, _> = callee
        .layout
        .iter()
        .map(|&block| (block, builder.new_block(&callee[block].name)))
        .collect();
    let copies: FxHashMap<_, _> =
        callee.inst_ids().map(|id| (id, builder.function.add_inst(callee[id].clone()))).collect();
    let after = builder.new_block(&format!("{}.exit", callee.name));
    builder.jump(blocks[&callee.entry()]);
    let mut results = Vec::new();
    for &block in &callee.layout {
        builder.continue_in(blocks[&block]);
        for id in &callee[block].insts {
            let is_fixed_alloca = block == callee.entry()
                && matches!(callee[*id].op, Op::Alloca { .. })
                && callee[*id].operands[0].as_u64().is_some();
            let copy = &mut builder.function[copies[id]];
            copy.op.blocks_mut().iter_mut().for_each(|block| *block = blocks[block]);
            // Two inlined calls would share their scopes.
            super::alias::forget_scopes(copy);
            for operand in &mut copy.operands {
                match operand {
                    Value::Inst(id) => *id = copies[id],
                    Value::Param(index) => *operand = arguments[*index].clone(),
                    Value::Const(_) => {}
                }
            }
            if copy.op == Op::Ret {
                results.extend(copy.operands.pop().map(|value| (value, blocks[&block])));
                copy.op = Op::Br(after);
            }
            if is_fixed_alloca { allocas.push(copies[id]) } else { builder.place(copies[id]) }
        }
    }
    builder.continue_in(after);
    if results.is_empty() {
        return Constant::poison(callee.result.clone()).into();
    }
    let phi = builder.phi(callee.result.clone());
    builder.function.set_incoming(phi, results);
    Value::Inst(phi)
}
