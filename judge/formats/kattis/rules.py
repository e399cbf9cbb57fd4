"""What `problem.yaml` demands of a solution besides its output, its time and its memory."""

from judge.engine.solution_rules import LanguageRule, SolutionRules
from judge.engine.workroom import WorkingFiles
from judge.formats.packages.programs import LANGUAGE_CODES
from judge.formats.packages.yamlfile import Map
from judge.units import KIB, MIB

_OTHER_NAMES = {**LANGUAGE_CODES, "javaalgs4": "java", "bash": "shell"}


def solution_rules(settings: Map) -> SolutionRules:
    limits, codes = settings.table("limits"), settings.words("languages")
    languages = None
    if codes and "all" not in codes:
        names = frozenset({*codes, *(_OTHER_NAMES.get(code, code) for code in codes)})
        languages = LanguageRule(names, f"problem.yaml allows only {', '.join(codes)}")
    return SolutionRules(
        languages=languages,
        code_limit=int(limits.number("code", 0, 0, 1e9) * KIB),
        build_time=limits.number("compilation_time", 0, 0, 1e6),
        build_memory=int(limits.number("compilation_memory", 0, 0, 1e9) * MIB),
    )


def working_files(settings: Map, *, is_final: bool) -> WorkingFiles:
    """Until 2025-09, Kattis's tools let a solution write unless its package said otherwise."""
    return WorkingFiles(
        read_only=not settings.flag("allow_file_writing", default=not is_final),
        one_output_limit=is_final and "output" in settings.table("limits").values,
    )
