//! How a value of any type is carried in registers of legal types, as between blocks.

use super::legalize::TypeAction;
use super::{Context, Environment};
use crate::dag::{Value, ValueType};

impl Environment<'_> {
    /// The legal type of the registers that carry a `ty`, and how many it takes. `None` if the
    /// target cannot hold it at all.
    pub fn register_parts(&self, ty: ValueType) -> Option<(ValueType, u32)> {
        let (piece, count) = self.pieces(ty)?;
        if piece == ty {
            return Some((ty, 1));
        }
        self.register_parts(piece).map(|(part, each)| (part, count * each))
    }

    /// One step toward legal types.
    fn pieces(&self, ty: ValueType) -> Option<(ValueType, u32)> {
        Some(match self.type_action(ty)? {
            TypeAction::Legal => (ty, 1),
            // Padding would only take more registers.
            TypeAction::Widen(wide) if !self.is_type_legal(wide) => (ty.element(), ty.lanes()),
            TypeAction::Promote(to) | TypeAction::Widen(to) | TypeAction::Soften(to) => (to, 1),
            TypeAction::Expand(half) | TypeAction::Split(half) => (half, 2),
            TypeAction::Scalarize => (ty.element(), 1),
        })
    }
}

impl Context<'_> {
    /// The values for the registers of [`Environment::register_parts`], the lowest first. Spare
    /// bits and lanes are undefined.
    pub fn split_into_parts(&mut self, value: Value) -> Vec<Value> {
        let ty = value.ty;
        let pieces = match self.env.pieces(ty).filter(|&(piece, _)| piece != ty) {
            None => return vec![value],
            Some((piece, _)) if ty.is_vector() && !piece.is_vector() => self.lanes(value),
            Some((piece, 2)) if piece.is_vector() => {
                vec![
                    self.subvector(value, 0, piece.lanes()),
                    self.subvector(value, piece.lanes(), piece.lanes()),
                ]
            }
            Some((_, 2)) => self.halves(value).to_vec(),
            Some((piece, _)) if piece.lanes() > ty.lanes() => vec![self.pad_lanes(value, piece)],
            Some((piece, _)) if ty.is_float() => vec![self.bitcast(value, piece)],
            Some((piece, _)) => vec![self.anyext_or_trunc(value, piece)],
        };
        pieces.into_iter().flat_map(|piece| self.split_into_parts(piece)).collect()
    }

    /// The inverse of [`Context::split_into_parts`].
    pub fn join_parts(&mut self, parts: &[Value], ty: ValueType) -> Value {
        let Some((piece, count)) = self.env.pieces(ty).filter(|&(piece, _)| piece != ty) else {
            return parts[0];
        };
        let groups = parts.chunks(parts.len() / count as usize);
        let pieces: Vec<Value> = groups.map(|group| self.join_parts(group, piece)).collect();
        match pieces[..] {
            _ if ty.is_vector() && !piece.is_vector() => self.build_vector(ty, &pieces),
            [_, _] if piece.is_vector() => self.concat(&pieces),
            [low, high] => self.pair(low, high),
            _ if piece.lanes() > ty.lanes() => self.subvector(pieces[0], 0, ty.lanes()),
            _ if ty.is_float() => self.bitcast(pieces[0], ty),
            _ => self.anyext_or_trunc(pieces[0], ty),
        }
    }

    /// `vector` followed by undefined lanes.
    pub fn pad_lanes(&mut self, vector: Value, wide: ValueType) -> Value {
        let mut lanes = self.lanes(vector);
        let padding = self.undef(lanes[0].ty);
        lanes.resize(wide.lanes() as usize, padding);
        self.build_vector(wide, &lanes)
    }
}
