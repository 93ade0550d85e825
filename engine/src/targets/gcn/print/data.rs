//! Global variables. The LDS has no initial contents and is laid out for each kernel.

use std::fmt::Write;

use super::constructors::LISTS;
use crate::codegen::Environment;
use crate::codegen::initializer::{Contents, displacement};
use crate::ir::{CastOp, Constant, ConstantKind, Global, Linkage, Op};
use crate::source::Diagnostic;
use crate::targets::elf::{self, binding, hiding, section, symbol};
use crate::targets::gcn::lds::is_placed_by_linker;
use crate::targets::gcn::space;

pub fn variables(env: &Environment, errors: &mut Vec<Diagnostic>) -> String {
    let mut text = String::new();
    for global in env.module.globals.iter().filter(|global| !is_for_the_compiler(global)) {
        let definition = match &global.initializer {
            _ if global.address_space == space::LOCAL => lds_variable(env, global),
            Some(_) if global.linkage == Linkage::AvailableExternally => continue,
            Some(initializer) => variable(env, global, initializer),
            None => continue,
        };
        match definition {
            Ok(definition) => text += &definition,
            Err(problem) => errors.push(Diagnostic::error(global.span, problem)),
        }
    }
    text
}

fn is_for_the_compiler(global: &Global) -> bool {
    global.attributes.text("section") == Some("llvm.metadata")
        || matches!(&*global.name, "llvm.used" | "llvm.compiler.used")
        || LISTS.iter().any(|(name, _)| *name == &*global.name)
}

fn size_and_alignment(env: &Environment, global: &Global) -> (u64, u64) {
    let layout = &env.module.layout;
    (layout.alloc_size(&global.ty), global.align.unwrap_or(layout.align(&global.ty)).max(1))
}

fn lds_variable(env: &Environment, global: &Global) -> Result<String, String> {
    if global.initializer.as_ref().is_some_and(|initializer| !initializer.is_undef_or_poison()) {
        return Err(format!(
            "nothing initializes the LDS, so the initializer of @{} must be `poison`",
            global.name
        ));
    }
    if !env.module.definitions().any(|function| is_placed_by_linker(env, function, global)) {
        return Ok(String::new());
    }
    let (name, (size, align)) = (symbol(&global.name), size_and_alignment(env, global));
    Ok(format!("\t.globl\t{name}\n\t.amdgpu_lds {name}, {size}, {align}\n"))
}

fn variable(env: &Environment, global: &Global, initializer: &Constant) -> Result<String, String> {
    let (name, (size, align)) = (symbol(&global.name), size_and_alignment(env, global));
    match global.linkage {
        Linkage::Appending => return Err("an object file has no `appending` linkage".to_owned()),
        Linkage::Common => {
            let visibility = hiding(&name, global.visibility);
            return Ok(format!("{visibility}\t.comm\t{name},{},{align}\n", size.max(1)));
        }
        _ => {}
    }
    let contents = Contents::of(&env.module.layout, initializer, &|part| address(env, part))?;
    let kind = match global.is_constant && !global.externally_initialized {
        true if contents.addresses.is_empty() => elf::Contents::ReadOnly,
        true => elf::Contents::Relocated,
        false if contents.is_blank() => elf::Contents::Zeros,
        false => elf::Contents::Writable,
    };
    let mut text = format!("\t.type\t{name},@object\n");
    text += &section(env.module, &global.name, &global.attributes, kind)?;
    text += &binding(&name, global.linkage, global.visibility);
    _ = writeln!(text, "\t.p2align\t{}\n{name}:", align.ilog2());
    let mut position = 0;
    let addresses = contents
        .addresses
        .iter()
        .map(|(&start, (address, width))| (start, Some((address, *width))));
    for (start, address) in addresses.chain([(size as usize, None)]) {
        let known =
            contents.bytes.get(position..start.min(contents.bytes.len())).unwrap_or_default();
        for row in known.chunks(16) {
            _ = writeln!(
                text,
                "\t.byte\t{}",
                row.iter().map(u8::to_string).collect::<Vec<_>>().join(", ")
            );
        }
        if start > position + known.len() {
            _ = writeln!(text, "\t.zero\t{}", start - position - known.len());
        }
        if let Some((address, width)) = address {
            let directive = match width {
                8 => "quad",
                4 => "long",
                _ => return Err(format!("an address does not fit {width} bytes")),
            };
            _ = writeln!(text, "\t.{directive}\t{address}");
            position = start + width;
        }
    }
    Ok(text + &format!("\t.size\t{name}, {size}\n"))
}

fn address(env: &Environment, constant: &Constant) -> Option<(Option<String>, i64)> {
    match &constant.kind {
        ConstantKind::Zero => Some((None, 0)),
        ConstantKind::Global(name) => {
            (constant.ty.address_space() != Some(space::LOCAL)).then(|| (Some(symbol(name)), 0))
        }
        // The null pointer of the LDS and of the stack is -1.
        ConstantKind::Expr { op: Op::Cast(CastOp::AddrSpaceCast), operands, .. }
            if operands[0].is_zero() && operands[0].ty.address_space() == Some(space::FLAT) =>
        {
            let is_window =
                matches!(constant.ty.address_space(), Some(space::LOCAL | space::PRIVATE));
            Some((None, if is_window { -1 } else { 0 }))
        }
        ConstantKind::Expr { op, operands, .. } => {
            let (symbol, base) = address(env, operands.first()?)?;
            let layout = &env.module.layout;
            let keeps_bits = *op == Op::Cast(CastOp::AddrSpaceCast)
                && layout.bits(&constant.ty) == layout.bits(&operands[0].ty);
            Some((
                symbol,
                base.wrapping_add(if keeps_bits { 0 } else { displacement(layout, op, operands)? }),
            ))
        }
        _ => Some((None, constant.as_i64()?)),
    }
}
