//! The kernel of a random program, the functions that it calls, and what passes between them.

use super::generator::{Body, Generator};
use super::memory::{BLOCK_SIZE, GLOBAL, SLICE};
use super::types::{Record, Type, list};
use super::{Line, RandomProgram};
use crate::sim::Family;

/// How an argument or a result travels.
#[derive(Clone)]
pub(super) enum Passing {
    /// With the attribute that extends it, if any.
    Value(Type, &'static str),
    Record(Record),
    /// `byval`, `byref` or `sret`.
    InMemory(Record),
}

impl Generator {
    pub fn module(mut self) -> Vec<Line> {
        self.choose_palette();
        self.attributes = self.dice.pick(&[
            "",
            "",
            "",
            "",
            " \"denormal-fp-math-f32\"=\"preserve-sign,preserve-sign\"",
        ]);
        self.kernel();
        self.globals
    }

    fn kernel(&mut self) {
        let (convention, thread, block) = match self.family {
            Family::Ptx => ("ptx_kernel", "nvvm.read.ptx.sreg.tid.x", "nvvm.read.ptx.sreg.ctaid.x"),
            Family::Gcn => ("amdgpu_kernel", "amdgcn.workitem.id.x", "amdgcn.workgroup.id.x"),
            Family::R600 => ("amdgpu_kernel", "r600.read.tidig.x", "r600.read.tgid.x"),
        };
        self.body = Body {
            block: "entry".to_owned(),
            has_barriers: self.dice.one_in(4),
            ..Body::default()
        };
        self.fixed(format!("  %thread = call i32 @llvm.{thread}()"));
        self.fixed(format!("  %block = call i32 @llvm.{block}()"));
        self.fixed(format!("  %first = mul i32 %block, {BLOCK_SIZE}"));
        self.fixed("  %id = add i32 %first, %thread");
        for (slice, buffer) in [("%source", "%in"), ("%sink", "%out")] {
            self.fixed(format!(
                "  {slice} = getelementptr inbounds [{SLICE} x i8], {GLOBAL} {buffer}, i32 %id"
            ));
        }
        // Without `noalias`, the order of accesses around an acquire or a release is checked too.
        let promise = self.dice.pick(&["noalias ", "noalias ", ""]);
        let mut parameters =
            vec![format!("{GLOBAL} {promise}%in"), format!("{GLOBAL} {promise}%out")];
        self.wants_uniform = true;
        for ty in self.palette.clone() {
            let ty = if ty.is_regular() { ty } else { ty.element() };
            parameters.push(self.parameter(&Passing::Value(ty, "")));
        }
        if self.dice.one_in(4) {
            let passing = self.record_passing();
            parameters.push(self.parameter(&passing));
        }
        self.wants_uniform = false;
        self.bring_into_scope("%thread", Type::I32);
        for ty in self.palette.clone() {
            self.load(ty);
        }
        // Many small programs find more in the same time than few large ones, but not all.
        let count = if self.dice.one_in(16) { self.dice.roll(6..14) } else { self.dice.roll(1..5) };
        // Fewer registers bring about spills in small programs too.
        let limit = match self.dice.roll(..8) {
            0 if self.family == Family::Gcn => " \"amdgpu-waves-per-eu\"=\"8\"",
            _ => "",
        };
        let header =
            format!("{convention} void @{}({}){limit}", RandomProgram::KERNEL, list(parameters));
        self.finish(&header, count);
    }

    /// Writes the statements of the function, and adds it to the module.
    fn finish(&mut self, header: &str, count: u32) {
        if self.dice.one_in(3) {
            self.make_areas();
        }
        self.statements(count, 0);
        self.leave();
        let Body { allocas, lines, .. } = std::mem::take(&mut self.body);
        let start = [format!("define {header}{} {{", self.attributes), "entry:".to_owned()];
        self.globals.extend(start.map(Line::fixed).into_iter().chain(allocas).chain(lines));
        self.globals.push(Line::fixed("}"));
    }

    pub fn leave(&mut self) {
        let result = match self.body.result.clone() {
            None => {
                self.store_latest(0, 4);
                "void".to_owned()
            }
            Some(Passing::Value(ty, _)) => format!("{ty} {}", self.value(ty)),
            Some(Passing::Record(record)) => format!("{record} {}", self.build(&record)),
            Some(Passing::InMemory(record)) => {
                let (value, space) = (self.build(&record), self.stack_space());
                self.fixed(format!("  store {record} {value}, ptr addrspace({space}) %result"));
                "void".to_owned()
            }
        };
        self.fixed(format!("  ret {result}"));
    }

    fn record_passing(&mut self) -> Passing {
        let mut record = self.record();
        // More than fits in the registers for arguments or results.
        if self.dice.one_in(12) {
            record.fields.insert(0, (Type::I32, Some(32)));
        }
        // R600 has no memory in which to pass anything.
        match self.family == Family::R600 || self.dice.one_in(2) {
            true => Passing::Record(record),
            false => Passing::InMemory(record),
        }
    }

    fn passing(&mut self) -> Passing {
        if self.dice.one_in(4) {
            return self.record_passing();
        }
        let ty = if self.dice.one_in(8) { Type::I1 } else { self.any_type() };
        let ty = if ty.is_regular() { ty } else { ty.element() };
        let may_extend = ty.lanes == 1 && !ty.is_float() && ty.bits() < 32;
        Passing::Value(
            ty,
            if may_extend { self.dice.pick(&["", " signext", " zeroext"]) } else { "" },
        )
    }

    fn build(&mut self, record: &Record) -> String {
        let mut whole = "zeroinitializer".to_owned();
        for (ty, path) in self.some_leaves(record) {
            let value = self.operand(ty);
            whole =
                self.helper(format!("insertvalue {record} {whole}, {ty} {value}, {}", list(path)));
        }
        whole
    }

    fn take_apart(&mut self, record: &Record, whole: &str) {
        for (ty, path) in self.some_leaves(record) {
            let member = self.define(ty, format!("extractvalue {record} {whole}, {}", list(path)));
            if self.dice.one_in(2) {
                self.store(ty, &member);
            }
        }
    }

    /// The last few, whose places depend on all the others.
    fn some_leaves(&self, record: &Record) -> Vec<(Type, Vec<u32>)> {
        record.leaves().into_iter().rev().take(6).collect()
    }

    /// The type and attributes of an argument, for a call or a definition.
    fn spell(&self, passing: &Passing, is_of_kernel: bool) -> String {
        match passing {
            Passing::Value(ty, extension) => format!("{ty}{extension}"),
            Passing::Record(record) => record.to_string(),
            Passing::InMemory(record) if is_of_kernel && self.family == Family::Gcn => {
                format!("ptr addrspace(4) byref({record})")
            }
            Passing::InMemory(record) => {
                format!("ptr addrspace({}) byval({record})", self.stack_space())
            }
        }
    }

    /// Declares a parameter of the current function, and brings what it holds into scope.
    fn parameter(&mut self, passing: &Passing) -> String {
        let (name, ty) = (self.name("%a"), self.spell(passing, self.body.depth == 0));
        match passing {
            Passing::Value(ty, _) => self.bring_into_scope(&name, *ty),
            Passing::Record(record) => self.take_apart(record, &name),
            Passing::InMemory(record) => {
                let pointer = ty.split(" by").next().unwrap_or_default();
                let whole = self.helper(format!("load {record}, {pointer} {name}"));
                self.take_apart(record, &whole);
            }
        }
        format!("{ty} {name}")
    }

    fn argument(&mut self, passing: &Passing) -> String {
        let value = match passing {
            Passing::Value(ty, _) => self.operand(*ty),
            Passing::Record(record) => self.build(record),
            Passing::InMemory(record) => {
                let (copy, whole) = (self.alloca(&record.to_string()), self.build(record));
                self.fixed(format!(
                    "  store {record} {whole}, ptr addrspace({}) {copy}",
                    self.stack_space()
                ));
                copy
            }
        };
        format!("{} {value}", self.spell(passing, false))
    }

    /// Makes up a function and calls it.
    pub fn call(&mut self) {
        self.wants_uniform = false;
        let count = if self.dice.one_in(16) { 20 } else { self.dice.roll(1..5) };
        let passings: Vec<_> = (0..count).map(|_| self.passing()).collect();
        let (name, result, stack) = (self.name("@f"), self.passing(), self.stack_space());
        let mut parameters =
            ["%in", "%source", "%sink"].map(|name| format!("{GLOBAL} {name}")).to_vec();
        let (mut arguments, mut slot) = (parameters.clone(), String::new());
        let result_type = match &result {
            Passing::Value(ty, extension) => format!("{extension} {ty}").trim().to_owned(),
            Passing::Record(record) => record.to_string(),
            Passing::InMemory(record) => {
                slot = self.alloca(&record.to_string());
                parameters.insert(0, format!("ptr addrspace({stack}) sret({record}) %result"));
                arguments.insert(0, format!("ptr addrspace({stack}) sret({record}) {slot}"));
                "void".to_owned()
            }
        };

        let (block, depth) = ("entry".to_owned(), self.body.depth + 1);
        let callee = Body { block, depth, result: Some(result.clone()), ..Body::default() };
        let caller = std::mem::replace(&mut self.body, callee);
        parameters.extend(passings.iter().map(|passing| self.parameter(passing)));
        let (linkage, statements) = (self.dice.pick(&["", "internal "]), self.dice.roll(..5));
        let inlining = self.dice.word("noinline noinline noinline alwaysinline");
        self.finish(
            &format!("{linkage}{result_type} {name}({}) {inlining}", list(parameters)),
            statements,
        );
        self.body = caller;

        arguments.extend(passings.iter().map(|passing| self.argument(passing)));
        let call = format!("call {result_type} {name}({})", list(arguments));
        match result {
            Passing::Value(ty, _) => {
                let value = self.define(ty, call);
                self.store(ty, &value);
            }
            Passing::Record(record) => {
                let whole = self.helper(call);
                self.take_apart(&record, &whole);
            }
            Passing::InMemory(record) => {
                self.effect(call);
                let whole = self.helper(format!("load {record}, ptr addrspace({stack}) {slot}"));
                self.take_apart(&record, &whole);
            }
        }
    }
}
