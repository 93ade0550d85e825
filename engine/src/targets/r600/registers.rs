//! The physical registers of registers.td, by number and channel.

use rustc_hash::FxHashMap;

use crate::codegen::machine::Operand;
use crate::dag::{Register, RegisterId};
use crate::patterns::PatternSet;
use crate::source::Diagnostic;

pub const CHANNELS: [char; 4] = ['X', 'Y', 'Z', 'W'];

/// T124 to T127 lose their contents between clauses.
pub const REGISTER_COUNT: usize = 124;

/// The words in the 32 lines of the constant cache that a clause locks.
pub const CACHED_WORDS: u32 = 128;
const CONSTANT_FILE: char = 'k';

/// One channel of one register. A vector is known by its channel X.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub number: usize,
    pub channel: usize,
}

pub struct RegisterFile {
    /// For each register: its four channels, its XY and its XYZW.
    names: Vec<[RegisterId; 6]>,
    places: FxHashMap<RegisterId, Place>,
    /// By slot, what the previous group computed.
    pub previous: [Register; 5],
    pub queue: Register,
    pub address: Register,
    pub indexed: Register,
}

impl RegisterFile {
    pub fn new(set: &PatternSet) -> Result<Self, Diagnostic> {
        let (mut names, mut places) = (Vec::new(), FxHashMap::default());
        for number in 0..REGISTER_COUNT {
            let parts = ["X", "Y", "Z", "W", "XY", "XYZW"].map(|part| format!("T{number}_{part}"));
            let ids = find(set, parts.each_ref().map(String::as_str))?;
            let channels = [0, 1, 2, 3, 0, 0].map(|channel| Place { number, channel });
            places.extend(ids.into_iter().zip(channels));
            names.push(ids);
        }
        let previous = find(set, ["PV_X", "PV_Y", "PV_Z", "PV_W", "PS"])?.map(Register::Named);
        let [queue, address, indexed] =
            find(set, ["OQAP", "AR_X", "INDEXED"])?.map(Register::Named);
        Ok(Self { names, places, previous, queue, address, indexed })
    }

    /// The register of so many `lanes` that starts at `place`.
    pub fn at(&self, place: Place, lanes: usize) -> Register {
        let part = if lanes == 1 { place.channel } else { 3 + lanes / 2 };
        Register::Named(self.names[place.number][part])
    }

    /// `None` for anything but a general register.
    pub fn place(&self, operand: &Operand) -> Option<Place> {
        let Register::Named(id) = operand.register()? else { return None };
        self.places.get(&id).copied()
    }
}

fn find<const N: usize>(set: &PatternSet, names: [&str; N]) -> Result<[RegisterId; N], Diagnostic> {
    let mut ids = [RegisterId::new(0); N];
    for (id, name) in ids.iter_mut().zip(names) {
        let missing = || Diagnostic::error(None, format!("the set has no register `{name}`"));
        *id = set.register(name).ok_or_else(missing)?;
    }
    Ok(ids)
}

/// A word of the constant cache as an operand.
pub fn cached(word: u16) -> Operand {
    Register::Numbered { file: CONSTANT_FILE, first: word, count: 1 }.into()
}

/// The inverse of [`cached`].
pub fn cached_word(operand: &Operand) -> Option<usize> {
    match operand.register()? {
        Register::Numbered { file: CONSTANT_FILE, first, .. } => Some(first.into()),
        _ => None,
    }
}
