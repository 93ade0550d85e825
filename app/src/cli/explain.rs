use isel_engine::report::{Answer, Compilation, Question};
use isel_engine::source::Cancel;

use super::input::{IrArgs, conclude};
use super::outcome::to_stderr;
use super::{Failure, Outcome, Output, Status};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: IrArgs,
    /// Answer for this IR value, such as %sum, or DAG node, such as t7
    #[arg(long, value_name = "NAME")]
    value: Option<String>,
    /// Say why this instruction was not chosen: a mnemonic, the start of one, a word such as fma,
    /// a record's name, or a rule's
    #[arg(long, value_name = "INSTRUCTION")]
    why_not: Option<String>,
    /// Write the IR with the smallest change that gives the instruction; status 1 if there is none
    #[arg(long, requires = "why_not")]
    cure: bool,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Outcome {
    let compilation = args.input.job()?.compile(&Cancel::default());
    let outcome = conclude(&compilation);
    let text = match (&args.value, &args.why_not) {
        (value, Some(instruction)) => {
            let answers = ask(&compilation, instruction, value.as_deref())?;
            if args.cure {
                return outcome.and_then(|_| write_cure(&compilation, &answers, &args.output));
            }
            answers.iter().map(|(name, answer)| section(&compilation, name, answer)).collect()
        }
        (Some(value), None) => explain_value(&compilation, value)?,
        (None, None) => {
            let remarks = by_function(&compilation, |function| Ok(compilation.remarks(function)))?;
            remarks + &compilation.explanation()
        }
    };
    args.output.write(format!("{}\n", text.trim_end()))?;
    outcome
}

fn explain_value(compilation: &Compilation, value: &str) -> Result<String, Failure> {
    let text = by_function(compilation, |function| {
        let nodes = compilation.nodes_of_value(function, value).into_iter();
        let whys = nodes.filter_map(|(block, node)| compilation.why(function, block, node));
        let shown: Vec<String> = whys.map(|why| why.to_string()).collect();
        // A parameter, or an instruction that a pass replaced, has no node.
        Ok(match shown.is_empty() {
            true => {
                compilation.rulings_on(function, value).iter().map(|it| it.to_string()).collect()
            }
            false => shown,
        })
    })?;
    if text.is_empty() {
        return Err(Failure::new(compilation.missing_value(value)));
    }
    Ok(text)
}

/// For each function, or each that has `value`. The most telling answer is first, and those with
/// nothing to say are left out.
fn ask<'a>(
    compilation: &'a Compilation,
    instruction: &str,
    value: Option<&str>,
) -> Result<Vec<(&'a str, Answer)>, Failure> {
    let mut answers = Vec::new();
    for (function, name) in compilation.function_names().enumerate() {
        let line = value.and_then(|value| compilation.line_of_value(function, value));
        if line.is_some() == value.is_some() {
            let question = Question::new(instruction, line);
            let answer = compilation.ask_why_not(function, &question, &Cancel::default());
            answers.push((name, answer.map_err(Failure::new)?));
        }
    }
    if let Some(value) = value.filter(|_| answers.is_empty()) {
        return Err(Failure::new(compilation.missing_value(value)));
    }
    answers.sort_by_key(|(_, it)| {
        (
            it.fix.is_none(),
            it.present_because.is_empty(),
            it.is_present,
            std::cmp::Reverse(it.weight),
        )
    });
    let is_telling = |answer: &Answer| answer.weight > 0 || !answer.present.is_empty();
    let first = answers.first().map(|(name, _)| *name);
    answers.retain(|(name, answer)| Some(*name) == first || is_telling(answer));
    Ok(answers)
}

/// The IR goes to the output, and the account of it to standard error.
fn write_cure(compilation: &Compilation, answers: &[(&str, Answer)], output: &Output) -> Outcome {
    let fixes = answers.iter().filter_map(|(name, it)| Some((name, it, it.fix.as_ref()?)));
    let smallest = fixes.min_by_key(|(.., fix)| (fix.target.is_some(), fix.lines.len()));
    if let Some((name, answer, fix)) = smallest {
        output.write(fix.file())?;
        to_stderr(section(compilation, name, format!("{}\n{fix}", answer.headline())).trim_end());
        return Ok(Status::Yes);
    }
    if let Some((name, answer)) = answers.iter().find(|(_, answer)| answer.is_present) {
        output.write(compilation.job().document().text())?;
        to_stderr(&format!(
            "@{name} has `{}` already, so the IR is unchanged.",
            answer.instruction
        ));
        return Ok(Status::Yes);
    }
    let first = answers.first().map(|(name, answer)| section(compilation, name, answer));
    to_stderr(first.as_deref().unwrap_or("The file defines no function.").trim_end());
    Ok(Status::No)
}

fn section(compilation: &Compilation, function: &str, text: impl std::fmt::Display) -> String {
    format!("@{} on {}\n\n{text}\n", function.escape_debug(), compilation.job().cpu())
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
            text += &section(compilation, name, entries.join("\n"));
        }
    }
    Ok(text)
}
