use std::borrow::Cow;

use isel_engine::report::Compilation;
use isel_engine::source::Cancel;

use super::input::{IrArgs, conclude};
use super::{Failure, Outcome, Output, Status};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: IrArgs,
    /// What to print
    #[arg(long, value_enum, default_value_t = Emit::Asm)]
    emit: Emit,
    /// With --emit ir or mir, the code after this pass; `simplify,2` is its second run
    #[arg(long, value_name = "PASS")]
    after: Option<String>,
    /// Print a valid module of the functions that compile, even if others do not
    #[arg(long)]
    keep_going: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Emit {
    /// Assembly
    Asm,
    /// LLVM IR, as the IR passes leave it
    Ir,
    /// Machine IR, as selected and scheduled
    Mir,
    /// Each block's DAG after each phase that changed it
    Dag,
    /// One line for each pass, rule and pattern that acted
    Trace,
    /// Every pass and phase, each with what it changed
    Pipeline,
}

pub fn run(args: Args) -> Outcome {
    if args.after.is_some() && !matches!(args.emit, Emit::Ir | Emit::Mir) {
        return Err(Failure::new("--after needs --emit mir or --emit ir"));
    }
    let job =
        if args.emit == Emit::Asm { args.input.job_to_assembly()? } else { args.input.job()? };
    let cancel = Cancel::default();
    let compilation =
        if args.emit == Emit::Asm { job.compile_output(&cancel) } else { job.compile(&cancel) };
    let outcome = conclude(&compilation);
    let succeeded = matches!(outcome, Ok(Status::Yes));
    let passes = compilation.pass_names();
    if let Some(pass) = args
        .after
        .as_deref()
        .filter(|pass| succeeded && args.emit == Emit::Mir && !passes.contains(pass))
    {
        return Err(Failure::new(format!(
            "there is no pass `{pass}`; there are {}",
            passes.join(", ")
        )));
    }
    // The phases that were reached are what explains a failure.
    if succeeded || args.keep_going || args.emit != Emit::Asm {
        let text: Cow<str> = match args.emit {
            Emit::Asm => compilation.assembly().into(),
            Emit::Mir => compilation.machine_ir(args.after.as_deref()).into(),
            Emit::Ir => job.ir_text(args.after.as_deref())?.into(),
            Emit::Pipeline => pipelines(&compilation).into(),
            Emit::Dag => compilation.dag_text().into(),
            Emit::Trace => compilation.trace().iter().map(|action| format!("{action}\n")).collect(),
        };
        args.output.write(&*text)?;
    }
    // The process is about to end, and freeing a large compilation takes a while.
    std::mem::forget(compilation);
    outcome
}

fn pipelines(compilation: &Compilation) -> String {
    let mut text = String::new();
    for (function, name) in compilation.function_names().enumerate() {
        text += &format!("@{} on {}\n", name.escape_debug(), compilation.job().cpu());
        let effect = compilation.effect_of_disabling(function, &Cancel::default());
        text.extend(compilation.pipeline(function).iter().chain(&effect).map(ToString::to_string));
        text.push('\n');
    }
    text
}
