class GraphModule(torch.nn.Module):
    def forward(self, primals_1: "bf16[4096][1]cpu", primals_2: "Sym(s77)", primals_3: "Sym(s27)", primals_4: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu", primals_5: "bf16[128256, 4096][4096, 1]cpu", primals_6: "Sym(s97)", primals_7: "Sym(s38)", primals_8: "i64[s97, s38][s38, 1]cpu"):
        # nn_module_stack: {'0': ("L['self'].norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten._to_copy.default(primals_4, dtype = torch.float32)
        pow_1: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(_to_copy, 2)
        mean: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.mean.dim(pow_1, [2], True);  pow_1 = None
        add_16: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.add.Scalar(mean, 9.999999747378752e-06);  mean = None
        rsqrt: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add_16);  add_16 = None
        mul_18: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy, rsqrt);  _to_copy = None
        mul_22: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(mul_18, primals_1);  mul_18 = None
        _to_copy_1: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten._to_copy.default(mul_22, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  mul_22 = None

        # nn_module_stack: {'1': ("L['self'].output", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/llama.py:72 in forward, code: return functional.cross_entropy(self.output(self.norm(x)).flatten(0, 1).float(), labels.flatten())
        t: "bf16[4096, 128256][1, 4096]cpu" = torch.ops.aten.t.default(primals_5)
        mul_38: "Sym(s27*s77)" = primals_2 * primals_3
        view: "bf16[s27*s77, 4096][4096, 1]cpu" = torch.ops.aten.view.default(_to_copy_1, [mul_38, 4096]);  _to_copy_1 = None
        mm: "bf16[s27*s77, 128256][128256, 1]cpu" = torch.ops.aten.mm.default(view, t);  t = None
        _unsafe_view: "bf16[s77, s27, 128256][128256*s27, 128256, 1]cpu" = torch.ops.aten._unsafe_view.default(mm, [primals_2, primals_3, 128256]);  mm = None

        # File: tools/llama.py:72 in forward, code: return functional.cross_entropy(self.output(self.norm(x)).flatten(0, 1).float(), labels.flatten())
        view_1: "bf16[s27*s77, 128256][128256, 1]cpu" = torch.ops.aten.view.default(_unsafe_view, [mul_38, 128256]);  _unsafe_view = None
        _to_copy_2: "f32[s27*s77, 128256][128256, 1]cpu" = torch.ops.aten._to_copy.default(view_1, dtype = torch.float32);  view_1 = None
        mul_70: "Sym(s38*s97)" = primals_6 * primals_7
        view_2: "i64[s38*s97][1]cpu" = torch.ops.aten.view.default(primals_8, [mul_70]);  primals_8 = mul_70 = None
        _log_softmax: "f32[s27*s77, 128256][128256, 1]cpu" = torch.ops.aten._log_softmax.default(_to_copy_2, 1, False);  _to_copy_2 = None
        nll_loss_forward = torch.ops.aten.nll_loss_forward.default(_log_softmax, view_2, None, 1, -100)
        getitem: "f32[][]cpu" = nll_loss_forward[0]
        getitem_1: "f32[][]cpu" = nll_loss_forward[1];  nll_loss_forward = None
        return (getitem, primals_1, primals_4, primals_5, rsqrt, view, view_2, _log_softmax, getitem_1, primals_2, primals_3, primals_7, primals_6, mul_38)
