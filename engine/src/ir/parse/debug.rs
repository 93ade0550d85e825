//! Picks source locations and names of variables out of the debug information. The rest of it is
//! never read, and what is missing or malformed is left out: none of it changes the code.

use std::sync::Arc;

use super::lexer::{Kind, Token};
use super::{Lazy, Parser, Result};
use crate::ir::limits::MAX_NESTING;
use crate::ir::{Name, SourceLocation, SourceVariable};
use crate::source::Span;

impl Parser<'_> {
    /// Files the `!dbg` that was read last, if there was one, under `span`.
    pub(super) fn keep_location(&mut self, span: Span) {
        let location = self.last_dbg.take().and_then(|node| self.source_location(node, 0));
        self.module.debug.locations.extend(location.map(|location| (span, location)));
    }

    /// `#dbg_value(i32 %x, !variable, …)` and its like.
    pub(super) fn debug_record(&mut self) -> Result<()> {
        let first = self.bump();
        let start = self.position;
        self.skip_brackets()?;
        let described = self.tokens[start..self.position].windows(3).find_map(|tokens| {
            let [value, comma, variable] = *tokens else { return None };
            let is_pair = value.kind == Kind::Local && comma.kind == Kind::Punctuation(b',');
            is_pair.then_some((value, variable))
        });
        // With this operation the variable is computed from the value, and is not the value itself.
        let mut words = self.tokens[start..self.position].iter().map(|&token| self.text_of(token));
        let is_computed = words.any(|word| word == "DW_OP_stack_value");
        if let Some((value, variable)) = described.filter(|_| !is_computed)
            && let Some(name) = self.debug_text(variable, "name:")
        {
            let (span, value) = (self.span_from(first), self.name_of(value).into());
            self.module.debug.variables.push(SourceVariable { span, value, name });
        }
        Ok(())
    }

    fn source_location(&mut self, node: Token, depth: usize) -> Option<Arc<SourceLocation>> {
        if let Some(known) = self.locations.get(self.text_of(node)) {
            return Some(known.clone());
        }
        let number = |key| self.text_of(self.debug_field(node, key)?).parse().ok();
        let (line, column) = (number("line:")?, number("column:").unwrap_or(0));
        let file = self.debug_field(node, "file:");
        let file = file.or_else(|| self.debug_field(self.debug_field(node, "scope:")?, "file:"));
        let [file, directory] = ["filename:", "directory:"]
            .map(|key| file.and_then(|file| self.debug_text(file, key)).unwrap_or_default());
        let call = self.debug_field(node, "inlinedAt:").filter(|_| depth < MAX_NESTING);
        let inlined_at = call.and_then(|call| self.source_location(call, depth + 1));
        let location = Arc::new(SourceLocation { file, directory, line, column, inlined_at });
        self.locations.insert(self.text_of(node), location.clone());
        Some(location)
    }

    fn debug_text(&self, node: Token, key: &str) -> Option<Name> {
        let text = self.debug_field(node, key).filter(|field| field.kind == Kind::String)?;
        Some(self.name_of(text).into())
    }

    /// The token after `key` in the line that defines `node`.
    fn debug_field(&self, node: Token, key: &str) -> Option<Token> {
        let &Lazy::At(start) = self.nodes.get(self.text_of(node))? else { return None };
        let mut line = self.tokens[start..].iter().take_while(|token| !token.starts_line);
        line.find(|&&token| token.kind == Kind::Label && self.text_of(token) == key)?;
        line.next().copied()
    }
}
