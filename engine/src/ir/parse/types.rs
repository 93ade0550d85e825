use std::sync::Arc;

use super::lexer::Kind;
use super::{Lazy, Parser, Result};
use crate::ir::limits::{MAX_INT_BITS, MAX_TYPE_MEMBERS, MAX_VECTOR_LANES};
use crate::ir::{FloatKind, FunctionType, Name, StructType, Type};
use crate::source::Diagnostic;

#[derive(Clone)]
pub struct NamedType {
    ty: Type,
    depth: usize,
    members: usize,
}

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Result<Type> {
        self.type_members = 0;
        self.inner_type()
    }

    fn inner_type(&mut self) -> Result<Type> {
        let first = self.peek();
        let mut ty = self.nested(Self::base_type)?;
        self.type_members += 1;
        if self.type_members > MAX_TYPE_MEMBERS {
            return Err(self.error(
                first,
                format!("this type has more than the limit of {MAX_TYPE_MEMBERS} members"),
            ));
        }
        loop {
            if self.eat(b'*') {
                ty = Type::Ptr(0);
            } else if self.at_pointer_suffix(0) {
                ty = Type::Ptr(self.address_space()?.unwrap_or(0));
                self.bump();
            } else if !matches!(ty, Type::Function(_)) && self.eat(b'(') {
                ty = self.nested(|parser| parser.function_type(ty))?;
            } else {
                return Ok(ty);
            }
        }
    }

    /// Whether the `*` or `addrspace(N)*` of a typed pointer is `skip` tokens ahead.
    fn at_pointer_suffix(&self, skip: usize) -> bool {
        let star_at = |count| self.ahead(count).kind == Kind::Punctuation(b'*');
        star_at(skip) || star_at(skip + 4) && self.text_of(self.ahead(skip)) == "addrspace"
    }

    fn function_type(&mut self, result: Type) -> Result<Type> {
        let mut variadic = false;
        let params = self.list(b')', |parser| {
            variadic = parser.eat_word("...");
            if variadic { Ok(None) } else { parser.inner_type().map(Some) }
        })?;
        let params = params.into_iter().flatten().collect();
        Ok(Type::Function(Arc::new(FunctionType { result, params, variadic })))
    }

    pub(super) fn address_space(&mut self) -> Result<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.expect(b'(')?;
        let space = match self.kind() {
            Kind::String => match &*self.string()? {
                "A" => self.module.layout.alloca_address_space,
                "G" => self.module.layout.global_address_space,
                _ => 0,
            },
            _ => self.number("an address space")?,
        };
        self.expect(b')')?;
        Ok(Some(space))
    }

    fn base_type(&mut self) -> Result<Type> {
        match self.kind() {
            Kind::Word => self.keyword_type(),
            // The pointee may be the very type that is being defined, and does not matter.
            Kind::Local if self.at_pointer_suffix(1) => {
                self.bump();
                Ok(Type::Void)
            }
            Kind::Local => self.named_type(),
            Kind::Punctuation(b'[') => self.array_type(),
            _ if self.at_struct() => self.struct_type(None),
            Kind::Punctuation(b'<') => self.vector_type(),
            _ => Err(self.expected("a type")),
        }
    }

    fn keyword_type(&mut self) -> Result<Type> {
        let (first, word) = (self.peek(), self.word());
        let ty = match word {
            "ptr" => {
                self.bump();
                return Ok(Type::Ptr(self.address_space()?.unwrap_or(0)));
            }
            "target" => {
                self.bump();
                self.skip_brackets()?;
                return Ok(Type::Opaque(self.text[self.span_from(first).range()].into()));
            }
            "void" => Type::Void,
            "label" => Type::Label,
            "metadata" => Type::Metadata,
            "token" => Type::Token,
            "x86_mmx" | "x86_amx" => Type::Opaque(word.into()),
            // A byte type such as `b32` differs from the integer only in what an optimizer may assume.
            _ => {
                match word.strip_prefix(['i', 'b']).and_then(|digits| digits.parse::<u64>().ok()) {
                    Some(bits) if (1..=u64::from(MAX_INT_BITS)).contains(&bits) => {
                        Type::Int(bits as u32)
                    }
                    Some(_) => {
                        return Err(self.error(
                            first,
                            format!("an integer has from 1 to the limit of {MAX_INT_BITS} bits"),
                        ));
                    }
                    None => Type::Float(
                        FloatKind::from_keyword(word).ok_or_else(|| self.expected("a type"))?,
                    ),
                }
            }
        };
        self.bump();
        Ok(ty)
    }

    pub(super) fn at_struct(&self) -> bool {
        self.at(b'{') || self.at(b'<') && self.ahead(1).kind == Kind::Punctuation(b'{')
    }

    fn struct_type(&mut self, name: Option<Name>) -> Result<Type> {
        let packed = self.eat(b'<');
        self.expect(b'{')?;
        let fields = self.list(b'}', Self::member_type)?;
        if packed {
            self.expect(b'>')?;
        }
        Ok(Type::Struct(Arc::new(StructType { name, fields, packed })))
    }

    fn member_type(&mut self) -> Result<Type> {
        let first = self.peek();
        match self.inner_type()? {
            ty @ (Type::Void | Type::Label | Type::Metadata | Type::Function(_)) => {
                Err(self.error(first, format!("`{ty}` cannot be part of another type")))
            }
            ty => Ok(ty),
        }
    }

    fn array_type(&mut self) -> Result<Type> {
        self.bump();
        let length = self.number("the length of the array")?;
        self.expect_word("x")?;
        let element = self.member_type()?;
        self.expect(b']')?;
        Ok(Type::Array(length, Arc::new(element)))
    }

    fn vector_type(&mut self) -> Result<Type> {
        let first = self.bump();
        let scalable = self.eat_word("vscale") && self.eat_word("x");
        let lanes: u64 = self.number("the number of lanes")?;
        self.expect_word("x")?;
        let element = self.inner_type()?;
        self.expect(b'>')?;
        let span = self.span_from(first);
        if !(1..=MAX_VECTOR_LANES).contains(&lanes) {
            return Err(Diagnostic::error(
                span,
                format!("a vector has from 1 to the limit of {MAX_VECTOR_LANES} lanes"),
            ));
        }
        match element {
            _ if scalable => Ok(Type::Opaque(self.text[span.range()].into())),
            Type::Int(_) | Type::Float(_) | Type::Ptr(_) => Ok(Type::vector(lanes as u32, element)),
            _ => Err(Diagnostic::error(span, "a vector holds integers, floats or pointers")),
        }
    }

    pub(super) fn named_type(&mut self) -> Result<Type> {
        let token = self.bump();
        let name = self.name_of(token);
        let opaque = || Type::Opaque(format!("%{name}").into());
        let named = match self.types.get(&name).cloned() {
            None => {
                return Err(
                    self.error(token, format!("expected a type, and no type is named `%{name}`"))
                );
            }
            Some(Lazy::Reading) => return Ok(opaque()),
            Some(Lazy::Read(named)) => named,
            Some(Lazy::At(position)) => {
                self.types.insert(name.clone(), Lazy::Reading);
                let outer = std::mem::take(&mut self.type_members);
                let (ty, depth) = self.read_at(position, |parser| match parser.word() {
                    "opaque" => Ok(opaque()),
                    _ if parser.at_struct() => parser.struct_type(Some((&*name).into())),
                    _ => parser.inner_type(),
                });
                let members = std::mem::replace(&mut self.type_members, outer);
                let named = ty.map(|ty| NamedType { ty, depth, members });
                self.types.insert(name, Lazy::Read(named.clone()));
                named
            }
        }?;
        self.reach_depth(self.depth + named.depth, token)?;
        self.type_members += named.members;
        Ok(named.ty)
    }
}
