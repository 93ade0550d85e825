//! What a test file states by hand, and regenerating cannot change: `; HAS gfx90a: v_add3_u32`.

use crate::case::{Run, TestFile};
use crate::listing::body;

#[derive(Clone, Copy, PartialEq)]
enum Claim {
    Has,
    Lacks,
    Fires,
    Error,
    ModuleHas,
    ModuleLacks,
}

const CLAIMS: [(&str, Claim); 6] = [
    ("HAS", Claim::Has),
    ("LACKS", Claim::Lacks),
    ("FIRES", Claim::Fires),
    ("ERROR", Claim::Error),
    ("MODULE-HAS", Claim::ModuleHas),
    ("MODULE-LACKS", Claim::ModuleLacks),
];

struct Directive<'a> {
    line: usize,
    claim: Claim,
    /// It is about the RUN lines that have any of these words in them, or about all.
    only: Vec<&'a str>,
    text: &'a str,
    /// The next function that the file defines.
    function: &'a str,
}

fn parse(text: &str) -> Vec<Directive<'_>> {
    let lines: Vec<_> = text.lines().collect();
    let directive = |at: usize| {
        let (head, text) = lines[at].strip_prefix("; ")?.split_once(": ")?;
        let mut words = head.split(' ');
        let first = words.next()?;
        let &(_, claim) = CLAIMS.iter().find(|(word, _)| *word == first)?;
        let header = lines[at..].iter().find(|line| line.starts_with("define "));
        let function = header.and_then(|line| line.split_once('@')?.1.split('(').next());
        let function = function.unwrap_or_default().trim_matches('"');
        Some(Directive { line: at + 1, claim, only: words.collect(), text: text.trim(), function })
    };
    (0..lines.len()).filter_map(directive).collect()
}

impl Directive<'_> {
    fn is_about(&self, run: &Run) -> bool {
        self.only.is_empty() || self.only.iter().any(|word| run.flags.contains(word))
    }

    fn holds(&self, run: &Run) -> bool {
        let compilation = &run.compilation;
        let code = || body(compilation.assembly(), self.function);
        let has = || code().iter().any(|line| line.contains(self.text));
        let module_has = || {
            let words: Vec<_> = compilation.assembly().split_whitespace().collect();
            words.join(" ").contains(self.text)
        };
        match self.claim {
            Claim::Has => has(),
            Claim::Lacks => !code().is_empty() && !has(),
            Claim::Fires => {
                let trace = compilation.trace();
                let fires =
                    |rule| trace.iter().any(|it| it.function == self.function && it.name == rule);
                self.text.split(' ').all(fires)
            }
            Claim::Error => {
                compilation.diagnostics().iter().any(|it| it.message.contains(self.text))
            }
            Claim::ModuleHas => module_has(),
            Claim::ModuleLacks => !module_has(),
        }
    }
}

/// Complaints: a directive that does not hold or is about no RUN line, and an error without one.
pub fn check(file: &TestFile) -> Vec<String> {
    let (directives, mut complaints) = (parse(file.document.text()), Vec::new());
    for directive in &directives {
        let Directive { line, text, function, .. } = directive;
        let runs: Vec<_> = file.runs.iter().filter(|run| directive.is_about(run)).collect();
        if runs.is_empty() {
            complaints.push(format!("{}:{line}: this is about no RUN line", file.name));
        }
        for run in runs.into_iter().filter(|run| !directive.holds(run)) {
            let cpu = run.job().cpu();
            complaints.push(format!(
                "{}:{line}: `{text}` does not hold for @{function} on {cpu}",
                file.name
            ));
        }
    }
    for run in &file.runs {
        for error in run.compilation.diagnostics().iter().filter(|it| it.is_error()) {
            let expects = |it: &Directive| {
                it.claim == Claim::Error && it.is_about(run) && error.message.contains(it.text)
            };
            if !directives.iter().any(expects) {
                let error = error.render(file.document.source_map());
                complaints.push(format!("{}: {error}", run.place));
            }
        }
    }
    complaints
}
