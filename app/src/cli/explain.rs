use isel_engine::patterns::PatternSet;
use isel_engine::report::Compilation;
use isel_engine::source::Cancel;

use super::input::{IrArgs, conclude};
use super::{Failure, Outcome, Output};
use crate::sets;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: IrArgs,
    /// List every candidate for this IR value, such as %sum, or DAG node, such as t7
    #[arg(long, value_name = "NAME")]
    value: Option<String>,
    /// Say why this instruction was not chosen; a record's name, a mnemonic, or the start of one
    #[arg(long, value_name = "INSTRUCTION", conflicts_with = "value")]
    why_not: Option<String>,
    #[command(flatten)]
    output: Output,
}

const UPSTREAM_NOTICE: &str = "LLVM's patterns, run on this program's legalized DAG. The assembly still comes from the bundled set.\n\n";

pub fn run(args: Args) -> Outcome {
    let input = args.input.read()?;
    let named = input.named_set()?;
    let upstream = named.as_deref().filter(|set| set.is_upstream());
    let bundled = upstream.map(|set| sets::load(set.family().name())).transpose()?;
    let compilation = input.job_with(bundled.or(named.clone()))?.compile(&Cancel::default());
    let outcome = conclude(&compilation);
    let text = match (&args.value, &args.why_not, upstream) {
        (Some(value), ..) => explain_value(&compilation, value, upstream)?,
        (_, Some(_), Some(_)) => {
            return Err(Failure::new("--why-not needs a set that can produce code"));
        }
        (_, Some(instruction), None) => explain_absence(&compilation, instruction)?,
        (None, None, Some(upstream)) => by_function(&compilation, |function| {
            Ok(compilation.upstream_matches(function, upstream))
        })?,
        (None, None, None) => compilation.explanation(),
    };
    let notice = if upstream.is_some() { UPSTREAM_NOTICE } else { "" };
    args.output.write(format!("{notice}{}\n", text.trim_end()))?;
    outcome
}

fn explain_value(
    compilation: &Compilation,
    value: &str,
    upstream: Option<&PatternSet>,
) -> Result<String, Failure> {
    let text = by_function(compilation, |function| {
        let nodes = compilation.nodes_of_value(function, value).into_iter();
        let whys = nodes.filter_map(|(block, node)| compilation.why(function, block, node));
        let shown = whys.map(|why| match upstream {
            Some(upstream) => compilation.why_upstream(function, &why, upstream),
            None => why,
        });
        Ok(shown.collect())
    })?;
    if text.is_empty() {
        return Err(Failure::new(compilation.missing_value(value)));
    }
    Ok(text)
}

fn explain_absence(compilation: &Compilation, instruction: &str) -> Result<String, Failure> {
    let text = by_function(compilation, |function| {
        compilation.why_not(function, instruction).map_err(Failure::new)
    })?;
    if text.is_empty() {
        return Ok(format!(
            "No node has the opcode that a pattern for `{instruction}` starts with."
        ));
    }
    Ok(text)
}

/// Each function that has any entries, under a heading.
fn by_function<T: ToString>(
    compilation: &Compilation,
    entries: impl Fn(usize) -> Result<Vec<T>, Failure>,
) -> Result<String, Failure> {
    let mut text = String::new();
    for (function, name) in compilation.function_names().enumerate() {
        let entries: Vec<String> = entries(function)?.iter().map(T::to_string).collect();
        if !entries.is_empty() {
            let cpu = compilation.job().cpu();
            text += &format!("@{} on {cpu}\n\n{}\n", name.escape_debug(), entries.join("\n"));
        }
    }
    Ok(text)
}
