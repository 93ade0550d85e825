//! Colours by purpose. They are the window's, and a test holds the two together.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scheme {
    Light,
    Dark,
}

macro_rules! inks {
    ($($ink:ident $name:literal $light:literal $dark:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Ink {
            $($ink,)*
        }

        impl Ink {
            pub const ALL: &[Ink] = &[$(Ink::$ink,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Ink::$ink => $name,)*
                }
            }

            pub fn rgb(self, scheme: Scheme) -> [u8; 3] {
                let both: [u32; 2] = match self {
                    $(Ink::$ink => [$light, $dark],)*
                };
                let [_, red, green, blue] = both[scheme as usize].to_be_bytes();
                [red, green, blue]
            }
        }
    };
}

inks! {
    Chrome "chrome" 0xeceef2 0x16181d,
    Pane "pane" 0xffffff 0x1e2128,
    Canvas "canvas" 0xfafbfc 0x1a1d23,
    Raised "raised" 0xf3f5f8 0x272b34,
    Border "border" 0xd3d8e0 0x343a46,
    Text "text" 0x20252f 0xd9dde5,
    StrongText "strong_text" 0x000000 0xffffff,
    WeakText "weak_text" 0x5c6676 0x949dad,
    Accent "accent" 0x0b62c9 0x74b6ff,
    Selected "selected" 0xcfe3ff 0x27446b,
    Hovered "hovered" 0xe9eff8 0x2c3442,
    Found "found" 0xffe58a 0x66561c,
    Error "error" 0xbf2f1b 0xff8a7a,
    Warning "warning" 0x8a5d00 0xf0c05a,
    Success "success" 0x047553 0x5fd3a8,
    Node "node" 0xffffff 0x2b303b,
    InstructionNode "instruction_node" 0xe9f7f2 0x263a3a,
    PlumbingNode "plumbing_node" 0xf0f2f5 0x20242b,
    NodeBorder "node_border" 0x8d97a8 0x596274,
    DataEdge "data_edge" 0x566173 0x97a1b3,
    ChainEdge "chain_edge" 0x1b7fcb 0x5aa9e6,
    GlueEdge "glue_edge" 0xc85a14 0xe88a5a,
    Divergent "divergent" 0xa8307c 0xe9a0d0,
    Comment "comment" 0x677282 0x8590a0,
    Keyword "keyword" 0x7a36c2 0xc9a2f5,
    TypeName "type_name" 0x03727a 0x62cfc9,
    Variable "variable" 0x20252f 0xd9dde5,
    Symbol "symbol" 0x875a00 0xe8c778,
    Number "number" 0xb2450c 0xf2a878,
    String "string" 0x30721a 0xa5d388,
    Operation "operation" 0x0b56b8 0x82b8ff,
    Mark0 "mark0" 0x2f9be0 0x56b4e9,
    Mark1 "mark1" 0xe69f00 0xe69f00,
    Mark2 "mark2" 0x009e73 0x22b890,
    Mark3 "mark3" 0xcc79a7 0xcc79a7,
    Mark4 "mark4" 0xb5aa10 0xd8cf52,
    Mark5 "mark5" 0x7772e6 0x8f8cf2,
}

impl Ink {
    /// The colour that an IR line shares with its tiles and its instructions.
    pub fn of_line(ir_line: Option<usize>) -> Ink {
        use Ink::*;
        const MARKS: [Ink; 6] = [Mark0, Mark1, Mark2, Mark3, Mark4, Mark5];
        ir_line.map_or(NodeBorder, |line| MARKS[line % MARKS.len()])
    }

    pub(crate) fn thinned(self, percent: u8) -> Paint {
        Paint { ink: self, percent }
    }
}

/// An ink mixed with the colour of the canvas. It is opaque, so shapes that overlap look like one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Paint {
    ink: Ink,
    percent: u8,
}

impl From<Ink> for Paint {
    fn from(ink: Ink) -> Self {
        ink.thinned(100)
    }
}

impl Paint {
    pub fn rgb(self, scheme: Scheme) -> [u8; 3] {
        let (ink, canvas) = (self.ink.rgb(scheme), Ink::Canvas.rgb(scheme));
        let share = f32::from(self.percent) / 100.0;
        let mix = |ink: u8, canvas: u8| f32::from(ink) * share + f32::from(canvas) * (1.0 - share);
        std::array::from_fn(|channel| mix(ink[channel], canvas[channel]).round() as u8)
    }

    /// `#1c2330`
    pub fn hex(self, scheme: Scheme) -> String {
        let [red, green, blue] = self.rgb(scheme);
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_inks_are_those_of_the_windows_themes() {
        for (scheme, file) in [(Scheme::Light, "light.ron"), (Scheme::Dark, "dark.ron")] {
            let theme = isel_assets::THEMES.get_file(file).unwrap().contents_utf8().unwrap();
            let quoted = |ink: Ink| format!("\"{}\"", Paint::from(ink).hex(scheme));
            for &ink in Ink::ALL.iter().filter(|ink| !ink.name().starts_with("mark")) {
                assert!(theme.contains(&format!(" {}: {}", ink.name(), quoted(ink))), "{ink:?}");
            }
            let marks: Vec<_> = (0..6).map(|line| quoted(Ink::of_line(Some(line)))).collect();
            assert!(theme.contains(&format!("marks: [{}]", marks.join(", "))));
        }
    }
}
