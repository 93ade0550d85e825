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
fn loops_and_dominators_are_found() {
    let module = parse_valid(KERNEL);
    let cfg = Cfg::new(&module.functions[0]);
    let &[entry, body, done] = cfg.reverse_post_order() else { panic!("three blocks") };
    assert_eq!(cfg.dominators().parent(done), Some(body));
    assert_eq!(cfg.post_dominators().parent(entry), Some(body));
    let loops = Loops::new(&cfg, &cfg.dominators());
    assert_eq!(loops.ids().map(|id| loops[id].blocks.clone()).collect::<Vec<_>>(), [[body]]);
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
