//! The blocks of a function, and the names within it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Kind, Token};
use super::{Parser, Result};
use crate::ir::{BlockId, Constant, ConstantKind, Function, Inst, InstId, Name, Type, Value};
use crate::source::Diagnostic;

/// Until the body is complete, a use of a later value is this plus its place in `Scope::forward`.
const FORWARD: usize = 1 << 31;

enum Local {
    Value(Value, Type),
    Block(BlockId),
}

#[derive(Default)]
pub struct Scope {
    locals: FxHashMap<Name, Local>,
    /// Names whose instructions had errors. Their uses would only repeat that.
    broken: FxHashSet<Name>,
    forward: Vec<(Token, Type)>,
    /// Until the body is complete, the blocks that instructions name are places in this list.
    labels: Vec<Token>,
    next_number: u64,
}

impl Parser<'_> {
    /// Gives `local` the name in `token`, or else the next number.
    fn define(&mut self, token: Option<Token>, local: Local) -> Result<Name> {
        let name: Name = match token {
            Some(token) => self.name_of(token).into(),
            None => self.scope.next_number.to_string().into(),
        };
        if let Ok(number) = name.parse::<u32>() {
            self.scope.next_number = self.scope.next_number.max(u64::from(number) + 1);
        }
        if self.scope.locals.contains_key(&name) {
            let error =
                self.error(token.unwrap_or(self.peek()), format!("`%{name}` is defined twice"));
            return Err(match name.parse::<u32>() {
                Ok(_) => error.with_note(
                    None,
                    "parameters, blocks and results without a name take the next number",
                ),
                Err(_) => error,
            });
        }
        self.scope.locals.insert(name.clone(), local);
        Ok(name)
    }

    pub(super) fn define_param(
        &mut self,
        token: Option<Token>,
        index: usize,
        ty: Type,
    ) -> Result<Name> {
        self.define(token, Local::Value(Value::Param(index), ty))
    }

    pub(super) fn typed_value(&mut self) -> Result<(Type, Value)> {
        let ty = self.ty()?;
        let value = self.value(&ty)?;
        Ok((ty, value))
    }

    pub(super) fn value(&mut self, ty: &Type) -> Result<Value> {
        if matches!(ty, Type::Metadata) {
            return Ok(Constant {
                ty: Type::Metadata,
                kind: ConstantKind::Metadata(self.metadata()?),
            }
            .into());
        }
        if self.kind() != Kind::Local {
            return self.constant(ty).map(Value::from);
        }
        // The next line's `%x =` is not the operand that this line lacks.
        if self.ahead(1).kind == Kind::Punctuation(b'=') {
            return Err(self.expected("a value"));
        }
        let token = self.bump();
        Ok(self.local(token, ty)?.unwrap_or_else(|| {
            self.scope.forward.push((token, ty.clone()));
            Value::Inst(InstId::new(FORWARD + self.scope.forward.len() - 1))
        }))
    }

    fn local(&self, token: Token, wanted: &Type) -> Result<Option<Value>> {
        let name = self.name_of(token);
        let ty = match self.scope.locals.get(&*name) {
            None => return Ok(None),
            Some(Local::Value(value, ty)) if ty == wanted => return Ok(Some(value.clone())),
            Some(Local::Value(_, ty)) => ty,
            Some(Local::Block(_)) => &Type::Label,
        };
        Err(self.error(token, format!("`%{name}` has type `{ty}`, but `{wanted}` is expected")))
    }

    pub(super) fn block_name(&mut self) -> Result<BlockId> {
        let token = self.expect_kind(Kind::Local, "the name of a block, starting with `%`")?;
        self.scope.labels.push(token);
        Ok(BlockId::new(self.scope.labels.len() - 1))
    }

    pub(super) fn label(&mut self) -> Result<BlockId> {
        self.expect_word("label")?;
        self.block_name()
    }

    pub(super) fn at_debug_record(&self) -> bool {
        self.kind() == Kind::Hash && self.text_of(self.peek()).starts_with("#dbg")
    }

    /// From after the opening brace to after the closing one.
    pub(super) fn body(&mut self, function: &mut Function) {
        let known_errors = self.diagnostics.len();
        let mut open = None;
        while !self.at(b'}') && !self.at_item() {
            let start = self.position;
            let is_clean = self.diagnostics.len() == known_errors;
            if let Err(error) = self.statement(function, &mut open, is_clean) {
                self.diagnostics.push(error);
                self.recover(start);
            }
        }
        if !self.eat(b'}') {
            self.diagnostics
                .push(Diagnostic::error(function.name_span, "this function lacks its closing `}`"));
        } else if self.diagnostics.len() == known_errors {
            match open {
                Some(block) => self.diagnostics.push(unterminated(function, block)),
                None if function.layout.is_empty() => {
                    self.diagnostics.push(Diagnostic::error(
                        function.name_span,
                        "a function needs at least one block",
                    ));
                }
                None => {}
            }
        }
        self.resolve_names(function);
    }

    /// Goes to the first line after the one at `start` that begins like a statement.
    fn recover(&mut self, start: usize) {
        let first = self.tokens[start];
        if first.kind == Kind::Local {
            self.scope.broken.insert(self.name_of(first).into());
        }
        self.position = start + 1;
        let mut open = 0usize;
        while !self.at_item() {
            let begins_statement = match self.kind() {
                Kind::Local => self.ahead(1).kind == Kind::Punctuation(b'='),
                Kind::Label => true,
                Kind::Punctuation(b'}') if open == 0 => return,
                Kind::Punctuation(b'}') => true,
                _ => matches!(
                    self.word(),
                    "br" | "ret" | "switch" | "unreachable" | "store" | "call" | "tail" | "fence"
                ),
            };
            if begins_statement && self.peek().starts_line {
                return;
            }
            open = open + usize::from(self.at(b'{')) - usize::from(self.at(b'}'));
            self.bump();
        }
    }

    /// `open` is the block that still lacks its terminator.
    fn statement(
        &mut self,
        function: &mut Function,
        open: &mut Option<BlockId>,
        is_clean: bool,
    ) -> Result<()> {
        let first = self.peek();
        if self.at_debug_record() {
            return self.debug_record();
        }
        if self.eat_word("uselistorder") {
            while !self.at(b'{') && !self.at_item() {
                self.bump();
            }
            return self.skip_brackets();
        }
        if first.kind == Kind::Label {
            self.bump();
            if let Some(block) = open.filter(|_| is_clean) {
                self.diagnostics.push(unterminated(function, block));
            }
            *open = Some(self.start_block(function, Some(first))?);
            return Ok(());
        }
        let block = match *open {
            Some(block) => block,
            None => *open.insert(self.start_block(function, None)?),
        };

        let name_token = (first.kind == Kind::Local).then(|| self.bump());
        if name_token.is_some() {
            self.expect(b'=')?;
        }
        let mut inst = self.instruction(block)?;
        self.last_dbg = None;
        while self.eat(b',') {
            self.attachment(&mut inst.metadata)?;
        }
        inst.span = self.span_from(first);
        self.keep_location(inst.span);
        inst.name = self.name_result(&inst, name_token, InstId::new(function.inst_capacity()))?;
        if inst.op.is_terminator() {
            *open = None;
        }
        let id = function.add_inst(inst);
        function[block].insts.push(id);
        Ok(())
    }

    fn name_result(
        &mut self,
        inst: &Inst,
        token: Option<Token>,
        id: InstId,
    ) -> Result<Option<Name>> {
        match (token, inst.ty.is_void()) {
            (None, true) => Ok(None),
            (Some(token), true) => {
                Err(self
                    .error(token, format!("this `{}` has no result to name", inst.op.keyword())))
            }
            (_, false) => {
                self.define(token, Local::Value(Value::Inst(id), inst.ty.clone())).map(Some)
            }
        }
    }

    fn start_block(&mut self, function: &mut Function, label: Option<Token>) -> Result<BlockId> {
        let name = self.define(label, Local::Block(BlockId::new(function.block_capacity())))?;
        let block = function.add_block(name, self.span_of(label.unwrap_or(self.peek())));
        function.layout.push(block);
        Ok(block)
    }

    fn resolve_names(&mut self, function: &mut Function) {
        let mut errors = Vec::new();
        for inst in &mut function.insts {
            for operand in &mut inst.operands {
                let Some(index) = operand.as_inst().and_then(|id| id.index().checked_sub(FORWARD))
                else {
                    continue;
                };
                let (token, ty) = &self.scope.forward[index];
                let name = self.name_of(*token);
                *operand = Constant::poison(ty.clone()).into();
                match self.local(*token, ty) {
                    Ok(Some(value)) => *operand = value,
                    Ok(None) if self.scope.broken.contains(&*name) => {}
                    Ok(None) => {
                        errors.push(self.error(*token, format!("`%{name}` is not defined")))
                    }
                    Err(error) => errors.push(error),
                }
            }
            for block in inst.op.blocks_mut() {
                let token = self.scope.labels[block.index()];
                let name = self.name_of(token);
                *block = match self.scope.locals.get(&*name) {
                    Some(Local::Block(found)) => *found,
                    _ => {
                        errors.push(self.error(token, format!("no block is named `%{name}`")));
                        inst.block
                    }
                };
            }
        }
        self.diagnostics.append(&mut errors);
    }
}

fn unterminated(function: &Function, block: BlockId) -> Diagnostic {
    let block = &function[block];
    let span = block.insts.last().map_or(block.span, |&last| function[last].span);
    Diagnostic::error(
        span,
        format!("block `%{}` must end in a terminator, such as `br` or `ret`", block.name),
    )
}
