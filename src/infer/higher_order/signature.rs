//! The higher-order operators, which have no schema: their names, and what their arguments are.

use crate::ir::{ArgKind, Node, Target};

/// What a higher-order operator calls, and how often. The numbers are places among its positional arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Calls {
    /// The subgraph `body` once, on the arguments from `operands` on. These may also be one tuple.
    Once { body: usize, operands: usize },
    /// One of two subgraphs, the first if `predicate` holds, on the tuple `operands`.
    Branch {
        predicate: usize,
        branches: [usize; 2],
        operands: usize,
    },
    /// `body` for as long as `condition` holds. Both take the tuples `carried` and `extra`.
    While {
        condition: usize,
        body: usize,
        carried: usize,
        extra: usize,
    },
    /// `body` once for each slice of the tensors in the tuple `sequences`, with the tuples `carried` and `extra`.
    EachSlice {
        body: usize,
        carried: Option<usize>,
        sequences: usize,
        extra: usize,
    },
    /// The ordinary operator at `operator`, on the arguments after it and on the keywords.
    Operator { operator: usize },
    /// An attention kernel, whose subgraphs change one score or mask at a time.
    Attention,
}

macro_rules! higher_order {
    ($($variant:ident $name:literal => $calls:expr,)*) => {
        /// An operator of `torch.ops.higher_order` that fxi knows.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum HigherOrder {
            $($variant),*
        }

        impl HigherOrder {
            pub(crate) const ALL: &[HigherOrder] = &[$(HigherOrder::$variant),*];

            /// Its name, without the namespace: `cond`.
            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(HigherOrder::$variant => $name),*
                }
            }

            pub(crate) fn calls(self) -> Calls {
                match self {
                    $(HigherOrder::$variant => $calls),*
                }
            }
        }
    };
}

const WHILE: Calls = Calls::While {
    condition: 0,
    body: 1,
    carried: 2,
    extra: 3,
};
const EACH_SLICE: Calls = Calls::EachSlice {
    body: 0,
    carried: None,
    sequences: 1,
    extra: 2,
};

higher_order! {
    AssociativeScan "associative_scan" => EACH_SLICE,
    AutoFunctionalized "auto_functionalized" => Calls::Operator { operator: 0 },
    AutoFunctionalizedV2 "auto_functionalized_v2" => Calls::Operator { operator: 0 },
    AutogradFunctionApply "autograd_function_apply" => Calls::Once { body: 0, operands: 2 },
    Cond "cond" => Calls::Branch { predicate: 0, branches: [1, 2], operands: 3 },
    DynamoBypassingWrapper "dynamo_bypassing_wrapper" => Calls::Once { body: 1, operands: 2 },
    FlexAttention "flex_attention" => Calls::Attention,
    FlexAttentionBackward "flex_attention_backward" => Calls::Attention,
    GraphsafeRunWithRngState "graphsafe_run_with_rng_state" => Calls::Operator { operator: 0 },
    HintsWrapper "hints_wrapper" => Calls::Once { body: 0, operands: 1 },
    InvokeQuant "invoke_quant" => Calls::Once { body: 0, operands: 1 },
    InvokeQuantPacked "invoke_quant_packed" => Calls::Once { body: 0, operands: 1 },
    InvokeSubgraph "invoke_subgraph" => Calls::Once { body: 0, operands: 2 },
    Map "map_impl" => EACH_SLICE,
    RunAndSaveRngState "run_and_save_rng_state" => Calls::Operator { operator: 0 },
    RunDtensorRngOp "run_dtensor_rng_op" => Calls::Operator { operator: 2 },
    RunWithRngState "run_with_rng_state" => Calls::Operator { operator: 1 },
    Scan "scan" => Calls::EachSlice { body: 0, carried: Some(1), sequences: 2, extra: 3 },
    StrictMode "strict_mode" => Calls::Once { body: 0, operands: 1 },
    TagActivationCheckpoint "tag_activation_checkpoint" => Calls::Once { body: 0, operands: 1 },
    WhileLoop "while_loop" => WHILE,
    WhileLoopStackOutput "while_loop_stack_output" => WHILE,
    WithEffects "with_effects" => Calls::Operator { operator: 1 },
    Wrap "wrap" => Calls::Once { body: 0, operands: 1 },
    WrapActivationCheckpoint "wrap_activation_checkpoint" => Calls::Once { body: 0, operands: 1 },
    WrapWithAutocast "wrap_with_autocast" => Calls::Once { body: 4, operands: 5 },
    WrapWithSetGradEnabled "wrap_with_set_grad_enabled" => Calls::Once { body: 1, operands: 2 },
}

impl HigherOrder {
    /// By its full name: `higher_order.cond`.
    pub(crate) fn find(overload: &str) -> Option<HigherOrder> {
        let name = overload.strip_prefix("higher_order.")?;
        HigherOrder::ALL
            .iter()
            .copied()
            .find(|operator| operator.name() == name)
    }

    pub(crate) fn of(target: &Target) -> Option<HigherOrder> {
        HigherOrder::find(target.overload()?)
    }

    /// The overload that `node` wraps, such as `aten.rand.default`, and the place of that one's first argument.
    pub(crate) fn wrapped_by(node: &Node) -> Option<(&str, usize)> {
        let Calls::Operator { operator } = HigherOrder::of(&node.target)?.calls() else {
            return None;
        };
        let ArgKind::Global(name) = &node.args.get(operator)?.kind else {
            return None;
        };
        Some((name.trim_start_matches("torch.ops."), operator + 1))
    }

    /// The keyword that belongs to the wrapper, and is not handed on to the wrapped operator.
    pub(crate) fn own_keyword(self) -> Option<&'static str> {
        (self == HigherOrder::GraphsafeRunWithRngState).then_some("rng_state")
    }
}
