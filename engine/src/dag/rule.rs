//! What is said of every rewrite and pass that is written in Rust.

use std::panic::Location;

use super::Opcode;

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

    /// Whether a right side of the formula names this kind of node. "Why not" follows that from a
    /// pattern back to the rules that could have made its shape.
    #[allow(dead_code)]
    pub fn makes(&self, opcode: Opcode) -> bool {
        let name = opcode.name();
        let name = name.rsplit([':', '.']).next().unwrap_or(name);
        self.results().any(|word| word.eq_ignore_ascii_case(name))
    }

    /// The words on the right sides of the formula.
    pub fn results(&self) -> impl Iterator<Item = &'static str> + use<> {
        let sides = self.formula.split("; ").filter_map(|case| Some(case.split_once("->")?.1));
        sides.flat_map(|side| side.split(|c: char| !c.is_alphanumeric() && c != '_'))
    }
}
