//! The words of a contract, as enums that know how a set spells them.

use std::fmt;

pub trait Term: Copy + PartialEq + 'static {
    const ALL: &'static [Self];
    /// In the order of `ALL`.
    const NAMES: &'static [&'static str];

    fn index(self) -> usize;

    fn name(self) -> &'static str {
        Self::NAMES[self.index()]
    }

    fn from_name(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|&known| known == name).map(|index| Self::ALL[index])
    }
}

/// A part that one instruction plays for the back end, whatever the set calls that instruction.
pub trait RoleTerm: Term {
    const SHAPES: &'static [Shape];
}

/// A register that the back end finds by the name of its record.
pub trait RegisterTerm: Term {}

/// A query of the CPU file that the back end makes.
pub trait QueryTerm: Term {}

/// The operands of an instruction, leaving out those that have a default.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub outputs: usize,
    pub inputs: usize,
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in `outs` and {} without a default in `ins`", self.outputs, self.inputs)
    }
}

/// A family's terms, for the code that serves every family.
pub struct Vocabulary {
    pub roles: &'static [&'static str],
    pub shapes: &'static [Shape],
    pub registers: &'static [&'static str],
    pub queries: &'static [&'static str],
}

impl Vocabulary {
    pub fn of<Role: RoleTerm, Register: RegisterTerm, Query: QueryTerm>() -> Self {
        Self {
            roles: Role::NAMES,
            shapes: Role::SHAPES,
            registers: Register::NAMES,
            queries: Query::NAMES,
        }
    }
}

/// Declares an enum that is a [`Term`]. A variant is spelled as sets spell it, so that one search
/// finds a word in Rust, in TableGen and in LLVM; `as "text"` gives another spelling.
macro_rules! terms {
    ($(#[$doc:meta])* pub enum $name:ident $(: $kind:ident)? {
        $($(#[$variant_doc:meta])* $variant:ident $(as $text:literal)?),* $(,)?
    }) => {
        $(#[$doc])*
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, clippy::enum_variant_names)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$variant_doc])* $variant),*
        }

        impl super::terms::Term for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),*];
            const NAMES: &'static [&'static str] = &[$([$($text,)? stringify!($variant)][0]),*];

            fn index(self) -> usize {
                self as usize
            }
        }

        $(impl super::terms::$kind for $name {})?
    };
}

/// Declares a family's `Role`. Each has its [`Shape`]: the numbers of outputs and inputs.
macro_rules! roles {
    ($($(#[$doc:meta])* $role:ident($outputs:literal, $inputs:literal)),* $(,)?) => {
        super::terms::terms! {
            /// The instructions that Rust makes or recognizes. A set spells `A_B` as `a-b`.
            pub enum Role { $($(#[$doc])* $role),* }
        }

        impl super::terms::RoleTerm for Role {
            const SHAPES: &'static [super::terms::Shape] =
                &[$(super::terms::Shape { outputs: $outputs, inputs: $inputs }),*];
        }
    };
}

pub(super) use {roles, terms};
