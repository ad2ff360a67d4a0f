"""Known differences for src/ops/derive."""

KNOWN: dict[str, str] = {
    r" = <[^>]*>.*\) -> error: cannot write to `x\d+`, because several": (
        "some kernels do not notice that `out` overlaps itself, and write several results to one place"
    ),
    r"^aten\._batch_norm_with_update\.out\(.* reserve = <u8\[[1-9].*\) -> (?!error)": "the CPU never touches `reserve`",
    r"^aten\.(max|min)\.unary_out\(.*is empty": "this form leaves `out` as it was",
    r"^aten\.(fft_ihfft[2n]|rrelu_with_noise|binary_cross_entropy_backward|_?native_batch_norm(_legit)?)\.(out|grad_input)"
    r"\(.*\) -> (?!error)": "these forms may return `out` without resizing it, or even writing to it",
    r"^aten\.normal\.Tensor_float_out\(.*\) -> (?!error)": "this form broadcasts the mean with `out`",
    r"^aten\.huber_loss\.out\([^>]*>[^>]*>, (?![012]\b)": "this form sums for any `reduction` that it does not know",
    r"^aten\.(kron\.out|nll_loss2d_backward\.grad_input)\(.* (in this layout|in their own order)": (
        "the plain operator fails on a layout of its own making, which `out` replaces"
    ),
    r"^aten\._foreach_copy\..*equally long": "PyTorch copies as many tensors as the second list has",
}
