//! How many of an integer's top bits are copies of its sign bit.

use super::inspect::MAX_DEPTH;
use super::{Dag, Extension, Node, Opcode, Value};

impl Dag {
    /// At least 1, as the sign bit itself counts.
    pub fn sign_bits(&self, value: Value) -> u32 {
        self.sign_bits_at(value, 0)
    }

    /// How many low bits hold the whole signed value.
    pub fn significant_bits(&self, value: Value) -> u32 {
        value.ty.element_bits() + 1 - self.sign_bits(value)
    }

    pub fn sign_bits_at(&self, value: Value, depth: u32) -> u32 {
        let known = self.known_bits_at(value, depth);
        let by_shape = (depth < MAX_DEPTH && value.result == 0)
            .then(|| self.derive_sign_bits(&self[value], depth + 1))
            .flatten();
        by_shape.unwrap_or(1).max(known.leading_zeros()).max(known.leading_ones()).max(1)
    }

    fn derive_sign_bits(&self, node: &Node, depth: u32) -> Option<u32> {
        use Opcode::*;
        let width = node.ty().element_bits();
        let of = |index: usize| self.sign_bits_at(node[index], depth);
        let resized = |index: usize| (of(index) + width).checked_sub(node[index].ty.element_bits());
        let amount = || self.as_shift(node.value(), node.opcode).map(|(_, amount)| amount);
        match node.opcode {
            SignExtend | Truncate => resized(0),
            SignExtendInReg | AssertSext => {
                Some(of(0).max(width + 1 - self.as_type(node[1])?.element_bits()))
            }
            Sra => Some((of(0) + amount().unwrap_or(0)).min(width)),
            Shl => of(0).checked_sub(amount()?),
            And | Or | Xor | SMin | SMax | UMin | UMax => Some(of(0).min(of(1))),
            Add | Sub => Some(of(0).min(of(1)) - 1),
            Mul => (of(0) + of(1)).checked_sub(width + 1),
            SRem => Some(of(0)),
            Select | VSelect => Some(of(1).min(of(2))),
            SelectCc => Some(of(2).min(of(3))),
            BuildPair => {
                // An expanded sign extension: the high half is copies of the low half's sign.
                let half = width / 2;
                let low = self.as_shift(node[0], Sra).map_or(node[0], |(unshifted, _)| unshifted);
                let extends = |of| self.as_shift(node[1], Sra) == Some((of, half - 1));
                Some(if extends(node[0]) || extends(low) { half + of(0) } else { of(1) })
            }
            BuildVector => (0..node.operands.len()).map(resized).min()?,
            ExtractVectorElt if node[0].ty.element_bits() == width => Some(of(0)),
            Load | AtomicLoad => {
                let access = node.memory().filter(|access| access.extension == Extension::Sign)?;
                Some(width + 1 - access.ty.element_bits())
            }
            Target(_) | Intrinsic(_) => self.semantics.sign_bits(self, node, depth),
            _ => None,
        }
    }
}
