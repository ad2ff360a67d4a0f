class GraphModule(torch.nn.Module):
    def forward(self, L_inputs_ : list):
        l_inputs_ = L_inputs_
        getitem: "f64[][]cpu" = l_inputs_[0]
        getitem_1: "i64[1, 1, 1][1, 1, 1]cpu" = l_inputs_[1]
        getitem_2: "f32[2, 4, 6][24, 6, 1]cpu" = l_inputs_[2]
        getitem_3: "i64[2][1]cpu" = l_inputs_[3]
        getitem_4: "f32[1, 2, 8, 16][256, 128, 16, 1]cpu" = l_inputs_[4]
        getitem_5: "f32[1, 2, 4, 8][64, 32, 8, 1]cpu" = l_inputs_[5]
        getitem_6: "f32[1, 2, 4, 8][64, 32, 8, 1]cpu" = l_inputs_[6]
        getitem_7: "f32[1, 2][2, 1]cpu" = l_inputs_[7]
        getitem_8: "f32[1, 2][2, 1]cpu" = l_inputs_[8]
        getitem_9: "f32[1, 2, 4, 6][48, 24, 6, 1]cpu" = l_inputs_[9]
        getitem_10: "f32[1, 2, 4, 6][48, 24, 6, 1]cpu" = l_inputs_[10]
        getitem_11: "f32[1, 2, 4, 6][48, 24, 6, 1]cpu" = l_inputs_[11]
        getitem_12: "f32[1, 2, 4][8, 1, 2]cpu" = l_inputs_[12]
        getitem_13: "f32[1, 2, 4, 6][48, 24, 6, 1]cpu" = l_inputs_[13]
        getitem_14: "b8[2, 4, 6][24, 6, 1]cpu" = l_inputs_[14]
        getitem_15: "f32[2, 4, 6][24, 6, 1]cpu" = l_inputs_[15]
        getitem_16: "f32[2, 4, 6][24, 6, 1]cpu" = l_inputs_[16]
        getitem_17: "f32[2, 4, 6][24, 6, 1]cpu" = l_inputs_[17]
        getitem_18: "i64[][]cpu" = l_inputs_[18]
        getitem_19: "f32[2, 4, 6][24, 6, 1]cpu" = l_inputs_[19]
        getitem_20: "f32[2, 4, 6][24, 6, 1]cpu" = l_inputs_[20]
        getitem_21: "f32[2, 4, 6][24, 6, 1]cpu" = l_inputs_[21]
        getitem_22: "f32[2, 4, 1][4, 1, 1]cpu" = l_inputs_[22]
        getitem_23: "f32[2, 4, 6][24, 6, 1]cpu" = l_inputs_[23]
        getitem_24: "f32[2, 4, 1][4, 1, 1]cpu" = l_inputs_[24]
        getitem_25: "f32[6][1]cpu" = l_inputs_[25]
        getitem_26: "f32[2, 4, 6][24, 6, 1]cpu" = l_inputs_[26]
        getitem_27: "f32[2, 4, 3][12, 3, 1]cpu" = l_inputs_[27]
        getitem_28: "f32[2, 4, 3][12, 3, 1]cpu" = l_inputs_[28];  l_inputs_ = None
        validate_outputs = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem], [((None, None, device(type='cpu'), 7, 0, None), [], False, 7)]);  getitem = None
        getitem_29: "f64[][]cpu" = validate_outputs[0];  validate_outputs = None
        add_backward0 = torch__dynamo_compiled_autograd_ops_AddBackward0([getitem_29], [True, True], 1, 7, 6);  getitem_29 = None
        getitem_30: "f64[][]cpu" = add_backward0[0]
        getitem_31: "f64[][]cpu" = add_backward0[1];  add_backward0 = None
        validate_outputs_1 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_30, getitem_31], [((None, None, device(type='cpu'), 6, 0, None), [], False, 6), ((None, None, device(type='cpu'), 7, 0, None), [], False, 7)]);  getitem_30 = getitem_31 = None
        getitem_32: "f32[][]cpu" = validate_outputs_1[0]
        getitem_33: "f64[][]cpu" = validate_outputs_1[1];  validate_outputs_1 = None
        sum_backward0 = torch__dynamo_compiled_autograd_ops_SumBackward0([getitem_33], [True], [2, 4, 6]);  getitem_33 = None
        getitem_34: "f64[2, 4, 6][0, 0, 0]cpu" = sum_backward0[0];  sum_backward0 = None
        validate_outputs_2 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_34], [((None, None, device(type='cpu'), 7, 0, None), [2, 4, 6], False, 7)]);  getitem_34 = None
        getitem_35: "f64[2, 4, 6][0, 0, 0]cpu" = validate_outputs_2[0];  validate_outputs_2 = None
        to_copy_backward0 = torch__dynamo_compiled_autograd_ops_ToCopyBackward0([getitem_35], [True], (None, None, device(type='cpu'), 6, 0, None));  getitem_35 = None
        getitem_36: "f32[2, 4, 6][24, 6, 1]cpu" = to_copy_backward0[0];  to_copy_backward0 = None
        validate_outputs_3 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_36], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_36 = None
        getitem_37: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_3[0];  validate_outputs_3 = None
        add_backward0_1 = torch__dynamo_compiled_autograd_ops_AddBackward0([getitem_32], [True, True], 1, 6, 6);  getitem_32 = None
        getitem_38: "f32[][]cpu" = add_backward0_1[0]
        getitem_39: "f32[][]cpu" = add_backward0_1[1];  add_backward0_1 = None
        validate_outputs_4 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_38, getitem_39], [((None, None, device(type='cpu'), 6, 0, None), [], False, 6), ((None, None, device(type='cpu'), 6, 0, None), [], False, 6)]);  getitem_38 = getitem_39 = None
        getitem_40: "f32[][]cpu" = validate_outputs_4[0]
        getitem_41: "f32[][]cpu" = validate_outputs_4[1];  validate_outputs_4 = None
        sum_backward0_1 = torch__dynamo_compiled_autograd_ops_SumBackward0([getitem_41], [True], [1, 1, 1]);  getitem_41 = None
        getitem_42: "f32[1, 1, 1][1, 1, 1]cpu" = sum_backward0_1[0];  sum_backward0_1 = None
        validate_outputs_5 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_42], [((None, None, device(type='cpu'), 6, 0, None), [1, 1, 1], False, 6)]);  getitem_42 = None
        getitem_43: "f32[1, 1, 1][1, 1, 1]cpu" = validate_outputs_5[0];  validate_outputs_5 = None
        gather_backward0 = torch__dynamo_compiled_autograd_ops_GatherBackward0([getitem_43], [True], 1, getitem_1, getitem_2, False);  getitem_43 = getitem_1 = getitem_2 = None
        getitem_44: "f32[2, 4, 6][24, 6, 1]cpu" = gather_backward0[0];  gather_backward0 = None
        validate_outputs_6 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_44], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_44 = None
        getitem_45: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_6[0];  validate_outputs_6 = None
        index_backward0 = torch__dynamo_compiled_autograd_ops_IndexBackward0([getitem_45], [True], [getitem_3], (None, None, device(type='cpu'), 6, 0, None), [2, 4, 6]);  getitem_45 = getitem_3 = None
        getitem_46: "f32[2, 4, 6][24, 6, 1]cpu" = index_backward0[0];  index_backward0 = None
        validate_outputs_7 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_46], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_46 = None
        getitem_47: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_7[0];  validate_outputs_7 = None
        add: "f32[2, 4, 6][24, 6, 1]cpu" = torch.add(getitem_37, getitem_47);  getitem_37 = getitem_47 = None
        add_backward0_2 = torch__dynamo_compiled_autograd_ops_AddBackward0([getitem_40], [True, True], 1, 6, 6);  getitem_40 = None
        getitem_48: "f32[][]cpu" = add_backward0_2[0]
        getitem_49: "f32[][]cpu" = add_backward0_2[1];  add_backward0_2 = None
        validate_outputs_8 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_48, getitem_49], [((None, None, device(type='cpu'), 6, 0, None), [], False, 6), ((None, None, device(type='cpu'), 6, 0, None), [], False, 6)]);  getitem_48 = getitem_49 = None
        getitem_50: "f32[][]cpu" = validate_outputs_8[0]
        getitem_51: "f32[][]cpu" = validate_outputs_8[1];  validate_outputs_8 = None
        sum_backward0_2 = torch__dynamo_compiled_autograd_ops_SumBackward0([getitem_51], [True], [1, 2, 4, 8]);  getitem_51 = None
        getitem_52: "f32[1, 2, 4, 8][1, 0, 0, 0]cpu" = sum_backward0_2[0];  sum_backward0_2 = None
        validate_outputs_9 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_52], [((None, None, device(type='cpu'), 6, 0, None), [1, 2, 4, 8], False, 6)]);  getitem_52 = None
        getitem_53: "f32[1, 2, 4, 8][1, 0, 0, 0]cpu" = validate_outputs_9[0];  validate_outputs_9 = None
        avg_pool2dbackward0 = torch__dynamo_compiled_autograd_ops_AvgPool2DBackward0([getitem_53], [True], False, True, None, [2, 2], [0, 0], getitem_4, []);  getitem_53 = getitem_4 = None
        getitem_54: "f32[1, 2, 8, 16][256, 128, 16, 1]cpu" = avg_pool2dbackward0[0];  avg_pool2dbackward0 = None
        validate_outputs_10 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_54], [((None, None, device(type='cpu'), 6, 0, None), [1, 2, 8, 16], False, 6)]);  getitem_54 = None
        getitem_55: "f32[1, 2, 8, 16][256, 128, 16, 1]cpu" = validate_outputs_10[0];  validate_outputs_10 = None
        upsample_nearest2dbackward0 = torch__dynamo_compiled_autograd_ops_UpsampleNearest2DBackward0([getitem_55], [True], [8, 16], 2.0, 2.0, [1, 2, 4, 8]);  getitem_55 = None
        getitem_56: "f32[1, 2, 4, 8][64, 32, 8, 1]cpu" = upsample_nearest2dbackward0[0];  upsample_nearest2dbackward0 = None
        validate_outputs_11 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_56], [((None, None, device(type='cpu'), 6, 0, None), [1, 2, 4, 8], False, 6)]);  getitem_56 = None
        getitem_57: "f32[1, 2, 4, 8][64, 32, 8, 1]cpu" = validate_outputs_11[0];  validate_outputs_11 = None
        leaky_relu_backward0 = torch__dynamo_compiled_autograd_ops_LeakyReluBackward0([getitem_57], [True], 0.01, getitem_5);  getitem_57 = getitem_5 = None
        getitem_58: "f32[1, 2, 4, 8][64, 32, 8, 1]cpu" = leaky_relu_backward0[0];  leaky_relu_backward0 = None
        validate_outputs_12 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_58], [((None, None, device(type='cpu'), 6, 0, None), [1, 2, 4, 8], False, 6)]);  getitem_58 = None
        getitem_59: "f32[1, 2, 4, 8][64, 32, 8, 1]cpu" = validate_outputs_12[0];  validate_outputs_12 = None
        native_group_norm_backward0 = torch__dynamo_compiled_autograd_ops_NativeGroupNormBackward0([getitem_59, None, None], [True, False, False], 2, 32, 1, 2, getitem_6, None, getitem_7, getitem_8);  getitem_59 = getitem_6 = getitem_7 = getitem_8 = None
        getitem_60: "f32[1, 2, 4, 8][64, 32, 8, 1]cpu" = native_group_norm_backward0[0];  native_group_norm_backward0 = None
        validate_outputs_13 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_60, None, None], [((None, None, device(type='cpu'), 6, 0, None), [1, 2, 4, 8], False, 6), None, None]);  getitem_60 = None
        getitem_63: "f32[1, 2, 4, 8][64, 32, 8, 1]cpu" = validate_outputs_13[0];  validate_outputs_13 = None
        constant_pad_nd_backward0 = torch__dynamo_compiled_autograd_ops_ConstantPadNdBackward0([getitem_63], [True], [1, 1]);  getitem_63 = None
        getitem_66: "f32[1, 2, 4, 6][48, 24, 6, 1]cpu" = constant_pad_nd_backward0[0];  constant_pad_nd_backward0 = None
        validate_outputs_14 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_66], [((None, None, device(type='cpu'), 6, 0, None), [1, 2, 4, 6], False, 6)]);  getitem_66 = None
        getitem_67: "f32[1, 2, 4, 6][48, 24, 6, 1]cpu" = validate_outputs_14[0];  validate_outputs_14 = None
        scaled_dot_product_flash_attention_for_cpu_backward0 = torch__dynamo_compiled_autograd_ops_ScaledDotProductFlashAttentionForCpuBackward0([getitem_67], [True, True, True], None, 0.0, False, getitem_9, getitem_10, None, getitem_11, getitem_12, getitem_13);  getitem_67 = getitem_9 = getitem_10 = getitem_11 = getitem_12 = getitem_13 = None
        getitem_68: "f32[1, 2, 4, 6][48, 6, 12, 1]cpu" = scaled_dot_product_flash_attention_for_cpu_backward0[0]
        getitem_69: "f32[1, 2, 4, 6][48, 6, 12, 1]cpu" = scaled_dot_product_flash_attention_for_cpu_backward0[1]
        getitem_70: "f32[1, 2, 4, 6][48, 6, 12, 1]cpu" = scaled_dot_product_flash_attention_for_cpu_backward0[2];  scaled_dot_product_flash_attention_for_cpu_backward0 = None
        validate_outputs_15 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_68, getitem_69, getitem_70], [((None, None, device(type='cpu'), 6, 0, None), [1, 2, 4, 6], False, 6), ((None, None, device(type='cpu'), 6, 0, None), [1, 2, 4, 6], False, 6), ((None, None, device(type='cpu'), 6, 0, None), [1, 2, 4, 6], False, 6)]);  getitem_68 = getitem_69 = getitem_70 = None
        getitem_71: "f32[1, 2, 4, 6][48, 6, 12, 1]cpu" = validate_outputs_15[0]
        getitem_72: "f32[1, 2, 4, 6][48, 6, 12, 1]cpu" = validate_outputs_15[1]
        getitem_73: "f32[1, 2, 4, 6][48, 6, 12, 1]cpu" = validate_outputs_15[2];  validate_outputs_15 = None
        unsqueeze_backward0 = torch__dynamo_compiled_autograd_ops_UnsqueezeBackward0([getitem_73], [True], 0);  getitem_73 = None
        getitem_74: "f32[2, 4, 6][6, 12, 1]cpu" = unsqueeze_backward0[0];  unsqueeze_backward0 = None
        validate_outputs_16 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_74], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_74 = None
        getitem_75: "f32[2, 4, 6][6, 12, 1]cpu" = validate_outputs_16[0];  validate_outputs_16 = None
        add_1: "f32[2, 4, 6][24, 6, 1]cpu" = torch.add(add, getitem_75);  add = getitem_75 = None
        unsqueeze_backward0_1 = torch__dynamo_compiled_autograd_ops_UnsqueezeBackward0([getitem_72], [True], 0);  getitem_72 = None
        getitem_76: "f32[2, 4, 6][6, 12, 1]cpu" = unsqueeze_backward0_1[0];  unsqueeze_backward0_1 = None
        validate_outputs_17 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_76], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_76 = None
        getitem_77: "f32[2, 4, 6][6, 12, 1]cpu" = validate_outputs_17[0];  validate_outputs_17 = None
        add_2: "f32[2, 4, 6][24, 6, 1]cpu" = torch.add(add_1, getitem_77);  add_1 = getitem_77 = None
        unsqueeze_backward0_2 = torch__dynamo_compiled_autograd_ops_UnsqueezeBackward0([getitem_71], [True], 0);  getitem_71 = None
        getitem_78: "f32[2, 4, 6][6, 12, 1]cpu" = unsqueeze_backward0_2[0];  unsqueeze_backward0_2 = None
        validate_outputs_18 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_78], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_78 = None
        getitem_79: "f32[2, 4, 6][6, 12, 1]cpu" = validate_outputs_18[0];  validate_outputs_18 = None
        add_3: "f32[2, 4, 6][24, 6, 1]cpu" = torch.add(add_2, getitem_79);  add_2 = getitem_79 = None
        add_backward0_3 = torch__dynamo_compiled_autograd_ops_AddBackward0([getitem_50], [True, True], 1, 6, 6);  getitem_50 = None
        getitem_80: "f32[][]cpu" = add_backward0_3[0]
        getitem_81: "f32[][]cpu" = add_backward0_3[1];  add_backward0_3 = None
        validate_outputs_19 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_80, getitem_81], [((None, None, device(type='cpu'), 6, 0, None), [], False, 6), ((None, None, device(type='cpu'), 6, 0, None), [], False, 6)]);  getitem_80 = getitem_81 = None
        getitem_82: "f32[][]cpu" = validate_outputs_19[0]
        getitem_83: "f32[][]cpu" = validate_outputs_19[1];  validate_outputs_19 = None
        sum_backward0_3 = torch__dynamo_compiled_autograd_ops_SumBackward0([getitem_83], [True], [2, 4, 2]);  getitem_83 = None
        getitem_84: "f32[2, 4, 2][0, 0, 0]cpu" = sum_backward0_3[0];  sum_backward0_3 = None
        validate_outputs_20 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_84], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 2], False, 6)]);  getitem_84 = None
        getitem_85: "f32[2, 4, 2][0, 0, 0]cpu" = validate_outputs_20[0];  validate_outputs_20 = None
        split_with_sizes_backward0 = torch__dynamo_compiled_autograd_ops_SplitWithSizesBackward0([getitem_85, None], [True], 2, (None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], [2, 4]);  getitem_85 = None
        getitem_86: "f32[2, 4, 6][24, 6, 1]cpu" = split_with_sizes_backward0[0];  split_with_sizes_backward0 = None
        validate_outputs_21 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_86], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_86 = None
        getitem_87: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_21[0];  validate_outputs_21 = None
        add_4: "f32[2, 4, 6][24, 6, 1]cpu" = torch.add(add_3, getitem_87);  add_3 = getitem_87 = None
        mean_backward0 = torch__dynamo_compiled_autograd_ops_MeanBackward0([getitem_82], [True], 6, [6]);  getitem_82 = None
        getitem_88: "f32[6][1]cpu" = mean_backward0[0];  mean_backward0 = None
        validate_outputs_22 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_88], [((None, None, device(type='cpu'), 6, 0, None), [6], False, 6)]);  getitem_88 = None
        getitem_89: "f32[6][1]cpu" = validate_outputs_22[0];  validate_outputs_22 = None
        select_backward0 = torch__dynamo_compiled_autograd_ops_SelectBackward0([getitem_89], [True], 0, 0, [3, 6]);  getitem_89 = None
        getitem_90: "f32[3, 6][6, 1]cpu" = select_backward0[0];  select_backward0 = None
        validate_outputs_23 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_90], [((None, None, device(type='cpu'), 6, 0, None), [3, 6], False, 6)]);  getitem_90 = None
        getitem_91: "f32[3, 6][6, 1]cpu" = validate_outputs_23[0];  validate_outputs_23 = None
        squeeze_backward1 = torch__dynamo_compiled_autograd_ops_SqueezeBackward1([getitem_91], [True], 0, [1, 3, 6]);  getitem_91 = None
        getitem_92: "f32[1, 3, 6][18, 6, 1]cpu" = squeeze_backward1[0];  squeeze_backward1 = None
        validate_outputs_24 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_92], [((None, None, device(type='cpu'), 6, 0, None), [1, 3, 6], False, 6)]);  getitem_92 = None
        getitem_93: "f32[1, 3, 6][18, 6, 1]cpu" = validate_outputs_24[0];  validate_outputs_24 = None
        unsqueeze_backward0_3 = torch__dynamo_compiled_autograd_ops_UnsqueezeBackward0([getitem_93], [True], 0);  getitem_93 = None
        getitem_94: "f32[3, 6][6, 1]cpu" = unsqueeze_backward0_3[0];  unsqueeze_backward0_3 = None
        validate_outputs_25 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_94], [((None, None, device(type='cpu'), 6, 0, None), [3, 6], False, 6)]);  getitem_94 = None
        getitem_95: "f32[3, 6][6, 1]cpu" = validate_outputs_25[0];  validate_outputs_25 = None
        sum_backward1 = torch__dynamo_compiled_autograd_ops_SumBackward1([getitem_95], [True], [0, 1], False, [2, 2, 3, 6]);  getitem_95 = None
        getitem_96: "f32[2, 2, 3, 6][0, 0, 6, 1]cpu" = sum_backward1[0];  sum_backward1 = None
        validate_outputs_26 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_96], [((None, None, device(type='cpu'), 6, 0, None), [2, 2, 3, 6], False, 6)]);  getitem_96 = None
        getitem_97: "f32[2, 2, 3, 6][0, 0, 6, 1]cpu" = validate_outputs_26[0];  validate_outputs_26 = None
        stack_backward0 = torch__dynamo_compiled_autograd_ops_StackBackward0([getitem_97], [True], 2, 0, [6, 6]);  getitem_97 = None
        getitem_98: "f32[2, 3, 6][0, 6, 1]cpu" = stack_backward0[0]
        getitem_99: "f32[2, 3, 6][0, 6, 1]cpu" = stack_backward0[1];  stack_backward0 = None
        validate_outputs_27 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_98, getitem_99], [((None, None, device(type='cpu'), 6, 0, None), [2, 3, 6], False, 6), ((None, None, device(type='cpu'), 6, 0, None), [2, 3, 6], False, 6)]);  getitem_98 = getitem_99 = None
        getitem_100: "f32[2, 3, 6][0, 6, 1]cpu" = validate_outputs_27[0]
        getitem_101: "f32[2, 3, 6][0, 6, 1]cpu" = validate_outputs_27[1];  validate_outputs_27 = None
        slice_backward0 = torch__dynamo_compiled_autograd_ops_SliceBackward0([getitem_101], [True], 1, 3, [2, 4, 6], 0, 1);  getitem_101 = None
        getitem_102: "f32[2, 4, 6][24, 6, 1]cpu" = slice_backward0[0];  slice_backward0 = None
        validate_outputs_28 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_102], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_102 = None
        getitem_103: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_28[0];  validate_outputs_28 = None
        where_backward0 = torch__dynamo_compiled_autograd_ops_WhereBackward0([getitem_103], [True, True], getitem_14);  getitem_103 = getitem_14 = None
        getitem_104: "f32[2, 4, 6][24, 6, 1]cpu" = where_backward0[0]
        getitem_105: "f32[2, 4, 6][24, 6, 1]cpu" = where_backward0[1];  where_backward0 = None
        validate_outputs_29 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_104, getitem_105], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6), ((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_104 = getitem_105 = None
        getitem_106: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_29[0]
        getitem_107: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_29[1];  validate_outputs_29 = None
        abs_backward0 = torch__dynamo_compiled_autograd_ops_AbsBackward0([getitem_107], [True], getitem_15);  getitem_107 = getitem_15 = None
        getitem_108: "f32[2, 4, 6][24, 6, 1]cpu" = abs_backward0[0];  abs_backward0 = None
        validate_outputs_30 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_108], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_108 = None
        getitem_109: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_30[0];  validate_outputs_30 = None
        cos_backward0 = torch__dynamo_compiled_autograd_ops_CosBackward0([getitem_109], [True], getitem_16);  getitem_109 = None
        getitem_110: "f32[2, 4, 6][24, 6, 1]cpu" = cos_backward0[0];  cos_backward0 = None
        validate_outputs_31 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_110], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_110 = None
        getitem_111: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_31[0];  validate_outputs_31 = None
        add_5: "f32[2, 4, 6][24, 6, 1]cpu" = torch.add(add_4, getitem_111);  add_4 = getitem_111 = None
        sin_backward0 = torch__dynamo_compiled_autograd_ops_SinBackward0([getitem_106], [True], getitem_17);  getitem_106 = getitem_17 = None
        getitem_112: "f32[2, 4, 6][24, 6, 1]cpu" = sin_backward0[0];  sin_backward0 = None
        validate_outputs_32 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_112], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_112 = None
        getitem_113: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_32[0];  validate_outputs_32 = None
        rsub_backward1 = torch__dynamo_compiled_autograd_ops_RsubBackward1([getitem_100], [True], 1, 6);  getitem_100 = None
        getitem_114: "f32[2, 3, 6][18, 6, 1]cpu" = rsub_backward1[0];  rsub_backward1 = None
        validate_outputs_33 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_114], [((None, None, device(type='cpu'), 6, 0, None), [2, 3, 6], False, 6)]);  getitem_114 = None
        getitem_115: "f32[2, 3, 6][18, 6, 1]cpu" = validate_outputs_33[0];  validate_outputs_33 = None
        slice_backward0_1 = torch__dynamo_compiled_autograd_ops_SliceBackward0([getitem_115], [True], 1, 9223372036854775807, [2, 4, 6], 1, 1);  getitem_115 = None
        getitem_116: "f32[2, 4, 6][24, 6, 1]cpu" = slice_backward0_1[0];  slice_backward0_1 = None
        validate_outputs_34 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_116], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_116 = None
        getitem_117: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_34[0];  validate_outputs_34 = None
        add_6: "f32[2, 4, 6][24, 6, 1]cpu" = torch.add(getitem_113, getitem_117);  getitem_113 = getitem_117 = None
        sub_backward0 = torch__dynamo_compiled_autograd_ops_SubBackward0([add_6], [True, True], 1, 6, 6);  add_6 = None
        getitem_118: "f32[2, 4, 6][24, 6, 1]cpu" = sub_backward0[0]
        getitem_119: "f32[2, 4, 6][24, 6, 1]cpu" = sub_backward0[1];  sub_backward0 = None
        validate_outputs_35 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_118, getitem_119], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6), ((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_118 = getitem_119 = None
        getitem_120: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_35[0]
        getitem_121: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_35[1];  validate_outputs_35 = None
        div_backward0 = torch__dynamo_compiled_autograd_ops_DivBackward0([getitem_121], [True, False], getitem_18, None, 6);  getitem_121 = getitem_18 = None
        getitem_122: "f32[2, 4, 6][24, 6, 1]cpu" = div_backward0[0];  div_backward0 = None
        validate_outputs_36 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_122, None], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6), None]);  getitem_122 = None
        getitem_124: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_36[0];  validate_outputs_36 = None
        sqrt_backward0 = torch__dynamo_compiled_autograd_ops_SqrtBackward0([getitem_124], [True], getitem_19);  getitem_124 = getitem_19 = None
        getitem_126: "f32[2, 4, 6][24, 6, 1]cpu" = sqrt_backward0[0];  sqrt_backward0 = None
        validate_outputs_37 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_126], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_126 = None
        getitem_127: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_37[0];  validate_outputs_37 = None
        log_backward0 = torch__dynamo_compiled_autograd_ops_LogBackward0([getitem_127], [True], getitem_20);  getitem_127 = getitem_20 = None
        getitem_128: "f32[2, 4, 6][24, 6, 1]cpu" = log_backward0[0];  log_backward0 = None
        validate_outputs_38 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_128], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_128 = None
        getitem_129: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_38[0];  validate_outputs_38 = None
        exp_backward0 = torch__dynamo_compiled_autograd_ops_ExpBackward0([getitem_129], [True], getitem_21);  getitem_129 = getitem_21 = None
        getitem_130: "f32[2, 4, 6][24, 6, 1]cpu" = exp_backward0[0];  exp_backward0 = None
        validate_outputs_39 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_130], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_130 = None
        getitem_131: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_39[0];  validate_outputs_39 = None
        silu_backward0 = torch__dynamo_compiled_autograd_ops_SiluBackward0([getitem_131], [True], getitem_16);  getitem_131 = None
        getitem_132: "f32[2, 4, 6][24, 6, 1]cpu" = silu_backward0[0];  silu_backward0 = None
        validate_outputs_40 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_132], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_132 = None
        getitem_133: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_40[0];  validate_outputs_40 = None
        add_7: "f32[2, 4, 6][24, 6, 1]cpu" = torch.add(add_5, getitem_133);  add_5 = getitem_133 = None
        div_backward0_1 = torch__dynamo_compiled_autograd_ops_DivBackward0([getitem_120], [True, True], getitem_22, getitem_23, 6);  getitem_120 = getitem_22 = getitem_23 = None
        getitem_134: "f32[2, 4, 6][24, 6, 1]cpu" = div_backward0_1[0]
        getitem_135: "f32[2, 4, 6][24, 6, 1]cpu" = div_backward0_1[1];  div_backward0_1 = None
        validate_outputs_41 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_134, getitem_135], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6), ((None, None, device(type='cpu'), 6, 0, None), [2, 4, 1], False, 6)]);  getitem_134 = getitem_135 = None
        getitem_136: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_41[0]
        getitem_137: "f32[2, 4, 1][4, 1, 1]cpu" = validate_outputs_41[1];  validate_outputs_41 = None
        rsqrt_backward0 = torch__dynamo_compiled_autograd_ops_RsqrtBackward0([getitem_137], [True], getitem_24);  getitem_137 = getitem_24 = None
        getitem_138: "f32[2, 4, 1][4, 1, 1]cpu" = rsqrt_backward0[0];  rsqrt_backward0 = None
        validate_outputs_42 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_138], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 1], False, 6)]);  getitem_138 = None
        getitem_139: "f32[2, 4, 1][4, 1, 1]cpu" = validate_outputs_42[0];  validate_outputs_42 = None
        add_backward0_4 = torch__dynamo_compiled_autograd_ops_AddBackward0([getitem_139], [True, False], 1, 4, 6);  getitem_139 = None
        getitem_140: "f32[2, 4, 1][4, 1, 1]cpu" = add_backward0_4[0];  add_backward0_4 = None
        validate_outputs_43 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_140, None], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 1], False, 6), None]);  getitem_140 = None
        getitem_142: "f32[2, 4, 1][4, 1, 1]cpu" = validate_outputs_43[0];  validate_outputs_43 = None
        mean_backward1 = torch__dynamo_compiled_autograd_ops_MeanBackward1([getitem_142], [True], [-1], True, 48, [2, 4, 6]);  getitem_142 = None
        getitem_144: "f32[2, 4, 6][24, 6, 1]cpu" = mean_backward1[0];  mean_backward1 = None
        validate_outputs_44 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_144], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_144 = None
        getitem_145: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_44[0];  validate_outputs_44 = None
        pow_backward0 = torch__dynamo_compiled_autograd_ops_PowBackward0([getitem_145], [True], 2, getitem_16);  getitem_145 = None
        getitem_146: "f32[2, 4, 6][24, 6, 1]cpu" = pow_backward0[0];  pow_backward0 = None
        validate_outputs_45 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_146], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_146 = None
        getitem_147: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_45[0];  validate_outputs_45 = None
        add_8: "f32[2, 4, 6][24, 6, 1]cpu" = torch.add(add_7, getitem_147);  add_7 = getitem_147 = None
        mul_backward0 = torch__dynamo_compiled_autograd_ops_MulBackward0([getitem_136], [True, True], getitem_25, 6, getitem_26, 6);  getitem_136 = getitem_26 = None
        getitem_148: "f32[2, 4, 6][24, 6, 1]cpu" = mul_backward0[0]
        getitem_149: "f32[2, 4, 6][24, 6, 1]cpu" = mul_backward0[1];  mul_backward0 = None
        validate_outputs_46 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_148, getitem_149], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6), ((None, None, device(type='cpu'), 6, 0, None), [6], False, 6)]);  getitem_148 = getitem_149 = None
        getitem_150: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_46[0]
        getitem_151: "f32[6][1]cpu" = validate_outputs_46[1];  validate_outputs_46 = None
        accumulate_grad = torch__dynamo_compiled_autograd_ops_AccumulateGrad([getitem_151], getitem_25, None, False);  getitem_151 = getitem_25 = None
        call_accumulate_grad: "f32[6][1]cpu" = accumulate_grad[0];  accumulate_grad = None
        cat_backward0 = torch__dynamo_compiled_autograd_ops_CatBackward0([getitem_150], [True], 2, -1, [6, 6], [[2, 4, 3], [2, 4, 3]]);  getitem_150 = None
        getitem_155: "f32[2, 4, 3][24, 6, 1]cpu" = cat_backward0[0]
        getitem_156: "f32[2, 4, 3][24, 6, 1]cpu" = cat_backward0[1];  cat_backward0 = None
        validate_outputs_47 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_155, getitem_156], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 3], False, 6), ((None, None, device(type='cpu'), 6, 0, None), [2, 4, 3], False, 6)]);  getitem_155 = getitem_156 = None
        getitem_159: "f32[2, 4, 3][24, 6, 1]cpu" = validate_outputs_47[0]
        getitem_160: "f32[2, 4, 3][24, 6, 1]cpu" = validate_outputs_47[1];  validate_outputs_47 = None
        neg_backward0 = torch__dynamo_compiled_autograd_ops_NegBackward0([getitem_160], [True]);  getitem_160 = None
        getitem_162: "f32[2, 4, 3][12, 3, 1]cpu" = neg_backward0[0];  neg_backward0 = None
        validate_outputs_48 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_162], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 3], False, 6)]);  getitem_162 = None
        getitem_164: "f32[2, 4, 3][12, 3, 1]cpu" = validate_outputs_48[0];  validate_outputs_48 = None
        tanh_backward0 = torch__dynamo_compiled_autograd_ops_TanhBackward0([getitem_164], [True], getitem_27);  getitem_164 = getitem_27 = None
        getitem_166: "f32[2, 4, 3][12, 3, 1]cpu" = tanh_backward0[0];  tanh_backward0 = None
        validate_outputs_49 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_166], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 3], False, 6)]);  getitem_166 = None
        getitem_168: "f32[2, 4, 3][12, 3, 1]cpu" = validate_outputs_49[0];  validate_outputs_49 = None
        sigmoid_backward0 = torch__dynamo_compiled_autograd_ops_SigmoidBackward0([getitem_159], [True], getitem_28);  getitem_159 = getitem_28 = None
        getitem_170: "f32[2, 4, 3][12, 3, 1]cpu" = sigmoid_backward0[0];  sigmoid_backward0 = None
        validate_outputs_50 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_170], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 3], False, 6)]);  getitem_170 = None
        getitem_172: "f32[2, 4, 3][12, 3, 1]cpu" = validate_outputs_50[0];  validate_outputs_50 = None
        split_backward0 = torch__dynamo_compiled_autograd_ops_SplitBackward0([getitem_172, getitem_168], [True], -1, (None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], 3);  getitem_172 = getitem_168 = None
        getitem_174: "f32[2, 4, 6][24, 6, 1]cpu" = split_backward0[0];  split_backward0 = None
        validate_outputs_51 = torch__dynamo_compiled_autograd_ops_validate_outputs([getitem_174], [((None, None, device(type='cpu'), 6, 0, None), [2, 4, 6], False, 6)]);  getitem_174 = None
        getitem_176: "f32[2, 4, 6][24, 6, 1]cpu" = validate_outputs_51[0];  validate_outputs_51 = None
        add_9: "f32[2, 4, 6][24, 6, 1]cpu" = torch.add(add_8, getitem_176);  add_8 = getitem_176 = None
        accumulate_grad_1 = torch__dynamo_compiled_autograd_ops_AccumulateGrad([add_9], getitem_16, None, False);  add_9 = getitem_16 = None
        call_accumulate_grad_1: "f32[2, 4, 6][24, 6, 1]cpu" = accumulate_grad_1[0];  accumulate_grad_1 = None
        return (call_accumulate_grad_1, call_accumulate_grad)
