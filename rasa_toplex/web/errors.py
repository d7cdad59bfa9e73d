"""The error that becomes a reply. Worker processes raise it too, so this imports no aiohttp."""

import logging
import traceback
from collections.abc import Mapping

logger = logging.getLogger(__name__)


class HttpError(Exception):
    """A request that gets an error status. The message is for the client, never for the log."""

    def __init__(self, status: int, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status, message, headers)
        self.status = status
        self.message = message
        self.headers = headers

    def __str__(self) -> str:
        return self.message


def internal_error(fault: Exception) -> HttpError:
    """Log the frames and the type only: an exception's own words may quote a user's message."""
    frames = "".join(traceback.format_tb(fault.__traceback__))
    logger.error("A request failed with %s:\n%s", type(fault).__name__, frames)
    return HttpError(500, "The request failed. The server's log has the traceback.")
