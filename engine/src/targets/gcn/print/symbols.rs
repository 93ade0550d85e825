//! Symbols without code or data of their own: declarations and aliases.

use std::fmt::Write;

use super::Program;
use crate::codegen::Environment;
use crate::ir::{Alias, Linkage, Module, Symbol};
use crate::source::Diagnostic;
use crate::targets::elf::{binding, hiding, linker_name, quoted, symbol};
use crate::targets::gcn::convention::Runtime;
use crate::targets::gcn::lds::resolve;
use crate::targets::gcn::space;
use crate::targets::gcn::state::FunctionKind;

/// What the linker must know of the symbols that other modules define.
pub fn declarations(module: &Module) -> String {
    let variables = module.globals.iter().filter(|it| it.initializer.is_none());
    let variables = variables.filter(|it| it.address_space != space::LOCAL);
    let variables = variables.map(|it| (&it.name, it.linkage, it.visibility));
    let functions = module.functions.iter().filter(|it| it.is_declaration());
    let functions = functions.map(|it| (&it.name, it.linkage, it.visibility));
    let mut text = String::new();
    for (name, linkage, visibility) in variables.chain(functions) {
        if !name.starts_with("llvm.") {
            text += &hiding(&symbol(name), visibility);
        }
        if linkage == Linkage::ExternWeak {
            _ = writeln!(text, "\t.weak\t{}", symbol(name));
        }
    }
    text
}

/// The other names of a kernel, by which the runtime may launch it too.
pub fn aliases_of<'m>(module: &'m Module, kernel: &str) -> impl Iterator<Item = &'m Alias> {
    module.aliases.iter().filter(move |alias| resolve(module, &alias.name) == Some((kernel, 0)))
}

pub fn aliases(env: &Environment, programs: &[Program], errors: &mut Vec<Diagnostic>) -> String {
    let mut text = String::new();
    let mut define = |alias: &Alias, suffix: &str, kind: &str, target: String| {
        let name = quoted(&(linker_name(&alias.name) + suffix));
        text += &binding(&name, alias.linkage, alias.visibility);
        _ = writeln!(text, "\t.type\t{name},@{kind}\n\t.set\t{name}, {target}");
    };
    for alias in &env.module.aliases {
        let Some((target, offset)) = resolve(env.module, &alias.name) else {
            let message = "an alias must be a fixed distance from a variable or a function";
            errors.push(Diagnostic::error(alias.span, message));
            continue;
        };
        let is_printed =
            |name: &str| programs.iter().any(|program| *program.function.name == *name);
        let kind = match env.module.symbol(target) {
            Some(Symbol::Global(variable)) if variable.address_space == space::LOCAL => continue,
            Some(Symbol::Function(_)) if !is_printed(target) => continue,
            Some(Symbol::Function(_)) => "function",
            _ => "object",
        };
        let distance = if offset == 0 { String::new() } else { format!("{offset:+}") };
        define(alias, "", kind, symbol(target) + &distance);
    }
    // HSA finds a kernel by the symbol of its descriptor.
    let is_launched = |program: &&Program| {
        program.state.kind == FunctionKind::Kernel && Runtime::of(env).is_hsa()
    };
    for Program { function, .. } in programs.iter().filter(is_launched) {
        for alias in aliases_of(env.module, &function.name) {
            define(alias, ".kd", "object", quoted(&(linker_name(&function.name) + ".kd")));
        }
    }
    text
}
