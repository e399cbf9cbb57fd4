"""What `problem.toml` sets for each group, for the problem's own code to read."""

from collections.abc import Mapping
from typing import Any

# By group, each complete. The defaults are under "".
Parameters = Mapping[str, Mapping[str, Any]]


def parameters_of(parameters: Parameters, group: str) -> Mapping[str, Any]:
    return parameters.get(group) or parameters.get("", {})
