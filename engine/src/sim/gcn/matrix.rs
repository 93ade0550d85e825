//! Matrix products, as opaque functions of their operands.
//!
//! The result is a hash of the shape, the types, and the lane's operands after their modifiers.
//! So a wrong operand, modifier or instruction shows, though the product is never computed.

use std::hash::BuildHasher;

use isel_solver::float::Format;
use rustc_hash::FxBuildHasher;

use super::alu::Type;
use super::syntax::{Source, Statement};

/// Everything about a matrix product but its operands.
#[derive(Clone, Debug)]
pub(crate) struct Product {
    /// The same for an intrinsic and for each generation's mnemonic.
    name: String,
    /// Of the two factors and of the addend, where those are floats of 16 bits or more.
    pub formats: [Option<Format>; 3],
    pub is_sparse: bool,
    pub is_integer: bool,
    /// For the two factors and the addend. On integers `negates_low` means signed, and on the
    /// addend `negates_high` takes the magnitude.
    pub negates_low: [bool; 3],
    pub negates_high: [bool; 3],
    pub clamps: bool,
    /// `cbsz`, `abid` and `blgp`.
    pub broadcasts: [u64; 3],
    /// On gfx11, whether 16-bit results take the high half of each register.
    pub takes_high_halves: bool,
}

impl Product {
    /// From a mnemonic without `v_`, or an intrinsic's name without `llvm.amdgcn.`.
    pub fn named(text: &str) -> Option<Self> {
        let mut words = text.split(['.', '_']);
        let family =
            words.next().filter(|family| ["wmma", "swmmac", "mfma", "smfmac"].contains(family))?;
        let (result, sizes) = (words.next()?, words.next()?);
        let (sizes, attached) = sizes.split_at(sizes.find(['b', 'f', 'i']).unwrap_or(sizes.len()));
        let is_type = |word: &&str| word.starts_with(|c: char| c.is_ascii_alphabetic());
        let mut types = [attached].into_iter().chain(words).filter(is_type);
        let first = types.next().filter(|&first| first != "f8f6f4" && sizes.contains('x'))?;
        let second = types.next().filter(|second| ["fp8", "bf8"].contains(second)).unwrap_or(first);
        Some(Self {
            name: [family, result, sizes, first, second].join(" "),
            formats: [first, second, result].map(|word| Type::named(word)?.format),
            is_sparse: family.starts_with('s'),
            is_integer: result == "i32",
            negates_low: [false; 3],
            negates_high: [false; 3],
            clamps: false,
            broadcasts: [0; 3],
            takes_high_halves: false,
        })
    }

    /// Whether each register of the result holds one 16-bit element, as on gfx11.
    pub fn has_lone_halves(&self, factor_words: usize) -> bool {
        factor_words == 8
            && self.name.contains(" 16x16x16 ")
            && self.formats[2].is_some_and(|format| format.bits() == 16)
    }

    /// How many bits of its index a sparse product reads: two for each element of the first factor.
    pub fn index_bits(&self, factor_words: usize) -> u32 {
        let per_word = match self.formats[0] {
            _ if self.name.starts_with("smfmac") => return 32,
            Some(_) => return (4 * factor_words as u32).min(16),
            None if self.name.ends_with('4') => 16,
            None => 8,
        };
        (per_word * factor_words as u32).min(32)
    }

    /// The elements of one operand after its modifiers, with one NaN for all.
    fn elements(&self, operand: usize, words: &[u32]) -> Vec<u64> {
        let (low, high) = (self.negates_low[operand], self.negates_high[operand]);
        let Some(format) = self.formats[operand] else {
            return words.iter().map(|&word| word.into()).chain([low.into()]).collect();
        };
        let bits = |index: usize| match format.bits() {
            16 => u64::from(words[index / 2] >> (16 * (index % 2)) & 0xffff),
            32 => words[index].into(),
            _ => u64::from(words[2 * index + 1]) << 32 | u64::from(words[2 * index]),
        };
        let element = |index: usize| {
            let value = if operand == 2 && high { format.abs(bits(index)) } else { bits(index) };
            let negates =
                if operand < 2 && format.bits() == 16 && index % 2 == 1 { high } else { low };
            match format.is_nan(value) {
                true => format.nan(),
                false => value ^ (format.sign() * u64::from(negates)),
            }
        };
        (0..32 * words.len() / format.bits() as usize).map(element).collect()
    }

    /// The words of one lane's result. As floats of any format they are finite.
    pub fn apply(&self, operands: [&[u32]; 3], index: u64) -> Vec<u32> {
        let [first, second, mut addend] =
            [0, 1, 2].map(|operand| self.elements(operand, operands[operand]));
        if self.has_lone_halves(operands[0].len()) {
            addend = addend.into_iter().skip(self.takes_high_halves.into()).step_by(2).collect();
        }
        let index = index & crate::sim::bits::mask(self.index_bits(operands[0].len())) as u64;
        let seed = FxBuildHasher.hash_one((
            &self.name,
            first,
            second,
            addend,
            index,
            self.clamps,
            self.broadcasts,
        ));
        let mut random = fastrand::Rng::with_seed(seed);
        operands[2].iter().map(|_| random.u32(..) & 0xbfff_bfff).collect()
    }
}

pub(super) struct MatrixOperation {
    pub product: Product,
    /// Which part of the index register a sparse product reads.
    pub index_key: u32,
}

impl MatrixOperation {
    pub fn decode(statement: &Statement) -> Option<Self> {
        let mut product = Product::named(statement.mnemonic.strip_prefix("v_")?)?;
        let flags = |name| [0, 1, 2].map(|index| statement.bit(name, index) == Some(true));
        let number = |name| statement.number(name).unwrap_or(0) as u64;
        (product.negates_low, product.negates_high) = (flags("neg_lo"), flags("neg_hi"));
        (product.clamps, product.takes_high_halves) = (statement.has("clamp"), flags("op_sel")[2]);
        // On doubles the bits of `blgp` negate, and are printed so.
        let negations: u64 = (0..).zip(flags("neg")).map(|(at, flag)| u64::from(flag) << at).sum();
        product.broadcasts = [number("cbsz"), number("abid"), number("blgp") | negations];
        let is_whole = matches!(statement.operands[..], [result, _, _, _] if matches!(result.source, Source::Vector(_)));
        is_whole.then(|| Self { product, index_key: number("index_key") as u32 & 3 })
    }
}
