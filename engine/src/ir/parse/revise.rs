//! Follows an edit within one function's definition, without reading the other functions again.

use std::sync::Arc;

use rayon::prelude::*;

use super::lexer::{self, Kind};
use super::{Parsed, Parser, pasted};
use crate::ir::limits::{MAX_ERRORS, MAX_SOURCE_BYTES};
use crate::ir::{Function, Module, verify};
use crate::source::{Diagnostic, Span, Splice};

/// What [`super::parse`] would give for `text`, into which `splice` has turned that of `old`.
/// `None` if the edit may reach further than one function.
pub fn parse_edit(
    old: &Module,
    old_diagnostics: &[Diagnostic],
    text: &str,
    splice: Splice,
) -> Option<Parsed> {
    let index = old.function_around(splice).filter(|_| text.len() <= MAX_SOURCE_BYTES)?;
    let (old_span, span) = (old.functions[index].span, splice.moved(old.functions[index].span));
    let is_in_a_function =
        |it: &Diagnostic| old.definitions().any(|function| lies_in(it, function.span));
    if !old_diagnostics.iter().all(is_in_a_function) {
        return None;
    }

    let mut parser =
        Parser::new(text, splice.file, tokens_beside_other_functions(old, index, text, splice));
    parser.module.layout = old.layout.clone();
    parser.position = parser.tokens.partition_point(|token| token.start < span.start);
    let first = parser.position;
    parser.function().ok()?;
    let mut function = Arc::unwrap_or_clone(parser.module.functions.pop()?);
    // A string or a comment that is left open may end in a function that was not read.
    let is_open = parser.tokens[first..parser.position].iter().any(|it| it.kind == Kind::Invalid);
    if is_open || function.span != span || function.name != old.functions[index].name {
        return None;
    }
    function.calling_conv = old.functions[index].calling_conv;

    let mut module = old.clone();
    move_spans(&mut module, splice);
    module.functions[index] = function.into();
    module.address_taken.take();
    let debug = std::mem::replace(&mut parser.module, module).debug;
    replace_within(&mut parser.module.debug.locations, span, debug.locations, |it| it.0);
    replace_within(&mut parser.module.debug.variables, span, debug.variables, |it| it.span);
    parser.check_references();

    let Parser { mut module, mut diagnostics, warnings, .. } = parser;
    let function = Arc::make_mut(&mut module.functions[index]);
    if function.error.is_none() {
        function.error = verify(function).err();
        diagnostics.extend(function.error.clone());
    }
    diagnostics.extend(warnings);
    if !diagnostics.iter().all(|it| lies_in(it, span)) {
        return None;
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    diagnostics.dedup();
    pasted::explain(text, &mut diagnostics);
    for kept in old_diagnostics.iter().filter(|it| !lies_in(it, old_span)) {
        let mut kept = kept.clone();
        splice.apply_to_diagnostic(&mut kept);
        diagnostics.push(kept);
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    (diagnostics.len() <= MAX_ERRORS).then_some(Parsed { module, diagnostics })
}

fn lies_in(diagnostic: &Diagnostic, outer: Span) -> bool {
    diagnostic.span.is_some_and(|span| outer.range().contains(&span.range().start))
}

/// The function at `index`, and the types, attributes and metadata that it may mention.
fn tokens_beside_other_functions(
    old: &Module,
    index: usize,
    text: &str,
    splice: Splice,
) -> Vec<lexer::Token> {
    let others = old.functions.iter().enumerate().filter(|&(other, _)| other != index);
    let skipped = others.map(|(_, function)| splice.moved(function.span).range());
    let mut start = 0;
    let parts = skipped
        .chain(std::iter::once(text.len()..text.len()))
        .map(|it| std::mem::replace(&mut start, it.end)..it.start);
    lexer::tokenize_parts(text, parts)
}

/// The list is in the order of the file.
fn replace_within<T>(list: &mut Vec<T>, outer: Span, new: Vec<T>, span_of: fn(&T) -> Span) {
    let [start, end] = [outer.start, outer.end]
        .map(|offset| list.partition_point(|it| span_of(it).start < offset));
    list.splice(start..end, new);
}

fn move_spans(module: &mut Module, splice: Splice) {
    let later = module.functions.par_iter_mut().filter(|it| it.span.start >= splice.old_end);
    later.for_each(|function| move_function(Arc::make_mut(function), splice));
    let spans = (module.triple.iter_mut().map(|(_, span)| span))
        .chain(module.globals.iter_mut().map(|it| &mut it.span))
        .chain(module.aliases.iter_mut().map(|it| &mut it.span))
        .chain(module.debug.locations.iter_mut().map(|(span, _)| span))
        .chain(module.debug.variables.iter_mut().map(|it| &mut it.span));
    spans.for_each(|span| splice.apply(span));
}

fn move_function(function: &mut Function, splice: Splice) {
    let spans = [&mut function.span, &mut function.name_span]
        .into_iter()
        .chain(function.params.iter_mut().map(|it| &mut it.span))
        .chain(function.blocks.iter_mut().map(|it| &mut it.span))
        .chain(function.insts.iter_mut().map(|it| &mut it.span));
    spans.for_each(|span| splice.apply(span));
    function.error.iter_mut().for_each(|error| splice.apply_to_diagnostic(error));
}
