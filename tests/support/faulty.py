"""Users' agents that fail or take their time, for the commands that a person plays with."""

import threading

RAISING, ILLEGAL, SLOW = (f"support.faulty:{name}" for name in ("Raising", "Illegal", "Slow"))


class Raising:
    def act(self, observation):
        raise KeyError("wood-6 is not in my book")


class Illegal:
    def act(self, observation):
        return observation["action_mask"].argmin()


class Slow:
    """Sets `thinking`, and answers once a test sets `done`."""

    thinking, done = threading.Event(), threading.Event()

    def act(self, observation):
        self.thinking.set()
        assert self.done.wait(60)
        return observation["action_mask"].argmax()
