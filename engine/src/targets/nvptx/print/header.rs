//! What stands before a function's body: linkage, parameters and a kernel's launch bounds.

use super::{LaunchBounds, names};
use crate::codegen::Environment;
use crate::ir::{self, Linkage, Type};
use crate::patterns::contract::nvptx::Query;
use crate::targets::nvptx::abi::{Signature, Slot};
use crate::targets::nvptx::spaces;
use crate::targets::nvptx::state::is_opencl;

pub fn linkage(env: &Environment, linkage: Linkage, is_defined: bool) -> &'static str {
    match linkage {
        _ if !is_defined => ".extern ",
        _ if linkage.is_local() || is_opencl(env) => "",
        Linkage::External => ".visible ",
        _ => ".weak ",
    }
}

pub fn declaration(
    env: &Environment,
    function: &ir::Function,
    name: &str,
    is_defined: bool,
) -> String {
    format!("{};\n", signature(env, function, name, is_defined))
}

pub fn definition(env: &Environment, function: &ir::Function) -> String {
    let mut lines = vec![signature(env, function, &function.name, true)];
    if function.calling_conv.is_kernel() {
        lines.extend(LaunchBounds::of(env, function).directives());
    }
    lines.join("\n")
}

fn signature(env: &Environment, function: &ir::Function, name: &str, is_defined: bool) -> String {
    let Signature { result, parameters } = Signature::of_function(env, function);
    let is_kernel = function.calling_conv.is_kernel();
    let kind = match &result {
        _ if is_kernel => ".entry".to_owned(),
        Some(slot) => format!(".func ({})", slot.declaration("func_retval0")),
        None => ".func".to_owned(),
    };
    let declare = |(index, slot): (usize, &Slot)| {
        let name = names::parameter_name(env.module, name, index);
        match function.params.get(index).filter(|_| is_kernel && !slot.is_array()) {
            Some(param) => {
                format!("\n\t.param {} {name}", kernel_scalar(env, function, index, param))
            }
            None => format!("\n\t{}", slot.declaration(&name)),
        }
    };
    let list: Vec<String> = parameters.iter().enumerate().map(declare).collect();
    let never_returns = function.attributes.has("noreturn") && result.is_none() && !is_kernel;
    format!(
        "{}{kind} {}({}{}){}",
        linkage(env, function.linkage, is_defined),
        names::symbol(env.module, name),
        list.join(","),
        if list.is_empty() { "" } else { "\n" },
        if never_returns && env.has(Query::hasNoReturn) { "\n.noreturn" } else { "" },
    )
}

/// OpenCL passes an image or a sampler as a name, where CUDA passes a handle.
pub fn image_kind(
    env: &Environment,
    function: &ir::Function,
    index: usize,
) -> Option<&'static str> {
    let kinds = [
        ("rdoimage", ".texref"),
        ("wroimage", ".surfref"),
        ("rdwrimage", ".surfref"),
        ("sampler", ".samplerref"),
    ];
    let is_listed = |key| {
        env.module.annotations(&function.name, key).any(|it| it.as_u64() == Some(index as u64))
    };
    let is_possible = is_opencl(env)
        && function.calling_conv.is_kernel()
        && function.params[index].ty == Type::I64;
    kinds.into_iter().find(|(key, _)| is_possible && is_listed(key)).map(|(_, kind)| kind)
}

/// The host fills in a kernel's parameters, so these have their true size and type.
fn kernel_scalar(
    env: &Environment,
    function: &ir::Function,
    index: usize,
    param: &ir::Param,
) -> String {
    let bits = 8 * env.module.layout.alloc_size(&param.ty);
    if let Some(kind) = image_kind(env, function, index) {
        return kind.to_owned();
    }
    match param.ty {
        Type::Ptr(space) => {
            let align = format!(".align {}", param.attributes.int("align").unwrap_or(1));
            match spaces::directive(space)
                .filter(|_| (spaces::GLOBAL..=spaces::LOCAL).contains(&space))
            {
                Some(directive) => format!(".u{bits} .ptr {directive} {align}"),
                None => format!(".u{bits} .ptr {align}"),
            }
        }
        Type::Float(_) => format!(".f{bits}"),
        _ => format!(".u{bits}"),
    }
}
