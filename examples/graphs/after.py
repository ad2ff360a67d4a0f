class GraphModule(torch.nn.Module):
    def forward(self, arg0_1: "f32[16, 64][64, 1]cuda:0", arg1_1: "f32[64, 32][32, 1]cuda:0"):
        mm_3 = torch.ops.aten.mm.default(arg0_1, arg1_1);  arg0_1 = arg1_1 = None
        relu_2 = torch.ops.aten.relu.default(mm_3);  mm_3 = None
        view_7 = torch.ops.aten.view.default(relu_2, [16, 4, 8]);  relu_2 = None
        amax = torch.ops.aten.amax.default(view_7, [2]);  view_7 = None
        return (amax,)
