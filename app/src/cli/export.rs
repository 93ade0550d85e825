use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use isel_engine::report::view::Milestone;
use isel_engine::report::{ExportOptions, Format, UserNote};
use isel_engine::source::Cancel;

use super::input::{IrArgs, conclude};
use super::{Outcome, Output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: IrArgs,
    #[arg(long, default_value = "text", ignore_case = true, value_parser = one_of(Format::ALL, Format::name))]
    format: Format,
    /// Draw the DAGs as they are after this phase [default: selected]
    #[arg(long, ignore_case = true, value_parser = one_of(Milestone::ALL, Milestone::name))]
    phase: Option<Milestone>,
    /// Your own remark on a line of the IR
    #[arg(long, value_name = "LINE:TEXT", value_parser = parse_note)]
    note: Vec<UserNote>,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Outcome {
    let input = args.input.read()?;
    let compilation = Arc::new(input.job()?.compile(&Cancel::default()));
    let status = conclude(&compilation)?;
    let mut options = ExportOptions::default();
    options.format = args.format;
    options.phase = args.phase;
    options.notes = [input.exploration.notes, args.note].concat();
    options.patterns = input.exploration.patterns;
    args.output.write(compilation.export(&options))?;
    Ok(status)
}

/// Parses one of the engine's `values` by its name.
fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    values: [T; N],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let names = values.map(name);
    PossibleValuesParser::new(names).try_map(move |typed| {
        names
            .iter()
            .position(|name| name.eq_ignore_ascii_case(&typed))
            .map(|at| values[at])
            .ok_or("unknown value")
    })
}

fn parse_note(argument: &str) -> Result<UserNote, &'static str> {
    let note = argument
        .split_once(':')
        .and_then(|(line, text)| Some(UserNote::new(line.trim().parse().ok()?, text.trim())));
    note.ok_or("a note is a line number, a colon and the text")
}
