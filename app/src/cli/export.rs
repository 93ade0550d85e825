use std::path::Path;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use isel_engine::report::view::Milestone;
use isel_engine::report::{Compilation, Format, ListedSource, UserNote};
use isel_engine::source::{Cancel, normalize};

use super::input::{IrArgs, conclude};
use super::outcome::to_stderr;
use super::{Failure, Outcome, Output, lesson};
use crate::export::raster::Raster;
use crate::export::{self, Kind};
use crate::files;
use crate::lesson::Lesson;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: IrArgs,
    #[arg(long, default_value = "text", ignore_case = true, value_parser = one_of(Kind::ALL, Kind::name))]
    format: Kind,
    /// Draw the DAGs as they are after this phase [default: legal, which has the tiles; for dot, selected]
    #[arg(long, ignore_case = true, value_parser = one_of(Milestone::ALL, Milestone::name))]
    phase: Option<Milestone>,
    /// In svg, png and dot, draw only the block with this label
    #[arg(long, value_name = "LABEL")]
    block: Option<String>,
    /// In svg, png and dot, draw only what lies near this IR value, such as %sum, or node, such as t7
    #[arg(long, value_name = "NAME")]
    focus: Option<String>,
    /// Your own remark on a line of the IR
    #[arg(long, value_name = "LINE:TEXT", value_parser = parse_note)]
    note: Vec<UserNote>,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Outcome {
    let file = &args.input.file;
    let is_lesson =
        files::is_ron(file) && files::read_text(file).is_ok_and(|it| Lesson::is_in(&it));
    if is_lesson && args.format == Kind::Text(Format::Html) {
        return lesson::write_page(&lesson::find(file)?, &args.output);
    }
    let input = args.input.read()?;
    let compilation = Arc::new(input.job()?.compile(&Cancel::default()));
    let status = conclude(&compilation)?;
    let mut options = export::options(&input.exploration, args.format.format());
    options.file = Some(files::display_path(&args.input.file));
    options.phase = args.phase.or(input.exploration.view.as_ref().map(|view| view.phase));
    (options.block, options.focus) = (args.block, args.focus);
    options.notes.extend(args.note);
    let quotes_source = !matches!(options.format, Format::Json | Format::Dot);
    // An exploration may come from anyone, so it does not get to name a file.
    if options.source.is_none() && quotes_source && !files::is_ron(file) {
        options.source = named_source(&compilation, file);
    }
    compilation.check_part(&options).map_err(Failure::new)?;
    match args.format {
        Kind::Text(_) => args.output.write(compilation.export(&options))?,
        Kind::Png => {
            let raster = Raster::new(&compilation.figure(&options));
            raster.warning().inspect(|warning| to_stderr(&format!("warning: {warning}")));
            args.output.write(raster.png())?;
        }
    }
    Ok(status)
}

/// The source of the first function whose debug information names one that can be read.
fn named_source(compilation: &Compilation, ir: &Path) -> Option<ListedSource> {
    let debug = compilation.job().document().debug_info();
    let mut origins = compilation.function_names().filter_map(|name| debug.origin(name));
    let path = files::display_path(&origins.find_map(|it| files::find_source(it, ir.parent()))?);
    let text = files::disk(&path).ok()?;
    to_stderr(&format!("note: the export quotes {path}, which the IR names as its source"));
    Some(ListedSource::new(&path, &normalize(&text)))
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
