//! GCN assembly, with the directives that `llvm-mc` needs to make a code object of it.

mod data;
mod descriptor;
mod instruction;
mod usage;

use std::fmt::Write;

pub(super) use instruction::output_modifier;
use rustc_hash::FxHashSet;

use super::machine::Isa;
use super::state::{FunctionKind, FunctionState};
use crate::codegen::machine::Operand;
use crate::codegen::{Compiled, Environment, FunctionContext, Listing};
use crate::ir::{Linkage, Visibility};
use crate::source::Diagnostic;
use instruction::Printer;

pub fn function(fx: &FunctionContext) -> Result<Listing, Diagnostic> {
    let (function, name) = (fx.function, symbol(&fx.function.name));
    let number =
        fx.env.module.functions.partition_point(|other| other.span.start < function.span.start);
    let printer = Printer { isa: Isa::new(fx.env), function_number: number };
    let is_callable = fx.state.get::<FunctionState>().kind == FunctionKind::Callable;
    let mut listing = Listing::default();
    listing.text(format!(
        "\t.text\n{}\t.p2align\t{}",
        binding(&name, function.linkage, function.visibility),
        if is_callable { 2 } else { 8 }
    ));
    listing.text(format!("\t.type\t{name},@function\n{name}:"));
    let targets: FxHashSet<_> = fx
        .machine
        .instructions()
        .flat_map(|inst| inst.inputs())
        .filter_map(Operand::block)
        .collect();
    for &block in &fx.machine.layout {
        if targets.contains(&block) {
            listing.text(format!("{}:", printer.label(block)));
        }
        for inst in &fx.machine[block].insts {
            let text =
                printer.instruction(inst).map_err(|problem| fx.error(inst.origin.ir, problem))?;
            listing.instruction(inst, format!("\t{text}"));
        }
    }
    listing.text(format!(".Lfunc_end{number}:\n\t.size\t{name}, .Lfunc_end{number}-{name}"));
    Ok(listing)
}

pub fn module(env: &Environment, functions: &[&Compiled], errors: &mut Vec<Diagnostic>) -> String {
    let is_hsa = env.has("isAmdHsaOS");
    let mut text = String::new();
    if is_hsa {
        text += "\t.amdhsa_code_object_version 6\n";
    }
    for line in &env.module.inline_asm {
        _ = writeln!(text, "{line}");
    }
    let usages = usage::of_all(env, functions);
    let mut kernels = Vec::new();
    for (&compiled, usage) in functions.iter().zip(&usages) {
        let kind = compiled.state.get::<FunctionState>().kind;
        if !is_hsa && kind == FunctionKind::Kernel {
            text += &descriptor::registers(env, compiled, usage);
        }
        _ = write!(text, "{}", compiled.listing);
        if is_hsa && kind == FunctionKind::Kernel {
            text += &descriptor::directives(env, compiled, usage);
            kernels.push((compiled, usage));
        }
        _ = writeln!(text, "; {usage}\n");
    }
    text += &data::variables(env, errors);
    if is_hsa {
        text += &descriptor::metadata(env, &kernels);
    }
    text
}

/// A name as the assembler reads it: in quotes unless it is an identifier.
fn symbol(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$');
    match name.chars().next() {
        Some(first) if first.is_ascii_digit() && name.chars().all(|c| c.is_ascii_digit()) => {
            format!("__unnamed_{name}")
        }
        Some(first) if !first.is_ascii_digit() && name.chars().all(is_plain) => name.to_owned(),
        _ => {
            format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
        }
    }
}

/// The directives that say who may see a symbol.
fn binding(name: &str, linkage: Linkage, visibility: Visibility) -> String {
    let scope = match linkage {
        _ if linkage.is_local() => return String::new(),
        Linkage::External => "globl",
        _ => "weak",
    };
    match visibility {
        Visibility::Default => format!("\t.{scope}\t{name}\n"),
        _ => format!("\t.{}\t{name}\n\t.{scope}\t{name}\n", visibility.keyword()),
    }
}
