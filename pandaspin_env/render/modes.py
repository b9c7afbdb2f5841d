"""The render modes that the environments share."""

import io
import sys
import time
from importlib.metadata import distribution
from typing import Any

import gymnasium
import numpy as np

from ..formats.arguments import choice
from ..typing import Array
from .drawing import table_svg
from .views import View, table_text

RENDER_MODES = ("human", "ansi", "rgb_array")
RENDER_FPS = 2
_DPI = 100


class Renderer:
    """Shows views in one render mode, and keeps the window or the notebook's output."""

    def __init__(self, mode: str | None) -> None:
        self.mode = (
            None if mode is None else RENDER_MODES[choice("render_mode", mode, RENDER_MODES)]
        )
        self._screen: _Cell | _Window | None = None

    def render(self, view: View, ending: str) -> Any:
        """Show the view, and how the episode ended if it has."""
        if self.mode is None:
            gymnasium.logger.warn("render() does nothing without a render_mode")
            return None
        if self.mode == "ansi":
            return table_text(view, ending)
        if self.mode == "rgb_array":
            return pixels(table_svg(view, ending))
        if self._screen is None:
            self._screen = _Cell() if _in_notebook() else _Window()
        if not self._screen.show(table_svg(view, ending)):
            print(table_text(view, ending), end="\n\n")
        return None

    def close(self) -> None:
        """Close the window, if one is open."""
        if isinstance(self._screen, _Window):
            self._screen.close()
        self._screen = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Renderer, (self.mode,)  # a copy opens a window of its own


def pixels(svg: str) -> Array:
    """Rows of RGB bytes. The font is the one that matplotlib ships, so a machine needs none."""
    from PIL import Image
    from resvg_py import svg_to_bytes

    fonts = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf")
    files = [f"{fonts}/DejaVuSans{style}.ttf" for style in ("", "-Bold")]
    png = svg_to_bytes(svg, skip_system_fonts=True, font_files=files)
    return np.array(Image.open(io.BytesIO(bytes(png))).convert("RGB"))


def _in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


class _Cell:
    """A notebook's output, redrawn in place."""

    def __init__(self) -> None:
        from IPython.display import display

        self._output = display({"text/plain": ""}, raw=True, display_id=True)

    def show(self, svg: str) -> bool:
        self._output.update({"image/svg+xml": svg}, raw=True)
        time.sleep(1 / RENDER_FPS)
        return True


class _Window:
    """A matplotlib window, if one can be opened here."""

    def __init__(self) -> None:
        from matplotlib import pyplot

        with pyplot.rc_context({"toolbar": "None"}):
            figure: Any = pyplot.figure(dpi=_DPI)
        self._figure = figure
        self._axes = self._figure.add_axes((0, 0, 1, 1))
        if self._figure.canvas.required_interactive_framework is None:
            self.close()
            gymnasium.logger.warn("no window can be opened here, so 'human' prints the table")
        else:
            self._figure.canvas.manager.set_window_title("Panda Spin")
            self._figure.canvas.mpl_connect("close_event", lambda _: setattr(self, "_figure", None))

    def show(self, svg: str) -> bool:
        """False if there is no window, or its user has closed it."""
        if self._figure is None:
            return False
        frame = pixels(svg)
        if self._axes.images:
            self._axes.images[0].set_data(frame)
        else:
            self._axes.imshow(frame)
            self._axes.set_axis_off()
            self._figure.set_size_inches(frame.shape[1] / _DPI, frame.shape[0] / _DPI)
            self._figure.show()
        self._figure.canvas.draw_idle()
        self._figure.canvas.start_event_loop(1 / RENDER_FPS)
        return True

    def close(self) -> None:
        from matplotlib import pyplot

        if self._figure is not None:
            pyplot.close(self._figure)
        self._figure = None
