"""The long-lived process that does the computing for the 3D Slicer panel.

Each line of its input and output is a JSON object. It starts with {"protocol", "pid"}. It is
asked one thing at a time, as {"action", "arguments"}, and may then be sent {"cancel": true}.
It answers with any number of {"progress": [stage, done, total]}, and then one of {"result"},
{"error", "details"} and {"cancelled"}. Arrays travel in files. When its input closes, it ends,
and so does every process that it started.
"""

import json
import os
import signal
import subprocess
import sys
import traceback
from contextlib import suppress
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any, TextIO

from sonomics.errors import SonomicsError

PROTOCOL = 1

Message = dict[str, Any]


def serve() -> None:
    # The pipes move to new descriptors, out of reach of libraries and child processes.
    requests = os.fdopen(os.dup(0), encoding="utf-8")
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8", buffering=1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if sys.platform != "win32":
        with suppress(PermissionError):  # which means that it leads a group already
            os.setpgid(0, 0)
    _Server(requests, replies).run()


class _Server:
    def __init__(self, requests: TextIO, replies: TextIO) -> None:
        self._requests, self._replies = requests, replies
        self._waiting: SimpleQueue[Message] = SimpleQueue()
        self._cancelled = Event()

    def run(self) -> None:
        Thread(target=self._listen, daemon=True).start()
        self._send({"protocol": PROTOCOL, "pid": os.getpid()})
        while True:
            self._send(self._answer(self._waiting.get()))

    def _listen(self) -> None:
        try:
            for message in map(json.loads, self._requests):
                if "cancel" in message:
                    self._cancelled.set()
                else:
                    self._cancelled.clear()
                    self._waiting.put(message)
        finally:
            _end_with_children()

    def _answer(self, request: Message) -> Message:
        try:
            from sonomics.cli.worker.actions import ACTIONS

            return {"result": ACTIONS[request["action"]](self._progress, **request["arguments"])}
        except KeyboardInterrupt:
            return {"cancelled": True}
        except SonomicsError as error:
            return {"error": str(error), "details": ""}
        except MemoryError:
            return {"error": "There is not enough memory for this.", "details": ""}
        except Exception as error:  # noqa: BLE001 - a fault costs one request, not the worker
            fault = f"A fault in Sonomics; please report it. {type(error).__name__}: {error}"
            return {"error": fault, "details": traceback.format_exc()}

    def _progress(self, stage: str, done: int, total: int) -> None:
        if self._cancelled.is_set():
            raise KeyboardInterrupt  # Jobs keep their finished work on Ctrl-C, and so on this.
        self._send({"progress": [stage, done, total]})

    def _send(self, message: Message) -> None:
        self._replies.write(json.dumps(message) + "\n")


def _end_with_children() -> None:
    try:
        if sys.platform == "win32":
            command = ["taskkill", "/F", "/T", "/PID", str(os.getpid())]
            subprocess.run(command, creationflags=subprocess.CREATE_NO_WINDOW, check=False)
        else:
            os.killpg(os.getpid(), signal.SIGTERM)
    finally:
        os._exit(0)
