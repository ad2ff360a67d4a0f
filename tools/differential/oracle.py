"""Runs calls in real PyTorch on the CPU, in a child process, because some invalid ones crash it.

A call on `cuda` runs on fake tensors.
"""

import contextlib
import hashlib
import importlib
import json
import os
import re
import signal
import warnings
from pathlib import Path

import torch

from .calls import Call, Operand, describe, resolve

CACHE = Path(__file__).resolve().parents[2] / "target" / f"differential-{torch.__version__}.json"
SECONDS_PER_CALL = 5
# What an answer begins with when it is no type.
RAISED, NO_ANSWER = "error", "no answer"


def answer(call: Call) -> str:
    fake = importlib.import_module("torch._subclasses.fake_tensor")
    with fake.FakeTensorMode() if call.is_fake() else contextlib.nullcontext():
        return run(call)


def run(call: Call) -> str:
    try:
        built = call.map(lambda x: x.build() if isinstance(x, Operand) else x)
    except (RuntimeError, NotImplementedError):
        return NO_ANSWER
    try:
        result = resolve(call.overload)(*built.args, **built.keywords)
    except Exception as error:
        return f"{RAISED}: {str(error).strip().partition(chr(10))[0][:160]}"
    # Inductor indexes the result of an in-place `_foreach_` call, so fxi gives it the type of the operands.
    if re.search(r"_foreach_\w+_\.", call.overload) and "_amp_" not in call.overload:
        result = built.args[0]
    try:
        return describe(result)
    except (KeyError, NotImplementedError):
        return NO_ANSWER


def answers(calls: list[Call]) -> list[str]:
    """Remembered from run to run, so that trying a changed rule costs only fxi's time."""
    known: dict[str, str] = json.loads(CACHE.read_text()) if CACHE.exists() else {}
    keys = [hashlib.md5(repr((str(call), call.map(values))).encode()).hexdigest() for call in calls]
    if new := {key: call for key, call in zip(keys, calls, strict=True) if key not in known}:
        known.update(zip(new, fresh_answers(list(new.values())), strict=True))
        CACHE.write_text(json.dumps(known))
    return [known[key] for key in keys]


def values(argument: object) -> object:
    """The first few tell apart two calls of the same types."""
    return argument.values[:4] if isinstance(argument, Operand) else None


def fresh_answers(calls: list[Call]) -> list[str]:
    found: list[str] = []
    while len(found) < len(calls):
        reader, writer = os.pipe()
        if not (child := os.fork()):
            warnings.simplefilter("ignore")
            quiet = os.open(os.devnull, os.O_WRONLY)
            os.dup2(quiet, 1)
            os.dup2(quiet, 2)
            for call in calls[len(found) :]:
                signal.alarm(SECONDS_PER_CALL)
                with torch.no_grad():
                    os.write(writer, json.dumps(answer(call)).encode() + b"\n")
            os._exit(0)
        os.close(writer)
        with open(reader) as lines:
            found.extend(map(json.loads, lines))
        if os.waitpid(child, 0)[1] and len(found) < len(calls):
            found.append(NO_ANSWER)
    return found
