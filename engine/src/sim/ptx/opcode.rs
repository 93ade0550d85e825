//! A PTX opcode such as `fma.rn.ftz.f32`, taken apart.

use smallvec::SmallVec;

use crate::sim::atomic::Atomic;
use crate::sim::memory::Space;
use isel_solver::float::{Float8, Format, NEAREST, Relation, Round};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Element {
    Int { bits: u32, signed: bool },
    Float(Format),
    Float8(Float8),
    Tf32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Type {
    pub element: Element,
    /// Two for the packed types.
    pub count: u32,
}

impl Type {
    pub fn named(name: &str) -> Option<Self> {
        let (name, count) = name.strip_suffix("x2").map_or((name, 1), |name| (name, 2));
        let element = match name {
            "pred" => Element::Int { bits: 1, signed: false },
            "f16" => Element::Float(Format::F16),
            "bf16" => Element::Float(Format::BF16),
            "f32" => Element::Float(Format::F32),
            "f64" => Element::Float(Format::F64),
            "tf32" => Element::Tf32,
            "e4m3" => Element::Float8(Float8::E4M3),
            "e5m2" => Element::Float8(Float8::E5M2),
            _ => {
                let bits = name.strip_prefix(['b', 'u', 's'])?.parse().ok();
                let bits = bits.filter(|bits| matches!(bits, 8 | 16 | 32 | 64 | 128))?;
                Element::Int { bits, signed: name.starts_with('s') }
            }
        };
        let parsed = Self { element, count };
        (count == 1 || parsed.bits() <= 64).then_some(parsed)
    }

    pub fn element_bits(self) -> u32 {
        match self.element {
            Element::Int { bits, .. } => bits,
            Element::Float(format) => format.bits(),
            Element::Float8(_) => 8,
            Element::Tf32 => 32,
        }
    }

    pub fn bits(self) -> u32 {
        self.element_bits() * self.count
    }

    pub fn is_signed(self) -> bool {
        matches!(self.element, Element::Int { signed: true, .. })
    }

    pub fn format(self) -> Option<Format> {
        match self.element {
            Element::Float(format) => Some(format),
            _ => None,
        }
    }
}

bitflags::bitflags! {
    /// The modifiers that change a result, under their own names.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Flag: u64 {
        const FTZ = 1 << 0;
        const SAT = 1 << 1;
        const RELU = 1 << 2;
        const NAN = 1 << 3;
        const XORSIGN = 1 << 4;
        const ABS = 1 << 5;
        const LO = 1 << 6;
        const HI = 1 << 7;
        const WIDE = 1 << 8;
        const CC = 1 << 9;
        const L = 1 << 10;
        const R = 1 << 11;
        const WRAP = 1 << 12;
        const CLAMP = 1 << 13;
        const SHIFTAMT = 1 << 14;
        const SATFINITE = 1 << 15;
        const TO = 1 << 16;
        const SYNC = 1 << 17;
        const AND = 1 << 18;
        const OR = 1 << 19;
        const XOR = 1 << 20;
        const ADD = 1 << 21;
        const MIN = 1 << 22;
        const MAX = 1 << 23;
        const INC = 1 << 24;
        const DEC = 1 << 25;
        const EXCH = 1 << 26;
        const CAS = 1 << 27;
        const UP = 1 << 28;
        const DOWN = 1 << 29;
        const BFLY = 1 << 30;
        const IDX = 1 << 31;
        const ALL = 1 << 32;
        const ANY = 1 << 33;
        const UNI = 1 << 34;
        const BALLOT = 1 << 35;
        const F4E = 1 << 36;
        const B4E = 1 << 37;
        const RC8 = 1 << 38;
        const ECL = 1 << 39;
        const ECR = 1 << 40;
        const RC16 = 1 << 41;
        const FINITE = 1 << 42;
        const INFINITE = 1 << 43;
        const NUMBER = 1 << 44;
        const NOTANUMBER = 1 << 45;
        const NORMAL = 1 << 46;
        const SUBNORMAL = 1 << 47;
        const WARP = 1 << 48;
        const RED = 1 << 49;
        const POPC = 1 << 50;
        const APPROX = 1 << 51;
        const FULL = 1 << 52;
    }
}

/// Orderings, scopes and cache hints. Threads take turns here, so none of them matters.
const WITHOUT_EFFECT: &[&str] = &[
    "weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "sc", "mmio", "cta", "gpu",
    "sys", "gl", "nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt", "aligned", "noftz", "v2", "v4",
    "v8",
];

#[derive(Clone, Debug)]
pub(crate) struct Opcode {
    pub name: String,
    pub types: SmallVec<[Type; 3]>,
    pub flags: Flag,
    pub round: Round,
    /// `rni` and its kin: round to a whole number.
    pub rounds_to_integer: bool,
    pub comparison: Relation,
    /// `None` for a generic address.
    pub space: Option<Space>,
}

impl Opcode {
    /// `None` if a modifier is unknown.
    pub fn parse(text: &str) -> Option<Self> {
        let mut words = text.split('.');
        let mut opcode = Self {
            name: words.next()?.to_owned(),
            types: SmallVec::new(),
            flags: Flag::empty(),
            round: NEAREST,
            rounds_to_integer: false,
            comparison: Relation::empty(),
            space: None,
        };
        for word in words {
            opcode.modify(word)?;
        }
        Some(opcode)
    }

    fn modify(&mut self, word: &str) -> Option<()> {
        if let Some(found) = Type::named(word) {
            self.types.push(found);
        } else if let Some(comparison) = comparison(word).filter(|_| self.name.starts_with("set")) {
            self.comparison = comparison;
        } else if let Some(round) = rounding(word.strip_suffix('i').unwrap_or(word)) {
            (self.round, self.rounds_to_integer) = (round, word.ends_with('i'));
        } else if let Some(space) = state_space(word) {
            self.space = Some(space);
        } else if let Some(flag) = Flag::from_name(&word.to_uppercase()) {
            self.flags |= flag;
        } else {
            let is_hint = word.starts_with("L1::") || word.starts_with("L2::");
            let is_scope = word == "cluster" && !self.name.starts_with("bar");
            return (is_hint || is_scope || WITHOUT_EFFECT.contains(&word)).then_some(());
        }
        Some(())
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.flags.bits() & flag.bits() != 0
    }

    /// The operation of `atom` or `red`.
    pub fn atomic(&self) -> Option<Atomic> {
        let operand = *self.types.first()?;
        let signed = operand.is_signed();
        let table = match operand.format() {
            Some(format) => vec![
                (Flag::ADD, Atomic::FloatAdd(format)),
                (Flag::MIN, Atomic::FloatMin(format)),
                (Flag::MAX, Atomic::FloatMax(format)),
            ],
            None => vec![
                (Flag::ADD, Atomic::Add),
                (Flag::AND, Atomic::And),
                (Flag::OR, Atomic::Or),
                (Flag::XOR, Atomic::Xor),
                (Flag::MIN, Atomic::Min { signed }),
                (Flag::MAX, Atomic::Max { signed }),
                (Flag::INC, Atomic::Increment),
                (Flag::DEC, Atomic::Decrement),
                (Flag::EXCH, Atomic::Exchange),
                (Flag::CAS, Atomic::CompareExchange),
            ],
        };
        table.into_iter().find_map(|(flag, atomic)| self.has(flag).then_some(atomic))
    }
}

/// Parameters live in the thread's own memory, and constants in global memory.
pub(super) fn state_space(word: &str) -> Option<Space> {
    Some(match word {
        "global" | "const" => Space::Global,
        "shared" | "shared::cta" => Space::Shared,
        "local" | "param" | "param::entry" | "param::func" => Space::Private,
        _ => return None,
    })
}

fn rounding(word: &str) -> Option<Round> {
    Some(match word {
        "rn" => NEAREST,
        "rna" => Round::NearestTiesToAway,
        "rz" => Round::TowardZero,
        "rm" => Round::TowardNegative,
        "rp" => Round::TowardPositive,
        _ => return None,
    })
}

fn comparison(word: &str) -> Option<Relation> {
    match word {
        "lo" => Relation::named("lt"),
        "ls" => Relation::named("le"),
        "hi" => Relation::named("gt"),
        "hs" => Relation::named("ge"),
        "num" => Some(!Relation::UNORDERED),
        "nan" => Some(Relation::UNORDERED),
        _ => match word.strip_suffix('u') {
            Some(ordered) => Some(Relation::named(ordered)? | Relation::UNORDERED),
            None => Relation::named(word),
        },
    }
}
