//! What a function lets its arithmetic do with denormal numbers.

use super::{Function, keyword_enum};

keyword_enum! {
    /// `Dynamic` is whichever of the others the caller has switched on.
    Denormals {
        Ieee = "ieee", PreserveSign = "preserve-sign", PositiveZero = "positive-zero",
        Dynamic = "dynamic",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DenormalMode {
    /// Whether a denormal result may be flushed to zero.
    pub output: Denormals,
    /// Whether a denormal operand counts as zero.
    pub input: Denormals,
}

impl DenormalMode {
    pub const IEEE: Self = Self { output: Denormals::Ieee, input: Denormals::Ieee };
    /// The attribute for all types, and the one that overrides it for `float`.
    pub const ATTRIBUTES: [&str; 2] = ["denormal-fp-math", "denormal-fp-math-f32"];

    /// From `output,input`, or from one word for both.
    pub fn parse(text: &str) -> Option<Self> {
        let (output, input) = text.split_once(',').unwrap_or((text, text));
        let half =
            |word: &str| Denormals::from_keyword(if word.is_empty() { "ieee" } else { word });
        Some(Self { output: half(output)?, input: half(input)? })
    }
}

impl Function {
    /// The mode for `float`, or else for all other types.
    pub fn denormal_mode(&self, is_f32: bool) -> DenormalMode {
        let [general, single] = DenormalMode::ATTRIBUTES.map(|name| self.attributes.text(name));
        let text = single.filter(|_| is_f32).or(general);
        text.and_then(DenormalMode::parse).unwrap_or(DenormalMode::IEEE)
    }
}
