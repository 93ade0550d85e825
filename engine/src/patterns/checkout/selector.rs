//! The C++ selectors that only compute one operand from an immediate, as fragments.

use super::Checkout;
use crate::dag::{NodeId, ValueType};
use crate::patterns::fragment::{Constant, Fragment, Handle, Host, Subject, Value, tokens};

struct KnowsNothing;

impl Host for KnowsNothing {
    fn query(&self, _: &str) -> Option<i64> {
        None
    }
}

impl Checkout {
    /// Given a constant as `N`, the fragment returns the operand, or null if the selector refuses.
    pub(super) fn selector_on_immediate(&self, name: &str) -> Option<Fragment> {
        let [function] = &self.helpers.get(name)?[..] else { return None };
        let ["SDValue", input, ",", "SDValue", "&", output] = tokens(&function.parameters)[..]
        else {
            return None;
        };
        let body = tokens(&function.body);
        let reads_a_constant = |at: usize| {
            matches!(
                body[..at],
                [.., "cast" | "dyn_cast", "<", "ConstantSDNode", ">", "("]
                    | [.., "SDLoc", "("]
                    | [.., "SDLoc", _, "("]
            ) || matches!(body[at + 1..], ["->", "getAsZExtVal", ..])
        };
        if !(0..body.len()).filter(|&at| body[at] == input).all(reads_a_constant) {
            return None;
        }
        let code = format!(
            "SDValue {input} = N; SDValue {output} = nullptr; \
             if (![&]() {{ {} }}()) return nullptr; return {output};",
            function.body
        );
        let mut fragment = Fragment::parse(&code, Some(function.span));
        self.link(&mut fragment);

        let run = |input: Value| fragment.linked().evaluate(&KnowsNothing, &Subject::of(input));
        let constant = |bits| Constant::new(bits, ValueType::I32, true).into();
        let runs_on_constants = run(constant(0)).is_ok() && run(constant(1)).is_ok();
        let other_node = Handle { node: NodeId::new(0), result: 0 };
        let takes_other_nodes = run(other_node.into()).is_ok_and(|made| made != Value::Null);
        (runs_on_constants && !takes_other_nodes).then_some(fragment)
    }
}
