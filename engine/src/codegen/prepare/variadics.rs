//! LLVM's ExpandVariadics. A caller lays the variable arguments out in a stack object and passes
//! its address as one more parameter; a `va_list` is a pointer to the next of them.

use std::sync::Arc;

use super::Pass;
use crate::codegen::Environment;
use crate::dag::Rule;
use crate::ir::{
    Access, Attributes, Builder, Callee, Function, FunctionType, Inst, InstId, Op, Param, Type,
    Value,
};

pub const EXPAND_VARIADICS: Pass = Pass {
    rule: Rule::new(
        "expand-variadics",
        "Variable arguments travel in a buffer on the stack, whose address is a last parameter.",
    )
    .formula("call @f(x, ...) -> call @f(x, the address of a buffer)")
    .llvm("ExpandVariadics"),
    run: |function, env| Ok(expand_variadics(function, env)),
};

/// The name of the `alloca` that holds the variable arguments of a call.
pub const VARIADIC_BUFFER: &str = "vararg_buffer";

fn expand_variadics(function: &mut Function, env: &Environment) -> bool {
    let list = Type::Ptr(env.module.layout.alloca_address_space);
    let own_buffer = std::mem::take(&mut function.variadic).then(|| {
        function.params.push(Param {
            ty: list.clone(),
            name: "varargs".into(),
            attributes: Attributes::default(),
            span: function.name_span,
        });
        Value::Param(function.params.len() - 1)
    });
    let mut buffers = Vec::new();
    let changed = function.rewrite(|builder, id| {
        if !matches!(builder.function[id].op, Op::VaArg | Op::Call(_)) {
            return None;
        }
        let inst = builder.function[id].clone();
        let are_pointers = inst.ty.is_void()
            && inst.args().iter().all(|argument| matches!(builder.type_of(argument), Type::Ptr(_)));
        match (&inst.op, inst.intrinsic(), inst.args()) {
            (Op::VaArg, ..) => Some(next_argument(builder, env, &inst, &list)),
            (_, Some("va_start"), [cursor]) if are_pointers => {
                Some(builder.store(own_buffer.as_ref()?, cursor, Access::default()))
            }
            (_, Some("va_copy"), [to, from]) if are_pointers => {
                let next = builder.load(list.clone(), from, Access::default());
                Some(builder.store(&next, to, Access::default()))
            }
            (Op::Call(call), None, _)
                if call.signature.variadic && !matches!(call.callee, Callee::Asm(_)) =>
            {
                buffers.extend(pass_buffer(builder, env, id, &list));
                None
            }
            _ => None,
        }
    });
    function.add_to_entry(&buffers);
    changed || own_buffer.is_some() || !buffers.is_empty()
}

fn next_argument(builder: &mut Builder, env: &Environment, inst: &Inst, list: &Type) -> Value {
    let (layout, cursor) = (&env.module.layout, &inst.operands[0]);
    let align = env.target.variadic_align(layout.align(&inst.ty));
    let unaligned = builder.load(list.clone(), cursor, Access::default());
    let padded = builder.offset_by(&unaligned, align as i64 - 1);
    let mask = Value::int(Type::Int(layout.bits(list) as u32), -(align as i64));
    let address = builder.intrinsic("llvm.ptrmask", list.clone(), &[padded, mask]);
    let next = builder.offset_by(&address, layout.alloc_size(&inst.ty) as i64);
    builder.store(&next, cursor, Access::default());
    builder.load(inst.ty.clone(), &address, Access::aligned(align))
}

/// Rewrites the call in place, and returns the `alloca` that it needs.
fn pass_buffer(
    builder: &mut Builder,
    env: &Environment,
    id: InstId,
    list: &Type,
) -> Option<InstId> {
    let (inst, layout) = (builder.function[id].clone(), &env.module.layout);
    let mut call = inst.call()?.clone();
    let fixed = call.signature.params.len();
    let buffer = builder.function.add_inst(inst.derive(
        Op::Unreachable,
        list.clone(),
        [Value::int(Type::I32, 1)],
    ));
    let (mut size, mut largest_align) = (0u64, 1);
    for (argument, attributes) in inst.args().iter().zip(&call.arg_attributes).skip(fixed) {
        let in_memory = attributes.ty("byval");
        let ty = in_memory.cloned().unwrap_or_else(|| builder.type_of(argument));
        let align = env.target.variadic_align(layout.align(&ty));
        let offset = size.checked_next_multiple_of(align)?;
        let address = builder.offset_by(&Value::Inst(buffer), offset as i64);
        match in_memory {
            Some(_) => builder.copy_memory(
                &address,
                argument,
                layout.alloc_size(&ty),
                align.min(attributes.int("align").unwrap_or(1)),
            ),
            None => builder.store(argument, &address, Access::aligned(align)),
        };
        (size, largest_align) =
            (offset.saturating_add(layout.alloc_size(&ty)), largest_align.max(align));
    }
    builder.function[buffer].name = Some(VARIADIC_BUFFER.into());
    builder.function[buffer].op = Op::Alloca {
        allocated: Type::Array(size.max(1), Type::I8.into()),
        align: Some(largest_align),
    };

    let params = call.signature.params.iter().chain([list]).cloned().collect();
    call.signature = Arc::new(FunctionType { result: inst.ty.clone(), params, variadic: false });
    call.arg_attributes.truncate(fixed);
    call.arg_attributes.push(Attributes::default());
    let (buffer_address, pointer) = ([Value::Inst(buffer)], &inst.operands[inst.args().len()..]);
    builder.function[id].operands =
        inst.operands[..fixed].iter().chain(&buffer_address).chain(pointer).cloned().collect();
    builder.function[id].op = Op::Call(Arc::new(call));
    Some(buffer)
}
