class GraphModule(torch.nn.Module):
    def forward(self, arg0_1: "f32[16, 3, 5, 5][75, 25, 5, 1]cpu", arg1_1: "Sym(s34)", arg2_1: "Sym(s14)", arg3_1: "Sym(s54)", arg4_1: "f32[s34, 3, s14, s54][3*s14*s54, s14*s54, s54, 1]cpu", arg5_1: "f32[16][1]cpu", arg6_1: "f32[16][1]cpu", arg7_1: "f32[16][1]cpu", arg8_1: "f32[16][1]cpu", arg9_1: "f32[16, 1, 3, 3][9, 9, 3, 1]cpu", arg10_1: "f32[24, 16, 1, 1][16, 1, 1, 1]cpu", arg11_1: "f32[24][1]cpu", arg12_1: "f32[24][1]cpu", arg13_1: "f32[24][1]cpu", arg14_1: "f32[24][1]cpu", arg15_1: "f32[24, 16, 1, 1][16, 1, 1, 1]cpu", arg16_1: "f32[24][1]cpu", arg17_1: "f32[24, 1, 3, 3][9, 9, 3, 1]cpu", arg18_1: "f32[40, 24, 1, 1][24, 1, 1, 1]cpu", arg19_1: "f32[40][1]cpu", arg20_1: "f32[40][1]cpu", arg21_1: "f32[40][1]cpu", arg22_1: "f32[40][1]cpu", arg23_1: "f32[40, 24, 1, 1][24, 1, 1, 1]cpu", arg24_1: "f32[40][1]cpu", arg25_1: "f32[10, 40][40, 1]cpu", arg26_1: "f32[10][1]cpu"):
        # File: tools/models.py:80 in forward, code: x = functional.max_pool2d(functional.relu(self.norm(self.stem(images))), 3, stride=2, padding=1)
        convolution: "f32[s34, 16, s14, s54][16*s14*s54, s14*s54, s54, 1]cpu" = torch.ops.aten.convolution.default(arg4_1, arg0_1, None, [1, 1], [2, 2], [1, 1], False, [0, 0], 1);  arg4_1 = arg0_1 = None
        add_5: "f32[16][1]cpu" = torch.ops.aten.add.Tensor(arg6_1, 1e-05);  arg6_1 = None
        rsqrt: "f32[16][1]cpu" = torch.ops.aten.rsqrt.default(add_5);  add_5 = None
        unsqueeze: "f32[16, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(arg5_1, -1);  arg5_1 = None
        unsqueeze_1: "f32[16, 1, 1][1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze, -1);  unsqueeze = None
        unsqueeze_2: "f32[16, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(rsqrt, -1);  rsqrt = None
        unsqueeze_3: "f32[16, 1, 1][1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_2, -1);  unsqueeze_2 = None
        sub_3: "f32[s34, 16, s14, s54][16*s14*s54, s14*s54, s54, 1]cpu" = torch.ops.aten.sub.Tensor(convolution, unsqueeze_1);  convolution = unsqueeze_1 = None
        mul_7: "f32[s34, 16, s14, s54][16*s14*s54, s14*s54, s54, 1]cpu" = torch.ops.aten.mul.Tensor(sub_3, unsqueeze_3);  sub_3 = unsqueeze_3 = None
        unsqueeze_4: "f32[16, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(arg7_1, -1);  arg7_1 = None
        unsqueeze_5: "f32[16, 1, 1][1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_4, -1);  unsqueeze_4 = None
        mul_8: "f32[s34, 16, s14, s54][16*s14*s54, s14*s54, s54, 1]cpu" = torch.ops.aten.mul.Tensor(mul_7, unsqueeze_5);  mul_7 = unsqueeze_5 = None
        unsqueeze_6: "f32[16, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(arg8_1, -1);  arg8_1 = None
        unsqueeze_7: "f32[16, 1, 1][1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_6, -1);  unsqueeze_6 = None
        add_6: "f32[s34, 16, s14, s54][16*s14*s54, s14*s54, s54, 1]cpu" = torch.ops.aten.add.Tensor(mul_8, unsqueeze_7);  mul_8 = unsqueeze_7 = None
        relu: "f32[s34, 16, s14, s54][16*s14*s54, s14*s54, s54, 1]cpu" = torch.ops.aten.relu.default(add_6);  add_6 = None
        _low_memory_max_pool_with_offsets = torch.ops.prims._low_memory_max_pool_with_offsets.default(relu, [3, 3], [2, 2], [1, 1], [1, 1], False);  relu = None
        getitem: "f32[s34, 16, (((s14 - 1)//2)) + 1, (((s54 - 1)//2)) + 1][16*((((s14 - 1)//2)) + 1)*((((s54 - 1)//2)) + 1), ((((s14 - 1)//2)) + 1)*((((s54 - 1)//2)) + 1), (((s54 - 1)//2)) + 1, 1]cpu" = _low_memory_max_pool_with_offsets[0];  _low_memory_max_pool_with_offsets = None

        # File: tools/models.py:67 in forward, code: return functional.relu(self.norm(self.pointwise(self.depthwise(x))) + self.shortcut(x))
        convolution_1: "f32[s34, 16, (((s14 - 1)//4)) + 1, (((s54 - 1)//4)) + 1][16*((((s14 - 1)//4)) + 1)*((((s54 - 1)//4)) + 1), ((((s14 - 1)//4)) + 1)*((((s54 - 1)//4)) + 1), (((s54 - 1)//4)) + 1, 1]cpu" = torch.ops.aten.convolution.default(getitem, arg9_1, None, [2, 2], [1, 1], [1, 1], False, [0, 0], 16);  arg9_1 = None
        convolution_2: "f32[s34, 24, (((s14 - 1)//4)) + 1, (((s54 - 1)//4)) + 1][24*((((s14 - 1)//4)) + 1)*((((s54 - 1)//4)) + 1), ((((s14 - 1)//4)) + 1)*((((s54 - 1)//4)) + 1), (((s54 - 1)//4)) + 1, 1]cpu" = torch.ops.aten.convolution.default(convolution_1, arg10_1, None, [1, 1], [0, 0], [1, 1], False, [0, 0], 1);  convolution_1 = arg10_1 = None
        add_37: "f32[24][1]cpu" = torch.ops.aten.add.Tensor(arg12_1, 1e-05);  arg12_1 = None
        rsqrt_1: "f32[24][1]cpu" = torch.ops.aten.rsqrt.default(add_37);  add_37 = None
        unsqueeze_8: "f32[24, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(arg11_1, -1);  arg11_1 = None
        unsqueeze_9: "f32[24, 1, 1][1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_8, -1);  unsqueeze_8 = None
        unsqueeze_10: "f32[24, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(rsqrt_1, -1);  rsqrt_1 = None
        unsqueeze_11: "f32[24, 1, 1][1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_10, -1);  unsqueeze_10 = None
        sub_22: "f32[s34, 24, (((s14 - 1)//4)) + 1, (((s54 - 1)//4)) + 1][24*((((s14 - 1)//4)) + 1)*((((s54 - 1)//4)) + 1), ((((s14 - 1)//4)) + 1)*((((s54 - 1)//4)) + 1), (((s54 - 1)//4)) + 1, 1]cpu" = torch.ops.aten.sub.Tensor(convolution_2, unsqueeze_9);  convolution_2 = unsqueeze_9 = None
        mul_36: "f32[s34, 24, (((s14 - 1)//4)) + 1, (((s54 - 1)//4)) + 1][24*((((s14 - 1)//4)) + 1)*((((s54 - 1)//4)) + 1), ((((s14 - 1)//4)) + 1)*((((s54 - 1)//4)) + 1), (((s54 - 1)//4)) + 1, 1]cpu" = torch.ops.aten.mul.Tensor(sub_22, unsqueeze_11);  sub_22 = unsqueeze_11 = None
        unsqueeze_12: "f32[24, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(arg13_1, -1);  arg13_1 = None
        unsqueeze_13: "f32[24, 1, 1][1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_12, -1);  unsqueeze_12 = None
        mul_37: "f32[s34, 24, (((s14 - 1)//4)) + 1, (((s54 - 1)//4)) + 1][24*((((s14 - 1)//4)) + 1)*((((s54 - 1)//4)) + 1), ((((s14 - 1)//4)) + 1)*((((s54 - 1)//4)) + 1), (((s54 - 1)//4)) + 1, 1]cpu" = torch.ops.aten.mul.Tensor(mul_36, unsqueeze_13);  mul_36 = unsqueeze_13 = None
        unsqueeze_14: "f32[24, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(arg14_1, -1);  arg14_1 = None
        unsqueeze_15: "f32[24, 1, 1][1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_14, -1);  unsqueeze_14 = None
        add_38: "f32[s34, 24, (((s14 - 1)//4)) + 1, (((s54 - 1)//4)) + 1][24*((((s14 - 1)//4)) + 1)*((((s54 - 1)//4)) + 1), ((((s14 - 1)//4)) + 1)*((((s54 - 1)//4)) + 1), (((s54 - 1)//4)) + 1, 1]cpu" = torch.ops.aten.add.Tensor(mul_37, unsqueeze_15);  mul_37 = unsqueeze_15 = None
        convolution_3: "f32[s34, 24, (((s14 - 1)//4)) + 1, (((s54 - 1)//4)) + 1][24*((((s14 - 1)//4)) + 1)*((((s54 - 1)//4)) + 1), ((((s14 - 1)//4)) + 1)*((((s54 - 1)//4)) + 1), (((s54 - 1)//4)) + 1, 1]cpu" = torch.ops.aten.convolution.default(getitem, arg15_1, arg16_1, [2, 2], [0, 0], [1, 1], False, [0, 0], 1);  getitem = arg15_1 = arg16_1 = None
        add_49: "f32[s34, 24, (((s14 - 1)//4)) + 1, (((s54 - 1)//4)) + 1][24*((((s14 - 1)//4)) + 1)*((((s54 - 1)//4)) + 1), ((((s14 - 1)//4)) + 1)*((((s54 - 1)//4)) + 1), (((s54 - 1)//4)) + 1, 1]cpu" = torch.ops.aten.add.Tensor(add_38, convolution_3);  add_38 = convolution_3 = None
        relu_1: "f32[s34, 24, (((s14 - 1)//4)) + 1, (((s54 - 1)//4)) + 1][24*((((s14 - 1)//4)) + 1)*((((s54 - 1)//4)) + 1), ((((s14 - 1)//4)) + 1)*((((s54 - 1)//4)) + 1), (((s54 - 1)//4)) + 1, 1]cpu" = torch.ops.aten.relu.default(add_49);  add_49 = None
        convolution_4: "f32[s34, 24, (((s14 - 1)//8)) + 1, (((s54 - 1)//8)) + 1][24*((((s14 - 1)//8)) + 1)*((((s54 - 1)//8)) + 1), ((((s14 - 1)//8)) + 1)*((((s54 - 1)//8)) + 1), (((s54 - 1)//8)) + 1, 1]cpu" = torch.ops.aten.convolution.default(relu_1, arg17_1, None, [2, 2], [1, 1], [1, 1], False, [0, 0], 24);  arg17_1 = None
        convolution_5: "f32[s34, 40, (((s14 - 1)//8)) + 1, (((s54 - 1)//8)) + 1][40*((((s14 - 1)//8)) + 1)*((((s54 - 1)//8)) + 1), ((((s14 - 1)//8)) + 1)*((((s54 - 1)//8)) + 1), (((s54 - 1)//8)) + 1, 1]cpu" = torch.ops.aten.convolution.default(convolution_4, arg18_1, None, [1, 1], [0, 0], [1, 1], False, [0, 0], 1);  convolution_4 = arg18_1 = None
        add_70: "f32[40][1]cpu" = torch.ops.aten.add.Tensor(arg20_1, 1e-05);  arg20_1 = None
        rsqrt_2: "f32[40][1]cpu" = torch.ops.aten.rsqrt.default(add_70);  add_70 = None
        unsqueeze_16: "f32[40, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(arg19_1, -1);  arg19_1 = None
        unsqueeze_17: "f32[40, 1, 1][1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_16, -1);  unsqueeze_16 = None
        unsqueeze_18: "f32[40, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(rsqrt_2, -1);  rsqrt_2 = None
        unsqueeze_19: "f32[40, 1, 1][1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_18, -1);  unsqueeze_18 = None
        sub_41: "f32[s34, 40, (((s14 - 1)//8)) + 1, (((s54 - 1)//8)) + 1][40*((((s14 - 1)//8)) + 1)*((((s54 - 1)//8)) + 1), ((((s14 - 1)//8)) + 1)*((((s54 - 1)//8)) + 1), (((s54 - 1)//8)) + 1, 1]cpu" = torch.ops.aten.sub.Tensor(convolution_5, unsqueeze_17);  convolution_5 = unsqueeze_17 = None
        mul_65: "f32[s34, 40, (((s14 - 1)//8)) + 1, (((s54 - 1)//8)) + 1][40*((((s14 - 1)//8)) + 1)*((((s54 - 1)//8)) + 1), ((((s14 - 1)//8)) + 1)*((((s54 - 1)//8)) + 1), (((s54 - 1)//8)) + 1, 1]cpu" = torch.ops.aten.mul.Tensor(sub_41, unsqueeze_19);  sub_41 = unsqueeze_19 = None
        unsqueeze_20: "f32[40, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(arg21_1, -1);  arg21_1 = None
        unsqueeze_21: "f32[40, 1, 1][1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_20, -1);  unsqueeze_20 = None
        mul_66: "f32[s34, 40, (((s14 - 1)//8)) + 1, (((s54 - 1)//8)) + 1][40*((((s14 - 1)//8)) + 1)*((((s54 - 1)//8)) + 1), ((((s14 - 1)//8)) + 1)*((((s54 - 1)//8)) + 1), (((s54 - 1)//8)) + 1, 1]cpu" = torch.ops.aten.mul.Tensor(mul_65, unsqueeze_21);  mul_65 = unsqueeze_21 = None
        unsqueeze_22: "f32[40, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(arg22_1, -1);  arg22_1 = None
        unsqueeze_23: "f32[40, 1, 1][1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_22, -1);  unsqueeze_22 = None
        add_71: "f32[s34, 40, (((s14 - 1)//8)) + 1, (((s54 - 1)//8)) + 1][40*((((s14 - 1)//8)) + 1)*((((s54 - 1)//8)) + 1), ((((s14 - 1)//8)) + 1)*((((s54 - 1)//8)) + 1), (((s54 - 1)//8)) + 1, 1]cpu" = torch.ops.aten.add.Tensor(mul_66, unsqueeze_23);  mul_66 = unsqueeze_23 = None
        convolution_6: "f32[s34, 40, (((s14 - 1)//8)) + 1, (((s54 - 1)//8)) + 1][40*((((s14 - 1)//8)) + 1)*((((s54 - 1)//8)) + 1), ((((s14 - 1)//8)) + 1)*((((s54 - 1)//8)) + 1), (((s54 - 1)//8)) + 1, 1]cpu" = torch.ops.aten.convolution.default(relu_1, arg23_1, arg24_1, [2, 2], [0, 0], [1, 1], False, [0, 0], 1);  relu_1 = arg23_1 = arg24_1 = None
        add_82: "f32[s34, 40, (((s14 - 1)//8)) + 1, (((s54 - 1)//8)) + 1][40*((((s14 - 1)//8)) + 1)*((((s54 - 1)//8)) + 1), ((((s14 - 1)//8)) + 1)*((((s54 - 1)//8)) + 1), (((s54 - 1)//8)) + 1, 1]cpu" = torch.ops.aten.add.Tensor(add_71, convolution_6);  add_71 = convolution_6 = None
        relu_2: "f32[s34, 40, (((s14 - 1)//8)) + 1, (((s54 - 1)//8)) + 1][40*((((s14 - 1)//8)) + 1)*((((s54 - 1)//8)) + 1), ((((s14 - 1)//8)) + 1)*((((s54 - 1)//8)) + 1), (((s54 - 1)//8)) + 1, 1]cpu" = torch.ops.aten.relu.default(add_82);  add_82 = None

        # File: tools/models.py:81 in forward, code: return self.head(self.blocks(x).mean((2, 3)))
        mean: "f32[s34, 40][40, 1]cpu" = torch.ops.aten.mean.dim(relu_2, [2, 3]);  relu_2 = None
        permute: "f32[40, 10][1, 40]cpu" = torch.ops.aten.permute.default(arg25_1, [1, 0]);  arg25_1 = None
        addmm: "f32[s34, 10][10, 1]cpu" = torch.ops.aten.addmm.default(arg26_1, mean, permute);  arg26_1 = mean = permute = None
        return (addmm,)
