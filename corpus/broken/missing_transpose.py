class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[8, 64][64, 1]cuda:0", weight: "f32[10, 64][64, 1]cuda:0"):
        # File: model.py:12 in forward, code: return self.head(x.relu())
        relu: "f32[8, 64][64, 1]cuda:0" = torch.ops.aten.relu.default(x);  x = None
        mm: "f32[8, 10][10, 1]cuda:0" = torch.ops.aten.mm.default(relu, weight);  relu = weight = None
        return (mm,)
