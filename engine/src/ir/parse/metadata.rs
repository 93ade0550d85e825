use std::sync::Arc;

use super::lexer::Kind;
use super::{Lazy, Parser, Result};
use crate::ir::limits::MAX_NESTING;
use crate::ir::{Attachments, Identity, Metadata, MetadataNode};
use crate::source::Diagnostic;

/// The metadata without which the code would do something else.
const DECISIVE: [&str; 5] = [
    "nvvm.annotations",
    "llvm.module.flags",
    "callalign",
    "absolute_symbol",
    "reqd_work_group_size",
];

impl Parser<'_> {
    /// One `!name !0`.
    pub(super) fn attachment(&mut self, attachments: &mut Attachments) -> Result<()> {
        let token = self.expect_kind(Kind::Meta, "metadata")?;
        let name = self.name_of(token);
        if name == "dbg"
            && self.kind() == Kind::Meta
            && self.ahead(1).kind != Kind::Punctuation(b'(')
        {
            self.last_dbg = Some(self.bump());
            return Ok(());
        }
        let metadata = self.metadata_named(&name)?;
        // LLVM 24 dropped the target's name from this one.
        let name = if name == "atomic.ignore.denormal.mode" {
            "amdgpu.ignore.denormal.mode"
        } else {
            &name
        };
        attachments.0.push((name.into(), metadata));
        Ok(())
    }

    /// What follows `!name`. Pasted functions seldom come with their metadata, and most of it only
    /// gives hints, so a missing node is worth a word only where it decides what the code is.
    pub(super) fn metadata_named(&mut self, name: &str) -> Result<Metadata> {
        let start = self.position;
        let metadata = self.metadata()?;
        if !DECISIVE.contains(&name) {
            return Ok(metadata);
        }
        for &token in &self.tokens[start..self.position] {
            let node = self.text_of(token);
            if token.kind == Kind::Meta && !self.nodes.contains_key(node) {
                let message = format!("`{node}` is not defined, so `!{name}` has no effect here");
                self.warnings.push(Diagnostic::warning(self.span_of(token), message));
            }
        }
        Ok(metadata)
    }

    pub(super) fn metadata(&mut self) -> Result<Metadata> {
        self.eat_word("distinct");
        match self.kind() {
            Kind::Meta if self.ahead(1).kind == Kind::Punctuation(b'(') => {
                self.bump();
                self.skip_brackets().map(|()| Metadata::Omitted)
            }
            Kind::Meta => Ok(self.numbered_node()),
            Kind::Punctuation(b'!') => {
                let identity = Identity::Inline(self.bump().start);
                if self.kind() == Kind::String {
                    return self.string().map(Metadata::String);
                }
                self.expect(b'{')?;
                let operands = self.nested(|parser| parser.list(b'}', Self::metadata))?;
                Ok(Metadata::Node(Arc::new(MetadataNode { identity, operands })))
            }
            _ if self.eat_word("null") => Ok(Metadata::Omitted),
            _ => {
                let ty = self.ty()?;
                if self.kind() == Kind::Local {
                    self.bump();
                    return Ok(Metadata::Omitted);
                }
                // A node may outlive the symbol that it mentions, as when one function is cut out.
                let references = self.references.len();
                let constant = self.constant(&ty);
                self.references.truncate(references);
                Ok(Metadata::Constant(Arc::new(constant?)))
            }
        }
    }

    /// A node that is missing or too deep is left out.
    pub(super) fn numbered_node(&mut self) -> Metadata {
        let token = self.bump();
        let name = self.text_of(token);
        let (node, depth) = match self.nodes.get(name).cloned() {
            Some(Lazy::Read(read)) => read,
            Some(Lazy::At(position)) if self.depth < MAX_NESTING / 2 => {
                self.nodes.insert(name, Lazy::Reading);
                let (node, depth) = self.read_at(position, |parser| parser.nested(Self::metadata));
                let mut node = node.unwrap_or_else(|error| {
                    self.diagnostics.push(error);
                    Metadata::Omitted
                });
                if let Metadata::Node(shared) = &mut node
                    && let Some(own) = Arc::get_mut(shared)
                {
                    own.identity = Identity::Numbered(name.into());
                }
                self.nodes.insert(name, Lazy::Read((node.clone(), depth)));
                (node, depth)
            }
            _ => return Metadata::Omitted,
        };
        self.reach_depth(self.depth + depth, token).map_or(Metadata::Omitted, |()| node)
    }
}
