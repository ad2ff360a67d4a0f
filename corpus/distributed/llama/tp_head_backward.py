class GraphModule(torch.nn.Module):
    def forward(self, primals_1: "bf16[4096][1]cpu", primals_2: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu", primals_4: "bf16[16032, 4096][4096, 1]cpu", rsqrt: "f32[1, 4096, 1][4096, 1, 1]cpu", view_1: "bf16[4096, 4096][4096, 1]cpu", view_4: "i64[4096][1]cpu", _log_softmax: "f32[4096, 128256][128256, 1]cpu", getitem_9: "f32[][]cpu", primals_3, tangents_1: "f32[][]cpu"):
        # fwd_nn_module_stack: None # Backward of forward node: File: tools/llama.py:72 in forward, code: return functional.cross_entropy(self.output(self.norm(x)).flatten(0, 1).float(), labels.flatten())
        nll_loss_backward: "f32[4096, 128256][128256, 1]cpu" = torch.ops.aten.nll_loss_backward.default(tangents_1, _log_softmax, view_4, None, 1, -100, getitem_9);  tangents_1 = view_4 = getitem_9 = None

        # Backward of forward node: File: tools/llama.py:72 in forward, code: return functional.cross_entropy(self.output(self.norm(x)).flatten(0, 1).float(), labels.flatten())
        detach_1: "f32[4096, 128256][128256, 1]cpu" = torch.ops.aten.detach.default(_log_softmax);  _log_softmax = None

        # fwd_nn_module_stack: None # Backward of forward node: File: tools/llama.py:72 in forward, code: return functional.cross_entropy(self.output(self.norm(x)).flatten(0, 1).float(), labels.flatten())
        detach_2: "f32[4096, 128256][128256, 1]cpu" = torch.ops.aten.detach.default(detach_1);  detach_1 = None
        _log_softmax_backward_data: "f32[4096, 128256][128256, 1]cpu" = torch.ops.aten._log_softmax_backward_data.default(nll_loss_backward, detach_2, 1, torch.float32);  nll_loss_backward = detach_2 = None
        _to_copy_3: "bf16[4096, 128256][128256, 1]cpu" = torch.ops.aten._to_copy.default(_log_softmax_backward_data, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  _log_softmax_backward_data = None
        view_5: "bf16[1, 4096, 128256][525336576, 128256, 1]cpu" = torch.ops.aten.view.default(_to_copy_3, [1, 4096, 128256]);  _to_copy_3 = None

        # fwd_nn_module_stack: {'0': ("L['self'].output", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_6: "bf16[1, 4096, 128256][525336576, 128256, 1]cpu" = torch.ops.aten.view.default(view_5, [1, 4096, 128256]);  view_5 = None

        # fwd_nn_module_stack: {'0': ("L['self'].output", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:149 in _prepare_output_fn, code: outputs = outputs.redistribute(placements=output_layouts, async_op=True)
        split_1 = torch.ops.aten.split.Tensor(view_6, 16032, 2);  view_6 = None
        getitem_10: "bf16[1, 4096, 16032][525336576, 128256, 1]cpu" = split_1[0];  split_1 = None
        clone: "bf16[1, 4096, 16032][65667072, 16032, 1]cpu" = torch.ops.aten.clone.default(getitem_10);  getitem_10 = None

        # fwd_nn_module_stack: {'0': ("L['self'].output", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:72 in forward, code: return functional.cross_entropy(self.output(self.norm(x)).flatten(0, 1).float(), labels.flatten())
        view_7: "bf16[4096, 16032][16032, 1]cpu" = torch.ops.aten.view.default(clone, [4096, 16032]);  clone = None
        t_1: "bf16[16032, 4096][1, 16032]cpu" = torch.ops.aten.t.default(view_7)
        mm_1: "bf16[16032, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(t_1, view_1);  t_1 = view_1 = None
        t_2: "bf16[4096, 16032][1, 4096]cpu" = torch.ops.aten.t.default(mm_1);  mm_1 = None

        # nn_module_stack: {'0': ("L['self'].output", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:72 in forward, code: return functional.cross_entropy(self.output(self.norm(x)).flatten(0, 1).float(), labels.flatten())
        t: "bf16[4096, 16032][1, 4096]cpu" = torch.ops.aten.t.default(primals_4);  primals_4 = None

        # fwd_nn_module_stack: {'0': ("L['self'].output", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:72 in forward, code: return functional.cross_entropy(self.output(self.norm(x)).flatten(0, 1).float(), labels.flatten())
        t_3: "bf16[16032, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t);  t = None
        mm_2: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(view_7, t_3);  view_7 = t_3 = None
        view_8: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.view.default(mm_2, [1, 4096, 4096]);  mm_2 = None
        t_4: "bf16[16032, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_2);  t_2 = None

        # fwd_nn_module_stack: {'0': ("L['self'].output", <class 'torch.nn.modules.linear.Linear'>)} # recompute: MUST_SAVE Backward of forward node: File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        all_reduce: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(view_8, 'sum', '0');  view_8 = None
        wait_tensor_1: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce);  all_reduce = None

        # fwd_nn_module_stack: {'1': ("L['self'].norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy_4: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten._to_copy.default(wait_tensor_1, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'));  wait_tensor_1 = None

        # nn_module_stack: {'1': ("L['self'].norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten._to_copy.default(primals_2, dtype = torch.float32);  primals_2 = None
        mul: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy, rsqrt)

        # fwd_nn_module_stack: {'1': ("L['self'].norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        mul_2: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy_4, mul);  mul = None
        mul_3: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy_4, primals_1);  _to_copy_4 = primals_1 = None
        sum_1: "f32[1, 1, 4096][4096, 4096, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_2, [0, 1], True);  mul_2 = None
        view_9: "f32[4096][1]cpu" = torch.ops.aten.view.default(sum_1, [4096]);  sum_1 = None
        _to_copy_5: "bf16[4096][1]cpu" = torch.ops.aten._to_copy.default(view_9, dtype = torch.bfloat16);  view_9 = None
        mul_4: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(mul_3, _to_copy)
        mul_5: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(mul_3, rsqrt);  mul_3 = None
        sum_2: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_4, [2], True);  mul_4 = None

        # nn_module_stack: {'1': ("L['self'].norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        detach: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.detach.default(rsqrt);  rsqrt = None

        # fwd_nn_module_stack: {'1': ("L['self'].norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        detach_3: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.detach.default(detach);  detach = None
        pow_2: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(detach_3, 3);  detach_3 = None
        mul_6: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.mul.Scalar(sum_2, -0.5);  sum_2 = None
        mul_7: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.mul.Tensor(mul_6, pow_2);  mul_6 = pow_2 = None
        expand: "f32[1, 4096, 4096][4096, 1, 0]cpu" = torch.ops.aten.expand.default(mul_7, [1, 4096, 4096]);  mul_7 = None
        div: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.div.Scalar(expand, 4096);  expand = None
        pow_3: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(_to_copy, 1.0);  _to_copy = None
        mul_8: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Scalar(pow_3, 2.0);  pow_3 = None
        mul_9: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(div, mul_8);  div = mul_8 = None

        # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        add_1: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.add.Tensor(mul_5, mul_9);  mul_5 = mul_9 = None

        # fwd_nn_module_stack: {'1': ("L['self'].norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy_6: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten._to_copy.default(add_1, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  add_1 = None
        return (_to_copy_5, _to_copy_6, None, t_4, primals_3, None)
