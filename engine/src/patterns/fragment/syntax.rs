//! A parsed fragment.

use std::cmp::Ordering;

use super::integer::IntType;
use super::{Int, Opaque, opaque};

#[derive(Clone, Debug)]
pub(super) enum Statement {
    Expression(Expression),
    /// `ty` is `None` for `auto` and for classes.
    Declare {
        name: String,
        ty: Option<IntType>,
        value: Option<Expression>,
    },
    Block(Vec<Statement>),
    If {
        condition: Expression,
        then: Box<Statement>,
        otherwise: Option<Box<Statement>>,
    },
    /// The labels stand among the statements of the body.
    Switch {
        subject: Expression,
        body: Vec<Statement>,
    },
    For {
        condition: Expression,
        step: Expression,
        body: Box<Statement>,
    },
    Case(Expression),
    Default,
    Break,
    Continue,
    Return(Expression),
}

#[derive(Clone, Debug)]
pub(super) enum Expression {
    Int(Int),
    Double(f64),
    Name(String),
    /// `unknown("text")`, which linking makes.
    Unknown(String),
    /// A lambda that is called where it stands, with its parameters declared as its arguments.
    Lambda {
        parameters: Vec<(String, Option<IntType>, Expression)>,
        body: Vec<Statement>,
    },
    Not(Box<Expression>),
    Complement(Box<Expression>),
    Negate(Box<Expression>),
    Cast(IntType, Box<Expression>),
    Binary(Binary, Box<[Expression; 2]>),
    And(Box<[Expression; 2]>),
    Or(Box<[Expression; 2]>),
    Choose(Box<[Expression; 3]>),
    Assign {
        name: String,
        operator: Option<Binary>,
        value: Box<Expression>,
    },
    Call {
        name: String,
        template: Option<Box<Expression>>,
        arguments: Vec<Expression>,
    },
    /// Also a field, without arguments, and `receiver[argument]`, under the name `[]`.
    Method {
        receiver: Box<Expression>,
        name: String,
        arguments: Vec<Expression>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Binary {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
}

impl Binary {
    /// The operator and its precedence, above the 1 and 2 of `||` and `&&`.
    pub fn from_token(token: &str) -> Option<(Binary, u8)> {
        Some(match token {
            "*" => (Binary::Multiply, 10),
            "/" => (Binary::Divide, 10),
            "%" => (Binary::Remainder, 10),
            "+" => (Binary::Add, 9),
            "-" => (Binary::Subtract, 9),
            "<<" => (Binary::ShiftLeft, 8),
            ">>" => (Binary::ShiftRight, 8),
            "<" => (Binary::Less, 7),
            "<=" => (Binary::LessEqual, 7),
            ">" => (Binary::Greater, 7),
            ">=" => (Binary::GreaterEqual, 7),
            "==" => (Binary::Equal, 6),
            "!=" => (Binary::NotEqual, 6),
            "&" => (Binary::BitAnd, 5),
            "^" => (Binary::BitXor, 4),
            "|" => (Binary::BitOr, 3),
            _ => return None,
        })
    }

    /// The answer for operands in this order, if the operator is a comparison.
    pub fn compare(self, order: Ordering) -> Option<bool> {
        Some(match self {
            Binary::Less => order.is_lt(),
            Binary::LessEqual => order.is_le(),
            Binary::Greater => order.is_gt(),
            Binary::GreaterEqual => order.is_ge(),
            Binary::Equal => order.is_eq(),
            Binary::NotEqual => order.is_ne(),
            _ => return None,
        })
    }

    /// The operators whose low bits are the same at every width and signedness.
    pub fn wrapping(self, left: u128, right: u128) -> Result<u128, Opaque> {
        Ok(match self {
            Binary::Multiply => left.wrapping_mul(right),
            Binary::Add => left.wrapping_add(right),
            Binary::Subtract => left.wrapping_sub(right),
            Binary::BitAnd => left & right,
            Binary::BitXor => left ^ right,
            Binary::BitOr => left | right,
            _ => return opaque("it uses an operator that its operands lack"),
        })
    }
}
