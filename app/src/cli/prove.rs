use std::io::Write;

use isel_engine::prove::{ASSUMPTIONS, Outcome as Proof, PatternProof, Prover};
use serde_json::json;

use super::progress::spinner;
use super::{Failure, Format, Outcome, Output, Status, load_set};
use crate::solver::SolverArgs;

#[derive(clap::Args)]
pub struct Args {
    /// A bundled set, a .ron manifest or the root .td file of an LLVM target; FILE@REV reads git
    set: String,
    /// Only the patterns whose text or location contains this
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// List every pattern, not only the refuted and the undecided pure ones
    #[arg(long)]
    all: bool,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    solver: SolverArgs,
    #[command(flatten)]
    output: Output,
}

fn word(proof: &PatternProof) -> &'static str {
    match proof.outcome {
        Proof::Proved => "proved",
        Proof::Refuted(_) => "refuted",
        Proof::Undecided(_) => "undecided",
    }
}

fn as_json(proof: &PatternProof) -> serde_json::Value {
    let mut entry = json!({ "pattern": proof.pattern, "location": proof.location, "scope": proof.scope, "answer": word(proof) });
    match &proof.outcome {
        Proof::Proved => {}
        Proof::Undecided(why) => entry["reason"] = json!(why),
        Proof::Refuted(found) => {
            let nodes = found.nodes.iter().map(
                |node| json!({ "depth": node.depth, "node": node.label, "value": node.value }),
            );
            entry["reason"] = json!(found.to_string());
            entry["counterexample"] = json!({
                "cpu": found.cpu,
                "flushes_denormals": found.flushes_denormals,
                "nodes": nodes.collect::<Vec<_>>(),
                "assembly": found.assembly,
                "expected": found.expected,
                "actual": found.actual,
            });
        }
    }
    entry
}

fn describe(out: &mut dyn Write, proof: &PatternProof) -> std::io::Result<()> {
    writeln!(out, "{}: {}: {}", proof.location, word(proof), proof.pattern)?;
    match &proof.outcome {
        Proof::Proved => Ok(()),
        Proof::Undecided(why) => writeln!(out, "    {why}"),
        Proof::Refuted(found) => {
            writeln!(out, "    {found}")?;
            for node in &found.nodes {
                let value = if node.value.is_empty() {
                    String::new()
                } else {
                    format!(" = {}", node.value)
                };
                writeln!(out, "      {}{}{value}", "  ".repeat(node.depth), node.label)?;
            }
            found.assembly.iter().try_for_each(|line| writeln!(out, "      {line}"))
        }
    }
}

pub fn run(args: Args) -> Outcome {
    let (set, options) = (load_set(&args.set)?, args.solver.options().map_err(Failure::new)?);
    let progress = spinner("proving");
    let proofs = Prover::new(&set).prove_all(args.only.as_deref().unwrap_or_default(), &options);
    drop(progress);
    if let Some(only) = args.only.filter(|_| proofs.is_empty()) {
        return Err(Failure::new(format!("no pattern contains `{only}`")));
    }
    let [proved, refuted, undecided] = ["proved", "refuted", "undecided"]
        .map(|answer| proofs.iter().filter(|proof| word(proof) == answer).count());
    let is_pure = |proof: &PatternProof| proof.scope.obstacle().is_none();
    args.output.stream(|out| match args.format {
        Format::Json => {
            let results: Vec<_> = proofs.iter().map(as_json).collect();
            writeln!(out, "{:#}", json!({ "proved": proved, "refuted": refuted, "undecided": undecided, "assumptions": ASSUMPTIONS, "results": results }))
        }
        Format::Text => {
            for proof in proofs.iter().filter(|proof| args.all || is_pure(proof) && word(proof) != "proved") {
                describe(out, proof)?;
            }
            if proved > 0 {
                writeln!(out, "The proofs assume that:")?;
                ASSUMPTIONS.iter().try_for_each(|clause| writeln!(out, "  - {clause}"))?;
            }
            let impure = proofs.iter().filter(|proof| !is_pure(proof)).count();
            writeln!(out, "{proved} proved, {refuted} refuted, {undecided} undecided, of which {impure} involve memory, lanes or control flow")
        }
    })?;
    Ok(if refuted > 0 { Status::No } else { Status::Yes })
}
