class Gelu:
    def pattern(x):
        return x * 0.5 * (torch.erf(x * 0.7071) + 1)
