//! LLVM IR: its data model, parser and verifier.
//!
//! Types, constants, attributes and metadata are self-contained and shared by reference count, so a
//! [`Function`] can be cloned and rewritten on its own thread without touching its [`Module`].

pub mod amend;
mod attributes;
mod cfg;
mod constant;
mod debug;
mod denormals;
mod edit;
mod function;
mod instruction;
mod intrinsics;
mod layout;
mod limits;
mod metadata;
mod module;
mod options;
mod parse;
mod print;
#[cfg(test)]
mod tests;
mod triple;
mod types;
mod typing;
mod verify;

pub use attributes::{Attribute, AttributeValue, Attributes, CallingConv};
pub use cfg::{Cfg, Dominators, LoopId, Loops};
pub use constant::{Constant, ConstantKind};
pub use debug::{DebugInfo, SourceLocation, SourceVariable};
pub use denormals::{DenormalMode, Denormals};
pub use edit::{Builder, Replacements, Uses};
pub use function::{Block, BlockId, Function, InstId, Param, Value};
pub use instruction::{
    Access, AtomicOp, BinaryOp, Call, Callee, CastOp, Flags, FloatPredicate, InlineAsm, Inst,
    IntPredicate, Op, Ordering,
};
pub use intrinsics::Transfer;
pub use layout::DataLayout;
pub use metadata::{Attachments, Identity, Metadata, MetadataNode};
pub use module::{Alias, Global, Linkage, Module, Symbol, Visibility};
pub use options::{is_honoured, split_option};
#[cfg(test)]
pub use parse::parse_valid;
pub use parse::{Parsed, parse, parse_edit};
pub use print::{print_function, print_module};
pub use triple::split_triple;
pub use types::{FloatKind, FunctionType, StructType, Type};
pub use verify::verify;

/// A name without its `%`, `@` or quotes. Numbered values have their digits as their name.
pub type Name = std::sync::Arc<str>;

/// Declares an enum whose variants are spelled as keywords.
macro_rules! keyword_enum {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $keyword:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($variant),* }

        impl $name {
            pub fn from_keyword(word: &str) -> Option<Self> {
                match word {
                    $($keyword => Some(Self::$variant),)*
                    _ => None,
                }
            }

            #[allow(dead_code, reason = "some of the enums are read but never printed")]
            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $keyword),*
                }
            }
        }
    };
}
use keyword_enum;
