"""The program that a `Worker` runs: pickled questions in, pickled answers out."""

import gc
import os
import pickle
from queue import SimpleQueue
from threading import Thread
from typing import Any, BinaryIO

_USUAL_THRESHOLD = 700


def serve() -> None:
    # Private copies of the pipes, so that a library which prints or reads cannot disturb them.
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)

    gc.disable()  # imports make much to look through, and nothing to collect
    import SimpleITK as sitk

    from sonomics.cohort.fingerprints import keyed_measure
    from sonomics.extraction import Extractor
    from sonomics.settings import Settings

    gc.freeze()
    gc.set_threshold(_USUAL_THRESHOLD)  # a forked worker would have the command line's
    gc.enable()
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)

    asked: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=(questions, asked), daemon=True).start()
    extractor = Extractor()
    while True:
        answer = None
        if isinstance(question := asked.get(), Settings):
            extractor = Extractor(question, threads=1)
        else:
            answer = keyed_measure(extractor, question)
        try:
            pickle.dump(answer, answers)
            answers.flush()
        except OSError:
            os._exit(0)


def _listen(questions: BinaryIO, asked: "SimpleQueue[Any]") -> None:
    """The end of the questions means that the parent is gone, even in the middle of a case."""
    try:
        while True:
            asked.put(pickle.load(questions))
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve()
