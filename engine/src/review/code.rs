//! Runs code fragments over their whole domain.
//!
//! Whatever the code asks about its node or its subtarget is a free variable, and every assignment
//! is tried. A constant of up to 16 bits takes every value. A wider constant or a free number takes
//! the values next to each literal and power of two. That covers the domain only if the code does
//! nothing but compare them, since its answer then cannot change between two such values. For other
//! code a search can find a difference, but cannot show that there is none.

use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::dag::{self, NodeId, Opcode, ValueType};
use crate::patterns::fragment::{
    Constant, Fragment, Handle, Host, NodeQuery, Opaque, Subject, Value,
};
use crate::patterns::platform::Platform;
use crate::patterns::{CodeSubject, Name, NodeCheck};
use crate::source::Span;

const MAX_EXHAUSTED_BITS: u32 = 16;
/// The assignments of free variables that are tried for one constant or node.
const MAX_ASSIGNMENTS: usize = 4096;
const RANDOM_SAMPLES: usize = 256;

/// A predicate or a transform, in any of the forms that a pattern can have one.
#[derive(Clone, Copy, Debug)]
pub struct Code<'a> {
    pub name: Name,
    pub body: Body<'a>,
    pub platform: &'a Platform,
    /// The C++ that is linked into it.
    pub uses: &'a [Span],
}

#[derive(Clone, Copy, Debug)]
pub enum Body<'a> {
    Fragment(&'a Fragment, CodeSubject),
    /// A Rust selector on an immediate, known by its name.
    Selector(fn(dag::Constant) -> Option<i64>),
    /// An integer in a source.
    Literal(i64),
}

/// Equal keys mean equal behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key<'a> {
    Tokens(&'a str, u8),
    Selector(&'static str),
    Literal(i64),
}

impl<'a> Code<'a> {
    pub fn key(&self) -> Key<'a> {
        match self.body {
            Body::Fragment(fragment, subject) => Key::Tokens(fragment.tokens(), subject as u8),
            Body::Selector(_) => Key::Selector(self.name.as_str()),
            Body::Literal(int) => Key::Literal(int),
        }
    }

    /// `HasOneUse` or `HasNoUse` as code.
    pub fn for_uses(check: &NodeCheck, platform: &'a Platform) -> Option<Self> {
        static ONE: LazyLock<Fragment> = LazyLock::new(|| Fragment::parse("Op.hasOneUse()", None));
        static NONE: LazyLock<Fragment> = LazyLock::new(|| Fragment::parse("Op.use_empty()", None));
        let (name, fragment) = match check {
            NodeCheck::HasOneUse => ("HasOneUse", &*ONE),
            NodeCheck::HasNoUse => ("HasNoUse", &*NONE),
            _ => return None,
        };
        let body = Body::Fragment(fragment, CodeSubject::Node);
        Some(Code { name: Name::new(name), body, platform, uses: &[] })
    }

    /// Where `codes` and the C++ behind them are written.
    pub fn spans(codes: &[Code]) -> Vec<Span> {
        let own =
            |code: &Code| if let Body::Fragment(it, _) = code.body { it.span() } else { None };
        codes
            .iter()
            .flat_map(|code| own(code).into_iter().chain(code.uses.iter().copied()))
            .collect()
    }

    /// Runs it as a transform of `input`.
    pub fn apply(&self, case: &Case, input: Value) -> Result<Value, Opaque> {
        match (self.body, input) {
            (Body::Fragment(fragment, subject), _) => {
                let imm_is_ap_int = subject == CodeSubject::ApInt;
                let subject = Subject { imm_is_ap_int, ..Subject::of(input) };
                fragment.evaluate(&case.host(self.platform), &subject)
            }
            (Body::Selector(select), Value::Constant(Constant { bits, ty, .. })) => {
                let made = |int| Constant::new(int as u128, ValueType::I32, true).into();
                Ok(select(dag::Constant { bits, ty }).map_or(Value::Null, made))
            }
            (Body::Literal(int), Value::Constant(Constant { bits, ty, .. })) => {
                Ok((dag::sign_extend(bits, ty.bits()) == int.into() || bits == int as u128).into())
            }
            _ => Err(Opaque("it is given a constant of unknown width".to_owned())),
        }
        .map_err(|Opaque(why)| Opaque(format!("`{}` is opaque: {why}", self.name)))
    }
}

impl PartialEq for Code<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Code<'_> {}

impl Hash for Code<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

pub fn all_hold(codes: &[Code], case: &Case) -> Result<bool, Opaque> {
    for code in codes {
        if !code.apply(case, case.subject)?.truth()? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// What `N` ranges over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    Constant {
        ty: ValueType,
        is_target: bool,
    },
    /// `is_single` if the node is known to have one result, and no chain or glue.
    Node {
        opcode: Option<Opcode>,
        ty: Option<ValueType>,
        is_single: bool,
    },
}

impl Domain {
    /// For code that has no node.
    pub const NOTHING: Domain = Domain::Node { opcode: None, ty: None, is_single: false };
}

#[derive(Clone, Debug, PartialEq)]
enum Question {
    Named(String),
    Node(NodeQuery),
}

/// One value of `N`, and one assignment of the free variables that have been asked for.
pub struct Case<'n> {
    pub subject: Value,
    domain: Domain,
    /// What a free number may be.
    numbers: &'n [i64],
    /// Each question with the position of its answer, and how many answers it has.
    trail: RefCell<Vec<(Question, usize, usize)>>,
    /// Whether a free variable was more than a truth value.
    has_free_number: Cell<bool>,
}

impl Case<'_> {
    /// A host that takes from `known` what it knows.
    pub fn host<'h>(&'h self, known: &'h dyn Host) -> impl Host + 'h {
        CaseHost { case: self, known }
    }

    fn answer(&self, question: Question, is_boolean: bool) -> i64 {
        let answers = if is_boolean { &[0, 1] } else { self.numbers };
        self.has_free_number.set(self.has_free_number.get() || !is_boolean);
        let mut trail = self.trail.borrow_mut();
        let at = trail.iter().position(|(asked, ..)| *asked == question).unwrap_or_else(|| {
            trail.push((question, 0, answers.len()));
            trail.len() - 1
        });
        self.numbers[trail[at].1]
    }

    /// Moves on to the next assignment, if there is one.
    fn advance(&mut self) -> bool {
        let trail = self.trail.get_mut();
        while let Some((question, at, count)) = trail.pop() {
            if at + 1 < count {
                trail.push((question, at + 1, count));
                return true;
            }
        }
        false
    }

    fn example(&self) -> Example {
        let constant =
            if let Value::Constant(constant) = self.subject { Some(constant) } else { None };
        let mut example = Example { constant, conditions: Vec::new(), unknown_names: Vec::new() };
        for (question, at, count) in self.trail.borrow().iter() {
            let answer = if *count == 2 { *at as i64 } else { self.numbers[*at] };
            example.conditions.push(match question {
                Question::Named(name) => {
                    example.unknown_names.push(name.clone());
                    format!("`{name}` is {answer}")
                }
                Question::Node(NodeQuery::Flag(flag)) => format!("{flag:?} is {answer}"),
                Question::Node(query) => format!("{query:?} is {answer}"),
            });
        }
        example
    }
}

struct CaseHost<'h> {
    case: &'h Case<'h>,
    known: &'h dyn Host,
}

const THE_NODE: Handle = Handle { node: NodeId::new(0), result: 0 };

impl Host for CaseHost<'_> {
    fn query(&self, name: &str) -> Option<i64> {
        self.known
            .query(name)
            .or_else(|| Some(self.case.answer(Question::Named(name.into()), false)))
    }

    fn truth(&self, name: &str) -> Option<bool> {
        Some(self.case.answer(Question::Named(name.into()), true) != 0)
    }

    fn call(&self, name: &str, arguments: &[Value]) -> Option<Value> {
        let is_of_subject = arguments == [self.case.subject];
        is_of_subject.then(|| self.case.answer(Question::Named(format!("{name}(N)")), false).into())
    }

    fn node(&self, node: Handle, query: NodeQuery) -> Option<u128> {
        use NodeQuery::*;
        let is_boolean = match query {
            _ if node != THE_NODE => return None,
            ConstantBits | KnownZero | KnownOne | SignBits | OperandCount => return None,
            Divergent | Flag(_) | NeverNan | NeverSignallingNan | Volatile | Invariant
            | NonTemporal => true,
            _ => false,
        };
        let is_single = matches!(self.case.domain, Domain::Node { is_single: true, .. });
        let query = if is_single && query == ValueUses { NodeUses } else { query };
        let answer = self.case.answer(Question::Node(query), is_boolean).unsigned_abs();
        Some(if query == Alignment {
            u128::from(answer).next_power_of_two()
        } else {
            answer.into()
        })
    }

    fn opcode(&self, _: Handle) -> Option<Opcode> {
        if let Domain::Node { opcode, .. } = self.case.domain { opcode } else { None }
    }

    fn value_type(&self, node: Handle) -> Option<ValueType> {
        if let (Domain::Node { ty, .. }, THE_NODE) = (self.case.domain, node) { ty } else { None }
    }
}

#[derive(Clone, Debug)]
pub struct Example {
    pub constant: Option<Constant>,
    conditions: Vec<String>,
    /// The calls whose answers it assumes. No node or subtarget need give those answers.
    pub unknown_names: Vec<String>,
}

impl std::fmt::Display for Example {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let constant = self.constant.map(|constant| format!("the constant is {}", show(constant)));
        let parts: Vec<&str> =
            constant.iter().chain(&self.conditions).map(String::as_str).collect();
        if parts.is_empty() {
            f.write_str("always")
        } else {
            write!(f, "when {}", parts.join(" and "))
        }
    }
}

pub fn show(Constant { bits, ty, .. }: Constant) -> String {
    match ty.bits() {
        _ if ty.is_float() => format!("{ty} {bits:#x}"),
        1 => format!("{ty} {bits}"),
        width => format!("{ty} {}", dag::sign_extend(bits, width)),
    }
}

#[derive(Clone, Debug)]
pub enum Finding {
    Found(Example),
    /// In no case of the whole domain.
    Never,
    /// Why the search could not cover the domain.
    Open(String),
}

/// A search through the cases that can make a difference to some code.
pub struct Search<'a> {
    codes: Vec<Code<'a>>,
    literals: Vec<i64>,
    numbers: Vec<i64>,
}

impl<'a> Search<'a> {
    pub fn new(codes: impl IntoIterator<Item = Code<'a>>) -> Self {
        let mut search = Search {
            codes: codes.into_iter().collect(),
            literals: Vec::new(),
            numbers: vec![0, 1],
        };
        let mut literals: Vec<i64> = search.tokens().filter_map(literal).collect();
        for code in &search.codes {
            match code.body {
                Body::Literal(int) => literals.push(int),
                Body::Fragment(fragment, _) => {
                    let named = code.platform.constants.iter().filter(|(name, _)| {
                        name.rsplit("::").next().is_some_and(|last| fragment.mentions(last))
                    });
                    literals.extend(named.map(|(_, &value)| value));
                }
                Body::Selector(_) => {}
            }
        }
        search.literals = literals.iter().flat_map(|&it| [it, it.wrapping_neg()]).collect();
        let compares = ["<", ">", "<=", ">=", "==", "!=", "switch"];
        let counts_uses = |token: &str| token.contains("Use") || token.starts_with("use_");
        if search.tokens().any(|token| compares.contains(&token) || counts_uses(token)) {
            // LLVM's enumerations of orderings, scopes and extensions all lie in the first range.
            search.numbers = (0..=8).chain(literals.into_iter().flat_map(neighbours)).collect();
            search.numbers.sort_unstable_by_key(|&number| number as u64);
            search.numbers.dedup();
        }
        search
    }

    fn tokens(&self) -> impl Iterator<Item = &'a str> + '_ {
        self.codes.iter().flat_map(|code| match code.body {
            Body::Fragment(fragment, _) => fragment.tokens().split(' '),
            _ => "".split(' '),
        })
    }

    /// Looks for a case that `is_wanted`. `reads_whole` says that the answer depends on the constant
    /// itself, and not only on what predicates make of it.
    pub fn find(
        &self,
        domain: Domain,
        reads_whole: bool,
        mut is_wanted: impl FnMut(&Case) -> Result<bool, Opaque>,
    ) -> Finding {
        let (subjects, covers_subjects) = self.subjects(domain, reads_whole);
        let mut open = (!covers_subjects).then(|| {
            "the code does more than compare, and its constant has too many values to try"
                .to_owned()
        });
        let mut has_free_numbers = false;
        for subject in subjects {
            let (trail, has_free_number) = Default::default();
            let mut case = Case { subject, domain, numbers: &self.numbers, trail, has_free_number };
            for tried in 1.. {
                match is_wanted(&case) {
                    Ok(true) => return Finding::Found(case.example()),
                    Ok(false) => {}
                    Err(Opaque(why)) => open = Some(why),
                }
                has_free_numbers |= case.has_free_number.get();
                if !case.advance() {
                    break;
                }
                if tried == MAX_ASSIGNMENTS {
                    return Finding::Open("the code asks too many questions".to_owned());
                }
            }
        }
        let reads_node = matches!(domain, Domain::Node { ty: Some(_), .. });
        if (has_free_numbers || reads_node) && !self.only_compares(false) {
            open.get_or_insert_with(|| "the code computes with more than can be tried".to_owned());
        }
        open.map_or(Finding::Never, Finding::Open)
    }

    /// The values of `N`, and whether they stand for all.
    fn subjects(&self, domain: Domain, reads_whole: bool) -> (Vec<Value>, bool) {
        let Domain::Constant { ty, is_target } = domain else {
            return (vec![THE_NODE.into()], true);
        };
        let value = |bits: u128| Value::from(Constant::new(bits, ty, is_target));
        let is_stepwise = !reads_whole && ty.is_integer() && self.only_compares(true);
        if !is_stepwise && ty.bits() <= MAX_EXHAUSTED_BITS {
            return ((0..1 << ty.bits()).map(value).collect(), true);
        }
        let powers = (0..ty.bits().min(64)).flat_map(|bit| [1 << bit, -1 << bit]);
        let centres = [2, 5].into_iter().chain(self.literals.iter().copied()).chain(powers);
        let mut points: Vec<u128> = centres.flat_map(neighbours).map(|int| int as u128).collect();
        if ty.is_float() {
            let floats = self.tokens().filter_map(|token| token.trim_end_matches('f').parse().ok());
            let floats =
                floats.chain([0.0, 0.5, 1.0, 2.0, 3.0]).flat_map(|float: f64| [float, -float]);
            let bits = |float: f64| match ty.bits() {
                32 => (float as f32).to_bits().into(),
                _ => u128::from(float.to_bits()),
            };
            points.splice(..0, floats.map(bits));
        }
        if !is_stepwise {
            let mut random = fastrand::Rng::with_seed(0);
            points.extend((0..RANDOM_SAMPLES).map(|_| random.u128(..) >> random.u32(..128)));
            points.extend(0..=u128::from(u8::MAX));
        }
        (points.into_iter().map(value).collect(), is_stepwise && ty.bits() <= 64)
    }

    /// Whether the code only compares its inputs with literals and with each other.
    fn only_compares(&self, on_constant: bool) -> bool {
        const PUNCTUATION: [&str; 20] = [
            "(", ")", "{", "}", ";", "!", "&&", "||", "<", ">", "<=", ">=", "==", "!=", "?", ":",
            "::", "->", ".", "",
        ];
        const NARROWING: [&str; 7] = ["int", "unsigned", "signed", "char", "short", "long", "bool"];
        const CONSTANT_READERS: [&str; 6] =
            ["getSExtValue", "getZExtValue", "isZero", "isOne", "isAllOnes", "isNegative"];
        if self.codes.iter().any(|code| matches!(code.body, Body::Selector(_))) {
            return false;
        }
        let tokens: Vec<&str> = self.tokens().collect();
        let at =
            |index: Option<usize>| index.and_then(|index| tokens.get(index)).copied().unwrap_or("");
        tokens.iter().enumerate().all(|(index, &token)| {
            let (before, next) = (at(index.checked_sub(1)), at(Some(index + 1)));
            let arguments = [at(Some(index + 2)), at(Some(index + 3))];
            match token {
                "-" => literal(next).is_some() && before != ")" && PUNCTUATION.contains(&before),
                "isInt" | "isUInt" => on_constant,
                "if" | "return" | "switch" | "cast" | "unknown" | "SDValue" => true,
                "," => before == "N" && arguments[0] == ")",
                _ if token.starts_with('"') => true,
                _ if token.starts_with(|c: char| c.is_ascii_digit()) => literal(token).is_some(),
                _ if !token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') => {
                    PUNCTUATION.contains(&token)
                }
                _ if NARROWING.contains(&token) || token.ends_with("_t") => false,
                "isa" | "dyn_cast" => false,
                _ if next == "(" && on_constant => CONSTANT_READERS.contains(&token),
                _ if next == "(" => arguments[0] == ")" || arguments == ["N", ")"],
                // A template such as `SignExtend32<8>(x)`.
                _ => !(next == "<" && arguments[1] == ">"),
            }
        })
    }
}

fn neighbours(int: i64) -> [i64; 3] {
    [int, int.wrapping_sub(1), int.wrapping_add(1)]
}

fn literal(token: &str) -> Option<i64> {
    let digits =
        token.trim_end_matches(['u', 'U', 'l', 'L']).replace('\'', "").to_ascii_lowercase();
    let (digits, radix) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (rest, 16),
        Some(("0b", rest)) => (rest, 2),
        _ if digits.starts_with('0') => (&*digits, 8),
        _ => (&*digits, 10),
    };
    u64::from_str_radix(digits, radix).ok().map(|int| int as i64)
}

/// What to look for, given the answers of two lists of predicates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    Both,
    FirstOnly,
}

type Asked<'a> = (Goal, Domain, Vec<Code<'a>>, Vec<Code<'a>>);

/// Answers questions about node predicates, each only once.
#[derive(Default)]
pub struct Judge<'a> {
    answers: RefCell<FxHashMap<Asked<'a>, Finding>>,
}

impl<'a> Judge<'a> {
    pub fn find(
        &self,
        goal: Goal,
        domain: Domain,
        first: &[Code<'a>],
        second: &[Code<'a>],
    ) -> Finding {
        // What both have holds wherever the first does, even if it is opaque.
        let second: Vec<Code> =
            second.iter().filter(|code| !first.contains(code)).copied().collect();
        if goal == Goal::FirstOnly && second.is_empty() {
            return Finding::Never;
        }
        let mut answers = self.answers.borrow_mut();
        let asked = answers.entry((goal, domain, first.to_vec(), second));
        let answer = asked.or_insert_with_key(|(_, _, first, second)| {
            Search::new(first.iter().chain(second).copied()).find(domain, false, |case| {
                let wanted = all_hold(second, case).map(|holds| holds == (goal == Goal::Both));
                match (all_hold(first, case), wanted) {
                    (Ok(false), _) | (_, Ok(false)) => Ok(false),
                    (first, wanted) => first.and(wanted),
                }
            })
        });
        answer.clone()
    }
}
