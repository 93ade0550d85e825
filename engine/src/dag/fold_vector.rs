//! The folds that see through the building and taking apart of vectors.

use super::{Dag, Opcode, Payload, Phase, Value, ValueType, low_mask};
use Opcode::*;

impl Dag {
    pub(super) fn fold_vector(
        &mut self,
        opcode: Opcode,
        ty: ValueType,
        operands: &[Value],
    ) -> Option<Value> {
        if operands.iter().all(|&operand| self.is_undef(operand)) {
            return Some(self.undef(ty));
        }
        match (opcode, operands) {
            (BuildVector, _) => self.whole_source(ty, operands, ExtractVectorElt, 1),
            (ConcatVectors, &[only]) => Some(only),
            (ConcatVectors, &[first, ..]) => {
                self.whole_source(ty, operands, ExtractSubvector, first.ty.lanes())
            }
            (ExtractVectorElt | ExtractSubvector, &[vector, _]) if self.is_undef(vector) => {
                Some(self.undef(ty))
            }
            (ExtractVectorElt, &[vector, index]) => match self.as_uint(index)? {
                index if index >= vector.ty.lanes().into() => Some(self.undef(ty)),
                index => self.fold_lane(ty, vector, index as u32),
            },
            (InsertVectorElt, &[vector, lane, _]) if self.is_undef(lane) => Some(vector),
            (InsertVectorElt, &[_, _, index]) => {
                (self.as_uint(index)? >= ty.lanes().into()).then(|| self.undef(ty))
            }
            (ExtractSubvector, &[vector, first]) => {
                self.fold_subvector(ty, vector, self.as_uint(first)? as u32)
            }
            _ => None,
        }
    }

    /// The vector that `parts` were all extracted from, in order.
    fn whole_source(
        &self,
        ty: ValueType,
        parts: &[Value],
        extract: Opcode,
        stride: u32,
    ) -> Option<Value> {
        let (source, _) =
            self.as_op_imm(*parts.iter().find(|&&part| !self.is_undef(part))?, extract)?;
        let is_in_place = |(index, &part): (u128, &Value)| {
            self.is_undef(part)
                || self.as_op_imm(part, extract) == Some((source, index * u128::from(stride)))
        };
        let has_gaps = parts.iter().any(|&part| self.is_undef(part));
        let fits = source.ty == ty && (0..).zip(parts).all(is_in_place);
        (fits && !(has_gaps && self.is_computed(source))).then_some(source)
    }

    /// Whether each lane of a value takes work, which is saved if nothing uses the lane.
    pub fn is_computed(&self, value: Value) -> bool {
        let opcode = self.opcode(self.through_bitcasts(value));
        opcode.is_lanewise() || matches!(opcode, BuildVector | ConcatVectors | ExtractSubvector)
    }

    fn fold_lane(&mut self, ty: ValueType, vector: Value, index: u32) -> Option<Value> {
        let node = &self[vector];
        let (source, index) = match (node.opcode, &node.payload) {
            (BuildVector, _) => return Some(self.as_lane_of_type(node[index as usize], ty)),
            (InsertVectorElt, _) if self.as_uint(node[2])? == index.into() => {
                return Some(self.as_lane_of_type(node[1], ty));
            }
            (InsertVectorElt, _) => (node[0], index),
            (ConcatVectors, _) => {
                let lanes = node[0].ty.lanes();
                (node[(index / lanes) as usize], index % lanes)
            }
            (ExtractSubvector, _) => (node[0], index + self.as_uint(node[1])? as u32),
            (VectorShuffle, Payload::Shuffle(mask)) => match mask[index as usize].map(u32::from) {
                Some(picked) => {
                    (node[(picked / vector.ty.lanes()) as usize], picked % vector.ty.lanes())
                }
                None => return Some(self.undef(ty)),
            },
            _ => return None,
        };
        let index = self.constant(index.into(), ValueType::I32);
        Some(self.node(ExtractVectorElt, ty, &[source, index]))
    }

    fn as_lane_of_type(&mut self, lane: Value, ty: ValueType) -> Value {
        if lane.ty == ty { lane } else { self.anyext_or_trunc(lane, ty) }
    }

    fn fold_subvector(&mut self, ty: ValueType, vector: Value, first: u32) -> Option<Value> {
        if vector.ty == ty {
            return Some(vector);
        }
        let node = self[vector].clone();
        let (start, count) = (first as usize, ty.lanes() as usize);
        match node.opcode {
            BuildVector => Some(self.build_vector(ty, &node.operands[start..start + count])),
            ExtractSubvector => {
                let first = first + self.as_uint(node[1])? as u32;
                Some(self.subvector(node[0], first, ty.lanes()))
            }
            ConcatVectors => {
                let size = node[0].ty.lanes() as usize;
                if start % size + count <= size {
                    return Some(self.subvector(
                        node[start / size],
                        (start % size) as u32,
                        ty.lanes(),
                    ));
                }
                let is_whole_parts = start.is_multiple_of(size) && count.is_multiple_of(size);
                is_whole_parts.then(|| self.concat(&node.operands[start / size..][..count / size]))
            }
            _ => None,
        }
    }

    pub(super) fn fold_constant_bitcast(&mut self, ty: ValueType, x: Value) -> Option<Value> {
        // Targets lower a constant vector to a bitcast of an integer, which must then stay.
        let is_lowered = ty.is_vector() && self.phase() >= Phase::LegalizeTypes;
        if is_lowered || ty == x.ty || ty.element_bits().max(x.ty.element_bits()) > 128 {
            return None;
        }
        let (from, to) = (x.ty.element_bits(), ty.element_bits());
        let mut lanes = vec![0; ty.lanes() as usize];
        let mut position = 0;
        while position < ty.bits() {
            let run = (from - position % from).min(to - position % to);
            let source = self.constant_lane(x, (position / from) as usize)?.bits;
            let piece = (source >> (position % from)) & low_mask(run);
            lanes[(position / to) as usize] |= piece << (position % to);
            position += run;
        }
        Some(self.constant_from_lanes(&lanes, ty))
    }
}
