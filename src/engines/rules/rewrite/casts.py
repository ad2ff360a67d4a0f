"""Removes the casts that change no value."""


def holds_all(wide, narrow):
    """Whether each value of the dtype `narrow` is one of `wide`."""
    floats = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
    integers = [torch.int8, torch.int16, torch.int32, torch.int64]
    return any(narrow in kind and wide in kind for kind in [floats, integers]) and wide.itemsize > narrow.itemsize


class IdleCast:
    def pattern(x, dtype):
        assert dtype == x.dtype
        return x.to(dtype)

    def replacement(x, dtype):
        return x


class CastThroughWider:
    def pattern(x, wide, dtype):
        assert holds_all(wide, x.dtype)
        return x.to(wide).to(dtype)

    def replacement(x, wide, dtype):
        return prims.convert_element_type.default(x, dtype)
