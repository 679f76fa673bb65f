"""The explorer as a widget."""

from __future__ import annotations

from typing import Any

import anywidget
import ipywidgets
import traitlets

from lpe.errors import LpeError
from lpe.views import scene as scenes
from lpe.views.pictures import picture
from lpe.views.scene import Scene
from lpe.views.theme import asset
from lpe.views.widgets.lasting import Lasting, Still


class Explorer(Lasting, anywidget.AnyWidget):
    """Pan, zoom, collapse and question the trees of a scene. `show` puts another in its place."""

    _esm = scenes.script() + asset("widget.js")
    _css = scenes.style()
    data = traitlets.Dict().tag(sync=True)
    height = traitlets.Int().tag(sync=True)

    def __init__(self, scene: Scene, height: int = 460) -> None:
        super().__init__(
            data=scene.to_json(), height=height, layout=ipywidgets.Layout(width="100%")
        )
        self.scene = scene
        self.on_msg(lambda widget, question, buffers: self._receive(question))

    def show(self, scene: Scene) -> None:
        # The serial number makes even an equal scene a change, so that the view starts afresh.
        serial = self.data.get("serial", 0) + 1
        self.scene, self.data = scene, scene.to_json() | {"serial": serial}
        self.changed()

    def still(self) -> Still:
        """It works as the widget does, for the parts that there is room for."""
        image, png = picture(self.scene.picture, self.scene.title)
        return Still(self.scene.embedded(scenes.IN_NOTEBOOK, self.height, image), png)

    def _receive(self, question: dict[str, Any]) -> None:
        try:
            reply = {"content": self._answer(question)}
        except LpeError as error:
            reply = {"error": str(error)}
        self.send({"id": question["id"], **reply})

    def _answer(self, question: dict[str, Any]) -> Any:
        if question["part"] == "all":
            return scenes.packed(self.scene.to_json(scenes.IN_PAGE)["parts"])
        return self.scene.part(question["part"])

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.scene.title}>"
