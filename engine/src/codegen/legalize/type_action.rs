use crate::codegen::Environment;
use crate::dag::ValueType;

/// The widest scalar and the longest vector that a register class is looked for.
const WIDEST_LEGAL_BITS: u32 = 128;
const MOST_LEGAL_LANES: u32 = 32;

/// The next step from a type toward legal ones. What it leads to may need another step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeAction {
    Legal,
    /// Into the low bits of a wider integer, or of wider lanes.
    Promote(ValueType),
    /// Into a low and a high integer of this type.
    Expand(ValueType),
    /// Into two vectors of this type.
    Split(ValueType),
    /// Into the first lanes of a longer vector.
    Widen(ValueType),
    /// From a vector of one lane to that lane.
    Scalarize,
    /// From a float to the integer with its bits.
    Soften(ValueType),
}

impl Environment<'_> {
    pub fn type_action(&self, ty: ValueType) -> Option<TypeAction> {
        if self.is_type_legal(ty) {
            return Some(TypeAction::Legal);
        }
        let (bits, lanes) = (ty.element_bits(), ty.lanes());
        let with_wider_lanes = || {
            let widths =
                (3..=WIDEST_LEGAL_BITS.ilog2()).map(|log| 1 << log).filter(|&width| width > bits);
            widths
                .map(|width| ty.with_element(ValueType::int(width)))
                .find(|&wider| self.is_type_legal(wider))
        };
        Some(match () {
            _ if ty.is_vector() && lanes == 1 => TypeAction::Scalarize,
            _ if ty.is_vector() && !lanes.is_power_of_two() => {
                let mut longer = (lanes + 1..=MOST_LEGAL_LANES).map(|lanes| ty.vector(lanes));
                let legal = longer.find(|&longer| self.is_type_legal(longer));
                TypeAction::Widen(legal.unwrap_or(ty.vector(lanes.next_power_of_two())))
            }
            _ if ty.is_vector() => {
                let promotes = ty.is_integer() && bits > 1 && self.target.widens_lanes_of(ty);
                let promoted = promotes.then(with_wider_lanes).flatten();
                promoted.map_or(TypeAction::Split(ty.vector(lanes / 2)), TypeAction::Promote)
            }
            _ if ty.is_float() => TypeAction::Soften(ty.as_integer()),
            _ => match with_wider_lanes() {
                Some(wider) => TypeAction::Promote(wider),
                // With no legal integer at all, halving would never end.
                None if bits <= 8 || bits > 1 << 15 => return None,
                None if bits.is_power_of_two() => TypeAction::Expand(ValueType::int(bits / 2)),
                None => TypeAction::Promote(ValueType::int(bits.next_power_of_two())),
            },
        })
    }
}
