use super::Legalizer;
use crate::codegen::Context;
use crate::source::Diagnostic;

impl Legalizer {
    pub fn legalize_types(&self, _cx: &mut Context) -> Result<(), Diagnostic> {
        Ok(())
    }
}
