//! The skeleton of a random kernel: memory, branches, loops and calls.

use super::values::{Type, Variable};
use super::{Generator, Line, RandomProgram};
use crate::sim::Family;

/// The bytes of each thread's slice of the input and of the output.
const SLICE: u32 = 512;
const MAX_NESTING: u32 = 3;
const BLOCK_SIZE: u32 = 128;

impl Generator {
    pub fn module(&mut self) {
        self.choose_palette();
        let (convention, thread, block) = match self.family {
            Family::Ptx => ("ptx_kernel", "nvvm.read.ptx.sreg.tid.x", "nvvm.read.ptx.sreg.ctaid.x"),
            Family::Gcn => ("amdgpu_kernel", "amdgcn.workitem.id.x", "amdgcn.workgroup.id.x"),
            Family::R600 => ("amdgpu_kernel", "r600.read.tidig.x", "r600.read.tgid.x"),
        };
        self.fixed(format!("@shared = internal addrspace(3) global [{BLOCK_SIZE} x i32] poison"));
        let mut parameters = String::new();
        for ty in self.palette.clone() {
            let name = self.name("%a");
            parameters += &format!(", {ty} {name}");
            self.scope.push(Variable { name, ty, is_uniform: true });
        }
        let (name, global) = (RandomProgram::KERNEL, "ptr addrspace(1)");
        self.fixed(format!("define {convention} void @{name}({global} noalias %in, {global} noalias %out{parameters}) {{"));
        self.fixed("entry:");
        self.fixed(format!(
            "  %table = alloca [4 x i32]{}",
            if self.family == Family::Ptx { "" } else { ", addrspace(5)" }
        ));
        self.fixed(format!("  %thread = call i32 @llvm.{thread}()"));
        self.fixed(format!("  %block = call i32 @llvm.{block}()"));
        self.fixed(format!("  %first = mul i32 %block, {BLOCK_SIZE}"));
        self.fixed("  %id = add i32 %first, %thread");
        self.fixed(format!(
            "  %source = getelementptr inbounds [{SLICE} x i8], {global} %in, i32 %id"
        ));
        self.fixed(format!(
            "  %sink = getelementptr inbounds [{SLICE} x i8], {global} %out, i32 %id"
        ));
        self.scope.push(Variable { name: "%thread".to_owned(), ty: Type::I32, is_uniform: false });
        for ty in self.palette.clone() {
            self.load(ty);
        }
        let count = self.random.u32(3..14);
        self.statements(count, 0);
        self.store_latest(0, 4);
        self.fixed("  ret void");
        self.fixed("}");
        let ty = self.palette[1];
        if self.lines.iter().any(|line| line.text.contains("@choose")) {
            self.fixed(format!("define {ty} @choose(i1 %flag, {ty} %yes, {ty} %no) noinline {{"));
            self.fixed(format!(
                "  %chosen = select i1 %flag, {ty} %yes, {ty} %no\n  ret {ty} %chosen\n}}"
            ));
        }
    }

    /// R600 cannot access memory that is not aligned.
    fn alignment(&mut self, ty: Type) -> u32 {
        let natural = (ty.bits() / 8).next_power_of_two();
        if self.family != Family::R600 && self.one_in(8) {
            self.pick(&[1, 2, 4]).min(natural)
        } else {
            natural
        }
    }

    pub fn load(&mut self, ty: Type) -> String {
        let align = self.alignment(ty);
        let (base, offset) =
            (if self.wants_uniform { "%in" } else { "%source" }, align * self.random.u32(..8));
        let pointer = self
            .helper(format!("getelementptr inbounds i8, ptr addrspace(1) {base}, i32 {offset}"));
        self.define(ty, format!("load {ty}, ptr addrspace(1) {pointer}, align {align}"))
    }

    /// Stores up to `count` of the values defined since the scope had `start` of them.
    fn store_latest(&mut self, start: usize, count: usize) {
        let storable =
            self.scope[start..].iter().rev().filter(|variable| variable.ty.kind.bits() >= 8);
        for Variable { name, ty, .. } in storable.take(count).cloned().collect::<Vec<_>>() {
            let align = self.alignment(ty);
            let offset = self.stored.next_multiple_of(align) % (SLICE - 32);
            self.stored = offset + ty.bits() / 8;
            let pointer = self
                .helper(format!("getelementptr inbounds i8, ptr addrspace(1) %sink, i32 {offset}"));
            self.effect(format!("store {ty} {name}, ptr addrspace(1) {pointer}, align {align}"));
        }
    }

    fn statements(&mut self, count: u32, depth: u32) {
        for _ in 0..count {
            self.wants_uniform = self.one_in(4);
            match self.random.u32(..32) {
                0..=2 if depth < MAX_NESTING => self.branch(depth + 1),
                3 | 4 if depth < MAX_NESTING => self.repeat(depth + 1),
                5 | 6 => self.store_latest(0, 1),
                7 => self.private_table(),
                8 if depth == 0 => self.shared_exchange(),
                9 if self.family != Family::R600 => {
                    self.wants_uniform = false;
                    let ty = self.palette[1];
                    let (flag, a, b) = (self.value(Type::I1), self.operand(ty), self.operand(ty));
                    self.define(ty, format!("call {ty} @choose(i1 {flag}, {ty} {a}, {ty} {b})"));
                }
                _ => self.expression(),
            }
        }
        self.wants_uniform = false;
    }

    fn begin(&mut self, block: &str) {
        self.fixed(format!("{block}:"));
        block.clone_into(&mut self.block);
    }

    /// Runs a few statements, and gives a value of each of `types` from among their results.
    fn body(&mut self, depth: u32, types: &[Type]) -> Vec<String> {
        let (start, count) = (self.scope.len(), self.random.u32(..5));
        self.statements(count, depth);
        let stores = self.random.usize(..2);
        self.store_latest(start, stores);
        types.iter().map(|&ty| self.operand(ty)).collect()
    }

    fn carried_types(&mut self) -> Vec<Type> {
        (0..self.random.u32(1..3))
            .map(|_| if self.one_in(6) { Type::I1 } else { self.any_type() })
            .collect()
    }

    /// An `if`, an `if` with an `else`, or a `switch`.
    fn branch(&mut self, depth: u32) {
        let (types, join) = (self.carried_types(), self.name("join"));
        let arms: Vec<_> = (0..self.pick(&[1, 1, 2, 2, 3])).map(|_| self.name("arm")).collect();
        let mut incoming = Vec::new();
        if arms.len() != 2 {
            incoming.push((types.iter().map(|&ty| self.operand(ty)).collect(), self.block.clone()));
        }
        let terminator = match arms.as_slice() {
            [a, b, c] => {
                let cases = format!("i32 0, label %{a} i32 1, label %{b} i32 3, label %{c}");
                format!("  switch i32 {}, label %{join} [{cases}]", self.masked(Type::I32, 3))
            }
            _ => format!(
                "  br i1 {}, label %{}, label %{}",
                self.comparison(1),
                arms[0],
                arms.get(1).unwrap_or(&join)
            ),
        };
        self.fixed(terminator);
        let outer = self.scope.len();
        for arm in arms {
            self.begin(&arm);
            incoming.push((self.body(depth, &types), self.block.clone()));
            self.fixed(format!("  br label %{join}"));
            self.scope.truncate(outer);
        }
        self.begin(&join);
        for (index, ty) in types.into_iter().enumerate() {
            let sources: Vec<_> = incoming
                .iter()
                .map(|(values, block)| format!("[{}, %{block}]", values[index]))
                .collect();
            let name = self.name("%p");
            self.fixed(format!("  {name} = phi {ty} {}", sources.join(", ")));
            self.scope.push(Variable { name, ty, is_uniform: false });
        }
    }

    /// A counted loop, which may also leave early. What it computes stays in scope after it.
    fn repeat(&mut self, depth: u32) {
        let (mut types, is_uniform) = (self.carried_types(), self.wants_uniform);
        let mut initial: Vec<_> = types.iter().map(|&ty| self.operand(ty)).collect();
        let last = self.masked(Type::I32, 3);
        let [header, latch, exit] = ["loop", "latch", "exit"].map(|prefix| self.name(prefix));
        let before = self.block.clone();
        self.fixed(format!("  br label %{header}"));
        self.begin(&header);
        types.push(Type::I32);
        initial.push("0".to_owned());
        let (first_phi, mut names) = (self.lines.len(), Vec::new());
        for &ty in &types {
            names.push(self.name("%p"));
            self.fixed("");
            self.scope.push(Variable { name: names[names.len() - 1].clone(), ty, is_uniform });
        }
        let (counter, carried) = (names[names.len() - 1].clone(), &types[..types.len() - 1]);
        let mut next = self.body(depth, carried);
        let mut visible = None;
        if self.one_in(3) {
            let leaves = self.comparison(1);
            self.fixed(format!("  br i1 {leaves}, label %{exit}, label %{latch}"));
            visible = Some(self.scope.len());
            self.begin(&latch);
            next = self.body(depth, carried);
        }
        next.push(self.helper(format!("add i32 {counter}, 1")));
        let goes_on = self.helper(format!("icmp ult i32 {counter}, {last}"));
        self.fixed(format!("  br i1 {goes_on}, label %{header}, label %{exit}"));
        for (index, ty) in types.iter().enumerate() {
            let text = format!(
                "  {} = phi {ty} [{}, %{before}], [{}, %{}]",
                names[index], initial[index], next[index], self.block
            );
            self.lines[first_phi + index] = Line { text, simpler: Vec::new() };
        }
        self.scope.truncate(visible.unwrap_or(usize::MAX));
        self.begin(&exit);
    }

    /// Fills the thread's own array, then writes and reads it at computed indices.
    fn private_table(&mut self) {
        let pointer = if self.family == Family::Ptx { "ptr" } else { "ptr addrspace(5)" };
        let [written, read] = [(); 2].map(|()| self.masked(Type::I32, 3));
        for index in ["0", "1", "2", "3", &written] {
            let value = self.operand(Type::I32);
            let element =
                self.helper(format!("getelementptr inbounds i32, {pointer} %table, i32 {index}"));
            self.effect(format!("store i32 {value}, {pointer} {element}"));
        }
        let element =
            self.helper(format!("getelementptr inbounds i32, {pointer} %table, i32 {read}"));
        self.define(Type::I32, format!("load i32, {pointer} {element}"));
    }

    /// Passes a value to a neighbouring thread through shared memory.
    fn shared_exchange(&mut self) {
        let barrier = match self.family {
            Family::Ptx => "  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)",
            Family::Gcn => concat!(
                "  fence syncscope(\"workgroup\") release\n  call void @llvm.amdgcn.s.barrier()\n",
                "  fence syncscope(\"workgroup\") acquire"
            ),
            Family::R600 => "  call void @llvm.r600.group.barrier()",
        };
        self.wants_uniform = false;
        let (value, distance) = (self.value(Type::I32), self.random.u32(1..32));
        let neighbour = self.helper(format!("xor i32 %thread, {distance}"));
        let [own, other] = ["%thread", &neighbour].map(|index| {
            self.helper(format!(
                "getelementptr inbounds i32, ptr addrspace(3) @shared, i32 {index}"
            ))
        });
        self.effect(format!("store i32 {value}, ptr addrspace(3) {own}"));
        self.fixed(barrier);
        self.define(Type::I32, format!("load i32, ptr addrspace(3) {other}"));
        self.fixed(barrier);
    }
}
