//! The small pieces of C++ in predicates and transforms, and an interpreter for them.
//!
//! The interpreter follows C++ for integers, locals, `if`, `switch`, `for` and `return`, and knows
//! the calls that `docs/fragments.md` lists. Whatever else it meets makes the answer [`Opaque`];
//! it never guesses. Loops have a limit, so every run ends.

mod functions;
#[cfg(feature = "fuzzing")]
pub(super) mod fuzzing;
mod host;
mod integer;
mod interpret;
mod lexer;
mod methods;
mod node_methods;
mod open;
mod parser;
mod syntax;
#[cfg(test)]
mod tests;
mod value;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

pub(crate) use host::{Handle, Host, NodeFlag, NodeQuery, Subject};
pub(crate) use integer::Int;
pub(crate) use lexer::{is_identifier, tokens};
pub(crate) use open::Open;
pub(crate) use value::{Constant, Value};

use crate::source::Span;
use syntax::Statement;

/// Why a fragment has no answer, as a clause: "`foo` is not a known call".
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Opaque(pub String);

impl fmt::Display for Opaque {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn opaque<T>(reason: impl Into<String>) -> Result<T, Opaque> {
    Err(Opaque(reason.into()))
}

/// One expression, or statements that `return`. Two fragments are equal if their tokens are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Fragment {
    text: Arc<str>,
    span: Option<Span>,
    /// The tokens, with one space between each two.
    tokens: Arc<str>,
    /// Most fragments of a set never run, so each is parsed when it is first needed.
    #[serde(skip)]
    program: OnceLock<Arc<Result<Vec<Statement>, Opaque>>>,
    /// In an LLVM target, the code with the checkout's queries and constants resolved, and where
    /// those are defined.
    linked: Option<Box<(Fragment, Vec<Span>)>>,
}

impl Fragment {
    /// Code outside the interpreter's part of C++ gives an opaque fragment, not an error.
    pub fn parse(text: &str, span: Option<Span>) -> Fragment {
        let (text, tokens) = (text.trim().into(), lexer::tokens(text).join(" ").into());
        Fragment { text, span, tokens, program: OnceLock::new(), linked: None }
    }

    fn program(&self) -> Result<&[Statement], &Opaque> {
        self.program
            .get_or_init(|| Arc::new(parser::parse(&lexer::tokens(&self.tokens))))
            .as_deref()
    }

    /// Makes `code` its linked form, which keeps this one's text and span.
    pub fn link(&mut self, code: &str, uses: Vec<Span>) {
        let linked = Fragment { text: self.text.clone(), ..Fragment::parse(code, self.span) };
        self.linked = Some(Box::new((linked, uses)));
    }

    /// The form that depends on no C++ beside it, as far as that can be had.
    pub fn linked(&self) -> &Fragment {
        self.linked.as_ref().map_or(self, |linked| &linked.0)
    }

    /// The C++ definitions that went into the linked form.
    pub fn uses(&self) -> &[Span] {
        self.linked.as_ref().map_or(&[], |linked| &linked.1)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn span(&self) -> Option<Span> {
        self.span
    }

    pub fn visit_span(&mut self, visit: impl Fn(&mut Span)) {
        self.span.iter_mut().for_each(visit);
    }

    /// Whether there is nothing but space and comments.
    pub fn is_empty(&self) -> bool {
        self.tokens.is_empty()
    }

    /// The code without its comments and layout.
    pub fn tokens(&self) -> &str {
        &self.tokens
    }

    /// Whether `name` is one of the tokens.
    pub fn mentions(&self, name: &str) -> bool {
        self.tokens.split(' ').any(|token| token == name)
    }

    /// Why the code cannot run at all. Code that can may still reach an unknown call.
    pub fn opaque_reason(&self) -> Option<&Opaque> {
        self.program().err()
    }

    /// What the code returns. A transform returns a [`Value::Constant`] or a [`Value::Node`].
    pub fn evaluate(&self, host: &dyn Host, subject: &Subject) -> Result<Value, Opaque> {
        interpret::run(self.program().map_err(Opaque::clone)?, host, subject)
    }

    /// Runs a predicate. An empty one holds.
    pub fn test(&self, host: &dyn Host, subject: &Subject) -> Result<bool, Opaque> {
        if self.is_empty() { Ok(true) } else { self.evaluate(host, subject)?.truth() }
    }
}

impl Default for Fragment {
    fn default() -> Self {
        Self::parse("", None)
    }
}

impl PartialEq for Fragment {
    fn eq(&self, other: &Self) -> bool {
        self.tokens == other.tokens
    }
}

impl Eq for Fragment {}

impl Hash for Fragment {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.tokens.hash(state);
    }
}
