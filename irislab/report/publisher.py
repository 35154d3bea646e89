"""The one way in which a notebook shows and saves a table or a figure."""

import hashlib
import inspect
import io
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Image, Markdown, display
from matplotlib.figure import Figure

from irislab.datasets.tables import write_table
from irislab.errors import Unavailable
from irislab.kernel import is_live
from irislab.report import style, tables
from irislab.report.folder import OutputFolder
from irislab.storage import atomic, make_ignored

LINKED = Path("results", "shown")  # beside the notebook, where JupyterLab can serve it
AUTHORS = {"fang": "Fang et al.", "karakaya": "Karakaya"}


class Publisher:
    """Labels everything with its data and profile. Pass `data` for what does not come from the lesson's data."""

    def __init__(self, folder: OutputFolder, data: str, profile: str, private: bool) -> None:
        self._private = private
        self.folder, self.data, self._profile_name = folder, data, profile
        style.use()

    def say(self, text: str) -> None:
        """Show a sentence that was computed from the results."""
        display(Markdown(tables.escape(text)))

    def ranking(self, table: pd.DataFrame, by: str, lead: str = "", lowest: bool = True) -> None:
        """Say which row of a one-metric result table is best, and whether the next is clearly apart from it."""
        rows = table.dropna(subset="ours").sort_values("ours", ascending=lowest, kind="stable").to_dict("records")
        if not rows:
            return
        best, *others = rows
        values = [f"{row[by]} ({row['ours']:.2f}{'%' * (row['unit'] == '%')})" for row in rows]
        if not others:
            self.say(f"{lead}the only {best['metric']} available is that of {values[0]}.")
            return
        apart = best["ci_high"] < others[0]["ci_low"] or best["ci_low"] > others[0]["ci_high"]
        order = f"{best['metric']}, best first: {', '.join(values)}"
        self.say(f"{lead}{order}. The intervals of the first two {'are apart' if apart else 'do not separate them'}.")

    def table(
        self, item: str | None, table: pd.DataFrame, title: str, across: Sequence[str] = ("metric",), data: str = ""
    ) -> None:
        """Show a table, and save it if it is an `item`. A result table gets the paper's numbers beside it."""
        if "ours" in table and table["ours"].isna().all():
            raise Unavailable(
                "; ".join(table["note"].str.removeprefix("unavailable: ").unique())
                or "the data gives no row of this table"
            )
        table = self._tidy(item, table, data)
        text = self._page(item, table, title, across, data)
        if item:
            with self._saving(item, data) as file:
                write_table(table, file(".csv"))
                file(".md").write_text(text, encoding="utf-8")
        display(Markdown(text))

    def figure(
        self,
        item: str | None,
        figure: Figure,
        title: str,
        numbers: pd.DataFrame | None = None,
        points: pd.DataFrame | None = None,
        across: Sequence[str] = ("metric",),
        data: str = "",
        show_numbers: bool = True,
    ) -> None:
        """Show a figure, and save it if it is an `item`, with its summary `numbers` and its plotted `points`."""
        width = figure.get_figwidth()
        figure.suptitle(textwrap.fill(_heading(item, title), int(8.2 * width)), fontsize=14, fontweight="bold")
        figure.supxlabel(textwrap.fill(self._source(data), int(10.5 * width)), fontsize=12, color=style.GREY)
        _settle(figure)
        text = ""
        if numbers is not None:
            numbers = self._tidy(item, numbers, data)
            text = self._page(item, numbers, title, across, data)
        if item:
            with self._saving(item, data) as file:
                figure.savefig(file(".png"), dpi=120)
                figure.savefig(file(".pdf"), dpi=120, metadata={"CreationDate": None})
                if numbers is not None:
                    write_table(numbers, file(".csv"))
                    file(".md").write_text(text, encoding="utf-8")
                if points is not None:
                    write_table(points.assign(data=data or self.data, profile=self._profile_name), file("-points.csv"))
        # Photographs are far smaller as JPEG, which keeps an executed notebook light.
        kind, buffer = "jpeg" if any(axes.images for axes in figure.axes) else "png", io.BytesIO()
        figure.savefig(buffer, format=kind, dpi=80, pil_kwargs={"quality": 88})
        plt.close(figure)
        if kind == "jpeg" and self._private and not data and is_live():
            # JupyterLab saves outputs into the notebook, which may be committed. So a user's eyes are only linked.
            make_ignored(LINKED)
            file_name = LINKED / f"{hashlib.sha256(buffer.getvalue()).hexdigest()[:16]}.jpg"
            file_name.write_bytes(buffer.getvalue())
            display(Markdown(f"![{tables.escape(title)}]({file_name.as_posix()})"))
        else:
            display(Image(buffer.getvalue(), format=kind, alt=title))
        if text and show_numbers:
            display(Markdown(text))

    def slider(self, draw: Callable[..., Figure], title: str, data: str = "", **controls: Any) -> None:
        """Redraw `draw(...)` as the controls move. A headless run draws its defaults once, and makes no widget."""
        if not is_live():
            self.figure(None, draw(), title, data=data)
            return
        from ipywidgets import Dropdown, SelectionSlider, VBox, interactive_output

        defaults = {name: parameter.default for name, parameter in inspect.signature(draw).parameters.items()}
        widgets = {}
        for name, options in controls.items():
            settings = {"options": list(options), "value": defaults[name], "description": name}
            named = isinstance(defaults[name], str)
            widgets[name] = Dropdown(**settings) if named else SelectionSlider(**settings, continuous_update=False)
        output = interactive_output(lambda **values: self.figure(None, draw(**values), title, data=data), widgets)
        display(VBox([*widgets.values(), output]))

    @contextmanager
    def optional(self, *items: str) -> Iterator[None]:
        """Carry on if the data cannot support this block, and record why its `items` are unavailable."""
        try:
            yield
        except Unavailable as reason:
            self.folder.mark(items, "unavailable", self._profile_name, self.data, str(reason))
            print(f"  {', '.join(items) or 'This step'} is unavailable: {reason}.")

    def _source(self, data: str) -> str:
        return f"Data: {data or self.data}. Profile: {self._profile_name}. Made with irislab, not taken from a paper."

    def _tidy(self, item: str | None, table: pd.DataFrame, data: str) -> pd.DataFrame:
        table = tables.beside_paper(item or "", table) if "ours" in table else table
        return table.assign(data=data or self.data, profile=self._profile_name)

    def _page(self, item: str | None, table: pd.DataFrame, title: str, across: Sequence[str], data: str) -> str:
        if "ours" in table:
            body = tables.result_markdown(table, across)
        else:
            body = tables.plain_markdown(table.drop(columns=["data", "profile"]))
        return f"**{tables.escape(_heading(item, title))}**\n\n{tables.escape(self._source(data))}\n\n{body}\n"

    @contextmanager
    def _saving(self, item: str, data: str) -> Iterator[Callable[[str], Path]]:
        """An item's files take their places only once all of them are written."""
        with ExitStack() as files:
            yield lambda ending: files.enter_context(atomic(self.folder.file(item, ending)))
        self.folder.mark([item], "ok", self._profile_name, data or self.data)


def _settle(figure: Figure) -> None:
    """Lay the figure out once and for all, or each saved file would take a second drawing to do it again."""
    figure.draw_without_rendering()
    with plt.rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)


def _heading(item: str | None, title: str) -> str:
    paper, _, name = (item or "").partition("/")
    if paper not in AUTHORS:
        return title
    return f"After {AUTHORS[paper]}, {name.replace('fig', 'Figure ').replace('table', 'Table ')}: {title}"
