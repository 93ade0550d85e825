//! Runs the chosen function on both sides, and sorts the values by what they are shown on.

use std::collections::HashMap;

use isel_engine::report::view::{FunctionView, NodeRef};
use isel_engine::sim::{Checker, Run, Traced, Verdict, VerifyOptions};
use isel_engine::source::{Cancel, Diagnostic, SourceMap};

/// The function's IR and assembly, read by the checker.
pub struct Subject {
    checker: Checker,
    pub sources: SourceMap,
    function: String,
    /// The line of the module's assembly at which the function's listing starts.
    first_line: Option<usize>,
}

pub struct Values {
    pub run: Run,
    /// For each of `run.values`.
    pub ir_lines: Vec<usize>,
    /// By line of the function's listing, indices into `run.registers`.
    pub written: Vec<Vec<usize>>,
}

impl Subject {
    pub fn new(view: &FunctionView, cancel: &Cancel) -> Result<Subject, String> {
        let job = view.compilation.job();
        let whole = job.with_callees().map(|job| job.compile_output(cancel));
        let assembly = whole.as_ref().unwrap_or(&view.compilation).assembly();
        let listing: String = view.output.iter().flat_map(|line| [&line.text, "\n"]).collect();
        let mut sources = SourceMap::default();
        let (ir, output) = (
            sources.add(job.document().path(), job.document().text()),
            sources.add("output", assembly),
        );
        let first_line =
            assembly.find(listing.trim_end()).map(|offset| sources.file(output).line_of(offset));
        let machine = job.machine();
        let render = |errors: Vec<Diagnostic>| {
            errors.iter().map(|error| error.render(&sources)).collect::<Vec<_>>().join("\n")
        };
        let checker = Checker::new(&sources, ir, output, &machine).map_err(render)?;
        Ok(Subject { checker, sources, function: view.name.clone(), first_line })
    }

    /// Each with its type.
    pub fn parameters(&self) -> Vec<(String, String)> {
        self.checker.parameters(&self.function)
    }

    pub fn run(&self, arguments: &[String], listing_length: usize) -> Result<Values, String> {
        let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
        let run = self.checker.run(&self.function, &arguments).map_err(|error| error.message)?;
        let line = |traced: &Traced| self.sources.location(traced.span).line;
        let mut written = vec![Vec::new(); listing_length];
        for (index, register) in run.registers.iter().enumerate() {
            let own_line = self.first_line.and_then(|first| line(register).checked_sub(first));
            own_line
                .and_then(|own| written.get_mut(own))
                .into_iter()
                .for_each(|list| list.push(index));
        }
        Ok(Values { ir_lines: run.values.iter().map(line).collect(), written, run })
    }

    pub fn verify(&self, cancel: &Cancel) -> Verdict {
        let mut options = VerifyOptions::default();
        options.cancel = cancel.clone();
        self.checker.verify(&self.function, &options)
    }
}

pub fn in_lane(traced: &Traced, lane: usize) -> Option<&str> {
    traced.lanes.get(lane)?.as_deref()
}

impl Values {
    /// Each register that a line of the listing wrote, with its value.
    pub fn written_by(&self, line: usize, lane: usize) -> impl Iterator<Item = (&str, &str)> {
        let registers =
            self.written.get(line).into_iter().flatten().map(|&index| &self.run.registers[index]);
        registers
            .filter_map(move |register| Some((register.name.as_str(), in_lane(register, lane)?)))
    }

    /// A node as built has its IR instruction's value. An instruction has what it wrote, and so
    /// has the root of the match that gave only it.
    pub fn by_node(&self, view: &FunctionView, lane: usize) -> HashMap<NodeRef, String> {
        let mut values = HashMap::new();
        for (index, line) in
            view.output.iter().enumerate().filter(|(_, line)| line.added_by.is_none())
        {
            let written: Vec<_> = self.written_by(index, lane).map(|(_, value)| value).collect();
            let root = line
                .matched
                .map(|index| &view.matches[index])
                .filter(|matched| matched.made.len() == 1)
                .map(|matched| matched.root);
            values.extend(
                line.node
                    .into_iter()
                    .chain(root)
                    .filter(|_| !written.is_empty())
                    .map(|node| (node, written.join(" "))),
            );
        }
        let nodes = view.value_nodes();
        for (traced, line) in self.run.values.iter().zip(&self.ir_lines) {
            values.extend(nodes.get(line).copied().zip(in_lane(traced, lane).map(str::to_owned)));
        }
        values
    }
}
