//! What stands at the top level of a file.

use std::sync::Arc;

use super::lexer::{Kind, Token};
use super::{Parser, Result};
use crate::ir::module::SymbolIndex;
use crate::ir::{
    Alias, Attachments, Attribute, AttributeValue, DataLayout, Function, Global, Linkage, Name,
    Param, Symbol, Type, Visibility, split_triple,
};
use crate::source::{Diagnostic, Span};

/// A mention of an `@name`.
pub struct Reference {
    pub name: Name,
    pub span: Span,
    /// Where the text expects the symbol to be; `None` for a callee.
    pub address_space: Option<u32>,
}

/// The keywords that open a function and a variable alike.
struct Prefix {
    linkage: Option<Linkage>,
    visibility: Visibility,
    dso_local: bool,
}

impl Parser<'_> {
    pub(super) fn items(&mut self) {
        while self.kind() != Kind::End {
            let start = self.position;
            if let Err(error) = self.item() {
                self.diagnostics.push(error);
                self.position = start + 1;
                self.skip_to_item();
            }
        }
        self.check_references();
    }

    /// Whether the next token can only start a top-level item.
    pub(super) fn at_item(&self) -> bool {
        let assigns = self.ahead(1).kind == Kind::Punctuation(b'=');
        match self.kind() {
            Kind::Global | Kind::Meta | Kind::Comdat => assigns,
            Kind::Local => assigns && self.text_of(self.ahead(2)) == "type",
            Kind::Word => match self.word() {
                "target" => self.ahead(1).kind == Kind::Word,
                word => matches!(
                    word,
                    "define" | "declare" | "attributes" | "source_filename" | "module"
                ),
            },
            kind => kind == Kind::End,
        }
    }

    fn skip_to_item(&mut self) {
        while !self.at_item() {
            self.bump();
        }
    }

    fn item(&mut self) -> Result<()> {
        match self.kind() {
            _ if self.at(b'^') || self.word().starts_with("uselistorder") => self.skip_item(),
            _ if !self.at_item() => {
                let error = self.unexpected("a function, a global or another top-level item");
                return Err(match self.kind() {
                    Kind::Local => {
                        error.with_note(None, "instructions belong inside `define … { … }`")
                    }
                    _ => error,
                });
            }
            Kind::Global => self.variable()?,
            Kind::Local => {
                let start = self.position;
                self.type_members = 0;
                self.named_type()?;
                self.position = start + 2;
                self.skip_item();
            }
            Kind::Meta
                if self.text_of(self.peek())[1..]
                    .starts_with(|first: char| first.is_ascii_digit()) =>
            {
                self.skip_item()
            }
            Kind::Meta => {
                let name = self.name_of(self.peek());
                self.position += 2;
                let nodes = self.metadata_named(&name)?.operands().to_vec();
                // A second list of the same name continues the first.
                let lists = &mut self.module.named_metadata;
                match lists.iter_mut().find(|(known, _)| **known == *name) {
                    Some((_, list)) => list.extend(nodes),
                    None => lists.push((name.into(), nodes)),
                }
            }
            Kind::Comdat => {
                let name = self.name_of(self.peek());
                self.position += 2;
                self.expect_word("comdat")?;
                let selection = self.expect_kind(Kind::Word, "a selection kind such as `any`")?;
                self.module.comdats.insert(name.into(), self.text_of(selection).into());
            }
            _ => self.keyword_item()?,
        }
        Ok(())
    }

    /// Passes over a definition that is read elsewhere or not at all, to the end of its last line.
    fn skip_item(&mut self) {
        self.bump();
        while !self.at_item()
            && (!self.peek().starts_line || self.kind() == Kind::Punctuation(b'{'))
        {
            if !matches!(self.kind(), Kind::Punctuation(b'(' | b'[' | b'{')) {
                self.bump();
            } else if let Err(error) = self.skip_brackets() {
                self.diagnostics.push(error);
            }
        }
    }

    fn keyword_item(&mut self) -> Result<()> {
        match self.word() {
            "define" | "declare" => self.function()?,
            "attributes" => {
                self.bump();
                if self.kind() != Kind::Hash {
                    return Err(self.expected("a group such as `#0`"));
                }
                self.group()?;
                self.expect(b'=')?;
                self.skip_brackets()?;
            }
            "module" => {
                self.bump();
                self.expect_word("asm")?;
                let line = self.string()?;
                self.module.inline_asm.push(line.to_string());
            }
            "target" => self.target()?,
            _ => self.skip_item(),
        }
        Ok(())
    }

    fn target(&mut self) -> Result<()> {
        self.bump();
        let is_triple = self.eat_word("triple");
        if !is_triple && !self.eat_word("datalayout") {
            return Err(self.expected("`triple` or `datalayout`"));
        }
        self.expect(b'=')?;
        let (token, text) = (self.peek(), self.string()?);
        if is_triple {
            let (triple, cpu) = split_triple(&text);
            (self.module.triple, self.module.cpu) = (Some((triple, self.span_of(token))), cpu);
        } else {
            self.module.layout = DataLayout::parse(&text).map_err(|part| {
                self.error(token, format!("`{part}` makes no sense in a data layout"))
            })?;
        }
        if let Some(layout) =
            self.module.triple.as_ref().and_then(|(triple, _)| DataLayout::for_triple(triple))
        {
            self.module.layout = layout;
        }
        Ok(())
    }

    fn prefix(&mut self) -> Prefix {
        let linkage = self.eat_keyword(Linkage::from_keyword);
        let dso_local = self.eat_word("dso_local");
        self.eat_word("dso_preemptable");
        let visibility = self.eat_keyword(Visibility::from_keyword).unwrap_or(Visibility::Default);
        _ = self.eat_word("dllimport") || self.eat_word("dllexport");
        Prefix { linkage, visibility, dso_local }
    }

    fn skip_unnamed_addr(&mut self) -> bool {
        self.eat_word("unnamed_addr") || self.eat_word("local_unnamed_addr")
    }

    fn declare(&mut self, token: Token, index: SymbolIndex) -> Result<Name> {
        let name: Name = self.name_of(token).into();
        let earlier = match self.module.symbol(&name) {
            Some(Symbol::Function(function)) => function.name_span,
            Some(Symbol::Global(global)) => global.span,
            Some(Symbol::Alias(alias)) => alias.span,
            None => {
                self.module.symbols.insert(name.clone(), index);
                return Ok(name);
            }
        };
        Err(self
            .error(token, format!("`@{name}` is defined twice"))
            .with_note(earlier, "first here"))
    }

    fn variable(&mut self) -> Result<()> {
        let first = self.bump();
        self.bump();
        let prefix = self.prefix();
        let linkage = prefix.linkage.unwrap_or(Linkage::External);
        let thread_local = self.eat_word("thread_local");
        if thread_local && self.at(b'(') {
            self.skip_brackets()?;
        }
        self.skip_unnamed_addr();
        if self.word() == "ifunc" {
            return Err(self.error(self.peek(), "no GPU's loader can resolve an `ifunc`"));
        }
        if self.eat_word("alias") {
            return self.alias(first, prefix);
        }
        let address_space = self.address_space()?.unwrap_or(0);
        let externally_initialized = self.eat_word("externally_initialized");
        let is_constant = self.eat_word("constant");
        if !is_constant && !self.eat_word("global") {
            return Err(self.expected("`global` or `constant`"));
        }
        let ty = self.ty()?;
        let initializer = match prefix.linkage {
            Some(Linkage::External | Linkage::ExternWeak) => None,
            _ => Some(self.constant(&ty)?),
        };
        let (mut attributes, mut align, mut metadata) = (Vec::new(), None, Attachments::default());
        while self.eat(b',') {
            if self.kind() == Kind::Meta {
                self.attachment(&mut metadata)?;
            } else if self.eat_word("align") {
                align = Some(self.alignment()?);
            } else if self.word().contains("sanitize_") {
                self.bump();
            } else if !self.placement(first, &mut attributes)? {
                return Err(self.expected("a property of the variable"));
            }
        }
        self.attributes_into(&mut attributes)?;
        let name = self.declare(first, SymbolIndex::Global(self.module.globals.len()))?;
        self.module.globals.push(Global {
            name,
            span: self.span_from(first),
            linkage,
            visibility: prefix.visibility,
            dso_local: prefix.dso_local,
            address_space,
            is_constant,
            externally_initialized,
            thread_local,
            ty,
            initializer,
            align,
            attributes: attributes.into_iter().collect(),
            metadata,
        });
        Ok(())
    }

    fn alias(&mut self, first: Token, prefix: Prefix) -> Result<()> {
        self.ty()?;
        self.expect(b',')?;
        // An expression comes without its type.
        let aliasee = match self.word() {
            "bitcast" | "getelementptr" | "addrspacecast" | "inttoptr" => {
                self.expression("an address")?
            }
            _ => self.typed_constant()?,
        };
        while self.eat(b',') && self.placement(first, &mut Vec::new())? {}
        let name = self.declare(first, SymbolIndex::Alias(self.module.aliases.len()))?;
        self.module.aliases.push(Alias {
            name,
            span: self.span_from(first),
            linkage: prefix.linkage.unwrap_or(Linkage::External),
            visibility: prefix.visibility,
            dso_local: prefix.dso_local,
            aliasee,
        });
        Ok(())
    }

    /// One remark on how `symbol` goes into an object file, if one follows.
    fn placement(&mut self, symbol: Token, attributes: &mut Vec<Attribute>) -> Result<bool> {
        let name = self.word();
        let value = match name {
            "section" | "partition" | "code_model" | "gc" => {
                self.bump();
                AttributeValue::Text(self.string()?)
            }
            "comdat" => {
                self.bump();
                let group = match self.at(b'(') {
                    true => {
                        self.bracketed(|parser| parser.expect_kind(Kind::Comdat, "a `$name`"))?
                    }
                    false => symbol,
                };
                AttributeValue::Text(self.name_of(group).into())
            }
            "prefix" | "prologue" | "personality" => {
                self.bump();
                self.typed_constant()?;
                AttributeValue::None
            }
            _ => return Ok(false),
        };
        attributes.push(Attribute { name: name.into(), value });
        Ok(true)
    }

    pub(super) fn function(&mut self) -> Result<()> {
        let (has_body, first) = (self.word() == "define", self.bump());
        let mut metadata = Attachments::default();
        while self.kind() == Kind::Meta {
            self.attachment(&mut metadata)?;
        }
        let prefix = self.prefix();
        let calling_conv = self.calling_conv()?;
        let result_attributes = self.attributes()?;
        let result = self.ty()?;
        let name_token =
            self.expect_kind(Kind::Global, "the function's name, starting with `@`")?;
        let mut function = Function {
            name: self.declare(name_token, SymbolIndex::Function(self.module.functions.len()))?,
            name_span: self.span_of(name_token),
            span: self.span_of(first),
            linkage: prefix.linkage.unwrap_or(Linkage::External),
            visibility: prefix.visibility,
            dso_local: prefix.dso_local,
            calling_conv,
            result,
            result_attributes,
            params: Vec::new(),
            variadic: false,
            attributes: Default::default(),
            metadata,
            error: None,
            layout: Vec::new(),
            blocks: Vec::new(),
            insts: Vec::new(),
        };
        let known_errors = self.diagnostics.len();
        self.scope = Default::default();
        self.last_dbg = None;
        match self.signature(&mut function, name_token, has_body) {
            Ok(()) if has_body => {
                self.keep_location(function.name_span);
                self.body(&mut function);
            }
            Ok(()) => {}
            Err(error) => {
                self.diagnostics.push(error);
                self.skip_to_item();
            }
        }
        function.span = self.span_from(first);
        function.error = self.diagnostics.get(known_errors).filter(|_| has_body).cloned();
        self.module.functions.push(function.into());
        Ok(())
    }

    /// From the parameters to the opening brace.
    fn signature(&mut self, function: &mut Function, name: Token, has_body: bool) -> Result<()> {
        self.expect(b'(')?;
        self.list(b')', |parser| {
            function.variadic = parser.eat_word("...");
            if function.variadic {
                return Ok(());
            }
            let first = parser.peek();
            let (ty, attributes) = (parser.ty()?, parser.attributes()?);
            if matches!(ty, Type::Void | Type::Function(_)) {
                return Err(parser.error(first, format!("a parameter cannot have type `{ty}`")));
            }
            let token = (parser.kind() == Kind::Local).then(|| parser.bump());
            let name = parser.define_param(token, function.params.len(), ty.clone())?;
            function.params.push(Param { ty, name, attributes, span: parser.span_from(first) });
            Ok(())
        })?;
        let mut attributes = Vec::new();
        loop {
            self.attributes_into(&mut attributes)?;
            if has_body && self.kind() == Kind::Meta {
                self.attachment(&mut function.metadata)?;
            } else if !self.skip_unnamed_addr()
                && self.address_space()?.is_none()
                && !self.placement(name, &mut attributes)?
            {
                break;
            }
        }
        function.attributes = attributes.into_iter().collect();
        if has_body && !self.eat(b'{') { Err(self.expected("an attribute or `{`")) } else { Ok(()) }
    }

    pub(super) fn check_references(&mut self) {
        for Reference { name, span, address_space } in std::mem::take(&mut self.references) {
            let message = match (self.module.symbol(&name), address_space) {
                (None, None) if name.starts_with("llvm.") => continue,
                (None, _) => format!("`@{name}` is neither defined nor declared"),
                (Some(Symbol::Global(global)), Some(space)) if global.address_space != space => {
                    format!(
                        "`@{name}` has type `{}`, but `{}` is expected",
                        Type::Ptr(global.address_space),
                        Type::Ptr(space)
                    )
                }
                _ => continue,
            };
            let error = Diagnostic::error(span, message);
            let functions = &mut self.module.functions;
            let around = functions.partition_point(|function| function.span.end < span.end);
            if let Some(function) =
                functions.get_mut(around).filter(|function| function.span.start < span.start)
            {
                Arc::make_mut(function).error.get_or_insert_with(|| error.clone());
            }
            self.diagnostics.push(error);
        }
    }
}
