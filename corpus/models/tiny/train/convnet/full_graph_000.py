class GraphModule(torch.nn.Module):
    def forward(self, primals_1: "f32[16, 3, 5, 5][75, 1, 15, 3]cpu", primals_2: "f32[5, 3, 32, 32][3072, 1, 96, 3]cpu", primals_3: "i64[][]cpu", primals_4: "f32[16][1]cpu", primals_5: "f32[16][1]cpu", primals_6: "f32[16][1]cpu", primals_7: "f32[16][1]cpu", primals_8: "f32[16, 1, 3, 3][9, 1, 3, 1]cpu", primals_9: "f32[24, 16, 1, 1][16, 1, 16, 16]cpu", primals_10: "i64[][]cpu", primals_11: "f32[24][1]cpu", primals_12: "f32[24][1]cpu", primals_13: "f32[24][1]cpu", primals_14: "f32[24][1]cpu", primals_15: "f32[24, 16, 1, 1][16, 1, 16, 16]cpu", primals_16: "f32[24][1]cpu", primals_17: "f32[24, 1, 3, 3][9, 1, 3, 1]cpu", primals_18: "f32[40, 24, 1, 1][24, 1, 24, 24]cpu", primals_19: "i64[][]cpu", primals_20: "f32[40][1]cpu", primals_21: "f32[40][1]cpu", primals_22: "f32[40][1]cpu", primals_23: "f32[40][1]cpu", primals_24: "f32[40, 24, 1, 1][24, 1, 24, 24]cpu", primals_25: "f32[40][1]cpu", primals_26: "f32[10, 40][40, 1]cpu", primals_27: "f32[10][1]cpu"):
        # File: tools/models.py:80 in forward, code: x = functional.max_pool2d(functional.relu(self.norm(self.stem(images))), 3, stride=2, padding=1)
        convolution: "f32[5, 16, 32, 32][16384, 1, 512, 16]cpu" = torch.ops.aten.convolution.default(primals_2, primals_1, None, [1, 1], [2, 2], [1, 1], False, [0, 0], 1)
        add: "i64[][]cpu" = torch.ops.aten.add.Tensor(primals_3, 1)
        var_mean = torch.ops.aten.var_mean.correction(convolution, [0, 2, 3], correction = 0, keepdim = True)
        getitem: "f32[1, 16, 1, 1][16, 1, 1, 1]cpu" = var_mean[0]
        getitem_1: "f32[1, 16, 1, 1][16, 1, 1, 1]cpu" = var_mean[1];  var_mean = None
        add_1: "f32[1, 16, 1, 1][16, 1, 1, 1]cpu" = torch.ops.aten.add.Tensor(getitem, 1e-05)
        rsqrt: "f32[1, 16, 1, 1][16, 1, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add_1);  add_1 = None
        sub: "f32[5, 16, 32, 32][16384, 1, 512, 16]cpu" = torch.ops.aten.sub.Tensor(convolution, getitem_1)
        mul: "f32[5, 16, 32, 32][16384, 1, 512, 16]cpu" = torch.ops.aten.mul.Tensor(sub, rsqrt);  sub = None
        squeeze: "f32[16][1]cpu" = torch.ops.aten.squeeze.dims(getitem_1, [0, 2, 3])
        mul_1: "f32[16][1]cpu" = torch.ops.aten.mul.Tensor(squeeze, 0.1);  squeeze = None
        mul_2: "f32[16][1]cpu" = torch.ops.aten.mul.Tensor(primals_4, 0.9)
        add_2: "f32[16][1]cpu" = torch.ops.aten.add.Tensor(mul_1, mul_2);  mul_1 = mul_2 = None
        squeeze_2: "f32[16][1]cpu" = torch.ops.aten.squeeze.dims(getitem, [0, 2, 3]);  getitem = None
        mul_3: "f32[16][1]cpu" = torch.ops.aten.mul.Tensor(squeeze_2, 1.0001953506544248);  squeeze_2 = None
        mul_4: "f32[16][1]cpu" = torch.ops.aten.mul.Tensor(mul_3, 0.1);  mul_3 = None
        mul_5: "f32[16][1]cpu" = torch.ops.aten.mul.Tensor(primals_5, 0.9)
        add_3: "f32[16][1]cpu" = torch.ops.aten.add.Tensor(mul_4, mul_5);  mul_4 = mul_5 = None
        unsqueeze: "f32[16, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(primals_6, -1)
        unsqueeze_1: "f32[16, 1, 1][1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze, -1);  unsqueeze = None
        mul_6: "f32[5, 16, 32, 32][16384, 1, 512, 16]cpu" = torch.ops.aten.mul.Tensor(mul, unsqueeze_1);  mul = unsqueeze_1 = None
        unsqueeze_2: "f32[16, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(primals_7, -1)
        unsqueeze_3: "f32[16, 1, 1][1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_2, -1);  unsqueeze_2 = None
        add_4: "f32[5, 16, 32, 32][16384, 1, 512, 16]cpu" = torch.ops.aten.add.Tensor(mul_6, unsqueeze_3);  mul_6 = unsqueeze_3 = None
        relu: "f32[5, 16, 32, 32][16384, 1, 512, 16]cpu" = torch.ops.aten.relu.default(add_4);  add_4 = None
        _low_memory_max_pool_with_offsets = torch.ops.prims._low_memory_max_pool_with_offsets.default(relu, [3, 3], [2, 2], [1, 1], [1, 1], False);  relu = None
        getitem_2: "f32[5, 16, 16, 16][4096, 1, 256, 16]cpu" = _low_memory_max_pool_with_offsets[0]
        getitem_3: "i8[5, 16, 16, 16][4096, 1, 256, 16]cpu" = _low_memory_max_pool_with_offsets[1];  _low_memory_max_pool_with_offsets = None

        # File: tools/models.py:67 in forward, code: return functional.relu(self.norm(self.pointwise(self.depthwise(x))) + self.shortcut(x))
        convolution_1: "f32[5, 16, 8, 8][1024, 1, 128, 16]cpu" = torch.ops.aten.convolution.default(getitem_2, primals_8, None, [2, 2], [1, 1], [1, 1], False, [0, 0], 16)
        convolution_2: "f32[5, 24, 8, 8][1536, 1, 192, 24]cpu" = torch.ops.aten.convolution.default(convolution_1, primals_9, None, [1, 1], [0, 0], [1, 1], False, [0, 0], 1)
        add_5: "i64[][]cpu" = torch.ops.aten.add.Tensor(primals_10, 1)
        var_mean_1 = torch.ops.aten.var_mean.correction(convolution_2, [0, 2, 3], correction = 0, keepdim = True)
        getitem_4: "f32[1, 24, 1, 1][24, 1, 1, 1]cpu" = var_mean_1[0]
        getitem_5: "f32[1, 24, 1, 1][24, 1, 1, 1]cpu" = var_mean_1[1];  var_mean_1 = None
        add_6: "f32[1, 24, 1, 1][24, 1, 1, 1]cpu" = torch.ops.aten.add.Tensor(getitem_4, 1e-05)
        rsqrt_1: "f32[1, 24, 1, 1][24, 1, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add_6);  add_6 = None
        sub_1: "f32[5, 24, 8, 8][1536, 1, 192, 24]cpu" = torch.ops.aten.sub.Tensor(convolution_2, getitem_5)
        mul_7: "f32[5, 24, 8, 8][1536, 1, 192, 24]cpu" = torch.ops.aten.mul.Tensor(sub_1, rsqrt_1);  sub_1 = None
        squeeze_3: "f32[24][1]cpu" = torch.ops.aten.squeeze.dims(getitem_5, [0, 2, 3]);  getitem_5 = None
        squeeze_4: "f32[24][1]cpu" = torch.ops.aten.squeeze.dims(rsqrt_1, [0, 2, 3]);  rsqrt_1 = None
        mul_8: "f32[24][1]cpu" = torch.ops.aten.mul.Tensor(squeeze_3, 0.1)
        mul_9: "f32[24][1]cpu" = torch.ops.aten.mul.Tensor(primals_11, 0.9)
        add_7: "f32[24][1]cpu" = torch.ops.aten.add.Tensor(mul_8, mul_9);  mul_8 = mul_9 = None
        squeeze_5: "f32[24][1]cpu" = torch.ops.aten.squeeze.dims(getitem_4, [0, 2, 3]);  getitem_4 = None
        mul_10: "f32[24][1]cpu" = torch.ops.aten.mul.Tensor(squeeze_5, 1.0031347962382444);  squeeze_5 = None
        mul_11: "f32[24][1]cpu" = torch.ops.aten.mul.Tensor(mul_10, 0.1);  mul_10 = None
        mul_12: "f32[24][1]cpu" = torch.ops.aten.mul.Tensor(primals_12, 0.9)
        add_8: "f32[24][1]cpu" = torch.ops.aten.add.Tensor(mul_11, mul_12);  mul_11 = mul_12 = None
        unsqueeze_4: "f32[24, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(primals_13, -1)
        unsqueeze_5: "f32[24, 1, 1][1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_4, -1);  unsqueeze_4 = None
        mul_13: "f32[5, 24, 8, 8][1536, 1, 192, 24]cpu" = torch.ops.aten.mul.Tensor(mul_7, unsqueeze_5);  mul_7 = unsqueeze_5 = None
        unsqueeze_6: "f32[24, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(primals_14, -1);  primals_14 = None
        unsqueeze_7: "f32[24, 1, 1][1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_6, -1);  unsqueeze_6 = None
        add_9: "f32[5, 24, 8, 8][1536, 1, 192, 24]cpu" = torch.ops.aten.add.Tensor(mul_13, unsqueeze_7);  mul_13 = unsqueeze_7 = None
        convolution_3: "f32[5, 24, 8, 8][1536, 1, 192, 24]cpu" = torch.ops.aten.convolution.default(getitem_2, primals_15, primals_16, [2, 2], [0, 0], [1, 1], False, [0, 0], 1);  primals_16 = None
        add_10: "f32[5, 24, 8, 8][1536, 1, 192, 24]cpu" = torch.ops.aten.add.Tensor(add_9, convolution_3);  add_9 = convolution_3 = None
        relu_1: "f32[5, 24, 8, 8][1536, 1, 192, 24]cpu" = torch.ops.aten.relu.default(add_10);  add_10 = None
        convolution_4: "f32[5, 24, 4, 4][384, 1, 96, 24]cpu" = torch.ops.aten.convolution.default(relu_1, primals_17, None, [2, 2], [1, 1], [1, 1], False, [0, 0], 24)
        convolution_5: "f32[5, 40, 4, 4][640, 1, 160, 40]cpu" = torch.ops.aten.convolution.default(convolution_4, primals_18, None, [1, 1], [0, 0], [1, 1], False, [0, 0], 1)
        add_11: "i64[][]cpu" = torch.ops.aten.add.Tensor(primals_19, 1)
        var_mean_2 = torch.ops.aten.var_mean.correction(convolution_5, [0, 2, 3], correction = 0, keepdim = True)
        getitem_6: "f32[1, 40, 1, 1][40, 1, 1, 1]cpu" = var_mean_2[0]
        getitem_7: "f32[1, 40, 1, 1][40, 1, 1, 1]cpu" = var_mean_2[1];  var_mean_2 = None
        add_12: "f32[1, 40, 1, 1][40, 1, 1, 1]cpu" = torch.ops.aten.add.Tensor(getitem_6, 1e-05)
        rsqrt_2: "f32[1, 40, 1, 1][40, 1, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add_12);  add_12 = None
        sub_2: "f32[5, 40, 4, 4][640, 1, 160, 40]cpu" = torch.ops.aten.sub.Tensor(convolution_5, getitem_7)
        mul_14: "f32[5, 40, 4, 4][640, 1, 160, 40]cpu" = torch.ops.aten.mul.Tensor(sub_2, rsqrt_2);  sub_2 = None
        squeeze_6: "f32[40][1]cpu" = torch.ops.aten.squeeze.dims(getitem_7, [0, 2, 3]);  getitem_7 = None
        squeeze_7: "f32[40][1]cpu" = torch.ops.aten.squeeze.dims(rsqrt_2, [0, 2, 3]);  rsqrt_2 = None
        mul_15: "f32[40][1]cpu" = torch.ops.aten.mul.Tensor(squeeze_6, 0.1)
        mul_16: "f32[40][1]cpu" = torch.ops.aten.mul.Tensor(primals_20, 0.9)
        add_13: "f32[40][1]cpu" = torch.ops.aten.add.Tensor(mul_15, mul_16);  mul_15 = mul_16 = None
        squeeze_8: "f32[40][1]cpu" = torch.ops.aten.squeeze.dims(getitem_6, [0, 2, 3]);  getitem_6 = None
        mul_17: "f32[40][1]cpu" = torch.ops.aten.mul.Tensor(squeeze_8, 1.0126582278481013);  squeeze_8 = None
        mul_18: "f32[40][1]cpu" = torch.ops.aten.mul.Tensor(mul_17, 0.1);  mul_17 = None
        mul_19: "f32[40][1]cpu" = torch.ops.aten.mul.Tensor(primals_21, 0.9)
        add_14: "f32[40][1]cpu" = torch.ops.aten.add.Tensor(mul_18, mul_19);  mul_18 = mul_19 = None
        unsqueeze_8: "f32[40, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(primals_22, -1)
        unsqueeze_9: "f32[40, 1, 1][1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_8, -1);  unsqueeze_8 = None
        mul_20: "f32[5, 40, 4, 4][640, 1, 160, 40]cpu" = torch.ops.aten.mul.Tensor(mul_14, unsqueeze_9);  mul_14 = unsqueeze_9 = None
        unsqueeze_10: "f32[40, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(primals_23, -1);  primals_23 = None
        unsqueeze_11: "f32[40, 1, 1][1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_10, -1);  unsqueeze_10 = None
        add_15: "f32[5, 40, 4, 4][640, 1, 160, 40]cpu" = torch.ops.aten.add.Tensor(mul_20, unsqueeze_11);  mul_20 = unsqueeze_11 = None
        convolution_6: "f32[5, 40, 4, 4][640, 1, 160, 40]cpu" = torch.ops.aten.convolution.default(relu_1, primals_24, primals_25, [2, 2], [0, 0], [1, 1], False, [0, 0], 1);  primals_25 = None
        add_16: "f32[5, 40, 4, 4][640, 1, 160, 40]cpu" = torch.ops.aten.add.Tensor(add_15, convolution_6);  add_15 = convolution_6 = None
        relu_2: "f32[5, 40, 4, 4][640, 1, 160, 40]cpu" = torch.ops.aten.relu.default(add_16);  add_16 = None

        # File: tools/models.py:81 in forward, code: return self.head(self.blocks(x).mean((2, 3)))
        mean: "f32[5, 40][40, 1]cpu" = torch.ops.aten.mean.dim(relu_2, [2, 3])
        permute: "f32[40, 10][1, 40]cpu" = torch.ops.aten.permute.default(primals_26, [1, 0])
        addmm: "f32[5, 10][10, 1]cpu" = torch.ops.aten.addmm.default(primals_27, mean, permute);  primals_27 = permute = None

        # Backward of forward node: File: tools/models.py:67 in forward, code: return functional.relu(self.norm(self.pointwise(self.depthwise(x))) + self.shortcut(x))
        le: "b8[5, 40, 4, 4][640, 1, 160, 40]cpu" = torch.ops.aten.le.Scalar(relu_2, 0);  relu_2 = None
        unsqueeze_14: "f32[1, 40][40, 1]cpu" = torch.ops.aten.unsqueeze.default(squeeze_6, 0);  squeeze_6 = None
        unsqueeze_15: "f32[1, 40, 1][40, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_14, 2);  unsqueeze_14 = None
        unsqueeze_16: "f32[1, 40, 1, 1][40, 1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_15, 3);  unsqueeze_15 = None
        unsqueeze_26: "f32[1, 24][24, 1]cpu" = torch.ops.aten.unsqueeze.default(squeeze_3, 0);  squeeze_3 = None
        unsqueeze_27: "f32[1, 24, 1][24, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_26, 2);  unsqueeze_26 = None
        unsqueeze_28: "f32[1, 24, 1, 1][24, 1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_27, 3);  unsqueeze_27 = None

        # No stacktrace found for following nodes
        copy_: "i64[][]cpu" = torch.ops.aten.copy_.default(primals_3, add);  primals_3 = add = copy_ = None
        copy__1: "f32[16][1]cpu" = torch.ops.aten.copy_.default(primals_4, add_2);  primals_4 = add_2 = copy__1 = None
        copy__2: "f32[16][1]cpu" = torch.ops.aten.copy_.default(primals_5, add_3);  primals_5 = add_3 = copy__2 = None
        copy__3: "i64[][]cpu" = torch.ops.aten.copy_.default(primals_10, add_5);  primals_10 = add_5 = copy__3 = None
        copy__4: "f32[24][1]cpu" = torch.ops.aten.copy_.default(primals_11, add_7);  primals_11 = add_7 = copy__4 = None
        copy__5: "f32[24][1]cpu" = torch.ops.aten.copy_.default(primals_12, add_8);  primals_12 = add_8 = copy__5 = None
        copy__6: "i64[][]cpu" = torch.ops.aten.copy_.default(primals_19, add_11);  primals_19 = add_11 = copy__6 = None
        copy__7: "f32[40][1]cpu" = torch.ops.aten.copy_.default(primals_20, add_13);  primals_20 = add_13 = copy__7 = None
        copy__8: "f32[40][1]cpu" = torch.ops.aten.copy_.default(primals_21, add_14);  primals_21 = add_14 = copy__8 = None
        return (addmm, primals_1, primals_2, primals_6, primals_7, primals_8, primals_9, primals_13, primals_15, primals_17, primals_18, primals_22, primals_24, primals_26, convolution, getitem_1, rsqrt, getitem_2, getitem_3, convolution_1, convolution_2, squeeze_4, relu_1, convolution_4, convolution_5, squeeze_7, mean, le, unsqueeze_16, unsqueeze_28)
