//! Executes IR and assembly text.
