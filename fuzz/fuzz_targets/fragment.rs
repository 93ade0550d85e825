//! Code fragments, run as a predicate on a node and on a constant, and as a transform.

#![no_main]

libfuzzer_sys::fuzz_target!(|code: &str| {
    isel_fuzz::with_more_patterns(&format!(
        "defvar Fuzzed = [{{ {code} }}];
         def FuzzedNode : PatFrag<(ops node:$a, node:$b), (mul $a, $b), Fuzzed>;
         def FuzzedLeaf : ImmLeaf<i32, Fuzzed>;
         def FuzzedChange : SDNodeXForm<imm, Fuzzed>;
         let AddedComplexity = 9 in {{
           def : Pat<(FuzzedNode i32:$a, i32:$b), (ADD_INT $a, $b)>;
           def : Pat<(add i32:$a, FuzzedLeaf:$b), (ADD_INT $a, $a)>;
           def : Pat<(add i32:$a, imm:$b), (ADD_INT $a, (Imm (FuzzedChange $b)))>;
         }}"
    ));
});
