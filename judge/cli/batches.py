"""What `check` and `compare` share."""

import click

from judge.errors import UsageError
from judge.process.sandbox import missing_protections

no_cache = click.option(
    "--no-cache", is_flag=True, help="Neither use nor keep builds, tests or results."
)


def require_sandbox() -> None:
    if names := ", ".join(protection.name for protection in missing_protections()):
        raise UsageError(
            f'the sandbox here lacks: {names}. See "judge doctor". '
            "If you trust every solution, run again with --no-sandbox."
        )
