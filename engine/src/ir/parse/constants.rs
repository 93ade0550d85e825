use num_bigint::BigInt;

use super::items::Reference;
use super::lexer::{Kind, Token, unescape};
use super::{Parser, Result, floats};
use crate::ir::limits::{MAX_IMPLIED_LANES, MAX_INT_BITS};
use crate::ir::typing::result_type;
use crate::ir::{CastOp, Constant, ConstantKind, Op, Type};
use crate::source::Diagnostic;

impl Parser<'_> {
    pub(super) fn typed_constant(&mut self) -> Result<Constant> {
        let ty = self.ty()?;
        self.constant(&ty)
    }

    pub(super) fn constant(&mut self, ty: &Type) -> Result<Constant> {
        let first = self.peek();
        let constant = match self.kind() {
            Kind::Number => return self.literal(ty),
            Kind::Global => self.global_address(ty)?,
            Kind::Word => self.nested(|parser| parser.keyword_constant(ty))?,
            Kind::Punctuation(b'<' | b'[' | b'{') => self.nested(|parser| parser.aggregate(ty))?,
            _ => return Err(self.expected(&format!("a value of type `{ty}`"))),
        };
        if constant.ty != *ty {
            let message =
                format!("this constant has type `{}`, but `{ty}` is expected", constant.ty);
            return Err(Diagnostic::error(self.span_from(first), message));
        }
        Ok(constant)
    }

    fn global_address(&mut self, ty: &Type) -> Result<Constant> {
        let token = self.bump();
        let Type::Ptr(space) = ty else {
            return Err(self.error(token, format!("a global is a pointer, but `{ty}` is expected")));
        };
        Ok(Constant {
            ty: ty.clone(),
            kind: ConstantKind::Global(self.refer_to(token, Some(*space))),
        })
    }

    /// Notes a mention of a global, to be checked once all are known.
    pub(super) fn refer_to(&mut self, token: Token, address_space: Option<u32>) -> crate::ir::Name {
        let name: crate::ir::Name = self.name_of(token).into();
        self.references.push(Reference {
            name: name.clone(),
            span: self.span_of(token),
            address_space,
        });
        name
    }

    fn literal(&mut self, ty: &Type) -> Result<Constant> {
        let token = self.bump();
        let text = self.text_of(token);
        let constant = match ty {
            Type::Int(_) => integer(text).map(|value| Constant::int(ty.clone(), value)),
            Type::Float(kind) => floats::bits(text, *kind)
                .map(|bits| Constant { ty: ty.clone(), kind: ConstantKind::Float(bits) }),
            _ => None,
        };
        constant.ok_or_else(|| {
            let hint = match ty {
                Type::Int(_) if text.starts_with("0x") => {
                    "; a hexadecimal integer starts with `u0x`"
                }
                Type::Float(_) if integer(text).is_some() => "; a float needs a decimal point",
                Type::Vector(..) => "; write `splat (…)` for the same value in every lane",
                _ => "",
            };
            self.error(token, format!("`{text:.40}` is not a constant of type `{ty}`{hint}"))
        })
    }

    fn keyword_constant(&mut self, ty: &Type) -> Result<Constant> {
        let (first, word) = (self.peek(), self.word());
        let of_kind = |kind| Constant { ty: ty.clone(), kind };
        let constant = match word {
            "true" | "false" => Constant::int(Type::I1, u8::from(word == "true")),
            "null" if matches!(ty, Type::Ptr(_)) => Constant::zero(ty.clone()),
            "none" if *ty == Type::Token => Constant::zero(ty.clone()),
            "zeroinitializer" => Constant::zero(ty.clone()),
            "undef" => of_kind(ConstantKind::Undef),
            "poison" => of_kind(ConstantKind::Poison),
            "c" => {
                self.bump();
                let token = self.expect_kind(Kind::String, "a string")?;
                let text = self.text_of(token);
                let bytes = unescape(&text[1..text.len() - 1]);
                let ty = Type::Array(bytes.len() as u64, Type::I8.into());
                return Ok(Constant { ty, kind: ConstantKind::Bytes(bytes) });
            }
            "splat" if ty.is_vector() => {
                self.bump();
                let lane = self.bracketed(Self::typed_constant)?;
                self.imply_lanes(ty, first)?;
                let ty = ty.with_scalar(lane.ty.scalar().clone());
                return Ok(if lane.ty.is_vector() { lane } else { lane.splat(ty) });
            }
            "dso_local_equivalent" | "no_cfi" => {
                self.bump();
                return self.constant(ty);
            }
            "blockaddress" | "ptrauth" => {
                self.bump();
                self.skip_brackets()?;
                return Ok(of_kind(ConstantKind::Unsupported(word.into())));
            }
            _ => return self.expression(&format!("a value of type `{ty}`")),
        };
        self.bump();
        Ok(constant)
    }

    pub(super) fn imply_lanes(&mut self, ty: &Type, token: Token) -> Result<()> {
        self.implied_lanes += ty.member_count();
        if self.implied_lanes > MAX_IMPLIED_LANES {
            return Err(self.error(token, format!("the file's splats and masks have more than the limit of {MAX_IMPLIED_LANES} lanes")));
        }
        Ok(())
    }

    fn aggregate(&mut self, ty: &Type) -> Result<Constant> {
        let first = self.peek();
        let (opener, closer) = match ty {
            Type::Vector(..) => ("<", ">"),
            Type::Array(..) => ("[", "]"),
            Type::Struct(body) if body.packed => ("<{", "}>"),
            Type::Struct(_) => ("{", "}"),
            _ => return Err(self.expected(&format!("a value of type `{ty}`"))),
        };
        opener.bytes().try_for_each(|byte| self.expect(byte))?;
        let mut index = 0;
        let members = self.list(closer.as_bytes()[0], |parser| {
            let first = parser.peek();
            let member = parser.typed_constant()?;
            index += 1;
            match ty.member(index - 1) {
                Some(wanted) if *wanted != member.ty => Err(parser.error(
                    first,
                    format!("this member has type `{}`, but `{wanted}` is expected", member.ty),
                )),
                _ => Ok(member),
            }
        })?;
        closer.bytes().skip(1).try_for_each(|byte| self.expect(byte))?;
        if members.len() as u64 != ty.member_count() {
            let message = format!(
                "`{ty}` has {} members, but {} are given",
                ty.member_count(),
                members.len()
            );
            return Err(Diagnostic::error(self.span_from(first), message));
        }
        Ok(Constant { ty: ty.clone(), kind: ConstantKind::Aggregate(members) })
    }

    pub(super) fn expression(&mut self, description: &str) -> Result<Constant> {
        let first = self.peek();
        let (mut op, flags) = self.pure_opcode()?.ok_or_else(|| self.expected(description))?;
        if self.eat_word("inrange") {
            self.skip_brackets()?;
        }
        self.expect(b'(')?;
        if let Op::GetElementPtr(source) = &mut op {
            *source = self.ty()?;
            self.expect(b',')?;
        }
        let mut stated = None;
        let mut operands = self.list(b')', |parser| {
            parser.eat_word("inrange");
            let operand = parser.typed_constant()?;
            if parser.eat_word("to") {
                stated = Some(parser.ty()?);
            }
            Ok(operand)
        })?;
        if let (Op::ShuffleVector(lanes), Some(mask)) = (&mut op, operands.get(2)) {
            *lanes = self.shuffle_mask(mask, first)?;
            operands.remove(2);
        }
        let types: Vec<_> = operands.iter().map(|operand| (&operand.ty, Some(operand))).collect();
        let ty = result_type(&op, &types, stated.as_ref())
            .map_err(|message| Diagnostic::error(self.span_from(first), message))?;
        // Casts between typed pointers mean nothing now.
        if op == Op::Cast(CastOp::Bitcast) && operands[0].ty == ty {
            return Ok(operands.remove(0));
        }
        Ok(Constant { ty, kind: ConstantKind::Expr { op, flags, operands } })
    }
}

fn integer(text: &str) -> Option<BigInt> {
    if let Ok(small) = text.parse::<i64>() {
        return Some(small.into());
    }
    if text.len() > MAX_INT_BITS as usize / 3 || text.contains('_') {
        return None;
    }
    match text.split_once("0x") {
        Some(("u", digits)) => BigInt::parse_bytes(digits.as_bytes(), 16),
        // The highest bit that is set is the sign.
        Some(("s", digits)) => BigInt::parse_bytes(digits.as_bytes(), 16).map(|value| {
            if value.bits() == 0 { value } else { &value - (BigInt::from(1) << value.bits()) }
        }),
        _ => text.parse().ok(),
    }
}
