class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[8, 64][64, 1]cuda:0", w: "f32[64, 32][32, 1]cuda:0"):
        mm = torch.ops.aten.mm.default(x, w);  x = w = None
        clone = torch.ops.aten.clone.default(mm);  mm = None
        relu = torch.ops.aten.relu.default(clone);  clone = None
        view = torch.ops.aten.view.default(relu, [8, 4, 8]);  relu = None
        sum_1 = torch.ops.aten.sum.dim_IntList(view, [2]);  view = None
        return (sum_1,)
