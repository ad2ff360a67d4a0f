class GraphModule(torch.nn.Module):
    def forward(self, primals_2: "Sym(s77)", primals_3: "Sym(s27)", primals_7: "Sym(s38)", primals_6: "Sym(s97)", mul_38: "Sym(s27*s77)", primals_1: "bf16[4096][1]cpu", primals_4: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu", primals_5: "bf16[128256, 4096][4096, 1]cpu", rsqrt: "f32[s77, s27, 1][s27, 1, 1]cpu", view: "bf16[s27*s77, 4096][4096, 1]cpu", view_2: "i64[s38*s97][1]cpu", _log_softmax: "f32[s27*s77, 128256][128256, 1]cpu", getitem_1: "f32[][]cpu", tangents_1: "f32[][]cpu"):
        # fwd_nn_module_stack: None # Backward of forward node: File: tools/llama.py:72 in forward, code: return functional.cross_entropy(self.output(self.norm(x)).flatten(0, 1).float(), labels.flatten())
        nll_loss_backward: "f32[s27*s77, 128256][128256, 1]cpu" = torch.ops.aten.nll_loss_backward.default(tangents_1, _log_softmax, view_2, None, 1, -100, getitem_1);  tangents_1 = view_2 = getitem_1 = None

        # Backward of forward node: File: tools/llama.py:72 in forward, code: return functional.cross_entropy(self.output(self.norm(x)).flatten(0, 1).float(), labels.flatten())
        detach_1: "f32[s27*s77, 128256][128256, 1]cpu" = torch.ops.aten.detach.default(_log_softmax);  _log_softmax = None

        # fwd_nn_module_stack: None # Backward of forward node: File: tools/llama.py:72 in forward, code: return functional.cross_entropy(self.output(self.norm(x)).flatten(0, 1).float(), labels.flatten())
        detach_2: "f32[s27*s77, 128256][128256, 1]cpu" = torch.ops.aten.detach.default(detach_1);  detach_1 = None
        _log_softmax_backward_data: "f32[s27*s77, 128256][128256, 1]cpu" = torch.ops.aten._log_softmax_backward_data.default(nll_loss_backward, detach_2, 1, torch.float32);  nll_loss_backward = detach_2 = None
        _to_copy_3: "bf16[s27*s77, 128256][128256, 1]cpu" = torch.ops.aten._to_copy.default(_log_softmax_backward_data, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  _log_softmax_backward_data = None
        view_3: "bf16[s77, s27, 128256][128256*s27, 128256, 1]cpu" = torch.ops.aten.view.default(_to_copy_3, [primals_2, primals_3, 128256]);  _to_copy_3 = None

        # fwd_nn_module_stack: {'0': ("L['self'].output", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:72 in forward, code: return functional.cross_entropy(self.output(self.norm(x)).flatten(0, 1).float(), labels.flatten())
        view_4: "bf16[s27*s77, 128256][128256, 1]cpu" = torch.ops.aten.view.default(view_3, [mul_38, 128256]);  view_3 = mul_38 = None
        t_1: "bf16[128256, s27*s77][1, 128256]cpu" = torch.ops.aten.t.default(view_4)
        mm_1: "bf16[128256, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(t_1, view);  t_1 = view = None
        t_2: "bf16[4096, 128256][1, 4096]cpu" = torch.ops.aten.t.default(mm_1);  mm_1 = None

        # nn_module_stack: {'0': ("L['self'].output", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:72 in forward, code: return functional.cross_entropy(self.output(self.norm(x)).flatten(0, 1).float(), labels.flatten())
        t: "bf16[4096, 128256][1, 4096]cpu" = torch.ops.aten.t.default(primals_5);  primals_5 = None

        # fwd_nn_module_stack: {'0': ("L['self'].output", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:72 in forward, code: return functional.cross_entropy(self.output(self.norm(x)).flatten(0, 1).float(), labels.flatten())
        t_3: "bf16[128256, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t);  t = None
        mm_2: "bf16[s27*s77, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(view_4, t_3);  view_4 = t_3 = None
        view_5: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.view.default(mm_2, [primals_2, primals_3, 4096]);  mm_2 = None
        t_4: "bf16[128256, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_2);  t_2 = None

        # fwd_nn_module_stack: {'1': ("L['self'].norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy_4: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten._to_copy.default(view_5, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'));  view_5 = None

        # nn_module_stack: {'1': ("L['self'].norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten._to_copy.default(primals_4, dtype = torch.float32);  primals_4 = None
        mul_18: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy, rsqrt)

        # fwd_nn_module_stack: {'1': ("L['self'].norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        mul_79: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy_4, mul_18);  mul_18 = None
        mul_80: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy_4, primals_1);  _to_copy_4 = primals_1 = None
        sum_1: "f32[1, 1, 4096][4096, 4096, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_79, [0, 1], True);  mul_79 = None
        view_6: "f32[4096][1]cpu" = torch.ops.aten.view.default(sum_1, [4096]);  sum_1 = None
        _to_copy_5: "bf16[4096][1]cpu" = torch.ops.aten._to_copy.default(view_6, dtype = torch.bfloat16);  view_6 = None
        mul_81: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(mul_80, _to_copy)
        mul_82: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(mul_80, rsqrt);  mul_80 = None
        sum_2: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_81, [2], True);  mul_81 = None

        # nn_module_stack: {'1': ("L['self'].norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        detach: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.detach.default(rsqrt);  rsqrt = None

        # fwd_nn_module_stack: {'1': ("L['self'].norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        detach_3: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.detach.default(detach);  detach = None
        pow_2: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(detach_3, 3);  detach_3 = None
        mul_83: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.mul.Scalar(sum_2, -0.5);  sum_2 = None
        mul_84: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.mul.Tensor(mul_83, pow_2);  mul_83 = pow_2 = None
        expand: "f32[s77, s27, 4096][s27, 1, 0]cpu" = torch.ops.aten.expand.default(mul_84, [primals_2, primals_3, 4096]);  mul_84 = primals_2 = primals_3 = None
        div: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.div.Scalar(expand, 4096);  expand = None
        pow_3: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(_to_copy, 1.0);  _to_copy = None
        mul_85: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Scalar(pow_3, 2.0);  pow_3 = None
        mul_86: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(div, mul_85);  div = mul_85 = None

        # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        add_65: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.add.Tensor(mul_82, mul_86);  mul_82 = mul_86 = None

        # fwd_nn_module_stack: {'1': ("L['self'].norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy_6: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten._to_copy.default(add_65, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  add_65 = None
        return (_to_copy_5, None, None, _to_copy_6, t_4, None, None, None)
