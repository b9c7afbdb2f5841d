"""TensorBoard's log. torch's own writer has a thread, which a full disk ends with a traceback."""

import io
import time
from collections.abc import Mapping
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter


class EventLog:
    """A new file in a folder of logs. It hides what an earlier file has beyond `step`."""

    def __init__(self, folder: Path, step: int) -> None:
        folder.mkdir(exist_ok=True)
        # TensorBoard reads the files in the order of their names.
        seconds, fraction = divmod(time.time_ns(), 10**9)
        self.file = folder / f"events.out.tfevents.{seconds:010}.{fraction:09}"
        self._append(Event(file_version="brain.Event:2"))
        self._append(Event(step=step + 1, session_log=SessionLog(status=SessionLog.START)))

    def add(self, scalars: Mapping[str, float], step: int) -> None:
        values = [
            Summary.Value(tag=tag.encode(errors="backslashreplace"), simple_value=value)
            for tag, value in scalars.items()
        ]
        self._append(Event(step=step, summary=Summary(value=values)))

    def _append(self, event: Event) -> None:
        event.wall_time, record = time.time(), io.BytesIO()
        RecordWriter(record).write(event.SerializeToString())
        try:
            with self.file.open("ab") as file:
                file.write(record.getvalue())
        except OSError as error:
            raise OSError(f"cannot write {self.file}: {error.strerror or error}") from error
