//! Random accesses: the input and output, constant tables, and memory that is a thread's own.

use super::Line;
use super::generator::{Generator, Variable};
use super::types::{Record, Type, list};
use crate::sim::Family;
use crate::sim::launch::Kind;
use isel_solver::float::Format;

/// The bytes of each thread's slice of the input and of the output.
pub(super) const SLICE: u32 = 512;
/// The most threads in a block.
pub(super) const BLOCK_SIZE: u32 = 128;
pub(super) const GLOBAL: &str = "ptr addrspace(1)";
const AREA_SIZE: u32 = 32;

/// [`AREA_SIZE`] bytes that only one thread touches, and that are never uninitialized.
#[derive(Clone)]
pub(super) struct Area {
    pointer: String,
    address_space: u32,
}

impl Area {
    fn ty(&self) -> String {
        format!("ptr addrspace({})", self.address_space)
    }
}

impl Generator {
    /// R600 cannot access memory that is not aligned.
    fn alignment(&mut self, ty: Type) -> u32 {
        let natural = ty.bits().div_ceil(8).next_power_of_two().min(16);
        if self.family != Family::R600 && self.dice.one_in(8) {
            self.dice.pick(&[1, 2, 4]).min(natural)
        } else {
            natural
        }
    }

    /// The type with whole bytes in which a value of an odd type lies in memory.
    fn padded(ty: Type) -> Type {
        ty.with(Kind::Int(ty.kind.bits().next_power_of_two().max(8)))
    }

    pub fn load(&mut self, ty: Type) -> String {
        if !ty.kind.bits().is_multiple_of(8) {
            let (wide, outer) = (Self::padded(ty), self.body.scope.len());
            let whole = self.load(wide);
            self.body.scope.truncate(outer);
            return self.define(ty, format!("trunc {wide} {whole} to {ty}"));
        }
        let (align, base) =
            (self.alignment(ty), if self.wants_uniform { "%in" } else { "%source" });
        let offset = align * self.dice.roll(..8);
        let pointer =
            self.helper(format!("getelementptr inbounds i8, {GLOBAL} {base}, i32 {offset}"));
        self.define(ty, format!("load {ty}, {GLOBAL} {pointer}, align {align}"))
    }

    /// A place in the thread's output for a value of type `ty`.
    fn output_slot(&mut self, ty: Type, align: u32) -> String {
        let (size, mut offset) = (ty.bits().div_ceil(8), self.stored.next_multiple_of(align));
        if offset + size > SLICE - AREA_SIZE {
            offset = 0;
        }
        self.stored = offset + size;
        self.helper(format!("getelementptr inbounds i8, {GLOBAL} %sink, i32 {offset}"))
    }

    pub fn store(&mut self, ty: Type, value: &str) {
        if !ty.kind.bits().is_multiple_of(8) {
            let (wide, extension) = (Self::padded(ty), self.dice.word("zext sext"));
            let whole = self.helper(format!("{extension} {ty} {value} to {wide}"));
            return self.store(wide, &whole);
        }
        let align = self.alignment(ty);
        let pointer = self.output_slot(ty, align);
        self.effect(format!("store {ty} {value}, {GLOBAL} {pointer}, align {align}"));
    }

    /// Stores up to `count` of the values defined since the scope had `start` of them.
    pub fn store_latest(&mut self, start: usize, count: usize) {
        let latest: Vec<_> = self.body.scope[start..].iter().rev().take(count).cloned().collect();
        for Variable { name, ty, .. } in latest {
            self.store(ty, &name);
        }
    }

    /// A structure whose fields have an agreed layout, which vectors of odd elements lack.
    pub fn record(&mut self) -> Record {
        let fields = (0..self.dice.roll(1..5)).map(|_| {
            let ty = match self.any_type() {
                _ if self.dice.one_in(4) => Type::of(Kind::Int(self.dice.pick(&[8, 16]))),
                ty if ty.is_regular() => ty,
                ty => ty.element(),
            };
            (ty, self.dice.one_in(4).then(|| self.dice.roll(1..4)))
        });
        let fields = fields.collect();
        Record { fields, is_packed: self.family != Family::R600 && self.dice.one_in(8) }
    }

    fn constant_record(&mut self, record: &Record) -> String {
        record.enclose(record.fields.iter().map(|&(ty, length)| match length {
            Some(length) => format!("[{length} x {ty}] {}", self.constant_array(ty, length)),
            None => format!("{ty} {}", self.constant(ty)),
        }))
    }

    fn constant_array(&mut self, ty: Type, length: u32) -> String {
        if self.dice.one_in(8) {
            return "zeroinitializer".to_owned();
        }
        format!("[{}]", list((0..length).map(|_| format!("{ty} {}", self.constant(ty)))))
    }

    /// Reads a variable's initializer, at a computed index.
    pub fn constant_table(&mut self) {
        if self.family == Family::R600 {
            return self.expression();
        }
        let (name, length) = (self.name("@table"), self.dice.pick(&[1, 2, 3, 4, 8]));
        let (element, rows, (ty, path)) = if self.dice.one_in(3) {
            let record = self.record();
            let rows =
                list((0..length).map(|_| format!("{record} {}", self.constant_record(&record))));
            (record.to_string(), format!("[{rows}]"), self.dice.pick(&record.leaves()))
        } else {
            let ty = self.any_type();
            let ty = if ty.is_regular() { ty } else { ty.element() };
            (ty.to_string(), self.constant_array(ty, length), (ty, Vec::new()))
        };
        let space = format!("addrspace({})", self.dice.pick(&[1, 4, 4]));
        let linkage = self.dice.pick(&["private unnamed_addr ", "internal ", "protected ", ""]);
        let definition =
            format!("{name} = {linkage}{space} constant [{length} x {element}] {rows}");
        self.globals.insert(0, Line::fixed(definition));
        let row = self.below(Type::I32, length.into());
        let path: String = path.iter().map(|index| format!(", i32 {index}")).collect();
        let pointer = self.helper(format!(
            "getelementptr inbounds {element}, ptr {space} {name}, i32 {row}{path}"
        ));
        let align = if element.starts_with("<{") { ", align 1" } else { "" };
        self.define(ty, format!("load {ty}, ptr {space} {pointer}{align}"));
    }

    /// The address space of the stack.
    pub fn stack_space(&self) -> u32 {
        if self.family == Family::Ptx { 0 } else { 5 }
    }

    pub fn alloca(&mut self, ty: &str) -> String {
        let (name, space) = (self.name("%stack"), self.stack_space());
        let text = format!("  {name} = alloca {ty}, align 16, addrspace({space})");
        self.body.allocas.push(Line::fixed(text));
        name
    }

    /// Gives the function some areas: in its output, on its stack and, for a kernel, in LDS.
    pub fn make_areas(&mut self) {
        let words = Type { lanes: AREA_SIZE / 4, ..Type::I32 };
        for address_space in [1, 3, self.stack_space()] {
            let pointer = match address_space {
                _ if self.dice.one_in(2) => continue,
                1 => {
                    let offset = SLICE - AREA_SIZE;
                    self.helper(format!("getelementptr inbounds i8, {GLOBAL} %sink, i32 {offset}"))
                }
                3 if self.body.depth > 0 => continue,
                3 => {
                    let cells =
                        format!("@cells = internal addrspace(3) global [{BLOCK_SIZE} x {words}]");
                    self.globals.insert(0, Line::fixed(cells + " poison"));
                    let first = "ptr addrspace(3) @cells";
                    self.helper(format!("getelementptr inbounds {words}, {first}, i32 %thread"))
                }
                _ => self.alloca(&format!("[{} x i32]", words.lanes)),
            };
            let (area, contents) = (Area { pointer, address_space }, self.constant(words));
            self.fixed(format!(
                "  store {words} {contents}, {} {}, align 16",
                area.ty(),
                area.pointer
            ));
            self.body.areas.push(area);
        }
    }

    /// An area, perhaps through a generic pointer that may as well point to another.
    fn any_area(&mut self) -> Area {
        let area = self.dice.pick(&self.body.areas);
        if self.family == Family::R600 || !self.dice.one_in(4) {
            return area;
        }
        let other = self.dice.pick(&self.body.areas);
        let [first, second] = [area, other].map(|area| match area.address_space {
            0 => area.pointer,
            _ => self.helper(format!("addrspacecast {} {} to ptr", area.ty(), area.pointer)),
        });
        let flag = self.comparison(1);
        let pointer = self.helper(format!("select i1 {flag}, ptr {first}, ptr {second}"));
        Area { pointer, address_space: 0 }
    }

    /// A typed pointer to `size` bytes of `area`, at a multiple of `align`.
    fn place_in(&mut self, area: &Area, size: u32, align: u32) -> String {
        let places = (AREA_SIZE - size) / align + 1;
        let (index, ty) = (self.below(Type::I32, 1 << places.ilog2()), area.ty());
        let text =
            format!("getelementptr inbounds [{align} x i8], {ty} {}, i32 {index}", area.pointer);
        format!("{ty} {}", self.helper(text))
    }

    pub fn use_area(&mut self) {
        self.wants_uniform = false;
        let (area, ty) = (self.any_area(), self.any_type().as_integer());
        let ty = if ty.kind.bits().is_multiple_of(8) { ty } else { Type::I32 };
        let volatile = if self.dice.one_in(8) { "volatile " } else { "" };
        let (size, align) = (ty.bits() / 8, self.alignment(ty));
        match self.dice.roll(..16) {
            0..=4 => {
                let (value, place) = (self.operand(ty), self.place_in(&area, size, align));
                self.effect(format!("store {volatile}{ty} {value}, {place}, align {align}"));
            }
            5..=9 => {
                let place = self.place_in(&area, size, align);
                let value = self.define(ty, format!("load {volatile}{ty}, {place}, align {align}"));
                self.store(ty, &value);
            }
            10 | 11 => self.transfer(&area),
            _ if self.family == Family::R600 => self.expression(),
            12 => self.float_atomic(),
            _ => self.atomic(&area),
        }
    }

    fn transfer(&mut self, to: &Area) {
        let (most, align) = (self.dice.roll(1..=AREA_SIZE), self.dice.pick(&[1, 1, 4, 8]));
        let length = match self.dice.one_in(3) {
            true => self.below(Type::I32, 1 << most.ilog2()),
            false => most.to_string(),
        };
        let aligned = |place: String| place.replacen(") ", &format!(") align {align} "), 1);
        let target = aligned(self.place_in(to, most, align));
        let (name, source) = match self.dice.roll(..3) {
            0 => ("memset".to_owned(), format!("i8 {}", self.operand(Type::of(Kind::Int(8))))),
            1 => ("memcpy".to_owned(), format!("{GLOBAL} align {align} %source")),
            _ => {
                let from = self.any_area();
                ("memmove".to_owned(), aligned(self.place_in(&from, most, align)))
            }
        };
        let spaces =
            [&target, &source].map(|pointer| match pointer.strip_prefix("ptr addrspace(") {
                Some(rest) => format!(".p{}", &rest[..1]),
                None => String::new(),
            });
        let callee = format!("@llvm.{name}{}.i32", spaces.concat());
        self.effect(format!("call void {callee}({target}, {source}, i32 {length}, i1 false)"));
    }

    fn sync_scope(&mut self) -> &'static str {
        match self.family {
            Family::Gcn => {
                self.dice.pick(&["", "syncscope(\"agent\") ", "syncscope(\"workgroup\") "])
            }
            _ => "",
        }
    }

    fn atomic(&mut self, area: &Area) {
        // PTX has no atomic operations on the stack.
        if self.family == Family::Ptx && area.address_space == 0 {
            return self.expression();
        }
        let size = self.dice.pick(&[1, 2, 4, 4, 4, 8]);
        let (ty, place) = (Type::of(Kind::Int(8 * size)), self.place_in(area, size, size));
        let (value, scope) = (self.operand(ty), self.sync_scope());
        let ordering = self.dice.word("monotonic monotonic acquire release acq_rel seq_cst");
        match self.dice.roll(..8) {
            0 => self.effect(format!("fence {scope}{}", ordering.replace("monotonic", "acq_rel"))),
            1 => self
                .effect(format!("store atomic {ty} {value}, {place} {scope}release, align {size}")),
            2 => {
                _ = self
                    .define(ty, format!("load atomic {ty}, {place} {scope}acquire, align {size}"))
            }
            3 => {
                let old = self.helper(format!("load {ty}, {place}"));
                let (other, is_same) = (self.operand(ty), self.comparison(1));
                let expected =
                    self.helper(format!("select i1 {is_same}, {ty} {old}, {ty} {other}"));
                let both = self.helper(format!(
                    "cmpxchg {place}, {ty} {expected}, {ty} {value} {scope}{ordering} monotonic"
                ));
                self.define(ty, format!("extractvalue {{ {ty}, i1 }} {both}, 0"));
                self.define_final(Type::I1, format!("extractvalue {{ {ty}, i1 }} {both}, 1"));
            }
            _ => {
                let operation = self.dice.word(
                    "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat",
                );
                self.define(
                    ty,
                    format!("atomicrmw {operation} {place}, {ty} {value} {scope}{ordering}"),
                );
            }
        }
    }

    fn float_atomic(&mut self) {
        let ty = Some(self.any_type().element()).filter(|ty| ty.is_float());
        let ty = ty.unwrap_or(Type::of(Kind::Float(Format::F32)));
        let (start, value, scope) = (self.operand(ty), self.operand(ty), self.sync_scope());
        let (pointer, operation) =
            (self.output_slot(ty, ty.bits() / 8), self.dice.word("fadd fsub fmax fmin"));
        self.effect(format!("store {ty} {start}, {GLOBAL} {pointer}"));
        let update =
            format!("atomicrmw {operation} {GLOBAL} {pointer}, {ty} {value} {scope}monotonic");
        self.define_final(ty, update);
    }

    /// Passes a value to a neighbouring thread through shared memory.
    pub fn shared_exchange(&mut self) {
        let barrier = match self.family {
            Family::Ptx => "  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)",
            Family::Gcn => concat!(
                "  fence syncscope(\"workgroup\") release\n  call void @llvm.amdgcn.s.barrier()\n",
                "  fence syncscope(\"workgroup\") acquire"
            ),
            Family::R600 => "  call void @llvm.r600.group.barrier()",
        };
        self.wants_uniform = false;
        let (value, distance) = (self.value(Type::I32), self.dice.pick(&[1, 2, 3, 5, 7, 16, 31]));
        let (name, neighbour) =
            (self.name("@shared"), self.helper(format!("xor i32 %thread, {distance}")));
        let definition =
            format!("{name} = internal addrspace(3) global [{BLOCK_SIZE} x i32] poison");
        self.globals.insert(0, Line::fixed(definition));
        let [own, other] = ["%thread", &neighbour].map(|index| {
            self.helper(format!("getelementptr inbounds i32, ptr addrspace(3) {name}, i32 {index}"))
        });
        self.effect(format!("store i32 {value}, ptr addrspace(3) {own}"));
        self.fixed(barrier);
        self.define(Type::I32, format!("load i32, ptr addrspace(3) {other}"));
        self.fixed(barrier);
    }
}
