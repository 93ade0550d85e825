//! What each selector promises: the values that it accepts, in terms of the operands it gives.

use super::case::Attempt;
use super::graph::Use;
use super::source::Source;
use crate::dag::{Opcode::*, ValueType};
use crate::patterns::{BindingId, PatternSet, SourceKind, SourceNode};
use crate::sim::domain::Domain;

/// The bits of GCN's source modifiers. On a packed source `ABS` negates the upper lane.
pub(super) const NEG: u32 = 1;
pub(super) const ABS: u32 = 2;
pub(super) const OP_SEL: u32 = 4;
pub(super) const OP_SEL_HI: u32 = 8;

/// The modifiers that a selector may give, the plainest first.
fn modifiers(selector: &str, ty: ValueType) -> Option<Vec<u32>> {
    Some(match selector.strip_prefix("Select")? {
        "VOP3Mods" | "VOP3Mods0" | "VOP3ModsNonCanonicalizing" | "VOP3OpSelMods"
            if ty.is_float() =>
        {
            (0..4).collect()
        }
        "VOP3BMods" | "VOP3BMods0" => vec![0, NEG],
        "VOP3Mods" | "VOP3Mods0" | "VOP3ModsNonCanonicalizing" | "VOP3OpSelMods" | "VOP3OpSel" => {
            vec![0]
        }
        "VOP3PMods" if ty.lanes() == 2 => (0..16)
            .filter(|bits| ty.is_float() || bits & (NEG | ABS) == 0)
            .map(|bits| bits ^ OP_SEL_HI)
            .collect(),
        "VOP3PMods" | "VOP3PModsDOT" => vec![OP_SEL_HI],
        "VOP3PMadMixMods" => (0..4).chain(8..16).collect(),
        "VOP3PMadMixModsExt" => (8..16).collect(),
        _ => return None,
    })
}

pub(super) fn has_modifiers(set: &PatternSet, node: &SourceNode) -> bool {
    let (SourceKind::Complex { pattern, .. }, Some(ty)) = (&node.kind, node.types.first()) else {
        return false;
    };
    modifiers(&set[*pattern].selector, ty.or(ValueType::I32)).is_some()
}

impl<W: Domain> Source<'_, W> {
    pub(super) fn selected(
        &mut self,
        selector: &str,
        operands: &[Option<BindingId>],
        ty: ValueType,
    ) -> Attempt<Use> {
        if let (Some(choices), &[source, bits, ref rest @ ..]) = (modifiers(selector, ty), operands)
        {
            let is_tried = self.modified == Some(0) && choices.len() > 1;
            self.modified = self.modified.and_then(|count| count.checked_sub(1));
            let earlier = bits
                .and_then(|id| self.bindings[id.index()])
                .and_then(|value| self.graph.nodes[value.0].leaf.as_ref()?.lane(0).bits.known());
            let choice = || {
                choices[if is_tried {
                    1 + self.case.choose("modifiers", choices.len() as u32 - 1) as usize
                } else {
                    0
                }]
            };
            let modifiers = earlier.map_or_else(choice, |bits| bits as u32);
            self.bind_numbers(&[bits], modifiers);
            self.bind_numbers(rest, 0);
            return Ok(self.modified(selector, source, modifiers, ty));
        }
        Ok(match (selector.strip_prefix("Select").unwrap_or(selector), operands) {
            ("RegOrImm" | "PackedImm" | "VOP3NoMods" | "VOP3OMods", &[value, ref rest @ ..]) => {
                self.bind_numbers(rest, 0);
                self.variable(CopyFromReg, value, ty)
            }
            (name @ ("UnsignedField" | "SignedField"), &[value, start, length]) => {
                let value = self.variable(CopyFromReg, value, ty);
                let numbers =
                    [start, length].map(|binding| self.variable(Constant, binding, ValueType::I32));
                let [start, length] = numbers.map(|number| {
                    self.graph.nodes[number.0]
                        .leaf
                        .as_ref()
                        .map_or(W::of(0), |leaf| leaf.lane(0).bits)
                });
                let width = W::of(ty.bits());
                self.case.require(length.differs(0) & width.at_least(start + length));
                let [up, down] = [width - start - length, width - length]
                    .map(|amount| self.graph.constant(ValueType::I32, amount));
                let raised = self.graph.add(Shl, &[ty], &[value, up]);
                self.graph.add(
                    if name == "SignedField" { Sra } else { Srl },
                    &[ty],
                    &[raised, down],
                )
            }
            ("BITOP3", &[a, b, c, table]) => {
                let operands = [(a, ty), (b, ty), (c, ty), (table, ValueType::I32)]
                    .map(|(binding, ty)| self.variable(CopyFromReg, binding, ty));
                self.graph.add(Intrinsic("llvm.amdgcn.bitop3"), &[ty], &operands)
            }
            _ => return Err(format!("what `{selector}` accepts is not stated")),
        })
    }

    fn bind_numbers(&mut self, bindings: &[Option<BindingId>], number: u32) {
        for &binding in bindings {
            let value = self.graph.constant(ValueType::I32, W::of(number));
            self.bind(binding, value);
        }
    }

    /// The value that a register stands for under these modifiers.
    fn modified(
        &mut self,
        selector: &str,
        binding: Option<BindingId>,
        modifiers: u32,
        ty: ValueType,
    ) -> Use {
        let has = |bit: u32| modifiers & bit != 0;
        let (is_mixed, is_packed) = (selector.contains("Mix"), selector.contains("VOP3PMods"));
        let is_half = is_mixed && has(OP_SEL_HI);
        let register = self.variable(
            CopyFromReg,
            binding,
            if is_half { ValueType::F16.vector(2) } else { ty },
        );
        let graph = &mut self.graph;
        let mut lane = |select: u32, negates: bool| {
            let (index, ty) =
                (graph.constant(ValueType::I32, W::of(has(select))), graph.ty(register).element());
            let lane = graph.add(ExtractVectorElt, &[ty], &[register, index]);
            if negates { graph.add(FNeg, &[ty], &[lane]) } else { lane }
        };
        let mut value = match () {
            _ if is_packed && modifiers == OP_SEL_HI => return register,
            _ if is_packed => {
                let lanes = [lane(OP_SEL, has(NEG)), lane(OP_SEL_HI, has(ABS))];
                return graph.add(BuildVector, &[ty], &lanes);
            }
            _ if is_half => {
                let half = lane(OP_SEL, false);
                graph.add(FpExtend, &[ty], &[half])
            }
            _ => register,
        };
        for (bit, opcode) in [(ABS, FAbs), (NEG, FNeg)] {
            if has(bit) {
                value = graph.add(opcode, &[ty], &[value]);
            }
        }
        value
    }
}
