//! How parameters and results are declared and laid out.
//!
//! PTX passes each in a variable of `.param` space: a scalar, or an array of bytes. The caller
//! stores to it and the callee loads from it, in as few vector accesses as its alignment allows.

use crate::codegen::build::value_type;
use crate::codegen::{Context, Environment};
use crate::dag::{Opcode, Value, ValueType};
use crate::ir::{self, Type};

const MAX_ALIGN: u64 = 128;
/// The widest access to a parameter, in bytes.
const WIDEST_ACCESS: u32 = 16;
/// The largest parameter or result, in bytes. PTX allows a kernel half of this for all together.
pub const MAX_PARAMETER_BYTES: u64 = 1 << 16;

/// One parameter or result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    /// For a `byval` pointer, what it points to.
    pub ty: Type,
    pub is_byval: bool,
    pub align: u64,
    pub size: u64,
}

impl Slot {
    fn new(env: &Environment, ty: &Type, attributes: &ir::Attributes, least_align: u64) -> Slot {
        let layout = &env.module.layout;
        let byval = attributes.ty("byval");
        let ty = byval.unwrap_or(ty).clone();
        let natural = layout.align(&ty).min(MAX_ALIGN);
        // Each lane of a vector of flags gets a byte here, though memory packs them.
        let lanes = ty.lanes().map_or(0, |lanes| u64::from(lanes) * layout.alloc_size(ty.scalar()));
        let size = layout.alloc_size(&ty).max(lanes);
        let mut slot = Slot { ty, is_byval: byval.is_some(), align: natural, size };
        if slot.is_array() {
            let stated = attributes.int("align").filter(|_| slot.is_byval).unwrap_or(1);
            slot.align =
                attributes.int("alignstack").unwrap_or(natural.max(least_align).max(stated));
        }
        slot
    }

    pub fn is_array(&self) -> bool {
        let is_scalar = match self.ty {
            Type::Int(bits) => bits <= 64,
            Type::Ptr(_) | Type::F32 | Type::F64 => true,
            _ => false,
        };
        self.is_byval || !is_scalar
    }

    /// A function's scalars have at least 32 bits.
    pub fn scalar_bits(&self) -> u64 {
        (8 * self.size).max(32)
    }

    /// As a function that is no kernel declares it.
    pub fn declaration(&self, name: &str) -> String {
        if self.is_array() {
            format!(".param .align {} .b8 {name}[{}]", self.align, self.size.max(1))
        } else {
            format!(".param .b{} {name}", self.scalar_bits())
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub result: Option<Slot>,
    /// A variadic function has one more: a pointer to the rest of its arguments.
    pub parameters: Vec<Slot>,
}

impl Signature {
    pub fn of_function(env: &Environment, function: &ir::Function) -> Signature {
        // If the module holds all the callers, arrays may be aligned for the widest accesses.
        let is_private = function.linkage.is_local()
            && !function.calling_conv.is_kernel()
            && !env.module.is_address_taken(&function.name);
        let least_align = if is_private { WIDEST_ACCESS.into() } else { 1 };
        let rest = (&Type::Ptr(0), &ir::Attributes::default());
        let parameters = function.params.iter().map(|param| (&param.ty, &param.attributes));
        let parameters = parameters.chain(function.variadic.then_some(rest));
        Self::new(env, (&function.result, &function.result_attributes), parameters, least_align)
            .aligned_as(env.module.annotations(&function.name, "align"))
    }

    /// As far as the call itself tells.
    pub fn of_call(
        env: &Environment,
        caller: &ir::Function,
        inst: &ir::Inst,
        call: &ir::Call,
    ) -> Signature {
        let types = inst.args().iter().map(|argument| caller.type_of(argument));
        Self::new(env, (&inst.ty, &call.result_attributes), types.zip(&call.arg_attributes), 1)
            .aligned_as(inst.metadata.get("callalign").into_iter().flat_map(ir::Metadata::operands))
    }

    /// The older form of `alignstack`: a number has the alignment in its low 16 bits, and above them 0
    /// for the result or the parameter's place from 1.
    fn aligned_as<'a>(mut self, numbers: impl Iterator<Item = &'a ir::Metadata>) -> Signature {
        for number in numbers.filter_map(ir::Metadata::as_u64) {
            let slot = match (number >> 16) as usize {
                0 => self.result.as_mut(),
                place => self.parameters.get_mut(place - 1),
            };
            let align = number & 0xffff;
            if let Some(slot) = slot.filter(|slot| slot.is_array() && align.is_power_of_two()) {
                slot.align = align;
            }
        }
        self
    }

    fn new<'a>(
        env: &Environment,
        result: (&Type, &ir::Attributes),
        parameters: impl Iterator<Item = (&'a Type, &'a ir::Attributes)>,
        least_align: u64,
    ) -> Signature {
        let slot = |(ty, attributes)| Slot::new(env, ty, attributes, least_align);
        let result = Slot::new(env, result.0, result.1, least_align);
        Signature {
            result: (result.size > 0).then_some(result),
            parameters: parameters.map(slot).collect(),
        }
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.result.iter().chain(&self.parameters)
    }

    /// Whether a call with this signature may name a function that has `other`.
    pub fn fits(&self, other: &Signature) -> bool {
        let shape = |slot: &Slot| (slot.is_array(), slot.is_byval, slot.size);
        self.result.is_some() == other.result.is_some()
            && self.slots().map(shape).eq(other.slots().map(shape))
    }

    /// The text of a `.callprototype`.
    pub fn prototype(&self, never_returns: bool) -> String {
        let result = self.result.as_ref().map(|slot| slot.declaration("_")).unwrap_or_default();
        let parameters: Vec<String> =
            self.parameters.iter().map(|slot| slot.declaration("_")).collect();
        let note = if never_returns && self.result.is_none() { " .noreturn" } else { "" };
        format!("({result}) _ ({}){note}", parameters.join(", "))
    }
}

/// The type in which a scalar or vector is passed, and how many of those it takes.
pub fn pieces_of(env: &Environment, ty: ValueType) -> (ValueType, u32) {
    let (bits, lanes) = (ty.element_bits(), ty.lanes());
    let packed = ty.vector((32 / bits).max(2));
    let fills_packed =
        (lanes.is_power_of_two() && lanes >= packed.lanes()) || (bits, lanes) == (8, 3);
    match () {
        _ if fills_packed && env.is_type_legal(packed) => (packed, lanes.div_ceil(packed.lanes())),
        _ if bits > 64 => (ValueType::I64, lanes * bits.div_ceil(64)),
        _ if ty.is_float() => (ty.element(), lanes),
        _ => (ValueType::int(bits.next_power_of_two().max(8)), lanes),
    }
}

/// `extension` fills the bits that a narrow integer gains.
pub fn split_into_pieces(cx: &mut Context, value: Value, extension: Opcode) -> Vec<Value> {
    let (piece, count) = pieces_of(&cx.env, value.ty);
    match () {
        _ if piece.lanes() > value.ty.lanes() => vec![cx.pad_lanes(value, piece)],
        _ if piece.is_vector() => (0..count)
            .map(|index| cx.subvector(value, index * piece.lanes(), piece.lanes()))
            .collect(),
        _ if value.ty.is_vector() => cx
            .lanes(value)
            .into_iter()
            .flat_map(|lane| split_into_pieces(cx, lane, extension))
            .collect(),
        _ if count > 1 => {
            let bits = cx.as_bits(value);
            let wide = cx.resize(extension, bits, ValueType::int(64 * count.next_power_of_two()));
            cx.split_into_parts(wide).into_iter().take(count as usize).collect()
        }
        _ if piece.is_float() => vec![value],
        _ => vec![cx.resize(extension, value, piece)],
    }
}

/// The inverse of [`split_into_pieces`].
pub fn join_pieces(cx: &mut Context, pieces: &[Value], ty: ValueType) -> Value {
    match pieces {
        [first, ..] if first.ty.is_vector() => {
            let whole = cx.concat(pieces);
            cx.subvector(whole, 0, ty.lanes())
        }
        _ if ty.is_vector() => {
            let groups = pieces.chunks(pieces.len() / ty.lanes() as usize);
            let lanes: Vec<Value> =
                groups.map(|group| join_pieces(cx, group, ty.element())).collect();
            cx.build_vector(ty, &lanes)
        }
        &[only] if only.ty == ty => only,
        _ => {
            let mut parts = pieces.to_vec();
            parts.resize(pieces.len().next_power_of_two(), cx.undef(pieces[0].ty));
            while parts.len() > 1 {
                parts = parts.chunks(2).map(|halves| cx.pair(halves[0], halves[1])).collect();
            }
            let bits = cx.anyext_or_trunc(parts[0], ty.as_integer());
            cx.bitcast(bits, ty)
        }
    }
}

/// Neighbouring pieces of one type that are moved by one access.
#[derive(Clone, Copy)]
pub struct Run {
    pub piece: ValueType,
    pub count: u32,
    pub offset: u32,
}

impl Run {
    pub fn ty(self) -> ValueType {
        if self.count == 1 {
            self.piece
        } else {
            self.piece.vector(self.piece.lanes() * self.count)
        }
    }
}

/// The accesses that move a whole slot, in order.
pub fn runs(env: &Environment, slot: &Slot) -> Vec<Run> {
    let mut pieces = Vec::new();
    for (leaf, offset) in env.module.layout.leaves(&slot.ty) {
        let Some((piece, count)) = value_type(env, &leaf).map(|ty| pieces_of(env, ty)) else {
            continue;
        };
        pieces.extend((0..count).map(|index| (piece, offset as u32 + index * piece.bytes())));
    }
    let mut runs = Vec::new();
    let mut rest = &pieces[..];
    while let Some(&(piece, offset)) = rest.first() {
        let fits = |&count: &u32| {
            let bytes = count * piece.bytes();
            let expected = (0..count).map(|index| (piece, offset + index * piece.bytes()));
            bytes <= WIDEST_ACCESS
                && u64::from(bytes) <= slot.align
                && offset.is_multiple_of(bytes)
                && rest.iter().copied().take(count as usize).eq(expected)
        };
        let count = [4, 2].into_iter().find(fits).unwrap_or(1);
        runs.push(Run { piece, count, offset });
        rest = &rest[count as usize..];
    }
    runs
}
