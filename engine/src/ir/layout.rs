use std::collections::BTreeMap;

use super::{StructType, Type};

const NVPTX: &str = "e-p:32:32-p6:32:32-p7:32:32-i64:64-i128:128-i256:256-v16:16-v32:32";
const NVPTX64: &str = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32";
const AMDGCN: &str = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32\
    -p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-A5-G1";
const R600: &str = "e-p:32:32-i64:64-A5-G1";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct PointerLayout {
    bits: u32,
    align: u64,
    index_bits: u32,
}

/// Sizes and alignments, in bytes unless a name says bits. Memory is little-endian. Sizes saturate,
/// and a type that is not sized has size zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    pointers: BTreeMap<u32, PointerLayout>,
    integers: BTreeMap<u64, u64>,
    floats: BTreeMap<u64, u64>,
    vectors: BTreeMap<u64, u64>,
    pub alloca_address_space: u32,
    pub global_address_space: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StructLayout {
    pub offsets: Vec<u64>,
    pub size: u64,
    pub align: u64,
}

impl Default for DataLayout {
    fn default() -> Self {
        Self {
            pointers: [(0, PointerLayout { bits: 64, align: 8, index_bits: 64 })].into(),
            integers: [(1, 1), (8, 1), (16, 2), (32, 4), (64, 4)].into(),
            floats: BTreeMap::new(),
            vectors: BTreeMap::new(),
            alloca_address_space: 0,
            global_address_space: 0,
        }
    }
}

impl DataLayout {
    /// The layout that a GPU triple implies. As in llc, it wins over the file's own.
    pub fn for_triple(triple: &str) -> Option<DataLayout> {
        let specification = match triple.split('-').next()?.to_lowercase().as_str() {
            "nvptx" => NVPTX,
            "nvptx64" => NVPTX64,
            "amdgcn" => AMDGCN,
            "r600" => R600,
            _ => return None,
        };
        Self::parse(specification).ok()
    }

    /// Reads the string of `target datalayout`. The error is the part that makes no sense.
    pub fn parse(text: &str) -> Result<DataLayout, String> {
        let mut layout = Self::default();
        for part in text.split('-').filter(|part| !part.is_empty()) {
            layout.apply(part).ok_or_else(|| part.to_owned())?;
        }
        Ok(layout)
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        let (letter, rest) = part.split_at_checked(1)?;
        let number = |index| rest.split(':').nth(index)?.parse::<u32>().ok();
        let width = |index| number(index).filter(|bits| (1..=1024).contains(bits));
        let align =
            |index| number(index).map(|bits| u64::from(bits / 8)).filter(|a| a.is_power_of_two());
        match letter {
            "p" => {
                let space = if rest.starts_with(':') { 0 } else { number(0)? };
                let bits = width(1)?;
                let index_bits = width(4).unwrap_or(bits);
                self.pointers.insert(space, PointerLayout { bits, align: align(2)?, index_bits });
            }
            "i" => _ = self.integers.insert(number(0)?.into(), align(1)?),
            "f" => _ = self.floats.insert(number(0)?.into(), align(1)?),
            "v" => _ = self.vectors.insert(number(0)?.into(), align(1)?),
            "A" => self.alloca_address_space = number(0)?,
            "G" => self.global_address_space = number(0)?,
            "e" | "E" | "m" | "n" | "S" | "P" | "F" | "a" | "s" => {}
            _ => return None,
        }
        Some(())
    }

    fn pointer(&self, address_space: u32) -> PointerLayout {
        *self.pointers.get(&address_space).unwrap_or(&self.pointers[&0])
    }

    pub fn pointer_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).bits
    }

    /// The width in which `getelementptr` computes offsets.
    pub fn index_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).index_bits
    }

    pub fn bits(&self, ty: &Type) -> u64 {
        match ty {
            Type::Int(bits) => u64::from(*bits),
            Type::Float(kind) => u64::from(kind.bits()),
            Type::Ptr(space) => u64::from(self.pointer_bits(*space)),
            Type::Vector(lanes, element) => u64::from(*lanes) * self.bits(element),
            _ => self.store_size(ty).saturating_mul(8),
        }
    }

    /// The bytes that a store writes.
    pub fn store_size(&self, ty: &Type) -> u64 {
        match ty {
            Type::Int(_) | Type::Float(_) | Type::Ptr(_) | Type::Vector(..) => {
                self.bits(ty).div_ceil(8)
            }
            _ => self.alloc_size(ty),
        }
    }

    /// The distance between neighbours in an array.
    pub fn alloc_size(&self, ty: &Type) -> u64 {
        self.size_and_align(ty).0
    }

    pub fn align(&self, ty: &Type) -> u64 {
        self.size_and_align(ty).1
    }

    fn size_and_align(&self, ty: &Type) -> (u64, u64) {
        let listed_or_natural = |table: &BTreeMap<u64, u64>| {
            table.get(&self.bits(ty)).copied().unwrap_or(self.store_size(ty).next_power_of_two())
        };
        let align = match ty {
            Type::Int(bits) => {
                let next_wider = self.integers.range(u64::from(*bits)..).next();
                next_wider.or(self.integers.last_key_value()).map_or(1, |(_, align)| *align)
            }
            Type::Float(_) => listed_or_natural(&self.floats),
            Type::Vector(..) => listed_or_natural(&self.vectors),
            Type::Ptr(space) => self.pointer(*space).align,
            Type::Array(length, element) => {
                let (size, align) = self.size_and_align(element);
                return (size.saturating_mul(*length), align);
            }
            Type::Struct(body) => {
                let layout = self.struct_layout(body);
                return (layout.size, layout.align);
            }
            _ => return (0, 1),
        };
        (align_up(self.store_size(ty), align), align)
    }

    pub fn struct_layout(&self, body: &StructType) -> StructLayout {
        let mut layout = StructLayout { offsets: Vec::new(), size: 0, align: 1 };
        for field in &body.fields {
            let (size, natural) = self.size_and_align(field);
            let align = if body.packed { 1 } else { natural };
            let offset = align_up(layout.size, align);
            layout.offsets.push(offset);
            layout.size = offset.saturating_add(size);
            layout.align = layout.align.max(align);
        }
        layout.size = align_up(layout.size, layout.align);
        layout
    }

    /// Where a field or element starts within `ty`.
    pub fn member_offset(&self, ty: &Type, index: u64) -> u64 {
        match ty {
            Type::Struct(body) => self.struct_layout(body).offsets[index as usize],
            _ => ty.member(index).map_or(0, |member| self.alloc_size(member).wrapping_mul(index)),
        }
    }

    /// The scalars and vectors that a value of `ty` is made of, in order, each with its offset.
    /// The verifier bounds their number for the types of values, but not for those of memory.
    pub fn leaves(&self, ty: &Type) -> Vec<(Type, u64)> {
        let mut leaves = Vec::new();
        self.collect_leaves(ty, 0, &mut leaves);
        leaves
    }

    fn collect_leaves(&self, ty: &Type, base: u64, leaves: &mut Vec<(Type, u64)>) {
        match ty {
            Type::Array(length, element) if element.leaf_count() > 0 => {
                let stride = self.alloc_size(element);
                for index in 0..*length {
                    self.collect_leaves(element, base + index * stride, leaves);
                }
            }
            Type::Struct(body) => {
                for (field, offset) in body.fields.iter().zip(self.struct_layout(body).offsets) {
                    self.collect_leaves(field, base + offset, leaves);
                }
            }
            Type::Void | Type::Array(..) => {}
            _ => leaves.push((ty.clone(), base)),
        }
    }

    /// What a `getelementptr` over `source` with constant indices adds to the address.
    pub fn constant_offset(&self, source: &Type, indices: &[i64]) -> i64 {
        let steps = self.gep_steps(source, indices.iter().map(|&index| Some(index as u64)));
        steps.iter().zip(indices).fold(0, |sum: i64, (&(offset, stride), index)| {
            sum.wrapping_add(offset as i64).wrapping_add(index.wrapping_mul(stride as i64))
        })
    }

    /// What each index of a `getelementptr` over `source` adds to the address, as `(offset, stride)`:
    /// a field adds its offset and has no stride; any other index is multiplied by its stride.
    /// `indices` holds the value of each index that is a constant, as those of fields always are.
    pub fn gep_steps(
        &self,
        source: &Type,
        indices: impl IntoIterator<Item = Option<u64>>,
    ) -> Vec<(u64, u64)> {
        let mut current = source;
        let step = |(position, index): (usize, Option<u64>)| {
            let (outer, index) = (current, index.unwrap_or(0));
            if position > 0 {
                current = outer.member(index).unwrap_or(outer);
            }
            match outer {
                Type::Struct(_) if position > 0 => (self.member_offset(outer, index), 0),
                _ => (0, self.alloc_size(current)),
            }
        };
        indices.into_iter().enumerate().map(step).collect()
    }
}

fn align_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}
