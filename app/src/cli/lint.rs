//! `lint`: finds patterns that are useless, or whose order is an accident.

use isel_engine::review;
use isel_engine::source::{Cancel, Diagnostic, SourceMap};

use super::{Outcome, Output, Status, spinner};
use crate::sets;

#[derive(clap::Args)]
pub struct Args {
    /// A bundled set, a .ron manifest or the root .td file of an LLVM target; FILE@REV reads git
    set: String,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Outcome {
    let progress = spinner("checking patterns");
    let (text, status) = match sets::load(&args.set) {
        Ok(set) => {
            let mut lint = review::lint(&set, &Cancel::default());
            let tests = review::test_patterns(&set, &Cancel::default());
            lint.findings.extend(tests.findings);
            let (mut text, status) =
                summary(&lint.findings, set.source_map(), lint.waived + tests.waived);
            if tests.tested > 0 {
                let (tested, all, inputs) = (tests.tested, tests.patterns, tests.inputs);
                text += &format!("{tested} of {all} patterns were tested on {inputs} inputs.\n");
            }
            (text, status)
        }
        // Such a set does not load, but this is one of the things that the user asked about.
        Err(error) if error.diagnostics.iter().all(review::is_type_contradiction) => {
            summary(&error.diagnostics, &error.sources, 0)
        }
        Err(error) => return Err(error.into()),
    };
    drop(progress);
    args.output.write(text)?;
    Ok(status)
}

fn summary(findings: &[Diagnostic], sources: &SourceMap, waived: usize) -> (String, Status) {
    let mut text: String =
        findings.iter().map(|finding| finding.render(sources) + "\n\n").collect();
    text += &match findings.len() {
        0 => "No findings".to_owned(),
        1 => "1 finding".to_owned(),
        count => format!("{count} findings"),
    };
    text += &if waived == 0 { ".\n".to_owned() } else { format!("; {waived} waived.\n") };
    (text, if findings.is_empty() { Status::Yes } else { Status::No })
}
