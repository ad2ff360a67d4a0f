"""Runs calls in real PyTorch on the CPU, in a child process, because some invalid ones crash it."""

import json
import os
import signal
import warnings

import torch

from .calls import Call, Operand, describe, resolve

SECONDS_PER_CALL = 5
# What an answer begins with when it is no type.
RAISED, NO_ANSWER = "error", "no answer"


def answer(call: Call) -> str:
    try:
        built = call.map(lambda x: x.build() if isinstance(x, Operand) else x)
    except (RuntimeError, NotImplementedError):
        return NO_ANSWER
    try:
        result = resolve(call.overload)(*built.args, **built.keywords)
    except Exception as error:
        return f"{RAISED}: {str(error).strip().partition(chr(10))[0][:160]}"
    try:
        return describe(result)
    except (KeyError, NotImplementedError):
        return NO_ANSWER


def answers(calls: list[Call]) -> list[str]:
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
