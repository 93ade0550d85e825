//! Global variables and their initializers.

use rustc_hash::{FxHashMap, FxHashSet};

use super::operands::float_literal;
use super::{header, names};
use crate::codegen::Environment;
use crate::codegen::build::value_type;
use crate::codegen::initializer::{Contents, displacement};
use crate::ir::{self, CastOp, Constant, ConstantKind, Global, Linkage, Op, Type};
use crate::patterns::contract::nvptx::Query;
use crate::source::Diagnostic;
use crate::source::graph::post_order;
use crate::targets::nvptx::{refusals, spaces};

/// Lists such as `llvm.used`, which take no memory.
pub fn is_for_the_compiler(global: &Global) -> bool {
    global.name.starts_with("llvm.")
        || global.name.starts_with("nvvm.")
        || global.attributes.text("section") == Some("llvm.metadata")
}

/// One that cannot be printed is declared as external, so that the rest still assembles.
pub fn variables(env: &Environment, errors: &mut Vec<Diagnostic>) -> String {
    let mut declared = FxHashSet::default();
    let mut text = String::new();
    let mut report =
        |global: &Global, problem| errors.push(Diagnostic::error(global.span, problem));
    for global in &env.module.globals {
        refusals::check_list(global).unwrap_or_else(|problem| report(global, problem));
    }
    for global in in_order_of_need(env.module) {
        if let Err(problem) = refusals::check_space(global) {
            report(global, problem);
            continue;
        }
        let line = refusals::check_variable(env, global, &declared)
            .and_then(|()| variable(env, global, global.initializer.as_ref()))
            .or_else(|problem| {
                report(global, problem);
                variable(env, global, None)
            });
        text += &line.unwrap_or_default();
        declared.insert(&*global.name);
    }
    text
}

/// Each variable after those whose addresses it holds, unless they form a cycle.
fn in_order_of_need(module: &ir::Module) -> Vec<&Global> {
    let globals = &module.globals;
    let numbers: FxHashMap<&str, usize> = globals.iter().map(|it| &*it.name).zip(0..).collect();
    let needs = |number: usize| {
        let mut needed = Vec::new();
        if let Some(initializer) = &globals[number].initializer {
            initializer.for_each_global(&mut |name| needed.extend(numbers.get(&**name).copied()));
        }
        needed.into_iter()
    };
    let listed = (0..globals.len()).filter(|&number| !is_for_the_compiler(&globals[number]));
    post_order(globals.len(), listed, needs).into_iter().map(|number| &globals[number]).collect()
}

fn variable(
    env: &Environment,
    global: &Global,
    initializer: Option<&Constant>,
) -> Result<String, String> {
    let (module, ty) = (env.module, &global.ty);
    let name = names::symbol(module, &global.name);
    let is = |kind| module.annotations(&global.name, kind).next().is_some();
    let space =
        if global.address_space == spaces::GENERIC { spaces::GLOBAL } else { global.address_space };
    let linkage = match global.linkage {
        Linkage::Common
            if initializer.is_some()
                && space == spaces::GLOBAL
                && env.query(Query::getPTXVersion) >= 50 =>
        {
            ".common "
        }
        Linkage::AvailableExternally => ".extern ",
        other => header::linkage(env, other, initializer.is_some()),
    };
    let images = [("texture", "texref"), ("surface", "surfref"), ("sampler", "samplerref")];
    if let Some((_, kind)) = images.into_iter().find(|(key, _)| is(key)) {
        return Ok(format!("{linkage}.global .{kind} {name};\n"));
    }
    let directive = spaces::directive(space).unwrap_or_default();
    let is_managed = is("managed") && space == spaces::GLOBAL;
    let managed = if is_managed { " .attribute(.managed)" } else { "" };
    let size = module.layout.alloc_size(ty);
    // Like llc, give a large variable an alignment that allows vector accesses.
    let preferred =
        module.layout.align(ty).max(if size > 16 && initializer.is_some() { 16 } else { 1 });
    let start =
        format!("{linkage}{directive}{managed} .align {}", global.align.unwrap_or(preferred));

    let mut image = Image { env, contents: Contents::default() };
    if let Some(constant) = initializer.filter(|_| linkage != ".extern ") {
        image.contents = Contents::of(&module.layout, constant, &|part| image.address(part))?;
    }
    let is_blank = image.contents.is_blank();
    if !is_blank && !matches!(space, spaces::GLOBAL | spaces::CONSTANT) {
        return Err(format!("a variable in {directive} memory cannot have an initial value"));
    }
    let (element, count, values) = match *ty {
        Type::Int(..=64) | Type::Ptr(_) => {
            (format!(".u{}", 8 * size), None, image.words(size as usize))
        }
        Type::Float(kind) if kind.bits() <= 64 => {
            let float = value_type(env, ty)
                .zip(image.words(size as usize).pop().and_then(|it| it.parse().ok()));
            let element = if size == 2 { ".b16".to_owned() } else { format!(".f{}", 8 * size) };
            (element, None, float.map(|(ty, bits)| float_literal(bits, ty)).into_iter().collect())
        }
        _ => image.array(size)?,
    };
    // An array of no bytes is the shared memory whose size the launch sets.
    let brackets = match count {
        Some(0) if initializer.is_none() => "[]".to_owned(),
        Some(count) => format!("[{}]", count.max(1)),
        None => String::new(),
    };
    let values = match count {
        _ if is_blank => String::new(),
        Some(_) => format!(" = {{{}}}", values.join(", ")),
        None => format!(" = {}", values.join(", ")),
    };
    Ok(format!("{start} {element} {name}{brackets}{values};\n"))
}

/// The initial contents of one variable.
struct Image<'a> {
    env: &'a Environment<'a>,
    contents: Contents,
}

impl Image<'_> {
    /// A constant expression as a symbol, if it has one, plus a number.
    fn address(&self, constant: &Constant) -> Option<(Option<String>, i64)> {
        let module = self.env.module;
        match &constant.kind {
            ConstantKind::Zero => Some((None, 0)),
            ConstantKind::Global(name) => {
                let symbol = names::symbol(module, name);
                match module.global(name) {
                    Some(global) if global.address_space == spaces::GENERIC => {
                        Some((Some(format!("generic({symbol})")), 0))
                    }
                    _ => Some((Some(symbol.into_owned()), 0)),
                }
            }
            ConstantKind::Expr { op, operands, .. } => {
                let (symbol, base) = self.address(operands.first()?)?;
                let added = match op {
                    Op::Cast(CastOp::AddrSpaceCast)
                        if constant.ty.address_space() == Some(spaces::GENERIC) =>
                    {
                        return Some((symbol.map(|symbol| format!("generic({symbol})")), base));
                    }
                    Op::Cast(CastOp::AddrSpaceCast) => {
                        let plain = symbol?.strip_prefix("generic(")?.strip_suffix(')')?.to_owned();
                        return Some((Some(plain), base));
                    }
                    _ => displacement(&module.layout, op, operands)?,
                };
                Some((symbol, base.wrapping_add(added)))
            }
            _ => Some((None, constant.as_i64()?)),
        }
    }

    /// The contents in words of `width` bytes, up to the last that is not zero.
    fn words(&self, width: usize) -> Vec<String> {
        let last_address =
            self.contents.addresses.last_key_value().map_or(0, |(at, (_, size))| at + size);
        let word = |at: usize| match self.contents.addresses.range(..=at).next_back() {
            Some((&start, (address, size))) if at < start + size => match width {
                // A mask picks one byte of an address.
                1 => format!("0xFF{}({})", "00".repeat(at - start), address.replace('-', "+-")),
                _ => address.replace('-', "+-"),
            },
            _ => {
                let bytes = self.contents.bytes.iter().skip(at).take(width).rev();
                bytes.fold(0u64, |word, &byte| word << 8 | u64::from(byte)).to_string()
            }
        };
        (0..self.contents.bytes.len().max(last_address)).step_by(width).map(word).collect()
    }

    /// The element type, the length and the values of an array that holds the contents.
    fn array(&self, size: u64) -> Result<(String, Option<u64>, Vec<String>), String> {
        let width = self.env.pointer_type(0).bytes() as usize;
        let is_word = |(at, (_, bytes)): (&usize, &(String, usize))| {
            at.is_multiple_of(width) && *bytes == width
        };
        match () {
            _ if self.contents.addresses.is_empty() => {
                Ok((".b8".to_owned(), Some(size), self.words(1)))
            }
            _ if size.is_multiple_of(width as u64)
                && self.contents.addresses.iter().all(is_word) =>
            {
                Ok((format!(".u{}", 8 * width), Some(size / width as u64), self.words(width)))
            }
            _ if self.env.has(Query::hasMaskOperator) => {
                Ok((".u8".to_owned(), Some(size), self.words(1)))
            }
            _ => Err("an initializer with a misaligned pointer needs PTX 7.1".to_owned()),
        }
    }
}
