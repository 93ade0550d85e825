use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::lexer::Kind;
use super::{Lazy, Parser, Result};
use crate::ir::{Attribute, AttributeValue, Attributes, CallingConv, DenormalMode};
use crate::source::Diagnostic;

/// The attributes of LLVM 15 to 23. A list is needed because nothing else ends a run of them.
pub static KEYWORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    "align alignstack allocalign allockind allocptr allocsize alwaysinline argmemonly builtin byref
     byval captures cold convergent coro_elide_safe coro_only_destroy_when_complete dead_on_return
     dead_on_unwind dereferenceable dereferenceable_or_null
     disable_sanitizer_instrumentation elementtype flatten fn_ret_thunk_extern nofreeobj noipa hot hybrid_patchable immarg
     inaccessiblemem_or_argmemonly inaccessiblememonly inalloca initializes inlinehint inreg
     jumptable memory minsize mustprogress naked nest noalias nobuiltin nocallback nocapture
     nocf_check nocreateundeforpoison nodivergencesource noduplicate noext nofpclass nofree
     noimplicitfloat noinline nomerge nonlazybind nonnull nooutline noprofile norecurse noredzone
     noreturn nosanitize_bounds nosanitize_coverage nosync noundef nounwind null_pointer_is_valid
     optdebug optforfuzzing optnone optsize preallocated presplitcoroutine range readnone readonly
     returned returns_twice safestack sanitize_address sanitize_alloc_token sanitize_hwaddress
     sanitize_memory sanitize_memtag sanitize_numerical_stability sanitize_realtime
     sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack signext skipprofile
     speculatable speculative_load_hardening sret ssp sspreq sspstrong strictfp swiftasync
     swifterror swiftself uwtable vscale_range willreturn writable writeonly zeroext"
        .split_ascii_whitespace()
        .collect()
});

const MAX_ALIGN: u64 = 1 << 32;

impl Parser<'_> {
    pub(super) fn attributes(&mut self) -> Result<Attributes> {
        let mut list = Vec::new();
        self.attributes_into(&mut list)?;
        Ok(if list.is_empty() { Attributes::default() } else { list.into_iter().collect() })
    }

    pub(super) fn attributes_into(&mut self, list: &mut Vec<Attribute>) -> Result<()> {
        loop {
            match self.kind() {
                Kind::String => {
                    list.push(self.string_attribute()?);
                }
                Kind::Word if self.word() == "denormal_fpenv" => {
                    self.bump();
                    self.expect(b'(')?;
                    list.extend(self.list(b')', Self::denormal_mode)?);
                }
                Kind::Hash if !self.at_debug_record() => list.extend(self.group()?),
                Kind::Word if KEYWORDS.contains(self.word()) => {
                    list.push(self.keyword_attribute()?)
                }
                _ => return Ok(()),
            }
        }
    }

    /// As in LLVM, a group that is not defined is empty.
    pub(super) fn group(&mut self) -> Result<Vec<Attribute>> {
        let token = self.bump();
        let name = self.text_of(token);
        match self.groups.get(name).cloned() {
            None | Some(Lazy::Reading) => Ok(Vec::new()),
            Some(Lazy::Read(group)) => group,
            Some(Lazy::At(position)) => {
                self.groups.insert(name, Lazy::Reading);
                let (group, _) = self.read_at(position, Self::group_body);
                self.groups.insert(name, Lazy::Read(group.clone()));
                group
            }
        }
    }

    fn group_body(&mut self) -> Result<Vec<Attribute>> {
        let mut list = Vec::new();
        self.expect(b'{')?;
        if let Some(inner) = self.tokens[self.position..]
            .iter()
            .take_while(|token| !matches!(token.kind, Kind::Punctuation(b'{' | b'}')))
            .find(|token| token.kind == Kind::Hash)
        {
            return Err(self.error(*inner, "an attribute group cannot hold another"));
        }
        self.attributes_into(&mut list)?;
        self.unknown_attributes_into(&mut list)?;
        if self.eat(b'}') { Ok(list) } else { Err(self.expected("an attribute or `}`")) }
    }

    /// Where a word can be nothing but an attribute, one from a newer LLVM costs only a warning.
    fn unknown_attributes_into(&mut self, list: &mut Vec<Attribute>) -> Result<()> {
        while self.kind() == Kind::Word && !self.at_item() {
            let message = format!("the attribute `{}` is unknown, and is ignored", self.word());
            self.warnings.push(Diagnostic::warning(self.span_of(self.peek()), message));
            self.keyword_attribute()?;
            self.attributes_into(list)?;
        }
        Ok(())
    }

    fn string_attribute(&mut self) -> Result<Attribute> {
        let name = self.string()?;
        let text = if self.eat(b'=') { self.string()? } else { "".into() };
        if DenormalMode::ATTRIBUTES.contains(&&*name) && DenormalMode::parse(&text).is_none() {
            let message = format!(
                "`{text}` is no denormal mode; write `ieee`, `preserve-sign`, `positive-zero` or \
                 `dynamic`, or one for results and one for operands with a comma between"
            );
            return Err(self.error(self.tokens[self.position - 1], message));
        }
        Ok(Attribute { name, value: AttributeValue::Text(text) })
    }

    /// One part of `denormal_fpenv(ieee, float: preservesign|ieee)`, as the string attribute that
    /// says the same up to LLVM 22.
    fn denormal_mode(&mut self) -> Result<Attribute> {
        let is_f32 = self.text_of(self.peek()) == "float:";
        self.position += usize::from(is_f32);
        let half = |word: &str| match word {
            "ieee" => Some("ieee"),
            "preservesign" => Some("preserve-sign"),
            "positivezero" => Some("positive-zero"),
            "dynamic" => Some("dynamic"),
            _ => None,
        };
        let description = "`ieee`, `preservesign`, `positivezero` or `dynamic`";
        let output = self.expect_keyword(half, description)?;
        let input = if self.eat(b'|') { self.expect_keyword(half, description)? } else { output };
        Ok(Attribute {
            name: DenormalMode::ATTRIBUTES[usize::from(is_f32)].into(),
            value: AttributeValue::Text(format!("{output},{input}").into()),
        })
    }

    fn keyword_attribute(&mut self) -> Result<Attribute> {
        let (name, token) = (self.word(), self.bump());
        let value = match name {
            "align" | "alignstack" if !self.at(b'(') => {
                self.eat(b'=');
                AttributeValue::Int(self.alignment()?)
            }
            // Up to LLVM 8, the size of the copy came from the pointer's type.
            "byval" | "byref" if !self.at(b'(') => {
                let message = format!("`{name}` needs the type that it points to: `{name}(%T)`");
                return Err(self.error(token, message));
            }
            _ if !self.at(b'(') => AttributeValue::None,
            "align" | "alignstack" => {
                self.bracketed(|parser| parser.alignment().map(AttributeValue::Int))?
            }
            "dereferenceable" | "dereferenceable_or_null" => {
                self.bracketed(|parser| parser.number("a size").map(AttributeValue::Int))?
            }
            "byval" | "byref" | "sret" | "elementtype" | "inalloca" | "preallocated" => {
                self.bracketed(|parser| parser.ty().map(AttributeValue::Type))?
            }
            "range" => self.bracketed(|parser| {
                let ty = parser.ty()?;
                let low = parser.constant(&ty)?.as_u128();
                parser.expect(b',')?;
                let range = low.zip(parser.constant(&ty)?.as_u128());
                Ok(range
                    .map_or(AttributeValue::None, |(low, high)| AttributeValue::Range(low, high)))
            })?,
            _ => {
                let opener = self.peek();
                self.skip_brackets()?;
                let text = &self.text[self.span_from(opener).range()];
                AttributeValue::Text(text[1..text.len() - 1].trim().into())
            }
        };
        Ok(Attribute { name: name.into(), value })
    }

    pub(super) fn bracketed<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(b'(')?;
        let value = read(self)?;
        self.expect(b')')?;
        Ok(value)
    }

    pub(super) fn alignment(&mut self) -> Result<u64> {
        let token = self.peek();
        match self.number::<u64>("an alignment")? {
            align if align.is_power_of_two() && align <= MAX_ALIGN => Ok(align),
            _ => Err(self.error(token, "an alignment is a power of two, up to 2^32")),
        }
    }

    pub(super) fn calling_conv(&mut self) -> Result<CallingConv> {
        let word = self.word();
        let number = match word.strip_prefix("cc").map(str::parse::<u32>) {
            _ if self.eat_word("cc") => self.number("the number of a calling convention")?,
            Some(Ok(number)) => {
                self.bump();
                number
            }
            _ => {
                let is_foreign = word.ends_with("cc") || word.ends_with("_pcs");
                let read = |word: &str| {
                    CallingConv::from_keyword(word).or(is_foreign.then_some(CallingConv::Other))
                };
                return Ok(self.eat_keyword(read).unwrap_or(CallingConv::C));
            }
        };
        Ok(match number {
            0 => CallingConv::C,
            8 => CallingConv::Fast,
            9 => CallingConv::Cold,
            71 => CallingConv::PtxKernel,
            72 => CallingConv::PtxDevice,
            75 => CallingConv::SpirFunc,
            76 => CallingConv::SpirKernel,
            87 => CallingConv::AmdgpuVs,
            88 => CallingConv::AmdgpuGs,
            89 => CallingConv::AmdgpuPs,
            90 => CallingConv::AmdgpuCs,
            91 => CallingConv::AmdgpuKernel,
            93 => CallingConv::AmdgpuHs,
            95 => CallingConv::AmdgpuLs,
            96 => CallingConv::AmdgpuEs,
            100 => CallingConv::AmdgpuGfx,
            104 => CallingConv::AmdgpuCsChain,
            105 => CallingConv::AmdgpuCsChainPreserve,
            124 => CallingConv::AmdgpuGfxWholeWave,
            _ => CallingConv::Other,
        })
    }
}
