//! Code fragments, run on nodes and on constants.

#![no_main]

libfuzzer_sys::fuzz_target!(|code: &str| isel_engine::patterns::run_fragment(code));
