//! The TableGen reader. A text that starts with `Pat<` goes through type inference too.

#![no_main]

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use isel_engine::patterns::{self, LoadOptions};
use isel_engine::source::{Cancel, SourceMap};
use isel_engine::tablegen::{self, Options, Progress};

/// Just enough for a pattern to stand on. A whole set would take nearly all of the time.
const SMALL_SET: &str = r#"
include "r600/registers.td"
def ADD : Instruction {
  let OutOperandList = (outs R600_Reg32:$d);
  let InOperandList = (ins R600_Reg32:$a, R600_Reg32:$b);
}
"#;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if text.starts_with("Pat<") {
        let provider = |path: &str| match path.ends_with("R600.td") {
            true => Ok(format!("{SMALL_SET} def : {text}")),
            false => isel_fuzz::bundled(path),
        };
        let loaded = patterns::load(&provider, "r600.ron", &LoadOptions::default());
        return drop(loaded.map_err(|error| error.to_string()));
    }
    // A long loop is no fault, and would run for seconds before it met a limit.
    let (cancel, reports) = (Cancel::default(), AtomicUsize::new(0));
    let stop = |_: Progress| {
        if reports.fetch_add(1, Ordering::Relaxed) > 2 {
            cancel.cancel();
        }
    };
    let mut options = Options::default();
    (options.cancel, options.progress) = (cancel.clone(), Some(&stop as _));
    let provider = |path: &str| match path {
        "fuzz.td" => Ok(text.to_owned()),
        _ => Err(io::ErrorKind::NotFound.into()),
    };
    let mut sources = SourceMap::default();
    if let Err(error) = tablegen::load(&provider, &["fuzz.td"], &options, &mut sources) {
        error.render(&sources);
    }
});
