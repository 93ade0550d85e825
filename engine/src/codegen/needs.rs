//! Asking the pattern set for what its contract promises: an instruction, a register or a query.
//!
//! A set may lack any of them, because it is old or half edited, and that must fail just the
//! functions that need the thing. No stand-in is safe to go on with, and a `Result` from each
//! question would run through every condition of the back ends. So a need that is not met unwinds
//! to [`unless_lacking`], as a cancelled query does in rust-analyzer. It is no panic, and runs no
//! panic hook.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::Environment;
use crate::dag::{InstructionId, Register};
use crate::ir;
use crate::patterns::contract::{QueryTerm, RegisterTerm, RoleTerm, role_spelling};
use crate::source::Diagnostic;

/// Something that the code being compiled needs and the set does not have.
pub struct Lack {
    what: String,
    /// The IR instruction that needs it, if the asker knows.
    at: Option<ir::InstId>,
}

impl Lack {
    /// `what` completes "the pattern set has no …".
    pub fn raise(what: String, at: Option<ir::InstId>) -> ! {
        resume_unwind(Box::new(Lack { what, at }))
    }

    pub fn of_role(role: impl RoleTerm, at: Option<ir::InstId>) -> ! {
        Self::raise(format!("instruction with the role `{}`", role_spelling(role.name())), at)
    }

    pub fn of_register(name: &str) -> ! {
        Self::raise(format!("register named `{name}`"), None)
    }

    pub fn message(&self) -> String {
        format!("the pattern set has no {}, which the back end needs here", self.what)
    }

    /// `working_on` is the IR instruction to blame if the asker named none.
    pub fn error(&self, function: &ir::Function, working_on: Option<ir::InstId>) -> Diagnostic {
        let span = self.at.or(working_on).map_or(function.name_span, |id| function[id].span);
        Diagnostic::error(span, self.message())
    }
}

/// Whatever `work` was changing is left half done if it meets a lack, and must only be shown.
pub fn unless_lacking<T>(work: impl FnOnce() -> T) -> Result<T, Lack> {
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|payload| *payload.downcast().unwrap_or_else(|panic| resume_unwind(panic)))
}

impl Environment<'_> {
    /// A query of the subtarget, such as `getSmVersion`.
    pub fn query(&self, query: impl QueryTerm) -> i64 {
        self.subtarget.answer(query).unwrap_or_else(|| {
            Lack::raise(format!("query `{}` in its CPU file", query.name()), None)
        })
    }

    /// A yes-or-no query of the subtarget, such as `hasSDWA`.
    pub fn has(&self, query: impl QueryTerm) -> bool {
        self.query(query) != 0
    }

    /// The instruction that has this role.
    pub fn role(&self, role: impl RoleTerm) -> InstructionId {
        self.set.contract.role(role).unwrap_or_else(|| Lack::of_role(role, None))
    }

    pub fn register(&self, register: impl RegisterTerm) -> Register {
        let id = self.set.contract.register(register);
        Register::Named(id.unwrap_or_else(|| Lack::of_register(register.name())))
    }
}
