//! The physical registers of registers.td, by number and channel.

use rustc_hash::FxHashMap;

use crate::codegen::machine::Operand;
use crate::codegen::{Environment, Lack};
use crate::dag::{Register, RegisterId};
pub use crate::patterns::contract::r600::{REGISTER_COUNT, Reg};

pub const CHANNELS: [char; 4] = ['X', 'Y', 'Z', 'W'];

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
    pub fn new(env: &Environment) -> Self {
        let general = env.set.contract.r600.general_registers();
        let names = general.unwrap_or_else(|missing| Lack::of_register(missing)).to_vec();
        let mut places = FxHashMap::default();
        for (number, ids) in names.iter().enumerate() {
            let channels = [0, 1, 2, 3, 0, 0].map(|channel| Place { number, channel });
            places.extend(ids.iter().copied().zip(channels));
        }
        let previous =
            [Reg::PV_X, Reg::PV_Y, Reg::PV_Z, Reg::PV_W, Reg::PS].map(|it| env.register(it));
        let [queue, address, indexed] =
            [Reg::OQAP, Reg::AR_X, Reg::INDEXED].map(|it| env.register(it));
        Self { names, places, previous, queue, address, indexed }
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
