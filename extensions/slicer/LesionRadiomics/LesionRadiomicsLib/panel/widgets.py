"""Plain Qt widgets, wrapped so that each is set from the state by one call to `show`."""

from collections.abc import Callable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

import ctk
import qt

Widget = Any

_TINTS = {"plain": (0, 114, 178), "error": (213, 94, 0)}


def column(*widgets: Widget) -> Widget:
    return _filled(qt.QVBoxLayout, widgets)


def row(*widgets: Widget, wide: int | None = 0) -> Widget:
    """`wide` is the one that takes the spare width. With None, they share it."""
    holder = _filled(qt.QHBoxLayout, widgets)
    if wide is not None:
        holder.layout().setStretch(wide, 1)
    return holder


def section(title: str, *widgets: Widget) -> Widget:
    """Folded away until it is wanted."""
    holder = ctk.ctkCollapsibleButton()
    holder.text = title
    qt.QVBoxLayout(holder).addWidget(column(*widgets))
    holder.collapsed = True
    return holder


def labelled(title: str, widget: Widget) -> Widget:
    """Unlike a row of a form layout in Qt 5, this can be hidden."""
    label = qt.QLabel(title)
    label.textFormat, label.wordWrap = qt.Qt.PlainText, True
    label.setFixedWidth(label.fontMetrics().averageCharWidth() * 13)
    return row(label, widget, wide=1)


def text(markup: str = "") -> Widget:
    label = qt.QLabel(markup)
    label.textFormat, label.wordWrap = qt.Qt.RichText, True
    label.textInteractionFlags = qt.Qt.TextSelectableByMouse
    return label


def show_text(label: Widget, markup: str) -> None:
    label.text, label.visible = markup, bool(markup)


def tint(label: Widget, kind: str) -> None:
    """Translucent, so that it suits Slicer's light and dark styles."""
    colour = "{}, {}, {}".format(*_TINTS[kind])
    label.styleSheet = (
        f"QLabel {{ background: rgba({colour}, 30); border-left: 4px solid rgb({colour}); "
        "padding: 6px; }"
    )


def button(title: str, action: Callable[[], None], *, is_main: bool = False) -> Widget:
    widget = qt.QPushButton(title)

    def press() -> None:
        widget.setFocus()  # On macOS a click alone does not, and typed text would go unheard.
        action()

    widget.connect("clicked(bool)", press)
    if is_main:
        widget.styleSheet = "QPushButton { font-weight: bold; padding: 6px 12px; }"
    return widget


def ask_file(title: str, kinds: str) -> str:
    return str(qt.QFileDialog.getOpenFileName(None, title, "", kinds))


def ask_folder(title: str) -> str:
    return str(qt.QFileDialog.getExistingDirectory(None, title))


def open_page(path: str) -> None:
    """The path may come from someone else's scene, so only a web page is ever opened."""
    if Path(path).suffix == ".html":
        qt.QDesktopServices.openUrl(qt.QUrl.fromLocalFile(path))


class Choice:
    """One of several values, each shown by its label."""

    def __init__(self, on_pick: Callable[[Any], None]) -> None:
        self.widget = qt.QComboBox()
        self.widget.sizeAdjustPolicy = qt.QComboBox.AdjustToMinimumContentsLengthWithIcon
        self.widget.minimumContentsLength = 4
        self.labels: dict[Any, str] = {}
        self.widget.connect("activated(int)", lambda index: on_pick(list(self.labels)[index]))

    def show(self, labels: Mapping[Any, str], current: object) -> None:
        if list(labels.items()) != list(self.labels.items()):
            self.labels = dict(labels)
            self.widget.clear()
            self.widget.addItems(list(labels.values()))
        self.widget.currentIndex = list(labels).index(current) if current in labels else -1


class Ticks:
    """Any of several values. It is as high as its items, up to `rows` of them."""

    def __init__(self, on_change: Callable[[list[str]], None], rows: int) -> None:
        self.widget = qt.QListWidget()
        self.widget.horizontalScrollBarPolicy = qt.Qt.ScrollBarAlwaysOff
        self.labels: dict[str, str] = {}
        self._rows = rows
        self.widget.connect("itemChanged(QListWidgetItem*)", lambda: on_change(self._ticked()))

    def show(
        self, labels: Mapping[str, str], ticked: Sequence[str], tips: Mapping[str, str] = {}
    ) -> None:
        if list(labels.items()) != list(self.labels.items()):
            self.labels = dict(labels)
            self.widget.clear()
            self.widget.addItems(list(labels.values()))
            self.widget.blockSignals(True)
            for index, value in enumerate(labels):
                self.widget.item(index).setCheckState(qt.Qt.Unchecked)
                if value in tips:
                    self.widget.item(index).setToolTip(f"<p>{escape(tips[value])}</p>")
            self.widget.blockSignals(False)
            fit_height(self.widget, self._rows)
        if set(ticked) != set(self._ticked()):
            for index, value in enumerate(labels):
                state = qt.Qt.Checked if value in ticked else qt.Qt.Unchecked
                self.widget.item(index).setCheckState(state)

    def _ticked(self) -> list[str]:
        items = map(self.widget.item, range(self.widget.count))
        pairs = zip(self.labels, items, strict=False)
        return [value for value, item in pairs if item.checkState() == qt.Qt.Checked]


class Entry:
    """A line of text. Each of `pickers` is a button that asks for it, as for a path."""

    def __init__(
        self,
        on_change: Callable[[str], None],
        hint: str = "",
        pickers: Mapping[str, Callable[[], str]] = {},
    ) -> None:
        self.line = qt.QLineEdit()
        self.line.placeholderText = hint
        self._on_change, self._shown = on_change, ""
        self.line.connect("editingFinished()", lambda: self._enter(self.line.text))
        self.buttons = [button(title, self._picking(pick)) for title, pick in pickers.items()]
        self.widget = row(self.line, *self.buttons)

    def show(self, value: str) -> None:
        """What is being typed stays, unless the value has changed."""
        if value != self._shown:
            self.line.text = self._shown = value

    def _picking(self, pick: Callable[[], str]) -> Callable[[], None]:
        return lambda: self._enter(pick() or self._shown)

    def _enter(self, typed: str) -> None:
        value = typed.strip().strip('"')  # Windows quotes a path that it copies
        if value != self._shown:
            self._on_change(value)


def fit_height(items: Widget, rows: int) -> None:
    height = max(items.sizeHintForRow(0), items.fontMetrics().height() + 2)
    items.setFixedHeight(height * max(min(items.count, rows), 1) + 2 * items.frameWidth + 2)


def _filled(kind: Any, widgets: Sequence[Widget]) -> Widget:
    holder = qt.QWidget()
    layout = kind(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        layout.addWidget(widget)
    return holder
