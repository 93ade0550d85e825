//! From TableGen records to a [`PatternSet`].

use super::PatternSet;
use super::platform::KeptFields;
use crate::source::Diagnostic;
use crate::tablegen::Records;

impl PatternSet {
    /// The caller fills in `sources` and `platform`.
    pub(crate) fn from_records(
        _records: &Records,
        _kept: &KeptFields,
    ) -> Result<PatternSet, Vec<Diagnostic>> {
        Err(vec![Diagnostic::error(None, "the pattern compiler is not built yet")])
    }
}
