//! What an ELF assembler is told of a symbol: its name, who may see it, and its section.

use crate::ir::{Attributes, Function, Linkage, Module, Visibility};

/// A name as the object file has it.
pub fn linker_name(name: &str) -> String {
    let is_number = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit());
    if is_number { format!("__unnamed_{name}") } else { name.to_owned() }
}

/// A name as the assembler reads it.
pub fn symbol(name: &str) -> String {
    quoted(&linker_name(name))
}

/// In quotes unless it is an identifier.
pub fn quoted(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$');
    if name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_plain) {
        return name.to_owned();
    }
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

/// The directives that say who may see a symbol that is defined here.
pub fn binding(name: &str, linkage: Linkage, visibility: Visibility) -> String {
    let scope = match linkage {
        _ if linkage.is_local() => return String::new(),
        Linkage::External | Linkage::Appending => "globl",
        _ => "weak",
    };
    format!("{}\t.{scope}\t{name}\n", hiding(name, visibility))
}

pub fn hiding(name: &str, visibility: Visibility) -> String {
    match visibility {
        Visibility::Default => String::new(),
        _ => format!("\t.{}\t{name}\n", visibility.keyword()),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    Code,
    ReadOnly,
    /// Read-only once the loader has filled in its addresses.
    Relocated,
    Writable,
    Zeros,
}

impl Contents {
    fn usual_section(self) -> &'static str {
        match self {
            Self::Code => ".text",
            Self::ReadOnly => ".rodata",
            Self::Relocated => ".data.rel.ro",
            Self::Writable => ".data",
            Self::Zeros => ".bss",
        }
    }
}

/// The directive that opens the section of a function or variable.
pub fn section(
    module: &Module,
    name: &str,
    attributes: &Attributes,
    contents: Contents,
) -> Result<String, String> {
    let (chosen, group) = (attributes.text("section"), attributes.text("comdat"));
    let section = match (chosen, group) {
        (Some(chosen), _) => chosen.to_owned(),
        (None, Some(_)) => format!("{}.{}", contents.usual_section(), linker_name(name)),
        (None, None) if contents == Contents::Code => return Ok("\t.text\n".to_owned()),
        (None, None) => contents.usual_section().to_owned(),
    };
    let is_a = |kind: &str| {
        section.strip_prefix(kind).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    // The assembler knows the flags of some sections by their names. Others get what any of their
    // members needs, since each mention must give the same.
    let (is_writable, is_code) = match section.as_str() {
        _ if is_a(".text") => (false, true),
        _ if is_a(".rodata") => (false, false),
        _ if [".data", ".bss", ".init_array", ".fini_array"].into_iter().any(is_a) => (true, false),
        _ => needs_of_members(module, &section),
    };
    let fits = match contents {
        Contents::Code => is_code,
        Contents::Zeros => is_writable,
        Contents::ReadOnly => !is_a(".bss"),
        Contents::Relocated | Contents::Writable => is_writable && !is_a(".bss"),
    };
    if !fits {
        return Err(format!("the section `{section}` cannot hold @{name}"));
    }
    let kinds = [(".bss", "nobits"), (".init_array", "init_array"), (".fini_array", "fini_array")];
    let kind = kinds.into_iter().find(|(name, _)| is_a(name)).map_or("progbits", |(_, kind)| kind);
    let flags =
        format!("a{}{}", if is_writable { "w" } else { "" }, if is_code { "x" } else { "" });
    let start = format!("\t.section\t{}", quoted(&section));
    let Some(group) = group else { return Ok(format!("{start},\"{flags}\",@{kind}\n")) };
    let merging = match module.comdats.get(group).map(|selection| &**selection) {
        Some("any") => ",comdat",
        Some("nodeduplicate") => "",
        _ => {
            return Err(format!("ELF has no comdat like ${group}, only `any` and `nodeduplicate`"));
        }
    };
    Ok(format!("{start},\"{flags}G\",@{kind},{}{merging}\n", symbol(group)))
}

/// Whether anything in a section is written, by the program or the loader, and whether any is code.
fn needs_of_members(module: &Module, section: &str) -> (bool, bool) {
    let is_member = |attributes: &Attributes| attributes.text("section") == Some(section);
    let mut variables = module.globals.iter().filter(|global| is_member(&global.attributes));
    let is_writable = variables.any(|global| {
        let mut has_address = false;
        global.initializer.iter().for_each(|it| it.for_each_global(&mut |_| has_address = true));
        !global.is_constant || global.externally_initialized || has_address
    });
    (is_writable, module.definitions().any(|function| is_member(&function.attributes)))
}

/// All that comes before a function's first instruction, which is aligned to at least `align`.
pub fn function_head(module: &Module, function: &Function, align: u64) -> Result<String, String> {
    let (name, attributes) = (symbol(&function.name), &function.attributes);
    let section = section(module, &function.name, attributes, Contents::Code)?;
    let binding = binding(&name, function.linkage, function.visibility);
    let align = attributes.int("align").unwrap_or(1).max(align).ilog2();
    Ok(format!("{section}{binding}\t.p2align\t{align}\n\t.type\t{name},@function\n{name}:"))
}
