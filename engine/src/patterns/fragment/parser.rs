//! Parses the part of C++ that the interpreter runs.

use super::integer::IntType;
use super::lexer::is_identifier;
use super::node_methods::name_after_dot;
use super::syntax::{Binary, Expression, Statement};
use super::{Int, Opaque, opaque};

const MAX_TOKENS: usize = 20_000;
/// Bounds the depth of the tree, and so the stack of everything that walks it.
const MAX_NESTING: usize = 200;

/// Only the name tells `isInt<8>(x)` from two comparisons.
const TEMPLATES: [&str; 17] = [
    "cast",
    "dyn_cast",
    "isa",
    "isInt",
    "isUInt",
    "SignExtend32",
    "SignExtend64",
    "maskTrailingOnes",
    "maskLeadingOnes",
    "popcount",
    "countr_zero",
    "countr_one",
    "countl_zero",
    "countl_one",
    "has_single_bit",
    "std::min",
    "std::max",
];

const UNSUPPORTED: [&str; 9] =
    ["while", "do", "goto", "using", "new", "sizeof", "float", "double", "static"];

pub(super) fn parse(tokens: &[&str]) -> Result<Vec<Statement>, Opaque> {
    if tokens.len() > MAX_TOKENS {
        return opaque(format!("it is longer than {MAX_TOKENS} tokens"));
    }
    if let Some(word) = tokens.iter().find(|token| UNSUPPORTED.contains(token)) {
        return opaque(format!("it uses `{word}`"));
    }
    let mut parser = Parser { tokens, position: 0, depth: 0 };
    if tokens.contains(&";") || tokens.is_empty() {
        return parser.statements("");
    }
    let expression = parser.expression()?;
    parser.expect("")?;
    Ok(vec![Statement::Return(expression)])
}

struct Parser<'a> {
    tokens: &'a [&'a str],
    position: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// The empty token stands for the end.
    fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.position + ahead).copied().unwrap_or("")
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.peek(0) == token;
        self.position += usize::from(found);
        found
    }

    fn expect(&mut self, token: &str) -> Result<(), Opaque> {
        if self.eat(token) { Ok(()) } else { self.unexpected() }
    }

    fn unexpected<T>(&self) -> Result<T, Opaque> {
        match self.peek(0) {
            "" => opaque("it ends too early"),
            token => opaque(format!("the interpreter cannot read it at `{token}`")),
        }
    }

    fn deepen(&mut self) -> Result<(), Opaque> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return opaque(format!("it nests deeper than {MAX_NESTING} levels"));
        }
        Ok(())
    }

    fn nested<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T, Opaque>,
    ) -> Result<T, Opaque> {
        let depth = self.depth;
        self.deepen()?;
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }

    fn identifier(&mut self) -> Result<&'a str, Opaque> {
        let token = self.peek(0);
        if !is_identifier(token) {
            return self.unexpected();
        }
        self.position += 1;
        Ok(token)
    }

    /// A qualified name, without `llvm::`.
    fn name(&mut self) -> Result<String, Opaque> {
        let mut parts = vec![self.identifier()?];
        while self.eat("::") {
            parts.push(self.identifier()?);
        }
        Ok(parts.strip_prefix(&["llvm"]).unwrap_or(&parts).join("::"))
    }

    fn statements(&mut self, close: &str) -> Result<Vec<Statement>, Opaque> {
        let mut statements = Vec::new();
        while !self.eat(close) {
            if !self.declaration(&mut statements, ";")? {
                statements.push(self.statement()?);
            }
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Result<Statement, Opaque> {
        self.nested(|parser| {
            let keyword = parser.peek(0);
            parser.position += 1;
            let (statement, end) = match keyword {
                "{" => return parser.statements("}").map(Statement::Block),
                ";" => return Ok(Statement::Block(Vec::new())),
                "if" => return parser.conditional(),
                "for" => return parser.counted_loop(),
                "switch" => {
                    parser.expect("(")?;
                    let subject = parser.expression()?;
                    parser.expect(")")?;
                    parser.expect("{")?;
                    return Ok(Statement::Switch { subject, body: parser.statements("}")? });
                }
                "case" => (Statement::Case(parser.expression()?), ":"),
                "default" => (Statement::Default, ":"),
                "break" => (Statement::Break, ";"),
                "continue" => (Statement::Continue, ";"),
                "return" => (Statement::Return(parser.expression()?), ";"),
                "(" if parser.eat("void") => {
                    parser.expect(")")?;
                    (Statement::Expression(parser.unary()?), ";")
                }
                "assert" => {
                    // As in a release build of LLVM.
                    while !["", ";"].contains(&parser.peek(0)) {
                        parser.position += 1;
                    }
                    (Statement::Block(Vec::new()), ";")
                }
                _ => {
                    parser.position -= 1;
                    (Statement::Expression(parser.for_effect()?), ";")
                }
            };
            parser.expect(end)?;
            Ok(statement)
        })
    }

    /// `if (auto *C = …)` becomes a block that declares `C` and tests it.
    fn conditional(&mut self) -> Result<Statement, Opaque> {
        self.expect("(")?;
        let mut block = Vec::new();
        self.declaration(&mut block, ")")?;
        let condition = if let Some(Statement::Declare { name, .. }) = block.last() {
            Expression::Name(name.clone())
        } else {
            let condition = self.expression()?;
            self.expect(")")?;
            condition
        };
        let then = Box::new(self.statement()?);
        let otherwise = if self.eat("else") { Some(Box::new(self.statement()?)) } else { None };
        block.push(Statement::If { condition, then, otherwise });
        Ok(Statement::Block(block))
    }

    /// `for` with a declaration, a condition and a step. It becomes a block that holds the counter.
    fn counted_loop(&mut self) -> Result<Statement, Opaque> {
        self.expect("(")?;
        let mut block = Vec::new();
        if !self.declaration(&mut block, ";")? {
            return opaque("it has a `for` that declares no counter");
        }
        let condition = self.expression()?;
        self.expect(";")?;
        let step = self.for_effect()?;
        self.expect(")")?;
        block.push(Statement::For { condition, step, body: Box::new(self.statement()?) });
        Ok(Statement::Block(block))
    }

    /// An expression whose value is not used, so that `x++` is the same as `++x`.
    fn for_effect(&mut self) -> Result<Expression, Opaque> {
        let (operator, name) = match (self.peek(0), self.peek(1)) {
            ("++", name) | (name, "++") if is_identifier(name) => (Binary::Add, name),
            ("--", name) | (name, "--") if is_identifier(name) => (Binary::Subtract, name),
            _ => return self.expression(),
        };
        self.position += 2;
        let value = Box::new(Expression::Int(IntType::INT.convert(1)));
        Ok(Expression::Assign { name: name.to_owned(), operator: Some(operator), value })
    }

    /// Parses a declaration up to `end`, if one starts here.
    fn declaration(&mut self, into: &mut Vec<Statement>, end: &str) -> Result<bool, Opaque> {
        let start = self.position;
        let is_keyword = ["return", "case", "else"].contains(&self.peek(0));
        while self.eat("const") || self.eat("constexpr") {}
        let ty = self.int_type();
        let class = if ty.is_none() { self.name().ok() } else { None };
        let mut indirect = false;
        while self.eat("*") || self.eat("&") {
            indirect = true;
        }
        let follows = if indirect { &["="][..] } else { &["=", "(", ";", ","] };
        let is_declared = is_identifier(self.peek(0)) && follows.contains(&self.peek(1));
        if is_keyword || !is_declared || (ty.is_none() && class.is_none()) {
            self.position = start;
            return Ok(false);
        }
        loop {
            let name = self.identifier()?.to_owned();
            let value = match &class {
                _ if self.eat("=") => Some(self.expression()?),
                Some(class) if self.peek(0) == "(" => Some(self.call(class.clone(), None)?),
                _ => None,
            };
            into.push(Statement::Declare { name, ty, value });
            if !self.eat(",") {
                return self.expect(end).map(|()| true);
            }
        }
    }

    /// Consumes the name of an integer type, if one starts here.
    fn int_type(&mut self) -> Option<IntType> {
        let start = self.position;
        let mut ty = IntType::INT;
        loop {
            match self.peek(0) {
                "unsigned" => ty.signed = false,
                "char" => ty.width = 8,
                "short" => ty.width = 16,
                "long" => ty.width = 64,
                "int" | "signed" => {}
                _ if self.position > start => return Some(ty),
                _ => break,
            }
            self.position += 1;
        }
        let named = self.name().ok().and_then(|name| IntType::from_name(&name));
        if named.is_none() {
            self.position = start;
        }
        named
    }

    fn expression(&mut self) -> Result<Expression, Opaque> {
        self.nested(|parser| {
            let left = parser.binary(1)?;
            if parser.eat("?") {
                let then = parser.expression()?;
                parser.expect(":")?;
                return Ok(Expression::Choose(Box::new([left, then, parser.expression()?])));
            }
            let (Expression::Name(name), Some(prefix)) = (&left, parser.peek(0).strip_suffix('='))
            else {
                return Ok(left);
            };
            parser.position += 1;
            let operator = Binary::from_token(prefix).map(|(operator, _)| operator);
            let value = Box::new(parser.expression()?);
            Ok(Expression::Assign { name: name.clone(), operator, value })
        })
    }

    fn binary(&mut self, lowest: u8) -> Result<Expression, Opaque> {
        self.nested(|parser| {
            let mut left = parser.unary()?;
            loop {
                let token = parser.peek(0);
                let operator = Binary::from_token(token);
                let precedence = match token {
                    "||" => 1,
                    "&&" => 2,
                    _ => operator.map_or(0, |(_, precedence)| precedence),
                };
                if precedence < lowest {
                    return Ok(left);
                }
                parser.position += 1;
                parser.deepen()?;
                let operands = Box::new([left, parser.binary(precedence + 1)?]);
                left = match operator {
                    Some((operator, _)) => Expression::Binary(operator, operands),
                    None if token == "&&" => Expression::And(operands),
                    None => Expression::Or(operands),
                };
            }
        })
    }

    fn unary(&mut self) -> Result<Expression, Opaque> {
        let start = self.position;
        if self.eat("(")
            && let Some(ty) = self.int_type()
            && self.eat(")")
        {
            return Ok(Expression::Cast(ty, Box::new(self.nested(Self::unary)?)));
        }
        self.position = start;
        let wrap: fn(Box<Expression>) -> Expression = match self.peek(0) {
            "!" => Expression::Not,
            "~" => Expression::Complement,
            "-" => Expression::Negate,
            // Pointers and what they point at are the same value here.
            "*" | "&" => |operand| *operand,
            "(" if matches!(self.peek(1), "float" | "double") && self.peek(2) == ")" => {
                let name = self.peek(1).to_owned();
                self.position += 3;
                let arguments = vec![self.nested(Self::unary)?];
                return Ok(Expression::Call { name, template: None, arguments });
            }
            _ => return self.postfix(),
        };
        self.position += 1;
        Ok(wrap(Box::new(self.nested(Self::unary)?)))
    }

    fn postfix(&mut self) -> Result<Expression, Opaque> {
        let depth = self.depth;
        let mut expression = self.primary()?;
        loop {
            let is_dot = self.eat(".");
            let (name, arguments) = if is_dot || self.eat("->") {
                let name = self.identifier()?;
                let name = if is_dot { name_after_dot(name) } else { name };
                (name, if self.eat("(") { self.arguments(")")? } else { Vec::new() })
            } else if self.eat("[") {
                ("[]", self.arguments("]")?)
            } else {
                self.depth = depth;
                return Ok(expression);
            };
            self.deepen()?;
            let receiver = Box::new(expression);
            expression = Expression::Method { receiver, name: name.to_owned(), arguments };
        }
    }

    fn primary(&mut self) -> Result<Expression, Opaque> {
        let token = self.peek(0);
        if let Some(literal) = literal(token) {
            self.position += 1;
            return Ok(literal);
        }
        if token == "(" {
            return self.parenthesized();
        }
        if token == "[" {
            return self.nested(Self::lambda);
        }
        if token == "unknown" && self.peek(2).starts_with('"') {
            let text = self.peek(2).trim_matches('"').to_owned();
            self.position += 4;
            return Ok(Expression::Unknown(text));
        }
        let is_static_cast = self.eat("static_cast") && self.eat("<");
        if let Some(ty) = self.int_type() {
            if is_static_cast {
                self.expect(">")?;
            }
            return Ok(Expression::Cast(ty, Box::new(self.parenthesized()?)));
        } else if is_static_cast {
            return self.unexpected();
        }
        let name = self.name()?;
        if TEMPLATES.contains(&name.as_str()) && self.eat("<") {
            // A type is passed as its zero.
            let template = match self.int_type() {
                Some(ty) => Expression::Int(ty.convert(0)),
                None => self.binary(8)?,
            };
            self.expect(">")?;
            return self.call(name, Some(Box::new(template)));
        }
        if self.peek(0) == "(" { self.call(name, None) } else { Ok(Expression::Name(name)) }
    }

    fn lambda(&mut self) -> Result<Expression, Opaque> {
        self.expect("[")?;
        self.eat("&");
        self.expect("]")?;
        self.expect("(")?;
        let mut declared = Vec::new();
        while !self.eat(")") {
            self.eat("const");
            let ty = self.int_type();
            if ty.is_none() {
                self.name()?;
            }
            declared.push((self.identifier()?.to_owned(), ty));
            self.eat(",");
        }
        self.expect("{")?;
        let body = self.statements("}")?;
        self.expect("(")?;
        let arguments = self.arguments(")")?;
        if arguments.len() != declared.len() {
            return opaque("it calls a lambda with the wrong number of arguments");
        }
        let parameters = declared.into_iter().zip(arguments).map(|((name, ty), it)| (name, ty, it));
        Ok(Expression::Lambda { parameters: parameters.collect(), body })
    }

    fn parenthesized(&mut self) -> Result<Expression, Opaque> {
        self.expect("(")?;
        let inner = self.expression()?;
        self.expect(")")?;
        Ok(inner)
    }

    fn call(
        &mut self,
        name: String,
        template: Option<Box<Expression>>,
    ) -> Result<Expression, Opaque> {
        self.expect("(")?;
        Ok(Expression::Call { name, template, arguments: self.arguments(")")? })
    }

    fn arguments(&mut self, close: &str) -> Result<Vec<Expression>, Opaque> {
        let mut arguments = Vec::new();
        while !self.eat(close) {
            if !arguments.is_empty() {
                self.expect(",")?;
            }
            arguments.push(self.expression()?);
        }
        Ok(arguments)
    }
}

fn literal(token: &str) -> Option<Expression> {
    if let Ok(value) = token.parse() {
        return Some(Expression::Int(Int::boolean(value)));
    }
    if !token.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    if let Some(int) = Int::from_literal(token) {
        return Some(Expression::Int(int));
    }
    let value = match token.strip_suffix(['f', 'F']) {
        Some(single) => single.parse::<f32>().ok()?.into(),
        None => token.parse().ok()?,
    };
    token.contains(['.', 'e', 'E']).then_some(Expression::Double(value))
}
