//! Where each line of the IR comes from in the user's source, as its `!dbg` metadata says.

use rustc_hash::FxHashMap;

use crate::ir;
use crate::source::{SourceMap, Span};

/// A place in the source file of a function. Both numbers count from 1; a column of 0 is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct SourcePlace {
    pub line: usize,
    pub column: usize,
}

impl SourcePlace {
    pub fn new(line: usize, column: usize) -> Self {
        Self { line, column }
    }
}

/// Where a function is written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceOrigin {
    pub file: String,
    /// Where the compiler ran, which a relative `file` starts from.
    pub directory: String,
    pub line: usize,
}

#[derive(Debug, Default)]
pub struct DebugInfo {
    origins: FxHashMap<ir::Name, SourceOrigin>,
    /// By IR line.
    places: FxHashMap<usize, Vec<SourcePlace>>,
    /// By the line of `define` and the name of a value, without its `%`.
    variables: FxHashMap<(usize, String), String>,
    /// By IR line, the variable that its result is.
    results: FxHashMap<usize, String>,
}

impl DebugInfo {
    pub fn is_empty(&self) -> bool {
        self.origins.is_empty()
    }

    pub fn origin(&self, function: &str) -> Option<&SourceOrigin> {
        self.origins.get(function)
    }

    /// Where an IR line comes from, then each call that it was inlined through. Places outside the
    /// function's own file are left out, so code from a header belongs to the line that calls it.
    pub fn places(&self, ir_line: usize) -> &[SourcePlace] {
        self.places.get(&ir_line).map_or(&[], Vec::as_slice)
    }

    pub fn source_line(&self, ir_line: usize) -> Option<usize> {
        self.places(ir_line).first().map(|place| place.line)
    }

    /// The source variable that the instruction on this line computes.
    pub fn variable_on(&self, ir_line: usize) -> Option<&str> {
        self.results.get(&ir_line).map(String::as_str)
    }

    pub(super) fn variable(&self, define_line: usize, value: &str) -> Option<&str> {
        self.variables.get(&(define_line, value.to_owned())).map(String::as_str)
    }

    pub(in crate::report) fn read(
        module: &ir::Module,
        sources: &SourceMap,
        source: &str,
    ) -> DebugInfo {
        let mut info = DebugInfo::default();
        let Some((_, file)) = sources.files().next() else { return info };
        let line_of = |span: Span| file.line_of(span.start as usize);
        let records = &module.debug.variables;
        for function in module.definitions() {
            let Some(start) = module.debug.location(function.name_span) else { continue };
            let define_line = line_of(function.span);
            info.places.insert(define_line, vec![SourcePlace::new(start.line as usize, 0)]);
            let [first, end] = [function.span.start, function.span.end]
                .map(|offset| records.partition_point(|record| record.span.start < offset));
            for record in &records[first..end] {
                let key = (define_line, record.value.to_string());
                info.variables.entry(key).or_insert_with(|| record.name.to_string());
            }
            for inst in function.inst_ids().map(|id| &function[id]) {
                if let Some(location) = module.debug.location(inst.span).filter(|it| it.line != 0) {
                    info.places.insert(line_of(inst.span), places(location, start));
                }
                let variable = inst.name.as_ref().and_then(|name| info.variable(define_line, name));
                if let Some(variable) = variable.map(str::to_owned) {
                    info.results.insert(line_of(inst.span), variable);
                }
            }
            super::lost_places::recover(
                function,
                &line_of,
                &info.results,
                source,
                &mut info.places,
            );
            let origin = SourceOrigin {
                file: start.file.to_string(),
                directory: start.directory.to_string(),
                line: start.line as usize,
            };
            info.origins.insert(function.name.clone(), origin);
        }
        info
    }
}

fn places(location: &ir::SourceLocation, function: &ir::SourceLocation) -> Vec<SourcePlace> {
    let own = location.places_in(function).into_iter();
    own.map(|place| SourcePlace::new(place.line as usize, place.column as usize)).collect()
}

/// `dot(float const*, int)` for `_Z3dotPKfi`. `None` unless the name is a mangled one of C++.
pub fn demangle(name: &str) -> Option<String> {
    demangle_with(name, cpp_demangle::DemangleOptions::new())
}

/// `dot` for `_Z3dotPKfi`, and any other name as it is.
pub fn short_name(name: &str) -> String {
    demangle_with(name, cpp_demangle::DemangleOptions::new().no_params())
        .unwrap_or_else(|| name.to_owned())
}

fn demangle_with(name: &str, options: cpp_demangle::DemangleOptions) -> Option<String> {
    // A bare `f` or `i` would be read as the name of a type.
    if !name.starts_with("_Z") {
        return None;
    }
    cpp_demangle::Symbol::new(name).ok()?.demangle_with_options(&options.no_return_type()).ok()
}
