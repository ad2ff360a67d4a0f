//! The collectives. Each functional one works along the first dimension, and gives a contiguous result.

use crate::ops::rules::prelude::*;

rules! {
    "_c10d_functional.all_reduce.default" | "_c10d_functional.broadcast.default"
        | "c10d_functional.all_reduce.default" | "c10d_functional.broadcast.default"
        => |call| single(call, same_shape),
    "_c10d_functional.all_gather_into_tensor.default" | "_c10d_functional_autograd.all_gather_into_tensor.default"
        | "c10d_functional.all_gather_into_tensor.default" => |call| single(call, gathered),
    "_c10d_functional.reduce_scatter_tensor.default" | "_c10d_functional_autograd.reduce_scatter_tensor.default"
        | "c10d_functional.reduce_scatter_tensor.default" => |call| single(call, scattered),
    "_c10d_functional.all_to_all_single.default" | "_c10d_functional_autograd.all_to_all_single.default"
        | "c10d_functional.all_to_all_single.default" => |call| single(call, exchanged),
    "_c10d_functional.all_reduce_coalesced.default" | "c10d_functional.all_reduce_coalesced.default"
        => |call| coalesced(call, same_shape),
    "_c10d_functional.all_gather_into_tensor_coalesced.default"
        | "c10d_functional.all_gather_into_tensor_coalesced.default" => |call| coalesced(call, gathered),
    "_c10d_functional.reduce_scatter_tensor_coalesced.default"
        | "c10d_functional.reduce_scatter_tensor_coalesced.default" => |call| coalesced(call, scattered),
    "_c10d_functional.all_gather_into_tensor_out.default" => |call| into_out(call, gathered),
    "_c10d_functional.reduce_scatter_tensor_out.default" => |call| into_out(call, scattered),
    "_c10d_functional.all_reduce_coalesced_.default" => |call| coalesced(call, itself),
    "_c10d_functional.wait_tensor.default" | "_c10d_functional._wrap_tensor_autograd.default"
        | "_c10d_functional.irecv.default" | "c10d_functional.wait_tensor.default" => |call| single(call, itself),
    "_c10d_functional.isend.default" => |call| single(call, receipt),
    "_c10d_functional.batch_p2p_ops.default" => batch,
    "_dtensor.shard_dim_alltoall.default" => resharded,
    "c10d.allreduce_.default" | "c10d.broadcast_.default" | "c10d.alltoall_.default" | "c10d.scatter_.default"
        | "c10d.reduce_scatter_.default"
        => |call| Ok(with_work(Value::tuple(call.at::<List<&TensorType>>(0)?.into_iter().cloned()))),
    "c10d._allgather_base_.default" | "c10d._reduce_scatter_base_.default" | "c10d.gather_into_tensor_.default"
        => |call| Ok(with_work(call.tensor("output_tensor")?.value.clone().into())),

    facts {
        "_c10d_functional.all_reduce" | "_c10d_functional.all_reduce_"
            | "_c10d_functional.all_reduce_coalesced" | "_c10d_functional.all_reduce_coalesced_"
            | "c10d.allreduce_" => Fact::Collective(CollectiveFact::Is(CollectiveKind::AllReduce)),
        "_c10d_functional.all_gather_into_tensor" | "_c10d_functional.all_gather_into_tensor_out"
            | "_c10d_functional.all_gather_into_tensor_coalesced" | "c10d._allgather_base_"
            => Fact::Collective(CollectiveFact::Is(CollectiveKind::AllGather)),
        "_c10d_functional.reduce_scatter_tensor" | "_c10d_functional.reduce_scatter_tensor_out"
            | "_c10d_functional.reduce_scatter_tensor_coalesced" | "c10d.reduce_scatter_"
            | "c10d._reduce_scatter_base_"
            => Fact::Collective(CollectiveFact::Is(CollectiveKind::ReduceScatter)),
        "_c10d_functional.all_to_all_single" | "c10d.alltoall_" | "_dtensor.shard_dim_alltoall"
            => Fact::Collective(CollectiveFact::Is(CollectiveKind::AllToAll)),
        "_c10d_functional.broadcast" | "_c10d_functional.broadcast_" | "c10d.broadcast_"
            => Fact::Collective(CollectiveFact::Is(CollectiveKind::Broadcast)),
        "c10d.gather_into_tensor_" => Fact::Collective(CollectiveFact::Is(CollectiveKind::Gather)),
        "c10d.scatter_" => Fact::Collective(CollectiveFact::Is(CollectiveKind::Scatter)),
        "_c10d_functional.isend" => Fact::Collective(CollectiveFact::Is(CollectiveKind::Send)),
        "_c10d_functional.irecv" => Fact::Collective(CollectiveFact::Is(CollectiveKind::Receive)),
        "_c10d_functional.batch_p2p_ops"
            => Fact::Collective(CollectiveFact::Is(CollectiveKind::SendsAndReceives)),
        "_c10d_functional.all_reduce_coalesced" | "_c10d_functional.all_reduce_coalesced_"
            | "_c10d_functional.all_gather_into_tensor_coalesced"
            | "_c10d_functional.reduce_scatter_tensor_coalesced"
            => Fact::Collective(CollectiveFact::Coalesced),
        "c10d.reduce_scatter_" | "c10d.alltoall_"
            => Fact::Collective(CollectiveFact::Input("input_tensors")),
        "c10d._allgather_base_" | "c10d._reduce_scatter_base_" | "c10d.gather_into_tensor_"
            => Fact::Collective(CollectiveFact::Input("input_tensor")),
        // The namespace of the differentiable collectives, and that of PyTorch 2.0 to 2.2.
        "c10d_functional.all_reduce" | "c10d_functional.all_reduce_coalesced"
            => Fact::Collective(CollectiveFact::Is(CollectiveKind::AllReduce)),
        "_c10d_functional_autograd.all_gather_into_tensor"
            | "c10d_functional.all_gather_into_tensor"
            | "c10d_functional.all_gather_into_tensor_coalesced"
            => Fact::Collective(CollectiveFact::Is(CollectiveKind::AllGather)),
        "_c10d_functional_autograd.reduce_scatter_tensor" | "c10d_functional.reduce_scatter_tensor"
            | "c10d_functional.reduce_scatter_tensor_coalesced"
            => Fact::Collective(CollectiveFact::Is(CollectiveKind::ReduceScatter)),
        "_c10d_functional_autograd.all_to_all_single" | "c10d_functional.all_to_all_single"
            => Fact::Collective(CollectiveFact::Is(CollectiveKind::AllToAll)),
        "c10d_functional.broadcast"
            => Fact::Collective(CollectiveFact::Is(CollectiveKind::Broadcast)),
        "c10d_functional.all_reduce_coalesced" | "c10d_functional.all_gather_into_tensor_coalesced"
            | "c10d_functional.reduce_scatter_tensor_coalesced"
            => Fact::Collective(CollectiveFact::Coalesced),
        "_c10d_functional.wait_tensor" | "c10d_functional.wait_tensor"
            => Fact::Collective(CollectiveFact::Waits),
        "_c10d_functional._wrap_tensor_autograd" => Fact::Collective(CollectiveFact::HandsOn),
        "_c10d_functional.wait_tensor" | "c10d_functional.wait_tensor"
            => Fact::Cost(CostFact::Touches(Touch::Nothing)),
        "_c10d_functional.wait_tensor" | "c10d_functional.wait_tensor"
            | "_c10d_functional._wrap_tensor_autograd" | "_c10d_functional.irecv"
            => Fact::Cost(CostFact::SharesOperand),
    }
}

type Collective = fn(&Call<'_>, Tensor<'_>) -> Outcome<TensorType>;

fn reduction(call: &Call<'_>) -> Outcome<()> {
    const REDUCTIONS: [&str; 9] = [
        "sum",
        "avg",
        "product",
        "min",
        "max",
        "band",
        "bor",
        "bxor",
        "premul_sum",
    ];
    call.optional::<&str>("reduce_op")?
        .map_or(Ok(()), |reduction| reduction.one_of(&REDUCTIONS).map(drop))
}

fn single(call: &Call<'_>, collective: Collective) -> Outcome<TensorType> {
    reduction(call)?;
    collective(call, call.at(0)?)
}

fn coalesced(call: &Call<'_>, collective: Collective) -> Outcome<Value> {
    reduction(call)?;
    Ok(Value::tuple(
        call.at::<List<Tensor>>(0)?
            .iter()
            .map(|&input| collective(call, input))
            .collect::<Outcome<Vec<_>>>()?,
    ))
}

/// The back ends see flat buffers, so only the number of elements must fit.
fn into_out(call: &Call<'_>, collective: Collective) -> Outcome<TensorType> {
    let (result, out) = (single(call, collective)?, call.tensor("out")?);
    same_kind(call.tensor("input")?, &[out])?;
    if out.numel().differs(result.numel()) {
        out.shaped(result.shape(), "the result of the collective")?;
    }
    Ok(out.value.clone())
}

fn itself(_: &Call<'_>, input: Tensor<'_>) -> Outcome<TensorType> {
    Ok(input.value.clone())
}

/// A send gives an empty tensor, which is there to be waited for.
fn receipt(_: &Call<'_>, input: Tensor<'_>) -> Outcome<TensorType> {
    Ok(input.new_contiguous(&[Dim::ZERO]))
}

fn batch(call: &Call<'_>) -> Outcome<Value> {
    let (actions, tensors) = (
        call.get::<List<Given<&str>>>("op_list")?,
        call.tensors("tensors")?,
    );
    for name in ["peer_list", "tag_list"] {
        call.sizes(name)?.with_length(actions.len())?;
    }
    if tensors.len() != actions.len() {
        return tensors.invalid(
            format_args!("have {}", count(actions.len(), "item")),
            format_args!("a list of {}", tensors.len()),
        );
    }
    let result = |(action, &tensor): (&Given<&str>, _)| match action.one_of(&["isend", "irecv"])? {
        "isend" => receipt(call, tensor),
        _ => itself(call, tensor),
    };
    Ok(Value::tuple(
        actions
            .iter()
            .zip(tensors.iter())
            .map(result)
            .collect::<Outcome<Vec<_>>>()?,
    ))
}

fn same_shape(_: &Call<'_>, input: Tensor<'_>) -> Outcome<TensorType> {
    Ok(input.new_contiguous(input.shape()))
}

fn gathered(call: &Call<'_>, input: Tensor<'_>) -> Outcome<TensorType> {
    let ranks = call.size("group_size")?.no_less_than(1)?;
    Ok(input.new_contiguous(&if input.rank() == 0 {
        [ranks][..].into()
    } else {
        input.shape_with(0, input.shape[0] * ranks)
    }))
}

fn scattered(call: &Call<'_>, input: Tensor<'_>) -> Outcome<TensorType> {
    let (rows, ranks) = (input.ranked(1..)?.shape[0], call.size("group_size")?);
    if rows.modulo(ranks.no_less_than(1)?).differs(0) {
        return Diagnostic::new(
            Code::ShapeMismatch,
            format!(
                "cannot scatter the {} of {input} evenly over {}",
                count(rows, "row"),
                count(*ranks, "rank")
            ),
        )
        .blame(&input, format!("{input} has size {rows} in dimension 0"))
        .blame(&ranks, format!("`group_size` is {}", *ranks))
        .with_help("pad the first dimension to a multiple of the group's size")
        .fail();
    }
    Ok(input.new_contiguous(&input.shape_with(0, rows.floor_div(*ranks))))
}

fn exchanged(call: &Call<'_>, input: Tensor<'_>) -> Outcome<TensorType> {
    let (received, sent) = (
        call.shape("output_split_sizes")?,
        call.shape("input_split_sizes")?,
    );
    let (rows, total) = (
        input.ranked(1..)?.shape[0],
        sent.iter().copied().sum::<Dim>(),
    );
    // No list at all means an even split.
    if !sent.is_empty() {
        if rows.differs(total) {
            return Diagnostic::new(
                Code::ShapeMismatch,
                format!(
                    "the splits {} add up to {total}, but {input} has {}",
                    list(&sent),
                    count(rows, "row")
                ),
            )
            .blame(&sent, format!("these add up to {total}"))
            .blame(&input, format!("{input} has size {rows} in dimension 0"))
            .with_help("every row is sent to exactly one rank")
            .fail();
        }
        received.clone().with_length(sent.len())?;
    }
    Ok(input.new_contiguous(&input.shape_with(0, received.iter().copied().sum())))
}

/// The call does not say how large its group is, so two sizes are unknown.
fn resharded(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("input")?;
    let (gathered, split) = (
        input.axis(call.int("gather_dim")?)?,
        input.axis(call.int("shard_dim")?)?,
    );
    let mut shape = input.ranked(1..)?.shape.clone();
    if gathered != split {
        (shape[gathered], shape[split]) = (Dim::UNKNOWN, Dim::UNKNOWN);
    }
    Ok(input.new_contiguous(&shape))
}

/// A call of `c10d` gives what it writes to, and an object to wait on.
fn with_work(written: Value) -> Value {
    Value::tuple([written, Value::Unknown])
}
