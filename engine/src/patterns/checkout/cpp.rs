//! Finds the enumerations, data members and function bodies in a C++ file.
//!
//! It is no parser. It splits the text into declarations by its brackets, and passes over any that
//! it does not recognize.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::patterns::fragment::{is_identifier, tokens};
use crate::source::{FileId, Span};

/// Namespaces and classes within one another.
const MAX_NESTING: usize = 32;

pub enum Initializer {
    /// The first enumerator, without a value.
    First,
    /// One more than the enumerator before.
    Next,
    Code(String),
}

pub struct Constant {
    /// Qualified. An enumerator may have two: with the name of its type, and without.
    pub names: Vec<String>,
    pub value: Initializer,
    pub is_unsigned: bool,
    pub span: Span,
}

/// A data member with an initializer.
pub struct Field {
    pub class: String,
    pub name: String,
    pub value: String,
}

/// Its texts are tokens with a space between each two.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    /// Empty for a free function.
    pub class: String,
    pub name: String,
    /// All that stands before the name.
    pub result: String,
    pub parameters: String,
    pub body: String,
    pub span: Span,
}

impl Function {
    pub fn getter(name: &str, field: &str, span: Span) -> Function {
        let (class, parameters) = Default::default();
        let body = format!("return {field} ;");
        Function { class, name: name.to_owned(), result: "bool".to_owned(), parameters, body, span }
    }
}

#[derive(Default)]
pub struct Declarations {
    pub constants: Vec<Constant>,
    pub enum_types: BTreeSet<String>,
    pub fields: Vec<Field>,
    pub functions: Vec<Function>,
    pub has_generated_getters: bool,
}

impl Declarations {
    pub fn scan(&mut self, file: FileId, text: &str) {
        self.has_generated_getters |= text.contains("GET_SUBTARGETINFO_MACRO");
        let text = without_directives(text);
        Scanner { found: self, file, text: &text }.declarations(&tokens(&text), &[], "");
    }
}

/// Every other byte keeps its offset.
fn without_directives(text: &str) -> String {
    let mut continues = false;
    let blanked = text.split_inclusive('\n').map(|line| {
        let is_directive = continues || line.trim_start().starts_with('#');
        continues = is_directive && line.trim_end().ends_with('\\');
        if is_directive { " ".repeat(line.len() - 1) + "\n" } else { line.to_owned() }
    });
    blanked.collect()
}

/// The position of the bracket that closes the one at `open`, or else the length.
pub fn closing(tokens: &[&str], open: usize) -> usize {
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().skip(open) {
        match *token {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" if depth <= 1 => return at,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
    }
    tokens.len()
}

/// The positions of the tokens that no brackets enclose. An opening bracket is among them.
pub fn outermost<'t>(tokens: &'t [&str]) -> impl Iterator<Item = usize> + 't {
    let next = |&at: &usize| match *tokens.get(at)? {
        "(" | "[" | "{" => Some(closing(tokens, at) + 1),
        _ => Some(at + 1),
    };
    std::iter::successors(Some(0), next).take_while(|&at| at < tokens.len())
}

/// The parts between the outermost separators; none if there are no tokens.
pub fn split<'t, 'a>(tokens: &'t [&'a str], separator: &str) -> Vec<&'t [&'a str]> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for at in outermost(tokens).filter(|&at| tokens[at] == separator) {
        parts.push(&tokens[start..at]);
        start = at + 1;
    }
    parts.extend((!tokens.is_empty()).then(|| &tokens[start..]));
    parts
}

/// What the bracket at `open` encloses.
pub fn enclosed<'t, 'a>(tokens: &'t [&'a str], open: usize) -> &'t [&'a str] {
    tokens.get(open + 1..closing(tokens, open)).unwrap_or_default()
}

struct Scanner<'s> {
    found: &'s mut Declarations,
    file: FileId,
    text: &'s str,
}

impl<'s> Scanner<'s> {
    fn span(&self, tokens: &[&str]) -> Span {
        let offset = |token: &str| token.as_ptr().addr() - self.text.as_ptr().addr();
        let last = tokens[tokens.len() - 1];
        Span::new(self.file, offset(tokens[0])..offset(last) + last.len())
    }

    fn declarations(&mut self, mut rest: &[&'s str], scope: &[&'s str], class: &str) {
        while scope.len() < MAX_NESTING {
            while let ["public" | "protected" | "private", ":", after @ ..] = rest {
                rest = after;
            }
            let Some(end) = outermost(rest).find(|&at| matches!(rest[at], ";" | "{")) else {
                return;
            };
            let last = if rest[end] == ";" { end } else { closing(rest, end) };
            let (declaration, after) = rest.split_at(rest.len().min(last + 1));
            match rest[end] {
                ";" => self.variable(&rest[..end], scope, class),
                _ => self.braced(declaration, end, scope, class),
            }
            rest = after;
        }
    }

    fn braced(&mut self, declaration: &[&'s str], open: usize, scope: &[&'s str], class: &str) {
        let (head, body) = (&declaration[..open], enclosed(declaration, open));
        // A colon starts the base classes, the underlying type, or a constructor's initializers.
        let before_colon = split(head, ":").first().copied().unwrap_or_default();
        let names = before_colon.iter().copied().filter(|&word| {
            let is_keyword = ["namespace", "enum", "class", "struct", "final", "llvm"];
            is_identifier(word) && !is_keyword.contains(&word)
        });
        let names: Vec<&str> = names.collect();
        match (head.first().copied(), names.last()) {
            (Some("namespace"), _) => self.declarations(body, &[scope, &names].concat(), ""),
            (Some("enum"), name) => self.enumeration(head, name.copied(), body, scope),
            (Some("class" | "struct"), Some(&name)) => {
                self.declarations(body, &[scope, &[name]].concat(), name)
            }
            _ => self.function(declaration, before_colon, body, class),
        }
    }

    fn enumeration(&mut self, head: &[&str], name: Option<&str>, body: &[&str], scope: &[&str]) {
        // The interpreter knows opcodes by their names.
        if scope.last().is_some_and(|space| space.ends_with("ISD")) {
            return;
        }
        self.found.enum_types.extend(name.map(str::to_owned));
        let is_scoped = matches!(head, [_, "class" | "struct", ..]);
        for (index, item) in split(body, ",").into_iter().enumerate() {
            let value = match item {
                [] => continue,
                [_] if index == 0 => Initializer::First,
                [_] => Initializer::Next,
                [_, _, code @ ..] => initializer(code),
            };
            let within_type = name.map(|name| [scope, &[name, item[0]]].concat().join("::"));
            let beside_type = (!is_scoped).then(|| [scope, &item[..1]].concat().join("::"));
            let names: Vec<String> = within_type.into_iter().chain(beside_type).collect();
            if !names.is_empty() {
                let (is_unsigned, span) = (is_unsigned(head), self.span(item));
                self.found.constants.push(Constant { names, value, is_unsigned, span });
            }
        }
    }

    fn variable(&mut self, declaration: &[&str], scope: &[&str], class: &str) {
        let [[ty @ .., name], code] = split(declaration, "=")[..] else { return };
        if ty.contains(&"constexpr") || ty.contains(&"const") && ty.contains(&"static") {
            self.found.constants.push(Constant {
                names: vec![[scope, &[*name]].concat().join("::")],
                value: initializer(code),
                is_unsigned: is_unsigned(ty),
                span: self.span(declaration),
            });
        } else if !class.is_empty() && is_identifier(name) && !ty.contains(&"(") {
            let (class, name) = (class.to_owned(), name.to_string());
            self.found.fields.push(Field { class, name, value: code.join(" ") });
        }
    }

    fn function(&mut self, declaration: &[&str], head: &[&str], body: &[&str], class: &str) {
        // The last list, since the use of a macro may stand before the function.
        let Some(open) = outermost(head).filter(|&at| head[at] == "(").last() else { return };
        let (result, class, name) = match head[..open] {
            [ref result @ .., class, "::", name] => (result, class, name),
            [ref result @ .., name] => (result, class, name),
            [] => return,
        };
        if is_identifier(name) && !result.contains(&"=") {
            self.found.functions.push(Function {
                class: class.to_owned(),
                name: name.to_owned(),
                result: result.join(" "),
                parameters: enclosed(head, open).join(" "),
                body: body.join(" "),
                span: self.span(declaration),
            });
        }
    }
}

fn initializer(code: &[&str]) -> Initializer {
    Initializer::Code(code.join(" ").replace("UINT64_C", "uint64_t").replace("INT64_C", "int64_t"))
}

/// Narrower types become `int` in any expression.
fn is_unsigned(ty: &[&str]) -> bool {
    ty.iter().any(|word| ["unsigned", "uint32_t", "uint64_t"].contains(word))
}
