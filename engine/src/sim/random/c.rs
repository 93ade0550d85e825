//! Random programs in C, so that the IR under test has the shapes that clang gives it.
//!
//! Arithmetic that could overflow is unsigned. Loops have a counter that nothing else changes, and
//! each `goto` uses up some of a small supply of fuel.

use super::memory::BLOCK_SIZE;
use super::types::list;
use super::{Dice, Line, RandomProgram};

const PRELUDE: &str = r#"#ifdef __NVPTX__
#define KERNEL __attribute__((nvptx_kernel))
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#define BLOCK __nvvm_read_ptx_sreg_ctaid_x()
#else
#define KERNEL __attribute__((amdgpu_kernel))
#define THREAD __builtin_amdgcn_workitem_id_x()
#define BLOCK __builtin_amdgcn_workgroup_id_x()
#endif
#define GLOBAL __attribute__((address_space(1)))
typedef signed char i8; typedef short i16; typedef int i32; typedef long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long u64;"#;

const INTEGERS: &str = "i8 u8 i16 u16 i32 u32 u32 i64 u64 odd";
const VARIABLES: u32 = 6;
const LABELS: u32 = 3;
const MAX_NESTING: u32 = 3;

struct Writer {
    dice: Dice,
    lines: Vec<Line>,
    /// How many functions are finished, and so can be called.
    functions: u32,
    /// How many labels of the current function are placed.
    labels: u32,
    counters: u32,
}

pub(super) fn program(dice: Dice) -> Vec<Line> {
    let mut writer =
        Writer { dice, lines: vec![Line::fixed(PRELUDE)], functions: 0, labels: 0, counters: 0 };
    writer.declarations();
    for _ in 0..writer.dice.roll(..3) {
        writer.function();
    }
    writer.kernel();
    writer.lines
}

impl Writer {
    fn fixed(&mut self, depth: u32, text: impl AsRef<str>) {
        self.lines.push(Line::fixed("  ".repeat(depth as usize) + text.as_ref()));
    }

    fn optional(&mut self, depth: u32, text: impl AsRef<str>) {
        self.lines.push(Line::optional("  ".repeat(depth as usize) + text.as_ref()));
    }

    fn declarations(&mut self) {
        let (sign, width) = (self.dice.word("signed unsigned"), self.dice.roll(2..=64));
        self.fixed(0, format!("typedef {sign} _BitInt({width}) odd;"));
        let [a, b, c, element] = [(); 4].map(|()| self.dice.word(INTEGERS));
        let [low, high] = [(); 2].map(|()| self.dice.roll(2..17));
        let fields = format!("{a} a; {b} b; {c} c[2]; u32 low : {low}; i32 high : {high};");
        self.fixed(0, format!("struct record {{ {fields} }};"));
        let entries = list((0..8).map(|_| format!("({element}){}", self.literal())));
        self.fixed(0, format!("static const {element} table[8] = {{{entries}}};"));
    }

    fn function(&mut self) {
        let inlining = if self.dice.one_in(2) { "__attribute__((noinline)) " } else { "" };
        let name = format!("f{}", self.functions);
        self.fixed(
            0,
            format!("{inlining}static struct record {name}(struct record s, u32 x, u64 y) {{"),
        );
        self.body(&["x", "y", "s.a", "s.b"], 4);
        self.optional(1, "s.a ^= v0; s.b ^= v1; s.c[1] ^= v2;");
        self.fixed(1, "return s;\n}");
        self.functions += 1;
    }

    fn kernel(&mut self) {
        let parameters = "GLOBAL const u32 *restrict in, GLOBAL u64 *restrict out, u32 x, u64 y";
        self.fixed(0, format!("KERNEL void {}({parameters}) {{", RandomProgram::KERNEL));
        self.fixed(1, format!("u32 id = BLOCK * {BLOCK_SIZE} + THREAD;"));
        self.fixed(1, "struct record s;\n  __builtin_memset(&s, 0, sizeof s);");
        self.body(&["x", "y", "in[1]", "id", "in[4 * id]", "in[4 * id + 1]", "in[4 * id + 3]"], 10);
        let variables = (0..VARIABLES).map(|index| format!("v{index}"));
        let others = ["s.a", "s.b", "s.c[0]", "s.c[1]", "s.low", "s.high", "array[x & 3]"];
        for (index, value) in variables.chain(others.map(String::from)).enumerate() {
            self.optional(1, format!("out[16 * id + {index}] = {value};"));
        }
        self.optional(1, "((GLOBAL double *)out)[16 * id + 15] = real;");
        self.fixed(0, "}");
    }

    fn body(&mut self, inputs: &[&str], most: u32) {
        for index in 0..VARIABLES {
            let (ty, input) = (self.dice.word(INTEGERS), self.dice.pick(inputs));
            self.fixed(1, format!("{ty} v{index} = {input};"));
        }
        let (element, real) = (self.dice.word(INTEGERS), self.dice.word("float float double"));
        self.fixed(1, format!("{element} array[4] = {{v0, v1, 2, 3}};\n  {real} real = (i16)v2;"));
        let declaration = self.lines.len();
        self.fixed(1, "");
        (self.labels, self.counters) = (0, 0);
        let count = self.dice.roll(2..=most);
        self.statements(count, 1, false);
        while self.labels < LABELS {
            self.label(1);
        }
        let counters: String = (0..self.counters).map(|index| format!(", n{index} = 0")).collect();
        self.lines[declaration] = Line::fixed(format!("  u32 fuel = 4{counters};"));
    }

    fn label(&mut self, depth: u32) {
        self.fixed(depth - 1, format!("l{}:;", self.labels));
        self.labels += 1;
    }

    fn statements(&mut self, count: u32, depth: u32, is_in_loop: bool) {
        for _ in 0..count {
            let (may_nest, condition) = (depth <= MAX_NESTING, self.condition(1));
            match self.dice.roll(..24) {
                0..=2 if may_nest => {
                    self.block(depth, format!("if ({condition}) {{"), is_in_loop);
                    if self.dice.one_in(2) {
                        self.block(depth, "} else {".to_owned(), is_in_loop);
                    }
                    self.fixed(depth, "}");
                }
                3 | 4 if may_nest => {
                    let (n, limit) = (self.counter(), self.expression(1));
                    self.block(
                        depth,
                        format!("for ({n} = 0; {n} < ((u32){limit} & 3); {n}++) {{"),
                        true,
                    );
                    self.fixed(depth, "}");
                }
                5 if may_nest => self.switch(depth, is_in_loop),
                6 | 7 if self.labels < LABELS => self.label(depth),
                8 | 9 => {
                    let label = self.dice.roll(..LABELS);
                    self.optional(
                        depth,
                        format!("if (fuel && {condition}) {{ fuel--; goto l{label}; }}"),
                    );
                }
                10 | 11 if is_in_loop => {
                    let jump = self.dice.word("break continue");
                    self.optional(depth, format!("if ({condition}) {jump};"));
                }
                _ => {
                    let text = self.assignment();
                    self.optional(depth, text);
                }
            }
        }
    }

    fn block(&mut self, depth: u32, opening: String, is_in_loop: bool) {
        self.fixed(depth, opening);
        let count = self.dice.roll(1..4);
        self.statements(count, depth + 1, is_in_loop);
    }

    fn counter(&mut self) -> String {
        self.counters += 1;
        format!("n{}", self.counters - 1)
    }

    /// Cases fall through at random. Now and then they lead into a loop, as in Duff's device.
    fn switch(&mut self, depth: u32, is_in_loop: bool) {
        let (selector, counter) = (self.expression(1), self.dice.one_in(3).then(|| self.counter()));
        if let Some(n) = &counter {
            self.fixed(depth, format!("{n} = 0;"));
        }
        self.fixed(depth, format!("switch ((u32){selector} & 7) {{"));
        for case in 0..self.dice.roll(2..6) {
            let opening = if case == 0 && counter.is_some() { " do {" } else { ";" };
            self.fixed(depth, format!("case {case}:{opening}"));
            self.statements(1, depth + 2, is_in_loop);
            if counter.is_none() && self.dice.one_in(2) {
                self.optional(depth + 2, "break;");
            }
        }
        if let Some(n) = counter {
            let limit = self.expression(0);
            self.fixed(depth + 1, format!("}} while ({n}++ < ((u32){limit} & 3));"));
        }
        self.fixed(depth, "}");
    }

    fn assignment(&mut self) -> String {
        let value = self.expression(2);
        match self.dice.roll(..12) {
            0 if self.functions > 0 => {
                format!("s = f{}(s, {value}, {});", self.dice.roll(..self.functions), self.place())
            }
            1 => match self.dice.word("+ - * / fmin fmax") {
                "/" => format!("real = real / ((u8){value} | 1);"),
                name if name.len() > 1 => format!("real = __builtin_{name}(real, (i16){value});"),
                operator => format!("real = real {operator} (i8){value};"),
            },
            2 => format!("if (__builtin_fabs(real) < 30000) {} = (i32)real;", self.place()),
            3..=5 => format!("{} {}= (u64){value};", self.place(), self.dice.word("+ - ^ | &")),
            _ => format!("{} = {value};", self.place()),
        }
    }

    fn place(&mut self) -> String {
        let variable = format!("v{}", self.dice.roll(..VARIABLES));
        match self.dice.roll(..12) {
            0 => format!("array[(u32){variable} & 3]"),
            1 => format!("s.c[(u32){variable} & 1]"),
            2 | 3 => format!("s.{}", self.dice.word("a b low high")),
            _ => variable,
        }
    }

    fn literal(&mut self) -> String {
        let value = match self.dice.roll(..4) {
            0 | 1 => self.dice.roll(..10).into(),
            2 => (1u64 << self.dice.roll(..64)) - u64::from(self.dice.roll(..2)),
            _ => self.dice.0.u64(..) >> self.dice.roll(..64),
        };
        format!("{value}u")
    }

    fn condition(&mut self, depth: u32) -> String {
        match self.dice.roll(..6) {
            0 if depth > 0 => {
                format!("({} {} {})", self.condition(0), self.dice.word("&& ||"), self.condition(0))
            }
            1 | 2 => format!("((u32){} & {})", self.place(), 1 << self.dice.roll(..4)),
            _ => {
                let relation = self.dice.word("< <= == != > >=");
                format!("({} {relation} {})", self.place(), self.expression(depth))
            }
        }
    }

    fn expression(&mut self, depth: u32) -> String {
        if depth == 0 || self.dice.one_in(5) {
            return if self.dice.one_in(4) { self.literal() } else { self.place() };
        }
        let (a, b) = (self.expression(depth - 1), self.expression(depth - 1));
        let bits = self.dice.pick(&[32, 32, 64]);
        let (unsigned, either) =
            (format!("(u{bits})"), format!("({}{bits})", self.dice.word("i u")));
        let text = match self.dice.roll(..20) {
            0 | 1 => format!("{either}{a} >> ({unsigned}{b} & {})", bits - 1),
            2 => format!("{unsigned}{a} << ({unsigned}{b} & {})", bits - 1),
            3 => format!("{either}{a} {} ((u16){b} | 1)", self.dice.word("/ %")),
            4 => format!("{either}{a} {} {}", self.dice.word("/ %"), self.dice.roll(1..1000)),
            5 => format!("(i16){a} {} (i8){b}", self.dice.word("+ - *")),
            6 | 7 => format!("{} ? {a} : {b}", self.condition(0)),
            8 => format!("table[(u32){a} & 7]"),
            9 => format!("({}){a}", self.dice.word(INTEGERS)),
            10 => format!("__builtin_{}((u32){a} | 1)", self.dice.word("popcount clz ctz bswap32")),
            11 => format!("__builtin_rotateleft{bits}({a}, {b})"),
            12 => {
                let name = self.dice.word("min max add_sat sub_sat");
                format!("__builtin_elementwise_{name}({either}{a}, {either}{b})")
            }
            _ => format!("{unsigned}{a} {} {unsigned}{b}", self.dice.word("+ + - * & | ^")),
        };
        format!("({text})")
    }
}
