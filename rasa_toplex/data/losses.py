"""What a format could not hold, said once for each kind of loss."""


class Losses:
    def __init__(self) -> None:
        self._places: dict[str, list[str]] = {}

    def add(self, what: str, place: str = "") -> None:
        self._places.setdefault(what, []).append(place)

    def sentences(self) -> list[str]:
        return [f"{what}{_where(places)}." for what, places in self._places.items()]


def _where(places: list[str]) -> str:
    more = f", and {len(places) - 1} more" if len(places) > 1 else ""
    return f" ({places[0]}{more})" if places[0] else ""
