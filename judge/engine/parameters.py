"""What `problem.toml` sets for each group, for the problem's own code to read."""

import json
from collections.abc import Mapping
from typing import Any

# By group, each complete. The defaults are under "".
Parameters = Mapping[str, Mapping[str, Any]]


def parameters_of(parameters: Parameters, group: str) -> Mapping[str, Any]:
    return parameters.get(group) or parameters.get("", {})


def as_arguments(values: Mapping[str, Any]) -> tuple[str, ...]:
    """As testlib's `opt` reads them. What is not a string is written as in JSON."""
    texts = (value if isinstance(value, str) else json.dumps(value) for value in values.values())
    return tuple(f"--{name}={text}" for name, text in zip(values, texts, strict=True))
