//! Recurrent cells and layers. The weights of all the gates of a cell are stacked in one matrix.

use crate::ops::rules::prelude::*;

rules! {
    "aten.rnn_tanh_cell.default" => tanh_cell,
    "aten.rnn_relu_cell.default" => |call| cell(call, &[call.tensor("hx")?], RELU),
    "aten.gru_cell.default" => |call| cell(call, &[call.tensor("hx")?], GRU),
    "aten.lstm_cell.default" => lstm_cell,
    "aten.rnn_tanh.input" | "aten.rnn_tanh.data" => |call| layers(call, &[call.tensor("hx")?], TANH),
    "aten.rnn_relu.input" | "aten.rnn_relu.data" => |call| layers(call, &[call.tensor("hx")?], RELU),
    "aten.gru.input" | "aten.gru.data" => |call| layers(call, &[call.tensor("hx")?], GRU),
    "aten.lstm.input" | "aten.lstm.data" => |call| layers(call, &lstm_states(call)?, LSTM),
    "aten._thnn_fused_lstm_cell.default" => fused_lstm_cell,
    "aten.mkldnn_rnn_layer.default" => mkldnn_layer,
    "aten.mkldnn_rnn_layer_backward.default" => mkldnn_layer_backward,

    facts {
        "aten.gru.data" | "aten.lstm.data" | "aten.rnn_relu.data" | "aten.rnn_tanh.data"
            => Fact::Values(ValuesFact::Needs("batch_sizes", Domain::BatchSizes)),
        "aten._thnn_fused_lstm_cell" | "aten.gru_cell" | "aten.lstm_cell" | "aten.mkldnn_rnn_layer"
            | "aten.rnn_relu_cell" | "aten.rnn_tanh_cell"
            => Fact::Autocast(AutocastFact::Kernel(Precision::Low)),
        "aten.lstm" | "aten.gru" | "aten.rnn_tanh" | "aten.rnn_relu"
            => Fact::Cost(CostFact::Flops(Flops::Recurrent { weights: &["params"], passes: 1 })),
        "aten.lstm_cell" | "aten.gru_cell" | "aten.rnn_tanh_cell" | "aten.rnn_relu_cell"
            => Fact::Cost(CostFact::Flops(Flops::Recurrent { weights: &["w_ih", "w_hh"],
                passes: 1 })),
        "aten.mkldnn_rnn_layer"
            => Fact::Cost(CostFact::Flops(Flops::Recurrent { weights: &["weight0", "weight1"],
                passes: 1 })),
        "aten.mkldnn_rnn_layer_backward"
            => Fact::Cost(CostFact::Flops(Flops::Recurrent { weights: &["weight1", "weight2"],
                passes: 2 })),
        "aten._thnn_fused_lstm_cell" | "aten.lstm" | "aten.lstm_cell" | "aten.mkldnn_rnn_layer"
            => Fact::Kernel(KernelFact::TrustsOperands),
        "aten.gru" | "aten.gru_cell" | "aten.mkldnn_rnn_layer" | "aten.rnn_relu"
            | "aten.rnn_relu_cell" | "aten.rnn_tanh" | "aten.rnn_tanh_cell"
            => Fact::Kernel(KernelFact::NeedsElements),
    }
}

#[derive(Clone, Copy)]
struct Kind {
    gates: i64,
    /// What the activations take without changing the dtype.
    dtypes: Dtypes,
}

const TANH: Kind = Kind {
    gates: 1,
    dtypes: Dtypes::INEXACT,
};
const RELU: Kind = Kind {
    gates: 1,
    dtypes: Dtypes::REAL_NUMERIC,
};
const GRU: Kind = Kind {
    gates: 3,
    dtypes: Dtypes::INEXACT,
};
const LSTM: Kind = Kind {
    gates: 4,
    dtypes: Dtypes::INEXACT,
};

const GATES: &str = "the number of gates and the sizes of the input and the state";

/// The hidden state and the cell state.
fn lstm_states<'a>(call: &Call<'a>) -> Outcome<[Tensor<'a>; 2]> {
    let states = call.tensors("hx")?;
    states[..]
        .try_into()
        .or_else(|_| states.invalid("hold 2 tensors", format_args!("a list of {}", states.len())))
}

fn cell(
    call: &Call<'_>,
    states: &[Tensor<'_>],
    Kind { gates, dtypes }: Kind,
) -> Outcome<TensorType> {
    let input = call.tensor("input")?.typed(dtypes)?;
    let ([batch, features], [_, hidden]) = (input.dims()?, states[0].dims()?);
    for state in states {
        state.shaped(
            &[batch, hidden],
            format_args!("the batch of {input}, and the hidden size"),
        )?;
    }
    let weights = [
        call.tensor("w_ih")?
            .shaped(&[hidden * gates, features], GATES)?,
        call.tensor("w_hh")?
            .shaped(&[hidden * gates, hidden], GATES)?,
    ];
    for name in ["b_ih", "b_hh"] {
        if let Some(bias) = call.optional::<&TensorType>(name)? {
            same_kind(
                input,
                &[bias.broadcasts_to(&[batch, hidden * gates], "the gates")?],
            )?;
        }
    }
    let (_, device) = same_kind(input, &[weights[0], weights[1], states[0]])?;
    let dtype = common_dtype(states)?;
    // A GRU on the CPU ends with a pointwise step that starts from the old state.
    let follows_state =
        gates == GRU.gates && !input.is_on_cuda() && !states[0].is_contiguous().is_yes();
    let result = TensorType::contiguous(dtype, &[batch, hidden], device);
    Ok(if follows_state {
        result.new_in(result.shape(), None)
    } else {
        result
    })
}

/// A single step may take integers, which `tanh` turns into floats.
fn tanh_cell(call: &Call<'_>) -> Outcome<TensorType> {
    let state = cell(
        call,
        &[call.tensor("hx")?],
        Kind {
            dtypes: Dtypes::NUMERIC,
            ..TANH
        },
    )?;
    Ok(TensorType {
        dtype: state.dtype.floating(),
        ..state
    })
}

fn lstm_cell(call: &Call<'_>) -> Outcome<Value> {
    cell(call, &lstm_states(call)?, LSTM).map(|state| Value::tuple([state.clone(), state]))
}

/// A stack of layers over a padded batch, or over the steps of a packed one.
fn layers(call: &Call<'_>, states: &[Tensor<'_>], Kind { gates, dtypes }: Kind) -> Outcome<Value> {
    let batch_first = call.flag("batch_first")?;
    let (input, batch) = if call.operator.schema.position("batch_sizes").is_some() {
        call.tensor("batch_sizes")?
            .ranked(1..=1)?
            .typed(Dtypes::I64)?;
        (operand(call)?.ranked(2..=2)?, states[0].size(1))
    } else {
        operand(call)?
            .ranked(3..=3)
            .map(|input| (input, input.size(usize::from(!batch_first))))?
    };
    input.filled_along(
        [usize::from(batch_first)],
        "a sequence needs at least one step",
    )?;
    let directions = 1 + i64::from(call.flag("bidirectional")?);
    let cells = call.size("num_layers")?.no_less_than(1)? * directions;
    for state in states {
        state.shaped(
            &[cells, batch, state.dims::<3>()?[2]],
            "the layers and directions, and the batch of the input",
        )?;
    }
    let (dtype, device) = same_kind(input.typed(dtypes)?, &states[..1])?;
    parameters(call, input, states, gates, directions)?;

    // Steps are outermost in memory, even where the batch comes first.
    let mut shape = input.shape_with(input.rank() - 1, states[0].size(2) * directions);
    shape.swap(0, usize::from(batch_first));
    let output =
        TensorType::contiguous(dtype, &shape, device).transposed(0, usize::from(batch_first));
    Ok(Value::tuple([output].into_iter().chain(states.iter().map(
        |state| TensorType::contiguous(dtype, state.shape(), device),
    ))))
}

/// Each cell has two weights, then perhaps two biases, then a projection if its two states differ in size.
fn parameters(
    call: &Call<'_>,
    input: Tensor<'_>,
    states: &[Tensor<'_>],
    gates: i64,
    directions: i64,
) -> Outcome<()> {
    let (parameters, cells) = (call.tensors("params")?, states[0].size(0));
    let (output, hidden) = (states[0].size(2), states[states.len() - 1].size(2));
    let Some(projects) = (!output.equals(hidden)).known() else {
        return Ok(());
    };
    let biases = if call.flag("has_biases")? { 2 } else { 0 };
    let each = 2 + biases + usize::from(projects);
    let needed = cells * each as i64;
    if needed.differs(parameters.len() as i64) {
        let found = format!("a list of {}", parameters.len());
        return parameters.invalid(format_args!("hold {}", count(needed, "tensor")), found);
    }
    for (index, own) in (0..).zip(parameters.chunks_exact(each)) {
        let features = if index < directions {
            input.size(input.rank() - 1)
        } else {
            output * directions
        };
        own[0].shaped(&[hidden * gates, features], GATES)?;
        own[1].shaped(&[hidden * gates, output], GATES)?;
        for bias in &own[2..2 + biases] {
            bias.shaped(&[hidden * gates], GATES)?;
        }
        if projects {
            own[each - 1].shaped(&[output, hidden], "the sizes of the two states")?;
        }
    }
    same_kind(input, &parameters).map(drop)
}

/// A CUDA kernel that is given the products with both weights. It returns both states and a workspace.
fn fused_lstm_cell(call: &Call<'_>) -> Outcome<Value> {
    let state = call.tensor("cx")?;
    let [batch, hidden] = state.dims()?;
    let gates = [batch, hidden * LSTM.gates];
    for name in ["input_gates", "hidden_gates"] {
        same_kind(state, &[call.tensor(name)?.shaped(&gates, GATES)?])?;
    }
    Ok(Value::tuple([
        copied(&state),
        copied(&state),
        state.new_contiguous(&gates),
    ]))
}

/// One direction of one layer. The workspace depends on oneDNN and on whether gradients are enabled.
fn mkldnn_layer(call: &Call<'_>) -> Outcome<Value> {
    let (input, hidden) = (
        call.tensor("input")?.ranked(3..=3)?,
        call.size("hidden_size")?.no_less_than(0)?,
    );
    input.typed(Dtypes::FLOAT)?;
    let state = |name| call.tensor(name).map(|state| Value::from(copied(&state)));
    let output = input.new_contiguous(&input.shape_with(2, hidden));
    Ok(Value::tuple([
        output.into(),
        state("hx_")?,
        state("cx_")?,
        Value::Unknown,
    ]))
}

/// The gradients are f32 whatever the dtype of the layer, and both biases get one even if there are none.
fn mkldnn_layer_backward(call: &Call<'_>) -> Outcome<Value> {
    let (input, weight) = (
        call.tensor("input")?.ranked(3..=3)?,
        call.tensor("weight1")?.ranked(2..=2)?,
    );
    if input.dtype != DType::F32 {
        return Err(Stop::Unknown);
    }
    let shape = |name| call.tensor(name).map(|operand| operand.value.shape());
    let bias = &weight.shape[..1];
    let shapes = [
        input.shape(),
        weight.shape(),
        shape("weight2")?,
        bias,
        bias,
        shape("hx_")?,
        shape("cx_tmp")?,
    ];
    Ok(Value::tuple(
        shapes.map(|shape| input.new_contiguous(shape)),
    ))
}
