class GraphModule(torch.nn.Module):
    def forward(self, primals_3: "Sym(s27)", primals_2: "Sym(s77)", primals_4: "i64[s77, s27][s27, 1]cpu", tangents_1: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu"):
        # fwd_nn_module_stack: {'0': ("L['self'].table", <class 'torch.nn.modules.sparse.Embedding'>)} # Backward of forward node: File: tools/llama.py:52 in forward, code: return self.table(x)
        embedding_dense_backward: "bf16[128256, 4096][4096, 1]cpu" = torch.ops.aten.embedding_dense_backward.default(tangents_1, primals_4, 128256, -1, False);  tangents_1 = primals_4 = None
        return (embedding_dense_backward, None, None, None)
