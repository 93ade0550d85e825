//! What must hold between the steps of the pipeline. Debug builds, and so all tests, check it after
//! every phase and pass, so that a fault is blamed on the step that made it and not on a later one.

mod dag;
mod machine;
mod order;
#[cfg(test)]
mod tests;
mod types;

pub use dag::verify_dag;
pub use machine::MachineVerifier;

pub const IS_ON: bool = cfg!(any(test, debug_assertions));

/// Fails the enclosing check with a message unless the condition holds.
macro_rules! require {
    ($holds:expr, $($message:tt)*) => {
        if !$holds {
            return Err(format!($($message)*));
        }
    };
}
use require;

/// What is wrong, if anything.
type Checked = Result<(), String>;
