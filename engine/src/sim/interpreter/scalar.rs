//! A value of the IR, with the freedom that the IR leaves a compiler.

use crate::sim::bits::mask;
use crate::sim::launch::Kind;
use isel_solver::float::Format;

/// Which other bits would be as right as a scalar's own.
///
/// Too much slack only weakens a check, while too little reports correct code. So every rule that
/// computes slack errs towards more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slack {
    None,
    /// Any float whose [`Format::rank`] lies between these.
    Range {
        format: Format,
        low: i64,
        high: i64,
    },
    AnyNan(Format),
    /// The address of something that the compiler places. It is good for access, not for show.
    Placed,
    Any,
    Poison,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scalar {
    /// What a literal reading of the IR gives.
    pub bits: u128,
    pub slack: Slack,
}

impl Scalar {
    pub const POISON: Self = Self { bits: 0, slack: Slack::Poison };
    pub const UNDEF: Self = Self { bits: 0, slack: Slack::Any };

    pub const fn exact(bits: u128) -> Self {
        Self { bits, slack: Slack::None }
    }

    pub const fn placed(address: u64) -> Self {
        Self { bits: address as u128, slack: Slack::Placed }
    }

    /// The result of an operation that keeps no track of slack. `None` is poison.
    pub fn derived(bits: Option<u128>, inputs: &[Scalar]) -> Self {
        let Some(bits) = bits else { return Self::POISON };
        let mut slack = Slack::None;
        for input in inputs {
            match input.slack {
                Slack::None => {}
                Slack::Poison => return Self::POISON,
                _ => slack = Slack::Any,
            }
        }
        Self { bits, slack }
    }

    /// As [`derived`](Self::derived), for arithmetic that moves an address within its object.
    pub fn displaced(bits: Option<u128>, inputs: &[Scalar]) -> Self {
        let result = Self::derived(bits, inputs);
        let mut inexact = inputs.iter().filter(|input| !input.is_exact());
        match (result.slack, inexact.next(), inexact.next()) {
            (Slack::Any, Some(only), None) if only.slack == Slack::Placed => {
                Self { slack: Slack::Placed, ..result }
            }
            _ => result,
        }
    }

    pub fn is_exact(self) -> bool {
        matches!(self.slack, Slack::None)
    }

    pub fn is_address(self) -> bool {
        matches!(self.slack, Slack::None | Slack::Placed)
    }

    /// Whether some bits would be wrong.
    pub fn is_specified(self) -> bool {
        !matches!(self.slack, Slack::Placed | Slack::Any | Slack::Poison)
    }

    /// Lets any NaN stand for this one, if it is a NaN.
    pub fn with_any_nan(self, kind: Kind) -> Self {
        match kind {
            Kind::Float(format) if self.is_exact() && format.is_nan(self.bits as u64) => {
                Self { slack: Slack::AnyNan(format), ..self }
            }
            _ => self,
        }
    }

    pub fn admits(self, bits: u128) -> bool {
        match self.slack {
            Slack::None => bits == self.bits,
            Slack::Range { format, low, high } => (low..=high).contains(&format.rank(bits as u64)),
            Slack::AnyNan(format) => format.is_nan(bits as u64),
            Slack::Placed | Slack::Any | Slack::Poison => true,
        }
    }

    pub fn show(self, kind: Kind) -> String {
        match self.slack {
            Slack::Poison => "poison".to_owned(),
            Slack::Any => format!("{}, or any other value", kind.show(self.bits)),
            Slack::Range { format, low, high } => {
                let [low, high] = [low, high].map(|rank| format.at_rank(rank));
                format!("{}, or any from {low:#x} to {high:#x}", kind.show(self.bits))
            }
            _ => kind.show(self.bits),
        }
    }
}

/// Cuts the bits of `elements`, each `from` bits wide, into pieces of `to` bits, padding with zeros.
pub(super) fn regroup(elements: &[Scalar], from: u32, to: u32) -> Vec<Scalar> {
    if from == to {
        return elements.to_vec();
    }
    let total = elements.len() as u32 * from;
    let piece = |start: u32| {
        let (first, last) = (start / from, ((start + to).min(total) - 1) / from);
        let shifted = |index: u32| match (index * from).checked_sub(start) {
            Some(up) => elements[index as usize].bits << up,
            None => elements[index as usize].bits >> (start - index * from),
        };
        let bits = (first..=last).fold(0, |bits, index| bits | shifted(index));
        Scalar::derived(Some(bits & mask(to)), &elements[first as usize..=last as usize])
    };
    (0..total).step_by(to as usize).map(piece).collect()
}
