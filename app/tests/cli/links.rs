//! The links between the IR, the DAG and the output, which the window and the exports show.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use isel_engine::patterns::{Family, LoadOptions, PatternSet, load};
use isel_engine::report::view::{FunctionView, Item, OutputLine, SourcePlace};
use isel_engine::report::{Document, Job, TargetFlags};
use isel_engine::source::Cancel;

fn set(family: Family) -> Arc<PatternSet> {
    fn bundled(manifest: &str) -> Arc<PatternSet> {
        let read = |path: &str| {
            let text = isel_assets::PATTERNS.get_file(path).and_then(|file| file.contents_utf8());
            text.map(str::to_owned).ok_or_else(|| std::io::ErrorKind::NotFound.into())
        };
        Arc::new(load(&read, manifest, &LoadOptions::default()).unwrap())
    }
    static NVPTX: LazyLock<Arc<PatternSet>> = LazyLock::new(|| bundled("nvptx.ron"));
    static GCN: LazyLock<Arc<PatternSet>> = LazyLock::new(|| bundled("gcn.ron"));
    static R600: LazyLock<Arc<PatternSet>> = LazyLock::new(|| bundled("r600.ron"));
    match family {
        Family::Nvptx => NVPTX.clone(),
        Family::Gcn => GCN.clone(),
        _ => R600.clone(),
    }
}

fn views(ir: &str, flags: &TargetFlags) -> Vec<FunctionView> {
    let job = Job::new(Document::parse("test.ll", ir), flags, &|family| Ok(set(family))).unwrap();
    let compilation = Arc::new(job.compile(&Cancel::default()));
    (0..).map_while(|index| FunctionView::new(compilation.clone(), index)).collect()
}

fn view(cpu: &str, ir: &str) -> FunctionView {
    views(ir, &TargetFlags::for_cpu(cpu)).remove(0)
}

fn printed<'a>(view: &'a FunctionView, mnemonic: &str) -> Vec<&'a OutputLine> {
    let found: Vec<_> = view.output.iter().filter(|line| line.text.contains(mnemonic)).collect();
    assert!(!found.is_empty(), "no {mnemonic} in {}", view.compilation.assembly());
    found
}

#[track_caller]
fn assert_lines(view: &FunctionView, mnemonic: &str, lines: &[usize]) {
    for line in printed(view, mnemonic) {
        assert_eq!(line.ir_lines, lines.iter().copied().collect(), "{}", line.text);
    }
}

/// Whether the line must leave a trace: an effect, a choice, or a value that something uses.
fn is_live(line: &str, function: &[&str]) -> bool {
    let line = line.trim();
    match line.split_once(" = ").filter(|(name, _)| name.starts_with('%')) {
        Some((name, _)) => {
            let mentions = |other: &&&str| {
                other.split([' ', ',', '(', ')', '[', ']']).any(|word| word == name)
            };
            function.iter().filter(mentions).count() > 1
        }
        None => ["store ", "br i1", "switch ", "call "].iter().any(|start| line.starts_with(start)),
    }
}

#[test]
fn in_all_samples_each_live_line_reaches_the_output_and_each_instruction_leads_back() {
    let (mut lost, mut checked) = (Vec::new(), 0);
    for sample in isel_samples::all() {
        let text: Vec<&str> = sample.text.lines().collect();
        for view in
            views(sample.text, &TargetFlags::default()).iter().filter(|it| !it.output.is_empty())
        {
            let shown: BTreeSet<_> =
                view.output.iter().filter_map(|line| line.instruction).collect();
            for &id in &shown {
                let links = view.links(Item::Instruction(id));
                assert!(
                    links.line.is_some_and(|line| links.lines.contains(&line)),
                    "@{}",
                    view.name
                );
                for &line in &links.lines {
                    assert!(view.links(Item::Line(line)).instructions.contains(&id));
                }
            }
            let function = &text[view.lines.start() - 1..*view.lines.end()];
            for line in view.lines.clone().filter(|line| is_live(text[line - 1], function)) {
                checked += 1;
                if view.links(Item::Line(line)).instructions.is_disjoint(&shown) {
                    lost.push(format!("{}/{}: {}", sample.family, sample.name, text[line - 1]));
                }
            }
        }
    }
    assert!(lost.is_empty() && checked > 300, "of {checked} lines, these are lost: {lost:#?}");
}

#[test]
fn a_wide_addition_names_its_two_instructions() {
    let view =
        view("gfx900", "define i64 @f(i64 %a, i64 %b) {\n%s = add i64 %a, %b\nret i64 %s\n}");
    let label = view.matches.iter().find(|it| it.title.ends_with(" add")).unwrap().label();
    assert!(label.contains("V_ADD_CO_U32") && label.contains("V_ADDC_U32"), "{label}");
}

#[test]
fn each_instruction_of_a_match_has_all_its_lines() {
    let ir = "define i64 @f(i64 %e, i64 %f, i64 %g) {
              %differ = xor i64 %f, %g
              %flips = and i64 %e, %differ
              %chosen = xor i64 %g, %flips
              ret i64 %chosen\n}";
    assert_lines(&view("gfx900", ir), "v_bfi_b32", &[2, 3, 4]);
}

#[test]
fn a_merged_access_has_the_lines_of_all_that_it_replaces() {
    let ir = "define void @f(ptr addrspace(1) noalias %p, ptr addrspace(1) noalias %q) {
              %p1 = getelementptr float, ptr addrspace(1) %p, i64 1
              %q1 = getelementptr float, ptr addrspace(1) %q, i64 1
              %a = load float, ptr addrspace(1) %p, align 8
              %b = load float, ptr addrspace(1) %p1
              %c = fadd float %a, %b
              store float %c, ptr addrspace(1) %q, align 8
              store float %b, ptr addrspace(1) %q1
              ret void\n}";
    for (cpu, load, store) in
        [("gfx900", "global_load", "global_store"), ("sm_80", "ld.global", "st.global")]
    {
        let view = view(cpu, ir);
        assert_lines(&view, load, &[2, 4, 5]);
        assert!(printed(&view, store)[0].ir_lines.is_superset(&[7, 8].into()));
    }
}

#[test]
fn the_cast_of_a_kernels_pointer_belongs_to_its_parameter() {
    let ir = "define ptx_kernel void @f(ptr %p) {
              %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
              store i32 %block, ptr %p
              ret void\n}";
    assert_lines(&view("sm_80", ir), "cvta", &[1]);
}

#[test]
fn a_register_has_one_name_that_no_ir_value_has() {
    let ir = "define i32 @f(i32 %0) {
              %r = call i32 asm \"{ .reg .b32 t; neg.s32 t, $1; mov.b32 $0, t; }\", \"=r,r\"(i32 %0)
              ret i32 %r\n}";
    let view = view("sm_80", ir);
    let result = view.registers.iter().find(|it| it.value.as_deref() == Some("%r")).unwrap();
    printed(&view, &format!("mov.b32 {}, t", result.name()));
    assert!(view.machine_ir(0).iter().any(|line| line.text.contains("%vreg0")));
}

#[test]
fn source_lines_link_through_inlined_calls_and_pass_over_headers() {
    let ir = r#"define float @_Z1ffff(float %a, float %b, float %c) !dbg !3 {
          %p = fmul float %a, %b, !dbg !6
            #dbg_value(float %p, !9, !DIExpression(), !6)
          %r = call float @llvm.fabs.f32(float %c), !dbg !7
          %s = fsub float %p, %r, !dbg !8
          ret float %s, !dbg !8
        }
        !1 = !DIFile(filename: "k.cu", directory: "/work")
        !2 = !DIFile(filename: "math.h", directory: "/work")
        !3 = distinct !DISubprogram(name: "f", file: !1, line: 10)
        !4 = distinct !DISubprogram(name: "helper", file: !1, line: 2)
        !5 = distinct !DISubprogram(name: "fabsf", file: !2, line: 90)
        !6 = !DILocation(line: 3, column: 12, scope: !4, inlinedAt: !10)
        !7 = !DILocation(line: 91, column: 1, scope: !5, inlinedAt: !11)
        !8 = !DILocation(line: 12, column: 5, scope: !3)
        !9 = !DILocalVariable(name: "product", scope: !4)
        !10 = !DILocation(line: 11, column: 7, scope: !3)
        !11 = !DILocation(line: 12, column: 9, scope: !3)"#;
    let view = view("sm_80", ir);
    assert_eq!(printed(&view, "mul.rn")[0].source_line, Some(3));
    assert_eq!(printed(&view, "abs.f32")[0].source_line, Some(12));
    let at = |line, column| view.links(Item::Source(SourcePlace::new(line, column)));
    assert_eq!((at(11, 0).lines, at(3, 0).lines), ([2].into(), [2].into()));
    assert_eq!((at(12, 9).line, at(12, 9).lines), (Some(4), [4, 5, 6].into()));
    assert_eq!(view.debug_info().variable_on(2), Some("product"));
    assert_eq!(isel_engine::report::view::short_name(&view.name), "f");
}

#[test]
fn an_instruction_without_a_place_takes_that_of_its_variable_or_its_user() {
    let source = "float f(float *a, float sum) {\n  float twice = 2 * a[1];\n  sum += twice;\n  return sum;\n}";
    let ir = r#"define float @f(ptr %a, float %sum) !dbg !2 {
          %at = getelementptr float, ptr %a, i64 1
          %value = load float, ptr %at
          %twice = fmul float %value, %value, !dbg !3
          %more = fadd float %sum, %twice
            #dbg_value(float %more, !5, !DIExpression(), !4)
          ret float %more, !dbg !4
        }
        !1 = !DIFile(filename: "k.cu", directory: "/work")
        !2 = distinct !DISubprogram(name: "f", file: !1, line: 1)
        !3 = !DILocation(line: 2, column: 19, scope: !2)
        !4 = !DILocation(line: 4, column: 3, scope: !2)
        !5 = !DILocalVariable(name: "sum", scope: !2)"#;
    let document = Document::parse("test.ll", ir).with_source(source);
    let places = [2, 3, 5].map(|line| document.debug_info().places(line)[0]);
    assert_eq!(
        places,
        [(2, 0), (2, 21), (3, 0)].map(|(line, column)| SourcePlace::new(line, column))
    );
}

#[test]
fn a_chain_of_folded_addresses_does_not_give_each_store_all_the_earlier_ones() {
    let store = |at: usize| {
        let address = format!("%p{} = getelementptr inbounds i32, ptr %p{at}, i64 3", at + 1);
        format!("  {address}\n  store volatile i32 %x, ptr %p{}\n", at + 1)
    };
    let body: String = (0..100).map(store).collect();
    let view =
        view("sm_80", &format!("define void @f(ptr %p0, i32 %x) {{\n{body}  ret void\n}}\n"));
    let stores = printed(&view, "st.volatile");
    assert!(stores[99].ir_lines.is_superset(&[200, 201].into()), "{:?}", stores[99].ir_lines);
    let most = stores.iter().map(|store| store.ir_lines.len()).max().unwrap();
    assert!(most < 50, "a store stands for {most} lines");
}
