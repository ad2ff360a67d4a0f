"""Activations, and their gradients."""

SQRT_HALF = 0.7071067811865476
SQRT_2_OVER_PI = 0.7978845608028654
GELU_CUBIC = 0.044715
SELU_ALPHA = 1.6732632423543772
SELU_SCALE = 1.0507009873554805


def gelu_curve(x, approximate):
    cubic = (x + x * x * x * GELU_CUBIC) * SQRT_2_OVER_PI
    return torch.tanh(cubic) if approximate == "tanh" else torch.erf(x * SQRT_HALF)


def leak(x, value, slope):
    return torch.where(x > 0, value, value * slope)


class Relu:
    def pattern(x):
        return torch.ops.aten.relu.default(x)

    def replacement(x):
        return torch.clamp_min(x, 0)


class Relu6:
    def pattern(x):
        return torch.ops.aten.relu6.default(x)

    def replacement(x):
        return torch.clamp(x, 0, 6)


class Hardtanh:
    def pattern(x, low, high):
        return torch.ops.aten.hardtanh.default(x, low, high)

    def replacement(x, low, high):
        return torch.clamp(x, low, high)


class Threshold:
    def pattern(x, threshold, value):
        return torch.ops.aten.threshold.default(x, threshold, value)

    def replacement(x, threshold, value):
        return torch.where(x <= threshold, value, x)


class Sigmoid:
    def pattern(x):
        return torch.ops.aten.sigmoid.default(x)

    def replacement(x):
        return torch.reciprocal(torch.exp(-x) + 1)


class Expit:
    def pattern(x):
        return torch.ops.aten.special_expit.default(x)

    def replacement(x):
        return torch.sigmoid(x)


class Silu:
    def pattern(x):
        return torch.ops.aten.silu.default(x)

    def replacement(x):
        return x / (torch.exp(-x) + 1)


class Gelu:
    def pattern(x, approximate):
        return torch.ops.aten.gelu.default(x, approximate=approximate)

    def replacement(x, approximate):
        return x * 0.5 * (gelu_curve(x, approximate) + 1)


class Softplus:
    def pattern(x, beta, threshold):
        return torch.ops.aten.softplus.default(x, beta, threshold)

    def replacement(x, beta, threshold):
        scaled = x * beta
        return torch.where(scaled > threshold, x, torch.log1p(torch.exp(scaled)) / beta)


class Mish:
    def pattern(x):
        return torch.ops.aten.mish.default(x)

    def replacement(x):
        return x * torch.tanh(F.softplus(x))


class Hardsigmoid:
    def pattern(x):
        return torch.ops.aten.hardsigmoid.default(x)

    def replacement(x):
        return torch.clamp(x + 3, 0, 6) / 6


class Hardswish:
    def pattern(x):
        return torch.ops.aten.hardswish.default(x)

    def replacement(x):
        return x * torch.clamp(x + 3, 0, 6) / 6


class LeakyRelu:
    def pattern(x, slope):
        return torch.ops.aten.leaky_relu.default(x, slope)

    def replacement(x, slope):
        return leak(x, x, slope)


class Prelu:
    def pattern(x, weight):
        return torch.ops.aten.prelu.default(x, weight)

    def replacement(x, weight):
        return leak(x, x, along(weight, 1, x) if x.dim() > 1 else weight.reshape([]))


class PreluKernel:
    def pattern(x, weight):
        return torch.ops.aten._prelu_kernel.default(x, weight)

    def replacement(x, weight):
        return leak(x, x, weight)


class Elu:
    def pattern(x, alpha, scale, input_scale):
        return torch.ops.aten.elu.default(x, alpha, scale, input_scale)

    def replacement(x, alpha, scale, input_scale):
        return torch.where(x > 0, x * scale, torch.expm1(x * input_scale) * (alpha * scale))


class Selu:
    def pattern(x):
        return torch.ops.aten.selu.default(x)

    def replacement(x):
        return aten.elu.default(x, SELU_ALPHA, SELU_SCALE)


class Celu:
    def pattern(x, alpha):
        return torch.ops.aten.celu.default(x, alpha)

    def replacement(x, alpha):
        return torch.where(x > 0, x, torch.expm1(x / alpha) * alpha)


class Hardshrink:
    def pattern(x, reach):
        return torch.ops.aten.hardshrink.default(x, reach)

    def replacement(x, reach):
        return torch.where(abs(x) <= reach, 0, x)


class LogSigmoid:
    def pattern(x):
        return torch.ops.aten.log_sigmoid.default(x)

    def replacement(x):
        return torch.clamp_max(x, 0) - torch.log1p(torch.exp(-abs(x)))


class LogSigmoidForward:
    def pattern(x):
        return torch.ops.aten.log_sigmoid_forward.default(x)

    def replacement(x):
        return aten.log_sigmoid.default(x)


class Glu:
    def pattern(x, dim):
        return torch.ops.aten.glu.default(x, dim)

    def replacement(x, dim):
        value, gate = x.chunk(2, dim)
        return value * torch.sigmoid(gate)


class ThresholdBackward:
    def pattern(grad, x, threshold):
        return torch.ops.aten.threshold_backward.default(grad, x, threshold)

    def replacement(grad, x, threshold):
        return torch.where(x <= threshold, 0, grad)


class HardtanhBackward:
    def pattern(grad, x, low, high):
        return torch.ops.aten.hardtanh_backward.default(grad, x, low, high)

    def replacement(grad, x, low, high):
        return torch.where((x <= low) | (x >= high), 0, grad)


class LeakyReluBackward:
    def pattern(grad, x, slope, is_result):
        return torch.ops.aten.leaky_relu_backward.default(grad, x, slope, is_result)

    def replacement(grad, x, slope, is_result):
        return leak(x, grad, slope)


class SigmoidBackward:
    def pattern(grad, y):
        return torch.ops.aten.sigmoid_backward.default(grad, y)

    def replacement(grad, y):
        return grad * (y * (1 - y))


class TanhBackward:
    def pattern(grad, y):
        return torch.ops.aten.tanh_backward.default(grad, y)

    def replacement(grad, y):
        return grad * (1 - y * y)


class SiluBackward:
    def pattern(grad, x):
        return torch.ops.aten.silu_backward.default(grad, x)

    def replacement(grad, x):
        gate = torch.sigmoid(x)
        return grad * gate * (x * (1 - gate) + 1)


class GeluBackward:
    def pattern(grad, x, approximate):
        return torch.ops.aten.gelu_backward.default(grad, x, approximate=approximate)

    def replacement(grad, x, approximate):
        curve = gelu_curve(x, approximate)
        of_tanh = (1 - curve * curve) * (x * x * (3 * GELU_CUBIC) + 1)
        slope = of_tanh if approximate == "tanh" else torch.exp(x * x * -0.5)
        return grad * ((curve + 1) * 0.5 + x * (slope * (SQRT_2_OVER_PI / 2)))


class SoftplusBackward:
    def pattern(grad, x, beta, threshold):
        return torch.ops.aten.softplus_backward.default(grad, x, beta, threshold)

    def replacement(grad, x, beta, threshold):
        scaled = x * beta
        power = torch.exp(scaled)
        return torch.where(scaled > threshold, grad, grad * power / (power + 1))


class MishBackward:
    def pattern(grad, x):
        return torch.ops.aten.mish_backward.default(grad, x)

    def replacement(grad, x):
        gate = torch.tanh(F.softplus(x))
        return grad * (gate + x * torch.sigmoid(x) * (1 - gate * gate))


class HardsigmoidBackward:
    def pattern(grad, x):
        return torch.ops.aten.hardsigmoid_backward.default(grad, x)

    def replacement(grad, x):
        return torch.where((x > -3) & (x < 3), grad / 6, 0)


class HardswishBackward:
    def pattern(grad, x):
        return torch.ops.aten.hardswish_backward.default(grad, x)

    def replacement(grad, x):
        return torch.where(x <= -3, 0, torch.where(x < 3, grad * (x / 3 + 0.5), grad))


class EluBackward:
    def pattern(grad, alpha, scale, input_scale, is_result, x):
        return torch.ops.aten.elu_backward.default(grad, alpha, scale, input_scale, is_result, x)

    def replacement(grad, alpha, scale, input_scale, is_result, x):
        reach = alpha * scale
        below = x + reach if is_result else torch.exp(x * input_scale) * reach
        return torch.where(x <= 0, grad * input_scale * below, grad * scale)


class GluBackward:
    def pattern(grad, x, dim):
        return torch.ops.aten.glu_backward.default(grad, x, dim)

    def replacement(grad, x, dim):
        value, gate = x.chunk(2, dim)
        gate = torch.sigmoid(gate)
        return torch.cat([gate * grad, (1 - gate) * gate * value * grad], dim)


class DropoutThatIsOff:
    def pattern(x, p, train):
        assert not train or p == 0
        return torch.ops.aten.dropout.default(x, p, train)

    def replacement(x, p, train):
        return x.clone()


class FeatureDropoutThatIsOff:
    def pattern(x, p, train):
        assert not train or p == 0
        return torch.ops.aten.feature_dropout.default(x, p, train)

    def replacement(x, p, train):
        return x.clone()


class DropoutBackward:
    def pattern(grad, mask: object, scale):
        assert mask.dtype == torch.bool
        return torch.ops.aten.native_dropout_backward.default(grad, mask, scale)

    def replacement(grad, mask, scale):
        return grad * (mask.to(grad.dtype) * scale)
