//! One line of GCN assembly, split into its mnemonic, operands and modifiers.

use crate::sim::bits::mask;
use isel_solver::float::Format;

// Special registers, as places in the scalar register file.
pub(super) const VCC: usize = 106;
pub(super) const TTMP: usize = 108;
pub(super) const M0: usize = 124;
pub(super) const EXEC: usize = 126;
const FLAT_SCRATCH: usize = 128;
pub(super) const SHARED_BASE: usize = 130;
pub(super) const PRIVATE_BASE: usize = 132;
pub(super) const FLAT_SCRATCH_BASE: usize = 134;
pub(super) const SCALAR_COUNT: usize = 136;
/// The accumulation registers follow the vector registers.
const AGPR: usize = 256;
pub(super) const VECTOR_COUNT: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Registers {
    pub first: usize,
    pub count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    Scalar(Registers),
    Vector(Registers),
    Integer(i64),
    Real(f64),
    /// An expression over a symbol, by its place among the module's relocations.
    Relocation(usize),
    Scc,
    /// `null` or `off`.
    Nothing,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Operand {
    pub source: Source,
    pub negates: bool,
    pub is_absolute: bool,
    pub sign_extends: bool,
    /// `.l` is 0 and `.h` is 1.
    pub half: Option<u32>,
}

impl From<Source> for Operand {
    fn from(source: Source) -> Self {
        Self { source, negates: false, is_absolute: false, sign_extends: false, half: None }
    }
}

impl Source {
    pub fn scalar(first: usize, count: usize) -> Self {
        Self::Scalar(Registers { first, count })
    }

    /// Turns a constant into the bits that an operand of this width and format sees.
    pub fn typed(self, bits: u32, format: Option<Format>) -> Self {
        let value = match self {
            Self::Real(value) => {
                let by_width = if bits == 64 {
                    Format::F64
                } else if bits == 16 {
                    Format::F16
                } else {
                    Format::F32
                };
                // 1/(2π) is an inline constant, printed with fewer digits than it has.
                let is_inverse_tau = (value - 0.159_154_94).abs() < 1e-8;
                format.unwrap_or(by_width).nearest(if is_inverse_tau {
                    0.159_154_943_091_895_32
                } else {
                    value
                })
            }
            // A 32-bit literal is the upper half of a double.
            Self::Integer(value @ 65..=0xffff_ffff) if format == Some(Format::F64) => {
                (value as u64) << 32
            }
            Self::Integer(value) => value as u64 & mask(bits.max(32)) as u64,
            _ => return self,
        };
        Self::Integer(value as i64)
    }
}

pub(super) fn scalar_name(index: usize) -> String {
    match index {
        VCC | EXEC => format!("{}_lo", if index == VCC { "vcc" } else { "exec" }),
        107 | 127 => format!("{}_hi", if index < EXEC { "vcc" } else { "exec" }),
        M0 => "m0".to_owned(),
        FLAT_SCRATCH.. => {
            format!("flat_scratch_{}", if index == FLAT_SCRATCH { "lo" } else { "hi" })
        }
        TTMP.. => format!("ttmp{}", index - TTMP),
        _ => format!("s{index}"),
    }
}

pub(super) fn vector_name(index: usize) -> String {
    if index < AGPR { format!("v{index}") } else { format!("a{}", index - AGPR) }
}

pub(super) fn integer(text: &str) -> Option<i64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |digits| (digits, 16));
    Some((u64::from_str_radix(digits, radix).ok()? as i64).wrapping_mul(sign))
}

pub(super) fn register(text: &str) -> Option<Source> {
    let pairs = [("vcc", VCC), ("exec", EXEC), ("flat_scratch", FLAT_SCRATCH)];
    for (name, first) in pairs {
        match text.strip_prefix(name) {
            Some("") => return Some(Source::scalar(first, 2)),
            Some("_lo") => return Some(Source::scalar(first, 1)),
            Some("_hi") => return Some(Source::scalar(first + 1, 1)),
            _ => {}
        }
    }
    let (prefix, numbers) = match text {
        "m0" => return Some(Source::scalar(M0, 1)),
        "src_shared_base" => return Some(Source::scalar(SHARED_BASE, 2)),
        "src_private_base" => return Some(Source::scalar(PRIVATE_BASE, 2)),
        "src_flat_scratch_base_lo" => return Some(Source::scalar(FLAT_SCRATCH_BASE, 2)),
        "src_flat_scratch_base_hi" => return Some(Source::scalar(FLAT_SCRATCH_BASE + 1, 1)),
        "scc" | "src_scc" => return Some(Source::Scc),
        "null" | "off" => return Some(Source::Nothing),
        _ => text.split_at(text.find(|c: char| !c.is_ascii_lowercase())?),
    };
    let range =
        numbers.strip_prefix('[').and_then(|range| range.strip_suffix(']')).unwrap_or(numbers);
    let (first, last) = range.split_once(':').unwrap_or((range, range));
    let (first, last) = (first.parse::<usize>().ok()?, last.parse::<usize>().ok()?);
    let (base, limit) = match prefix {
        "s" => (0, VCC),
        "ttmp" => (TTMP, 16),
        "v" => (0, AGPR),
        "a" => (AGPR, AGPR),
        _ => return None,
    };
    let registers = (first <= last && last < limit)
        .then(|| Registers { first: base + first, count: last - first + 1 })?;
    Some(if matches!(prefix, "v" | "a") {
        Source::Vector(registers)
    } else {
        Source::Scalar(registers)
    })
}

pub(super) fn call<'a>(text: &'a str, function: &str) -> Option<&'a str> {
    text.strip_prefix(function)?.strip_prefix('(')?.strip_suffix(')')
}

fn operand(text: &str, relocation: &mut dyn FnMut(&str) -> Option<usize>) -> Option<Operand> {
    let text = call(text, "lit").or_else(|| call(text, "lit64")).unwrap_or(text);
    let number = |text: &str| {
        let real = text.parse().ok().filter(|_| text.contains('.'));
        integer(text).map(Source::Integer).or(real.map(Source::Real))
    };
    if let Some(constant) = number(text) {
        return Some(constant.into());
    }
    let negated = text.strip_prefix('-').or_else(|| call(text, "neg"));
    let text = negated.unwrap_or(text);
    let absolute = text
        .strip_prefix('|')
        .and_then(|text| text.strip_suffix('|'))
        .or_else(|| call(text, "abs"));
    let extended = call(text, "sext");
    let text = absolute.or(extended).unwrap_or(text);
    let halves = [(".l", 0), (".h", 1)].into_iter();
    let half = halves
        .filter_map(|(suffix, half)| Some((register(text.strip_suffix(suffix)?)?, half)))
        .next();
    let source = half.map(|(source, _)| source).or_else(|| register(text)).or_else(|| number(text));
    Some(Operand {
        source: source.or_else(|| relocation(text).map(Source::Relocation))?,
        negates: negated.is_some(),
        is_absolute: absolute.is_some(),
        sign_extends: extended.is_some(),
        half: half.map(|(_, half)| half),
    })
}

const BARE_MODIFIERS: &[&str] = &[
    "clamp",
    "offen",
    "idxen",
    "glc",
    "slc",
    "dlc",
    "scc1",
    "sc0",
    "sc1",
    "nt",
    "nv",
    "gds",
    "lds",
    "scale_offset",
    "row_mirror",
    "row_half_mirror",
    "matrix_a_reuse",
    "matrix_b_reuse",
    "swz",
    "tfe",
];

pub(super) struct Statement<'a> {
    pub mnemonic: &'a str,
    pub operands: Vec<Operand>,
    /// `offset:16`, `vmcnt(0)` and `clamp`, each as a name and what follows it.
    pub modifiers: Vec<(&'a str, &'a str)>,
}

impl<'a> Statement<'a> {
    /// `relocation` is asked about each operand that is neither a register nor a number.
    pub fn parse(text: &'a str, relocation: &mut dyn FnMut(&str) -> Option<usize>) -> Option<Self> {
        let (mnemonic, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let mut statement = Self { mnemonic, operands: Vec::new(), modifiers: Vec::new() };
        let mut depth = 0;
        let words = rest.split(|c: char| {
            depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
            depth == 0 && (c == ',' || c.is_whitespace())
        });
        for word in words.filter(|word| !matches!(*word, "" | "&" | "|")) {
            let (name, value) = word.split_at(word.find([':', '(', '[']).unwrap_or(word.len()));
            let is_call = value.starts_with('(')
                && name.starts_with(char::is_alphabetic)
                && !matches!(name, "neg" | "abs" | "sext" | "lit" | "lit64");
            if let Some(value) = value.strip_prefix(':') {
                statement.modifiers.push((name, value));
            } else if is_call || BARE_MODIFIERS.contains(&word) {
                statement.modifiers.push((name, value.trim_matches(['(', ')'])));
            } else {
                statement.operands.push(operand(word, relocation)?);
            }
        }
        Some(statement)
    }

    pub fn modifier(&self, name: &str) -> Option<&'a str> {
        self.modifiers.iter().find(|(own, _)| *own == name).map(|&(_, value)| value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.modifier(name).is_some()
    }

    pub fn number(&self, name: &str) -> Option<i64> {
        integer(self.modifier(name)?)
    }

    /// One entry of a list such as `op_sel:[0,1]`.
    pub fn bit(&self, name: &str, index: usize) -> Option<bool> {
        let entry = self.modifier(name)?.trim_matches(['[', ']']).split(',').nth(index)?;
        Some(entry.trim() == "1")
    }
}
