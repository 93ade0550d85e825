//! The TableGen reader; text that mentions patterns also goes through inference and selection.

#![no_main]

use isel_engine::source::SourceMap;
use isel_engine::tablegen::{self, Options};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if text.contains("Pat<") {
        return isel_fuzz::with_more_patterns(text);
    }
    let provider =
        |path: &str| if path == "fuzz.td" { Ok(text.to_owned()) } else { isel_fuzz::bundled(path) };
    let mut sources = SourceMap::default();
    if let Err(error) = tablegen::load(&provider, &["fuzz.td"], &Options::default(), &mut sources) {
        error.render(&sources);
    }
});
