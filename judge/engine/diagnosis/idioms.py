"""How each language spells the things that hints recommend."""

FLUSH = {
    "python": "Use print(..., flush=True), or call sys.stdout.flush() before reading.",
    "cpp": "End the query with std::endl, or call fflush(stdout) after printf.",
    "c": "Call fflush(stdout) after each query.",
    "java": "Call flush() on your writer after each query.",
    "kotlin": "Call flush() on your writer after each query.",
    "rust": "Call flush() on your writer after each query.",
    "go": "Call Flush() on your bufio.Writer after each query.",
    "javascript": "Write each query at once, with console.log.",
    "": "Flush the output after each query.",
}

STDERR = {
    "python": "print(..., file=sys.stderr)",
    "cpp": "std::cerr",
    "c": "fprintf(stderr, ...)",
    "java": "System.err.println",
    "kotlin": "System.err.println",
    "rust": "eprintln!",
    "go": "fmt.Fprintln(os.Stderr, ...)",
    "javascript": "console.error",
}

EXIT = {
    "python": "Leave the loop or call sys.exit().",
    "cpp": "Return from main.",
    "c": "Return from main.",
    "javascript": "Close the input or call process.exit().",
    "": "Leave the loop and let the program end.",
}

DEEP_RECURSION = {
    "python": "Raise the limit with sys.setrecursionlimit, or use a loop.",
    "": "Check its base case, or use a loop.",
}


def for_language(table: dict[str, str], family: str) -> str:
    return table.get(family) or table.get("", "")
