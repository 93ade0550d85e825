//! Questions in SMT-LIB, for z3, cvc5 or Bitwuzla.
//!
//! They are written from the terms, so nothing of the circuits or the normal forms goes into them.

use crate::float::Format;
use crate::model::Model;
use crate::paths::Outside;
use crate::search::{Answer, GaveUp};
use crate::term::{Graph, Node, Term};
use crate::word::Binary;

fn name(term: Term) -> String {
    format!("t{}", term.index())
}

fn constant(value: i128) -> String {
    format!("#x{:032x}", value as u128)
}

fn widened(text: &str, bits: u32) -> String {
    format!("((_ zero_extend {}) {text})", 128 - bits)
}

fn as_float(text: &str, format: Format) -> String {
    let (bits, precision) = (format.bits(), format.fraction_bits() + 1);
    format!("((_ to_fp {} {precision}) ((_ extract {} 0) {text}))", bits - precision, bits - 1)
}

fn binary(operation: Binary, a: &str, b: &str) -> String {
    let operator = match operation {
        Binary::Add => "bvadd",
        Binary::Sub => "bvsub",
        Binary::Mul => "bvmul",
        Binary::Quotient => "bvudiv",
        Binary::Remainder => "bvurem",
        Binary::And => "bvand",
        Binary::Or => "bvor",
        Binary::Xor => "bvxor",
        Binary::ShiftLeft => "bvshl",
        Binary::ShiftRight => "bvashr",
        Binary::Equal => return widened(&format!("(ite (= {a} {b}) #b1 #b0)"), 1),
        Binary::Less => return widened(&format!("(ite (bvslt {a} {b}) #b1 #b0)"), 1),
    };
    format!("({operator} {a} {b})")
}

/// The script, and the terms whose values it asks for.
fn script(graph: &Graph, conditions: &[Term]) -> (String, Vec<Term>) {
    const WORD: &str = "(_ BitVec 128)";
    let mut lines =
        vec!["(set-option :produce-models true)".to_owned(), "(set-logic ALL)".to_owned()];
    let (mut wanted, mut declared) = (Vec::new(), Vec::new());
    for term in graph.cone(conditions, |_| true) {
        let own = name(term);
        let mut unknown = |bits: u32| {
            lines.push(format!("(declare-const {own}u (_ BitVec {bits}))"));
            widened(&format!("{own}u"), bits)
        };
        let body = match *graph.node(term) {
            Node::Constant(value) => constant(value),
            Node::Variable { bits, .. } => {
                wanted.push(term);
                unknown(bits)
            }
            Node::Binary(operation, a, b) => binary(operation, &name(a), &name(b)),
            Node::Select(condition, a, b) => {
                format!("(ite (= {} {}) {} {})", name(condition), constant(0), name(b), name(a))
            }
            Node::Apply { definition: Some(definition), .. } => name(definition),
            Node::Apply { function, ref operands, .. } => {
                let (described, compute) = &graph.functions[function];
                let names = operands.iter().map(|&operand| name(operand));
                if let Some((operator, format)) = &described.smt {
                    // SMT-LIB has one NaN and no way from a float to its bits.
                    let (bits, nan) = (unknown(described.bits), constant(format.nan().into()));
                    let floats: Vec<_> = names.map(|name| as_float(&name, *format)).collect();
                    let result = as_float(&bits, *format);
                    lines.push(format!("(assert (= {result} ({operator} {})))", floats.join(" ")));
                    lines.push(format!("(assert (=> (fp.isNaN {result}) (= {bits} {nan})))"));
                    bits
                } else {
                    if !declared.contains(&function) {
                        let (sorts, bits) = (vec![WORD; operands.len()].join(" "), described.bits);
                        lines
                            .push(format!("(declare-fun f{function} ({sorts}) (_ BitVec {bits}))"));
                        declared.push(function);
                    }
                    if compute.is_none() {
                        wanted.extend([operands[0], term]);
                    }
                    widened(
                        &format!("(f{function} {})", names.collect::<Vec<_>>().join(" ")),
                        described.bits,
                    )
                }
            }
        };
        lines.push(format!("(define-fun {own} () {WORD} {body})"));
    }
    lines.extend(
        conditions
            .iter()
            .map(|&term| format!("(assert (distinct {} {}))", name(term), constant(0))),
    );
    lines.push("(check-sat)".to_owned());
    lines.extend(wanted.iter().map(|&term| format!("(get-value ({}))", name(term))));
    (lines.join("\n") + "\n", wanted)
}

/// The bit-vector constants in a solver's output, in order.
fn values(output: &str) -> impl Iterator<Item = i128> {
    output.split(|c: char| c.is_whitespace() || c == '(' || c == ')').filter_map(|word| {
        let (prefix, digits) = word.split_at_checked(2)?;
        let (_, radix) =
            [("#x", 16), ("#b", 2), ("bv", 10)].into_iter().find(|(own, _)| *own == prefix)?;
        Some(u128::from_str_radix(digits, radix).ok()? as i128)
    })
}

pub(crate) fn ask(graph: &Graph, conditions: &[Term], outside: &Outside) -> Answer {
    let (script, wanted) = script(graph, conditions);
    let output = match outside(&script) {
        Ok(output) => output,
        Err(problem) => return Answer::Unknown(GaveUp::Outside(problem)),
    };
    match output.lines().next().unwrap_or_default().trim() {
        "unsat" => return Answer::Never,
        "sat" => {}
        other => return Answer::Unknown(GaveUp::Outside(format!("answered `{other}`"))),
    }
    let (mut model, mut previous) = (Model::default(), 0);
    for (&term, value) in wanted.iter().zip(values(&output)) {
        match *graph.node(term) {
            Node::Variable { .. } => _ = model.values.insert(term, value),
            Node::Apply { function, .. } => {
                _ = model.entries.entry((function, previous)).or_insert(value)
            }
            _ => {}
        }
        previous = value;
    }
    if model.satisfies(graph, conditions) {
        Answer::Found(model)
    } else {
        Answer::Unknown(GaveUp::Opaque)
    }
}
