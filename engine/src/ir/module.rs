use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Attachments, Attributes, Constant, ConstantKind, DataLayout, DebugInfo, Function, Metadata,
    Name, Type, keyword_enum,
};
use crate::source::{Span, Splice};

keyword_enum! {
    Linkage {
        External = "external", Private = "private", Internal = "internal",
        AvailableExternally = "available_externally", LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr", Weak = "weak", WeakOdr = "weak_odr", Common = "common",
        Appending = "appending", ExternWeak = "extern_weak",
    }
}

impl Linkage {
    /// Invisible outside the module.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }
}

keyword_enum! {
    Visibility { Default = "default", Hidden = "hidden", Protected = "protected" }
}

/// A global variable.
#[derive(Clone, Debug)]
#[allow(dead_code, reason = "not every target reads every property")]
pub struct Global {
    pub name: Name,
    pub span: Span,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub dso_local: bool,
    pub address_space: u32,
    pub is_constant: bool,
    pub externally_initialized: bool,
    pub thread_local: bool,
    /// Of the contents.
    pub ty: Type,
    /// `None` for a declaration.
    pub initializer: Option<Constant>,
    pub align: Option<u64>,
    /// Also holds `section`, and `comdat` with the name of the group.
    pub attributes: Attributes,
    pub metadata: Attachments,
}

#[derive(Clone, Debug)]
#[allow(dead_code, reason = "not every target reads every property")]
pub struct Alias {
    pub name: Name,
    pub span: Span,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub dso_local: bool,
    pub aliasee: Constant,
}

/// What an `@name` stands for.
#[derive(Clone, Copy, Debug)]
pub enum Symbol<'a> {
    Global(&'a Global),
    Function(&'a Function),
    Alias(&'a Alias),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum SymbolIndex {
    Global(usize),
    Function(usize),
    Alias(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub triple: Option<(String, Span)>,
    /// The CPU that the triple named.
    pub cpu: Option<String>,
    /// What the file's triple implies, or else what it states. Whoever picks another triple sets
    /// this from [`DataLayout::for_triple`]; nothing else in the module depends on it.
    pub layout: DataLayout,
    pub globals: Vec<Global>,
    pub aliases: Vec<Alias>,
    /// Definitions and declarations, in the order of the file. Copies of the module share them.
    pub functions: Vec<Arc<Function>>,
    /// The lines of `module asm`.
    pub inline_asm: Vec<String>,
    pub named_metadata: Vec<(Name, Vec<Metadata>)>,
    /// For each `$name = comdat …`, how the linker chooses among copies, such as `any`.
    #[allow(dead_code, reason = "not every target reads every property")]
    pub comdats: FxHashMap<Name, Name>,
    pub debug: DebugInfo,
    pub(super) symbols: FxHashMap<Name, SymbolIndex>,
    pub(super) annotations: FxHashMap<Name, Vec<(Name, Metadata)>>,
    pub(super) address_taken: OnceLock<FxHashSet<Name>>,
}

impl Module {
    pub fn symbol(&self, name: &str) -> Option<Symbol<'_>> {
        Some(match *self.symbols.get(name)? {
            SymbolIndex::Global(index) => Symbol::Global(&self.globals[index]),
            SymbolIndex::Function(index) => Symbol::Function(&self.functions[index]),
            SymbolIndex::Alias(index) => Symbol::Alias(&self.aliases[index]),
        })
    }

    pub fn function(&self, name: &str) -> Option<&Function> {
        match self.symbol(name)? {
            Symbol::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn global(&self, name: &str) -> Option<&Global> {
        match self.symbol(name)? {
            Symbol::Global(global) => Some(global),
            _ => None,
        }
    }

    /// The functions with a body, including those whose body has an error.
    pub fn definitions(&self) -> impl Iterator<Item = &Function> {
        self.functions.iter().map(Arc::as_ref).filter(|function| !function.is_declaration())
    }

    /// The position of the definition that holds the edit between its name and its last byte.
    pub fn function_around(&self, splice: Splice) -> Option<usize> {
        let index = self.functions.partition_point(|it| it.span.end <= splice.old_end);
        let function = self.functions.get(index).filter(|it| !it.is_declaration())?;
        (function.name_span.end < splice.start).then_some(index)
    }

    /// Whether anything but a direct call mentions the symbol.
    pub fn is_address_taken(&self, name: &str) -> bool {
        let find = || {
            let insts = self.functions.iter().flat_map(|it| it.inst_ids().map(move |id| &it[id]));
            let operands = insts.flat_map(|inst| &inst.operands).filter_map(|it| it.as_constant());
            let initializers = self.globals.iter().filter_map(|global| global.initializer.as_ref());
            let aliasees = self.aliases.iter().map(|alias| &alias.aliasee);
            let mut names = Vec::new();
            for constant in operands.chain(initializers).chain(aliasees) {
                constant.for_each_global(&mut |name| names.push(name.clone()));
            }
            names.into_iter().collect()
        };
        self.address_taken.get_or_init(find).contains(name)
    }

    pub fn named_metadata(&self, name: &str) -> &[Metadata] {
        self.named_metadata.iter().find(|(key, _)| &**key == name).map_or(&[], |(_, nodes)| nodes)
    }

    /// The value of an entry in `!llvm.module.flags`.
    pub fn flag(&self, key: &str) -> Option<&Metadata> {
        self.named_metadata("llvm.module.flags").iter().find_map(|flag| match flag.operands() {
            [_, name, value] if name.as_str() == Some(key) => Some(value),
            _ => None,
        })
    }

    /// The values that `!nvvm.annotations` gives `key` for the function or variable `name`.
    /// Those for `"kernel"` are already folded into the function's calling convention.
    pub fn annotations<'a>(
        &'a self,
        name: &str,
        key: &'a str,
    ) -> impl Iterator<Item = &'a Metadata> {
        let pairs = self.annotations.get(name).into_iter().flatten();
        pairs.filter(move |(found, _)| &**found == key).map(|(_, value)| value)
    }

    /// Indexes `!nvvm.annotations`, whose nodes are a symbol followed by keys and values.
    pub(super) fn index_annotations(&mut self) {
        for node in self.named_metadata("nvvm.annotations").to_vec() {
            let Some((symbol, pairs)) = node.operands().split_first() else { continue };
            let Some(ConstantKind::Global(name)) = symbol.as_constant().map(|c| &c.kind) else {
                continue;
            };
            for pair in pairs.chunks_exact(2) {
                let Metadata::String(key) = &pair[0] else { continue };
                self.annotations
                    .entry(name.clone())
                    .or_default()
                    .push((key.clone(), pair[1].clone()));
                if let ("kernel", Some(1), Some(SymbolIndex::Function(index))) =
                    (&**key, pair[1].as_u64(), self.symbols.get(name))
                {
                    Arc::make_mut(&mut self.functions[*index]).calling_conv =
                        super::CallingConv::PtxKernel;
                }
            }
        }
    }
}
