//! Decodes the instructions that touch memory.

use super::Generation;
use super::alu::Type;
use super::syntax::{Registers, Source, Statement};
use crate::sim::atomic::Atomic;
use crate::sim::memory::Space;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    /// Scalar loads, which may finish in any order.
    Scalar,
    Vector,
    /// The local data share.
    Lds,
}

/// One term of an address.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub source: Source,
    pub is_signed: bool,
    pub scale: u64,
    /// A scratch offset counts the bytes of all lanes of the wave.
    pub is_per_wave: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Transfer {
    Load { to: Registers },
    Store { from: Registers },
    Atomic { operation: Atomic, operand: Source, expected: Source, to: Source },
}

impl Transfer {
    pub fn only_fills_first_operand(&self) -> bool {
        match *self {
            Self::Load { .. } => true,
            Self::Atomic { to: Source::Vector(to), operand: Source::Vector(operand), .. } => {
                to != operand
            }
            _ => false,
        }
    }
}

pub(super) struct Access {
    pub unit: Unit,
    /// `None` for a flat address.
    pub space: Option<Space>,
    pub terms: Vec<Term>,
    /// Each with its offset. The `2addr` forms have two.
    pub transfers: Vec<(Transfer, u64)>,
    pub size: usize,
    pub is_signed: bool,
    /// Which half of a register a `d16` form moves.
    pub half: Option<u32>,
    /// The operands of an access through a descriptor. `terms` serve if that is for scratch memory.
    pub buffer: Option<Buffer>,
}

#[derive(Clone, Copy)]
pub(super) struct Buffer {
    pub descriptor: Registers,
    pub index: Option<Source>,
    pub offset: Source,
    /// The offset that all lanes share.
    pub shared: Source,
}

fn term(source: Source) -> Term {
    Term { source, is_signed: false, scale: 1, is_per_wave: false }
}

/// The size in bytes that a word of a mnemonic gives, and whether it is signed.
fn size(word: &str) -> Option<(usize, bool)> {
    Some(match word {
        "byte" | "ubyte" => (1, false),
        "sbyte" => (1, true),
        "short" | "ushort" => (2, false),
        "sshort" => (2, true),
        "dword" => (4, false),
        "x2" => (8, false),
        _ => match word.strip_prefix("dwordx") {
            Some(count) => {
                (4 * count.parse::<usize>().ok().filter(|count| (2..=16).contains(count))?, false)
            }
            None => {
                let bits = word.strip_prefix(['b', 'u', 'i', 'f'])?.parse::<usize>().ok();
                (
                    bits.filter(|bits| matches!(bits, 8 | 16 | 32 | 64 | 96 | 128 | 256 | 512))?
                        / 8,
                    word.starts_with('i'),
                )
            }
        },
    })
}

fn atomic(words: &[&str]) -> Option<Atomic> {
    let ty = words.iter().find_map(|word| Type::named(word));
    let signed = ty.is_some_and(|ty| ty.is_signed);
    let operation = words.iter().find(|word| !matches!(**word, "atomic" | "pk"))?;
    Some(match (*operation, ty.and_then(|ty| ty.format)) {
        ("swap" | "wrxchg" | "storexchg", _) => Atomic::Exchange,
        ("cmpswap" | "cmpst" | "cmpstore", None) => Atomic::CompareExchange,
        ("add", Some(format)) => Atomic::FloatAdd(format),
        ("min", Some(format)) => Atomic::FloatMin(format),
        ("max", Some(format)) => Atomic::FloatMax(format),
        ("add", _) => Atomic::Add,
        ("sub", _) if words.contains(&"clamp") => Atomic::SubSaturating,
        ("csub", _) => Atomic::SubSaturating,
        ("cond", _) => Atomic::SubIfAbove,
        ("sub", _) => Atomic::Sub,
        ("and", _) => Atomic::And,
        ("or", _) => Atomic::Or,
        ("xor", _) => Atomic::Xor,
        ("inc", _) => Atomic::Increment,
        ("dec", _) => Atomic::Decrement,
        ("min" | "umin" | "smin", _) => Atomic::Min { signed: signed || *operation == "smin" },
        ("max" | "umax" | "smax", _) => Atomic::Max { signed: signed || *operation == "smax" },
        _ => return None,
    })
}

fn registers(source: Source) -> Option<Registers> {
    if let Source::Scalar(registers) | Source::Vector(registers) = source {
        Some(registers)
    } else {
        None
    }
}

pub(super) fn decode(statement: &Statement, generation: Generation) -> Option<Access> {
    let is_buffer = statement.mnemonic.contains("buffer_");
    let mnemonic = statement.mnemonic.replace("s_buffer_", "s_");
    let words: Vec<_> = mnemonic.split('_').collect();
    let is_unusual =
        |word: &&str| matches!(*word, "format" | "lds" | "addtid" | "tr" | "block" | "async");
    if words[1..].iter().any(is_unusual)
        || ["swz", "tfe", "gds", "lds"].iter().any(|name| statement.has(name))
    {
        return None;
    }
    let (size, is_signed) = words.iter().find_map(|word| size(word)).unwrap_or((4, false));
    let (unit, space) = match words[0] {
        "s" if words.get(1) == Some(&"load") => (Unit::Scalar, Some(Space::Global)),
        "ds" => (Unit::Lds, Some(Space::Shared)),
        "flat" => (Unit::Vector, None),
        "global" => (Unit::Vector, Some(Space::Global)),
        "scratch" | "buffer" => (Unit::Vector, Some(Space::Private)),
        _ => return None,
    };
    let size = if words.contains(&"pk") { 4 } else { size };
    let half = words.contains(&"d16").then(|| words.contains(&"hi").into());
    let mut access = Access {
        unit,
        space,
        terms: Vec::new(),
        transfers: Vec::new(),
        size,
        is_signed,
        half,
        buffer: None,
    };
    let mut operands: Vec<_> = statement.operands.iter().map(|operand| operand.source).collect();
    if unit == Unit::Lds {
        access.data_share(statement, &words[1..], &operands)?;
        return Some(access);
    }

    let mut take = |index: usize| (index < operands.len()).then(|| operands.remove(index));
    let transfer = match *words.get(1)? {
        "load" => Transfer::Load { to: registers(take(0)?)? },
        "store" => Transfer::Store { from: registers(take(usize::from(!is_buffer))?)? },
        "atomic" => {
            let returns =
                statement.operands.iter().filter(|o| matches!(o.source, Source::Vector(_))).count()
                    == 3;
            let to = if returns && !is_buffer { take(0)? } else { Source::Nothing };
            let data =
                Registers { count: size.div_ceil(4), ..registers(take(usize::from(!is_buffer))?)? };
            let operand = Source::Vector(data);
            // A buffer atomic has one operand for both, so only its cache policy says whether it returns.
            let overwrites = statement.has("glc")
                || statement.has("sc0")
                || statement.modifier("th").is_some_and(|hint| hint.contains("RETURN"));
            let to = if is_buffer && overwrites { operand } else { to };
            Transfer::Atomic {
                operation: atomic(&words[1..])?,
                operand,
                expected: operand.indexed(data.count),
                to,
            }
        }
        _ => return None,
    };
    access.transfers.push((transfer, statement.number("offset").unwrap_or(0) as u64));
    let scale = if statement.has("scale_offset") { size as u64 } else { 1 };
    access.terms = match *operands.as_slice() {
        [address, descriptor, shared] if is_buffer => {
            let part = |at: usize| {
                registers(address).map_or(address, |own| {
                    Source::Vector(Registers { first: own.first + at, count: 1 })
                })
            };
            let index = statement.has("idxen").then(|| part(0));
            let offset =
                if statement.has("offen") { part(index.is_some().into()) } else { Source::Nothing };
            access.buffer =
                Some(Buffer { descriptor: registers(descriptor)?, index, offset, shared });
            vec![term(address), Term { is_per_wave: true, ..term(shared) }]
        }
        [descriptor, offset] if is_buffer => {
            access.buffer = Some(Buffer {
                descriptor: registers(descriptor)?,
                index: None,
                offset,
                shared: Source::Nothing,
            });
            Vec::new()
        }
        [base, offset] if unit == Unit::Scalar => vec![term(base), Term { scale, ..term(offset) }],
        [offset, base] => {
            vec![Term { is_signed: generation.is_gfx1250, scale, ..term(offset) }, term(base)]
        }
        [address] => vec![term(address)],
        _ => return None,
    };
    Some(access)
}

impl Access {
    fn data_share(
        &mut self,
        statement: &Statement,
        words: &[&str],
        operands: &[Source],
    ) -> Option<()> {
        let operation = *words.first()?;
        let is_pair = operation.contains('2') || words.contains(&"2addr");
        let stride = self.size as i64
            * if operation.ends_with("st64") || words.contains(&"stride64") { 64 } else { 1 };
        let offset = |index: usize| match is_pair {
            true => {
                statement.number(&format!("offset{index}")).unwrap_or(0).wrapping_mul(stride) as u64
            }
            false => statement.number("offset").unwrap_or(0) as u64,
        };
        let count = self.size.div_ceil(4);
        let address = match (operation.split('2').next()?, operands) {
            ("read" | "load", &[to, address]) => {
                for index in 0..=usize::from(is_pair) {
                    let to = Registers { count, ..registers(to.indexed(index * count))? };
                    self.transfers.push((Transfer::Load { to }, offset(index)));
                }
                address
            }
            ("write" | "store", [address, data @ ..]) => {
                for (index, &from) in data.iter().enumerate() {
                    self.transfers
                        .push((Transfer::Store { from: registers(from)? }, offset(index)));
                }
                *address
            }
            _ if is_pair => return None,
            _ => {
                let (to, rest) = if words.contains(&"rtn") {
                    (*operands.first()?, &operands[1..])
                } else {
                    (Source::Nothing, operands)
                };
                let (&address, mut operand, mut expected) =
                    (rest.first()?, *rest.get(1)?, *rest.last()?);
                // The two data operands changed places when the instruction got its longer name.
                if operation == "cmpst" {
                    std::mem::swap(&mut operand, &mut expected);
                }
                self.transfers.push((
                    Transfer::Atomic { operation: atomic(words)?, operand, expected, to },
                    offset(0),
                ));
                address
            }
        };
        self.terms.push(term(address));
        Some(())
    }
}
