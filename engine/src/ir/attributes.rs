use std::sync::Arc;

use super::{Name, Type, keyword_enum};

keyword_enum! {
    /// `Other` stands for the conventions of other architectures.
    CallingConv {
        C = "ccc", Fast = "fastcc", Cold = "coldcc", PtxKernel = "ptx_kernel",
        PtxDevice = "ptx_device", SpirKernel = "spir_kernel", SpirFunc = "spir_func",
        AmdgpuKernel = "amdgpu_kernel", AmdgpuVs = "amdgpu_vs", AmdgpuGs = "amdgpu_gs",
        AmdgpuPs = "amdgpu_ps", AmdgpuCs = "amdgpu_cs", AmdgpuHs = "amdgpu_hs",
        AmdgpuLs = "amdgpu_ls", AmdgpuEs = "amdgpu_es", AmdgpuGfx = "amdgpu_gfx",
        AmdgpuGfxWholeWave = "amdgpu_gfx_whole_wave", AmdgpuCsChain = "amdgpu_cs_chain",
        AmdgpuCsChainPreserve = "amdgpu_cs_chain_preserve", Other = "cc",
    }
}

impl CallingConv {
    pub fn is_kernel(self) -> bool {
        matches!(self, Self::PtxKernel | Self::SpirKernel | Self::AmdgpuKernel)
    }

    /// An entry point of the graphics pipeline.
    pub fn is_shader(self) -> bool {
        (Self::AmdgpuVs..=Self::AmdgpuEs).contains(&self)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AttributeValue {
    None,
    /// `align 4`, `dereferenceable(8)`.
    Int(u64),
    /// `byval(%T)`.
    Type(Type),
    /// `range(i32 0, 64)`: the bits of the first value in it and of the first one past it.
    Range(u128, u128),
    /// `"key"="text"`, or the text between the brackets of `memory(…)` and its like.
    Text(Name),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    /// The keyword, or the key without its quotes.
    pub name: Name,
    pub value: AttributeValue,
}

/// The attributes of a function, parameter or result, with groups such as `#0` resolved.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes(Arc<[Attribute]>);

impl FromIterator<Attribute> for Attributes {
    fn from_iter<I: IntoIterator<Item = Attribute>>(attributes: I) -> Self {
        Self(attributes.into_iter().collect())
    }
}

impl Attributes {
    pub fn iter(&self) -> impl Iterator<Item = &Attribute> {
        self.0.iter()
    }

    pub fn get(&self, name: &str) -> Option<&AttributeValue> {
        self.0.iter().rfind(|attribute| &*attribute.name == name).map(|attribute| &attribute.value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        match self.get(name)? {
            AttributeValue::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Whether `"target-features"` lists the feature, which is written with its sign.
    pub fn has_feature(&self, feature: &str) -> bool {
        self.text("target-features").is_some_and(|all| all.split(',').any(|it| it == feature))
    }

    /// Whether there is a `"name"="true"`.
    pub fn is_true(&self, name: &str) -> bool {
        self.text(name) == Some("true")
    }

    pub fn int(&self, name: &str) -> Option<u64> {
        match self.get(name)? {
            AttributeValue::Int(value) => Some(*value),
            _ => None,
        }
    }

    /// The type in `byval`, `byref`, `sret` or `elementtype`.
    pub fn ty(&self, name: &str) -> Option<&Type> {
        match self.get(name)? {
            AttributeValue::Type(ty) => Some(ty),
            _ => None,
        }
    }

    pub fn range(&self) -> Option<(u128, u128)> {
        match self.get("range")? {
            AttributeValue::Range(low, high) => Some((*low, *high)),
            _ => None,
        }
    }
}
