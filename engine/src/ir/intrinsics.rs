//! What the names of target-independent intrinsics tell about a call.

use super::{Function, Inst, Type, Value};

/// A `memcpy`, `memmove` or `memset`.
pub struct Transfer {
    pub destination: Value,
    /// A pointer, or the byte that a `memset` writes.
    pub source: Value,
    pub length: Value,
    pub destination_align: u64,
    pub source_align: u64,
    pub volatile: bool,
    /// A `memset`.
    pub fills: bool,
    /// A `memmove`.
    pub may_overlap: bool,
}

/// Whether a part of a name spells a type, as `v4f32` and `p0i8` do.
fn is_type_suffix(part: &str) -> bool {
    let digits = part.strip_prefix("bf").or_else(|| part.strip_prefix(['i', 'f', 'v', 'p']));
    digits.is_some_and(|digits| digits.starts_with(|first: char| first.is_ascii_digit()))
}

impl Inst {
    /// The name of the intrinsic that this calls, without `llvm.` and without type suffixes.
    pub fn intrinsic(&self) -> Option<&str> {
        let mut name = self.callee()?.strip_prefix("llvm.")?;
        while let Some((base, _)) = name.rsplit_once('.').filter(|(_, last)| is_type_suffix(last)) {
            name = base;
        }
        Some(name)
    }

    /// Whether this is a call that only informs an optimizer or debugger, and makes no code.
    pub fn is_hint(&self) -> bool {
        self.intrinsic().is_some_and(|name| {
            let families = ["dbg.", "lifetime.", "invariant.", "experimental.convergence."];
            families.iter().any(|family| name.starts_with(family))
                || matches!(
                    name,
                    "assume" | "donothing" | "sideeffect" | "experimental.noalias.scope.decl"
                )
                || matches!(
                    name,
                    "var.annotation"
                        | "pcmarker"
                        | "codeview.annotation"
                        | "pseudoprobe"
                        | "fake.use"
                        | "prefetch"
                        | "va_end"
                )
        })
    }

    /// Whether the intrinsic with this name only attaches a remark to its first argument.
    pub fn returns_first_argument(name: &str) -> bool {
        matches!(
            name,
            "expect" | "expect.with.probability" | "annotation" | "ptr.annotation" | "ssa.copy"
        ) || matches!(
            name,
            "preserve.static.offset"
                | "launder.invariant.group"
                | "strip.invariant.group"
                | "threadlocal.address"
        )
    }

    /// Whether this calls a target-independent intrinsic that only computes its result.
    pub fn is_pure_intrinsic(&self) -> bool {
        let Some(name) = self.intrinsic().filter(|_| !self.ty.is_void()) else { return false };
        match name.split_once('.') {
            None => !matches!(name, "stacksave" | "readcyclecounter" | "readsteadycounter"),
            Some((family, rest)) => {
                matches!(family, "vector" | "convert" | "is" | "expect")
                    || matches!(rest, "sat" | "with.overflow")
            }
        }
    }
}

impl Function {
    pub fn transfer(&self, inst: &Inst) -> Option<Transfer> {
        let name = inst.intrinsic()?.trim_end_matches(".inline");
        let ("memcpy" | "memmove" | "memset", [destination, source, length, .., volatile]) =
            (name, inst.args())
        else {
            return None;
        };
        let fills = name == "memset";
        let is_pointer = |value| matches!(self.type_of(value), Type::Ptr(_));
        let source_fits =
            if fills { *self.type_of(source) == Type::I8 } else { is_pointer(source) };
        let is_well_formed = source_fits
            && is_pointer(destination)
            && matches!(self.type_of(length), Type::Int(_))
            && inst.ty.is_void();
        let attributes = &inst.call()?.arg_attributes;
        is_well_formed.then(|| Transfer {
            destination: destination.clone(),
            source: source.clone(),
            length: length.clone(),
            destination_align: attributes[0].int("align").unwrap_or(1),
            source_align: attributes[1].int("align").unwrap_or(1),
            volatile: volatile.as_u64() != Some(0),
            fills,
            may_overlap: name == "memmove",
        })
    }
}
