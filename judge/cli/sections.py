"""A command whose help lists its options under headings."""

import click

# An option means the same in every command, so it has one heading. The rest are the command's own.
_SECTIONS = {
    "Tests": ("--test", "--input", "--failed", "--all", "--seed", "--jobs"),
    "Limits": (
        "--time-limit",
        "--memory-limit",
        "--output-limit",
        "--strict-limits",
        "--no-sandbox",
    ),
    "Building the solution": ("--lang", "-D", "-I", "--grader", "--sanitize"),
    "Judging a batch output": ("--checker", "--ignore-case", "--tolerance", "--file-io"),
    "Another judge's interactor, checker or tool": (
        "--protocol",
        "--accept",
        "--goal",
        "--passes",
        "--processes",
    ),
}


class Sectioned(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows = {
            option.opts[0]: row
            for option in self.get_params(ctx)
            if isinstance(option, click.Option) and (row := option.get_help_record(ctx))
        }
        sections = {
            title: [rows.pop(name) for name in names if name in rows]
            for title, names in _SECTIONS.items()
        }
        for title, listed in {"Options": list(rows.values()), **sections}.items():
            if listed:
                with formatter.section(title):
                    formatter.write_dl(listed, col_max=21)
