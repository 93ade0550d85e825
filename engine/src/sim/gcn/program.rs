//! A GCN module: its code, its data and its kernel descriptors.

use indexmap::IndexSet;
use isel_solver::Word;
use rustc_hash::FxHashMap;

use super::Generation;
use super::buffer::SWIZZLED;
use super::instruction::{Action, Instruction};
use super::syntax::{Source, integer};
use crate::sim::fill::Fill;
use crate::sim::memory::Memory;

const CODE_START: u64 = 0x0800_0000;
/// No function reads these, and what is in them belongs to no variable.
const UNLOADED_SECTIONS: [&str; 5] = [".AMDGPU", ".debug", ".note", ".init_array", ".fini_array"];
/// The most initialized bytes in one variable.
const MAX_DATA_SIZE: usize = 64 << 20;

/// `name@kind+addend` in the instruction whose literal is at `place`.
pub(super) struct Relocation {
    pub symbol: usize,
    kind: String,
    addend: i64,
    place: u64,
}

#[derive(Default)]
struct Data {
    bytes: Vec<u8>,
    /// Trailing zeros, which are not spelled out.
    padding: u64,
    /// The offset, size and relocation of each address in it.
    addresses: Vec<(usize, usize, usize)>,
}

/// The `.amdhsa_` fields of a kernel without their prefix, or its configuration registers by number.
pub(super) type Descriptor = FxHashMap<String, i64>;

pub(super) struct Program<W> {
    pub code: Vec<Instruction<W>>,
    pub symbols: IndexSet<String>,
    /// The instruction at each label, by symbol.
    pub labels: FxHashMap<usize, usize>,
    pub relocations: Vec<Relocation>,
    pub descriptors: FxHashMap<String, Descriptor>,
    data: Vec<(usize, Data)>,
}

#[derive(Clone, PartialEq, Eq)]
enum Section {
    Text,
    Data,
    /// Pairs of a register and its value, for the function that follows.
    Configuration,
    Ignored,
}

struct Reader<W> {
    program: Program<W>,
    generation: Generation,
    section: Section,
    address: u64,
    configuration: Vec<Option<i64>>,
    /// The kernel whose descriptor is being read.
    kernel: Option<String>,
    last_label: Option<String>,
}

/// Cuts off the comment, which starts at a `;` or `//` outside quotes.
fn without_comment(line: &str) -> &str {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let end = line.char_indices().find(|&(at, c)| {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        !is_quoted && (c == ';' || line[at..].starts_with("//"))
    });
    line[..end.map_or(line.len(), |(at, _)| at)].trim()
}

fn unescape(quoted: &str) -> Vec<u8> {
    let text = quoted.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(quoted);
    let (mut bytes, mut rest) = (Vec::new(), text.bytes().peekable());
    while let Some(byte) = rest.next() {
        bytes.push(match if byte == b'\\' { rest.next() } else { None } {
            None => byte,
            Some(first @ b'0'..=b'7') => {
                let digits =
                    std::iter::from_fn(|| rest.next_if(|digit| (b'0'..=b'7').contains(digit)))
                        .take(2);
                digits.fold(first - b'0', |value, digit| value << 3 | (digit - b'0'))
            }
            Some(letter) => b"btnfr"
                .iter()
                .position(|&known| known == letter)
                .map_or(letter, |i| b"\x08\t\n\x0c\r"[i]),
        });
    }
    bytes
}

impl<W: Word> Program<W> {
    pub fn parse(text: &str, generation: Generation) -> Self {
        let program = Self {
            code: Vec::new(),
            symbols: IndexSet::new(),
            labels: FxHashMap::default(),
            relocations: Vec::new(),
            descriptors: FxHashMap::default(),
            data: Vec::new(),
        };
        let mut reader = Reader {
            program,
            generation,
            section: Section::Text,
            address: CODE_START,
            configuration: Vec::new(),
            kernel: None,
            last_label: None,
        };
        let mut line = 0;
        for text in text.lines() {
            line += 1;
            reader.line(without_comment(text), line);
        }
        reader.end_function(line);
        reader.program
    }

    /// The assembler's name for a private function has a prefix.
    pub fn descriptor(&self, function: &str) -> Option<&Descriptor> {
        self.descriptors.get(function).or_else(|| self.descriptors.get(&format!(".L{function}")))
    }

    pub fn entry(&self, function: &str) -> Option<usize> {
        let symbol = self
            .symbols
            .get_index_of(function)
            .or_else(|| self.symbols.get_index_of(&format!(".L{function}")))?;
        self.labels.get(&symbol).copied()
    }

    fn relocation(&mut self, text: &str, place: u64) -> Option<usize> {
        let name_end =
            text.strip_prefix('"').and_then(|rest| rest.find('"')).map_or(1, |end| end + 2);
        let split = |text: &str, marks: &[char]| {
            text.get(name_end..)
                .and_then(|rest| rest.find(marks))
                .map_or(text.len(), |at| at + name_end)
        };
        let (reference, addend) = text.split_at(split(text, &['+', '-']));
        let (name, kind) = reference.split_at(split(reference, &['@']));
        let addend = if addend.is_empty() { 0 } else { integer(addend.trim_start_matches('+'))? };
        let symbol = self.symbols.insert_full(name.trim_matches('"').to_owned()).0;
        self.relocations.push(Relocation { symbol, kind: kind.to_owned(), addend, place });
        Some(self.relocations.len() - 1)
    }

    /// Puts the data in memory, and returns the value of each relocation whose symbol is defined.
    pub fn link(&self, memory: &mut Memory) -> Vec<Option<u64>> {
        let mut addresses: Vec<_> = (0..self.symbols.len())
            .map(|symbol| Some(self.code[*self.labels.get(&symbol)?].address))
            .collect();
        for (symbol, data) in &self.data {
            addresses[*symbol] =
                Some(memory.bind(&self.symbols[*symbol], data.bytes.len() as u64 + data.padding));
        }
        for (address, name) in
            addresses.iter_mut().zip(&self.symbols).filter(|(address, _)| address.is_none())
        {
            // The loader fills in the scratch descriptor, whose base plays no part here.
            *address = if name.starts_with("SCRATCH_RSRC") {
                Some(SWIZZLED.into())
            } else {
                memory.variable(name)
            };
        }
        let table: Vec<_> =
            addresses.iter().flat_map(|address| address.unwrap_or(0).to_le_bytes()).collect();
        let table = memory.allocate("", table.len() as u64, Fill::Bytes(table.into()));
        let value =
            |relocation: &Relocation| {
                let Relocation { symbol, kind, addend, place } = relocation;
                let address = addresses[*symbol]?;
                let target =
                    if kind.starts_with("@got") { table + 8 * *symbol as u64 } else { address };
                let value = target
                    .wrapping_add_signed(*addend)
                    .wrapping_sub(if kind.contains("rel") { *place } else { 0 });
                Some(if kind.ends_with("@hi") {
                    value >> 32
                } else if kind.ends_with("@lo") {
                    value & 0xffff_ffff
                } else {
                    value
                })
            };
        let values: Vec<_> = self.relocations.iter().map(value).collect();
        for (symbol, data) in &self.data {
            let mut bytes = data.bytes.clone();
            for &(offset, size, relocation) in &data.addresses {
                bytes[offset..offset + size]
                    .copy_from_slice(&values[relocation].unwrap_or(0).to_le_bytes()[..size]);
            }
            memory.initialize(addresses[*symbol].unwrap_or(0), bytes);
        }
        values
    }
}

impl<W: Word> Reader<W> {
    fn line(&mut self, text: &str, line: u32) {
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let rest = rest.trim();
        match word {
            "" => {}
            ".end_amdgpu_metadata" | ".end_amdgpu_pal_metadata" | ".text" => {
                self.section = Section::Text
            }
            ".amdgpu_metadata" | ".amdgpu_pal_metadata" => self.section = Section::Ignored,
            // Mesa's form of the descriptor follows the label of its kernel.
            ".amd_kernel_code_t" => self.kernel = self.last_label.clone(),
            ".data" | ".bss" | ".rodata" => self.section = Section::Data,
            ".section" => {
                self.section = match rest.trim_start_matches('"') {
                    name if name.starts_with(".text") => Section::Text,
                    name if name.starts_with(".AMDGPU.config") => Section::Configuration,
                    name if UNLOADED_SECTIONS.iter().any(|start| name.starts_with(start)) => {
                        Section::Ignored
                    }
                    _ => Section::Data,
                };
            }
            ".amdhsa_kernel" => self.kernel = Some(rest.trim_matches('"').to_owned()),
            ".end_amdhsa_kernel" | ".end_amd_kernel_code_t" => self.kernel = None,
            _ if let Some(kernel) = &self.kernel => {
                let field = match word.trim_start_matches(".amdhsa_").split_once("enable_") {
                    Some(("", name)) if name.contains("gpr_work") => format!("system_{name}"),
                    Some(("", name)) => format!("user_{name}"),
                    _ => word.trim_start_matches(".amdhsa_").to_owned(),
                };
                let rest = rest.trim_start_matches(['=', ' ']);
                self.program
                    .descriptors
                    .entry(kernel.clone())
                    .or_default()
                    .extend(integer(rest).map(|value| (field, value)));
            }
            ".long" if self.section == Section::Configuration => {
                self.configuration.push(integer(rest))
            }
            ".comm" => {
                let mut fields = rest.split(',').map(str::trim);
                let symbol = self
                    .program
                    .symbols
                    .insert_full(fields.next().unwrap_or_default().to_owned())
                    .0;
                let padding = fields.next().and_then(integer).unwrap_or(0) as u32;
                self.program
                    .data
                    .push((symbol, Data { padding: padding.into(), ..Data::default() }));
            }
            _ if matches!(self.section, Section::Ignored | Section::Configuration) => {}
            _ if let Some(name) = text.strip_suffix(':') => {
                self.label(name.trim_matches('"'), line)
            }
            ".byte" | ".short" | ".long" | ".quad" if self.section == Section::Data => {
                rest.split(',').for_each(|value| _ = self.datum(word, value.trim()))
            }
            _ if self.section == Section::Data => _ = self.datum(word, rest),
            ".size" => self.end_function(line),
            _ if word.starts_with('.') => {}
            _ => self.instruction(text, line),
        }
    }

    fn label(&mut self, name: &str, line: u32) {
        let symbol = self.program.symbols.insert_full(name.to_owned()).0;
        if self.section == Section::Data {
            return self.program.data.push((symbol, Data::default()));
        }
        if name.starts_with(".Lfunc_end") {
            return self.end_function(line);
        }
        self.program.labels.insert(symbol, self.program.code.len());
        if !name.contains("$local") && !name.starts_with(".Lfunc_begin") {
            self.last_label = Some(name.to_owned());
        }
        let registers = self
            .configuration
            .chunks_exact(2)
            .filter_map(|pair| Some((pair[0]?.to_string(), pair[1]?)));
        let registers: Descriptor = registers.collect();
        if !registers.is_empty() {
            self.program.descriptors.insert(name.to_owned(), registers);
        }
        self.configuration.clear();
    }

    /// A shader that returns values runs off its end, into code that the driver appends.
    fn end_function(&mut self, line: u32) {
        let (operands, units) = (Vec::new(), Vec::new());
        self.program.code.push(Instruction {
            line,
            address: self.address,
            action: Action::End,
            operands,
            units,
        });
        self.address += 4;
    }

    fn instruction(&mut self, text: &str, line: u32) {
        let (address, program) = (self.address, &mut self.program);
        let instruction = Instruction::decode(text, line, address, self.generation, &mut |text| {
            program.relocation(text, address + 4)
        });
        let has_literal =
            instruction.operands.iter().any(|operand| matches!(operand, Source::Relocation(_)));
        self.address += if has_literal { 8 } else { 4 };
        program.code.push(instruction);
    }

    fn datum(&mut self, directive: &str, rest: &str) -> Option<()> {
        let size = match directive {
            ".byte" => 1,
            ".short" => 2,
            ".long" => 4,
            ".quad" => 8,
            _ => 0,
        };
        let relocation = if size > 0 && integer(rest).is_none() {
            self.program.relocation(rest, 0)
        } else {
            None
        };
        let (_, data) = self.program.data.last_mut()?;
        let bytes = match directive {
            ".ascii" => unescape(rest),
            ".asciz" => [unescape(rest), vec![0]].concat(),
            ".zero" | ".space" => {
                let (count, filler) = rest.split_once(',').unwrap_or((rest, "0"));
                let (count, filler) =
                    (u32::try_from(integer(count)?).ok()?, integer(filler.trim())? as u8);
                if filler == 0 {
                    data.padding += u64::from(count);
                    return Some(());
                }
                vec![filler; (count as usize).min(MAX_DATA_SIZE)]
            }
            _ if size == 0 => return None,
            _ => integer(rest).unwrap_or(0).to_le_bytes()[..size].to_vec(),
        };
        let offset = Some(data.bytes.len() + data.padding as usize)
            .filter(|&offset| offset < MAX_DATA_SIZE)?;
        data.bytes.resize(offset, 0);
        data.bytes.extend(bytes);
        data.padding = 0;
        data.addresses.extend(relocation.map(|relocation| (offset, size, relocation)));
        Some(())
    }
}
