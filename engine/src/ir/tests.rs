use super::*;
use crate::source::SourceMap;

fn parse_text(text: &str) -> (Parsed, SourceMap) {
    let mut sources = SourceMap::default();
    let file = sources.add("test.ll", text);
    (parse(&sources, file), sources)
}

/// Each error as `line: message`.
fn errors(text: &str) -> Vec<String> {
    let (parsed, sources) = parse_text(text);
    let line = |span: Option<_>| span.map_or(0, |span| sources.location(span).line);
    parsed
        .diagnostics
        .iter()
        .map(|error| format!("{}: {}", line(error.span), error.message))
        .collect()
}

fn initializer(text: &str) -> Constant {
    parse_valid(&format!("@g = global {text}")).globals.remove(0).initializer.unwrap()
}

const KERNEL: &str = r#"
target triple = "nvptx64-nvidia-cuda"
%pair = type { i8, <3 x float>, %pair* }
@table = internal addrspace(3) global [2 x i16] [i16 1, i16 -1], align 4
define void @"k 1"(float addrspace(1)* noalias %out, i32) #0 !dbg !9 {
  %2 = call range(i32 0, 64) i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !9
    #dbg_value(i32 %2, !9, !DIExpression(DW_OP_deref), !9)
  br label %loop
loop:
  %i = phi i32 [ %2, %1 ], [ %next, %loop ]
  %p = getelementptr inbounds float, float addrspace(1)* %out, i32 %i
  %v = load atomic float, ptr addrspace(1) %p syncscope("block") acquire, align 4, !range !1
  %next = add nuw i32 %i, ptrtoint (ptr addrspace(3) @table to i32)
  switch i32 %next, label %loop [ i32 7, label %done ]
done:
  ret void
}
attributes #0 = { memory(argmem: read) "target-cpu"="sm_80" }
!nvvm.annotations = !{!0}
!0 = !{ptr @"k 1", !"kernel", i32 1, !"maxntidx", i32 64}
!1 = distinct !{!1, i32 5}
!9 = !DILocation(line: 1, scope: !9)
"#;

#[test]
fn references_are_resolved() {
    let module = parse_valid(KERNEL);
    let kernel = module.function("k 1").unwrap();
    assert_eq!(kernel.calling_conv, CallingConv::PtxKernel);
    assert_eq!(kernel.params[0].ty, Type::Ptr(1));
    assert_eq!(kernel.attributes.text("memory"), Some("argmem: read"));
    assert_eq!(module.annotations("k 1", "maxntidx").next().unwrap().as_u64(), Some(64));
    let load =
        kernel.inst_ids().map(|id| &kernel[id]).find(|inst| inst.op.access().is_some()).unwrap();
    assert_eq!(load.metadata.get("range").unwrap().operands()[1].as_u64(), Some(5));
}

#[test]
fn what_decides_the_code_is_kept() {
    let module = parse_valid(
        r#"$f = comdat any
        @v = thread_local global i32 0, comdat($f), no_sanitize_address, !absolute_symbol !0
        @a = hidden alias void (), ptr @f
        define cc 100 void @f() denormal_fpenv(dynamic, float: preservesign|ieee) comdat prefix i8 1 {
          musttail call void @f() [ "deopt"(i32 1) ]
          ret void
        }
        !list = !{!0}
        !list = !{!0}
        !0 = !{i32 64}"#,
    );
    let (variable, function) = (&module.globals[0], &module.functions[0]);
    assert!(variable.thread_local && variable.metadata.has("absolute_symbol"));
    assert_eq!(variable.attributes.text("comdat"), function.attributes.text("comdat"));
    assert_eq!(&*module.comdats["f"], "any");
    assert_eq!(module.aliases[0].visibility, Visibility::Hidden);
    assert_eq!(module.named_metadata("list").len(), 2);
    assert_eq!(function.calling_conv, CallingConv::AmdgpuGfx);
    assert!(function.attributes.has("prefix"));
    assert_eq!(function.denormal_mode(false), DenormalMode::parse("dynamic").unwrap());
    assert_eq!(
        function.denormal_mode(true),
        DenormalMode { output: Denormals::PreserveSign, input: Denormals::Ieee }
    );
    let call = function[function.inst_ids().next().unwrap()].call().unwrap();
    assert!(call.must_tail && call.bundles == ["deopt".into()]);
}

#[test]
fn what_cannot_be_honoured_is_named() {
    for (text, message) in [
        ("@f = ifunc void (), ptr null", "`ifunc`"),
        ("@g = global i8 0, aligned 4", "a property of the variable"),
        (r#"declare void @f() "denormal-fp-math"="flush""#, "no denormal mode"),
        ("!nvvm.annotations = !{!3}", "`!3` is not defined"),
    ] {
        assert!(matches!(&errors(text)[..], [only] if only.contains(message)), "{text}");
    }
}

#[test]
fn instructions_know_their_source() {
    let module = parse_valid(
        r#"define void @f(i32 %0) !dbg !1 {
          #dbg_value(i32 %0, !5, !DIExpression(), !3)
          ret void, !dbg !3
        }
        !1 = distinct !DISubprogram(name: "f", scope: !2, file: !2, line: 3)
        !2 = !DIFile(filename: "k.cu", directory: "/")
        !3 = !DILocation(line: 7, column: 9, scope: !1, inlinedAt: !4)
        !4 = distinct !DILocation(line: 20, scope: !1)
        !5 = !DILocalVariable(name: "count", arg: 1, scope: !1)"#,
    );
    let function = &module.functions[0];
    assert_eq!(module.debug.location(function.name_span).unwrap().line, 3);
    let at = module.debug.location(function[function.terminator(function.entry())].span).unwrap();
    assert_eq!((&*at.file, at.line, at.column), ("k.cu", 7, 9));
    assert_eq!(at.inlined_at.as_ref().unwrap().line, 20);
    let variable = &module.debug.variables[0];
    assert_eq!((&*variable.value, &*variable.name), ("0", "count"));
}

#[test]
fn pasted_text_is_read_or_explained() {
    let clean = "define i32 @f(i32 %a) {\n  %s = add i32 %a, -1\n  ret i32 %s\n}\n";
    let banner = "*** IR Dump After InstCombinePass on f ***\n";
    for text in [
        clean.replace(' ', "\u{a0}"),
        clean.replace("%s", "%s\u{200b}"),
        format!("```llvm\n{clean}```\n"),
        format!("{banner}{clean}"),
    ] {
        assert_eq!(parse_valid(&text).functions[0].inst_ids().count(), 2, "{text}");
    }
    for (text, cause) in [
        (clean.replace("@f", "@f(int)"), "demangled"),
        (clean.replace("@f", "@ns::f(int)"), "demangled"),
        (clean.replace("@f", "@int f<3>(int)"), "demangled"),
        (clean.replace('-', "\u{2212}"), "U+2212"),
        ("target triple = \u{201c}nvptx64\u{201d}".to_owned(), "typographic quote"),
        ("@v = global &lt;2 x i8&gt; undef".to_owned(), "HTML"),
        (format!("; {banner}{clean}; {banner}{clean}"), "several IR dumps"),
        (format!("Here it is\n```llvm\n{clean}```\n"), "outside the Markdown fences"),
        (format!("```llvm\n{}```\n", clean.replace("@f", "@f(int)")), "demangled"),
        (format!("# {banner}"), "machine IR"),
    ] {
        assert!(errors(&text)[0].contains(cause), "{:?}", errors(&text));
    }
}

#[test]
fn loops_and_dominators_are_found() {
    let module = parse_valid(KERNEL);
    let cfg = Cfg::new(&module.functions[0]);
    let &[entry, body, done] = cfg.reverse_post_order() else { panic!("three blocks") };
    assert_eq!(cfg.dominators().parent(done), Some(body));
    assert_eq!(cfg.post_dominators().parent(entry), Some(body));
    let loops = Loops::new(&cfg, &cfg.dominators());
    assert_eq!(loops.ids().map(|id| loops[id].blocks.clone()).collect::<Vec<_>>(), [[body]]);
}

/// A block dominates another if that one cannot be reached without it.
#[test]
fn dominators_agree_with_their_definition() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let count = random.usize(2..12);
        let mut edges: Vec<_> = (0..3 * count)
            .map(|_| (BlockId::new(random.usize(..count)), BlockId::new(random.usize(1..count))))
            .collect();
        edges.sort();
        let cfg_without = |removed: Option<BlockId>| {
            let kept = edges.iter().copied().filter(|&(_, to)| Some(to) != removed);
            Cfg::from_edges(BlockId::new(0), count, kept)
        };
        let cfg = cfg_without(None);
        let dominators = cfg.dominators();
        for &above in &cfg.reverse_post_order()[1..] {
            let rest = cfg_without(Some(above));
            for &below in cfg.reverse_post_order() {
                let is_cut_off = !rest.reverse_post_order().contains(&below);
                assert_eq!(dominators.dominates(above, below), is_cut_off, "{edges:?}");
            }
        }
    }
}

#[test]
fn layout_follows_the_triple() {
    let ty = initializer("{ i8, <3 x float>, ptr addrspace(3), i64 } undef").ty;
    let Type::Struct(body) = &ty else { panic!("a struct") };
    let layout = DataLayout::for_triple("amdgcn-amd-amdhsa").unwrap().struct_layout(body);
    assert_eq!((layout.offsets, layout.size), (vec![0, 16, 32, 40], 48));
}

#[test]
fn literals_keep_their_bits() {
    for (text, bits) in [
        ("float 1.5e+00", 0x3fc0_0000),
        ("float 0x7FF4000000000000", 0x7fa0_0000),
        ("half -2.0", 0xc000),
        ("float f0x3FB8AA3B", 0x3fb8_aa3b),
        ("float 0x1.fp+13", 0x4678_0000),
        ("double -0x1.8p-1", 0xbfe8 << 48),
        ("float -inf", 0xff80_0000),
        ("half +qnan", 0x7e00),
        ("bfloat +nan(0x3F)", 0x7fff),
        ("float -snan(0x2)", 0xff80_0002),
        ("bfloat 0xR3F80", 0x3f80),
        ("fp128 0xL00000000000000003FFF000000000000", 0x3fff << 112),
    ] {
        assert_eq!(initializer(text).kind, ConstantKind::Float(bits), "{text}");
    }
    assert_eq!(initializer("i128 -1").as_u128(), Some(u128::MAX));
    assert_eq!(initializer("i8 u0xFE").as_i64(), Some(-2));
    assert_eq!(initializer(r#"[3 x i8] c"a\0A\\""#).kind, ConstantKind::Bytes(b"a\n\\".to_vec()));
}

#[test]
fn an_error_leaves_other_functions_usable() {
    let text = "define i32 @a(i32 %x) {\n %y = add i32 %x,\n %z = mull i32 %y, 2\n ret i32 %z\n\
                define void @b() {\n ret void\n}";
    assert_eq!(
        errors(text),
        [
            "1: this function lacks its closing `}`",
            "2: expected a value after this",
            "3: expected an instruction, found `mull`"
        ]
    );
    let functions = parse_text(text).0.module.functions;
    assert!(functions[0].error.is_some() && functions[1].error.is_none());
}

#[test]
fn wrong_functions_are_refused() {
    for (body, message) in [
        ("%y = fadd i32 %x, 1\nret i32 %y", "`fadd` needs floats"),
        ("ret i64 %x", "`%x` has type `i32`"),
        ("ret void", "returns `i32`"),
        ("%y = add i32 %y, 1\nret i32 %y", "does not dominate"),
        ("br label %b\nb: %p = phi i32 [0, %b]\nret i32 %p", "no value for the predecessor `%0`"),
        ("br label %gone", "no block is named"),
        ("%y = zext i32 %x to i8\nret i32 %x", "cannot turn"),
        ("%y = call i32 @missing()\nret i32 %y", "neither defined nor declared"),
        ("fence monotonic\nret i32 %x", "no fence can be `monotonic`"),
        ("call void null(i32* byval null)\nret i32 %x", "needs the type"),
        ("%y = add i32 %x, 1", "must end in a terminator"),
    ] {
        let found = errors(&format!("define i32 @f(i32 %x) {{\n{body}\n}}"));
        assert!(found.len() == 1 && found[0].contains(message), "{body}: {found:?}");
    }
}

#[test]
fn limits_are_stated() {
    let doubling: String =
        (0..40).map(|n| format!("%t{} = type {{ %t{n}, %t{n} }}\n", n + 1)).collect();
    for text in [
        format!("@g = global {}i8", "[1 x ".repeat(10_000)),
        format!("%t0 = type i8\n{doubling}"),
        "@g = global i70000 0".to_owned(),
        "@g = global <100000 x i8> undef".to_owned(),
        "define void @f([9999999 x i8] %x) { ret void }".to_owned(),
    ] {
        assert!(errors(&text)[0].contains("limit"), "{:?}", errors(&text));
    }
}

#[test]
fn damaged_text_gives_located_errors() {
    let mut random = fastrand::Rng::with_seed(1);
    let words: Vec<&str> = KERNEL.split_inclusive([' ', '(', '\n']).collect();
    for _ in 0..1500 {
        let mut damaged = words.clone();
        for _ in 0..random.usize(1..4) {
            damaged[random.usize(..words.len())] =
                if random.bool() { "" } else { words[random.usize(..words.len())] };
        }
        let (parsed, _) = parse_text(&damaged.concat());
        assert!(parsed.diagnostics.iter().all(|error| error.span.is_some()));
    }
}
