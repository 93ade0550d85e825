//! What no target here can honour. Compiling on without it would give code that does something else.

use crate::ir::{self, Attributes, Function, Inst, Module};
use crate::source::Diagnostic;

/// Several passes look at each loop around each block.
const MAX_LOOP_DEPTH: usize = 100;

const ON_FUNCTIONS: [(&str, &str); 3] = [
    ("prefix", "puts data before a function's code"),
    ("prologue", "puts raw bytes at the start of a function's code"),
    ("gc", "needs a garbage collector"),
];

/// These change where an argument lives, in ways that only other architectures define.
const ON_PARAMETERS: [&str; 3] = ["inalloca", "preallocated", "swifterror"];

pub fn check_supported(function: &Function, module: &Module) -> Result<(), Diagnostic> {
    if let Some((name, what)) = ON_FUNCTIONS.iter().find(|(name, _)| function.attributes.has(name))
    {
        let message = format!("`{name}` {what}, which is not supported on GPUs");
        return Err(Diagnostic::error(function.name_span, message));
    }
    for param in &function.params {
        check_parameter(&param.attributes).map_err(|why| Diagnostic::error(param.span, why))?;
    }
    for inst in function.inst_ids().map(|id| &function[id]) {
        let checked = check_call(inst).and_then(|()| check_variables(inst, module));
        checked.map_err(|why| Diagnostic::error(inst.span, why))?;
    }
    check_loop_depth(function)
}

fn check_parameter(attributes: &Attributes) -> Result<(), String> {
    match ON_PARAMETERS.iter().find(|name| attributes.has(name)) {
        Some(name) => Err(format!("no GPU's calling convention has `{name}`")),
        None => Ok(()),
    }
}

fn check_call(inst: &Inst) -> Result<(), String> {
    let Some(call) = inst.call().filter(|_| !inst.is_hint()) else { return Ok(()) };
    // Convergence tokens only restrain optimizations that are not made here.
    if let Some(tag) = call.bundles.iter().find(|&tag| &**tag != "convergencectrl") {
        return Err(format!("the operand bundle \"{tag}\" is not supported on GPUs"));
    }
    call.arg_attributes.iter().try_for_each(check_parameter)
}

fn check_variables(inst: &Inst, module: &Module) -> Result<(), String> {
    let mut checked = Ok(());
    for constant in inst.operands.iter().filter_map(ir::Value::as_constant) {
        constant.for_each_global(&mut |name| {
            if module.global(name).is_some_and(|global| global.thread_local) {
                checked =
                    Err(format!("`@{name}` is `thread_local`, which GPUs have no storage for"));
            }
        });
    }
    checked
}

fn check_loop_depth(function: &Function) -> Result<(), Diagnostic> {
    if function.layout.len() <= MAX_LOOP_DEPTH {
        return Ok(());
    }
    let cfg = ir::Cfg::new(function);
    let loops = ir::Loops::new(&cfg, &cfg.dominators());
    let is_too_deep = |&&block: &&ir::BlockId| loops.around(block).nth(MAX_LOOP_DEPTH).is_some();
    function.layout.iter().find(is_too_deep).map_or(Ok(()), |&block| {
        let message = format!("loops nest deeper than the limit of {MAX_LOOP_DEPTH}");
        Err(Diagnostic::error(function[block].span, message).past_limit())
    })
}
