class GraphModule(torch.nn.Module):
    def forward(self, L_inputs_ : list, L_sizes_0_: "f32[0, 4][4, 1]cpu", L_sizes_1_: "f32[0, 8][8, 1]cpu", L_sizes_2_: "f32[0, 4][4, 1]cpu", L_sizes_3_: "f32[0, 8][8, 1]cpu"):
        l_inputs_ = L_inputs_
        l_sizes_0_ = L_sizes_0_
        l_sizes_1_ = L_sizes_1_
        l_sizes_2_ = L_sizes_2_
        l_sizes_3_ = L_sizes_3_
        getitem: "f32[][]cpu" = l_inputs_[0]
        getitem_1: "f32[4, 6][6, 1]cpu" = l_inputs_[1]
        getitem_2: "f32[8][1]cpu" = l_inputs_[2]
        getitem_3: "f32[8][1]cpu" = l_inputs_[3]
        getitem_4: "f32[4, 8][8, 1]cpu" = l_inputs_[4]
        getitem_5: "f32[4, 1][1, 1]cpu" = l_inputs_[5]
        getitem_6: "f32[4, 1][1, 1]cpu" = l_inputs_[6]
        getitem_7: "f32[8][1]cpu" = l_inputs_[7]
        getitem_8: "f32[8, 6][6, 1]cpu" = l_inputs_[8];  l_inputs_ = None
        size: "Sym(4)" = l_sizes_0_.size(1);  l_sizes_0_ = None
        size_1: "Sym(8)" = l_sizes_1_.size(1);  l_sizes_1_ = None
        size_2: "Sym(4)" = l_sizes_2_.size(1);  l_sizes_2_ = None
        size_3: "Sym(8)" = l_sizes_3_.size(1);  l_sizes_3_ = None
        validate_outputs = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem], [((None, None, device(type='cpu'), 6, 0, None), [], False, 6)]);  getitem = None
        getitem_27: "f32[][]cpu" = validate_outputs[0];  validate_outputs = None
        sum_backward0 = torch__dynamo_compiled_autograd_ops_SumBackward0([getitem_27], [True], [size, size_1]);  getitem_27 = size = size_1 = None
        getitem_28: "f32[4, 8][0, 0]cpu" = sum_backward0[0];  sum_backward0 = None
        validate_outputs_1 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_28], [((None, None, device(type='cpu'), 6, 0, None), [size_2, size_3], False, 6)]);  getitem_28 = size_2 = size_3 = None
        getitem_29: "f32[4, 8][0, 0]cpu" = validate_outputs_1[0];  validate_outputs_1 = None
        call_aot_bwd_prologue = torch__dynamo_compiled_autograd_call_aot_bwd_prologue((getitem_1, getitem_2, getitem_3, getitem_4, getitem_5, getitem_6), [], [], (getitem_29,));  getitem_1 = getitem_4 = getitem_5 = getitem_6 = getitem_29 = None
        aot0_primals_3: "f32[4, 6][6, 1]cpu" = call_aot_bwd_prologue[0]
        aot0_primals_4: "f32[8][1]cpu" = call_aot_bwd_prologue[1]
        aot0_primals_5: "f32[8][1]cpu" = call_aot_bwd_prologue[2]
        aot0_relu: "f32[4, 8][8, 1]cpu" = call_aot_bwd_prologue[3]
        aot0_getitem_1: "f32[4, 1][1, 1]cpu" = call_aot_bwd_prologue[4]
        aot0_getitem_2: "f32[4, 1][1, 1]cpu" = call_aot_bwd_prologue[5]
        aot0_tangents_1: "f32[4, 8][8, 1]cpu" = call_aot_bwd_prologue[6];  call_aot_bwd_prologue = None
        native_layer_norm_backward_default = torch.ops.aten.native_layer_norm_backward.default(aot0_tangents_1, aot0_relu, [8], aot0_getitem_1, aot0_getitem_2, aot0_primals_4, aot0_primals_5, [True, True, True]);  aot0_tangents_1 = aot0_getitem_1 = aot0_getitem_2 = aot0_primals_4 = aot0_primals_5 = None
        aot0_getitem_3: "f32[4, 8][8, 1]cpu" = native_layer_norm_backward_default[0]
        aot0_getitem_4: "f32[8][1]cpu" = native_layer_norm_backward_default[1]
        aot0_getitem_5: "f32[8][1]cpu" = native_layer_norm_backward_default[2];  native_layer_norm_backward_default = None
        accumulate_grad = torch__dynamo_compiled_autograd_ops_AccumulateGrad([aot0_getitem_4], getitem_2, None, False);  aot0_getitem_4 = getitem_2 = None
        call_accumulate_grad_1: "f32[8][1]cpu" = accumulate_grad[0];  accumulate_grad = None
        accumulate_grad_1 = torch__dynamo_compiled_autograd_ops_AccumulateGrad([aot0_getitem_5], getitem_3, None, False);  aot0_getitem_5 = getitem_3 = None
        call_accumulate_grad: "f32[8][1]cpu" = accumulate_grad_1[0];  accumulate_grad_1 = None
        aot0_detach: "f32[4, 8][8, 1]cpu" = torch.ops.aten.detach.default(aot0_relu);  aot0_relu = None
        aot0_detach_1: "f32[4, 8][8, 1]cpu" = torch.ops.aten.detach.default(aot0_detach);  aot0_detach = None
        aot0_threshold_backward: "f32[4, 8][8, 1]cpu" = torch.ops.aten.threshold_backward.default(aot0_getitem_3, aot0_detach_1, 0);  aot0_getitem_3 = aot0_detach_1 = None
        aot0_t_1: "f32[8, 4][1, 8]cpu" = torch.ops.aten.t.default(aot0_threshold_backward)
        aot0_mm: "f32[8, 6][6, 1]cpu" = torch.ops.aten.mm.default(aot0_t_1, aot0_primals_3);  aot0_t_1 = aot0_primals_3 = None
        aot0_t_2: "f32[6, 8][1, 6]cpu" = torch.ops.aten.t.default(aot0_mm);  aot0_mm = None
        aot0_sum_1: "f32[1, 8][8, 1]cpu" = torch.ops.aten.sum.dim_IntList(aot0_threshold_backward, [0], True);  aot0_threshold_backward = None
        aot0_view: "f32[8][1]cpu" = torch.ops.aten.reshape.default(aot0_sum_1, [8]);  aot0_sum_1 = None
        accumulate_grad_2 = torch__dynamo_compiled_autograd_ops_AccumulateGrad([aot0_view], getitem_7, None, False);  aot0_view = getitem_7 = None
        call_accumulate_grad_2: "f32[8][1]cpu" = accumulate_grad_2[0];  accumulate_grad_2 = None
        aot0_t_3: "f32[8, 6][6, 1]cpu" = torch.ops.aten.t.default(aot0_t_2);  aot0_t_2 = None
        accumulate_grad_3 = torch__dynamo_compiled_autograd_ops_AccumulateGrad([aot0_t_3], getitem_8, None, False);  aot0_t_3 = getitem_8 = None
        call_accumulate_grad_3: "f32[8, 6][6, 1]cpu" = accumulate_grad_3[0];  accumulate_grad_3 = None
        return (call_accumulate_grad_1, call_accumulate_grad, call_accumulate_grad_2, call_accumulate_grad_3)
