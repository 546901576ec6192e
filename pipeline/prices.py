"""List prices, resolved once for each model into rows that SQL multiplies by. They are never fetched online."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

Model = tuple[str, str]  # A model's recorded name, and the speed at which it ran.

# What clouds and runtimes wrap around a name: `us.anthropic.NAME-v1:0`, `anthropic/NAME`, `NAME[1m]`.
_WRAPPING = re.compile(r"^(?:.*/)?(?:[a-z-]+\.)?(?:anthropic|openai)\.|^.*/|(?<=.{9})-v\d+(?::\d+)?(?=$|\[)|\[\w+\]$")
_DATE = re.compile(r"[-@](?:\d{8}|\d{4}-\d\d-\d\d|latest)$")
# Bedrock's ids are regional unless they begin with `global.`: `eu.anthropic.NAME`, `anthropic.NAME`.
_REGIONAL = re.compile(r"(?:^|/)(?!global\.)(?:[a-z-]+\.)?anthropic\.")
_NO_LIMIT = 2**62
RATE_RULES = 1  # Raise this when the same price data gives other rates, so that stored lists are renewed.


class Rate(Struct, frozen=True):
    """Dollars per million tokens, for requests on these UTC days whose whole input is of this size."""

    model: str
    speed: str
    first_day: date
    last_day: date
    above_tokens: int
    up_to_tokens: int
    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float
    web_search: float  # Dollars for each.
    regional_factor: float | None = None  # What tokens cost within one region, as a multiple; None if not listed.


class PriceList(Struct, frozen=True):
    version: str = ""
    models: list[Model] = []  # All that were looked up, with or without success.
    rates: list[Rate] = []
    rules: int = 0

    @property
    def is_current(self) -> bool:
        return (self.version, self.rules) == (installed_version(), RATE_RULES)


def installed_version() -> str:
    # Every run asks, and importing `importlib.metadata` takes longer than the rest of one that finds nothing new.
    spec = find_spec("genai_prices")
    folders = list(Path(spec.origin).parent.parent.glob("genai_prices-*.dist-info")) if spec and spec.origin else []
    if len(folders) == 1:
        return folders[0].stem.partition("-")[2]
    from importlib.metadata import version

    return version("genai-prices")


def names_region(recorded: str) -> bool:
    """Returns whether a model's recorded name shows that it ran within one region."""
    return "anthropic." in recorded and bool(_REGIONAL.search(recorded[:300]))


def bare_name(recorded: str) -> str:
    """Returns a model's name without what a cloud or a runtime wrapped around it."""
    return _WRAPPING.sub("", recorded.lower()[:300])


def covering(known: PriceList, models: Iterable[Model]) -> PriceList:
    """Returns a current price list for these models and the known ones. Price data is loaded only if need be."""
    wanted = {*known.models, *models}
    if not known.is_current:
        known = PriceList(installed_version())
    rates = known.rates + [rate for model in wanted - set(known.models) for rate in _rates(*model)]
    return PriceList(known.version, sorted(wanted), sorted(rates, key=msgspec.structs.astuple), RATE_RULES)


def _rates(name: str, speed: str) -> Iterator[Rate]:
    from genai_prices.types import StartDateConstraint

    model = _find(name)
    if model is None:
        return
    variants = model.price_variants or []
    conditions: list[Any] = [*(model.prices if isinstance(model.prices, list) else []), *variants]
    changes = {each.constraint.start_date for each in conditions if isinstance(each.constraint, StartDateConstraint)}
    starts = [date(1970, 1, 1), *sorted(changes)]
    factor = _regional_factors().get(model.id)
    context = dict.fromkeys(["speed", "service_tier", "processing"], speed)
    for first, following in zip(starts, [*starts[1:], date(9999, 1, 1)], strict=True):
        noon = datetime.combine(first, time(12), UTC)
        price: Any = model.get_prices(noon, context)
        # For a tier that it does not list on this day, the library gives the standard rate. That price is unknown.
        if (
            price.input_mtok is None
            or price.output_mtok is None
            or (speed != "standard" and price == model.get_prices(noon))
        ):
            continue
        cache_read = price.input_mtok if price.cache_read_mtok is None else price.cache_read_mtok
        cache_write = price.input_mtok if price.cache_write_mtok is None else price.cache_write_mtok
        cache_write_1h = price.cache_write_1h_mtok or cache_write
        columns = [price.input_mtok, price.output_mtok, cache_read, cache_write, cache_write_1h]
        floors = [-1, *sorted({tier.start for column in columns for tier in getattr(column, "tiers", ())})]
        for floor, ceiling in zip(floors, [*floors[1:], _NO_LIMIT], strict=True):
            search = _rate_above(price.web_searches_kcount or 0, floor) / 1000
            rates: list[Any] = [*(_rate_above(column, floor) for column in columns), search, factor]
            yield Rate(name, speed, first, following - timedelta(days=1), floor, ceiling, *rates)


@cache
def _regional_factors() -> dict[str, float]:
    """Returns the premium for running within one region, by the id of each model that Bedrock lists.

    Anthropic's own inference in the US has the same premium. Older models have one price everywhere.
    """
    from genai_prices.data_snapshot import get_snapshot

    listed = {
        model.id: model.get_prices(datetime(9000, 1, 1, tzinfo=UTC)).input_mtok
        for provider in get_snapshot().providers
        if provider.id == "aws"
        for model in provider.models
    }
    factors = {}
    for name, regional in listed.items():
        if name.startswith("regional.anthropic.") and regional and (model := _find(name)):
            anywhere = listed.get(name.replace("regional.", "global.")) or regional
            factors[model.id] = round(_rate_above(regional, -1) / _rate_above(anywhere, -1), 4)
    return factors


def _rate_above(price: Any, floor: int) -> float:
    if not hasattr(price, "tiers"):
        return float(price)
    return float([price.base, *(tier.price for tier in price.tiers if tier.start <= floor)][-1])


def _find(recorded: str) -> "ModelInfo | None":
    from genai_prices.data_snapshot import get_snapshot

    name = bare_name(recorded)
    try:
        _, model = get_snapshot().find_provider_model(name.replace("@", "-"), None, None, None)
    except LookupError:
        return None
    # The library also matches by prefix, which would give a new model the price of an older one.
    is_named = any(_is_named(model.match, spelling) for spelling in (name, _DATE.sub("", name)))
    return model if is_named or name == model.id else None


def _is_named(clause: Any, name: str) -> bool:
    if parts := getattr(clause, "or_", None):
        return any(_is_named(part, name) for part in parts)
    if pattern := getattr(clause, "regex", None):
        return bool(re.fullmatch(pattern, name))
    return any(getattr(clause, field, "").lower() == name for field in ("equals", "starts_with", "contains"))
