//! Why an execution ended without a result.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// An instruction, intrinsic or type that has no model here.
    NotModelled,
    /// The IR has undefined behaviour on this input.
    Undefined,
    /// Threads race, or their order shows in the outcome.
    Race,
    /// The IR allows several outcomes, by fusion, approximation or `undef`.
    Indeterminate,
    Unfinished,
    /// The assembly did what the hardware forbids.
    Fault,
}

#[derive(Clone, Debug)]
pub(crate) struct Stop {
    pub cause: Cause,
    pub message: String,
    pub at: Option<Place>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Ir(crate::source::Span),
    /// A line of the assembly, counted from 1.
    Assembly(u32),
}

pub(crate) type Step<T = ()> = Result<T, Stop>;

impl Stop {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into(), at: None }
    }

    pub fn not_modelled(what: impl std::fmt::Display) -> Self {
        Self::new(Cause::NotModelled, format!("{what} is not modelled"))
    }

    pub fn undefined(message: impl Into<String>) -> Self {
        Self::new(Cause::Undefined, message)
    }

    pub fn indeterminate(message: impl Into<String>) -> Self {
        Self::new(Cause::Indeterminate, message)
    }

    pub fn fault(message: impl Into<String>) -> Self {
        Self::new(Cause::Fault, message)
    }

    pub fn unfinished(steps: u64) -> Self {
        Self::new(Cause::Unfinished, format!("does not finish within {steps} steps"))
    }

    /// Gives the stop a place, unless it has one.
    pub fn at(mut self, place: Place) -> Self {
        self.at.get_or_insert(place);
        self
    }

    pub fn on_line(self, line: u32) -> Self {
        self.at(Place::Assembly(line))
    }
}
