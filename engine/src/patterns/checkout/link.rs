//! Links a fragment with its checkout: each constant becomes its value, and each query its body.
//!
//! What remains reads only the subtarget's data members, as `Subtarget->Gen`. So the linked tokens
//! stay the same when a query is renamed, and change when a body or an enumerator does.

use super::Checkout;
use super::cpp::{Function, closing, enclosed, outermost, split};
use crate::patterns::fragment::{Fragment, Host, Subject, is_identifier, tokens};
use crate::source::Span;

/// Queries that call queries. It also ends a recursion.
const MAX_DEPTH: usize = 12;
/// Past this many calls in one fragment, the rest stay calls.
const MAX_INLINED: usize = 500;

/// The triple answers these, whatever their bodies say.
pub const TRIPLE_QUERIES: [&str; 4] = ["is64Bit", "isAmdHsaOS", "isAmdPalOS", "isMesa3DOS"];

/// Other ways to ask the same.
const IDIOMS: [(&str, &str); 2] = [
    ("getTargetTriple ( ) . isArch64Bit ( )", "is64Bit"),
    ("TT . getOS ( ) == Triple :: AMDHSA", "isAmdHsaOS"),
];

const INTEGER_TYPES: [&str; 8] =
    ["bool", "int", "unsigned", "char", "uint32_t", "uint64_t", "int64_t", "size_t"];

impl Checkout {
    /// For a node's predicate or a transform.
    pub fn link(&self, fragment: &mut Fragment) {
        let mut linker = Linker::new(self);
        let code = linker.code(&tokens(fragment.tokens()), &mut Scope::default());
        fragment.link(&code, linker.uses);
    }

    /// For a test of the subtarget. A part that cannot be run becomes an unknown truth value.
    pub fn link_condition(&self, fragment: &mut Fragment) {
        if !fragment.is_empty() {
            let mut linker = Linker::new(self);
            let code = linker.code(&tokens(fragment.tokens()), &mut Scope::default());
            fragment.link(&format!("return {} ;", self.logic(&tokens(&code))), linker.uses);
        }
    }

    /// Code as it would stand in a method of the subtarget. `locals` hide data members.
    pub(super) fn link_member_code(&self, code: &[&str], locals: &[&str]) -> String {
        let locals = locals.iter().map(|name| name.to_string()).collect();
        Linker::new(self).code(code, &mut Scope { is_member: true, locals })
    }

    pub(super) fn body(&self, function: &Function, is_member: bool) -> String {
        let code = format!("( {} ) {{ {} }}", function.parameters, function.body);
        Linker::new(self).code(&tokens(&code), &mut Scope { is_member, locals: Vec::new() })
    }

    /// Rebuilds a condition from its `!`, `&&` and `||`.
    fn logic(&self, code: &[&str]) -> String {
        let is_outermost = |word: &str| outermost(code).any(|at| code[at] == word);
        for operator in ["||", "&&"] {
            if is_outermost(operator) && !is_outermost("?") {
                let parts = split(code, operator).into_iter().map(|part| self.logic(part));
                return parts.collect::<Vec<_>>().join(&format!(" {operator} "));
            }
        }
        let compares = ["==", "!=", "<", ">", "<=", ">="].into_iter().any(is_outermost);
        let is_primary = !is_outermost("==") && !is_outermost("!=") && !is_outermost("?");
        match code {
            ["(", inner @ .., ")"] if closing(code, 0) == code.len() - 1 => {
                format!("( {} )", self.logic(inner))
            }
            ["!", rest @ ..] if is_primary && outermost(rest).count() == 1 => {
                format!("! {}", self.logic(rest))
            }
            ["!", "!", rest @ ..] if is_primary && outermost(rest).count() == 1 => self.logic(rest),
            _ if self.runs(code, false) => code.join(" "),
            [name, "==", "false"] => format!("! {}", self.logic(&[name])),
            _ if (compares || code.contains(&"return")) && self.runs(code, true) => code.join(" "),
            ["!", rest @ ..] if is_primary => format!("! {}", self.logic(rest)),
            _ => match split(code, "!=")[..] {
                [left, right] => format!("! {}", unknown(&[left, &["=="], right].concat())),
                _ => unknown(code),
            },
        }
    }

    /// Whether the interpreter can run `code` if it knows the data members, or all names.
    fn runs(&self, code: &[&str], knows_all: bool) -> bool {
        struct Ones<'a>(&'a Checkout, bool);
        impl Host for Ones<'_> {
            fn query(&self, name: &str) -> Option<i64> {
                let is_known = self.0.processors.has_field(name) || TRIPLE_QUERIES.contains(&name);
                (is_known || self.1).then_some(1)
            }

            fn truth(&self, _: &str) -> Option<bool> {
                Some(true)
            }
        }
        let fragment = Fragment::parse(&format!("return {} ;", code.join(" ")), None);
        fragment.test(&Ones(self, knows_all), &Subject::default()).is_ok()
    }
}

/// A truth value that is known only by its text; a plain query by its name.
fn unknown(code: &[&str]) -> String {
    let name = match code.strip_prefix(&["Subtarget", "->"]).unwrap_or(code) {
        [name] | [name, "(", ")"] => name.to_string(),
        _ => code.concat().replace(['"', '\\', ' '], ""),
    };
    format!("unknown ( \"{name}\" )")
}

#[derive(Default)]
struct Scope {
    /// Whether a bare name may be a member of the subtarget.
    is_member: bool,
    locals: Vec<String>,
}

struct Linker<'c> {
    checkout: &'c Checkout,
    depth: usize,
    /// The definitions that went into the result.
    uses: Vec<Span>,
}

/// The text that takes the place of so many tokens.
type Replacement = Option<(String, usize)>;

impl<'c> Linker<'c> {
    fn new(checkout: &'c Checkout) -> Self {
        Self { checkout, depth: 0, uses: Vec::new() }
    }

    fn code(&mut self, code: &[&str], scope: &mut Scope) -> String {
        let (mut linked, mut at) = (Vec::new(), 0);
        while at < code.len() {
            let before = at.checked_sub(1).map_or("", |at| code[at]);
            let is_declared = is_identifier(code[at])
                && is_identifier(before)
                && !["return", "case", "else"].contains(&before)
                && matches!(code.get(at + 1), None | Some(&("=" | "," | ")" | ";")));
            if is_declared {
                scope.locals.push(code[at].to_owned());
            }
            let is_qualified = [".", "->", "::"].contains(&before);
            let replacement = if is_qualified { None } else { self.replace(&code[at..], scope) };
            let (text, length) = replacement.unwrap_or((code[at].to_owned(), 1));
            linked.extend(Some(text).filter(|text| !text.is_empty()));
            at += length;
        }
        linked.join(" ")
    }

    fn replace(&mut self, code: &[&str], scope: &mut Scope) -> Replacement {
        let is_enum = |name: &str| self.checkout.enum_types.contains(name);
        let after =
            |skipped: usize, rest: Replacement| rest.map(|(text, length)| (text, length + skipped));
        match code {
            ["(", ty, ")", operand, ..] if is_enum(ty) && is_identifier(operand) => {
                Some((String::new(), 3))
            }
            ["static_cast", "<", ty, ">", ..] if is_enum(ty) => Some((String::new(), 4)),
            ["llvm", "::", rest @ ..] => after(2, self.replace(rest, scope)),
            ["any_of" | "is_contained", "(", "{", ..] => self.search_of_list(code, scope),
            ["Subtarget", "->", rest @ ..] => after(2, self.member(rest, scope)),
            [name, ..] if !is_identifier(name) || scope.locals.iter().any(|it| it == name) => None,
            _ if scope.is_member => self.member(code, scope).or_else(|| self.constant(code, true)),
            _ => self.constant(code, false),
        }
    }

    fn constant(&mut self, code: &[&str], is_member: bool) -> Replacement {
        let qualifiers = code[1..].chunks(2).take_while(|pair| matches!(pair, ["::", _])).count();
        let length = 2 * qualifiers + 1;
        let name = code[..length].concat();
        let Checkout { classes, constants, .. } = self.checkout;
        // A class inherits the enumerators of its base.
        let unqualified = classes.iter().find_map(|it| name.strip_prefix(&format!("{it}::")));
        let own = unqualified.or(is_member.then_some(&name));
        let inherited = own.into_iter().flat_map(|own| {
            classes.iter().filter_map(move |class| constants.get(&format!("{class}::{own}")))
        });
        let constant = constants.get(&name).into_iter().chain(inherited).next()?;
        self.uses.push(constant.span);
        let text = match constant.value {
            value if constant.is_unsigned => format!("{}u", value as u64),
            value if value < 0 => format!("( - {} )", value.unsigned_abs()),
            value => value.to_string(),
        };
        Some((text, length))
    }

    /// `code` starts with the name of a member of the subtarget.
    fn member(&mut self, code: &[&str], scope: &mut Scope) -> Replacement {
        let processors = &self.checkout.processors;
        let read = |field: &str| format!("Subtarget -> {field}");
        let feature = |open: usize| {
            let record = enclosed(code, open).last().filter(|it| processors.has_field(it))?;
            Some((read(record), closing(code, open) + 1))
        };
        for (idiom, query) in IDIOMS {
            let idiom: Vec<&str> = idiom.split(' ').collect();
            if code.starts_with(&idiom) {
                return Some((read(query), idiom.len()));
            }
        }
        match code {
            ["hasFeature", "(", ..] => feature(1),
            ["getFeatureBits", "(", ")", "[", ..] => feature(3),
            ["getFeatureBits", "(", ")", ".", "test", "(", ..] => feature(5),
            ["checkFeatures", "(", flags, ")", ..] => {
                let test = |flag: &str| {
                    let (sign, name) = flag.split_at_checked(1)?;
                    let not = if sign == "-" { "! " } else { "" };
                    Some(format!("{not}{}", read(&processors.feature(name)?.record)))
                };
                let tests: Option<Vec<_>> = flags.trim_matches('"').split(',').map(test).collect();
                Some((format!("( {} )", tests?.join(" && ")), 4))
            }
            [query, "(", ")", ..] if TRIPLE_QUERIES.contains(query) => Some((read(query), 3)),
            [name, "(", ..] => {
                let inlined = self.call(name, &split(enclosed(code, 1), ","), scope);
                let kept = || self.checkout.queries.contains_key(*name).then(|| (read(name), 1));
                inlined.map(|text| (text, closing(code, 1) + 1)).or_else(kept)
            }
            [field, ..] if processors.has_field(field) => Some((read(field), 1)),
            _ => None,
        }
    }

    fn call(&mut self, name: &str, arguments: &[&[&str]], scope: &mut Scope) -> Option<String> {
        let checkout = self.checkout;
        let takes_them =
            |it: &&Function| split(&tokens(&it.parameters), ",").len() == arguments.len();
        let function = checkout.queries.get(name)?.iter().find(takes_them)?;
        let result = function.result.rsplit(' ').next()?;
        let is_number = INTEGER_TYPES.contains(&result) || checkout.enum_types.contains(result);
        if !is_number || self.depth == MAX_DEPTH || self.uses.len() > MAX_INLINED {
            return None;
        }
        let (mut body, declared) = (tokens(&function.body), tokens(&function.parameters));
        let (mut parameters, mut passed) = (Vec::new(), Vec::new());
        for (parameter, &argument) in split(&declared, ",").into_iter().zip(arguments) {
            let parameter = split(parameter, "=").first().copied()?;
            let name = *parameter.last()?;
            if argument.first() == Some(&"{") {
                // The interpreter has no lists, so one is written out where it is used.
                let spell = |word| if word == name { argument.to_vec() } else { vec![word] };
                body = body.into_iter().flat_map(spell).collect();
            } else {
                parameters.push(parameter.join(" "));
                passed.push(self.code(argument, scope));
            }
        }
        self.uses.push(function.span);
        self.depth += 1;
        let mut inner = Scope { is_member: true, locals: Vec::new() };
        let parameters = self.code(&tokens(&parameters.join(" , ")), &mut inner);
        let body = self.code(&body, &mut inner);
        self.depth -= 1;

        let linked = match tokens(&body)[..] {
            ["return", ref value @ .., ";"]
                if passed.is_empty() && split(value, ";").len() == 1 =>
            {
                let value = if result == "bool" { checkout.logic(value) } else { value.join(" ") };
                format!("( {value} )")
            }
            _ => format!("[ ] ( {parameters} ) {{ {body} }} ( {} )", passed.join(" , ")),
        };
        let linked = if result == "bool" { format!("( ! ! ( {linked} ) )") } else { linked };
        let is_readable = Fragment::parse(&format!("return {linked} ;"), None);
        is_readable.opaque_reason().is_none().then_some(linked)
    }

    /// `any_of({a, b}, test)` and `is_contained({a, b}, value)`.
    fn search_of_list(&mut self, code: &[&str], scope: &mut Scope) -> Replacement {
        let [list, other] = split(enclosed(code, 1), ",")[..] else { return None };
        let other = self.code(other, scope);
        let tests = split(enclosed(list, 0), ",").into_iter().map(|item| {
            let item = self.code(item, scope);
            match code[0] {
                "any_of" => format!("{other} ( {item} )"),
                _ => format!("( {other} ) == ( {item} )"),
            }
        });
        let tests: Vec<String> = tests.chain(["false".to_owned()]).collect();
        Some((format!("( {} )", tests.join(" || ")), closing(code, 1) + 1))
    }
}
