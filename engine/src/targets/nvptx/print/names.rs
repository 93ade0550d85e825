//! IR names as PTX identifiers, which have only letters, digits, `_` and `$`.

use std::borrow::Cow;

use crate::ir::{self, ConstantKind};

pub fn symbol<'a>(module: &ir::Module, name: &'a str) -> Cow<'a, str> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '$';
    let is_reserved = ["WARP_SZ", "A7", "function_name", "inlined_at"].contains(&name);
    let starts_well = !is_reserved
        && name.starts_with(|c: char| {
            c.is_ascii_alphabetic() || (name.len() > 1 && !c.is_ascii_digit())
        });
    if starts_well && name.chars().all(is_allowed) {
        return name.into();
    }
    let spell = |c: char| match c {
        _ if is_allowed(c) => c.to_string(),
        '.' => "_$_".to_owned(),
        _ => format!("_${:x}_", u32::from(c)),
    };
    let mut spelled = match name.parse::<u32>() {
        Ok(number) => format!("__unnamed_{}", u64::from(number) + 1),
        Err(_) if starts_well => name.chars().map(spell).collect(),
        Err(_) => format!("_${}", name.chars().map(spell).collect::<String>()),
    };
    while module.symbol(&spelled).is_some() {
        spelled.push('$');
    }
    spelled.into()
}

pub fn parameter_name(module: &ir::Module, function: &str, index: usize) -> String {
    format!("{}_param_{index}", symbol(module, function))
}

/// The function that a name stands for, through any aliases.
pub fn function_behind<'a>(module: &'a ir::Module, mut name: &'a str) -> Option<&'a ir::Function> {
    for _ in 0..=module.aliases.len() {
        match module.symbol(name)? {
            ir::Symbol::Function(function) => return Some(function),
            ir::Symbol::Alias(ir::Alias {
                aliasee: ir::Constant { kind: ConstantKind::Global(next), .. },
                ..
            }) => {
                name = next;
            }
            _ => break,
        }
    }
    None
}
