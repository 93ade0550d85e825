//! What is said of every rewrite and pass that is written in Rust.

use std::panic::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    /// In kebab case.
    pub name: &'static str,
    /// One sentence for a student who has just seen it happen.
    pub why: &'static str,
    /// Its main case, as `(fadd (fmul x, y), z) -> (fma x, y, z)`. Several are joined by `; `.
    pub formula: &'static str,
    /// The function or pass that does the same job in LLVM, or `none`.
    pub llvm: &'static str,
    /// Where it is defined.
    pub source: &'static Location<'static>,
    /// Of a pass: whether the code is correct without it. A combine always is.
    pub is_optional: bool,
}

impl Rule {
    #[track_caller]
    pub const fn new(name: &'static str, why: &'static str) -> Self {
        Self { name, why, formula: "", llvm: "", source: Location::caller(), is_optional: false }
    }

    pub const fn formula(self, formula: &'static str) -> Self {
        Self { formula, ..self }
    }

    pub const fn llvm(self, llvm: &'static str) -> Self {
        Self { llvm, ..self }
    }

    pub const fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// The two sides of each case of the formula.
    pub fn cases(&self) -> impl Iterator<Item = (Side, Side)> + use<> {
        let cases = self.formula.split("; ").filter_map(|case| case.split_once("->"));
        cases.map(|(from, to)| (Side(from), Side(to)))
    }

    /// Whether a right side of the formula has this word. "Why not" follows that from a pattern
    /// back to the rules that could have made its shape.
    pub fn makes(&self, word: &str) -> bool {
        self.cases().any(|(_, to)| to.has(word))
    }

    pub fn takes(&self, word: &str) -> bool {
        self.cases().any(|(from, _)| from.has(word))
    }
}

/// What stands before or after an arrow in a formula.
#[derive(Clone, Copy)]
pub struct Side(&'static str);

impl Side {
    pub fn words(self) -> impl Iterator<Item = &'static str> {
        self.0.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
    }

    fn has(self, word: &str) -> bool {
        match word {
            // These are English words too.
            "and" | "or" => self.0.contains(&format!("({word} ")),
            _ => self.words().any(|own| own.eq_ignore_ascii_case(word)),
        }
    }
}
