//! Sets of value types, and the relations between types that `SDTypeConstraint`s ask for.

use std::ops::{BitAnd, BitOr};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::Result;
use crate::dag::ValueType;
use crate::patterns::PatternType;
use crate::tablegen::{Record, RecordId, Records};

const WORDS: usize = 4;
/// LLVM 21 has about 140 types of fixed size.
const MAX_TYPES: usize = WORDS * 64 - 1;

/// Types by their position in a [`Universe`]. `iPTR` is never in a set with others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TypeSet([u64; WORDS]);

impl TypeSet {
    pub const POINTER: TypeSet = TypeSet::single(MAX_TYPES);

    const fn single(index: usize) -> Self {
        let mut words = [0; WORDS];
        words[index / 64] = 1 << (index % 64);
        Self(words)
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn len(self) -> u32 {
        let [a, b, c, d] = self.0;
        a.count_ones() + b.count_ones() + c.count_ones() + d.count_ones()
    }

    /// The set of just the type that was defined first.
    pub fn first(self) -> Self {
        self.indices().next().map_or(self, Self::single)
    }

    fn indices(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let word = self.0.iter().position(|&word| word != 0)?;
            let bit = self.0[word].trailing_zeros() as usize;
            self.0[word] &= !(1 << bit);
            Some(word * 64 + bit)
        })
    }
}

impl BitAnd for TypeSet {
    type Output = Self;

    fn bitand(self, Self(b): Self) -> Self {
        let a = self.0;
        Self([a[0] & b[0], a[1] & b[1], a[2] & b[2], a[3] & b[3]])
    }
}

impl BitOr for TypeSet {
    type Output = Self;

    fn bitor(self, Self(b): Self) -> Self {
        let a = self.0;
        Self([a[0] | b[0], a[1] | b[1], a[2] | b[2], a[3] | b[3]])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Smaller,
    ElementOf,
    SubVectorOf,
    SameLanes,
    SameSize,
}

impl Relation {
    fn holds(self, a: ValueType, b: ValueType) -> bool {
        let same_shape = a.is_vector() == b.is_vector();
        match self {
            Relation::Smaller => {
                let size = |ty: ValueType| (ty.element_bits(), ty.bits());
                a.is_data() && same_shape && a.is_integer() == b.is_integer() && size(a) < size(b)
            }
            Relation::ElementOf => b.is_vector() && a == b.element(),
            Relation::SubVectorOf => {
                a.is_vector() && same_shape && a.scalar == b.scalar && a.lanes() < b.lanes()
            }
            Relation::SameLanes => same_shape && a.lanes() == b.lanes(),
            Relation::SameSize => a.bits() == b.bits(),
        }
    }
}

/// A hardware mode. `None` is the default one.
pub type Mode<'a> = Option<Record<'a>>;

/// The value types that a set defines.
pub struct Universe {
    types: Vec<ValueType>,
    by_record: FxHashMap<RecordId, TypeSet>,
    /// For each relation and each type on its left, the types that may be on its right.
    partners: [OnceLock<Vec<TypeSet>>; 5],
    pub all: TypeSet,
    pub integers: TypeSet,
    pub floats: TypeSet,
    pub vectors: TypeSet,
    scalar_integers: TypeSet,
}

impl Universe {
    pub fn read(records: &Records) -> Result<Self> {
        let mut types = vec![ValueType::CHAIN];
        let mut by_record = FxHashMap::default();
        let mut unparsed = Vec::new();
        for record in records.derived_from("ValueType") {
            let Ok(ty) = record.name().parse() else {
                unparsed.push(record);
                continue;
            };
            let index = types.iter().position(|&known| known == ty).unwrap_or_else(|| {
                types.push(ty);
                types.len() - 1
            });
            if index >= MAX_TYPES {
                return Err(record.error(format!("a set may have at most {MAX_TYPES} value types")));
            }
            by_record.insert(record.id(), TypeSet::single(index));
        }
        let such_that = |test: fn(ValueType) -> bool| filter(&types, test);
        let mut universe = Self {
            all: such_that(|_| true),
            integers: such_that(ValueType::is_integer),
            floats: such_that(ValueType::is_float),
            vectors: such_that(ValueType::is_vector),
            scalar_integers: such_that(ValueType::is_scalar_integer),
            partners: Default::default(),
            by_record,
            types,
        };
        for record in unparsed {
            let family = match record.name() {
                "iPTR" | "iPTRAny" | "pAny" => TypeSet::POINTER,
                "iAny" => universe.integers,
                "fAny" => universe.floats,
                "vAny" => universe.vectors,
                "Any" => universe.all,
                // AMDGPU's `p3` and its like are integers that tell GlobalISel an address space.
                _ if record.is_a("PtrValueType") => {
                    universe.just(ValueType::int(record.int("Size")? as u32))
                }
                _ => continue,
            };
            universe.by_record.insert(record.id(), family);
        }
        Ok(universe)
    }

    /// What a `ValueType` record stands for. Types that the DAG cannot hold give the empty set.
    pub fn of(&self, record: Record<'_>, mode: Mode<'_>) -> TypeSet {
        let known = |record: Record| self.by_record.get(&record.id()).copied();
        known(record).or_else(|| known(chosen_in(record, mode)?)).unwrap_or_default()
    }

    pub fn just(&self, ty: ValueType) -> TypeSet {
        let index = self.types.iter().position(|&known| known == ty);
        index.map_or_else(TypeSet::default, TypeSet::single)
    }

    pub fn of_size(&self, bits: u32) -> TypeSet {
        filter(&self.types, |ty| ty.bits() == bits)
    }

    /// The one type in `set`.
    pub fn resolve(&self, set: TypeSet) -> Option<PatternType> {
        if set == TypeSet::POINTER {
            return Some(PatternType::Pointer);
        }
        self.members(set).next().filter(|_| set.len() == 1).map(PatternType::Value)
    }

    pub fn members(&self, set: TypeSet) -> impl Iterator<Item = ValueType> {
        set.indices().filter_map(|index| self.types.get(index).copied())
    }

    /// The types in both sets. A pointer is some scalar integer, and stays `iPTR` until only one
    /// is left.
    pub fn meet(&self, a: TypeSet, b: TypeSet) -> TypeSet {
        if (a == TypeSet::POINTER) == (b == TypeSet::POINTER) {
            return a & b;
        }
        let widths = (a | b) & self.scalar_integers;
        if widths.len() > 1 { TypeSet::POINTER } else { widths }
    }

    /// What is left of each side once the types without a partner on the other are gone.
    pub fn relate(&self, relation: Relation, left: TypeSet, right: TypeSet) -> [TypeSet; 2] {
        let partners = self.partners[relation as usize].get_or_init(|| {
            let row = |&a| filter(&self.types, |b| relation.holds(a, b));
            self.types.iter().map(row).collect()
        });
        let widen = |set| if set == TypeSet::POINTER { self.scalar_integers } else { set };
        let mut kept = [TypeSet::default(); 2];
        for index in widen(left).indices() {
            let found = partners[index] & widen(right);
            if !found.is_empty() {
                kept = [kept[0] | TypeSet::single(index), kept[1] | found];
            }
        }
        kept
    }

    /// For a message: "i32 or f32", "an integer type".
    pub fn describe(&self, set: TypeSet) -> String {
        const LISTED: usize = 6;
        let families = [
            (TypeSet::POINTER, "a pointer"),
            (TypeSet::default(), "a type that does not exist"),
            (self.all, "any type"),
            (self.integers, "an integer type"),
            (self.floats, "a floating-point type"),
            (self.vectors, "a vector type"),
        ];
        if let Some((_, name)) = families.iter().find(|(family, _)| *family == set) {
            return (*name).to_owned();
        }
        let mut names: Vec<String> = self.members(set).map(|ty| ty.to_string()).collect();
        if names.len() > LISTED {
            let more = names.split_off(LISTED - 1).len();
            names.push(format!("one of {more} more"));
        }
        let last = names.pop().unwrap_or_default();
        if names.is_empty() { last } else { format!("{} or {last}", names.join(", ")) }
    }
}

fn filter(types: &[ValueType], test: impl Fn(ValueType) -> bool) -> TypeSet {
    let passing = types.iter().enumerate().filter(|(_, ty)| test(**ty));
    passing.fold(TypeSet::default(), |set, (index, _)| set | TypeSet::single(index))
}

/// The choice that a `HwModeSelect`, such as a `ValueTypeByHwMode`, makes in `mode`.
pub fn chosen_in<'a>(record: Record<'a>, mode: Mode<'_>) -> Option<Record<'a>> {
    record.get("Objects")?;
    let (modes, types) = (record.records("Modes").ok()?, record.records("Objects").ok()?);
    let named = |name: &str| modes.iter().position(|mode| mode.name() == name);
    let index = mode.and_then(|mode| named(mode.name())).or_else(|| named("DefaultMode"))?;
    types.get(index).copied()
}
