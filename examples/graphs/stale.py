class GraphModule(torch.nn.Module):
    def forward(self, x: "bf16[4, 6][6, 1]cuda:0"):
        relu: "f32[4, 6][6, 1]cuda:0" = torch.ops.aten.relu.default(x);  x = None
        t: "f32[6, 4][1, 6]cuda:0" = torch.ops.aten.t.default(relu);  relu = None
        gt: "b8[6, 4][1, 6]cuda:0" = torch.ops.aten.gt.scalar(t, 0);  t = None
        return (gt,)
