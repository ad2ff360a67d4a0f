//! Recurrent cells and layers.

use crate::engines::eval::kernels::elementwise::sigmoid;
use crate::engines::eval::kernels::prelude::*;

kernels! {
    "rnn_tanh_cell" => |call| cell(call, tanh_step),
    "rnn_relu_cell" => |call| cell(call, relu_step),
    "gru_cell" => |call| cell(call, gru_step),
    "lstm_cell" => |call| cell(call, lstm_step),
    "rnn_tanh" => |call| layers(call, tanh_step),
    "rnn_relu" => |call| layers(call, relu_step),
    "gru" => |call| layers(call, gru_step),
    "lstm" => |call| layers(call, lstm_step),
    "_thnn_fused_lstm_cell" => fused_lstm_cell,
    "mkldnn_rnn_layer" => one_lstm_layer,
    "mkldnn_rnn_layer_backward" => one_lstm_layer_backward,
}

/// The hidden state, and for an LSTM the cell state after it. Each is `[batch, features]`.
type States = Vec<Array>;

/// The next states, from what the input and the hidden state each add to the gates.
type Step = fn([Array; 2], &[Array]) -> States;

fn tanh_step([input, hidden]: [Array; 2], _: &[Array]) -> States {
    vec![(input + hidden).tanh()]
}

fn relu_step([input, hidden]: [Array; 2], _: &[Array]) -> States {
    vec![(input + hidden).maximum(0.0)]
}

fn split<const GATES: usize>(all: &Array) -> [Array; GATES] {
    let size = all.shape[1] / GATES;
    std::array::from_fn(|gate| all.narrow(1, gate * size, size))
}

fn gru_step(sums: [Array; 2], states: &[Array]) -> States {
    let [input, hidden] = sums.each_ref().map(split::<3>);
    let [reset, update] = [0, 1].map(|gate| sigmoid(&(&input[gate] + &hidden[gate])));
    let candidate = (reset * &hidden[2] + &input[2]).tanh();
    vec![(&states[0] - &candidate) * update + candidate]
}

/// The input gate, the forget gate, the candidate and the output gate.
fn lstm_gates([input, hidden]: [Array; 2]) -> [Array; 4] {
    let [admit, keep, candidate, emit] = split(&(input + hidden));
    [
        sigmoid(&admit),
        sigmoid(&keep),
        candidate.tanh(),
        sigmoid(&emit),
    ]
    .map(Array::shared)
}

fn lstm_states([admit, keep, candidate, emit]: &[Array; 4], old_cell: &Array) -> States {
    let cell = (keep * old_cell + admit * candidate).shared();
    vec![emit * cell.tanh(), cell]
}

fn lstm_step(sums: [Array; 2], states: &[Array]) -> States {
    lstm_states(&lstm_gates(sums), &states[1])
}

/// The parameters of one direction of one layer: for the input, and for the hidden state.
struct Cell {
    weights: [Array; 2],
    biases: [Option<Array>; 2],
    projection: Option<Array>,
}

impl Cell {
    fn sums(&self, x: &Array, states: &[Array]) -> [Array; 2] {
        [(0, x), (1, &states[0])].map(|(side, operand)| {
            let product = operand.matmul(&self.weights[side].transposed());
            self.biases[side]
                .iter()
                .fold(product.to(operand.dtype), |sum, bias| sum + bias)
        })
    }

    /// The hidden state at each of `steps`, and the last states. A step with fewer rows leaves the other rows as they are.
    fn run(
        &self,
        step: Step,
        steps: &[Array],
        mut states: States,
        is_reversed: bool,
    ) -> (Vec<Array>, States) {
        let mut outputs = steps.to_vec();
        for time in times(steps.len(), is_reversed) {
            let rows = steps[time].shape[0];
            let active = Vec::from_iter(states.iter().map(|state| state.narrow(0, 0, rows)));
            let mut next = step(self.sums(&steps[time], &active), &active);
            if let Some(projection) = &self.projection {
                next[0] = next[0].matmul(&projection.transposed());
            }
            outputs[time] = next[0].compute().clone();
            for (state, next) in states.iter_mut().zip(next) {
                *state = Array::concat(&[next, state.narrow(0, rows, state.shape[0] - rows)], 0)
                    .compute()
                    .clone();
            }
        }
        (outputs, states)
    }
}

fn times(count: usize, is_reversed: bool) -> impl DoubleEndedIterator<Item = usize> {
    (0..count).map(move |time| if is_reversed { count - 1 - time } else { time })
}

fn widened(call: &Call<'_>, name: &str) -> Vec<Array> {
    call.tensors(name)
        .iter()
        .map(|x| x.to(call.dtype().wide()))
        .collect()
}

fn cell(call: &Call<'_>, step: Step) -> Datum {
    let cell = Cell {
        weights: ["w_ih", "w_hh"].map(|name| call.unrounded(name)),
        biases: ["b_ih", "b_hh"].map(|name| call.optional(name)),
        projection: None,
    };
    let states = widened(call, "hx");
    match step(cell.sums(&call.unrounded("input"), &states), &states) {
        mut lone if lone.len() == 1 => lone.remove(0).into(),
        both => Datum::list(both),
    }
}

fn slices(x: &Array) -> Vec<Array> {
    (0..x.shape[0]).map(|time| x.select(0, time)).collect()
}

fn stacked(slices: &[Array]) -> Array {
    Array::concat(&Vec::from_iter(slices.iter().map(|x| x.unsqueeze(0))), 0)
}

/// The steps of a packed sequence, whose longest items come first.
fn unpacked(data: &Array, sizes: &[i64], batch: usize) -> Fallible<Vec<Array>> {
    let falls = sizes.is_sorted_by(|a, b| a >= b)
        && sizes.first() == Some(&(batch as i64))
        && sizes.last() > Some(&0);
    if !falls || sizes.iter().sum::<i64>() != data.shape[0] as i64 {
        return Fault::raise(format!(
            "`batch_sizes` must fall from {batch}, stay above 0 and add up to {}",
            data.shape[0]
        ));
    }
    let mut end = 0;
    let step = |&rows: &i64| {
        end += rows as usize;
        data.narrow(0, end - rows as usize, rows as usize)
    };
    Ok(sizes.iter().map(step).collect())
}

fn layers(call: &Call<'_>, step: Step) -> Fallible<Datum> {
    let (x, first, parameters) = (
        call.unrounded(0),
        widened(call, "hx"),
        widened(call, "params"),
    );
    let time_axis = usize::from(call.flag("batch_first"));
    let mut steps = match call.maybe("batch_sizes") {
        Some(sizes) => unpacked(&x, &sizes.values(), first[0].shape[1])?,
        None => slices(&x.move_axis(time_axis, 0)),
    };
    let (directions, has_biases) = (
        1 + usize::from(call.flag("bidirectional")),
        call.flag("has_biases"),
    );
    let (mut cells, mut last) = (
        parameters.chunks_exact(parameters.len() / first[0].shape[0]),
        Vec::<States>::new(),
    );
    for layer in 0..call.size("num_layers") {
        if layer > 0 && call.flag("train") && call.float("dropout") > 0.0 {
            for x in &mut steps {
                let dropped = call.call(
                    "dropout.default",
                    &[
                        x.clone().into(),
                        call.get("dropout").clone(),
                        Datum::Bool(true),
                    ],
                )?;
                *x = dropped.to_array().unwrap_or(x.clone());
            }
        }
        let mut outputs = Vec::new();
        for (direction, own) in cells.by_ref().take(directions).enumerate() {
            let cell = Cell {
                weights: [own[0].clone(), own[1].clone()],
                biases: [2, 3].map(|index| has_biases.then(|| own[index].clone())),
                projection: own.last().filter(|_| own.len() % 2 == 1).cloned(),
            };
            let states = first.iter().map(|all| all.select(0, last.len())).collect();
            let (hidden, states) = cell.run(step, &steps, states, direction == 1);
            outputs.push(hidden);
            last.push(states);
        }
        let joined = |time: usize| {
            Array::concat(
                &Vec::from_iter(outputs.iter().map(|all| all[time].clone())),
                1,
            )
        };
        steps = (0..steps.len()).map(joined).collect();
    }
    let output = if call.has("batch_sizes") {
        Array::concat(&steps, 0)
    } else {
        stacked(&steps).move_axis(0, time_axis)
    };
    let states = (0..first.len())
        .map(|kind| stacked(&Vec::from_iter(last.iter().map(|own| own[kind].clone()))));
    Ok(Datum::list([output].into_iter().chain(states)))
}

/// The workspace holds the gates.
fn fused_lstm_cell(call: &Call<'_>) -> Datum {
    let sums = [
        ("input_gates", "input_bias"),
        ("hidden_gates", "hidden_bias"),
    ]
    .map(|(gates, bias)| {
        call.optional(bias)
            .into_iter()
            .fold(call.unrounded(gates), |sum, bias| sum + bias)
    });
    let gates = lstm_gates(sums);
    Datum::list(
        lstm_states(&gates, &call.unrounded("cx"))
            .into_iter()
            .chain([Array::concat(&gates, 1)]),
    )
}

/// oneDNN's layer and its gradient both start with the input, four parameters and two states.
fn layer_operands(call: &Call<'_>) -> Fallible<(Cell, Vec<Array>, States)> {
    /// oneDNN's number for an LSTM.
    const LSTM: i64 = 2;
    if call.int("mode") != LSTM || !call.ints("batch_sizes").is_empty() {
        return Fault::unsupported("fxi runs this layer only as an LSTM over a padded batch");
    }
    let [
        x,
        of_input,
        of_hidden,
        first_bias,
        second_bias,
        hidden,
        cell,
    ] = std::array::from_fn(|index| call.unrounded(index));
    let (batch, size, has_biases) = (
        x.shape[1],
        call.size("hidden_size"),
        call.flag("has_biases"),
    );
    let gates = size.saturating_mul(4);
    let fits = x.numel() > 0
        && of_input.shape[..] == [gates, x.shape[2]]
        && of_hidden.shape[..] == [gates, size]
        && [&hidden, &cell]
            .iter()
            .all(|state| state.numel() == batch * size)
        && (!has_biases
            || [&first_bias, &second_bias]
                .iter()
                .all(|bias| bias.shape[..] == [gates]));
    if !fits {
        return Fault::raise("its parameters and states do not fit its input and `hidden_size`");
    }
    let layer = Cell {
        weights: [of_input, of_hidden],
        biases: [first_bias, second_bias].map(|bias| has_biases.then_some(bias)),
        projection: None,
    };
    Ok((
        layer,
        slices(&x),
        [hidden, cell]
            .map(|state| state.reshape(&[batch, size]))
            .into(),
    ))
}

/// The workspace is empty, as the gradient computes the gates again.
fn one_lstm_layer(call: &Call<'_>) -> Fallible<[Array; 4]> {
    let (cell, steps, states) = layer_operands(call)?;
    let (outputs, last) = cell.run(lstm_step, &steps, states, call.flag("reverse"));
    Ok([
        stacked(&outputs),
        last[0].clone(),
        last[1].clone(),
        Array::full(0.0, DType::U8, &[0]),
    ])
}

fn one_lstm_layer_backward(call: &Call<'_>) -> Fallible<[Array; 7]> {
    let (cell, steps, mut states) = layer_operands(call)?;
    let shape = states[0].shape.clone();
    let given = |name: &str, shape: &[usize]| match call.optional(name) {
        Some(gradient) if gradient.numel() == shape.iter().product::<usize>() => {
            Ok(gradient.reshape(shape))
        }
        Some(_) => Fault::raise(format!("`{name}` does not have the shape of its result")),
        None => Ok(Array::full(0.0, call.dtype(), shape)),
    };
    let of_outputs = given("grad_output", &[steps.len(), shape[0], shape[1]])?;
    let (mut of_hidden, mut of_cell) = (given("grad_hy", &shape)?, given("grad_cy", &shape)?);
    let mut history = Vec::new();
    for time in times(steps.len(), call.flag("reverse")) {
        let gates = lstm_gates(cell.sums(&steps[time], &states));
        let next = lstm_states(&gates, &states[1]);
        history.push((
            time,
            gates,
            next[1].tanh().shared(),
            std::mem::replace(&mut states, next),
        ));
    }
    let (mut of_gates, mut hidden) = (steps.clone(), steps.clone());
    for (time, [admit, keep, candidate, emit], squashed, before) in history.into_iter().rev() {
        let of_output = of_hidden + of_outputs.select(0, time);
        of_cell = (squashed.square().taken_from(1.0) * &emit * &of_output + of_cell)
            .compute()
            .clone();
        let slope = |gate: &Array| gate.taken_from(1.0) * gate;
        let gradients = [
            slope(&admit) * &candidate * &of_cell,
            slope(&keep) * &before[1] * &of_cell,
            candidate.square().taken_from(1.0) * &admit * &of_cell,
            slope(&emit) * squashed * of_output,
        ];
        (of_gates[time], hidden[time]) = (Array::concat(&gradients, 1), before[0].clone());
        (of_hidden, of_cell) = (of_gates[time].matmul(&cell.weights[1]), of_cell * keep);
    }
    let [of_gates, inputs, hidden] = [of_gates, steps, hidden].map(|all| Array::concat(&all, 0));
    let [of_input_weight, of_hidden_weight] =
        [inputs, hidden].map(|x| of_gates.transposed().matmul(&x));
    let of_bias = of_gates.sum(&[0]);
    Ok([
        of_gates.matmul(&cell.weights[0]),
        of_input_weight,
        of_hidden_weight,
        of_bias.clone(),
        of_bias,
        of_hidden,
        of_cell,
    ])
}
