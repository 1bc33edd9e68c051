"""Tells the tracer of each call, by the cheapest means that this Python has."""

from __future__ import annotations

import sys
import threading
from sys import _getframe, gettrace, settrace
from types import CodeType, FrameType
from typing import Any, Callable

# Is told each line that a frame comes to, and 0 when the frame is left.
Follower = Callable[[int], None]
# As good as id(), which raises an audit event.
address_of = object.__hash__
TOOL = 4  # sys.monitoring reserves this number for no kind of tool


class Tracing:
    """Every call comes by, and so does every line of a frame that is followed."""

    def __init__(self, tracer: Any) -> None:
        codes, stack = tracer.codes, tracer.stack

        def on_call(frame: FrameType, _event: str, _: object) -> Any:
            code = frame.f_code
            known = codes.get(address_of(code)) or tracer.meet(code, frame)
            if known.is_plain:
                stack[-1].update(known.uses)
                return None
            follower = tracer.follow(frame, known)
            frame.f_trace_lines = known.has_lines

            def on_event(frame: FrameType, event: str, _: object) -> Any:
                if event != "exception":
                    follower(frame.f_lineno if event == "line" else 0)
                return on_event

            return follower and on_event

        self.on_call = on_call
        threading.settrace(on_call)
        settrace(on_call)

    def was_replaced(self) -> bool:
        """A test may have put a tracer of its own in the place of ours."""
        found = gettrace()
        if found is None:
            settrace(self.on_call)
        return found is not self.on_call

    def stop(self) -> None:
        settrace(None)


class Monitoring:
    """Since Python 3.12. Code that is not the project's comes by only once."""

    def __init__(self, tracer: Any) -> None:
        codes, stack = tracer.codes, tracer.stack
        monitoring = self.monitoring = vars(sys)["monitoring"]
        events = monitoring.events
        followers: dict[FrameType, Follower] = {}

        def on_call(code: CodeType, _offset: int, thrown: object = None) -> object:
            known = codes.get(address_of(code)) or tracer.meet(code, _getframe(1))
            if known.is_plain:
                stack[-1].update(known.uses)
                return None if known.uses or thrown is not None else monitoring.DISABLE
            frame = _getframe(1)
            if follower := tracer.follow(frame, known):
                followers[frame] = follower
                wanted = events.PY_RETURN | events.PY_YIELD | events.LINE * known.has_lines
                monitoring.set_local_events(TOOL, code, wanted)
            return None

        def on_line(_code: CodeType, line: int) -> None:
            if follower := followers.get(_getframe(1)):
                follower(line)

        def on_exit(_code: CodeType, _offset: int, _value: object) -> None:
            if followers and (follower := followers.pop(_getframe(1), None)):
                follower(0)

        monitoring.use_tool_id(TOOL, "testcell")
        for event in (events.PY_START, events.PY_RESUME, events.PY_THROW):
            monitoring.register_callback(TOOL, event, on_call)
        for event in (events.PY_RETURN, events.PY_YIELD, events.PY_UNWIND):
            monitoring.register_callback(TOOL, event, on_exit)
        monitoring.register_callback(TOOL, events.LINE, on_line)
        self.events = events.PY_START | events.PY_RESUME | events.PY_THROW | events.PY_UNWIND
        monitoring.set_events(TOOL, self.events)

    def was_replaced(self) -> bool:
        return not self.monitoring.get_tool(TOOL) or self.monitoring.get_events(TOOL) != self.events

    def stop(self) -> None:
        if self.monitoring.get_tool(TOOL):
            self.monitoring.set_events(TOOL, 0)


def watch_calls(tracer: Any) -> Tracing | Monitoring:
    monitoring = getattr(sys, "monitoring", None)
    return Monitoring(tracer) if monitoring and not monitoring.get_tool(TOOL) else Tracing(tracer)
