use super::machine::{MachineInst, MachineInstId};

/// Text whose lines know which instruction they show.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    /// `None` for a label, a directive or a comment.
    pub inst: Option<MachineInstId>,
}

impl Listing {
    /// Adds lines that show no instruction.
    pub fn text(&mut self, text: impl AsRef<str>) {
        self.add(text.as_ref(), None);
    }

    /// Adds the lines that `inst` is printed as.
    pub fn instruction(&mut self, inst: &MachineInst, text: impl AsRef<str>) {
        self.add(text.as_ref(), inst.id);
    }

    fn add(&mut self, text: &str, inst: Option<MachineInstId>) {
        self.lines.extend(text.split('\n').map(|line| Line { text: line.to_owned(), inst }));
    }
}

impl std::fmt::Display for Listing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(f, "{}", line.text))
    }
}
