class GraphModule(torch.nn.Module):
    def forward(self, primals_1: "bf16[4096][1]cpu", primals_2: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu", primals_3, primals_4: "bf16[16032, 4096][4096, 1]cpu", primals_5, primals_6: "i64[1, 4096][4096, 1]cpu"):
        # nn_module_stack: {'0': ("L['self'].norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten._to_copy.default(primals_2, dtype = torch.float32)
        pow_1: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(_to_copy, 2)
        mean: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.mean.dim(pow_1, [2], True);  pow_1 = None
        add: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.add.Scalar(mean, 9.999999747378752e-06);  mean = None
        rsqrt: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add);  add = None
        mul: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy, rsqrt);  _to_copy = None
        mul_1: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(mul, primals_1);  mul = None
        _to_copy_1: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten._to_copy.default(mul_1, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  mul_1 = None

        # nn_module_stack: {'1': ("L['self'].output", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        view: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.view.default(_to_copy_1, [1, 4096, 4096]);  _to_copy_1 = None

        # nn_module_stack: {'1': ("L['self'].output", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/llama.py:72 in forward, code: return functional.cross_entropy(self.output(self.norm(x)).flatten(0, 1).float(), labels.flatten())
        t: "bf16[4096, 16032][1, 4096]cpu" = torch.ops.aten.t.default(primals_4)
        view_1: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.view.default(view, [4096, 4096]);  view = None
        mm: "bf16[4096, 16032][16032, 1]cpu" = torch.ops.aten.mm.default(view_1, t);  t = None
        _unsafe_view: "bf16[1, 4096, 16032][65667072, 16032, 1]cpu" = torch.ops.aten._unsafe_view.default(mm, [1, 4096, 16032]);  mm = None

        # nn_module_stack: {'1': ("L['self'].output", <class 'torch.nn.modules.linear.Linear'>)} # recompute: MUST_SAVE File: torch/distributed/tensor/parallel/style.py:149 in _prepare_output_fn, code: outputs = outputs.redistribute(placements=output_layouts, async_op=True)
        all_gather_into_tensor: "bf16[8, 4096, 16032][65667072, 16032, 1]cpu" = torch.ops._c10d_functional.all_gather_into_tensor.default(_unsafe_view, 8, '0');  _unsafe_view = None
        wait_tensor: "bf16[8, 4096, 16032][65667072, 16032, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_gather_into_tensor);  all_gather_into_tensor = None

        # nn_module_stack: {'1': ("L['self'].output", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:149 in _prepare_output_fn, code: outputs = outputs.redistribute(placements=output_layouts, async_op=True)
        split = torch.ops.aten.split.Tensor(wait_tensor, 1);  wait_tensor = None
        getitem: "bf16[1, 4096, 16032][65667072, 16032, 1]cpu" = split[0]
        getitem_1: "bf16[1, 4096, 16032][65667072, 16032, 1]cpu" = split[1]
        getitem_2: "bf16[1, 4096, 16032][65667072, 16032, 1]cpu" = split[2]
        getitem_3: "bf16[1, 4096, 16032][65667072, 16032, 1]cpu" = split[3]
        getitem_4: "bf16[1, 4096, 16032][65667072, 16032, 1]cpu" = split[4]
        getitem_5: "bf16[1, 4096, 16032][65667072, 16032, 1]cpu" = split[5]
        getitem_6: "bf16[1, 4096, 16032][65667072, 16032, 1]cpu" = split[6]
        getitem_7: "bf16[1, 4096, 16032][65667072, 16032, 1]cpu" = split[7];  split = None
        cat: "bf16[1, 4096, 128256][525336576, 128256, 1]cpu" = torch.ops.aten.cat.default([getitem, getitem_1, getitem_2, getitem_3, getitem_4, getitem_5, getitem_6, getitem_7], 2);  getitem = getitem_1 = getitem_2 = getitem_3 = getitem_4 = getitem_5 = getitem_6 = getitem_7 = None
        slice_1: "bf16[1, 4096, 128256][525336576, 128256, 1]cpu" = torch.ops.aten.slice.Tensor(cat, 2, 0, 128256);  cat = None

        # nn_module_stack: {'1': ("L['self'].output", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_2: "bf16[1, 4096, 128256][525336576, 128256, 1]cpu" = torch.ops.aten.view.default(slice_1, [1, 4096, 128256]);  slice_1 = None

        # File: tools/llama.py:72 in forward, code: return functional.cross_entropy(self.output(self.norm(x)).flatten(0, 1).float(), labels.flatten())
        view_3: "bf16[4096, 128256][128256, 1]cpu" = torch.ops.aten.view.default(view_2, [4096, 128256]);  view_2 = None
        _to_copy_2: "f32[4096, 128256][128256, 1]cpu" = torch.ops.aten._to_copy.default(view_3, dtype = torch.float32);  view_3 = None
        view_4: "i64[4096][1]cpu" = torch.ops.aten.view.default(primals_6, [4096]);  primals_6 = None
        _log_softmax: "f32[4096, 128256][128256, 1]cpu" = torch.ops.aten._log_softmax.default(_to_copy_2, 1, False);  _to_copy_2 = None
        nll_loss_forward = torch.ops.aten.nll_loss_forward.default(_log_softmax, view_4, None, 1, -100)
        getitem_8: "f32[][]cpu" = nll_loss_forward[0]
        getitem_9: "f32[][]cpu" = nll_loss_forward[1];  nll_loss_forward = None
        return (getitem_8, primals_1, primals_2, primals_4, rsqrt, view_1, view_4, _log_softmax, getitem_9, primals_3)
