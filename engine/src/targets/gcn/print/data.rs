//! Global variables and aliases. The LDS has no initial contents and is laid out for each kernel.

use std::fmt::Write;

use super::{binding, symbol};
use crate::codegen::Environment;
use crate::codegen::initializer::{Contents, displacement};
use crate::ir::{CastOp, Constant, ConstantKind, Global, Op, Visibility};
use crate::source::Diagnostic;
use crate::targets::gcn::space;

pub fn variables(env: &Environment, errors: &mut Vec<Diagnostic>) -> String {
    let mut text = String::new();
    let is_in_memory = |global: &&Global| {
        global.address_space != space::LOCAL && !global.name.starts_with("llvm.")
    };
    for global in env.module.globals.iter().filter(is_in_memory) {
        match global.initializer.as_ref().map(|initializer| variable(env, global, initializer)) {
            Some(Ok(definition)) => text += &definition,
            Some(Err(problem)) => errors.push(Diagnostic::error(global.span, problem)),
            None => {}
        }
    }
    for alias in &env.module.aliases {
        if let Some((Some(target), offset)) = address(env, &alias.aliasee) {
            let name = symbol(&alias.name);
            _ = writeln!(
                text,
                "{}\t.set\t{name}, {target}{offset:+}",
                binding(&name, alias.linkage, Visibility::Default)
            );
        }
    }
    text
}

fn variable(env: &Environment, global: &Global, initializer: &Constant) -> Result<String, String> {
    let (layout, name) = (&env.module.layout, symbol(&global.name));
    let contents = Contents::of(layout, initializer, &|part| address(env, part))?;
    let (size, align) =
        (layout.alloc_size(&global.ty), global.align.unwrap_or(layout.align(&global.ty)));
    let is_read_only =
        global.is_constant && contents.addresses.is_empty() && !global.externally_initialized;
    let section = if is_read_only { ".section\t.rodata,\"a\",@progbits" } else { ".data" };
    let mut text = format!(
        "\t.type\t{name},@object\n\t{section}\n{}",
        binding(&name, global.linkage, global.visibility)
    );
    _ = writeln!(text, "\t.p2align\t{}\n{name}:", align.max(1).ilog2());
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
            _ = writeln!(text, "\t.{}\t{address}", if width == 8 { "quad" } else { "long" });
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
