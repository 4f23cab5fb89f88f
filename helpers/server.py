"""A Jupyter server extension that makes the explorers and the playground behave."""

from typing import Any

WIDGET = "application/vnd.jupyter.widget-view+json"
STILL = "run this cell to use it"  # In the text that goes with an explorer's still picture.
# Past its limit, the server drops the connection without a word, and the upload button with it.
# Below this one, the file reaches the playground, which can say that it is too large.
MOST_MESSAGE_BYTES = 1 << 30


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    settings = server.web_app.settings
    connection: Any = settings["kernel_websocket_connection_class"]

    class Prompt(connection):
        """A frame is several small messages. By default TCP holds back all but the first until
        the browser acknowledges it, which caps every widget at about 20 frames a second."""

        def connect(self) -> Any:
            self.websocket_handler.set_nodelay(True)
            return super().connect()

    settings["kernel_websocket_connection_class"] = Prompt
    settings.setdefault("websocket_max_message_size", MOST_MESSAGE_BYTES)
    server.contents_manager.register_pre_save_hook(keep_only_stills)


def keep_only_stills(model: dict[str, Any], **details: Any) -> None:
    """A live widget dies with its kernel, and would open as "model not found"."""
    if model.get("type") != "notebook":
        return
    for cell in model["content"].get("cells", []):
        for output in cell.get("outputs", []):
            shown = output.get("data", {})
            if STILL in "".join(shown.get("text/plain", "")):
                shown.pop(WIDGET, None)
