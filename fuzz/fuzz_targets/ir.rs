//! The IR parser, and the whole pipeline behind it for each family.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    for (cpu, set) in isel_fuzz::TARGETS.iter() {
        isel_fuzz::compile(text, cpu, set.clone());
    }
});
