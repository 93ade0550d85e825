use std::sync::Arc;

use smallvec::SmallVec;

use super::lexer::{Kind, Token};
use super::{Parser, Result};
use crate::ir::typing::result_type;
use crate::ir::{
    Access, AtomicOp, Attachments, BinaryOp, BlockId, Call, Callee, CastOp, Constant, ConstantKind,
    Flags, FloatPredicate, FunctionType, InlineAsm, Inst, IntPredicate, Name, Op, Ordering, Type,
    Value,
};
use crate::source::Diagnostic;

/// What has been read of one instruction.
#[derive(Default)]
struct Parts {
    operands: SmallVec<[Value; 2]>,
    types: SmallVec<[Type; 4]>,
    /// The type of the result, where the operands do not decide it.
    stated: Option<Type>,
    flags: Flags,
}

impl Parts {
    fn push(&mut self, (ty, value): (Type, Value)) {
        self.types.push(ty);
        self.operands.push(value);
    }
}

impl Parser<'_> {
    /// From the opcode up to the metadata.
    pub(super) fn instruction(&mut self, block: BlockId) -> Result<Inst> {
        let (first, mut parts) = (self.peek(), Parts::default());
        let op = match self.pure_opcode()? {
            Some((op, flags)) => {
                parts.flags = flags;
                self.pure_operands(op, &mut parts)?
            }
            None => self.other_instruction(&mut parts)?,
        };
        let span = self.span_from(first);
        let typed: SmallVec<[_; 4]> =
            parts.types.iter().zip(parts.operands.iter().map(Value::as_constant)).collect();
        let ty = result_type(&op, &typed, parts.stated.as_ref())
            .map_err(|message| Diagnostic::error(span, message))?;
        drop(typed);
        let Parts { operands, flags, .. } = parts;
        Ok(Inst {
            op,
            ty,
            operands,
            flags,
            name: None,
            span,
            block,
            metadata: Attachments::default(),
        })
    }

    /// The opcode, flags and predicate of an operation that may also be a constant expression. The
    /// caller fills in the type of a `getelementptr` and the mask of a shuffle.
    pub(super) fn pure_opcode(&mut self) -> Result<Option<(Op, Flags)>> {
        let read = |word: &str| match word {
            "getelementptr" => Some(Op::GetElementPtr(Type::Void)),
            "icmp" => Some(Op::ICmp(IntPredicate::Eq)),
            "fcmp" => Some(Op::FCmp(FloatPredicate::False)),
            "fneg" => Some(Op::FNeg),
            "select" => Some(Op::Select),
            "extractelement" => Some(Op::ExtractElement),
            "insertelement" => Some(Op::InsertElement),
            "shufflevector" => Some(Op::ShuffleVector(Arc::default())),
            _ => BinaryOp::from_keyword(word)
                .map(Op::Binary)
                .or_else(|| CastOp::from_keyword(word).map(Op::Cast)),
        };
        let Some(mut op) = self.eat_keyword(read) else { return Ok(None) };
        let flags = self.flags();
        match &mut op {
            Op::ICmp(predicate) => {
                *predicate = self.expect_keyword(
                    IntPredicate::from_keyword,
                    "a predicate such as `eq` or `slt`",
                )?
            }
            Op::FCmp(predicate) => {
                *predicate = self.expect_keyword(
                    FloatPredicate::from_keyword,
                    "a predicate such as `oeq` or `olt`",
                )?
            }
            _ => {}
        }
        Ok(Some((op, flags)))
    }

    fn flags(&mut self) -> Flags {
        let read = |word: &str| {
            Some(match word {
                "nuw" => Flags::NUW,
                "nsw" => Flags::NSW,
                "exact" => Flags::EXACT,
                "disjoint" => Flags::DISJOINT,
                "nneg" => Flags::NNEG,
                "samesign" => Flags::SAMESIGN,
                "inbounds" => Flags::INBOUNDS | Flags::NUSW,
                "nusw" => Flags::NUSW,
                "nnan" => Flags::NNAN,
                "ninf" => Flags::NINF,
                "nsz" => Flags::NSZ,
                "arcp" => Flags::ARCP,
                "contract" => Flags::CONTRACT,
                "afn" => Flags::AFN,
                "reassoc" => Flags::REASSOC,
                "fast" => Flags::FAST,
                _ => return None,
            })
        };
        std::iter::from_fn(|| self.eat_keyword(read)).collect()
    }

    /// Takes a comma, unless it is the one before the metadata.
    fn eat_operand_comma(&mut self) -> bool {
        self.at(b',') && self.ahead(1).kind != Kind::Meta && self.eat(b',')
    }

    fn typed_operands(&mut self, count: usize, parts: &mut Parts) -> Result<()> {
        for index in 0..count {
            if index > 0 {
                self.expect(b',')?;
            }
            parts.push(self.typed_value()?);
        }
        Ok(())
    }

    fn pure_operands(&mut self, mut op: Op, parts: &mut Parts) -> Result<Op> {
        match &mut op {
            Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) => {
                self.typed_operands(1, parts)?;
                self.expect(b',')?;
                let ty = parts.types[0].clone();
                let right = self.value(&ty)?;
                parts.push((ty, right));
            }
            Op::Cast(cast) => {
                let start = self.position;
                self.typed_operands(1, parts)?;
                self.expect_word("to")?;
                let to = self.ty()?;
                // Only a byte type can be bitcast to a pointer, or from one.
                let is_byte_type = |token: &super::Token| {
                    self.text_of(*token)
                        .strip_prefix('b')
                        .is_some_and(|it| it.parse::<u32>().is_ok())
                };
                if *cast == CastOp::Bitcast
                    && self.tokens[start..self.position].iter().any(is_byte_type)
                {
                    if to.is_pointer() {
                        *cast = CastOp::IntToPtr;
                    } else if parts.types[0].is_pointer() {
                        *cast = CastOp::PtrToInt;
                    }
                }
                parts.stated = Some(to);
            }
            Op::GetElementPtr(source) => {
                *source = self.ty()?;
                self.expect(b',')?;
                self.typed_operands(1, parts)?;
                while self.eat_operand_comma() {
                    self.typed_operands(1, parts)?;
                }
            }
            Op::ShuffleVector(lanes) => {
                self.typed_operands(2, parts)?;
                self.expect(b',')?;
                let (first, mask) = (self.peek(), self.typed_constant()?);
                *lanes = self.shuffle_mask(&mask, first)?;
            }
            Op::FNeg => self.typed_operands(1, parts)?,
            Op::ExtractElement => self.typed_operands(2, parts)?,
            _ => self.typed_operands(3, parts)?,
        }
        Ok(op)
    }

    pub(super) fn shuffle_mask(
        &mut self,
        mask: &Constant,
        first: Token,
    ) -> Result<Arc<[Option<u32>]>> {
        let lane = |index| match mask.member(index)? {
            lane if lane.is_undef_or_poison() => Some(None),
            lane => Some(Some(lane.as_u64()? as u32)),
        };
        let is_mask = mask.ty.is_vector() && *mask.ty.scalar() == Type::I32;
        let lanes = is_mask.then(|| (0..mask.ty.member_count()).map(lane).collect()).flatten();
        let lanes = lanes
            .ok_or_else(|| self.error(first, "a shuffle mask is a constant vector of `i32`"))?;
        self.imply_lanes(&mask.ty, first).map(|()| lanes)
    }

    fn other_instruction(&mut self, parts: &mut Parts) -> Result<Op> {
        let (word, first) = (self.word(), self.bump());
        match word {
            "load" | "store" | "atomicrmw" | "cmpxchg" => self.memory_access(word, parts),
            "fence" => {
                let scope = self.sync_scope()?;
                Ok(Op::Fence { scope, ordering: self.ordering(word)? })
            }
            "alloca" => self.alloca(parts),
            "call" => self.call(word, parts),
            "tail" | "musttail" | "notail" => {
                self.expect_word("call")?;
                self.call(word, parts)
            }
            "phi" => self.phi(parts),
            "freeze" => self.typed_operands(1, parts).map(|()| Op::Freeze),
            "extractvalue" => {
                self.typed_operands(1, parts)?;
                self.member_indices().map(Op::ExtractValue)
            }
            "insertvalue" => {
                self.typed_operands(2, parts)?;
                self.member_indices().map(Op::InsertValue)
            }
            "va_arg" => {
                self.typed_operands(1, parts)?;
                self.expect(b',')?;
                parts.stated = Some(self.ty()?);
                Ok(Op::VaArg)
            }
            "ret"
                if self.word() == "void"
                    && !matches!(self.ahead(1).kind, Kind::Punctuation(b'(')) =>
            {
                self.bump();
                Ok(Op::Ret)
            }
            "ret" => self.typed_operands(1, parts).map(|()| Op::Ret),
            "br" if self.word() == "label" => self.label().map(Op::Br),
            "br" => {
                self.typed_operands(1, parts)?;
                let mut target = || self.expect(b',').and_then(|()| self.label());
                Ok(Op::CondBr([target()?, target()?]))
            }
            "switch" => self.switch(parts),
            "unreachable" => Ok(Op::Unreachable),
            _ => self.unsupported_instruction(first, parts),
        }
    }

    fn member_indices(&mut self) -> Result<SmallVec<[u32; 4]>> {
        let mut indices = SmallVec::new();
        self.expect(b',')?;
        while indices.is_empty() || self.eat_operand_comma() {
            indices.push(self.number("an index without a type")?);
        }
        Ok(indices)
    }

    fn sync_scope(&mut self) -> Result<Option<Name>> {
        if !self.eat_word("syncscope") {
            return Ok(None);
        }
        Ok(Some(self.bracketed(Self::string)?).filter(|scope| !scope.is_empty()))
    }

    fn ordering(&mut self, operation: &str) -> Result<Ordering> {
        use Ordering::*;
        let token = self.peek();
        let ordering = self.expect_keyword(
            Ordering::from_keyword,
            "an ordering such as `monotonic` or `seq_cst`",
        )?;
        let impossible: &[Ordering] = match operation {
            "load" => &[Release, AcqRel],
            "store" => &[Acquire, AcqRel],
            "fence" => &[Unordered, Monotonic],
            "failed cmpxchg" => &[Unordered, Release, AcqRel],
            _ => &[Unordered],
        };
        if impossible.contains(&ordering) {
            let message = format!("no {operation} can be `{}`", ordering.keyword());
            return Err(self.error(token, message));
        }
        Ok(ordering)
    }

    fn memory_access(&mut self, word: &str, parts: &mut Parts) -> Result<Op> {
        let is_atomic = self.eat_word("atomic") || matches!(word, "atomicrmw" | "cmpxchg");
        let weak = self.eat_word("weak");
        let mut access = Access { volatile: self.eat_word("volatile"), ..Access::default() };
        let mut operation = None;
        let operand_count = match word {
            "load" => {
                parts.stated = Some(self.ty()?);
                self.expect(b',')?;
                1
            }
            "atomicrmw" => {
                // What is atomic as a whole is atomic lane by lane.
                self.eat_word("elementwise");
                // Every target computes `maxnum` as `maximumnum`.
                let read = |word: &str| {
                    AtomicOp::from_keyword(word.strip_suffix("imumnum").unwrap_or(word))
                };
                operation = Some(self.expect_keyword(read, "an operation such as `add`")?);
                2
            }
            "store" => 2,
            _ => 3,
        };
        self.typed_operands(operand_count, parts)?;
        if is_atomic {
            access.scope = self.sync_scope()?;
            access.ordering = Some(self.ordering(word)?);
        }
        let failure = (word == "cmpxchg").then(|| self.ordering("failed cmpxchg")).transpose()?;
        if self.eat_operand_comma() {
            self.expect_word("align")?;
            access.align = Some(self.alignment()?);
        }
        Ok(match (operation, failure) {
            (Some(operation), _) => Op::AtomicRmw(operation, access),
            (_, Some(failure)) => Op::CmpXchg { access, failure, weak },
            _ if word == "load" => Op::Load(access),
            _ => Op::Store(access),
        })
    }

    fn alloca(&mut self, parts: &mut Parts) -> Result<Op> {
        while self.eat_word("inalloca") || self.eat_word("swifterror") {}
        let allocated = self.ty()?;
        let (mut count, mut align, mut space) = ((Type::I32, Value::int(Type::I32, 1)), None, 0);
        while self.eat_operand_comma() {
            if self.eat_word("align") {
                align = Some(self.alignment()?);
            } else if let Some(stated) = self.address_space()? {
                space = stated;
            } else {
                count = self.typed_value()?;
            }
        }
        parts.push(count);
        parts.stated = Some(Type::Ptr(space));
        Ok(Op::Alloca { allocated, align })
    }

    fn phi(&mut self, parts: &mut Parts) -> Result<Op> {
        parts.flags = self.flags();
        let ty = self.ty()?;
        let mut blocks = Vec::new();
        while if blocks.is_empty() { self.at(b'[') } else { self.eat_operand_comma() } {
            self.expect(b'[')?;
            parts.push((ty.clone(), self.value(&ty)?));
            self.expect(b',')?;
            blocks.push(self.block_name()?);
            self.expect(b']')?;
        }
        parts.stated = Some(ty);
        Ok(Op::Phi(blocks))
    }

    fn switch(&mut self, parts: &mut Parts) -> Result<Op> {
        self.typed_operands(1, parts)?;
        self.expect(b',')?;
        let mut targets = vec![self.label()?];
        self.expect(b'[')?;
        while !self.eat(b']') {
            let case = self.typed_constant()?;
            parts.push((case.ty.clone(), case.into()));
            self.expect(b',')?;
            targets.push(self.label()?);
        }
        Ok(Op::Switch(targets))
    }

    /// `first_word` is `call`, or the `tail`, `musttail` or `notail` before it.
    fn call(&mut self, first_word: &str, parts: &mut Parts) -> Result<Op> {
        parts.flags = self.flags();
        let calling_conv = self.calling_conv()?;
        let result_attributes = self.attributes()?;
        let pointer = Type::Ptr(self.address_space()?.unwrap_or(0));
        let written = self.ty()?;
        let (callee, address) = self.callee(&pointer)?;
        self.expect(b'(')?;
        let arg_attributes = self.list(b')', |parser| {
            let (ty, attributes) = (parser.ty()?, parser.attributes()?);
            let value = parser.value(&ty)?;
            parts.push((ty, value));
            Ok(attributes)
        })?;
        let signature = match written {
            Type::Function(signature) => signature,
            result => {
                Arc::new(FunctionType { result, params: parts.types.to_vec(), variadic: false })
            }
        };
        if let Some(address) = address {
            parts.push((pointer, address));
        }
        let attributes = self.attributes()?;
        let bundles = if self.eat(b'[') { self.list(b']', Self::bundle)? } else { Vec::new() };
        Ok(Op::Call(Arc::new(Call {
            callee,
            signature,
            calling_conv,
            tail: matches!(first_word, "tail" | "musttail"),
            must_tail: first_word == "musttail",
            attributes,
            result_attributes,
            arg_attributes,
            bundles,
        })))
    }

    /// The tag of an operand bundle.
    fn bundle(&mut self) -> Result<Name> {
        let tag = self.string()?;
        self.skip_brackets().map(|()| tag)
    }

    /// With the address if the call is indirect.
    fn callee(&mut self, pointer: &Type) -> Result<(Callee, Option<Value>)> {
        if self.kind() == Kind::Global {
            let token = self.bump();
            return Ok((Callee::Direct(self.refer_to(token, None)), None));
        }
        if self.eat_word("asm") {
            let side_effects = self.eat_word("sideeffect");
            while self.eat_word("alignstack")
                || self.eat_word("inteldialect")
                || self.eat_word("unwind")
            {}
            let text = self.string()?.to_string();
            self.expect(b',')?;
            let constraints = self.string()?.to_string();
            return Ok((Callee::Asm(InlineAsm { text, constraints, side_effects }), None));
        }
        let address = self.value(pointer)?;
        Ok(match address.as_constant().map(|constant| &constant.kind) {
            Some(ConstantKind::Global(name)) => (Callee::Direct(name.clone()), None),
            _ => (Callee::Indirect, Some(address)),
        })
    }

    /// Reads only as much of exception handling and computed branches as the verifier needs.
    fn unsupported_instruction(&mut self, first: Token, parts: &mut Parts) -> Result<Op> {
        const TERMINATORS: [&str; 7] =
            ["invoke", "callbr", "resume", "indirectbr", "catchswitch", "catchret", "cleanupret"];
        const PADS: [&str; 3] = ["landingpad", "catchpad", "cleanuppad"];
        let word = self.text_of(first);
        let Some(&keyword) = TERMINATORS.iter().chain(&PADS).find(|known| **known == word) else {
            return Err(self.error(first, format!("expected an instruction, found `{word:.40}`")));
        };
        parts.stated = Some(match keyword {
            "invoke" | "callbr" => match self.call(keyword, parts)? {
                Op::Call(call) => call.signature.result.clone(),
                _ => Type::Void,
            },
            "landingpad" => self.ty()?,
            "catchswitch" | "catchpad" | "cleanuppad" => Type::Token,
            _ => Type::Void,
        });
        let mut successors = Vec::new();
        let continues =
            |word| matches!(word, "to" | "unwind" | "label" | "cleanup" | "catch" | "filter");
        while !self.peek().starts_line || continues(self.word()) || self.at(b'[') || self.at(b']') {
            if self.word() == "label" {
                successors.push(self.label()?);
            } else {
                self.bump();
            }
        }
        let is_terminator = TERMINATORS.contains(&keyword);
        successors.retain(|_| is_terminator);
        Ok(Op::Unsupported { keyword, is_terminator, successors })
    }
}
